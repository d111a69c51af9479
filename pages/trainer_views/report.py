"""What the report of a run holds. Its figures and texts are those of the other views."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from thetalab.core.nn.solvers import SOLVERS
from thetalab.core.scoring.scores import HEADLINES, AnyScores, NumberScores, headline_text
from thetalab.core.tables import Run
from thetalab.core.tables.diagnosis import diagnose
from thetalab.core.tables.estimates import estimates
from thetalab.core.tables.reading.wisconsin import CREDIT, wisconsin
from thetalab.core.tables.training.parts import Part
from thetalab.core.wording import amount, figure, listed, percent, quoted
from thetalab.labs.panels.layout import Panel, row, table
from thetalab.labs.panels.plots import cost_curves
from thetalab.pages.ui.confusion import confusion_panel
from thetalab.pages.ui.report import Block, Report, facts, run_warnings, scores_table

from .shared import recipe_controls as recipes
from .shared.fairness import BY_ROW
from .shared.numbers import curve_drawer, error_plots, rivals_table
from .shared.scores import PARTS, roc_plot

MOST_NAMES = 60  # Of columns, in a list.
TEST_ROWS = "Test rows"
WRITERS: dict[str, Callable[[float], str]] = {
    "R²": partial(headline_text, task="number"),
    "RMSE": amount,
    "MAE": amount,
    "ROC area": lambda area: f"{area:.3f}".replace("nan", "undefined"),
}
CHANCE = {
    "rows": "An interval shows how far the luck of the test rows can move a score.",
    "groups": "The intervals allow for rows that belong together, which count for less.",
    "blocks": "The intervals allow for neighbouring rows being alike, but not for another "
    "stretch of time being unlike this one.",
}


class Scored(NamedTuple):
    """All are at the threshold in use."""

    parts: dict[Part, AnyScores]
    rivals: dict[str, NumberScores] | None = None
    by_row: AnyScores | None = None


def run_report(run: Run, scored: Scored) -> Report:
    dataset, test = run.dataset, scored.parts["test"]
    return Report(
        f"Predicting {quoted(dataset.target)} in {dataset.table.name}",
        f"A {'-'.join(map(str, run.network.sizes))} network, with a test {HEADLINES[dataset.task]} "
        f"of {headline_text(test.headline, dataset.task)} on {len(test.labels):,} rows that it "
        "never learnt from.",
        [
            *dataset.warnings,
            *run_warnings(run.training, diagnose(run).findings),
            dataset.hint(test.headline, len(test.labels)),
        ],
        {
            "Data": _data(run),
            "Split": _split(run, scored),
            "Settings": [_settings(run)],
            "Scores": _scores(run, scored),
            "Figures": _figures(run, test),
        },
    )


def _data(run: Run) -> list[Block]:
    dataset = run.dataset
    counts = zip(dataset.classes, dataset.counts, strict=True)
    left_out = [f"{quoted(name)}: {why}" for name, why in dataset.left_out.items()]
    more = [f"and {len(left_out) - MOST_NAMES:,} more"] * (len(left_out) > MOST_NAMES)
    about = {
        "Table": CREDIT if dataset.table is wisconsin() else dataset.table.name,
        "Rows used": f"{len(dataset):,}",
        "Target": dataset.target + ("" if dataset.classes else ", a number"),
        "Classes": ", ".join(f"{name} ({count:,})" for name, count in counts),
        f"Columns used ({len(dataset.features):,})": listed(dataset.feature_names, MOST_NAMES),
        "Left out": "; ".join(left_out[:MOST_NAMES] + more),
    }
    return [facts(about), " ".join(dataset.notes)]


def _split(run: Run, scored: Scored) -> list[Block]:
    task = run.dataset.task
    names = {part: PARTS[part][0] for part in scored.parts} | {"train": "Training (flattering)"}
    lines = [
        [names[part], f"{len(scores.labels):,}", headline_text(scores.headline, task)]
        for part, scores in scored.parts.items()
    ]
    order = "The first rows train, and the last are the test." * (run.recipe.split == "classic")
    head = ["Part", "Rows", HEADLINES[task].capitalize()]
    return [f"{run.dataset.grouping.finding} {order}", table("The parts", head, lines)]


def _settings(run: Run) -> Panel:
    """As the controls have them, and what Auto came to."""
    recipe, used, (epoch, cost, validation_cost) = run.recipe, run.training.recipe, run.progress
    takes_steps = recipe.optimiser not in SOLVERS
    l2 = figure(used.l2 * len(run.parts["train"]))
    batch = f"{used.batch_size:,}" if used.batch_size else "All rows"
    values = {
        "activation": recipes.ACTIVATIONS[recipe.activation] if recipe.layers else None,
        "optimiser": recipes.OPTIMISERS[recipe.optimiser],
        "rate": figure(recipe.learning_rate) if takes_steps else None,
        "epochs": f"{recipe.epochs:,}",
        "batch": "Auto: " * (recipe.batch_size is None) + batch if takes_steps else None,
        "l2": "Auto: " * (recipe.l2 is None) + l2,
        "l1": figure(recipe.l1),
        "dropout": figure(recipe.dropout),
        "patience": recipe.patience or "Off",
        "start": recipes.STARTS[recipe.start or "auto"],
        "scale": "Yes" if recipe.scale else "No",
        "balance": None if run.number else "Yes" if recipe.balance else "No",
        "split": recipes.SPLITS[recipe.split],
        "seed": recipe.seed,
    }
    outcome = "paused" if run.outcome == "running" else run.outcome
    return facts(
        {
            "Hidden layers": ", ".join(f"{units} units" for units in recipe.layers) or "None",
            **{recipes.LABELS[name][0]: value for name, value in values.items()},
            "Outcome": f"{outcome.capitalize()}, with the thetas of epoch {epoch:,}",
            "Training cost": figure(cost),
            "Validation cost": None if validation_cost is None else figure(validation_cost),
        }
    )


def _scores(run: Run, scored: Scored) -> list[Block]:
    dataset, test = run.dataset, scored.parts["test"]
    rows = [(name, each, WRITERS.get(name, percent)) for name, each in estimates(run, test).items()]
    blocks: list[Block] = [scores_table(f"On the {len(test.labels):,} test rows", rows)]
    if isinstance(test, NumberScores):
        meaning = f"Errors are in the unit of {quoted(dataset.target)}."
    else:
        above = f", above a probability of {test.threshold:g}" * (len(dataset.classes) == 2)
        meaning = f"Positive means {quoted(dataset.classes[test.positive])}{above}."
    blocks.append(f"{meaning} {CHANCE[dataset.split_by]}")
    if scored.by_row:
        score = headline_text(scored.by_row.headline, dataset.task)
        blocks.append(f"A split by row would claim {score}. {BY_ROW}")
    if scored.rivals and isinstance(test, NumberScores):
        blocks.append(rivals_table(test, scored.rivals))
    return blocks


def _figures(run: Run, test: AnyScores) -> list[Block]:
    history = list(run.training.history)
    costs = cost_curves(history, epochs=max(1, history[-1].epoch))
    if isinstance(test, NumberScores):
        errors = error_plots(test, TEST_ROWS)["panels"]
        return [row(costs, curve_drawer(run, 0)(run.network), *errors)]
    matrix = confusion_panel(test.confusion, run.dataset.classes, TEST_ROWS)
    return [row(costs, roc_plot(test, run.dataset.classes, TEST_ROWS), matrix)]

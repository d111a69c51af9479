"""The trainer's measures, and what each of its controls holds still when it is hidden."""

from collections.abc import Mapping

from thetalab.core.measures import shape_of
from thetalab.core.scoring.scores import AnyScores
from thetalab.core.tables import Dataset, Recipe, Run
from thetalab.core.tables.preparing.roles import guess_task
from thetalab.core.tables.training.parts import Part
from thetalab.core.tables.training.recipe import suited_recipe
from thetalab.labs.settings import Settings, within
from thetalab.labs.snapshot import Snapshot, as_in_link, differing

from .columns import ColumnChoices, LinkedTable
from .recipe import MORE_SETTINGS, recipe_in, url_values


def recipe_for(settings: Settings, dataset: Dataset) -> Recipe:
    return recipe_in(settings, suited_recipe(len(dataset), dataset.task), dataset.task)


def threshold_in(settings: Settings) -> float:
    return settings.value("threshold", 0.5, within(0.01, 0.99))


def snapshot_of(
    table: LinkedTable,
    choices: ColumnChoices,
    run: Run,
    scores: Mapping[Part, AnyScores],
    threshold: float,
) -> Snapshot:
    """For a run that holds still. `scores` are those of its `score_all`."""
    epoch, progress = run.training.history[-1].epoch, run.progress
    measures = shape_of(run.network)
    measures |= {"epochs": epoch, "training cost": progress.cost}
    if progress.validation_cost is not None:
        measures["validation cost"] = progress.validation_cost
    fit = "r2" if run.number else "accuracy"
    for part, each in scores.items():
        measures[f"{'training' if part == 'train' else part} {fit}"] = each.at(threshold).headline

    def changed_since(step: Settings) -> set[str]:
        given = _values(table.choices_in(step), recipe_for(step, run.dataset), threshold_in(step))
        changed = differing(given, own)
        if given["task"] is None and _is_usual_task(table, choices):
            changed.discard("task")
        if "validation" not in run.parts or len(run.dataset.classes) != 2:
            changed.discard("threshold")  # It does not apply.
        return changed | ({"more"} if changed.intersection(MORE_SETTINGS) else set())

    own = _values(choices, run.recipe, threshold)
    # These ends come after the last epoch on show, and may go back to earlier thetas.
    outcome = run.training.outcome
    ends_later = outcome == "diverged" or (outcome == "converged" and run.recipe.patience)
    link = as_in_link(own | {"epoch": None if ends_later else epoch})
    return Snapshot(link, link | measures, run.network.thetas.copy(), changed_since)


def _values(choices: ColumnChoices, recipe: Recipe, threshold: float) -> dict[str, object]:
    return choices.link_values | url_values(recipe) | {"threshold": threshold}


def _is_usual_task(table: LinkedTable, choices: ColumnChoices) -> bool:
    """Choosing the task that was guessed changes nothing."""
    return choices.task == guess_task(table.table.columns[choices.target - 1])

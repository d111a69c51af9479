"""What the report of a run on pictures holds. It has no picture of the visitor's."""

from collections.abc import Sequence

import numpy as np

from thetalab.core.pictures.digits import CREDIT, digits
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.training.run import PictureRun, PictureScores
from thetalab.core.scoring.findings import Finding
from thetalab.core.scoring.intervals import Estimate
from thetalab.core.wording import percent
from thetalab.labs.panels.layout import Panel, row, table
from thetalab.labs.panels.plots import cost_curves
from thetalab.pages.ui.confusion import confusion_panel
from thetalab.pages.ui.report import Block, Report, facts, run_warnings, scores_table

MOST_CLASSES_DRAWN = 50  # In the matrix, and in a list.
PARTS = {"train": "Training", "validation": "Validation", "test": "Test"}
GROUPS = (
    "A group is a picture with its copies, or the frames of one take. Each group lies in one part, "
    "and the interval allows for its pictures being right or wrong together."
)


def picture_report(run: PictureRun, test: PictureScores, findings: Sequence[Finding]) -> Report:
    pictures, count = run.pictures, len(test.rows)
    accuracy = "Accuracy", Estimate(test.accuracy, test.interval), percent
    matrix = None
    if len(pictures.classes) <= MOST_CLASSES_DRAWN:
        matrix = confusion_panel(test.confusion, pictures.classes, "Test pictures")
    costs = cost_curves(list(run.training.history), epochs=run.recipe.epochs)
    return Report(
        "Recognising digits" if pictures is digits() else "Recognising your pictures",
        f"A {'convolutional' if run.recipe.filters else 'dense'} network, with a test accuracy of "
        f"{percent(test.accuracy)} on {count:,} pictures that it never learnt from.",
        run_warnings(run.training, findings),
        {
            "Data": [_data(pictures)],
            "Split": _split(run),
            "Settings": [_settings(run)],
            "Scores": [
                scores_table(f"On the {count:,} test pictures", [accuracy]),
                f"Always answering with the commonest class gets {percent(test.guessing)}.",
            ],
            "Figures": [row(costs, matrix)],
        },
    )


def _data(pictures: PictureSet) -> Panel:
    channels, rows, columns = pictures.shape
    counts = list(zip(pictures.classes, pictures.counts, strict=True))
    named = ", ".join(f"{name} ({count:,})" for name, count in counts[:MOST_CLASSES_DRAWN])
    return facts(
        {
            "Source": CREDIT if pictures is digits() else None,
            "Pictures": f"{len(pictures):,}",
            "Size": f"{columns} x {rows} pixels, {'grey' if channels == 1 else 'colour'}",
            f"Classes ({len(counts):,})": named + ", …" * (len(counts) > MOST_CLASSES_DRAWN),
            "Files skipped": f"{len(pictures.skipped):,}" if pictures.skipped else None,
        }
    )


def _split(run: PictureRun) -> list[Block]:
    lines = [
        [PARTS[part], f"{len(rows):,}", f"{len(np.unique(run.pictures.groups[rows])):,}"]
        for part, rows in run.parts.items()
    ]
    return [table("The parts", ["Part", "Pictures", "Groups"], lines), GROUPS]


def _settings(run: PictureRun) -> Panel:
    recipe, outcome = run.recipe, "paused" if run.outcome == "running" else run.outcome
    return facts(
        {
            "Convolutional layers": ", ".join(f"{n} filters" for n in recipe.filters) or "None",
            "Dense layers": ", ".join(f"{n} units" for n in recipe.layers) or "None",
            "Thetas": f"{len(run.network.thetas):,}",
            "Learning rate": f"{recipe.learning_rate:g}",
            "Epochs": f"{recipe.epochs:,}",
            "Batch size": f"{recipe.batch_size:,}",
            "Augmentation": "On" if recipe.augment else "Off",
            "Seed": recipe.seed,
            "Outcome": f"{outcome.capitalize()} at epoch {run.progress.epoch:,}",
        }
    )

"""What the report of a scan model holds."""

import numpy as np

from thetalab.core.model import Model
from thetalab.core.scans.training.scores import SPLITS, HeldOut, held_out_of
from thetalab.labs.panels.layout import Panel, row
from thetalab.pages.ui.confusion import confusion_panel
from thetalab.pages.ui.report import Report, facts

_FOLDS = (
    "Each slice was scored by a network that was trained without it. The network itself was then "
    "trained on them all."
)
_NOT_A_DIAGNOSIS = "This network is for teaching. Its answers are not a diagnosis."


def scan_report(model: Model, split: str, scores: Panel, warning: str) -> Report:
    """`scores` is the table that the page shows for this split."""
    held_out = held_out_of(model)[split]
    counts, repeats = held_out.confusion, len(held_out.probabilities)
    in_folds = isinstance(plan := model.record.get("plan"), dict) and plan.get("folds")
    several = f" The scores are means over {repeats} repeats, and the matrix shows the first."
    return Report(
        "A network for brain MRI slices",
        f"A {'-'.join(map(str, model.network.sizes))} network. {SPLITS[split]}: "
        f"{counts.trace() / counts.sum():.0%} of {counts.sum():,} held-out slices right.",
        [warning, _NOT_A_DIAGNOSIS],
        {
            "Data and split": [_data(model, held_out, split), _FOLDS * bool(in_folds)],
            "Settings": [_settings(model)],
            "Scores": [scores, "Intervals come from resampling people." + several * (repeats > 1)],
            "Figures": [row(confusion_panel(counts, model.classes, SPLITS[split]))],
        },
    )


def _data(model: Model, held_out: HeldOut, split: str) -> Panel:
    counts = zip(model.classes, held_out.confusion.sum(axis=1), strict=True)
    trained_on = model.record.get("fingerprints")
    people = held_out.people
    return facts(
        {
            "Trained on": trained_on and f"{len(trained_on['codes']):,} slices",
            "Scored on": SPLITS[split],
            "Held-out slices": ", ".join(f"{name} ({count:,})" for name, count in counts),
            "Their people": "Unknown" if people is None else f"{len(np.unique(people)):,}",
        }
    )


def _settings(model: Model) -> Panel:
    """What was asked for, and what the recipe decided. A loaded file may hold anything here."""
    parts = [model.record.get(name) for name in ("plan", "settings")]
    pairs = [pair for part in parts if isinstance(part, dict) for pair in part.items()]
    return facts(
        {name.capitalize(): value for name, value in pairs if isinstance(value, str | int | float)}
    )

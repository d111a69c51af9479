"""The network learning: its filters, its costs, and its score on shifted pictures."""

from typing import NamedTuple

import numpy as np

from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.labs.lab import Lab
from thetalab.labs.panels.layout import Panel, cell, column, paragraph, row, table
from thetalab.labs.panels.palette import BLUE, GREY, VERMILION
from thetalab.labs.panels.pictures import layers_panel
from thetalab.labs.panels.plots import MarkShape, axis, cost_curves, line, marks, plot
from thetalab.labs.pictures.stages import glowing, stages_of, weight_pictures

from .draw import linked_picture
from .trial import SHIFTS, PictureTrial

FARTHEST = max(SHIFTS)
SHIFTING = (
    "A dense unit learns each pixel apart, so to it a shifted picture is a new one. A filter finds "
    "its pattern anywhere, and pooling hides small shifts."
)


class ScoredRun(NamedTuple):
    """What is kept of a run, to compare with later ones."""

    recipe: PictureRecipe
    epoch: int
    thetas: int
    accuracies: dict[int, float]  # By shift.

    @classmethod
    def of(cls, trial: PictureTrial) -> "ScoredRun":
        return cls(trial.recipe, trial.epoch, len(trial.network.thetas), trial.accuracies)

    @property
    def is_scored(self) -> bool:
        return len(self.accuracies) == len(SHIFTS)


def results(
    lab: Lab, trial: PictureTrial, rival: PictureTrial | None, earlier: list[ScoredRun]
) -> Panel:
    history = list(trial.player.history) if trial.player else np.full((1, 3), [0, np.nan, np.nan])
    costs = cost_curves(history, epochs=trial.recipe.epochs, height=17)
    compared = [ScoredRun.of(each) for each in (trial, rival) if each]
    earlier = [old for old in earlier if old[:2] not in [each[:2] for each in compared]]
    lesson = paragraph(SHIFTING, "faint")
    return column(
        row(_filters(lab, trial, rival), costs),
        row(
            column(_scores(trial, compared, earlier), lesson, grow=1.3),
            _shifts(compared, earlier[:1]),
        ),
    )


def _filters(lab: Lab, trial: PictureTrial, rival: PictureTrial | None) -> Panel:
    shape = trial.pictures.shape
    stages = [weight_pictures(each.network, shape) for each in (trial, rival) if each]
    if (run := trial.run) and trial.recipe.filters and not rival:
        x = run.preparation.inputs(run.pictures.pixels[[linked_picture(lab, run)[1]]])
        maps = stages_of(run.network, x.reshape(shape))[1].values
        heading = {"role": "weights", "title": "What each finds", "note": "in one test picture"}
        stages.append(heading | glowing(maps))
    description = "The first layer's weights, as pictures."
    panel = layers_panel("The first layer", stages, description=description, height=17, grow=1.3)
    signs = "Blue adds, and orange subtracts." if shape.channels == 1 else "Grey is a weight of 0."
    return panel | {"hint": signs, "caption": signs}


def _shifts(compared: list[ScoredRun], earlier: list[ScoredRun]) -> Panel:
    names = ["Convolutional" if each.recipe.filters else "Dense" for each in compared]
    colours = [BLUE, VERMILION][: len(compared)]
    layers = [line(_points(old), GREY, "Run before", dashed=True) for old in earlier]
    for each, name, colour in zip(compared, names, colours, strict=True):
        shape: MarkShape = "circle" if each.recipe.filters else "square"
        layers += [
            line(_points(each), colour),
            marks(_points(each), shape, colour, name, size=0.2),
        ]
    x = axis("Pixels to the right", -FARTHEST - 0.3, FARTHEST + 0.3, sorted(SHIFTS))
    y = axis("% right", 0, 105, (0, 25, 50, 75, 100))
    description = "Test accuracy against the shift. The table has the figures."
    return plot("Shifted test pictures", x, y, layers, description=description, height=16)


def _points(scored: ScoredRun) -> np.ndarray:
    return np.array(sorted(scored.accuracies.items())).reshape(-1, 2) * [1, 100]


def _scores(trial: PictureTrial, compared: list[ScoredRun], earlier: list[ScoredRun]) -> Panel:
    rows = []
    for at, each in enumerate([*compared, *earlier]):
        scores = ["…"] * 2
        if each.is_scored:
            shifted = (each.accuracies[-3] + each.accuracies[3]) / 2
            scores = [f"{each.accuracies[0]:.1%}", f"{shifted:.1%}"]
        texts = [_describe(each, compared[0]), f"{each.thetas:,}", *scores]
        rows.append([cell(text, "plain" if at < len(compared) else "faint") for text in texts])
    head = ["Network", "Thetas", "Right", "Shifted 3 px"]
    note = "Scores appear when training ends, or when you pause it."
    if trial.run and trial.has_result:
        note = f"On {len(trial.run.parts['test']):,} pictures that it never trained on."
        note += " Earlier runs are faint." * bool(earlier)
    panel = table("Test accuracy", head, rows, lit=0)
    return panel | {"footer": paragraph(note, "faint")}


def _describe(scored: ScoredRun, present: ScoredRun) -> str:
    """The layers, and whatever else sets a run apart from the one on show."""
    recipe, other = scored.recipe, present.recipe
    dense = f"dense {'-'.join(map(str, recipe.layers))}" if recipe.layers else "no dense layer"
    parts = [
        f"conv {'-'.join(map(str, recipe.filters))}" if recipe.filters else "",
        dense,
        "augmented" * recipe.augment,
        f"rate {recipe.learning_rate:g}" * (recipe.learning_rate != other.learning_rate),
        f"seed {recipe.seed}" * (recipe.seed != other.seed),
        f"epoch {scored.epoch}" * (scored.is_scored and scored.epoch != other.epochs),
    ]
    return ", ".join(filter(None, parts)).capitalize()

"""The first view: a drawing or a test picture, and what every layer makes of it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.drawing import on_paper, read_strokes, shifted
from thetalab.core.pictures.training.run import PictureRun
from thetalab.labs.lab import Lab
from thetalab.labs.panels.layout import Panel, bar, column, paragraph, row
from thetalab.labs.panels.pictures import layers_panel, sketch_pad
from thetalab.labs.pictures.options import SHIFT
from thetalab.labs.pictures.stages import Stage, percent, shown, stages_of
from thetalab.labs.pictures.workings import Spot, spot_in, workings
from thetalab.labs.settings import record, within

from .trial import PictureTrial

_INDEX = within(0, 9999)
_SPOT = record(*[_INDEX] * 4, separator=",")


@dataclass
class Sketch:
    drawing: str | None = None  # None shows a test picture, and "" an empty pad.
    spot: Spot | None = None


def linked_picture(lab: Lab, run: PictureRun) -> tuple[int, int]:
    """The link's picture: its number, from 1, and its row in the set."""
    rows = run.parts["test"]
    number = (lab.settings.value("picture", 1, within(1, 10**6)) - 1) % len(rows) + 1
    # The set may be in order of class, so the pictures are taken in a fixed random order.
    return number, int(np.random.default_rng(1).permutation(np.sort(rows))[number - 1])


def panels(lab: Lab, sketch: Sketch, trial: PictureTrial, rival: PictureTrial | None) -> Panel:
    if not (run := trial.run):
        return paragraph("Setting the network up…", "faint")
    pictures, (number, at) = run.pictures, linked_picture(lab, run)
    drawing = sketch.drawing if pictures.shape.channels == 1 else None
    picture = pictures.pixels[at] if drawing is None else _as_in_set(drawing, run)
    shift = lab.get(SHIFT, 0)
    pixels = shifted(picture, shift)
    x = run.preparation.inputs(pixels[None])
    stages = stages_of(run.network, x.reshape(pixels.shape))

    def draw(text: str) -> None:
        sketch.drawing = text

    def next_picture() -> None:
        lab.settings.assign({"picture": number + (drawing is None)})
        sketch.drawing = None

    name = lab.offer("drawing", draw, _checked) if pictures.shape.channels == 1 else ""
    noun = "digit" if pictures is digits() else "picture"
    title = f"Draw a {noun}" if name else "A test picture"
    pad = sketch_pad(name, title, drawing or "", picture=picture / 255 if drawing is None else None)
    pad["footer"] = bar(
        lab.button("Clear", partial(draw, ""), disabled=drawing == "") if name else None,
        lab.button(f"Test {noun}", next_picture, icon="next", help="One that it never trained on")
        if lab.settings.shows("picture", "Test pictures")
        else None,
    )
    answers = {"Answer": _answer(stages[-1].values.ravel(), run)}
    if rival and rival.has_result:
        kind = "Convolutional" if rival.recipe.filters else "Dense"
        answers[f"{kind} network"] = _answer(rival.network.predict(x)[0], run)
    if drawing is None:
        answers["Labelled"] = pictures.classes[pictures.labels[at]]
    elif not drawing:
        answers = dict.fromkeys(answers, "None yet")
    side = column(
        pad,
        {"kind": "figures", "readouts": answers},
        lab.control(SHIFT, shift),
        paragraph(_standing(trial, noun), "faint"),
    )
    flow = _flow(lab, sketch, stages, pixels / 255, run) | {"grow": 4}
    if drawing == "":
        flow["hint"] = "With no ink, only the biases speak."
    return row(side, flow) | {"name": "draw"}


def _flow(lab: Lab, sketch: Sketch, stages: list[Stage], pixels: Array, run: PictureRun) -> Panel:
    classes, spot = run.pictures.classes, spot_in(stages, sketch.spot)
    found = workings(stages, spot, classes)

    def point(place: tuple[int, ...]) -> None:
        sketch.spot = Spot(*place)

    def choose_part(part: int) -> None:
        sketch.spot = spot._replace(part=part)

    answer = _answer(stages[-1].values.ravel(), run)
    description = (
        f"The answer is {answer}. The arrow keys choose a pixel or, with Shift, a layer and a map."
    )
    panel = layers_panel(
        "Inside the network", shown(stages, pixels, classes), description=description, height=0
    )
    return panel | {
        "hint": "Brighter is larger. Point at any pixel, or press to hold it.",
        "command": lab.offer("spot", point, _SPOT),
        "spot": spot[:4],
        "boxes": found.boxes,
        "lines": found.lines,
        "footer": {
            "kind": "workings",
            "command": lab.offer("part", choose_part, _INDEX),
            "chosen": spot == sketch.spot,
            **{key: getattr(found, key) for key in ("title", "words", "items", "parts")},
        },
    }


def _checked(drawing: str) -> str:
    read_strokes(drawing)
    return drawing


def _as_in_set(drawing: str, run: PictureRun) -> Array:
    return on_paper(drawing, run.pictures.shape.rows, run.preparation.centre[0])[None]


def _answer(probabilities: Array, run: PictureRun) -> str:
    best = int(probabilities.argmax())
    return f"{run.pictures.classes[best]} ({percent(probabilities[best])})"


def _standing(trial: PictureTrial, noun: str) -> str:
    assert trial.run
    if trial.is_moving:
        return f"Training: epoch {trial.epoch} of {trial.recipe.epochs}."
    if not trial.has_result:
        return "This network has not been trained. Press Play under Train."
    if (accuracy := trial.accuracies.get(0)) is None:
        return "Scoring the network…"
    count = len(trial.run.parts["test"])
    return f"It gets {accuracy:.1%} right, of {count:,} {noun}s that it never trained on."

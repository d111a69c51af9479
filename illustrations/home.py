"""The home page's pictures. Each shows what a real network, or the bundled data, gives."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from thetalab.core.gates.circuits import HIDDEN_LAYER, ONE_UNIT, gate_network, preset_thetas
from thetalab.core.gates.truth import gate_of
from thetalab.core.nn import Examples, Network, Training, TrainingRecipe, forward
from thetalab.core.nn.arrays import Array
from thetalab.core.nn.passes import with_bias
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.weights import trained_digits
from thetalab.core.plane import grid
from thetalab.core.playground import PRESETS, REACH, Experiment, PlaygroundRecipe
from thetalab.core.playground.experiment import LINE
from thetalab.core.scans.predicting.classify import average_scans
from thetalab.core.tables.reading.wisconsin import wisconsin
from thetalab.labs.panels.palette import GREEN, ORANGE, SKY
from thetalab.labs.pictures.stages import stages_of

from .canvas import INK, Box, Canvas, square

# All are twice the size at which they are shown.
BANNER, CARD, TILE = (1120, 400), (520, 200), (128, 128)
AND, XOR = (0, 0, 0, 1), (0, 1, 1, 0)
SPIRAL = replace(PRESETS["spiral"].recipe, layers=(8, 8), points=360, seed=0)
FILM_EPOCHS = np.unique(np.round(600 * np.linspace(0, 1, 64) ** 1.7)).astype(int)


def advance(experiment: Experiment, epoch: int) -> Experiment:
    while experiment.training.history[-1].epoch < epoch:
        next(iter(experiment.training))
    return experiment


def draw_output(canvas: Canvas, box: Box, experiment: Experiment, radius: float) -> None:
    margins = experiment.maps(experiment.training.network).margins[0]
    canvas.field(box, margins[::-1], 0.45, edge=True)
    rows = experiment.rows.train
    canvas.dots(
        box.places(experiment.points[rows] / REACH / 2 + 0.5), experiment.targets[rows], radius
    )


def film() -> Iterator[Image.Image]:
    experiment = Experiment(SPIRAL)
    for epoch in FILM_EPOCHS:
        network, canvas = advance(experiment, epoch).training.network, Canvas(*BANNER)
        canvas.network(Box(50, 16, 712, 368), network, experiment.maps(network).units[:-1], 38)
        draw_output(canvas, output := Box(740, 20, 360, 360), experiment, 4.5)
        canvas.frame(output)
        yield canvas.finished()


def solved_gate(wanted: tuple[int, ...]) -> tuple[Network, list[Array]]:
    """Its network, and each unit's map."""
    gate = gate_of(wanted)
    thetas = preset_thetas(gate, ONE_UNIT if gate.one_unit_can else HIDDEN_LAYER)
    network, plane = gate_network(np.array(thetas)), grid((-0.4, 1.4), (-0.4, 1.4), 60).T
    layers = [plane, *(values.a for values in forward(network.layers, with_bias(plane)))]
    return network, [2 * layer.reshape(-1, 60, 60) - 1 for layer in layers]


def draw_gate(canvas: Canvas, box: Box, wanted: tuple[int, ...]) -> None:
    canvas.field(box, solved_gate(wanted)[1][-1][0, ::-1], 0.45, edge=True)
    x, y = gate_of(wanted).examples[:2]
    canvas.dots(box.places((x + 0.4) / 1.8), y, 10)


def first_maps(digit: int) -> tuple[Array, Array]:
    """A bundled digit, and what the shipped network's first filters make of it."""
    pixels = digits().pixels[list(digits().labels).index(digit)]
    run = trained_digits()
    z = stages_of(run.network, run.preparation.inputs(pixels[None]).reshape(pixels.shape))[1].z
    z = z - z[:, :1, :1]  # So that the blank ground stays dark.
    return pixels[0] / 255, z / np.abs(z).max((1, 2), keepdims=True)


def workbenches() -> Iterator[tuple[str, Canvas]]:
    canvas, (network, maps) = Canvas(*CARD), solved_gate(XOR)
    canvas.network(Box(60, 10, 290, 180), network, maps[:-1], 54, pen=4)
    draw_gate(canvas, output := square(400, 100, 160), XOR)
    canvas.frame(output)
    yield "gates", canvas

    canvas = Canvas(*CARD)
    for place, data in enumerate(("moons", "circle", "xor")):
        recipe = PlaygroundRecipe(data, points=130, layers=(6, 4), optimiser="adam")
        box = square(94 + 166 * place, 100, 154)
        draw_output(canvas, box, advance(Experiment(recipe), 120), 4)
        canvas.frame(box)
    yield "playground", canvas

    canvas, tumours = Canvas(*CARD), wisconsin().frame
    x, y = (
        tumours[["radius_mean", "texture_mean"]].to_numpy(),
        tumours["diagnosis"].cat.codes.to_numpy(),
    )
    shares = (x - x.min(0)) / np.ptp(x, axis=0)
    network, examples = Network.random((2, 4, 1), ("tanh",), "sigmoid"), Examples(shares, y)
    Training(network, examples, TrainingRecipe("adam", 0.03, 300)).run()
    h = network.predict(grid((0, 1), (0, 1), 60)).reshape(60, 60)
    canvas.field(canvas.box, 2 * h[::-1] - 1, 0.35, edge=True)
    canvas.dots(canvas.box.places(shares), y, 4)
    yield "trainer", canvas

    canvas, (picture, maps) = Canvas(*CARD), first_maps(3)
    canvas.field(box := square(98, 100, 156), picture, positive=INK)
    canvas.frame(box)
    for place, values in enumerate(maps[:8]):
        canvas.field(box := square(226 + 80 * (place % 4), 59 + 82 * (place // 4), 74), values)
        canvas.frame(box)
    yield "pictures", canvas

    canvas = Canvas(*CARD)
    for place, average in enumerate(averages()[:3]):
        canvas.field(Box(20 + 160 * place, 6, 160, 189), average, positive=INK)
    yield "admri", canvas


def averages() -> Array:
    """The four classes' average slices, which ship with the model."""
    aligned = average_scans().aligned
    return aligned / aligned.max()


def lessons() -> Iterator[tuple[str, Canvas]]:
    for name, wanted in (("neuron", AND), ("xor", XOR)):
        canvas = Canvas(*TILE)
        draw_gate(canvas, canvas.box, wanted)
        yield name, canvas

    canvas = Canvas(*TILE)
    canvas.network(Box(20, 0, 88, 128), *solved_gate(XOR), 22, pen=3)
    yield "backpropagation", canvas

    canvas = Canvas(*TILE)
    for rate, colour in ((0.1, ORANGE), (0.4, GREEN), (1.5, SKY)):
        experiment = Experiment(PlaygroundRecipe(rate=rate))
        costs = np.array([advance(experiment, epoch).costs()[0] for epoch in range(0, 200, 5)])
        shares = np.column_stack([np.linspace(0, 1, len(costs)), costs / costs.max()])
        canvas.line(square(64, 64, 100).places(shares), colour, 4)
    yield "rate", canvas

    for name, preset, points, epoch in (
        ("overfitting", "overfit", 110, 1500),
        ("inputs", "squares", 70, 600),
    ):
        canvas, experiment = (
            Canvas(*TILE),
            Experiment(replace(PRESETS[preset].recipe, points=points)),
        )
        draw_output(canvas, canvas.box, advance(experiment, epoch), 4)
        yield name, canvas

    canvas, experiment = Canvas(*TILE), Experiment(replace(PRESETS["curve"].recipe, points=50))
    heights = advance(experiment, 1500).maps(experiment.training.network).margins[0]
    curve = np.column_stack([LINE[:, 0], heights])
    canvas.line(canvas.box.places(curve / REACH / 2 + 0.5), INK, 3)
    canvas.dots(canvas.box.places(experiment.points / REACH / 2 + 0.5), np.ones(50), 4)
    yield "regression", canvas

    canvas = Canvas(*TILE)
    canvas.field(canvas.box, first_maps(3)[1][7])
    yield "convolution", canvas

    change = averages()[0] - averages()[2]
    for name, values, colour in (
        ("leakage", averages()[0], INK),
        ("age", -2 * change / change.max(), SKY),
    ):
        canvas = Canvas(*TILE)
        canvas.field(Box(10, 0, 108, 128), values, positive=colour)
        yield name, canvas


def write(folder: Path) -> None:
    for name, canvas in workbenches():
        canvas.finished().save(folder / f"{name}.webp", quality=80, method=6)
    for name, canvas in lessons():
        canvas.finished().save(folder / f"lesson-{name}.webp", quality=80, method=6)
    first, *rest = film()
    rest[-1].save(folder / "learnt.webp", quality=55, method=6)
    # AVIF stores only what changes, so it is a fraction of the size of a moving WebP.
    timing = {"duration": [600, *[100] * (len(rest) - 1), 3500], "quality": 38}
    first.save(
        folder / "learning.avif", save_all=True, append_images=rest, range="limited", **timing
    )

"""The panels and figures that show an experiment."""

import numpy as np

from thetalab.core.playground import POINT_SETS, REACH, Experiment, PlaygroundRecipe
from thetalab.core.playground.experiment import LINE, PlaneMaps
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.palette import BLUE, GREY, ORANGE
from thetalab.labs.panels.plots import (
    CLASS_COLOURS,
    CLASS_SHAPES,
    PlotLayer,
    axis,
    cost_curves,
    decision_surface,
    line,
    marks,
    plot,
    still,
)
from thetalab.labs.timeline import Timeline

CLASS_NAMES = ("A", "B", "C")
FIELDS: dict[int, list[PlotLayer]] = {  # What the colours stand for, by the number of classes.
    0: [{"series": "answer"}],
    2: [{"series": "probability of B", "range": (0, 1)}],
    3: [{"series": f"lead of {name} in probability"} for name in CLASS_NAMES],
}
POINT_SIZE = 0.2
OWN_POINT_SIZE = 0.38


def output(
    experiment: Experiment, maps: PlaneMaps, points: list[PlotLayer], height: float
) -> Panel:
    title = POINT_SETS[experiment.recipe.data].title
    description = f"The network's answer, with {len(experiment.points)} points of the set {title}."
    x, y = axis("x₁", -REACH, REACH), axis("y" if experiment.is_curve else "x₂", -REACH, REACH)
    if experiment.is_curve:
        layers = [*points, line(np.column_stack([LINE[:, 0], maps.margins[0]]), name="answer")]
        panel = plot("Output", x, y, layers, description=description, height=height, square=True)
    else:
        options = {"description": description, "height": height}
        panel = decision_surface("Output", x, y, maps.margins, points, **options)
        for layer, meaning in zip(panel["layers"], FIELDS[experiment.classes], strict=False):
            layer |= meaning
    return panel | {"previews": True}  # It shows the unit that is pointed at in the diagram.


def costs(timeline: Timeline, height: float) -> Panel:
    """The two curves, with a mark at each epoch where something was changed by hand."""
    panel = cost_curves(timeline.curve, ("Training", "Test"), height=height)
    for curve in panel["layers"][:]:  # A dot at its end, so that epoch 0 shows too.
        panel["layers"].append(marks(curve["points"][-1:], colour=curve["colour"], size=0.22))
    if epochs := sorted({c.epoch for c in timeline.changes if c.epoch <= timeline.epoch}):
        places = np.column_stack([epochs, np.zeros(len(epochs))])
        panel["layers"].append(marks(places, "triangle", GREY, "change", size=0.3))
    return panel


def readouts(experiment: Experiment) -> dict[str, str]:
    parts = {"Training": experiment.train, "Test": experiment.test}
    network = experiment.training.network
    scores = {name: experiment.score(network, part) for name, part in parts.items() if len(part.x)}
    measure, write = ("accuracy", "{:.1%}".format) if experiment.classes else ("R²", _figure)
    return {
        **{f"{name} cost": _figure(score.cost) for name, score in scores.items()},
        **{f"{name} {measure}": write(score.fit) for name, score in scores.items()},
    }


def _figure(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 1000 else f"{value:.1e}"


def point_layers(experiment: Experiment) -> list[PlotLayer]:
    """Training points are solid and test points hollow. On a surface, size is distance from 0."""
    targets, nowhere = experiment.targets, np.empty((0, 2))
    kinds, sizes = targets.astype(int), np.full(len(targets), POINT_SIZE)
    names: tuple[str, ...] = CLASS_NAMES[: experiment.classes]
    if experiment.is_curve:  # Coloured like their cost curves.
        kinds = np.isin(np.arange(len(targets)), experiment.rows.train).astype(int)
    elif not experiment.classes:
        kinds, sizes = (targets > 0).astype(int), 0.09 + 0.05 * np.ceil(4 * np.abs(targets))
        names = ("below 0", "above 0")
    sizes[experiment.own_rows] = OWN_POINT_SIZE
    layers = []
    for part, rows, fill in (
        ("test", experiment.rows.test, 0),
        ("training", experiment.rows.train, 1),
    ):
        for size, kind in sorted(set(zip(sizes[rows].tolist(), kinds[rows].tolist(), strict=True))):
            chosen = experiment.points[rows[(kinds[rows] == kind) & (sizes[rows] == size)]]
            dots = marks(chosen, CLASS_SHAPES[kind], CLASS_COLOURS[kind], size=size, fill=fill)
            layers.append(dots | {"series": f"{part}, {names[kind]}" if names else part})
    if experiment.is_curve:
        key = [marks(nowhere, "circle", BLUE, "training")]
        return [still(layers), *key, marks(nowhere, "square", ORANGE, "test", fill=0)]
    key = [
        marks(nowhere, *style) for style in zip(CLASS_SHAPES, CLASS_COLOURS, names, strict=False)
    ]
    hollow = marks(nowhere, name="test" if len(experiment.test.x) else "", fill=0)
    return [still(layers), *key, hollow]


def thumbnail(name: str) -> list[PlotLayer]:
    if name == "own":
        pencil = [[-6, -6], [-5, -2], [3, 6], [6, 3], [-2, -5], [-6, -6]]
        return [line(np.array(pencil) / 10)]
    sample = Experiment(PlaygroundRecipe(name, noise=0, points=300))
    kinds = sample.targets if sample.classes else (sample.targets > 0) | sample.is_curve
    return [
        marks(sample.points[kinds == kind] / REACH, colour=colour, size=0.085)
        for kind, colour in enumerate(CLASS_COLOURS)
    ]

"""One picture on its way through a network, as the stages that the Draw view shows."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from thetalab.core.nn import ACTIVATIONS, Network, forward
from thetalab.core.nn.arrays import Array
from thetalab.core.nn.passes import Layer, with_bias
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.pictures import tiles_of

MOST_WEIGHT_PICTURES = 16


class Stage(NamedTuple):
    """`values` is maps x rows x columns. A unit of a dense layer is a map of one pixel."""

    kind: Literal["picture", "convolution", "pooling", "dense", "output"]
    title: str
    values: Array
    layer: Layer | None = None
    z: Array | None = None  # Laid out like `values`.


def stages_of(network: Network, x: Array) -> list[Stage]:
    """`x` is one picture's inputs, channels x rows x columns."""
    stages = [Stage("picture", "Input", x)]
    passed = forward(network.layers, with_bias(x.reshape(-1, 1)))
    for l, (layer, (_, z, a)) in enumerate(zip(network.layers, passed, strict=True)):
        if convolution := layer.convolution:
            z, g = convolution.maps(z)[..., 0], ACTIVATIONS[network.activations[l]][0]
            stages.append(Stage("convolution", f"Convolution {l + 1}", g(z), layer, z))
            stages.append(Stage("pooling", "Pooling", a.reshape(convolution.gives), layer))
        elif l < len(passed) - 1:
            stages.append(Stage("dense", "Dense", a[:, None], layer, z[:, None]))
        else:
            stages.append(Stage("output", "Answer", a[:, None], layer, z[:, None]))
    return stages


def shown(stages: Sequence[Stage], pixels: Array, classes: Sequence[str]) -> list[Panel]:
    """The stages for `layers_panel`. `pixels` is the picture itself, from 0 to 1."""
    probabilities = stages[-1].values.ravel()
    answer = {"shares": probabilities, "names": classes, "texts": list(map(percent, probabilities))}
    return [
        heading(stages[0]) | tiles_of(pixels[None]),
        *(heading(stage) | glowing(stage.values) for stage in stages[1:-1]),
        heading(stages[-1]) | {"shape": (len(classes), 1, 1, 1), **answer},
    ]


def heading(stage: Stage) -> Panel:
    count, rows, columns = stage.values.shape
    notes = {"picture": f"{columns}×{rows}", "dense": f"{count} units", "output": "probabilities"}
    note = notes.get(stage.kind, f"{count} of {columns}×{rows}")
    return {"role": stage.kind, "title": stage.title, "note": note}


def glowing(maps: Array) -> Panel:
    """All of a layer's maps share one scale, so a quiet map looks quiet."""
    return tiles_of(scaled(maps.clip(0))[:, None] ** 0.7, "glow")


def weight_pictures(network: Network, shape: tuple[int, int, int]) -> Panel:
    """The first layer's filters or, in a dense network, its first units' weights."""
    layer, channels = network.layers[0], shape[0]
    if layer.convolution:
        side = layer.convolution.side
        weights = layer.theta[:, 1:].reshape(-1, channels, side, side)
        title, note = "Filters", f"{len(weights)} of {side}×{side}"
    else:
        weights = layer.theta[:MOST_WEIGHT_PICTURES, 1:].reshape(-1, *shape)
        title, note = "Dense weights", f"{len(weights)} of {len(layer.theta)} units"
    weights = np.array([scaled(each) for each in weights])
    tiles = tiles_of((1 + weights) / 2) if channels == 3 else tiles_of(weights, "signed")
    return {"role": "weights", "title": title, "note": note} | tiles


def scaled(values: Array) -> Array:
    return values / (abs(values).max() or 1)


def percent(share: float) -> str:
    """A network is never certain, so rounding must not say that it is."""
    return ">99%" if share >= 0.995 else "<1%" if share < 0.005 else f"{share:.0%}"

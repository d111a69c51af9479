"""A picture model as an ONNX graph, preprocessing included.

Input: `pictures` (uint8), count x height x width x channels, of any size. The channels are red,
green and blue, or there is one, grey. Output: `probabilities`, count x classes.
"""

import numpy as np
from onnx import TensorProto

from thetalab.core.model import Model
from thetalab.core.onnx_graph import OnnxGraph

from .preparation import preparation_of
from .reading.shrinking import PREVIEW_SIDE

_LUMA = (0.299, 0.587, 0.114)  # as Pillow turns colours to grey


def onnx_bytes(model: Model) -> bytes:
    shape, centre, spread = preparation_of(model)
    graph = OnnxGraph()
    x = graph.input("pictures", TensorProto.UINT8, ["count", "height", "width", "channels"])
    x = graph.add("Cast", graph.add("Transpose", x, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    # Theta Lab shrinks a large picture as it reads it, and again for the network.
    size = graph.add("Shape", x, start=2)
    x = _resized(graph, x, graph.add("Min", size, graph.constant(PREVIEW_SIDE, np.int64)))
    x = graph.add("Expand", x, graph.constant([1, 3, 1, 1], np.int64))
    if shape.channels == 1:
        luma = graph.constant(np.reshape(_LUMA, (1, 3, 1, 1)), np.float32)
        x = _rounded(graph, graph.add("Conv", x, luma))
    x = _resized(graph, x, graph.constant(shape[1:], np.int64))
    x = graph.add("Sub", x, graph.constant(np.reshape(centre, (-1, 1, 1)), np.float32))
    x = graph.add("Div", x, graph.constant(spread, np.float32))
    h = graph.forward(model.network, graph.add("Flatten", x))
    graph.output("probabilities", h, TensorProto.FLOAT, ["count", len(model.classes)])
    return graph.as_bytes({"classes": model.classes, "shape": shape})


def _resized(graph: OnnxGraph, x: str, size: str) -> str:
    """Pillow's bilinear filter: across and then down, with whole levels after each."""
    for axes in ([1], [0, 1]):
        new = graph.add("Gather", size, graph.constant(axes, np.int64))
        sizes = graph.add("Concat", graph.add("Shape", x, end=-len(axes)), new, axis=0)
        x = graph.add("Resize", x, "", "", sizes, mode="linear", antialias=1, exclude_outside=1)
        x = _rounded(graph, x)
    return x


def _rounded(graph: OnnxGraph, x: str) -> str:
    """Halves go up, as in Pillow. ONNX's own Round takes them to the even number."""
    return graph.add("Floor", graph.add("Add", x, graph.constant(0.5, np.float32)))

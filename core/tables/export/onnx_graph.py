"""A model as an ONNX graph, preprocessing included.

Inputs: `numbers` (float64, NaN where missing) and `texts` (strings, empty where missing), each
rows x columns, and present only if the model has such columns. The metadata names the columns.
Output: `probabilities`, rows x classes; or for a numeric target, `value` (float64), rows x 1.
With a threshold other than 0.5, `positive` says for each row whether it is above it.
"""

import numpy as np
from onnx import TensorProto

from thetalab.core.model import Model
from thetalab.core.onnx_graph import OnnxGraph
from thetalab.core.tables.preparing.preprocessing import NumberFeature, Preprocessing, TextFeature


def onnx_bytes(model: Model) -> bytes:
    preprocessing = Preprocessing.of(model)
    features = preprocessing.features
    numbers = [feature for feature in features if isinstance(feature, NumberFeature)]
    texts = [feature for feature in features if isinstance(feature, TextFeature)]
    graph, encoded = OnnxGraph(), []
    if numbers:
        graph.input("numbers", TensorProto.DOUBLE, ["rows", len(numbers)])
        encoded.append(_scaled(graph, numbers))
    if texts:
        graph.input("texts", TensorProto.STRING, ["rows", len(texts)])
        encoded.append(_one_hot(graph, texts))
    is_text = [
        isinstance(feature, TextFeature) for feature in features for _ in feature.input_names
    ]
    in_table_order = graph.constant(np.argsort(np.argsort(is_text, kind="stable")), np.int64)
    x = graph.add("Gather", graph.add("Concat", *encoded, axis=1), in_table_order, axis=1)
    _outputs(graph, model, preprocessing, graph.forward(model.network, x))
    metadata: dict[str, object] = {
        "classes": model.classes,
        "numbers": [feature.name for feature in numbers],
        "texts": [feature.name for feature in texts],
        "levels": [feature.levels for feature in texts],
        "units": [feature.unit for feature in numbers],
        "target": preprocessing.target,
    }
    if len(model.classes) == 2:
        positive = model.classes[preprocessing.positive]
        metadata |= {"positive": positive, "threshold": preprocessing.threshold}
    return graph.as_bytes(metadata)


def _outputs(graph: OnnxGraph, model: Model, preprocessing: Preprocessing, h: str) -> None:
    if number := preprocessing.number:
        h = graph.add("Cast", h, to=TensorProto.DOUBLE)
        h = graph.add("Mul", h, graph.constant(number.scale, np.float64))
        h = graph.add("Add", h, graph.constant(number.centre, np.float64))
        graph.output("value", h, TensorProto.DOUBLE, ["rows", 1])
        return
    if model.network.sizes[-1] == 1:
        h = graph.add("Concat", graph.add("Sub", graph.constant(1, np.float32), h), h, axis=1)
    graph.output("probabilities", h, TensorProto.FLOAT, ["rows", len(model.classes)])
    # A second output could surprise a caller, and at 0.5 the likelier class is the answer.
    if len(model.classes) == 2 and preprocessing.threshold != 0.5:
        chance = graph.add("Gather", h, graph.constant([preprocessing.positive], np.int64), axis=1)
        above = graph.add("Greater", chance, graph.constant(preprocessing.threshold, np.float32))
        graph.output("positive", above, TensorProto.BOOL, ["rows", 1])


def _scaled(graph: OnnxGraph, features: list[NumberFeature]) -> str:
    statistics = np.transpose([(f.fill, f.centre, f.scale) for f in features])
    fill, centre, scale = (graph.constant(values, np.float64) for values in statistics)
    filled = graph.add("Where", graph.add("IsNaN", "numbers"), fill, "numbers")
    scaled = graph.add("Div", graph.add("Sub", filled, centre), scale)
    return graph.add("Cast", scaled, to=TensorProto.FLOAT)


def _one_hot(graph: OnnxGraph, features: list[TextFeature]) -> str:
    columns = [column for column, feature in enumerate(features) for _ in feature.levels]
    levels = [level for feature in features for level in feature.levels]
    fills = [place == f.fill for f in features for place in range(len(f.levels))]
    cells = graph.add("Gather", "texts", graph.constant(columns, np.int64), axis=1)
    missing = graph.add("Equal", cells, graph.constant([""], object))
    filled = graph.add("And", missing, graph.constant(fills, bool))
    hot = graph.add("Or", graph.add("Equal", cells, graph.constant(levels, object)), filled)
    return graph.add("Cast", hot, to=TensorProto.FLOAT)

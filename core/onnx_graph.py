"""Build an ONNX graph round a network. Tables and pictures each add their own preprocessing."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from .nn import Network
from .nn.activations import LEAK
from .nn.arrays import Array
from .nn.convolution import Convolution

_OPSET, _IR_VERSION = 19, 9  # The first in which Equal compares strings.
_OPERATORS: dict[str, tuple[str, dict[str, float]]] = {
    "sigmoid": ("Sigmoid", {}),
    "tanh": ("Tanh", {}),
    "relu": ("Relu", {}),
    "leaky_relu": ("LeakyRelu", {"alpha": LEAK}),
    "linear": ("Identity", {}),
    "softmax": ("Softmax", {}),
}


class OnnxGraph:
    """Values are known by their names. In a shape, a word stands for a size that may vary."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []

    def input(self, name: str, kind: int, shape: Sequence[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, kind: int, shape: Sequence[int | str]) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, kind, shape))

    def constant(self, values: Any, dtype: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def forward(self, network: Network, a: str) -> str:
        """The network's answers, for inputs with a row for each example."""
        for layer, name in zip(network.layers, (*network.activations, network.output), strict=True):
            weights, bias = layer.theta[:, 1:], self.constant(layer.theta[:, 0], np.float32)
            if layer.convolution:
                z = self._pooled_maps(layer.convolution, a, weights, bias)
            else:
                z = self.add("Gemm", a, self.constant(weights, np.float32), bias, transB=1)
            operator, attributes = _OPERATORS[name]
            a = self.add(operator, z, **attributes)
        return a

    def _pooled_maps(self, convolution: Convolution, a: str, weights: Array, bias: str) -> str:
        side, stride, pool = convolution.side, convolution.stride, convolution.pool
        pictures = self.add("Reshape", a, self.constant([-1, *convolution.takes], np.int64))
        filters = self.constant(weights.reshape(len(weights), -1, side, side), np.float32)
        maps = self.add("Conv", pictures, filters, bias, strides=[stride] * 2)
        pooled = self.add("MaxPool", maps, kernel_shape=[pool] * 2, strides=[pool] * 2)
        return self.add("Flatten", pooled)

    def as_bytes(self, metadata: Mapping[str, object]) -> bytes:
        """The file. Each value of the metadata is stored as JSON."""
        graph = helper.make_graph(
            self._nodes, "thetalab", self._inputs, self._outputs, self._constants
        )
        model = helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="Theta Lab",
        )
        helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
        return bytes(model.SerializeToString())

"""The exported graph, run by onnxruntime, against Theta Lab's own answers for the same files."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

from thetalab.core.jobs import finish
from thetalab.core.model import Model
from thetalab.core.nn import Network
from thetalab.core.nn.convolution import Convolution
from thetalab.core.nn.network import sizes_of
from thetalab.core.pictures.onnx_graph import onnx_bytes
from thetalab.core.pictures.picture_set import Shape
from thetalab.core.pictures.predicting import probabilities
from thetalab.core.pictures.preparation import Preparation
from thetalab.core.pictures.reading import small_picture

CLASSES = ("cat", "dog", "émeu")
GREY, COLOUR = Shape(1, 28, 28), Shape(3, 32, 32)
LAYERS = {  # filters, side, stride, pool
    "dense": [],
    "two layers": [(4, 5, 1, 2), (6, 3, 1, 2)],
    "strided, with edges left over": [(5, 4, 2, 3), (8, 2, 1, 1)],
}


def model_of(shape, layers):
    convolutions, takes = [], shape
    for layer in layers:
        convolutions.append(Convolution(takes, *layer))
        takes = convolutions[-1].gives
    first = sizes_of(convolutions) if layers else (int(np.prod(shape)),)
    network = Network.random((*first, 12, 3), "leaky_relu", "softmax", convolutions=convolutions)
    network.thetas[:] += np.random.default_rng(0).normal(0, 0.05, len(network.thetas))
    preparation = Preparation(shape, (90.0, 120.0, 60.0)[: shape.channels], 110.0)
    return Model("pictures", network, CLASSES, preparation.as_dict()), preparation


@pytest.mark.parametrize("shape", [GREY, COLOUR])
@pytest.mark.parametrize("layers", LAYERS.values(), ids=LAYERS)
def test_onnx_gives_our_probabilities_for_pictures_of_any_size(shape, layers):
    model, preparation = model_of(shape, layers)
    graph = onnx_bytes(model)
    onnx.checker.check_model(graph, full_check=True)
    session, random = onnxruntime.InferenceSession(graph), np.random.default_rng(1)
    for size in (shape[1:], (8, 8), (1, 5), (20, 50), (64, 64), (150, 40), (301, 427)):
        for mode in ("L", "RGB"):
            blocks = random.integers(0, 256, (4, 9, 9, 3), np.uint8)
            images = [Image.fromarray(b).convert(mode).resize(size[::-1], 0) for b in blocks]
            pixels = preparation.pixels([small_picture("", image) for image in images])
            ours = finish(probabilities(model.network, preparation, pixels))
            given = np.array([np.atleast_3d(image) for image in images])
            (theirs,) = session.run(["probabilities"], {"pictures": given})
            assert np.ptp(ours, axis=0).max() > 0.02
            # Resizing may round a pixel the other way.
            assert np.abs(theirs - ours).max() < (1e-4 if size == shape[1:] else 0.01), (size, mode)


def test_the_graph_names_its_classes_and_the_size_that_needs_no_resizing():
    session = onnxruntime.InferenceSession(onnx_bytes(model_of(COLOUR, [])[0]))
    metadata = session.get_modelmeta().custom_metadata_map
    assert json.loads(metadata["classes"]) == list(CLASSES)
    assert json.loads(metadata["shape"]) == [3, 32, 32]

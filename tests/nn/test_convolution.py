"""Convolution and pooling against SciPy, and their gradients against finite differences."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, signal
from test_gradients import FUNCTIONS, slopes

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.model import Model, load_model, model_bytes
from thetalab.core.nn import (
    ACTIVATIONS,
    Batch,
    Convolution,
    Examples,
    Network,
    Training,
    TrainingRecipe,
    forward,
    loss_gradient,
    sizes_of,
)
from thetalab.core.nn.descent import Descent
from thetalab.core.pictures.training.augmenting import augmented, moved
from thetalab.core.pictures.training.recipe import PictureRecipe


def problem(seed, activation="tanh"):
    """Two convolutions of any side, stride and pooling, on oblong pictures with spare edges."""
    random = np.random.default_rng(seed)
    channels, filters, side, stride, pool = map(int, random.integers(1, [4, 4, 5, 3, 4]))
    size = (side + stride * pool * int(n) + int(random.integers(3)) for n in (4, 5))
    first = Convolution((channels, *size), filters, side, stride, pool)
    convolutions = first, Convolution(first.gives, 2, 2, *map(int, random.integers(1, 3, 2)))
    sizes = (*sizes_of(convolutions), 3, 3)
    network = Network.random(sizes, activation, "softmax", convolutions=convolutions)
    network.thetas[:] = random.normal(0, 0.3, len(network.thetas))
    return network, Examples(random.normal(size=(3, sizes[0])), np.arange(3))


def correlated(picture, theta, convolution):
    step, side = convolution.stride, convolution.side
    filters = theta[:, 1:].reshape(len(theta), -1, side, side)
    maps = np.stack([signal.correlate(picture, f, "valid", "direct")[0] for f in filters])
    return maps[:, ::step, ::step] + theta[:, 0, None, None]


def textbook_answer(network, a):
    """In the usual order: convolution, activation, and then pooling."""
    for l, name in enumerate([*network.activations, network.output]):
        theta = network.matrices[l]
        if l >= len(network.convolutions):
            a = FUNCTIONS[name](a.reshape(1, -1) @ theta[:, 1:].T + theta[:, 0])[0]
            continue
        layer = network.convolutions[l]
        a, pool = FUNCTIONS[name](correlated(a.reshape(layer.takes), theta, layer)), layer.pool
        rows, columns = (range(0, size - pool + 1, pool) for size in a.shape[1:])
        squares = [[a[:, r : r + pool, c : c + pool].max((1, 2)) for c in columns] for r in rows]
        a = np.moveaxis(squares, 2, 0)
    return a


def textbook_cost(network, examples):
    return -np.mean(
        [np.log(textbook_answer(network, x)[y]) for x, y in zip(*examples[:2], strict=True)]
    )


@pytest.mark.parametrize("seed", range(10))
def test_answers_and_gradients(seed):
    network, examples = problem(seed, list(ACTIVATIONS)[seed % len(ACTIVATIONS)])
    expected = np.array([textbook_answer(network, x) for x in examples.x])
    assert network.predict(examples.x) == pytest.approx(expected, abs=1e-12)

    def cost():
        return -np.log(network.predict(examples.x)[np.arange(3), examples.y]).mean()

    gradient = loss_gradient(network.layers, Batch.of(network, examples))
    assert gradient == pytest.approx(slopes(cost, network.thetas), abs=1e-7)


def test_equal_sums_on_a_blank_background_are_counted_once():
    network, examples = next(p for p in map(problem, range(9)) if p[0].convolutions[0].pool > 1)
    examples = examples._replace(x=np.ones_like(examples.x))
    expected = slopes(lambda: textbook_cost(network, examples), network.thetas)
    gradient = loss_gradient(network.layers, Batch.of(network, examples))
    assert gradient == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_maps_put_each_sum_in_its_place(seed):
    network, examples = problem(seed)
    layer = network.convolutions[0]
    maps = layer.maps(forward(network.layers, Batch.of(network, examples).inputs)[0].z)
    expected = correlated(examples.x[2].reshape(layer.takes), network.matrices[0], layer)
    assert maps[..., 2] == pytest.approx(expected[:, : maps.shape[1], : maps.shape[2]])


def test_dropout_leaves_the_maps_alone():
    network, examples = problem(1)
    batch = Batch.of(network, examples)
    recipe = TrainingRecipe(dropout=1e-9)
    gradient = finish(Descent(network, batch, recipe, np.random.default_rng(0)).gradient(batch))
    assert gradient == pytest.approx(loss_gradient(network.layers, batch))


def test_a_copy_and_a_model_file_give_the_same_answers():
    network, examples = problem(2)
    loaded = load_model(model_bytes(Model("pictures", network, ("a", "b", "c")))).network
    for other in (loaded, copy.deepcopy(network)):
        assert (other.predict(examples.x) == network.predict(examples.x)).all()


@pytest.mark.parametrize("change", [{"side": 99}, {"stride": 0}, {"pool": 0}, {"filters": 9}])
def test_convolutions_that_do_not_fit_are_refused(change):
    network, _ = problem(3)
    first, second = network.convolutions
    with pytest.raises(ValueError, match="must fit"):
        replace(network, convolutions=(replace(first, **change), second))


def test_limits_count_the_patches_and_the_room_for_layers():
    with pytest.raises(InputError, match="values for each picture"):
        PictureRecipe((1, 1, 1, 1, 1), ()).network((1, 2000, 2000), 2)
    with pytest.raises(InputError, match="room for only 3"):
        PictureRecipe((4, 4, 4, 4)).network((1, 28, 28), 10)


def test_moving_pictures_agrees_with_scipy():
    x = np.random.default_rng(0).random((2, 9, 12, 3))
    matrix, shift, centre = np.array([[0.9, 0.2], [-0.1, 1.1]]), np.array([1.5, -0.7]), [4, 5.5]
    offset = centre - matrix @ centre - shift
    found = moved((2, 9, 12), x.reshape(-1, 3), matrix, shift).reshape(x.shape)
    expected = ndimage.affine_transform(x[1, ..., 2], matrix, offset, order=1, mode="nearest")
    assert found[1, ..., 2] == pytest.approx(expected)


def test_only_what_is_learnt_is_varied():
    network, examples = problem(4)
    shape, recipe = network.convolutions[0].takes, TrainingRecipe(epochs=2)
    plain = Training(network.copy(), examples, recipe).run()
    varied = Training(network, examples, recipe, vary=lambda *a: augmented(shape, *a)).run()
    assert varied.history[-1].cost == pytest.approx(textbook_cost(network, examples))
    assert varied.history[-1].cost != plain.history[-1].cost


def test_settling_lowers_the_rate_in_the_second_half():
    network, examples = problem(5)
    by_hand = Training(network.copy(), examples, TrainingRecipe("gd", 0.1, 4))
    for by_hand.learning_rate in (0.1, 0.1, 0.075, 0.025):
        next(iter(by_hand))
    Training(network, examples, TrainingRecipe("gd", 0.1, 4, settle=True)).run()
    assert network.thetas == pytest.approx(by_hand.network.thetas)

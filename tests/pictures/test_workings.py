"""The maps and the sums that the Draw view shows, against SciPy and against each other."""

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.labs.pictures.stages import shown, stages_of
from thetalab.labs.pictures.workings import Spot, adding_up, spot_in, workings

CLASSES = ("a", "b", "c")


def passed(filters, layers, channels):
    random, shape = np.random.default_rng(0), (channels, 28, 28)
    network = PictureRecipe(filters, layers).network(shape, len(CLASSES))
    network.thetas[:] += random.normal(0, 0.05, len(network.thetas))  # Biases start at 0.
    x = random.random(shape, np.float32).round(1)
    return network, stages_of(network, x)


def number(text):
    return Decimal(text.replace("−", "-"))


def test_the_maps_are_scipys():
    network, stages = passed((4, 5, 6), (7,), 3)
    maps = stages[0].values
    for l, side in enumerate((5, 3, 3)):
        theta = network.matrices[l]
        z = [b + correlate(maps, np.reshape(w, (-1, side, side)), "valid")[0] for b, *w in theta]
        half = len(z[0]) // 2
        a = np.maximum(0, z)[:, : 2 * half, : 2 * half]
        maps = a.reshape(-1, half, 2, half, 2).max(axis=(2, 4))
        assert stages[1 + 2 * l].values == pytest.approx(a, abs=1e-4)
        assert stages[2 + 2 * l].values == pytest.approx(maps, abs=1e-4)
    answer = network.predict(stages[0].values.reshape(1, -1))[0]
    assert stages[-1].values.ravel() == pytest.approx(answer)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    "shape", [((4, 5), (30,)), ((2, 3, 4), (6,)), ((3,), ()), ((), (8, 2)), ((), ())]
)
def test_every_sum_adds_up_as_it_is_shown(shape, channels):
    _, stages = passed(*shape, channels)
    random = np.random.default_rng(1)
    for at in [*range(1, len(stages))] * 15:
        stage, part = stages[at], int(random.integers(-1, len(stages[at - 1].values)))
        spot = Spot(at, *map(int, random.integers(stage.values.shape)), part)
        found = workings(stages, spot, CLASSES)
        tiles = shown(stages, stages[0].values, CLASSES)
        for source, tile, row, column, _ in found.lines:
            assert np.less((tile, 0, row, column), tiles[source]["shape"]).all()
        items = [item for item in found.items if isinstance(item, dict)]
        grids = [list(map(number, item["texts"])) for item in items if "texts" in item]
        if stage.kind == "pooling":
            assert number(items[-1]["text"]) == max(grids[0])
            continue
        written, *others, bias, z = (number(item["text"]) for item in items[3:-1])
        assert sum(grids[2]) == written
        assert written + sum(others) + bias == z
        assert float(z) == pytest.approx(stage.z[spot.place], abs=0.0051)
        for value, weight, product in zip(*grids, strict=True):
            assert abs(value * weight - product) < 0.03
        if found.parts:
            assert sum(map(number, found.parts["texts"])) + bias == z
            if (chosen := found.parts["chosen"]) is not None:
                assert number(found.parts["texts"][chosen]) == written
        if stage.kind != "output":
            assert number(items[-1]["text"]) == max(0, z)


def test_a_pixel_depends_on_its_outlined_square_and_nothing_else():
    network, stages = passed((4, 5), (), 1)
    spot = Spot(3, 2, 4, 7)
    stage, _, top, left, side = workings(stages, spot, CLASSES).boxes[-1]
    assert (stage, top, left, side) == (0, 8, 14, 10)
    x = np.zeros_like(stages[0].values)
    square = np.s_[:, top : top + side, left : left + side]
    x[square] = stages[0].values[square]
    assert stages_of(network, x)[3].z[spot.place] == pytest.approx(stages[3].z[spot.place])


@pytest.mark.parametrize("spot", [Spot(0, 0), Spot(9, 0), Spot(1, 4), Spot(1, 0, 24), None])
def test_a_spot_that_the_network_lacks_gives_way_to_the_brightest(spot):
    _, stages = passed((4,), (), 1)
    assert stages[1].values[spot_in(stages, spot).place] == stages[1].values.max()


@given(st.lists(st.floats(-9, 9) | st.just(0.0), min_size=1, max_size=30))
def test_rounding_keeps_the_total_and_the_zeros(terms):
    terms = np.array(terms)
    rounded = adding_up(terms, total := round(100 * terms.sum()))
    assert rounded.sum() == total
    assert abs(rounded - 100 * terms).max() <= 1
    assert not rounded[terms == 0].any()

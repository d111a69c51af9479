"""Each kind of trouble is brought about on purpose, and must be named."""

import numpy as np
import pytest

from thetalab.core.jobs import finish
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.training.diagnosis import diagnose
from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.pictures.weights import trained_digits


def found(pictures, **recipe):
    run = finish(PictureRun(pictures, PictureRecipe(**recipe)).steps())
    return [finding.name for finding in diagnose(run)]


def noise(count):
    pixels = np.random.default_rng(0).integers(0, 256, (count, 1, 16, 16), np.uint8)
    return PictureSet.of(pixels, np.arange(count) % 2, ["a", "b"])


def some_digits(counts):
    rows = [np.flatnonzero(digits().labels == digit)[:count] for digit, count in counts.items()]
    labels = np.repeat(np.arange(len(counts)), list(counts.values()))
    return PictureSet.of(digits().pixels[np.concatenate(rows)], labels, list(map(str, counts)))


def test_the_shipped_network_is_healthy():
    assert diagnose(trained_digits()) == []


@pytest.mark.parametrize(
    ("count", "name"), [(300, "Too few pictures to learn from scratch"), (2000, "Overfitting")]
)
def test_memorised_noise_meets_the_limit_of_its_size(count, name):
    assert found(noise(count), filters=(), epochs=25) == [name, "No better than guessing"]


def test_a_perfect_score_on_a_handful_is_called_a_small_test():
    assert found(some_digits({0: 10, 1: 10}), epochs=20) == ["A small test"]


@pytest.mark.parametrize(
    ("rate", "name"), [(1e-6, "Underfitting"), (0.5, "Dead ReLUs"), (1e6, "Divergence")]
)
def test_a_wrong_learning_rate(rate, name):
    pictures = some_digits(dict.fromkeys(range(4), 100))
    assert found(pictures, learning_rate=rate, epochs=3)[0] == name


def test_a_rare_class_that_the_score_hides():
    pictures = some_digits({0: 300, 4: 300, 9: 10})
    assert found(pictures, filters=(), epochs=1) == ["Uneven classes"]

"""From a pen's strokes to a picture like MNIST's, and the shipped network that reads it."""

from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pen_digits import WRITTEN, on_pad
from scipy import ndimage

from thetalab.core.model import load_model
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.drawing import MOST_POINTS, ink, read_strokes, shifted
from thetalab.core.pictures.weights import FILE, trained_digits

PLACES = st.tuples(st.integers(0, 1000), st.integers(0, 1000))


def line_width(picture):
    """Twice the area over the perimeter."""
    return 2 * picture.sum() / np.hypot(*np.gradient(np.pad(picture, 1))).sum()


@pytest.mark.parametrize("size", [80, 300, 850])
def test_digits_of_any_size_anywhere_are_read_rightly(size):
    random, labels, x = np.random.default_rng(size), [], []
    for label, strokes in WRITTEN * 10:
        text = on_pad(strokes, size, *random.uniform(0, 1000 - size, 2), random)
        x.append(ink(read_strokes(text)).ravel())
        labels.append(label)
    assert np.mean(trained_digits().network.predict(np.array(x)).argmax(axis=1) == labels) > 0.96


def test_drawings_have_the_size_centre_and_line_of_the_real_digits():
    def measures(picture):
        rows, columns = np.nonzero(picture)
        box = 1 + max(np.ptp(rows), np.ptp(columns))
        return box, *ndimage.center_of_mass(picture), line_width(picture)

    drawn = [ink(read_strokes(on_pad(strokes, 120, 800, 30))) for _, strokes in WRITTEN]
    real = digits().pixels[::10, 0] / 255
    ours, theirs = (np.median(list(map(measures, each)), axis=0) for each in (drawn, real))
    assert (abs(ours - theirs) <= [0, 0.5, 0.5, 0.2]).all()  # Digits move by whole pixels.


@given(st.lists(st.lists(PLACES, min_size=1, max_size=6), min_size=1, max_size=3))
def test_any_drawing_leaves_ink_near_the_middle(strokes):
    text = ";".join(",".join(f"{x},{y}" for x, y in stroke) for stroke in strokes)
    picture = ink(read_strokes(text))
    assert picture.min() == 0 and 0.9 < picture.max() <= 1
    assert ndimage.center_of_mass(picture) == pytest.approx((14, 14), abs=3)


@pytest.mark.parametrize(
    "text", ["1", "1,2,3", "a,b", "1,1001", "-1,5", "nan,1", "1,1," * MOST_POINTS + "1,1"]
)
def test_what_the_pad_cannot_send_is_refused(text):
    with pytest.raises(ValueError):
        read_strokes(text)


def test_a_shift_is_scipys():
    pictures = np.random.default_rng(0).random((2, 3, 6, 7))
    expected = ndimage.shift(pictures, (0, 0, -1, 2), order=0, mode="nearest")
    assert np.array_equal(shifted(pictures, 2, -1), expected)


def test_the_shipped_network_is_the_default_run_on_todays_split():
    """If this fails, run `python -m thetalab.core.pictures.weights`."""
    run, record = trained_digits(), load_model(FILE).record
    assert record["recipe"] == {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in asdict(run.recipe).items()
    }
    # On another split, digits that it trained on would be held out, and these would differ.
    scores = run.score("validation")
    chances = scores.probabilities[np.arange(len(scores.labels)), scores.labels]
    assert -np.log(chances).mean() == pytest.approx(run.progress.validation_cost, rel=1e-3)
    assert run.score().accuracy == record["accuracy"]["test"] >= 0.975

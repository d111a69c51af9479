import numpy as np
import pytest

from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import as_image


def test_there_are_500_of_each_digit_centred_as_in_mnist():
    pictures = digits()
    assert pictures.shape == (1, 28, 28)
    assert pictures.counts.tolist() == [500] * 10
    ink = pictures.pixels[:, 0].astype(float)
    for axis in (1, 2):
        centres = ink.sum(axis=axis) @ np.arange(28) / ink.sum(axis=(1, 2))
        assert np.abs(centres - 14).max() <= 0.51


def test_no_visitor_can_change_the_digits_for_the_others():
    with pytest.raises(ValueError, match="read-only"):
        digits().pixels[0] = 0


def test_a_part_of_a_set_keeps_each_picture_with_its_name_and_class():
    some = digits().take(np.array([4999, 0]))
    assert (some.names, some.labels.tolist()) == (("9/4999", "0/0"), [9, 0])
    assert np.array_equal(as_image(some.previews[1]), digits().pixels[0, 0])

"""A new picture of the training kind passes, and one of another kind is noticed."""

import numpy as np
import pytest
from altered_copies import photograph, shapes, video

from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.novelty import summarise, unfamiliar
from thetalab.core.pictures.picture_set import as_pixels


def pixels_of(images, mode="L"):
    return np.array([as_pixels(image.convert(mode).resize((28, 28))) for image in images])


@pytest.mark.parametrize("count", [60, 2500])
def test_new_digits_pass_and_other_kinds_do_not(count):
    every = np.random.default_rng(0).permutation(digits().pixels)
    summary, held_out = summarise(every[:count]), every[2500:]
    assert unfamiliar(summary, held_out).mean() < 0.02
    noise = np.random.default_rng(0).integers(0, 256, (20, 1, 28, 28), np.uint8)
    for other in (255 - held_out[:50], noise, 0 * noise, pixels_of(map(photograph, range(20)))):
        assert unfamiliar(summary, other).all()


def test_new_photographs_pass_and_drawn_shapes_do_not():
    every = pixels_of(map(photograph, range(300)), "RGB")
    summary = summarise(every[:150])
    assert unfamiliar(summary, every[150:]).mean() < 0.04
    assert unfamiliar(summary, pixels_of(shapes(20), "RGB")).mean() > 0.9


def test_later_frames_in_dimmer_light_pass_and_another_scene_does_not():
    frames = pixels_of(video(photograph(0), 120, np.random.default_rng(0)), "RGB")
    summary = summarise(frames[:100])
    assert not unfamiliar(summary, np.uint8(0.85 * frames[100:])).any()
    assert unfamiliar(summary, pixels_of(map(photograph, range(1, 21)), "RGB")).all()


@pytest.mark.parametrize("count", [1, 2, 3, 17])
def test_a_summary_of_a_few_pictures_knows_them(count):
    few = pixels_of(map(photograph, range(count)), "RGB")
    assert not unfamiliar(summarise(few), few).any()
    assert unfamiliar(summarise(few), few[:0]).shape == (0,)


def test_the_summary_is_small():
    assert sum(array.nbytes for array in summarise(digits().pixels).values()) < 30_000

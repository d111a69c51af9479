"""Put a brain in the training frame: centred, at one size and at one brightness."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image

from thetalab.core.scans.scan_set import ALIGNED_SHAPE, Pixels
from thetalab.core.stacks.filters import as_stack, to_pixels

from .outline import Box, Outline, find_outline, find_outlines

WHITE_MATTER = 220  # grey level of the brightest tissue, once aligned
USUAL_PLACE = Box(0.076, 0.048, 0.912, 0.949)  # in a training picture, as shares of its sides
CLEARED = "cleared of its margin, frame or captions"
STRAIGHTENED = "straightened"
CROPPED = "cropped to the brain"

_LARGEST_SIDE = 640  # anything larger is shrunk first
_STACK = 16  # pictures measured at once; more would need megabytes of working arrays
_VISIBLE = 40  # grey levels


class Brain(NamedTuple):
    """A picture with nothing but its main shape left, and the frame around that shape."""

    image: Image.Image
    box: Box
    steps: tuple[str, ...] = ()
    slices: int = 1  # that the picture showed, of which this is the largest

    def scale(self, quarter_turns: int) -> float:
        """The file's pixels for each aligned pixel once turned, in the direction with fewer."""
        height, width = _frame_shape(quarter_turns)
        box = self.box
        return min((box.bottom - box.top) / height, (box.right - box.left) / width)


def find_brains(images: Sequence[Image.Image]) -> Iterator[Brain | None]:
    """Each picture's main bright shape, if it has one."""
    for size, group in groupby(images, lambda image: image.size):
        alike = list(group)
        if max(size) > _LARGEST_SIDE:
            yield from map(_find_in_large, alike)
            continue
        for start in range(0, len(alike), _STACK):
            stack = alike[start : start + _STACK]
            yield from map(_isolate, stack, find_outlines(as_stack(stack)))


def _find_in_large(image: Image.Image) -> Brain | None:
    """Search a shrunken copy, then look closer if the brain is a small part of it."""
    across, down = (-(-side // _LARGEST_SIDE) for side in image.size)
    if max(image.size) < 2 * min(image.size):  # a long strip has no detail to spare across it
        across = down = max(across, down)
    (brain,) = find_brains([image.reduce((across, down))])
    if brain is None or STRAIGHTENED in brain.steps or brain.slices > 1:
        return brain
    left, top, right, bottom = np.multiply(brain.box, (across, down, across, down)).tolist()
    if right - left > image.width / 2 and bottom - top > image.height / 2:
        return brain
    around = (max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height))
    (closer,) = find_brains([image.crop(around)])
    return closer._replace(steps=brain.steps) if closer else brain


def _isolate(image: Image.Image, outline: Outline | None) -> Brain | None:
    steps: tuple[str, ...] = ()
    slices = 1
    if not (outline and outline.alone):
        # This imports SciPy, which takes as long as all the rest of classifying a clean scan.
        from .surroundings import clear_surroundings

        pixels = np.asarray(image)
        cleared, slices = clear_surroundings(pixels)
        if np.count_nonzero(pixels - cleared > _VISIBLE) > 0.001 * pixels.size:
            steps += (CLEARED,)
        image, outline = Image.fromarray(cleared), find_outline(cleared)
    if outline and outline.tilt:
        image = image.rotate(outline.tilt, Image.Resampling.BICUBIC, expand=True)
        outline, steps = find_outline(np.asarray(image)), (*steps, STRAIGHTENED)
    if outline is None:
        return None
    places = zip(outline.box, image.size * 2, USUAL_PLACE, strict=True)
    if any(abs(side / size - usual) > 0.06 for side, size, usual in places):
        steps += (CROPPED,)
    return Brain(image, outline.box, steps, slices)


def align(brains: Sequence[Brain | None], quarter_turns: int = 0) -> Pixels:
    """The brains in the training frame, turned anticlockwise. No brain gives black."""
    framed = as_stack([_framed(brain, *_frame_shape(quarter_turns)) for brain in brains])
    return level(np.rot90(framed, quarter_turns, axes=(1, 2)))


def realigned(aligned: Pixels) -> Pixels:
    """Aligned pictures, framed by their outlines once more."""
    found = zip(aligned, find_outlines(aligned), strict=True)
    return align([outline and Brain(Image.fromarray(one), outline.box) for one, outline in found])


def _frame_shape(quarter_turns: int) -> tuple[int, int]:
    """The height and width that these turns make into the training frame's."""
    return ALIGNED_SHAPE[::-1] if quarter_turns % 2 else ALIGNED_SHAPE


def _framed(brain: Brain | None, height: int, width: int) -> Image.Image:
    if brain is None:
        return Image.new("L", (width, height))
    image, box = brain.image, brain.box
    overhang = max(-box.left, -box.top, box.right - image.width, box.bottom - image.height)
    if overhang > 0:
        pad = int(overhang) + 1
        image = image.crop((-pad, -pad, image.width + pad, image.height + pad))
        box = Box(*(side + pad for side in box))
    # A picture that must be enlarged is already soft, so it gets the sharper filter.
    small = (box.right - box.left) * (box.bottom - box.top) < 0.7 * width * height
    smoothing = Image.Resampling.LANCZOS if small else Image.Resampling.BILINEAR
    return image.resize((width, height), smoothing, box)


def white_matter(aligned: Pixels) -> Pixels:
    """The brightest fifth of each picture, bar its very top, in ascending order."""
    ranked = np.sort(aligned[:, ::2, ::2].reshape(len(aligned), -1), kind="stable")
    return ranked[:, int(0.8 * ranked.shape[1]) : int(0.97 * ranked.shape[1])]


def level(aligned: Pixels) -> Pixels:
    """Scale each picture so that its white matter averages WHITE_MATTER."""
    gains = WHITE_MATTER / white_matter(aligned).mean(axis=1).clip(1)
    return to_pixels(aligned * gains.astype(np.float32)[:, None, None])


def in_usual_place(aligned: Pixels) -> Image.Image:
    """An aligned brain on the black canvas of a training picture."""
    left, top, right, bottom = USUAL_PLACE
    width, height = ALIGNED_SHAPE[1] / (right - left), ALIGNED_SHAPE[0] / (bottom - top)
    return Image.fromarray(aligned).crop(
        (-left * width, -top * height, (1 - left) * width, (1 - top) * height)
    )

"""What happens to every picture: resize it, find the brain, turn it upright, and judge it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..errors import InputError
from .alignment import Brain, find_brain, resample
from .images import Origin, Picture, read_image
from .reference import Reference, judge
from .scan_set import ALIGNED_SHAPE, PLAIN_SHAPE, Pixels

TURNS = ("turned a quarter anticlockwise", "turned half round", "turned a quarter clockwise")
_PREVIEW_SIDE = 256


@dataclass(slots=True)
class Scan:
    """One row of a ScanSet, while it is being made."""

    origin: Origin
    plain: Pixels
    aligned: Pixels
    preview: Pixels | None
    steps: tuple[str, ...]
    refusal: str
    brain: Brain | None
    match: float = 0.0


def prepare(
    items: Sequence[Picture | bytes | InputError], reference: Reference, previews: bool
) -> list[Scan | InputError]:
    """A result for each item. Bytes are a picture file; an error is passed along."""
    results = [_align(item, previews) for item in items]
    scans = [result for result in results if isinstance(result, Scan)]
    if not scans:
        return results
    verdicts = judge(np.stack([scan.aligned for scan in scans]), reference)
    for scan, turns, match, refusal in zip(scans, *verdicts, strict=True):
        scan.match, scan.refusal = float(match), scan.refusal or refusal
        if scan.brain and turns and not scan.refusal:
            scan.aligned = resample(scan.brain, turns)
            scan.steps += (TURNS[turns - 1],)
        scan.brain = None
    return results


def _align(item: Picture | bytes | InputError, preview: bool) -> Scan | InputError:
    if isinstance(item, InputError):
        return item
    try:
        picture = item if isinstance(item, Picture) else read_image(item)
    except InputError as error:
        return InputError(str(error))  # without the traceback, which holds the pixels
    image = picture.image
    brain = find_brain(image)
    return Scan(
        origin=picture.origin,
        plain=plain_resize(image),
        aligned=resample(brain) if brain else np.zeros(ALIGNED_SHAPE, np.uint8),
        preview=_preview(image) if preview else None,
        steps=picture.steps + (brain.steps if brain else ()),
        refusal=picture.refusal,
        brain=brain,
    )


def plain_resize(image: Image.Image) -> Pixels:
    return np.asarray(image.resize(PLAIN_SHAPE, Image.Resampling.LANCZOS))


def _preview(image: Image.Image) -> Pixels:
    scale = min(1, _PREVIEW_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return np.asarray(image.resize(size, reducing_gap=2))

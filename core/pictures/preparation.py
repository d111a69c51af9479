"""From a picture to a network's inputs. A model keeps this, to treat new pictures alike."""

import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish
from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array

from .picture_set import Shape, as_image, as_pixels
from .reading import SmallPicture

DAMAGED = "This is not a model for pictures, or it is damaged."
_MEASURED = 500  # Pictures.


class Preparation(NamedTuple):
    """An input is (pixel - centre) / spread, with a centre for each channel."""

    shape: Shape
    centre: tuple[float, ...]
    spread: float

    @classmethod
    def fit(cls, pixels: Array, rows: Array) -> "Preparation":
        """The usual colour of these rows becomes 0, and faint pictures get more contrast.

        For digits that leaves pixel / 255.
        """
        sample = pixels[rows[:: math.ceil(len(rows) / _MEASURED)]]
        centre = np.median(sample, axis=(0, 2, 3))
        usual_distance = np.sqrt(np.mean((sample - centre[:, None, None]) ** 2))
        spread = float(np.clip(4 * usual_distance, 16, 255))
        return cls(Shape(*pixels.shape[1:]), tuple(centre.tolist()), spread)

    def pixels(self, pictures: Sequence[SmallPicture]) -> Array:
        """The pictures as the network sees them."""
        return finish(resized([picture.preview for picture in pictures], self.shape))

    def inputs(self, pixels: Array) -> Array:
        """A row for each picture, in the order channel, row, column."""
        x = pixels - np.array(self.centre, np.float32)[:, None, None]
        x /= self.spread
        return x.reshape(len(x), math.prod(self.shape))

    def as_dict(self) -> dict[str, Any]:
        return {"shape": list(self.shape), "centre": list(self.centre), "spread": self.spread}


def preparation_of(model: Model) -> Preparation:
    try:
        stored, network = model.preprocessing, model.network
        shape = Shape(*map(int, stored["shape"]))
        centre, spread = tuple(map(float, stored["centre"])), float(stored["spread"])
        if (
            shape.channels not in (1, 3)
            or min(shape) < 1
            or len(centre) != shape.channels
            or not all(0 <= level <= 255 for level in centre)
            or not 1 <= spread <= 255
            or math.prod(shape) != network.sizes[0]
            or (network.convolutions and network.convolutions[0].takes != shape)
            or (network.output, network.sizes[-1]) != ("softmax", len(model.classes))
        ):
            raise ValueError("The parts of the model do not fit together.")
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(DAMAGED) from error
    return Preparation(shape, centre, spread)


def resized(pictures: Sequence[Array], shape: Shape) -> Generator[Step, None, Array]:
    """Each picture is squeezed to the shape, so that none of it is cut off."""
    pixels = np.empty((len(pictures), *shape), np.uint8)
    for at, picture in enumerate(pictures):
        if picture.shape != shape:
            image = as_image(picture).convert("L" if shape.channels == 1 else "RGB")
            picture = as_pixels(image.resize(shape[:0:-1], Image.Resampling.BILINEAR))
        pixels[at] = picture
        if at % 500 == 0:
            yield Step(at / len(pictures), "Resizing the pictures")
    return pixels

"""A model's answers for pictures."""

import os
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, part
from thetalab.core.model import Model, load_model
from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.novelty import unfamiliar
from thetalab.core.pictures.preparation import DAMAGED, Preparation, preparation_of, resized
from thetalab.core.pictures.reading import SmallPicture

UNFAMILIAR = "This is unlike anything in training, so the answer means little."
_BLOCK = 256


class Answers(NamedTuple):
    """A row for each picture."""

    names: tuple[str, ...]
    pixels: Array  # As the network saw them.
    probabilities: Array
    unfamiliar: Array
    blank: Array


def load_picture_model(source: str | os.PathLike[str] | bytes) -> Model:
    return checked(load_model(source, "pictures"))


def checked(model: Model) -> Model:
    """Refuses a model whose parts do not fit together, before it meets a picture."""
    plain = np.zeros((1, *preparation_of(model).shape), np.uint8)
    try:
        with np.errstate(all="raise", under="ignore"):
            unfamiliar(model.preprocessing["familiar"], plain).reshape(1)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(DAMAGED) from error
    return model


def classify(model: Model, pictures: Sequence[SmallPicture]) -> Generator[Step, None, Answers]:
    preparation = preparation_of(model)
    resizing = resized([picture.preview for picture in pictures], preparation.shape)
    pixels = yield from part(resizing, 0, 0.1)
    answers = yield from part(probabilities(model.network, preparation, pixels), 0.1, 0.9)
    odd = np.zeros(len(pixels), bool)
    for at in range(0, len(pixels), _BLOCK):
        yield Step(0.9 + 0.1 * at / len(pixels), "Comparing with the training pictures")
        odd[at : at + _BLOCK] = unfamiliar(
            model.preprocessing["familiar"], pixels[at : at + _BLOCK]
        )
    names = tuple(picture.name for picture in pictures)
    return Answers(names, pixels, answers, odd, np.array([p.blank for p in pictures], bool))


def probabilities(
    network: Network, preparation: Preparation, pixels: Array
) -> Generator[Step, None, Array]:
    """Pictures x classes. Only a block of pictures at a time is turned into floats."""
    answers, size = np.empty((len(pixels), network.sizes[-1])), network.block_size
    for at in range(0, len(pixels), size):
        yield Step(at / len(pixels), "Classifying the pictures")
        with np.errstate(all="ignore"):
            answers[at : at + size] = network.predict(preparation.inputs(pixels[at : at + size]))
    answers[np.isnan(answers).any(axis=1)] = 1 / answers.shape[1]  # Runaway thetas know nothing.
    return answers

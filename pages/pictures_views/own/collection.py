"""The classes that a visitor has made, and their pictures. Each change gives a new collection."""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish
from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.gathering import gather, suited_shape
from thetalab.core.pictures.picture_set import PictureSet, Shape
from thetalab.core.pictures.preparation import resized
from thetalab.core.pictures.reading import SmallPicture
from thetalab.core.pictures.training.splitting import check_classes
from thetalab.core.wording import quoted, tidy

LONGEST_NAME = 60


class Sample(NamedTuple):
    number: int
    take: int  # The number of the first picture of its burst. A single picture is its own take.
    picture: SmallPicture


class OwnClass(NamedTuple):
    number: int  # It outlasts a change of name.
    name: str
    samples: tuple[Sample, ...] = ()

    @property
    def takes(self) -> int:
        return len({sample.take for sample in self.samples})


@dataclass(frozen=True, eq=False)
class Collection:
    classes: tuple[OwnClass, ...] = (OwnClass(0, "Class 1"), OwnClass(1, "Class 2"))
    next_number: int = 2  # No class or picture ever has the number of an earlier one.

    @cached_property
    def samples(self) -> dict[int, Sample]:
        return {sample.number: sample for own in self.classes for sample in own.samples}

    @cached_property
    def contents(self) -> Hashable:
        """Equal for two of a visitor's collections that would give the same set."""
        return tuple((own.name, *(one.number for one in own.samples)) for own in self.filled)

    @cached_property
    def size(self) -> int:
        return sum(bytes_held(sample.picture) for sample in self.samples.values())

    @cached_property
    def shape(self) -> Shape:
        return suited_shape([sample.picture.preview for sample in self.samples.values()])

    def as_seen(self, picture: SmallPicture) -> Array:
        """What a network that is trained on this collection gets."""
        return finish(resized([picture.preview], self.shape))[0]

    @property
    def filled(self) -> list[OwnClass]:
        return [own for own in self.classes if own.samples]

    def with_class(self, name: str = "") -> "Collection":
        names = {own.name for own in self.classes}
        free = (f"Class {number}" for number in count(len(self.classes) + 1))
        new = OwnClass(self.next_number, name or next(n for n in free if n not in names))
        return Collection((*self.classes, new), self.next_number + 1)

    def renamed(self, number: int, name: str) -> "Collection":
        if not 0 < len(name := tidy(name)) <= LONGEST_NAME:
            raise InputError(f"A class needs a name, of up to {LONGEST_NAME} characters.")
        if any(own.name == name and own.number != number for own in self.classes):
            raise InputError(f"There is already a class called {quoted(name)}.")
        return self._changed(number, lambda own: own._replace(name=name))

    def without_class(self, number: int) -> "Collection":
        return replace(self, classes=tuple(own for own in self.classes if own.number != number))

    def without(self, numbers: set[int]) -> "Collection":
        classes = (
            own._replace(samples=tuple(one for one in own.samples if one.number not in numbers))
            for own in self.classes
        )
        return replace(self, classes=tuple(classes))

    def with_pictures(self, number: int, pictures: Sequence[SmallPicture]) -> "Collection":
        def extended(own: OwnClass) -> OwnClass:
            fresh = not_among((sample.picture for sample in own.samples), pictures)
            takes: dict[object, int] = {}
            new = [
                Sample(at, takes.setdefault(picture.burst, at) if picture.burst else at, picture)
                for at, picture in enumerate(fresh, self.next_number)
            ]
            return own._replace(samples=(*own.samples, *new))

        return Collection(self._changed(number, extended).classes, self.next_number + len(pictures))

    def with_folders(self, folders: dict[str, list[SmallPicture]]) -> "Collection":
        """Each goes to the class of its name. The empty classes of a new page make way."""
        result = self
        if folders:
            unused = set(Collection.classes)
            kept = (own for own in self.classes if own.samples or own not in unused)
            result = replace(self, classes=tuple(kept))
        for name, pictures in folders.items():
            if name not in [own.name for own in result.classes]:
                result = result.with_class(name)
            number = next(own.number for own in result.classes if own.name == name)
            result = result.with_pictures(number, pictures)
        return result

    def gathering(self) -> Generator[Step, None, PictureSet]:
        """The set to train on, in the order that class folders would give. No class is empty."""
        labelled = [(own.name, one.picture) for own in self.classes for one in own.samples]
        if not all(f"/{name}/" in f"/{picture.name}" for name, picture in labelled):
            labelled = [(name, _filed(picture, name)) for name, picture in labelled]
        pictures = yield from gather(
            [picture for _, picture in labelled],
            [name for name, _ in labelled],
            [one.take if one.picture.burst else -1 for one in self.samples.values()],
        )
        check_classes(pictures)
        return pictures

    def _changed(self, number: int, change: Callable[[OwnClass], OwnClass]) -> "Collection":
        classes = (change(own) if own.number == number else own for own in self.classes)
        return replace(self, classes=tuple(classes))


def _filed(picture: SmallPicture, folder: str) -> SmallPicture:
    return picture._replace(name=f"{folder}/{picture.name}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bytes_held(picture: SmallPicture) -> int:
    return picture.preview.nbytes + picture.thumbnail.nbytes + len(picture.name)


def not_among(
    known: Iterable[SmallPicture], pictures: Sequence[SmallPicture]
) -> list[SmallPicture]:
    """A file that is given again is not added again."""

    def identity(picture: SmallPicture) -> tuple[str, int]:
        return picture.name, hash(picture.preview.tobytes())

    identities = set(map(identity, known))
    return [picture for picture in pictures if identity(picture) not in identities]

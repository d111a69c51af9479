"""What is remembered of a visitor's own pictures, and how pictures come and go."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from thetalab.core.errors import InputError
from thetalab.core.pictures.picture_set import Skipped
from thetalab.core.pictures.reading import SmallPicture
from thetalab.core.reading.listing import MemoryFile
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.uploader import NamedFiles, count_kept

from .collection import Collection, bytes_held

# A place is a class's number, or one of these: the class folders' uploader, Use it, all classes.
FOLDERS, NEW, ALL = -1, -2, -3


@dataclass(frozen=True, eq=False)
class Arrival:
    """An upload that has not been read yet."""

    place: int
    files: tuple[MemoryFile, ...]


class Receipt(NamedTuple):
    """What became of the last change at one place."""

    place: int
    text: str = ""
    problem: str = ""
    skipped: tuple[Skipped, ...] = ()


class Undo(NamedTuple):
    before: Collection
    receipt: Receipt


@dataclass
class OwnPictures:
    collection: Collection = field(default_factory=Collection)
    arriving: tuple[Arrival, ...] = ()
    new: tuple[SmallPicture, ...] = ()  # Uploaded to be classified.
    wanted: Collection | None = None  # Train was pressed, and this is still being gathered.
    trained: Hashable = None  # The contents of the collection that was last gathered.
    undos: tuple[Undo, ...] = ()  # The removals since the last other change, the latest last.
    receipt: Receipt | None = None
    filling: tuple[int, str] | None = None  # The class whose camera, pad or uploader is open.
    drawings: dict[int, str] = field(default_factory=dict)  # What is on the pad, by place.
    picked: dict[str, int] = field(default_factory=dict)  # The chosen picture, by gallery.
    made: Counter[str] = field(default_factory=Counter)
    trying: str = "draw"  # How Use it gets its pictures.
    frame: Sequence[SmallPicture] = ()  # What its camera saw last.

    @property
    def count(self) -> int:
        return len(self.collection.samples) + len(self.new)

    @property
    def holds_work(self) -> bool:
        return bool(self.count or self.arriving)

    def hold(
        self,
        collection: Collection | None = None,
        arriving: Sequence[Arrival] | None = None,
        new: Sequence[SmallPicture] | None = None,
    ) -> None:
        """Replace any of these, or raise InputError if that would pass the limit on uploads."""
        collection = collection or self.collection
        arriving = self.arriving if arriving is None else tuple(arriving)
        new = self.new if new is None else tuple(new)
        unread = sum(len(file.data) for arrival in arriving for file in arrival.files)
        size = collection.size + unread + sum(map(bytes_held, new))
        try:
            count_kept("pictures:own", "Your pictures", size)
        except InputError as error:
            raise InputError(f"{error} Once it is read, a picture takes up to 15 kB.") from error
        self.collection, self.arriving, self.new = collection, arriving, new
        self.undos, self.wanted = (), None  # The pictures that these hold are no longer counted.

    def remove(self, place: int, what: str, left: Collection) -> None:
        """Uploads that were on their way to a class that has gone go with it."""
        undos = (*self.undos, Undo(self.collection, Receipt(place, f"Removed {what}.")))
        places = {NEW} if place == ALL else {NEW, FOLDERS, *(own.number for own in left.classes)}
        self.hold(left, [arrival for arrival in self.arriving if arrival.place in places])
        self.undos, self.receipt = undos, undos[-1].receipt

    def restore(self) -> None:
        if undos := self.undos:  # A double click may come after the last.
            with self.reporting(ALL):
                self.hold(undos[-1].before)
                self.undos, self.receipt = undos[:-1], undos[-2].receipt if undos[1:] else None

    @property
    def undo(self) -> Collection | None:
        """What Undo would bring back, if the receipt on show is a removal's."""
        is_shown = self.undos and self.undos[-1].receipt is self.receipt
        return self.undos[-1].before if is_shown else None

    @contextmanager
    def reporting(self, place: int) -> Iterator[None]:
        """For a change. If it is refused, the reason is shown at that place."""
        self.receipt = None
        try:
            yield
        except InputError as error:
            self.receipt = Receipt(place, problem=str(error))

    def next_name(self, noun: str) -> str:
        """For a take or a drawing, which has no file."""
        self.made[noun] += 1
        return f"{noun} {self.made[noun]}"

    def try_by(self, source: str) -> None:
        self.trying, self.frame = source, ()

    def pick(self, gallery: str, number: int) -> None:
        """A second press lets go."""
        if self.picked.pop(gallery, None) != number:
            self.picked[gallery] = number


def own_state() -> OwnPictures:
    return state_of(OwnPictures)


def bring(files: NamedFiles, place: int = FOLDERS) -> None:
    """Hand over uploads. They are read when their view is next drawn."""
    state, arrival = own_state(), Arrival(place, tuple(MemoryFile(*file) for file in files))
    state.hold(arriving=[*state.arriving, arrival])
    state.receipt = None

"""Read every picture in some files, folders and zips, within the limits."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain

from PIL import Image

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, in_parallel
from thetalab.core.limits import limits
from thetalab.core.pictures.picture_set import MOST_PREVIEWS, Skipped
from thetalab.core.reading.images import read_pages
from thetalab.core.reading.listing import ListedFile, MemoryFile, Source, list_files

from .shrinking import PREVIEW_SIDE, SmallPicture, small_picture

Found = list[SmallPicture | Skipped]

LONE_TAKE = ".take.png"  # How the page names a take of one picture when it saves its classes.
_UNKNOWN = "This is not a JPEG, PNG, TIFF, BMP, GIF, WebP or AVIF picture."
_BATCH_FILES, _BATCH_BYTES = 32, 2**18  # Under a tenth of a second's work.


def read_pictures(
    sources: Iterable[Source], side: int | None = None
) -> Generator[Step, None, tuple[list[SmallPicture], list[Skipped]]]:
    """A file that cannot be read is skipped, and the rest go on.

    Very many pictures are shrunk straight to the `side` that they are wanted at, to save memory.
    """
    found = yield from read_in_order(sources, side)
    pictures = [each for each in found if isinstance(each, SmallPicture)]
    return pictures, [each for each in found if isinstance(each, Skipped)]


def read_in_order(
    sources: Iterable[Source], side: int | None = None
) -> Generator[Step, None, Found]:
    found: Found = []
    with ExitStack() as archives:
        files = yield from list_files(sources, archives)
        _check_count(len(files))
        decode = partial(_decode_all, side if side and len(files) > MOST_PREVIEWS else PREVIEW_SIDE)
        for done, pages in enumerate(chain.from_iterable(in_parallel(decode, _batches(files)))):
            found += pages
            _check_count(len(found))
            yield Step(done / len(files), f"Reading file {done + 1:,} of {len(files):,}")
    return found


def _check_count(count: int) -> None:
    if count > limits().zip_files:
        raise InputError(f"The limit is {limits().zip_files:,} pictures at a time.")


def _batches(files: list[ListedFile]) -> Iterator[list[MemoryFile | Skipped]]:
    batch: list[MemoryFile | Skipped] = []
    size = 0
    for file in files:
        try:
            batch.append(MemoryFile(file.name, data := file.read()))
            size += len(data)
        except InputError as error:
            batch.append(Skipped(file.name, str(error)))
        if len(batch) == _BATCH_FILES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _decode_all(side: int, batch: list[MemoryFile | Skipped]) -> list[Found]:
    return [[file] if isinstance(file, Skipped) else _decode(file, side) for file in batch]


def _decode(file: MemoryFile, side: int) -> Found:
    def shrink(image: Image.Image, page: int) -> SmallPicture:
        picture = small_picture(f"{file.name}#page {page}" if page else file.name, image, side)
        is_take = page or file.name.endswith(LONE_TAKE)
        return picture._replace(burst=file.name) if is_take else picture

    try:
        return list(read_pages(file.data, shrink, _UNKNOWN))
    except InputError as error:
        return [Skipped(file.name, str(error))]

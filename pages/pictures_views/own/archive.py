"""A collection as a zip of class folders, which the page and `train-pictures` read again."""

import io
import re
import zipfile
from collections import defaultdict
from pathlib import PurePosixPath

from thetalab.core.pictures.picture_set import as_image
from thetalab.core.pictures.reading import SmallPicture
from thetalab.core.pictures.reading.classes import natural_order

from .collection import Collection, OwnClass

ARCHIVE_NAME = "my-pictures.zip"
_VERSION = b"Theta Lab pictures 1"
_NOT_IN_A_PATH = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.|[. ]$')
_ADDED = re.compile(r"^\d+ |, frame \d+$|\.take$")  # So that names do not grow each time.


def archive_bytes(collection: Collection) -> bytes:
    """A take is one TIFF with a page for each frame, so it stays together when it is read."""
    file, folders = io.BytesIO(), set[str]()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = _VERSION
        for own in collection.filled:
            folder = _NOT_IN_A_PATH.sub("_", own.name)
            while folder in folders:
                folder += "_"
            folders.add(folder)
            for number, frames in enumerate(_takes(own), 1):
                first, *others = (as_image(frame.preview) for frame in frames)
                kind, image = "tiff" if others else "png", io.BytesIO()
                first.save(image, kind, append_images=others)
                stem = _ADDED.sub("", PurePosixPath(frames[0].name).stem)[:60]
                ending = f"take.{kind}" if frames[0].burst else kind
                name = f"{folder}/{number} {_NOT_IN_A_PATH.sub('_', stem)}.{ending}"
                archive.writestr(name, image.getvalue())
    return file.getvalue()


def _takes(own: OwnClass) -> list[list[SmallPicture]]:
    """In the order in which a set has them."""
    takes = defaultdict(list)
    for sample in sorted(own.samples, key=lambda sample: natural_order(sample.picture.name)):
        takes[sample.take].append(sample.picture)
    return list(takes.values())

"""The files in a folder or zip, as a learning platform exports them."""

import io
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from thetalab.core.errors import InputError
from thetalab.core.limits import MB, limits
from thetalab.core.reading.checks import errors_reported_as
from thetalab.core.reading.listing import member_name

MOST_BYTES = 10 * MB  # Of a hand-in, or of a zip within a zip.
DEEPEST_ZIP = 2  # The platform's, and a student's own within it.


class FoundFile(NamedTuple):
    name: str
    data: bytes = b""  # Of a file over the limit, only one byte more than that.
    fault: str = ""  # Why it could not be read.


def files_in(path: Path) -> Iterator[FoundFile]:
    """One at a time, in the order of their names."""
    if not path.exists():
        raise InputError(f"There is no folder or zip called {path}.")
    if not path.is_dir():
        yield from _file(path, path.name)
        return
    unreadable: list[OSError] = []
    found = [
        Path(top, name)
        for top, _, names in os.walk(path, onerror=unreadable.append)
        for name in names
    ]
    for error in unreadable:
        yield FoundFile(error.filename, fault=f"The folder cannot be read: {error.strerror}.")
    for file in sorted(found):
        if file.is_file() and not _is_hidden(name := file.relative_to(path).as_posix()):
            yield from _file(file, name)


def _is_hidden(name: str) -> bool:
    """macOS leaves a second file of the same name beside each one that it zips or copies."""
    return any(part == "__MACOSX" or part.startswith(("._", ".DS_")) for part in name.split("/"))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _found(name: str, data: bytes) -> FoundFile:
    """A hand-in may be inside another kind of archive, so that is not passed over in silence."""
    is_packed = name.lower().endswith((".7z", ".rar", ".tar", ".gz", ".tgz"))
    return FoundFile(name, data, "Only zips can be opened. Unpack this first." * is_packed)


def _file(path: Path, name: str) -> Iterator[FoundFile]:
    try:
        with path.open("rb") as stream:
            if _is_zip(name):
                yield from _zip(stream, name, depth=1)
            else:
                yield _found(name, stream.read(MOST_BYTES + 1))
    except OSError as error:
        yield FoundFile(name, fault=f"The file cannot be read: {error.strerror}.")
    except InputError as error:
        yield FoundFile(name, fault=str(error))


def _zip(stream: IO[bytes], name: str, depth: int) -> Iterator[FoundFile]:
    with errors_reported_as("The zip is damaged or incomplete."):
        archive = zipfile.ZipFile(stream)
    members = [m for m in archive.infolist() if not (m.is_dir() or _is_hidden(member_name(m)))]
    size = sum(min(member.file_size, MOST_BYTES) for member in members)
    most = limits().zip_bytes if depth == 1 else 4 * MOST_BYTES
    if len(members) > limits().zip_files or size > most:
        raise InputError("The zip holds too much. Unpack it first.")
    for member in sorted(members, key=member_name):
        inner = f"{name}/{member_name(member)}"
        try:
            data = _unpacked(archive, member)
            if not _is_zip(inner):
                yield _found(inner, data)
            elif depth == DEEPEST_ZIP or len(data) > MOST_BYTES:
                raise InputError("This zip within a zip is too large or too deep. Unpack it first.")
            else:
                yield from _zip(io.BytesIO(data), inner, depth + 1)
        except InputError as error:
            yield FoundFile(inner, fault=str(error))


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # zipfile cannot bound what the other methods unpack to.
    if member.flag_bits & 1 or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise InputError("The zip has a password, or an unusual compression. Unpack it first.")
    with errors_reported_as("This part of the zip is damaged."), archive.open(member) as stream:
        return stream.read(MOST_BYTES + 1)

"""Turn paths, uploads and zips into one flat list of files, within the limits."""

import io
import os
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from thetalab.core.errors import InputError
from thetalab.core.files import check_upload_size, read_path
from thetalab.core.jobs import Step
from thetalab.core.limits import MB, limits

from .checks import errors_reported_as

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "dicomdir", "ihe_pdi"}
_PAPERWORK = (".txt", ".md", ".csv", ".json", ".xml", ".html", ".xlsx", ".pdf", ".ifh", ".rec")
# A hospital's disc comes with a program to view it.
_VIEWER = (".exe", ".dll", ".inf", ".ini", ".bat", ".jar", ".cab", ".chm", ".ico", ".htm", ".css")
_HALF_OF_A_PAIR = re.compile(r"(.*)\.(hdr|img)(?:\.gz)?( \(\d+\))?", re.IGNORECASE)
_PARTNERS = {".hdr": ".img", ".img": ".hdr", ".HDR": ".IMG", ".IMG": ".HDR"}
_UTF_8_FLAG = 0x800


class MemoryFile(NamedTuple):
    """A file held in memory. The name may include folders, separated by `/`."""

    name: str
    data: bytes


Source = str | os.PathLike[str] | MemoryFile


class ListedFile(NamedTuple):
    """A file that has not been read yet. `read` raises InputError if it cannot be."""

    name: str
    read: Callable[[], bytes]
    read_img: Callable[[], bytes] | None = None  # for a `.hdr` file: the one with its voxels


def list_files(
    sources: Iterable[Source], archives: ExitStack
) -> Generator[Step, None, list[ListedFile]]:
    """Every file in the sources. Zips stay open until `archives` closes."""
    lister, files = _Lister(archives), []
    for source in _with_partners(list(sources)):
        for file in lister.expand(source):
            files.append(file)
            if len(files) % 1000 == 0:
                yield Step(0, f"Found {len(files):,} files")
    return _paired(files)


def _with_partners(sources: list[Source]) -> Iterator[Source]:
    """Either path of a `.hdr` and `.img` pair stands for both."""
    given = {Path(source) for source in sources if not isinstance(source, MemoryFile)}
    for source in sources:
        yield source
        if not isinstance(source, MemoryFile) and (path := Path(source)).suffix in _PARTNERS:
            partner = path.with_suffix(_PARTNERS[path.suffix])
            if partner not in given and path.is_file() and partner.is_file():
                yield partner


def _paired(files: list[ListedFile]) -> list[ListedFile]:
    """Each `.img` file is joined to its `.hdr`."""
    halves: dict[tuple[str, str], dict[str, ListedFile]] = {}
    for file in files:
        if found := _HALF_OF_A_PAIR.fullmatch(file.name):
            halves.setdefault((found[1], found[3]), {})[found[2].lower()] = file
    images = {pair["hdr"].name: pair["img"] for pair in halves.values() if len(pair) == 2}
    joined = {image.name for image in images.values()}
    return [
        file._replace(read_img=images[file.name].read) if file.name in images else file
        for file in files
        if file.name not in joined
    ]


def member_name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without the flag that says so, and macOS splits off accents."""
    name = member.filename
    if not member.flag_bits & _UTF_8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _is_clutter(name: str) -> bool:
    """What operating systems and publishers leave beside the pictures in a folder."""
    parts = name.lower().split("/")
    is_paperwork = parts[-1] in ("license", "readme") or parts[-1].endswith(_PAPERWORK + _VIEWER)
    return is_paperwork or any(
        part in _CLUTTER or (part.startswith(".") and part not in (".", "..")) for part in parts
    )


def _failed(name: str, reason: str) -> ListedFile:
    def read() -> bytes:
        raise InputError(reason)

    return ListedFile(name, read)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    check_upload_size(member.file_size)
    if member.flag_bits & 1:
        raise InputError("The zip is protected by a password. Unpack it first.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound what the other methods unpack to.
        raise InputError("The zip uses an unusual compression method. Unpack it first.")
    with errors_reported_as("This part of the zip is damaged."), archive.open(member) as stream:
        return stream.read(member.file_size + 1)


class _Lister:
    """Counts what the zips hold together, so that several cannot pass a limit that one would."""

    def __init__(self, archives: ExitStack) -> None:
        self._archives = archives
        self._files = 0
        self._bytes = 0
        self._names: Counter[str] = Counter()

    def expand(self, source: Source) -> Iterator[ListedFile]:
        if isinstance(source, MemoryFile):
            return self._upload(source)
        path = Path(source)
        return self._folder(path) if path.is_dir() else self._path(path, path.name)

    def _distinct(self, name: str) -> str:
        """Two people's volumes may have one name, and must not be taken for one person."""
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name} ({self._names[name]})"

    def _upload(self, upload: MemoryFile) -> Iterator[ListedFile]:
        name, data = upload
        if "/" in name and _is_clutter(name):
            return
        name = self._distinct(name)
        try:
            check_upload_size(len(data))
            if data.startswith(_ZIP_SIGNATURES):
                yield from self._zip(name, io.BytesIO(data))
            else:
                yield ListedFile(name, lambda: data)
        except InputError as error:
            yield _failed(name, str(error))

    def _folder(self, folder: Path) -> Iterator[ListedFile]:
        found: list[str] = []
        locked: list[OSError] = []
        for root, folders, names in os.walk(folder, onerror=locked.append):
            links = [name for name in folders if os.path.islink(os.path.join(root, name))]
            found += [os.path.join(root, name) for name in (*names, *links)]
        found = sorted([*found, *(error.filename for error in locked)])
        start = len(os.path.join(folder, ""))
        kept = [name for name in found if not _is_clutter(name[start:].replace(os.sep, "/"))]
        if not kept:
            yield _failed(folder.as_posix(), "The folder holds no pictures.")
        for name in kept:
            yield from self._path(Path(name), Path(name).as_posix())

    def _path(self, path: Path, name_if_zip: str) -> Iterator[ListedFile]:
        name = path.as_posix()
        try:
            if os.path.isdir(path):  # The walk passed it by, and it may be a whole class.
                raise InputError("This folder is a link or is locked, so it was not opened.")
            if not os.path.isfile(path):
                raise InputError("There is no such file or folder.")
            if path.suffix.lower() == ".zip":
                yield from self._zip(self._distinct(name_if_zip), path)
            else:
                yield ListedFile(name, partial(read_path, path))
        except InputError as error:
            yield _failed(name, str(error))

    def _zip(self, name: str, content: Path | io.BytesIO) -> list[ListedFile]:
        with errors_reported_as("The zip is damaged or incomplete."):
            archive = self._archives.enter_context(zipfile.ZipFile(content))
        members = {member_name(member): member for member in archive.infolist()}
        members = {
            path: member
            for path, member in members.items()
            if not path.endswith("/") and not _is_clutter(path)
        }
        if not members:
            raise InputError("The zip holds no pictures.")
        self._count(len(members), sum(member.file_size for member in members.values()))
        return [
            ListedFile(f"{name}/{path}", partial(_read_member, archive, member))
            for path, member in members.items()
        ]

    def _count(self, files: int, size: int) -> None:
        files, size = self._files + files, self._bytes + size
        if files > limits().zip_files:
            raise InputError(f"{files:,} zipped files; the limit is {limits().zip_files:,}.")
        if size > limits().zip_bytes:
            raise InputError(
                f"{size / MB:,.1f} MB once unzipped; the limit is {limits().zip_bytes // MB:,} MB."
            )
        self._files, self._bytes = files, size

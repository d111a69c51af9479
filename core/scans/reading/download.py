"""Fetch the public MRI set into the user's cache. Nothing else in Theta Lab uses the network."""

import hashlib
import io
import os
import re
import tempfile
import zipfile
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

from platformdirs import user_cache_path

from thetalab.core.errors import InputError
from thetalab.core.files import write_whole
from thetalab.core.jobs import Step, part
from thetalab.core.limits import MB
from thetalab.core.reading.listing import list_files

URL = (
    "https://github.com/Pinkshepz/Alzheimers-Class/archive/"
    "5b219409efc6ada7ff8a0b3045beadc63372049d.zip"
)
CONTENT_HASH = "d6066367164ebb4a1e0142fd7f8b996c7d2eea06f5aa066e8b2ed20ab93c47bf"
BY_HAND = (
    "Instead, get the zip of Alzheimer's Dataset (4 class of Images) from Kaggle and upload it, "
    "or give it to thetalab download --from."
)
_USUAL_BYTES, _MOST_BYTES = 37 * MB, 200 * MB
_SCAN = re.compile(r"(?:dataset|\.zip)/((?:train|test)/\w+/[^/]+\.jpg)$", re.IGNORECASE)


def cache_file() -> Path:
    return Path(os.environ.get("THETALAB_CACHE") or user_cache_path("thetalab")) / "admri.zip"


def download() -> Generator[Step, None, Path]:
    """The cached set, fetched first if need be. THETALAB_DOWNLOAD_URL names a mirror."""
    if zipfile.is_zipfile(cache_file()):
        return cache_file()
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "set.zip")
        yield from part(_fetch(os.environ.get("THETALAB_DOWNLOAD_URL", URL), archive), 0, 0.9)
        # The archive's own bytes vary, so `install` checks what is inside it instead.
        return (yield from part(install(archive), 0.9, 1))


def _fetch(url: str, target: Path) -> Generator[Step, None, None]:
    import requests  # slow to import, and the page needs `cache_file` at once

    started = False
    try:
        with requests.get(url, stream=True, timeout=20) as response, target.open("wb") as file:
            if not response.ok:
                raise InputError(f"{_refusal(response.status_code)} {BY_HAND}")
            started = True
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                if (size := file.tell()) > _MOST_BYTES:
                    raise InputError(f"The download is far larger than the set. {BY_HAND}")
                yield Step(min(size / _USUAL_BYTES, 1), f"Downloaded {size // MB} of about 37 MB")
    except requests.RequestException as error:
        cause = "was cut off" if started else f"could not start: {_obstacle(error)}"
        raise InputError(f"The download {cause}. {BY_HAND}") from error
    except OSError as error:
        raise InputError(f"The download could not be saved: {error.strerror}.") from error


def _refusal(status: int) -> str:
    if status in (404, 410):
        meaning = "no longer has the set at that address"
    elif status == 429:
        meaning = "has had too many requests from this network, so try again later"
    elif status >= 500:
        meaning = "has a fault of its own, so try again later"
    else:
        meaning = "refused the download"
    return f"The server {meaning} (HTTP {status})."


def _obstacle(error: Exception) -> str:
    from requests import exceptions

    causes = {
        exceptions.SSLError: "a secure connection to the server could not be made",
        exceptions.ProxyError: "the proxy could not be reached, or refused",
        exceptions.Timeout: "the server did not answer in time",
        exceptions.TooManyRedirects: "the server redirects it endlessly",
        ValueError: "THETALAB_DOWNLOAD_URL is not a web address",
    }
    otherwise = "the server could not be reached, perhaps for lack of internet"
    return next((cause for kind, cause in causes.items() if isinstance(error, kind)), otherwise)


def install(archive: Path) -> Generator[Step, None, Path]:
    """Check that a zip holds exactly the public set, and put its scans in the cache."""
    scans: dict[str, bytes] = {}
    with ExitStack() as archives:
        files = yield from list_files([archive], archives)
        try:
            for done, file in enumerate(files):
                data = file.read()
                if found := _SCAN.search(file.name):
                    scans[found[1]] = data
                if done % 500 == 0:
                    yield Step(done / len(files), "Checking the scans")
        except InputError as error:
            raise InputError(f"{error} Nothing was kept. {BY_HAND}") from error
    if content_hash(list(scans.values())) != CONTENT_HASH:
        raise InputError(f"That is not the expected set of scans, so it was not kept. {BY_HAND}")
    return _store(scans)


def content_hash(files: list[bytes]) -> str:
    hashes = sorted(hashlib.sha256(file).hexdigest() for file in files)
    return hashlib.sha256("\n".join(hashes).encode()).hexdigest()


def _store(scans: dict[str, bytes]) -> Path:
    target, packed = cache_file(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in sorted(scans.items()):
            archive.writestr(name, data)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, packed.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write to {target.parent}: {error.strerror}.") from error
    return target

"""Reading a user's file, within the limit for one upload."""

import os
from pathlib import Path

from .errors import InputError
from .limits import MB, limits


def check_upload_size(size: int) -> None:
    if size > limits().upload_bytes:
        raise InputError(
            f"That is {size / MB:,.1f} MB; the limit for one upload is "
            f"{limits().upload_bytes // MB:,} MB."
        )


def read_path(path: str | os.PathLike[str]) -> bytes:
    path = Path(path)
    try:
        check_upload_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror}.") from error

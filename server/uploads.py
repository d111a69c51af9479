"""The limit on all that one visitor has uploaded, applied before a request's body is read."""

import re
import time
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from thetalab.core.limits import limits

from .internals import release_upload, rerun_page, stored_size, visitor_id

ABANDONED_SECONDS = 10  # A page takes its files as soon as the last of them has arrived.
NOTICE_SECONDS = 3  # Refusals this close together get one notice.
_ROUTE = re.compile(r"/_stcore/upload_file/([^/]+)/([^/]+)$")

# Only its visitor's work keeps an allowance alive.
_allowances: WeakValueDictionary[str, "Allowance"] = WeakValueDictionary()


class Holding(NamedTuple):
    """Uploads that a page has kept."""

    title: str
    size: int
    replaced_on: str | None = None  # the page whose next upload may take its place


@dataclass
class Allowance:
    """What one visitor holds, from the start of each request until a page lets it go."""

    visitor: str = field(default_factory=visitor_id)
    page: str | None = None
    kept: dict[str, Holding] = field(default_factory=dict)
    arriving: dict[str, int] = field(default_factory=dict)  # sizes, until a page takes the files
    refused: int = 0  # files of the upload in hand
    notice_due: bool = False
    _under_way: int = 0
    _last_arrival: float = 0.0
    _last_refusal: float = 0.0

    def __post_init__(self) -> None:
        _allowances[self.visitor] = self

    @property
    def holds_work(self) -> bool:
        return any(held.size for held in list(self.kept.values()))

    def move_to(self, visitor: str) -> None:
        """After a reload, what is kept counts for the new visit. Files on their way are lost."""
        for file_id in list(self.arriving):
            self.release(file_id)
        _allowances.pop(self.visitor, None)
        self.visitor, _allowances[visitor] = visitor, self

    def admit(self, file_id: str, size: int) -> bool:
        if not self.arriving and time.monotonic() > self._last_refusal + NOTICE_SECONDS:
            self.refused = 0  # Those were of an earlier upload, and have had their notice.
        quiet = not self._under_way and time.monotonic() > self._last_arrival + ABANDONED_SECONDS
        if quiet and size > self._room():  # The visitor may have left a view in mid-upload.
            for abandoned in list(self.arriving):
                self.release(abandoned)
        if size > self._room():
            self._refuse()
            return False
        self.arriving[file_id] = self.arriving.get(file_id, 0) + size
        self._under_way += 1
        return True

    def end_request(self, file_id: str) -> None:
        self._under_way -= 1
        self._last_arrival = time.monotonic()
        if size := stored_size(self.visitor, file_id):
            self.arriving[file_id] = size
        else:
            self.arriving.pop(file_id, None)

    def release(self, file_id: str) -> None:
        release_upload(self.visitor, file_id)
        self.arriving.pop(file_id, None)

    def _room(self) -> int:
        """A request does not say which uploader it is for, so the page checks a replacement."""
        kept = list(self.kept.values())
        replaceable = [held.size for held in kept if held.replaced_on == self.page]
        used = sum(held.size for held in kept) + sum(self.arriving.copy().values())
        return limits().upload_bytes - used + max(replaceable, default=0)

    def _refuse(self) -> None:
        """The browser shows only a status code, so the page is run again to give the reason."""
        self.refused += 1
        if time.monotonic() > self._last_refusal + NOTICE_SECONDS:
            self.notice_due = True
            rerun_page(self.visitor)
        self._last_refusal = time.monotonic()


class UploadLimit:
    """Streamlit limits each file, but not how many of them it holds."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = _ROUTE.search(scope.get("path", ""))
        if not route or scope.get("method") not in ("PUT", "DELETE"):
            await self.app(scope, receive, send)
            return
        visitor, file_id = route.groups()
        allowance = _allowances.get(visitor)
        length = Headers(scope=scope).get("content-length", "") if scope["method"] == "PUT" else "0"
        if allowance is None:
            await PlainTextResponse("No page is waiting for this file", 400)(scope, receive, send)
        elif not length.isdecimal():
            await PlainTextResponse("An upload must state its length", 411)(scope, receive, send)
        elif not allowance.admit(file_id, int(length)):
            await PlainTextResponse("Over the limit on uploads", 413)(scope, receive, send)
        else:
            try:
                await self.app(scope, receive, send)
            finally:
                allowance.end_request(file_id)

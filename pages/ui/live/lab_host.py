"""Runs a lab on a page of the dashboard.

The board talks to the lab over its feed, with no rerun. The lab's settings are the page's link, so
when they have changed and the hand is at rest, one rerun brings the address bar into step.
"""

import time
from collections.abc import Callable
from typing import Any

from thetalab.labs.lab import Lab
from thetalab.labs.panels.packing import pack
from thetalab.labs.settings import Settings
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.link import Link
from thetalab.pages.ui.state import ShellState, state_of
from thetalab.server.frames import PACE, Feed

from .board import mount


class HostedLab:
    """The script and the feed run in different threads, and a lab takes one at a time."""

    def __init__(self, kind: Callable[[Settings], Lab], link: Link) -> None:
        self.lab, self._lock = kind(link), link.lock

    def frame(self, message: str = "{}") -> dict[str, Any]:
        with self._lock:
            began = time.monotonic()
            frame = self.lab.frame(message)
            return frame | {"wait": PACE.delay(id(self), took=time.monotonic() - began)}

    def answer(self, message: str) -> bytes:
        return pack(self.frame(message))


def show_lab(controls: Controls, kind: Callable[[Settings], Lab]) -> None:
    """Each visitor has one lab for the page, which keeps its state while they are elsewhere."""
    board = state_of(ShellState).boards[controls.page]
    if board.lab is None:
        board.lab = HostedLab(kind, controls.link)
        board.feed = Feed(board.lab.answer)
    frame = board.lab.frame()
    controls.link.write()
    mount(controls.page, {"lab": frame, "feed": board.feed and board.feed.address})

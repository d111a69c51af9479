"""Keeps a page's settings and the address bar in step."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import RLock

import streamlit as st

from thetalab.labs.settings import Settings
from thetalab.server.internals import came_by_history

# A browser sends its address with every event, so just after a change the old one still arrives.
ECHO_SECONDS = 2.0


@dataclass
class Link(Settings):
    """A lab changes the values between runs, so they may be ahead of the `address`."""

    address: dict[str, str] = field(default_factory=dict)
    replaced: list[tuple[float, dict[str, str]]] = field(default_factory=list)
    is_new: bool = False  # The tab was sent to another link, which its page has yet to notice.
    lock: RLock = field(default_factory=RLock)  # A lab holds it for each frame, in another thread.

    def change(self, changes: Mapping[str, object]) -> None:
        """Set values, or remove them with None."""
        with self.lock:
            self.assign(changes)
        self.write()

    def write(self) -> None:
        values = self.values
        if values != self.address:
            self.replaced = [*self.replaced[-30:], (time.monotonic(), self.address)]
            self.address = values
        if st.query_params.to_dict() != values:
            st.query_params.from_dict(values)

    def load(self) -> None:
        """The browser has loaded the page: at an address that it had, or at somebody's link."""
        had = [self.address, *(old for _, old in self.replaced)]
        self.is_new, self.replaced = st.query_params.to_dict() not in had, []

    def read(self, arriving: bool) -> None:
        """Take the address bar's values. A visitor who arrives with none gets the last ones."""
        incoming = st.query_params.to_dict()
        is_news = bool(incoming) if arriving else not self._is_echo(incoming)
        if (is_news or came_by_history()) and incoming != self.values:
            with self.lock:
                self.open(incoming)
                self.address = self.values

    def _is_echo(self, values: dict[str, str]) -> bool:
        since = time.monotonic() - ECHO_SECONDS
        recent = [old for when, old in self.replaced if when > since]
        return values in [self.address, *recent]

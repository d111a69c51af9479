"""What the dashboard remembers for one visitor."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from thetalab.server.frames import Feed
from thetalab.server.internals import visitor_id
from thetalab.server.keeping import Work

from .link import Link

State = TypeVar("State")

_PREFIX = "state:"
_FRAMES_OF_PLAY = 30  # A lab that has sent more than this has been played or dragged.


def state_of(kind: Callable[[], State]) -> State:
    """This visitor's one object of a class, made on first use. Each page has such a class.

    It outlives a reload. `server.keeping.holds_work` decides whether it is worth keeping for long.
    """
    key = f"{_PREFIX}{kind.__qualname__}"
    if key not in st.session_state:
        st.session_state[key] = tab_work().states[key] = kind()
    return st.session_state[key]


def tab_work() -> Work:
    if "work" not in st.session_state:
        st.session_state["work"] = Work(visitor_id())
    return st.session_state["work"]


def use_work(work: Work) -> None:
    """From now on `state_of` gives this work's objects, and no others."""
    for key in [key for key in st.session_state if str(key).startswith(_PREFIX)]:
        del st.session_state[key]
    st.session_state.update(work.states, work=work)


@dataclass
class BoardState:
    obeyed: int = 0  # The number of the browser's last command that was carried out.
    feed: Feed | None = None  # This is what keeps it alive.
    lab: Any = None  # A HostedLab, if the board shows one.
    play_next: bool = False  # Play was pressed for a player that is about to be replaced.
    chosen_cell: tuple[int, int] | None = None


@dataclass
class ShellState:
    """What outlives a page: each page's link, and each board's state."""

    page: str | None = None
    links: dict[str, Link] = field(default_factory=lambda: defaultdict(Link))
    boards: dict[str, BoardState] = field(default_factory=lambda: defaultdict(BoardState))

    @property
    def presenting(self) -> bool:
        return self.page is not None and self.links[self.page].presenting

    @property
    def holds_work(self) -> bool:
        """A lab with more in it than the address bar has."""
        return any(
            board.feed.frames > _FRAMES_OF_PLAY or (page != self.page and self.links[page].values)
            for page, board in list(self.boards.items())
            if board.lab and board.feed
        )

    def reload(self) -> None:
        """The tab has loaded afresh, so its address is meant just as it stands."""
        self.page = None

    def open(self, page: str) -> None:
        """At the start of a run. Presentation mode goes along from the page before."""
        arriving = self.page not in (None, page)
        carried = {"present": "1" if self.presenting else None} if arriving else {}
        if self.page is None:
            self.links[page].load()
        self.page = page
        self.links[page].read(arriving)
        self.links[page].change(carried)

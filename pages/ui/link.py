"""Keeps each page's settings and the address bar in step."""

import time
from dataclasses import dataclass, field

import streamlit as st

# A browser sends its address with every event, so just after a change the old one still arrives.
# Later on, an old address means that the visitor pressed Back.
ECHO_SECONDS = 2.0


@dataclass
class Link:
    """One page's settings, as they are written in its URL."""

    values: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # Of the controls drawn so far.
    unchecked: set[str] = field(default_factory=set)  # Came from a URL, and not yet validated.
    replaced: list[tuple[float, dict[str, str]]] = field(default_factory=list)

    def change(self, changes: dict[str, str | None]) -> None:
        """Set values, or remove them with None."""
        values = {name: text for name, text in (self.values | changes).items() if text is not None}
        self.unchecked -= changes.keys()
        if values != self.values:
            self.replaced = [*self.replaced[-30:], (time.monotonic(), self.values)]
            self.values = values
        self.write()

    def write(self) -> None:
        if st.query_params.to_dict() != self.values:
            st.query_params.from_dict(self.values)

    def is_echo(self, values: dict[str, str]) -> bool:
        since = time.monotonic() - ECHO_SECONDS
        return any(when > since and old == values for when, old in self.replaced)

    @property
    def hidden(self) -> list[str]:
        return self.values.get("hide", "").split(",")


def link_of(page: str) -> Link:
    link: Link = st.session_state.setdefault(f"link:{page}", Link())
    return link


def follow_address_bar(page: str) -> None:
    """Start of a run: take settings from the URL, or put back the ones this page had."""
    link, incoming = link_of(page), st.query_params.to_dict()
    arriving = st.session_state.get("page", page) != page
    carried = {"present": "1" if presenting() else None} if arriving else {}
    st.session_state["page"] = page
    if incoming != link.values and (incoming if arriving else not link.is_echo(incoming)):
        link.values, link.unchecked = incoming, set(incoming)
    link.change(carried)


def presenting() -> bool:
    return link_of(st.session_state.get("page", "")).values.get("present") == "1"

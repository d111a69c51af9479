"""The row at the top of every page."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from thetalab.core.lessons import WORKBENCHES
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.state import ShellState, state_of
from thetalab.server.internals import theme_sharing_script

from .lesson import show_lesson
from .share import share_dialog


@contextmanager
def header(controls: Controls, title: str) -> Iterator[None]:
    """The title, then whatever the `with` block draws, then Present and Share; and any lesson."""
    presenting = state_of(ShellState).presenting
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.title(title, anchor=False, width="content")
        yield
        st.space("stretch")
        st.html(theme_sharing_script(WORKBENCHES), width="content", unsafe_allow_javascript=True)
        st.button(
            "Normal size" if presenting else "Present",
            icon=":material/co_present:",
            type="tertiary",
            on_click=controls.assign,
            args=({"present": None if presenting else 1},),
        )
        sharing = st.button("Share", icon=":material/qr_code:", type="tertiary")
    show_lesson(controls)
    if sharing:
        share_dialog(controls.link)

"""My work: save it to a file, open such a file, or clear the tab for the next person."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.limits import MB
from thetalab.core.tables.saved_work import SUFFIX, SavedWork, read_work
from thetalab.pages.trainer_views.shared.desks import TrainerState, remove_upload
from thetalab.pages.trainer_views.shared.saving import open_work, show_save_button, would_replace
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.keeping import acknowledge_loss, clear_work
from thetalab.pages.ui.shell.header import header
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import plain, show_error
from thetalab.pages.ui.uploader import forget_upload, upload_one
from thetalab.server.keeping import KEPT_SECONDS
from thetalab.server.uploads import Allowance

UPLOAD = "work:upload"
NOT_IN_THE_FILE = """\
**Not in the file**
- Pictures, scans and their models: download them on their own pages.
- Gates and playground: keep their links.
- Lesson answers and a lesson's runs: press **Hand in** in the lesson.
- Sweeps, cross-validation, predictions and a model that you loaded.
"""


@dataclass
class Opening:
    work: SavedWork | None = None  # Read, and waiting for leave to replace what is there.


def receive(data: bytes, name: str) -> None:
    state_of(Opening).work = read_work(data)


def put_down() -> None:
    state_of(Opening).work = None
    forget_upload(UPLOAD)


def show_saving() -> None:
    state = state_of(TrainerState)
    desks = [d for d in (state.upload, state.bundled) if d and (d.holds_work or d.trial)]
    for desk in desks:
        runs = len(desk.past_runs)
        title = plain(desk.file.name) if desk.file else "Breast cancer"
        st.markdown(f"{title}, with {runs} finished {'run' if runs == 1 else 'runs'}")
        with st.container(horizontal=True):
            show_save_button(desk)
            if desk.file:
                with st.popover("Remove", icon=":material/delete:"):
                    st.button("Remove this table, its runs and its model", on_click=remove_upload)
    if not desks:
        st.markdown("Train on a table, yours or the breast cancer data, and you can save it here.")
    st.caption("The file holds the whole table, so keep it as private as the table.")
    st.markdown(NOT_IN_THE_FILE)


def show_opening() -> None:
    upload_one(UPLOAD, f"A file from Save my work ({SUFFIX})", receive)
    if not (work := state_of(Opening).work):
        return
    if would_replace(work):
        present = state_of(TrainerState).upload if work.file else None
        table = plain(present.file.name) if present and present.file else "the trainer's table"
        table = table if work.file else "the breast cancer data"
        st.warning(f"This replaces your present work on {table}. Save that first if you need it.")
        with st.container(horizontal=True):
            st.button("Keep what I have", on_click=put_down)
            if not st.button("Replace it", type="primary"):
                return
    put_down()
    try:
        open_work(work)
    except InputError as error:
        show_error(error)
    else:
        acknowledge_loss()
        st.switch_page(Path(__file__).with_name("trainer.py"))


def show_clearing() -> None:
    held = [held for held in state_of(Allowance).kept.values() if held.size]
    sizes = ", ".join(f"{plain(each.title)} ({each.size / MB:,.2f} MB)" for each in held)
    st.markdown(f"This tab's uploads: {sizes}." if held else "This tab holds no uploads.")
    with st.popover("Clear my work", icon=":material/mop:"):
        st.markdown("Every upload, model, run, setting and lesson answer in this tab will go.")
        if st.button("Clear everything", type="primary"):
            clear_work()
            st.switch_page(Path(__file__).with_name("home.py"))
    st.caption("On a shared computer, do this before you leave. A closed tab can be reopened.")


CARDS = {"Save a table's work": show_saving, "Open": show_opening, "Clear": show_clearing}

with header(Controls("work"), "My work"):
    pass
st.markdown(
    "Your uploads, models, runs and lesson progress belong to this tab. They outlast a reload, and "
    f"up to {KEPT_SECONDS // 60} minutes off the network, but not a restart of Theta Lab."
)
with st.grid(3, min_column_width=280):
    for title, show in CARDS.items():
        with st.container(border=True, height="stretch"):
            st.header(title, anchor=False)
            show()

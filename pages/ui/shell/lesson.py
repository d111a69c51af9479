"""The lesson strip on the dashboard. Its logic is in labs/lessons/."""

import os
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.lessons.course import Course
from thetalab.core.lessons.lesson import Lesson
from thetalab.core.limits import is_guest
from thetalab.course import LESSONS_VARIABLE, read_course
from thetalab.course.folders import lesson_files
from thetalab.labs.lessons.guide import Destination, Guide
from thetalab.labs.lessons.strip import Strip
from thetalab.labs.settings import one_of
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.live.board import mount
from thetalab.pages.ui.state import ShellState, state_of
from thetalab.pages.ui.text import show_error
from thetalab.server.frames import Feed

if TYPE_CHECKING:
    from thetalab.core.tables import Table


class LessonState:
    """The script and the strip's feed run in different threads, and take turns."""

    def __init__(self) -> None:
        self.guide = Guide(Course(), state_of(ShellState).links)
        self.strip, self.lock = Strip(self.guide), RLock()
        self.feed = Feed(self._answer)

    @property
    def holds_work(self) -> bool:
        return any(work.answers or work.attempts for work in list(self.guide.work.values()))

    def _answer(self, message: str) -> bytes:
        with self.lock:
            return self.strip.answer(message)


class _Shelf:
    """Reads a teacher's folder again after an edit. After a mistake it keeps what it had."""

    def __init__(self) -> None:
        self.course, self.mistake = read_course(), ""
        self._edits: object = None
        self._lock = RLock()

    def refresh(self, folder: Path) -> None:
        with self._lock:
            try:
                tables = [Path(each.table) for each in self.course.teachers if each.table]
                paths = [folder, *lesson_files(folder), *filter(Path.exists, tables)]
                edits = [(path, path.stat().st_mtime_ns) for path in paths]
                if edits != self._edits:
                    self._edits = edits
                    self.course, self.mistake = read_course(folder), ""
                    _table_in.cache_clear()
            except (InputError, OSError) as error:
                self.mistake = str(error)


@lru_cache(1)
def _shelf(folder: str) -> _Shelf:
    return _Shelf()


def current_shelf() -> _Shelf:
    shelf = _shelf(folder := os.environ.get(LESSONS_VARIABLE, ""))
    if folder:
        shelf.refresh(Path(folder))
    return shelf


def page_link(page: str, label: str, **options: Any) -> None:
    st.page_link(_script(page), label=label, **options)


def follow_lesson(controls: Controls) -> None:
    """Open the step that the link or the strip asks for. Call it before reading any setting."""
    state = state_of(LessonState)
    course = current_shelf().course
    if "lesson" in controls.link.values:
        controls.value("lesson", None, one_of([lesson.name for lesson in course.lessons]))
    with state.lock:
        state.guide.course, strip = course, state.strip
        if not strip.moved:
            strip.follow(Destination(controls.page, controls.link.values))
        elif strip.destination.page == controls.page:
            strip.follow(strip.destination)
        page, values = strip.destination
        strip.moved = False
    if page != controls.page:
        st.switch_page(_script(page), query_params=values)
    _open(controls, values)


def show_lesson(controls: Controls) -> None:
    state, mistake = state_of(LessonState), current_shelf().mistake
    with st.container():  # It holds its place, so that the page below is not drawn anew.
        if mistake and not is_guest():
            show_error(f"{mistake} Until that is mended, the lessons stay as they were.")
        if open_lesson(controls):
            with state.lock:
                frame = state.strip.frame()
            mount("lesson", {"lab": frame, "feed": state.feed.address})


def open_lesson(controls: Controls) -> Lesson | None:
    return state_of(LessonState).guide.course.find(controls.link.values.get("lesson"))


def leave_lesson(controls: Controls) -> None:
    if "lesson" in controls.link.values:
        here = Destination(controls.page, controls.link.values)
        guide = state_of(LessonState).guide
        guide.note_page(controls.page)
        _open(controls, guide.leave(here).values)


def lesson_table(controls: Controls) -> "Table | None":
    """The open lesson's own table, which is the same object until its folder is edited."""
    lesson = open_lesson(controls)
    return _table_in(lesson.table) if lesson and lesson.table else None


@lru_cache(16)
def _table_in(path: str) -> "Table":
    from thetalab.core.tables import read_table

    return read_table(path)


def _open(controls: Controls, values: dict[str, str]) -> None:
    if values != controls.link.values:
        with controls.link.lock:
            controls.link.open(values)
        controls.link.write()


def _script(page: str) -> Path:
    return Path(__file__).parents[2] / f"{page}.py"

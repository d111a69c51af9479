"""The dashboard's one uploader. It hands files over, and the page keeps what it makes of them.

Streamlit's widget forgets its files whenever it is off screen, so it is emptied after each upload
and the list of files is drawn here. What a page keeps counts towards the visitor's limit.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.limits import MB, limits
from thetalab.server.uploads import Allowance, Holding

from .state import ShellState, state_of
from .text import plain, prose, show_error

NamedFiles = Sequence[tuple[str, bytes]]

FILES_A_PAGE = 5


@dataclass
class _Uploader:
    emptied: int = 0  # Part of the widget's key, since only a new key empties it.
    problem: str = ""


class _Uploaders(dict[str, _Uploader]):
    """One visitor's uploaders, by key."""


def upload_one(
    key: str, label: str, receive: Callable[[bytes, str], object], help: str | None = None
) -> None:
    """Calls `receive(data, name)` once for each file, which counts in place of the one before.

    If that raises InputError, the message is shown and nothing else changes.
    """

    def receive_named(files: NamedFiles) -> None:
        ((name, data),) = files
        allowance = state_of(Allowance)
        before = allowance.kept.copy()
        try:
            _count(key, Holding(name, len(data), allowance.page))
            receive(data, name)
        except InputError as error:
            allowance.kept = before
            raise InputError(f"{name}: {error}") from error

    _draw(key, label, receive_named, help, many=False)


def upload_many(
    key: str, label: str, files: NamedFiles, receive: Callable[[NamedFiles], object], help: str
) -> None:
    """Lists the page's `files`, and calls `receive` with the new list when some come or go."""

    def keep(wanted: NamedFiles) -> None:
        _count(key, Holding(label, sum(len(data) for _, data in wanted)))
        receive(wanted)

    def shorten(wanted: NamedFiles) -> None:
        keep(wanted)
        state_of(_Uploaders)[key].problem = ""
        state_of(Allowance).refused = 0

    def add(new: NamedFiles) -> None:
        # A file given again is skipped, unless it is half of a second pair of a.hdr and a.img.
        fresh, names = set(new) - set(files), {name for name, _ in files}
        seconds = {_stem(name) for name, _ in fresh if name in names}
        if fresh:
            keep([*files, *(file for file in new if file in fresh or _stem(file[0]) in seconds)])

    box = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        folder = st.toggle("Choose a whole folder", key=f"{key}:folder")
        if files:
            st.button("Clear", f"{key}:clear", type="tertiary", on_click=shorten, args=[()])
    with box:
        _draw(key, label, add, help, many="directory" if folder else True)
    if files:
        _list_files(key, files, shorten)


def upload_more(
    key: str, label: str, receive: Callable[[NamedFiles], object], help: str | None = None
) -> None:
    """Calls `receive` with each batch of files. The page counts what it keeps, by `count_kept`."""
    box = st.container()
    folder = st.toggle("Choose a whole folder", key=f"{key}:folder")
    with box:
        _draw(key, label, receive, help, many="directory" if folder else True)


def count_kept(key: str, title: str, size: int) -> None:
    """The page now holds so many bytes under that key. Raises InputError if it may not."""
    _count(key, Holding(title, size))


def forget_upload(key: str) -> None:
    """The page has let go of what it made of that uploader's file."""
    if state_of(Allowance).kept.pop(key, None):
        state_of(Allowance).refused = 0


def count_uploads_as(key: str, title: str, uploaders: Sequence[str]) -> None:
    """Those uploaders' files stay when they get their next, until `forget_upload(key)`."""
    kept = state_of(Allowance).kept
    kept[key] = Holding(title, sum(kept.pop(uploader).size for uploader in uploaders))


def _stem(name: str) -> str:
    return re.sub(r"(\.[a-zA-Z]+)+$", "", name)


def _count(key: str, holding: Holding) -> None:
    allowance = state_of(Allowance)
    kept = allowance.kept | {key: holding}
    if (size := sum(held.size for held in kept.values())) > limits().upload_bytes:
        raise InputError(f"That would make {size / MB:,.1f} MB. {_about_the_limit()}")
    allowance.kept = kept


def _about_the_limit() -> str:
    limit = f"The limit for all your uploads together is {limits().upload_bytes // MB:,} MB."
    kept = state_of(Allowance).kept.values()
    sizes = ", ".join(f"{held.title} ({held.size / MB:,.1f} MB)" for held in kept if held.size)
    return f"{limit} To make room, remove some of these: {sizes}." if sizes else limit


def _draw(
    key: str, label: str, receive: Callable[[NamedFiles], object], help: str | None, many: Any
) -> None:
    uploader, allowance = state_of(_Uploaders).setdefault(key, _Uploader()), state_of(Allowance)
    allowance.page = state_of(ShellState).page
    widget = f"{key}:{many}:{uploader.emptied}"
    most = limits().upload_bytes // MB
    chosen: Any = st.file_uploader(
        label, accept_multiple_files=many, key=widget, help=help, max_upload_size=most
    )
    if files := chosen if many else [chosen] if chosen else []:
        with st.spinner("Reading the upload"):
            try:
                receive([(file.name, file.getvalue()) for file in files])
                uploader.problem = _left_out(allowance.refused) if many else ""
            except InputError as error:
                uploader.problem = str(error)
            uploader.emptied += 1
            allowance.refused = 0
            for file in files:
                allowance.release(file.file_id)
        st.rerun()
    if allowance.notice_due:
        allowance.notice_due = False
        notice = prose(f"An upload was refused. {_about_the_limit()}")
        st.toast(notice, icon=":material/error:", duration="long")
    with st.container():  # Always there, so that what follows stays in place.
        if uploader.problem:
            show_error(uploader.problem)
    if not many:  # With many, the message stays until the list changes: some files are missing.
        uploader.problem = ""


def _left_out(count: int) -> str:
    files = "1 file was" if count == 1 else f"{count:,} files were"
    return f"{files} left out. {_about_the_limit()}" if count else ""


def _list_files(key: str, files: NamedFiles, keep: Callable[[NamedFiles], None]) -> None:
    def remove(places: set[int]) -> None:
        keep([file for place, file in enumerate(files) if place not in places])

    found = list(range(len(files)))
    with st.container(gap="xsmall"):
        if len(files) > FILES_A_PAGE:
            text = st.text_input(f"Find among {len(files):,} files", key=f"{key}:find").lower()
            found = [place for place in found if text in files[place][0].lower()]
            if text and len(found) > 1:
                label = f"Remove these {len(found):,}"
                st.button(label, f"{key}:found", on_click=remove, args=[set(found)])
        rows, pages = st.container(gap=None), -(-len(found) // FILES_A_PAGE)
        page = st.pagination(pages, max_visible_pages=5, key=f"{key}:page") if pages > 1 else 1
        for place in found[(page - 1) * FILES_A_PAGE :][:FILES_A_PAGE]:
            name, data = files[place]
            rows.button(
                f"Remove {plain(name)}",
                f"{key}:remove:{place}:{name}:{hash(data)}",
                icon=":material/close:",
                type="tertiary",
                on_click=remove,
                args=[{place}],
            )

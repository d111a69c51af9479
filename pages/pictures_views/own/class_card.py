"""One class: its name, the way to fill it, and its pictures."""

from functools import partial

import streamlit as st

from thetalab.core.pictures.picture_set import as_image
from thetalab.core.pictures.training.splitting import FEWEST_GROUPS
from thetalab.core.wording import quoted
from thetalab.pages.ui.camera import show_camera
from thetalab.pages.ui.gallery import Tile, show_gallery
from thetalab.pages.ui.uploader import upload_more

from .collection import OwnClass, counted
from .sources import SOURCES, from_camera, from_pad, show_pad, show_receipt
from .state import Receipt, bring, own_state

GOOD_TAKES, GOOD_PICTURES = 6, 20


def show_card(own: OwnClass) -> None:
    state, key = own_state(), f"pictures:class:{own.number}"
    source = state.filling[1] if state.filling and state.filling[0] == own.number else None
    for widget, value in {f"{key}:name": own.name, f"{key}:source": source}.items():
        if st.session_state.get(widget) != value:  # Setting it would rub out what is being typed.
            st.session_state[widget] = value
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=290):
            st.text_input(
                "Name of the class",
                key=f"{key}:name",
                label_visibility="collapsed",
                icon=":material/edit:",
                on_change=_rename,
                args=(own.number, f"{key}:name"),
            )
            st.button("Remove", f"{key}:remove", type="tertiary", on_click=_remove, args=(own,))
        st.segmented_control(
            "Add pictures by",
            list(SOURCES),
            format_func=SOURCES.__getitem__,
            key=f"{key}:source",
            label_visibility="collapsed",
            on_change=_open,
            args=(own.number, f"{key}:source"),
        )
    opened, pictures = st.columns([2, 3]) if source else (st.container(), st.container())
    with opened:
        if source == "camera":
            show_camera(f"{key}:camera", partial(_add_take, own.number))
        elif source == "draw":
            show_pad(f"{key}:pad", own.number, "One example", partial(_add_drawing, own.number))
        elif source == "upload":
            receive = partial(bring, place=own.number)
            upload_more(f"{key}:upload", "Pictures, or a zip of them", receive)
    with pictures:
        st.markdown(_standing(own, source))
        with st.container():
            show_receipt(own.number)
        if own.samples:
            _show_pictures(own, f"{key}:gallery")


def _standing(own: OwnClass, source: str | None) -> str:
    """What the class has, and what it still needs."""
    takes, count = own.takes, len(own.samples)
    has = f"**{counted(count, 'picture')}**"
    if source != "camera" and takes == count:
        return has if count >= GOOD_PICTURES else f"{has}. Aim for {GOOD_PICTURES} or more."
    has += f" in {counted(takes, 'take')}." if count else "."
    if takes < FEWEST_GROUPS:
        has += f" A class needs at least {FEWEST_GROUPS} separate takes; aim for {GOOD_TAKES}."
    elif takes < GOOD_TAKES:
        has += f" Aim for {GOOD_TAKES} takes."
    if source == "camera" and takes < GOOD_TAKES:
        has += " Each press is one take. Between takes, change the angle or the background."
    return has


def _show_pictures(own: OwnClass, key: str) -> None:
    state = own_state()
    samples = {sample.number: sample for sample in reversed(own.samples)}

    def tile(number: int) -> Tile:
        picture = samples[number].picture
        return Tile(as_image(state.collection.as_seen(picture)), picture.name)

    picked = samples.get(state.picked.get(key, -1))
    choose = partial(state.pick, key)
    show_gallery(key, own.name, list(samples), tile, picked=picked and picked.number, pick=choose)
    if not picked:
        return
    take = {number for number, sample in samples.items() if sample.take == picked.take}
    choices = {"Remove this picture": {picked.number}}
    if len(take) > 1:
        choices[f"Remove its take of {len(take):,}"] = take
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, numbers in choices.items():
            arguments = own.number, numbers
            st.button(
                label, f"{key}:{label}", icon=":material/delete:", on_click=_drop, args=arguments
            )
        st.text(picked.picture.name)


def _open(number: int, key: str) -> None:
    source = st.session_state[key]
    own_state().filling = (number, source) if source else None


def _rename(number: int, key: str) -> None:
    with own_state().reporting(number):
        own_state().hold(own_state().collection.renamed(number, st.session_state[key]))


def _remove(own: OwnClass) -> None:
    state = own_state()
    state.remove(
        own.number, f"the class {quoted(own.name)}", state.collection.without_class(own.number)
    )


def _drop(place: int, numbers: set[int]) -> None:
    state = own_state()
    state.remove(place, counted(len(numbers), "picture"), state.collection.without(numbers))


def _add_take(number: int, frames: list[bytes]) -> None:
    state = own_state()
    with state.reporting(number):
        frames_read = from_camera(frames, state.next_name("take"))
        pictures = [frame._replace(burst="take") for frame in frames_read if not frame.blank]
        state.hold(state.collection.with_pictures(number, pictures))
        if blank := len(frames) - len(pictures):
            text = f"Left out {counted(blank, 'blank frame')}. Is the camera covered?"
            state.receipt = Receipt(number, text)


def _add_drawing(number: int, _: str) -> None:
    state = own_state()
    with state.reporting(number):
        drawn = from_pad(number, state.next_name("drawing"))
        state.hold(state.collection.with_pictures(number, drawn))
        state.drawings[number] = ""

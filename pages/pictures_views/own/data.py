"""Your pictures: make classes, fill them, and start training."""

from collections import defaultdict
from functools import partial

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.pictures.gathering import MOST_CLASSES
from thetalab.core.pictures.reading import SmallPicture, folder_classes
from thetalab.core.pictures.training.splitting import FEWEST_GROUPS
from thetalab.core.wording import listed
from thetalab.pages.pictures_views.state import PicturesState, switch_to, use_pictures
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import forget_job, run_job
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import prose
from thetalab.pages.ui.uploader import upload_more

from .class_card import show_card
from .collection import Collection, counted
from .sources import offer_archive, receive_upload, show_receipt
from .state import ALL, FOLDERS, NEW, bring, own_state
from .trained import SCORING

CLASSES_A_PAGE = 10
_GATHERING = "pictures:gathering"
_NO_CLASS = "It is in no class's folder. Add it with Upload, beside the name of its class."


def show(controls: Controls) -> None:
    state = own_state()
    # A class that has just been removed keeps its place, for the button that brings it back.
    has_gap = state.undo and state.receipt and state.receipt.place != ALL
    classes = (state.undo if state.undo and has_gap else state.collection).classes
    present = {own.number: own for own in state.collection.classes}
    main, side = st.columns([3, 1], gap="medium")
    with main:
        st.markdown("Name each thing that the network should tell apart, and show it examples.")
        with st.expander("I have a folder for each class", icon=":material/folder_open:"):
            label = "A zip with a folder of pictures for each class, or the whole folder"
            upload_more("pictures:folders", label, bring)
        places = {FOLDERS: st.container()}
        with places[FOLDERS]:
            show_receipt(FOLDERS)
        cards, pages = st.container(), -(-len(classes) // CLASSES_A_PAGE)
        with st.container(horizontal=True, vertical_alignment="center"):
            full = len(classes) >= MOST_CLASSES
            st.button("Add a class", icon=":material/add:", on_click=_add_class, disabled=full)
            page = st.pagination(pages, key=_page_key(pages)) if pages > 1 else 1
        for own in classes[(page - 1) * CLASSES_A_PAGE :][:CLASSES_A_PAGE]:
            with cards.container(border=True):
                if own.number in present:
                    show_card(present[own.number])
                else:
                    show_receipt(own.number)
                places[own.number] = st.container()
    with side, st.container(border=True):
        _show_training(controls)
    if arrival := next((each for each in state.arriving if each.place != NEW), None):
        with places.get(arrival.place, places[FOLDERS]):
            receive_upload(arrival, _keep)


def _page_key(pages: int) -> str:
    return f"pictures:classes:{pages}"


def _add_class() -> None:
    state = own_state()
    state.hold(state.collection.with_class())
    state.receipt, pages = None, -(-len(state.collection.classes) // CLASSES_A_PAGE)
    st.session_state[_page_key(pages)] = pages


def _keep(place: int, pictures: list[SmallPicture]) -> dict[str, str]:
    """Returns why each of the others was left out."""
    state, left_out = own_state(), {}
    if place == FOLDERS:
        folders = defaultdict(list)
        names = folder_classes([picture.name for picture in pictures])
        for name, picture in zip(names, pictures, strict=True):
            folders[name].append(picture)
        left_out = {picture.name: _NO_CLASS for picture in folders.pop("", [])}
        if len(folders.keys() | {own.name for own in state.collection.filled}) > MOST_CLASSES:
            raise InputError(f"That would make over {MOST_CLASSES:,} classes, which is the limit.")
        state.hold(state.collection.with_folders(folders))
    else:
        state.hold(state.collection.with_pictures(place, pictures))
    return left_out


def _show_training(controls: Controls) -> None:
    state = own_state()
    collection, lack = state.collection, _lack(state.collection)
    unread = any(arrival.place != NEW for arrival in state.arriving)
    wait = bool(lack) or unread
    label, icon = "Train on these", ":material/play_arrow:"
    if st.button(label, type="primary", icon=icon, disabled=wait, width="stretch"):
        state.wanted = collection
    with st.container():
        if state.wanted is collection and not wait:
            _train(controls)
        else:
            forget_job(_GATHERING)
    st.markdown(prose(lack or _summary(collection)))
    if collection.samples:
        channels, rows, columns = collection.shape
        st.caption(
            f"The pictures are shown as the network sees them: {columns} x {rows} pixels, in "
            f"{'grey' if channels == 1 else 'colour'}. Press one to remove it. About a fifth are "
            "kept back to test the network, with each take whole on one side."
        )
    with st.container(horizontal=True):
        if state_of(PicturesState).own:
            back = partial(switch_to, controls, "digits", view=None)
            st.button("Back to the digits", help="Your pictures stay here.", on_click=back)
        if collection.samples:
            offer_archive(collection)
            st.button("Remove all", type="tertiary", icon=":material/delete:", on_click=_clear)
    show_receipt(ALL)


def _lack(collection: Collection) -> str:
    """Why training cannot start, if it cannot."""
    if len(collection.filled) < 2:
        return "Training needs pictures in at least two classes."
    if short := [own.name for own in collection.filled if own.takes < FEWEST_GROUPS]:
        return (
            f"Add more to {listed(short, 3)}. A class needs at least {FEWEST_GROUPS} separate "
            "pictures or takes: one to learn from, and one to be tested on."
        )
    return ""


def _summary(collection: Collection) -> str:
    text = f"{counted(len(collection.samples), 'picture')} in {len(collection.filled):,} classes."
    empty = [own.name for own in collection.classes if not own.samples]
    return f"{text} Empty, and so left out: {listed(empty, 3)}." if empty else text


def _train(controls: Controls) -> None:
    state, collection = own_state(), own_state().collection

    def give_up() -> None:
        state.wanted = None

    pictures = state_of(PicturesState).own if state.trained == collection.contents else None
    if pictures := pictures or run_job(
        _GATHERING, collection, collection.gathering, heavy=True, discard=give_up
    ):
        forget_job(_GATHERING)
        state.trained, state.wanted = collection.contents, None
        state.try_by(state.filling[1] if state.filling else "upload")
        use_pictures(pictures)
        controls.assign({"view": "results"})
        st.rerun()


def _clear() -> None:
    state = own_state()
    empty = Collection(next_number=state.collection.next_number)
    state.remove(ALL, "all the classes", empty)
    state.filling, state.drawings = None, {}
    use_pictures(None)
    forget_job(SCORING)

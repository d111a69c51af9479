"""The three ways in which a picture comes: camera, pen and upload. And the way out."""

from collections.abc import Callable, Generator
from functools import partial

import streamlit as st
from PIL import Image

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish
from thetalab.core.pictures.drawing import SIDE, on_paper, read_strokes
from thetalab.core.pictures.picture_set import USUAL_SIDE, Skipped
from thetalab.core.pictures.reading import SmallPicture, read_pictures, small_picture
from thetalab.core.pictures.reading.shrinking import BLANK
from thetalab.core.reading.listing import MemoryFile
from thetalab.labs.panels.layout import bar
from thetalab.labs.panels.pictures import sketch_pad
from thetalab.pages.ui.findings import show_reasons
from thetalab.pages.ui.jobs import forget_job, run_job
from thetalab.pages.ui.live import show
from thetalab.pages.ui.text import show_error

from .archive import ARCHIVE_NAME, archive_bytes
from .collection import Collection, counted
from .state import NEW, Arrival, Receipt, own_state

SOURCES = {
    "camera": ":material/photo_camera: Camera",
    "draw": ":material/draw: Draw",
    "upload": ":material/upload: Upload",
}


def from_camera(frames: list[bytes], name: str) -> list[SmallPicture]:
    files = [MemoryFile(f"{name}, frame {at}", frame) for at, frame in enumerate(frames, 1)]
    return finish(read_pictures(files))[0]


def show_pad(key: str, place: int, title: str, add: Callable[[str], None] | None = None) -> None:
    """With `add`, the pad has a button that calls it."""

    def draw(drawing: str) -> None:
        read_strokes(drawing)
        own_state().drawings[place] = drawing

    pad = sketch_pad("draw", title, own_state().drawings.get(place, ""), live=False)
    adding = {"kind": "button", "name": "add", "label": "Add this drawing", "primary": True}
    buttons = bar(adding if add else None, {"kind": "button", "name": "clear", "label": "Clear"})
    actions = {"draw": draw, "clear": lambda _: draw("")}
    show(pad | {"footer": buttons}, key, actions | {"add": add} if add else actions)


def from_pad(place: int, name: str, side: int = SIDE, paper: float = 0) -> list[SmallPicture]:
    """What is on the pad, if anything is."""
    if not read_strokes(drawing := own_state().drawings.get(place, "")):
        return []
    image = Image.fromarray(on_paper(drawing, side, paper))
    # As a burst of its own, it is not taken for the next frame of the drawing before it.
    return [small_picture(name, image)._replace(burst=name)]


def receive_upload(
    arrival: Arrival, keep: Callable[[int, list[SmallPicture]], dict[str, str]]
) -> None:
    """Shows progress until the files are read. `keep` says why it left any picture out."""
    state, key, place = own_state(), f"pictures:reading:{arrival.place}", arrival.place

    def let_go() -> None:
        state.hold(arriving=[other for other in state.arriving if other is not arrival])

    found = run_job(key, arrival, lambda: _reading(arrival), heavy=True, discard=let_go)
    if found is None:
        return
    forget_job(key)
    let_go()
    with state.reporting(place):
        if isinstance(found, InputError):
            raise found
        (pictures, skipped), before = found, state.count
        usable = [picture for picture in pictures if not picture.blank]
        skipped += [Skipped(picture.name, BLANK) for picture in pictures if picture.blank]
        left_out = keep(place, usable)
        skipped += [Skipped(*each) for each in left_out.items()]
        added = state.count - before
        text = f"Added {counted(added, 'picture')}."
        if known := len(usable) - len(left_out) - added:
            text += f" {known:,} {'was' if known == 1 else 'were'} here already."
        state.receipt = Receipt(place, text, skipped=tuple(skipped))
    st.rerun()


def _reading(
    arrival: Arrival,
) -> Generator[Step, None, tuple[list[SmallPicture], list[Skipped]] | InputError]:
    """A refusal is a result too, so that the next upload gets its turn."""
    try:
        return (
            yield from read_pictures(arrival.files, None if arrival.place == NEW else USUAL_SIDE)
        )
    except InputError as error:
        return error


def offer_archive(collection: Collection) -> None:
    st.download_button(
        "Download the pictures",
        partial(archive_bytes, collection),
        ARCHIVE_NAME,
        "application/zip",
        help="A folder for each class, at up to 64 pixels. Upload it again to go on another day.",
        icon=":material/download:",
        on_click="ignore",
    )


def show_receipt(place: int) -> None:
    receipt = own_state().receipt
    if not receipt or receipt.place != place:
        return
    if receipt.problem:
        show_error(receipt.problem)
    if receipt.text:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(receipt.text)
            if own_state().undo:
                st.button("Undo", icon=":material/undo:", on_click=own_state().restore)
    lines = [f"{name}: {reason}" for name, reason in receipt.skipped]
    show_reasons("file", "left out", lines, ":material/error:")

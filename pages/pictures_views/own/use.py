"""Use it: classify new pictures, take the model away, and load one back."""

from functools import partial
from statistics import fmean

import streamlit as st

from thetalab.core.jobs import finish
from thetalab.core.model import Model, model_bytes
from thetalab.core.pictures.picture_set import as_image
from thetalab.core.pictures.predicting import UNFAMILIAR, Answers, classify, load_picture_model
from thetalab.core.pictures.predicting.report import report, report_csv
from thetalab.core.pictures.preparation import preparation_of
from thetalab.core.pictures.reading import SmallPicture
from thetalab.core.pictures.reading.shrinking import BLANK
from thetalab.core.wording import listed, quoted
from thetalab.labs.panels.inputs import notice
from thetalab.labs.panels.layout import Panel, column, paragraph
from thetalab.labs.pictures.stages import percent
from thetalab.pages.pictures_views.state import PicturesState
from thetalab.pages.ui.camera import show_camera
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.findings import warn_of
from thetalab.pages.ui.gallery import Tile, show_gallery
from thetalab.pages.ui.jobs import forget_job, run_job
from thetalab.pages.ui.live import show as show_panels
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import plain, prose
from thetalab.pages.ui.uploader import forget_upload, upload_more, upload_one

from .answer import explained
from .collection import counted, not_among
from .sources import (
    SOURCES,
    from_camera,
    from_pad,
    receive_upload,
    show_pad,
    show_receipt,
)
from .state import NEW, bring, own_state
from .trained import current


def _onnx_bytes(model: Model) -> bytes:
    from thetalab.core.pictures.onnx_graph import onnx_bytes  # onnx is slow to import.

    return onnx_bytes(model)


FORMS = {
    ".npz": ("Model file", model_bytes, "To load back here, or for `thetalab classify --model`."),
    ".onnx": ("ONNX", _onnx_bytes, "For other languages and runtimes, with its preprocessing."),
}
_MODEL, _ANSWERS = "pictures:model", "pictures:answers"


def show(controls: Controls) -> None:
    name, model = state_of(PicturesState).loaded_model or ("", None)
    main, side = st.columns([3, 1], gap="medium")
    with main:
        with st.container():
            trained = None if model else current(controls)
            if model:
                _show_loaded(name)
        if model := model or (trained.model if trained else None):
            _show_classifying(model)
    with side:
        with st.container():
            if model:
                _show_model(model)
            if trained:
                warn_of(each for each in trained.findings if each.name == "Divergence")
        st.subheader("Load a model", anchor=False)
        upload_one(_MODEL, "A model file (.npz) that you saved", _load)


def _load(data: bytes, name: str) -> None:
    state_of(PicturesState).loaded_model = name, load_picture_model(data)


def unload_model() -> None:
    state_of(PicturesState).loaded_model = None
    forget_upload(_MODEL)


def _show_loaded(name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"These answers come from the model in {plain(name)}.")
        st.button("Use my trained network instead", icon=":material/undo:", on_click=unload_model)


def _show_model(model: Model) -> None:
    st.subheader("Download the model", anchor=False)
    st.markdown(f"It knows these classes: {prose(listed(model.classes, 10))}.")
    with st.container(horizontal=True):
        for suffix, (label, write, about) in FORMS.items():
            st.download_button(
                label,
                partial(write, model),
                f"pictures{suffix}",
                "application/octet-stream",
                help=about,
                icon=":material/download:",
                on_click="ignore",
            )


def _show_classifying(model: Model) -> None:
    # Not a setting, because no link should turn a camera on.
    state, key = own_state(), "pictures:trying"
    st.session_state[key] = state.trying
    st.segmented_control(
        "Show it a new picture",
        list(SOURCES),
        format_func=SOURCES.__getitem__,
        required=True,
        key=key,
        on_change=lambda: state.try_by(st.session_state[key]),
    )
    if state.trying == "upload":
        _show_uploads(model)
    else:
        st.fragment(_show_live)(model, state.trying)


def _show_live(model: Model, source: str) -> None:
    state, (given, answered) = own_state(), st.columns([2, 3])

    def look(frames: list[bytes]) -> None:
        state.frame = from_camera(frames[:1], "camera")

    with given:
        if source == "camera":
            show_camera("pictures:watching", look, watches=True)
        else:
            show_pad("pictures:trying:pad", NEW, "Draw something")
    shape, centre, _ = preparation_of(model)
    drawn = partial(from_pad, NEW, "drawing", shape.rows, fmean(centre))
    pictures = state.frame if source == "camera" else drawn()
    answer = _answer(model, finish(classify(model, pictures)), 0) if pictures else None
    with answered:
        show_panels(answer or paragraph("The answer will appear here.", "faint"), "pictures:live")


def _answer(model: Model, answers: Answers, row: int) -> Panel:
    """One line always heads it, so that a live answer does not jump."""
    probabilities = answers.probabilities[row]
    if answers.blank[row] or answers.unfamiliar[row]:
        verdict = notice(BLANK if answers.blank[row] else UNFAMILIAR, "warning")
    else:
        verdict = notice(f"It answers {quoted(model.classes[probabilities.argmax()])}.")
    return column(verdict, explained(model, answers.pixels[row], probabilities))


def _show_uploads(model: Model) -> None:
    state, (given, answered) = own_state(), st.columns([2, 3])
    with given:
        upload_more("pictures:new", "Pictures, or a zip of them", partial(bring, place=NEW))
        with st.container():
            show_receipt(NEW)
            if arrival := next((each for each in state.arriving if each.place == NEW), None):
                receive_upload(arrival, _keep)
    if not (pictures := state.new):
        return
    with answered:
        answers = run_job(_ANSWERS, model, lambda: classify(model, pictures))
    if not answers:
        return
    picked = state.picked.get(_ANSWERS, 0)
    with answered:
        st.text(answers.names[picked])
        show_panels(_answer(model, answers, picked), "pictures:answer")
    odd = answers.unfamiliar.sum()
    with st.container(horizontal=True, vertical_alignment="center"):
        unlike = f", of which {odd:,} unlike anything in training" if odd else ""
        st.markdown(f"**{counted(len(pictures), 'picture')}**{unlike}")
        st.download_button(
            "Answers as CSV",
            lambda: report_csv(model.classes, finish(report(model, pictures))).encode("utf-8-sig"),
            "answers.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
        st.button("Clear", type="tertiary", icon=":material/delete:", on_click=_replace, args=([],))
    tile, pick = partial(_tile, model, answers), partial(state.pick, _ANSWERS)
    rows = range(len(pictures))
    show_gallery(_ANSWERS, "New pictures", rows, tile, picked=picked, pick=pick, size=5.5)


def _tile(model: Model, answers: Answers, row: int) -> Tile:
    probabilities = answers.probabilities[row]
    answer, sureness = model.classes[probabilities.argmax()], percent(probabilities.max())
    lines = ("Unfamiliar", f"{answer}?") if answers.unfamiliar[row] else (answer, sureness)
    return Tile(as_image(answers.pixels[row]), f"{answers.names[row]}: {', '.join(lines)}", lines)


def _keep(_: int, pictures: list[SmallPicture]) -> dict[str, str]:
    _replace([*not_among(own_state().new, pictures), *own_state().new])
    return {}


def _replace(pictures: list[SmallPicture]) -> None:
    state = own_state()
    state.hold(new=pictures)
    state.receipt = None
    state.picked.pop(_ANSWERS, None)
    forget_job(_ANSWERS)

"""The models on offer: the two shipped ones, and one that the visitor trained or loaded."""

import streamlit as st

from core.errors import InputError
from core.model import Model
from core.scans.models import SHIPPED, load_scan_model, model_from_thetas, shipped_model
from core.scans.pickles import read_theta
from pages.ui.controls import Controls
from pages.ui.text import show_error

OWN = "admri_own_model"
TITLES = {"calibrated": "Calibrated", "classic": "Classic", "own": "Your model"}
MODEL_HELP = (
    "Calibrated is built for people it has never met, and its probabilities mean what they say. "
    "Classic is the tutorial's large network: sure of itself, and mostly remembering people."
)


def models() -> dict[str, Model]:
    shipped = {name: shipped_model(name) for name in SHIPPED}
    return shipped | ({"own": own} if (own := st.session_state.get(OWN)) else {})


def choose_model(controls: Controls) -> str:
    """Draws the choice and the loader, and returns a key of `models()`."""
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        titles = {name: TITLES[name] for name in models()}
        name = controls.choice("model", "Model", titles, "calibrated", "segments", help=MODEL_HELP)
        offer_loading(controls)
    return name


def offer_loading(controls: Controls) -> None:
    if controls.shows("load", "Load a model"):
        with st.popover("Load", icon=":material/upload_file:", help="Use your own thetas."):
            _loader(controls)


def _loader(controls: Controls) -> None:
    def load(*keys: str) -> None:
        st.session_state.pop("admri_model_error", None)
        files = [st.session_state[key] for key in keys]
        if not all(files):
            return
        data = [file.getvalue() for file in files]
        try:
            model = (
                model_from_thetas(*map(read_theta, data)) if data[1:] else load_scan_model(data[0])
            )
        except InputError as error:
            st.session_state["admri_model_error"] = str(error)
        else:
            st.session_state[OWN] = model
            controls.assign({"model": "own"})

    if error := st.session_state.get("admri_model_error"):
        show_error(error)
    key, theta_keys = "admri_model_file", ("admri_theta_1", "admri_theta_2")
    st.file_uploader("A Theta Lab model (.npz)", key=key, on_change=load, args=(key,))
    st.caption("Or the classic pair of pickles. They are read as data: nothing in them is run.")
    for number, key in enumerate(theta_keys, 1):
        st.file_uploader(f"`theta_{number}.pickle`", key=key, on_change=load, args=theta_keys)

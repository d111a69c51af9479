"""Sends panels to the browser, and brings its commands back."""

import json
import struct
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core.nn.arrays import Array

from .. import palette
from .panels import Panel

Actions = Mapping[str, Callable[[Any], None]]

WEB = Path(__file__).parent / "web"
SCRIPTS = ("dom", "paint", "plot", "diagram", "editors", "text", "transport", "board")


def _drawing_code() -> str:
    """The scripts as one module, after the two constants that they need."""
    constants = {
        "STYLE": (WEB / "board.css").read_text("utf-8"),
        "PALETTE": {"positive": palette.BLUE, "negative": palette.ORANGE},
    }
    lines = [f"const {name} = {json.dumps(value)}" for name, value in constants.items()]
    return "\n".join(lines + [(WEB / f"{name}.js").read_text("utf-8") for name in SCRIPTS])


# Streamlit sends a component's code along with its data. So the drawing code is one component,
# sent once, and each frame goes through a second one that is only a few lines long.
_kit = st.components.v2.component("live_kit", js=_drawing_code())
_frame = st.components.v2.component("live_frame", js=(WEB / "frame.js").read_text("utf-8"))


def show(panels: Panel, key: str, actions: Actions | None = None) -> None:
    """Draw panels. `actions` handles the commands that their buttons send."""
    with stage(key):
        send_frame(panels, key, actions or {})


def stage(key: str) -> Any:
    """A container in which frames can be drawn."""
    container = st.container(gap=None)
    with container:
        _kit(key=f"kit:{key}")
    return container


def send_frame(panels: Panel, key: str, actions: Actions, again: float | None = None) -> None:
    """With `again`, the browser asks for another frame that many seconds after it last asked."""
    frame_key, done_key = f"frame:{key}", f"done:{key}"

    def obey() -> None:
        # The browser repeats each command until a frame confirms it, so that none is lost.
        request = st.session_state[frame_key].get("request") or {}
        done = st.session_state.get(done_key, 0)
        commands = [command for command in request.get("commands", ()) if command["id"] > done]
        for command in commands:
            st.session_state[done_key] = command["id"]
            if command["name"] in actions:
                actions[command["name"]](command.get("value"))
        if commands:
            st.rerun()

    serial = st.session_state["frames"] = st.session_state.get("frames", 0) + 1
    done = st.session_state.get(done_key, 0)
    frame = {"panels": panels, "again": again, "done": done, "serial": serial}
    _frame(key=frame_key, data=pack(frame), on_request_change=obey)


def pack(frame: object) -> bytes:
    """The length of some JSON, that JSON, then the bytes of the arrays that it points to."""
    arrays = bytearray()

    def store(array: Array) -> dict[str, object]:
        values = array if array.dtype == np.int8 else array.astype("<f4")
        pointer = {"array": values.dtype.name, "at": len(arrays), "bytes": values.nbytes}
        arrays.extend(values.tobytes())
        return pointer

    with np.errstate(over="ignore"):
        text = json.dumps(frame, default=store, separators=(",", ":")).encode()
    return struct.pack("<I", len(text)) + text + arrays

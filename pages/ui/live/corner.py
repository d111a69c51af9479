"""A Save button for what Streamlit draws. See web/saving/corners.js."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from thetalab.labs.panels.layout import Panel

from .board import show


def saving(corner: Panel, key: str) -> DeltaGenerator:
    """A container with the button over its top right corner."""
    with (container := st.container(gap=None)):
        show(corner, key=f"{key}:save")
    return container


def saving_images(title: str, key: str, caption: str = "") -> DeltaGenerator:
    """The images that are drawn in this container save as one, with their captions."""
    return saving({"kind": "images", "title": title, "caption": caption}, key)


def saving_as(panel: Panel, key: str) -> DeltaGenerator:
    """What is drawn in this container saves as that plot or table."""
    words = {"title": panel["title"], "caption": panel.get("caption", "")}
    return saving({"kind": "stand-in", "panel": panel, **words}, key)

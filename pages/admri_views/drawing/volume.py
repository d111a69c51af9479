"""What was done with a scanner's volume: which series was taken, and where its brain was found."""

import streamlit as st

from thetalab.core.scans.scan_set import VolumeRecord
from thetalab.pages.ui.live.corner import saving_images
from thetalab.pages.ui.text import prose

from .pictures import show_scan, with_outline

_JUDGE = (
    "**Check the outline.** It should follow the brain's edge. If it takes in scalp or eyes, or "
    "cuts off brain, disregard the answer."
)
_REFUSED = "**The outline** shows what was taken for the brain."


def show_volume(record: VolumeRecord, answered: bool, key: str) -> None:
    if record.outlines:
        st.markdown(_JUDGE if answered else _REFUSED)
        pictures = saving_images("The brain's outline", f"{key}:outlines")
        with pictures.grid(len(record.outlines), min_column_width=85):
            for caption, pixels, brain in record.outlines:
                show_scan(with_outline(pixels, brain), caption, framed=True)
    if record.notes:
        first, *others = map(prose, record.notes)
        st.markdown("\n".join([first, *(f"- {note}" for note in others)]))

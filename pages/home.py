"""What Theta Lab is, its lessons, and the ways in."""

import streamlit as st

from thetalab.core.lessons import CAUTION, INTRODUCTION, WORKBENCHES
from thetalab.core.lessons.lesson import Lesson
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.shell.header import header
from thetalab.pages.ui.shell.lesson import current_shelf, page_link
from thetalab.pages.ui.text import prose


def show_card(lesson: Lesson, badge: str, label: str) -> None:
    with st.container(border=True, gap="xxsmall", height="stretch"):
        st.markdown(f"{badge} **{prose(lesson.title)}**  \n{prose(lesson.summary)}")
        page = lesson.steps[0].page
        page_link(page, label, icon=":material/play_circle:", query_params=lesson.link)


with header(Controls("home"), "Theta Lab"):
    pass
st.markdown(INTRODUCTION)

course = current_shelf().course
if course.teachers:
    st.header("Your course", anchor=False)
    with st.grid(3, min_column_width=260):
        for lesson in course.teachers:
            show_card(lesson, "", f"Start {prose(lesson.title)}")

st.header("Start with a five-minute lesson", anchor=False)
with st.grid(4, min_column_width=240):
    for number, lesson in enumerate(course.bundled, start=1):
        show_card(lesson, f":blue-badge[{number}]", f"Start lesson {number}")

st.header("Or explore", anchor=False)
with st.grid(len(WORKBENCHES), min_column_width=200):
    for page, (title, summary) in WORKBENCHES.items():
        with st.container(border=True, gap="xxsmall", height="stretch"):
            st.markdown(f"**{title}**  \n{summary}")
            page_link(page, "Open", icon=":material/arrow_forward:")
st.caption(CAUTION)

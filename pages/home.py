"""What Theta Lab is, its lessons, and the ways in."""

import streamlit as st

from thetalab.core.lessons import CAUTION, INTRODUCTION, MOTTO, WORKBENCHES
from thetalab.pages.home_views.markup import STYLE, film, lesson_face, workbench_face
from thetalab.pages.home_views.served import PICTURES
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.shell.header import header
from thetalab.pages.ui.shell.lesson import current_shelf, page_link
from thetalab.pages.ui.text import prose

OWN_DATA = {
    "trainer": ("Your own table", ":material/table:"),
    "pictures": ("Your own pictures", ":material/add_photo_alternate:"),
}


def show_card(key: str, face: str, page: str, label: str, link: dict[str, str] | None) -> None:
    with st.container(key=f"home-card-{key}", gap=None, height="stretch"):
        st.html(face)
        page_link(page, label, query_params=link)


st.html(STYLE)
with header(Controls("home"), "Theta Lab"):
    pass

with st.container(key="home-banner"):
    with st.container(key="home-welcome", gap="xsmall"):
        st.html(f'<p class="motto">{MOTTO}</p>')
        st.markdown(INTRODUCTION)
        with st.container(horizontal=True, gap="xsmall"):
            for page, (label, icon) in OWN_DATA.items():
                page_link(page, label, icon=icon, query_params={"view": "data"})
    st.html(film(PICTURES.address))

course = current_shelf().course
if course.teachers:
    st.header("Your course", anchor=False)
    with st.container(key="home-cards-course"):
        for number, lesson in enumerate(course.teachers):
            face, page = lesson_face(PICTURES.address, lesson, bundled=False), lesson.steps[0].page
            show_card(f"course-{number}", face, page, f"Start {prose(lesson.title)}", lesson.link)

st.header("Start with a five-minute lesson", anchor=False)
with st.container(key="home-cards-lessons"):
    for number, lesson in enumerate(course.bundled, start=1):
        face, page = lesson_face(PICTURES.address, lesson), lesson.steps[0].page
        show_card(f"lesson-{number}", face, page, f"Start lesson {number}", lesson.link)

st.header("Or explore", anchor=False)
with st.container(key="home-cards-workbenches"):
    for page, (title, _) in WORKBENCHES.items():
        show_card(page, workbench_face(PICTURES.address, page), page, f"Open {title}", None)
st.caption(CAUTION)

"""Theta Lab's navigation and page shell. Start it with `thetalab` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from thetalab.core.errors import FAULT
from thetalab.pages.home_views.served import PICTURES
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.keeping import KEY, resume_work, show_loss
from thetalab.pages.ui.live.board import WEB
from thetalab.pages.ui.shell.lesson import follow_lesson
from thetalab.pages.ui.state import ShellState, state_of
from thetalab.server.frames import FRAMES
from thetalab.server.hosting import housekeeping
from thetalab.server.uploads import UploadLimit
from thetalab.server.visitors import Admission

PAGES = Path(__file__).parent / "pages"
LOGO = (PAGES / "ui" / "shell" / "logo.svg").read_text("utf-8")
STYLE = (PAGES / "ui" / "shell" / "style.css").read_text("utf-8")
TITLES = {
    "home": ("Home", "home"),
    "gates": ("Logic gates", "toggle_on"),
    "playground": ("Playground", "scatter_plot"),
    "trainer": ("Breast cancer", "model_training"),
    "pictures": ("Pictures", "draw"),
    "admri": ("Alzheimer MRI", "neurology"),
    "work": ("My work", "folder_open"),
}


def main() -> None:
    # Before navigation, or the browser fetches each page's icon from a font service for its tab.
    st.set_page_config(page_icon=LOGO, layout="wide")
    pages = [
        st.Page(PAGES / f"{name}.py", title=title, icon=f":material/{icon}:")
        for name, (title, icon) in TITLES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(f"{page.title} · Theta Lab")
    st.logo(LOGO)
    st.html(f"<style>.st-key-{KEY} {{ display: none }} {STYLE}</style>")
    if not resume_work():
        return
    shell = state_of(ShellState)
    shell.open(name := page.url_path or "home")
    follow_lesson(Controls(name))
    text_size = "clamp(18px, 2.1vh, 28px)" if shell.presenting else "15px"
    st.html(f"<style>html:root {{ font-size: {text_size} }}</style>")
    show_loss()
    page.run()


def show_fault(error: Exception) -> bool:
    """In place of Streamlit's own notice, which sends the visitor to a cloud console."""
    st.container(key="fault").error(FAULT, icon=":material/error:")
    return True


app = st.App(
    main,
    routes=[FRAMES, WEB.route, PICTURES.route],
    lifespan=housekeeping,
    middleware=[Middleware(Admission), Middleware(UploadLimit)],
    on_script_error=show_fault,
)

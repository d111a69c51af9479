"""What the banner and the cards show. Each host adds its own links, and says where pictures are."""

from html import escape
from pathlib import Path

from thetalab.core.lessons import WORKBENCHES
from thetalab.core.lessons.lesson import Lesson

STYLE = Path(__file__).with_name("home.css")
PICTURE_FOLDER = Path(__file__).with_name("pictures")
FILM = "A real network learning to tell two spirals apart. Each small square is a unit."


def film(address: str) -> str:
    """The moving picture lies over its last frame. Being lazy, it is not fetched while hidden."""
    return f"""<figure class="film">
      <img src="{address}/learnt.webp" alt="" loading="lazy">
      <img src="{address}/learning.avif" alt="" loading="lazy" class="moving">
      <figcaption><span>{FILM}</span><label><input type="checkbox">Still</label></figcaption>
    </figure>"""


def lesson_face(address: str, lesson: Lesson, bundled: bool = True) -> str:
    """A teacher's lesson has the picture of the page that it opens on."""
    picture = f"lesson-{lesson.name}" if bundled else lesson.steps[0].page
    words = f"<strong>{escape(lesson.title)}</strong>{escape(lesson.summary)}"
    return f'<div class="lesson-face">{_image(address, picture)}<p>{words}</p></div>'


def workbench_face(address: str, page: str) -> str:
    title, summary = WORKBENCHES[page]
    words = f"<strong>{title}</strong>{summary}"
    return f'<div class="workbench-face">{_image(address, page)}<p>{words}</p></div>'


def _image(address: str, name: str) -> str:
    return f'<img src="{address}/{name}.webp" alt="" loading="lazy">'

"""Results: the test score beside guessing, what went wrong, and the pictures behind each count."""

from functools import partial

import numpy as np
import streamlit as st

from thetalab.core.notebooks.writing import picture_notebook
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import as_image
from thetalab.core.pictures.training.run import PictureScores
from thetalab.core.wording import percent
from thetalab.pages.pictures_views.report import MOST_CLASSES_DRAWN, picture_report
from thetalab.pages.ui.confusion import confusion_table
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.findings import warn_of
from thetalab.pages.ui.gallery import Tile, show_gallery
from thetalab.pages.ui.live import show as show_panels
from thetalab.pages.ui.notebooks import notebook_button
from thetalab.pages.ui.report import report_button
from thetalab.pages.ui.text import plain

from .answer import explained
from .archive import ARCHIVE_NAME
from .collection import counted
from .sources import offer_archive
from .state import own_state
from .trained import Trained, current
from .use import unload_model

MOST_CLASSES_BESIDE = 10  # A larger matrix needs the whole width.


def show(controls: Controls) -> None:
    if not (trained := current(controls)):
        return
    test, classes = trained.test, trained.model.classes
    _show_figures(controls, trained)
    with st.container():
        warn_of(trained.findings)
    beside, cell = len(classes) <= MOST_CLASSES_BESIDE, None
    matrix, pictures = st.columns(2, gap="medium") if beside else (st.container(), st.container())
    with matrix:
        if len(classes) <= MOST_CLASSES_DRAWN:
            st.markdown("**Confusion matrix.** Press a count to see its pictures.")
            key = f"pictures:confusion:{hash(classes)}"
            cell = confusion_table(
                test.confusion, classes, key=key, caption="Test pictures", selectable=True
            )
        else:
            st.caption(f"A confusion matrix is drawn for up to {MOST_CLASSES_DRAWN} classes.")
    with pictures:
        title, places = _chosen(test, classes, cell)
        st.markdown(title)
        if places:
            _show_pictures(trained, places)
    with st.container(horizontal=True):
        _offer_files(trained)


def _offer_files(trained: Trained) -> None:
    run, state = trained.run, own_state()
    report_button(partial(picture_report, run, trained.test, trained.findings), "pictures")
    if run.pictures is digits():
        notebook_button(partial(picture_notebook, run))
    elif state.trained == state.collection.contents:
        notebook_button(partial(picture_notebook, run, ARCHIVE_NAME))
        offer_archive(state.collection)
        st.caption(
            "The notebook reads the pictures from this zip. It looks for copies and splits them "
            "afresh, so its score can differ."
        )


def _show_figures(controls: Controls, trained: Trained) -> None:
    test, (low, high) = trained.test, trained.test.interval
    count, groups = len(test.rows), len(np.unique(test.groups))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        figures = {
            "Test accuracy": (percent(test.accuracy), "The network never learnt from these."),
            "95% interval": (
                f"{percent(low)} to {percent(high)}",
                "Where the accuracy on many more pictures like these is likely to lie.",
            ),
            "Guessing": (percent(test.guessing), "Always answering with the commonest class."),
        }
        for name, (value, about) in figures.items():
            st.metric(name, value, help=about, width="content")
        st.button("Try it", type="primary", on_click=_try, args=(controls,))
    text = f"{count - len(test.mistakes):,} of {count:,} test pictures right."
    if groups < count:
        text += (
            f" They come from {counted(groups, 'group')}, none of which was used in training. A "
            "group is a take, or a picture with its copies. The interval allows for this."
        )
    st.caption(text)


def _try(controls: Controls) -> None:
    unload_model()  # Otherwise it would answer in place of the network that was scored.
    controls.assign({"view": "use"})


def _chosen(
    test: PictureScores, classes: tuple[str, ...], cell: tuple[int, int] | None
) -> tuple[str, list[int]]:
    """A title, and the places in `test` of the pictures to show."""
    doubts = np.argsort(test.probabilities[np.arange(len(test.rows)), test.labels], kind="stable")
    if cell:
        true, answer = cell
        places = doubts[(test.labels[doubts] == true) & (test.predicted[doubts] == answer)]
        which = f"of {plain(classes[true])} that it calls {plain(classes[answer])}"
        return f"**{counted(len(places), 'picture')}** {which}", places.tolist()
    if count := len(test.mistakes):
        return (
            f"**{counted(count, 'mistake')}**, the worst first: true class → answer",
            test.mistakes.tolist(),
        )
    return "**No mistakes.** It is least sure of the first of these.", doubts.tolist()


def _show_pictures(trained: Trained, places: list[int]) -> None:
    test, pictures, state = trained.test, trained.run.pictures, own_state()
    key, classes = "pictures:mistakes", pictures.classes

    def tile(place: int) -> Tile:
        row, true = test.rows[place], classes[test.labels[place]]
        answer = classes[test.predicted[place]]
        about = f"{pictures.names[row]}: {true}, called {answer}"
        return Tile(as_image(pictures.pixels[row]), about, (true, f"→ {answer}"))

    picked = state.picked[key] if state.picked.get(key) in places else places[0]
    pick = partial(state.pick, key)
    show_gallery(key, "Test pictures", places, tile, picked=picked, pick=pick, size=4.6, at_once=12)
    row = test.rows[picked]
    with st.container(border=True):
        true, name = plain(classes[test.labels[picked]]), plain(pictures.names[row])
        st.markdown(f"True class: {true}. Picture: {name}.")
        answer = explained(trained.model, pictures.pixels[row], test.probabilities[picked])
        show_panels(answer, "pictures:mistake")

"""Getting scans: uploads, and the labelled set that evaluate, leakage and train work on."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.limits import is_guest
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.predicting.classify import count_subjects
from thetalab.core.scans.reading.download import cache_file, download
from thetalab.core.scans.scan_set import ScanSet
from thetalab.pages.ui.findings import show_reasons
from thetalab.pages.ui.jobs import forget_job, run_job
from thetalab.pages.ui.text import show_error
from thetalab.pages.ui.uploader import NamedFiles, upload_many

from .state import mri_state

_FORMATS = (
    "Slices as JPEG, PNG, TIFF, BMP, GIF, WebP, AVIF or DICOM. Whole T1 heads as a DICOM "
    "series, NIfTI, MGZ, or Analyze's .hdr and .img together. Also a zip or folder of these, or a "
    "classic pickle. Files stay in memory, and only you can see them."
)
_SOURCES = {"upload": "your upload", "classify": "the Classify view", "public": "the public set"}
_LAYOUT = (
    "Upload a zip or folder with one folder for each class, such as Kaggle's "
    "*Alzheimer's Dataset (4 class of Images)*, or a classic data-set pickle."
)
_OTHER_CLASSES = (
    "These folders are not the four classes of dementia, which are all that this page trains on. "
    "The Pictures page trains on any classes, and also keeps one person's slices together."
)


def upload_scans(label: str, files: NamedFiles, receive: Callable[[NamedFiles], None]) -> None:
    upload_many(f"admri:{label}", label, files, receive, _FORMATS)


def scans_to_classify() -> ScanSet | None:
    files, heads = mri_state().to_classify, mri_state().heads_to_classify
    return run_job("admri_scans", files, partial(read_scans, files, heads=heads))


def show_problems(scans: ScanSet) -> None:
    lines = [f"{name}: {reason}" for name, reason, _ in scans.problems]
    show_reasons("file", "could not be read", lines, ":material/error:")


def sources() -> list[str]:
    """The sets that are to hand, with the one in use first."""
    state = mri_state()
    to_hand = {
        "upload": bool(state.labelled),
        "public": cache_file().is_file(),
        "classify": bool(state.to_classify) and state.classify_offered,
    }
    found = [name for name, there in to_hand.items() if there]
    return sorted(found, key=lambda name: name != state.source)


def labelled_scans() -> ScanSet | None:
    """The set that the visitor uploaded or chose. Draws whatever is needed to get one.

    The same object comes back on every run, so it can be part of a job's identity.
    """
    state, picker = mri_state(), st.container()
    scans, labelled, title = _read(), None, "Load labelled scans"
    if scans is not None and (labelled := run_job("admri_labelled", scans, partial(_label, scans))):
        title = _describe(scans, labelled)
    with picker:
        _choose_source()
    with picker.expander(title, expanded=labelled is None, icon=":material/folder_open:"):
        own, public = st.columns([3, 2], gap="large")
        with own:
            st.caption(_LAYOUT)
            upload_scans("Labelled scans", state.labelled, state.use_labelled)
        with public:
            _offer_download()
    if scans is not None:
        show_problems(scans)
    return labelled


def scans_to_train_on() -> ScanSet | None:
    """Like `labelled_scans`, but other classes than the four are sent on to the Pictures page."""
    scans = labelled_scans()
    if scans is None or scans.classes == CLASSES:
        return scans
    st.info(_OTHER_CLASSES, icon=":material/image:")
    if st.button("Take them to Pictures", type="primary", icon=":material/arrow_forward:"):
        _send_to_pictures()
    return None


def _send_to_pictures() -> None:
    from thetalab.pages.pictures_views.own.state import bring  # The first view need not wait.

    state = mri_state()
    try:
        bring(state.to_classify if sources()[0] == "classify" else state.labelled)
    except InputError as error:
        show_error(error)
    else:
        st.switch_page(Path(__file__).parents[2] / "pictures.py", query_params={"view": "data"})


def _describe(scans: ScanSet, labelled: ScanSet) -> str:
    count = count_subjects(labelled)
    slices = f" ({len(labelled):,} slices)" if count != len(labelled) else ""
    title = f"Data: {count:,} scan{'' if count == 1 else 's'}{slices} from {_SOURCES[sources()[0]]}"
    left_out = count_subjects(scans) - count
    return f"{title}, leaving out {left_out:,} with no class" if left_out else title


def _choose_source() -> None:
    box, to_hand = st.container(), sources()
    if len(to_hand) > 1:
        key = f"admri:source:{to_hand[0]}"
        box.segmented_control(
            "Use the scans from",
            [name for name in _SOURCES if name in to_hand],
            default=to_hand[0],
            required=True,
            format_func=_SOURCES.__getitem__,
            key=key,
            on_change=lambda: mri_state().use_source(st.session_state[key]),
            wrap=True,
        )


def _read() -> ScanSet | None:
    match sources()[:1]:
        case ["classify"]:
            return scans_to_classify()
        case ["upload"]:
            files, heads = mri_state().labelled, mri_state().labelled_heads
            return run_job("admri_upload", files, partial(read_scans, files, heads=heads))
        case ["public"]:
            public = cache_file()
            work = partial(read_scans, [public])
            return run_job("admri_public", public.stat().st_mtime_ns, work, shared=True)
    return None


def _label(scans: ScanSet) -> Generator[Step, None, ScanSet]:
    yield Step(0, "Finding the classes")
    return scans.labelled()


def _offer_download() -> None:
    state = mri_state()
    st.caption("The public set has 6,400 slices of 200 people (Kaggle, ODbL 1.0; 37 MB).")
    if cache_file().is_file():
        st.caption("It is on this computer.")
    elif is_guest():
        st.caption("Your teacher can add it for everyone by running `thetalab download`.")
    else:
        if st.button("Download the public set", icon=":material/download:"):
            forget_job("admri_download")
            state.downloading = True
        if not state.downloading:
            return
        if run_job("admri_download", 0, download, discard=_end_download) is not None:
            _end_download()
            st.rerun()


def _end_download() -> None:
    mri_state().downloading = False

"""The leakage lesson: the same network under two splits, trained live."""

from functools import partial

import streamlit as st

from thetalab.core.scans.people.grouping import People
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.scans.training.leakage import Leakage, SplitResult, leakage_lesson
from thetalab.pages.ui.confusion import confusion_table
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import job_failed, run_job
from thetalab.pages.ui.live.corner import saving_images

from .drawing.held_out import show_headline
from .drawing.pictures import show_scan
from .kept.data import scans_to_train_on
from .kept.people import offer_people_table, people_of
from .kept.state import mri_state

_QUESTION = (
    "One network is trained twice. The first time, a random fifth of the **slices** is held out "
    "to test it. The second time, a fifth of the **people**. Which score will be higher, "
    "and by how much?"
)


def show(controls: Controls) -> None:
    scans = scans_to_train_on()
    started = scans is not None and mri_state().leakage_started
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Another test slice" if started else "Train both ways",
            type="secondary" if started else "primary",
            icon=":material/shuffle:" if started else ":material/play_arrow:",
            disabled=scans is None,
            on_click=_start_or_show_another,
        )
        tip = "Gives people labels at random, so that there is nothing true left to learn."
        random_labels = controls.toggle("random", "Random labels", help=tip)
        offer_people_table(controls)
        with st.popover("Seed", icon=":material/casino:"):
            seed = controls.number("seed", "Seed", 0, 999_999, 0, help="Decides both splits.")
    if scans is None or not started:
        st.markdown(_QUESTION)
    elif people := people_of(scans):
        work = partial(leakage_lesson, scans, people, random_labels, seed)
        identity = scans, people, random_labels, seed
        if lesson := run_job("admri_leakage", identity, work, heavy=True, discard=_discard):
            _show_lesson(lesson, scans, people, random_labels)
        elif not job_failed("admri_leakage"):
            st.caption("This pauses while you are in another view.")


def _discard() -> None:
    mri_state().leakage_started = False


def _start_or_show_another() -> None:
    state = mri_state()
    if state.leakage_started:
        state.leakage_example += 1
    state.leakage_started = True


def _show_lesson(lesson: Leakage, scans: ScanSet, people: People, random_labels: bool) -> None:
    honest = "Split by look-alike group" if people.doubt else "Split by person"
    trials = {"Slices split at random": lesson.by_slice, honest: lesson.by_person}
    for column, (title, trial) in zip(st.columns(2, gap="large"), trials.items(), strict=True):
        with column:
            if trial is None:
                st.info("There are too few groups to hold any out.", icon=":material/block:")
                continue
            show_headline(title, trial.confusion)
            with st.container(horizontal=True):
                with st.container(width=360):
                    confusion_table(
                        trial.confusion, scans.classes, key=title, per_class=False, caption=title
                    )
                with st.container(width=200):
                    _show_neighbour(title, trial, scans, people)
    if lesson.by_person and not people.doubt:
        st.markdown(_moral(lesson.by_slice, lesson.by_person, people, random_labels))


def _show_neighbour(split: str, trial: SplitResult, scans: ScanSet, people: People) -> None:
    place = mri_state().leakage_example % len(trial.neighbours)
    test, train, likeness = trial.neighbours[place]
    pair = saving_images(f"{split}: the nearest training slice", f"{split}:nearest")
    with pair.container(horizontal=True, gap="xsmall"):
        for row, title in ((test, "Test slice"), (train, "Nearest")):
            with st.container(width=96):
                show_scan(scans.plain[row] if scans.refusals[row] else scans.aligned[row], title)
    owner = "group" if people.doubt else "person"
    whose = f"the same {owner}" if people.ids[test] == people.ids[train] else f"another {owner}"
    st.markdown(f"The nearest training slice is from **{whose}** (correlation {likeness:.2f}).")


def _moral(leaky: SplitResult, honest: SplitResult, people: People, random_labels: bool) -> str:
    count = f"These {len(people.ids):,} slices come from {people.groups:,} people."
    if leaky.accuracy - honest.accuracy < 0.1:
        return f"{count} The two scores are close, so recognising people did not help much here."
    if random_labels:
        return (
            f"{count} The labels now mean nothing, yet the random split still scores "
            f"{leaky.accuracy:.0%}: it measures **memory of people**, not knowledge of disease."
        )
    return (
        f"{count} A random split puts each person on both sides, so the network only has to "
        "**recognise them**. Turn on *Random labels* to see whether the disease matters at all."
    )

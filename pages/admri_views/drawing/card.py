"""One scan or one person's slices: its standing, the pictures and every model's outputs."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from thetalab.core.scans.people.fingerprints import Overlap
from thetalab.core.scans.predicting.classify import Answer, Classified, Subject
from thetalab.core.scans.predicting.explain import heat_map, network_view
from thetalab.core.scans.preparing.reference import NOT_A_SCAN, shipped_reference
from thetalab.labs.panels.layout import table
from thetalab.labs.panels.palette import BLUE, GREY
from thetalab.pages.admri_views.kept.models import TITLES
from thetalab.pages.ui.heat import with_heat
from thetalab.pages.ui.live.corner import saving_as, saving_images
from thetalab.pages.ui.shell.lesson import page_link
from thetalab.pages.ui.text import plain, prose

from .pictures import show_scan
from .strip import about_the_dots, show_strip
from .volume import show_volume

EXPECTED = (
    "The models know one kind of picture: a T1 MRI slice seen from above, at the level of the "
    "ventricles, with the skull removed. Such slices can be cut from a T1 volume of a whole head. "
    "The second picture is their average."
)
_ONE_SLICE = " That is an average over their slices: a single slice varies more."
_SAVED = "Not for clinical use"
_SEEN = {
    Overlap.SAME_SLICE: "This slice was in the training data",
    Overlap.SAME_PERSON: "Other slices of this person were in the training data",
}


@st.fragment
def show_card(
    subject: Subject, results: Mapping[str, Classified], chosen: str, key: str, note: str = ""
) -> None:
    """`results` has each model's work on the same scans. The `chosen` one gives the headline."""
    result = results[chosen]
    answer = result.answer(subject.rows)
    standing = result.standing(answer) if answer else None
    with st.container(border=True):
        lead = standing or answer
        st.subheader(prose(lead.headline) if lead else ":material/block: Refused", anchor=False)
        st.caption(note or plain(subject.name))
        if standing:
            show_strip(standing, key)
            alone = len(subject.rows) == 1 and standing.cohort.members == "people"
            st.caption(prose(about_the_dots(standing)) + (_ONE_SLICE if alone else ""))
        if answer and (caution := result.caution(subject.rows)):
            st.warning(caution, icon=":material/warning:")
        pictures, numbers = st.columns([3, 2], gap="medium")
        with pictures:
            row = _show_pictures(result, subject, answer, key)
        with numbers:
            if answer is None:
                _show_refusal(result.scans.refusals[subject.rows[0]])
            else:
                if standing:
                    st.markdown(f"**{prose(answer.headline)}**")
                _show_outputs(subject, results, chosen, answer, key)
        if record := result.scans.volume_record(row):
            show_volume(record, answer is not None, key)


def _show_refusal(reason: str) -> None:
    st.markdown(f"**{prose(reason.removesuffix(NOT_A_SCAN).strip())}**\n\n{EXPECTED}")
    if reason.endswith(NOT_A_SCAN):
        label, view = "Other kinds go to Pictures", {"view": "data"}
        page_link("pictures", label, icon=":material/arrow_forward:", query_params=view)


def _show_pictures(result: Classified, subject: Subject, answer: Answer | None, key: str) -> int:
    """Returns the row of the slice on show."""
    grid = saving_images("A scan", f"{key}:pictures", _SAVED).grid(3, min_column_width=60)
    scans, row = result.scans, subject.rows[0]
    if (count := len(subject.rows)) > 1:
        label = f"Step through the {count:,} slices"
        row = subject.rows[st.slider(label, 1, count, (count + 1) // 2, key=f"{key}:{count}") - 1]
        alone = result.answer([row])
        verdict = alone.headline if alone else f"Left out. {scans.refusals[row]}"
        st.caption(f"{plain(scans.names[row].rpartition('/')[2])} {prose(verdict)}")
    with grid:
        if (preview := scans.previews[row]) is not None:
            show_scan(preview, "The scan", framed=True)
        else:
            show_scan(scans.plain[row], "The scan (a small copy)", framed=True)
        if answer is None or not result.answered[row]:
            show_scan(shipped_reference().template, "What is expected")
            return row
        one = scans.take([row])
        seen = network_view(result.model, one)[0]
        heat = heat_map(result.model, one, 0, answer.classes.index(answer.label))
        show_scan(seen, "What the network sees", framed=True)
        show_scan(with_heat(seen, heat), "What pushed it", framed=True)
    done = ", ".join((*scans.steps[row], "matched to the template's size and brightness"))
    st.caption(f"Blue pushed towards {prose(answer.label)}, orange away. Preparation: {done}.")
    return row


def _show_outputs(
    subject: Subject, results: Mapping[str, Classified], chosen: str, answer: Answer, key: str
) -> None:
    answers = {name: result.answer(subject.rows) for name, result in results.items()}
    alike = {name: a for name, a in answers.items() if a and a.classes == answer.classes}
    outputs = _outputs(alike, chosen)
    rows = [[name, *(f"{value:.0%}" for value in values)] for name, values in outputs]
    saved = table("The models' outputs", ["Class", *(TITLES[name] for name in alike)], rows)
    saving_as(saved | {"caption": _SAVED}, f"{key}:outputs").html(
        _bars(outputs, list(alike), chosen, len(answer.classes))
    )
    if any(results[name].model.preprocessing["raw_outputs"] for name in alike):
        st.caption("Your thetas' four sigmoid outputs need not add up to 100%.")
    if len(subject.rows) > 1:
        st.caption(f"The average of {answer.slices:,} of {len(subject.rows):,} slices.")
    notes = [
        f"{text} ({', '.join(titles)})."
        for kind, text in _SEEN.items()
        if (titles := [TITLES[n] for n, r in results.items() if r.overlap(subject.rows) == kind])
    ]
    if notes:
        st.warning(" ".join([*notes, "So this is no fair test."]), icon=":material/history:")


def _outputs(answers: Mapping[str, Answer], chosen: str) -> list[tuple[str, list[float]]]:
    """Each class with every model's output, and then any total."""
    lead = answers[chosen]
    outputs = [
        (title, [answer.outputs[index] for answer in answers.values()])
        for index, title in enumerate(lead.classes)
    ]
    totals = [answer.any_dementia or 0 for answer in answers.values()]
    return outputs + [("any dementia", totals)] * (lead.any_dementia is not None)


def _bars(
    outputs: list[tuple[str, list[float]]], models: list[str], chosen: str, classes: int
) -> str:
    """A table with a row for each class and a column for each model."""

    def line(title: str, values: list[float], style: str) -> str:
        cells = "".join(
            f'<td style="padding:.25rem .4rem">{value:.0%}<div style="height:.35rem;'
            f"border-radius:.2rem;width:{value:.1%};min-width:2px;"
            f'background:{BLUE if name == chosen else GREY}"></div></td>'
            for name, value in zip(models, values, strict=True)
        )
        head = f'<th scope="row" style="font-weight:inherit;text-align:left">{escape(title)}</th>'
        return f'<tr style="{style}">{head}{cells}</tr>'

    total = f"font-weight:600;border-top:1px solid {GREY}"
    lines = [line(*row, total * (at == classes)) for at, row in enumerate(outputs)]
    heads = "".join(
        f'<th scope="col" style="padding-left:.4rem;text-align:left">{TITLES[name]}</th>'
        for name in models
    )
    return (
        '<table style="width:calc(100% - 1.4rem);table-layout:fixed;border-collapse:collapse">'
        '<tr style="font-size:.85rem">'
        f'<th scope="col" style="width:6.6rem;text-align:left">Class</th>{heads}</tr>'
        f"{''.join(lines)}</table>"
    )

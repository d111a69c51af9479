"""Upload a table, choose its target, and look at each column."""

import numpy as np
import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.tables import Dataset, Recipe, Table, read_table
from thetalab.core.tables.overview import kind_of
from thetalab.core.tables.preparing import roles
from thetalab.core.tables.preparing.encoding import describe
from thetalab.core.tables.preparing.preprocessing import Feature
from thetalab.core.tables.reading.wisconsin import CREDIT
from thetalab.core.tables.saved_work import TableFile
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import plain, prose, show_error
from thetalab.pages.ui.uploader import upload_one

from . import column_plots
from .shared.desks import TABLE_UPLOAD, TrainerState, turn_to, use_table
from .shared.fairness import show_give_aways
from .shared.open_table import ColumnChoices, OpenTable
from .shared.state import encoded_parts
from .shared.widgets import MOST_ROWS, NamedCells, cells_of, following, show_rows

_AUTOMATIC = -1


def show_picker(
    opened: OpenTable, choices: ColumnChoices, dataset: Dataset | InputError | None
) -> None:
    """The narrow column."""
    controls = opened.controls
    upload_one(
        TABLE_UPLOAD,
        "Your own table",
        lambda data, name: use_table(read_table(data, name), TableFile(name, data)),
        help="CSV, TSV, xlsx, ods or ARFF, with a row for each case and a column to predict. "
        "It stays in memory, and nobody else can see it.",
    )
    if opened.is_private:
        st.button(
            "Back to breast cancer",
            help="Your table, its runs and its model are kept.",
            icon=":material/undo:",
            on_click=turn_to,
            args=(False,),
        )
    if opened.upload:
        _target_controls(opened, choices)
    if isinstance(dataset, Dataset) and dataset.classes:
        controls.choice(
            "positive",
            "Positive class",
            {name: name for name in dataset.classes},
            dataset.classes[dataset.positive],
            help="The class to look for. Sensitivity and the ROC curve are about it.",
        )
    if opened.upload:
        _group_control(opened, choices)
    if controls.shows("flip", "Columns left out"):
        _left_out_control(opened, choices)


def show_table_aside() -> None:
    """While another table is on show."""
    state = state_of(TrainerState)
    if state.upload and state.upload.file and state.upload is not state.desk:
        with st.container(horizontal=True, vertical_alignment="center"):
            name = plain(state.upload.file.name)
            st.caption(f"Your table {name} is kept, with its runs.", width="content")
            st.button(
                "Leave the lesson and go back to it" if state.in_lesson else "Back to my table",
                type="tertiary",
                icon=":material/undo:",
                on_click=turn_to,
                args=(True,),
            )


def _target_controls(opened: OpenTable, choices: ColumnChoices) -> None:
    controls = opened.controls
    controls.choice(
        "target",
        "Target (a guess)" if _is_guessed(opened) else "Target",
        dict(enumerate(opened.table.names, 1)),
        choices.target,
        help="The column that the network learns to predict.",
        on_change=lambda: controls.assign({"positive": None, "task": None}),
    )
    controls.choice(
        "task",
        "Task",
        {"classes": "Classes", "number": "A number"},
        roles.guess_task(opened.table.columns[choices.target - 1]),
        help="Whether the target's values are the names of classes, or a quantity such as an age.",
        on_change=lambda: controls.assign({"positive": None}),
    )


def _is_guessed(opened: OpenTable) -> bool:
    return bool(opened.upload) and "target" not in opened.controls.link.values


def _group_control(opened: OpenTable, choices: ColumnChoices) -> None:
    controls = opened.controls
    names = {_AUTOMATIC: "Automatic", 0: "None: by row", **dict(enumerate(opened.table.names, 1))}
    st.selectbox(
        "Group column",
        list(names),
        format_func=names.__getitem__,
        help="Rows with the same value here, such as one patient's, stay on one side of the split.",
        **following(
            "trainer:group",
            _AUTOMATIC if choices.group is None else choices.group,
            lambda chosen: controls.assign({"group": None if chosen == _AUTOMATIC else chosen}),
        ),
    )


def _left_out_control(opened: OpenTable, choices: ColumnChoices) -> None:
    names = dict(enumerate(opened.table.names, 1))
    del names[choices.target]
    controls, guessed = opened.controls, opened.guessed_left_out - {choices.target}
    left_out = sorted(guessed ^ (set(choices.flipped) & set(names)))
    st.multiselect(
        "Columns left out",
        list(names),
        format_func=names.__getitem__,
        placeholder="None",
        select_all=False,
        help="Remove one from this list to learn from it, or add one to leave it out.",
        **following(
            "trainer:left out",
            left_out,
            lambda chosen: controls.assign({"flip": sorted(guessed ^ set(chosen)) or None}),
        ),
    )


def show(
    opened: OpenTable, choices: ColumnChoices, dataset: Dataset | InputError, recipe: Recipe
) -> None:
    table = opened.table
    if opened.upload:
        st.markdown(f"{plain(table.name)}: {len(table):,} rows, {len(table.columns):,} columns.")
    else:
        st.markdown(f"{len(table)} breast tumours, with 30 measurements of their cells' nuclei.")
    if isinstance(dataset, InputError):
        show_error(dataset)
    else:
        st.markdown(_about_target(dataset))
        show_give_aways(dataset)
    notes = [roles.guessed_target_note(table.names[choices.target - 1])] * _is_guessed(opened)
    if isinstance(dataset, Dataset):
        notes += [dataset.grouping.finding, *dataset.notes]
    else:
        notes += table.notes
    st.caption(prose(" ".join(notes)) if opened.upload else CREDIT)
    rows = np.arange(min(len(table), MOST_ROWS))
    numbers = ("File row", table.row_numbers[rows].tolist())
    show_rows([numbers, *cells_of(table.columns, rows)], "The table's first rows", height=210)
    if isinstance(dataset, InputError):
        show_rows(_column_facts(table), "Columns", 240)
        return
    column_plots.show(dataset, opened.upload)
    if encoded := encoded_parts(choices, dataset, recipe):
        treatments = ("What is done with it", _treatments(dataset, encoded.features))
        show_rows([*_column_facts(table), treatments], "Columns", 240)
        st.caption("Scaling, categories and fill values come from the training rows only.")


def _about_target(dataset: Dataset) -> str:
    if not dataset.classes:
        values = dataset.labels
        return (
            f"{plain(dataset.target)} is a number from {values.min():,.6g} to {values.max():,.6g}, "
            f"with a mean of {values.mean():,.6g}."
        )
    counts = [
        f"{plain(name)} {n:,}" for name, n in zip(dataset.classes, dataset.counts, strict=True)
    ]
    return f"Classes: {', '.join(counts[:12])}{', ...' * (len(counts) > 12)}"


def _column_facts(table: Table) -> list[NamedCells]:
    return [
        ("Column", table.names),
        ("Kind", [kind_of(column) for column in table.columns]),
        ("Gaps", [np.count_nonzero(column.missing) for column in table.columns]),
    ]


def _treatments(dataset: Dataset, features: tuple[Feature, ...]) -> list[str]:
    done = {c.name: describe(f, c) for f, c in zip(features, dataset.features, strict=True)}
    done |= {name: f"left out: {reason}" for name, reason in dataset.left_out.items()}
    note = dataset.table.column(dataset.target).remarks.note
    done[dataset.target] = f"the target; {note}" if note else "the target"
    return [done[name] for name in dataset.table.names]

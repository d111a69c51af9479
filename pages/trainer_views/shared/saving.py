"""Turns a desk into saved work, and saved work into a desk."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from thetalab.core.tables import Recipe
from thetalab.core.tables.preparing.roles import guess_task
from thetalab.core.tables.saved_work import (
    SUFFIX,
    NamedChoices,
    SavedRun,
    SavedWork,
    split_digest,
    work_bytes,
)
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.uploader import count_kept

from .desks import TABLE_UPLOAD, Desk, PastRun, TrainerState, use_desk
from .open_table import ColumnChoices, OpenTable
from .recipe_controls import restore


def show_save_button(desk: Desk) -> None:
    name = PurePath(desk.file.name).stem if desk.file else "breast-cancer"
    st.download_button(
        "Save my work",
        partial(file_of, desk),
        f"{name}{SUFFIX}",
        "application/octet-stream",
        key=f"save:{bool(desk.file)}",
        help="One file with this table, its choices, runs and model, and nothing from other pages. "
        "Open it under My work.",
        icon=":material/save:",
        on_click="ignore",
    )


def file_of(desk: Desk) -> bytes:
    """This runs outside any script, so it must not call Streamlit."""
    if not desk.identity:
        assert desk.reopening, "Any other desk is offered for saving once it has been on show."
        return work_bytes(desk.reopening)
    opened, trial, (choices, recipe) = desk.opened, desk.trial, desk.identity
    current = SavedRun(choices=_by_name(opened, choices), recipe=recipe)
    model, test_rows = None, ""
    if (opening := desk.reopening) and current == opening.current.untrained:
        return work_bytes(opening)
    if trial and (len(trial.run.training.history) > 1 or trial.has_ended):
        run = trial.run
        model, test_rows = run.model(desk.threshold), split_digest(run)
        # Training may still be going on, so the history ends where the model was taken.
        outcome, epoch = model.record["outcome"], model.record["epoch"]
        history = [r for r in run.training.history if outcome != "running" or r.epoch <= epoch]
        current = current.model_copy(update={"history": tuple(history), "outcome": outcome})
    runs = {
        number: (_by_name(opened, past.choices), past.summary)
        for number, past in desk.past_runs.copy().items()
    }
    return work_bytes(
        SavedWork(opened.table, desk.file, current, desk.threshold, runs, model, test_rows)
    )


def would_replace(work: SavedWork) -> bool:
    state = state_of(TrainerState)
    desk = state.upload if work.file else state.bundled
    if state.loaded_model or state.new_rows:
        return True
    return desk is not None and (desk.holds_work or bool(desk.settings and desk.trial))


def open_work(work: SavedWork) -> None:
    """The trainer takes it from here: `restore_recipe`, and then `current_trial`."""
    if work.file:
        count_kept(TABLE_UPLOAD, work.file.name, len(work.file.data))
    opened = OpenTable(work.table if work.file else None)
    runs = {
        number: PastRun(_by_number(opened, choices), summary)
        for number, (choices, summary) in work.past_runs.items()
    }
    use_desk(Desk(opened, work.file, past_runs=runs, settings={}, reopening=work))
    values = _by_number(opened, work.current.choices).link_values
    if not work.file:
        del values["target"]
    threshold = None if work.threshold == 0.5 else work.threshold
    opened.controls.link.assign(values | {"threshold": threshold})
    Controls("trainer").link.assign({"view": None})


def restore_recipe(controls: Controls, choices: ColumnChoices, suited: Recipe) -> None:
    """A link holds what differs from the defaults, which are known once the table is prepared."""
    desk = state_of(TrainerState).desk
    if desk.reopening and not desk.identity:
        current = desk.reopening.current
        restore(controls, current.recipe, suited)
        is_paused = current.outcome == "running" and current.history
        desk.opened.controls.assign({"epoch": current.reports[-1].epoch if is_paused else None})
        desk.identity = choices, current.recipe


def _by_name(opened: OpenTable, choices: ColumnChoices) -> NamedChoices:
    names, target = opened.table.names, opened.table.columns[choices.target - 1]
    left_out = sorted(opened.guessed_left_out ^ set(choices.flipped))
    return NamedChoices(
        target=target.name,
        task=choices.task or guess_task(target),
        positive=choices.positive,
        left_out=tuple(names[number - 1] for number in left_out),
        group=None if choices.group is None else choices.group > 0 and names[choices.group - 1],
    )


def _by_number(opened: OpenTable, named: NamedChoices) -> ColumnChoices:
    table = opened.table

    def number(name: str) -> int:
        return 1 + table.columns.index(table.column(name))

    flipped = sorted(opened.guessed_left_out ^ set(map(number, named.left_out)))
    task = None if named.task == guess_task(table.column(named.target)) else named.task
    group = None if named.group is None else number(named.group) if named.group else 0
    return ColumnChoices(
        opened.upload, number(named.target), named.positive, tuple(flipped), task, group
    )

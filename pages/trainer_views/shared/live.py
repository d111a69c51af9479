"""The player's buttons, and what the run's numbers say."""

from collections.abc import Callable

import streamlit as st

from thetalab.core.scoring.findings import Finding
from thetalab.core.tables.diagnosis import diagnose
from thetalab.core.wording import figure
from thetalab.labs.panels.layout import Panel, row
from thetalab.pages.ui.findings import warn_of
from thetalab.pages.ui.live import play
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import show_error

from .state import TrainerState, reset
from .trial import LONGEST_UNASKED, Trial


def show_player(trial: Trial, panels: Callable[[], Panel] = row) -> None:
    run, player = trial.run, trial.player

    def readouts() -> dict[str, str]:
        _, cost, validation_cost = run.progress
        costs = {"Training cost": cost, "Validation cost": validation_cost}
        return {name: figure(cost) for name, cost in costs.items() if cost is not None}

    play(player, panels, key="trainer", reset=reset, readouts=readouts)
    if player.error:
        show_error(player.error)


def show_waiting(trial: Trial) -> None:
    epoch = state_of(TrainerState).epoch
    seconds = trial.seconds_to(epoch or None)
    if trial.has_result:
        return  # It is being scored, and has a progress bar.
    if trial.is_moving:
        st.caption("Results appear when training ends, or when you pause it.")
    elif seconds > LONGEST_UNASKED:
        length = f"{seconds / 60:,.0f} minutes" if seconds > 90 else "a minute"
        text = f"This run could take {length}, so it waits for you to press Play."
        if epoch:
            text = f"The link is paused at epoch {epoch:,}, which could take {length} to reach."
        st.info(text, icon=":material/hourglass_top:")
        if epoch:
            st.button(f"Train to epoch {epoch:,}", on_click=_seek)
    else:
        st.caption("The thetas are still random. Press Play, or Step for a little at a time.")


def _seek() -> None:
    state = state_of(TrainerState)
    if state.trial and state.epoch:
        state.trial.player.seek(state.epoch)


def show_findings(trial: Trial) -> list[Finding]:
    run = trial.run
    findings = diagnose(run).findings
    warn_of(findings)
    if run.training.outcome == "stopped early":
        st.caption(f"Stopped early, and kept the thetas of epoch {run.training.kept.epoch:,}.")
    return findings

"""The first view: the network learning, and its score on the test rows."""

import streamlit as st

from thetalab.core.scoring.scores import NumberScores
from thetalab.core.tables.preparing.preprocessing import input_names
from thetalab.labs.panels.diagram import network_diagram
from thetalab.labs.panels.layout import Panel, row
from thetalab.labs.panels.plots import cost_curves
from thetalab.pages.ui.text import prose

from .shared.fairness import show_both_splits
from .shared.live import show_findings, show_player, show_waiting
from .shared.numbers import curve_drawer, show_rivals
from .shared.scores import show_scores
from .shared.state import current_scores
from .shared.trial import Trial
from .shared.widgets import fitted

HEIGHT = 20


def show(trial: Trial) -> None:
    run, player, height = trial.run, trial.player, fitted(HEIGHT)
    classes, curve = run.dataset.classes or (run.dataset.target,), curve_drawer(run, height)
    inputs, outputs = input_names(run.features), classes[1:] if len(classes) == 2 else classes

    def panels() -> Panel:
        history = list(player.history)  # Another thread may be adding to it.
        # A run that ended early gets the whole width, so that one can see why.
        epochs = max(1, history[-1].epoch) if trial.has_ended else run.recipe.epochs
        return row(
            network_diagram(player.network, inputs, outputs, height=height),
            curve(player.network),
            cost_curves(history, epochs=epochs, height=height),
        )

    show_player(trial, panels)
    if not (scores := current_scores(trial)):
        show_waiting(trial)
        return
    test = scores["test"].at(trial.threshold())
    with st.container():
        show_findings(trial)
        show_both_splits(trial, test)
    show_scores(test, run.dataset, "test")
    if isinstance(test, NumberScores):
        show_rivals(trial, test)
    if notes := run.dataset.notes:
        st.caption(prose(" ".join(notes)))

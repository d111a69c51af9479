"""How well a numeric target is predicted: the figures, the errors, and the fitted curve."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.scoring.scores import NumberScores, headline_text
from thetalab.core.tables import Run
from thetalab.core.tables.comparison import simple_rivals
from thetalab.core.tables.training.curve import curve_points, fitted_curve, has_curve
from thetalab.core.wording import amount
from thetalab.labs.panels.layout import Panel, row, table
from thetalab.labs.panels.palette import BLUE, GREY, ORANGE
from thetalab.labs.panels.plots import PlotAxis, axis, line, marks, plot
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.live import show
from thetalab.pages.ui.text import plain

from .trial import Trial
from .widgets import fitted

MOST_POINTS = 500


def show_number_scores(scores: NumberScores, target: str, name: str, about: str) -> None:
    figures, plots = st.columns([1, 2.4])
    with figures:
        meaning = "1 is perfect, and 0 is no better than these rows' mean."
        st.metric(f"{name} R²", headline_text(scores.r2, "number"), help=f"{meaning} {about}")
        with st.container(horizontal=True):
            st.metric("RMSE", amount(scores.rmse), help="The root of the mean squared error.")
            st.metric("MAE", amount(scores.mae), help="The mean size of an error.")
        cut = f"; {MOST_POINTS} are drawn" if len(scores.labels) > MOST_POINTS else ""
        st.caption(f"{len(scores.labels):,} rows{cut}. Errors are in the unit of {plain(target)}.")
    with plots:
        show(error_plots(scores, f"{name} rows", fitted(14)), key="trainer:errors")


def current_rivals(trial: Trial) -> dict[str, NumberScores] | None:
    run = trial.run
    identity = trial.choices, run.recipe.split, run.recipe.seed
    return run_job("trainer:rivals", identity, lambda: simple_rivals(run))


def rivals_table(scores: NumberScores, rivals: dict[str, NumberScores]) -> Panel:
    lines = [
        [name, headline_text(each.r2, "number"), amount(each.rmse), amount(each.mae)]
        for name, each in {"Your network": scores, **rivals}.items()
    ]
    return table("On the same test rows", ["Model", "R²", "RMSE", "MAE"], lines)


def show_rivals(trial: Trial, scores: NumberScores) -> None:
    if rivals := current_rivals(trial):
        show(rivals_table(scores, rivals), key="trainer:rivals:table")
    st.caption(
        "The network learns the target scaled to a spread of 1. Its cost is half the mean squared "
        "error on that scale, so always giving the mean costs 0.5."
    )


def curve_drawer(run: Run, height: float) -> Callable[[Network], Panel | None]:
    """Gives a function that draws a network's curve through the points, if there is one input."""
    if not has_curve(run):
        return lambda network: None
    points = {part: curve_points(run, part, MOST_POINTS) for part in run.parts if part != "test"}
    every = np.vstack(list(points.values()))
    feature, target = run.features[0].name, run.dataset.target
    x, y = _around(feature[:40], every[:, 0]), _around(target[:40], every[:, 1])
    dots = [marks(points["train"], "circle", BLUE, "Training", size=0.16)]
    if "validation" in points:
        dots.append(marks(points["validation"], "square", ORANGE, "Validation", size=0.16))

    def draw(network: Network) -> Panel:
        curve = fitted_curve(run, network, x["low"], x["high"])
        reach = 10 * (y["high"] - y["low"])  # A canvas cannot draw to a runaway value.
        curve[:, 1] = curve[:, 1].clip(y["low"] - reach, y["high"] + reach)
        about = f"The network's {target} for each {feature}, drawn through the rows"
        layers = [*dots, line(curve) | {"series": "Network"}]
        return plot("Fitted curve", x, y, layers, description=about, height=height)

    return draw


def _around(label: str, values: Array) -> PlotAxis:
    margin = 0.05 * (np.ptp(values) or abs(values[0]) or 1)
    return axis(label, values.min() - margin, values.max() + margin)


def error_plots(scores: NumberScores, caption: str, height: float = 0) -> Panel:
    if len(scores.labels) > MOST_POINTS:
        caption += f", {MOST_POINTS} of {len(scores.labels):,}"
    some = np.random.default_rng(0).permutation(len(scores.labels))[:MOST_POINTS]
    true, predicted, residuals = scores.labels[some], scores.predicted[some], scores.residuals[some]
    both, across = _around("True", np.append(true, predicted)), _around("Predicted", predicted)

    def scatter(title: str, x: PlotAxis, y: PlotAxis, points: Array, ideal: list[float]) -> Panel:
        perfect = line(np.column_stack([[x["low"], x["high"]], ideal]), GREY, dashed=True)
        about = f"{title}. Perfect answers would lie on the dashed line."
        layers = [perfect, marks(points, colour=BLUE, size=0.16) | {"series": y["label"]}]
        return plot(title, x, y, layers, description=about, height=height) | {"caption": caption}

    return row(
        scatter(
            "Predicted against true",
            both,
            both | {"label": "Predicted"},
            np.column_stack([true, predicted]),
            [both["low"], both["high"]],
        ),
        scatter(
            "Residuals",
            across,
            _around("True − predicted", np.append(residuals, -residuals)),
            np.column_stack([predicted, residuals]),
            [0, 0],
        ),
    )

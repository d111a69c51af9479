import re
from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest
from sklearn import datasets

from thetalab.core import Recipe, prepare, train
from thetalab.core.tables import Run, advice
from thetalab.core.tables.diagnosis import diagnose
from thetalab.core.tables.training.presets import PRESETS
from thetalab.core.wording import figure

WISCONSIN = prepare("wdbc")
DIABETES = prepare(datasets.load_diabetes(as_frame=True, scaled=False).frame, "target")


def test_a_flat_cost_is_named_and_the_advised_rate_cures_it():
    recipe = replace(PRESETS["divergence"], learning_rate=0.0001)
    [finding] = diagnose(train(WISCONSIN, recipe)).findings
    assert finding.name == "Underfitting"
    rate = float(re.search(r"learning rate of ([\d.]+\d)", finding.advice)[1])
    cured = train(WISCONSIN, recipe, learning_rate=rate)
    assert cured.score().accuracy > 0.9
    assert not diagnose(cured).findings


@pytest.mark.parametrize("seed", range(3))
def test_a_deep_narrow_network_is_not_told_to_use_what_it_has(seed):
    [finding] = diagnose(train(WISCONSIN, layers=(2,) * 6, seed=seed)).findings
    assert not re.search(r"Adam|(?<!leaky )ReLU", finding.advice)
    assert "Try more units" in finding.advice
    assert "learning rate" not in finding.advice
    assert train(WISCONSIN, layers=(8,) * 6, seed=seed).score().accuracy > 0.9


def test_a_fit_that_holds_for_no_new_rows_is_named():
    """Unrelated random walks, whose validation cost is high from the start."""
    walks = np.random.default_rng(0).normal(size=(3, 200)).cumsum(axis=1)
    run = train(walks[:2].T, walks[2])
    assert run.score("validation").r2 < 0 < run.score("train").r2
    [finding] = diagnose(run).findings
    assert "does not hold for new rows" in finding.advice


def test_a_paused_run_is_described_as_it_stands_and_not_at_its_best_epoch():
    run = Run(WISCONSIN, replace(PRESETS["overfitting"], patience=400))
    *_, last = islice(run.training, 300)
    assert run.training.kept.epoch < last.epoch == run.model().record["epoch"]
    assert figure(last.validation_cost) in diagnose(run).findings[0].evidence


def test_diverged_thetas_are_called_useless():
    [finding] = diagnose(train(WISCONSIN, PRESETS["divergence"])).findings
    assert "of no use" in finding.evidence


def test_no_advice_proposes_what_is_already_set():
    options = product(
        [(), (4,), (2, 2, 2)],
        ["relu", "leaky_relu", "sigmoid", "linear"],
        ["adam", "gd", "lbfgs"],
        [None, 0, 5],
        [None, 10],
        [True, False],
    )
    for layers, activation, optimiser, l2, patience, scale in options:
        recipe = Recipe(layers, activation, optimiser, l2=l2, patience=patience, scale=scale)
        texts = [advice.for_divergence(recipe), advice.for_overfitting(recipe)]
        for trend in ("falling", "creeping", "jumping", "level"):
            texts.append(advice.for_underfitting(recipe, trend, "finished"))
        if layers:
            texts.append(advice.for_vanishing_gradients(recipe))
        if layers and activation == "relu":
            texts.append(advice.for_dead_relus(recipe))
        pointless = {
            "Adam": optimiser == "adam",
            "(?<!leaky )ReLU": activation == "relu",
            "leaky ReLU": activation == "leaky_relu",
            "learning rate": optimiser == "lbfgs",
            "scaling": scale,
            "early stopping": patience,
            "an L2 penalty": l2 != 0,
            "smaller penalty": l2 == 0,
            "fewer layers": len(layers) < 2,
            "units[ ,.](?!pass)": not layers,
            "a hidden layer": layers,
        }
        said = " ".join(texts)
        assert not [words for words, so in pointless.items() if so and re.search(words, said)]


@pytest.mark.parametrize("preset", [name for name in PRESETS if name not in ("default", "classic")])
def test_each_trouble_is_named_for_a_numeric_target_too(preset):
    first = diagnose(train(DIABETES, PRESETS[preset])).findings[0]
    assert first.name.casefold() == preset.replace("-", " ")


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_target_that_is_fitted_well_shows_nothing(seed):
    assert not diagnose(train(DIABETES, seed=seed)).findings


def test_a_line_through_a_curve_is_told_to_add_a_layer():
    x = np.linspace(-3, 3, 200)
    [finding] = diagnose(train(x, np.sin(3 * x), layers=())).findings
    assert "a hidden layer" in finding.advice

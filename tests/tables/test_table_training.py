from dataclasses import replace

import numpy as np
import pytest
from sklearn import datasets, metrics
from table_samples import CLEAN, HEADER, as_csv, sample_rows, table_of

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.nn import Batch, backward, forward
from thetalab.core.scoring.intervals import wilson_interval
from thetalab.core.tables import Recipe, Run, comparison, prepare, read_table, train
from thetalab.core.tables.diagnosis import diagnose
from thetalab.core.tables.reading.wisconsin import FILE
from thetalab.core.tables.training.parts import encode_parts
from thetalab.core.tables.training.presets import PRESETS

WISCONSIN = prepare(read_table("wdbc"))


def findings(run):
    return [finding.name for finding in diagnose(run).findings]


@pytest.mark.parametrize("source", ["wdbc", FILE])
def test_the_bundled_data_is_scikit_learns(source):
    dataset, theirs = prepare(read_table(source)), datasets.load_breast_cancer()
    np.testing.assert_array_equal(np.transpose([c.values for c in dataset.features]), theirs.data)
    assert [dataset.classes[i] for i in dataset.labels] == list(theirs.target_names[theirs.target])
    assert dataset.classes[dataset.positive] == "malignant"


def test_the_classic_recipe():
    run = train(WISCONSIN, PRESETS["classic"])
    assert run.training.history[0].cost == pytest.approx(0.702932778627873, abs=1e-12)
    assert run.training.history[-1].cost == pytest.approx(0.160486, abs=0.01)
    test = run.score("test")
    assert len(test.labels) == 114
    assert 97 <= test.accuracy * 114 <= 110
    assert run.dataset.classes[test.positive] == "malignant"
    assert test.confusion[test.positive].sum() == 26
    assert "Unscaled inputs" in findings(run)


def test_the_defaults_reach_97_5_percent():
    """The defaults were chosen on seeds 100 to 119."""
    results = [finish(comparison.cross_validation(WISCONSIN, Recipe(seed=s))) for s in range(5)]
    assert np.mean([result.accuracy for result in results]) >= 0.975


def test_the_defaults_can_learn_a_curved_boundary():
    x, y = datasets.make_moons(300, noise=0.15, random_state=0)
    dataset = prepare(table_of(a=x[:, 0], b=x[:, 1], label=y))
    ours, baseline = finish(comparison.against_baseline(dataset, Recipe()))
    assert ours.accuracy > baseline.accuracy + 0.04


def test_scores_match_scikit_learns():
    scores = train(WISCONSIN, epochs=3).score("validation", threshold=0.3)
    chance = scores.probabilities[:, 1]
    assert scores.sensitivity == metrics.recall_score(scores.labels, chance > 0.3)
    assert scores.specificity == metrics.recall_score(scores.labels, chance > 0.3, pos_label=0)
    assert scores.auc == pytest.approx(metrics.roc_auc_score(scores.labels, chance))
    assert sorted(scores.mistakes) == list(np.flatnonzero(scores.labels != (chance > 0.3)))


@pytest.mark.parametrize(
    ("right", "rows", "published"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_the_interval_is_wilsons(right, rows, published):
    """The worked examples of Newcombe's comparison of intervals for a proportion."""
    interval = wilson_interval(right / rows, rows)
    assert interval == pytest.approx(published, abs=1e-4)


def spoilt(part):
    """The sample, and a copy with absurd features in one part's rows."""
    clean, rows = train(read_table(CLEAN), epochs=5), sample_rows()
    for position in clean.parts[part]:
        rows[position][1:4] = [1e6, -5 - position, "elsewhere"]
    return clean, prepare(read_table(as_csv([HEADER, *rows])))


@pytest.mark.parametrize("part", ["validation", "test"])
def test_held_out_rows_shape_neither_preprocessing_nor_thetas(part):
    clean, dataset = spoilt(part)
    run = train(dataset, epochs=5)
    assert run.features == clean.features
    np.testing.assert_array_equal(run.network.thetas, clean.network.thetas)


def test_comparisons_never_see_the_test_rows():
    clean, dataset = spoilt("test")

    def everything(data):
        swept = finish(comparison.sweep(data, comparison.depth_sweep(clean.recipe)))
        folds = finish(comparison.against_baseline(data, clean.recipe))
        return (
            swept,
            [fold.probabilities.tolist() for result in folds for fold in result.folds],
            finish(comparison.permutation_importance(train(data, clean.recipe))),
        )

    assert everything(dataset) == everything(clean.dataset)


def test_large_work_pauses_between_columns_and_blocks_of_rows():
    x = np.random.default_rng(0).normal(size=(8, 5000)).round(2)
    dataset = prepare(table_of(**dict(zip("abcdefgh", x, strict=True)), label=x[0] > 0))
    assert len(list(encode_parts(dataset, Recipe()))) >= 8 * 4  # To fit, and for each part.
    run = Run(dataset, Recipe(layers=(128,)))
    assert len(list(run.scoring("train"))) > 5
    expected = run.network.predict(run.examples("train").x)[:, 0]
    np.testing.assert_allclose(run.score("train").probabilities[:, 1], expected)


def test_importance_finds_the_column_that_matters():
    noise, signal, blur = np.random.default_rng(0).normal(size=(3, 400))
    run = train(table_of(noise=noise, signal=signal, label=signal + blur / 3 > 0))
    rises = finish(comparison.permutation_importance(run))
    assert rises["signal"] > 0.5 > 0.05 > abs(rises["noise"])


def test_columns_are_left_out_reversibly():
    random = np.random.default_rng(0)
    table = table_of(
        counter=range(1, 61),
        PatientID=random.integers(20, size=60),
        name=[f"case {n}x{n}" for n in range(60)],
        nothing=[""] * 60,
        constant=[3] * 60,
        salary=random.permutation(90_000)[:60],
        acid=random.permutation(900)[:60],
        label=["yes", "no"] * 30,
    )
    assert prepare(table).feature_names == ["salary", "acid"]
    changed = prepare(table, keep=["patient id", "name"], drop=["acid"], positive="NO")
    assert changed.feature_names == ["PatientID", "name", "salary"]
    assert changed.classes[changed.positive] == "no"


def test_a_column_that_gives_the_target_away_is_named():
    random = np.random.default_rng(0)
    ill = random.random(500) < 0.05
    table = table_of(
        ward=np.where(ill, "cancer", "general"),
        bill=ill * 100 + random.random(500),
        dose=[random.random() if sick else "" for sick in ill],
        age=ill + random.normal(size=500),
        label=ill,
    )
    assert [warning.split()[1] for warning in prepare(table).warnings] == [
        "“ward”",
        "“bill”",
        "“dose”",
    ]


EFFECTS = {
    "divergence": ("Divergence", {"learning_rate": 0.1}),
    "dead-relus": ("Dead ReLUs", {"learning_rate": 0.01}),
    "vanishing-gradients": ("Vanishing gradients", {"layers": (8,)}),
    "unscaled-inputs": ("Unscaled inputs", {"scale": True}),
    "underfitting": ("Underfitting", {"learning_rate": 0.1}),
    "overfitting": ("Overfitting", {"l2": 10}),
}


@pytest.mark.parametrize("preset", EFFECTS)
def test_each_preset_shows_its_effect_and_the_advice_cures_it(preset):
    name, cure = EFFECTS[preset]
    assert findings(train(WISCONSIN, PRESETS[preset])) == [name]
    assert findings(train(WISCONSIN, PRESETS[preset], **cure)) == []


def passes(run):
    inputs, y, shares = Batch.of(run.network, run.examples("train"))
    values = forward(run.network.layers, inputs)
    return values, backward(run.network.layers, values, y, shares)[0]


def test_the_effects_are_in_the_raw_numbers():
    runs = {preset: train(WISCONSIN, PRESETS[preset]) for preset in EFFECTS}
    diverged = runs["divergence"]
    assert diverged.training.outcome == "diverged"
    assert np.isfinite([*diverged.network.thetas, *np.ravel(diverged.training.history)]).all()
    hidden = passes(runs["dead-relus"])[0][:-1]
    assert max(np.mean(~layer.a.any(axis=1)) for layer in hidden) > 0.5
    first, *_, last = passes(runs["vanishing-gradients"])[1]
    assert abs(first).mean() < abs(last).mean() / 1000
    assert runs["unscaled-inputs"].examples("train").x.max() > 1000
    assert runs["underfitting"].score("train").accuracy < 0.7
    _, costs, validation_costs = np.transpose(runs["overfitting"].training.history)
    assert costs[-1] < 0.001
    assert validation_costs[-1] > 2 * validation_costs.min()


@pytest.mark.parametrize("seed", range(10))
def test_a_healthy_run_shows_nothing(seed):
    assert findings(train(WISCONSIN, seed=seed)) == []


@pytest.mark.parametrize(
    "changes",
    [{"layers": (0,)}, {"layers": (9000, 9000)}, {"learning_rate": float("nan")}, {"seed": -1}],
)
def test_impossible_recipes_are_refused(changes):
    with pytest.raises(InputError):
        train(WISCONSIN, replace(Recipe(), **changes))

import json
import os
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from made_up_people import (
    PEOPLE,
    SLICES,
    files,
    made_up_scans,
    made_up_set,
    read_files,
    true_people,
)
from PIL import Image
from scan_files import saved, zipped
from scipy import stats
from scipy.special import softmax
from sklearn import calibration, metrics
from sklearn.neural_network import MLPClassifier

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.nn import Examples, Network
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.people.grouping import People, find_people
from thetalab.core.scans.predicting.classify import classify
from thetalab.core.scans.predicting.models import load_scan_model
from thetalab.core.scans.training.leakage import leakage_lesson, shuffle_labels
from thetalab.core.scans.training.methods import side_by_side, tutorial_training
from thetalab.core.scans.training.projection import factorise, whiten
from thetalab.core.scans.training.scores import (
    HeldOut,
    baseline,
    held_out_of,
    intervals,
    least_auc_without,
    reliability,
    score,
)
from thetalab.core.scans.training.train import ScanRecipe, train_scans
from thetalab.core.splits import split


def trained(scans, people=None, **recipe):
    people = people or People(true_people(scans))
    model = finish(train_scans(scans, people, ScanRecipe(**recipe)))
    return model, *held_out_of(model).values()


def probabilities(model, scans):
    return finish(classify(model, scans)).outputs


@pytest.fixture(params=["made-up", "public"])
def scans_and_people(request):
    if request.param == "made-up":
        return made_up_set()
    return request.getfixturevalue("public_scans"), request.getfixturevalue("public_people")


def test_the_tutorials_cost_is_scikit_learns_with_a_penalty_of_one():
    random = np.random.default_rng(0)
    x, y = random.integers(256, size=(6, 2500)).astype(float), np.array([0, 1, 2, 3, 1, 0])
    training = tutorial_training(Examples(x, y), outputs=4, iterations=1, seed=0)
    theta_1, theta_2 = layers = training.network.matrices
    assert (theta_1.shape, theta_2.shape) == ((1670, 2501), (4, 1671))
    assert 0.119 < np.abs(training.network.thetas).max() <= 0.12

    peer = MLPClassifier((1670,), activation="logistic", solver="sgd", alpha=1)
    targets = np.eye(4, dtype=int)[y]
    peer.partial_fit(x, targets, classes=range(4))  # It has no thetas to set until then.
    for theta, weights, biases in zip(layers, peer.coefs_, peer.intercepts_, strict=True):
        weights[:], biases[:] = theta[:, 1:].T, theta[:, 0]
    cost_before_its_update = peer.partial_fit(x, targets).loss_
    penalty = training.recipe.l2 / 2 * sum((theta[:, 1:] ** 2).sum() for theta in layers)
    assert training.history[0].cost + penalty == pytest.approx(cost_before_its_update, rel=1e-11)


def test_the_tutorials_own_recipe_runs():
    model, held_out = trained(made_up_scans().take(slice(0, None, 20)), method="tutorial", epochs=1)
    assert model.network.sizes == (2500, 1670, 4)
    assert model.record["settings"] == {"optimiser": "tnc", "epochs": 1}
    assert np.allclose(held_out.probabilities.sum(axis=2), 1)


def test_a_projection_folds_into_the_first_layer_and_out_again():
    x = np.random.default_rng(0).integers(256, size=(300, 60), dtype=np.uint8)
    projection, white = finish(whiten(x, 8, seed=0))
    assert np.allclose(np.cov(white.T, bias=True), np.eye(8), atol=1e-3)
    network = Network.random((8, 20, 4), "sigmoid", dtype=np.float32)
    folded = projection.fold_into(network)
    assert np.allclose(folded.predict(x), network.predict(white), atol=1e-4)
    again, narrow = factorise(folded, 8)
    assert np.allclose(again.fold_into(narrow).thetas, folded.thetas, atol=1e-5)


def test_an_ensemble_becomes_one_network():
    members = [
        Network.random((5, 2, 4), "tanh", "softmax", seed=s, start="uniform") for s in (1, 2)
    ]
    x = np.random.default_rng(0).normal(size=(7, 5))
    assert np.allclose(
        side_by_side(members).predict(x),
        softmax(np.mean([np.log(m.predict(x)) for m in members], 0), axis=1),
    )


@pytest.mark.parametrize("method", ["calibrated", "classic"])
def test_nothing_is_fitted_on_held_out_scans(method):
    scans = made_up_scans()
    test = split(scans.labels, 0.2, 3, true_people(scans)).test
    aligned = scans.aligned.copy()
    aligned[test] = 255 - aligned[test]
    model, held_out = trained(scans, method=method, seed=3)
    other, _ = trained(replace(scans, aligned=aligned), method=method, seed=3)
    assert np.array_equal(model.network.thetas, other.network.thetas)
    assert np.allclose(held_out.probabilities[0], probabilities(model, scans.take(test)), atol=1e-4)


def test_calibrated_finds_a_real_sign_and_ignores_left_and_right():
    scans = made_up_scans()
    model, held_out = trained(scans, folds=3)
    assert score(held_out, CLASSES).person_auc > 0.95
    mirrored = replace(scans, aligned=scans.aligned[:, :, ::-1])
    assert np.allclose(probabilities(model, mirrored), probabilities(model, scans), atol=1e-5)


@pytest.mark.parametrize("method", ["calibrated", "classic"])
def test_other_classes_can_be_learnt(method):
    model, held_out = trained(made_up_scans(("cats", "dogs")), method=method, split="slice")
    scores = score(held_out, model.classes)
    assert model.classes == ("cats", "dogs")
    assert scores.slice_accuracy > 0.9
    assert np.isnan(scores.person_auc)


def test_doubtful_groups_are_never_called_people():
    scans = made_up_scans()
    model, held_out = trained(scans, People(true_people(scans), "Copies."))
    assert list(held_out_of(model)) == ["group"]
    assert held_out.people is None
    with pytest.raises(InputError, match="cannot be split by person"):
        trained(scans, People(np.zeros(len(scans), int), "Giant."))


@pytest.mark.parametrize("method", ["calibrated", "classic"])
def test_flat_scans_train_to_a_finite_model(method):
    scans = made_up_scans()
    _, held_out = trained(replace(scans, aligned=0 * scans.aligned + 9), method=method)
    assert np.ptp(held_out.probabilities[0], axis=0).max() < 1e-5


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(60), 5)
    labels, said = people % 4, random.dirichlet(np.ones(4), size=(1, 300))
    held_out = HeldOut(labels, people, said)
    risk = 1 - said[0, :, 0]
    expected = (
        metrics.accuracy_score(labels, said[0].argmax(axis=1)),
        metrics.log_loss(labels, said[0]),
        metrics.roc_auc_score(labels[::5] > 0, risk.reshape(60, 5).mean(axis=1)),
    )
    assert score(held_out, CLASSES) == pytest.approx(expected)
    assert baseline(held_out) == pytest.approx((0.25, np.log(4), 0.5))
    happened, mean_said = calibration.calibration_curve(labels > 0, risk, n_bins=2)
    assert np.allclose(reliability(held_out, bins=2)[:2], (mean_said, happened))


def test_the_floor_is_the_lowest_auc_without_any_three_healthy_people():
    labels = np.array([0, 0, 1, 0, 2, 0, 0, 1, 0, 3, 0, 1])
    said = np.random.default_rng(0).dirichlet(np.ones(4), size=12)
    areas = [
        metrics.roc_auc_score(np.delete(labels, gone) > 0, 1 - np.delete(said[:, 0], gone))
        for gone in combinations(np.flatnonzero(labels == 0), 3)
    ]
    held_out = HeldOut(labels.repeat(2), np.arange(12).repeat(2), said.repeat(2, axis=0)[None])
    assert least_auc_without(held_out, 3) == pytest.approx(min(areas))


def test_intervals_agree_with_scipy():
    random = np.random.default_rng(0)
    labels, said = np.arange(100) % 4, random.dirichlet(np.ones(4), size=100)

    def scores(drawn):
        risk, ill = 1 - said[drawn, 0], labels[drawn] > 0
        pairs_in_order = np.mean(risk[ill, None] > risk[~ill])
        given = said[drawn, labels[drawn]]
        return np.mean(given == said[drawn].max(axis=1)), -np.log(given).mean(), pairs_in_order

    expected = stats.bootstrap(
        [np.arange(100)], scores, n_resamples=4000, method="percentile", rng=1
    )
    found = finish(intervals(HeldOut(labels, np.arange(100), said[None]), CLASSES))
    assert np.allclose(found, expected.confidence_interval, rtol=0.015, atol=0.012)


def test_resamples_without_both_kinds_of_people_do_not_cost_the_interval():
    labels = np.array([0] * 10 + [1, 1])
    held_out = HeldOut(labels, np.arange(12), np.eye(4)[labels][None] * 0.6 + 0.1)
    assert [end.person_auc for end in finish(intervals(held_out, CLASSES))] == [1, 1]


def test_more_slices_of_the_same_people_do_not_narrow_an_interval():
    people = np.arange(100)
    said = np.eye(4)[people % 2][None] * 0.6 + 0.1
    once = HeldOut(people % 4, people, said)
    copied = HeldOut(once.labels.repeat(30), people.repeat(30), said.repeat(30, axis=1))
    low, high = finish(intervals(copied, CLASSES))
    assert np.allclose((low, high), finish(intervals(once, CLASSES)))
    assert (low[0], high[0]) == pytest.approx((0.5 - 0.098, 0.5 + 0.098), abs=0.02)  # ±1.96 √(pq/n)


def test_the_lesson_works_on_any_folders():
    scans = made_up_scans(("cats", "dogs"))
    people = People(true_people(scans))
    lesson = finish(leakage_lesson(scans, people, random_labels=True))
    assert lesson.by_slice.accuracy > 0.9
    assert all(
        people.ids[test] == people.ids[train] for test, train, _ in lesson.by_slice.neighbours
    )
    assert all(
        people.ids[test] != people.ids[train] for test, train, _ in lesson.by_person.neighbours
    )
    giant = People(np.zeros(len(scans), int), "Giant.")
    assert finish(leakage_lesson(scans, giant)).by_person is None
    assert finish(leakage_lesson(scans, People(scans.labels))).by_person is None


def test_random_labels_keep_the_leaky_score_high(public_scans, public_people):
    scans, people = public_scans, public_people
    lesson = finish(leakage_lesson(scans, people, random_labels=True))
    assert np.mean(shuffle_labels(scans.labels, people, 0) == scans.labels) < 0.5
    assert lesson.by_slice.accuracy > 0.95
    commonest = lesson.by_person.confusion.sum(axis=1).max() / lesson.by_person.confusion.sum()
    assert lesson.by_person.accuracy < commonest + 0.05


def test_labels_given_to_people_at_random_get_chance(public_scans, public_people):
    labels = shuffle_labels(public_scans.labels, public_people, seed=1)
    _, held_out = trained(replace(public_scans, labels=labels), public_people, folds=5)
    scores, chance = score(held_out, CLASSES), baseline(held_out)
    assert scores.person_auc == pytest.approx(0.5, abs=0.1)
    assert scores.log_loss == pytest.approx(chance.log_loss, abs=0.03)
    assert scores.slice_accuracy < chance.slice_accuracy + 0.03


def test_made_up_people_with_random_labels_do_no_better_than_guessing():
    scans, people = made_up_set()
    labels = shuffle_labels(scans.labels, people, seed=1)
    _, held_out = trained(replace(scans, labels=labels), people, folds=5)
    assert score(held_out, CLASSES).log_loss > baseline(held_out).log_loss - 0.03


def test_made_up_people_with_random_labels_are_only_recognised():
    """A split holds out just four of them, so it takes several seeds to see chance."""
    lessons = [finish(leakage_lesson(*made_up_set(), True, seed)) for seed in range(4)]
    assert min(lesson.by_slice.accuracy for lesson in lessons) > 0.95
    assert np.mean([lesson.by_person.accuracy for lesson in lessons]) < 0.45


def test_classic_reaches_98_percent_on_held_out_slices(scans_and_people):
    model, held_out = trained(*scans_and_people, method="classic", split="slice", seed=300)
    assert model.network.sizes == (2500, 1670, 4)
    assert len(held_out.labels) == len(scans_and_people[0]) / 5
    assert score(held_out, CLASSES).slice_accuracy >= 0.98


def test_the_record_keeps_the_keys_of_the_file_format():
    model, _ = trained(made_up_scans(), method="classic", seed=4)
    assert set(model.record) == {"plan", "settings", "seconds", "held_out", "fingerprints"}
    assert (model.record["plan"]["recipe"], model.record["plan"]["seed"]) == ("classic", 4)


def test_progress_never_goes_backwards():
    scans, people = made_up_set()
    for work in (
        find_people(scans),
        leakage_lesson(scans, people),
        train_scans(scans, people, ScanRecipe("calibrated", folds=2)),
        classify(trained(scans)[0], scans),
    ):
        fractions = [0, *(step.fraction for step in work), 1]
        assert len(fractions) > 4
        assert np.diff(fractions).min() > -1e-9


def test_the_command_reports_and_saves(run_cli, tmp_path):
    (tmp_path / "scans.zip").write_bytes(zipped(files() | {"MildDemented/broken.png": b"junk"}))
    out = tmp_path / "model.npz"
    done = run_cli("train-scans", tmp_path / "scans.zip", "--folds", 3, "--out", out, "--json")
    report = json.loads(done.stdout)
    assert (report["scans"], report["people"], report["split"]) == (
        PEOPLE * SLICES,
        PEOPLE,
        "person",
    )
    assert np.trace(report["confusion"]) / report["scans"] == pytest.approx(
        report["slice_accuracy"]
    )
    assert "broken.png" in done.stderr
    assert held_out_of(load_scan_model(out))["person"].confusion.tolist() == report["confusion"]
    text = run_cli("train-scans", tmp_path / "scans.zip", "--recipe", "classic", "--split", "slice")
    assert "48 scans held out by slice" in text.stdout
    assert "flatters" in text.stderr


def test_the_command_still_trains_other_classes_and_points_to_pictures(run_cli, tmp_path):
    pets = files(("cats", "dogs"))
    (scans := tmp_path / "scans.zip").write_bytes(
        zipped(pets | {"cover.png": next(iter(pets.values()))})
    )
    (blank := tmp_path / "blank.png").write_bytes(saved(Image.new("L", (99, 99))))
    done = run_cli("train-scans", scans, "--out", tmp_path / "model.npz")
    assert "train-pictures" in done.stderr and "no class folder" in done.stderr
    assert load_scan_model(tmp_path / "model.npz").classes == ("cats", "dogs")
    assert "train-pictures" in run_cli("classify", blank).stdout


def test_the_command_names_odd_pictures_and_keeps_the_scores_if_saving_fails(run_cli, tmp_path):
    blanks = {f"MildDemented/blank{n}.png": saved(Image.new("L", (99, 99))) for n in range(5)}
    (tmp_path / "scans.zip").write_bytes(zipped(blanks | files()))
    resource = pytest.importorskip("resource")

    def nearly_full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    options = "--out", tmp_path / "model.npz", "--json"
    done = run_cli(
        "train-scans",
        tmp_path / "scans.zip",
        *options,
        env=environment,
        preexec_fn=nearly_full_disk,
    )
    assert done.returncode and "model.npz" in done.stderr.splitlines()[-1]
    assert "blank0.png" in json.loads(done.stdout)["warnings"][0]


def test_a_handful_of_people_get_no_interval():
    people = np.repeat(np.arange(4), 30)
    held_out = HeldOut(people % 2, people, np.full((1, 120, 4), 0.25))
    assert finish(intervals(held_out, CLASSES)) is None


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"folds": 1}, "2 folds"),
        ({"folds": 99}, "2 and 24"),
        ({"seed": -1}, "seed"),
        ({"repeats": 2}, "need folds"),
    ],
)
def test_a_bad_recipe_names_its_fault(recipe, cause):
    with pytest.raises(InputError, match=cause):
        trained(made_up_scans(), **recipe)


def test_too_little_data_names_its_fault():
    with pytest.raises(InputError, match="one class"):
        trained(read_files({name: data for name, data in files().items() if name[0] == "N"}))
    with pytest.raises(InputError, match="at least 8"):
        trained(made_up_scans().take(slice(0, None, 60)))

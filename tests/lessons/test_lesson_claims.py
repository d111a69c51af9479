"""What each bundled lesson says really happens, from the state that its step opens."""

import numpy as np
import pytest
from lab_visit import LabVisit

from thetalab.core import train
from thetalab.core.jobs import finish
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.drawing import shifted
from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.scans.predicting.models import (
    CLASSES,
    YOUNGER_CONTROLS,
    age_finding,
    shipped_model,
)
from thetalab.core.scans.training.scores import held_out_of, score
from thetalab.core.tables.diagnosis import diagnose
from thetalab.course import find_lesson
from thetalab.labs.gates import Gates
from thetalab.labs.settings import Settings
from thetalab.replay.runs import Replayer
from thetalab.replay.trainer.columns import LinkedTable
from thetalab.replay.trainer.snapshot import recipe_for

REPLAYER = Replayer()


def run(name, **changes):
    """The measures after a student's changes to the second step, with the goals that they meet."""
    lesson = find_lesson(name)
    step = lesson.steps[1]
    opening = lesson.opening(step, "")
    rerun = REPLAYER.open(step.page, opening | {n: str(value) for n, value in changes.items()})
    list(rerun.train())
    snapshot = rerun.snapshot()
    assert not snapshot.departures(opening, step.fixed)
    return {**snapshot.values, "met": [goal.is_met(snapshot.values) for goal in step.goals]}


def says(name, *phrases):
    lesson = find_lesson(name)
    return all(phrase in str(lesson.steps) for phrase in phrases)


def test_the_bias_alone_turns_and_into_or():
    assert run("neuron")["met"] == [False] and run("neuron", t0=-1)["met"] == [True]
    assert run("neuron", t1=4, t2=4)["met"] == [False]


def test_only_a_hidden_layer_learns_xor():
    one_unit = run("xor", epoch=500)
    assert one_unit["rows right"] < 4 and one_unit["met"] == [True, False]
    assert run("xor", network="hidden", epoch=1000)["met"] == [False, True]


def test_two_of_nine_thetas_get_no_gradient():
    lesson = find_lesson("backpropagation")
    visit = LabVisit(Gates, "&".join(map("=".join, lesson.link.items())))
    before = visit.lab.bench.thetas
    after = visit.do("step=26", "Keep these thetas").lab.bench.thetas
    assert len(before) == 9 and lesson.questions[1].is_right(str(np.equal(before, after).sum()))


def test_a_large_rate_blows_up_and_a_tiny_one_hardly_moves():
    first, usual = run("rate", epoch=0), run("rate")
    large, tiny = run("rate", rate=10), run("rate", rate=0.0001)
    assert usual["training cost"] < 0.1 and large["training cost"] > 100 * first["training cost"]
    assert tiny["training cost"] > 0.8 * first["training cost"]
    assert [each["met"] for each in (usual, large, tiny)] == [[0, 0], [1, 0], [0, 1]]
    assert [run("rate", rate=end)["met"] for end in (100, 0.00001)] == [[1, 0], [0, 1]]


def test_nothing_on_the_first_screen_names_the_answer_of_the_rate_lesson(open_app):
    page = open_app("trainer", lesson="rate")
    assert page.select_slider("trainer:rate").value == 0.1 and not page.selectbox
    assert "diverg" not in str(page.query_params).lower()


def test_longer_training_is_worse_on_new_rows_and_a_penalty_stops_that():
    short, long = run("overfitting"), run("overfitting", epochs=1000)
    penalised = run("overfitting", epochs=1000, l2=3)
    assert short["inputs"] == 3
    assert [each["met"] for each in (short, long, penalised)] == [[0, 0], [1, 0], [0, 1]]
    assert long["validation cost"] > 3 * short["validation cost"]
    for accuracy in ("validation accuracy", "test accuracy"):
        assert long[accuracy] < min(short[accuracy], penalised[accuracy]) - 0.05


def test_the_first_screen_of_the_overfitting_lesson_does_not_advise_more_epochs():
    settings, table = Settings(find_lesson("overfitting").link), LinkedTable(None)
    dataset = finish(table.preparing(table.choices_in(settings)))
    trained = train(dataset, recipe_for(settings, dataset))
    assert trained.progress.epoch == 20 and not diagnose(trained).findings


def test_overfitting_is_no_accident_of_the_lessons_seed():
    accuracies = [
        [run("overfitting", seed=seed, **longer)["validation accuracy"] for seed in range(4)]
        for longer in ({}, {"epochs": 1000})
    ]
    assert np.mean(accuracies[1]) < np.mean(accuracies[0]) - 0.04


def test_the_classic_network_falls_to_about_half_on_new_people():
    held_out = held_out_of(shipped_model("classic"))
    assert score(held_out["slice"], CLASSES).slice_accuracy >= 0.98
    assert score(held_out["person"], CLASSES).slice_accuracy == pytest.approx(0.5, abs=0.07)
    slices = held_out["person"].confusion.sum(axis=1)
    assert (slices.sum(), slices[0]) == (6400, 3200)


def test_squares_or_three_hidden_units_part_the_ring():
    plain, squares = run("inputs", epoch=2000), run("inputs", features="x1sq,x2sq", epoch=300)
    two, three = (run("inputs", layers=units, epoch=1000) for units in (2, 3))
    assert [each["met"] for each in (plain, squares, two, three)] == [
        [0, 0],
        [1, 0],
        [0, 0],
        [0, 1],
    ]
    assert (squares["thetas"], three["thetas"]) == (3, 13) and says("inputs", "13 thetas")


def test_linear_units_fit_the_least_squares_line_and_two_tanh_units_the_curve():
    linear, line = run("regression", epoch=1000), run("regression", layers=0, epoch=1000)
    assert linear["training cost"] == pytest.approx(line["training cost"], rel=1e-3)
    assert abs(linear["training r2"]) < 0.05 and abs(linear["test r2"]) < 0.15
    assert linear["met"] == [True, False]
    assert run("regression", layers=2, activations="tanh", epoch=1000)["met"] == [False, True]


def test_filters_beat_a_dense_network_of_nine_times_the_size():
    dense, small = run("convolution"), run("convolution", conv="8,16", layers=0)
    assert says("convolution", f"{dense['thetas']:,} thetas", f"{dense['test accuracy']:.0%}")
    assert round(dense["thetas"] / small["thetas"]) == 9
    assert small["test accuracy"] > dense["test accuracy"] + 0.02
    assert (dense["met"], small["met"]) == ([False], [True])


def test_a_shift_costs_the_dense_network_more():
    def losses(**shape):
        trained = PictureRun(digits(), PictureRecipe(augment=False, **shape))
        finish(trained.steps())
        rows, right = trained.parts["test"], []
        for shift in (0, 3, -3, 6):
            x = trained.preparation.inputs(shifted(digits().pixels[rows], shift))
            right.append(np.mean(trained.network.predict(x).argmax(1) == digits().labels[rows]))
        return right[0] - np.mean(right[1:3]), right[0] - right[3], np.mean(right[1:3])

    dense, small = losses(filters=()), losses(filters=(8, 16), layers=())
    assert dense[0] > small[0] + 0.1 and min(dense[1], small[1]) > 0.3
    assert says("convolution", f"got {dense[2]:.0%} of those")


def test_the_age_lesson_quotes_the_shipped_network():
    area = score(held_out_of(shipped_model("calibrated"))["person"], CLASSES).person_auc
    assert says("age", f"{area:.0%} of the time", f"{area:.2f}", f"but {YOUNGER_CONTROLS} of the")
    lowest = age_finding("calibrated").partition("as low as ")[2][:4]
    assert find_lesson("age").questions[1].is_right(lowest) and float(lowest) < area - 0.05

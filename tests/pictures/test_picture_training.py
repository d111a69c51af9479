from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from picture_files import scene
from PIL import ImageEnhance, ImageOps
from scipy.stats import binomtest

from thetalab import core
from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.model import load_model, model_bytes
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.predicting import heat_map, load_picture_model
from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.core.pictures.training.run import PictureRun, PictureScores, cross_validation
from thetalab.core.pictures.training.splitting import fold_parts, split_pictures

QUICK = {"filters": (4,), "layers": (16,), "augment": False}


def set_of(labels, groups):
    pixels = np.zeros((len(labels), 1, 1, 1), np.uint8)
    found = PictureSet.of(pixels, np.array(labels), "abcd"[: max(labels) + 1])
    return replace(found, groups=np.array(groups))


@pytest.fixture(scope="module")
def blots():
    colours = ["blue", "red"] * 30
    pictures = [scene(colour, seed) for seed, colour in enumerate(colours)]
    return core.train_pictures(pictures, colours, epochs=25, **QUICK)


def test_the_default_recipe_reads_held_out_digits():
    run = core.train_pictures("digits")
    assert len(run.parts["test"]) == 1000
    assert run.score().accuracy > 0.97


@given(
    some.lists(some.lists(some.integers(1, 40), min_size=2, max_size=12), min_size=2, max_size=4),
    some.integers(0, 99),
)
def test_a_split_keeps_groups_whole_and_trains_and_tests_every_class(sizes, seed):
    owners = [label for label, own in enumerate(sizes) for _ in own]
    groups = np.repeat(np.arange(len(owners)), np.concatenate(sizes))
    pictures = set_of(np.array(owners)[groups], groups)
    parts = split_pictures(pictures, seed)
    assert sorted(np.concatenate(list(parts.values()))) == list(range(len(pictures)))
    assert sum(len(set(groups[rows])) for rows in parts.values()) == len(owners)
    for part in ("train", "test"):
        assert len(set(pictures.labels[parts[part]])) == len(sizes)


@pytest.mark.parametrize(("takes", "sizes"), [(3, [40, 20]), (10, [120, 40, 40])])
def test_a_few_takes_are_not_spent_on_validation(takes, sizes):
    groups = np.arange(2 * takes).repeat(10)
    assert [len(rows) for rows in split_pictures(set_of(groups % 2, groups), 0).values()] == sizes


def test_every_picture_is_tested_in_one_fold_away_from_its_group():
    groups = np.random.default_rng(0).integers(30, size=100)
    folds = fold_parts(set_of(groups % 3, groups), 4, 0)
    assert sorted(np.concatenate([parts["test"] for parts in folds])) == list(range(100))
    for parts in folds:
        assert sum(len(set(groups[rows])) for rows in parts.values()) == len(set(groups))


@pytest.mark.parametrize(
    ("labels", "groups", "message"),
    [
        ([0, 0, 1], [0, 1, 2], "“b” has only one"),
        ([0, 0, 2, 2], [0, 1, 2, 3], "“b” has no usable"),
        ([0, 0, 1, 1], [0, 1, 2, 2], "2 pictures of “b” are copies"),
        ([0, 0], [0, 1], "two classes"),
    ],
)
def test_a_class_that_cannot_be_tested_is_named(labels, groups, message):
    with pytest.raises(InputError, match=message):
        split_pictures(set_of(labels, groups), 0)


def test_copies_with_random_labels_score_chance_where_a_plain_split_would_not():
    originals = [scene("red", seed) for seed in range(80)]
    changes = (
        lambda image: image,
        lambda image: image.resize((96, 80)),
        lambda image: ImageEnhance.Brightness(image).enhance(1.15),
        ImageOps.mirror,
    )
    labels = np.random.default_rng(0).permutation(np.arange(80) % 2)
    copies = [change(image) for change in changes for image in originals]
    pictures = core.read_pictures(copies, np.tile(labels, len(changes)), size=16)
    recipe = PictureRecipe((), (64,), epochs=25)
    fair = finish(cross_validation(pictures, recipe, 4))
    plain = finish(cross_validation(replace(pictures, groups=np.arange(320)), recipe, 4))
    assert fair.interval[0] < 0.5 < 0.7 < plain.accuracy


def test_the_interval_is_wilsons_and_copies_do_not_narrow_it():
    labels, right = np.arange(200) % 2, np.arange(200) % 10 < 8
    answers = np.eye(2)[np.where(right, labels, 1 - labels)]
    expected = binomtest(160, 200).proportion_ci(method="wilson")
    for rows in (np.arange(200), np.arange(200).repeat(10)):
        pictures = set_of(labels[rows], rows)
        scores = PictureScores.of(pictures, np.arange(len(rows)), answers[rows])
        assert (scores.accuracy, scores.guessing) == (0.8, 0.5)
        assert scores.interval == pytest.approx(expected, abs=0.002)


def test_held_out_pictures_have_no_say_in_training(blots):
    pixels = blots.pictures.pixels.copy()
    pixels[np.concatenate([blots.parts["test"], blots.parts["validation"]])] = 7
    again = finish(PictureRun(replace(blots.pictures, pixels=pixels), blots.recipe).steps())
    assert np.array_equal(again.network.thetas, blots.network.thetas)


def test_a_saved_model_answers_as_its_run_scored(blots):
    scores, model = blots.score(), load_picture_model(model_bytes(blots.model()))
    originals = [scene(["blue", "red"][row % 2], row) for row in scores.rows]
    answers = [
        list(row["probabilities"].values()) for row in core.classify(*originals, model=model)
    ]
    np.testing.assert_allclose(answers, scores.probabilities, atol=1e-5)
    assert model.record["accuracy"]["test"] == scores.accuracy > 0.9


def test_an_array_is_classified_alike_in_every_layout(blots):
    image = scene("red", 99)
    array = np.asarray(image)
    rows = core.classify(image, array, array / 255, array.transpose(2, 0, 1), model=blots.model())
    for row in rows:
        assert row["probabilities"] == pytest.approx(rows[0]["probabilities"], abs=1e-5)


@pytest.mark.parametrize("filters", [(), (4,)])
def test_the_heat_lies_on_what_tells_the_classes_apart(filters):
    pixels = np.random.default_rng(0).integers(60, size=(200, 1, 20, 20), dtype=np.uint8)
    pixels[1::2, :, 3:7, 12:16] = 255
    marks = PictureSet.of(pixels, np.arange(200) % 2, ("plain", "marked"))
    model = core.train_pictures(marks, epochs=5, **QUICK | {"filters": filters}).model()
    heat = heat_map(model, pixels[1], 1)
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert (row in range(3, 7), column in range(12, 16)) == (True, True)
    np.testing.assert_allclose(heat_map(model, pixels[1], 0), -heat, atol=1e-5)


@pytest.mark.parametrize(
    "damage",
    [
        {"shape": [3, 16, 64]},
        {"shape": None},
        {"centre": [0]},
        {"spread": 0},
        {"spread": float("nan")},
        {"familiar": {}},
        {"familiar": "none"},
    ],
)
def test_a_model_whose_parts_do_not_fit_is_refused(blots, damage):
    model = load_model(model_bytes(blots.model()))
    model.preprocessing.update(damage)
    with pytest.raises(InputError, match="damaged"):
        load_picture_model(model_bytes(model))


@pytest.mark.parametrize(
    ("arguments", "changes", "message"),
    [
        ((np.zeros((4, 784)), [0, 0, 1, 1]), {}, "rows x columns"),
        ((np.zeros((4, 8, 8)), [0, 1]), {}, "a label for each"),
        ((np.zeros((4, 8, 8)),), {}, "a label for each"),
        ((np.zeros((4, 8, 8)), [0, 0, 1, 1]), {}, "blank"),
        ((digits(),), {"conv": (8,)}, "no option conv"),
        ((digits(),), {"filters": (8, 0)}, "at least one filter"),
        ((digits(),), {"filters": 8}, "such as"),
        ((digits(),), {"epochs": 0}, "epochs"),
        ((digits(),), {"layers": (10**6,)}, "limit"),
    ],
)
def test_python_names_what_is_wrong(arguments, changes, message):
    with pytest.raises(InputError, match=message):
        core.train_pictures(*arguments, **changes)


def test_a_model_file_of_the_third_format_answers_as_it_did():
    ramp = np.indices((3, 20, 24)).sum(axis=0).astype(np.uint8) * 5
    rows = core.classify(ramp, ramp[::-1], model=Path(__file__).with_name("format_3_pictures.npz"))
    reds = [row["probabilities"]["red"] for row in rows]
    assert reds == pytest.approx([0.4504, 0.8033], abs=1e-3)

"""Your pictures, Results and Use it, without a browser."""

from pathlib import Path, PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from pen_digits import WRITTEN, on_pad
from picture_files import colour_files, encoded, scene, zipped
from PIL import Image

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.limits import GUESTS_ONLY_VARIABLE, MB
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.drawing import ink, read_strokes
from thetalab.core.pictures.gathering import read_set
from thetalab.core.pictures.reading import small_picture
from thetalab.core.pictures.training.splitting import split_pictures
from thetalab.core.pictures.training.suiting import suited_recipe
from thetalab.core.reading.listing import MemoryFile
from thetalab.pages.pictures_views.own import use
from thetalab.pages.pictures_views.own.archive import archive_bytes
from thetalab.pages.pictures_views.own.collection import Collection
from thetalab.pages.pictures_views.own.state import NEW
from thetalab.server import uploads

PICTURES = [small_picture(f"{seed}.png", scene("red", seed)) for seed in range(24)]


def take_of(pictures):
    return [picture._replace(burst="take") for picture in pictures]


def test_a_take_stays_on_one_side_however_its_frames_differ():
    collection = Collection()
    for take in range(8):
        collection = collection.with_pictures(take % 2, take_of(PICTURES[3 * take :][:3]))
    assert [own.takes for own in collection.classes] == [4, 4]
    pictures = finish(collection.gathering())
    for seed in range(5):
        for rows in split_pictures(pictures, seed).values():
            takes = [int(PurePosixPath(pictures.names[row]).stem) // 3 for row in rows]
            assert set(np.bincount(takes)) <= {0, 3}


def test_thumbnails_are_the_pixels_that_are_trained_on():
    grey = small_picture("grey.png", scene("red", 99, (20, 90)).convert("L"))
    collection = Collection().with_pictures(0, PICTURES[:3]).with_pictures(1, [grey, PICTURES[3]])
    pictures = finish(collection.gathering())
    names = [PurePosixPath(name).name for name in pictures.names]
    for _, _, picture in collection.samples.values():
        trained_on = pictures.pixels[names.index(picture.name)]
        assert np.array_equal(collection.as_seen(picture), trained_on)


def mixed_collection():
    collection = Collection().renamed(0, "up/down").renamed(1, "Café")
    for take in range(4):
        collection = collection.with_pictures(take % 2, take_of(PICTURES[3 * take :][:3]))
    return collection.with_pictures(0, PICTURES[12:14])


def test_the_downloaded_zip_gives_the_same_set_again():
    collection = mixed_collection()
    again = finish(read_set([MemoryFile("again.zip", archive_bytes(collection))]))
    assert again.classes == ("Café", "up_down")
    for part in ("pixels", "labels", "groups"):
        assert np.array_equal(getattr(again, part), getattr(finish(collection.gathering()), part))


def test_the_downloaded_zip_keeps_the_order_after_a_folder_is_renamed():
    folders = {
        name: [one._replace(name=f"set.zip/{name}/{one.name}") for one in PICTURES[at::2]]
        for at, name in enumerate(["cats", "dogs"])
    }
    collection = Collection().with_folders(folders)
    collection = collection.renamed(collection.classes[0].number, "zebras")
    again = finish(read_set([MemoryFile("again.zip", archive_bytes(collection))]))
    assert np.array_equal(again.pixels, finish(collection.gathering()).pixels)


def test_drawings_that_look_alike_come_back_as_separate_examples():
    collection, random = Collection(), np.random.default_rng(0)
    for at in range(24):
        strokes = read_strokes(on_pad(WRITTEN[at % 2][1], 600, 100, 100, random))
        drawn = small_picture(f"drawing {at}", Image.fromarray(np.uint8(255 * ink(strokes))))
        collection = collection.with_pictures(at % 2, take_of([drawn]))
    again = finish(read_set([MemoryFile("again.zip", archive_bytes(collection))]))
    assert again.group_counts.tolist() == [12, 12]


def test_a_zip_of_the_first_version_opens_with_its_takes():
    pictures = finish(read_set([Path(__file__).with_name("pictures_1.zip")]))
    assert (pictures.counts.tolist(), pictures.group_counts.tolist()) == ([2, 4], [1, 3])


@given(some.lists(some.tuples(some.sampled_from("cpxd"), some.integers(0, 23)), max_size=25))
def test_no_edit_mixes_classes_up_or_loses_a_picture(edits):
    collection, expected = Collection(), {0: set(), 1: set()}
    for edit, at in edits:
        own = collection.classes[at % len(collection.classes)] if expected else None
        if edit == "c" or not own:
            collection = collection.with_class()
            assert expected.setdefault(collection.classes[-1].number, set()) == set()
        elif edit == "p":
            collection = collection.with_pictures(own.number, PICTURES[at:][:2])
            expected[own.number] |= {picture.name for picture in PICTURES[at:][:2]}
        elif edit == "x":
            collection = collection.without_class(own.number)
            del expected[own.number]
        elif own.samples:
            collection = collection.without({own.samples[0].number})
            expected[own.number].remove(own.samples[0].picture.name)
    held = {own.number: {one.picture.name for one in own.samples} for own in collection.classes}
    assert held == expected
    assert len(collection.samples) == sum(map(len, expected.values()))
    assert len({own.name for own in collection.classes}) == len(expected)


@pytest.mark.parametrize("name", ["", "  ", "Class  2", "x" * 61])
def test_a_class_needs_a_name_of_its_own(name):
    with pytest.raises(InputError):
        Collection().renamed(0, name)


@pytest.fixture
def app(open_app, monkeypatch):
    monkeypatch.setattr(uploads, "release_upload", lambda *_: None)
    return open_app("pictures", view="data")


def own(app):
    return app.session_state["state:OwnPictures"]


def counts(app):
    return {each.name: len(each.samples) for each in own(app).collection.classes}


def until(app, condition):
    for _ in range(500):
        assert not app.run().exception
        if condition():
            return
    raise AssertionError("The page did not get there.")


def upload(app, files):
    app.file_uploader[0].set_value([(name, data, "x/y") for name, data in files.items()]).run()
    until(app, lambda: not own(app).arriving)


def press(app, label, nth=0):
    [button for button in app.button if button.label == label][nth].click().run()
    assert not app.exception


def texts(app):
    return " ".join(each.value for each in [*app.text, *app.markdown, *app.info, *app.error])


def train(app):
    press(app, "Train on these")
    until(app, lambda: app.metric)


def test_blank_unreadable_and_loose_files_are_named(app):
    odd = {
        "red/blank.png": encoded(Image.new("RGB", (30, 30), "red")),
        "red/broken.png": b"not a picture",
        "loose.png": encoded(scene("red", 7)),
    }
    upload(app, {"set.zip": zipped(colour_files(3) | odd)})
    assert counts(app) == {"blue": 3, "red": 3}
    for said in ("Added 6", "blank.png: The picture is blank", "broken.png: This", "loose.png: It"):
        assert said in texts(app)
    upload(app, {"set.zip": zipped(colour_files(4))})
    assert "Added 2 pictures. 6 were here already." in texts(app)


def test_a_removal_can_be_undone(app):
    upload(app, {"set.zip": zipped(colour_files(3))})
    for label, left in [("Remove", {"red": 3}), ("Remove all", {"Class 1": 0, "Class 2": 0})]:
        press(app, label)
        assert counts(app) == left
        assert next(button for button in app.button if "Train" in button.label).disabled
        press(app, "Undo")
        assert counts(app) == {"blue": 3, "red": 3}


def test_two_removals_in_a_row_can_both_be_undone(app):
    upload(app, {"set.zip": zipped(colour_files(3))})
    for label in ("Remove", "Remove", "Undo", "Undo"):
        press(app, label)
    assert counts(app) == {"blue": 3, "red": 3}


def test_a_taken_name_is_refused_and_the_old_one_comes_back(app):
    app.text_input[0].set_value("Class 2").run()
    assert "already a class" in app.error[0].value
    assert [box.value for box in app.text_input[:2]] == ["Class 1", "Class 2"]


def test_the_limit_counts_the_pictures_that_are_kept(app, monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    allowance = app.run().session_state["state:Allowance"]
    allowance.kept["table"] = uploads.Holding("A table", 50 * MB - 100_000)
    upload(app, {"few.zip": zipped(colour_files(2))})
    few = allowance.kept["pictures:own"].size
    assert few >= 4 * 48 * 40 * 3
    upload(app, {"more.zip": zipped(colour_files(8))})  # The zip would fit, but not its pixels.
    assert "50 MB" in app.error[0].value
    assert (counts(app), allowance.kept["pictures:own"].size) == ({"blue": 2, "red": 2}, few)
    press(app, "Remove all")
    assert allowance.kept["pictures:own"].size == 0


def test_a_zip_gives_the_set_that_the_command_reads_and_the_digits_discard_nothing(app):
    file = MemoryFile("set.zip", zipped(colour_files()))
    upload(app, dict([file]))
    train(app)
    state, read = app.session_state["state:PicturesState"], finish(read_set([file]))
    pictures = state.own
    for part in ("pixels", "labels", "groups", "names", "classes"):
        assert np.array_equal(getattr(pictures, part), getattr(read, part))
    assert [each.value for each in app.metric] == ["100.0%", "67.6% to 100.0%", "50.0%"]

    app.button_group(key="pictures:view").set_value("data").run()
    press(app, "Back to the digits")
    app.button_group(key="pictures:view").set_value("results").run()
    until(app, lambda: app.metric)
    assert app.metric[2].value == "10.0%"
    assert state.own is pictures and counts(app) == {"blue": 20, "red": 20}


def test_results_say_when_the_pictures_have_changed(app):
    upload(app, {"set.zip": zipped(colour_files(4))})
    app.button_group(key="pictures:view").set_value("results").run()
    assert "not trained one on your pictures" in texts(app)
    press(app, "Train on your pictures")
    until(app, lambda: app.metric and app.metric[2].value == "50.0%")
    assert not app.info
    app.button_group(key="pictures:view").set_value("data").run()
    app.text_input[0].set_value("sky").run()
    app.button_group(key="pictures:view").set_value("use").run()
    assert "changed your pictures" in texts(app)


def test_a_class_of_copies_is_refused_by_name(app):
    copies = {f"copies/{at}.png": encoded(scene("green", 5)) for at in range(4)}
    upload(app, {"set.zip": zipped(colour_files(4) | copies)})
    press(app, "Train on these")
    until(app, lambda: app.error)
    assert "“copies”" in app.error[0].value


def link(app):
    return app.session_state["state:ShellState"].links["pictures"]


def test_an_experiment_on_the_digits_does_not_spoil_a_run_on_own_pictures(app):
    upload(app, {"set.zip": zipped(colour_files(8))})
    experiment = {"conv": "0", "rate": "0.3", "epochs": "1"}
    link(app).assign(experiment)
    app.button_group(key="pictures:view").set_value("draw").run()
    app.button_group(key="pictures:view").set_value("data").run()
    train(app)
    state = app.session_state["state:PicturesState"]
    trial = state.trial
    assert trial.recipe == suited_recipe(state.own)
    app.button_group(key="pictures:set").set_value("digits").run()
    assert experiment.items() <= link(app).values.items()
    app.button_group(key="pictures:set").set_value("own").run()
    assert state.trial is trial


def test_a_recipe_that_came_with_the_link_is_used_on_own_pictures(open_app, monkeypatch):
    monkeypatch.setattr(uploads, "release_upload", lambda *_: None)
    app = open_app("pictures", view="data", epochs="2")
    upload(app, {"set.zip": zipped(colour_files(4))})
    train(app)
    assert app.session_state["state:PicturesState"].trial.recipe.epochs == 2


def test_a_drawing_is_dark_for_a_network_that_learnt_from_white_paper(app, monkeypatch):
    drawings = {
        f"{digit}/{at}.png": encoded(255 - digits().pixels[500 * digit + at, 0])
        for digit in (0, 1)
        for at in range(10)
    }
    upload(app, {"paper.zip": zipped(drawings)})
    train(app)
    shown = []
    monkeypatch.setattr(use, "show_panels", lambda panel, _: shown.append(panel))
    own(app).trying = "draw"
    for digit, drawing in enumerate(["90,0,180,80,180,220,90,300,0,220,0,80,90,0", "50,0,50,900"]):
        own(app).drawings[NEW] = drawing
        app.button_group(key="pictures:view").set_value("use").run()
        assert shown[-1]["panels"][0]["text"] == f"It answers “{digit}”."

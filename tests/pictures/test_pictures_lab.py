"""The Draw and Train views, used by messages and frames."""

import gc
import weakref

import numpy as np
import pytest
from lab_visit import LabVisit
from pen_digits import WRITTEN, on_pad

from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.weights import trained_digits
from thetalab.labs.settings import Settings
from thetalab.pages.pictures_views import trial as trials
from thetalab.pages.pictures_views.lab import PicturesLab
from thetalab.pages.pictures_views.state import PicturesState

QUICK = "view=train&conv=0&layers=8&epochs=4"


def visit(link="", own=None):
    return LabVisit(lambda: PicturesLab(PicturesState(own), Settings()), link)


def answers(visitor):
    return visitor.panels(kind="figures")[0]["readouts"]


def scores(visitor):
    return [[cell["text"] for cell in row] for row in visitor.panels(kind="table")[0]["rows"]]


def thetas(visitor):
    return visitor.lab.state.trial.network.thetas


@pytest.fixture
def made(monkeypatch):
    """The recipes of the runs that have been made."""
    recipes, make = [], trials.PictureRun
    monkeypatch.setattr(trials, "PictureRun", lambda *of: recipes.append(of[1]) or make(*of))
    return recipes


def test_it_opens_on_the_shipped_network_and_reads_a_drawing(made):
    visitor = visit()
    assert visitor.lab.state.trial.run is trained_digits() and not made
    accuracy = f"{trained_digits().score().accuracy:.1%}"
    assert any(accuracy in panel["text"] for panel in visitor.panels(kind="paragraph"))
    visitor.do(f"drawing={on_pad(WRITTEN[3][1], 150, 20, 700)}")
    assert answers(visitor)["Answer"].startswith("3")
    visitor.do("drawing=1,2,3", "drawing=nan,0")
    assert answers(visitor)["Answer"].startswith("3")
    assert answers(visitor.do("Clear")) == {"Answer": "None yet"}


def test_the_pictures_on_offer_are_held_out_and_are_in_the_link():
    visitor, run = visit(), trained_digits()
    held_out = np.rint(digits().pixels[run.parts["test"]].reshape(1000, -1) / 255 * 127)
    for number in "234":
        shown = visitor.do("Test digit").panels(kind="pad")[0]["picture"]["values"].ravel()
        assert (held_out == shown).all(axis=1).any()
        assert visitor.link == {"picture": number}
    assert answers(visit("picture=4")) == answers(visitor)


def test_a_dragged_slider_trains_only_where_it_stops(made, monkeypatch):
    visitor = visit(f"{QUICK}&seed=11")
    made.clear()
    with monkeypatch.context() as patch:
        patch.setattr(trials, "SETTLING_SECONDS", 60)
        passed = [
            weakref.ref(visitor.send(f"Dense units 1={at}").lab.state.trial) for at in (1, 2, 4)
        ]
    visitor.do("Dense units 1=5")
    gc.collect()
    assert [recipe.layers for recipe in made] == [(32,)]
    assert not any(trial() for trial in passed)


def test_a_class_trains_a_recipe_once_and_one_pause_holds_nobody_else(made):
    visitors = [visit("view=train") for _ in range(3)]
    for visitor in visitors:
        visitor.send(link=f"{QUICK}&seed=12")
    assert len({visitor.lab.state.trial for visitor in visitors}) == 1
    visitors[0].do("step")
    assert [visitor.wait().readouts["Epoch"] for visitor in visitors] == ["1", "4", "4"]
    assert scores(visit(f"{QUICK}&seed=12"))[0] == scores(visitors[1])[0]
    assert len(made) == 2


def test_a_link_replays_a_paused_run_and_replay_ends_the_same():
    visitor = visit(QUICK)
    finished = thetas(visitor).copy()
    visitor.do("reset", "step", "step")
    assert visitor.link["epoch"] == "2"
    other = visit(visitor.frame["link"])
    assert np.array_equal(thetas(other), thetas(visitor))
    assert scores(other)[0] == scores(visitor)[0]
    assert "epoch" not in visitor.do("play").link
    assert np.array_equal(thetas(visitor), finished)
    assert "epoch" not in other.do("rate=2").link


def test_convolution_beats_dense_most_on_shifted_digits():
    visitor = visit("view=train&compare=1")
    ours, dense = visitor.lab.state.trial.accuracies, visitor.lab.state.rival.accuracies
    assert 0 < 2 * (ours[0] - dense[0]) < ours[3] - dense[3]
    run = trained_digits()
    rows = run.parts["test"]
    x = np.pad(digits().pixels[rows], [(0, 0)] * 3 + [(3, 0)], "edge")[..., :28] / 255
    right = run.network.predict(x.reshape(1000, -1)).argmax(axis=1) == digits().labels[rows]
    assert ours[3] == right.mean()
    assert [row[0] for row in scores(visitor)] == [
        "Conv 16-32, dense 64, augmented",
        "Dense 64, augmented",
    ]


def test_augmentation_helps_on_shifted_digits_and_the_run_before_stays():
    now, before = scores(visit("view=train&conv=0&epochs=4&augment=0").do("augment=1"))
    assert (now[0], before[0]) == ("Dense 64, augmented", "Dense 64")
    assert float(now[3][:-1]) > float(before[3][:-1]) + 10


@pytest.mark.parametrize("link", ["conv=64,64&epochs=100", "conv=0&epochs=100&compare=1"])
def test_no_link_starts_long_work(link):
    visitor = visit(f"view=train&{link}")
    assert visitor.readouts["Epoch"] == "0"
    assert "waits for you" in visitor.panels(kind="notice")[0]["text"]


def test_a_hidden_control_cannot_be_used():
    visitor = visit("view=train&hide=conv,rate").do("conv=0", "Filters 1=0", "rate=0")
    assert visitor.link == {"view": "train", "hide": "conv,rate"}


@pytest.mark.parametrize("channels", [1, 3])
def test_own_pictures_stay_private_and_every_stage_can_be_pointed_at(channels):
    labels = np.arange(40) % 2
    pixels = np.random.default_rng(0).integers(150, 256, (40, channels, 32, 32), np.uint8)
    pixels[labels == 1, 0, :12] = 0
    own = PictureSet.of(pixels, labels, ("plain", "striped"))
    visitor = visit("set=own&conv=4,4&epochs=2&compare=1", own)
    assert visitor.lab.state.trial.pictures is own
    assert visit("set=own").lab.state.trial.pictures is digits()
    assert bool(visitor.panels(kind="pad")[0]["name"]) == (channels == 1)
    for stage in range(1, 7):
        assert visitor.do(f"spot={stage},1,0,0").panels(kind="layers")[0]["spot"][0] == stage
    if channels == 1:  # Light pictures are drawn on in black.
        seen = visitor.do("drawing=0,0,0,900").panels(kind="layers")[0]["stages"][0]["values"]
        assert seen[0, 0, 0, 0] > 80 and seen[0, 0, 16, 16] == 0
    assert len(scores(visitor.send(link="view=train&set=own&conv=4,4&epochs=2").wait())) == 1
    trained = visitor.lab.state.trial
    assert visitor.send(link="").send(link="set=own&conv=4,4&epochs=2").lab.state.trial is trained
    gone, visitor.lab.state.own, visitor.lab.state.own_trial = weakref.ref(own), None, None
    del own, trained
    visitor.send(link="")
    gc.collect()
    assert gone() is None


def test_a_network_too_deep_for_the_pictures_says_so_and_keeps_its_controls():
    pixels = np.random.default_rng(0).integers(0, 256, (20, 1, 12, 12), np.uint8)
    visitor = visit("set=own&conv=2,2,2&epochs=1", PictureSet.of(pixels, np.arange(20) % 2, "ab"))
    assert "room for only 2" in visitor.panels(kind="notice")[0]["text"]
    assert visitor.do("conv=1").panels(kind="pad")

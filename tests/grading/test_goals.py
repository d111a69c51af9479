"""A goal that ticks on the page earns its point in the replay, and nothing else does."""

import random
import shutil
from base64 import b64encode
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from browser_runs import ends_in_a_browser, tightest_goal
from lab_visit import LabVisit

from thetalab.core.lessons.lesson import Condition, Goal, LessonStep
from thetalab.core.measures import DATA_SETTINGS, MEASURES
from thetalab.core.tables import Recipe, read_table, train
from thetalab.core.tables.training.presets import PRESETS
from thetalab.grading.goals import Claim, Referee
from thetalab.grading.reading import HandedRun
from thetalab.labs.gates import Gates
from thetalab.labs.playground import Playground
from thetalab.replay.checking import faults_in, names_for_goals
from thetalab.replay.runs import Replayer

LABS = {"gates": Gates, "playground": Playground}
UNSTABLE = "data=spiral&layers=8,8&optimiser=adam&rate=0.3&batch=32&epoch=100"
COMMANDS = {
    "gates": "play step step pause reset rate=0.3 rate=10 t0=1.5 t1=-3 t4=2 network=hidden "
    "network=unit Random Preset view=explore view=surface view=challenge gate=xor gate=nor flip=1",
    "playground": "play step step pause reset rate=0.3 rate=10 theta=0,0,1,2.5 theta=1,0,0,-1 "
    "layers=1 layers=-1 units=0,1 activation=0,relu preset=curve preset=overfit data=xor noise=20 "
    "seed=4 batch=10 dropout=0.2 optimiser=adam features=x1,x1sq tool=1 pen=start,1,1 forget",
}


def ruling(page, goal, attempt, opening=None, seconds=60, table=None):
    """With no `opening`, the step is the attempt's own link."""
    opening = dict(parse_qsl(attempt["link"] if opening is None else opening))
    step = LessonStep("", page, {}, (), DATA_SETTINGS[page], False, [], (), (goal,), {})
    return Referee(table, seconds).judge(Claim(step, goal, opening, HandedRun(**attempt)))


def goal_of(*conditions):
    return Goal("goal", "goal", tuple(Condition(*each) for each in conditions), 1, 1)


def replayed(page, link, table=None):
    rerun = Replayer(table).open(page, dict(parse_qsl(link)))
    list(rerun.train())
    return rerun.snapshot()


def wander(page, seed, link=""):
    """The snapshots that a lesson is offered while a student presses things at random."""
    chance, visit, seen = random.Random(seed), LabVisit(LABS[page], link), []
    visit.lab.settings.watcher = lambda snapshot: seen.append(snapshot())
    commands = [each.replace("Random", "Random thetas") for each in COMMANDS[page].split()]
    for _ in range(25):
        visit.send(chance.choice(commands))
    return seen


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("page", LABS)
def test_every_moment_that_could_tick_is_replayed_exactly(page, seed):
    for live in wander(page, seed):
        again = replayed(page, live.attempt()["link"])
        assert again.thetas.tolist() == live.thetas.tolist()
        assert again.values == live.values


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("gates", "gate=xor&network=unit&seed=7&hide=gate,seed,thetas,view"),
        ("gates", "gate=xor&network=hidden&t0=1&rate=1&hide=network,rate,t0,view"),
        ("gates", "view=challenge&gate=nand&seed=3&hide=view,seed,gate"),
        ("playground", "layers=3&activations=relu&seed=9&hide=layers,seed,data,own,noise"),
        ("playground", "thetas=1_2&changes=1_rate_0.1&batch=32&hide=rate,thetas,batch"),
        ("playground", "preset=spiral&layers=2&hide=features,optimiser,points,test"),
    ],
)
def test_the_controls_on_show_never_change_a_hidden_one(page, link, seed):
    for live in wander(page, seed, link):
        assert live.departures(dict(parse_qsl(link))) == []


@pytest.mark.parametrize(
    ("page", "opening", "edit", "named"),
    [
        ("playground", "data=spiral", "data=blobs", "data"),
        ("playground", "", "own=1_1_0", "own"),
        ("playground", "seed=5&hide=seed", "seed=6&hide=", "another student"),
        ("playground", "hide=layers", "activations=relu", "layers"),
        ("playground", "hide=rate", "changes=1_rate_0.3&epoch=2", "rate"),
        ("playground", "hide=rate", "preset=overfit&noise=5&points=500&test=30", "rate"),
        ("playground", "hide=thetas", "changes=1_0_3&epoch=2", "thetas"),
        ("playground", "", "rate=7", "rate is not a value"),
        ("playground", "", "epoch=20001", "epoch is not a value"),
        ("gates", "gate=xor", "gate=or", "gate"),
        ("gates", "view=challenge", "view=explore", "view"),
        ("gates", "view=challenge", "epoch=400", "epoch is not a value"),
        ("gates", "seed=3&hide=thetas", "kept=-9,6,6", "thetas"),
        ("gates", "seed=3&hide=thetas", "t1=6", "thetas"),
        ("gates", "t0=1&hide=t0", "t0=-3", "t0"),
        ("trainer", "hide=more", "l2=10", "more"),
        ("trainer", "preset=overfitting&hide=epochs", "epochs=20", "epochs"),
        ("trainer", "", "split=classic", "split"),
        ("pictures", "conv=0&hide=conv", "conv=8", "conv"),
    ],
)
def test_an_edited_address_earns_nothing(page, opening, edit, named):
    link = urlencode(dict(parse_qsl(f"{opening}&{edit}")))
    anything = goal_of(("epochs", ">=", "0"))
    met, reason, _ = ruling(page, anything, {"link": link, "thetas": ""}, opening)
    assert not met and named in reason


def test_the_playgrounds_measures_are_the_figures_on_its_screen():
    visit = LabVisit(Playground, "layers=3,2&features=x1,x2,x1x2&rate=0.3&epoch=40")
    values = visit.lab.snapshot().values
    assert f"{values['test cost']:.3f}" == visit.readouts["Test cost"]
    assert f"{values['training accuracy']:.1%}" == visit.readouts["Training accuracy"]
    shape = [values[name] for name in ("inputs", "layers", "units", "thetas", "epochs")]
    assert shape == [3, 2, 5, 4 * 3 + 4 * 2 + 3, 40]


@pytest.mark.parametrize(
    ("link", "recipe"),
    [
        ("layers=4&epochs=20&seed=3", Recipe((4,), epochs=20, seed=3)),
        ("optimiser=lbfgs&dropout=0.2&layers=0", Recipe((), optimiser="lbfgs")),
        ("optimiser=lbfgs&layers=0&patience=50", Recipe((), optimiser="lbfgs", patience=50)),
        ("patience=5&rate=0.3&l2=0", Recipe(learning_rate=0.3, l2=0, patience=5)),
        ("optimiser=gd&rate=100&scale=0", Recipe(optimiser="gd", learning_rate=100, scale=False)),
    ],
)
def test_a_trainers_link_gives_the_run_of_the_python_api(link, recipe):
    live, run = replayed("trainer", link), train("wdbc", recipe=recipe)
    assert live.values["validation accuracy"] == run.score("validation").accuracy
    assert live.values["validation cost"] == run.progress.validation_cost
    again = replayed("trainer", live.attempt()["link"])
    assert again.thetas.tolist() == run.network.thetas.tolist() and again.values == live.values


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_survives_being_written_out_in_full(preset):
    live = replayed("trainer", f"preset={preset}&epoch=1")
    assert replayed("trainer", live.attempt()["link"]).values == live.values


def test_a_lessons_own_table_is_replayed_and_its_target_is_held(tmp_path):
    x = np.random.default_rng(0).normal(size=(120, 2))
    rows = [f"{a:.3f},{b:.3f},{2 * a - b:.3f}" for a, b in x]
    (tmp_path / "own.csv").write_text("\n".join(["a,b,y", *rows]))
    table, goal = read_table(tmp_path / "own.csv"), goal_of(("validation r2", ">", "0.95"))
    attempt = replayed("trainer", "target=3&task=number&epochs=100", table).attempt()
    assert ruling("trainer", goal, attempt, "target=3", table=table) == (True, "", False)
    assert "target" in ruling("trainer", goal, attempt, "target=1", table=table).reason


def test_a_paused_run_on_the_digits_is_replayed():
    attempt = {"link": "conv=0&layers=8&epochs=4&epoch=1", "thetas": ""}
    reached = goal_of(("test accuracy", ">", "0.6"), ("epochs", "=", "1"), ("filters", "=", "0"))
    assert ruling("pictures", reached, attempt).met
    assert not ruling("pictures", goal_of(("test accuracy", ">", "0.97")), attempt).met


def test_good_thetas_do_not_rescue_a_steady_run_that_misses():
    good = replayed("playground", "rate=0.3&epoch=400").attempt()
    goal = goal_of(("test accuracy", ">", "0.95"))
    assert ruling("playground", goal, good).met
    met, reason, _ = ruling("playground", goal, good | {"link": "rate=0.3&epoch=5"})
    assert not met and reason.startswith("The replay gives test accuracy")


@pytest.mark.parametrize(
    ("page", "link", "longer"),
    [
        ("pictures", "conv=4&layers=0&epochs=1", "conv=4&layers=0&epochs=8"),
        ("playground", UNSTABLE, f"{UNSTABLE}&rate=0.03&batch=0&epoch=2000"),
    ],
)
def test_better_thetas_on_an_unstable_run_are_pointed_out(page, link, longer):
    good = replayed(page, longer)
    goal = goal_of(("test accuracy", ">=", str(good.values["test accuracy"])))
    _, reason, needs_look = ruling(page, goal, good.attempt() | {"link": link})
    assert needs_look and "wider gap" in reason


@pytest.mark.parametrize("thetas", ["", "not base64", "é", b64encode(np.zeros(105)).decode()])
def test_an_unstable_run_still_needs_thetas_that_meet_the_goal(thetas):
    goal = goal_of(("test accuracy", ">", "0.99"))
    assert not ruling("playground", goal, {"link": UNSTABLE, "thetas": thetas}).met


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("playground", UNSTABLE),
        ("trainer", "layers=16,16&rate=0.3&batch=8&epochs=50&l2=0"),
        ("trainer", "optimiser=tnc"),
        ("pictures", "conv=0&layers=32&epochs=4&rate=0.03"),
    ],
)
def test_another_machines_last_digit_costs_no_point(page, link):
    values = dict(parse_qsl(link))
    start = Replayer().open(page, values).training.network.thetas
    rerun = Replayer().open(page, values, np.nextafter(start, 1))
    list(rerun.train())
    theirs = rerun.snapshot()
    assert np.abs(theirs.thetas - replayed(page, link).thetas).max() > 1e-5
    met, reason, needs_look = ruling(page, tightest_goal(theirs.values), theirs.attempt())
    assert met and (page != "pictures" or not needs_look), reason


def test_a_slow_run_is_cut_short_and_judged_by_its_thetas():
    good = replayed("playground", "rate=0.3&epoch=400").attempt() | {"link": "batch=1&epoch=20000"}
    met, reason, needs_look = ruling(
        "playground", goal_of(("test cost", "<", "0.2")), good, "", 0.05
    )
    assert met and needs_look and "stopped" in reason
    assert not ruling("playground", goal_of(("test cost", "<", "1e-9")), good, "", 0.05).met


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
def test_a_goal_that_ticks_in_a_browser_gets_its_point():
    runs = [
        ("gates", "gate=xor&seed=2&rate=10&changes=50_rate_3&epoch=600"),
        ("playground", "rate=0.3&dropout=0.1&changes=20_3_1.5&own=1_1_0&epoch=100"),
        *(("playground", f"{UNSTABLE}&seed={seed}") for seed in range(3)),
    ]
    reasons = []
    for (page, _), (values, attempt) in zip(runs, ends_in_a_browser(runs), strict=True):
        met, reason, _ = ruling(page, tightest_goal(values), attempt)
        assert met, reason
        reasons.append(reason)
    assert reasons[:2] == ["", ""]  # The replay alone confirms a steady run.


@pytest.mark.parametrize("page", MEASURES)
def test_a_steps_settings_are_checked_against_its_page(page):
    faults = faults_in(page, {"rate": "7", "seed": "3", "colour": "red", "hide": "seed,door"})
    assert list(faults) == ["rate", "colour", "hide"] and "door" in faults["hide"]
    assert {"seed", "units"} <= names_for_goals(page)

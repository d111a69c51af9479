"""The gates as a browser drives them, and the lessons that open them."""

import json
import random
from urllib.parse import urlencode

import numpy as np
import pytest
from lab_visit import LabVisit

from thetalab.core.gates import GATES, preset_thetas
from thetalab.core.gates.circuits import HIDDEN_LAYER, ONE_UNIT
from thetalab.course import find_lesson
from thetalab.labs.gates import Gates

VIEWS = ["explore", "challenge", "steps", "surface"]


class GatesVisit(LabVisit):
    def __init__(self, link=""):
        super().__init__(Gates, link)

    def learn(self):
        self.send("play")
        self.lab.bench.player.pace = 2000
        return self.wait()

    def reloaded(self):
        return GatesVisit(self.frame["link"])

    def set_thetas(self, thetas):
        return self.do(*(f"t{at}={theta}" for at, theta in enumerate(thetas)))

    @property
    def screen(self):
        """All that is drawn, but for the sliders' range, which remembers where a hand has been."""
        for slider in self.panels(kind="slider"):
            slider["low"] = slider["high"] = None
        return json.dumps(self.frame["panels"], default=np.ndarray.tolist, ensure_ascii=False)

    thetas = property(lambda self: self.lab.bench.thetas)
    computes = property(lambda self: self.readouts["These thetas compute"])


def lesson(name):
    visit = GatesVisit(urlencode(find_lesson(name).link))
    assert not visit.frame["notices"]
    return visit


def test_turning_and_into_or_is_praised_and_not_marked_wrong():
    visit = lesson("neuron")
    assert visit.computes == "AND"
    for each in (visit.do("t0=-1"), visit.reloaded(), GatesVisit("t0=-1&hide=gate")):
        assert each.computes == "OR"
        assert "wrong" not in each.screen and "You have turned AND into OR" in each.screen
    visit = GatesVisit("t0=-1")
    assert visit.do("want").link["gate"] == "or" and visit.thetas == [-1, 2, 2]
    assert "wrong" in GatesVisit("seed=1").screen


def test_xor_is_learnt_only_with_the_hidden_layer():
    visit = lesson("xor").learn()
    assert "One unit cannot learn XOR" in visit.screen
    assert visit.do("network=hidden").computes != "XOR"
    assert visit.learn().computes == "XOR"


def test_only_the_weights_from_a_zero_input_stay_put():
    visit = lesson("backpropagation")
    before = visit.thetas
    visit.do("step=26", "Keep these thetas")
    assert np.flatnonzero(np.equal(visit.thetas, before)).tolist() == [2, 5]


@pytest.mark.parametrize("link", ["gate=xor", "gate=xnor", "gate=xor&hide=seed"])
def test_the_hidden_layer_that_is_suggested_has_still_to_learn(link):
    visit = GatesVisit(f"{link}&network=unit").learn().do("Try the hidden layer")
    assert len(visit.thetas) == 9 and "4 of 4" not in visit.readouts.values()
    assert visit.learn().readouts["Rows right"] == "4 of 4"


@pytest.mark.parametrize("seed", [0, 1, 2, 5])
def test_one_unit_ends_undecided_at_xor_before_and_after_a_reload(seed):
    visit = GatesVisit(f"gate=xor&network=unit&seed={seed}").learn()
    assert visit.computes == visit.reloaded().computes == "Undecided"
    rows = visit.panels(kind="table")[0]["rows"]
    assert {(row[2], row[3], row[5]["text"]) for row in rows} == {("0.500", "?", "undecided")}
    assert not len(visit.panels(title="Decision surface")[0]["drag"]["grips"])  # No line either.


@pytest.mark.parametrize("fixed", ["", "&t0=1&hide=t0"])
@pytest.mark.parametrize("name", GATES)
def test_no_challenge_opens_solved_and_neither_do_random_thetas(name, fixed):
    for seed in range(5):
        assert "Solved" not in GatesVisit(f"view=challenge&gate={name}&seed={seed}{fixed}").screen
        visit = GatesVisit(f"gate={name}&seed={9995 + seed}{fixed}").do("Random thetas")
        assert visit.readouts["Rows right"] != "4 of 4" and not visit.frame["notices"]
    assert "Solved" not in GatesVisit(f"gate={name}").do("view=challenge").screen


@pytest.mark.parametrize("view", ["explore", "steps", "surface"])
@pytest.mark.parametrize("network", ["unit", "hidden"])
def test_a_half_built_challenge_survives_another_view(view, network):
    visit = GatesVisit(f"view=challenge&gate=nand&network={network}").do("t1=-4", "t2=7.5")
    thetas, screen = visit.thetas, visit.screen
    assert visit.do(f"view={view}").thetas == thetas
    assert visit.reloaded().do("view=challenge").screen == screen
    assert visit.do("gate=xnor", "view=challenge").screen == screen


def test_a_waiting_challenge_takes_moves_by_hand_but_not_what_was_learnt():
    visit = GatesVisit("view=challenge").do("t0=3", "view=surface", "t1=4")
    by_hand = visit.thetas
    assert visit.learn().computes == "AND"
    visit.do("t2=9", "view=challenge")
    assert visit.thetas == by_hand and "0 of 16 built" in visit.screen


def test_all_sixteen_can_be_built_and_the_count_survives_each_reload():
    visit = GatesVisit("view=challenge")
    for count in range(1, 17):
        gate = visit.lab.bench.gate
        visit.do("Try the hidden layer")
        visit.set_thetas(preset_thetas(gate, ONE_UNIT) or preset_thetas(gate, HIDDEN_LAYER))
        visit = visit.reloaded()
        assert "Solved" in visit.screen and f'"{count} of 16 built"' in visit.screen
        visit.do("Next challenge")
    assert "all sixteen" in visit.screen


def test_changing_the_wanted_column_never_solves_a_challenge():
    visit, chance, restarts = GatesVisit("view=challenge"), random.Random(0), 0
    for _ in range(80):
        before = visit.thetas
        visit.do(f"flip={chance.randrange(4)}")
        assert "Solved" not in visit.screen and "built" not in visit.link
        assert (visit.thetas != before) == bool(visit.frame["notices"])
        restarts += visit.thetas != before
    assert restarts


@pytest.mark.parametrize("together", [True, False])
def test_one_next_too_many_stays_on_the_result_and_the_update_is_kept_once(together):
    visit = GatesVisit("view=steps&rate=1&step=9")
    press = visit.send if together else visit.do
    press("Next", "Next")
    assert "The cost after the update" in visit.screen and visit.thetas == [-3, 2, 2]
    press("Keep these thetas", "Keep these thetas")
    assert visit.thetas == [-2.7311, 2.2689, 2.2689]  # h - y = 0.7311 - 1
    assert "step" not in visit.link


def test_the_middle_of_the_line_slides_it_under_the_hand():
    visit = GatesVisit().drag("line-0", (0.75, 0.75), (0.5, 0.6), (0.2, 0.3))
    assert visit.thetas == [-1, 2, 2] and visit.computes == "OR"


def test_a_handle_turns_the_line_about_the_other_handle():
    visit = GatesVisit()
    layers = visit.panels(title="Decision surface")[0]["layers"]
    held, pivot = next(layer["points"] for layer in layers if layer.get("fill") == 0)
    bias, *weights = visit.drag("line-0", held, (0.1, 0.6)).thetas
    assert bias + np.dot([pivot, (0.1, 0.6)], weights) == pytest.approx([0, 0], abs=0.02)
    assert np.hypot(*weights) == pytest.approx(np.hypot(2, 2), abs=0.01)


def test_each_line_of_the_hidden_layer_moves_its_own_unit():
    for command, start, end, place, theta in [
        ("line-0", (0.25, 0.25), (0.3, 0.3), 0, -3.6),
        ("line-0", (0.75, 0.75), (0.7, 0.7), 3, 8.4),
        ("line-1", (0.75, 0.75), (0.7, 0.7), 6, -8.4),
    ]:
        expected = preset_thetas(GATES["xor"], HIDDEN_LAYER)
        expected[place] = theta
        assert GatesVisit("gate=xor").drag(command, start, end).thetas == expected


def test_a_curved_border_follows_the_hand():
    visit = GatesVisit("network=hidden&t0=1&t1=2&t2=0&t3=1&t4=0&t5=2&t6=-17.6&t7=10&t8=10")
    visit.drag("line-0", (0.5, 0.5), (0.9, 0.8))
    assert visit.lab.bench.player.network.predict(np.array([[0.9, 0.8]])) == pytest.approx(
        0.5, abs=0.01
    )


def test_an_edge_and_the_dot_on_the_cost_surface_set_thetas():
    assert GatesVisit().do("theta=0,0,2,-4.25").thetas == [-3, 2, -4.25]
    visit = GatesVisit("view=surface&across=2&up=0").drag("place", (2, -3), (5, 50), (4, 60))
    assert visit.thetas == [10, 2, 4]


def test_reset_returns_to_the_thetas_set_by_hand_and_keeps_the_rate():
    visit = GatesVisit().do("t1=-5", "step", "rate=0.3").learn().do("reset")
    assert visit.thetas == [-3, -5, 2] and visit.link["rate"] == "0.3"


@pytest.mark.parametrize("link", ["", "seed=2", "hide=thetas", "hide=t1,seed"])
def test_after_any_use_the_link_shows_the_same_screen(link):
    chance, visit = random.Random(link), GatesVisit(link)
    for _ in range(25):
        choices = [f"flip={chance.randrange(4)}", "step", "step", "reset", "play"]
        for panel in visit.panels():
            if panel["kind"] in ("segments", "select"):
                choices.append(f"{panel['name']}={chance.choice(panel['values'])}")
            elif panel["kind"] == "button":
                choices.append(panel["name"])
            elif panel["kind"] == "slider":
                choices.append(f"{panel['name']}={chance.randrange(1, 11)}")
        visit.send(chance.choice(choices), chance.choice(choices))
        visit.send(chance.choice(choices)).do("pause")
        assert visit.reloaded().screen == visit.screen, visit.link


@pytest.mark.parametrize("start", ["gate=nand", "gate=xor", "Random thetas", "Preset"])
def test_a_new_start_leaves_hidden_settings_alone(start):
    assert len(GatesVisit("network=hidden&hide=network").do(start).thetas) == 9
    assert len(GatesVisit("hide=network").do(start).thetas) == 3
    assert GatesVisit("seed=7&hide=seed").do(start).link["seed"] == "7"
    assert GatesVisit("hide=t1").do(start).thetas[1] == 2
    assert GatesVisit("t0=1&t1=2&t2=3&hide=thetas").do(start).thetas == [1, 2, 3]


@pytest.mark.parametrize("hide", ["", "network"])
def test_preset_can_be_pressed_only_if_it_computes_the_gate(hide):
    visit = GatesVisit(f"gate=xor&network=unit&hide={hide}")
    disabled = visit.panels(name="Preset")[0]["disabled"]
    assert (visit.do("Preset").computes != "XOR") == disabled == bool(hide)


def test_a_link_without_sliders_still_shows_each_preset():
    assert GatesVisit("hide=thetas").do("flip=0", "gate=nor").computes == "NOR"


@pytest.mark.parametrize("link", ["hide=thetas", "hide=t0", "hide=thetas&t0=1&t1=2&t2=3"])
def test_a_kept_update_neither_removes_a_control_nor_replaces_the_hidden_thetas(link):
    visit = GatesVisit(f"view=steps&{link}")
    before, buttons = visit.thetas, visit.panels(kind="button")
    visit.do("step=10", "Keep these thetas")
    assert visit.thetas[0] != before[0] and visit.reloaded().screen == visit.screen
    assert visit.panels(kind="button") == buttons
    assert visit.reloaded().do("gate=or", "gate=and").thetas == before


@pytest.mark.parametrize(
    ("link", "commands"),
    [
        ("view=challenge&hide=thetas", ["view=explore"]),
        ("gate=xor&network=unit&hide=seed,thetas", ["network=hidden"]),
    ],
)
def test_thetas_that_the_lab_chose_are_not_taken_for_the_teachers(link, commands):
    assert GatesVisit(link).do(*commands, "gate=nor").computes == "NOR"


@pytest.mark.parametrize("hide", ["thetas", "t0"])
@pytest.mark.parametrize("view", ["explore", "challenge", "surface"])
def test_a_hidden_theta_cannot_be_moved_in_any_other_way(hide, view):
    visit = GatesVisit(f"view={view}&t0=-3&t1=2&t2=2&hide={hide}")
    visit.do("t0=5", "theta=0,0,0,5").drag("line-0", (0.75, 0.75), (0, 0))
    visit.drag("line-0", (0.25, 1.25), (0, 0)).drag("place", (-3, 2), (0, 0))
    assert visit.thetas == [-3, 2, 2]


@pytest.mark.parametrize("view", VIEWS)
def test_a_teacher_can_hide_every_setting(view):
    names = ",".join(GatesVisit(f"view={view}").lab.settings.labels)
    visit = GatesVisit(f"view={view}&hide={names}")
    assert not [p for p in visit.panels() if "value" in p or "drag" in p or p.get("editors")]
    assert '"command"' not in visit.screen


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("values", [[100, -100, 100, 0, 0, 0, -100, -100, -100], [0] * 9])
@pytest.mark.parametrize(("network", "count"), [("unit", 3), ("hidden", 9)])
def test_every_view_copes_with_extreme_thetas(view, values, network, count):
    thetas = "".join(f"&t{at}={value}" for at, value in enumerate(values))
    visit = GatesVisit(f"view={view}&gate=xnor&rate=10&network={network}{thetas}")
    assert visit.thetas == values[:count]
    visit.drag("line-0", (0, 0), (9, 9)).drag("line-1", (1, 1), (1, 1)).do("step", "t1=1")
    assert "NaN" not in visit.screen and not visit.reloaded().frame["notices"]


@pytest.mark.parametrize("name", ["t0", "epoch", "changes", "built", "draft", "kept"])
@pytest.mark.parametrize("bad", ["nan", "inf", "9999", "two", "", "and,1", "1_0_5.5_"])
def test_a_bad_value_in_a_link_falls_back_with_a_notice(name, bad):
    visit = GatesVisit(f"{name}={bad}&t1=5")
    assert visit.thetas == [-3, 5, 2]
    assert len(visit.frame["notices"]) == 1 and visit.link == {"t1": "5"}


@pytest.mark.parametrize(
    "work", [["t0=-1.5", "t2=4"], ["gate=xor", "Random thetas", "step", "step"]]
)
@pytest.mark.parametrize(
    "away", [[], ["t1=7"], ["gate=nor", "t1=7", "view=surface", "view=challenge"]]
)
def test_explore_keeps_its_thetas_through_a_challenge(work, away):
    visit = GatesVisit().do(*work)
    screen = visit.screen
    challenge = visit.do("view=challenge", *away).screen
    visit = visit.reloaded().do("view=explore")
    assert visit.screen == screen and "explored" not in visit.link
    assert visit.do("view=challenge").screen == challenge
    assert visit.do("view=explore").screen == screen

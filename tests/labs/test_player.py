import gc
import threading
import weakref
from itertools import islice

import numpy as np

from thetalab.core.gates import GATES
from thetalab.core.gates.circuits import learning
from thetalab.core.nn import Examples, Network, Training, TrainingRecipe, descent, loss_gradient
from thetalab.labs.panels.diagram import network_diagram
from thetalab.labs.panels.plots import cost_curves
from thetalab.labs.player import Player
from thetalab.labs.timeline import Change, Timeline


def and_gate():
    return learning(GATES["and"], [0.5, -1, 1], 2.0)


def at_rest(player):
    while player.busy:
        threading.Event().wait(0.005)
    return player


def test_playing_pausing_and_stepping_end_where_one_plain_run_does():
    player = Player(Timeline(and_gate(), keep_trail=True), pace=7)
    player.step()
    assert at_rest(player).history[-1].epoch == 1
    player.play()
    player.advance()
    assert at_rest(player).history[-1].epoch == 8
    player.pause()
    assert not player.playing
    player.play()
    while player.playing:
        player.advance()
    plain = and_gate().run()
    assert player.finished
    assert player.history == plain.history
    assert np.array_equal(player.network.thetas, plain.network.thetas)
    assert len(player.trail) == len(plain.history)


def test_a_slow_epoch_does_not_hold_up_a_frame(monkeypatch):
    training, go_on = and_gate(), threading.Event()
    monkeypatch.setattr(
        descent, "loss_gradient", lambda *given: go_on.wait(30) and loss_gradient(*given)
    )
    player = Player(training, playing=True)
    player.advance()
    assert player.busy
    assert len(player.history) == 1
    go_on.set()
    assert len(at_rest(player).history) > 1


def test_pausing_does_not_wait_for_a_distant_report():
    examples = Examples(np.ones((5000, 2)), np.ones(5000))
    recipe = TrainingRecipe(epochs=10**9, batch_size=8)
    player = Player(Training(Network.random((2, 128, 128, 1)), examples, recipe), playing=True)
    player.advance()
    assert player.busy
    player.pause()
    assert len(at_rest(player).history) == 1


def test_training_goes_on_from_an_edited_theta():
    player = Player(and_gate())
    player.change(0, -50.0)
    player.step()
    assert -50 < at_rest(player).network.thetas[0] < -49


def test_a_dropped_player_frees_its_run_without_a_collection():
    gc.disable()
    try:
        player = Player(and_gate())
        player.step()
        alive = weakref.ref(at_rest(player))
        del player
        assert alive() is None
    finally:
        gc.enable()


def test_frames_stay_small_for_wide_networks_and_long_runs():
    layers = network_diagram(Network.random((2500, 400, 4)))["layers"]
    assert [layer["units"] + layer["more"] for layer in layers] == [2500, 400, 4]
    assert layers[1]["thetas"].shape == (16, 33)
    history = and_gate().run().history
    points = cost_curves(history)["layers"][0]["points"]
    assert len(points) <= 3 * 200 + 1
    assert [tuple(points[0]), tuple(points[-1])] == [history[0][:2], history[-1][:2]]


def test_a_pooled_player_replays_changes_and_rests_at_the_epoch_sought():
    by_hand = and_gate()
    for progress in islice(by_hand, 40):
        by_hand.learning_rate = 0.5 if progress.epoch >= 10 else 2.0
    player = Player(Timeline(and_gate(), [Change(10, "rate", 0.5)]))
    player.seek(40)
    assert at_rest(player).history == by_hand.history
    assert player.link_values == {"changes": [(10, "rate", 0.5)], "epoch": 40}

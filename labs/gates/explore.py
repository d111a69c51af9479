"""Presets, sliders and "Let it learn", with everything that a circuit does on one screen."""

from functools import partial

from thetalab.core.gates import Circuit, Gate
from thetalab.labs.panels.layout import Panel, bar, column, notes
from thetalab.labs.panels.plots import cost_curves
from thetalab.labs.source import all_code

from .widgets import Widgets


def draw(widgets: Widgets, circuit: Circuit) -> Panel:
    return column(
        widgets.toolbar(widgets.presets()),
        widgets.let_it_learn(circuit),
        widgets.sliders(),
        widgets.overview(circuit, _progress(widgets, circuit)),
        all_code(widgets.lab, circuit.network, "gd"),
    )


def _progress(widgets: Widgets, circuit: Circuit) -> Panel:
    """The cost curve; or, when there is none or it has led nowhere, a word on what to try."""
    player, gate = widgets.bench.player, circuit.gate
    if player.finished and not circuit.right.all():
        if circuit.hopeless:
            return widgets.no_line(f"One unit cannot learn {gate.title}")
        words = "Descent has stalled on a flat stretch. Try random thetas or another learning rate."
        return notes(f"It has not found {gate.title}", words)
    if player.timeline.epoch:
        return cost_curves(player.timeline.curve, epochs=player.training.recipe.epochs, height=10)
    if not widgets.bench.has_goal and circuit.computes and circuit.computes != gate:
        return _discovery(widgets, gate, circuit.computes)
    if "lesson" in widgets.settings.values:  # It has its own task, which a hint could give away.
        return notes("Cost", "The cost's curve appears here when the network learns.")
    return notes("Try this", _suggestion(widgets, circuit))


def _discovery(widgets: Widgets, gate: Gate, made: Gate) -> Panel:
    title = f"These thetas compute {made.title}"
    words = f"Wanted shows {gate.title}, and Let it learn aims at that. What else can you make?"
    if (gate.name, made.name) == ("and", "or"):
        title = "You have turned AND into OR"
        words = "One input is now enough to lift z above 0. Can you make NAND next?"
    panel = notes(title, words)
    if widgets.settings.shows("gate", "Gate"):
        want = partial(widgets.bench.want, made)
        panel["footer"] = bar(widgets.lab.button(f"Set Wanted to {made.title}", want, name="want"))
    return panel


def _suggestion(widgets: Widgets, circuit: Circuit) -> str:
    title, has_goal = circuit.gate.title, widgets.bench.has_goal
    if circuit.hopeless:
        return f"Let it learn. Can one unit get all four rows of {title}?"
    if not circuit.computes:
        return "A point lies on the line, where h is 0.500, so its row is undecided."
    if not circuit.right.all():
        return f"These thetas do not compute {title} yet. Press Let it learn."
    if "thetas" in widgets.settings.hidden:
        return "Let it learn, and watch the cost fall as each h moves towards what is wanted."
    if circuit.has_hidden_layer:
        return "Drag a dashed line, and watch the four points shift in the hidden layer's space."
    if title == "AND" and not has_goal:
        return "Turn AND into OR: move just one slider, or drag the line on the decision surface."
    return "Drag the line to slide it, or one of its handles to turn it. Which thetas change?"

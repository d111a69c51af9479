"""The playground's frame, and what each of its controls does."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from thetalab.core.nn import ACTIVATIONS
from thetalab.core.playground import FEATURES, POINT_SETS, PRESETS
from thetalab.core.playground.experiment import PlaneMaps
from thetalab.core.playground.features import CURVE_FEATURES
from thetalab.core.playground.recipe import MOST_LAYERS, MOST_UNITS
from thetalab.labs.editing import weight_editor
from thetalab.labs.lab import Drag, Lab
from thetalab.labs.panels.diagram import network_diagram
from thetalab.labs.panels.inputs import Input, notice, segments
from thetalab.labs.panels.layout import Panel, bar, card, column, paragraph, row, tiles
from thetalab.labs.panels.plots import draggable
from thetalab.labs.settings import Settings, one_of, record, within
from thetalab.labs.snapshot import Snapshot
from thetalab.labs.source import all_code

from . import options, pictures
from .own_points import Pen, tools
from .run import LinkedRun
from .snapshot import snapshot_of

ACTIVATION_LABELS = {name: name for name in ACTIVATIONS} | {"relu": "ReLU", "leaky_relu": "leaky"}
HINT = "Choose an edge, and drag it up or down to change its weight."
DIVERGED = "The cost blew up in epoch {:,}, so training stopped. Try a lower learning rate."


class Playground(Lab):
    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self.run, self.pen = LinkedRun(self.settings), Pen()

    def read(self) -> None:
        self.run.follow_link()
        if self.pen.tool not in tools(self.run.experiment):
            self.pen.tool = "move"

    def advance(self) -> bool:
        player = self.run.player
        # Training waits for a dragging hand, so that one drag is one change.
        if not (self.dragging and player.playing) or player.timeline.waiting:
            player.advance()
        self.run.update_link()
        return player.playing or player.busy

    def snapshot(self) -> Snapshot:
        return snapshot_of(self.run)

    def draw(self) -> Panel:
        player = self.run.player
        maps = self.run.experiment.maps(player.network)
        diverged = None
        if player.training.outcome == "diverged":
            diverged = notice(DIVERGED.format(player.timeline.epoch + 1), "warning")
        preset = next((name for name in PRESETS if PRESETS[name].recipe == self.run.recipe), "")
        presets = self.control(options.PRESET, preset, self._start_from)
        top = row(column(self._transport(), diverged, grow=4), presets and tiles(presets))
        learning, diagram = self._learning(), self._diagram(maps)
        costs = pictures.costs(player.timeline, 9)
        code = all_code(self, player.network, self.run.recipe.optimiser)
        if self.settings.presenting:
            if "lesson" in self.settings.values:  # Its strip takes the cost curves' room.
                shown = column(
                    row(diagram | {"height": 23, "grow": 1.3}, self._output(maps, 23)), costs
                )
            else:
                shown = row(
                    column(diagram | {"height": 20}, costs, grow=1.3), self._output(maps, 30)
                )
            return column(top, shown, learning, tiles(*self._data(), least=18), code)
        results = column(self._output(maps, 26), costs, grow=1.6)
        middle = column(learning, diagram, grow=max(2.7, 0.32 * len(player.network.sizes)))
        return column(top, row(card("", *self._data()), middle, results), code)

    def restart(self, values: Mapping[str, object]) -> None:
        if dropped := self.run.restart(values):
            self.say(dropped)

    def _reset(self, _: str) -> None:
        self.run.player.pause()
        self.restart({})

    def _start_from(self, preset: str) -> None:
        run, settings = self.run, self.settings
        had = "own" in settings.values, run.thetas_set_by_hand
        run.start_from(preset)
        if ("own" in settings.values, run.thetas_set_by_hand) != had:
            self.say("The preset leaves out what you set by hand. Back brings it back.")

    def _choose_data(self, data: str) -> None:
        """The curve has no x₂, and no other set can be learnt without it."""
        run, values = self.run, dict[str, object](data=data)
        if data == run.recipe.data:
            return
        if run.experiment.is_curve and "features" not in self.settings.hidden:
            values["features"] = (*run.recipe.features, "x2")
        self.restart(values)

    def _setting(self, setting: Input[Any], **look: object) -> Panel | None:
        def change(value: object) -> None:
            if value != getattr(self.run.recipe, setting.name):
                self.restart({setting.name: value})

        return self.control(setting, getattr(self.run.recipe, setting.name), change, **look)

    def _transport(self) -> Panel:
        run = self.run
        self.offer("play", lambda _: run.play(), str)
        self.offer("pause", lambda _: run.player.pause(), str)
        self.offer("step", lambda _: run.player.step(), str)
        self.offer("reset", self._reset, str)
        return run.player.transport(pictures.readouts(run.experiment))

    def _data(self) -> list[Panel | None]:
        run, recipe = self.run, self.run.recipe
        title = POINT_SETS[recipe.data].title
        unusable = set(FEATURES) - set(CURVE_FEATURES) if run.experiment.is_curve else ()
        return [
            self.control(options.DATA, recipe.data, self._choose_data, text=title),
            *(self._setting(each, disabled=recipe.data == "own") for each in options.SAMPLING),
            self._setting(options.INPUT_FEATURES, unusable=sorted(unusable)),
            self._setting(options.SEED, inline=True),
        ]

    def _learning(self) -> Panel | None:
        rate = self.control(options.RATE, self.run.player.training.learning_rate, self.run.set_rate)
        inputs = [rate, *map(self._setting, options.LEARNING)]
        return tiles(*inputs, least=6) if any(inputs) else None

    def _output(self, maps: PlaneMaps, height: float) -> Panel:
        run, experiment, tool = self.run, self.run.experiment, self.pen.tool
        panel = pictures.output(experiment, maps, run.points, height)
        if not self.settings.shows("own", "Your own points"):
            return panel
        choice = segments("tool", "Your points", tools(experiment), inline=True)
        clear = partial(self.restart, {"own": None})
        panel["footer"] = bar(
            self.input(choice, tool, partial(setattr, self.pen, "tool")),
            self.button("Clear", clear, disabled="own" not in self.settings.values, small=True),
        )
        command = self.drag("pen", self._draw_points)
        if tool == "move":
            grips = experiment.points[experiment.own_rows]
            return draggable(panel, command, "Move your own points", grips)
        return draggable(panel, command, f"{tools(experiment)[tool]} points", cursor="crosshair")

    def _draw_points(self, drag: Drag) -> None:
        points = self.pen.draw(self.run.experiment, drag)
        if tuple(points) != self.run.recipe.own:
            self.restart({"own": points or None})

    def _diagram(self, maps: PlaneMaps) -> Panel:
        run, recipe, editors = self.run, self.run.recipe, {}
        if self.settings.shows("layers", "Layers, units and activations"):
            editors["shape"] = self._shape_editor()
        footer = None
        if self.settings.shows("thetas", "Edit a weight"):
            editors |= weight_editor(self, lambda: run.player.network, run.set_theta)
            if count := run.thetas_set_by_hand:
                label = f"Forget {count} weight{'s' * (count > 1)} set by hand"
                forget = partial(self.restart, {"thetas": None})
                footer = self.button(label, forget, name="forget", small=True)
        inputs = [FEATURES[name].label for name in recipe.features]
        outputs = pictures.CLASS_NAMES if run.experiment.classes == 3 else ()
        panel = network_diagram(
            run.player.network, inputs, outputs, maps=maps.units, editors=editors
        )
        return panel | {
            "footer": bar(paragraph(HINT, "faint") if "largestTheta" in editors else None, footer)
        }

    def _shape_editor(self) -> dict[str, Any]:
        layer, change = within(0, MOST_LAYERS - 1), one_of([-1, 1])
        self.offer("layers", self._change_depth, change)
        self.offer("units", self._change_units, record(layer, change, separator=","))
        activation = record(layer, options.ACTIVATION, separator=",")
        self.offer("activation", self._change_activation, activation)
        return {
            "mostLayers": MOST_LAYERS,
            "mostUnits": MOST_UNITS,
            "activations": self.run.recipe.activations,
            "choices": ACTIVATION_LABELS,
        }

    def _hidden_layers(self) -> list[tuple[int, str]]:
        return list(zip(self.run.recipe.layers, self.run.recipe.activations, strict=True))

    def _reshape(self, layers: list[tuple[int, str]]) -> None:
        if layers != self._hidden_layers():
            names = [name for _, name in layers]
            self.restart({"layers": [units for units, _ in layers], "activations": names or None})

    def _change_depth(self, change: int) -> None:
        layers = self._hidden_layers()
        longer = [*layers, layers[-1] if layers else (4, "tanh")][:MOST_LAYERS]
        self._reshape(longer if change > 0 else layers[:-1])

    def _change_units(self, request: tuple[Any, ...]) -> None:
        (at, change), layers = request, self._hidden_layers()
        if at < len(layers):
            layers[at] = (min(MOST_UNITS, max(1, layers[at][0] + change)), layers[at][1])
            self._reshape(layers)

    def _change_activation(self, request: tuple[Any, ...]) -> None:
        (at, name), layers = request, self._hidden_layers()
        if at < len(layers):
            layers[at] = (layers[at][0], name)
            self._reshape(layers)

"""The controls that several views have."""

from functools import partial

from thetalab.core.gates import GATES, INPUTS, ROW_NAMES, Circuit
from thetalab.core.gates.circuits import UNDECIDED
from thetalab.core.gates.landscape import Span
from thetalab.core.gates.notation import GateUnit, number, units_of
from thetalab.labs.editing import weight_editor
from thetalab.labs.lab import Lab
from thetalab.labs.panels.diagram import network_diagram
from thetalab.labs.panels.inputs import segments, slider
from thetalab.labs.panels.layout import (
    Panel,
    PanelCell,
    bar,
    button,
    cell,
    column,
    notes,
    row,
    table,
    tiles,
)
from thetalab.labs.settings import within
from thetalab.labs.timeline import LARGEST_THETA

from . import options
from .bench import Bench
from .pictures import HEIGHT, detail_of, formula, sigmoid_curve
from .planes import Planes

PRESETS = ("and", "or", "nand", "nor", "not", "xor", "xnor")
REACHES = (10.0, 20.0, LARGEST_THETA)
NO_LINE = (
    "One unit draws one straight line. On the decision surface, the dashes that join the two 1s "
    "cross those that join the two 0s, so no line can part them."
)


class Widgets:
    def __init__(self, lab: Lab, bench: Bench) -> None:
        self.lab, self.bench, self.settings = lab, bench, lab.settings
        self.planes = Planes(lab, bench)
        self.spans: list[Span] = []  # Of the cost surface, as last drawn.
        self._reach = 0.0

    def toolbar(self, gate: Panel | None) -> Panel:
        lab, bench = self.lab, self.bench
        view = lab.control(options.VIEW, bench.view, bench.choose_view)
        network = lab.control(options.NETWORK, bench.layout, bench.choose_network)
        return bar(view, gate, network, spread=True)

    def presets(self) -> Panel | None:
        bench = self.bench
        titles = {name: GATES[name].title for name in (*PRESETS, bench.gate.name)}
        return self.lab.control(
            segments("gate", "Gate", titles, inline=True),
            bench.gate.name,
            lambda name: bench.start_afresh(gate=name, network=None, seed=None),
        )

    def starts(self) -> Panel:
        """The learning rate, and the buttons that replace the thetas."""
        lab, bench = self.lab, self.bench
        tight = self.settings.presenting  # The larger text still has to fit on one line.
        texts = [f"{'Rate' if tight else 'Learning rate'} {rate:g}" for rate in options.RATES]
        rate = lab.control(options.RATE, bench.rate, bench.set_rate, texts=texts)
        all_fixed = len(bench.fixed_thetas) == len(bench.start)
        if not self.settings.shows("seed", "Random thetas") or all_fixed:
            return bar(rate)
        layout = bench.layout if bench.gate.one_unit_can else None
        preset = partial(bench.start_afresh, seed=None, network=layout)
        # XOR's preset needs the hidden layer, which the link may keep out of reach.
        stuck = bench.circuit().hopeless and "network" in self.settings.hidden
        return bar(
            rate,
            lab.button("Random" if tight else "Random thetas", bench.randomise, icon="dice"),
            lab.button("Preset", preset, disabled=stuck, help="Thetas that compute this gate"),
        )

    def let_it_learn(self, circuit: Circuit) -> Panel:
        bench, offer = self.bench, self.lab.offer
        offer("play", lambda _: bench.play(), str)
        offer("pause", lambda _: bench.player.pause(), str)
        offer("step", lambda _: bench.player.step(), str)
        offer("reset", lambda _: bench.reset(), str)
        readouts = {
            "Cost": f"{circuit.cost:.3f}",
            "Rows right" if bench.has_goal else "Matching": f"{circuit.right.sum()} of 4",
            "These thetas compute": circuit.computes.title if circuit.computes else "Undecided",
        }
        return bar(bench.player.transport(readouts, "Let it learn"), self.starts(), spread=True)

    def sliders(self) -> Panel | None:
        """One for every theta, grouped by unit."""
        if not self.settings.shows("thetas", "Theta sliders"):
            return None
        needed = min(LARGEST_THETA, max(map(abs, self.bench.thetas)))
        # While a hand sets the thetas the range only grows, or a thumb would jump on its way to 0.
        if self.bench.is_set_by_hand:
            needed = max(needed, self._reach)
        self._reach = next(reach for reach in REACHES if reach >= needed)
        groups = map(self._sliders_of, units_of(self.bench.player.network))
        return row(*(tiles(*group, least=6) if any(group) else None for group in groups))

    def _sliders_of(self, unit: GateUnit) -> list[Panel | None]:
        def one(place: int, name: str, role: str) -> Panel | None:
            theta, reach = self.bench.thetas[place], self._reach
            return self.lab.control(
                slider(options.THETAS[place], f"{name} ({role})", -reach, reach, 0.1),
                theta,
                lambda value: self.bench.move({place: value}),
                text=f"{round(theta, 2) + 0.0:g}".replace("-", "−"),
                inline=True,
            )

        roles = ("bias", *(f"{source}→{unit.name}" for source in unit.inputs))
        return list(map(one, unit.thetas, unit.theta_names, roles))

    def overview(self, circuit: Circuit, advice: Panel) -> Panel:
        """Everything that a circuit does. On a projector, what matters most is on the screen."""
        diagram, table = self.diagram(circuit), self.truth_table(circuit)
        inputs, hidden = self.planes.of_inputs(circuit), self.planes.of_hidden_layer(circuit)
        sigmoid = sigmoid_curve(circuit, self.bench.has_goal)
        sums = formula(circuit, self.bench.row)
        in_lesson = "lesson" in self.settings.values  # Its strip takes some of the screen.
        if self.settings.presenting:
            large = (inputs, hidden) if hidden else (diagram, inputs)
            beside = column(table, advice, grow=1.1)
            size = {"height": 20 if in_lesson else 24, "grow": 1}
            top = row(*(panel | size for panel in large), beside)
            return column(top, row(diagram if hidden else None, sigmoid, sums))
        pictures = [diagram, inputs, hidden, sigmoid]
        if in_lesson:
            pictures = [panel and panel | {"height": 16} for panel in pictures]
        return column(row(*pictures), row(table, sums, advice))

    def diagram(self, circuit: Circuit) -> Panel:
        bench = self.bench
        editors = {}
        if self.settings.shows("thetas", "Theta sliders"):
            editors = weight_editor(
                self.lab, lambda: bench.player.network, lambda at, theta: bench.move({at: theta})
            )
        detail = detail_of(circuit, bench.row)
        grow = 1.6 if circuit.has_hidden_layer else 1.2
        return network_diagram(
            circuit.network, detail=detail, editors=editors, height=HEIGHT, grow=grow
        )

    def truth_table(self, circuit: Circuit) -> Panel:
        lab, gate, has_goal = self.lab, circuit.gate, self.bench.has_goal
        if may_flip := self.settings.shows("gate", "Gate"):
            lab.offer("flip", self._flip, within(0, 3))
        if may_choose := self.settings.shows("row", "Row"):
            lab.offer("row", lambda at: self.settings.assign({"row": ROW_NAMES[at]}), within(0, 3))
        rows = []
        for at, ((x1, x2), wanted) in enumerate(zip(INPUTS, gate.wanted, strict=True)):
            inputs, answer = f"{x1}, {x2}", circuit.answers[at]
            choose = button(inputs, f"Work through row {inputs}", "row", at)
            flip = button(str(wanted), f"Row {inputs} wants {wanted}. Change it", "flip", at)
            rows.append(
                [
                    choose if may_choose else inputs,
                    number(round(circuit.z[at], 3), 2),
                    f"{circuit.h[at]:.3f}",
                    "?" if answer == UNDECIDED else str(answer),
                    flip if may_flip else str(wanted),
                    _result(answer, wanted, has_goal),
                ]
            )
        title = f"Truth table for {gate.title}"
        if not has_goal and (made := circuit.computes) and made != gate:
            title = f"Truth table: {made.title}, compared with {gate.title}"
        head = ["x₁, x₂", "z", "h = g(z)", "Reads as", "Wanted", "Result"]
        return table(title, head, rows, lit=self.bench.row, grow=1.2)

    def no_line(self, title: str) -> Panel:
        """Why one unit cannot do XOR, and the way on."""
        panel = notes(title, NO_LINE)
        if self.settings.shows("network", "Network"):
            go_on = partial(self.bench.choose_network, "hidden")
            panel["footer"] = bar(self.lab.button("Try the hidden layer", go_on, icon="next"))
        return panel

    def _flip(self, at: int) -> None:
        gate = self.bench.gate.flipped(at)
        if not self.bench.want(gate):
            self.lab.say(f"The thetas already computed {gate.title}, so it starts from new ones.")


def _result(answer: int, wanted: int, has_goal: bool) -> PanelCell:
    if answer == UNDECIDED:
        return cell("undecided", "faint")
    if answer == wanted:
        return cell("✓ right", "right") if has_goal else cell("✓ matches", "right")
    return cell("✗ wrong", "wrong") if has_goal else "differs"

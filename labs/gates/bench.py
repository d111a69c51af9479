"""The gate, the thetas and the run that all four views share, kept in step with the link.

The link has the thetas that a run starts from and the epoch that it has reached, so opening the
link repeats the run.
"""

from collections.abc import Iterable, Mapping
from urllib.parse import parse_qsl, urlencode

from thetalab.core.errors import InputError
from thetalab.core.gates import GATES, ROW_NAMES, Circuit, Gate, preset_thetas, random_thetas
from thetalab.core.gates.circuits import EPOCHS, learning, unsolved_seed
from thetalab.labs.player import DirectJob, Player
from thetalab.labs.settings import Settings, within
from thetalab.labs.timeline import LARGEST_THETA, THETA, Timeline

from . import options
from .options import MOST_SEED, SIZES, THETAS

FRAMES_A_RUN = 125
_RUN = ("gate", "network", "seed", "rate", "changes", "epoch", "kept", *THETAS)


class Bench:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._run: tuple[object, ...] = ()  # What the link said of the run in hand.
        self.follow_link()

    def follow_link(self) -> None:
        """What the link leaves out comes from the gate's preset, or from the seed."""
        value = self.settings.value
        self.view = value("view", "explore", options.VIEW.check)
        self.in_challenge = self.view == "challenge"
        self.gate = GATES[value("gate", "and", options.GATE.check)]
        usual = "unit" if self.gate.one_unit_can or self.in_challenge else "hidden"
        self.layout = value("network", usual, options.NETWORK.check)
        self.sizes = SIZES[self.layout]
        self.seed = value("seed", 0, within(0, MOST_SEED))
        self.row = ROW_NAMES.index(value("row", "11", options.ROW.check))
        self.built = set(self.settings.items("built", options.BUILT))
        self.draft = self.settings.items("draft", options.check_draft)
        defaults = zip(THETAS, self._default_thetas(), strict=False)
        self.given = {name: value(name, default, THETA) for name, default in defaults}
        kept = self.settings.items("kept", options.thetas_check(len(self.given)))
        self.start = list(kept or self.given.values())
        self._follow_run()
        if self.in_challenge and self.circuit().right.all():
            self.built.add(self.gate.name)
            self.settings.assign({"built": [name for name in GATES if name in self.built]})

    def update_link(self) -> None:
        self.settings.assign(self.player.link_values)
        self._run = self._read_run()

    def circuit(self) -> Circuit:
        return Circuit(self.gate, self.player.network)

    @property
    def thetas(self) -> list[float]:
        return list(self.player.network.thetas.tolist())

    @property
    def rate(self) -> float:
        return self.player.training.learning_rate

    @property
    def has_goal(self) -> bool:
        """Whether a row can be wrong. Moving a preset's thetas is a way to find other gates."""
        unpreset = self.seed or preset_thetas(self.gate, self.sizes) is None
        return bool(self.in_challenge or unpreset or self.player.timeline.epoch)

    @property
    def is_set_by_hand(self) -> bool:
        return not self.settings.values.keys().isdisjoint([*THETAS, "kept"])

    def is_hidden(self, place: int) -> bool:
        return not {"thetas", THETAS[place]}.isdisjoint(self.settings.hidden)

    @property
    def fixed_thetas(self) -> dict[str, float]:
        """Those that no preset may change: hidden by name, or given by a link with no sliders."""
        hidden, given = self.settings.hidden, self.settings.values
        return {
            name: theta
            for name, theta in self.given.items()
            if name in hidden or ("thetas" in hidden and name in given)
        }

    def move(self, changes: Mapping[int, float]) -> None:
        """Set some thetas by hand. A waiting challenge that has the same thetas moves with them."""
        if any(map(self.is_hidden, changes)):
            raise InputError("This link keeps that theta as it is.")
        follows = self.draft == (self.gate.name, *self.thetas)
        thetas = self.set_thetas(changes.get(at, theta) for at, theta in enumerate(self.thetas))
        if follows:
            self.settings.assign({"draft": [self.gate.name, *thetas]})

    def set_thetas(self, thetas: Iterable[float]) -> list[float]:
        """They become the start of a new run. Hidden ones stay in the link, to come back to."""
        values = [min(LARGEST_THETA, max(-LARGEST_THETA, round(float(t), 4))) + 0.0 for t in thetas]
        self.reset()
        if any(map(self.is_hidden, range(len(values)))):
            self.settings.assign({**self.fixed_thetas, "kept": values})
        else:
            self.settings.assign({**dict(zip(THETAS, values, strict=False)), "kept": None})
        self.settings.assign({"network": self.layout})
        return values

    def start_afresh(self, **values: object) -> None:
        """Take the preset's or the seed's thetas. What the link hides stays as it is."""
        fixed = self.fixed_thetas if values.get("network") in (None, self.layout) else {}
        self.reset()
        self.settings.start_from(values)
        self.settings.assign(dict.fromkeys([*THETAS, "kept", "step"]))
        if fixed:
            self.settings.assign({"network": self.layout, **fixed})

    def randomise(self) -> None:
        self.start_afresh(seed=self._unsolved_seed(self.layout, self.seed + 1))

    def choose_network(self, layout: str) -> None:
        """A gate that was still to be learnt is still to be learnt in the other network."""
        to_learn = self.has_goal and not self.in_challenge
        self.start_afresh(network=layout)
        seed = self._unsolved_seed(layout, self.seed or 1)
        if to_learn and "seed" in self.settings.hidden:
            self.follow_link()
            self.set_thetas(random_thetas(self.sizes, seed))
        elif to_learn:
            self.settings.assign({"seed": seed})

    def want(self, gate: Gate) -> bool:
        """Change the wanted column, and say whether the thetas could stay."""
        would_solve = self.in_challenge and self.circuit().computes == gate
        if would_solve or ("thetas" in self.settings.hidden and not self.fixed_thetas):
            self.start_afresh(gate=gate.name)
        else:
            self.set_thetas(self.thetas)
            self.settings.assign({"gate": gate.name})
        return not would_solve

    def choose_view(self, view: str) -> None:
        """The thetas go along, but a challenge opens as it was left, or else unsolved.

        What was set or learnt before the challenge waits for the return to Explore.
        """
        if view == self.view:
            return
        if view == "challenge":
            self._set_aside()
        begun = self.is_set_by_hand
        if self.in_challenge:
            thetas = self.set_thetas(self.thetas)
            self.settings.assign({"draft": [self.gate.name, *thetas] if begun else None})
        elif view == "challenge" and self.draft:
            gate, *thetas = self.draft
            self.layout = "unit" if len(thetas) == 3 else "hidden"
            self.settings.assign({"gate": gate, "draft": None, **dict.fromkeys(THETAS)})
            self.set_thetas(thetas)
        elif view == "challenge":
            self.start_afresh(network=self.settings.values.get("network"))
        elif view == "steps" and self.player.playing:
            self.player.pause()
            self.update_link()
        if view == "explore" or (self.in_challenge and not begun):
            self._take_back()
        self.settings.assign({"view": view})

    def play(self) -> None:
        if self.player.finished:
            self.reset()
            self.follow_link()
        self.player.play()

    def reset(self) -> None:
        """Back to epoch 0, with the learning rate that is on show."""
        if self.player.timeline.changes and "rate" not in self.settings.hidden:
            self.settings.assign({"rate": self.rate, "changes": None})
        self.settings.assign({"epoch": None})
        self._run = ()

    def set_rate(self, rate: float) -> None:
        if self.player.timeline.epoch:
            self.player.change("rate", rate)
            self.update_link()
        else:
            self.settings.assign({"rate": rate, "changes": None})

    def _set_aside(self) -> None:
        self.player.pause()
        self.update_link()
        values = self.settings.values
        has_work = self.is_set_by_hand or "epoch" in values
        is_the_challenge = self.draft == (self.gate.name, *self.thetas)
        if has_work and not is_the_challenge and "explored" not in values:
            run = {name: values[name] for name in _RUN if name in values}
            self.settings.assign({"explored": urlencode(run, safe=",")})

    def _take_back(self) -> None:
        if run := dict(parse_qsl(self.settings.values.get("explored", ""))):
            self.settings.assign({name: run.get(name) for name in _RUN} | {"explored": None})

    def _default_thetas(self) -> list[float]:
        if self.in_challenge:
            return random_thetas(self.sizes, self._unsolved_seed(self.layout, self.seed))
        preset = None if self.seed else preset_thetas(self.gate, self.sizes)
        return preset or random_thetas(self.sizes, self.seed)

    def _unsolved_seed(self, layout: str, first: int) -> int:
        hidden = filter(self.is_hidden, range(len(THETAS)))
        given = {at: self.settings.value(THETAS[at], None, THETA) for at in hidden}
        fixed = {at: theta for at, theta in given.items() if theta is not None}
        seed = unsolved_seed(self.gate, SIZES[layout], first, fixed)
        return seed if seed <= MOST_SEED else self._unsolved_seed(layout, 1)

    def _read_run(self) -> tuple[object, ...]:
        value = self.settings.value
        self._first_rate = value("rate", 2.0, options.RATE.check)
        self._changes = self.settings.items("changes", options.RATE_CHANGES)
        self._epoch = 0 if self.in_challenge else value("epoch", 0, within(0, EPOCHS[self.sizes]))
        return (
            self.gate,
            self.start,
            self._first_rate,
            self._changes,
            self._epoch,
            self.in_challenge,
        )

    def _follow_run(self) -> None:
        if (run := self._read_run()) != self._run:
            self._run = run
            training = learning(self.gate, self.start, self._first_rate)
            timeline = Timeline(training, self._changes, keep_trail=True)
            self.player = Player(timeline, pace=EPOCHS[self.sizes] // FRAMES_A_RUN, job=DirectJob)
            if self._epoch:
                self.player.seek(self._epoch)

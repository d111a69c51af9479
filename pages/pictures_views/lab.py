"""The lab behind the Draw and Train views, which follow a pen and a run without a rerun."""

import time
import weakref
from functools import partial

from thetalab.core.errors import InputError
from thetalab.core.pictures.digits import CREDIT, digits
from thetalab.core.pictures.training.suiting import suited_recipe
from thetalab.core.wording import figure
from thetalab.labs.lab import Lab
from thetalab.labs.panels.inputs import notice
from thetalab.labs.panels.layout import Panel, card, column, paragraph, row
from thetalab.labs.pictures import options
from thetalab.labs.player import Player
from thetalab.labs.settings import Settings
from thetalab.labs.snapshot import Snapshot

from . import draw, train
from .sliders import recipe_sliders
from .state import PicturesState
from .trial import LONGEST_UNASKED, PictureTrial

MOST_EARLIER = 3
LONGEST_STILL_SECONDS = 0.08


class PicturesLab(Lab):
    def __init__(self, state: PicturesState, settings: Settings) -> None:
        super().__init__(settings)
        self.state, self.sketch = state, draw.Sketch()
        self.earlier: list[train.ScoredRun] = []  # The latest first.
        self.problem = ""  # Why the link's network cannot be made.
        self._pictures = weakref.ref(digits())

    def read(self) -> None:
        if (pictures := self.state.pictures(self.settings)) is not self._pictures():
            self._pictures, self.sketch, self.earlier = weakref.ref(pictures), draw.Sketch(), []
        try:
            self.state.follow(self.settings)
            self.problem = ""
        except InputError as error:
            self.problem = str(error)

    def advance(self) -> bool:
        trial, rival = self.state.trial, self.state.rival
        if self.problem or not trial:
            return False
        moving = trial.advance() or bool(rival and trial.has_result and rival.advance())
        if self.settings.values.get("view") == "train":
            # Only a new epoch changes this view, and frames take the processor from the training.
            epoch, until = trial.epoch, time.monotonic() + LONGEST_STILL_SECONDS
            while (
                trial.run and trial.is_moving and trial.epoch == epoch and time.monotonic() < until
            ):
                trial.advance()
        self.state.update_link(self.settings)
        if (scored := train.ScoredRun.of(trial)).is_scored:
            others = [old for old in self.earlier if old[:2] != scored[:2]]
            self.earlier = [scored, *others[:MOST_EARLIER]]
        return moving

    def draw(self) -> Panel:
        trial, rival = self.state.trial, self.state.rival
        problem = self.problem or (trial and trial.error and str(trial.error))
        if problem or not trial:
            return row(self._controls(), column(notice(problem or "", "wrong"), grow=4))
        credit = paragraph(CREDIT, "faint") if trial.pictures is digits() else None
        if self.settings.values.get("view") != "train":
            return column(draw.panels(self, self.sketch, trial, rival), credit) | {"name": "draw"}
        results = train.results(self, trial, rival, self.earlier)
        shown = column(self._transport(trial), self._remark(trial), results, grow=4)
        return row(self._controls(), shown)

    def snapshot(self) -> Snapshot | None:
        return self.state.trial.snapshot() if self.state.trial and not self.problem else None

    def _controls(self) -> Panel | None:
        settings, pictures = self.settings, self.state.pictures(self.settings)
        suited, chosen = suited_recipe(pictures), "digits" if pictures is digits() else "own"
        choose = partial(self.state.turn_to, settings)
        return card(
            "",
            self.control(options.SET, chosen, choose) if self.state.own else None,
            recipe_sliders(self, options.recipe_in(settings, suited), suited),
            self.control(options.COMPARE, self.get(options.COMPARE, False)),
        )

    def _remark(self, trial: PictureTrial) -> Panel | None:
        if trial.run and trial.run.training.outcome == "diverged":
            text = "The cost blew up, so training stopped. Try a lower learning rate."
            return notice(text, "warning")
        if trial.is_moving or trial.has_result:
            return None
        if (seconds := self.state.seconds) > LONGEST_UNASKED:
            length = f"{seconds / 60:,.0f} minutes" if seconds > 90 else "a minute"
            return notice(f"This run could take {length}, so it waits for you to press Play.")
        return notice("The filters are still random. Press Play, or Step for one epoch.")

    def _transport(self, trial: PictureTrial) -> Panel:
        self.offer("play", lambda _: self._play(), str)
        self.offer("pause", lambda _: self._pause(), str)
        self.offer("step", lambda _: self._pause(further=1), str)
        self.offer("reset", lambda _: self._restart(0), str)
        if not (player := trial.player):
            buttons = {"label": "Play", "playing": True, "finished": False}
            return {"kind": "transport", **buttons, "readouts": {"Epoch": "0"}}
        _, cost, validation_cost = player.history[-1]
        costs = {"Training cost": cost, "Validation cost": validation_cost}
        return player.transport({n: figure(cost) for n, cost in costs.items() if cost is not None})

    @property
    def _player(self) -> Player | None:
        """None until the run has been made."""
        return self.state.trial.player if self.state.trial else None

    def _play(self) -> None:
        player, paused_at = self._player, self.state.epoch
        if not player or player.finished:
            self._restart(None)
        elif paused_at and paused_at > player.timeline.epoch:  # It was too long to start unasked.
            player.seek(paused_at)
        else:
            player.play()

    def _pause(self, further: int = 0) -> None:
        trial, player = self.state.trial, self._player
        if not trial or (player and player.finished):
            return
        if not (player and trial.make_private(self.state)):  # It goes on for the others.
            self._restart(trial.epoch + further)
        elif further:
            player.step()
        else:
            player.pause()

    def _restart(self, epoch: int | None) -> None:
        """A run of the visitor's own, from its first thetas."""
        if trial := self.state.trial:
            self.state.hold(PictureTrial(trial.pictures, trial.recipe, epoch))
            self.state.epoch = epoch
            self.settings.assign({"epoch": epoch})

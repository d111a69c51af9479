"""The run in hand, kept in step with the link: each is enough to make the other."""

from collections.abc import Mapping
from dataclasses import fields

from thetalab.core.errors import InputError
from thetalab.core.nn import count_thetas
from thetalab.core.playground import Experiment, PlaygroundRecipe
from thetalab.core.playground.recipe import MOST_EPOCHS
from thetalab.labs.player import DirectJob, Player
from thetalab.labs.settings import Settings, within
from thetalab.labs.timeline import Change, Target, Timeline, changes_within

from .options import MOST_SET_THETAS, RATE, recipe_in
from .pictures import point_layers

EPOCHS_A_FRAME = 14
TRAINING_SECONDS_A_FRAME = 0.012
_FULL = f"A link holds {MOST_SET_THETAS} weights set by hand."

Described = tuple[PlaygroundRecipe, tuple[Change, ...], int]


def described_by(settings: Settings) -> Described:
    recipe = recipe_in(settings)
    check = changes_within(MOST_EPOCHS, count_thetas(recipe.sizes), RATE.check)
    changes = settings.items("changes", check)
    return recipe, changes, settings.value("epoch", 0, within(0, MOST_EPOCHS))


class LinkedRun:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._described = described_by(self.settings)
        self._begin(playing=False)

    @property
    def recipe(self) -> PlaygroundRecipe:
        return self.experiment.recipe

    def follow_link(self) -> None:
        """Open the link's run, if it is another one."""
        if (described := described_by(self.settings)) != self._described:
            self._described = described
            self._begin(playing=False)

    def update_link(self) -> None:
        self.settings.assign(self.player.link_values)
        self._described = described_by(self.settings)

    def restart(self, values: Mapping[str, object]) -> str:
        """Change settings, and go back to epoch 0. What was set by hand becomes the start.

        If weights set by hand had to be dropped, it returns a sentence that says why.
        """
        before, playing = self.recipe, self.player.playing
        hidden, changes = self.settings.hidden, self.player.timeline.changes
        # A change to something that the teacher hid stays at its epoch.
        kept = [c for c in changes if ("rate" if c.target == "rate" else "thetas") in hidden]
        thetas = dict(before.thetas)
        thetas |= {c.target: c.value for c in changes if c.target != "rate" and c not in kept}
        if "rate" not in hidden and self.player.training.learning_rate != before.rate:
            self.settings.assign({"rate": self.player.training.learning_rate})
        self.settings.assign({"thetas": None, "changes": None, "epoch": None, **values})
        after = recipe_in(self.settings)
        dropped = ""
        if (after.sizes, after.features) != (before.sizes, before.features):
            kept = [change for change in kept if change.target == "rate"]
            if thetas:
                dropped = "This is another network, so the weights set by hand are gone."
        elif "thetas" not in values:
            self.settings.assign({"thetas": list(thetas.items())[-MOST_SET_THETAS:] or None})
            if len(thetas) > MOST_SET_THETAS:
                dropped = f"{_FULL} The earliest are gone, and Back brings them back."
        self.settings.assign({"changes": kept or None})
        self._described = described_by(self.settings)
        self._begin(playing)
        return dropped

    def start_from(self, preset: str) -> None:
        """Points placed by hand go with the data, and activations with the layers."""
        wanted = Settings(dict(self.settings.values), in_force=self.settings.in_force)
        names = [field.name for field in fields(PlaygroundRecipe)]
        wanted.start_from(dict.fromkeys(names) | {"preset": preset})
        if "data" in wanted.hidden:
            wanted.assign({"own": self.settings.values.get("own")})
        if "layers" in wanted.hidden:
            wanted.assign({"activations": self.recipe.activations})
        values = {name: wanted.values.get(name) for name in ["preset", *names]}
        if "thetas" in wanted.hidden:
            del values["thetas"]
        self.player.pause()
        self.restart(values)

    @property
    def thetas_set_by_hand(self) -> int:
        targets = {change.target for change in self.player.timeline.changes} - {"rate"}
        return len(targets | dict(self.recipe.thetas).keys())

    def play(self) -> None:
        if self.player.finished:  # The same run again, with its changes.
            self.settings.assign({"epoch": None})
            self.follow_link()
        self.player.play()

    def set_rate(self, rate: float) -> None:
        if self.player.timeline.epoch and not self.player.finished:
            self._change("rate", rate)
        else:
            self.restart({"rate": rate})

    def set_theta(self, place: int, value: float) -> None:
        if self.player.timeline.epoch:
            return self._change(place, value)
        thetas = dict(self.recipe.thetas) | {place: value}
        if len(thetas) > MOST_SET_THETAS:
            raise InputError(_FULL)
        later = [change for change in self.player.timeline.changes if change[:2] != (0, place)]
        values = {"thetas": list(thetas.items()), "changes": later or None, "epoch": None}
        self.settings.assign(values)
        self._described = described_by(self.settings)
        return self._begin(self.player.playing)

    def _change(self, target: Target, value: float) -> None:
        if self.player.seeking:
            self.player.pause()
        self.player.change(target, value)
        self.update_link()

    def _begin(self, playing: bool) -> None:
        recipe, changes, epoch = self._described
        self.experiment = experiment = Experiment(recipe)
        self.points = point_layers(experiment)
        timeline = Timeline(experiment.training, changes, experiment.costs)
        pace = EPOCHS_A_FRAME, TRAINING_SECONDS_A_FRAME
        self.player = Player(timeline, playing, *pace, job=DirectJob)
        if epoch:
            self.player.seek(epoch)

"""One run on pictures, from its making to its scores. Nothing here calls Streamlit.

A run on the digits is shared by all who ask for the same recipe, so a class trains it once.
"""

import time
from collections import deque
from collections.abc import Generator
from threading import Lock
from weakref import WeakSet, WeakValueDictionary

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Job, Step
from thetalab.core.nn import Network
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.drawing import shifted
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.pictures.training.splitting import Part
from thetalab.core.pictures.weights import trained_digits
from thetalab.labs.player import PATIENCE_SECONDS, Player
from thetalab.labs.snapshot import Snapshot
from thetalab.replay.pictures import snapshot_of

SHIFTS = (0, 1, -1, 2, -2, 3, -3, 4, -4)  # In pixels, in the order in which they are scored.
SETTLING_SECONDS = 0.4  # A recipe must last so long to be trained. A dragged slider's do not.
LONGEST_UNASKED = 20  # Seconds. Longer work waits for a click, so that no link can start it.
SECONDS_A_PRODUCT = 1.5e-10

_shared: WeakValueDictionary[PictureRecipe, "PictureTrial"] = WeakValueDictionary()
_finished: deque["PictureTrial"] = deque(maxlen=24)  # Keeps them shared when nobody is looking.
_lock = Lock()


class PictureTrial:
    """It works only while `advance` is called: up to `epoch` or, if that is None, to its end."""

    def __init__(self, pictures: PictureSet, recipe: PictureRecipe, epoch: int | None) -> None:
        self.pictures, self.recipe, self.until = pictures, recipe, epoch
        self.run: PictureRun | None = None
        self.player: Player | None = None
        self.holders: WeakSet[object] = WeakSet()
        self._first = recipe.network(pictures.shape, len(pictures.classes))
        self._making: Job[PictureRun] = Job(_made(pictures, recipe))
        self._scoring: tuple[int, dict[int, float], Job[None]] | None = None
        self._snapshot: tuple[int, Snapshot] | None = None
        self._settled = time.monotonic() + SETTLING_SECONDS

    def is_of(self, pictures: PictureSet, recipe: PictureRecipe) -> bool:
        return self.pictures is pictures and self.recipe == recipe

    @property
    def epoch(self) -> int:
        return self.player.timeline.epoch if self.player else 0

    @property
    def network(self) -> Network:
        return self.run.network if self.run else self._first

    @property
    def error(self) -> InputError | None:
        return self.player.error if self.player else self._making.error

    @property
    def is_moving(self) -> bool:
        if not (player := self.player):
            return not self.error
        return player.playing or player.busy or player.seeking

    @property
    def has_result(self) -> bool:
        """Whether the network has been trained, and will hold still."""
        if not self.player or self.is_moving or self.error:
            return False
        return self.epoch > 0 or self.player.finished

    @property
    def accuracies(self) -> dict[int, float]:
        """On the test pictures, by their shift, as far as they have been scored."""
        if self._scoring and self._scoring[0] == self.epoch:
            return dict(self._scoring[1])
        return {}

    def snapshot(self) -> Snapshot | None:
        """For a lesson's goals, which are about the digits."""
        if not (self.run and self.has_result and self.pictures is digits()):
            return None
        if not self._snapshot or self._snapshot[0] != self.epoch:
            held_out: tuple[Part, ...] = ("validation", "test")
            scores = {part: self.run.score(part) for part in held_out}
            self._snapshot = self.epoch, snapshot_of(self.run, scores)
        return self._snapshot[1]

    def begin(self, run: PictureRun) -> None:
        player = Player(run.training, playing=self.until is None, pace=self.recipe.epochs)
        if self.until:
            player.seek(self.until)
        self.run, self.player = run, player

    def advance(self) -> bool:
        """Do a moment's work, and say whether there is more."""
        if not self.player:
            if time.monotonic() < self._settled:
                return True
            self._making.watch()
            self._making.wait(PATIENCE_SECONDS)
            with _lock:
                if self._making.result and not self.player:
                    self.begin(self._making.result)
            if self.player:
                self.player.advance()
        elif self.is_moving:
            self.player.advance()
        else:
            return self.has_result and self._score()
        return not self.error

    def make_private(self, holder: object) -> bool:
        """Take it for one visitor to pause, unless others hold it too."""
        with _lock:
            if _shared.get(self.recipe) is not self:
                return True
            if set(self.holders) - {holder}:
                return False
            del _shared[self.recipe]
            return True

    def _score(self) -> bool:
        assert self.run
        with _lock:
            if not self._scoring or self._scoring[0] != self.epoch:
                found: dict[int, float] = {}
                self._scoring = self.epoch, found, Job(_scored(self.run, found))
                if _shared.get(self.recipe) is self:
                    _finished.append(self)
            job = self._scoring[2]
        job.watch()
        job.wait(PATIENCE_SECONDS)
        return not job.done


def trial_for(
    pictures: PictureSet, recipe: PictureRecipe, epoch: int | None = None
) -> PictureTrial:
    """A paused run, or one on a visitor's own pictures, is never shared."""
    if pictures is not digits() or epoch is not None:
        return PictureTrial(pictures, recipe, epoch)
    with _lock:
        trial = _shared.get(recipe)
        if not trial or trial.error:
            trial = _shared[recipe] = PictureTrial(pictures, recipe, None)
            if recipe == trained_digits().recipe:
                trial.begin(trained_digits())
    return trial


def estimated_seconds(pictures: PictureSet, recipe: PictureRecipe) -> float:
    products = recipe.network(pictures.shape, len(pictures.classes)).products
    return SECONDS_A_PRODUCT * products * len(pictures) * recipe.epochs


def _made(pictures: PictureSet, recipe: PictureRecipe) -> Generator[Step, None, PictureRun]:
    run = PictureRun(pictures, recipe)
    for _ in run.training.start():
        yield Step(0, "Measuring the first cost")
    return run


def _scored(run: PictureRun, accuracies: dict[int, float]) -> Generator[Step]:
    network, pictures, rows = run.network.copy(), run.pictures, run.parts["test"]
    for shift in SHIFTS:
        right = 0
        for block in np.array_split(rows, 1 + len(rows) // 200):
            x = run.preparation.inputs(shifted(pictures.pixels[block], shift))
            right += int((network.predict(x).argmax(axis=1) == pictures.labels[block]).sum())
            yield Step(len(accuracies) / len(SHIFTS), "Scoring")
        accuracies[shift] = right / len(rows)

"""A link's run on any page that has goals, made again from its start."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.nn import Training
from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.pictures.training.suiting import suited_recipe
from thetalab.core.tables import Run, Table
from thetalab.labs.gates import Gates
from thetalab.labs.pictures import options as picture_options
from thetalab.labs.playground import Playground
from thetalab.labs.settings import Settings, within
from thetalab.labs.snapshot import Snapshot
from thetalab.labs.timeline import Change

from . import pictures
from .trainer import snapshot as trainer
from .trainer.columns import LinkedTable
from .trainer.recipe import epoch_in


class Rerun(NamedTuple):
    """It starts untrained."""

    training: Training
    epoch: int | None  # Where the link stops it. None is its end.
    steps: Callable[[], Iterator[object]]
    snapshot: Callable[[], Snapshot]
    changes: Sequence[Change] = ()

    def train(self) -> Iterator[None]:
        steps, training = self.steps(), self.training
        while training.outcome == "running" and (
            self.epoch is None or training.history[-1].epoch < self.epoch
        ):
            next(steps)
            yield


class Replayer:
    """For one lesson, which may bring a table for the trainer."""

    def __init__(self, table: Table | None = None) -> None:
        self._table = linked = LinkedTable(table)
        self._dataset = cache(lambda choices: finish(linked.preparing(choices)))

    def open(self, page: str, link: Mapping[str, str], thetas: Array | None = None) -> Rerun:
        """With `thetas`, the run starts from those in place of its own."""
        settings = Settings()
        settings.open(link)
        rerun = self.read(page, settings, thetas)
        if settings.refused:
            raise InputError(f"Its {settings.refused[0]} is not a value that the page takes.")
        return rerun

    def read(self, page: str, settings: Settings, thetas: Array | None = None) -> Rerun:
        """Like the page, it takes the default in place of a bad value."""
        if page == "trainer":
            return self._trainer(settings, thetas)
        rerun = _pictures(settings) if page == "pictures" else _lab(page, settings)
        for place, theta in enumerate([] if thetas is None else thetas.tolist()):
            rerun.training.set_theta(place, theta)
        return rerun

    def _trainer(self, settings: Settings, thetas: Array | None) -> Rerun:
        choices, threshold = self._table.choices_in(settings), trainer.threshold_in(settings)
        dataset = self._dataset(choices)
        run = Run(dataset, trainer.recipe_for(settings, dataset))
        if thetas is not None:  # A solver takes its start when the training is made.
            run.network.thetas[:] = thetas
            validation = run.examples("validation") if "validation" in run.parts else None
            run.training = Training(
                run.network, run.examples("train"), run.training.recipe, validation
            )

        def snapshot() -> Snapshot:
            scores = finish(run.score_all())
            return trainer.snapshot_of(self._table, choices, run, scores, threshold)

        return Rerun(run.training, epoch_in(settings), run.training.steps, snapshot)


def _pictures(settings: Settings) -> Rerun:
    run = PictureRun(digits(), picture_options.recipe_in(settings, suited_recipe(digits())))
    return Rerun(
        run.training,
        picture_options.epoch_in(settings, run.recipe),
        run.training.steps,
        lambda: pictures.snapshot_of(
            run, {part: run.score(part) for part in run.parts if part != "train"}
        ),
    )


def _lab(page: str, settings: Settings) -> Rerun:
    epoch = settings.value("epoch", 0, within(0, 10**9))
    settings.assign({"epoch": None})  # Or the lab would start on its way there.
    lab = Gates(settings) if page == "gates" else Playground(settings)
    timeline = (lab.bench.player if isinstance(lab, Gates) else lab.run.player).timeline
    if epoch > timeline.training.recipe.epochs or (epoch and _is_challenge(lab)):
        settings.refused.append("epoch")
    return Rerun(timeline.training, epoch, timeline.steps, lab.snapshot, timeline.changes)


def _is_challenge(lab: Gates | Playground) -> bool:
    """It is built by hand, with no learning."""
    return isinstance(lab, Gates) and lab.bench.in_challenge

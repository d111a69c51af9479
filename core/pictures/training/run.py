"""One network trained on one set of pictures, and its scores."""

from collections.abc import Generator
from dataclasses import asdict, dataclass, field

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish, training_steps
from thetalab.core.jobs import part as stretch
from thetalab.core.model import Model
from thetalab.core.nn import Examples, Progress
from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.novelty import summarise
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.predicting import probabilities
from thetalab.core.pictures.preparation import Preparation
from thetalab.core.scoring.findings import outcome_of
from thetalab.core.scoring.intervals import effective_rows, wilson_interval
from thetalab.core.scoring.scores import Scores

from .recipe import PictureRecipe
from .splitting import Part, Parts, fold_parts, split_pictures


@dataclass(frozen=True, eq=False)
class PictureScores(Scores):
    """`rows` are the scored pictures' positions in their set."""

    rows: Array = field(kw_only=True)
    groups: Array = field(kw_only=True)

    @classmethod
    def of(cls, pictures: PictureSet, rows: Array, answers: Array) -> "PictureScores":
        return cls(pictures.labels[rows], answers, 1, rows=rows, groups=pictures.groups[rows])

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval. Copies are right or wrong together, so they count less."""
        count = effective_rows(self.predicted == self.labels, self.groups)
        return wilson_interval(self.accuracy, count)

    @property
    def guessing(self) -> float:
        """The accuracy of always answering with the commonest class of these pictures."""
        return float(np.bincount(self.labels).max() / len(self.labels))

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"{self.accuracy:.1%} of {len(self.rows):,} pictures (95% interval {low:.1%} to "
            f"{high:.1%}; guessing gets {self.guessing:.1%})"
        )


class PictureRun:
    """Starts untrained. Iterate `training` or `steps()`; the scores follow the current thetas."""

    def __init__(
        self, pictures: PictureSet, recipe: PictureRecipe, parts: Parts | None = None
    ) -> None:
        self.pictures, self.recipe = pictures, recipe
        self.parts = parts or split_pictures(pictures, recipe.seed)
        self.network = recipe.network(pictures.shape, len(pictures.classes))
        self.preparation = Preparation.fit(pictures.pixels, self.parts["train"])
        validation = self.examples("validation") if "validation" in self.parts else None
        self.training = recipe.training(
            self.network, pictures.shape, self.examples("train"), validation
        )

    def examples(self, part: Part, most: int | None = None) -> Examples:
        """A part as the network gets it; with `most`, a random sample of a larger part."""
        rows = self._rows(part)
        if most and len(rows) > most:
            rows = np.random.default_rng(0).choice(rows, most, replace=False)
        x = self.preparation.inputs(self.pictures.pixels[rows])
        return Examples(x, self.pictures.labels[rows])

    def steps(self) -> Generator[Step, None, "PictureRun"]:
        yield from training_steps(self.training)
        return self

    @property
    def progress(self) -> Progress:
        """The report of the present thetas."""
        return self.training.history[-1]

    @property
    def outcome(self) -> str:
        return outcome_of(self.training, self.progress)

    def score(self, part: Part = "test") -> PictureScores:
        return finish(self.scoring(part))

    def scoring(self, part: Part) -> Generator[Step, None, PictureScores]:
        rows, network = self._rows(part), self.network.copy()
        answers = yield from probabilities(network, self.preparation, self.pictures.pixels[rows])
        return PictureScores.of(self.pictures, rows, answers)

    def score_all(self) -> Generator[Step, None, dict[Part, PictureScores]]:
        scores = {}
        for part in self.parts:
            scores[part] = yield from self.scoring(part)
        return scores

    def model(self, scores: dict[Part, PictureScores] | None = None) -> Model:
        """The network as it is now, with all that it needs to classify new pictures.

        Its record holds the scores. Pass the result of `score_all` if it is at hand.
        """
        scores = scores or finish(self.score_all())
        familiar = summarise(self.pictures.pixels[self.parts["train"]])
        record = {
            "recipe": asdict(self.recipe),
            "outcome": self.outcome,
            "epoch": self.progress.epoch,
            "pictures": {part: len(rows) for part, rows in self.parts.items()},
            "groups": {part: len(np.unique(each.groups)) for part, each in scores.items()},
            "accuracy": {part: each.accuracy for part, each in scores.items()},
            "interval": list(scores["test"].interval),
            "guessing": scores["test"].guessing,
        }
        preprocessing = self.preparation.as_dict() | {"familiar": familiar}
        return Model("pictures", self.network.copy(), self.pictures.classes, preprocessing, record)

    def __repr__(self) -> str:
        return f"<{self.outcome} at epoch {self.progress.epoch:,}; test accuracy {self.score()}>"

    def _rows(self, part: Part) -> Array:
        if part not in self.parts:
            raise InputError(f"This run has no {part} pictures, only {' and '.join(self.parts)}.")
        return self.parts[part]


def cross_validation(
    pictures: PictureSet, recipe: PictureRecipe, count: int = 5
) -> Generator[Step, None, PictureScores]:
    """Every picture is scored once, by a network that met neither it nor a copy of it."""
    answers = np.empty((len(pictures), len(pictures.classes)))
    for index, parts in enumerate(fold_parts(pictures, count, recipe.seed)):
        run, text = PictureRun(pictures, recipe, parts), f"Fold {index + 1} of {count}"
        for step in run.steps():
            yield Step((index + step.fraction) / count, text)
        done = (index + 1) / count
        answers[parts["test"]] = (yield from stretch(run.scoring("test"), done, done)).probabilities
    return PictureScores.of(pictures, np.arange(len(pictures)), answers)

"""One network trained on one dataset."""

from collections.abc import Generator
from dataclasses import asdict, replace

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish, training_steps
from thetalab.core.limits import check_network_size
from thetalab.core.model import Model
from thetalab.core.nn import Examples, Network, Progress, Training, balanced_weights
from thetalab.core.nn.arrays import Array
from thetalab.core.nn.solvers import SOLVERS
from thetalab.core.scoring.findings import outcome_of
from thetalab.core.scoring.scores import AnyScores, NumberScores, Scores
from thetalab.core.tables.diagnosis import diagnose
from thetalab.core.tables.preparing.dataset import Dataset
from thetalab.core.tables.preparing.preprocessing import Preprocessing

from .answers import class_probabilities, predicted_numbers
from .notebook import as_html, describe
from .parts import EncodedParts, Part, encode_parts
from .penalty import SAMPLE_ROWS, penalty_for_number
from .recipe import Recipe


class Run:
    """Starts untrained. Iterate `training` or `steps()`; the scores follow the current thetas."""

    def __init__(
        self, dataset: Dataset, recipe: Recipe, encoded: EncodedParts | None = None
    ) -> None:
        self.dataset = dataset.with_positive_first() if recipe.split == "classic" else dataset
        self.recipe = recipe
        self.encoded = encoded or finish(encode_parts(dataset, recipe))
        self.parts, self.features, x, self.number = self.encoded
        rows, inputs = x["train"].shape
        outputs = 1 if len(dataset.classes) <= 2 else len(dataset.classes)
        sizes = (inputs, *recipe.layers, outputs)
        check_network_size(sizes)
        self.network = Network.random(
            sizes,
            recipe.activation,
            "linear" if self.number else "sigmoid" if outputs == 1 else "softmax",
            seed=recipe.seed,
            dtype=x["train"].dtype,
            start=recipe.start,
        )
        if not recipe.layers and recipe.optimiser in SOLVERS and recipe.start is None:
            self.network.thetas[:] = 0  # Where many thetas fit equally, this finds the smallest.
        if self.number and recipe.l2 is None:
            sample = self.examples("train", SAMPLE_ROWS)
            recipe = replace(recipe, l2=penalty_for_number(sample, rows))
        self.training = Training(
            self.network,
            self.examples("train"),
            recipe.for_training(rows, inputs),
            self.examples("validation") if "validation" in self.parts else None,
        )

    def sample(self, part: Part, most: int | None = None) -> tuple[Array, Array]:
        """A part's inputs and labels; with `most`, a random sample of a larger part."""
        if part not in self.parts:
            raise InputError(f"This run has no {part} rows, only {' and '.join(self.parts)} rows.")
        x, labels = self.encoded.x[part], self.dataset.labels[self.parts[part]]
        if most and len(x) > most:
            sample = np.random.default_rng(0).choice(len(x), most, replace=False)
            x, labels = x[sample], labels[sample]
        return x, labels

    def examples(self, part: Part, most: int | None = None) -> Examples:
        """The same as the network gets them, with a numeric target scaled."""
        x, labels = self.sample(part, most)
        if self.number:
            return Examples(x, self.number.scaled(labels))
        return Examples(x, labels, balanced_weights(labels) if self.recipe.balance else None)

    def steps(self) -> Generator[Step, None, "Run"]:
        yield from training_steps(self.training)
        return self

    @property
    def progress(self) -> Progress:
        """The report of the present thetas. Early stopping returns to the best at the end."""
        training = self.training
        return training.history[-1] if training.outcome == "running" else training.kept

    @property
    def outcome(self) -> str:
        return outcome_of(self.training, self.progress)

    @property
    def tuning_part(self) -> Part:
        """The rows that choices may be based on. The classic split has no validation rows."""
        return "validation" if "validation" in self.parts else "train"

    def score(self, part: Part = "test", threshold: float = 0.5) -> AnyScores:
        return finish(self.scoring(part)).at(threshold)

    def scoring(self, part: Part) -> Generator[Step, None, AnyScores]:
        return self.scoring_rows(*self.sample(part))

    def scoring_rows(self, x: Array, labels: Array) -> Generator[Step, None, AnyScores]:
        network = self.network.copy()
        if self.number:
            return NumberScores(labels, (yield from predicted_numbers(network, x, self.number)))
        return Scores(labels, (yield from class_probabilities(network, x)), self.dataset.positive)

    def score_all(self) -> Generator[Step, None, dict[Part, AnyScores]]:
        scores = {}
        for part in self.parts:
            scores[part] = yield from self.scoring(part)
        return scores

    def score_by_rows(self, threshold: float = 0.5) -> AnyScores:
        """The test score of the same recipe under a split by row, which groups would flatter."""
        return finish(self.scoring_by_rows()).at(threshold)

    def scoring_by_rows(self) -> Generator[Step, None, AnyScores]:
        dataset = self.dataset.by_rows()
        encoded = yield from encode_parts(dataset, self.recipe)
        run = yield from Run(dataset, self.recipe, encoded).steps()
        return (yield from run.scoring("test"))

    def model(self, threshold: float = 0.5, scores: dict[Part, AnyScores] | None = None) -> Model:
        """The network as it is now, with all that it needs to predict new rows.

        Its record holds the scores. Pass the result of `score_all` if it is at hand.
        """
        scores = scores or finish(self.score_all())
        headlines = {part: scores[part].at(threshold).headline for part in scores}
        dataset = self.dataset
        preprocessing = Preprocessing(
            features=self.features,
            columns=tuple(dataset.table.names),
            target=dataset.target,
            positive=dataset.positive,
            threshold=0.5 if self.number else threshold,
            number=self.number,
        )
        record = {
            "recipe": asdict(self.recipe),
            "split_by": dataset.split_by,
            "outcome": self.outcome,
            "epoch": self.progress.epoch,
            "rows": {part: len(rows) for part, rows in self.parts.items()},
            "r2" if self.number else "accuracy": headlines,
        }
        return Model(
            "table", self.network.copy(), dataset.classes, preprocessing.model_dump(), record
        )

    def __repr__(self) -> str:
        part: Part = "test" if "test" in self.parts else "train"
        return describe(self.dataset, self.training, self.outcome, part, self.score(part))

    def _repr_html_(self) -> str:
        """How a notebook shows the run."""
        # The split by row needs a second run, which is worth waiting for only if it is short.
        is_quick = self.training.outcome != "running" and self.training.seconds < 5
        by_rows = self.score_by_rows() if is_quick and self.dataset.split_by != "rows" else None
        scores, findings = finish(self.score_all()), diagnose(self).findings
        return as_html(self.dataset, self.training, self.outcome, scores, by_rows, findings)

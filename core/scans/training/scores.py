"""Predictions for scans that a model did not train on, and what they add up to."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from thetalab.core.jobs import Step
from thetalab.core.metrics import auc, confusion_matrix
from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.labels import CLASSES

# "group" is a split by look-alike groups that could not be trusted to be people.
SPLITS = {
    "slice": "New slices of people it has met",
    "person": "New people",
    "group": "New groups of similar scans",
}
LEARNT_NOTHING = (
    "This model gives every scan the same answer. It found nothing that held for new people, as "
    "often happens with few of them."
)
MOST_REPEATS = 20
RESAMPLES = 1000
_FEWEST_PEOPLE = 10  # resampling fewer gives intervals that are far too narrow
_MOST_RESAMPLED = 30_000  # people x repeats; resampling more would take minutes


class HeldOut(NamedTuple):
    """Each repeat assigns the same scans to folds afresh."""

    labels: Array
    people: Array | None  # numbered from 0, if known
    probabilities: Array  # repeats x scans x classes

    @property
    def confusion(self) -> Array:
        """Of the first repeat, so that each scan counts once."""
        first = self.probabilities[0]
        return confusion_matrix(self.labels, first.argmax(axis=1), first.shape[1])

    @property
    def is_flat(self) -> bool:
        """Whether scans of several classes all got one answer, so that ranking them is noise."""
        return bool(np.ptp(self.labels) and np.ptp(self.probabilities, axis=1).max() < 0.001)


class ScanScores(NamedTuple):
    """Means over the repeats. `person_auc` is for any dementia against none; NaN if unknown."""

    slice_accuracy: float
    log_loss: float
    person_auc: float


def held_out_of(model: Model) -> dict[str, HeldOut]:
    return {split: HeldOut(**stored) for split, stored in model.record.get("held_out", {}).items()}


def main_split(model: Model) -> str | None:
    """The split that speaks for a model: one by slice only if it was scored on no other."""
    return next((split for split in reversed(SPLITS) if split in held_out_of(model)), None)


def learnt_nothing(model: Model) -> bool:
    return any(held_out.is_flat for held_out in held_out_of(model).values())


def score(held_out: HeldOut, classes: tuple[str, ...]) -> ScanScores:
    return _totals_by_person(held_out, classes).score(slice(None))


def least_auc_without(held_out: HeldOut, controls: int) -> float:
    """The person AUC without the healthy people who score lowest, in each repeat.

    Leaving out any other so many healthy people would give at least this.
    """
    totals = _totals_by_person(held_out, CLASSES)
    positive, areas = totals.positive / totals.slices > 0.5, []
    for risk in totals.risks / totals.slices:
        kept = np.lexsort((risk, positive))[controls:]
        areas.append(auc(positive[kept], risk[kept]))
    return float(np.mean(areas))


def baseline(held_out: HeldOut) -> ScanScores:
    """What knowing only how common each class is would score."""
    shares = np.bincount(held_out.labels) / len(held_out.labels)
    return ScanScores(float(shares.max()), float(-np.log(shares[held_out.labels]).mean()), 0.5)


def intervals(
    held_out: HeldOut, classes: tuple[str, ...]
) -> Generator[Step, None, tuple[ScanScores, ScanScores] | None]:
    """The ends of 95% intervals. People are resampled, as their slices are not independent."""
    people = 0 if held_out.people is None else int(held_out.people.max()) + 1
    if not _FEWEST_PEOPLE <= people <= _MOST_RESAMPLED / len(held_out.probabilities):
        return None
    totals, random, draws = _totals_by_person(held_out, classes), np.random.default_rng(0), []
    for done in range(RESAMPLES):
        yield Step(done / RESAMPLES, "Resampling the people")
        draws.append(totals.score(random.integers(people, size=people)))
    low, high = np.transpose([_ends(column) for column in np.array(draws).T]).tolist()
    return ScanScores(*low), ScanScores(*high)


def _ends(draws: Array) -> Array:
    """A resample with only one kind of person has no AUC, and is left out.

    scipy.stats.bootstrap would give no interval at all then, which is common with few people.
    """
    defined = draws[~np.isnan(draws)]
    return np.quantile(defined, (0.025, 0.975)) if len(defined) else np.full(2, np.nan)


class _Totals(NamedTuple):
    """Sums over each person's slices."""

    slices: Array
    right: Array
    loss: Array
    positive: Array  # slices with any dementia
    risks: list[Array]  # each repeat's probability of that; none if there can be no person AUC

    def score(self, people: Array | slice) -> ScanScores:
        slices = self.slices[people]
        positive = self.positive[people] / slices > 0.5
        areas = [auc(positive, risk[people] / slices) for risk in self.risks]
        return ScanScores(
            float(self.right[people].sum() / slices.sum()),
            float(self.loss[people].sum() / slices.sum()),
            float(np.mean(areas)) if areas else np.nan,
        )


def _totals_by_person(held_out: HeldOut, classes: tuple[str, ...]) -> _Totals:
    labels, people, repeats = held_out
    scans = np.arange(len(labels))
    owners = scans if people is None else people
    given = np.maximum(repeats[:, scans, labels].astype(np.float64), np.finfo(np.float64).eps)
    has_auc = people is not None and classes == CLASSES and not held_out.is_flat
    return _Totals(
        slices=np.bincount(owners),
        right=np.bincount(owners, (repeats.argmax(axis=2) == labels).mean(axis=0)),
        loss=np.bincount(owners, -np.log(given).mean(axis=0)),
        positive=np.bincount(owners, labels > 0),
        risks=[np.bincount(owners, 1 - repeat[:, 0]) for repeat in repeats] if has_auc else [],
    )


class Reliability(NamedTuple):
    said: Array  # the mean probability of any dementia in each bin
    happened: Array  # the share of those slices that had it
    shares: Array  # of all the predictions


def reliability(held_out: HeldOut, bins: int = 10) -> Reliability:
    """Equal-width bins of probability, leaving out those with under 1% of the predictions."""
    risks = 1 - held_out.probabilities[:, :, 0].astype(np.float64)
    positive = np.broadcast_to(held_out.labels > 0, risks.shape).ravel()
    places = np.minimum(risks.ravel() * bins, bins - 1).astype(np.intp)
    counts = np.bincount(places)
    kept = counts >= 0.01 * risks.size
    said, happened = (
        np.bincount(places, x)[kept] / counts[kept] for x in (risks.ravel(), positive)
    )
    return Reliability(said, happened, counts[kept] / risks.size)

"""From scans and a model to answers: one for a slice, or one pooled over a person's slices."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, part
from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.listing import Source
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.people.fingerprints import Fingerprints, Overlap, overlap
from thetalab.core.scans.preparing.alignment import in_usual_place
from thetalab.core.scans.preparing.preparation import plain_resize
from thetalab.core.scans.scan_model import answerable, as_shares, features_of
from thetalab.core.scans.scan_set import Pixels, Problem, ScanSet
from thetalab.core.scans.training.scores import LEARNT_NOTHING, learnt_nothing
from thetalab.core.stacks.steps import in_steps

from .models import class_averages
from .standing import Cohort, Standing, cohort_of

CLEAR_LEAD = 0.2  # by which the first class must be more probable than the second
OTHER_SCANNER = (
    "The probabilities have not been checked on volumes from any scanner but the training set's."
)


class Answer(NamedTuple):
    """One model's outputs. Classic sigmoid outputs need not sum to 1."""

    classes: tuple[str, ...]
    outputs: list[float]
    slices: int

    @property
    def label(self) -> str:
        return self.classes[self.outputs.index(max(self.outputs))]

    @property
    def any_dementia(self) -> float | None:
        total = sum(self.outputs)
        return sum(self.outputs[1:]) / total if total and self.classes == CLASSES else None

    @property
    def headline(self) -> str:
        ranked = sorted(zip(self.outputs, self.classes, strict=True), key=lambda pair: -pair[0])
        (most, first), (next_most, second) = ranked[:2]
        if most - next_most >= CLEAR_LEAD:
            return f"Most likely {first}"
        return f"No class clearly leads: {first} or {second}"


@dataclass(frozen=True, eq=False)
class Classified:
    """A model's outputs for a set of scans. Rows that are not `answered` mean nothing."""

    model: Model
    scans: ScanSet
    outputs: NDArray[np.floating]
    answered: NDArray[np.bool_]
    seen: NDArray[np.integer] | None  # an Overlap for each scan, if the model can tell

    def answer(self, rows: Sequence[int]) -> Answer | None:
        """The average over the answered rows, which should all be slices of one person."""
        kept = [row for row in rows if self.answered[row]]
        if not kept:
            return None
        return Answer(self.model.classes, self.outputs[kept].mean(axis=0).tolist(), len(kept))

    def overlap(self, rows: Sequence[int]) -> Overlap | None:
        return None if self.seen is None else Overlap(max(self.seen[row] for row in rows))

    def standing(self, answer: Answer) -> Standing | None:
        return self.cohort.place(answer.outputs) if self.cohort else None

    def caution(self, rows: Sequence[int]) -> str | None:
        """A volume may be from any scanner, unless it is of someone in the training data."""
        if self._is_flat:
            return LEARNT_NOTHING
        is_volume = any(self.scans.volume_record(row) is not None for row in rows)
        return OTHER_SCANNER if is_volume and self.overlap(rows) in (None, Overlap.NEW) else None

    @cached_property
    def _is_flat(self) -> bool:
        return learnt_nothing(self.model)

    @cached_property
    def cohort(self) -> Cohort | None:
        return cohort_of(self.model)

    @cached_property
    def numbered(self) -> dict[int, "Subject | Problem"]:
        """Each subject and unreadable file in the order given, by its number in every report."""
        placed: list[tuple[int, Subject | Problem]] = [
            *((problem.position, problem) for problem in self.scans.problems),
            *((min(subject.rows), subject) for subject in subjects(self.scans)),
        ]
        placed.sort(key=lambda pair: pair[0])
        return {number: entry for number, (_, entry) in enumerate(placed, 1)}

    @cached_property
    def subjects(self) -> dict[int, "Subject"]:
        return {n: entry for n, entry in self.numbered.items() if isinstance(entry, Subject)}


def classify_files(model: Model, sources: Iterable[Source]) -> Generator[Step, None, Classified]:
    """Read only what this model needs, and classify it. With nothing readable, InputError."""
    reading = read_scans(sources, plain=model.preprocessing["features"] == "plain")
    scans = yield from part(reading, 0, 0.8)
    scans.require_some()
    return (yield from part(classify(model, scans), 0.8, 1))


def classify(model: Model, scans: ScanSet) -> Generator[Step, None, Classified]:
    answered = answerable(model, scans)
    if not len(scans):
        return Classified(model, scans, np.zeros((0, len(model.classes))), answered, None)
    outputs = yield from part(probabilities(model, scans), 0, 0.4)
    seen = None
    if known := model.record.get("fingerprints"):
        seen = yield from part(overlap(Fingerprints(**known), scans.aligned), 0.4, 1)
    return Classified(model, scans, outputs, answered, seen)


def probabilities(model: Model, scans: ScanSet) -> Generator[Step, None, Array]:
    """n x classes, in the order of `model.classes`."""
    features = features_of(model)

    @np.errstate(invalid="ignore")
    def answer(pictures: Pixels) -> Array:
        outputs = model.network.predict(features.of_pictures(pictures))
        if not np.isfinite(outputs).all():
            raise InputError("This model's thetas are too large to give an answer.")
        return outputs if model.preprocessing["raw_outputs"] else as_shares(outputs)

    return in_steps("Classifying", answer, features.source(scans))


@cache
def average_scans() -> ScanSet:
    """Each class's average training slice: something to try that is nobody's scan."""
    aligned = np.stack(list(class_averages().values()))
    pictures = [in_usual_place(average) for average in aligned]
    return ScanSet(
        names=[f"{name} average" for name in CLASSES],
        labels=np.arange(len(CLASSES)),
        plain=np.stack([plain_resize(picture) for picture in pictures]),
        aligned=aligned,
        steps=[()] * len(CLASSES),
        refusals=[""] * len(CLASSES),
        volumes=[None] * len(CLASSES),
        previews=[np.asarray(picture) for picture in pictures],
    )


class Subject(NamedTuple):
    """Slices that share one answer."""

    name: str
    rows: list[int]


def subjects(scans: ScanSet) -> list[Subject]:
    """Each lone slice, and each volume or DICOM series with its slices from below upwards."""
    found: dict[str | int, Subject] = {}
    for row, (name, place) in enumerate(zip(scans.names, scans.volumes, strict=True)):
        key, name = (place.volume, place.volume) if place else (row, name)
        found.setdefault(key, Subject(name, [])).rows.append(row)
    depths = [place.depth if place else 0.0 for place in scans.volumes]
    for subject in found.values():
        subject.rows.sort(key=depths.__getitem__)
    return list(found.values())


def count_subjects(scans: ScanSet) -> int:
    return scans.volumes.count(None) + len({place.volume for place in scans.volumes if place})

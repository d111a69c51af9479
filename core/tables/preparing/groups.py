"""Which rows must stay on one side of a split, so that a score is not just memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from thetalab.core import splits
from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.table import Column, Table
from thetalab.core.wording import quoted

from .alike.copies import connected, exact_copies, first_rows, near_copies
from .alike.likeness import LOOKING, Evidence, Search
from .alike.order import find_order, moments_of
from .alike.subjects import Subjects, find_subjects, inside_names, too_few_subjects, whole_cells

NO_GROUPS = "none"
_FEWEST_CHOSEN = 3  # Groups: one each for training, validation and test.
_IN_BLOCKS = (
    "so rows are held out in unbroken blocks. One block can be unlike the rest, so "
    "cross-validate for a steadier score."
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """How a dataset's rows are held out. `Grouping()` is the plain split by row.

    A `target` has a value for each usable row: class numbers (integers), or numbers (floats).
    """

    split_by: Literal["rows", "groups", "blocks"] = "rows"
    groups: Array | None = None  # For each usable row. For blocks, they count up in time.
    column: str | None = None  # The column that the groups come from. It must not be a feature.
    finding: str = "No rows were found to belong together, so the split is by row."

    def split(
        self, target: Array, share: float, seed: int, among: Array | None = None
    ) -> splits.Split:
        """Hold out a share of the rows, or of `among`. All are positions among the usable rows."""
        # Beside the test block, validation would leave a gap twice as long in the training rows.
        stretch = seed if among is None else seed + 2
        among = np.arange(len(target)) if among is None else among
        labels = splits.strata(target[among])
        if self.groups is None:
            train, test = splits.split(labels, share, seed)
        elif self.split_by == "groups":
            train, test = splits.group_split(labels, share, seed, self.groups[among])
        else:
            train, test = splits.block_split(target[among], share, stretch, self.groups[among])
        return splits.Split(among[train], among[test])

    def folds(self, target: Array, count: int, seed: int) -> list[splits.Split]:
        if self.groups is None:
            return splits.folds(splits.strata(target), count, seed)
        if self.split_by == "groups":
            return splits.group_folds(splits.strata(target), count, seed, self.groups)
        return splits.block_folds(target, count, self.groups)


def finding_groups(
    table: Table,
    target: str,
    values: Array,
    features: Sequence[Column],
    rows: Array,
    choice: str | None = None,
) -> Search[Grouping]:
    """Look for subjects, for copies, and for an order in which neighbours are alike.

    `rows` are the table's usable rows, and `values` their targets, from the column named `target`:
    class numbers (integers), or numbers (floats). `choice` is the user's: a column, "none" for a
    split by row, or None to let the table decide. A chosen column is not among `features`. Take the
    result's `column` out of them, show its `finding`, and hold rows out with `split` and `folds`.
    """
    evidence = Evidence(features, rows, values)
    if choice is not None and choice.casefold() == NO_GROUPS:
        return Grouping(finding="The split is by row, as you chose.")
    if choice is not None:
        column = table.column(choice)
        if column.name == target:
            raise InputError(f"{quoted(target)} is the target, so it cannot also group the rows.")
        return (yield from _chosen(column, evidence))
    columns = [column for column in table.columns if column.name != target]
    if subjects := (yield from find_subjects(columns, evidence)):
        return (yield from _by_subject(subjects, evidence))
    copies = yield from _copies(evidence)
    originals = first_rows(copies)
    yield LOOKING
    if order := (yield from find_order(columns, evidence, np.sort(originals))):
        moments, clock = order
        where = f"In the order of {quoted(clock.name)}" if clock else "In the file's order"
        finding = f"{where}, neighbouring rows are alike, {_IN_BLOCKS}"
        return Grouping("blocks", moments[originals][copies], None, finding)
    if repeats := len(copies) - len(originals):
        finding = (
            f"Rows that repeat another row, exactly or nearly: {repeats:,} of {len(copies):,}. "
            "A row and its copies stay on one side of the split."
        )
        return Grouping("groups", copies, None, finding)
    if crowded := too_few_subjects(columns, evidence):
        return Grouping(
            finding=f"{quoted(crowded.name)} repeats, but its groups are too few or too uneven to "
            "hold out. The split is by row, so the score says nothing about a new subject."
        )
    return Grouping()


def _chosen(column: Column, evidence: Evidence) -> Search[Grouping]:
    name = quoted(column.name)
    if (moments := moments_of(column, evidence.rows)) is not None:
        return Grouping("blocks", moments, column.name, f"{name} tells the time, {_IN_BLOCKS}")
    subjects = whole_cells(column, evidence)
    if subjects.groups.max() + 1 == len(evidence):
        if not (inside := (yield from inside_names(column, evidence))):
            raise InputError(f"No value of {name} repeats, so it cannot group the rows.")
        subjects = inside
    if subjects.groups.max() + 1 < _FEWEST_CHOSEN:
        raise InputError(
            f"{name} has too few different values to group the rows: training, validation and "
            "test need one each."
        )
    return (yield from _by_subject(subjects, evidence))


def _by_subject(subjects: Subjects, evidence: Evidence) -> Search[Grouping]:
    column, groups, example = subjects
    source = f"The names in {quoted(column.name)} put" if example else f"{quoted(column.name)} puts"
    finding = (
        f"{source} the {len(groups):,} rows in {groups.max() + 1:,} groups"
        f"{f', such as {example}' if example else ''}. Each group stays on one side of the split."
    )
    # One record may be there under two names.
    copies, beyond_chance = yield from exact_copies(evidence)
    if beyond_chance:
        links = np.stack([groups, groups[first_rows(copies)][copies]])
        joined = connected(links, groups.max() + 1)[groups]
        if joined.max() < groups.max() and evidence.can_split(joined):
            groups, finding = joined, f"{finding} So do groups that share a copied row."
    return Grouping("groups", groups, column.name, finding)


def _copies(evidence: Evidence) -> Search[Array]:
    """A group number for each row, which it shares only with its exact or near copies."""
    exact, beyond_chance = yield from exact_copies(evidence)
    near = yield from near_copies(evidence, first_rows(exact))
    if near is not None and evidence.can_split(near[exact]):
        return near[exact]
    return exact if beyond_chance and evidence.can_split(exact) else np.arange(len(evidence))

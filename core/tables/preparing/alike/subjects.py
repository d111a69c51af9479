"""Finds the column, or the part of a name, that says whose row it is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from thetalab.core.nn.arrays import Array
from thetalab.core.tables.preparing.roles import names_subject
from thetalab.core.tables.table import Column
from thetalab.core.tables.text import name_words
from thetalab.core.wording import quoted

from .likeness import FEWEST_GROUPS, LOOKING, Evidence, Search, chunks, neighbours, numbered, spread
from .order import is_time

_IDENTIFIER_WORDS = {"id", "identifier", "uid", "uuid", "guid"}
_PART = r"[^_\-\s./\\:,#|]+"
_BETWEEN = r"[_\-\s./\\:,#|]+"
# Where a subject may stand in a name: its first parts, any one part, or up to its first number.
_STEMS = (
    *(rf"^((?:{_PART}{_BETWEEN}){{{before}}}{_PART}){_BETWEEN}" for before in range(4)),
    *(rf"^(?:{_PART}{_BETWEEN}){{{before}}}({_PART})" for before in range(1, 6)),
    r"^(\D*\d+)\D",
    r"^(\D+)\d",
)
_MOST_CANDIDATES = 12  # Of the columns whose names say nothing.


class Subjects(NamedTuple):
    column: Column
    groups: Array
    example: str = ""  # If the subject is only a part of each cell.


def find_subjects(columns: Sequence[Column], evidence: Evidence) -> Search[Subjects | None]:
    """The likeliest of `columns`: one named for a subject, or else one that acts like it."""
    features = set(evidence.features)
    possible = [column for column in columns if {column} != features]
    named = [column for column in possible if names_subject(column) or _names_id(column)]
    named = sorted(named, key=names_subject, reverse=True)[:_MOST_CANDIDATES]
    unused = [column for column in possible if column not in features]
    texts = [column for column in possible if column.is_text]
    others = [
        *spread(unused, _MOST_CANDIDATES),
        *spread(texts, _MOST_CANDIDATES),
        *possible[:3],
        *possible[-2:],
    ]
    for column in dict.fromkeys([*named, *others]):
        yield LOOKING
        if (column.is_text or column.is_whole) and not is_time(column):
            whole = whole_cells(column, evidence)
            if _is_subject(whole, evidence):
                return whole
            if inside := (yield from inside_names(column, evidence)):
                return inside
    return None


def too_few_subjects(columns: Sequence[Column], evidence: Evidence) -> Column | None:
    """A column that plainly names subjects, if `find_subjects` could not split by it."""
    for column in filter(names_subject, columns):
        is_plain = _names_id(column) or (column.is_text and _holds_codes(column))
        if is_plain and _repeating(whole_cells(column, evidence).groups):
            return column
    return None


def whole_cells(column: Column, evidence: Evidence) -> Subjects:
    return Subjects(column, numbered(column.values[evidence.rows], column.missing[evidence.rows]))


def inside_names(column: Column, evidence: Evidence) -> Search[Subjects | None]:
    """The widest part of a name, such as P07 in P07_take3, whose rows are alike."""
    if not column.is_text or len(column.series.cat.categories) < len(evidence) / 20:
        return None
    sample = column.series.iloc[evidence.rows[evidence.sample]].astype(str)
    tried = [sample.factorize()[0]] if len(sample) == len(evidence) else []  # The whole cell.
    found = []
    for pattern in _STEMS:
        yield LOOKING
        codes = _extracted(sample, pattern).factorize()[0]
        if np.mean(codes < 0) > 0.2 or any(np.array_equal(codes, old) for old in tried):
            continue
        tried.append(codes)
        features, target = _likeness(column, codes, evidence)
        if features > 0.3 or (features > 0.1 and target > 0.5):
            found.append((yield from _by_stem(column, pattern, evidence)))
    return min(filter(None, found), key=lambda each: each.groups.max(), default=None)


def _by_stem(column: Column, pattern: str, evidence: Evidence) -> Search[Subjects | None]:
    names = pd.Series(column.series.cat.categories)
    pieces = []
    for chunk in chunks(len(names)):
        pieces.append(_extracted(names.iloc[chunk], pattern))
        yield LOOKING
    stems, cells = pd.concat(pieces), column.values[evidence.rows]
    codes = np.append(stems.factorize()[0], -1)[cells]
    groups = numbered(codes, codes < 0)
    yield LOOKING
    if _repeating(groups) < 0.5 or codes.max() + 1 < FEWEST_GROUPS:
        return None
    first = cells[np.argmax(codes >= 0)]
    example = f"{quoted(stems[first])} in {quoted(names[first])}"
    return Subjects(column, groups, example) if evidence.can_split(groups) else None


def _extracted(names: pd.Series, pattern: str) -> pd.Series:
    """Unlike `str.extract`, these two calls do not loop in Python."""
    return names.str.replace(f"{pattern}.*", r"\1", regex=True).where(names.str.match(pattern))


def _is_subject(found: Subjects, evidence: Evidence) -> bool:
    column, groups, _ = found
    repeating = _repeating(groups)
    count = groups.max() + 1 - np.count_nonzero(column.missing[evidence.rows])
    if not repeating or count < FEWEST_GROUPS or not evidence.can_split(groups):
        return False
    is_code = _holds_codes(column)
    if names_subject(column) and (is_code or count >= 20):  # A "subject" may also be Maths.
        return True
    if repeating < (0.2 if _names_id(column) else 0.5):
        return False
    codes = np.where(column.missing, -1, column.categories[0])[evidence.rows[evidence.sample]]
    features, target = _likeness(column, codes, evidence)
    if names_subject(column):
        return features > 0.3
    if _names_id(column):
        return features > 0.3 or target > 0.3
    if column not in evidence.features:
        return count >= 10 and features > 0.3 and target > 0.3
    # A category is worth learning from. It is taken away only if it acts just like a person.
    if column.is_text and is_code:
        return count >= 10 and features > 0.3 and target > 0.5
    return count >= 20 and features > 0.5 and target > 0.8


def _likeness(column: Column, codes: Array, evidence: Evidence) -> tuple[float, float]:
    """Of the features and of the target, among sampled rows that have the same code (not -1)."""
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    pairs = neighbours(order)
    same = codes[pairs[0]] == codes[pairs[1]]
    within, across = evidence.sample[pairs[:, same]], evidence.sample[pairs[:, ~same]]
    others = [other for other in evidence.columns if other is not column]
    if within.shape[1] < 10 or not across.size or not others:
        return 0, 0
    usual = [evidence.pairs_by_target()]
    if not column.is_text:  # Rows of one age are alike, but so are those a year apart.
        usual.insert(0, across)
    features = evidence.feature_likeness(others, within, *usual)
    # A person shows in some columns and not in others, so the better half speaks for them.
    better = np.sort(features)[len(features) // 2 :].mean()
    if column in evidence.features and not column.is_text:  # Its square may be a column too.
        better = np.quantile(features, 0.5, method="lower")
    chance = 1 / np.sqrt(within.shape[1])
    return float(better - chance), float(evidence.target_likeness(within) - chance)


def _repeating(groups: Array) -> float:
    """The share of the rows that are not alone."""
    return float(np.mean(np.bincount(groups)[groups] > 1))


def _holds_codes(column: Column) -> bool:
    if column.is_text:
        return all(re.search(r"\d", text) for text in column.series.cat.categories[:20])
    # A "household" may also be its size, of which some are far commoner than others.
    sizes = np.unique(column.values[~column.missing], return_counts=True)[1]
    return bool(len(sizes) >= 20 or sizes.max() <= 3 * sizes.min() or _names_id(column))


def _names_id(column: Column) -> bool:
    words = name_words(column.name) or [""]
    return bool({words[0], words[-1]} & _IDENTIFIER_WORDS)

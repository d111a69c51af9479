"""Guesses what each column is for: the target, a feature, or nothing to learn from."""

import re
from difflib import get_close_matches
from itertools import islice
from typing import Literal

import numpy as np

from thetalab.core.tables.table import MOST_LEVELS, Column, Table
from thetalab.core.tables.text import SECTION, name_key, name_words
from thetalab.core.wording import quoted

from .target import FEWEST_IN_CLASS

_TARGET_NAMES = ("target", "survived", "diagnosis", "outcome", "class", "label", "species", "y")
_LIKELY_NAMES = ("dx", "status", "result", "response", "disease", "group", "condition", "category")
_CLASS_WORDS = {"class", "label", "code", "category", "type", "species", "digit", "letter", "group"}
_QUANTITY_WORDS = {"price", "cost", "charges", "salary", "wage", "sales", "yield", "score", "mpg"}
_BACKGROUND_NAMES = {"sex", "gender", "m/f", "race", "site"}
_DESIGN_NAMES = {"subject", "patient", "participant", "trial", "batch", "year", "month", "split"}
_FEW = 10  # Up to so many different numbers are ratings or codes.
_IDENTIFIER_WORD = re.compile(
    r"(user|patient|customer|sample|subject|case|row|uu|gu)?id|identifier"
)
_SUBJECT = re.compile(
    r"(patient|pat|pt|subject|subj|participant|person|individual|respondent|volunteer|donor|user"
    r"|customer|client|student|child|speaker|writer|player|athlete|employee|animal|mouse|rat"
    r"|panelist|rater|household|family|proband|paciente|sujet|sujeto)"
    r"(id|no|nr|nbr|num|number|code|name|key|#)?"
    r"|id(patient|paciente|subject|person|user)|u?subjid|ptid|pid|mrn"
)
_CODE = re.compile(r"\w*\d\w*")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){{1,2}}"
    rf"|(\d\d?\w*[ -]{_MONTH}|{_MONTH} \d\d?\w*),?[ -](\d\d){{1,2}})([ T].*)?",
    re.I,
)
_COUNTER_WORDS = {"index", "idx", "row", "no", "nr", "number", "num", "code", "key", "#", "unnamed"}


def guess_task(column: Column) -> Literal["classes", "number"]:
    """Whether a target holds classes, or a quantity such as an age or a price."""
    if column.is_text:  # With a slip among many numbers, it is the slip that should be named.
        return "number" if column.remarks.problem and column.distinct > _FEW else "classes"
    if column.distinct <= 2:
        return "classes"
    rows_each = int(np.count_nonzero(~column.missing)) / column.distinct
    if rows_each < (2 if column.is_whole else 5) or column.distinct > MOST_LEVELS:
        return "number"
    return "classes" if column.distinct <= _FEW or _holds_codes(column) else "number"


def _holds_codes(column: Column) -> bool:
    """Whether many different numbers still stand for classes, as 1 to 26 may for letters."""
    if column.unit:
        return False
    if not column.is_whole:  # Sections, among them both 1.1 and 1.10.
        names = column.categories[1]
        return len(names) > column.distinct and all(map(SECTION.fullmatch, names))
    if _CLASS_WORDS.intersection(name_words(column.name)[-1:]):
        return True
    if any(re.fullmatch(r"0\d+", name) for name in column.categories[1]):
        return True
    # Nobody measures a quantity and finds every value from 0 or 1 upwards equally often.
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    numbered = values[0] in (0, 1) and np.ptp(values) == len(values) - 1
    return bool(numbered and counts.min() >= max(5, 0.85 * counts.max()))


def _holds_classes(column: Column, table: Table) -> bool:
    is_few = 2 <= column.distinct <= min(MOST_LEVELS, max(2, len(table) / 3))
    if not is_few or guess_task(column) != "classes":
        return False
    counts = column.series.value_counts().to_numpy()
    # In a tiny table, such as XOR's, every class is small.
    return bool(len(table) < 20 or counts[1] >= FEWEST_IN_CLASS)


def guess_target(table: Table) -> Column:
    """By its name, or else by its place. It may hold classes or a number."""
    # In a table with a row for each species, "species" names the rows.
    names = {name_key(c.name): c for c in table.columns if not _is_all_different(c, table)}
    for wanted in _TARGET_NAMES:
        may_be_coordinate = wanted == "y" and "x" in names
        if wanted in names and (not may_be_coordinate or _holds_classes(names["y"], table)):
            return names[wanted]
    columns = [column for column in table.columns if not _flaw(column, table)]
    if not columns:
        return table.columns[-1]
    classlike = [column for column in columns if _holds_classes(column, table)]
    for wanted in _TARGET_NAMES[:-1]:
        for column in classlike:
            if get_close_matches(wanted, name_words(column.name), cutoff=0.85):
                return column
    for wanted in _LIKELY_NAMES:
        if wanted in names and names[wanted] in classlike:
            return names[wanted]
    return _target_by_place(columns, classlike)


def _target_by_place(columns: list[Column], classlike: list[Column]) -> Column:
    """A table usually ends or begins with its target."""
    of_classes = set(classlike)
    learnable = [c for c in columns if c in of_classes or guess_task(c) == "number"]
    learnable = [c for c in learnable if c.missing.mean() < 0.5] or columns
    columns = [c for c in learnable if name_key(c.name) not in _DESIGN_NAMES] or learnable
    first, last = columns[0], columns[-1]
    plausible = [c for c in columns if c in of_classes]
    plausible = [c for c in plausible if name_key(c.name) not in _BACKGROUND_NAMES]
    if last in plausible or _QUANTITY_WORDS.intersection(name_words(last.name)):
        return last
    if first in plausible:
        return first
    words = [column for column in plausible if column.is_text]
    if len(words) == 1:  # The one column of words among measurements.
        return words[0]
    return next((c for c in columns[::-1] if name_key(c.name) in _QUANTITY_WORDS), last)


def guessed_target_note(name: str) -> str:
    """What to tell a user who did not choose the target."""
    return f"The target {quoted(name)} is a guess. Choose another column if it is wrong."


def reason_to_leave_out(column: Column, table: Table) -> str:
    """Empty if the column looks like a feature."""
    flaw = _flaw(column, table)
    return "" if flaw == "row index" and _is_axis_of_a_curve(column, table) else flaw


def _flaw(column: Column, table: Table) -> str:
    if column.missing.all():
        return "" if column.remarks.problem else "empty"
    if _is_row_index(column):
        return "row index"
    if _is_identifier(column, table):
        return "identifier"
    if _holds_dates(column):
        return "dates"
    if column.is_text and not column.remarks.problem:
        if column.distinct > min(MOST_LEVELS, max(10, np.count_nonzero(~column.missing) / 2)):
            return (
                f"{column.distinct:,} different texts, such as {quoted(column.categories[1][-1])}"
            )
        if column.distinct == len(table):
            return "identifier"
    if column.distinct == 1 and not column.remarks.problem:
        return "the same in every row"
    return ""


def names_rows(column: Column, table: Table) -> bool:
    """Whether a column tells rows apart, so that it is worth showing beside a prediction."""
    all_different = _is_all_different(column, table)
    return all_different or _has_identifier_name(column) or _is_identifier(column, table)


def names_subject(column: Column) -> bool:
    return bool(_SUBJECT.fullmatch(name_key(column.name)))


def _is_all_different(column: Column, table: Table) -> bool:
    return column.is_text and column.distinct == len(table)


def _is_axis_of_a_curve(column: Column, table: Table) -> bool:
    """Beside one quantity and nothing else, 1, 2, 3 under "x" or "year" is the input."""
    if not table.has_header or _is_identifier(column, table):
        return False
    others = list(islice((c for c in table.columns if not _flaw(c, table)), 2))
    return len(others) == 1 and guess_task(others[0]) == "number"


def _has_identifier_name(column: Column) -> bool:
    words = name_words(column.name) or [""]
    return any(_IDENTIFIER_WORD.fullmatch(word) for word in (words[0], words[-1]))


def _holds_dates(column: Column) -> bool:
    """New rows bring new dates, so nothing learnt from one carries over."""
    levels = (column.levels or ())[:: 1 + len(column.levels or ()) // 50]
    return sum(1 for level in levels if _DATE.fullmatch(level[:40])) > len(levels) / 2


def _is_row_index(column: Column) -> bool:
    if column.is_text or len(column.values) < 5 or not column.is_whole:
        return False
    ends = float(column.values.min()), float(column.values.max())
    counts_rows = ends[1] - ends[0] == len(column.values) - 1 == column.distinct - 1
    return bool(counts_rows and (ends[0] in (0, 1) or _rises(column)))


def _rises(column: Column) -> bool:
    return bool(np.all(np.diff(column.values) > 0))


def _is_identifier(column: Column, table: Table) -> bool:
    words = name_words(column.name) or [""]
    if _has_identifier_name(column):
        return (column.is_text or column.is_whole) and column.distinct > 2
    if column.levels and column.remarks.problem and names_subject(column):
        return all(map(_CODE.fullmatch, column.levels))  # Among subjects, 136A is no slip.
    unnamed = words[0] == "column"
    at_an_end = column is table.columns[0] or column is table.columns[-1]
    counter = words[-1] in _COUNTER_WORDS or words[0] in ("unnamed", "rownames")
    if not ((unnamed and at_an_end) or counter) or not column.is_whole:
        return False
    if column.distinct < 0.9 * len(table):
        return False
    if counter or table.has_header:
        return True
    # With no name to go by: identifiers come first or in order, and are not rounded like prices.
    is_placed = column is table.columns[0] or _rises(column)
    is_rounded = np.mean(column.values.round(-1) == column.values) > 0.5
    return bool(is_placed and not is_rounded and np.nanmedian(column.values) >= 10_000)

"""Turns columns of text into numbers or labels, however people spelt them."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from thetalab.core.nn.arrays import Array
from thetalab.core.tables.table import LARGEST_NUMBER, MOST_LEVELS, Remarks, has_fractions
from thetalab.core.tables.text import BOUND, MISSING_NUMBERS, MISSING_TEXT, label_keys
from thetalab.core.tables.units import usual_spelling
from thetalab.core.wording import quoted, tidy

_NUMBER_WITH_MARK = {  # For each decimal mark. The other one may group plain thousands.
    mark: rf"[+-]?([1-9]\d{{0,2}}([{other} ']\d{{3}})+([{mark}]\d*)?"
    rf"|(\d+([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?)"
    for mark, other in (".,", ",.")
}
_UNIT = re.compile(r"([$€£¥]?) ?[+-]?[\d.,' ]*\d ?((?:[^\W\d_]|[%°$€£¥/]){0,8})")
_LONGEST_SCALE = 8  # So many different whole numbers may be the steps of a scale.
_FLOAT = "float64[pyarrow]"  # pandas makes this from text several times faster than plain `float`.

Reading = tuple[Array | pd.Categorical, Remarks]


def interpret(
    cells: pd.DataFrame, separator: str | None
) -> tuple[pd.DataFrame, dict[str, Remarks]]:
    """Each column as floats or as categories. `separator` is the file's, or None for a workbook."""
    columns = dict(cells.items())
    plain = {name: x for name in columns if (x := _plain_numbers(columns[name])) is not None}
    spelt = {name: _Spellings(columns[name]) for name in columns if name not in plain}
    if separator == ";" or any(column.mark == "," for column in spelt.values()):
        # Here 3.750 may be thousands, so a column with points needs a closer look.
        for name in [name for name in plain if columns[name].str.contains(".", regex=False).any()]:
            spelt[name] = _Spellings(columns[name])
            del plain[name]
    marks = {column.mark for column in spelt.values() if column.mark}
    if any(map(has_fractions, plain.values())):
        marks.add(".")
    values, remarks = {}, {}
    for name, column in columns.items():
        values[name], remarks[name] = (
            spelt[name].read(marks, separator) if name in spelt else _numbers(plain[name], column)
        )
    return pd.DataFrame(values, cells.index, copy=False), remarks


def _plain_numbers(cells: pd.Series) -> Array | None:
    """None unless every cell is empty or a number as programs write it."""
    texts, numbers = cells.array, np.full(len(cells), np.nan)
    present = np.asarray(texts != "", bool)
    try:
        numbers[present] = texts[present].astype(_FLOAT)
    except ValueError:
        return None
    return numbers


def _numbers(numbers: Array, cells: pd.Series, note: str = "", problem: str = "") -> Reading:
    huge = np.abs(numbers) > LARGEST_NUMBER
    if huge.any():
        what = "an infinite value" if np.isinf(numbers[huge][0]) else "a number too large to use"
        problem = (
            f"Column {quoted(str(cells.name))} has {what} in row {cells.index[huge][0]}. "
            "Correct it or empty the cell."
        )
    may_be_names = not has_fractions(numbers) or len(pd.unique(numbers[:1000])) <= MOST_LEVELS
    return numbers, Remarks(note, problem, written=cells if may_be_names else None)


class _Spellings:
    """A column's different cells. Each array here has an entry for each of them."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells, self.name = cells, quoted(str(cells.name))
        self.codes, originals = cells.factorize()
        self.counts = np.bincount(self.codes)
        self.originals = pd.Series(originals, dtype=str).str.rstrip("\x1a")  # DOS ends a file so.
        texts = self.originals.str.normalize("NFKC").str.strip()
        self.gap = texts.str.lower().isin(MISSING_NUMBERS).to_numpy()
        self.infinite = texts.str.fullmatch(r"[+-]?(inf(inity)?|∞)", case=False).to_numpy()
        self.bounded = texts.str.contains(BOUND).to_numpy()
        texts = texts.str.replace(BOUND, "", regex=True).str.replace("−", "-")
        self.unit, self.texts = _without_unit(texts, self.gap)
        self.fits = {
            mark: self.texts.str.fullmatch(pattern).to_numpy()
            for mark, pattern in _NUMBER_WITH_MARK.items()
        }
        point, comma = (self.counts[fits].sum() for fits in self.fits.values())
        mostly_numbers = max(point, comma) >= self.counts[~self.gap].sum() / 2
        # The decimal mark that the column itself proves, if any.
        self.mark = "" if point == comma or not mostly_numbers else "." if point > comma else ","

    def read(self, table_marks: set[str], separator: str | None) -> Reading:
        mark, doubt = self._decimal_mark(table_marks, separator)
        fits = self.fits[mark]
        stray = ~(fits | self.gap | self.infinite)
        if stray.any():
            return self._labels(fits, stray)
        if self._holds_ranges(fits):
            return self._labels(fits & ~self.bounded, self.bounded)
        digits = self.texts[fits].str.replace(rf"[^\d{mark}eE-]", "", regex=True)
        numbers = np.where(self.infinite, np.inf, np.nan)
        numbers[fits] = digits.str.replace(",", ".").astype(_FLOAT)
        if self.unit == "%":
            numbers /= 100  # As a workbook holds the same cell.
        notes = ["decimal commas"] * (self.mark == ",") + [f"unit {self.unit}"] * bool(self.unit)
        warning = ""
        if self.bounded.any():
            count, example = self.counts[self.bounded].sum(), self.originals[self.bounded].iloc[0]
            warning = f"cells such as {quoted(example)} were read as their bound: {count:,}"
            notes.append(warning)
        problem = ""
        if doubt is not None:
            problem = (
                f"In column {self.name}, {self._first(doubt)}, which could be thousands or a "
                "fraction. Save the numbers without thousands separators."
            )
        values, remarks = _numbers(numbers[self.codes], self.cells, ", ".join(notes), problem)
        if len(numbers) <= MOST_LEVELS or remarks.written is not None:  # "5%" may be a label too.
            remarks = remarks._replace(written=self.cells.str.strip())
        return values, remarks._replace(unit=usual_spelling(self.unit), warning=warning)

    def _holds_ranges(self, fits: Array) -> bool:
        """Whether the bounds are categories, as in "<=50K, >50K" or "0, 1, 2, >2"."""
        if not self.bounded.any():
            return False
        exact = self.texts[fits & ~self.bounded]
        is_scale = len(exact) <= _LONGEST_SCALE and self.counts[fits].sum() >= 3 * fits.sum()
        return bool(exact.empty or (is_scale and exact.str.isdecimal().all()))

    def _decimal_mark(
        self, table_marks: set[str], separator: str | None
    ) -> tuple[str, Array | None]:
        """The mark to read with, and the cells that make that choice a mere guess."""
        if self.mark or len(table_marks) == 1:
            return self.mark or min(table_marks), None
        mark = "," if separator == ";" else "."
        # With nothing to go by, trust only what the separator makes usual.
        doubted = "[.,]" if table_marks else {";": "[.]", ",": None}.get(separator or "", ",")
        if doubted is None:
            return mark, None
        doubt = self.texts.str.contains(doubted).to_numpy() & self.fits[mark]
        return mark, doubt if doubt.any() else None

    def _first(self, which: Array) -> str:
        row = int(which[self.codes].argmax())
        return f"row {self.cells.index[row]} has {quoted(self.cells.iloc[row])}"

    def _labels(self, fits: Array, stray: Array) -> Reading:
        """Spellings of one label are merged into the commonest."""
        spellings = [tidy(text) for text in self.originals.tolist()]
        missing = MISSING_TEXT
        if all(len(text) in (0, 2) and text == text.upper() for text in spellings):
            missing -= {"na"}  # Among two-letter codes it is North America or Namibia.
        present = [text for text in spellings if text.casefold() not in missing]
        keys = list(map(dict(zip(present, label_keys(present), strict=True)).get, spellings))
        commonest: dict[str, str] = {}
        for index in np.argsort(-self.counts, kind="stable").tolist():
            if (key := keys[index]) is not None:
                commonest.setdefault(key, spellings[index])
        labels = pd.Categorical(keys, sorted(commonest)).rename_categories(commonest)
        merged = {s for s, key in zip(spellings, keys, strict=True) if key and s != commonest[key]}
        note = f"other spellings merged, such as {quoted(min(merged))}" if merged else ""

        not_numbers = (
            f"Column {self.name} should hold numbers, but {self._first(stray)}. "
            "Correct it or empty the cell."
        )
        numbers, strays = self.counts[fits].sum(), self.counts[stray].sum()
        # "0, 1, 2, 3+" is a set of categories; a rare word among numbers is a slip.
        slipped = strays < numbers / 50 or (strays <= numbers / 4 and fits.sum() > _LONGEST_SCALE)
        slipped &= not (self.bounded[stray].all() or self._extends_a_scale(fits, stray))
        return labels[self.codes], Remarks(note, not_numbers if slipped else "", not_numbers)

    def _extends_a_scale(self, fits: Array, stray: Array) -> bool:
        """As "other" does the grades 9 to 12. Unlike a slip, such an answer recurs."""
        is_scale = fits.sum() <= _LONGEST_SCALE and self.texts[fits].str.isdecimal().all()
        return bool(is_scale and self.counts[stray].min() >= 3)


def _without_unit(texts: pd.Series, gap: Array) -> tuple[str, pd.Series]:
    """Takes off the unit or currency that most of the cells carry."""
    sample = [_UNIT.fullmatch(text) for text in texts[~gap].head(200).tolist()]
    units = Counter(match.groups() for match in sample if match and any(match.groups()))
    if not units or max(units.values()) <= len(sample) / 2:
        return "", texts
    before, after = units.most_common(1)[0][0]
    pattern = rf"^{re.escape(before)} ?([+-]?[\d.,' ]*\d) ?{re.escape(after)}$"
    return before + after, texts.str.replace(pattern, r"\1", regex=True)

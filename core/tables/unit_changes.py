"""Whether new rows measure a column in the unit that the model was trained on."""

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.wording import quoted

from .preparing.preprocessing import NumberFeature
from .table import Column, Table
from .text import name_key
from .units import heading_unit, split_unit


def named_unit(feature: NumberFeature) -> str:
    """The unit that plain numbers under this feature's name have."""
    return heading_unit(split_unit(feature.name)[1])


def check_unit(feature: NumberFeature, column: Column) -> list[str]:
    """Refuses another unit. Where one side has none, they may yet agree, and it gives a note."""
    trained, unit = feature.unit, column.unit or named_unit(feature)
    if trained is None or unit.casefold() == trained.casefold() or column.missing.all():
        return []
    change = _change(feature.name, trained, unit)
    if "%" in (trained, unit) and {trained[:1], unit[:1]} <= {"%", ""}:
        # 45% is read as 0.45, so it agrees with plain fractions, but not with a plain 45.
        plain = feature.fill if unit == "%" else np.nanmedian(column.values)
        change, differs = f"{change} 45% is read as 0.45.", abs(plain) > 1
    else:
        differs = bool(trained and unit)
    if differs:
        raise InputError(f"{change} Write it as it was in training.")
    return [f"{change} Check that the numbers mean the same."]


def check_renamed(name: str, table: Table) -> None:
    """For a column that is absent: "weight (kg)" may have become "weight (lb)"."""
    stem, trained = split_unit(name)
    for other, unit in map(split_unit, table.names):
        if name_key(other) == name_key(stem) and unit != trained:
            change = _change(stem, trained, unit)
            raise InputError(f"{change} Write it as it was in training, under {quoted(name)}.")


def _change(name: str, trained: str, unit: str) -> str:
    had, has = (f"the unit {quoted(each)}" if each else "no unit" for each in (trained, unit))
    return f"Column {quoted(name)} had {had} in training, but has {has} here."

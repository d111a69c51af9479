"""A row for each classified picture, as JSON values or as CSV."""

from collections.abc import Generator, Sequence
from typing import Any

from thetalab.core.csv_output import to_csv
from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.model import Model
from thetalab.core.pictures.picture_set import Skipped, none_usable
from thetalab.core.pictures.reading import SmallPicture
from thetalab.core.pictures.reading.shrinking import BLANK

from .answers import UNFAMILIAR, classify

ReportRow = dict[str, Any]

_BEFORE, _AFTER = ("file", "status", "label"), ("unfamiliar", "caution", "reason")
_EMPTY: ReportRow = dict.fromkeys((*_BEFORE, "probabilities", *_AFTER))


def report(
    model: Model, found: Sequence[SmallPicture | Skipped]
) -> Generator[Step, None, list[ReportRow]]:
    """In the order given. With nothing readable, InputError."""
    pictures = [each for each in found if isinstance(each, SmallPicture)]
    if not pictures:
        raise InputError(none_usable([each for each in found if isinstance(each, Skipped)]))
    answers = yield from classify(model, [picture for picture in pictures if not picture.blank])
    waiting = zip(answers.probabilities, answers.unfamiliar.tolist(), strict=True)

    def row(each: SmallPicture | Skipped) -> ReportRow:
        if isinstance(each, Skipped):
            return {"status": "unreadable", "reason": each.reason}
        if each.blank:
            return {"status": "refused", "reason": BLANK}
        shares, is_unfamiliar = next(waiting)
        return {
            "status": "classified",
            "label": model.classes[shares.argmax()],
            "probabilities": dict(zip(model.classes, shares.tolist(), strict=True)),
            "unfamiliar": is_unfamiliar,
            "caution": UNFAMILIAR if is_unfamiliar else None,
        }

    return [_EMPTY | {"file": each.name} | row(each) for each in found]


def report_csv(classes: Sequence[str], rows: list[ReportRow]) -> str:
    lines = (
        [
            *(row[key] for key in _BEFORE),
            *(round(p[name], 6) if (p := row["probabilities"]) else None for name in classes),
            *(row[key] for key in _AFTER),
        ]
        for row in rows
    )
    return to_csv([*_BEFORE, *(f"p({name})" for name in classes), *_AFTER], lines)

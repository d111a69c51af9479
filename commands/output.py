"""What commands print: results on standard output, progress on standard error."""

import json
import math
import sys
import time
from collections.abc import Generator, Iterable, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")


def print_json(value: object) -> None:
    print(json.dumps(_json_ready(value), allow_nan=False))


def printable(text: object) -> str:
    """Users' text on one line, without control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def tell(messages: Iterable[str]) -> None:
    """Notes and warnings, apart from the result."""
    for message in filter(None, messages):
        print(printable(message), file=sys.stderr)


def confusion_lines(classes: Sequence[str], confusion: Any) -> list[str]:
    names = [printable(name)[:13] for name in classes]
    width = 2 + max(len(str(cell)) for cell in (*names, *confusion.flat))
    rows = [("true \\ said", *names), *zip(names, *confusion.T, strict=True)]
    return [f"{name:>13}" + "".join(f"{cell:>{width}}" for cell in cells) for name, *cells in rows]


def with_progress(work: Generator[Any, None, Result]) -> Result:
    """Run work that yields `Step`s, and show how far it is if it takes a while."""
    on_terminal = sys.stderr.isatty()
    interval = 0.2 if on_terminal else 2.0
    shown = time.monotonic()
    try:
        while True:
            fraction, text = next(work)
            if time.monotonic() - shown > interval:
                shown = time.monotonic()
                line = f"{fraction:4.0%} {printable(text)}"
                print(f"{line[:79]:79}\r" if on_terminal else f"{line}\n", end="", file=sys.stderr)
    except StopIteration as end:
        return end.value
    finally:
        if on_terminal:
            print(" " * 79, end="\r", file=sys.stderr)


def _json_ready(value: Any) -> Any:
    """Arrays become lists. An undefined score becomes null, since JSON has no NaN."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

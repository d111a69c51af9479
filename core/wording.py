"""How messages and reports show users' text and numbers."""

import math
import unicodedata
from collections.abc import Sequence


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def quoted(text: str) -> str:
    """Users' text, short and on one line, for a message."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())
    return f"“{line if len(line) <= 40 else line[:39] + '…'}”"


def listed(texts: Sequence[str], most: int = 5) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def percent(share: float) -> str:
    return "undefined" if math.isnan(share) else f"{share:.1%}"


def amount(value: float) -> str:
    """A number in the target's unit, to four significant digits or its last whole one."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:z.4g}"


def figure(value: float) -> str:
    """Three significant digits, without an exponent where that is still short."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.9f}".rstrip("0").rstrip(".") if 1e-7 <= rounded < 1e9 else f"{rounded:g}"

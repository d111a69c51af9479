"""Keeps each tab's work while the tab reloads or is off the network, within limits.

A tab is known by a random key that only it and the server have. Nothing here is written to disk.
"""

import gc
import secrets
import sys
import time
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from threading import Lock
from types import FrameType, FunctionType, ModuleType

import numpy as np

from thetalab.core.limits import MB

GRACE_SECONDS = 120  # Everything is kept so long, as Streamlit itself keeps a visit.
KEPT_SECONDS = 3600
KEPT_BYTES = 1024 * MB  # For all who have been away for longer than the grace.
_LARGE_BYTES = 2**14

Footprint = dict[int, int]  # Bytes by object, so that what visitors share is counted once.


@dataclass(eq=False)
class Work:
    """All that `state_of` has made for one tab."""

    visitor: str  # The latest visit to have it.
    states: dict[str, object] = field(default_factory=dict)
    serial: str = field(default_factory=secrets.token_hex)  # Shows a tab that this is new work.
    left_at: float | None = None
    footprint: Footprint | None = None  # Measured once its visitor has left.

    @property
    def is_own(self) -> bool:
        """Whether it holds anything that the page's link would not bring back."""
        return any(map(holds_work, list(self.states.values())))


def holds_work(state: object) -> bool:
    """Unless a state answers for itself: whether any field that starts empty has been filled."""
    if hasattr(type(state), "holds_work"):
        return bool(state.holds_work)  # type: ignore[attr-defined]
    return is_dataclass(state) and any(
        _is_empty(part.default if part.default_factory is MISSING else part.default_factory())
        and not _is_empty(getattr(state, part.name))
        for part in fields(state)
    )


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, tuple | list | dict | set) and not value)


class Keeper:
    def __init__(self, is_present: Callable[[str], bool]) -> None:
        self._is_present = is_present
        self._works: dict[str, Work] = {}
        self._lock = Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._works

    def claim(self, key: str, visitor: str, copy_of: str = "") -> Work:
        """A tab's work, which is new if none was kept.

        A duplicated tab and one that crashed look alike to the browser. Both bring the key that
        they are a copy of, and get that work unless a tab still has it open.
        """
        with self._lock:
            original = self._works.get(copy_of)
            if key not in self._works:
                is_free = original and not self._is_present(original.visitor)
                self._works[key] = self._works.pop(copy_of) if is_free else Work(visitor)
            work = self._works[key]
            work.visitor, work.left_at, work.footprint = visitor, None, None
            return work

    def sweep(self, now: float | None = None) -> int:
        """Free the work that is past a limit, and count it. The largest gives way first."""
        now = time.monotonic() if now is None else now
        freed, kept = 0, []
        for key, work in self._works.copy().items():
            if self._is_present(work.visitor):
                work.left_at = work.footprint = None
            elif (left_at := work.left_at) is None:
                work.left_at = now
            elif now - left_at > (KEPT_SECONDS if work.is_own else GRACE_SECONDS):
                freed += self._free(key, work)
            elif now - left_at > GRACE_SECONDS:
                work.footprint = sizes = work.footprint or footprint(work.states)
                kept.append((key, work, sizes))
        counted: Footprint = {}
        total = 0
        for key, work, sizes in sorted(kept, key=lambda entry: sum(entry[2].values())):
            more = sum(size for part, size in sizes.items() if part not in counted)
            if total + more > KEPT_BYTES:
                freed += self._free(key, work)
            else:
                counted, total = counted | sizes, total + more
        return freed

    def _free(self, key: str, work: Work) -> bool:
        with self._lock:
            if work.left_at is None:  # Its tab has just come back.
                return False
            del self._works[key]
            work.states.clear()
            return True


def footprint(root: object) -> Footprint:
    """The memory that an object keeps alive. A small file can unpack into a large table."""
    sizes, seen, waiting = {id(root): 0}, set(), [root]
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FrameType):
            continue
        seen.add(id(item))
        if isinstance(item, FunctionType):  # Its globals are the program's.
            waiting += item.__closure__ or ()
        elif isinstance(item, np.ndarray):  # The collector does not look inside these.
            waiting += [item.base, *(item.flat if item.dtype == object else ())]
        else:
            waiting += gc.get_referents(item)
        # A DataFrame's own figure includes its arrays, which are counted when they are met.
        size = object.__sizeof__(item) if hasattr(item, "__dict__") else sys.getsizeof(item)
        part = id(item if size >= _LARGE_BYTES else root)
        sizes[part] = sizes.get(part, 0) + size
    return sizes

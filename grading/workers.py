"""Sharing a class's runs between the processor's cores.

Small networks spend their time in Python, where threads take turns, so these are processes.
"""

import logging
import os
import signal
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context

from threadpoolctl import threadpool_limits

from thetalab.core.errors import InputError
from thetalab.core.tables import Table

from .goals import Claim, Referee, Ruling

OWN_FAULT = "Theta Lab hit a fault of its own on it."
MOST_WORKERS = 8
LINKS_A_WORKER = 4  # Fewer are not worth the second or two that a process takes to start.

Numbered = list[tuple[int, Claim]]
_referee: Referee  # A worker's own.


def rulings(
    claims: Sequence[Claim], table: Table | None, seconds: float
) -> Iterator[tuple[int, Ruling]]:
    """Each with its claim's place. Equal links go to one worker, which replays them once."""
    by_link: dict[tuple[str, str], Numbered] = defaultdict(list)
    for place, claim in enumerate(claims):
        by_link[claim.step.page, claim.handed.link].append((place, claim))
    workers = min(os.cpu_count() or 1, MOST_WORKERS, len(by_link) // LINKS_A_WORKER)
    if workers < 2:
        referee = Referee(table, seconds)
        for place, claim in chain(*by_link.values()):
            yield place, _ruling(referee, claim)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (table, seconds))
    try:
        for judged in pool.map(_judge_all, by_link.values()):
            yield from judged
    except BrokenExecutor:
        raise InputError("A replay was ended by the system, which may be out of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(table: Table | None, seconds: float) -> None:
    global _referee
    _referee = Referee(table, seconds)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it at once, with no traceback.
    threadpool_limits(1)


def _judge_all(claims: Numbered) -> list[tuple[int, Ruling]]:
    return [(place, _ruling(_referee, claim)) for place, claim in claims]


def _ruling(referee: Referee, claim: Claim) -> Ruling:
    try:
        return referee.judge(claim)
    except Exception:  # It must not cost the rest of the class their marks.
        logging.getLogger(__name__).exception("Replaying %r failed", claim.handed.link)
        return Ruling(False, OWN_FAULT, True)

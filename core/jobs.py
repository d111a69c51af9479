"""Long work, and the bounded pool in which visitors' work takes turns.

Work is a generator: it yields progress and returns its result. A `Job` advances one only while
somebody watches it, so a closed tab stops costing anything.
"""

import logging
import math
import time
from collections import deque
from collections.abc import Generator, Iterator
from threading import Condition, Event, Thread, get_ident
from typing import Any, Generic, NamedTuple, TypeVar

from .errors import FAULT, InputError

Result = TypeVar("Result")

UNWATCHED_SECONDS = 5.0


class Step(NamedTuple):
    fraction: float
    text: str


def finish(work: Generator[Any, None, Result]) -> Result:
    """Run work to its end, here and now."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Result = end.value
            return result


def part(
    work: Generator[Step, None, Result], start: float, stop: float
) -> Generator[Step, None, Result]:
    """Run work as one stretch of a longer progress bar: `result = yield from part(...)`."""
    while True:
        try:
            fraction, text = next(work)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield Step(start + (stop - start) * fraction, text)


class Pool:
    """A few threads. Each gives the job at the head of the queue one turn.

    A turn starts beside others only once they have run for `stagger_seconds`. Threads that make
    small NumPy calls at the same time do little but pass Python's lock back and forth.
    """

    def __init__(self, workers: int, turn_seconds: float, stagger_seconds: float) -> None:
        self.workers, self.turn_seconds = workers, turn_seconds
        self.stagger_seconds = stagger_seconds
        self.queue: deque[Job[Any]] = deque()
        self.changed = Condition()
        self._threads: list[Thread] = []
        self._turns_began: dict[int, float] = {}  # By thread.

    def admit(self, job: "Job[Any]") -> None:
        with self.changed:
            self.queue.append(job)
            self.changed.notify()
            if len(self._threads) < self.workers:
                self._threads.append(Thread(target=self._work, daemon=True))
                self._threads[-1].start()

    def _work(self) -> None:
        while True:
            self._next_job().take_turn()

    def _next_job(self) -> "Job[Any]":
        with self.changed:
            self._turns_began.pop(get_ident(), None)
            while True:
                self.changed.wait_for(lambda: self.queue)
                latest = max(self._turns_began.values(), default=-math.inf)
                if (delay := latest + self.stagger_seconds - time.monotonic()) <= 0:
                    break
                self.changed.wait(delay)
            self._turns_began[get_ident()] = time.monotonic()
            return self.queue.popleft()


QUICK_POOL = Pool(workers=4, turn_seconds=0.1, stagger_seconds=0.15)
# Long turns, so that few of the jobs that need much memory are under way at once.
HEAVY_POOL = Pool(workers=2, turn_seconds=60, stagger_seconds=0)
# Its jobs only wait for the side process. The second keeps that process fed.
SIDE_POOL = Pool(workers=2, turn_seconds=60, stagger_seconds=0)


class Job(Generic[Result]):
    """Work in the background. Call `watch` at least every few seconds to keep it going.

    `latest` is the last progress. Once `done`, there is a `result` or an `error`.
    """

    def __init__(self, work: Iterator[Any], pool: Pool = QUICK_POOL) -> None:
        self.latest: Any = None
        self.result: Result | None = None
        self.error: InputError | None = None
        self.done = False
        self._work = work
        self.pool = pool
        self._steps_left = 0.0
        self._watched_until = 0.0
        self._resting = Event()
        self._resting.set()

    def watch(self, steps: int | None = None) -> None:
        """Let the job go on: to its end, or for `steps` more steps from now."""
        with self.pool.changed:
            self._steps_left = math.inf if steps is None else steps
            self._watched_until = time.monotonic() + UNWATCHED_SECONDS
            if self._resting.is_set() and self._wanted():
                self._resting.clear()
                self.pool.admit(self)

    def pause(self) -> None:
        """Rest after the step in hand."""
        self.watch(steps=0)

    def wait(self, seconds: float) -> bool:
        """Wait until the job is resting or done, and say whether it is."""
        return self._resting.wait(seconds)

    @property
    def place_in_queue(self) -> int:
        """1 if it is next, and so on. 0 if it is not waiting."""
        with self.pool.changed:
            return self.pool.queue.index(self) + 1 if self in self.pool.queue else 0

    def take_turn(self) -> None:
        turn_ends = time.monotonic() + self.pool.turn_seconds
        while self._wanted() and time.monotonic() < turn_ends:
            self._steps_left -= 1
            self._step()
        with self.pool.changed:
            if self._wanted():
                self.pool.admit(self)
            else:
                self._resting.set()

    def _wanted(self) -> bool:
        return not self.done and self._steps_left > 0 and time.monotonic() < self._watched_until

    def _step(self) -> None:
        try:
            self.latest = next(self._work)
            return
        except StopIteration as end:
            self.result = end.value
        except InputError as error:
            self.error = InputError(str(error))  # Without its traceback, which holds the data.
        except MemoryError:
            self.error = InputError("There is not enough memory for this. Try something smaller.")
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            self.error = InputError(FAULT)
        self._work = iter(())
        self.done = True

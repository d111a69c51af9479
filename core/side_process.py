"""A second process for a class's small training runs, so that they have a core of their own.

Threads will not do. NumPy gives up Python's lock in every call, and on a busy server winning it
back takes many times longer than a small network's arithmetic.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Generator
from concurrent.futures import ProcessPoolExecutor
from threading import Thread
from typing import Any, TypeVar

Result = TypeVar("Result")

_executor: ProcessPoolExecutor | None = None


def start() -> None:
    """Call this before Streamlit starts: a new process imports whatever `__main__` then is."""
    global _executor
    _executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)
    _executor.submit(int)


def stop() -> None:
    if _executor:
        _executor.shutdown(cancel_futures=True)


def is_running() -> bool:
    return _executor is not None


def call(function: Callable[..., Result], *arguments: Any) -> Generator[None, None, Result]:
    """The call, as work of one step. It cannot be stopped, so it must be short."""
    assert _executor
    yield
    return _executor.submit(function, *arguments).result()


def _settle_in() -> None:
    from threadpoolctl import threadpool_limits

    from . import tables  # noqa: F401  (Loaded now, so that the first visitor need not wait.)

    def end_with_the_server() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_the_server, daemon=True).start()

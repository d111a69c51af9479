"""Timing contenders in turn, and the rows that report it."""

import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness import THETALAB

US = "Theta Lab"
_MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


class Row(NamedTuple):
    """One line of the report. `met` is None where there is no target."""

    work: str
    ours: str
    peers: str = ""
    target: str = ""
    met: bool | None = None
    memory: str = ""


NO_PUBLIC_SET = Row("The public MRI set", "skipped: THETALAB_TEST_DATA is not set")


def public_set() -> Path | None:
    folder = os.environ.get("THETALAB_TEST_DATA")
    return Path(folder, "admri", "admri.zip") if folder else None


def race(
    contenders: Mapping[str, Callable[[], Any]], repeats: int = 3
) -> tuple[dict[str, float], dict[str, Any]]:
    """Run the contenders in turn, `repeats` times. Return median seconds, and last results."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    results = {}
    for _ in range(repeats):
        for name, run in contenders.items():
            time.sleep(0.15)  # The last contender's worker threads spin for a while.
            started = time.perf_counter()
            results[name] = run()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds) for name, seconds in times.items()}, results


def peak_memory(run: Callable[[], Any]) -> str:
    """The most that Python and NumPy hold at once during one more, untimed, run."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 2**20:,.0f} MB" if peak >= 2**20 else "under 1 MB"


def run_command(*arguments: Any) -> tuple[bytes, float, float]:
    """What `thetalab` prints, its seconds with start-up, and the whole process's peak in MB."""
    started = time.perf_counter()
    command = [sys.executable, "-c", _MEASURED, *THETALAB, *arguments]
    done = subprocess.run(command, check=True, capture_output=True)
    megabytes = int(done.stderr) / (2**20 if sys.platform == "darwin" else 2**10)
    return done.stdout, time.perf_counter() - started, megabytes


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def compared(
    work: str, seconds: Mapping[str, float], targets: Mapping[str, float], memory: str = ""
) -> Row:
    """`seconds` includes US. `targets` says how many times faster than a peer we mean to be."""
    ratios = {name: time / seconds[US] for name, time in seconds.items() if name != US}
    return Row(
        work,
        duration(seconds[US]),
        "; ".join(f"{name} {duration(seconds[name])} ({ratios[name]:.2f}x)" for name in ratios),
        "; ".join(f"{ratio:g}x {name}" for name, ratio in targets.items()),
        all(ratios[name] >= ratio for name, ratio in targets.items()) if targets else None,
        memory,
    )


def timed(work: str, run: Callable[[], Any], repeats: int = 3) -> Row:
    """A feature that has no peer."""
    return compared(work, race({US: run}, repeats)[0], {}, peak_memory(run))

"""`python -m benchmarks [AREA ...]` prints a Markdown table for each area."""

import argparse
import importlib
import os
import platform
import subprocess
import sys
from importlib.metadata import version

AREAS = (
    "network",
    "convolution",
    "pictures",
    "scan_training",
    "scan_reading",
    "tables",
    "regression",
    "playground",
    "drawing",
    "site",
    "grading",
    "pages",
    "classroom",
)
PACKAGES = ("numpy", "scipy", "streamlit", "scikit-learn", "torch", "jax")


def describe_machine() -> str:
    importlib.import_module("numpy")
    from threadpoolctl import threadpool_info

    blas = next(iter(threadpool_info()), {})
    kernel = f"{blas.get('internal_api')} kernel {blas.get('architecture')}"
    threads = blas.get("num_threads")
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{os.cpu_count()} {platform.machine()} cores, {kernel}, {threads} threads. "
        f"Python {platform.python_version()}, {versions}."
    )


def report(area: str) -> None:
    print(f"\n### {area.replace('_', ' ').capitalize()}\n")
    print("| Work | Theta Lab | Peers (their time over ours) | Target | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for row in importlib.import_module(f"benchmarks.{area}").rows():
        verdict = {True: ": met", False: ": **missed**", None: ""}[row.met]
        cells = (row.work, row.ours, row.peers, row.target + verdict, row.memory)
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if not set(areas) <= set(AREAS):
        parser.error(f"the areas are {', '.join(AREAS)}")
    print(describe_machine(), flush=True)
    # A process each, so that one area's threads and memory do not weigh on the next.
    script = "import sys; from benchmarks.__main__ import report; report(sys.argv[1])"
    sys.exit(max(abs(subprocess.call([sys.executable, "-c", script, area])) for area in areas))


if __name__ == "__main__":
    main()

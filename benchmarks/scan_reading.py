"""From scan files to answers."""

import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import THETALAB
from PIL import Image

from thetalab.core.jobs import finish
from thetalab.core.scans.predicting.classify import classify_files
from thetalab.core.scans.predicting.evaluation import evaluate
from thetalab.core.scans.predicting.models import SHIPPED, shipped_model
from thetalab.core.scans.predicting.report import report_csv

from .measure import (
    NO_PUBLIC_SET,
    US,
    Row,
    compared,
    duration,
    peak_memory,
    public_set,
    race,
    run_command,
    timed,
)

LOOP = "Pillow loop"
HEADS = {
    "patient_visit_1.nii.gz": "Whole head, 320 x 320 x 39 NIfTI, to an answer",
    "adult_t1_dicom.zip": "Whole head, zip of 384 DICOM files, to an answer",
}


def rows() -> Iterator[Row]:
    if not (public := public_set()):
        yield NO_PUBLIC_SET
        return
    for name in SHIPPED:
        yield _whole_zip(public, name)
    with tempfile.TemporaryDirectory() as folder:
        yield _one_scan(public, Path(folder))
    yield _ten_times(public)
    for name, work in HEADS.items():
        yield timed(work, partial(_answer, public.parents[1] / "heads" / name))
    classified = finish(classify_files(shipped_model("calibrated"), [public]))
    yield timed("Evaluate 6,400 predictions", lambda: evaluate(classified))
    yield timed("CSV of 6,400 predictions", lambda: report_csv(classified))


def _answer(head: Path) -> None:
    assert finish(classify_files(shipped_model("calibrated"), [head])).answered.any()


def pillow_loop(public: Path, dtype: type[np.floating]) -> list[int]:
    """Open, resize and predict one by one with 2500-1670-4 thetas. It aligns and checks nothing."""
    first, second = (layer.astype(dtype) for layer in shipped_model("classic").network.matrices)
    labels = []
    with zipfile.ZipFile(public) as archive, np.errstate(over="ignore"):
        for name in archive.namelist():
            image = Image.open(io.BytesIO(archive.read(name))).convert("L").resize((50, 50))
            hidden = 1 / (1 + np.exp(-(first @ np.append(dtype(1), np.asarray(image)))))
            labels.append(int(np.argmax(second @ np.append(dtype(1), hidden))))
    return labels


def _whole_zip(public: Path, name: str) -> Row:
    def ours() -> list[int]:
        classified = finish(classify_files(shipped_model(name), [public]))
        return list(classified.outputs.argmax(axis=1))

    seconds, labels = race(
        {
            US: ours,
            LOOP: lambda: pillow_loop(public, np.float32),
            f"{LOOP} in float64": lambda: pillow_loop(public, np.float64),
        }
    )
    assert len(labels[US]) == len(labels[LOOP]) == 6400
    work = f"Zip of 6,400 JPEGs to {name} predictions, aligned and checked"
    return compared(work, seconds, {LOOP: 2, f"{LOOP} in float64": 2}, peak_memory(ours))


def _one_scan(public: Path, folder: Path) -> Row:
    with zipfile.ZipFile(public) as archive:
        scan = archive.extract(archive.namelist()[0], folder)
    commands = {
        US: [*THETALAB, "classify", scan, "--json"],
        "imports": [sys.executable, "-c", "import numpy, PIL.Image"],
    }
    runs = {
        name: partial(subprocess.run, command, check=True, capture_output=True)
        for name, command in commands.items()
    }
    seconds = race(runs, repeats=7)[0]
    ratio = seconds[US] / seconds["imports"]
    peer = f"importing NumPy and Pillow {duration(seconds['imports'])} (we take {ratio:.2f}x)"
    return Row(
        "`thetalab classify`, one scan", duration(seconds[US]), peer, "at most 3x", ratio <= 3
    )


def _ten_times(public: Path) -> Row:
    table, seconds, megabytes = run_command("classify", *[public] * 10, "--csv")
    assert table.count(b"\n") == 64_001
    work, memory = "`thetalab classify`, 64,000 scans", f"{megabytes:,.0f} MB resident"
    return Row(work, duration(seconds), "", "under 3 GB", megabytes < 3 * 1024, memory)

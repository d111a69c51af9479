"""Runs made by the static site's own Python, under Node.js, to set against the desktop's."""

import json
import random
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from harness import ROOT

from thetalab.core.lessons.lesson import Condition, Goal
from thetalab.core.nn import ACTIVATIONS
from thetalab.website.build import PYTHON
from thetalab.website.downloads import download_archives
from thetalab.website.runtime import PYODIDE, runtime_files, zipped

SCRIPT = """
import { readFileSync, writeFileSync } from "node:fs"
import { loadPyodide } from "./pyodide.mjs"

const pyodide = await loadPyodide()
for (const name of ["packages.zip", "thetalab.zip"]) {
  pyodide.unpackArchive(new Uint8Array(readFileSync(name)), "zip")
}
pyodide.globals.set("runs", readFileSync("runs.json", "utf8"))
writeFileSync("ends.json", pyodide.runPython(`
import json
from thetalab.labs.gates import Gates
from thetalab.labs.playground import Playground

def end_of(page, link):
    lab = {"gates": Gates, "playground": Playground}[page]()
    lab.frame(json.dumps({"link": link}))
    while lab.advance():
        pass
    return lab.snapshot().values, lab.snapshot().attempt()

json.dumps([end_of(*run) for run in json.loads(runs)])
`))
"""


def ends_in_a_browser(runs):
    """For each page and link: the run's values, and what a hand-in keeps of it."""
    paths = {path for pattern in PYTHON for path in ROOT.glob(pattern)}
    ours = {f"thetalab/{path.relative_to(ROOT).as_posix()}": path.read_bytes() for path in paths}
    files = runtime_files(download_archives()) | {"thetalab.zip": zipped(ours)}
    files |= {"run.mjs": SCRIPT.encode(), "runs.json": json.dumps(runs).encode()}
    with TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, PYODIDE.get(name, name)).write_bytes(data)
        subprocess.run(["node", "run.mjs"], cwd=folder, check=True)
        return json.loads(Path(folder, "ends.json").read_text())


def random_run(seed):
    """Any settings that a student could choose, sensible or not."""
    chance = random.Random(seed)
    pick = chance.choice
    if seed % 10 == 0:
        values = {"gate": pick(["xor", "xnor"]), "rate": pick([1, 3, 10]), "epoch": 2000}
        return "gates", urlencode(values | {"seed": 1 + seed})
    batch = pick([0, 0, 0, 10, 32, 100])
    values = {
        "data": pick(["circle", "xor", "moons", "spiral", "three", "hills", "curve"]),
        "layers": pick(["0", "3", "4,2", "8,8", "16,16", "6,6,6,6"]),
        "activations": pick(list(ACTIVATIONS)),
        "optimiser": pick(["gd", "momentum", "adam"]),
        "rate": pick([0.003, 0.03, 0.03, 0.1, 0.3, 1, 3, 10]),
        "batch": batch,
        "l1": pick([0, 0, 0, 0.001]),
        "dropout": pick([0, 0, 0, 0.2]),
        "noise": pick([0, 5, 30]),
        "seed": seed,
        "epoch": pick([30, 100, 300] if batch else [100, 500, 2000]),
    }
    return "playground", urlencode(values)


def tightest_goal(values):
    """One that these values only just meet."""
    conditions = [
        Condition(name, "<=" if name.endswith("cost") else ">=", repr(value))
        for name, value in values.items()
        if name.endswith(("cost", "accuracy", "r2", "rows right", "epochs"))
    ]
    return Goal("goal", "goal", tuple(conditions), 1, 1)

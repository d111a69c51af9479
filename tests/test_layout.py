"""The rules in docs/architecture.md that a change could break without anyone noticing."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from textwrap import dedent

import pytest
from harness import ROOT

FILES = [
    ROOT / "app.py",
    ROOT / "cli.py",
    *(
        file
        for top in (
            "commands",
            "core",
            "course",
            "labs",
            "pages",
            "server",
            "website",
            "replay",
            "grading",
        )
        for file in (ROOT / top).rglob("*.py")
    ),
]


def name_of(file):
    parts = file.relative_to(ROOT).with_suffix("").parts
    return ".".join(["thetalab", *parts]).removesuffix(".__init__")


def imports_of(file, tree):
    package = ".".join(["thetalab", *file.relative_to(ROOT).parts[:-1]])
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield inner if (inner := f"{module}.{alias.name}") in TREES else module


TREES = {name_of(file): ast.parse(file.read_text("utf-8")) for file in FILES}
IMPORTS = {name_of(file): set(imports_of(file, TREES[name_of(file)])) for file in FILES}


def within(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def importers(*packages):
    return {name for name, found in IMPORTS.items() if any(within(m, *packages) for m in found)}


def test_no_import_goes_round_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(TREES)


def test_core_knows_of_no_interface():
    above = ["streamlit", "plotly", "thetalab.pages", "thetalab.commands", "thetalab.server"]
    above.append("thetalab.labs")
    assert not [name for name in importers(*above) if within(name, "thetalab.core")]


def test_pictures_borrow_nothing_from_tables():
    borrowers = importers("thetalab.core.tables")
    shared = ("thetalab.core.pictures", "thetalab.core.scoring", "thetalab.pages.pictures_views")
    assert not [name for name in borrowers if within(name, *shared)]


def test_the_network_needs_only_numpy_and_scipy():
    needed = {m for name in IMPORTS if within(name, "thetalab.core.nn") for m in IMPORTS[name]}
    allowed = ["numpy", "scipy", "thetalab.core.nn", *sys.stdlib_module_names]
    assert not [module for module in needed if not within(module, *allowed)]


def test_labs_need_only_numpy_and_start_no_thread():
    """As in a browser, where there is nothing else."""
    program = dedent("""
        import importlib, pkgutil, sys, threading
        before = set(sys.modules)
        import thetalab.labs
        for module in pkgutil.walk_packages(thetalab.labs.__path__, "thetalab.labs."):
            importlib.import_module(module.name)
        for kind in thetalab.labs.lab.Lab.__subclasses__():
            lab = kind()
            for message in ("{}", '{"commands": [["play", ""]]}'):
                lab.answer(message)
        new = {name for name in set(sys.modules) - before if hasattr(sys.modules[name], "__file__")}
        packages = {name.split(".")[0] for name in new} - sys.stdlib_module_names
        assert packages == {"numpy", "thetalab"}
        assert not [name for name in new if name.startswith(("thetalab.pages", "thetalab.server"))]
        assert threading.active_count() == 1
    """)
    subprocess.run([sys.executable, "-c", program], check=True)


def test_one_module_knows_streamlits_insides_and_one_runs_work():
    assert importers("streamlit.runtime") == {"thetalab.server.internals"}
    assert importers("concurrent", "multiprocessing") == {
        "thetalab.core.jobs",
        "thetalab.grading.workers",  # Processes, for `thetalab grade` alone.
    }


def test_no_two_classes_share_a_name():
    nodes = [node for tree in TREES.values() for node in tree.body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


@pytest.mark.parametrize(
    "program",
    [
        "import thetalab.app, sys; assert not {'core', 'pages'} & set(sys.modules)",
        "from thetalab import core; core.nn.Network; core.tables; assert not hasattr(core, 'x')",
        "from thetalab import cli, core; assert cli.InputError is core.InputError",
    ],
)
def test_every_module_has_one_spelling(program, tmp_path):
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == 0

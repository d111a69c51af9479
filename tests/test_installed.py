"""Theta Lab as a user installs it: from a wheel, run far from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from harness import ROOT, dashboard, settle


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    leftovers = shutil.ignore_patterns(".venv", ".git", "build", "*.egg-info", "*_cache")
    shutil.copytree(ROOT, folder / "source", ignore=leftovers)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "./source"], cwd=folder, check=True)
    (wheel,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "-t", "site", wheel], cwd=folder, check=True)
    shutil.rmtree(folder / "source")
    return folder / "site"


def outside(site):
    return {"cwd": site.parent, "env": os.environ | {"PYTHONPATH": str(site)}}


def test_it_installs_as_one_package(installed):
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"bin", "thetalab"}
    assert (installed / "thetalab" / ".streamlit" / "config.toml").exists()
    assert len(list(installed.glob("thetalab/lessons/*.md"))) == len(list(ROOT.glob("lessons/*")))
    assert sum(path.stat().st_size for path in installed.rglob("*.npz")) < 10_000_000


def test_the_command_and_the_python_api_run(installed):
    command = [installed / "bin" / "thetalab", "train-table", "wdbc", "--json"]
    assert json.loads(subprocess.check_output(command, **outside(installed)))["rows"] == 569
    script = "from thetalab import core; core.read_table('wdbc'); print(core.__file__)"
    home = subprocess.check_output([sys.executable, "-c", script], text=True, **outside(installed))
    assert home.startswith(str(installed))


def test_every_page_runs(installed, browser_page):
    with dashboard(command=[installed / "bin" / "thetalab"], **outside(installed)) as address:
        for path in ("admri", "trainer", "playground", "gates"):
            browser_page.goto(f"{address}/{path}")
            settle(browser_page)
            assert browser_page.get_by_role("button", name="Share").is_visible()
            assert not browser_page.locator(".st-key-fault").count()

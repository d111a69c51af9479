"""From a teacher's lesson, through a student at the dashboard, to the gradebook."""

import json
import re

import numpy as np
from harness import button, dashboard
from playwright.sync_api import expect

LESSON = """\
# Homework
- seed: name
- table: houses.csv

## Build it
- page: gates
- settings: view=challenge, gate=nand
### Goal: Build NAND
- when: rows right = 4
### Question: Why?

## Train it
- page: playground
- settings: rate=0.3
### Goal: Fit the circle
- when: test accuracy >= 90%

## Fit the price
- page: trainer
- settings: target=price, layers=4, epochs=100
- hide: layers
### Goal: Explain the price
- when: validation r2 > 0.5

## Read digits
- page: pictures
- settings: view=train, conv=0, layers=16, epochs=1
### Goal: Read most digits
- when: test accuracy > 60%
"""


def test_what_ticks_on_each_page_is_marked(browser_page, run_cli, tmp_path, capsys):
    page, course = browser_page, tmp_path / "course"
    course.mkdir()
    (course / "homework.md").write_text(LESSON)
    rows = [f"{3 * a - b:.3f},{a:.3f},{b:.3f}" for a, b in np.random.default_rng(0).random((90, 2))]
    (course / "houses.csv").write_text("\n".join(["price,area,age", *rows]))

    def is_met(goal):
        expect(page.locator(".goal", has_text=goal)).to_contain_text("Met", timeout=60_000)

    with dashboard("--lessons", course) as address:
        page.goto(f"{address}/gates?lesson=homework")
        page.get_by_label("Your name").fill("Zoë  Ng")
        button(page, "Start").click()
        page.get_by_label("Why?").fill("=No line, 4-2; “é”")
        for name, theta in {"θ₀": "3", "θ₁": "-2", "θ₂": "-2"}.items():
            page.get_by_role("slider", name=name).fill(theta)
        is_met("Build NAND")
        button(page, "Continue").click()
        button(page, "Play").click()
        is_met("Fit the circle")
        button(page, "Continue").click()
        is_met("Explain the price")
        page.get_by_role("radio", name="Export").click()
        with page.expect_download() as download:
            button(page, "Download as notebook").click()
        notebook = json.loads(download.value.path().read_bytes())
        button(page, "Continue").click()
        is_met("Read most digits")
        button(page, "Hand in").click()
        with page.expect_download() as download:
            button(page, "Download hand-in").click()
        download.value.save_as(tmp_path / "in" / download.value.suggested_filename)
    done = run_cli("grade", course / "homework.md", "in", "--json", cwd=tmp_path)
    assert json.loads(done.stdout) == [
        {
            "file": "homework-zoë-ng.hand-in.json",
            "student": "Zoë Ng",
            "status": "marked",
            "points": 4,
            "out_of": 4,
            "reasons": [],
            "answers": {"Why?": "=No line, 4-2; “é”"},
        }
    ]
    (course / "houses.csv").unlink()  # A student has no file of the lesson's table.
    exec("\n".join(cell["source"] for cell in notebook["cells"] if "outputs" in cell), {})
    assert re.search(r"Test r2: (0\.\d+)\. On the page: \1\.", capsys.readouterr().out)

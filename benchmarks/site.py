"""The static site in Chromium, from a plain file server on loopback."""

import gzip
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import THETALAB, chromium
from playwright.sync_api import Browser, Page
from site_harness import file_server

from .measure import Row, duration
from .pages import LAPTOP
from .playground import REPEATS, SPIRALS, rates, seconds_to_solve_the_spiral


def first_visit(browser: Browser, address: str) -> tuple[float, float]:
    """With an empty cache: the seconds to the first picture, and to Python's first answer."""
    with browser.new_context(viewport=LAPTOP) as context:
        page = context.new_page()
        page.goto(address, wait_until="commit")
        drawn = "document.querySelector('#lab theta-board')?.framesDrawn"
        answered = f"{drawn} && document.getElementById('loading').hidden"
        picture, usable = (
            page.wait_for_function(f"() => {what} && performance.now()").json_value() / 1000
            for what in (drawn, answered)
        )
        return picture, usable


def opened(page: Page, address: str, link: str = "") -> Page:
    page.goto(f"{address}/playground.html?{link}")
    page.wait_for_selector("#loading", state="hidden")
    return page


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder, file_server(folder) as address, chromium() as browser:
        subprocess.run([*THETALAB, "site", folder], check=True, stdout=subprocess.DEVNULL)
        files = [path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()]
        plain, packed = sum(map(len, files)), sum(len(gzip.compress(data, 6)) for data in files)
        yield Row("The whole site", f"{plain / 1e6:.1f} MB, or {packed / 1e6:.1f} MB with gzip")
        for name in ("gates", "playground"):
            visits = [first_visit(browser, f"{address}/{name}.html") for _ in range(REPEATS)]
            picture, usable = map(statistics.median, zip(*visits, strict=True))
            times = f"picture in {duration(picture)}, usable in {duration(usable)}"
            yield Row(f"First visit: {name}", times, target="3 s", met=usable <= 3)
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(120_000)
        runs = [rates(opened(page, address)) for _ in range(REPEATS)]
        frames, epochs = map(statistics.median, zip(*runs, strict=True))
        speed = f"{frames:.0f} frames and {epochs:.0f} epochs a second"
        yield Row("Playground, 4-2, playing", speed, target="50 frames", met=frames >= 50)
        slowest = max(seconds_to_solve_the_spiral(opened(page, address, link)) for link in SPIRALS)
        work = f"Spiral preset, from Play to 98% test accuracy, slowest of {REPEATS} seeds"
        yield Row(work, duration(slowest), target="2 s", met=slowest <= 2)

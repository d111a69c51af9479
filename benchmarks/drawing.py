"""How soon the maps follow the pen in Chromium, and what a class costs when it opens the page."""

import json
import math
import os
import statistics
import subprocess
import time
from collections.abc import Iterator

from harness import chromium, dashboard, settle
from playwright.sync_api import Page

from thetalab.core.limits import GUESTS_ONLY_VARIABLE
from thetalab.labs.settings import Settings
from thetalab.pages.pictures_views.lab import PicturesLab
from thetalab.pages.pictures_views.state import PicturesState

from .measure import Row, duration, timed
from .pages import LAPTOP

MOVES, MOVES_A_SECOND, CLASS = 300, 60, 40
# A move is answered when the board has drawn the first frame whose drawing includes it.
LISTEN = """
window.moves = []; window.delays = []; window.received = []
window.WebSocket = class extends WebSocket {
  constructor(url, ...rest) {
    super(url, ...rest)
    if (String(url).includes("live-frames")) this.addEventListener("message", ({ data }) => {
      const length = new DataView(data).getUint32(0, true)
      const text = new TextDecoder().decode(data.slice(4, 4 + length))
      received.push(text.match(/"drawing":"([^"]*)"/)[1].split(",").length >> 1)
    })
  }
}"""
WATCH = """board => {
  received.length = 0
  for (const name of ["pointerdown", "pointermove"]) {
    board.addEventListener(name, event => event.buttons && moves.push(event.timeStamp))
  }
  Object.defineProperty(board, "framesDrawn", { set() {
    const answered = moves.slice(delays.length, received.shift())
    delays.push(...answered.map(at => performance.now() - at))
  }})
}"""


def figure_of_eight(step: int) -> tuple[float, float]:
    """From 0 to 1. Each step is long enough for the pad to count it."""
    return 0.5 + 0.25 * math.sin(step / 4), 0.5 + 0.4 * math.sin(step / 8)


def seconds_behind_the_pen(page: Page, address: str) -> list[float]:
    page.add_init_script(LISTEN)
    page.goto(f"{address}/pictures")
    settle(page)
    page.wait_for_timeout(5000)  # The shifted test digits are scored first.
    box = page.locator(".pad .area > canvas").bounding_box()
    page.locator("theta-board").evaluate(WATCH)
    began = time.perf_counter()
    for step in range(MOVES):
        x, y = figure_of_eight(step)
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not step:
            page.mouse.down()
        time.sleep(max(0, began + step / MOVES_A_SECOND - time.perf_counter()))
    page.mouse.up()
    page.wait_for_function(f"delays.length === {MOVES}")
    return [delay / 1000 for delay in page.evaluate("delays")]


def open_for(visitors: int, **link: str) -> float:
    """Processor seconds until all of them have a trained and scored network."""
    began = time.process_time()
    labs = [PicturesLab(PicturesState(), Settings(dict(link))) for _ in range(visitors)]
    while labs := [lab for lab in labs if lab.frame()["moving"]]:
        pass
    return time.process_time() - began


def rows() -> Iterator[Row]:
    with chromium() as browser:
        for who, guests in [("own machine", {}), ("a guest", {GUESTS_ONLY_VARIABLE: "1"})]:
            with dashboard(stdout=subprocess.DEVNULL, env=os.environ | guests) as address:
                page = browser.new_page(viewport=LAPTOP)
                delays = seconds_behind_the_pen(page, address)
                page.close()
            median, slow = statistics.median(delays), statistics.quantiles(delays, n=20)[-1]
            work = f"From a move of the pen to its maps, at {MOVES_A_SECOND} moves a second: {who}"
            figures = f"median {duration(median)}, 95% within {duration(slow)}"
            yield Row(work, figures, target="95% within 50 ms", met=slow <= 0.05)
    yield Row(f"Processor time for {CLASS} visitors to open the page", duration(open_for(CLASS)))
    for visitors, seed in [(1, "1"), (CLASS, "2")]:
        work = f"Processor time for {visitors} to train one recipe on the digits, with its frames"
        yield Row(work, duration(open_for(visitors, seed=seed)))
    lab = PicturesLab(PicturesState(), Settings())
    lab.frame()
    drawing = ",".join(str(round(1000 * at)) for step in range(100) for at in figure_of_eight(step))
    message = json.dumps({"commands": [["drawing", drawing]]})
    yield timed("Python's answer to a drawing of 100 points", lambda: lab.answer(message), 9)

"""The playground as it plays in Chromium, and the work behind a frame of each teaching view."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from itertools import cycle

from harness import chromium, dashboard, settle
from playwright.sync_api import Page

from thetalab.core.gates import GATES, random_thetas
from thetalab.core.gates.circuits import HIDDEN_LAYER, gate_network
from thetalab.core.gates.landscape import cost_surface
from thetalab.core.gates.walkthrough import Walkthrough

from .measure import Row, duration, timed
from .pages import LAPTOP

SECONDS = 4
REPEATS = 3
MOVES_A_SWING = 16
# 600 points with a tenth held out leaves 540 to train on, the nearest above 500.
PLAYED = {
    "4-2, 540 training points, full batch": ("points=600&test=10", (15, 300)),
    "8 layers of 16, 900 training points": (f"points=1000&test=10&layers={'16,' * 7}16", None),
}
EDGE = "an edge"
BOARD = "theta-board:has(.diagram)"  # The site has another, for lessons.
# Each page, with the label of the slider that is dragged.
DRAGGED = {
    "Gates, XOR": ("gates?gate=xor", "θ"),
    "Playground, 4-2": ("playground", "Noise"),
    "Playground, 16-16": ("playground?preset=spiral", "Noise"),
}
SPIRALS = [f"preset=spiral&seed={seed}" for seed in range(REPEATS)]
READ_OUT = """(board, name) => parseFloat([...board.shadowRoot.querySelectorAll("dt")]
  .find(term => term.textContent === name).nextSibling.textContent.replace(",", ""))"""


def opened(page: Page, address: str, link: str) -> Page:
    page.add_init_script("sessionStorage.clear()")  # Or the last visit's run would play on.
    page.goto(f"{address}/playground?{link}")
    settle(page)
    return page


def start_playing(page: Page) -> float:
    play = page.get_by_role("button", name="Play", exact=True)
    play.hover()
    page.locator(BOARD).evaluate("board => { board.framesDrawn = 0 }")
    pressed = time.perf_counter()
    play.click()
    return pressed


def rates(page: Page) -> tuple[float, float]:
    """Frames drawn and epochs shown, each a second, counted from the press of Play."""
    pressed = start_playing(page)
    page.wait_for_timeout(1000 * SECONDS)
    board = page.locator(BOARD)
    frames, epochs = board.evaluate("board => board.framesDrawn"), board.evaluate(READ_OUT, "Epoch")
    seconds = time.perf_counter() - pressed
    return frames / seconds, epochs / seconds


def rates_while_dragging(page: Page, link: str, part: str) -> tuple[float, float]:
    """Frames drawn and mouse moves sent, each a second, on a slider or an edge."""
    page.goto(link)
    settle(page)
    on_edge, slider = part == EDGE, page.get_by_role("slider", name=part).first
    target = page.locator(".diagram .area > canvas") if on_edge else slider
    box, board = target.bounding_box(), page.locator(BOARD)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    while on_edge and target.evaluate("canvas => !canvas.style.cursor"):
        x, y = x + 3, y + 3
        page.mouse.move(x, y)
    page.mouse.down()
    board.evaluate("board => { board.framesDrawn = 0 }")
    began, moves, swings = time.perf_counter(), 0, cycle([80, 0])
    while time.perf_counter() < began + SECONDS:
        swing = next(swings)
        page.mouse.move(*((x, y - swing) if on_edge else (x - swing, y)), steps=MOVES_A_SWING)
        moves += MOVES_A_SWING
    frames, seconds = board.evaluate("board => board.framesDrawn"), time.perf_counter() - began
    page.mouse.up()
    return frames / seconds, moves / seconds


def seconds_to_solve_the_spiral(page: Page) -> float:
    pressed = start_playing(page)
    solved = f"board => ({READ_OUT})(board, 'Test accuracy') >= 98"
    page.wait_for_function(solved, arg=page.locator(BOARD).element_handle())
    return time.perf_counter() - pressed


def rows() -> Iterator[Row]:
    with dashboard(stdout=subprocess.DEVNULL) as address, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        for name, (link, least) in PLAYED.items():
            runs = [rates(opened(page, address, link)) for _ in range(REPEATS)]
            frames, epochs = map(statistics.median, zip(*runs, strict=True))
            yield Row(
                f"Playground in Chromium: {name}",
                f"{frames:.0f} frames and {epochs:.0f} epochs a second",
                target=f"{least[0]} frames, {least[1]} epochs" if least else "",
                met=frames >= least[0] and epochs >= least[1] if least else None,
            )
        for name, (link, slider) in DRAGGED.items():
            for part in (slider, EDGE):
                runs = [
                    rates_while_dragging(page, f"{address}/{link}", part) for _ in range(REPEATS)
                ]
                frames, moves = map(statistics.median, zip(*runs, strict=True))
                work = f"{name}: dragging {EDGE if part == EDGE else 'a slider'}"
                speed = f"{frames:.0f} frames a second, for {moves:.0f} mouse moves"
                yield Row(work, speed, target="30 frames", met=frames >= 30)
        slowest = max(seconds_to_solve_the_spiral(opened(page, address, link)) for link in SPIRALS)
        work = f"Spiral preset, from Play to 98% test accuracy, slowest of {REPEATS} seeds"
        yield Row(work, duration(slowest), target="5 s", met=slowest <= 5)
    gate, network = GATES["xor"], gate_network(random_thetas(HIDDEN_LAYER, 1))
    yield timed("Cost surface of XOR", lambda: cost_surface(gate, network, (0, 8), [(-9, 9)] * 2))
    yield timed("Step-through of XOR, all steps", lambda: Walkthrough(gate, network, 3, 2.0))

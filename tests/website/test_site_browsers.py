"""The built site in real browsers, from a plain file server and under a sub-path."""

import json
import os
import re
import shutil

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from harness import free_port
from playwright.sync_api import expect
from site_harness import file_server, find_firefox, firefox

from thetalab.core.errors import FAULT
from thetalab.core.lessons.course import Course
from thetalab.core.playground import POINT_SETS
from thetalab.course import find_lesson
from thetalab.labs.playground import Playground
from thetalab.labs.playground.pictures import readouts
from thetalab.website.build import site_files
from thetalab.website.downloads import download_archives
from thetalab.website.folder import write_site
from thetalab.website.in_browser import LABS

expect.set_options(timeout=120_000)

PATH = "course/week 1"
# Between them, these make every kind of seeded draw: points, splits, weights, batches, dropout.
LINKS = [
    *(("playground", f"data={name}&seed=7&epoch=5") for name in POINT_SETS),
    ("playground", "preset=spiral&seed=9999&epoch=40"),
    ("playground", "preset=overfit&epoch=300"),  # In single precision, this one drifts apart.
    ("playground", "batch=10&dropout=0.2&l1=0.001&optimiser=momentum&activations=relu&epoch=6"),
    ("playground", "thetas=0_1.5&changes=10_rate_0.3,20_4_-2&epoch=200"),
    ("gates", "gate=xor&network=hidden&seed=1&epoch=300"),
    *(("gates", f"view={view}&gate=xor&seed=3") for view in ("challenge", "surface")),
    ("gates", "view=steps&gate=xor&seed=1&row=10&step=26"),
]
FRAMES_AT_REST = """async links => {
  const app = document.querySelector("script[src]").src
  const { call } = await import(new URL("python.js", app))
  const { unpack } = await import(new URL("board/board.js", app))
  const frames = []
  for (const [page, link] of links) {
    let frame = unpack(await call("answer", page, JSON.stringify({ link })))
    while (frame.moving) frame = unpack(await call("answer", page, "{}"))
    frames.push(frame)
  }
  const shared = await call("share", "home", '{"address": "https://example.org/"}')
  const listed = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)
  return JSON.stringify([frames, JSON.parse(new TextDecoder().decode(shared))], listed)
}"""
KEPT_OFFLINE = "navigator.serviceWorker.controller?.state === 'activated'"


@pytest.fixture
def root(built_site, tmp_path):
    """The server's folder. The site is at PATH inside it."""
    shutil.copytree(built_site, tmp_path / "www" / PATH)
    return tmp_path / "www"


@pytest.fixture
def site(root):
    with file_server(root) as address:
        yield f"{address}/{PATH}".replace(" ", "%20")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def readout(page, name):
    return page.locator(f"theta-board dt:text-is('{name}') + dd")


def wait_for_python(page):
    expect(page.locator("#lab theta-board")).to_be_visible()
    expect(page.locator("#loading")).to_be_hidden()
    expect(page.locator("#failure")).to_be_hidden()


def assert_same(found, wanted, where):
    """Words and printed numbers agree exactly, and drawn values to their last digit."""
    if isinstance(wanted, np.ndarray):
        step = 1 if wanted.dtype == np.int8 else 1e-6
        np.testing.assert_allclose(found, wanted.ravel(), rtol=1e-6, atol=step, err_msg=where)
    elif isinstance(wanted, dict):
        assert found.keys() == wanted.keys(), where
        for key in wanted:
            assert_same(found[key], wanted[key], f"{where} {key}")
    elif isinstance(wanted, list | tuple):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair, where)
    elif isinstance(wanted, float):
        assert found == pytest.approx(wanted, rel=1e-8, abs=1e-8), where
    else:
        assert found == wanted, where


def assert_same_as_on_the_dashboard(answer):
    frames, shared = json.loads(answer)
    for found, (page, link) in zip(frames, LINKS, strict=True):
        lab = LABS[page]()
        wanted = lab.frame(json.dumps({"link": link}))
        while wanted["moving"]:
            wanted = lab.frame()
        assert not wanted["notices"] and FAULT not in str(found), link
        assert_same(found, wanted, link)
    assert shared["code"].startswith("data:image/svg+xml")


def test_the_output_has_its_licences_and_no_name_that_hosts_mishandle(built_site):
    files = [path.relative_to(built_site).as_posix() for path in built_site.rglob("*")]
    licences = (built_site / "licences.txt").read_text("utf-8")
    for words in ("Mozilla Public License", "PYTHON SOFTWARE", "NumPy Dev", "segno", "Open Font"):
        assert words in licences
    assert not [name for name in files if name.endswith(".mjs") or re.search(r"(^|/)[._]", name)]


def test_a_link_gives_the_same_run_as_on_the_dashboard(site, browser_page):
    browser_page.goto(f"{site}/")
    assert_same_as_on_the_dashboard(browser_page.evaluate(FRAMES_AT_REST, LINKS))


def test_a_students_visit(site, browser_page):
    page = browser_page
    page.goto(f"{site}/")
    button(page, "Dark mode").click()
    page.get_by_role("link", name="Start lesson 1").click()
    strip = page.get_by_role("region", name="Lesson")
    strip.get_by_role("radio", name="NAND").click()
    wait_for_python(page)
    for title in ("Try it", "Why"):
        button(strip, "Continue").click()
        expect(strip.locator(".title")).to_have_text(title)
    expect(strip).to_contain_text("“OR”. You predicted “NAND”.")
    button(page, "Present").click()
    button(strip, "Next lesson").click()
    expect(page).to_have_url(re.compile(r"gates.html\?lesson=xor&.*present=1"))
    button(page, "Normal size").click()
    button(strip, "Leave").click()
    expect(strip).to_have_count(0)

    page.get_by_role("link", name="Playground").click()
    for epoch in "12":
        button(page, "Step").click()
        expect(page).to_have_url(f"{site}/playground.html?epoch={epoch}")
    page.go_back()
    expect(readout(page, "Epoch")).to_have_text("1")
    page.get_by_role("link", name="Logic gates").click()
    expect(page).to_have_url(f"{site}/gates.html")  # As it was before the lessons.
    page.get_by_role("link", name="Playground").click()
    expect(readout(page, "Epoch")).to_have_text("1")
    page.get_by_role("button", name="Show the code").click()
    page.locator("#lab theta-board .fold .fold > button").first.click()
    expect(page.locator("#lab theta-board .code").first).to_contain_text("def ")

    button(page, "Share").click()
    page.get_by_text("Controls to hide").click()
    page.get_by_role("dialog").get_by_label("Noise").check()
    link = page.get_by_role("textbox", name="Link")
    expect(link).to_have_value(f"{site}/playground.html?epoch=1&hide=noise")
    expect(page.get_by_text("opens only on this computer")).to_be_visible()
    expect(page.get_by_alt_text("QR code")).to_be_hidden()

    page.goto(f"{link.input_value()}&seed=nonsense")
    expect(page.get_by_text("The link's seed is not a usable value")).to_be_visible()
    expect(page.locator("#lab theta-board").get_by_label("Noise")).to_have_count(0)
    expect(button(page, "Dark mode")).to_have_attribute("aria-pressed", "true")
    page.go_back()  # The tidied link took no entry of its own.
    expect(page).to_have_url(f"{site}/playground.html?epoch=1")


def test_while_python_loads_only_a_true_picture_shows_and_commands_wait(site, browser_page):
    page, held = browser_page, []
    page.context.route("**/pyodide.js", lambda route: held.append(route))
    page.goto(f"{site}/playground.html?data=spiral")
    expect(page.locator("#lab theta-board")).to_be_attached()
    expect(page.locator("#loading")).to_be_visible()
    for scheme, width in [("dark", 360), ("light", 1366)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 768})
        for name in ("Home", "Start lesson 3", "Logic gates", "Playground"):
            page.get_by_role("link", name=name).first.click()
            if name.startswith(("Start", "Logic")):
                expect(page.locator("#lab theta-board canvas").first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert not [each["id"] for each in Axe().run(page).response["violations"]]
    expect(page.locator("#lab theta-board canvas")).to_have_count(0)
    page.evaluate("history.pushState(null, '', '?'); dispatchEvent(new Event('popstate'))")
    wanted = readouts(Playground().run.experiment)["Test cost"]
    expect(readout(page, "Test cost")).to_have_text(wanted)
    button(page, "Step").click()
    held[0].continue_()
    expect(readout(page, "Epoch")).to_have_text("1")


@pytest.mark.parametrize(
    "name", ["pyodide.asm.wasm", "python_stdlib.zip", "packages.zip", "worker.js", "board/dom.js"]
)
def test_it_says_so_if_it_cannot_start(root, site, browser, name):
    next((root / PATH).glob(f"*/{name}")).unlink()
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site}/gates.html")
        expect(page.get_by_role("alert")).to_contain_text("Theta Lab could not start")
        expect(page.locator("#loading")).to_be_hidden()


def test_it_works_in_an_iframe_of_another_origin(site, tmp_path, browser_page):
    frame = f'<iframe src="{site}/playground.html?seed=2" width="1200" height="740"></iframe>'
    (tmp_path / "course.html").write_text(frame)
    with file_server(tmp_path) as course:
        browser_page.goto(f"{course}/course.html")
        inside = browser_page.frame_locator("iframe")
        button(inside, "Step").click(timeout=120_000)
        expect(readout(inside, "Epoch")).to_have_text("1")
        button(inside, "Share").click()
        link = inside.get_by_role("textbox", name="Link")
        expect(link).to_have_value(f"{site}/playground.html?seed=2&epoch=1")


def test_it_works_offline_and_picks_up_a_new_version(built_site, root, browser_page):
    page, port = browser_page, free_port()
    site = f"http://127.0.0.1:{port}/{PATH}"
    renamed = find_lesson("neuron")._replace(title="A <new> lesson")
    newer = site_files(download_archives(), Course(bundled=(renamed,)))
    runtime = [f"{path.parent.name}/{path.name}" for path in built_site.glob("runtime-*/*")]
    assert runtime and newer.keys() >= set(runtime)  # So no visitor downloads it again.
    page.context.set_default_timeout(120_000)

    with file_server(root, port):
        page.goto(f"{site}/")
        page.wait_for_function(f"() => {KEPT_OFFLINE}")
    page.goto(f"{site}/playground.html?epoch=3")
    expect(readout(page, "Epoch")).to_have_text("3")

    write_site(root / PATH, newer)
    with file_server(root, port):
        (first,) = page.evaluate("caches.keys()")
        page.goto(f"{site}/")
        expect(page.locator("#home")).to_contain_text("A <new> lesson")
        page.evaluate(
            "() => { setInterval(async () => { window.kept = await caches.keys() }, 99) }"
        )
        page.wait_for_function("first => window.kept?.includes(first) === false", arg=first)
    page.reload()
    expect(page.locator("#home")).to_contain_text("A <new> lesson")
    page.get_by_role("link", name="Start lesson 1").click()
    wait_for_python(page)


def test_firefox_plays_gives_the_same_runs_and_works_offline(root, tmp_path):
    if not find_firefox():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Firefox on PATH")
    from marionette_driver import Wait

    def run(script, *arguments):
        return driver.execute_script(f"return {script}", arguments, sandbox=None)

    def until(script):
        return Wait(driver, timeout=120).until(lambda _: run(script))

    board = "document.querySelector('#lab theta-board')?.shadowRoot"
    with firefox(tmp_path, free_port()) as driver:
        with file_server(root) as address:
            driver.navigate(f"{address}/{PATH}/")
            assert_same_as_on_the_dashboard(run(f"({FRAMES_AT_REST})(arguments[0])", LINKS))
            until(KEPT_OFFLINE)
        driver.navigate(f"{address}/{PATH}/playground.html?preset=squares")
        until(f"{board}?.querySelector('.transport .primary')").click()
        until(f"parseInt({board}.querySelector('dd').textContent) > 50")
        assert run("document.getElementById('failure').hidden")

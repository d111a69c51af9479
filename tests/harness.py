"""Starting the real server and a real browser, for tests and benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
THETALAB = [sys.executable, "-m", "thetalab.cli"]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find_browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(command, port, **options):
    """Run a command that listens on a loopback port, from when it answers. Yields the process."""
    process = subprocess.Popen(command, **options)
    try:
        deadline = time.monotonic() + 120
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, "The server exited."
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.01)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def dashboard(*arguments, command=THETALAB, **options):
    """Yields the dashboard's address."""
    port = free_port()
    with serving([*command, "--no-browser", "--port", str(port), *arguments], port, **options):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=QUIET)


def settle(page):
    """Wait until the page's script has run and nothing on it is still loading."""
    page.wait_for_selector("h1")
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        page.wait_for_selector('[data-testid="stSkeleton"]', state="detached")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def readout(page, name):
    return page.locator(f"theta-board dt:text-is('{name}') + dd")


def saved(page, form, place=0):
    """The name and bytes of a figure's "Image (PNG)" or "Numbers (CSV)"."""
    button(page, "Save as image or CSV").nth(place).click()
    with page.expect_download() as started:
        button(page, form).click()
    return started.value.suggested_filename, started.value.path().read_bytes()

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, THETALAB, chromium, dashboard, find_browser, settle
from hypothesis import settings
from site_harness import COURSE

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def empty_download_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THETALAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    if not os.environ.get("THETALAB_TEST_DATA"):
        pytest.skip("THETALAB_TEST_DATA is not set to the folder of reference data")
    return Path(os.environ["THETALAB_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def run_cli():
    """run_cli("classify", path, "--json") gives the finished process."""

    def run(*arguments, **options):
        command = [*THETALAB, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)

    return run


@pytest.fixture
def open_app():
    """open_app("gates", gate="or") gives an AppTest that has run that page with that link."""
    from streamlit.testing.v1 import AppTest

    import thetalab.app  # noqa: F401  (It must first be imported outside a script run.)

    def open_page(page="home", **query):
        test = AppTest.from_file(ROOT / "tests" / "app_entry.py", default_timeout=120).run()
        test.switch_page(str(ROOT / "pages" / f"{page}.py"))
        test.query_params.update({name: str(value) for name, value in query.items()})
        test.run()
        assert not test.exception
        return test

    return open_page


@pytest.fixture(scope="session")
def server():
    """The address of a running dashboard."""
    with dashboard() as address:
        yield address


@pytest.fixture(scope="session")
def built_site(run_cli, tmp_path_factory):
    """The static site's folder, with a teacher's lessons. Copy it before changing anything."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no npm on PATH")
    folder = tmp_path_factory.mktemp("site")
    done = run_cli("site", folder, "--lessons", COURSE)
    assert "Left out the lesson houses: it opens trainer" in done.stdout, done.stderr
    return folder


@pytest.fixture(scope="session")
def browser():
    if not find_browser():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def browser_page(browser):
    """A laptop-sized tab. The test fails if it shows a fault or asks anything of another host."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    page, faults, requested = context.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: requested.append(request.url))
    yield page
    faults += page.locator(".st-key-fault").all_inner_texts()
    context.close()
    assert not faults
    local = ("http://127.0.0.1:", "blob:http://127.0.0.1:", "data:")
    assert not [url for url in requested if not url.startswith(local)]


@pytest.fixture
def visit(server, browser_page):
    def open_path(path):
        browser_page.goto(server + path)
        browser_page.locator("theta-board canvas").first.wait_for()
        settle(browser_page)
        return browser_page

    return open_path

"""What must hold on every page and view. `browser_page` also fails on a request to another host."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from harness import settle
from playwright.sync_api import expect
from test_links import VIEWS

from thetalab.pages.ui.text import plain, prose

PATHS = [
    "",
    "work",
    "gates?lesson=neuron",
    *(f"{p}?view={view}" for p in VIEWS for view in VIEWS[p]),
]
SIDEWAYS = "e => e.scrollWidth - e.clientWidth"


@pytest.mark.parametrize("path", PATHS)
def test_offline_accessible_and_fit_for_a_phone(server, browser_page, path):
    page = browser_page
    for scheme, width in [("light", 1366), ("dark", 390)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 768})
        page.goto(f"{server}/{path}")
        settle(page)
        components = page.get_by_test_id("stBidiComponentIsolated").count()
        expect(page.locator("theta-board")).to_have_count(components, timeout=60_000)
        assert page.get_by_test_id("stMain").evaluate(SIDEWAYS) <= 0
        findings = [
            (violation["id"], node["html"])
            for violation in Axe().run(page).response["violations"]
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical") and is_ours(node)
        ]
        assert not findings


def is_ours(node):
    """Our markup is in components. Axe's path into a shadow root is a list."""
    return isinstance(node["target"][0], list)


def test_users_text_is_fenced():
    assert plain("a``b\n**c**") == "``` a``b **c** ```"
    assert prose("No rows in ![x](y), sorry.") == "No rows in ` ![x](y), ` sorry."
    assert prose("See www.x.org or a@b.c") == "See ` www.x.org ` or ` a@b.c `"

"""The home page's pictures, its moving picture and its ways in."""

import re

import pytest
from playwright.sync_api import expect

from thetalab.core.lessons import WORKBENCHES
from thetalab.course import read_course

DRAWN = "image => image.decode().then(() => image.naturalWidth)"


def test_every_lesson_and_workbench_has_its_own_picture(server, browser_page):
    browser_page.goto(server)
    images = browser_page.locator(".lesson-face img, .workbench-face img")
    expect(images).to_have_count(len(read_course().bundled) + len(WORKBENCHES), timeout=60_000)
    for image in images.all():
        image.scroll_into_view_if_needed()
        assert image.evaluate(DRAWN)
    assert len({image.get_attribute("src") for image in images.all()}) == images.count()


def test_the_film_moves_only_for_those_who_want_it(server, browser_page):
    page, fetched = browser_page, []
    page.on("request", lambda request: fetched.append(request.url))
    page.emulate_media(reduced_motion="reduce")
    page.goto(server)
    still, moving = page.locator(".film img").first, page.locator(".film .moving")
    assert still.evaluate(DRAWN)
    expect(moving).to_be_hidden()
    assert not [url for url in fetched if "learning" in url]

    page.emulate_media(reduced_motion="no-preference")
    assert moving.evaluate(DRAWN)
    assert any(moving.screenshot() != moving.screenshot() for _ in range(100))
    page.get_by_label("Still").check()
    expect(moving).to_be_hidden()


@pytest.mark.parametrize(("own", "path"), [("table", "trainer"), ("pictures", "pictures")])
def test_your_own_data_is_one_press_away(server, browser_page, own, path):
    browser_page.goto(server)
    browser_page.get_by_role("link", name=f"Your own {own}").click()
    expect(browser_page.get_by_role("radio", name=f"Your {own}")).to_be_checked(timeout=60_000)
    expect(browser_page).to_have_url(re.compile(f"/{path}"))


def test_a_press_anywhere_on_a_card_opens_it(server, browser_page):
    browser_page.goto(server)
    browser_page.get_by_role("link", name="Start lesson 2").wait_for()
    browser_page.locator('img[src$="lesson-xor.webp"]').click(force=True)
    browser_page.wait_for_url("**/gates?*lesson=xor*")

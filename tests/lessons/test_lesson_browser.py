"""A teacher's lesson in a real browser, on the dashboard and on the static site."""

import json
import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from harness import button, dashboard, readout, settle
from playwright.sync_api import expect
from site_harness import COURSE, file_server

from thetalab.core.hand_in import seed_for

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy, which a test may edit."""
    return shutil.copytree(COURSE, tmp_path_factory.mktemp("teacher") / "course")


@pytest.fixture(scope="module")
def served(course):
    with dashboard("--lessons", str(course)) as address:
        yield address


@pytest.fixture(scope="module")
def published(built_site):
    with file_server(built_site) as address:
        yield address


@pytest.mark.parametrize("host", ["served", "published"])
def test_homework_from_the_home_page_to_its_marks(
    host, request, browser_page, course, run_cli, tmp_path
):
    page, ending = browser_page, ".html" * (host == "published")
    page.goto(f"{request.getfixturevalue(host)}/playground{ending}?data=moons&epoch=2")
    expect(readout(page, "Epoch")).to_have_text("2")
    page.get_by_role("link", name="Home").click()
    page.get_by_role("link", name=re.compile("Start Blobs")).click()
    strip = page.get_by_role("region", name="Lesson")
    strip.get_by_label("Your name").press_sequentially("Zoë K\n")
    expect(page).to_have_url(re.compile(f"seed={seed_for('Zoë K')}"))
    expect(strip).to_contain_text("<script>alert(1)</script> Notes")
    button(page, "Play").click()
    expect(strip.get_by_role("img", name="Met:", exact=True)).to_be_visible()
    button(page, "Pause").click()
    strip.get_by_label("How many").press_sequentially("3,0001")
    strip.get_by_label("Why?").press_sequentially("A line is enough")
    if host == "published":  # The dashboard's frame has faults that are Streamlit's.
        assert not Axe().run(page).violations_count

    button(strip, "Continue").click()
    expect(page).to_have_url(re.compile(r"gates.*at=2"))
    expect(strip).to_contain_text("Build OR")
    page.reload()
    for slider, theta in enumerate(("-1", "2", "2")):
        page.get_by_role("slider").nth(slider).fill(theta)
    expect(strip.get_by_role("img", name="Met:", exact=True)).to_be_visible()
    button(strip, "Back").click()
    expect(strip.get_by_label("Why?")).to_have_value("A line is enough")
    button(strip, "Hand in").click()
    with page.expect_download() as download:
        button(strip, "Download hand-in").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    button(strip, "Leave").click()
    expect(page).to_have_url(re.compile(r"playground(.html)?\?data=moons&epoch=2$"))
    expect(strip).to_have_count(0)

    marked = run_cli("grade", course / "1-homework.md", tmp_path, "--json", cwd=tmp_path)
    (row,) = json.loads(marked.stdout)
    assert (row["student"], row["points"], row["out_of"]) == ("Zoë K", 3, 3)


def test_a_lessons_table_opens_on_the_trainer_and_an_edit_is_taken_up(served, course, browser_page):
    page = browser_page
    page.goto(f"{served}/?lesson=houses")
    strip = page.get_by_role("region", name="Lesson")
    expect(strip.get_by_role("img", name="Met:", exact=True)).to_be_visible()
    houses = (course / "2-houses.md").read_text()
    for goal, shown in [("r3 > 0.9", "line 9"), ("r2 > 1", "Now: validation R² 0.9")]:
        (course / "2-houses.md").write_text(houses.replace("r2 > 0.9", goal))
        page.reload()
        expect(page.get_by_text(shown)).to_be_visible()
        expect(strip).to_contain_text("Explain nearly all")


def test_a_step_can_change_the_view_and_the_strip_fits_a_phone(served, browser_page):
    page = browser_page
    strip = page.get_by_role("region", name="Lesson")
    for path, title in [("gates?lesson=xor", "Why hidden"), ("?lesson=leakage", "When 99%")]:
        page.goto(f"{served}/{path}")
        expect(strip).to_contain_text(title)
    strip.get_by_role("radio", name="About 80%").click()
    button(strip, "Continue").click()
    expect(page.get_by_text("Part of the score is age")).to_be_visible()
    assert strip.bounding_box()["height"] < 768 / 5
    page.set_viewport_size({"width": 360, "height": 740})
    settle(page)
    question, onward = strip.get_by_role("textbox"), button(strip, "Continue")
    assert onward.bounding_box()["y"] > question.bounding_box()["y"]
    assert strip.evaluate("strip => strip.scrollWidth <= strip.clientWidth")

"""Whole visits in a browser, across views and pages, with a reload in the middle."""

import io
import re
import sys
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
import zxingcpp
from harness import QUIET, button, dashboard, find_browser, readout, settle
from PIL import Image
from playwright.sync_api import expect
from test_keeping import TABLE, choose, model_on_show, title, upload_and_train

from thetalab.core.tables import read_table, train

expect.set_options(timeout=60_000)

# The class's network is a name that only the test's browser knows, for loopback.
ON_A_NETWORK = """
from thetalab import cli
from thetalab.server import addresses
addresses.network_addresses = lambda: ["class.test"]
cli.main()
"""


def open_page(page, name):
    page.get_by_role("link", name=name).first.click()
    expect(page).to_have_title(f"{name} · Theta Lab")
    settle(page)


def scores(page):
    page.get_by_text("Test accuracy", exact=True).wait_for()
    settle(page)
    return page.get_by_test_id("stMetricValue").all_inner_texts()


def test_a_table_goes_from_upload_to_a_saved_file_and_on_to_another_computer(server, browser_page):
    page = browser_page
    page.goto(f"{server}/trainer?view=data&seed=5")
    upload_and_train(page)
    choose(page, "Train")
    shown = scores(page)
    open_page(page, "Playground")
    button(page, "Play").click()
    expect(readout(page, "Epoch")).not_to_have_text("0")
    page.reload()
    expect(readout(page, "Epoch")).not_to_have_text("0")
    open_page(page, "Breast cancer")
    assert (title(page), scores(page)) == ("Your table", shown)
    open_page(page, "My work")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save my work").click()

    with page.context.browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        other.set_default_timeout(60_000)
        other.goto(page.url)
        expect(other.get_by_text("This tab holds no uploads")).to_be_visible()
        other.locator("input[type=file]").set_input_files(saving.value.path())
        assert scores(other) == shown
        other.reload()
        choose(other, "Export")
        expected = train(read_table(TABLE), seed=5).network.thetas
        assert np.array_equal(model_on_show(other).network.thetas, expected)


def test_a_lesson_in_the_middle_of_ones_own_work_loses_neither(server, browser_page):
    page = browser_page
    strip = page.get_by_role("region", name="Lesson")
    page.goto(f"{server}/trainer?view=data&seed=6")
    upload_and_train(page)
    open_page(page, "Home")
    page.get_by_role("link", name="Start lesson 5").click()
    strip.get_by_role("radio", name="Worse").click()
    button(strip, "Continue").click()
    expect(page).to_have_url(re.compile("at=2"))
    shown = scores(page)
    page.reload()
    assert (title(page), scores(page)) == ("Breast cancer", shown)
    button(strip, "Back").click()
    expect(strip.get_by_role("radio", name="Worse")).to_be_checked()
    page.get_by_role("button", name="Leave the lesson and go back").click()
    expect(page.locator("h1")).to_have_text("Your table")
    choose(page, "Export")
    expected = train(read_table(TABLE), seed=6).network.thetas
    assert np.array_equal(model_on_show(page).network.thetas, expected)


@pytest.fixture
def in_class(browser):
    options = [*QUIET, "--host-resolver-rules=MAP class.test 127.0.0.1", "--no-proxy-server"]
    with browser.browser_type.launch(executable_path=find_browser(), args=options) as running:
        yield running


def test_the_teachers_qr_code_gives_a_student_the_same_run_and_no_upload(in_class):
    teacher, student = in_class.new_page(), in_class.new_page()
    for page in (teacher, student):
        page.set_default_timeout(60_000)
    with dashboard("--classroom", command=[sys.executable, "-c", ON_A_NETWORK]) as address:
        teacher.goto(f"{address}/trainer?view=data")
        upload_and_train(teacher)
        teacher.goto(f"{address}/trainer?seed=8&rate=0.1")
        shown = scores(teacher)
        teacher.get_by_role("button", name="Share").click()
        dialog = teacher.get_by_role("dialog")
        picture = dialog.get_by_alt_text("QR code")
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        (code,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(picture.screenshot())))
        assert code.text == dialog.get_by_text("seed=8").inner_text()
        link = urlsplit(code.text)
        assert (link.hostname, link.port) == ("class.test", urlsplit(address).port)
        assert dict(parse_qsl(link.query)) == {"seed": "8", "rate": "0.1"}

        student.goto(code.text)
        assert scores(student) == shown
        student.reload()
        assert scores(student) == shown
        assert "mine.csv" in teacher.content() and "mine.csv" not in student.content()

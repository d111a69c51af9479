import re

from harness import settle
from made_up_people import files
from PIL import Image
from playwright.sync_api import expect
from scan_files import saved, zipped

from thetalab.core.scans.predicting.models import load_scan_model


def test_the_scores_need_no_data(open_app):
    page = open_app("admri", view="scores")
    met, new = (int(re.search(r"(\d+)% right", title.value)[1]) for title in page.subheader)
    assert met >= 98
    assert 40 < new < 60
    assert any("Part of the score is age" in text.value for text in page.markdown)


def test_a_picture_with_no_brain_is_named_and_left_out_of_training(open_app, monkeypatch):
    monkeypatch.setattr("thetalab.pages.ui.jobs.QUICK_SECONDS", 60)
    page = open_app("admri", view="train")
    contents = zipped(files() | {"MildDemented/blank.png": saved(Image.new("L", (99, 99)))})
    page.file_uploader[0].set_value([("scans.zip", contents, "application/zip")]).run()
    assert "Left out 1 of 241" in page.warning[0].value and "blank.png" in page.warning[0].value


def upload(page, contents, name, within=None):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": contents}
    (within or page).locator("input[type=file]").first.set_input_files(file)


def test_a_visitor_learns_the_lesson_then_trains_downloads_and_reloads(browser_page, server):
    page = browser_page
    page.goto(f"{server}/admri?view=leakage")
    settle(page)
    upload(page, zipped(files()), "scans.zip")
    page.get_by_role("button", name="Train both ways").click()
    page.get_by_role("heading", name="Split by person").wait_for()
    expect(page.get_by_text("nearest training slice is from")).to_contain_text(
        ["the same person", "another person"]
    )

    page.get_by_role("radio", name="Train").click()
    settle(page)
    page.get_by_role("button", name=re.compile("Train$")).click()
    page.get_by_role("heading", name="New people").wait_for()
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("Download$")).click()
    contents = download.value.path().read_bytes()
    assert load_scan_model(contents).network.sizes == (156, 5, 4)

    page.goto(f"{server}/admri?view=train")
    settle(page)
    page.get_by_role("button", name=re.compile(r"\bLoad\b(?! labelled)")).first.click()
    upload(page, contents, "model.npz", page.get_by_test_id("stPopoverBody"))
    page.get_by_role("heading", name="Your model: 156-5-4").wait_for()


def test_a_run_never_restarts_or_replaces_anything(browser_page, server):
    page = browser_page
    train = page.get_by_role("button", name=re.compile("Train$"))
    first = page.get_by_role("heading", name="Your model: 156-5-4")

    def choose(name):
        page.get_by_role("radio", name=name, exact=True).click()
        settle(page)

    page.goto(f"{server}/admri?view=train")
    settle(page)
    upload(page, zipped(files()), "scans.zip")
    train.click()
    first.wait_for()

    choose("Tutorial (TNC)")
    train.click()
    stop = page.get_by_test_id("stMain").get_by_role("button", name="Stop")
    stop.wait_for()
    choose("Confusion matrices")
    stop.click()
    page.get_by_role("button", name="Go on").wait_for()
    choose("Train")
    page.get_by_text("Data: 240 scans").click()
    upload(page, zipped(dict(list(files().items())[:10])), "more.zip")
    page.get_by_text("Data: 250 scans").wait_for()
    expect(page.get_by_text("tutorial recipe on 240 slices")).to_be_visible()
    expect(page.get_by_role("button", name="Go on")).to_be_visible()
    expect(train).to_be_disabled()
    page.get_by_role("button", name="Discard").click()
    expect(train).to_be_enabled()
    expect(first).to_be_visible()

    choose("Classic")
    train.click()
    choose("Classify")
    page.get_by_role("radio", name="Your model 2").wait_for()
    choose("Train")
    page.get_by_role("heading", name="Your model 2: 2500-1670-4").wait_for()
    page.get_by_role("button", name=re.compile("Remove$")).click()
    expect(first).to_be_visible()


def test_a_failed_run_stays_failed_when_better_scans_come(browser_page, server):
    page = browser_page
    page.goto(f"{server}/admri?view=train")
    settle(page)
    upload(page, zipped(dict(list(files().items())[8:12])), "few.zip")
    page.get_by_role("button", name=re.compile("Train$")).click()
    page.get_by_role("button", name="Discard").wait_for()
    page.get_by_text("Data: 4 scans").click()
    upload(page, zipped(files()), "scans.zip")
    page.get_by_text("Data: 244 scans").wait_for()
    settle(page)
    expect(page.get_by_text("on 4 slices failed")).to_be_visible()
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_text("A fifth of the scans is held out")).to_be_visible()


def test_other_classes_are_taken_to_the_pictures_page(browser_page, server):
    page = browser_page
    page.goto(f"{server}/admri?view=train")
    settle(page)
    upload(page, zipped(files(("cats", "dogs"))), "pets.zip")
    page.get_by_text("not the four classes of dementia").wait_for()
    expect(page.get_by_role("button", name=re.compile("Train$"))).to_be_disabled()
    page.get_by_role("button", name="Take them to Pictures").click()
    page.wait_for_url(re.compile("/pictures.*view=data"))
    page.get_by_text(re.compile("240 pictures")).first.wait_for()

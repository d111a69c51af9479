"""Making classes by camera, pen and upload in Chromium, and using what they train."""

import csv
import io
import re

import numpy as np
import onnxruntime
import pytest
from harness import QUIET, button, find_browser, settle
from picture_files import colour_files, encoded, scene, zipped
from PIL import Image
from playwright.sync_api import expect

HOSTILE = "![x](img.png) <b>b<b> :red[r] www.example.com"
WATCH_STREAMS = """
  const ask = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices)
  window.tracks = []
  if (ask) navigator.mediaDevices.getUserMedia = async wishes => {
    const stream = await ask(wishes)
    tracks.push(...stream.getTracks())
    return stream
  }"""
expect.set_options(timeout=60_000)


def choose(page, name, nth=-1):
    page.get_by_role("radio", name=name).nth(nth).click()
    settle(page)


def upload(page, files, nth=0):
    settle(page)
    chosen = [{"name": n, "mimeType": "application/x", "buffer": data} for n, data in files.items()]
    page.locator("input[type=file]").nth(nth).set_input_files(chosen)


def download(page, name):
    with page.expect_download() as coming:
        page.get_by_role("button", name=name).click()
    return coming.value.path().read_bytes()


def tiles(page, name):
    return page.get_by_role("group", name=name).get_by_role("button")


@pytest.fixture(scope="module")
def camera_browser(browser, tmp_path_factory):
    """Its camera shows one red scene. It knows this machine by another name too."""
    film = tmp_path_factory.mktemp("camera") / "red.mjpeg"
    film.write_bytes(encoded(scene("red", 50, (320, 240)), "JPEG") * 2)
    options = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
        "--host-resolver-rules=MAP class.test 127.0.0.1",
        "--no-proxy-server",
    ]
    running = browser.browser_type.launch(executable_path=find_browser(), args=QUIET + options)
    yield running
    running.close()


@pytest.fixture
def phone(camera_browser):
    context = camera_browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True)
    context.set_default_timeout(60_000)
    context.add_init_script(WATCH_STREAMS)
    yield context.new_page()
    context.close()


def test_takes_are_recorded_and_the_camera_is_answered_and_turned_off(server, phone):
    phone.context.grant_permissions(["camera"])
    phone.goto(f"{server}/pictures?view=data")
    choose(phone, "Camera", 0)
    button(phone, "Hold to record").hover()
    phone.mouse.down()
    phone.get_by_role("button", name=re.compile("Recording: ([3-9]|1.)")).wait_for()
    phone.mouse.up()
    expect(phone.get_by_text("in 1 take. A class needs at least 2 separate takes")).to_be_visible()
    button(phone, "Hold to record").tap()
    expect(phone.get_by_text("in 2 takes")).to_be_visible()
    button(phone, "Hold to record").press("Space")
    expect(phone.get_by_text("in 3 takes")).to_be_visible()
    tiles(phone, "Class 1").last.click()
    phone.get_by_role("button", name="Remove its take").click()
    expect(phone.get_by_text("Removed")).to_be_visible()
    expect(phone.get_by_role("img", name="take 1,")).to_have_count(0)
    assert phone.evaluate("tracks.length") == 1

    phone.get_by_role("button", name="Remove all").click()
    phone.wait_for_function("tracks[0].readyState === 'ended'")
    phone.get_by_text("I have a folder for each class").click()
    upload(phone, {"set.zip": zipped(colour_files())})
    phone.get_by_role("button", name="Train on these").click()
    button(phone, "Try it").click()
    choose(phone, "Camera")
    expect(phone.locator(".shares .lit")).to_contain_text("red")
    choose(phone, "Results")
    phone.wait_for_function("tracks.every(track => track.readyState === 'ended')")


@pytest.mark.parametrize(
    ("host", "reason"), [("class.test", "plain http"), ("127.0.0.1", "blocked")]
)
def test_a_camera_that_cannot_start_says_why(server, phone, host, reason):
    phone.context.grant_permissions([])
    phone.goto(f"{server.replace('127.0.0.1', host)}/pictures?view=use")
    choose(phone, "Camera")
    expect(phone.locator(".camera .notice")).to_contain_text(reason)


def test_other_camera_goes_round_cameras_that_face_no_way(server, browser):
    options = [*QUIET, "--use-fake-device-for-media-stream=device-count=2"]
    with browser.browser_type.launch(executable_path=find_browser(), args=options) as running:
        page = running.new_page(permissions=["camera"])
        page.add_init_script(WATCH_STREAMS)
        page.goto(f"{server}/pictures?view=data")
        choose(page, "Camera")
        for count in (2, 3):
            button(page, "Other camera").click()
            page.wait_for_function(f"tracks.length === {count}")
        first, second, third = page.evaluate("tracks.map(track => track.label)")
        assert first == third != second


def test_a_drawing_joins_its_class_and_the_pad_is_cleared(server, browser_page):
    page = browser_page
    page.goto(f"{server}/pictures?view=data")
    settle(page)
    choose(page, "Draw")
    for count, end in enumerate([(150, 150), (40, 150)], 1):
        pad = page.locator(".pad canvas")
        pad.hover(position={"x": 40, "y": 40})
        page.mouse.down()
        pad.hover(position=dict(zip("xy", end, strict=True)))
        page.mouse.up()
        button(page, "Add this drawing").click()
        expect(tiles(page, "Class 2")).to_have_count(count)
        expect(pad).to_have_accessible_name(re.compile("Empty"))
    page.reload()
    expect(tiles(page, "Class 2")).to_have_count(2)


def test_a_count_shows_its_pictures(server, browser_page):
    page = browser_page
    page.goto(f"{server}/pictures?view=results")
    cell = page.locator(".cell.miss button").filter(has_text=re.compile("^[1-8]$")).first
    label, count = cell.get_attribute("aria-label"), int(cell.inner_text())
    true, answer = re.fullmatch(r"\d: (\d), predicted (\d)", label).groups()
    cell.click()
    expect(tiles(page, "Test pictures")).to_have_count(count)
    expect(tiles(page, "Test pictures").last).to_have_text(f"{true}→ {answer}")
    expect(page.locator(".shares .lit > :first-child")).to_have_text(answer)


def test_a_model_goes_out_and_comes_back_and_names_stay_text(server, browser_page):
    page = browser_page
    page.goto(f"{server}/pictures?view=data")
    for nth, colour in enumerate(("blue", "red")):
        choose(page, "Upload", nth)
        files = {f"{HOSTILE}{at}.png": encoded(scene(colour, (nth, at))) for at in range(15)}
        upload(page, files, -1)
        expect(tiles(page, f"Class {nth + 1}")).to_have_count(15)
    page.get_by_role("textbox").last.fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(tiles(page, HOSTILE)).to_have_count(15)
    page.get_by_role("button", name="Train on these").click()
    expect(page.get_by_role("rowheader", name=HOSTILE)).to_be_visible()
    assert b"&lt;b&gt;b" in download(page, "Report")
    button(page, "Try it").click()
    red = scene("red", 77)
    noise = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    upload(page, {"red.png": encoded(red), "noise.png": encoded(Image.fromarray(noise))})
    expect(page.get_by_text(f"It answers “{HOSTILE[:30]}")).to_be_visible()
    tiles(page, "New pictures").last.click()
    expect(page.locator(".notice.warning")).to_contain_text("unlike anything in training")
    assert not page.locator("a[href*='example.com'], img[src*='img.png']").count()

    answers, model = download(page, "Answers as CSV"), download(page, "Model file")
    row = next(csv.DictReader(io.StringIO(answers.decode("utf-8-sig"))))
    session = onnxruntime.InferenceSession(download(page, "ONNX"))
    (shares,) = session.run(None, {"pictures": np.asarray(red)[None]})
    assert shares[0, 1] == pytest.approx(float(row["p(Class 1)"]), abs=0.01)

    choose(page, "Trained on digits")
    expect(page.locator(".shares > div")).to_have_count(10)
    upload(page, {"bad.npz": b"no model"}, -1)
    expect(page.get_by_text("not a Theta Lab model")).to_be_visible()
    upload(page, {"mine.npz": model}, -1)
    expect(page.locator(".shares > div")).to_have_count(2)
    settle(page)
    assert download(page, "Answers as CSV") == answers

    choose(page, "Results")
    button(page, "Try it").click()
    expect(page.locator(".shares > div")).to_have_count(10)
    expect(page.get_by_text("It knows these classes")).to_contain_text("9")

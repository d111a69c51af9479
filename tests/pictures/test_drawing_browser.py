"""The Draw and Train views in Chromium, by mouse, finger and keyboard."""

import re

import numpy as np
from harness import button, readout, settle
from pen_digits import WRITTEN
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def places(page, stroke, size=0.3, corner=0.05):
    box = page.locator(".pad .area > canvas").bounding_box()
    return ((np.array(stroke) * size + corner) * box["width"] + [box["x"], box["y"]]).tolist()


def test_the_answer_follows_the_mouse_and_survives_a_change_of_view(visit):
    page = visit("/pictures")
    page.set_viewport_size({"width": 1366, "height": 660})  # What a browser leaves of a laptop.
    expect(page.locator(".workings")).to_be_in_viewport(ratio=1)
    first, *rest = places(page, WRITTEN[2][1][0])
    page.mouse.move(*first)
    page.mouse.down()
    for place in rest:
        page.mouse.move(*place)
    expect(readout(page, "Answer")).to_have_text(re.compile("^2"))  # With the pen still down.
    page.mouse.up()
    page.get_by_role("radio", name="Train").click()
    expect(readout(page, "Epoch")).to_have_text("8")
    page.get_by_role("radio", name="Draw").click()
    expect(readout(page, "Answer")).to_have_text(re.compile("^2"))
    button(page, "Clear").click()
    expect(readout(page, "Answer")).to_have_text("None yet")


def test_a_keyboard_reaches_another_digit_and_any_layer(visit):
    page = visit("/pictures")
    button(page, "Test digit").press("Enter")
    page.wait_for_url("**picture=2")
    maps, title = page.get_by_role("application"), page.locator(".workings .title")
    for name in ["Pooling", "Convolution 2", "Pooling", "Dense unit", "Answer"]:
        maps.press("Shift+ArrowRight")
        expect(title).to_contain_text(name)


def test_a_finger_draws_without_scrolling_and_taps_a_map(server, browser):
    with browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True) as context:
        page = context.new_page()
        page.goto(f"{server}/pictures")
        page.locator(".pad canvas").wait_for(timeout=60_000)
        settle(page)
        touch, path = context.new_cdp_session(page), places(page, WRITTEN[7][1][0], 0.6, 0.3)
        for at, (x, y) in enumerate(path):
            event = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            touch.send("Input.dispatchTouchEvent", event)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(readout(page, "Answer")).to_have_text(re.compile("^6"))
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0
        page.get_by_role("application").tap(position={"x": 15, "y": 50})
        expect(page.locator(".workings .title")).to_have_text("Answer 0")
        expect(page.locator(".workings")).to_be_in_viewport(ratio=0.9)

"""Controls can be read in either theme, and by a screen reader."""

import re

import pytest
from harness import settle

from thetalab.pages.ui.text import spoken

# The text of controls whose contrast with what lies behind it is under WCAG's 4.5 to 1.
FAINT = """controls => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  const lightAfter = colours => {
    for (const fillStyle of colours) Object.assign(pen, { fillStyle }).fillRect(0, 0, 1, 1)
    const linear = level => (level < 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4)
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(at => linear(at / 255))
    return 0.05 + 0.2126 * red + 0.7152 * green + 0.0722 * blue
  }
  const behind = node => {
    const outer = node.parentElement ?? node.getRootNode().host
    // A slider's value is written above its thumb.
    const isThumb = node.offsetWidth < 20 && node.querySelector("[type=range]")
    const own = isThumb ? [] : [getComputedStyle(node).backgroundColor]
    return [...(outer ? behind(outer) : ["white"]), ...own]
  }
  const hasText = node => [...node.childNodes].some(child => child.data?.trim())
  return controls
    .flatMap(control => [control, ...control.querySelectorAll("*")])
    .filter(node => hasText(node) && node.checkVisibility({ opacityProperty: true }))
    .filter(node => !node.closest(":disabled, [data-disabled], [disabled]"))
    .flatMap(node => {
      const lights = [lightAfter(behind(node)), lightAfter([getComputedStyle(node).color])]
      const ratio = Math.max(...lights) / Math.min(...lights)
      return ratio < 4.5 ? [`${node.textContent}: ${ratio.toFixed(2)}`] : []
    })
}"""
CONTROLS = "button, .choices, [data-testid=stSlider], [data-testid=stMultiSelect]"


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_every_control_has_enough_contrast(server, browser_page, theme):
    page, faint = browser_page, []
    page.emulate_media(color_scheme=theme)
    for path, name in [
        ("trainer?epochs=10", "Share"),
        ("pictures?view=results&hide=view", "Try it"),
    ]:
        page.goto(f"{server}/{path}")
        page.locator("theta-board table").first.wait_for()
        settle(page)
        faint += page.locator(CONTROLS).evaluate_all(FAINT)
        control = page.get_by_role("button", name=name)
        control.hover()
        page.wait_for_timeout(300)
        faint += control.evaluate_all(FAINT)
    page.get_by_role("button", name="Share").click()
    page.locator("[data-tag]").wait_for()
    faint += page.locator(CONTROLS).evaluate_all(FAINT)
    assert not faint


def test_a_label_keeps_only_words_and_numbers():
    assert spoken("dose_mg (%) **x** PM2.5 > 50% 健康 हिन्दी") == "dose mg x PM2.5 50% 健康 हिन्दी"
    assert spoken("![a](b) :red[c] $d$ www.e.org `f`") == "a b red c d www e org f"
    assert spoken("***") == "Unnamed"


def test_no_input_is_named_in_markdown(server, browser_page):
    page = browser_page
    for view, last in [("cases&cases=edit", "Probability of"), ("compare", "Run 1")]:
        page.goto(f"{server}/trainer?epochs=10&view={view}")
        page.get_by_text(last).first.wait_for()
        settle(page)
        labels = page.locator("[aria-label]").evaluate_all("all => all.map(each => each.ariaLabel)")
        assert any(re.search("worst|Run 1", label) for label in labels)
        assert not [label for label in labels if re.search("[`*]|:material", label)]

"""Settings in the URL: checked, kept, hidden and shared."""

import random
from urllib.parse import parse_qs, urlsplit

import pytest
from harness import settle

JUNK = ["", "nan", "inf", "-1", "1e99", "9" * 5000, "0,0", "1,,2", "![x](//h/i)", "\0", "0", "2.5"]
VIEWS = {
    "gates": ["explore", "challenge", "steps", "surface"],
    "playground": [""],
    "trainer": ["train", "inside", "compare", "cases", "data", "export"],
    "pictures": ["draw", "train", "data", "results", "use"],
    "admri": ["classify", "scores", "evaluate", "leakage", "train"],
}


@pytest.mark.parametrize(("page", "view"), [(p, view) for p in VIEWS for view in VIEWS[p]])
def test_no_link_breaks_a_page(open_app, page, view):
    app = open_app(page, view=view)
    names = [
        *app.session_state["state:ShellState"].links[page].labels,
        "lesson",
        "hide",
        "present",
        "t0",
    ]
    names = [name for name in names if name != "view"]
    chance = random.Random(0)
    links = [dict.fromkeys(names, junk) for junk in JUNK]
    links += [{name: chance.choice(JUNK) for name in names} for _ in range(4)]
    for link in [*links, {"hide": ",".join(names)}]:
        app.query_params = {"view": view, **link}
        assert not app.run().exception, link


def test_a_bad_value_falls_back_with_a_notice(open_app):
    app = open_app("trainer", epochs=10**9, layers="99999,99999", rate="1e-3")
    assert sorted(toast.value.split("`")[1].strip() for toast in app.toast) == ["epochs", "layers"]
    assert app.select_slider("trainer:epochs").value == 200
    assert app.select_slider("trainer:rate").value == 0.001
    assert "epochs" not in app.query_params


def test_a_hidden_control_keeps_its_value(open_app):
    app = open_app("trainer", rate=0.1, hide="rate")
    assert "Learning rate" not in [slider.label for slider in app.select_slider]
    assert app.session_state["state:TrainerState"].trial.run.recipe.learning_rate == 0.1


def test_settings_outlive_a_page_switch_and_back_undoes_one(server, browser_page):
    page = browser_page
    page.goto(f"{server}/gates?gate=nor")
    settle(page)
    page.get_by_role("radio", name="NAND").click()
    page.wait_for_url("**gate=nand*")
    page.go_back()
    page.get_by_text("Truth table for NOR").wait_for()
    page.get_by_role("link", name="Home").click()
    page.get_by_text("Or explore").wait_for()
    page.get_by_role("link", name="Logic gates").first.click()
    page.get_by_text("Truth table for NOR").wait_for()
    assert page.url.endswith("/gates?gate=nor")


def test_a_teacher_shares_a_link_that_hides_a_control(server, browser_page):
    page = browser_page
    page.goto(f"{server}/gates?gate=or")
    settle(page)
    page.get_by_role("button", name="Share").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("combobox").click()
    page.get_by_role("option", name="Theta sliders").click()
    link = dialog.get_by_text("hide=").inner_text()
    assert parse_qs(urlsplit(link).query) == {"gate": ["or"], "hide": ["thetas"]}
    page.goto(link)
    page.get_by_text("Truth table for OR").wait_for()
    settle(page)
    assert not page.get_by_role("slider").count()


def test_sharing_again_keeps_hidden_the_controls_of_other_views(open_app):
    app = open_app("gates", hide="across,rate,rate")
    next(button for button in app.button if button.label == "Share").click().run()
    assert app.code[0].value.endswith("hide=across,rate")
    assert "θ₀ (bias)" in app.multiselect[0].options


def test_presenting_enlarges_every_page(server, browser_page):
    page, size = browser_page, "e => parseFloat(getComputedStyle(e).fontSize)"
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{server}/gates")
    normal = page.get_by_text("Truth table for AND").evaluate(size)
    page.get_by_role("link", name="Home").click()
    page.get_by_text("Or explore").wait_for()
    page.get_by_role("button", name="Present").click()
    page.get_by_role("button", name="Normal size").wait_for()
    page.get_by_role("link", name="Logic gates").first.click()
    page.wait_for_url("**/gates?present=1")
    assert page.get_by_text("Truth table for AND").evaluate(size) > 1.25 * normal


def test_two_visitors_with_one_link_share_one_run(open_app):
    def run(seed):
        app = open_app("trainer", seed=seed)
        while not app.session_state["state:TrainerState"].trial:
            app.run()
        return app.session_state["state:TrainerState"].trial.run

    assert run(41) is run(41)
    assert run(41) is not run(42)

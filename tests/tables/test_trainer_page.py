import gc
import json
import re
import threading
import time
import weakref
from dataclasses import replace

import pytest
from harness import ROOT, THETALAB, free_port, serving, settle
from playwright.sync_api import expect
from table_samples import CLEAN, HEADER, HOSTILE, VISITS, as_csv, hostile_rows, sample_rows

from thetalab.core.jobs import Step
from thetalab.core.model import load_model, model_bytes
from thetalab.core.nn import Training
from thetalab.core.tables import predict, read_table, train
from thetalab.core.tables.training.presets import PRESETS
from thetalab.pages.trainer_views.shared import state
from thetalab.replay.trainer import columns

VIEWS = [
    {"view": "train"},
    {"view": "inside"},
    *({"view": "compare", "compare": kind} for kind in ("runs", "rates", "depths", "folds")),
    *({"view": "cases", "cases": kind} for kind in ("mistakes", "importance", "edit")),
    {"view": "data"},
    {"view": "export"},
]


def metrics(app):
    return {metric.label: metric.value for metric in app.metric}


def run_of(app):
    return app.session_state["state:TrainerState"].trial.run


def settled(app):
    deadline = time.monotonic() + 300
    while any(button.label == "Stop" for button in app.button) or any(
        text.value.startswith("Results appear") for text in app.caption
    ):
        assert time.monotonic() < deadline, "The page did not settle."
        if trial := app.session_state["state:TrainerState"].trial:
            trial.player.advance()  # As a browser does, without which a slow run would rest.
        app.run()
    assert not app.exception
    return app


def test_it_opens_on_a_trained_result(open_app):
    expected = train(read_table("wdbc")).score()
    assert metrics(settled(open_app("trainer"))) == {
        "Test accuracy": f"{expected.accuracy:.1%}",
        "Sensitivity": f"{expected.sensitivity:.1%}",
        "Specificity": f"{expected.specificity:.1%}",
    }


@pytest.mark.parametrize("preset", PRESETS)
def test_a_link_opens_each_preset(open_app, preset):
    assert run_of(settled(open_app("trainer", preset=preset))).recipe == PRESETS[preset]


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: "-".join(view.values()))
def test_no_view_shows_nan_after_divergence(open_app, view):
    app = settled(open_app("trainer", preset="divergence", rate=100, epochs=20, scale=0, **view))
    shown = [element.value for element in (*app.markdown, *app.metric, *app.warning, *app.caption)]
    assert shown
    assert not app.error
    assert not re.search(r"\b(nan|inf)\b", " ".join(shown), re.I)


def test_sliders_and_link_agree(open_app):
    app = open_app("trainer", seed=3, flip="2,3", positive="benign")
    app.slider(key="trainer:depth").set_value(2).run()
    app.select_slider(key="trainer:units:1").set_value(4).run()
    app.select_slider(key="trainer:rate").set_value(0.03).run()
    run = run_of(settled(app))
    assert (run.network.sizes, run.recipe.learning_rate) == ((28, 16, 4, 1), 0.03)
    link = {
        name: value if isinstance(value, str) else value[0]
        for name, value in app.query_params.items()
    }
    assert run_of(settled(open_app("trainer", **link))) is run  # Computed once, for both.


def test_a_link_cannot_start_an_oversized_run(open_app):
    app = settled(open_app("trainer", layers="99999,99999", epochs=10**9, rate="nan"))
    assert run_of(app).recipe == PRESETS["default"]
    assert len(app.toast) == 3
    app = open_app(
        "trainer", layers="128," * 7 + "128", epochs=50_000, view="compare", compare="rates"
    )
    assert not app.session_state["state:TrainerState"].trial.player.playing
    assert len(run_of(app).training.history) == 1
    assert "trainer:sweep" not in app.session_state["state:VisitorJobs"]
    assert "Start" in [button.label for button in app.button]


def test_a_slider_move_shows_its_result_in_one_rerun(open_app, monkeypatch):
    monkeypatch.setattr("thetalab.pages.trainer_views.shared.state.QUICK_SECONDS", 60)
    monkeypatch.setattr("thetalab.pages.ui.jobs.QUICK_SECONDS", 60)  # However busy the machine.
    app = open_app("trainer", seed=41)
    app.select_slider(key="trainer:rate").set_value(0.0001).run()
    expected = train(read_table("wdbc"), seed=41, learning_rate=0.0001).score()
    assert metrics(app)["Test accuracy"] == f"{expected.accuracy:.1%}"


def test_the_first_cost_is_measured_in_a_job(open_app, monkeypatch):
    """On a huge run it takes seconds, and a script can be neither stopped nor made to wait."""
    threads, start = [], Training.start

    def noting_the_thread(training):
        yield from start(training)
        threads.append((training, threading.current_thread().name))

    monkeypatch.setattr(Training, "start", noting_the_thread)
    app = settled(open_app("trainer", seed=42))
    first = run_of(app)
    with monkeypatch.context() as outside:  # The Reset button is drawn by the browser.
        outside.setattr(state, "state_of", lambda _: app.session_state["state:TrainerState"])
        state.reset()
    second = run_of(settled(app.run()))
    assert second is not first
    assert len(second.training.history) == 1
    for run in (first, second):
        assert next(name for t, name in threads if t is run.training).startswith("thetalab")


def test_restoring_an_earlier_run(open_app):
    app = settled(open_app("trainer", view="compare", layers="8,4", l2=1))
    first = run_of(app).recipe
    settled(app.selectbox(key="trainer:preset").set_value("underfitting").run())
    assert run_of(app).recipe == PRESETS["underfitting"]
    settled(app.button(key="trainer:restore:Run 1").click().run())
    assert run_of(app).recipe == first


@pytest.mark.parametrize(
    ("hide", "kept"),
    [
        ("rate,layers", {"learning_rate": 10, "layers": (16, 16)}),
        ("more", {"activation": "leaky_relu", "optimiser": "gd", "seed": 0, "l2": None}),
    ],
)
def test_a_preset_leaves_hidden_settings_alone(open_app, hide, kept):
    app = open_app("trainer", preset="divergence", hide=hide)
    settled(app.selectbox(key="trainer:preset").set_value("overfitting").run())
    assert run_of(app).recipe == replace(PRESETS["overfitting"], **kept)


@pytest.mark.parametrize(("hide", "rate"), [("rate", 0.0001), ("preset", 0.1)])
def test_restore_leaves_hidden_settings_alone(open_app, hide, rate):
    app = open_app("trainer", preset="underfitting", view="compare", compare="rates", hide=hide)
    settled(settled(app).button(key="trainer:restore:Rate 0.1").click().run())
    assert run_of(app).recipe == replace(PRESETS["underfitting"], learning_rate=rate)


def test_a_link_opens_a_run_at_its_epoch_until_a_setting_changes(open_app):
    settled(open_app("trainer"))  # The finished run, which visitors share, is not the one to show.
    app = settled(open_app("trainer", epoch=3))
    expected = train(read_table("wdbc"), epochs=3)
    assert run_of(app).training.history == expected.training.history
    assert metrics(app)["Test accuracy"] == f"{expected.score().accuracy:.1%}"
    assert len(run_of(look_at(look_at(app, "data"), "train")).training.history) == 4
    settled(app.select_slider(key="trainer:rate").set_value(0.03).run())
    assert run_of(app).training.outcome == "finished"
    assert "epoch" not in app.query_params


def test_a_distant_epoch_waits_for_a_click(open_app, monkeypatch):
    monkeypatch.setattr(
        "thetalab.pages.trainer_views.shared.trial.estimated_seconds", lambda *_: 900
    )
    app = settled(open_app("trainer", epoch=50))
    assert len(run_of(app).training.history) == 1
    settled(next(b for b in app.button if b.label == "Train to epoch 50").click().run())
    assert run_of(app).training.history[-1].epoch == 50


def test_the_threshold_is_chosen_on_validation_rows(open_app):
    expected = train(read_table("wdbc")).score("validation", 0.02)
    shown = metrics(settled(open_app("trainer", view="cases", threshold=0.02)))
    assert shown["Validation accuracy"] == f"{expected.accuracy:.1%}"
    assert "Test accuracy" not in shown


def test_editing_a_case_moves_its_probability(open_app):
    app = settled(open_app("trainer", view="cases", cases="edit"))
    before = float(app.metric[1].value.rstrip("%"))
    slider = next(slider for slider in app.slider if "worst" in slider.label)
    slider.set_value(slider.max).run()
    assert float(app.metric[1].value.rstrip("%")) > before + 10


def uploaded(open_app, data):
    app = open_app("trainer", view="data")
    return settled(app.file_uploader[0].set_value(("table.csv", data, "text/csv")).run())


def look_at(app, view, **kinds):
    settled(app.segmented_control(key="trainer:view").set_value(view).run())
    for name, kind in kinds.items():
        settled(app.pills(key=f"trainer:{name}").set_value(kind).run())
    return app


def pick(app, label, value):
    box = next(box for box in look_at(app, "data").selectbox if box.label.startswith(label))
    return settled(box.set_value(value).run())


def threshold_slider(app):
    return next(s for s in look_at(app, "cases").slider if s.label == "Decision threshold")


def test_compare_and_train_use_the_threshold(open_app):
    run = train(read_table("wdbc"))
    validation, test = (f"{run.score(part, 0.11).accuracy:.1%}" for part in ("validation", "test"))
    assert validation != f"{run.score('validation').accuracy:.1%}"
    app = settled(open_app("trainer", threshold=0.11))
    assert metrics(app)["Test accuracy"] == test
    assert any(f"**{validation}**" in text.value for text in look_at(app, "compare").markdown)


def test_the_threshold_belongs_to_one_table_target_and_positive_class(open_app):
    app = settled(open_app("trainer", view="data"))

    def is_dropped_by(change):
        settled(threshold_slider(app).set_value(0.11).run())
        look_at(app, "data")
        assert threshold_slider(app).value == 0.11
        change()
        return threshold_slider(app).value == 0.5

    def upload_table():
        data = as_csv([[*HEADER, "label"], *([*r, "xy"[r[0] % 2]] for r in rows)])
        settled(look_at(app, "data").file_uploader[0].set_value(("a.csv", data, "text/csv")).run())

    def go_back():
        next(b for b in look_at(app, "data").button if b.label.startswith("Back to")).click().run()

    rows = [row for row in sample_rows() if row[4] != "Gentoo"]
    assert is_dropped_by(lambda: pick(app, "Positive class", "benign"))
    assert is_dropped_by(upload_table)
    other = 11 - app.session_state["state:TrainerState"].trial.choices.target
    assert is_dropped_by(lambda: pick(app, "Target", other))
    settled(threshold_slider(app).set_value(0.22).run())
    go_back()
    assert threshold_slider(app).value == 0.11  # As the breast cancer data was left.


def test_a_number_in_every_view(open_app):
    app = pick(uploaded(open_app, CLEAN), "Target", 2)
    run = train(read_table(CLEAN), "length")
    assert metrics(look_at(app, "train"))["Test R²"] == f"{run.score().r2:.3f}"
    assert metrics(look_at(app, "cases"))["Validation R²"] == f"{run.score('validation').r2:.3f}"
    assert "Linear regression" in metrics(look_at(app, "compare", compare="folds"))
    for view in VIEWS:
        look_at(app, **view)
        assert not app.error
        assert not re.search("accuracy|logistic", " ".join(t.value for t in app.markdown), re.I)


def test_the_score_by_row_stands_beside_the_fair_one(open_app):
    app = uploaded(open_app, VISITS)
    shown = metrics(look_at(app, "train"))
    assert shown["Fair accuracy"] == shown["Test accuracy"] != shown["If split by row"]
    assert any("80 groups" in text.value for text in app.markdown)
    by_row = metrics(look_at(pick(app, "Group column", 0), "train"))
    assert by_row["Test accuracy"] == shown["If split by row"]
    assert "Fair accuracy" not in by_row


def test_a_give_away_is_named_in_every_view(open_app):
    rows = [[*row, row[4].upper() if row[0] % 20 else ""] for row in sample_rows()]
    app = uploaded(open_app, as_csv([[*HEADER, "ring"], *rows]))
    for view in ("train", "compare", "cases", "export"):
        assert any("gives the target away" in w.value for w in look_at(app, view).warning)


def test_divergence_is_named_in_every_view(open_app):
    app = settled(open_app("trainer", preset="divergence", compare="folds"))
    for view in ("train", "inside", "compare", "cases", "export"):
        assert any("diverge" in w.value.lower() for w in look_at(app, view).warning)


def test_export_starts_afresh_with_another_table(open_app):
    app = look_at(uploaded(open_app, CLEAN), "export")
    saved = model_bytes(run_of(app).model())
    settled(app.file_uploader[0].set_value(("birds.npz", saved, "application/zip")).run())
    settled(app.file_uploader[1].set_value(("new.csv", CLEAN, "text/csv")).run())
    assert "new.csv" in " ".join(text.value for text in app.markdown)
    settled(look_at(app, "data").file_uploader[0].set_value(("b.csv", VISITS, "text/csv")).run())
    shown = " ".join(text.value for text in look_at(app, "export").markdown)
    assert "that you trained" in shown
    assert "new.csv" not in shown
    assert not app.error


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()
    settle(page)


def upload(page, name, data, place=0):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").nth(place).set_input_files(file)
    page.wait_for_timeout(500)
    settle(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path().read_bytes()


def epoch_of(page):
    text = page.locator(".transport").inner_text()
    return int(re.search(r"Epoch\s+([\d,]+)", text)[1].replace(",", ""))


def test_pause_step_and_a_page_switch(server, browser_page):
    page = browser_page
    page.goto(f"{server}/trainer?epochs=20000&layers=64")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Test accuracy")).to_be_visible(timeout=30_000)
    settle(page)
    paused = epoch_of(page)
    page.get_by_role("button", name="Step").click()
    expect(page.locator(".transport")).to_contain_text(f"{paused + 40:,}")
    expect(page).to_have_url(re.compile(rf"epoch={paused + 40}\b"))
    costs = page.locator(".transport").inner_text()
    page.reload()
    expect(page.get_by_text("Test accuracy")).to_be_visible(timeout=60_000)
    assert page.locator(".transport").inner_text() == costs
    page.get_by_role("link", name="Home").first.click()
    settle(page)
    page.get_by_role("link", name="Breast cancer").first.click()
    expect(page.get_by_text("Test accuracy")).to_be_visible(timeout=30_000)
    assert epoch_of(page) == paused + 40
    page.get_by_role("button", name="Reset").click()
    expect(page.get_by_text("The thetas are still random")).to_be_visible()
    expect(page.locator(".transport")).to_contain_text(re.compile(r"Epoch\s*0\D"))


def test_a_restart_during_play_is_told_and_survived(browser_page):
    page, port = browser_page, free_port()
    command = [*THETALAB, "--no-browser", "--port", str(port)]
    lost = page.get_by_text("The connection to Theta Lab is lost")
    with serving(command, port):
        page.goto(f"http://127.0.0.1:{port}/trainer?epochs=50000&layers=128,128")
        page.get_by_role("button", name="Play").click()
        expect(page.get_by_text("Results appear")).to_be_visible(timeout=30_000)
    expect(lost).to_be_visible(timeout=30_000)
    with serving(command, port):
        expect(page.get_by_text("waits for you to press Play")).to_be_visible(timeout=90_000)
        expect(lost).to_be_hidden()
        page.get_by_role("button", name="Step").click()
        expect(page).to_have_url(re.compile("epoch=100"), timeout=60_000)


def test_own_table_from_upload_to_predictions(server, browser_page):
    page = browser_page
    page.goto(f"{server}/trainer?view=data")
    upload(page, "birds.csv", CLEAN)
    expect(page.get_by_text("90 rows, 5 columns")).to_be_visible(timeout=30_000)
    upload(page, "empty.csv", b"\n")
    expect(page.get_by_text("The file is empty")).to_be_visible()
    expect(page.get_by_text("90 rows, 5 columns")).to_be_visible()
    choose(page, "Export")
    saved = download(page, "Model file")
    assert b"def predict(" in download(page, "NumPy script")
    assert json.dumps(HEADER[1:3]).encode() in download(page, "ONNX")

    page.goto(f"{server}/trainer?view=export")
    upload(page, "birds.npz", saved)
    new_rows = as_csv([row[::-1] for row in [HEADER, *sample_rows(9)]], ";")
    upload(page, "new.csv", new_rows, place=1)
    expected = predict(load_model(saved), read_table(new_rows)).csv()
    assert download(page, "Predictions as CSV").decode("utf-8-sig") == expected


def test_hostile_names_stay_text(server, browser_page):
    """The fixture also fails on any request for the image that one name points to."""
    page = browser_page
    page.goto(f"{server}/trainer?view=data")
    upload(page, "**[a](b)**.csv", as_csv(hostile_rows()))
    expect(page.get_by_text("**[a](b)**.csv")).to_be_visible(timeout=30_000)
    for view in ("Train", "Inside", "Export", "Cases", "Important columns", "Edit a case"):
        choose(page, view)
        assert page.get_by_test_id("stMain").locator("img, a[href*=invalid]").count() == 0
    for name in HOSTILE[:2]:
        expect(page.get_by_text(name).first).to_be_visible()


@pytest.mark.parametrize("label", ["Remove this table", "Clear everything"])
def test_a_table_that_is_removed_is_let_go(open_app, label):
    app = open_app("trainer", view="data")
    app.file_uploader[0].set_value(("birds.csv", CLEAN, "text/csv")).run()
    for view in ("train", "compare", "cases", "export", "data"):
        settled(app.segmented_control(key="trainer:view").set_value(view).run())
    assert run_of(app).dataset.target == "class"
    table = weakref.ref(run_of(app).dataset.table)
    app.switch_page(str(ROOT / "pages" / "work.py")).run()
    next(button for button in app.button if button.label.startswith(label)).click().run()
    app.run()
    gc.collect()
    assert table() is None


def test_the_controls_work_while_a_table_is_prepared(open_app, monkeypatch):
    released, preparing = threading.Event(), columns.preparing

    def slowly(table, **choices):
        while not released.wait(0.01):
            yield Step(0, "Looking")
        return (yield from preparing(table, **choices))

    monkeypatch.setattr(columns, "preparing", slowly)
    app = open_app("trainer", view="data")
    app.file_uploader[0].set_value(("birds.csv", CLEAN, "text/csv")).run()
    assert "Stop" in [button.label for button in app.button]
    next(box for box in app.selectbox if box.label.startswith("Target")).set_value(2).run()
    released.set()
    assert "Test R²" in metrics(look_at(settled(app), "train"))

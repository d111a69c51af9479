"""Save my work: the same numbers come back, and no file can do harm or replace work unasked."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from hypothesis import given
from hypothesis import strategies as some
from table_samples import CLEAN, VISITS
from test_trainer_page import look_at, metrics, pick, run_of, settled, threshold_slider, uploaded

from thetalab.core.errors import InputError
from thetalab.core.limits import GUESTS_ONLY_VARIABLE
from thetalab.core.tables import read_table, train
from thetalab.core.tables.saved_work import read_work, work_bytes
from thetalab.pages.trainer_views.shared.saving import file_of

SAMPLE = Path(__file__).with_name("format_1_work.thetalab")


def trainer(app):
    return app.session_state["state:TrainerState"]


def press(app, label):
    return next(b for b in app.button if b.label.startswith(label)).click().run()


def go_to(app, page):
    app.query_params.clear()
    return app.switch_page(str(ROOT / "pages" / f"{page}.py")).run()


def give(app, data):
    go_to(app, "work").file_uploader[0].set_value(("a.thetalab", data, "application/zip")).run()
    assert not app.exception
    return app


def reopened(open_app, data):
    return settled(go_to(give(open_app(), data), "trainer"))


def on_screen(app):
    shown = {}
    for view in ("train", "compare", "cases"):
        look_at(app, view)
        shown[view] = metrics(app), [text.value for text in (*app.markdown, *app.caption)]
    return shown


def edited(data, change=lambda manifest: None, compression=zipfile.ZIP_STORED, **entries):
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        found = {name: old.read(name) for name in old.namelist()}
    change(manifest := json.loads(found["work.json"]))
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as new:
        for name, content in (found | {"work.json": json.dumps(manifest)} | entries).items():
            new.writestr(name, content)
    return stream.getvalue()


def bundled_with_choices(open_app):
    app = settled(open_app("trainer", flip="2,3", positive="benign", patience=5, l2=0, rate=0.1))
    settled(app.select_slider(key="trainer:rate").set_value(0.3).run())
    return settled(threshold_slider(app).set_value(0.11).run())


def number_target(open_app):
    app = look_at(uploaded(open_app, CLEAN), "train")
    return look_at(pick(app, "Target", 2), "train")


def groups_overruled(open_app):
    return look_at(pick(look_at(uploaded(open_app, VISITS), "train"), "Group column", 0), "train")


WORK = {
    "bundled": bundled_with_choices,
    "number": number_target,
    "groups": groups_overruled,
    "classic": lambda open_app: settled(open_app("trainer", preset="classic")),
    "diverged": lambda open_app: settled(open_app("trainer", preset="divergence")),
    "paused": lambda open_app: settled(open_app("trainer", epoch=7)),
}


@pytest.mark.parametrize("kind", WORK)
def test_saved_work_reopens_with_the_same_numbers(open_app, kind):
    first = WORK[kind](open_app)
    shown = on_screen(first)
    second = reopened(open_app, file_of(trainer(first).desk))
    assert trainer(second).trial.is_reopened
    assert np.array_equal(run_of(second).network.thetas, run_of(first).network.thetas)
    assert run_of(second).training.history == run_of(first).training.history
    assert on_screen(second) == shown


@pytest.mark.parametrize(
    "link", [{}, {"optimiser": "lbfgs"}, {"dropout": 0.2}, {"patience": 10, "rate": 1}]
)
def test_a_reopened_paused_run_ends_as_if_it_had_never_paused(open_app, link):
    first = settled(open_app("trainer", epoch=7, **link))
    second = reopened(open_app, file_of(trainer(first).desk))
    unbroken, resumed = (run_of(app).training.run() for app in (first, second))
    assert resumed.history == unbroken.history and len(resumed.history) > 8
    assert np.array_equal(resumed.network.thetas, unbroken.network.thetas)


def test_a_paused_run_has_its_saved_thetas_though_this_release_trains_otherwise(open_app):
    first = settled(open_app("trainer", epoch=7))
    work = read_work(file_of(trainer(first).desk))
    work.model.network.thetas[:] *= -1
    app = reopened(open_app, work_bytes(work))
    again = read_work(file_of(trainer(app).desk))
    assert np.array_equal(again.model.network.thetas, work.model.network.thetas)
    assert again.current == work.current
    assert metrics(app) != metrics(first)


def test_a_file_of_format_1_opens_on_its_own_model(open_app):
    app = reopened(open_app, SAMPLE.read_bytes())
    work = read_work(SAMPLE.read_bytes())
    assert trainer(app).trial.is_reopened and list(trainer(app).past_runs) == [1, 2]
    assert metrics(app)["Test accuracy"] == f"{work.model.record['accuracy']['test']:.1%}"


def test_a_files_thetas_reach_no_other_visitor(open_app):
    work = read_work(file_of(trainer(settled(open_app("trainer", seed=77))).desk))
    work.model.network.thetas[:] = 0
    honest = f"{train(read_table('wdbc'), seed=77).score().accuracy:.1%}"
    assert metrics(reopened(open_app, work_bytes(work)))["Test accuracy"] != honest
    assert metrics(settled(open_app("trainer", seed=77)))["Test accuracy"] == honest


@pytest.mark.parametrize("other", ["test rows", "scaling"])
def test_a_model_is_not_scored_on_a_table_that_is_prepared_otherwise(open_app, other):
    work = read_work(SAMPLE.read_bytes())
    if other == "test rows":
        work = replace(work, test_rows="of another release")
    else:
        next(f for f in work.model.preprocessing["features"] if "scale" in f)["scale"] *= 1.01
    state = trainer(reopened(open_app, work_bytes(work)))
    assert not state.trial.is_reopened
    assert np.array_equal(state.loaded_model[1].network.thetas, work.model.network.thetas)


def test_opening_asks_before_it_replaces(open_app):
    app = uploaded(open_app, VISITS)
    assert "table.csv" in give(app, SAMPLE.read_bytes()).warning[0].value
    assert trainer(press(app, "Keep what I have")).upload.file.data == VISITS
    assert give(app, b"PK").error and trainer(app).upload.file.data == VISITS
    press(give(app, SAMPLE.read_bytes()), "Replace it")
    assert trainer(app).upload.file.name == "birds.csv"
    assert list(app.session_state["state:Allowance"].kept) == ["trainer:table:upload"]


@pytest.mark.parametrize("away", ["breast cancer", "lesson"])
def test_an_upload_waits_while_another_table_is_on_show(open_app, away):
    app = look_at(uploaded(open_app, CLEAN), "train")
    run = run_of(settled(app.select_slider(key="trainer:rate").set_value(0.03).run()))
    if away == "lesson":
        app.query_params.update(lesson="overfitting")
        app.run()
    else:
        look_at(press(look_at(app, "data"), "Back to breast cancer"), "train")
        app.select_slider(key="trainer:rate").set_value(0.1).run()
    assert run_of(settled(app)).dataset.table.name == "wdbc"
    assert any("table.csv" in text.value for text in app.caption)
    press(app, "Leave the lesson" if away == "lesson" else "Back to my table")
    assert run_of(settled(app)) is run and len(trainer(app).past_runs) == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"change": lambda m: m.update(version=2, runs=0)}, "newer Theta Lab"),
        ({"compression": zipfile.ZIP_DEFLATED}, "compressed"),
        ({"change": lambda m: m["current"]["choices"].update(target="nose")}, "no column"),
        ({"change": lambda m: m["current"]["recipe"].update(epochs=0)}, "epochs|damaged"),
        ({"change": lambda m: m["current"].update(history=[])}, "damaged"),
        ({"change": lambda m: m["runs"][0].update(kept=9999)}, "damaged"),
        ({"change": lambda m: m.update(runs=m["runs"] * 7)}, "damaged"),
        ({"scores/1": np.full(3, np.nan).tobytes()}, "damaged"),
        ({"model.npz": b"no"}, "model file"),
        ({"work.json": b" " * 2**24}, "limit of 8 MB"),
        ({"table": b"a,b,c\n" + b"1,2,3\n" * 700_000}, "2,000,000 cells"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(changes, cause, monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    with pytest.raises(InputError, match=cause):
        read_work(edited(SAMPLE.read_bytes(), **changes))


@given(some.floats(0, 0.999), some.integers(1, 255))
def test_a_damaged_byte_is_refused_or_changes_nothing(place, flip):
    data = bytearray(whole := SAMPLE.read_bytes())
    data[int(place * len(data))] ^= flip
    try:
        work = read_work(bytes(data))
    except InputError:
        return
    expected = read_work(whole)
    assert (work.file, work.current) == (expected.file, expected.current)
    assert np.array_equal(work.model.network.thetas, expected.model.network.thetas)

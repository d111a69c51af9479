import pytest
from harness import dashboard, settle
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from thetalab.core.limits import GUESTS_ONLY_VARIABLE, MB
from thetalab.server import uploads

expect.set_options(timeout=60_000)


def page():
    import streamlit as st

    from thetalab.core.errors import InputError
    from thetalab.pages.ui.uploader import forget_upload, upload_many, upload_one

    received = st.session_state.setdefault("received", [])

    def receive(data, name):
        if data == b"bad":
            raise InputError("It is bad.")
        received.append(name)

    def keep(files):
        st.session_state["files"] = files

    if st.checkbox("Let go"):
        forget_upload("one")
    if not st.checkbox("Elsewhere"):
        upload_one("one", "One", receive)
        upload_many("many", "Many", st.session_state.setdefault("files", []), keep, "")


@pytest.fixture
def released(monkeypatch):
    ids = []
    monkeypatch.setattr(uploads, "release_upload", lambda _, file_id: ids.append(file_id))
    return ids


@pytest.fixture
def app(released):
    return AppTest.from_function(page, default_timeout=60).run()


def test_one_file_is_handed_over_once_and_let_go(app, released):
    app.file_uploader[0].set_value(("a.csv", b"good", "text/csv")).run().run()
    assert (app.session_state["received"], len(released)) == (["a.csv"], 1)


def test_a_bad_file_changes_nothing_but_the_message(app, released):
    app.file_uploader[0].set_value(("a.csv", b"bad", "text/csv")).run()
    assert "a.csv" in app.error[0].value and "It is bad." in app.error[0].value
    assert (app.session_state["received"], len(released)) == ([], 1)
    assert not app.run().error


def add(app, **files):
    app.file_uploader[1].set_value([(name, data, "x/y") for name, data in files.items()]).run()


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def test_files_add_up_across_views_and_go_singly(app, released):
    add(app, a=b"1", b=b"2")
    app.checkbox[1].check().run().checkbox[1].uncheck().run()
    add(app, a=b"1", b=b"other", c=b"3")
    assert app.session_state["files"] == [("a", b"1"), ("b", b"2"), ("b", b"other"), ("c", b"3")]
    assert len(released) == 5
    press(app, "Remove ` b `")
    assert app.session_state["files"] == [("a", b"1"), ("b", b"other"), ("c", b"3")]
    press(app, "Clear")
    assert not app.session_state["files"]


def test_a_second_pair_keeps_a_header_that_is_the_same_as_the_first(app):
    for voxels in (b"1", b"2", b"2"):
        add(app, **{"a.hdr": b"same", "a.img": voxels})
    assert [data for _, data in app.session_state["files"]] == [b"same", b"1", b"same", b"2"]


def test_a_header_given_again_with_its_missing_half_is_kept_once(app):
    add(app, **{"a.hdr": b"header"})
    add(app, **{"a.hdr": b"header", "a.img": b"voxels"})
    assert [name for name, _ in app.session_state["files"]] == ["a.hdr", "a.img"]


def test_a_folder_can_be_found_and_removed_whole(app):
    add(app, **{f"{'ab'[number % 2]}/{number}": b"1" for number in range(12)})
    app.text_input[0].set_value("B/").run()
    press(app, "Remove these 6")
    assert [name for name, _ in app.session_state["files"]] == [f"a/{n}" for n in range(0, 12, 2)]


def test_the_limit_counts_all_that_is_kept_and_no_more(app, monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    app.run()
    for name in "ab":
        app.file_uploader[0].set_value((name, bytes(26 * MB), "x/y")).run()
    assert app.session_state["received"] == ["a", "b"]
    add(app, c=bytes(26 * MB))
    assert "52.0 MB" in app.error[0].value and not app.session_state["files"]
    app.checkbox[0].check().run()
    add(app, c=bytes(26 * MB))
    assert len(app.session_state["files"]) == 1 and not app.error


def test_files_that_no_page_took_give_way(monkeypatch, released):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    monkeypatch.setattr(uploads, "stored_size", lambda *_: 40 * MB)
    monkeypatch.setattr(uploads, "rerun_page", lambda _: None)
    monkeypatch.setattr(uploads, "ABANDONED_SECONDS", -1)
    allowance = uploads.Allowance("visitor")
    assert allowance.admit("first", 40 * MB)
    assert not allowance.admit("while the first is under way", 40 * MB)
    allowance.end_request("first")
    assert allowance.admit("later", 40 * MB) and released == ["first"]


def test_a_refusal_is_not_counted_against_the_next_upload(monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    monkeypatch.setattr(uploads, "rerun_page", lambda _: None)
    monkeypatch.setattr(uploads, "NOTICE_SECONDS", -1)
    allowance = uploads.Allowance("visitor")
    assert not allowance.admit("too large", 51 * MB)
    assert allowance.admit("first", 45 * MB) and not allowance.admit("second", 45 * MB)
    assert allowance.refused == 1


def test_a_class_server_refuses_at_the_request_and_says_why(browser_page, tmp_path, monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    page, statuses = browser_page, []
    page.on("response", lambda r: r.request.method == "PUT" and statuses.append(r.status))
    scans = [tmp_path / f"{number}.png" for number in range(4)]
    for path in scans:
        path.write_bytes(bytes(45 * MB))
    table = tmp_path / "wide.csv"
    rows = (f"{row % 7},{row}{'x' * 20_000},{'ab'[row % 2]}\n" for row in range(400))
    table.write_text("u,note,kind\n" + "".join(rows))

    def give(files):
        statuses.clear()
        page.locator("input[type=file]").first.set_input_files(files)

    def visit(title):
        page.get_by_role("link", name=title).click()
        page.get_by_role("heading", name=title).wait_for()
        settle(page)

    with dashboard() as address:
        page.goto(f"{address}/trainer?view=data")
        settle(page)
        give(table)
        page.get_by_text("400 rows").first.wait_for()
        visit("Alzheimer MRI")
        with page.expect_response(lambda response: response.status == 413):
            give(scans[0])
        expect(page.get_by_test_id("stToast")).to_contain_text("remove some of these: wide.csv")

        visit("My work")
        page.get_by_role("button", name="Remove").click()
        page.get_by_role("button", name="Remove this table").click()
        settle(page)
        visit("Alzheimer MRI")
        give(scans)
        expect(page.get_by_text("3 files were left out")).to_be_visible()
        assert sorted(statuses) == [204, 413, 413, 413]

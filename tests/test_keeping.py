"""Work outlasts a reload and a lost network, reaches nobody else, and is freed within limits."""

import gc
import sys
import tracemalloc
import weakref
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import numpy as np
import pytest
from harness import QUIET, THETALAB, dashboard, find_browser, free_port, serving, settle
from playwright.sync_api import expect

from thetalab.core.limits import MB
from thetalab.core.model import load_model
from thetalab.core.tables import read_table, train
from thetalab.server import keeping
from thetalab.server.keeping import GRACE_SECONDS, KEPT_SECONDS, Keeper, footprint, holds_work

expect.set_options(timeout=60_000)

TABLE = (
    "u,v,kind\n" + "".join(f"{n % 7},{n * n % 11},{'ab'[n % 7 > 3]}\n" for n in range(77))
).encode()
GONE = "Your earlier work is gone"


@dataclass
class Page:
    view: str = "draw"
    model: object = None
    files: list = field(default_factory=list)


def test_a_state_holds_work_once_something_empty_is_filled():
    assert not any(map(holds_work, [Page(), Page(view="train"), {"job": 1}]))
    assert holds_work(Page(model=np.zeros(3))) and holds_work(Page(files=[b""]))


def left_behind(**states):
    """A keeper whose visitors all left at time 0, each with one state under their own name."""
    keeper = Keeper(is_present=lambda _: False)
    for name, state in states.items():
        keeper.claim(name, name).states["page"] = state
    keeper.sweep(0)
    return keeper


def test_own_work_is_kept_for_an_hour_and_a_mere_visit_for_two_minutes():
    keeper = left_behind(worker=Page(model=(model := np.zeros(3))), looker=Page())
    model = weakref.ref(model)
    for now, kept in [
        (GRACE_SECONDS, (True, True)),
        (GRACE_SECONDS + 1, (True, False)),
        (KEPT_SECONDS, (True, False)),
        (KEPT_SECONDS + 1, (False, False)),
    ]:
        keeper.sweep(now)
        assert ("worker" in keeper, "looker" in keeper) == kept
    assert model() is None


def test_coming_back_starts_the_hour_again_and_an_open_tab_has_no_limit():
    keeper = left_behind(worker=Page(model=1))
    keeper.claim("worker", "again")
    assert keeper.sweep(KEPT_SECONDS) + keeper.sweep(2 * KEPT_SECONDS) == 0
    keeper = Keeper(is_present=lambda _: True)
    keeper.claim("key", "visitor")
    assert keeper.sweep(0) + keeper.sweep(10 * KEPT_SECONDS) == 0


def test_the_largest_work_gives_way_and_shared_data_counts_once(monkeypatch):
    monkeypatch.setattr(keeping, "KEPT_BYTES", 10 * MB)
    bundled = bytes(4 * MB)
    sizes = {"large": 4, "small": 1, "middling": 2}
    keeper = left_behind(**{n: Page(model=[bundled, bytes(s * MB)]) for n, s in sizes.items()})
    assert keeper.sweep(GRACE_SECONDS) == 0
    keeper.sweep(GRACE_SECONDS + 1)
    assert [name for name in sizes if name in keeper] == ["small", "middling"]


def test_a_copy_gets_the_work_only_if_no_tab_has_it_open():
    present = {"first"}
    keeper = Keeper(present.__contains__)
    work = keeper.claim("key", "first")
    assert keeper.claim("duplicate", "second", copy_of="key") is not work
    present.clear()
    assert keeper.claim("stranger", "third") is not work
    assert keeper.claim("recovered", "fourth", copy_of="key") is work
    assert "key" not in keeper


def test_a_footprint_is_the_memory_that_python_says_a_run_took():
    rows = np.random.default_rng(0).normal(size=(20_000, 20))
    train(read_table(TABLE), epochs=1)  # Imports are not its memory.
    tracemalloc.start()
    run = train(read_table(rows.copy()), epochs=1)
    gc.collect()
    taken, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sum(footprint(run).values()) == pytest.approx(taken, rel=0.2)


def choose(page, view):
    page.get_by_role("radio", name=view, exact=True).click()
    settle(page)


def upload_and_train(page, data=TABLE):
    page.locator("input[type=file]").first.set_input_files(
        {"name": "mine.csv", "mimeType": "text/csv", "buffer": data}
    )
    page.get_by_role("button", name="Train on it").click()
    page.get_by_text("Test accuracy").wait_for()
    choose(page, "Export")


def model_on_show(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Model file").click()
    return load_model(started.value.path().read_bytes())


def title(page):
    settle(page)
    return page.locator("h1").inner_text()


def test_work_follows_its_tab_and_no_other(server, browser_page):
    page, requests = browser_page, []
    page.on("request", lambda request: requests.append(f"{request.url} {request.headers}"))
    page.goto(f"{server}/trainer?view=data&seed=3")
    upload_and_train(page)
    page.reload()
    assert title(page) == "Your table"
    expected = train(read_table(TABLE), seed=3).network.thetas
    assert np.array_equal(model_on_show(page).network.thetas, expected)

    key = page.evaluate("JSON.parse(Object.values(sessionStorage)[0]).key")
    page.get_by_role("button", name="Share").click()
    page.get_by_role("dialog").get_by_text("seed=3").wait_for()
    assert key not in f"{page.url} {page.content()} {page.context.cookies()} {requests}"
    other = page.context.new_page()
    other.goto(page.url)
    assert title(other) == "Breast cancer"
    other.close()
    with page.expect_popup() as opened:  # Like Duplicate, this copies the tab's storage.
        page.evaluate("open(location.href)")
    expect(opened.value.get_by_text("This copy of the tab starts afresh")).to_be_visible()
    assert title(opened.value) == "Breast cancer"
    opened.value.close()
    page.reload()
    assert title(page) == "Your table"

    page.goto(f"{server}/trainer?preset=underfitting")  # A teacher's link means the bundled data.
    assert title(page) == "Breast cancer"
    page.get_by_role("button", name="Back to my table").click()
    expect(page.locator("h1")).to_have_text("Your table")
    assert "seed=3" in page.url

    page.get_by_role("link", name="My work").click()
    page.get_by_role("button", name="Clear my work").click()
    page.get_by_role("button", name="Clear everything").click()
    expect(page.locator("h1")).to_have_text("Theta Lab")
    page.goto(f"{server}/work")
    expect(page.get_by_text("This tab holds no uploads")).to_be_visible()
    assert "mine.csv" not in page.content() and GONE not in page.content()


def test_only_a_first_visit_is_drawn_unasked_and_a_lost_cookie_loses_nothing(server, browser_page):
    page, sent = browser_page, []
    page.on("websocket", lambda socket: socket.on("framesent", lambda _: sent.append(socket.url)))
    page.goto(f"{server}/work")
    assert title(page) == "My work" and len(sent) == 1
    page.goto(f"{server}/trainer?view=data&seed=3")
    upload_and_train(page)
    page.context.clear_cookies()
    page.reload()
    expect(page.locator("h1")).to_have_text("Your table")
    assert GONE not in page.content() and "seed=3" in page.url


@contextmanager
def offline(page):
    """Chromium's own offline mode leaves an open socket alone."""
    page.context.set_offline(True)
    page.evaluate("sockets.forEach(socket => socket.close())")
    yield
    page.context.set_offline(False)


def test_work_outlasts_streamlits_visit_but_not_a_restart(browser_page, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    page, port, visits = browser_page, free_port(), []
    page.add_init_script("""
        window.sockets = []
        window.WebSocket = class extends WebSocket {
          constructor(...given) { super(...given); sockets.push(this) }
        }""")
    page.on("request", lambda r: r.method == "PUT" and visits.append(r.url.split("/")[-2]))
    command = [*THETALAB, "--no-browser", "--port", str(port)]
    with serving(command, port):
        page.goto(f"http://127.0.0.1:{port}/trainer?view=data")
        upload_and_train(page)
        before = model_on_show(page)
        with offline(page):
            page.wait_for_timeout(3000)
        page.wait_for_selector('[data-test-connection-state="CONNECTED"]')
        assert title(page) == "Your table"
        assert np.array_equal(model_on_show(page).network.thetas, before.network.thetas)
        rows = {"name": "new.csv", "mimeType": "text/csv", "buffer": TABLE}
        page.locator("input[type=file]").last.set_input_files(rows)
        page.get_by_text("Rows predicted").wait_for()
        assert len(set(visits)) == 2
    with serving(command, port):
        expect(page.get_by_text(GONE)).to_be_visible()  # Without a click.
        expect(page.get_by_text("The 2-16-1 network")).to_be_hidden()
        page.reload()
        page.get_by_role("button", name="OK", exact=True).click()
        expect(page.get_by_text(GONE)).to_be_hidden()
        page.reload()
        assert title(page) == "Breast cancer" and GONE not in page.content()


def test_a_guest_in_a_frame_over_plain_http_keeps_their_work_and_limit(browser, tmp_path):
    arguments = [*QUIET, "--host-resolver-rules=MAP *.example 127.0.0.1"]
    port = free_port()
    course = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    with (
        serving(course, port, cwd=tmp_path),
        dashboard("--proxy", "lab.school.example") as address,
        browser.browser_type.launch(executable_path=find_browser(), args=arguments) as running,
    ):
        source = f"http://lab.school.example:{urlsplit(address).port}/trainer?view=data"
        (tmp_path / "index.html").write_text(f'<iframe src="{source}" width=1250 height=700>')
        page = running.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"http://course.school.example:{port}")
        frame = page.frame_locator("iframe")
        notes = "".join(f"{n % 7},{n}{'x' * 20_000},{'ab'[n % 2]}\n" for n in range(400))
        (tmp_path / "wide.csv").write_text(f"u,note,kind\n{notes}")
        (tmp_path / "more").write_bytes(bytes(45 * MB))
        frame.locator("input[type=file]").set_input_files(tmp_path / "wide.csv")
        frame.get_by_text("400 rows").first.wait_for()
        page.reload()
        frame.get_by_text("400 rows").first.wait_for()
        frame.get_by_role("link", name="My work").click()
        frame.get_by_text("This tab's uploads").wait_for()
        settle(page.frames[1])
        with page.expect_response(lambda response: response.status == 413):
            frame.locator("input[type=file]").set_input_files(tmp_path / "more")
        expect(frame.get_by_test_id("stToast")).to_contain_text("remove some of these: wide.csv")


def test_a_link_that_leads_on_to_another_page_opens_it(server, browser_page):
    for path, heading in (("gates?lesson=xor", "Logic gates"), ("?lesson=rate", "Breast cancer")):
        browser_page.goto(f"{server}/{path}")
        expect(browser_page.locator("h1")).to_have_text(heading)

"""The real server: where it listens, whom it lets in, and the proxy recipe."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest
from harness import ROOT, THETALAB, dashboard, free_port, serving, settle
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from thetalab.commands.serve import host_name
from thetalab.server.addresses import network_addresses
from thetalab.server.frames import Pace

STREAMLIT_RUN = [THETALAB[0], "-m", "streamlit", "run", str(ROOT / "app.py")]


def listening(process):
    sockets = psutil.Process(process.pid).net_connections()
    return {entry.laddr.ip for entry in sockets if entry.status == "LISTEN"}


def opens(address, host, origin):
    """Whether the server at a loopback address accepts a session with these headers."""
    with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as link:
        try:
            with connect(f"ws://{host}/_stcore/stream", sock=link, origin=origin):
                return True
        except InvalidStatus:
            return False


@pytest.mark.parametrize(
    ("command", "address"),
    [
        ([*THETALAB, "--no-browser", "--port"], "127.0.0.1"),
        ([*STREAMLIT_RUN, "--server.headless=true", "--server.port"], "127.0.0.1"),
        ([*THETALAB, "--no-browser", "--classroom", "--port"], "0.0.0.0"),
    ],
    ids=["thetalab", "streamlit run", "classroom"],
)
def test_only_the_classroom_listens_beyond_loopback(command, address, tmp_path):
    port = free_port()
    with serving([*command, str(port)], port, cwd=tmp_path) as process:
        assert listening(process) == {address}


def test_the_classroom_prints_where_to_join():
    if not network_addresses():
        pytest.skip("this machine is on no network")
    port = free_port()
    command = [*THETALAB, "--no-browser", "--classroom", "--port", str(port)]
    with serving(command, port, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        join = f"{network_addresses()[0]}:{port}"
        assert process.stdout.readline() == f"Students join at http://{join}\n"
        assert opens(f"http://127.0.0.1:{port}", join, f"http://{join}")


def test_other_sites_cannot_open_a_session(server):
    host = urlsplit(server).netloc
    assert opens(server, host, server)
    assert not opens(server, host, "http://localhost:1")
    assert not opens(server, "lab.example", "http://other.example")
    assert opens(server, "lab.example", "http://lab.example")


def test_a_port_in_use_gets_one_line(run_cli, server):
    result = run_cli("--port", urlsplit(server).port)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and "Choose another with --port" in result.stderr


@pytest.fixture
def nginx(tmp_path):
    """`with nginx(site, port)` runs it, with those lines in its http block."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")

    def running(site, port):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; pid pid; events {{}} http {{ {scratch} {site} }}"
        )
        return serving([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], port)

    return running


def test_a_lab_works_in_an_iframe_under_community_clouds_path(server, browser_page, nginx):
    port = free_port()
    site = f"""access_log off; server {{
        listen 127.0.0.1:{port};
        location / {{
            default_type text/html;
            return 200 '<iframe width=1300 height=700 src="/~/+$request_uri"></iframe>';
        }}
        location /~/+/ {{
            proxy_pass {server}/;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection "upgrade";
        }}
    }}"""
    outer, app = (
        f"http://127.0.0.1:{port}/playground?data=xor",
        browser_page.frame_locator("iframe"),
    )
    with nginx(site, port):
        browser_page.goto(outer)
        app.get_by_role("button", name="Step", exact=True).click()
        app.get_by_role("img", name="at epoch 1;").wait_for()
        browser_page.frames[1].wait_for_url("**/*epoch=1")
        app.get_by_role("button", name="Share").click()
        assert app.get_by_role("dialog").get_by_text("data=xor").inner_text() == f"{outer}&epoch=1"


def test_the_proxy_recipe_keeps_each_visitor_on_one_copy_as_a_guest(browser, nginx, tmp_path):
    port, site = free_port(), (ROOT / "docs" / "nginx.conf").read_text()
    front = f"http://127.0.0.1:{port}"
    with ExitStack() as running:
        copy = running.enter_context(dashboard("--proxy", "127.0.0.1"))
        site = site.replace("127.0.0.1:8501", urlsplit(copy).netloc)
        plain = free_port()  # This copy has not been told of the proxy.
        command = [*STREAMLIT_RUN, "--server.headless=true", f"--server.port={plain}"]
        running.enter_context(serving(command, plain))
        site = site.replace("127.0.0.1:8502", f"127.0.0.1:{plain}")
        site = site.replace("listen 8080", f"listen 127.0.0.1:{port}")
        log = "log_format route '$thetalab_visitor $upstream_addr'; access_log routes route;"
        running.enter_context(nginx(log + site, port))

        page = running.enter_context(browser.new_context()).new_page()
        page.goto(f"{front}/trainer?view=data")
        settle(page)
        rows = "".join(f"{row % 7},{row % 3},{'ab'[row % 2]}\n" for row in range(60))
        file = {"name": "t.csv", "mimeType": "text/csv", "buffer": f"u,v,kind\n{rows}".encode()}
        page.locator("input[type=file]").first.set_input_files(file)
        page.get_by_text("60 rows").first.wait_for()
        page.reload()
        page.get_by_text("60 rows").first.wait_for()
        for _ in range(30):
            urlopen(f"{front}/_stcore/health").close()

        routes = {tuple(line.split()) for line in (tmp_path / "routes").read_text().splitlines()}
        assert len({visitor for visitor, _ in routes}) == len(routes) >= 30
        visitors = {copy: visitor for visitor, copy in routes}
        assert len(visitors) == 2
        for visitor in visitors.values():
            page.context.add_cookies([{"name": "thetalab", "value": visitor, "url": front}])
            page.goto(f"{front}/admri?view=train")
            page.get_by_text("Your teacher can add it").wait_for()


def test_a_class_gets_the_same_result_as_one_user(server, browser_page):
    def result(address):
        browser_page.goto(f"{address}/trainer?layers=5,3&seed=7")
        browser_page.get_by_text("Test accuracy").wait_for()
        settle(browser_page)
        return browser_page.get_by_test_id("stMetricValue").all_inner_texts()

    with dashboard("--proxy", "127.0.0.1") as classroom:
        assert result(classroom) == result(server)


def test_frames_slow_down_with_more_players_and_a_busier_server(monkeypatch):
    monkeypatch.setenv("THETALAB_GUESTS_ONLY", "1")

    def delay(players, took):
        pace = Pace()
        return [pace.delay(frame % players, took) for frame in range(200)][-1]

    assert delay(1, 0.01) == pytest.approx(1 / 60)
    assert delay(10, 0.01) == pytest.approx(0.1)
    assert delay(10, 0.05) == pytest.approx(0.5)
    assert delay(40, 0.5) == 1


def test_a_visitor_who_asked_for_one_frame_soon_has_no_share(monkeypatch):
    monkeypatch.setenv("THETALAB_GUESTS_ONLY", "1")
    pace = Pace()
    with monkeypatch.context() as clock:
        clock.setattr("time.monotonic", lambda: 0)
        assert [pace.delay(visitor, 0.05) for visitor in range(4)][-1] == pytest.approx(0.2)
        clock.setattr("time.monotonic", lambda: 0.5)
        assert pace.delay(0, 0.05) == pytest.approx(0.05)


def test_one_visitors_slow_frames_do_not_slow_anothers(monkeypatch):
    monkeypatch.setenv("THETALAB_GUESTS_ONLY", "1")
    pace = Pace()
    delays = [(pace.delay("seeking", 0.3), pace.delay("dragging", 0.004)) for _ in range(50)]
    assert delays[-1] == pytest.approx((0.6, 1 / 60))


@pytest.mark.parametrize("given", ["lab.example", "Lab.example:8080", "https://lab.example/labs/"])
def test_the_proxys_name_may_be_given_as_students_type_it(given):
    assert host_name(given) == "lab.example"


@pytest.mark.parametrize("options", [["--proxy", "http://"], ["--proxy", "a", "--classroom"]])
def test_a_proxy_needs_a_name_and_is_not_a_classroom(run_cli, options):
    result = run_cli("--port", "0", *options)
    assert result.returncode and "--proxy" in result.stderr.splitlines()[-1]


def test_a_visitor_who_starts_huge_runs_and_leaves_costs_nothing_afterwards(browser):
    rows = "".join(f"{row % 97},{row % 89},{row % 83},{'ab'[row % 2]}\n" for row in range(54_000))
    file = {"name": "t.csv", "mimeType": "text/csv", "buffer": f"u,v,w,kind\n{rows}".encode()}
    port = free_port()
    with serving([*THETALAB, "--no-browser", "--classroom", "--port", str(port)], port) as process:
        server, page = psutil.Process(process.pid), browser.new_page()
        layers = ",".join(["128"] * 8)
        page.goto(f"http://127.0.0.1:{port}/trainer?view=data&layers={layers}&batch=8&epochs=50000")
        settle(page)
        page.locator("input[type=file]").first.set_input_files(file)
        page.get_by_text("54,000 rows").first.wait_for()
        page.get_by_role("button", name="Train on it").click()
        for _ in range(4):
            page.get_by_role("button", name="Play").click()
            page.get_by_role("button", name="Pause").wait_for()
            page.get_by_role("button", name="Reset").click()
        page.get_by_role("button", name="Play").click()
        page.get_by_role("button", name="Pause").wait_for()
        page.close()
        # One report of this run takes many minutes, so only a run that stops leaves a quiet server.
        assert any(server.cpu_percent(1) < 10 for _ in range(30))

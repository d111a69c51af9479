"""`thetalab site` and the user's folder. Nothing here needs the network."""

import json
import os
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from thetalab.core.errors import InputError
from thetalab.website.folder import RECORD, write_site
from thetalab.website.in_browser import answer, share

FIRST = {"index.html": b"one", "app-1/a.js": b"a", "app-1/deep/b.js": b"b", "run/c": b"c"}
SECOND = {"index.html": b"two", "app-2/deep/a.js": b"A", "run/c": b"c"}


def contents(folder):
    """Of everything in it. A folder is None."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def test_a_new_version_replaces_the_old_one_and_keeps_the_users_files(tmp_path):
    (tmp_path / "CNAME").write_bytes(b"mine")
    write_site(tmp_path, FIRST)
    (tmp_path / "app-1/notes.txt").write_bytes(b"notes")
    (tmp_path / "app-1/a.js").write_bytes(b"edited")
    write_site(tmp_path, SECOND)
    found = contents(tmp_path)
    del found[RECORD]
    mine = {"CNAME": b"mine", "app-1/notes.txt": b"notes", "app-1/a.js": b"edited"}
    assert found == SECOND | mine | dict.fromkeys(["app-1", "app-2", "app-2/deep", "run"])


@pytest.mark.parametrize("name", ["index.html", RECORD, "app-2/deep/a.js", "app-2"])
@pytest.mark.parametrize("earlier_site", [False, True])
def test_it_replaces_no_file_that_the_user_wrote_or_edited(tmp_path, name, earlier_site):
    if earlier_site:
        write_site(tmp_path, FIRST)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(b"[1]")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="would overwrite"):
        write_site(tmp_path, SECOND)
    assert contents(tmp_path) == before


def test_it_touches_nothing_outside_the_folder(tmp_path):
    folder, outside = tmp_path / "site", tmp_path / "outside"
    for each in (folder, outside):
        each.mkdir()
    (outside / "c").write_bytes(b"c")
    (folder / "run").symlink_to(outside)
    names = ["../outside/c", str(outside / "c"), "run/c"]
    record = {"thetalab site": dict.fromkeys(names, sha256(b"c").hexdigest())}
    (folder / RECORD).write_text(json.dumps(record))
    with pytest.raises(InputError, match="would overwrite"):
        write_site(folder, SECOND)
    write_site(folder, {"index.html": b"one"})
    assert contents(outside) == {"c": b"c"}


@pytest.mark.parametrize("earlier_site", [False, True])
@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failure_at_any_step_leaves_the_folder_as_it_was(tmp_path, earlier_site, failure):
    folder, steps_left, failures = tmp_path / "site", 0, 0
    if earlier_site:
        write_site(folder, FIRST)
    before = contents(tmp_path)

    def failing(method):
        def step(*arguments):
            nonlocal steps_left
            steps_left -= 1
            if steps_left == 0:
                raise failure
            return method(*arguments)

        return step

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "write_bytes", "mkdir"):
            patch.setattr(Path, name, failing(getattr(Path, name)))
        while True:
            steps_left = failures = failures + 1
            try:
                write_site(folder, SECOND)
                break
            except failure:
                assert contents(tmp_path) == before
    assert failures > 2 * len(SECOND)
    assert contents(folder).items() >= SECOND.items()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for npm is a shell script")
@pytest.mark.parametrize(
    ("npm", "cause"),
    [
        (None, "needs npm"),
        ("echo 'npm error code ENOTFOUND' >&2; echo 'npm error more' >&2; exit 1", "ENOTFOUND"),
        ("echo other bytes > pyodide.tgz", "pyodide 314.0.8 does not have the expected checksum"),
    ],
)
def test_a_failed_download_is_one_line_and_writes_nothing(run_cli, tmp_path, npm, cause):
    if npm:
        (tmp_path / "npm").write_text(f"#!/bin/sh\n{npm}\n")
        (tmp_path / "npm").chmod(0o755)
    environment = os.environ | {"PATH": str(tmp_path), "PIP_NO_INDEX": "1"}
    result = run_cli("site", tmp_path / "site", env=environment)
    assert result.returncode == 1
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "would overwrite"), ("index.html", "give a folder"), ("a/b", "exists")],
)
def test_a_bad_folder_is_refused_before_any_download(run_cli, tmp_path, name, cause):
    (tmp_path / "index.html").write_text("mine")
    result = run_cli("site", tmp_path / name, env=os.environ | {"PATH": ""})
    assert result.returncode == 1 and cause in result.stderr


def shared(address, **request):
    return json.loads(share("playground", json.dumps({"address": address, **request})))


def test_share_gives_the_link_with_its_hidden_controls(tmp_path, monkeypatch):
    (course := tmp_path / "course.json").write_text("[[], []]")  # Only a built site has one.
    monkeypatch.setattr("thetalab.website.in_browser.COURSE", course)
    answer("playground", "{}")
    page = "https://example.org/course/playground.html"
    address = f"{page}?layers=3,2&present=1&hide=noise#top"
    assert shared(address)["link"] == f"{page}?layers=3,2&hide=noise"
    assert shared(address, hide=["rate", "seed"])["link"] == f"{page}?layers=3,2&hide=rate,seed"
    assert shared(address, hide=[])["link"] == f"{page}?layers=3,2"
    assert shared(address)["labels"]["rate"] == "Learning rate"
    assert shared(address)["code"].startswith("data:image/svg+xml")
    assert shared(f"{page}?own={'a' * 4000}")["code"] is None


def test_share_leaves_out_the_senders_own_progress():
    page = "https://example.org/gates.html"
    assert shared(f"{page}?gate=or&built=and,nor&draft=xor,1,2,3")["link"] == f"{page}?gate=or"


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:80", "0.0.0.0:8000"])
def test_a_local_link_is_called_so_and_has_no_qr_code(host):
    shown = shared(f"http://{host}/playground.html")
    assert shown["local"] and shown["code"] is None

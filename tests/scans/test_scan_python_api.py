import json
import re

import pytest
from harness import ROOT
from made_up_slices import made_up_slices
from scan_files import saved

from thetalab import core


@pytest.mark.parametrize("model", ["calibrated", "classic"])
def test_classify_gives_the_commands_rows(run_cli, tmp_path, model):
    (tmp_path / "slice.png").write_bytes(saved(made_up_slices(1)[0]))
    (tmp_path / "torn.png").write_bytes(b"not a picture")
    rows = core.classify(tmp_path, model=model)
    assert [row["status"] for row in rows] == ["classified", "unreadable"]
    printed = run_cli("classify", tmp_path, "--model", model, "--json").stdout
    # The command keeps BLAS to one thread, which sums in another order.
    close = json.loads(printed, parse_float=lambda text: pytest.approx(float(text), abs=1e-5))
    assert json.loads(json.dumps(rows)) == close


@pytest.mark.parametrize(("path", "message"), [("gone.png", "no such file"), (["a"], "paths")])
def test_classify_names_what_is_wrong_with_a_path(path, message):
    with pytest.raises(core.InputError, match=message):
        core.classify(path)


def test_the_documented_example_classifies_a_slice(tmp_path, monkeypatch, capsys):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text("utf-8"), re.S
    )
    [example] = [block for block in blocks if "core.classify(path)" in block]
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "slice.png").write_bytes(saved(made_up_slices(1)[0]))
    monkeypatch.chdir(tmp_path)
    exec(example, {"core": core})
    assert capsys.readouterr().out.startswith("slice.png classified")

import csv
import json

import numpy as np
import pytest
from onnxruntime import InferenceSession
from picture_files import colour_files, encoded, scene, written, zipped
from PIL import Image

from thetalab import core

QUICK = ("--conv", "4", "--layers", "16", "--epochs", "25", "--no-augment")


@pytest.fixture(scope="module")
def trained(run_cli, tmp_path_factory):
    files = {f"pets/train/{name}": data for name, data in colour_files(30).items()}
    files |= {
        "pets/test/red/torn.png": b"\x89PNG",
        "pets/test/red/0.png": files["pets/train/red/0.png"],
    }
    folder = written(tmp_path_factory.mktemp("pictures"), {"set.zip": zipped(files)})
    options = (*QUICK, "--folds", 2, "--out", "model.npz", "--json")
    done = run_cli("train-pictures", "set.zip", *options, cwd=folder)
    assert "Left out set.zip/pets/test/red/torn.png" in done.stderr
    return folder, json.loads(done.stdout)


def test_the_command_reports_what_python_and_the_model_file_do(trained):
    folder, report = trained
    assert (report["pictures"], report["groups"], report["classes"]) == (61, 60, ["blue", "red"])
    assert min(report["test_accuracy"], report["cv_accuracy"]) > 0.8
    assert np.trace(report["confusion"]) / report["test_pictures"] == report["test_accuracy"]
    model = core.load_model(folder / "model.npz")
    assert model.record["interval"] == report["test_interval"]
    run = core.train_pictures(folder / "set.zip", **report["recipe"])
    np.testing.assert_allclose(run.network.thetas, model.network.thetas, atol=1e-3)


def test_stray_files_do_not_hide_a_class_that_could_not_be_read(run_cli, tmp_path):
    strays = {f"blue/{number}/clip.mp4": b"film" for number in range(6)}
    written(tmp_path, colour_files(3) | strays | {f"white/{n}.raw": b"raw" for n in range(4)})
    told = run_cli("train-pictures", ".", "--epochs", 1, cwd=tmp_path).stderr
    lines = [line for line in told.splitlines() if line.startswith("Left out")]
    assert lines[0].startswith("Left out white/0.raw and 3 beside it: ")
    assert lines[5] == "Left out 2 more, which --json lists."


def test_conv_0_is_a_dense_network(run_cli):
    printed = run_cli("train-pictures", "digits", "--conv", 0, "--epochs", 1).stdout
    assert f"{785 * 64 + 65 * 10:,} thetas" in printed
    assert "Test accuracy on 1,000 pictures" in printed


def test_classify_answers_each_file_in_the_order_given(trained, run_cli, tmp_path):
    files = {
        "red.jpg": encoded(scene("red", 1, (300, 200)), "JPEG"),
        "torn.png": b"\x89PNG",
        "blank.png": encoded(Image.new("L", (9, 9))),
        "=blue.png": encoded(scene("blue", 2)),
        "stripes.png": encoded(np.tile(np.uint8([0, 0, 255, 255]), (32, 8))),
    }
    command = ("classify", *files, "--model", trained[0] / "model.npz")
    rows = json.loads(run_cli(*command, "--json", cwd=written(tmp_path, files)).stdout)
    assert [row["file"] for row in rows] == list(files)
    assert [row["status"] for row in rows[:3]] == ["classified", "unreadable", "refused"]
    assert [row["label"] for row in rows[:4]] == ["red", None, None, "blue"]
    assert [row["unfamiliar"] for row in rows] == [False, None, None, False, True]
    table = list(csv.DictReader(run_cli(*command, "--csv", cwd=tmp_path).stdout.splitlines()))
    assert float(table[0]["p(red)"]) == pytest.approx(rows[0]["probabilities"]["red"], abs=1e-5)
    assert table[3]["file"] == "'=blue.png"
    assert "unlike anything" in run_cli(*command, cwd=tmp_path).stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train-pictures gone", "no such file"),
        ("train-pictures set.zip --out set.zip", "overwrite an input"),
        ("train-pictures set.zip --folds 1", "between 2 and 60"),
        ("train-pictures set.zip --size 500", "from 16 to 64"),
        ("train-pictures digits --conv 4,4,4,4", "room for only 3"),
        ("export-pictures model.npz model.py", "end in .onnx"),
        ("predict-table model.npz set.zip", "only be used on pictures"),
    ],
)
def test_a_slip_gives_one_line(trained, run_cli, arguments, message):
    done = run_cli(*arguments.split(), cwd=trained[0])
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_both_commands_export_onnx_that_answers_like_the_model(trained, run_cli):
    folder, picture = trained[0], np.asarray(scene("red", 5))
    run_cli("export-pictures", "model.npz", "exported.onnx", cwd=folder)
    run_cli("train-pictures", "set.zip", *QUICK, "--out", "trained.onnx", cwd=folder)
    [row] = core.classify(picture, model=folder / "model.npz")
    for name in ("exported.onnx", "trained.onnx"):
        [[answer]] = InferenceSession(folder / name).run(None, {"pictures": picture[None]})
        np.testing.assert_allclose(answer, list(row["probabilities"].values()), atol=0.01)

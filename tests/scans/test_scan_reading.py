"""Files, folders and zips: what is read, what is skipped, and what is refused at a limit."""

import gzip
import json
import pickle
import struct
import zipfile
import zlib
from argparse import Namespace

import nibabel
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from made_up_slices import made_up_slices
from PIL import Image, ImageOps
from scan_files import dicom, nifti, phantom, read, saved, zipped

from thetalab.commands.classify import classify
from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.limits import GUEST, GUESTS_ONLY_VARIABLE
from thetalab.core.reading.listing import MemoryFile
from thetalab.core.scans.labels import CLASSES, UNLABELLED, label_from_path
from thetalab.core.scans.loading import read_scans

GOOD = saved(phantom())
LEVELS = np.asarray(phantom().resize((50, 50)))
SAMPLES = {
    **{kind: saved(phantom(), kind) for kind in ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP")},
    "zip": zipped({"a/scan.png": GOOD}),
    "dcm": dicom(LEVELS[::-1, ::-1]),
    "nii.gz": nifti(np.dstack([LEVELS.T] * 3)),
    "nii": zlib.decompress(nifti(np.dstack([LEVELS.T] * 3)), 31),
    "mgz": gzip.compress(nibabel.MGHImage(np.dstack([LEVELS.T] * 3), np.eye(4)).to_bytes()),
    "pickle": pickle.dumps(pd.DataFrame({"X": [LEVELS.ravel()], "y": ["1"]})),
}


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("NonDemented", "non-demented"),
        ("Non_Demented", "non-demented"),
        ("No Impairment", "non-demented"),
        ("Very_Mild_Demented", "very mild"),
        ("very mild dementia", "very mild"),
        ("2-MILD", "mild"),
        ("MildDemented/person 7", "mild"),
        ("ModerateDemented.zip", "moderate"),
    ],
)
def test_usual_spellings_of_a_class(folder, name):
    assert CLASSES[label_from_path(f"set/train/{folder}/1.jpg")] == name


@pytest.mark.parametrize("path", ["mild.jpg", "Demented/1.jpg", "mild or moderate/1.jpg"])
def test_no_label_is_guessed(path):
    assert label_from_path(path) == UNLABELLED


def test_folder_zip_and_uploads_agree(tmp_path):
    files = {"Mild/a.PNG": GOOD, "Non/b.JpEg": saved(phantom().rotate(180), "JPEG")}
    clutter = dict.fromkeys(["__MACOSX/Mild/._a.PNG", "Non/.DS_Store", "Non/Thumbs.db"], b"junk")
    for name, data in (files | clutter).items():
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "set" / name).write_bytes(data)
    (tmp_path / "set.ZIP").write_bytes(zipped(files | clutter))
    uploaded = read(*(files | clutter).items())
    for source in ("set", "set.ZIP"):
        scans = finish(read_scans([tmp_path / source]))
        assert (scans.labels.tolist(), scans.problems) == ([2, 0], [])
        np.testing.assert_array_equal(scans.aligned, uploaded.aligned)


@pytest.mark.parametrize(
    "stored", ["Müller.png".encode(), "Mu\u0308ller.png".encode(), "Müller.png".encode("cp437")]
)
def test_a_zips_names_are_read_without_the_flag_for_utf_8(stored):
    blank = "x" * len(stored)
    archive = zipped({blank: GOOD}).replace(blank.encode(), stored)
    assert read(("a.zip", archive)).names == ["a.zip/Müller.png"]


def test_the_command_expands_wildcards_that_the_shell_left(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("b[1].png", "b[1]a.png", "b1.png"):
        (tmp_path / name).write_bytes(GOOD)
    classify(Namespace(paths=["b[1]*.png", "*.dcm"], model="classic", thetas=None, json=True))
    rows = json.loads(capsys.readouterr().out)
    assert [row["file"] for row in rows] == ["b[1].png", "b[1]a.png", "*.dcm"]


def test_other_folder_names_become_classes():
    scans = read(("tumour/a.png", GOOD), ("normal/b.png", GOOD)).labelled()
    assert [scans.classes[label] for label in scans.labels] == ["tumour", "normal"]
    with pytest.raises(InputError, match="no labels"):
        read(GOOD, GOOD).labelled()


def test_a_broken_file_is_one_problem_in_its_place():
    scans = read(GOOD, ("cut.png", GOOD[:500]), ("empty.jpg", b""), GOOD)
    assert len(scans) == 2
    assert [(name, position) for name, _, position in scans.problems] == [
        ("cut.png", 1),
        ("empty.jpg", 1),
    ]


def test_plain_is_the_whole_picture_under_a_lanczos_filter():
    wider = ImageOps.expand(phantom(), (0, 0, 90, 10))
    expected = wider.resize((50, 50), Image.Resampling.LANCZOS)
    np.testing.assert_array_equal(read(saved(wider)).plain[0], expected)


def test_a_photos_previews_are_not_pages():
    photo = saved(phantom(), "MPO", save_all=True, append_images=[phantom()])
    assert read(("photo.jpg", photo)).names == ["photo.jpg"]


def test_a_stack_that_breaks_off_leaves_none_of_its_pages():
    stack = saved(phantom(), "TIFF", save_all=True, append_images=[phantom()] * 39)
    scans = read(("a", GOOD), ("cut", stack[:-9000]), ("whole", stack), ("b", GOOD))
    assert scans.names == ["a", *(f"whole#page {page}" for page in range(1, 41)), "b"]
    assert [(name, position) for name, _, position in scans.problems] == [("cut", 1)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: zipped({f"{number}.png": GOOD for number in range(100)}),
        lambda: zipped({f"{number}.png": b"?" for number in range(100)}),
        lambda: nifti(np.dstack([LEVELS.T] * 100)),
        lambda: saved(phantom(), "TIFF", save_all=True, append_images=[phantom()] * 99),
        lambda: pickle.dumps(pd.DataFrame({"X": [LEVELS.ravel()] * 100})),
        lambda: pickle.dumps([None] * 20_000),
    ],
    ids=["zip", "broken files", "volume", "pages", "data set", "long pickle"],
)
def test_one_large_file_is_read_in_many_steps(make):
    assert len(list(read_scans([MemoryFile("large", make())]))) >= 20


def test_scans_past_the_limit_are_named_and_the_rest_kept(monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    monkeypatch.setattr("thetalab.core.limits.GUEST", GUEST._replace(zip_files=3))
    scans = read(GOOD, pickle.dumps(pd.DataFrame({"X": [LEVELS.ravel()] * 5})), GOOD)
    assert len(scans) == 3
    assert [problem.reason for problem in scans.problems] == ["The limit is 3 scans at a time."] * 2


def test_a_file_gives_the_same_rows_whatever_shares_its_batch():
    blank, turned = Image.new("L", phantom().size), phantom().rotate(180)
    volume = nifti(np.dstack([np.asarray(phantom()).T] * 70))
    files = [saved(turned), saved(blank), volume, volume, b"broken", GOOD, saved(phantom())] * 2
    together, alone = read(*files), [read(file) for file in files]
    assert np.array_equal(together.aligned, np.concatenate([one.aligned for one in alone]))
    assert together.steps == [steps for one in alone for steps in one.steps]
    assert together.refusals == [reason for one in alone for reason in one.refusals]
    before = sum(map(len, alone[:4]))
    assert [p.position for p in together.problems] == [before, before + len(together) // 2]


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_content_decides_not_the_ending(kind):
    plain = read(("scan.txt", SAMPLES[kind])).plain[0]
    assert np.corrcoef(plain.ravel(), LEVELS.ravel())[0, 1] > 0.99


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", SAMPLES)
@given(st.floats(0, 1), st.dictionaries(st.integers(-200, 500), st.integers(0, 255), max_size=4))
@example(1.0, {})
def test_damage_costs_at_most_the_damaged_file(kind, kept, changes):
    data = bytearray(SAMPLES[kind])
    for place, value in changes.items():
        data[place % len(data)] = value
    for content in (data, data[: int(kept * len(data))]):
        scans = read((f"scan.{kind}", bytes(content)), ("good.png", GOOD))
        assert scans.names[-1] == "good.png" and scans.accepted[-1]
        assert len(scans) > 1 or (scans.problems and content != SAMPLES[kind])
        assert all("\n" not in problem.reason for problem in scans.problems)


@given(st.integers(1, 1500), st.integers(1, 30), st.booleans(), st.integers(0, 99))
def test_any_shape_of_picture_is_refused_not_fatal(long, short, turned, seed):
    pixels = np.random.default_rng(seed).integers(256, size=(long, short), dtype=np.uint8)
    pixels[pixels < seed * 2.6] = 0
    scans = read(saved(Image.fromarray(pixels.T if turned else pixels)), GOOD)
    assert scans.accepted.tolist() == [False, True]


@given(st.tuples(*[st.integers(0, 300)] * 4), st.integers(0, 3), st.sampled_from([0, 90, 255]))
def test_a_slice_is_found_in_any_margin_and_any_turn(margins, turns, shade):
    image = made_up_slices(1)[0]
    moved = ImageOps.expand(image.rotate(90 * turns, expand=True), margins, shade)
    scans = read(saved(image, "BMP"), saved(moved, "BMP"))
    assert scans.accepted.all()
    assert np.corrcoef(scans.aligned.reshape(2, -1))[0, 1] > 0.98


def png_claiming(side):
    header = b"IHDR" + struct.pack(">II", side, side) + GOOD[24:29]
    return GOOD[:12] + header + struct.pack(">I", zlib.crc32(header)) + GOOD[33:]


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: png_claiming(5001), "25 megapixels"),
        (lambda: png_claiming(100_000), "25 megapixels"),
        (lambda: dicom(LEVELS, Rows=6000, Columns=6000), "25 megapixels"),
        (lambda: SAMPLES["nii"][:42] + b"\0\x10" * 3 + SAMPLES["nii"][48:], "25 megapixels"),
        (lambda: saved(Image.new("L", (70_000, 1))), "65,535"),
        (lambda: bytes(51 * 2**20), "50 MB"),
        (lambda: zipped({f"{i}.png": b"" for i in range(10_001)}), "10,000"),
        (lambda: zipped({f"{i}.png": bytes(2**20) for i in range(201)}), "200 MB"),
        (lambda: zipped({"a.png": GOOD}, zipfile.ZIP_BZIP2), "compression"),
    ],
)
def test_classroom_limits_are_named(monkeypatch, make, limit):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    scans = read(make(), GOOD)
    assert len(scans) == 1
    assert [limit in problem.reason for problem in scans.problems] == [True]

"""`thetalab grade` on a folder as a learning platform exports it."""

import csv
import io
import json
import zipfile
from pathlib import Path
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab_visit import LabVisit

from thetalab.core.errors import InputError
from thetalab.core.hand_in import checksum, hand_in_name, seed_for, write_hand_in
from thetalab.core.jobs import finish
from thetalab.course import find_lesson
from thetalab.grading.folder import MOST_BYTES, FoundFile
from thetalab.grading.gradebook import gradebook
from thetalab.grading.marking import Marker
from thetalab.labs.playground import Playground

HERE = Path(__file__).parent
LESSON_FILE = HERE / "small-networks.md"
LESSON = find_lesson(LESSON_FILE)
(GOAL,), (CHOICE, NUMBER, SENTENCE) = LESSON.goals, LESSON.questions
RIGHT = {CHOICE.key: "Squares", NUMBER.key: "2"}
WORDS = "A circle is a straight line in the squares of the inputs."


def hand_in(student, answers=RIGHT, epoch=100, run_of=None, lesson=LESSON):
    opening = lesson.opening(lesson.steps[0], run_of or student)
    link = urlencode(opening | {"features": "x1sq,x2sq", "layers": 0, "epoch": epoch})
    attempts = {GOAL.key: LabVisit(Playground, link).lab.snapshot().attempt()}
    return write_hand_in(lesson.name, lesson.fingerprint, student, answers, attempts)


def signed_again(data, **changes):
    content = {key: value for key, value in json.loads(data).items() if key != "checksum"} | changes
    return json.dumps(content | {"checksum": checksum(content)}).encode()


def marked(*files, lesson=LESSON, anyway=False):
    found = [FoundFile(f"{number}.hand-in.json", data) for number, data in enumerate(files)]
    marks = finish(Marker(lesson, None, 30, anyway).mark_all(found))
    return sorted(marks, key=lambda mark: mark.file)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def changed_lesson(folder, old, new):
    text = LESSON_FILE.read_text("utf-8")
    assert old in text
    (folder / LESSON_FILE.name).write_text(text.replace(old, new), "utf-8")
    return find_lesson(folder / LESSON_FILE.name)


@pytest.mark.parametrize("as_zip", [False, True])
def test_each_file_of_an_export_is_one_row(run_cli, tmp_path, as_zip):
    ann, bo = hand_in("Ann Lee"), hand_in("Bo")
    cases = {
        "Ann Lee_101_assignsubmission_file_/work.json": (ann, "doubled", None),
        "Ann Lee_101_assignsubmission_file_/work (1).json": (ann, "marked", 4),
        "ann_early.json": (hand_in("ann  LEE", {}), "doubled", None),
        "bo_LATE_7.txt": (bo.decode().replace("\n", "\r\n").encode("utf-16"), "marked", 4),
        "Çağla": (hand_in("Çağla", {CHOICE.key: "Noise", NUMBER.key: "2,0"}, 0), "marked", 1),
        "renamed.json": (bo.replace(b'"Bo"', b'"Di"'), "edited", None),
        "borrowed.json": (signed_again(bo, student="Ed", points=99), "marked", 2),
        "cut.json": (bo[:200], "broken", None),
        "empty.hand-in.json": (b"", "broken", None),
        "deep.json": (b"[" * 100_000, "broken", None),
        "huge.json": (bo + b" " * MOST_BYTES, "too large", None),
        "future.json": (signed_again(bo, version=2), "broken", None),
        "other.json": (write_hand_in("xor", "0", "Flo", {"Why?!": "x"}, {}), "wrong lesson", None),
        "older.json": (signed_again(bo, student="Gus", fingerprint="0"), "changed lesson", None),
        "packed.7z": (b"7z\xbc\xaf", "broken", None),
        "torn.zip": (zipped({"a.json": bo})[:-30], "broken", None),
    }
    strays = {"essay.pdf": b"%PDF", "index.json": b"{}", "__MACOSX/._work.json": b"\0\5"}
    files = {name: case[0] for name, case in cases.items()} | strays
    files["hal.zip"], cases["hal.zip/a.json"] = zipped({"a.json": hand_in("Hal")}), (0, "marked", 4)
    for name, data in ({"all.zip": zipped(files)} if as_zip else files).items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    done = run_cli("grade", LESSON_FILE, "in/all.zip" if as_zip else "in", "--json", cwd=tmp_path)
    rows = {row["file"].removeprefix("all.zip/"): row for row in json.loads(done.stdout)}
    assert {name: (row["status"], row["points"]) for name, row in rows.items()} == {
        name: case[1:] for name, case in cases.items()
    }
    assert all(
        row["out_of"] == 4 and (row["points"] == 4 or row["reasons"]) for row in rows.values()
    )
    assert "another student" in " ".join(rows["borrowed.json"]["reasons"])
    assert rows["renamed.json"]["student"] == "Di" and "essay.pdf, " in done.stderr
    with open(tmp_path / "small-networks-gradebook.csv", encoding="utf-8-sig", newline="") as file:
        book = {row["file"].removeprefix("all.zip/"): row for row in csv.DictReader(file)}
    assert book.keys() == rows.keys()
    assert [book["Çağla"][key] for key in ("student", "points", CHOICE.key)] == [
        "Çağla",
        "1",
        "Noise",
    ]


def test_runs_that_are_shared_between_cores_go_back_to_their_students(run_cli, tmp_path):
    rows = [f"{at % 7},{at % 11},{at % 7 + at % 11}" for at in range(77)]
    (tmp_path / "own.csv").write_text("\n".join(["a,b,sum", *rows]))
    (file := tmp_path / "sums.md").write_text(
        "# Sums\n- table: own.csv\n## Fit\n- page: trainer\n- settings: target=sum, task=number\n"
        "### Goal: Fit\n- when: epochs > 4 and inputs = 2\n"
    )
    lesson, epochs = find_lesson(file), [9, 1, 8, 2, 9, 3, 7, 4, 6, 5, 1]
    for number, epoch in enumerate(epochs):
        run = {"link": f"target=3&task=number&epoch={epoch}", "thetas": ""}
        data = write_hand_in("sums", lesson.fingerprint, f"S{number:02}", {}, {"Fit": run})
        (tmp_path / f"{number}.json").write_bytes(data)
    marks = json.loads(run_cli("grade", file, ".", "--json", cwd=tmp_path).stdout)
    assert [mark["points"] for mark in marks] == [epoch > 4 for epoch in epochs]


def test_a_gradebook_replaces_nothing(run_cli, tmp_path):
    (own := tmp_path / "small-networks-gradebook.csv").write_text("my marks")
    sample = HERE / "version_1.hand-in.json"
    refused = run_cli("grade", LESSON_FILE, sample, "--out", own)
    assert refused.returncode and "exists" in refused.stderr
    done = run_cli("grade", LESSON_FILE, sample, cwd=tmp_path)
    assert done.stdout == "Wrote small-networks-gradebook-2.csv: 1 marked.\n"
    assert own.read_text() == "my marks"


@pytest.mark.parametrize(("folder", "cause"), [(".", "no hand-in"), ("absent", "no folder")])
def test_nothing_to_mark_is_one_line(run_cli, tmp_path, folder, cause):
    done = run_cli("grade", "xor", folder, cwd=tmp_path)
    assert done.returncode and cause in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_hand_in_of_version_1_keeps_its_marks():
    (mark,) = marked((HERE / "version_1.hand-in.json").read_bytes())
    assert (mark.student, mark.status, mark.points, mark.reasons) == ("Zoë Ng", "marked", 4, [])
    assert mark.answers[SENTENCE.key] == WORDS


def test_the_same_words_under_two_names_are_pointed_out():
    own = {
        name: RIGHT | {SENTENCE.key: WORDS + end}
        for name, end in zip("abc", ["", " ", "!"], strict=True)
    }
    first, second, third = marked(*(hand_in(name, answers) for name, answers in own.items()))
    assert (first.status, second.status, third.status) == ("check", "check", "marked")
    assert first.points == 4 and first.reasons == ["The same written answers as b."]
    short = [hand_in(name, RIGHT | {SENTENCE.key: "No idea."}) for name in "ab"]
    assert {mark.status for mark in marked(*short)} == {"marked"}
    assert {mark.status for mark in marked(short[0], signed_again(short[0], student="b"))} == {
        "check"
    }


@pytest.mark.parametrize(
    ("old", "new", "points"),
    [("Press", "Now press", 4), ("answer: 2", "answer: 3", 3), ("points: 2", "points: 5", 7)],
)
def test_a_teacher_can_mend_the_text_the_key_and_the_points(tmp_path, old, new, points):
    (mark,) = marked(hand_in("Ann"), lesson=changed_lesson(tmp_path, old, new))
    assert (mark.status, mark.points) == ("marked", points)


def test_a_changed_goal_is_marked_only_when_asked(tmp_path):
    lesson = changed_lesson(tmp_path, "is under 0.2", "is under 0.00001")
    assert marked(hand_in("Ann"), lesson=lesson)[0].status == "changed lesson"
    (mark,) = marked(hand_in("Ann"), lesson=lesson, anyway=True)
    assert (mark.status, mark.points) == ("check", 2)


@pytest.mark.parametrize("text", ["=1+1", " @A1", "a;=1+1", 'a;"=1+1"', "a\n=1+1", "4-2", "007"])
def test_a_spreadsheet_neither_runs_nor_rewrites_an_answer(text):
    book = gradebook(LESSON, marked(hand_in("Ann", {SENTENCE.key: text})))
    assert book.startswith(b"\xef\xbb\xbf")
    for delimiter in ",;":
        rows = csv.reader(io.StringIO(book.decode("utf-8-sig")), delimiter=delimiter)
        cells = [cell for row in rows for cell in row]
        assert text not in cells and not [cell for cell in cells if cell.startswith(("=", "@"))]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from([GOAL.key, NUMBER.key]), inner),
    max_leaves=4,
)


@given(st.sampled_from(["version", "lesson", "student", "answers", "attempts"]), JSON)
def test_nonsense_in_any_part_is_a_row_with_a_cause(key, value):
    marks = marked(signed_again((HERE / "version_1.hand-in.json").read_bytes(), **{key: value}))
    assert len(marks) == 1 and "fault" not in "".join(marks[0].reasons)
    assert gradebook(LESSON, marks)


@given(st.text(st.characters(), max_size=20), st.text(st.characters(), max_size=50))
def test_whatever_a_student_types_comes_back(name, answer):
    data = write_hand_in(
        LESSON.name, LESSON.fingerprint, f"A {name[:5]}", {SENTENCE.key: answer}, {}
    )
    (mark,) = marked(data)
    assert mark.status == "marked" and seed_for(mark.student) == seed_for(f"A {name[:5]}")
    assert mark.answers == {SENTENCE.key: answer.encode(errors="replace").decode()}
    assert Path(file := hand_in_name("xor", name)).name == file and len(file.encode()) < 256


def test_a_name_gives_one_seed_however_it_is_typed():
    spellings = ["Zoë  Ng", " zoe\u0308 ng", "ZOË\u00a0NG\u200b"]
    assert {seed_for(name) for name in spellings} == {1237}
    assert seed_for("Zoe Ng") != 1237
    with pytest.raises(InputError, match="your name"):
        write_hand_in("xor", "0", " \u200b", {}, {})

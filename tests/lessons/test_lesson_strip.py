"""The strip and a lab together, driven by messages as the static site drives them."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from lab_visit import LabVisit

from thetalab.core.errors import InputError
from thetalab.core.hand_in import seed_for
from thetalab.core.lessons.course import Course
from thetalab.course import find_lesson, read_course
from thetalab.labs.gates import Gates
from thetalab.labs.lessons.guide import Guide
from thetalab.labs.lessons.strip import Strip
from thetalab.labs.playground import Playground
from thetalab.labs.settings import Settings

HOMEWORK = """\
# Homework
- seed: name

## Fit
- page: playground
- settings: data=blobs, layers=0, seed=5
- hide: rate

### Goal: Fit
- when: test cost < 0.1 and epochs > 20

### Question: Why?

## Build
- page: gates
- settings: view=challenge, gate=or

### Goal: Build
- when: rows right = 4
"""


class Student:
    def __init__(self, course=None, progress=None):
        links = {page: Settings() for page in ("gates", "playground")}
        self.guide = Guide(course or read_course(), links)
        self.labs = {
            "gates": LabVisit(lambda: Gates(links["gates"])),
            "playground": LabVisit(lambda: Playground(links["playground"])),
        }
        if progress:
            self.guide.load(progress)
        self.strip = LabVisit(lambda: Strip(self.guide), "page=gates")

    def open(self, page, query=""):
        self.strip.send(link=urlencode({"page": page, "query": query}))
        if self.strip.link["page"] != page:
            return self.open(**self.strip.link)
        self.page, self.lab = page, self.labs[page]
        self.lab.send(link=self.strip.link.get("query", "")).wait()
        self.strip.send()
        return self

    def press(self, *commands):
        for command in commands:
            before = self.strip.link
            if self.strip.send(command).link != before:
                self.open(**self.strip.link)
        return self

    def answer(self, text):
        (question,) = [p for p in self.strip.panels() if p.get("name", "").startswith("answer")]
        self.strip.frame = self.strip.lab.frame(
            json.dumps({"commands": [[question["name"], text]]})
        )
        return self

    def play(self):
        self.lab.send("play")
        while self.lab.lab.run.player.timeline.epoch < 1500:
            self.lab.send()
        return self

    title = property(lambda self: self.strip.frame["panels"].get("title"))
    goals = property(lambda self: self.strip.send().panels(kind="goal"))
    met = property(lambda self: [goal["met"] for goal in self.goals])


@pytest.fixture
def homework(tmp_path):
    (tmp_path / "homework.md").write_text(HOMEWORK)
    return read_course(tmp_path)


def named(course, name="Ada L"):
    return Student(course).open("gates", "lesson=homework").press(f"name={name}", "Start")


def test_the_answer_waits_for_a_prediction_and_a_finished_lesson_starts_afresh():
    student = Student().open("gates", "lesson=neuron")
    assert student.press("Continue").title == "Predict"
    student.answer("NAND").press("Continue").lab.do("t0=-1")
    assert "You predicted" not in str(student.strip.frame)
    assert "“OR”. You predicted “NAND”" in str(student.press("Continue").strip.frame)
    assert student.lab.readouts["These thetas compute"] == "OR"

    student.open("playground", "").open("gates", urlencode(find_lesson("neuron").link))
    assert student.title == "Predict" and student.lab.readouts["These thetas compute"] == "AND"
    assert student.strip.panels(kind="segments")[0]["value"] == ""


def test_an_unfinished_lesson_goes_on_where_it_was_left():
    student = Student().open("gates", "lesson=neuron").answer("OR").press("Continue")
    student.lab.do("t0=-2.5")
    student.press("Leave").open("gates", urlencode(find_lesson("neuron").link))
    assert (student.title, student.lab.link["t0"]) == ("Try it", "-2.5")
    assert "t0" not in student.press("Reset page").lab.link


def test_a_link_with_settings_of_its_own_keeps_them():
    student = Student().open("gates", "lesson=xor&gate=xnor&present=1")
    assert student.title == "Predict"
    assert student.lab.link == {"lesson": "xor", "at": "1", "gate": "xnor", "present": "1"}
    assert student.open("gates", "lesson=gone&at=2&gate=or").lab.link == {"gate": "or"}


def test_a_goal_that_is_passed_through_in_a_drag_ticks_and_keeps_that_moment():
    student = Student().open("gates", "lesson=neuron").answer("OR").press("Continue")
    for bias in (-2.5, -1, 1):
        student.lab.send(f"t0={bias}", dragging=True)
    (attempt,) = student.guide.attempts(student.guide.course.find("neuron")).values()
    assert student.met == [True] and dict(parse_qsl(attempt["link"]))["t0"] == "-1"


def test_a_goal_ticks_during_play_on_the_data_of_the_students_name(homework):
    student = named(homework)
    assert student.lab.link["seed"] == str(seed_for("ada  l")) and student.met == [False]
    assert not student.lab.panels(name="seed")
    assert student.play().met == [True] and student.lab.frame["moving"]

    student.press("Hand in", "name=Bo", "Use this name", "Back to the lesson")
    assert student.lab.link["seed"] == str(seed_for("Bo")) and student.met == [False]
    assert student.press("Hand in", "name=Ada L", "Use this name", "Back to the lesson").met == [
        True
    ]


def test_no_goal_ticks_without_a_name_or_on_other_terms(homework):
    student = Student(homework).open("playground", "lesson=homework").play()
    assert not student.guide.work["homework"].attempts
    for setting, value in {"rate": "1", "noise": "0"}.items():
        student = named(homework)
        student.open("playground", urlencode(student.lab.link | {setting: value})).play()
        assert student.met == [False] and f"keeps {setting} as given" in student.goals[0]["now"]


def test_leaving_brings_back_the_students_own_settings_on_every_page(homework):
    student = Student(homework).open("gates", "gate=nor").open("playground", "data=moons")
    student.open("playground", "lesson=homework").press("name=Ada", "Start", "Continue")
    assert (student.page, student.lab.link["gate"]) == ("gates", "or")
    assert student.guide.links["playground"].values == {"data": "moons"}
    reloaded = Student(homework, student.guide.dump()).open("gates", student.lab.frame["link"])
    for each in (student, reloaded):
        assert each.press("Back", "Leave").lab.link == {"data": "moons"} and each.title is None
    assert student.guide.links["gates"].values == {"gate": "nor"}


def test_the_hand_in_has_the_work_after_a_reload_until_it_is_cleared(homework):
    student = named(homework).play().answer("Because <b>")
    student = Student(homework, student.guide.dump()).open("playground", "lesson=homework")
    handed = json.loads(
        student.press("Hand in", "Download hand-in").strip.frame["panels"]["file"]["text"]
    )
    assert (handed["student"], handed["answers"]) == ("Ada L", {"Why?": "Because <b>"})
    assert list(handed["attempts"]) == ["Fit"]
    assert student.press("Clear my work", "Keep them").guide.student == "Ada L"
    assert "Because" not in student.press("Clear my work", "Remove them").guide.dump()
    assert student.title == "Who are you?"


def test_a_goal_that_the_teacher_has_changed_is_open_again(homework, tmp_path):
    progress = named(homework).play().answer("Because").guide.dump()
    (tmp_path / "homework.md").write_text(HOMEWORK.replace("0.1", "0.000001"))
    student = Student(read_course(tmp_path), progress).open("playground", "lesson=homework")
    assert student.met == [False] and student.strip.panels(kind="text")[0]["value"] == "Because"


def test_progress_of_version_1_opens():
    lesson = find_lesson("neuron")  # The sample is of this lesson with no control hidden.
    course = Course((lesson._replace(steps=tuple(s._replace(hidden=()) for s in lesson.steps)),))
    progress = Path(__file__).with_name("progress_1.json").read_text()
    student = Student(course, progress).open("gates", "lesson=neuron")
    assert (student.guide.student, student.title, student.met) == ("Ada", "Try it", [True])
    assert student.lab.link["t0"] == "-1" and student.press("Leave").lab.link == {"gate": "nor"}
    for damaged in ("[]", progress[:-9], progress.replace('"step": 1', '"step": []')):
        with pytest.raises(InputError, match="damaged"):
            Student(progress=damaged)
    with pytest.raises(InputError, match="another version"):
        Student(progress='{"version": 2}')

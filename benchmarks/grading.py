"""Marking a class's hand-ins, and how far a browser's runs end from the desktop's."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl

from browser_runs import ends_in_a_browser, random_run, tightest_goal
from harness import THETALAB

from thetalab.core.hand_in import Attempt, hand_in_name, write_hand_in
from thetalab.core.lessons.lesson import Lesson, LessonStep
from thetalab.course import find_lesson
from thetalab.grading.goals import Claim, Referee
from thetalab.grading.reading import HandedRun
from thetalab.replay.runs import Replayer

from .measure import Row, duration

RUNS = 300
# A page, its settings, and a goal. Every student has their own seed, so no run is replayed twice.
GATE = "gates", "gate=xor, network=hidden", "rows right = 4"
CIRCLE = "playground", "layers=4, rate=0.3", "test cost < 0.1 and units <= 4"
CANCER = "trainer", "layers=4", "validation cost < 0.2 and units <= 4"
SPIRAL = "playground", "preset=spiral", "test accuracy >= 98%"
DIGITS = "pictures", "view=train", "test accuracy > 95%"
CLASSES = {
    "XOR, the circle and breast cancer": (120, [GATE, CIRCLE, CANCER]),
    "the spiral to 98% with 16-16 units": (120, [SPIRAL]),
    "the digits, with the default convolutional network": (16, [DIGITS]),
}


def attempt_at(lesson: Lesson, step: LessonStep, student: str) -> Attempt:
    """A lab's goal is looked at in each frame, and another page's when its run ends."""
    run = Replayer().open(step.page, lesson.opening(step, student))
    is_lab = step.page in ("gates", "playground")
    for count, _ in enumerate(run._replace(epoch=2000 if is_lab else None).train(), 1):
        if is_lab and count % 15 == 0 and step.goals[0].is_met(run.snapshot().values):
            break
    return run.snapshot().attempt()


def marking(folder: Path, title: str, students: int, steps: list[tuple[str, str, str]]) -> Row:
    text = "# Homework\n\n- seed: name\n"
    for page, settings, goal in steps:
        text += f"\n## On {page}\n- page: {page}\n- settings: {settings}\n"
        text += f"\n### Goal: {goal}\n- when: {goal}\n"
    (file := folder / "homework.md").write_text(text + "\n### Question: Why?\n")
    lesson = find_lesson(file)
    for name in (f"Student {number}" for number in range(students)):
        attempts = {step.goals[0].key: attempt_at(lesson, step, name) for step in lesson.steps}
        data = write_hand_in(lesson.name, lesson.fingerprint, name, {"Why?": name}, attempts)
        (folder / hand_in_name(lesson.name, name)).write_bytes(data)
    return time_marking(file, folder, title, students)


def convolution_lesson(folder: Path) -> Row:
    """It has one seed for all, so a class makes few different runs. This one makes twelve."""
    lesson, replayer, attempts = find_lesson("convolution"), Replayer(), []
    for conv, rate, epochs in product(("8,16", "12,12"), ("0.002", "0.005", "0.01"), ("8", "12")):
        link = {"conv": conv, "layers": "0", "rate": rate, "epochs": epochs}
        list((run := replayer.open("pictures", link)).train())
        attempts.append({lesson.goals[0].key: run.snapshot().attempt()})
    for number in range(120):
        name = f"Student {number}"
        data = write_hand_in(lesson.name, lesson.fingerprint, name, {}, attempts[number % 12])
        (folder / hand_in_name(lesson.name, name)).write_bytes(data)
    return time_marking(lesson.name, folder, "our convolution lesson, in 12 different runs", 120)


def time_marking(file: Path | str, folder: Path, title: str, students: int) -> Row:
    size = max(each.stat().st_size for each in folder.glob("*.json"))
    began, before = time.perf_counter(), os.times()
    command = [*THETALAB, "grade", file, folder, "--json"]
    marks = json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
    seconds, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])
    assert [mark["status"] for mark in marks] == ["marked"] * students
    points = (
        f"{sum(mark['points'] for mark in marks)} of {students * marks[0]['out_of']:g} goals met"
    )
    ours = f"{duration(seconds)} ({duration(cpu)} of CPU); {size / 1000:.1f} kB each; {points}"
    work = f"Marking {students} hand-ins: {title}"
    return Row(work, ours, target="120 in 60 s", met=seconds * 120 / students <= 60)


def rounding() -> Iterator[Row]:
    """Each goal is one that the browser's run meets with nothing to spare."""
    runs = [random_run(seed) for seed in range(RUNS)]
    gaps, accuracies, credited, by_replay = [], [], 0, 0
    for (page, _), (values, attempt) in zip(runs, ends_in_a_browser(runs), strict=True):
        link, goal = dict(parse_qsl(attempt["link"])), tightest_goal(values)
        run = Replayer().open(page, link)
        list(run.train())
        ours = run.snapshot().values
        cost = "cost" if page == "gates" else "test cost"
        gaps.append(abs(ours[cost] - values[cost]) / values[cost])
        accuracies.append(abs(ours.get("test accuracy", 0) - values.get("test accuracy", 0)))
        step = LessonStep("", page, {}, (), (), False, [], (), (goal,), {})
        ruling = Referee(None, 600).judge(Claim(step, goal, link, HandedRun(**attempt)))
        credited, by_replay = credited + ruling.met, by_replay + (not ruling.reason)
    counts = ", ".join(
        f"{sum(g < most for g in gaps)} within {most:g}" for most in (1e-12, 1e-6, 0.01)
    )
    yield Row(
        f"Test cost in Pyodide against CPython, as a share, in {len(runs)} random runs", counts
    )
    yield Row("The largest difference in test accuracy", f"{100 * max(accuracies):.0f} points")
    found = f"{credited} of {len(runs)}, {by_replay} by the replay alone"
    yield Row("Their tightest goals, credited", found, target="all", met=credited == len(runs))


def rows() -> Iterator[Row]:
    for title, (students, steps) in CLASSES.items():
        with TemporaryDirectory() as folder:
            yield marking(Path(folder), title, students, steps)
    with TemporaryDirectory() as folder:
        yield convolution_lesson(Path(folder))
    yield from rounding()

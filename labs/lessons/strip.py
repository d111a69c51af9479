"""The strip above a lesson's page. It is a lab, whose link says which page to show."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl, urlencode

from thetalab.core.errors import InputError
from thetalab.core.gates import GATES
from thetalab.core.hand_in import LONGEST_ANSWER, LONGEST_NAME, tidy_name
from thetalab.core.lessons.course import Course
from thetalab.core.lessons.lesson import Goal, Lesson, Question, readings
from thetalab.core.measures import measure_text
from thetalab.labs.lab import Lab
from thetalab.labs.panels.inputs import Input, notice
from thetalab.labs.panels.layout import Panel, bar, column, paragraph
from thetalab.labs.settings import one_of

from .guide import Destination, Guide, Position

SEEDED = "Your name chooses your data, so spell it the same way each time."


class Strip(Lab):
    def __init__(self, guide: Guide | None = None) -> None:
        super().__init__()
        self.guide = guide or Guide(Course(), {})
        self.moved = False  # A command has chosen a destination, which the host has yet to open.
        self._handing_in = self._clearing = False
        self._place: object = None
        self._typed_name: str | None = None
        self._file: Panel | None = None

    @property
    def destination(self) -> Destination:
        values = self.settings.values
        return Destination(values.get("page", ""), dict(parse_qsl(values.get("query", ""), True)))

    @destination.setter
    def destination(self, to: Destination) -> None:
        self.settings.assign({"page": to.page, "query": urlencode(to.values, safe=",")})

    def follow(self, link: Destination) -> None:
        """Take the address bar's link. `destination` is then where that leads."""
        if "lesson" in link.values and not self.guide.course.find(link.values["lesson"]):
            self.say(f"There is no lesson “{link.values['lesson'][:80]}” here.")
        to = self.guide.arrive(*link)
        self.destination, self.moved = to, False

    def read(self) -> None:
        if self.settings.unchecked:  # The message brought a link.
            self.follow(self.destination)
        values = self.destination.values
        if (place := (values.get("lesson"), values.get("at"))) != self._place:
            self._place, self._handing_in, self._clearing = place, False, False

    def draw(self) -> Panel:
        if not (position := self.guide.position(*self.destination)):
            return column()
        lesson, step = position.lesson, position.step
        title, text = step.title, _rich(step.text)
        place = f"Step {position.number + 1} of {len(lesson.steps)}"
        buttons: list[Panel | None] = []
        tasks: list[Panel | None] = []
        if lesson.seeded and not self.guide.student:
            title, text, tasks = "Who are you?", paragraph(SEEDED), [self._name(position, "Start")]
        elif self._handing_in:
            title, text, tasks = "Hand in", self._tally(lesson), self._hand_in(position)
            buttons = [self._small("Back to the lesson", self._toggle_hand_in, icon="back")]
        else:
            tasks = [
                *self._verdicts(position),
                *(self._goal(position, goal) for goal in step.goals),
                *(self._question(position, question) for question in step.questions),
            ]
            buttons = self._navigation(position)
        leave = self._small("Leave", partial(self._move, self.guide.leave), help=_LEAVE)
        file, self._file = self._file, None
        return {
            "kind": "lesson",
            "place": f"{lesson.title} · {place}",
            "title": title,
            "watching": any(task and task.get("met") is False for task in tasks),
            "file": file,
            "panels": [bar(*buttons, leave), text, column(*tasks) if tasks else None],
        }

    def _small(self, label: str, action: Callable[[], object], **look: object) -> Panel:
        return self.button(label, action, small=True, **look)

    def _move(self, choose: Callable[[Destination], Destination]) -> None:
        page, values = self.destination
        if not self.moved:
            self.guide.note_page(page)
        self.destination, self.moved = choose(Destination(page, values)), True

    def _navigation(self, position: Position) -> list[Panel | None]:
        guide, (lesson, number) = self.guide, position

        def to(number: int) -> Callable[[], None]:
            return partial(self._move, partial(guide.go, Position(lesson, number)))

        onward = None
        if not position.is_last:
            answers = guide.answers(lesson)
            waits = any(q.is_prediction and q.key not in answers for q in position.step.questions)
            about = "Make your prediction first." if waits else ""
            onward = self._small(
                "Continue", to(number + 1), primary=True, disabled=waits, help=about
            )
        elif following := guide.course.after(lesson):
            start = partial(self._move, partial(guide.start, following))
            onward = self._small("Next lesson", start, help=following.title)
        reset = partial(self._move, partial(guide.reset, position))
        is_due = position.is_last and bool(lesson.points)
        return [
            self._small("Back", to(number - 1), disabled=not number),
            onward,
            self._small("Hand in", self._toggle_hand_in, primary=is_due),
            self._small("Reset page", reset, help="Puts the page as this step prepares it."),
        ]

    def _question(self, position: Position, question: Question) -> Panel:
        answers = self.guide.work[position.lesson.name].answers
        answer, name = answers.get(question.key, ""), f"answer {question.key}"
        label = question.text + _worth(position.lesson, question.points)
        if question.kind == "choice":
            look = {"kind": "segments", "values": question.options, "texts": question.options}
            setting = Input(name, label, one_of(question.options), look)
        else:
            setting = _text(name, label, LONGEST_ANSWER, several_lines=question.kind == "sentence")
        unreadable = question.kind == "number" and answer.strip() and not readings(answer)
        hint = "Give a number alone, such as 0.25 or 25%." if unreadable else ""
        return self.input(setting, answer, partial(answers.__setitem__, question.key), hint=hint)

    def _verdicts(self, position: Position) -> list[Panel]:
        """The last step tells how the predictions came out."""
        answers, verdicts = self.guide.answers(position.lesson), []
        for question in position.lesson.questions if position.is_last else ():
            if question.is_prediction and (answer := answers.get(question.key)):
                right = " or ".join(f"“{each}”" for each in question.right)
                if question.is_right(answer):
                    verdict = notice(f"{question.text} “{answer}”, as you predicted.", "right")
                else:
                    verdict = notice(f"{question.text} {right}. You predicted “{answer}”.")
                verdicts.append(verdict)
        return verdicts

    def _goal(self, position: Position, goal: Goal) -> Panel:
        met, sighting, now = bool(self.guide.attempt(position, goal)), self.guide.sighting, ""
        if met:
            now = "Met"
        elif sighting:
            if sighting.departures and goal.is_met(sighting.values):
                now = f"This step keeps {', '.join(sighting.departures)} as given. Reset the page."
            elif lacking := [c.name for c in goal.conditions if not c.holds(sighting.values)]:
                shown = {name: sighting.values.get(name, "none") for name in lacking}
                if gate := GATES.get(str(shown.get("computes"))):
                    shown["computes"] = gate.title
                now = "Now: " + ", ".join(f"{n} {measure_text(n, v)}" for n, v in shown.items())
                now = now.replace(" r2 ", " R² ")
        text = goal.text + _worth(position.lesson, goal.points)
        return {"kind": "goal", "name": goal.key, "text": text, "met": met, "now": now}

    def _toggle_hand_in(self) -> None:
        self._handing_in, self._clearing = not self._handing_in, False

    def _tally(self, lesson: Lesson) -> Panel:
        answers, attempts = self.guide.answers(lesson), self.guide.attempts(lesson)
        done = answers.keys() | attempts.keys()
        counts = [
            f"{words} {found} of {wanted} {noun}{'s' * (wanted > 1)}"
            for words, found, wanted, noun in [
                ("answered", len(answers), len(lesson.questions), "question"),
                ("met", len(attempts), len(lesson.goals), "goal"),
            ]
            if wanted
        ]
        open_steps = [
            f"{number} ({step.title})"
            for number, step in enumerate(lesson.steps, 1)
            if not done >= {task.key for task in step.questions} | {g.key for g in step.goals}
        ]
        sentences = [f"You have {' and '.join(counts)}."] if counts else []
        if open_steps:
            sentences.append(f"Something is still open in step {', '.join(open_steps)}.")
        sentences.append(
            "Nothing is sent from here: download the file and give it to your teacher."
        )
        return paragraph(" ".join([*sentences, SEEDED] if lesson.seeded else sentences))

    def _hand_in(self, position: Position) -> list[Panel | None]:
        def download() -> None:
            name, content = self.guide.hand_in(position.lesson)
            self._file = {"name": name, "text": content.decode()}

        def clear() -> None:
            self.guide.work.clear()
            self.guide.student, self._typed_name = "", None
            self._toggle_hand_in()
            self._move(partial(self.guide.reset, Position(position.lesson, 0)))

        if self._clearing:
            return [
                notice("This removes your name, answers and goals from every lesson.", "warning"),
                bar(
                    self._small("Remove them", clear),
                    self._small("Keep them", partial(setattr, self, "_clearing", False)),
                ),
            ]
        renaming = position.lesson.seeded and self._typed_name is not None
        return [
            self._name(position, "Use this name" if position.lesson.seeded else None),
            bar(
                self.button("Download hand-in", download, primary=True, disabled=renaming),
                self.button("Clear my work", partial(setattr, self, "_clearing", True)),
            ),
        ]

    def _name(self, position: Position, button: str | None) -> Panel:
        """A name that chooses the data waits for its button, since each letter would change it."""

        def accept() -> None:
            if not (name := tidy_name(self._typed_name or "")):
                raise InputError("Type your name first.")
            self.guide.note_page(position.step.page)
            self.guide.student, self._typed_name = name, None
            self._move(partial(self.guide.go, position))

        setting = _text("name", "Your name", LONGEST_NAME, inline=True, submit=button)
        if button is None:
            keep = partial(setattr, self.guide, "student")
            return bar(self.input(setting, self.guide.student, keep))
        typed = self.guide.student if self._typed_name is None else self._typed_name
        unchanged = bool(self.guide.student) and self._typed_name is None
        self.offer(button, lambda _: accept(), str)  # Enter may come before the next frame.
        return bar(
            self.input(setting, typed, partial(setattr, self, "_typed_name")),
            None if unchanged else self.button(button, accept, primary=True),
        )


_LEAVE = "Your answers are kept, and your own settings come back."


def _text(name: str, label: str, longest: int, **look: object) -> Input[str]:
    return Input(name, label, lambda text: text[:longest], {"kind": "text", "most": longest} | look)


def _rich(content: list[object]) -> Panel | None:
    return {"kind": "rich", "content": content} if content else None


def _worth(lesson: Lesson, points: float) -> str:
    """Only in a lesson whose tasks are not all worth the same."""
    amounts = {q.points for q in lesson.questions} | {goal.points for goal in lesson.goals}
    return f" ({points:g} point{'s' * (points != 1)})" if points and amounts - {0, 1} else ""

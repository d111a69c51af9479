"""Whether the pages know a lesson's settings, controls and measures."""

from collections.abc import Callable, Mapping

from thetalab.core.errors import InputError
from thetalab.core.gates import GATES
from thetalab.core.lessons import WORKBENCHES
from thetalab.core.lessons.lesson import Condition, Lesson, LessonStep, number_in, readings
from thetalab.core.lessons.markdown import Mistake, unknown
from thetalab.core.measures import MEASURES
from thetalab.core.playground import FEATURES
from thetalab.core.tables import Table, read_table
from thetalab.core.tables.reading.wisconsin import wisconsin
from thetalab.replay.checking import controls_of, faults_in, names_for_goals

from .admri import ADMRI_CONTROLS, admri_faults

Faults = Callable[[Mapping[str, str]], dict[str, str]]


def checked(lesson: Lesson) -> Lesson:
    """The lesson with its values spelt as the pages spell them."""
    table = None
    if lesson.table:
        if not any(step.page == "trainer" for step in lesson.steps):
            raise Mistake(
                lesson.table_line, "Only the trainer opens a table, and no step opens it."
            )
        try:
            table = read_table(lesson.table)
        except InputError as error:
            raise Mistake(lesson.table_line, str(error)) from None
    steps: list[LessonStep] = []
    for step in lesson.steps:
        if step.page not in WORKBENCHES:
            raise Mistake(step.lines["page"], unknown("page", step.page, WORKBENCHES))
        if lesson.seeded and step.page != "admri":  # A pasted link has the teacher's own seed.
            step = step._replace(settings={n: v for n, v in step.settings.items() if n != "seed"})
        steps.append(_checked_step(step, table))
    return lesson._replace(steps=tuple(steps))


def _checked_step(step: LessonStep, table: Table | None) -> LessonStep:
    def faults(values: Mapping[str, str]) -> dict[str, str]:
        return admri_faults(values) if step.page == "admri" else faults_in(step.page, values, table)

    settings = dict(step.settings)
    if step.page == "trainer":
        settings |= _column_numbers(step, table or wisconsin())
    for name in step.settings:
        if name in (found := faults(settings)):
            settings[name] = _respelt(name, settings, faults) or settings[name]
        elif not found:
            break
    for name, cause in faults(settings).items():
        if cause.endswith(f"usable value of {name} here."):
            cause += " Set it on the page, and read its value in the address bar."
        raise Mistake(step.lines.get(f"settings.{name}", step.lines["page"]), cause)
    controls = ADMRI_CONTROLS if step.page == "admri" else controls_of(step.page)
    for name in step.hidden:
        if name not in controls:
            cause = unknown("control", name, sorted(controls), " on this page")
            raise Mistake(step.lines[f"hide.{name}"], cause)
    goals = []
    for goal in step.goals:
        try:
            conditions = [
                _checked_condition(c, step.page, settings, faults) for c in goal.conditions
            ]
        except InputError as error:
            raise Mistake(goal.line, str(error)) from None
        goals.append(goal._replace(conditions=tuple(conditions)))
    return step._replace(settings=settings, goals=tuple(goals))


def _respelt(name: str, settings: Mapping[str, str], faults: Faults) -> str | None:
    """A value in the letter case that its page takes, or with a point for its decimal comma."""
    value = settings[name]
    cases = value.casefold(), value.upper(), value.capitalize()
    point = [value.replace(",", ".")] * (len(readings(value)) == 1)  # Never for "1,000".
    spellings = dict.fromkeys([value, *cases, *point])
    return next((each for each in spellings if name not in faults({**settings, name: each})), None)


def _column_numbers(step: LessonStep, table: Table) -> dict[str, str]:
    """A link numbers a table's columns, and a lesson may also name them."""
    numbers = {name.casefold(): str(number) for number, name in enumerate(table.names, 1)}
    found = {}
    for setting in step.settings.keys() & {"target", "group", "flip"}:
        value = step.settings[setting].casefold()
        names = value.split(",") if setting == "flip" else [value]
        for name in names:
            if name not in numbers and not name.isdecimal():
                raise Mistake(step.lines[f"settings.{setting}"], unknown("column", name, numbers))
        found[setting] = ",".join(name if name.isdecimal() else numbers[name] for name in names)
    return found


def _checked_condition(
    condition: Condition, page: str, settings: Mapping[str, str], faults: Faults
) -> Condition:
    name, comparison, value = condition
    if page not in MEASURES:
        raise InputError("This page has no measures, so its steps can have no goals.")
    if name not in (names := names_for_goals(page)):
        raise InputError(unknown("measure or setting", name, sorted(names), " on this page"))
    number = number_in(value)
    if name == "computes":
        if value not in GATES:
            raise InputError(unknown("gate", value, GATES))
    elif name in MEASURES[page]:
        if number is None:
            raise InputError(f"“{name}” is one number, which “{value}” is not.")
        if name.endswith("accuracy") and number > 1:
            raise InputError(
                f"An accuracy is a share, such as 0.95 or 95%, so it is never {value}."
            )
    elif comparison in ("=", "!="):
        if not _respelt(name, {**settings, name: value}, faults):
            raise InputError(f"“{value}” is not a usable value of {name} here.")
        if name == "features":
            value = ",".join(each for each in FEATURES if each in value.split(","))
    return Condition(name, comparison, value)

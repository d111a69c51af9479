"""From a lesson's file to a `Lesson`. docs/lessons.md describes the format."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from urllib.parse import parse_qsl, urlsplit

from thetalab.core.errors import InputError
from thetalab.core.files import read_path
from thetalab.core.measures import DATA_SETTINGS

from .lesson import Condition, Goal, Lesson, LessonStep, Question, number_in, readings
from .markdown import Field, Mistake, Section, line_of, rich, sections, unknown, unquoted, words

MOST_BYTES, MOST_STEPS = 200_000, 50
NOT_STATE = ("lesson", "at", "present", "built", "draft", "explored")  # A pasted link's extras.
SPELLINGS = {
    "<=": ("<=", "≤", "at most"),
    ">=": (">=", "≥", "at least"),
    "!=": ("!=", "≠", "is not"),
    "<": ("<", "under", "below", "less than"),
    ">": (">", "over", "above", "more than"),
    "=": ("==", "=", "is"),
}
_COMPARISON = {spelling: sign for sign, spellings in SPELLINGS.items() for spelling in spellings}
_ANY_COMPARISON = "|".join(rf"\b{each}\b" if each[0].isalpha() else each for each in _COMPARISON)
_CONDITION = re.compile(rf"([\w -]+?) ?(?:\bis )?({_ANY_COMPARISON}) ?([^<>=≤≥ ]+(?: %)?)")
_LISTS = ("layers", "conv", "flip")  # In these, a comma parts two numbers.
_TASK = re.compile(r"(question|goal) ?\d* ?: ?(.+)", re.IGNORECASE)


def lesson_name(path: Path) -> str:
    """A number in front only sets the order: "02-XOR gate.md" is "xor-gate"."""
    name = re.sub(r"^\d+[-_. ]+(?=[^\W_])", "", path.stem.casefold())
    return re.sub(r"[^\w]+", "-", name).strip("-") or "lesson"


def read_lesson(path: Path, check: Callable[[Lesson], Lesson] = lambda lesson: lesson) -> Lesson:
    """`check` knows the pages. It may raise a Mistake too, and may put spellings right."""
    try:
        return check(_lesson(path, sections(_text(path))))
    except Mistake as mistake:
        line, cause = mistake.args
        raise InputError(f"{path}, line {line}: {cause}") from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES // 1000} kB for a lesson.")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_wide else "utf-8-sig").replace("\xa0", " ")
    except UnicodeDecodeError as error:
        line = 1 + data.count(b"\n", 0, error.start)
        raise Mistake(line, "This is not UTF-8 text. Save the file as UTF-8.") from error


def _lesson(path: Path, found: list[Section]) -> Lesson:
    if not found or not found[0].title:
        raise Mistake(1, "A lesson starts with its title, as in “# Overfitting”.")
    top, *rest = found
    top.blocks.sort(key=lambda block: block.type != "bullet_list")  # The summary may come first.
    top.take_fields("table", "seed")
    seed = top.fields.get("seed")
    if seed and seed.value.casefold() != "name":
        raise Mistake(seed.line, "Here the seed can only be “name”. A number is a step's setting.")
    steps: list[LessonStep] = []
    keys: Counter[str] = Counter()
    for section in rest:
        if section.level == 2 and not _TASK.fullmatch(section.title):
            steps.append(_step(section, steps[-1] if steps else None))
        elif section.level == 3 and steps:
            steps[-1] = _with_task(steps[-1], section, keys)
        else:
            cause = "A step starts with “##”, and a question or goal within it with “###”."
            raise Mistake(section.line, cause)
        if len(steps) > MOST_STEPS:
            raise Mistake(section.line, f"A lesson has at most {MOST_STEPS} steps.")
    if not steps:
        raise Mistake(top.line, "The lesson has no step. Start one with “##” and its title.")
    summary = " ".join(map(words, top.blocks))
    lesson = Lesson(lesson_name(path), top.title, summary, tuple(steps), None, bool(seed))
    return (
        _with_table(lesson, path.parent, top.fields["table"]) if "table" in top.fields else lesson
    )


def _with_table(lesson: Lesson, folder: Path, named: Field) -> Lesson:
    folder, relative = folder.resolve(), PureWindowsPath(named.value)  # It takes / and \.
    path = Path(os.path.realpath(folder.joinpath(*relative.parts)))
    if relative.anchor or not path.is_relative_to(folder):
        raise Mistake(named.line, "The table must be inside the lesson's own folder.")
    if not os.path.isfile(path):
        raise Mistake(named.line, f"There is no file “{named.value}” in the lesson's folder.")
    try:
        content = read_path(path).replace(b"\r\n", b"\n")  # Git may change line endings.
    except InputError as error:
        raise Mistake(named.line, str(error)) from None
    digest = sha256(content).hexdigest()
    return lesson._replace(table=str(path), table_line=named.line, table_digest=digest)


def _step(section: Section, before: LessonStep | None) -> LessonStep:
    section.take_fields("page", "link", "settings", "hide", "free")
    fields, text = section.fields, rich(section.blocks)
    if not section.title:
        raise Mistake(section.line, "The step has no title.")
    free = fields.pop("free", None)
    step = _prepared(section, before) if fields or not before else before._replace(continues=True)
    step = step._replace(title=section.title, text=text, questions=(), goals=())
    if not free:
        return step
    usual = DATA_SETTINGS.get(step.page, ())
    for name in (names := _names(free.value)):
        if name not in usual:
            raise Mistake(free.line, unknown("fixed setting", name, usual, " on this page"))
    return step._replace(fixed=tuple(name for name in usual if name not in names))


def _names(text: str) -> list[str]:
    return [name for part in re.split("[,;]", text) if (name := unquoted(part).casefold())]


def _prepared(section: Section, before: LessonStep | None) -> LessonStep:
    """A step with the state that its fields give. With `hide` alone, the settings are the last."""
    fields = section.fields
    page, lines = before.page if before else None, {"page": section.line}
    settings = dict(before.settings) if before and fields.keys() == {"hide"} else {}
    lines |= {f"settings.{name}": section.line for name in settings}
    given: list[tuple[str, str, int]] = []
    if link := fields.get("link"):
        page, lines["page"], query = _page_of(link), link.line, urlsplit(link.value).query
        given += [(*pair, link.line) for pair in parse_qsl(query, keep_blank_values=True)]
    if named := fields.get("page"):
        if link and named.value.casefold() != page:
            raise Mistake(named.line, f"The link on line {link.line} opens another page, {page}.")
        page, lines["page"] = named.value.casefold(), named.line
    if page is None:
        raise Mistake(section.line, "The first step needs “- link: …” or “- page: …” under it.")
    if "settings" in fields:
        given += _settings(fields["settings"])
    if hide := fields.get("hide"):
        given.append(("hide", hide.value, hide.line))
    hidden: list[str] = []
    for name, value, line in given:
        if (name := name.casefold()) == "hide":
            hidden += _names(value)
            lines |= {f"hide.{control}": line for control in _names(value)}
        elif name not in NOT_STATE:
            settings[name], lines[f"settings.{name}"] = value, line
    fixed = DATA_SETTINGS.get(page, ())
    return LessonStep("", page, settings, tuple(hidden), fixed, False, [], (), (), lines)


def _page_of(link: Field) -> str:
    try:
        path = urlsplit(link.value.replace("localhost:", "//localhost:", link.value[0] == "l")).path
    except ValueError:
        path = ""
    if page := path.rstrip("/").rpartition("/")[2].casefold().removesuffix(".html"):
        return page
    raise Mistake(link.line, "This link names no page. Copy it from Share, on the step's page.")


def _settings(given: Field) -> list[tuple[str, str, int]]:
    """Parted by "&", ";" or a comma before the next name, since "layers=4,2" has a comma too."""
    found = []
    for part in re.split(r"[&;]|[, ](?= *[^\W\d][\w-]* *=)", given.value):
        name, equals, value = map(unquoted, part.strip(" ,").partition("="))
        if name and not equals:
            raise Mistake(given.line, f"“{name}” needs a value, as in “rate=0.1, layers=4,2”.")
        if name:
            found.append((name, re.sub(", +", ",", value).replace("−", "-"), given.line))
    return found


def _with_task(step: LessonStep, section: Section, keys: Counter[str]) -> LessonStep:
    if not (task := _TASK.fullmatch(section.title)):
        raise Mistake(section.line, "Write “### Question: …” or “### Goal: …”, with its wording.")
    kind, text = task.groups()
    keys[text] += 1
    key = text if keys[text] == 1 else f"{text} ({keys[text]})"
    if kind.casefold() == "goal":
        goal = _goal(key, text, section)
        asked = {condition.name for condition in goal.conditions}  # So they have to be free.
        fixed = tuple(name for name in step.fixed if name not in asked)
        step = step._replace(goals=(*step.goals, goal), fixed=fixed)
    else:
        step = step._replace(questions=(*step.questions, _question(key, text, section)))
    if stray := [block for block in section.blocks if block.type != "hr"]:
        cause = f"A {kind.casefold()}'s wording is all in its heading."
        raise Mistake(line_of(stray[0]), f"{cause} Text goes above a step's questions and goals.")
    return step


def _question(key: str, text: str, section: Section) -> Question:
    section.take_fields("answer", "tolerance", "points", options=True)
    fields, options = section.fields, section.options
    question = Question(key, text, "sentence", (), (), 0.0, _points(section), section.line)
    if "tolerance" in fields and "answer" not in fields:
        raise Mistake(fields["tolerance"].line, "A tolerance needs a number as the “answer”.")
    if options:
        if "answer" in fields:
            raise Mistake(fields["answer"].line, "Mark the right option with [x] instead.")
        texts = tuple(option.text for option in options)
        right = tuple(option.text for option in options if option.right)
        for place, option in enumerate(options):
            if option.text in texts[:place]:
                raise Mistake(option.line, f"The option “{option.text}” is there twice.")
        if len(options) < 2:
            raise Mistake(section.line, "A choice needs at least two options.")
        if not right and question.points:
            raise Mistake(section.line, "Mark the right option with [x], or give it “points: 0”.")
        return question._replace(kind="choice", options=texts, right=right)
    if not (answer := fields.get("answer")):
        return question
    if _number(answer) is None:
        cause = f"The answer “{answer.value}” is not a number. For a sentence, give no answer."
        raise Mistake(answer.line, cause)
    tolerance = _amount(fields["tolerance"]) if "tolerance" in fields else 0.0
    if tolerance and fields["tolerance"].value.endswith("%") != answer.value.endswith("%"):
        cause = "Write the answer and its tolerance both with %, or both without."
        raise Mistake(fields["tolerance"].line, cause)
    return question._replace(kind="number", right=(answer.value,), tolerance=tolerance)


def _goal(key: str, text: str, section: Section) -> Goal:
    section.take_fields("when", "points")
    if not (when := section.fields.get("when")):
        raise Mistake(section.line, "A goal needs a line such as “- when: validation cost < 0.2”.")
    conditions = []
    for part in re.split(
        r",? and |, (?=[^\W\d])", " ".join(when.value.casefold().replace("²", "2").split())
    ):
        if not (found := _CONDITION.fullmatch(unquoted(part))):
            cause = f"“{part}” is not a name, a comparison and a value, as in “units <= 4”."
            raise Mistake(when.line, cause)
        name, sign, value = found[1].replace("_", " "), _COMPARISON[found[2]], unquoted(found[3])
        if "," in value and name not in _LISTS and (number := _number(Field(value, when.line))):
            value = f"{number:.10g}"
        if sign not in ("=", "!=") and number_in(value) is None:
            raise Mistake(when.line, f"“{value}” is not a number such as 0.2 or 95%.")
        conditions.append(Condition(name, sign, value))
    return Goal(key, text, tuple(conditions), _points(section), when.line)


def _points(section: Section) -> float:
    return _amount(section.fields["points"]) if "points" in section.fields else 1.0


def _number(given: Field) -> float | None:
    if len(found := readings(given.value)) > 1:
        cause = f"“{given.value}” can be read in two ways. Write {found[0]:g} or {found[1]:g}."
        raise Mistake(given.line, cause)
    return found[0] if found else None


def _amount(given: Field) -> float:
    number = _number(given._replace(value=given.value.removeprefix("±")))
    if number is None or number < 0:
        raise Mistake(given.line, f"“{given.value}” is not a number of 0 or more.")
    return number

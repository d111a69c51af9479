"""A folder of lessons."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from thetalab.core.errors import InputError
from thetalab.core.lessons.course import Course
from thetalab.core.lessons.lesson import Lesson
from thetalab.core.lessons.reading import lesson_name, read_lesson

BUNDLED = Path(__file__).parent.parent / "lessons"
LESSONS_VARIABLE = "THETALAB_LESSONS"


def read_course(folder: Path | None = None) -> Course:
    """A teacher's lesson takes the place of a bundled one with its name."""
    teachers = _read_folder(folder, checked_lesson) if folder else ()
    taken = {lesson.name for lesson in teachers}
    return Course(teachers, tuple(lesson for lesson in _bundled() if lesson.name not in taken))


def find_lesson(name: str | Path) -> Lesson:
    """From a file, or a bundled one by its name in a link."""
    if not Path(name).is_file() and (lesson := read_course().find(str(name).casefold())):
        return lesson
    return checked_lesson(Path(name))


def checked_lesson(path: Path) -> Lesson:
    from .checking import checked  # It loads every page's logic, which the home page can spare.

    return read_lesson(path, checked)


def lesson_files(folder: Path) -> list[Path]:
    """In the order of the numbers in front of their names, and then of the names."""

    def order(path: Path) -> tuple[float, str]:
        digits = path.name[: len(path.name) - len(path.name.lstrip("0123456789"))]
        return float(digits or "inf"), path.name.casefold()

    try:
        paths = [path for path in folder.iterdir() if path.suffix.casefold() == ".md"]
    except OSError as error:
        raise InputError(f"Cannot read the lessons in {folder}: {error.strerror}.") from error
    wanted = (p for p in paths if p.name[0] not in "._" and p.stem.casefold() != "readme")
    return sorted((path for path in wanted if path.is_file()), key=order)


@cache
def _bundled() -> tuple[Lesson, ...]:
    """The tests check these against the pages, so that each start need not."""
    return _read_folder(BUNDLED, read_lesson)


def _read_folder(folder: Path, read: Callable[[Path], Lesson]) -> tuple[Lesson, ...]:
    paths: dict[str, Path] = {}
    for path in lesson_files(folder):
        if (other := paths.setdefault(name := lesson_name(path), path)) != path:
            raise InputError(f"{other} and {path} would both be the lesson “{name}”. Rename one.")
    if not paths:
        raise InputError(f"There is no lesson in {folder}. A lesson is a file that ends in .md.")
    return tuple(map(read, paths.values()))

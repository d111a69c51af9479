"""Finding lessons, ours and a teacher's, and checking them against the pages."""

from .folders import BUNDLED, LESSONS_VARIABLE, find_lesson, read_course

__all__ = ["BUNDLED", "LESSONS_VARIABLE", "find_lesson", "read_course"]

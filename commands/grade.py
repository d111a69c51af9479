"""`thetalab grade`: from a folder of hand-ins to a gradebook."""

import argparse
import sys
from collections import Counter
from itertools import chain, count
from pathlib import Path
from typing import Any

from thetalab.core.errors import InputError
from thetalab.core.files import is_stream, write_whole

from .destination import FileKind, check_destination
from .output import print_json, printable, with_progress

SECONDS = 30.0
GRADEBOOK = FileKind("a gradebook", (".csv",), b"")
MOST_STRAYS_NAMED = 5


def add_parsers(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "grade",
        help="mark a folder of hand-ins",
        description="Replay the runs in each hand-in, mark its answers, and write a gradebook.",
    )
    parser.add_argument(
        "lesson", metavar="LESSON", help="a lesson's file, or the name of one of ours"
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a folder or zip of hand-ins")
    parser.add_argument("--out", metavar="FILE", help="a new CSV file (LESSON-gradebook.csv)")
    parser.add_argument(
        "--seconds",
        type=float,
        default=SECONDS,
        metavar="N",
        help=f"the longest that one run is replayed for ({SECONDS:g})",
    )
    parser.add_argument(
        "--anyway", action="store_true", help="also mark hand-ins from before the lesson changed"
    )
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    parser.set_defaults(run=grade)


def grade(arguments: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from thetalab.core.tables import read_table
    from thetalab.course import find_lesson
    from thetalab.grading.folder import files_in
    from thetalab.grading.gradebook import gradebook
    from thetalab.grading.marking import Marker, points_by_machine

    if not arguments.seconds > 0:
        raise InputError("--seconds must be above 0.")
    lesson = find_lesson(arguments.lesson)
    _new_file(arguments.out, lesson.name)
    table = read_table(lesson.table) if lesson.table else None
    marker = Marker(lesson, table, arguments.seconds, arguments.anyway)
    threadpool_limits(1)  # As on the dashboard, so that sums are rounded alike.
    marks = with_progress(marker.mark_all(files_in(arguments.folder)))
    if not marks:
        total = len(marker.strays)
        raise InputError(f"There is no hand-in among the {total:,} files in {arguments.folder}.")
    write_whole(out := _new_file(arguments.out, lesson.name), gradebook(lesson, marks))
    if strays := marker.strays:
        named = ", ".join(strays[:MOST_STRAYS_NAMED]) + ", ..." * (len(strays) > MOST_STRAYS_NAMED)
        print(f"Passed over as not hand-ins ({len(strays):,}): {printable(named)}", file=sys.stderr)
    out_of = points_by_machine(lesson)
    if arguments.json:
        keys = ("file", "student", "status", "points", "reasons", "answers")
        print_json([{key: getattr(m, key) for key in keys} | {"out_of": out_of} for m in marks])
    report = sys.stderr if arguments.json or is_stream(Path(out)) else sys.stdout
    for mark in marks:
        if mark.status != "marked":
            print(printable(f"{mark.file}: {mark.status}. {' '.join(mark.reasons)}"), file=report)
    tally = ", ".join(
        f"{n} {status}" for status, n in Counter(m.status for m in marks).most_common()
    )
    print(f"Wrote {printable(out)}: {tally}.", file=report)


def _new_file(out: str | None, lesson: str) -> str:
    """A gradebook replaces nothing, since the teacher may have marked in the last one."""
    numbers = chain([""], (f"-{number}" for number in count(2)))
    names = (f"{lesson}-gradebook{number}.csv" for number in numbers)
    out = out or next(name for name in names if not Path(name).exists())
    if (path := Path(out)).is_file() and path.stat().st_size and not is_stream(path):
        raise InputError(f"{out} exists, and may have your own marks in it. Choose another name.")
    check_destination(out, GRADEBOOK)
    return out

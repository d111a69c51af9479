"""`thetalab site`: the labs as plain files, for any static host."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .output import printable


def add_parsers(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "site",
        help="write the gates and the playground as a static site",
        description="Write the home page, the gates, the playground and their lessons as plain "
        "files that run in a browser. It needs npm, and the network.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="other files in it are kept")
    parser.add_argument(
        "--lessons",
        type=Path,
        metavar="FOLDER",
        default=argparse.SUPPRESS,  # So that it may also stand before "site".
        help="also publish your own lessons",
    )
    parser.set_defaults(run=write)


def write(arguments: argparse.Namespace) -> None:
    from thetalab.course import read_course
    from thetalab.website.build import FIXED_NAMES, other_pages, site_files
    from thetalab.website.downloads import download_archives
    from thetalab.website.folder import check_folder, write_site

    course = read_course(arguments.lessons)
    check_folder(arguments.folder, FIXED_NAMES)
    if sys.stderr.isatty():
        print("Fetching the runtime with npm and pip…", file=sys.stderr)
    files = site_files(download_archives(), course)
    write_site(arguments.folder, files)
    for lesson in course.teachers:
        if pages := other_pages(lesson):
            name, needs = printable(lesson.name), " and ".join(pages)
            print(f"Left out the lesson {name}: it opens {needs}, which only the dashboard has.")
    folder, megabytes = printable(arguments.folder), sum(map(len, files.values())) / 1e6
    print(f"Wrote the site to {folder} ({megabytes:.0f} MB). Put it on any static host, or try it:")
    print(f'  python -m http.server --bind 127.0.0.1 --directory "{folder}"')

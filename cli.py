"""The `thetalab` command."""

import argparse
import atexit
import gc
import os
import sys
from typing import NoReturn

from thetalab.commands import classify, grade, serve, site, tables, train_pictures, train_scans
from thetalab.commands.output import printable
from thetalab.core.errors import InputError


class OneLineParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"thetalab: {message} (see {self.prog} --help)\n")


def main() -> None:
    atexit.register(gc.freeze)  # Or Python's exit would search all that was imported for garbage.
    for stream in (sys.stdout, sys.stderr):  # On Windows, a pipe would get a legacy code page.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    parser = OneLineParser(
        prog="thetalab",
        description="Learn how neural networks work by handling real ones. "
        "With no command, start the dashboard.",
    )
    serve.add_options(parser)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (tables, train_pictures, classify, train_scans, site, grade):
        module.add_parsers(subparsers)
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        sys.exit(f"thetalab: {printable(error)}")
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"thetalab: {printable(error.filename or 'failed')}: {error.strerror or error}")
    except MemoryError:
        sys.exit("thetalab: There is not enough memory for this. Try something smaller.")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()

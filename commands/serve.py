"""`thetalab` with no subcommand: start the dashboard."""

import argparse
import os
import socket
import sys
import time
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from thetalab.core.errors import InputError

from .output import printable

APP = Path(__file__).parent.parent / "app.py"
LOOPBACK = "127.0.0.1"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8501, metavar="N", help="default: 8501")
    audience = parser.add_mutually_exclusive_group()
    audience.add_argument(
        "--classroom",
        action="store_true",
        help="serve the local network, with limits for guests",
    )
    audience.add_argument(
        "--proxy",
        type=host_name,
        metavar="HOST",
        help="serve a class through a proxy on this machine, which students reach as HOST",
    )
    parser.add_argument(
        "--lessons", type=Path, metavar="FOLDER", help="also serve your own lessons"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=serve)


def host_name(address: str) -> str:
    """From a bare name, or from a whole address."""
    if not (name := urlsplit(address if "//" in address else f"//{address}").hostname):
        raise argparse.ArgumentTypeError("give a host name, such as lab.example.edu")
    return name


def serve(arguments: argparse.Namespace) -> None:
    from thetalab.core.limits import GUESTS_ONLY_VARIABLE

    port = arguments.port
    config: dict[str, Any] = {
        "server.address": LOOPBACK,
        "server.port": port,
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    lines = [f"Theta Lab is at http://localhost:{port} (Ctrl+C stops it)"]
    if arguments.lessons:
        lines.append(_offer_lessons(arguments.lessons))
    if arguments.proxy:
        os.environ[GUESTS_ONLY_VARIABLE] = "1"  # A proxy need not say that it is one.
        config["server.allowedHosts"] = ["localhost", LOOPBACK, arguments.proxy]
        _prepare_for_a_class()
    elif arguments.classroom:
        from thetalab.server.addresses import JOIN_VARIABLE, network_addresses

        addresses = network_addresses()
        config["server.address"] = "0.0.0.0"
        _prepare_for_a_class()
        joins = [f"{address}:{port}" for address in addresses]
        os.environ[JOIN_VARIABLE] = joins[0] if joins else ""
        lines += [f"Students join at http://{join}" for join in joins] or [
            "This machine is on no network, so students cannot join. Connect it and start again."
        ]
    _check_port(config["server.address"], port)
    Thread(target=_announce, args=(port, lines, not arguments.no_browser), daemon=True).start()

    from thetalab.app import app

    sys.argv = [str(APP)]  # Streamlit looks for its configuration beside this file.
    app.run(config=config)


def _offer_lessons(folder: Path) -> str:
    """A mistake stops the start, where the teacher sees it."""
    from thetalab.course import LESSONS_VARIABLE, read_course

    names = [lesson.name for lesson in read_course(folder).teachers]
    os.environ[LESSONS_VARIABLE] = str(folder.resolve())
    return f"Your lessons: {printable(', '.join(names))}"


def _prepare_for_a_class() -> None:
    """Load now what the first students would otherwise wait for, all at once."""
    import scipy.optimize  # noqa: F401
    from threadpoolctl import threadpool_limits

    from thetalab.core import tables  # noqa: F401
    from thetalab.core.scans.predicting.models import SHIPPED, shipped_model

    for name in SHIPPED:
        shipped_model(name)
    threadpool_limits(1)  # With many visitors, one job must not take every core.


def _check_port(address: str, port: int) -> None:
    if not 0 < port < 2**16:
        raise InputError("The port must be between 1 and 65535.")
    try:
        socket.create_server((address, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Cannot use port {port}: {cause}. Choose another with --port.") from error


def _announce(port: int, lines: list[str], open_browser: bool) -> None:
    """Wait until the server answers, so that the address works as soon as it is seen."""
    import webbrowser

    while True:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                break
        time.sleep(0.05)
    print(*lines, sep="\n", flush=True)
    if open_browser:
        webbrowser.open(f"http://localhost:{port}")

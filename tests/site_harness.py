"""A plain file server and Firefox, for the static site's tests and benchmark."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

COURSE = Path(__file__).parent / "lessons" / "course"  # A teacher's.
# On top of those that Marionette sets. With no name lookups, Firefox's services can reach nothing.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
}


class PlainFiles(SimpleHTTPRequestHandler):
    """Like the least helpful host, it does not know WebAssembly's type."""

    def guess_type(self, path):
        unknown = path.endswith((".wasm", ".mjs"))
        return "application/octet-stream" if unknown else super().guess_type(path)

    def log_message(self, *_):
        pass


@contextmanager
def file_server(folder, port=0):
    """Yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", port), partial(PlainFiles, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(folder, port):
    """The installed one, with a new profile and its log in `folder`. Playwright cannot drive it."""
    from marionette_driver.marionette import Marionette

    options = {"bin": find_firefox(), "headless": True, "prefs": QUIET_FIREFOX, "app": "fxdesktop"}
    files = {"workspace": str(folder), "gecko_log": str(folder / "firefox.log")}
    driver = Marionette("127.0.0.1", port, **options, **files)
    try:
        driver.start_session()
        driver.timeout.script = 240
        yield driver
    finally:
        driver.cleanup()

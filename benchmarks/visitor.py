"""A scripted visitor that speaks Streamlit's own protocol, as a browser tab does."""

import json
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect

TIMEOUT_SECONDS = 60


def _unpack(frame: bytes) -> dict[str, Any]:
    return json.loads(frame[4 : 4 + struct.unpack_from("<I", frame)[0]])


@contextmanager
def visiting(address: str, page: str, query: str) -> Iterator["Visitor"]:
    """With the headers of a browser's first visit, so that the server keeps its work too."""
    stream = f"{address.replace('http', 'ws')}/_stcore/stream"
    headers = {"Origin": address, "Cookie": "other=1"}  # A cookie, but not that of a visit.
    with connect(stream, additional_headers=headers, max_size=None, proxy=None) as socket:
        yield Visitor(socket, address, page, query)


class Visitor:
    def __init__(self, socket: ClientConnection, address: str, page: str, query: str) -> None:
        self.socket, self.address, self.page, self.query = socket, address, page, query
        self.session = self.page_hash = ""
        self.errors: list[str] = []
        self.elements: list[tuple[str, Any, str]] = []  # Kind, element and fragment.
        self.polled = ""  # The fragment that asked to be rerun on a timer.
        self.poll_seconds = 0.5
        self._states: dict[str, WidgetState] = {}
        self._cache: dict[str, ForwardMsg] = {}

    def run(self, change: WidgetState | None = None, fragment: str = "") -> float:
        """Rerun the page or a fragment. Return the seconds until it has finished."""
        if change:
            self._states[change.id] = change
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string, state.fragment_id = self.page, self.query, fragment
        state.page_script_hash = self.page_hash
        state.widget_states.widgets.extend(self._states.values())
        state.cached_message_hashes.extend(self._cache)
        if change and change.trigger_value:
            del self._states[change.id]
        started = time.perf_counter()
        self.socket.send(message.SerializeToString())
        while (reply := self._receive("script_finished")).script_finished == (
            ForwardMsg.FINISHED_EARLY_FOR_RERUN
        ):
            pass
        if reply.script_finished == ForwardMsg.FINISHED_WITH_COMPILE_ERROR:
            self.errors.append("The page did not compile.")
        return time.perf_counter() - started

    def find(self, kind: str, key: str = "", label: str = "") -> tuple[Any, str] | None:
        """The latest such widget, and its fragment."""
        for found, element, fragment in reversed(self.elements):
            if (
                found == kind
                and element.id.endswith(key)
                and label in getattr(element, "label", "")
            ):
                return element, fragment
        return None

    def set(self, kind: str, key: str = "", label: str = "", **value: Any) -> float:
        element, fragment = self.find(kind, key, label)
        return self.run(WidgetState(id=element.id, **value), fragment)

    def frame(self, key: str) -> dict[str, Any]:
        return _unpack(self.find("bidi_component", f"frame:{key}")[0].bytes)

    @contextmanager
    def feed(self, key: str) -> Iterator[Callable[..., dict[str, Any]]]:
        """Yields a function that sends a board's commands, and returns the next frame."""
        address = f"{self.address.replace('http', 'ws')}/{self.frame(key)['feed']}"
        with connect(address, max_size=None, proxy=None) as socket:

            def ask(**commands: object) -> dict[str, Any]:
                pairs = [[name, str(value)] for name, value in commands.items()]
                socket.send(json.dumps({"commands": pairs}))
                return _unpack(socket.recv(TIMEOUT_SECONDS))

            yield ask

    def upload(self, label: str, path: Path) -> None:
        message = BackMsg()
        message.file_urls_request.session_id = self.session
        message.file_urls_request.file_names.append(path.name)
        self.socket.send(message.SerializeToString())
        (urls,) = self._receive("file_urls_response").file_urls_response.file_urls
        with requests.Session() as web:
            token = web.get(f"{self.address}/_stcore/health").cookies["_streamlit_xsrf"]
            files = {path.name: (path.name, path.read_bytes())}
            headers = {"X-Xsrftoken": token}
            web.put(self.address + urls.upload_url, files=files, headers=headers).raise_for_status()
        info = {"name": path.name, "file_id": urls.file_id, "file_urls": urls}
        self.set(
            "file_uploader", "", label, file_uploader_state_value={"uploaded_file_info": [info]}
        )

    def _receive(self, wanted: str) -> ForwardMsg:
        while True:
            message = ForwardMsg.FromString(self.socket.recv(TIMEOUT_SECONDS))
            if message.metadata.cacheable and not message.ref_hash:
                self._cache = dict([*self._cache.items()][-20:]) | {message.hash: message}
            message = self._cache.get(message.ref_hash, message)
            kind = message.WhichOneof("type")
            if kind == wanted:
                return message
            if kind == "new_session":
                self._begin_run(message)
            elif kind == "navigation":
                self.page_hash = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "auto_rerun":
                self.polled = message.auto_rerun.fragment_id
                self.poll_seconds = message.auto_rerun.interval
            elif kind == "delta" and message.delta.HasField("new_element"):
                self._note(message.delta)

    def _begin_run(self, message: ForwardMsg) -> None:
        self.session = message.new_session.initialize.session_id
        fragments = message.metadata.run.fragment_ids
        self.elements = [
            entry for entry in self.elements if fragments and entry[2] not in fragments
        ]
        if not fragments:
            self.polled = ""

    def _note(self, delta: Any) -> None:
        kind = delta.new_element.WhichOneof("type")
        element = getattr(delta.new_element, kind)
        if kind == "exception" or (kind == "alert" and element.format == element.ERROR):
            self.errors.append(str(element))
        self.elements.append((kind, element, delta.fragment_id))

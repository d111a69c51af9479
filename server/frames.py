"""The socket over which a board asks for its frames, and how often each visitor gets one.

Even a fragment's rerun makes the browser lay out all of Streamlit's page again, which takes
several times as long as drawing a frame. So frames, and a lab's commands, go round Streamlit.
"""

import secrets
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from thetalab.core.limits import is_guest

QUICKEST_SHARED_SECONDS = 1 / 60  # No screen needs more, and they would load a class's network.
SLOWEST_SECONDS = 1.0
LONGEST_MESSAGE = 2**16

# Only its visitor's work keeps a feed alive, and only that visitor is told its address.
_feeds: WeakValueDictionary[str, "Feed"] = WeakValueDictionary()


class Feed:
    """An address that answers each message with a frame."""

    def __init__(self, answer: Callable[[str], bytes]) -> None:
        self.answer, self.frames = answer, 0
        token = secrets.token_urlsafe()
        self.address = f"live-frames/{token}"  # Relative, so that it works under any base path.
        _feeds[token] = self


class Pace:
    """Gives each viewer an equal share of the server, which then makes about one frame at a time.

    So whoever asks for slow frames waits for them alone. A busy server takes longer over every
    frame, so frames then give way to everything else.
    """

    def __init__(self) -> None:
        self._viewers: dict[Hashable, tuple[float, float]] = {}  # Counts until; seconds a frame.

    def delay(self, viewer: Hashable, took: float) -> float:
        """Seconds from this viewer's frame, which took `took` seconds to make, to their next."""
        now = time.monotonic()
        _, usual = self._viewers.get(viewer, (now, took))
        usual += (took - usual) / 4
        for other, (until, _) in self._viewers.copy().items():
            if until < now:
                self._viewers.pop(other, None)
        viewers = len(self._viewers.keys() | {viewer})
        delay = min(SLOWEST_SECONDS, max(QUICKEST_SHARED_SECONDS, viewers * usual))
        self._viewers[viewer] = now + 2 * delay, usual  # Whoever does not come back has no share.
        return delay if is_guest() else 0


def _answer(token: str, message: str) -> bytes | None:
    if not (feed := _feeds.get(token)):
        return None
    feed.frames += 1
    return feed.answer(message)


async def _serve(socket: WebSocket) -> None:
    """It closes when its feed has gone, or when it is sent anything but a short text."""
    await socket.accept()
    with suppress(WebSocketDisconnect):
        while (event := await socket.receive())["type"] == "websocket.receive":
            message, frame = event.get("text"), None
            if message and len(message) <= LONGEST_MESSAGE:
                frame = await run_in_threadpool(_answer, socket.path_params["token"], message)
            if frame is None:
                return await socket.close()
            await socket.send_bytes(frame)
    return None


PACE = Pace()
FRAMES = WebSocketRoute("/{base:path}live-frames/{token}", _serve)

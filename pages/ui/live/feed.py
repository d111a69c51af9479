"""The route from which a playing page fetches its frames.

Even a fragment's rerun makes the browser lay out all of Streamlit's page again, which takes
several times as long as drawing a frame. So frames go round Streamlit, and only buttons go through.
"""

import secrets
from collections.abc import Callable
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

# Only its visitor's session keeps a feed alive, and only that visitor is told its address.
_feeds: WeakValueDictionary[str, "Feed"] = WeakValueDictionary()


class Feed:
    def __init__(self, next_frame: Callable[[], bytes]) -> None:
        self.next_frame = next_frame
        token = secrets.token_urlsafe()
        self.address = f"live-frames/{token}"  # Relative, so that it works under any base path.
        _feeds[token] = self


def _serve(request: Request) -> Response:
    feed = _feeds.get(request.path_params["token"])
    if feed is None:  # A newer run of the page has replaced it.
        return Response(status_code=204)
    # Streamlit leaves Nagle's algorithm on, which holds each body back 40 ms on a reused socket.
    headers = {"Connection": "close"}
    return Response(feed.next_frame(), headers=headers, media_type="application/octet-stream")


FRAMES = Route("/{base:path}live-frames/{token}", _serve, methods=["POST"])

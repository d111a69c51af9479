"""Keeps other web sites from opening a session."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class SameOriginOnly:
    """Streamlit would judge a foreign origin by asking an outside service for our address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        respond = self.app
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            is_socket = scope["type"] == "websocket"
            respond = WebSocketClose(1008) if is_socket else PlainTextResponse("Forbidden", 403)
        await respond(scope, receive, send)

"""Serving a folder of JavaScript modules, style sheets or pictures as plain files."""

from hashlib import sha256
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".webp": "image/webp",
    ".avif": "image/avif",
}
KEEP_FOR_GOOD = {"Cache-Control": "max-age=31536000, immutable"}


class StaticFolder:
    """Its address changes with its contents, so a browser can keep the files and none is stale."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.rglob("*") if path.suffix in MEDIA_TYPES)
        self._files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        version = sha256(b"".join(self._files.values())).hexdigest()[:12]
        self.address = f"web-{version}"  # Relative, so that it works under any base path.
        self.route = Route(f"/{{base:path}}{self.address}/{{name:path}}", self._serve)

    async def _serve(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in self._files:
            return Response(status_code=404)
        media_type = MEDIA_TYPES[Path(name).suffix]
        return Response(self._files[name], headers=KEEP_FOR_GOOD, media_type=media_type)

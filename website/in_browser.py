"""The Python that web/worker.js calls: each page's lab, the lesson strip, and what Share shows."""

import json
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from thetalab.core.errors import InputError
from thetalab.core.lessons.course import published_course
from thetalab.labs.gates import Gates
from thetalab.labs.lab import Lab
from thetalab.labs.lessons.guide import Guide
from thetalab.labs.lessons.strip import Strip
from thetalab.labs.panels.packing import pack
from thetalab.labs.playground import Playground
from thetalab.labs.settings import Settings
from thetalab.server.addresses import is_loopback

LABS: dict[str, type[Lab]] = {"gates": Gates, "playground": Playground}
COURSE = Path(__file__).with_name("course.json")  # build.py writes it.
_LINKS = {page: Settings() for page in ("home", *LABS)}


@cache
def _lab(page: str) -> Lab:
    return LABS[page](_LINKS[page])


@cache
def _strip() -> Strip:
    return Strip(Guide(published_course(COURSE.read_text("utf-8")), _LINKS))


def answer(page: str, message: str) -> bytes:
    strip, asked = _strip(), json.loads(message)
    if page == "lesson":
        if asked.get("link") and asked.get("commands"):  # Given on a first picture, so not offered.
            strip.frame(json.dumps({"link": asked.pop("link")}))
        frame = strip.frame(json.dumps(asked))
        links = {name: urlencode(link.values, safe=",") for name, link in _LINKS.items()}
        return pack(frame | {"links": links, "progress": _progress()})
    if (link := asked.get("link")) is not None:
        # The lab opens a lesson's step at once, so commands that are waiting apply to it.
        to = strip.guide.arrive(page, dict(parse_qsl(link, keep_blank_values=True)))
        if to.page == page:
            asked["link"] = urlencode(to.values)
    return _lab(page).answer(json.dumps(asked))


def restore(progress: str) -> bytes:
    """Take what the browser has kept, if anything. Returns the progress as it then stands."""
    try:
        if progress:
            _strip().guide.load(progress)
    except InputError as error:
        return json.dumps({"progress": _progress(), "notice": str(error)}).encode()
    return json.dumps({"progress": _progress()}).encode()


def _progress() -> str:
    strip = _strip()
    if not strip.moved:
        strip.guide.note_page(strip.destination.page or "home")
    return strip.guide.dump()


def share(page: str, request: str) -> bytes:
    """For a page's address, and perhaps other controls to `hide`: the link to give out, as JSON."""
    asked = json.loads(request)
    address = urlsplit(asked["address"])
    settings = Settings(dict(parse_qsl(address.query)))
    hidden = asked.get("hide", settings.hidden)
    link = address._replace(query=settings.to_share(hidden), fragment="").geturl()
    local = is_loopback(address.hostname)
    # A hidden control of a view that has not been opened yet is known only by its name.
    labels = {name: name for name in hidden}
    labels |= _lab(page).settings.labels if page in LABS else {}
    shown = {"link": link, "local": local, "labels": labels, "hidden": hidden}
    return json.dumps(shown | {"code": None if local else _qr_code(link)}).encode()


def _qr_code(link: str) -> str | None:
    import segno

    try:
        return segno.make(link, micro=False).svg_data_uri(scale=10, light="white")
    except segno.DataOverflowError:
        return None

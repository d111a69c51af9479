"""Every file of the site, in memory."""

import json
import tomllib
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from thetalab.core import lessons

from .bytecode import with_bytecode
from .in_browser import LABS
from .runtime import Files, licence_texts, runtime_files, zipped

HERE = Path(__file__).parent
ROOT = HERE.parent
PAGES = {"home": "index.html", **{page: f"{page}.html" for page in LABS}}
WORKER, LICENCES = "service-worker.js", "licences.txt"
FIXED_NAMES = (*PAGES.values(), WORKER, LICENCES)
PYTHON = (
    *("__init__.py", "labs/**/*.py", "website/__init__.py", "website/in_browser.py"),
    *("core/*.py", "core/nn/*.py", "core/gates/*.py", "core/playground/*.py"),
    *("server/__init__.py", "server/addresses.py"),
)
TEMPLATES = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def site_files(
    archives: Mapping[str, bytes], course: Mapping[str, lessons.ShortLesson] = lessons.LESSONS
) -> Files:
    """The two folders are named after their contents, so a browser never holds a stale mixture."""
    course = {name: lesson for name, lesson in course.items() if lesson.page in LABS}
    first_frames, frame_files = _first_frames(course)
    python = {f"thetalab/{name}": data for name, data in _read(ROOT, *PYTHON).items()}
    runtime, python = with_bytecode(runtime_files(archives), python)
    app = _web_files() | frame_files | {"thetalab.zip": zipped(python)}
    folders = {"runtime": f"runtime-{_version(runtime)}", "app": f"app-{_version(app)}"}
    files = {f"{folders['runtime']}/{name}": data for name, data in runtime.items()}
    files |= {f"{folders['app']}/{name}": data for name, data in app.items()}
    context = {
        **folders,
        "pages": PAGES,
        "titles": {"home": "Home"} | {page: lessons.WORKBENCHES[page][0] for page in LABS},
        "words": lessons,
        "course": course,
        "links": {name: _link(name, lesson) for name, lesson in course.items()},
        "first_frames": first_frames,
        "modules": [name for name in app if name.startswith("board/") and name.endswith(".js")],
        "theme": tomllib.loads((ROOT / ".streamlit/config.toml").read_text("utf-8"))["theme"],
    }
    for page, name in PAGES.items():
        files[name] = TEMPLATES.get_template("page.html").render(context, page=page).encode()
    files[LICENCES] = _licences(archives)
    offline = json.dumps({"version": _version(files), "files": sorted(files)})
    worker = (HERE / "web" / WORKER).read_bytes()
    return files | {WORKER: f"const SITE = {offline}\n\n".encode() + worker}


def _link(name: str, lesson: lessons.ShortLesson) -> str:
    return f"{PAGES[lesson.page]}?{urlencode({'lesson': name, **lesson.settings}, safe=',')}"


def _first_frames(course: Mapping[str, lessons.ShortLesson]) -> tuple[dict[str, str], Files]:
    """What each link of the home page opens on, to show while the runtime loads."""
    links = [(page, PAGES[page]) for page in LABS]
    links += [(lesson.page, _link(name, lesson)) for name, lesson in course.items()]
    names, files = {}, {}
    for number, (page, link) in enumerate(links):
        query = link.partition("?")[2]
        name = names[f"{page}?{query}"] = f"first/{number}.bin"
        files[name] = LABS[page]().answer(json.dumps({"link": query}))
    return names, files


def _web_files() -> Files:
    board = _read(ROOT / "pages/ui/live/web", "**/*.js", "**/*.css")
    del board["streamlit.js"]
    own = _read(HERE / "web", "*.js", "*.css")
    del own[WORKER]
    logo = _read(ROOT / "pages/ui/shell", "logo.svg")
    return {f"board/{name}": data for name, data in board.items()} | own | logo


def _licences(archives: Mapping[str, bytes]) -> bytes:
    ours = distribution("thetalab").read_text("licenses/LICENSE") or "MIT License"
    texts = {"Theta Lab": ours, **licence_texts(archives)}
    sections = [f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}\n" for title, text in texts.items()]
    return "\n".join(sections).encode("utf-8-sig")  # Hosts seldom name a text file's encoding.


def _read(folder: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _version(files: Files) -> str:
    hashes = [name.encode() + sha256(files[name]).digest() for name in sorted(files)]
    return sha256(b"".join(hashes)).hexdigest()[:12]

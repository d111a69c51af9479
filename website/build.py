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
from thetalab.core.lessons.course import Course
from thetalab.core.lessons.lesson import Lesson
from thetalab.course import read_course
from thetalab.labs.lessons.guide import Guide
from thetalab.labs.lessons.strip import Strip
from thetalab.labs.settings import Settings
from thetalab.pages.home_views import markup

from .bytecode import with_bytecode
from .in_browser import COURSE, LABS
from .runtime import Files, licence_texts, runtime_files, zipped

HERE = Path(__file__).parent
ROOT = HERE.parent
PAGES = {"home": "index.html", **{page: f"{page}.html" for page in LABS}}
WORKER, LICENCES = "service-worker.js", "licences.txt"
FIXED_NAMES = (*PAGES.values(), WORKER, LICENCES)
PYTHON = (
    *("__init__.py", "website/__init__.py", "website/in_browser.py"),
    *("labs/*.py", *(f"labs/{name}/**/*.py" for name in ("panels", "lessons", *LABS))),
    *("core/*.py", "core/nn/*.py", "core/gates/*.py", "core/playground/*.py"),
    *("core/lessons/__init__.py", "core/lessons/course.py", "core/lessons/lesson.py"),
    *("server/__init__.py", "server/addresses.py"),
)
TEMPLATES = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def other_pages(lesson: Lesson) -> list[str]:
    """Those that it opens, and that the site does not have."""
    return sorted({step.page for step in lesson.steps} - LABS.keys())


def site_files(archives: Mapping[str, bytes], course: Course | None = None) -> Files:
    """The two folders are named after their contents, so a browser never holds a stale mixture."""
    course = course or read_course()
    runnable = course.only(lambda lesson: not other_pages(lesson))
    first_frames, frame_files = _first_frames(runnable)
    python = {f"thetalab/{name}": data for name, data in _read(ROOT, *PYTHON).items()}
    python[f"thetalab/website/{COURSE.name}"] = runnable.published().encode()
    runtime, python = with_bytecode(runtime_files(archives), python)
    app = _web_files() | _home_files(runnable) | frame_files | {"thetalab.zip": zipped(python)}
    folders = {"runtime": f"runtime-{_version(runtime)}", "app": f"app-{_version(app)}"}
    files = {f"{folders['runtime']}/{name}": data for name, data in runtime.items()}
    files |= {f"{folders['app']}/{name}": data for name, data in app.items()}
    context = {
        **folders,
        "pages": PAGES,
        "titles": {"home": "Home"} | {page: lessons.WORKBENCHES[page][0] for page in LABS},
        "words": lessons,
        "markup": markup,
        "course": course,
        "links": {lesson.name: _link(lesson) for lesson in runnable.lessons},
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


def _link(lesson: Lesson) -> str:
    return f"{PAGES[lesson.steps[0].page]}?{urlencode(lesson.link, safe=',')}"


def _first_frames(course: Course) -> tuple[dict[str, str], Files]:
    """What each link of the home page opens on, to show while the runtime loads."""
    frames = {f"{page}?": LABS[page]().answer() for page in LABS}
    for lesson in course.lessons:
        page, query = lesson.steps[0].page, urlencode(lesson.link, safe=",")
        if not lesson.seeded:
            frames[f"{page}?{query}"] = LABS[page]().answer(json.dumps({"link": query}))
        link = urlencode({"page": page, "query": query})
        strip = Strip(Guide(course, {page: Settings()}))
        frames[f"lesson?{link}"] = strip.answer(json.dumps({"link": link}))
    names = {link: f"first/{number}.bin" for number, link in enumerate(frames)}
    return names, {names[link]: frame for link, frame in frames.items()}


def _web_files() -> Files:
    board = _read(ROOT / "pages/ui/live/web", "**/*.js", "**/*.css")
    del board["streamlit.js"]
    own = _read(HERE / "web", "*.js", "*.css")
    del own[WORKER]
    logo = _read(ROOT / "pages/ui/shell", "logo.svg")
    return {f"board/{name}": data for name, data in board.items()} | own | logo


def _home_files(course: Course) -> Files:
    names = ["learnt", "learning", *LABS, *(f"lesson-{lesson.name}" for lesson in course.bundled)]
    return _read(markup.STYLE.parent, "home.css", *(f"pictures/{name}.*" for name in names))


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

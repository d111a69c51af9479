"""What all labs share: taking a browser's message, and answering it with a frame."""

import json
import logging
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode

import numpy as np

from thetalab.core.errors import FAULT, InputError

from .panels.inputs import Input, notice
from .panels.layout import Panel, column
from .panels.packing import pack
from .settings import Check, Settings, in_url, one_of, record, refusal, within
from .snapshot import Snapshot, as_in_link

Value = TypeVar("Value")

MOST_COMMANDS = 64  # In one message. web/conversation.js repeats it.
_ANYWHERE = within(-1e6, 1e6)
_DRAG = record(one_of(["start", "move", "end"]), _ANYWHERE, _ANYWHERE, separator=",")


class Drag(NamedTuple):
    """Where the hand is, in the units of the plot's axes. It may have left the plot."""

    phase: Literal["start", "move", "end"]
    x: float
    y: float


class Lab:
    """A lab defines `read` and `draw`, and `advance` if it moves by itself.

    Drawing a control also offers its command. Only the commands that the last frame offered are
    obeyed, and only with a value that passes their check.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.dragging = False  # A hand is on a plot or an edge.
        self._offered: dict[str, tuple[Callable[[Any], object], Check[Any]]] = {}
        self._unfolded: set[str] = set()
        self._notices: list[str] = []

    def read(self) -> None:
        """Bring the lab into line with its settings. It runs first, and after each command."""

    def advance(self) -> bool:
        """Do one frame's work, and say whether there is more."""
        return False

    def draw(self) -> Panel:
        raise NotImplementedError

    def snapshot(self) -> Snapshot | None:
        """The run as it stands, for a lesson's goals. By default it has no measures."""
        values = as_in_link(self.settings.in_force)
        return Snapshot(dict(self.settings.values), values, np.empty(0), lambda _: set())

    def answer(self, message: str = "{}") -> bytes:
        return pack(self.frame(message))

    def frame(self, message: str = "{}") -> dict[str, Any]:
        """Obey a message, and describe the lab as it then stands."""
        was_dragging = self.dragging
        link, commands, self.dragging = _parse(message)
        if link is not None:
            self.settings.open(dict(parse_qsl(link.removeprefix("?"), keep_blank_values=True)))
        if (commands and not was_dragging) or link is not None:
            self._notices = []
        try:
            self.read()
            for name, text in commands:
                self._obey(name, text)
            moving = self.advance()
            self._offered = {}
            panels = self.draw()
            self.settings.report(self.snapshot)
        except Exception:  # The page says so, and the link stays as it is.
            logging.getLogger(__name__).exception("A lab failed")
            moving, panels = False, notice(FAULT, "wrong")
        while self.settings.refused:
            self.say(refusal(self.settings.refused.pop(0)))
        return {
            "panels": panels,
            "moving": moving,
            "link": urlencode(self.settings.values, safe=","),
            "notices": self._notices,
        }

    def say(self, text: str) -> None:
        """Show a message over the board until the next command. So does raising InputError."""
        self._notices = list(dict.fromkeys([*self._notices, text]))

    def get(self, setting: Input[Value], default: Value) -> Value:
        return self.settings.value(setting.name, default, setting.check)

    def offer(self, name: str, action: Callable[[Value], object], check: Check[Value]) -> str:
        """Accept a command until the next frame. Returns its name, for a panel to send."""
        self._offered[name] = action, check
        return name

    def control(
        self,
        setting: Input[Value],
        value: Value,
        action: Callable[[Value], object] | None = None,
        **look: object,
    ) -> Panel | None:
        """An input, or None if the link hides it. A new value goes to `action`, or to the link."""
        if not self.settings.shows(setting.name, setting.label):
            return None
        return self.input(setting, value, action, **look)

    def input(
        self,
        setting: Input[Value],
        value: Value,
        action: Callable[[Value], object] | None = None,
        **look: object,
    ) -> Panel:
        """Like `control`, for an input that a teacher cannot hide by its own name."""
        name = setting.name
        if not look.get("disabled"):
            change = action or (lambda new: self.settings.assign({name: new}))
            self.offer(name, change, setting.check)
        return {"name": name, "label": setting.label, "value": in_url(value)} | setting.look | look

    def button(self, label: str, action: Callable[[], object], **look: object) -> Panel:
        """`look` may have `primary`, `disabled`, `help`, an `icon` of web/dom.js, or a `name`."""
        panel = {"kind": "button", "name": label, "label": label, **look}
        if not look.get("disabled"):
            self.offer(str(panel["name"]), lambda _: action(), str)
        return panel

    def fold(self, title: str, content: Callable[[], Panel]) -> Panel:
        """A folding section. Its content is made only while it is open."""
        is_open = title in self._unfolded
        self.offer(title, lambda _: self._unfolded.symmetric_difference_update([title]), str)
        return column(content() if is_open else None) | {
            "kind": "fold",
            "name": title,
            "open": is_open,
        }

    def drag(self, name: str, action: Callable[[Drag], object]) -> str:
        """Offer the command that a `draggable` plot sends."""
        return self.offer(name, lambda values: action(Drag(*values)), _DRAG)

    def _obey(self, name: str, text: str) -> None:
        if name not in self._offered:
            return
        action, check = self._offered[name]
        try:
            value = check(text)
        except ValueError:
            return
        try:
            action(value)
        except InputError as error:
            self.say(str(error))
        self.read()


def _parse(message: str) -> tuple[str | None, list[list[str]], bool]:
    """A message's link, commands and whether a hand is dragging. Nonsense asks for nothing."""
    try:
        parts = json.loads(message)
        link, commands = parts.get("link"), parts.get("commands", [])[:MOST_COMMANDS]
        pairs = [[name, text] for name, text in commands if type(name) is type(text) is str]
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        return None, [], False
    return link if isinstance(link, str) else None, pairs, parts.get("dragging") is True

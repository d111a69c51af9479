"""Forty scripted visitors on one server, over loopback, for a fixed time. All are guests."""

import json
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import psutil
from harness import THETALAB, free_port, serving

from .measure import Row, duration, public_set
from .visitor import Visitor, visiting

ARRIVAL_SECONDS = 10
LESSON_SECONDS = 75
RECONNECT_SECONDS = 120 + 15  # Streamlit keeps a session this long, in case its visitor returns.


@dataclass
class Tally:
    ends: float
    replies: list[float] = field(default_factory=list)
    frames: int = 0
    models: int = 0
    errors: list[str] = field(default_factory=list)

    def moves(self, chance: random.Random) -> Iterator[float]:
        """The times of a visitor's moves: every two to four seconds until the end."""
        while (when := time.monotonic() + chance.uniform(2, 4)) < self.ends:
            yield when


def pick(visitor: Visitor, kind: str, key: str, chance: random.Random) -> float:
    """Choose any option of a widget."""
    option = chance.choice(visitor.find(kind, key)[0].options)
    if kind == "selectbox":
        return visitor.set(kind, key, string_value=option)
    return visitor.set(kind, key, string_array_value={"data": [getattr(option, "content", option)]})


def change(visitor: Visitor, ask: Callable[..., object], **commands: object) -> float:
    """Seconds until a lab shows a change. The page then reruns, to write the address bar."""
    started = time.perf_counter()
    ask(**commands)
    seconds = time.perf_counter() - started
    visitor.run()
    return seconds


def set_thetas(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    with visitor.feed("gates") as ask:
        for when in tally.moves(chance):
            time.sleep(when - time.monotonic())
            theta = {f"t{chance.randrange(3)}": chance.randrange(-50, 50) / 10}
            tally.replies.append(change(visitor, ask, **theta))


def retrain(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    for when in tally.moves(chance):
        time.sleep(when - time.monotonic())
        started = time.perf_counter()
        pick(visitor, "slider", chance.choice(["trainer:rate", "trainer:units:0"]), chance)
        while visitor.polled:  # The reply counts when the new result is there.
            time.sleep(visitor.poll_seconds)
            visitor.run(fragment=visitor.polled)
        if visitor.frame("trainer")["feed"]:
            with visitor.feed("trainer") as ask:
                while delay := ask()["again"]:
                    time.sleep(delay)
            visitor.run()
        tally.replies.append(time.perf_counter() - started)


def browse_scans(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    for when in tally.moves(chance):
        time.sleep(when - time.monotonic())
        tally.replies.append(pick(visitor, "button_group", "admri:example", chance))


def play(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    with visitor.feed("playground") as ask:
        ask(play="")
        for when in tally.moves(chance):
            while (asked := time.monotonic()) < when:
                delay = max(1 / 60, ask()["wait"])  # A screen shows no more than that.
                tally.frames += 1
                time.sleep(max(0, asked + delay - time.monotonic()))
            tally.replies.append(change(visitor, ask, noise=chance.randrange(0, 50, 5)))


def train_on_scans(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    """Upload the whole public set, then train the 2500-1670-4 network again and again."""
    visitor.upload("Labelled scans", public_set())
    training = False
    while time.monotonic() < tally.ends:
        time.sleep(visitor.poll_seconds)
        if visitor.polled:
            visitor.run(fragment=visitor.polled)
            continue
        tally.models += training
        if training:  # A visitor may keep only a few models.
            visitor.set("button", label="Remove", trigger_value=True)
        tally.replies.append(visitor.set("button", label="Train", trigger_value=True))
        training = True


def draw_digits(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    """A stroke of ten moves at each turn. Its slowest answer counts."""
    with visitor.feed("pictures") as ask:
        for when in tally.moves(chance):
            time.sleep(max(0, when - time.monotonic()))
            points, slowest = [], 0.0
            for _ in range(10):
                points += [chance.randrange(200, 800), chance.randrange(200, 800)]
                asked = time.monotonic()
                delay = ask(drawing=",".join(map(str, points)))["wait"]
                slowest = max(slowest, time.monotonic() - asked)
                time.sleep(max(0, asked + delay - time.monotonic()))
            tally.replies.append(slowest)


def start_and_leave(visitor: Visitor, tally: Tally, chance: random.Random) -> None:
    """Press Play on the largest and longest run that the page offers, and close the tab."""
    while visitor.polled:
        time.sleep(visitor.poll_seconds)
        visitor.run(fragment=visitor.polled)
    request = {"request": {"commands": [{"id": 1, "name": "play"}]}}
    visitor.set("bidi_component", "frame:trainer", json_value=json.dumps(request))
    with visitor.feed("trainer") as ask:
        for _ in range(10):
            time.sleep(ask()["again"])


Behaviour = Callable[[Visitor, Tally, random.Random], None]
CLASS: list[tuple[Behaviour, str, str]] = [
    *[(train_on_scans, "admri", f"view=train&recipe=classic&seed={seed}") for seed in range(2)],
    *[(play, "playground", f"seed={seed}") for seed in range(10)],
    # Seeds of their own, so that no visitor is served another's cached run.
    *[(retrain, "trainer", f"seed={seed}") for seed in range(12)],
    *[(set_thetas, "gates", "")] * 4,
    *[(set_thetas, "gates", "lesson=neuron")] * 3,
    *[(draw_digits, "pictures", "")] * 4,
    (start_and_leave, "trainer", f"layers={','.join(['128'] * 8)}&epochs=50000"),
    *[(browse_scans, "admri", "")] * 4,
]


def attend(address: str, seat: int, tally: Tally) -> None:
    behave, page, query = CLASS[seat]
    chance = random.Random(seat)
    time.sleep(chance.uniform(0, ARRIVAL_SECONDS))
    try:
        with visiting(address, page, query) as visitor:
            tally.replies.append(visitor.run())
            behave(visitor, tally, chance)
        tally.errors += visitor.errors
    except Exception as error:
        tally.errors.append(f"{behave.__name__}: {error!r}")


def megabytes(server: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in [server, *server.children()]) / 2**20


def rows() -> Iterator[Row]:
    if not public_set():
        yield Row("Skipped, because THETALAB_TEST_DATA is not set", "")
        return
    port = free_port()
    command = [*THETALAB, "--proxy", "localhost", "--no-browser", "--port", str(port)]
    with serving(command, port, stdout=subprocess.DEVNULL) as process:
        server, sizes = psutil.Process(process.pid), []
        time.sleep(5)  # The teacher starts it before the class comes.
        before = megabytes(server)
        tally = Tally(time.monotonic() + LESSON_SECONDS)
        with ThreadPoolExecutor(len(CLASS)) as seats:
            address = f"http://127.0.0.1:{port}"
            visits = [seats.submit(attend, address, seat, tally) for seat in range(len(CLASS))]
            while not all(visit.done() for visit in visits):
                sizes.append(megabytes(server))
                time.sleep(0.1)
        yield Row("Errors", str(tally.errors or "none"), "", "none", not tally.errors)
        median, slow = np.percentile(tally.replies, [50, 95])
        replies = f"95th percentile {duration(slow)}, median {duration(median)}"
        yield Row(f"{len(tally.replies):,} replies", replies, "", "under 0.5 s", bool(slow < 0.5))
        rate = tally.frames / 10 / (LESSON_SECONDS - ARRIVAL_SECONDS / 2)
        yield Row(
            "Playground frames, each of 10 players", f"{rate:.1f} a second", "", "10", rate >= 10
        )
        yield Row("MRI networks trained meanwhile", str(tally.models))
        peak = max(sizes)
        yield Row(
            "Server memory",
            f"{before:,.0f} MB idle",
            "",
            "under 2 GB",
            peak < 2000,
            f"{peak:,.0f} MB",
        )
        time.sleep(RECONNECT_SECONDS)
        after = megabytes(server)
        fell = after - before < (peak - before) / 2
        yield Row(
            "Server memory after all have left", f"{after:,.0f} MB", "", "over halfway back", fell
        )

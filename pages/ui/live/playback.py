"""A player's buttons, and the loop of frames.

The browser asks for each frame after it has drawn the last. So a slow machine gets fewer frames
instead of a backlog, and a closed tab trains nothing.
"""

import time
from collections.abc import Callable, Mapping

import streamlit as st

from thetalab.labs.panels.layout import Panel, column
from thetalab.labs.panels.packing import pack
from thetalab.labs.player import FRAME_SECONDS, Player
from thetalab.pages.ui.state import ShellState, state_of
from thetalab.server.frames import PACE, Feed

from .board import Actions, show


def play(
    player: Player,
    draw: Callable[[], Panel],
    *,
    key: str,
    reset: Callable[[], object],
    readouts: Callable[[], Mapping[str, str]] = dict,
) -> None:
    """Play, pause, step and reset, above the panels that `draw` returns for each frame.

    `reset` must drop or replace the player. The whole page reruns whenever the player starts or
    comes to rest, so the rest of the page can follow it. In between, `draw` and `readouts` run
    outside any script, so they must not call Streamlit.
    """
    shell = state_of(ShellState)
    board, viewer = shell.boards[key], id(shell)
    if board.play_next:
        board.play_next = False
        player.play()
        st.rerun()
    replaced = False  # Quick presses arrive together, so Play may follow a Reset.

    def pause(_: None) -> None:
        board.play_next = False
        player.pause()

    def start_again(_: None) -> None:
        nonlocal replaced
        pause(None)
        reset()
        replaced = True

    def start(_: None) -> None:
        if player.finished or replaced:
            start_again(None)
            board.play_next = True
        else:
            player.play()

    commands: Actions = {
        "play": start,
        "pause": pause,
        "step": lambda _: player.step(),
        "reset": start_again,
    }

    def panels() -> Panel:
        return column(player.transport(readouts()), draw())

    def next_frame(_: str) -> bytes:
        began = time.monotonic()
        player.advance()
        moving, drawn = player.playing or player.busy, panels()
        delay = max(FRAME_SECONDS, PACE.delay(viewer, took=time.monotonic() - began))
        return pack({"panels": drawn, "again": delay if moving else None})

    feed = Feed(next_frame) if player.playing or player.busy else None
    show(panels(), key, commands, feed)

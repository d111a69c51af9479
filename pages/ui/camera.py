"""The visitor's camera. Its frames come as JPEG files."""

from base64 import b64decode
from collections.abc import Callable

from .live import show

FRAME_SIDE = 128
MOST_FRAMES = 25  # in a take, since a longer one adds little but more of the same
RECORDING_SECONDS, WATCHING_SECONDS = 0.2, 0.5  # between frames


def show_camera(key: str, receive: Callable[[list[bytes]], None], watches: bool = False) -> None:
    """`receive` gets the frames of each take. A camera that `watches` sends one after another."""

    def arrive(frames: list[str]) -> None:
        receive([b64decode(frame) for frame in frames[:MOST_FRAMES]])

    panel = {
        "kind": "camera",
        "watches": watches,
        "side": FRAME_SIDE,
        "most": MOST_FRAMES,
        "seconds": WATCHING_SECONDS if watches else RECORDING_SECONDS,
    }
    show(panel, key, {"look" if watches else "take": arrive})

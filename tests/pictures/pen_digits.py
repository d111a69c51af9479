"""Digits as a pen would write them, made up for the tests and the benchmark."""

import numpy as np


def arc(x, y, across, down, start, stop):
    """Angles are in degrees, anticlockwise from the right. y runs down the page."""
    angles = np.radians(np.linspace(start, stop, 14))
    return list(zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True))


# Each is a list of strokes, in a box from 0 to 1.
WRITTEN = [
    (0, [arc(0.5, 0.5, 0.33, 0.5, 90, 450)]),
    (1, [[(0.52, 0), (0.48, 1)]]),
    (2, [[*arc(0.5, 0.27, 0.3, 0.27, 160, -40), (0.15, 1), (0.9, 1)]]),
    (3, [[*arc(0.45, 0.24, 0.3, 0.24, 150, -90), *arc(0.45, 0.74, 0.35, 0.26, 90, -150)]]),
    (4, [[(0.25, 0), (0.15, 0.55), (0.85, 0.55)], [(0.7, 0), (0.68, 1)]]),
    (4, [[(0.62, 0), (0.1, 0.62), (0.9, 0.62)], [(0.65, 0), (0.65, 1)]]),
    (5, [[(0.28, 0), (0.22, 0.45), *arc(0.45, 0.7, 0.35, 0.3, 120, -150)], [(0.28, 0), (0.8, 0)]]),
    (6, [[*arc(0.7, 0.7, 0.5, 0.7, 90, 180), *arc(0.5, 0.74, 0.3, 0.26, 180, 530)]]),
    (7, [[(0.15, 0), (0.85, 0), (0.4, 1)]]),
    (7, [[(0.15, 0), (0.85, 0), (0.45, 1)], [(0.4, 0.52), (0.88, 0.52)]]),
    (8, [[*arc(0.5, 0.23, 0.25, 0.23, -90, 270), *arc(0.5, 0.73, 0.3, 0.27, 90, -270)]]),
    (9, [[*arc(0.48, 0.25, 0.28, 0.25, 0, 360), (0.7, 1)]]),
]


def on_pad(strokes, size, left, top, random=None):
    """The text that the pad sends. With `random`, the hand slants, stretches and shakes."""
    lean, width = (random.uniform(-0.25, 0.1), random.uniform(0.8, 1.2)) if random else (0, 1)
    texts = []
    for stroke in strokes:
        points = (np.array(stroke) - 0.5) @ np.array([[width, 0], [lean, 1]]) + 0.5
        points += random.normal(0, 0.015, points.shape) if random else 0
        places = np.rint(points * size + [left, top]).clip(0, 1000).astype(int)
        texts.append(",".join(map(str, places.ravel())))
    return ";".join(texts)

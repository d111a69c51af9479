"""`python -m benchmarks.scan_copies ZIP`: how far another copy of a slice moves its answer.

ZIP is the public set. Each slice is answered by a network that has not met its person.
"""

import argparse
import io
import pickle
import zipfile
from collections.abc import Callable

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from thetalab.core.jobs import finish
from thetalab.core.reading.listing import MemoryFile
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.people.grouping import find_people
from thetalab.core.scans.preparing.features import FEATURES
from thetalab.core.scans.pretrain import SEED
from thetalab.core.scans.training.methods import METHODS, Task, fit_calibrated
from thetalab.core.splits import folds

SLICES = 400
BILINEAR, BICUBIC = Image.Resampling.BILINEAR, Image.Resampling.BICUBIC
Copier = Callable[[Image.Image], bytes]


def saved(image: Image.Image, kind: str = "BMP", **options: int) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def curved(curve: Callable[[float], float]) -> Copier:
    table = [round(255 * min(1, max(0, curve(shade / 255)))) for shade in range(256)]
    return lambda image: saved(image.point(table))


def window(black: float, white: float, gamma: float = 1) -> Copier:
    return curved(lambda shade: max(0, (shade - black) / (white - black)) ** gamma)


def resized(side: int, smoothing: Image.Resampling, kind: str = "BMP") -> Copier:
    return lambda image: saved(image.resize((side, side), smoothing), kind)


def cut_onto(shade: int, blur: float = 0) -> Copier:
    def cut(image: Image.Image) -> bytes:
        inside = np.uint8(255) * ndimage.binary_fill_holes(np.asarray(image) > 12)
        mask = Image.fromarray(inside).filter(ImageFilter.GaussianBlur(blur))
        return saved(Image.composite(image, Image.new("L", image.size, shade), mask))

    return cut


def pickled(image: Image.Image) -> bytes:
    pixels = np.ravel(image.resize((50, 50), Image.Resampling.LANCZOS))
    return pickle.dumps(pd.DataFrame({"X": [pixels]}))


COPIES: dict[str, list[Copier]] = {
    "Unchanged": [saved],
    "Gamma 0.7": [window(0, 1, 0.7)],
    "Gamma 1.4": [window(0, 1, 1.4)],
    "Window from -10% to 110%": [window(-0.1, 1.1)],
    "Window from 5% to 95%, with gamma 0.7 or 1.4": [window(0.05, 0.95, g) for g in (0.7, 1.4)],
    "Window from 0 to 90%": [window(0, 0.9)],
    "Window from 0 to 80%": [window(0, 0.8)],
    "Window from 10% to 100%": [window(0.1, 1)],
    "Window from 15% to 100%": [window(0.15, 1)],
    "Window from 20% to 100%": [window(0.2, 1)],
    "An S-shaped curve, DICOM's sigmoid": [curved(lambda x: 1 / (1 + np.exp(2 - 4 * x)))],
    "WebP, JPEG quality 50, or dimmed to 60%": [
        lambda image: saved(image, "WEBP"),
        lambda image: saved(image, "JPEG", quality=50),
        curved(lambda shade: 0.6 * shade),
    ],
    "Half turn, inside white margins": [lambda i: saved(ImageOps.expand(i.rotate(180), 25, 255))],
    "Enlarged to 400 x 400": [resized(400, BICUBIC)],
    "128 x 128: bilinear, bicubic, or bicubic as JPEG": [
        resized(128, BILINEAR),
        resized(128, BICUBIC),
        resized(128, BICUBIC, "JPEG"),
    ],
    "96 x 96: bilinear or bicubic": [resized(96, BILINEAR), resized(96, BICUBIC)],
    "Cut out onto white, with a hard edge": [cut_onto(255)],
    "Cut out onto white, with a soft edge": [cut_onto(255, blur=1)],
    "Cut out onto near-black": [cut_onto(24)],
    "64 x 64, enlarged again": [lambda image: saved(image.resize((64, 64)).resize(image.size))],
    "A row of a classic pickle, 50 x 50": [pickled],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip")
    path = parser.parse_args().zip
    scans = finish(read_scans([path])).labelled()
    people, everyone = finish(find_people(scans)).ids, np.arange(len(scans))
    inputs = FEATURES[METHODS["calibrated"].features].of_pictures
    x = np.vstack([inputs(block) for block in np.array_split(scans.aligned, 100)])
    task = Task(x, scans.labels, people, scans.classes, scans.aligned, everyone, SEED)
    rows = np.random.default_rng(SEED).permutation(everyone)[:SLICES]
    networks = [
        (finish(fit_calibrated(task.take(train))).network, np.isin(rows, test))
        for train, test in folds(scans.labels, 5, SEED, people)
    ]
    with zipfile.ZipFile(path) as archive:
        files = [archive.read(scans.names[row].split(".zip/")[1]) for row in rows]
    images = [Image.open(io.BytesIO(data)).convert("L") for data in files]

    print("| Copy | 95% are within | Largest | Refused |\n| --- | --- | --- | --- |")
    for name, copiers in COPIES.items():
        changes = []
        for copier in copiers:
            copies = finish(read_scans([MemoryFile("copy", copier(image)) for image in images]))
            for network, unmet in networks:
                kept = unmet & copies.accepted
                after = network.predict(inputs(copies.aligned[kept]))
                changes.extend(np.abs(after - network.predict(x[rows[kept]])).max(axis=1))
        refused = 1 - len(changes) / (SLICES * len(copiers))
        print(f"| {name} | {np.quantile(changes, 0.95):.3f} | {max(changes):.3f} | {refused:.1%} |")


if __name__ == "__main__":
    main()

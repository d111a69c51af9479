"""`PYTHONPATH=tests python -m benchmarks.picture_checks [PHOTOGRAPH ...]`: copies and novelty.

The photographs are cut into tiles, and each tile is one original. Without any, they are made up.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from pictures.altered_copies import ALTERATIONS, photograph, shapes, share_together
from PIL import Image

from thetalab.core.jobs import finish
from thetalab.core.pictures.copies import find_groups
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.gathering import gather
from thetalab.core.pictures.novelty import summarise, unfamiliar
from thetalab.core.pictures.picture_set import as_image, as_pixels
from thetalab.core.pictures.reading import small_picture
from thetalab.core.pictures.reading.shrinking import thumbnail
from thetalab.core.pictures.training.run import cross_validation
from thetalab.core.pictures.training.suiting import suited_recipe

Kinds = dict[str, list[Image.Image]]
ORIGINALS = 300


def tiles(paths: list[str]) -> list[Image.Image]:
    """Square and oblong by turns, leaving out those of nearly one shade."""
    found = []
    for number, path in enumerate(paths):
        image, (width, height) = (
            Image.open(path).convert("RGB"),
            ((128, 128), (160, 120))[number % 2],
        )
        image.thumbnail((800, 800))
        for row, column in np.ndindex(image.height // height, image.width // width):
            left, top = column * width, row * height
            found.append(image.crop((left, top, left + width, top + height)))
    return [tile for tile in found if np.std(tile.convert("L")) > 8]


def shuffled(images: list[Image.Image]) -> list[Image.Image]:
    return [images[at] for at in np.random.default_rng(0).permutation(len(images))]


def shuffled_groups(images: list[Image.Image]) -> np.ndarray:
    order = np.random.default_rng(1).permutation(len(images))
    return finish(find_groups(np.array([thumbnail(images[at]) for at in order])))[np.argsort(order)]


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def copies_found(kinds: Kinds) -> None:
    line("One copy of each original", *kinds)
    for name, alter in ALTERATIONS.items():
        shares, random = [], np.random.default_rng(2)
        for images in (every[:ORIGINALS] for every in kinds.values()):
            groups = shuffled_groups(images + [alter(image, random) for image in images])
            shares.append(f"{share_together(groups, np.tile(np.arange(len(images)), 2)):.0%}")
        line(name, *shares)


def groups_without_copies(kinds: Kinds) -> None:
    line("With no copies", "Pictures", "Groups", "Largest", "CPU time")
    for name, images in kinds.items():
        started = time.process_time()
        sizes = np.bincount(shuffled_groups(images))
        line(name, len(images), len(sizes), sizes.max(), f"{time.process_time() - started:.1f} s")


def random_labels(kinds: Kinds) -> None:
    line("Four random classes, six copies of each original", "Split at random", "Split by group")
    ways = list(ALTERATIONS.values())
    for name, every in kinds.items():
        random = np.random.default_rng(3)
        images = [
            way(image, random) for image in every[:ORIGINALS] for way in random.choice(ways, 6)
        ]
        labels = np.repeat(random.permutation(len(images) // 6) % 4, 6).astype(str).tolist()
        names = random.permutation(len(images)).astype(str).tolist()
        grouped = finish(gather(list(map(small_picture, names, images)), labels))
        recipe = replace(suited_recipe(grouped), augment=False)
        both = replace(grouped, groups=np.arange(len(grouped))), grouped
        line(name, *(f"{finish(cross_validation(each, recipe, 3)).accuracy:.1%}" for each in both))


def called_unfamiliar(kinds: Kinds) -> None:
    line("Trained on", *kinds, "Its own, as negatives")
    for name, images in kinds.items():
        mode = images[0].mode
        pixels = {
            kind: np.array([as_pixels(one.convert(mode).resize((28, 28), 2)) for one in every])
            for kind, every in kinds.items()
        }
        training, pixels[name] = np.array_split(pixels[name], 2)
        for count in (60, len(training)):
            summary, new = summarise(training[:count]), [*pixels.values(), 255 - pixels[name]]
            line(f"{count} {name}", *(f"{unfamiliar(summary, each).mean():.1%}" for each in new))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.picture_checks")
    parser.add_argument("paths", nargs="*", metavar="PHOTOGRAPH")
    photographs = tiles(parser.parse_args().paths) or list(map(photograph, range(ORIGINALS)))
    kinds = {
        "photographs": shuffled(photographs),
        "digits": shuffled(list(map(as_image, digits().pixels))),
        "shapes": shuffled(shapes(200, noise=5)),
    }
    for table in (copies_found, groups_without_copies, random_labels, called_unfamiliar):
        table(kinds)
        print()


if __name__ == "__main__":
    main()

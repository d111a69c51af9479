"""Made-up pictures, and files and zips of them."""

import io
import zipfile

import numpy as np
from PIL import Image, ImageDraw


def encoded(picture, kind="PNG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def scene(colour, seed, size=(48, 40)):
    """Blots of one colour on a mottled ground. No two seeds give copies."""
    random = np.random.default_rng(seed)
    ground = Image.fromarray(random.integers(60, 200, (9, 9), np.uint8))
    image = ground.resize(size, Image.Resampling.BICUBIC).convert("RGB")
    for x, y in random.uniform(0.15, 0.85, (3, 2)) * size:
        ImageDraw.Draw(image).circle((x, y), min(size) / 8, colour)
    return image


def colour_files(each=20):
    """Class folders that any network can tell apart."""
    return {
        f"{colour}/{number}.png": encoded(scene(colour, (place, number)))
        for place, colour in enumerate(("blue", "red"))
        for number in range(each)
    }

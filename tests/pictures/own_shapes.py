"""Made-up pictures of discs and bars, and a camera that can be shown them."""

import io
import zipfile

import numpy as np
from PIL import Image, ImageDraw


def shape_picture(kind, seed, size=(90, 70)):
    """A red disc or a blue bar, on a blotchy ground of its own."""
    random = np.random.default_rng([seed, kind == "disc"])
    ground = random.integers(90, 200, (5, 5, 3), np.uint8)
    image = Image.fromarray(ground).resize(size, Image.Resampling.BICUBIC)
    (x, y), reach = random.uniform(0.35, 0.65, 2) * size, random.uniform(0.15, 0.25) * size[1]
    if kind == "disc":
        ImageDraw.Draw(image).circle((x, y), reach, (220, 30, 30))
    else:
        box = x - reach / 2, y - 1.4 * reach, x + reach / 2, y + 1.4 * reach
        ImageDraw.Draw(image).rectangle(box, (20, 40, 220))
    return image


def encoded(image, form="PNG"):
    file = io.BytesIO()
    image.save(file, form)
    return file.getvalue()


def shape_files(kind, count, folder="", first=0):
    seeds = range(first, first + count)
    return {f"{folder}{kind}{seed}.png": encoded(shape_picture(kind, seed)) for seed in seeds}


def zip_of(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def fake_camera(path, images):
    """Chromium's arguments for a camera that shows each picture in turn, for a second."""
    frames = (encoded(image.resize((320, 240)), "JPEG") * 30 for image in images)
    path.write_bytes(b"".join(frames))
    return ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={path}"]

"""Seeded pictures that the models must refuse."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

SHAPE = (208, 176)


def _radius(rng, height=85, width=68):
    y, x = np.indices(SHAPE)
    return np.hypot(
        (y - 104) / (height + rng.uniform(-8, 8)), (x - 88) / (width + rng.uniform(-8, 8))
    )


def _texture(rng, sigma):
    field = ndimage.gaussian_filter(rng.normal(size=SHAPE), sigma)
    return field / field.std()


def blank(rng, scan):
    return np.full(SHAPE, rng.choice([0, 255, rng.integers(256)]))


def noise(rng, scan):
    return 128 + 60 * _texture(rng, rng.uniform(0, 20))


def textured_oval(rng, scan):
    texture = rng.uniform(10, 80) * _texture(rng, rng.uniform(0.3, 12))
    return (_radius(rng) < 1) * (rng.uniform(110, 200) + texture)


def smooth_oval(rng, scan):
    radius = _radius(rng)
    return (radius < 1) * (160 + rng.uniform(-150, 90) * radius ** rng.uniform(0.5, 4))


def drawing(rng, scan):
    image = Image.new("L", SHAPE[::-1], int(rng.choice([0, 255])))
    pen = ImageDraw.Draw(image)
    pen.ellipse((18, 18, 156, 190), fill=int(rng.integers(100, 240)))
    for _ in range(rng.integers(1, 12)):
        corners = np.sort(rng.integers(30, 160, (2, 2)), axis=0).ravel().tolist()
        rng.choice([pen.ellipse, pen.rectangle, pen.line])(corners, fill=int(rng.integers(256)))
    return np.asarray(image)


def skull_on(rng, scan):
    outside = ndimage.distance_transform_edt(~ndimage.binary_fill_holes(np.pad(scan, 20) > 30))
    bone, scalp = rng.uniform(3, 9), rng.uniform(3, 8)
    ring = (outside > bone) & (outside < bone + scalp)
    head = ring * rng.uniform(120, 255) + (outside < bone) * (outside > 0) * rng.uniform(0, 35)
    return np.pad(scan, 20) + ndimage.gaussian_filter(head, 0.8)


def shuffled_tiles(rng, scan):
    tiles = scan[24:184, 24:152].reshape(10, 16, 8, 16).swapaxes(1, 2).reshape(80, 16, 16)
    mixed = rng.permutation(tiles).reshape(10, 8, 16, 16).swapaxes(1, 2).reshape(160, 128)
    return np.pad(mixed, 24) * (scan > 30)


def inverted_contrast(rng, scan):
    return ndimage.binary_fill_holes(scan > 30) * (270.0 - scan)


def badge(rng, scan):
    image = Image.fromarray(((_radius(rng) < 1) * rng.integers(120, 255)).astype(np.uint8))
    letters = "".join(rng.choice(list("XHAMWVYTO8"), rng.integers(1, 4)))
    font = ImageFont.load_default(int(rng.integers(30, 110)))
    ImageDraw.Draw(image).text((88, 104), letters, int(rng.integers(70)), font, anchor="mm")
    return np.asarray(image)


def inkblot(rng, scan):
    texture = _texture(rng, rng.uniform(2, 8))
    return (_radius(rng) < 1) * np.clip(165 + 40 * (texture + texture[:, ::-1]), 35, 230)


def chest(rng, scan):
    y, x = np.indices(SHAPE)
    body = (_radius(rng, 60, 78) < 1) * (150 + 15 * _texture(rng, 2))
    lungs = np.hypot((y - 104) / rng.uniform(25, 45), (abs(x - 88) - 35) / rng.uniform(12, 26)) < 1
    return np.where(lungs, 25, body) + 100 * (np.hypot(y - 140, x - 88) < 10)


def rings(rng, scan):
    radius = _radius(rng)
    return (radius < 1) * (150 + rng.uniform(30, 90) * np.cos(radius * rng.uniform(4, 40)))


# The checks were designed while looking at the first families, and never at the second.
DESIGNED_ON = (blank, noise, textured_oval, smooth_oval, drawing, skull_on, inverted_contrast)
UNSEEN = (shuffled_tiles, badge, inkblot, chest, rings)


def pictures(family, scans, seed):
    """One picture for each scan; only some families use the scan."""
    rng = np.random.default_rng(seed)
    return [Image.fromarray(np.clip(family(rng, s), 0, 255).astype(np.uint8)) for s in scans]

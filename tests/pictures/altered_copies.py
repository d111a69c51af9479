"""Made-up originals, and the ways in which public sets alter them. Benchmarks use these too."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

BILINEAR = Image.Resampling.BILINEAR


def photograph(seed, size=(80, 80)):
    """Overlapping things of many sizes and shades, under uneven light."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(40, 200, (5, 5, 3), np.uint8)).resize(size)
    for radius in np.geomspace(0.22, 0.03, 40) * min(size):
        place, colour = random.random(2) * size, tuple(random.integers(20, 220, 3).tolist())
        sides, angle = int(random.integers(3, 9)), random.uniform(0, 360)
        ImageDraw.Draw(image).regular_polygon((*place, radius), sides, angle, colour)
    return image


def shapes(each, seed=0, noise=0, ground=None):
    """Discs, then squares, then triangles, of any size and in any place."""
    random, images = np.random.default_rng(seed), []
    for sides in np.repeat([40, 4, 3], each).tolist():
        image = ground.convert("L").resize((48, 48)) if ground else Image.new("L", (48, 48), 30)
        radius = random.uniform(6, 15)
        circle = (*random.uniform(radius, 48 - radius, 2), radius)
        ImageDraw.Draw(image).regular_polygon(circle, sides, fill=int(random.integers(150, 256)))
        images.append(noisy(image, random, noise))
    return images


def video(scene, count, random):
    """A hand-held camera that drifts over a scene."""
    corners = 0.2 + np.cumsum(random.normal(random.normal(0, 0.2 / count, 2), 0.004, (count, 2)), 0)
    boxes = (np.append(at, at + 0.6) * np.tile(scene.size, 2) for at in corners.clip(0, 0.399))
    return [noisy(scene.resize((64, 64), box=tuple(box)), random, 3) for box in boxes]


def noisy(image, random, spread):
    levels = random.normal(np.asarray(image), spread)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def compressed(image, quality):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


def cropped(image, random, most):
    edges = np.array([0, 0, 1, 1]) + random.uniform(0, most, 4) * [1, 1, -1, -1]
    return image.crop(tuple(edges * np.tile(image.size, 2)))


def augmented(image, random):
    image = ImageOps.mirror(image) if random.random() < 0.5 else image
    image = cropped(image.rotate(random.uniform(-25, 25), BILINEAR), random, 0.08)
    return compressed(ImageEnhance.Brightness(image).enhance(random.uniform(0.75, 1.25)), 75)


ALTERATIONS = {
    "Smaller, as a JPEG": lambda image, _: compressed(ImageOps.scale(image, 0.7), 60),
    "Mirrored": lambda image, _: ImageOps.mirror(image),
    "Quarter turns": lambda image, r: image.rotate(90 * r.integers(1, 4), expand=True),
    "Brightness x 0.6 to 1.5": lambda image, r: ImageEnhance.Brightness(image).enhance(
        r.choice([0.6, 1.25, 1.5])
    ),
    "Turned up to 15°": lambda image, r: image.rotate(r.uniform(-15, 15), BILINEAR),
    "Turned by any angle": lambda image, r: image.rotate(r.uniform(0, 360), BILINEAR),
    "Turned up to 30°, in a larger frame": lambda image, r: image.rotate(
        r.uniform(-30, 30), BILINEAR, expand=True
    ),
    "Cropped up to 12% a side": lambda image, r: cropped(image, r, 0.12),
    "Shifted up to 10%": lambda image, r: image.rotate(
        0, translate=tuple(np.rint(r.uniform(-0.1, 0.1, 2) * image.size))
    ),
    "Mirrored, turned, cropped and brightened": augmented,
}


def share_together(groups, originals):
    """Of the pairs of pictures that come from one original, the share that are in one group."""
    found = np.unique(np.column_stack([originals, groups]), axis=0, return_counts=True)[1]
    true = np.bincount(originals)
    return found @ (found - 1) / (true @ (true - 1))

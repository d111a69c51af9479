"""Pictures that come from one original stay together, and no others are swept up with them."""

from functools import cache

import numpy as np
import pytest
from altered_copies import ALTERATIONS, augmented, photograph, shapes, share_together, video
from PIL import Image, ImageOps
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from thetalab.core.jobs import finish
from thetalab.core.pictures.copies import find_groups
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import as_image
from thetalab.core.pictures.reading.shrinking import thumbnail
from thetalab.core.splits import group_folds


def groups_of(images, bursts=None):
    return finish(find_groups(np.array([thumbnail(image) for image in images]), bursts))


def shuffled_groups(images):
    """So that their order is no help."""
    order = np.random.default_rng(0).permutation(len(images))
    return groups_of([images[at] for at in order])[np.argsort(order)]


@cache
def originals(kind):
    if kind == "digits":
        return [as_image(picture) for picture in digits().pixels[3::83]]
    return [photograph(seed, (96, 72) if seed % 2 else (80, 80)) for seed in range(60)]


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_photograph_joins_its_original_and_no_other(alteration):
    random, first = np.random.default_rng(1), originals("photographs")
    groups = shuffled_groups(first + [ALTERATIONS[alteration](each, random) for each in first])
    assert np.mean(groups[:60] == groups[60:]) >= 0.95
    assert len(set(groups[:60])) == 60


@pytest.mark.parametrize("kind", ["photographs", "digits"])
def test_labels_dealt_at_random_to_the_originals_score_chance(kind):
    random, ways = np.random.default_rng(2), list(ALTERATIONS.values())
    images = [way(image, random) for image in originals(kind) for way in random.choice(ways, 6)]
    source = np.arange(len(images)) // 6
    x = np.array([np.asarray(image.convert("L").resize((12, 12))).ravel() for image in images])
    distances, labels = cdist(x, x, "correlation"), random.integers(0, 4, (20, 61))[:, source]

    def nearest_neighbour_score(groups):
        right = []
        for train, test in group_folds(np.zeros(len(x), int), 5, 0, groups):
            nearest = train[distances[np.ix_(test, train)].argmin(axis=1)]
            right.append(np.mean(labels[:, nearest] == labels[:, test]))
        return np.mean(right)

    assert nearest_neighbour_score(np.arange(len(x))) > 0.5
    assert nearest_neighbour_score(shuffled_groups(images)) < 0.29


@pytest.mark.parametrize("turn", [name for name in ALTERATIONS if name.startswith("Turned")])
def test_a_turned_plain_shape_joins_its_original(turn):
    random, first = np.random.default_rng(1), shapes(30)
    groups = shuffled_groups(first + [ALTERATIONS[turn](each, random) for each in first])
    assert np.mean(groups[:90] == groups[90:]) >= 0.85
    assert len(set(groups)) > 60


def test_a_small_class_of_alike_pictures_is_not_taken_for_a_video():
    small = load_digits()
    order = np.argsort(small.target[:100], kind="stable")
    groups = groups_of([Image.fromarray(np.uint8(15 * each)) for each in small.images[order]])
    assert min(len(set(groups[small.target[order] == digit])) for digit in range(10)) > 3


def test_a_few_originals_with_very_many_copies_each():
    random = np.random.default_rng(3)
    images = [augmented(image, random) for image in originals("photographs")[:4] for _ in range(80)]
    assert sorted(np.bincount(shuffled_groups(images))) == [80] * 4


def stripes():
    random = np.random.default_rng(0)
    waves = np.sin(
        np.arange(48) * random.uniform(0.4, 0.9, (90, 1)) + random.uniform(0, 7, (90, 1))
    )
    return [Image.fromarray(np.uint8(np.tile(128 + 90 * wave, (48, 1)))) for wave in waves]


@pytest.mark.parametrize(
    "make",
    [
        lambda: shapes(10),
        lambda: shapes(100),
        lambda: shapes(100, noise=15),
        lambda: shapes(60, ground=photograph(0)),
        lambda: shapes(30) + stripes(),
    ],
    ids=["few shapes", "clean shapes", "noisy shapes", "one backdrop", "stripes"],
)
def test_pictures_that_merely_look_alike_do_not_collapse(make):
    sizes = np.bincount(groups_of(make()))
    assert len(sizes) > sizes.sum() / 2 and sizes.max() <= max(3, sizes.sum() / 8)


def test_different_peoples_digits_stay_apart():
    sizes = np.bincount(groups_of(map(as_image, digits().pixels[::5])))
    assert len(sizes) > 930 and sizes.max() < 20


@pytest.mark.parametrize("find", [groups_of, shuffled_groups])
def test_the_frames_of_each_video_stay_together(find):
    random = np.random.default_rng(4)
    frames = [frame for seed in range(6) for frame in video(photograph(seed), 40, random)]
    groups = find(frames)
    assert groups.max() == 5 and share_together(groups, np.arange(240) // 40) == 1


def test_a_burst_stays_whole_and_apart_from_another_at_the_same_desk():
    frames = video(photograph(0), 40, np.random.default_rng(5))
    strangers = originals("photographs")[1:41]
    bursts = np.repeat([7, 3, 9, -1], [20, 20, 2, 38])
    groups = groups_of(frames + strangers, bursts)
    assert [len(set(groups[bursts == burst])) for burst in (7, 3, 9)] == [1, 1, 1]
    assert groups.max() + 1 == 3 + 38


@pytest.mark.parametrize("count", range(1, 8))
def test_tiny_and_degenerate_sets(count):
    random, picture = np.random.default_rng(count), photograph(0)
    assert list(groups_of([picture] * count)) == [0] * count
    assert sorted(groups_of(originals("photographs")[:count])) == list(range(count))
    assert list(groups_of([picture, ImageOps.mirror(picture)] * count + [photograph(1)]))[-1] == 1
    flat = [Image.new("L", (1, 1), shade) for shade in range(0, 40 * count, 40)]
    specks = [Image.fromarray(np.uint8(random.random((50, 50)) < 0.001) * 255) for _ in flat]
    groups = groups_of(flat + specks)
    assert set(groups) == set(range(groups.max() + 1))

"""Refusal, measured with a reference that has not met the people it is tested on."""

import csv

import not_scans
import numpy as np
import pytest
from PIL import Image, ImageFilter
from scan_files import phantom, public_images, read, saved
from sklearn.datasets import load_sample_images

from core.scans.reference import BLURRED, SKULL, fit_reference, judge, shipped_reference


def test_at_most_one_percent_of_held_out_peoples_slices_are_refused(shared, public_scans):
    with open(shared / "admri" / "people.csv") as file:
        person = {row["file"]: int(row["person"]) for row in csv.DictReader(file)}
    folds = np.array([person[name.split("/", 2)[2]] % 5 for name in public_scans.names])
    refused = 0
    for fold in range(5):
        verdicts = judge(
            public_scans.aligned[folds == fold], fit_reference(public_scans.take(folds != fold))
        )
        assert not verdicts.quarter_turns.any()
        refused += sum(map(bool, verdicts.refusals))
    print(f"Refused {refused} of {len(public_scans)} slices of held-out people")
    assert refused <= 0.01 * len(public_scans)


def test_the_shipped_reference_is_what_the_public_set_gives(public_scans):
    assert not any(public_scans.steps)
    sample = public_scans.aligned[::20]
    refitted, shipped = (
        judge(sample, r).match for r in (fit_reference(public_scans), shipped_reference())
    )
    np.testing.assert_allclose(refitted, shipped, atol=0.01)


@pytest.mark.parametrize("families", [not_scans.DESIGNED_ON, not_scans.UNSEEN], ids=["seen", "new"])
def test_at_least_99_percent_of_other_pictures_are_refused(shared, families):
    scans = [np.asarray(image) for image in public_images(shared, every=61)]
    accepted = {
        family.__name__: read(*map(saved, not_scans.pictures(family, scans, seed=1))).accepted.sum()
        for family in families
    }
    print(f"Accepted, of {len(scans)} each: {accepted}")
    assert sum(accepted.values()) <= 0.01 * len(scans) * len(families)


def test_photographs_are_refused_even_when_cut_to_a_brains_outline():
    rng, outline = np.random.default_rng(0), np.asarray(phantom()) > 40
    pictures = []
    for photo in load_sample_images().images:
        for top, left in rng.integers(0, (219, 464), (25, 2)):
            crop = photo[top : top + 208, left : left + 176]
            pictures += [crop, (crop // 2 + 100) * outline[..., None]]
    assert not read(*(saved(Image.fromarray(pixels)) for pixels in pictures)).accepted.any()


def test_a_blurred_scan_is_refused_but_a_50_pixel_copy_is_not(shared):
    images = public_images(shared, every=157)
    blurred = read(*(saved(image.filter(ImageFilter.GaussianBlur(3))) for image in images))
    small = read(*(saved(image.resize((50, 50))) for image in images))
    assert set(blurred.refusals) == {BLURRED} and small.accepted.all()


def test_the_skull_is_named_as_the_reason():
    head = not_scans.pictures(not_scans.skull_on, [np.asarray(phantom())], seed=0)[0]
    assert read(saved(head)).refusals == [SKULL]

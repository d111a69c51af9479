"""The Pictures page keeps one person's slices together, as the MRI page does."""

import numpy as np
from made_up_people import same_groups
from made_up_slices import made_up_person
from PIL import Image, ImageOps

from thetalab.core.jobs import finish
from thetalab.core.pictures.copies import find_groups
from thetalab.core.pictures.reading.shrinking import thumbnail


def test_a_persons_slices_and_their_turned_copies_form_one_group():
    random = np.random.default_rng(0)
    stacks = [made_up_person(person, person % 4, 8) for person in range(12)]
    slices = [stack[depth] for depth in range(8) for stack in stacks]  # The public set's order.
    turned = [each.rotate(random.uniform(-20, 20), Image.Resampling.BILINEAR) for each in slices]
    for images in (slices, slices + [ImageOps.mirror(each) for each in turned]):
        groups = finish(find_groups(np.array([thumbnail(image) for image in images])))
        assert same_groups(groups, np.arange(len(images)) % 12)


def test_the_public_sets_people_are_found(public_scans, public_people):
    some = public_people.ids % 5 == 0
    assert same_groups(finish(find_groups(public_scans.plain[some])), public_people.ids[some])

"""From files to a ScanSet: decode, align, check, and keep only the small images."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack

import numpy as np
from PIL import Image

from ..errors import InputError
from ..jobs import Step
from .alignment import find_brain, resample
from .images import read_image
from .labels import label_from_path
from .scan_set import ALIGNED_SHAPE, PLAIN_SHAPE, Problem, ScanSet
from .sources import Source, list_files


def read_scans(sources: Iterable[Source]) -> Generator[Step, None, ScanSet]:
    """Read images, folders and zips, given as paths or Uploads. A bad file becomes a Problem."""
    names, plain, aligned, steps, problems = [], [], [], [], []
    with ExitStack() as archives:
        files = list_files(sources, archives)
        for done, file in enumerate(files):
            if done % 100 == 0:
                yield Step(done / len(files), f"Reading file {done + 1:,} of {len(files):,}")
            try:
                picture = read_image(file.read())
            except InputError as error:
                problems.append(Problem(file.name, str(error), len(names)))
                continue
            brain = find_brain(picture.image)
            names.append(file.name)
            plain.append(np.asarray(picture.image.resize(PLAIN_SHAPE, Image.Resampling.LANCZOS)))
            aligned.append(resample(brain) if brain else np.zeros(ALIGNED_SHAPE, np.uint8))
            steps.append(picture.steps + (("cleared",) if brain and brain.cleared else ()))
    blank = [""] * len(names)
    labels = np.array([label_from_path(name) for name in names])
    previews = [None] * len(names)
    return ScanSet(
        names, labels, np.stack(plain), np.stack(aligned), steps, blank, blank, previews, problems
    )

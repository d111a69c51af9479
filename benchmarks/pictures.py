"""Pictures from end to end, by command and in Python: the digits, photographs, and a large set."""

import io
import json
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from thetalab import core
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.predicting import heat_map

from .measure import US, Row, compared, duration, race, run_command, timed

MOST_MEGABYTES = 2048
SETS = {  # Pictures, and their width and height.
    "300 photographs of 1,600 x 1,200": (300, (1600, 1200)),
    "50,000 colour pictures of 32 x 32": (50_000, (32, 32)),
}


def rows() -> Iterator[Row]:
    yield _digits("The default recipe")
    yield _digits("Without augmentation", augment=False)
    with tempfile.TemporaryDirectory() as name:
        yield from _by_command("the digits", "digits", Path(name))
        for title, (count, size) in SETS.items():
            path = made_up_set(count, size, Path(name, f"{count}.zip"))
            yield from _by_command(title, path, Path(name))
            yield from _in_python(title, path, Path(name, "model.npz"))


def made_up_set(count: int, size: tuple[int, int], path: Path) -> Path:
    """A zip of class folders. Each JPEG has a digit at some place on a mottled, coloured ground.

    A large set repeats digits on new grounds, so it measures time and memory, but no fair score.
    """
    random, bundled = np.random.default_rng(0), digits()
    with zipfile.ZipFile(path, "w") as archive:
        for number, row in enumerate(np.resize(random.permutation(len(bundled)), count)):
            ground = Image.fromarray(random.integers(190, size=(10, 10, 3), dtype=np.uint8))
            picture = ground.resize((32, 32), Image.Resampling.BICUBIC)
            ink = ImageOps.autocontrast(Image.fromarray(bundled.pixels[row, 0]))
            picture.paste("white", tuple(random.integers(5, size=2)), ink)
            picture.resize(size).save(file := io.BytesIO(), "JPEG", quality=90)
            archive.writestr(f"{bundled.labels[row]}/{number}.jpg", file.getvalue())
    return path


def _digits(title: str, **changes: bool) -> Row:
    runs = [core.train_pictures("digits", seed=seed, **changes) for seed in range(5)]
    accuracies = [run.score().accuracy for run in runs]
    seconds, mean = max(run.training.seconds for run in runs), float(np.mean(accuracies))
    return Row(
        f"{title}, on held-out digits, seeds 0 to 4",
        f"{mean:.1%} ({min(accuracies):.1%} to {max(accuracies):.1%}), within {duration(seconds)}",
        target="97.5% within 5 s",
        met=mean >= 0.975 and seconds < 5,
    )


def _by_command(title: str, path: Path | str, folder: Path) -> Iterator[Row]:
    model = folder / "model.npz"
    commands = [["train-pictures", path, "--out", model]]
    if path != "digits":
        commands.append(["classify", path, "--model", model])
    for arguments in commands:
        printed, seconds, megabytes = run_command(*arguments, "--json")
        ours, report = duration(seconds), json.loads(printed)
        if "seconds" in report:
            ours += f" (training {duration(report['seconds'])}; {report['groups']:,} groups)"
        work, met = f"`thetalab {arguments[0]}`, {title}", megabytes < MOST_MEGABYTES
        yield Row(work, ours, "", "under 2 GB", met, f"{megabytes:,.0f} MB")


def _in_python(title: str, path: Path, model_file: Path) -> Iterator[Row]:
    seconds, found = race({US: lambda: core.read_pictures(path)}, 1)
    yield compared(f"`read_pictures`, with the search for copies, {title}", seconds, {})
    pictures, model = found[US], core.load_model(model_file)
    yield timed(
        f"One epoch of `train_pictures`, {title}",
        lambda: core.train_pictures(pictures, epochs=1),
        1,
    )
    yield timed(
        f"`classify` one array, {title}", lambda: core.classify(pictures.pixels[0], model=model)
    )
    yield timed(f"A heat map, {title}", lambda: heat_map(model, pictures.pixels[0], 0))

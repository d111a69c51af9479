"""`core.classify`: scans or pictures in, and the command's JSON rows out."""

import os
from typing import Any

from .errors import InputError
from .jobs import finish
from .model import Model, load_model
from .pictures.predicting import checked, report
from .pictures.reading import read_in_order
from .pictures.reading.arrays import from_array
from .scans.predicting import report as scan_report
from .scans.predicting.classify import classify_files
from .scans.predicting.models import SHIPPED, load_scan_model, shipped_model


def model_named(source: str | os.PathLike[str]) -> Model:
    """A shipped scan model, or the file of a model for scans or for pictures."""
    if (name := os.fspath(source)) in SHIPPED:
        return shipped_model(name)
    model = load_model(name)
    return checked(model) if model.kind == "pictures" else load_scan_model(name)


def classify(
    *paths: Any, model: str | os.PathLike[str] | Model = "calibrated"
) -> list[dict[str, Any]]:
    """A row for each picture or volume in these files, folders or zips. For teaching only.

    `model` is "calibrated", "classic", the path of a model file, or a picture run's `model()`.
    A model for pictures also takes arrays and Pillow images in place of paths.
    """
    chosen = checked(model) if isinstance(model, Model) else model_named(model)
    are_paths = [isinstance(path, str | os.PathLike) for path in paths]
    if chosen.kind == "pictures" and not any(are_paths):
        found = [from_array(f"picture {at}", picture) for at, picture in enumerate(paths)]
        return finish(report.report(chosen, found))
    if not all(are_paths):
        raise InputError("Give the paths of files or folders. For a list, use classify(*paths).")
    if chosen.kind == "pictures":
        return finish(report.report(chosen, finish(read_in_order(paths))))
    return scan_report.report(finish(classify_files(chosen, paths)))

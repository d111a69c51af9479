"""The settings of the MRI page, whose views read them only while they are on screen."""

from collections.abc import Mapping
from typing import Any

from thetalab.core.lessons.markdown import unknown
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.predicting.models import SHIPPED
from thetalab.core.scans.training.methods import TUTORIAL_ITERATIONS
from thetalab.labs.settings import Check, one_of, within

_SWITCH = one_of([False, True])
ADMRI_SETTINGS: dict[str, Check[Any]] = {
    "view": one_of(["classify", "scores", "evaluate", "leakage", "train"]),
    **dict.fromkeys(["model", "scored", "recipe"], one_of(list(SHIPPED))),
    "example": one_of(["all", *CLASSES]),
    "cells": one_of(["counts", "shares"]),
    "split": one_of(["person", "slice"]),
    "seed": within(0, 999_999),
    "iterations": within(1, TUTORIAL_ITERATIONS),
    "shuffle": int,
    "part": str,  # Its values depend on the student's scans.
    **dict.fromkeys(["table", "pool", "shares", "mistakes", "random"], _SWITCH),
}
ADMRI_CONTROLS = frozenset({*ADMRI_SETTINGS, "record", "load", "people"} - {"shuffle"})


def admri_faults(values: Mapping[str, str]) -> dict[str, str]:
    faults = {}
    for name, value in values.items():
        if name not in ADMRI_SETTINGS:
            faults[name] = unknown("setting", name, ADMRI_SETTINGS, " on this page")
            continue
        try:
            ADMRI_SETTINGS[name](value)
        except ValueError:
            faults[name] = f"“{value}” is not a usable value of {name} here."
    return faults

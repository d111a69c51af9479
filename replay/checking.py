"""Checking a lesson's settings against their page."""

from collections.abc import Iterable, Mapping
from functools import cache

from thetalab.core.errors import InputError
from thetalab.core.measures import MEASURES
from thetalab.core.tables import Table
from thetalab.core.tables.reading.wisconsin import wisconsin
from thetalab.labs.gates import Gates
from thetalab.labs.gates.lab import VIEWS
from thetalab.labs.pictures.options import COMPARE, SHIFT
from thetalab.labs.playground import Playground
from thetalab.labs.settings import Check, Settings, one_of, refusal, within

from .runs import Replayer
from .trainer.recipe import CHECKS

_LABS = {"gates": Gates, "playground": Playground}
# Between them, these links draw every control of a lab.
_TOURS: dict[str, list[dict[str, str]]] = {
    "gates": [{"view": view, "network": "hidden"} for view in VIEWS],
    "playground": [{}],
}
# The settings of the other pages that change no run.
_LOOKS: dict[str, dict[str, Check[object]]] = {
    "trainer": {
        "view": one_of(["train", "inside", "compare", "cases", "data", "export"]),
        **dict.fromkeys(["compare", "folds", "case", "cases"], str),
    },
    "pictures": {
        "view": one_of(["draw", "train", "data", "results", "use"]),
        "compare": COMPARE.check,
        "shift": SHIFT.check,
        "picture": within(1, 10**6),
    },
}
_RUN_CONTROLS = {
    "trainer": (
        *CHECKS,
        "preset",
        "more",
        "target",
        "task",
        "group",
        "positive",
        "flip",
        "threshold",
    ),
    "pictures": ("conv", "layers", "rate", "epochs", "augment", "seed", "set"),
}


def faults_in(page: str, given: Mapping[str, str], table: Table | None = None) -> dict[str, str]:
    """The cause for each setting that the page would refuse or ignore. `table` is a lesson's."""
    settings = Settings()
    settings.open(given)
    try:
        refused = _refused(page, settings, table)
    except InputError as error:  # The values are each usable, but make no run together.
        return {"target" if page == "trainer" else "conv": str(error)}
    known, controls = {*settings.in_force, "hide", "present"}, controls_of(page)
    faults = {name: f"“{given[name]}” is not a usable value of {name} here." for name in refused}
    for name in given.keys() - known:
        faults[name] = f"This page has no setting “{name}” here. It has {_listed(known)}."
    if unknown := set(settings.hidden) - controls:
        faults["hide"] = f"This page has no control “{min(unknown)}”. It has {_listed(controls)}."
    return {name: faults[name] for name in given if name in faults}


@cache
def controls_of(page: str) -> frozenset[str]:
    """The names that a step can hide."""
    if page not in _LABS:
        return frozenset([*_RUN_CONTROLS[page], *_LOOKS[page]])
    labs = [_LABS[page](Settings(dict(values))) for values in _TOURS[page]]
    for lab in labs:
        lab.frame()
    return frozenset(name for lab in labs for name in lab.settings.labels)


@cache
def names_for_goals(page: str) -> frozenset[str]:
    """The page's measures, and the settings that a goal can ask for."""
    run = Replayer().open(page, {"network": "hidden"})
    return frozenset([*MEASURES[page], *run.snapshot().values.keys() - {"epoch"}])


def _refused(page: str, settings: Settings, table: Table | None) -> list[str]:
    if page in _LABS:
        names = list(settings.values)
        notices = _LABS[page](settings).frame()["notices"]
        return [name for name in names if refusal(name) in notices]
    Replayer(table).read(page, settings)
    for name, check in _LOOKS[page].items():
        settings.value(name, None, check)
    if page == "trainer":  # The values of a case that is being edited.
        columns = range(1, 1 + len((table or wisconsin()).columns))
        for name in settings.values.keys() & {f"column{number}" for number in columns}:
            settings.value(name, "", str)
    return settings.refused


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))

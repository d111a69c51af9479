"""Checking a lesson's settings against their page."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.tables import Table
from thetalab.labs.gates import Gates
from thetalab.labs.gates.lab import VIEWS
from thetalab.labs.lab import Lab
from thetalab.labs.playground import Playground
from thetalab.labs.settings import Settings, one_of, refusal

from .trainer.columns import LinkedTable
from .trainer.recipe import CHECKS, epoch_in
from .trainer.snapshot import recipe_for, threshold_in

_LABS: dict[str, Callable[[Settings], Lab]] = {"gates": Gates, "playground": Playground}
# Between them, these links draw every control of a lab.
_TOURS: dict[str, list[dict[str, str]]] = {
    "gates": [{"view": view, "network": "hidden"} for view in VIEWS],
    "playground": [{}],
}
_TRAINER_VIEWS = ("train", "inside", "compare", "cases", "data", "export")
_TRAINER_LOOKS = ("compare", "folds", "case", "cases")  # They change no run.
_TRAINER_CONTROLS = (
    *(*CHECKS, *_TRAINER_LOOKS, "view", "preset", "more"),
    *("target", "task", "group", "positive", "flip", "threshold"),
)


def faults_in(page: str, given: Mapping[str, str], table: Table | None = None) -> dict[str, str]:
    """The cause, for each setting that the page would refuse or ignore. `table` is a lesson's own.

    The MRI page has no goals, and its settings are not checked.
    """
    if page != "trainer" and page not in _LABS:
        return {}
    settings = Settings()
    settings.open(given)
    try:
        refused = _read_trainer(settings, table) if page == "trainer" else _read_lab(page, settings)
    except InputError as error:
        return {"target": str(error)}
    known = {*settings.in_force, "hide", "present"}
    faults = {name: f"“{given[name]}” is not a usable value of {name} here." for name in refused}
    for name in given.keys() - known:
        faults[name] = f"This page has no setting “{name}” here. It has {_listed(known)}."
    controls = controls_of(page)
    if unknown := set(Settings(dict(given)).hidden) - controls:
        faults["hide"] = f"This page has no control “{min(unknown)}”. It has {_listed(controls)}."
    return {name: faults[name] for name in given if name in faults}


@cache
def controls_of(page: str) -> frozenset[str]:
    """The names that a step can hide or fix."""
    if page == "trainer":
        return frozenset(_TRAINER_CONTROLS)
    labs = [_LABS[page](Settings(dict(values))) for values in _TOURS.get(page, [])]
    for lab in labs:
        lab.frame()
    return frozenset(name for lab in labs for name in lab.settings.labels)


def _read_lab(page: str, settings: Settings) -> list[str]:
    names: list[str] = list(settings.values)
    notices = _LABS[page](settings).frame()["notices"]
    return [name for name in names if refusal(name) in notices]


def _read_trainer(settings: Settings, table: Table | None) -> list[str]:
    linked = LinkedTable(table)
    recipe_for(settings, finish(linked.preparing(linked.choices_in(settings))))
    epoch_in(settings)
    threshold_in(settings)
    settings.value("view", "train", one_of(_TRAINER_VIEWS))
    what_if = [f"column{number + 1}" for number in range(len(linked.table.columns))]
    for name in {*_TRAINER_LOOKS, *what_if}.intersection(settings.values):
        settings.value(name, "", str)
    return settings.refused


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))

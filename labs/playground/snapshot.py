"""The playground's measures, and what each of its controls holds still when it is hidden."""

from functools import partial

from thetalab.core.measures import shape_of
from thetalab.labs.settings import Settings
from thetalab.labs.snapshot import Snapshot, as_in_link, differing

from .run import LinkedRun, described_by


def snapshot_of(run: LinkedRun) -> Snapshot:
    experiment, player = run.experiment, run.player
    measures = shape_of(player.network)
    measures |= {"epochs": player.timeline.epoch, "rate": player.training.learning_rate}
    for name, part in {"training": experiment.train, "test": experiment.test}.items():
        if len(part.x):
            cost, fit = experiment.score(player.network, part)
            measures[f"{name} cost"] = cost
            measures[f"{name} {'accuracy' if experiment.classes else 'r2'}"] = fit
    link = run.settings.values | {"epoch": str(player.timeline.epoch)}  # Playing, it has none.
    values = as_in_link(vars(run.recipe)) | measures
    return Snapshot(link, values, player.network.thetas.copy(), partial(_changed, link))


def _changed(settings: dict[str, str], step: Settings) -> set[str]:
    given, own = (_by_control(each) for each in (step, Settings(settings)))
    changed = differing(given, own)
    if changed & {"layers", "features", "data"} and own["thetas"] == ((), []):
        changed.discard("thetas")  # The step's weights do not fit another network.
    if given["data"] == "own" and "own" not in step.hidden:
        changed.discard("own")  # Placing points is the task.
    return changed


def _by_control(settings: Settings) -> dict[str, object]:
    recipe, changes, _ = described_by(settings)
    return vars(recipe) | {
        "features": settings.in_force["features"],  # As chosen: a curve leaves some out.
        "layers": (recipe.layers, recipe.activations),
        "rate": (recipe.rate, [change for change in changes if change.target == "rate"]),
        "thetas": (recipe.thetas, [change for change in changes if change.target != "rate"]),
    }

"""The gates' measures, and what each of their controls holds still when it is hidden."""

from functools import partial

from thetalab.core.gates.circuits import SEEDS_TRIED, preset_thetas, random_thetas
from thetalab.core.measures import shape_of
from thetalab.labs.settings import Settings
from thetalab.labs.snapshot import Snapshot, differing

from .bench import Bench
from .options import THETAS


def snapshot_of(bench: Bench) -> Snapshot:
    circuit, epoch = bench.circuit(), bench.player.timeline.epoch
    measures: dict[str, object] = {
        **shape_of(circuit.network),
        "epochs": epoch,
        "rate": bench.rate,
        "cost": circuit.cost,
        "rows right": int(circuit.right.sum()),
    }
    if circuit.computes:
        measures["computes"] = circuit.computes.name
    link = bench.settings.values | {"epoch": str(epoch)}  # Playing, it has none.
    values = {
        "view": bench.view,
        "gate": bench.gate.name,
        "network": bench.layout,
        "seed": bench.seed,
        **dict(zip(THETAS, bench.thetas, strict=False)),
        **measures,
    }
    return Snapshot(link, values, circuit.network.thetas.copy(), partial(_changed, link))


def _changed(settings: dict[str, str], step: Settings) -> set[str]:
    given, own = (Bench(Settings(values | {"epoch": "0"})) for values in (step.values, settings))
    changed = differing(_by_control(given), _by_control(own))
    if not (given.in_challenge or "view" in step.hidden):
        changed.discard("view")  # Only a challenge is easier in another view.
    if given.view == "steps":  # It makes each update's thetas the start of the next.
        return changed
    if given.layout == own.layout:
        # A hidden theta still learns, and a move of another then keeps what it has learnt.
        starts = dict(zip(THETAS, own.start, strict=False)) if own.in_challenge else own.given
        changed |= differing(given.given, starts)
    if changed & given.fixed_thetas.keys() or not (
        own.start == given.start or _starts_from_preset_or_seed(own, given)
    ):
        changed.add("thetas")
    return changed


def _starts_from_preset_or_seed(own: Bench, given: Bench) -> bool:
    """The thetas that the step fixes are not compared."""
    seeds = range(own.seed, own.seed + SEEDS_TRIED + 1)
    starts = [random_thetas(own.sizes, seed) for seed in seeds]
    if preset := preset_thetas(own.gate, own.sizes):
        starts.append(preset)
    free = [at for at in range(len(own.start)) if THETAS[at] not in given.fixed_thetas]
    return any(all(start[at] == own.start[at] for at in free) for start in starts)


def _by_control(bench: Bench) -> dict[str, object]:
    return {
        "view": bench.view,
        "gate": bench.gate,
        "network": bench.layout,
        "seed": bench.seed,
        "rate": (bench.rate, bench.player.timeline.changes),
    }

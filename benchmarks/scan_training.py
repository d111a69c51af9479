"""Training on the MRI set, beside PyTorch and scikit-learn; then grouping and the rest."""

import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

import numpy as np
from harness import THETALAB

from thetalab.core.jobs import Step, finish
from thetalab.core.metrics import accuracy
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.people.fingerprints import Fingerprints, overlap
from thetalab.core.scans.people.grouping import find_people
from thetalab.core.scans.predicting.classify import classify, probabilities
from thetalab.core.scans.predicting.explain import heat_map
from thetalab.core.scans.predicting.models import SHIPPED, shipped_model
from thetalab.core.scans.preparing.features import FEATURES
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.scans.training.leakage import leakage_lesson
from thetalab.core.scans.training.methods import COMPONENTS, Task, classic_recipe, classic_start
from thetalab.core.scans.training.projection import whiten
from thetalab.core.scans.training.train import TEST_SHARE, ScanRecipe, fit, train_scans
from thetalab.core.splits import split

from .measure import NO_PUBLIC_SET, US, Row, compared, duration, public_set, race, timed

GOAL, SEED, HIDDEN, BATCH, MOST_EPOCHS = 0.98, 300, 1670, 128, 30

Predictor = Callable[[Array], Array]
Peer = Callable[[Array, Array, str], Iterator[Predictor]]  # It yields after each epoch.


def rows() -> Iterator[Row]:
    if not (archive := public_set()):
        yield NO_PUBLIC_SET
        return
    scans = finish(read_scans([archive]))
    yield from to_98_percent(scans)
    yield from features(scans)
    command = [*THETALAB, "train-scans", str(archive), "--json"]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    yield compared("`thetalab train-scans`, zip to scores", race({US: run})[0], {})
    yield from ten_times(scans)


def to_98_percent(scans: ScanSet) -> Iterator[Row]:
    """All get the same pixels, and fits are timed. An untimed run finds a peer's fewest epochs."""
    x, labels = FEATURES["aligned"].of_pictures(scans.aligned), scans.labels
    parts = split(labels, TEST_SHARE, SEED)
    each = np.arange(len(x))
    task = Task(x, labels, each, scans.classes, scans.aligned, each, SEED)

    def ours() -> Predictor:
        return finish(fit("classic", task, parts.train))[0].network.predict

    def right(predict: Predictor) -> float:
        return accuracy(labels[parts.test], predict(x[parts.test]).argmax(axis=1))

    def enough_of(peer: Peer, gift: str) -> Callable[[], Predictor]:
        start = partial(peer, x[parts.train], labels[parts.train], gift)
        reached = (right(predict) >= GOAL for predict in islice(start(), MOST_EPOCHS))
        last = next((epoch for epoch, done in enumerate(reached) if done), MOST_EPOCHS - 1)
        return lambda: next(islice(start(), last, None))

    both = {"PyTorch": pytorch, "scikit-learn": scikit_learn}
    for work, gift, peers, target in (
        ("2500-1670-4 to 98% on held-out slices", "nothing", {"PyTorch": pytorch}, 10),
        ("The same, peers given our projection", "projection", both, 1),
        ("The same, peers given our starting thetas and settings too", "everything", both, 1),
    ):
        rivals = {name: enough_of(peer, gift) for name, peer in peers.items()}
        seconds, results = race({US: ours} | rivals, repeats=5)
        reached = {name: right(predict) for name, predict in results.items()}
        row = compared(work, seconds, dict.fromkeys(peers, target))
        scores = ", ".join(f"{name} {score:.1%}" for name, score in reached.items())
        yield row._replace(work=f"{work} ({scores})", met=row.met and reached[US] >= GOAL)


def prepared(x: Array, gift: str) -> tuple[Array, Predictor, float]:
    """A peer's inputs, how to make more, and its learning rate: the best found for PyTorch."""
    if gift == "nothing":
        mean, deviation = x.mean(0, np.float32), x.std(0, np.float32) + 1
        return (x - mean) / deviation, lambda more: (more - mean) / deviation, 0.01
    projection, inputs = finish(whiten(x, COMPONENTS, SEED))
    if gift == "projection":
        return 4 * inputs, lambda more: 4 * projection.apply(more), 0.01
    return inputs, projection.apply, classic_recipe(len(x), SEED).learning_rate


def pytorch(x: Array, labels: Array, gift: str) -> Iterator[Predictor]:
    import torch

    torch.manual_seed(SEED)
    inputs, prepare, rate = prepared(x, gift)
    layers = torch.nn.Linear(inputs.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 4)
    if gift == "everything":
        for place, theta in enumerate(classic_start(COMPONENTS, HIDDEN, 4, SEED).matrices):
            layers[place].weight.data = torch.tensor(theta[:, 1:])
            layers[place].bias.data = torch.tensor(theta[:, 0])
    network = torch.nn.Sequential(layers[0], torch.nn.Sigmoid(), layers[1])
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
    examples, targets = torch.from_numpy(inputs), torch.eye(4)[labels]
    while True:
        for chosen in torch.randperm(len(examples)).split(BATCH):
            optimiser.zero_grad()
            logits = network(examples[chosen])
            torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[chosen]).backward()
            optimiser.step()
        yield lambda more: network(torch.from_numpy(prepare(more))).detach().numpy()


def scikit_learn(x: Array, labels: Array, gift: str) -> Iterator[Predictor]:
    from sklearn.neural_network import MLPClassifier

    inputs, prepare, rate = prepared(x, gift)
    targets = np.eye(4, dtype=int)[labels]
    network = MLPClassifier((HIDDEN,), activation="logistic", alpha=0, batch_size=BATCH)
    network.set_params(learning_rate_init=rate, random_state=np.random.RandomState(SEED))
    if gift == "everything":
        # It has no thetas to set until it has seen a batch.
        network.partial_fit(inputs[:BATCH], targets[:BATCH], classes=range(4))
        for place, theta in enumerate(classic_start(COMPONENTS, HIDDEN, 4, SEED).matrices):
            network.coefs_[place][:], network.intercepts_[place][:] = theta[:, 1:].T, theta[:, 0]
    while True:
        network.partial_fit(inputs, targets, classes=range(4))
        yield lambda more: network.predict_proba(prepare(more))


def features(scans: ScanSet) -> Iterator[Row]:
    people = finish(find_people(scans))
    yield timed("Group 6,400 slices into people", lambda: finish(find_people(scans)))
    yield timed("The leakage lesson, both splits", lambda: finish(leakage_lesson(scans, people)))
    for name in SHIPPED:
        model = shipped_model(name)
        train = partial(train_scans, scans, people, ScanRecipe(name))
        yield timed(f"Train, score and fingerprint {name}", lambda work=train: finish(work()))
        yield timed(
            f"6,400 answers from {name}", lambda model=model: finish(probabilities(model, scans))
        )
        yield timed(f"A heat map from {name}", partial(heat_map, model, scans, 0, 1))
    known = Fingerprints(**model.record["fingerprints"])
    check = partial(overlap, known, scans.aligned)
    yield timed("Check 6,400 scans for training overlap", lambda: finish(check()))
    jobs = [find_people(scans), leakage_lesson(scans, people), classify(model, scans)]
    jobs += [train_scans(scans, people, ScanRecipe(name)) for name in SHIPPED]
    longest = max(map(longest_step, jobs))
    yield Row("The longest step of any of these", duration(longest), "", "0.1 s", longest <= 0.1)


def longest_step(work: Iterator[Step]) -> float:
    """A job can give way, or be dropped, only between steps."""
    times = [time.perf_counter(), *(time.perf_counter() for _ in work), time.perf_counter()]
    return max(later - earlier for earlier, later in pairwise(times))


def ten_times(scans: ScanSet) -> Iterator[Row]:
    """Ten copies, each rolled sideways by its own amount, so that they are 2,000 people."""
    many = scans.take(np.tile(np.arange(len(scans)), 10))
    many = replace(many, plain=np.concatenate([np.roll(scans.plain, 5 * n, 2) for n in range(10)]))
    held = many.plain.nbytes + many.aligned.nbytes
    people = finish(find_people(many))
    work = {"Group": partial(find_people, many)}
    work |= {
        f"Train {name} on": partial(train_scans, many, people, ScanRecipe(name)) for name in SHIPPED
    }
    for title, start in work.items():
        row = timed(f"{title} 64,000 scans", lambda start=start: finish(start()), repeats=1)
        megabytes = int(row.memory.removesuffix(" MB").replace(",", "")) + held // 2**20
        memory = f"{megabytes:,} MB, scans included"
        yield row._replace(target="under 3 GB", met=megabytes < 3 * 1024, memory=memory)

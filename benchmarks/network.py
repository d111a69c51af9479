"""The training loop beside its peers: the same start, data, precision and threads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from sklearn.datasets import load_breast_cancer, make_classification

from thetalab.core.nn import Batch, Examples, Network, Training, TrainingRecipe, mean_loss
from thetalab.core.nn.arrays import Array

from . import peers
from .measure import US, Row, compared, peak_memory, race

Trainer = Callable[[Network, Examples, TrainingRecipe], list[Array]]
FRAMEWORKS = {"scikit-learn": peers.scikit_learn, "PyTorch": peers.pytorch}
SHAPES = [  # Sizes, rows, batch size, epochs.
    ((10, 16, 1), 100, None, 2000),
    ((30, 32, 16, 1), 569, 32, 100),
    ((20, *[16] * 7, 3), 2000, 64, 30),
    ((50, 64, 64, 5), 20_000, 256, 10),
    ((30, 64, 32, 1), 100_000, None, 20),
    ((100, 256, 256, 128, 10), 100_000, 512, 1),
]


def ours(network: Network, examples: Examples, settings: TrainingRecipe) -> list[Array]:
    return Training(network.copy(), examples, settings).run().network.matrices


def train_all(
    others: Mapping[str, Trainer],
    network: Network,
    examples: Examples,
    settings: TrainingRecipe,
    tolerance: float,
) -> tuple[dict[str, float], str]:
    """Race, and check that nobody ends with a cost far from ours."""
    runs = {
        name: partial(train, network, examples, settings)
        for name, train in {US: ours, **others}.items()
    }
    seconds, thetas = race(runs, repeats=5)
    costs = {}
    for name, layers in thetas.items():
        trained = replace(network, thetas=np.concatenate(layers, axis=None))
        costs[name] = mean_loss(trained, Batch.of(trained, examples))
    if max(abs(cost - costs[US]) for cost in costs.values()) > tolerance:
        raise RuntimeError(f"The contenders end at different costs: {costs}")
    return seconds, peak_memory(runs[US])


def classic_rows() -> Iterator[Row]:
    x, y = load_breast_cancer(return_X_y=True)
    settings = TrainingRecipe("gd", 0.01, 20_000)
    jax = {
        "JAX compiling": lambda *problem: peers.compile_with_jax(settings)(*problem),
        "warm JAX": peers.compile_with_jax(settings),
    }
    for dtype, others, targets in [
        (
            "float64",
            {"plain NumPy": peers.plain_numpy, **FRAMEWORKS},
            {"plain NumPy": 3, "scikit-learn": 5, "PyTorch": 8},
        ),
        ("float32", jax, {"JAX compiling": 2}),
    ]:
        network = Network.random((30, 3, 2, 1), seed=1, start="lecun", dtype=dtype)
        examples = Examples(x[:455].astype(dtype), y[:455])
        seconds, memory = train_all(others, network, examples, settings, tolerance=0.05)
        yield compared(f"30-3-2-1, 20,000 full-batch epochs, {dtype}", seconds, targets, memory)


def multiply_rate() -> float:
    square = np.random.default_rng(0).random((2048, 2048), np.float32)
    return 2 * 2048**3 / race({US: lambda: square @ square}, repeats=7)[0][US]


def problem(sizes: tuple[int, ...], rows: int, activation: str) -> tuple[Network, Examples]:
    classes = max(2, sizes[-1])
    x, y = make_classification(rows, sizes[0], n_informative=8, n_classes=classes, random_state=0)
    output = "sigmoid" if sizes[-1] == 1 else "softmax"
    network = Network.random(sizes, activation, output, dtype=np.float32)
    return network, Examples(x.astype(np.float32), y)


def shape_rows() -> Iterator[Row]:
    rate = multiply_rate()
    for sizes, rows, batch, epochs in SHAPES:
        settings = TrainingRecipe("adam", 0.001, epochs, batch)
        seconds, memory = train_all(FRAMEWORKS, *problem(sizes, rows, "relu"), settings, 0.05)
        # Three products for each layer, but nothing is passed back to the inputs.
        products = 3 * sum(a * b for a, b in pairwise(sizes)) - sizes[0] * sizes[1]
        share = 2 * products * rows * epochs / seconds[US] / rate
        shape = "-".join(map(str, sizes))
        work = f"{shape}, {rows:,} rows, Adam, batch {batch or 'full'}, {epochs:,} epochs"
        row = compared(work, seconds, dict.fromkeys(FRAMEWORKS, 2), memory)
        yield row._replace(
            ours=f"{row.ours} ({share:.0%} of the multiply rate)",
            target="2x both, or 70%",
            met=row.met or share >= 0.7,
        )


def rows() -> Iterator[Row]:
    yield from classic_rows()
    yield from shape_rows()
    wide = problem((2500, 1670, 4), 5120, "sigmoid")
    seconds, memory = train_all(FRAMEWORKS, *wide, TrainingRecipe("adam", 1e-4, 1, 256), 0.05)
    work = "2500-1670-4, 5,120 rows, Adam, batch 256, one epoch with its set-up"
    yield compared(work, seconds, {"PyTorch": 1, "scikit-learn": 2}, memory)

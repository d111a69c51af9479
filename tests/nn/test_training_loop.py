import copy
import gc
import threading
import weakref

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from thetalab.core.nn import (
    OPTIMISERS,
    Batch,
    Examples,
    Network,
    Training,
    TrainingRecipe,
    balanced_weights,
    loss_gradient,
    mean_loss,
)


@pytest.fixture(scope="module")
def examples():
    return Examples(*make_classification(200, 6, n_informative=4, n_redundant=0, random_state=0))


def test_the_classic_breast_cancer_recipe():
    x, y = load_breast_cancer(return_X_y=True)
    network = Network.random((30, 3, 2, 1), seed=1, start="lecun")
    history = (
        Training(network, Examples(x[:455], y[:455]), TrainingRecipe("gd", 0.01, 20_000))
        .run()
        .history
    )
    assert history[0].cost == pytest.approx(0.702932778627873, abs=1e-12)
    assert history[-1].epoch == 20_000
    assert history[-1].cost == pytest.approx(0.160486, abs=0.01)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_every_optimiser_finds_the_logistic_regression(examples, optimiser):
    network = Network.random((6, 1))
    Training(network, examples, TrainingRecipe(optimiser, 0.1, 5000, l2=1 / 200)).run()
    oracle = LogisticRegression(C=1, tol=1e-10).fit(examples.x, examples.y)
    assert network.thetas == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], abs=5e-3)


@pytest.mark.parametrize(
    ("optimiser", "options"),
    [
        ("gd", {"solver": "sgd", "momentum": 0}),
        ("momentum", {"solver": "sgd", "momentum": 0.9, "nesterovs_momentum": False}),
        ("adam", {"solver": "adam"}),
    ],
)
@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_updates_match_scikit_learns(examples, optimiser, options):
    network = Network.random((6, 300, 200, 1), "tanh")  # More thetas than are updated at once.
    oracle = MLPClassifier((300, 200), "tanh", alpha=0, batch_size=200, learning_rate_init=1e-3)
    oracle.set_params(warm_start=True, max_iter=4)  # Each fit has a new optimiser.
    oracle.set_params(**options).fit(examples.x, examples.y)
    oracle.coefs_ = [theta[:, 1:].T.copy() for theta in network.matrices]
    oracle.intercepts_ = [theta[:, 0].copy() for theta in network.matrices]
    start = network.thetas.copy()
    oracle.fit(examples.x, examples.y)
    Training(network, examples, TrainingRecipe(optimiser, 1e-3, 4)).run()
    pairs = zip(oracle.intercepts_, oracle.coefs_, strict=True)
    expected = np.concatenate([np.column_stack([b, w.T]) for b, w in pairs], axis=None)
    # Its Adam adds ε before correcting v, which shows only where a gradient is nearly 0.
    assert np.linalg.norm(network.thetas - expected) < 0.01 * np.linalg.norm(expected - start)


def test_mini_batches_use_each_example_once_an_epoch():
    network = Network.from_matrices([np.zeros((1, 11))], output="linear")
    weights = np.arange(1.0, 11)
    Training(
        network, Examples(np.eye(10), np.ones(10), weights), TrainingRecipe("gd", 1e-9, 1, 5)
    ).run()
    assert network.thetas[1:] * 1e9 == pytest.approx(weights / weights.mean() / 5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_seed_reproduces_a_run(examples, dtype):
    def thetas(seed):
        network = Network.random((6, 8, 2), output="softmax", dtype=dtype)
        Training(
            network, examples, TrainingRecipe(epochs=5, batch_size=32, dropout=0.2, seed=seed)
        ).run()
        return network.thetas

    assert thetas(1).dtype == dtype
    assert np.array_equal(thetas(1), thetas(1))
    assert not np.array_equal(thetas(1), thetas(2))


def test_early_stopping_ends_on_the_best_thetas(examples):
    network, validation = Network.random((6, 64, 1)), examples.take(np.arange(40, 200))
    recipe = TrainingRecipe(learning_rate=0.03, epochs=400, patience=15)
    training = Training(network, examples.take(np.arange(40)), recipe, validation).run()
    best = min(training.history, key=lambda progress: progress.validation_cost)
    assert training.outcome == "stopped early"
    assert training.history[-1].epoch == best.epoch + 15
    assert mean_loss(network, Batch.of(network, validation)) == best.validation_cost


@pytest.mark.filterwarnings("error")
def test_divergence_keeps_the_last_finite_thetas(examples):
    network = Network.random((6, 8, 8, 1), "linear", dtype=np.float32)
    training = Training(network, examples, TrainingRecipe("gd", 100, 100)).run()
    assert training.outcome == "diverged"
    assert np.isfinite([progress.cost for progress in training.history]).all()
    with np.errstate(over="ignore"):
        assert mean_loss(network, Batch.of(network, examples)) == training.history[-1].cost


def test_the_learning_rate_can_change_mid_run(examples):
    training = Training(Network.random((6, 1)), examples, TrainingRecipe("gd", 0.1))
    next(iter(training))
    before = training.network.thetas.copy()
    gradient = loss_gradient(training.network.layers, Batch.of(training.network, examples))
    training.learning_rate = 0.5
    next(iter(training))
    assert training.network.thetas == pytest.approx(before - 0.5 * gradient)


@pytest.mark.parametrize("optimiser", ["tnc", "lbfgs"])
def test_an_abandoned_solver_ends_its_thread(examples, optimiser):
    others = set(threading.enumerate())
    training = Training(Network.random((6, 8, 1), "tanh"), examples, TrainingRecipe(optimiser))
    assert next(iter(training)).cost < training.history[0].cost
    (solver,) = set(threading.enumerate()) - others
    del training
    solver.join(30)
    assert not solver.is_alive()


@pytest.mark.parametrize("optimiser", OPTIMISERS)
@pytest.mark.parametrize("batch_size", [None, 64])
def test_pausing_after_every_block_changes_nothing(monkeypatch, optimiser, batch_size):
    many = Examples(*make_classification(1500, 6, random_state=0))

    def training():
        recipe = TrainingRecipe(optimiser, epochs=4, batch_size=batch_size, report_every=2)
        return Training(Network.random((6, 128, 1)), many, recipe, validation=many)

    unbroken = training().run()
    monkeypatch.setattr("thetalab.core.nn.training.PAUSE_EVERY_SECONDS", -1)
    broken, pauses = training(), 0
    for progress in broken.steps():
        pauses += progress is None
        cost = mean_loss(broken.network, Batch.of(broken.network, many))
        assert cost == pytest.approx(broken.history[-1].cost)
    assert pauses >= 4 * 3 + 2 * 6  # Three blocks in each epoch, and six in each report.
    assert broken.history == unbroken.history


@pytest.mark.parametrize("optimiser", ["adam", "lbfgs"])
def test_a_run_dropped_half_way_is_freed_without_a_collection(examples, optimiser):
    gc.disable()
    try:
        training = Training(Network.random((6, 1)), examples, TrainingRecipe(optimiser))
        steps, alive = training.steps(), weakref.ref(training)
        next(steps)
        del training, steps
        assert alive() is None
    finally:
        gc.enable()


def test_balanced_weights():
    labels = np.array([0, 0, 0, 2, 2, 3])
    assert balanced_weights(labels) == pytest.approx(compute_sample_weight("balanced", labels))


def test_a_deep_copy_keeps_its_layers_as_views():
    network = Network.random((2, 2, 1))
    assert network.layers[0].theta.any()
    twin = copy.deepcopy(network)
    twin.thetas[:] = 0
    assert network.layers[0].theta.any()
    assert not twin.layers[0].theta.any()


@pytest.mark.parametrize("patience", [None, 3])
def test_adopting_a_result_equals_training_to_it(patience):
    random = np.random.default_rng(0)
    examples, validation = (Examples(random.normal(size=(20, 4)), np.arange(20) % 2) for _ in "ab")
    recipe = TrainingRecipe(epochs=40, patience=patience)
    trained, adopted = (
        Training(Network.random((4, 8, 1)), examples, recipe, validation) for _ in "ab"
    )
    adopted.adopt(trained.run().network.thetas, trained.history, trained.outcome)
    assert list(adopted) == []
    assert (adopted.kept, adopted.outcome) == (trained.kept, trained.outcome)
    assert (adopted.network.thetas == trained.network.thetas).all()

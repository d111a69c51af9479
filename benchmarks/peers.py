"""The same training, as a careful user of each peer would write it.

Each takes our starting network and returns its trained thetas as [Θ₁, Θ₂, ...].
"""

import warnings
from itertools import zip_longest

import numpy as np

from thetalab.core.nn import Examples, Network, TrainingRecipe
from thetalab.core.nn.arrays import Array


def _split(network: Network) -> tuple[list[Array], list[Array]]:
    return [t[:, 1:].copy() for t in network.matrices], [t[:, 0].copy() for t in network.matrices]


def _joined(weights: list, biases: list) -> list[Array]:
    return [
        np.column_stack([b, w.reshape(len(w), -1)]) for w, b in zip(weights, biases, strict=True)
    ]


def plain_numpy(network: Network, examples: Examples, settings: TrainingRecipe) -> list[Array]:
    """A tutorial's loop: ReLU layers, one sigmoid output, and the cost noted every epoch."""
    weights, biases = _split(network)
    x, y, costs = examples.x.T.copy(), examples.y[None].astype(examples.x.dtype), []
    for _ in range(settings.epochs):
        activations = [x]
        for w, b in zip(weights[:-1], biases[:-1], strict=True):
            activations.append(np.maximum(0, w @ activations[-1] + b[:, None]))
        h = 1 / (1 + np.exp(-(weights[-1] @ activations[-1] + biases[-1][:, None])))
        costs.append(-np.mean(y * np.log(h + 1e-15) + (1 - y) * np.log(1 - h + 1e-15)))
        delta = (h - y) / y.size
        for layer in reversed(range(len(weights))):
            by_weight, by_bias = delta @ activations[layer].T, delta.sum(axis=1)
            if layer:
                delta = (weights[layer].T @ delta) * (activations[layer] > 0)
            weights[layer] -= settings.learning_rate * by_weight
            biases[layer] -= settings.learning_rate * by_bias
    return _joined(weights, biases)


def scikit_learn(network: Network, examples: Examples, settings: TrainingRecipe) -> list[Array]:
    from sklearn.neural_network import MLPClassifier

    weights, biases = _split(network)

    class FromOurStart(MLPClassifier):
        def _init_coef(self, fan_in: int, fan_out: int, dtype: type) -> tuple[Array, Array]:
            return np.ascontiguousarray(weights.pop(0).T), biases.pop(0)

    model = FromOurStart(
        network.sizes[1:-1],
        {"sigmoid": "logistic"}.get(network.activations[0], network.activations[0]),
        solver="sgd" if settings.optimiser == "gd" else "adam",
        alpha=0,
        momentum=0,
        nesterovs_momentum=False,
        batch_size=settings.batch_size or len(examples.x),
        shuffle=settings.batch_size is not None,
        learning_rate_init=settings.learning_rate,
        max_iter=settings.epochs,
        n_iter_no_change=settings.epochs,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore"):  # It warns on reaching max_iter.
        model.fit(examples.x, examples.y)
    return _joined([w.T for w in model.coefs_], model.intercepts_)


def pytorch(
    network: Network, examples: Examples, settings: TrainingRecipe, layout: str = "channels_last"
) -> list[Array]:
    """`layout` is how pictures lie in memory. Which is quicker depends on the network."""
    import torch
    from torch.nn import functional

    weights, biases = ([torch.tensor(a) for a in part] for part in _split(network))
    for l, layer in enumerate(network.convolutions):
        filters = weights[l].view(layer.filters, -1, layer.side, layer.side)
        weights[l] = filters.to(memory_format=getattr(torch, layout))
    for parameter in (*weights, *biases):
        parameter.requires_grad_()
    rule = torch.optim.SGD if settings.optimiser == "gd" else torch.optim.Adam
    optimiser = rule([*weights, *biases], settings.learning_rate, fused=True)
    g, binary = getattr(torch, network.activations[0]), network.sizes[-1] == 1
    x, y = torch.from_numpy(examples.x), torch.from_numpy(examples.y)
    if network.convolutions:
        x = x.view(-1, *network.convolutions[0].takes).to(memory_format=getattr(torch, layout))
    y = y[:, None].to(x.dtype) if binary else y
    loss = functional.binary_cross_entropy_with_logits if binary else functional.cross_entropy
    torch.manual_seed(0)
    for epoch in range(settings.epochs):
        optimiser.param_groups[0]["lr"] = settings.learning_rate * settings.share_of_rate(epoch)
        size = settings.batch_size
        for rows in torch.randperm(len(x)).split(size) if size else [None]:
            a, targets = (x, y) if rows is None else (x.index_select(0, rows), y[rows])
            for w, b, layer in zip_longest(weights[:-1], biases[:-1], network.convolutions):
                if layer:
                    a = g(
                        functional.max_pool2d(functional.conv2d(a, w, b, layer.stride), layer.pool)
                    )
                    a = a.flatten(1) if layer is network.convolutions[-1] else a
                else:
                    a = g(functional.linear(a, w, b))
            optimiser.zero_grad()
            loss(functional.linear(a, weights[-1], biases[-1]), targets).backward()
            optimiser.step()
    return _joined(*([a.detach().numpy() for a in p] for p in (weights, biases)))


def compile_with_jax(settings: TrainingRecipe):
    """The whole run as one compiled loop. The function compiles on its first call."""
    import jax

    def cost(thetas, x, y):
        *hidden, (w, b) = zip(*thetas, strict=True)
        for hidden_w, hidden_b in hidden:
            x = jax.nn.relu(x @ hidden_w.T + hidden_b)
        z = (x @ w.T + b)[:, 0]
        return (jax.nn.softplus(z) - y * z).mean()

    @jax.jit
    def descend(thetas, x, y):
        def epoch(_, thetas):
            gradient = jax.grad(cost)(thetas, x, y)
            return jax.tree.map(lambda t, g: t - settings.learning_rate * g, thetas, gradient)

        return jax.lax.fori_loop(0, settings.epochs, epoch, thetas)

    def train(network: Network, examples: Examples, _: TrainingRecipe) -> list[Array]:
        return _joined(*descend(_split(network), examples.x, examples.y.astype(np.float32)))

    return train

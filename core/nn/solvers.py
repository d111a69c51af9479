"""SciPy's optimisers, which choose their own steps, as an iterator that the loop can drive."""

from collections.abc import Generator
from concurrent.futures import CancelledError
from queue import SimpleQueue
from threading import Thread

import numpy as np

from .arrays import Array
from .objective import Objective

SOLVERS = {"tnc": "TNC", "lbfgs": "L-BFGS-B"}
_UNLIMITED = 2**31 - 1


def solver_iterations(name: str, objective: Objective) -> Generator[None]:
    """Yield after each iteration, with its thetas in the network. End when converged."""
    from scipy.optimize import minimize

    thetas = objective.network.thetas
    go_on: SimpleQueue[bool] = SimpleQueue()
    reached: SimpleQueue[Array | Exception | None] = SimpleQueue()

    @np.errstate(all="ignore")
    def value_and_gradient(trial: Array) -> tuple[float, Array]:
        thetas[:] = trial
        gradient = objective.find_gradient(objective.everything)
        return objective.cost() + objective.penalty(), gradient.astype(np.float64)

    def hand_over(accepted: Array) -> None:
        reached.put(accepted)
        if not go_on.get():
            raise CancelledError

    def solve() -> None:
        limits = {"maxfun": _UNLIMITED} | ({"maxiter": _UNLIMITED} if name == "lbfgs" else {})
        try:
            result = minimize(
                value_and_gradient,
                thetas.astype(np.float64),
                jac=True,
                method=SOLVERS[name],
                callback=hand_over,
                options=limits,
            )
            thetas[:] = result.x
            reached.put(None)
        except Exception as error:
            reached.put(error)

    # SciPy keeps control until it has finished. In a thread, it can wait between iterations.
    Thread(target=solve, daemon=True).start()
    try:
        while (accepted := reached.get()) is not None:
            if isinstance(accepted, Exception):
                raise accepted
            thetas[:] = accepted
            yield
            go_on.put(True)
    finally:
        go_on.put(False)

"""The network, from scratch.

A good reading order: activations, outputs, network, passes, objective, optimisers, training.
"""

from .activations import ACTIVATIONS
from .examples import Examples, balanced_weights
from .network import STARTS, Network, count_thetas
from .objective import Objective, finite_differences
from .outputs import OUTPUTS
from .passes import Passes
from .training import OPTIMISERS, Progress, Settings, Training

__all__ = [
    "ACTIVATIONS",
    "OPTIMISERS",
    "OUTPUTS",
    "STARTS",
    "Examples",
    "Network",
    "Objective",
    "Passes",
    "Progress",
    "Settings",
    "Training",
    "balanced_weights",
    "count_thetas",
    "finite_differences",
]

"""Small networks on points in a plane, where everything that they compute can be seen."""

from .datasets import DATASETS, REACH
from .experiment import Experiment
from .features import FEATURES
from .setup import PRESETS, Setup

__all__ = ["DATASETS", "FEATURES", "PRESETS", "REACH", "Experiment", "Setup"]

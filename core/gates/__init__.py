"""Logic gates as tiny networks: truth tables, presets, one update in detail, the cost surface."""

from .circuits import Circuit, preset_thetas, random_thetas
from .truth import GATES, INPUTS, Gate

__all__ = ["GATES", "INPUTS", "Circuit", "Gate", "preset_thetas", "random_thetas"]

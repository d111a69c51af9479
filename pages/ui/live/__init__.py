"""Live views: pictures that keep their place on the page while their numbers change.

Python describes panels, and the scripts in web/ draw them. They compute nothing about a network.
"""

from .board import show
from .diagram import network_diagram
from .panels import column, notes, row, table
from .playback import play
from .player import Player
from .plots import cost_curves, decision_surface, plot

__all__ = [
    "Player",
    "column",
    "cost_curves",
    "decision_surface",
    "network_diagram",
    "notes",
    "play",
    "plot",
    "row",
    "show",
    "table",
]

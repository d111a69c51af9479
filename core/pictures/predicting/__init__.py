"""Using a trained model on new pictures."""

from .answers import UNFAMILIAR, Answers, checked, classify, load_picture_model, probabilities
from .heat import heat_map

__all__ = [
    "UNFAMILIAR",
    "Answers",
    "checked",
    "classify",
    "heat_map",
    "load_picture_model",
    "probabilities",
]

"""All of Theta Lab's logic. It never imports Streamlit or Plotly.

The names below load on first use, so that importing one part does not pay for the others.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_HOMES = {
    "InputError": ".errors",
    "load_model": ".model",
    "save_model": ".model",
    "check_gradient": ".notebooks.checking",
    "classify": ".classifying",
    "read_pictures": ".pictures.api",
    "train_pictures": ".pictures.api",
    "Classifier": ".tables",
    "Regressor": ".tables",
    "Recipe": ".tables",
    "predict": ".tables",
    "prepare": ".tables",
    "read_table": ".tables",
    "train": ".tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name.isidentifier() and find_spec(f".{name}", __name__):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """For tab completion, which cannot see names that have not loaded yet."""
    return sorted({*globals(), *_HOMES, "nn"})

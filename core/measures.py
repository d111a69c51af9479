"""The numbers about a run that a lesson's goal may name."""

from thetalab.core.nn import Network

_SHAPE = {
    "epochs": "Epochs trained so far",
    "inputs": "The network's inputs",
    "layers": "Hidden layers",
    "units": "Hidden units, in all layers together",
    "thetas": "Weights and biases",
}


def _scores(**figures: tuple[str, ...]) -> dict[str, str]:
    words = {"cost": "Cost", "accuracy": "Accuracy", "r2": "R²"}
    return {
        f"{part} {figure}": f"{words[figure]} on the {part} data"
        for figure, parts in figures.items()
        for part in parts
    }


_TWO, _THREE = ("training", "test"), ("training", "validation", "test")
MEASURES = {  # An accuracy is a share, from 0 to 1.
    "gates": {
        "cost": "Cost on the four rows",
        "rows right": "Rows of the truth table that are right",
        "computes": "The gate that the thetas compute, named as in a link",
        **_SHAPE,
    },
    "playground": _scores(cost=_TWO, accuracy=_TWO, r2=_TWO) | _SHAPE,
    "trainer": _scores(cost=_THREE[:2], accuracy=_THREE, r2=_THREE) | _SHAPE,
    "pictures": _scores(cost=_THREE[:2], accuracy=_THREE[1:])
    | _SHAPE
    | {
        "layers": "Dense hidden layers",
        "units": "Units, in all dense hidden layers together",
        "convolutions": "Convolutional layers",
        "filters": "Filters, in all convolutional layers together",
    },
}
# They say what is to be learnt. A goal that left them free could be met on easier data.
DATA_SETTINGS = {
    "gates": ("gate", "view"),
    "playground": ("data", "noise", "points", "test", "own"),
    "trainer": ("target", "task", "group", "split"),
    "pictures": (),
}


def measure_text(name: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1%}" if name.endswith("accuracy") else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def shape_of(network: Network) -> dict[str, float]:
    inputs, *hidden, _ = network.sizes
    return {
        "inputs": inputs,
        "layers": len(hidden),
        "units": sum(hidden),
        "thetas": len(network.thetas),
    }

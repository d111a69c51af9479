"""A model as one Python file that needs only NumPy."""

from string import Template

from ..csv_output import to_csv
from ..model import Model
from ..nn.activations import LEAK
from ..nn.arrays import Array
from .prediction import Preprocessing
from .table import MISSING_NUMBERS, MISSING_TEXT

_FORMULAS = {
    "sigmoid": "(1 + np.tanh(z / 2)) / 2",
    "tanh": "np.tanh(z)",
    "relu": "np.maximum(z, 0)",
    "leaky_relu": f"np.maximum(z, {LEAK} * z)",
    "linear": "z",
}
_OUTPUTS = {
    "sigmoid": "z = np.hstack([np.zeros_like(z), z])  # A sigmoid is a softmax against 0.\n    ",
    "softmax": "",
}
# Users' text enters only as literals made by ascii(), never in a name, comment or docstring.
_SCRIPT = Template('''"""A network exported from Theta Lab. For teaching, not for diagnosis.

python model.py rows.csv    prints each row's class probabilities (UTF-8, commas, a header)
predict(rows)               the same for a list of dicts, one column for each of CLASSES
"""

import csv
import sys
import unicodedata

import numpy as np


def key(text):
    text = "".join(unicodedata.normalize("NFKC", str(text)).casefold().split())
    try:
        return f"{float(text) + 0.0:.15g}"
    except ValueError:
        return text.rstrip(".") or text


def inputs(row):
    row = {key(name): value for name, value in row.items()} | row
    for feature in FEATURES:
        name = feature["name"]
        value = row[name if name in row else key(name)]
        text = "" if value is None else str(value).strip().casefold()
        if "levels" in feature:
            levels = [key(level) for level in feature["levels"]]
            missing = text in MISSING_TEXT and key(text) not in levels
            found = levels[feature["fill"]] if missing else key(text)
            yield from (level == found for level in levels)
        else:
            number = feature["fill"] if text in MISSING_NUMBERS else float(text)
            yield (number - feature["centre"]) / feature["scale"]


def predict(rows):
    a = np.array([list(inputs(row)) for row in rows], float)
    for theta, g in zip(THETAS, ACTIVATIONS):
        a = g(theta[:, 0] + a @ theta[:, 1:].T)
    z = THETAS[-1][:, 0] + a @ THETAS[-1][:, 1:].T
    ${output}h = np.exp(z - z.max(axis=1, keepdims=True))
    return h / h.sum(axis=1, keepdims=True)


CLASSES = $classes
HEADER = $header
MISSING_TEXT = $missing_text
MISSING_NUMBERS = MISSING_TEXT + $missing_numbers
FEATURES = [
$features]
ACTIVATIONS = [$activations]
THETAS = [  # A row for each unit: its bias, then its weights.
$thetas]

if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8-sig", newline="") as file:
        probabilities = predict(csv.DictReader(file))
    sys.stdout.reconfigure(encoding="utf-8")
    print(HEADER)
    np.savetxt(sys.stdout, probabilities, "%.8f", ",")
''')


def numpy_script(model: Model) -> str:
    network = model.network
    return _SCRIPT.substitute(
        output=_OUTPUTS[network.output],
        classes=ascii(list(model.classes)),
        header=ascii(to_csv(model.classes, []).removesuffix("\r\n")),
        missing_text=ascii(sorted(MISSING_TEXT)),
        missing_numbers=ascii(sorted(MISSING_NUMBERS - MISSING_TEXT)),
        features="".join(f"    {f._asdict()!a},\n" for f in Preprocessing.of(model).features),
        activations=", ".join(f"lambda z: {_FORMULAS[name]}" for name in network.activations),
        thetas="".join(map(_matrix, network.layers)),
    )


def _matrix(theta: Array) -> str:
    rows = "".join(f"        {row},\n" for row in theta.tolist())
    return f"    np.array([\n{rows}    ]),\n"

"""What `thetalab train-table FILE --task number --folds 5` does, with pandas and scikit-learn.

It takes FILE and a JSON file with our networks' settings, beside an .npz with our rows for each.
It does not look for groups or leaks, choose a penalty or diagnose the run, as our command does.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore")  # It warns on reaching the last epoch.
table, plan_file = pandas.read_csv(sys.argv[1]), Path(sys.argv[2])
plan, rows = json.loads(plan_file.read_text()), np.load(plan_file.with_suffix(".npz"))
x = table.drop(columns=["id", "target"]).to_numpy(plan["dtype"])
y = table["target"].to_numpy(plan["dtype"])


def answers(regressor, split):
    train, test = rows[f"train {split}"], rows[f"test {split}"]
    scaled = make_pipeline(StandardScaler(), regressor)
    model = TransformedTargetRegressor(scaled, transformer=StandardScaler())
    return y[test], model.fit(x[train], y[train]).predict(x[test])


*folds, held_out = (answers(MLPRegressor(**each), at) for at, each in enumerate(plan["networks"]))
scores = {
    "cv_r2": r2_score(*np.hstack(folds)),
    "test_r2": r2_score(*held_out),
    "linear_r2": r2_score(*answers(LinearRegression(), len(folds))),
}
print(json.dumps(scores))

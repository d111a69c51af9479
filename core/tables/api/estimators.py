"""The trainer behind scikit-learn's interface. Nothing here needs scikit-learn to be installed."""

import sys
import warnings
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd

from thetalab.core import metrics
from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.prediction import DIVERGED, Predictions, has_diverged, predict
from thetalab.core.tables.table import Table, has_fractions
from thetalab.core.tables.training.recipe import Recipe
from thetalab.core.wording import quoted

from .arrays import as_column, as_frame, frame_table, has_names
from .calls import joined, train_on_all, whole_dataset


@dataclass(eq=False, repr=False)
class Estimator:
    """The parameters are those of `Recipe`. With None, one is chosen to suit the data."""

    layers: tuple[int, ...] | None = None
    activation: str | None = None
    optimiser: str = Recipe.optimiser
    learning_rate: float | None = None
    epochs: int | None = None
    batch_size: int | None = None
    l1: float = Recipe.l1
    l2: float | None = None
    dropout: float = Recipe.dropout
    scale: bool = Recipe.scale
    start: str | None = None
    seed: int = Recipe.seed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(set(params) - set(known)):
            raise InputError(f"{quoted(unknown[0])} is not one of {', '.join(known)}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        usual = type(self)().get_params()
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(usual[k]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is there to be imported."""
        from sklearn import utils

        is_classifier = isinstance(self, Classifier)
        return utils.Tags(
            estimator_type="classifier" if is_classifier else "regressor",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags() if is_classifier else None,
            regressor_tags=None if is_classifier else utils.RegressorTags(),
            input_tags=utils.InputTags(allow_nan=True, string=True),
        )

    def _fit(self, table: Table, y: pd.Series, task: str) -> None:
        whole = joined(table, y)
        dataset = whole_dataset(whole, whole.columns[-1], task, {})
        changes = {name: value for name, value in self.get_params().items() if value is not None}
        run = train_on_all(dataset, None, changes)
        self.model_, self.history_ = run.model(), run.training.history
        self.n_features_in_, self._columns = len(table.names), table.names
        vars(self).pop("feature_names_in_", None)
        if has_names(table):
            self.feature_names_in_ = np.array(table.names, object)
        if has_diverged(self.model_):
            warnings.warn(DIVERGED, _from_sklearn("ConvergenceWarning", UserWarning), stacklevel=3)

    def _predict(self, X: Any) -> Predictions:
        name = type(self).__name__
        if not hasattr(self, "model_"):
            raise _from_sklearn("NotFittedError", InputError)(f"Call fit on this {name} first.")
        table = _table(X)
        if not (has_names(table) and hasattr(self, "feature_names_in_")):
            if len(table.names) != self.n_features_in_:
                raise InputError(
                    f"X has {len(table.names)} features, but {name} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            table = frame_table(as_frame(X).set_axis(self._columns, axis=1))
        return predict(self.model_, table)


@dataclass(eq=False, repr=False)
class Classifier(Estimator):
    """A network that predicts classes. It is fitted on all the rows and columns that it gets."""

    balance: bool = Recipe.balance

    def fit(self, X: Any, y: Any) -> Self:
        table = _table(X)
        targets = _targets(y, len(table))
        labels = targets.to_numpy()
        if labels.dtype.kind == "f" and has_fractions(labels):
            raise InputError("Unknown label type: y is continuous. Use a Regressor for numbers.")
        try:
            classes, codes = np.unique(labels, return_inverse=True)
        except TypeError:
            raise InputError("The labels in y must be all numbers or all text.") from None
        named = pd.Categorical.from_codes(codes, [str(label) for label in classes])
        self._fit(table, pd.Series(named, name=targets.name), "classes")
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """Rows x `classes_`."""
        return self._predict(X).probabilities

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any) -> float:
        """The accuracy."""
        predicted = self.predict(X)
        return metrics.accuracy(as_column(y, len(predicted)).to_numpy(), predicted)


class Regressor(Estimator):
    """A network that predicts a number. It is fitted on all the rows and columns that it gets."""

    def fit(self, X: Any, y: Any) -> Self:
        table = _table(X)
        self._fit(table, _numbers(_targets(y, len(table))), "number")
        return self

    def predict(self, X: Any) -> Array:
        return self._predict(X).predicted

    def score(self, X: Any, y: Any) -> float:
        """R²."""
        predicted = self.predict(X)
        return metrics.r2(_numbers(as_column(y, len(predicted))).to_numpy(), predicted)


def _table(X: Any) -> Table:
    frame = as_frame(X)
    if frame.shape[1] == 1 and np.asarray(X).ndim == 1 and not isinstance(X, dict):
        raise InputError(
            "X must have a row for each case. Reshape your data with X.reshape(-1, 1) if it is "
            "one column, or X.reshape(1, -1) if it is one row."
        )
    return frame_table(frame)


def _targets(y: Any, rows: int) -> pd.Series:
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    targets = as_column(y, rows)
    if np.asarray(y).ndim == 2:
        message = "A column-vector y was passed when a 1d array was expected. It was flattened."
        warnings.warn(message, _from_sklearn("DataConversionWarning", UserWarning), stacklevel=3)
    if targets.isna().any() or targets.isin([np.inf, -np.inf]).any():
        raise InputError("The target y contains NaN or infinity. Remove those rows.")
    return targets


def _numbers(targets: pd.Series) -> pd.Series:
    try:
        return targets.astype(float)
    except (TypeError, ValueError):
        raise InputError("The target y must hold numbers. Use a Classifier for labels.") from None


def _from_sklearn(name: str, otherwise: type[Exception]) -> Any:
    """A program that uses scikit-learn expects to catch its errors and warnings."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)

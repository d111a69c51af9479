"""What a table model remembers of its columns. It may come from anyone's file, so it is checked."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, TypeAdapter, model_validator

from thetalab.core.errors import InputError
from thetalab.core.model import Model, check_kind
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.text import find_labels

Unicode = Annotated[str, Field(min_length=0)]  # Any constraint makes pydantic check the characters.


class NumberFeature(BaseModel, frozen=True, extra="forbid"):
    """One input: (value - centre) / scale, with `fill` for a missing value."""

    name: Unicode
    fill: FiniteFloat
    centre: FiniteFloat
    scale: Annotated[FiniteFloat, Field(gt=0)]
    unit: Unicode | None = None  # Empty for plain numbers. Format 1 files do not say.

    @property
    def input_names(self) -> list[str]:
        return [self.name]

    @property
    def is_scaled(self) -> bool:
        return (self.centre, self.scale) != (0, 1)

    def scaled(self, values: Array) -> Array:
        return (values - self.centre) / self.scale

    def unscaled(self, values: Array) -> Array:
        return self.centre + self.scale * values


class TextFeature(BaseModel, frozen=True):
    """An input for each level, 1 for the row's own. A missing value counts as level `fill`."""

    name: Unicode
    fill: NonNegativeInt
    levels: tuple[Unicode, ...]

    @model_validator(mode="after")
    def _fill_is_a_level(self) -> Self:
        if self.fill >= len(self.levels):
            raise ValueError("The fill is not one of the levels.")
        return self

    @property
    def input_names(self) -> list[str]:
        return [f"{self.name} = {level}" for level in self.levels]

    def positions(self, levels: Sequence[str]) -> Array:
        """Where another column's levels are among these, or -1; then the fill, for its gaps."""
        places = find_labels(levels, self.levels)
        # Training decided whether "NA" is a label or a gap.
        gaps = (np.array(places) < 0) & (np.array(find_labels(levels, ["NA"])) == 0)
        return np.append(np.where(gaps, self.fill, places), self.fill).astype(int)


Feature = NumberFeature | TextFeature
_CLASSES = TypeAdapter(set[Unicode])


def input_names(features: Sequence[Feature]) -> list[str]:
    return [name for feature in features for name in feature.input_names]


class Preprocessing(BaseModel, frozen=True):
    features: tuple[Feature, ...]
    columns: tuple[Unicode, ...]  # All of the training file's, to place a file that has no header.
    target: Unicode
    positive: NonNegativeInt
    threshold: Annotated[float, Field(ge=0, le=1)]
    number: NumberFeature | None = None  # How a numeric target was scaled.

    @classmethod
    def of(cls, model: Model) -> Self:
        check_kind(model, "table")
        try:
            found = cls.model_validate(model.preprocessing)
            found._check_against(model)
        except ValueError as error:
            raise InputError("This model file is damaged: its columns do not fit.") from error
        return found

    def _check_against(self, model: Model) -> None:
        network, names = model.network, {feature.name for feature in self.features}
        if self.number:
            output_fits = (network.output, network.sizes[-1], model.classes) == ("linear", 1, ())
        else:
            classes = _CLASSES.validate_python(model.classes)
            output = "sigmoid" if network.sizes[-1] == 1 else "softmax"
            output_fits = self.positive < len(classes) == len(model.classes)
            output_fits &= network.output == output
        if not (
            output_fits
            and len(names) == len(self.features)
            and names <= set(self.columns)
            and len(input_names(self.features)) == network.sizes[0]
        ):
            raise ValueError("The columns, classes and network do not fit together.")

"""Work on many pictures a block at a time, so that it can pause and needs little memory."""

from collections.abc import Callable, Generator

import numpy as np

from thetalab.core.jobs import Step
from thetalab.core.nn.arrays import Array

ROWS_A_STEP = 64


def in_steps(
    text: str, function: Callable[[Array], Array], rows: Array
) -> Generator[Step, None, Array]:
    """function(rows), for a function that treats each row alone."""
    first = function(rows[:ROWS_A_STEP])
    result = np.empty((len(rows), *first.shape[1:]), first.dtype)
    result[:ROWS_A_STEP] = first
    for start in range(ROWS_A_STEP, len(rows), ROWS_A_STEP):
        yield Step(start / len(rows), text)
        block = slice(start, start + ROWS_A_STEP)
        result[block] = function(rows[block])
    return result

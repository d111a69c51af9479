"""The array type, and two matters of speed that the maths need not know about."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

# On a small network, converting a Python number takes as long as the arithmetic. These are ready.
ZERO, ONE = (
    {np.dtype(dtype): np.array(number, dtype) for dtype in (np.float32, np.float64)}
    for number in (0, 1)
)


def quickest_product(theta: Array, rows: int) -> Callable[[Array, Array, Array], Any]:
    """NumPy has three ways to put the matrix product A · B into `out`. Each is best somewhere."""
    units, inputs = theta.shape
    if units <= 4 and 8 * 512 < inputs * rows < 2**16:
        return np.vecmat  # A row at a time, without first repacking B.
    if units * max(inputs, rows) < 2**13:
        return np.ndarray.dot  # The least overhead for each call.
    return np.matmul  # Does not clear `out` first.

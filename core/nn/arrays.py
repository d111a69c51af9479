"""The one array type that the package passes around."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

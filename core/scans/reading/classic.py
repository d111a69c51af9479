"""The classic tutorial's files: thetas and data sets as DataFrames, pickled by any pandas."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.limits import limits
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.checks import errors_reported_as
from thetalab.core.scans.labels import CLASSES, CLASSIC_ORDER, label_from_text
from thetalab.core.scans.scan_set import PLAIN_SHAPE

from .pictures import Origin, Picture
from .unpickling import StandIn, unpickle

_PARTS_OF_A_TABLE = {
    "pandas": """DataFrame BlockManager _unpickle_block new_block _new_Index Index RangeIndex
        Int64Index UInt64Index Float64Index NumericIndex ArrowStringArray StringArray StringDtype
        Categorical CategoricalDtype __pyx_unpickle_NDArrayBacked NA""",
    "numpy": "ndarray matrix dtype _reconstruct _frombuffer scalar",
    "pyarrow": "_restore_array chunked_array type_for_alias py_buffer",
    "builtins": "slice object bytes bytearray",
    "__builtin__": "slice object bytes bytearray",
    "copy_reg": "_reconstructor",
    "copyreg": "_reconstructor",
    "_codecs": "encode",
    "functools": "partial",
}
_DAMAGED = "The pickle is damaged, or is not a pandas DataFrame."
_PIXELS = math.prod(PLAIN_SHAPE)
_NUMBERED = {str(number): CLASSES.index(name) for number, name in enumerate(CLASSIC_ORDER, 1)}
ROUGH = "read from only 50 x 50 pixels, which can move a calibrated probability by 20 points"


def is_pickle(name: str, data: bytes) -> bool:
    return data.startswith(b"\x80") or name.lower().endswith((".pickle", ".pkl"))


def read_theta(data: bytes) -> NDArray[np.float64]:
    """One theta matrix, from a pickled DataFrame or array."""
    with errors_reported_as(_DAMAGED):
        value = finish(unpickle(data, _PARTS_OF_A_TABLE))
        if _is_frame(value):
            columns = _columns(value, most_cells=limits().thetas)
            theta = np.array(columns).T if columns[0].dtype != object else _unpacked(columns)
        else:
            theta = _array(value)
        if theta.ndim != 2 or theta.dtype == object or not np.isfinite(theta).all():
            raise InputError("A theta file must hold one matrix of numbers, with none missing.")
        return theta.astype(np.float64)


def _unpacked(columns: list[Array]) -> Array:
    if not isinstance(columns[0][0], int | float):
        raise InputError("This pickle looks like a data set of scans, not a theta matrix.")
    return np.array([_numbers(list(column)) for column in columns]).T


def read_data_set(data: bytes) -> Iterator[Picture | None]:
    """The rows of a DataFrame with 2,500 pixels in each `X`, and perhaps a label in `y`."""
    with errors_reported_as(_DAMAGED):
        frame = yield from unpickle(data, _PARTS_OF_A_TABLE)
        names = _column_names(frame) if _is_frame(frame) else []
        if "x" not in names:
            raise InputError(
                "A data-set pickle must be a DataFrame with a column X of 2,500 pixels a row. "
                "If this is a theta file, load it as a model instead."
            )
        columns = dict(zip(names, _columns(frame, limits().table_cells), strict=True))
        if not len(columns["x"]):
            raise InputError("The data set has no rows.")
        labels = [_label(cell) for cell in columns.get("y", [None] * len(columns["x"]))]
        for row, (cell, label) in enumerate(zip(columns["x"], labels, strict=True)):
            yield Picture(_image(cell, row), (ROUGH,), Origin(f"row {row}", label), thumbnail=True)


def _image(cell: Any, row: int) -> Image.Image:
    pixels = _numbers(cell)
    if pixels.size != _PIXELS:
        raise InputError(f"Row {row} of X holds {pixels.size:,} values; 50 x 50 pixels are 2,500.")
    if not (pixels.min() >= 0 and pixels.max() <= 255):
        raise InputError(f"Row {row} of X has values outside 0 to 255.")
    scale = 255 if pixels.max() <= 1 else 1
    return Image.fromarray((pixels * scale).round().astype(np.uint8).reshape(PLAIN_SHAPE))


def _numbers(cell: Any) -> NDArray[np.float64]:
    """An array, a list of numbers or a list of rows."""
    if isinstance(cell, StandIn):
        values = _array(cell)
        return _numbers(values.ravel().tolist()) if values.dtype == object else values.astype(float)
    kinds = set(map(type, cell))
    if kinds <= {list, tuple} and sum(map(len, cell)) <= _PIXELS:
        cell = [value for row in cell for value in row]
    elif kinds <= {int, float}:
        return np.array(cell, dtype=float)
    return np.array([float(_scalar(value)) for value in cell])


def _label(cell: Any) -> int:
    text = str(_scalar(cell))[:50].strip().removesuffix(".0")
    if text.isdigit() and text not in _NUMBERED:
        raise InputError(f"Column y holds {text}, but the classic labels run from 1 to 4.")
    return _NUMBERED.get(text, label_from_text(text))


def _scalar(value: Any) -> Any:
    if isinstance(value, StandIn) and value.name == "scalar":
        return np.frombuffer(_bytes(value.arguments[1]), _dtype(value.arguments[0])).item()
    return value if isinstance(value, str | int | float | np.generic) else ""


def _is_frame(value: Any) -> bool:
    return isinstance(value, StandIn) and value.name == "DataFrame"


def _layout(frame: StandIn) -> tuple[StandIn, list[tuple[Any, Any]]]:
    """A DataFrame's column index, and its blocks: (values, which columns they are)."""
    manager = frame.state.get("_mgr") or frame.state["_data"]
    if manager.state is None:
        blocks, axes = manager.arguments[:2]
        return axes[0], [block.arguments[:2] for block in blocks]
    stored = manager.state[3]["0.14.1"]  # before pandas 1.3
    return stored["axes"][0], [(block["values"], block["mgr_locs"]) for block in stored["blocks"]]


def _column_names(frame: StandIn) -> list[str]:
    index = _layout(frame)[0].arguments[1]
    names = _array(index["data"]) if "data" in index else ()  # numbered columns store no names
    return [str(_scalar(name))[:50].strip().lower() for name in names]


def _columns(frame: StandIn, most_cells: int) -> list[Array]:
    columns: dict[int, Array] = {}
    cells = 0
    for stored, places in _layout(frame)[1]:
        block = np.atleast_2d(_array(stored))
        if (cells := cells + max(block.size, len(block))) > most_cells or len(block) > 100_000:
            raise InputError(f"The pickled table is past the limit of {most_cells:,} values.")
        positions = range(*places.arguments) if places.name == "slice" else _array(places)
        columns.update(zip(map(int, positions), block, strict=True))
    return [columns[position] for position in range(len(columns))]


def _array(value: StandIn) -> Array:
    match value.name:
        case "_reconstruct":
            _, shape, kind, fortran, content = value.state
            layout: Any = "F" if fortran else "C"
            return _from_content(content, _dtype(kind)).reshape(shape, order=layout)
        case "_frombuffer":
            content, kind, shape, order = value.arguments[:4]
            return _from_content(content, _dtype(kind)).reshape(shape, order=order)
        case "ArrowStringArray":
            return _array(value.state.get("_pa_array") or value.state["_data"])
        case "chunked_array":
            return _array(value.arguments[0][0])
        case "_restore_array":
            return _arrow_text(*value.arguments[0][:5])
        case "Categorical" if isinstance(value.state, Mapping):  # before pandas 1.3
            return _categories(value.state["_dtype"], value.state["_codes"])
        case "__pyx_unpickle_NDArrayBacked":
            kind, values = value.state[:2]
            return _categories(kind, values) if kind.name == "CategoricalDtype" else _array(values)
    raise ValueError("Not an array.")


def _categories(kind: StandIn, codes: StandIn) -> Array:
    names = _array(kind.state["categories"].arguments[1]["data"])
    return np.append(names.astype(object), [""])[_array(codes)]  # code -1 means missing


def _arrow_text(
    kind: StandIn, length: int, _nulls: int, start: int, buffers: list[StandIn]
) -> Array:
    """pandas 3 keeps text in Arrow's layout: one run of bytes, and where each string ends."""
    offsets, text = (_bytes(buffer.arguments[0]) for buffer in buffers[1:])
    ends = np.frombuffer(offsets, "<i8" if kind.arguments[0] == "large_string" else "<i4")
    ends = np.maximum.accumulate(ends[start : start + length + 1])
    return np.array([text[a:b].decode() for a, b in pairwise(ends)], object)


def _from_content(content: Any, kind: np.dtype[Any]) -> Array:
    if kind.hasobject:
        return np.fromiter(content, object, len(content))
    return np.frombuffer(_bytes(content), kind)


def _dtype(kind: StandIn) -> np.dtype[Any]:
    if not re.fullmatch(r"[biufO][1248]|U\d\d?", kind.arguments[0]):
        raise InputError("The pickle holds values that are neither numbers nor text.")
    code: str = kind.arguments[0]
    return np.dtype(object) if code[0] == "O" else np.dtype(code).newbyteorder(kind.state[1])


def _bytes(content: Any) -> bytes | bytearray:
    """Old protocols spell bytes as a call, and Python 2 as text."""
    if isinstance(content, StandIn):
        return _bytes(content.arguments[0]) if content.arguments else b""
    return content.encode("latin-1") if isinstance(content, str) else content

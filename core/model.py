"""A trained model, and its file: a versioned .npz that is read without pickle."""

import io
import json
import math
import os
import zipfile
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import IO, Any

import numpy as np

from thetalab.core.nn.arrays import Array

from .errors import InputError
from .files import write_whole
from .limits import MB, check_network_size, limits
from .nn import Convolution, Network

FORMAT_VERSION = 3
KINDS = {"table": "tables", "scans": "scans", "pictures": "pictures"}
_ARRAY = "$array"  # In the manifest, {"$array": name} stands for an array of the file.


@dataclass(frozen=True, eq=False)
class Model:
    """`kind` is one of KINDS. The dicts hold JSON values and arrays, nested freely.

    `preprocessing` turns raw data into the network's inputs. `record` says how the model was
    trained and scored. A model that predicts a number has no `classes`.
    """

    kind: str
    network: Network
    classes: tuple[str, ...]
    preprocessing: dict[str, Any] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)


def model_bytes(model: Model) -> bytes:
    arrays: dict[str, Any] = {"thetas": model.network.thetas}

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A model file cannot hold a {type(value).__name__}.")
        arrays[name := f"array_{len(arrays)}"] = value
        return {_ARRAY: name}

    manifest = {
        "version": FORMAT_VERSION,
        "kind": model.kind,
        "sizes": model.network.sizes,
        "activations": model.network.activations,
        "output": model.network.output,
        "convolutions": [asdict(convolution) for convolution in model.network.convolutions],
        "classes": model.classes,
        "preprocessing": model.preprocessing,
        "record": model.record,
    }
    text = json.dumps(manifest, default=set_aside).encode()
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, manifest=np.frombuffer(text, np.uint8), **arrays)
    return file.getvalue()


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    write_whole(path, model_bytes(model))


def load_model(source: str | os.PathLike[str] | bytes, kind: str | None = None) -> Model:
    """Read a path or a file's bytes. With `kind`, refuse a model of another kind."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as file:
            model = _read(file)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot open {error.filename}: {error.strerror}.") from error
    except Exception as error:  # A damaged zip, array or manifest can raise almost anything.
        raise InputError("This is not a Theta Lab model file, or it is damaged.") from error
    if kind:
        check_kind(model, kind)
    return model


def check_kind(model: Model, kind: str) -> None:
    if model.kind != kind:
        needs = KINDS[model.kind]
        raise InputError(f"This model was trained on {needs}, and can only be used on {needs}.")


def _read(file: zipfile.ZipFile) -> Model:
    most = min(limits().upload_bytes * 2, limits().zip_bytes)
    if sum(entry.file_size for entry in file.infolist()) > most:
        raise InputError(f"This model file unpacks to more than the limit of {most // MB:,} MB.")

    @cache
    def array(name: str) -> Array:
        entry = file.getinfo(f"{name}.npy")
        with file.open(entry) as stream:
            return _read_array(stream, entry.file_size)

    def put_back(value: dict[str, Any]) -> Any:
        return array(value[_ARRAY]) if value.keys() == {_ARRAY} else value

    manifest = json.loads(array("manifest").tobytes(), object_hook=put_back)
    if manifest["version"] > FORMAT_VERSION:
        raise InputError("A newer Theta Lab wrote this model file. Upgrade to open it.")
    sizes = tuple(int(size) for size in manifest["sizes"])
    convolutions = tuple(_convolution(**entry) for entry in manifest.get("convolutions", ()))
    check_network_size(sizes, convolutions)
    activations = tuple(manifest["activations"])
    network = Network(sizes, activations, manifest["output"], array("thetas"), convolutions)
    model = Model(
        manifest["kind"],
        network,
        tuple(str(name) for name in manifest["classes"]),
        dict(manifest["preprocessing"]),
        dict(manifest["record"]),
    )
    predicts_a_number = (model.kind, network.output, sizes[-1]) == ("table", "linear", 1)
    if (
        model.kind not in KINDS
        or (convolutions and model.kind != "pictures")
        or len(model.classes) != (0 if predicts_a_number else max(2, sizes[-1]))
        or network.thetas.dtype not in (np.float32, np.float64)
        or not np.isfinite(network.thetas).all()
    ):
        raise ValueError("The parts of the model do not fit together.")
    return model


def _convolution(takes: list[int], **numbers: int) -> Convolution:
    channels, height, width = map(int, takes)
    return Convolution((channels, height, width), **{key: int(n) for key, n in numbers.items()})


def _read_array(stream: IO[bytes], stored_bytes: int) -> Array:
    # NumPy reserves whatever the header claims, so check the claim first.
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if math.prod(shape) * max(1, dtype.itemsize) > stored_bytes:
        raise ValueError("An array is shorter than its header says.")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)

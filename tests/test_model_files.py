import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from thetalab.core.errors import InputError
from thetalab.core.model import Model, load_model, model_bytes, save_model
from thetalab.core.nn import Network

MODEL = Model(
    "table",
    Network.random((3, 4, 2, 1), ("relu", "tanh"), dtype=np.float32),
    ("no", "sí"),
    {"columns": [{"name": "a", "mean": np.arange(3.0)}]},
    {"epochs": np.int64(5)},
)
SAVED = model_bytes(MODEL)


def rewritten(manifest=None, **arrays):
    parts = dict(np.load(io.BytesIO(SAVED)))
    text = json.dumps(json.loads(parts["manifest"].tobytes()) | (manifest or {}))
    file = io.BytesIO()
    np.savez(file, **parts | {"manifest": np.frombuffer(text.encode(), np.uint8)} | arrays)
    return file.getvalue()


def test_a_saved_model_opens_whole(tmp_path):
    save_model(MODEL, tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    x = np.random.default_rng(0).normal(size=(5, 3))
    assert np.array_equal(loaded.network.predict(x), MODEL.network.predict(x))
    assert (loaded.kind, loaded.classes, loaded.record) == ("table", ("no", "sí"), {"epochs": 5})
    assert loaded.preprocessing["columns"][0]["mean"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"a,b\n1,2", "not a Theta Lab model"),
        (rewritten({"version": 4}), "newer Theta Lab"),
        (rewritten({"sizes": [10**5, 10**5, 2, 1]}), "the limit is 20,000,000"),
        (rewritten({"classes": ["a", "b", "c"]}), "damaged"),
        (rewritten(thetas=MODEL.network.thetas * np.nan), "damaged"),
        (rewritten(thetas=np.array([print], object)), "damaged"),
    ],
    ids=["csv", "newer", "huge", "classes", "nan", "pickle"],
)
def test_a_bad_file_names_its_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        load_model(file)


def test_the_wrong_kind_is_refused():
    with pytest.raises(InputError, match="trained on tables"):
        load_model(SAVED, "scans")


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("THETALAB_GUESTS_ONLY", "1")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("thetas.npy", bytes(101 * 2**20))
    with pytest.raises(InputError, match="limit of 100 MB"):
        load_model(file.getvalue())


@given(some.integers(0, len(SAVED) - 1), some.binary(max_size=8), some.booleans())
def test_a_damaged_file_is_refused_or_unharmed(position, junk, truncated):
    rest = b"" if truncated else SAVED[position + len(junk) :]
    with contextlib.suppress(InputError):
        loaded = load_model(SAVED[:position] + junk + rest)
        assert np.array_equal(loaded.network.thetas, MODEL.network.thetas)

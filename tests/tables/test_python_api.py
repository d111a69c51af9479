import io
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from related_rows import GROUPS
from sklearn import datasets, metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from thetalab import core

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
IRIS, SPECIES = datasets.load_iris(return_X_y=True, as_frame=True)


@pytest.mark.parametrize("seed", range(5))
def test_the_four_rows_of_xor_are_enough(seed):
    run = core.train(*XOR, seed=seed)
    assert core.predict(run.model(), XOR[0]).labels == ["0", "1", "1", "0"]
    assert core.Classifier(seed=seed).fit(*XOR).predict(XOR[0]).tolist() == XOR[1]


def test_a_training_score_is_never_passed_off_as_a_test_score():
    run = core.train(*XOR)
    assert "training accuracy" in repr(run)
    assert "training score" in run._repr_html_()
    with pytest.raises(core.InputError, match="no test rows"):
        run.score()


@pytest.mark.parametrize(
    "arguments",
    [
        (IRIS, SPECIES),
        (IRIS.to_numpy(), SPECIES.to_numpy()),
        (IRIS.to_numpy().tolist(), SPECIES.tolist()),
        (IRIS.convert_dtypes(), SPECIES.astype("category")),
        (IRIS.set_axis(IRIS.index[::-1]), SPECIES.to_frame()),
        (IRIS.assign(kind=SPECIES), "kind"),
        (IRIS.assign(kind=SPECIES).to_dict("list"), "kind"),
    ],
)
def test_every_form_of_a_table_trains_as_its_file_does(arguments):
    file = IRIS.assign(kind=SPECIES).to_csv(index=False).encode()
    expected = core.train(file, "kind", epochs=20).network.thetas
    np.testing.assert_allclose(core.train(*arguments, epochs=20).network.thetas, expected)


def test_an_input_that_counts_up_is_not_taken_for_a_row_index():
    x = np.arange(100)
    assert core.train(x, 3 * x + 2).score().r2 > 0.99


def test_choices_take_python_values():
    groups = np.arange(150) % 30
    run = core.train(IRIS, SPECIES, group=groups, positive=2, drop=IRIS.columns[0], epochs=1)
    assert run.dataset.feature_names == list(IRIS.columns[1:])
    assert run.dataset.classes[run.dataset.positive] == "2"
    assert not set(groups[run.parts["train"]]) & set(groups[run.parts["test"]])
    assert core.prepare(IRIS.assign(kind=SPECIES), group=groups).target == "kind"


@pytest.mark.parametrize(
    ("x", "y", "changes", "message"),
    [
        (XOR[0], [0, 1], {}, "each of the 4 rows"),
        (XOR[0], [1, 1, 1, 1], {}, "only one class"),
        ([[1, 2], [3]], [0, 1], {}, "equal length"),
        (np.zeros((30, 2, 2)), np.arange(30), {}, "must be a table"),
        ([], [], {}, "empty"),
        ([[np.inf, 0], *XOR[0][1:]], XOR[1], {}, "inf in row 0"),
        (IRIS.set_axis(list("abca"), axis=1), SPECIES, {}, "Two columns"),
        (*XOR, {"layer": 3}, "no “layer”"),
        (*XOR, {"epochs": 2.5}, "epochs cannot be"),
        (*XOR, {"layers": "wide"}, "layers cannot be"),
        (*XOR, {"patience": 3}, "too few to hold out"),
        (IRIS, SPECIES, {"group": [1, 2]}, "group must have one value"),
    ],
)
def test_bad_input_names_its_cause(x, y, changes, message):
    with pytest.raises(core.InputError, match=message):
        core.train(x, y, **changes)


@parametrize_with_checks([core.Classifier(), core.Regressor()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_a_classifier_works_in_a_pipeline_and_a_grid_search(tmp_path):
    names = np.array(["setosa", "NA", "Setosa"])[SPECIES]  # A file's reader would change these.
    pipeline = make_pipeline(StandardScaler(), core.Classifier())
    search = GridSearchCV(pipeline, {"classifier__epochs": np.array([1, 200])}, cv=3)
    search.fit(IRIS, names)
    assert search.best_params_ == {"classifier__epochs": 200}
    assert search.best_score_ > 0.93
    assert search.score(IRIS, names) == metrics.accuracy_score(names, search.predict(IRIS))
    core.save_model(search.best_estimator_[-1].model_, tmp_path / "best.npz")
    assert core.load_model(tmp_path / "best.npz").classes == ("NA", "Setosa", "setosa")


def test_a_regressor_is_level_with_linear_regression():
    x, y = datasets.load_diabetes(return_X_y=True)
    ours = cross_val_score(core.Regressor(), x, y)
    assert ours.mean() > cross_val_score(LinearRegression(), x, y).mean() - 0.02
    np.testing.assert_allclose(ours, cross_val_score(core.Regressor(), x, y, scoring="r2"))


def test_an_estimator_takes_text_and_gaps_and_matches_columns_by_name():
    x = pd.DataFrame({"colour": ["red", "blue"] * 20, "size": [1, 2, None, 4, 5] * 8})
    y = x.colour == "red"
    assert core.Classifier().fit(x, y).predict(x[["size", "colour"]]).tolist() == y.tolist()


def test_a_run_shows_its_scores_and_its_split_in_a_notebook():
    run = core.train(GROUPS["patient_id"](np.random.default_rng(0)).drop(columns="truth"), "y")
    page = ElementTree.fromstring(run._repr_html_())
    rows = {row[0].text: row[2].text for row in page.iter("tr")}
    assert rows["Test"] == f"{run.score().accuracy:.1%}"
    assert rows["Test, if split by row (unfair)"] == f"{run.score_by_rows().accuracy:.1%}"
    assert run.dataset.grouping.finding in page.itertext()
    assert len(list(page.iter("polyline"))) == 2


@pytest.mark.parametrize("y", [SPECIES, IRIS.iloc[:, 0] * 2])
def test_names_stay_text_in_a_notebook(y):
    run = core.train(IRIS.assign(**{"<i>copy</i> & co": y}), y.rename("<u>y</u>"), epochs=5)
    text = "".join(ElementTree.fromstring(run._repr_html_()).itertext())
    assert "<u>y</u>" in text
    assert "<i>copy</i> & co" in text


def libraries_loaded_by(program):
    listing = "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    program = f"import sys; before = set(sys.modules); {program}; {listing}"
    names = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return {n for n in names if n not in sys.stdlib_module_names and "cython" not in n}


def test_imports_load_only_what_they_need():
    assert libraries_loaded_by("from thetalab import core") == {"thetalab"}
    browser = "from thetalab.core import nn, gates, playground"
    assert libraries_loaded_by(browser) == {"thetalab", "numpy"}
    fit = f"from thetalab import core; core.Classifier().fit(*{XOR}).score(*{XOR})"
    assert "sklearn" not in libraries_loaded_by(fit)


def test_a_number_names_a_column_as_pandas_does():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)))
    dataset = core.prepare(frame, target=3, drop=0, keep=None)
    assert dataset.labels.tolist() == frame[3].tolist()
    assert dataset.feature_names == ["x1", "x2"]
    assert core.prepare(frame.set_axis([5, 6, 2, 1], axis=1), target=2).target == "2"
    with pytest.raises(core.InputError, match="No column is called 3"):
        core.prepare(frame.add_prefix("m"), target=3)


@pytest.mark.parametrize("kind", ["scans", "pictures"])
def test_a_model_of_another_kind_is_refused_by_its_kind(kind):
    model = replace(core.train("wdbc", epochs=1).model(), kind=kind)
    with pytest.raises(core.InputError, match=f"can only be used on {kind}"):
        core.predict(model, "wdbc")


def test_a_flat_list_is_one_row_for_a_model_of_several_inputs():
    run = core.train([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert core.predict(run.model(), [0, 1]).labels == ["1"]
    with pytest.raises(core.InputError, match=r"run\.model\(\)"):
        core.predict(run, [0, 1])


def test_open_files_and_durations_are_read():
    for file in (io.StringIO("a,b\n1,2\n3,4\n"), io.BytesIO(b"a,b\n1,2\n3,4\n")):
        assert core.read_table(file).frame.b.tolist() == [2, 4]
    waits = pd.DataFrame({"wait": pd.to_timedelta(["90s", "1h", None])})
    np.testing.assert_equal(core.read_table(waits).frame.wait.to_numpy(), [90, 3600, np.nan])

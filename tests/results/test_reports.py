"""A run's HTML report, read back and compared with independent answers."""

import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn import metrics

from thetalab.core.jobs import finish
from thetalab.core.pictures.weights import trained_digits
from thetalab.core.scans.predicting.models import shipped_model
from thetalab.core.scans.training.scores import held_out_of
from thetalab.core.tables import Recipe, Run, prepare, read_table
from thetalab.core.tables.reading.wisconsin import wisconsin
from thetalab.core.tables.training.presets import PRESETS
from thetalab.labs.panels.plots import axis, marks, plot
from thetalab.pages.admri_views.drawing.held_out import figures_table
from thetalab.pages.admri_views.drawing.report import scan_report
from thetalab.pages.pictures_views.report import picture_report
from thetalab.pages.trainer_views.report import Scored, run_report
from thetalab.pages.ui.report import as_html
from thetalab.pages.ui.report.figures import lay_out

MARKUP = '<img src="x">&"<b>'


class Page(HTMLParser):
    """`rows` has each table row's and fact's other cells, by its first."""

    def __init__(self, report):
        super().__init__()
        self.html, self.tags, self.rows, self.text = as_html(report), set(), {}, ""
        self._cells = None
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}
        if tag in ("tr", "dt"):
            self._cells = []
        if tag in ("td", "th", "dt", "dd"):
            self._cells.append("")

    def handle_data(self, data):
        self.text += data
        if self._cells:
            self._cells[-1] += data.strip()

    def handle_endtag(self, tag):
        if tag in ("tr", "dd"):
            self.rows[self._cells[0]], self._cells = self._cells[1:], None


def trained(table, recipe, **choices):
    return finish(Run(prepare(table, **choices), recipe).steps())


def page_of(run, threshold=0.5):
    parts = {part: each.at(threshold) for part, each in finish(run.score_all()).items()}
    return Page(run_report(run, Scored(parts)))


def table_of(columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return read_table(text.getvalue().encode(), f"{MARKUP}.csv")


def ends(text):
    return [float(end.strip("%")) for end in text.split(" to ")]


def test_class_scores_follow_the_threshold():
    run = trained(wisconsin(), Recipe(epochs=20))
    test, page = run.score(), page_of(run, 0.1)
    said = test.probabilities[:, 1] > 0.1
    assert page.rows["Accuracy"][0] == f"{metrics.accuracy_score(test.labels, said):.1%}"
    assert page.rows["Accuracy"][0] != f"{test.accuracy:.1%}"
    assert page.rows["Sensitivity"][0] == f"{metrics.recall_score(test.labels, said):.1%}"
    assert page.rows["Specificity"][0] == f"{metrics.recall_score(1 - test.labels, ~said):.1%}"
    area = metrics.roc_auc_score(test.labels, test.probabilities[:, 1])
    assert page.rows["ROC area"][0] == f"{area:.3f}"
    counts = metrics.confusion_matrix(test.labels, said).astype(str).tolist()
    assert [page.rows[name][:2] for name in ("benign", "malignant")] == counts
    assert page.rows["L2 penalty"] == ["Auto: 6"]
    assert "Warnings" not in page.text and len(page.html) < 20_000


@pytest.mark.parametrize("task", ["classes", "number"])
def test_users_text_stays_text_and_nothing_is_fetched(task):
    random = np.random.default_rng(0)
    x = random.normal(size=5000)
    y = 3 * x + random.normal(size=5000)
    target = y if task == "number" else np.where(y > 0, f"yes {MARKUP}", "no")
    run = trained(table_of({f"x {MARKUP}": x, f"y {MARKUP}": target}), Recipe(epochs=2))
    page = page_of(run)
    assert f"y {MARKUP}" in page.text and MARKUP not in page.html
    assert not page.tags & {"img", "script", "link", "src", "href"} and "url(" not in page.html
    assert len(page.html) < 60_000
    if task == "number":
        test = run.score()
        assert page.rows["R²"][0] == f"{metrics.r2_score(test.labels, test.predicted):.3f}"
        assert (
            page.rows["MAE"][0] == f"{metrics.mean_absolute_error(test.labels, test.predicted):.4g}"
        )


def test_rows_that_belong_together_widen_the_interval():
    random, people = np.random.default_rng(0), np.arange(1000) // 20
    x = random.normal(size=50)
    sick = np.where(x + random.normal(size=50) > 0, "yes", "no")
    columns = {"person": people, "x": x[people] + random.normal(0, 0.01, 1000), "y": sick[people]}
    table, recipe = table_of(columns), Recipe(layers=(), epochs=50, learning_rate=0.1)
    widths = [
        np.ptp(ends(page_of(trained(table, recipe, target="y", group=group)).rows["Accuracy"][1]))
        for group in ("person", "none")
    ]
    assert widths[0] > 2.5 * widths[1]


@pytest.mark.parametrize("preset", ["classic", "divergence"])
def test_an_odd_run_has_no_nan(preset):
    page = page_of(trained(wisconsin(), PRESETS[preset]))
    assert not re.search(r"\b(nan|inf)\b", page.html, re.I)
    assert ("Validation" in page.rows) == (preset != "classic")
    assert preset == "classic" or "Divergence." in page.text


def test_a_paused_run_says_so():
    run = Run(prepare(wisconsin()), Recipe())
    next(progress for progress in run.training if progress and progress.epoch == 3)
    assert "paused at epoch 3 of 200" in page_of(run).text


def test_marks_and_ticks_share_one_scale():
    layers = [marks(np.array([[4, 0.5], [np.nan, 1]]))]
    drawing = lay_out(plot("", axis("", 0, 10), axis("", -1, 1), layers, description=""))
    across, down = ({text: at for at, text in t} for t in (drawing.x_ticks, drawing.y_ticks))
    assert drawing.paths[0][1] == f"M{across['4']:g} {down['0.5']:g}h0"
    assert (across["0"], across["10"], down["1"], down["−1"]) == (
        0,
        drawing.box[2],
        0,
        drawing.box[3],
    )


def test_the_digits():
    run = trained_digits()
    test = run.score()
    page = Page(picture_report(run, test, []))
    assert page.rows["Accuracy"][0] == f"{metrics.accuracy_score(test.labels, test.predicted):.1%}"
    assert (
        sum(int(page.rows[part][0].replace(",", "")) for part in ("Training", "Validation", "Test"))
        == 5000
    )
    counts = [page.rows[str(digit)][:10] for digit in range(10)]
    assert counts == metrics.confusion_matrix(test.labels, test.predicted).astype(str).tolist()


def test_a_scan_model_with_a_strange_record():
    model = shipped_model("classic")
    scores = finish(figures_table(held_out_of(model)["person"], model.classes))
    odd = replace(model, record=model.record | {"plan": 3, "settings": {MARKUP: MARKUP}})
    page = Page(scan_report(odd, "person", scores, "Careful."))
    assert page.rows["Slices right"] == scores["rows"][0][1:]
    assert page.rows["Their people"] == ["200"] and "Careful." in page.text
    assert "img" not in page.tags

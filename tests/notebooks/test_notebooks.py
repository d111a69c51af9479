"""The notebooks are run by Jupyter, and the gradient check is tried on each slip."""

import re

import nbformat
import numpy as np
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from student import COST, FORWARD, GRADIENTS, IN_LOOPS, IN_ROWS, PENALTY, SLIPS

from thetalab import core
from thetalab.core.notebooks import checking
from thetalab.core.notebooks.writing import exercise_notebook, picture_notebook, table_notebook
from thetalab.core.tables import Run

ODD = 'it\'s "odd"\n!ls {x} <b>'


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    """Runs a notebook with no names left from the last, and returns all that it printed."""
    folder = tmp_path_factory.mktemp("notebooks")
    manager = KernelManager()
    manager.start_kernel(cwd=str(folder))

    def run(content, files=(), answers=()):
        for name, data in dict(files).items():
            (folder / name).write_bytes(data)
        notebook = nbformat.reads(content.decode(), 4)
        nbformat.validate(notebook)
        gaps = [cell for cell in notebook.cells if cell.source.endswith("# Your code goes here.")]
        for cell, answer in zip(gaps, answers, strict=False):
            cell.source = answer
        notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
        client = NotebookClient(notebook, km=manager, timeout=300)
        client.execute()
        client.kc.stop_channels()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return "\n".join(each.get("text") or each["data"]["text/plain"] for each in outputs)

    yield run
    manager.shutdown_kernel(now=True)


def both_scores(printed):
    return [
        float(score) for score in re.search(r": (\S+)\. On the page: (\S+)\.", printed).groups()
    ]


def visits():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 3))
    rows = [
        f"{at},{at // 3},{a:.3f},{b:.3f},{a * b + noise:.3f},{'up' if a + noise > 0 else 'down'}"
        for at, (a, b, noise) in enumerate(x)
    ]
    header = 'id,ward,a,"{}",size,way'.format(ODD.replace('"', '""'))
    return "\n".join([header, *rows]).encode()


def test_a_paused_run_with_a_threshold_is_repeated(execute):
    run = Run(core.prepare("wdbc", positive="benign"), core.Recipe(learning_rate=0.001, seed=4))
    while run.progress.epoch < 12:
        next(iter(run.training))
    expected = run.score("test", 0.7).accuracy
    assert expected != run.score("test").accuracy
    printed = execute(table_notebook(run, {}, 0.7))
    assert both_scores(printed) == pytest.approx([expected] * 2, abs=5e-5)


def test_the_classic_split_is_repeated(execute):
    run = core.train("wdbc", split="classic", scale=False, epochs=30, optimiser="gd")
    expected = run.score("test").accuracy
    assert both_scores(execute(table_notebook(run, {}))) == pytest.approx([expected] * 2, abs=5e-5)


@pytest.mark.parametrize("packed", [False, True])
def test_an_own_table_keeps_its_choices(execute, packed):
    table = core.read_table(visits(), "it's mine.csv")
    choices = {"keep": ["id"], "drop": [table.names[3], "way"], "group": "ward"}
    run = core.train(table, "size", epochs=40, dropout=0.1, patience=5, **choices)
    notebook = table_notebook(run, choices, content=visits() if packed else None)
    printed = execute(notebook, {table.name: b"" if packed else visits()})
    assert both_scores(printed) == pytest.approx([run.score("test").r2] * 2, abs=5e-5)
    assert visits().splitlines()[5] not in notebook


def test_a_run_on_pictures_is_repeated(execute):
    run = core.train_pictures("digits", filters=(2,), layers=(), epochs=1, augment=True, seed=2)
    expected = [run.score().accuracy] * 2
    assert both_scores(execute(picture_notebook(run))) == pytest.approx(expected, abs=0.003)


def test_the_exercise_runs_unanswered(execute):
    printed = execute(exercise_notebook())
    assert printed.count("Not yet.") == 4
    assert "Right" not in printed


def test_the_answered_exercise_learns(execute):
    printed = execute(exercise_notebook(), answers=[FORWARD, COST, GRADIENTS])
    assert printed.count("Right.") == 4
    assert float(re.search(r"Test accuracy: (.*)%", printed)[1]) > 94


def test_the_exercise_catches_a_penalised_bias_in_the_cost(execute):
    printed = execute(exercise_notebook(), answers=[FORWARD, COST.replace("[:, 1:]", "")])
    assert (printed.count("Right."), printed.count("Wrong.")) == (2, 1)


def test_the_exercise_explains_a_lone_answer_and_a_cost_that_edits_the_thetas(execute):
    lone = FORWARD.replace("return activations", "return activations[-1]")
    assert "list of every a" in execute(exercise_notebook(), answers=[lone])
    editing = COST.replace("    squares", "    thetas[0][:, 0] = 0\n    squares", 1)
    printed = execute(exercise_notebook(), answers=[FORWARD, editing])
    assert printed.count("Right.") == 3 and "changes the thetas" in printed


def written(source):
    names = {
        "np": np,
        "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
        "with_bias": lambda a: np.vstack([np.ones(a.shape[1]), a]),
    }
    exec(FORWARD + source, names)
    return names["gradients"]


@pytest.mark.parametrize(("right", "wrong", "layer", "slips"), SLIPS)
def test_each_slip_is_named_with_its_layer(right, wrong, layer, slips):
    assert GRADIENTS.count(right) == 1
    check = core.check_gradient(written(GRADIENTS.replace(right, wrong)))
    assert (check.passed, check.layer, check.slips) == (False, layer, slips)
    assert f"Layer {layer} of 3" in str(check)
    assert all(checking.SLIPS[slip] in str(check) for slip in slips)


def test_right_answers_pass_with_or_without_a_penalty():
    gradients = written(GRADIENTS)
    assert core.check_gradient(gradients)
    assert core.check_gradient(lambda thetas, x, y: tuple(gradients(thetas, x, y, 0)))


def test_a_students_own_style_passes():
    assert core.check_gradient(written(IN_LOOPS))
    assert core.check_gradient(written(IN_ROWS.replace("lam):", "lam):\n    x, y = x.T, y.T")))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (IN_ROWS, "a row for each example"),
        (GRADIENTS.replace("return found", "return np.sum(y) / m, found"), "with no cost"),
        (GRADIENTS.replace(PENALTY, "thetas[l][:, 0] = 0"), "changes its `thetas`"),
        (GRADIENTS.replace("(a[-1] - y)", "-np.subtract(y, a[-1], out=y)"), "changes its `y`"),
        (GRADIENTS.replace("lam):", "lam):\n    first, second = thetas"), "any number of layers"),
        (GRADIENTS.replace("lam):", "lam):\n    third = thetas[2]"), "any number of layers"),
    ],
    ids=range(6),
)
def test_another_convention_is_not_taken_for_a_slip(source, words):
    check = core.check_gradient(written(source))
    assert (check.passed, check.slips) == (False, ()) and words in str(check)


def test_the_line_that_is_quoted_is_the_students_and_not_numpys():
    def stacked(thetas, x, y):
        return np.vstack([np.ones(len(x)), x])

    assert "`return np.vstack(" in str(core.check_gradient(stacked))


def test_other_mistakes_get_their_own_words():
    gradients = written(GRADIENTS)
    assert "reverse order" in str(core.check_gradient(lambda t, x, y: gradients(t, x, y, 0)[::-1]))
    assert "return a list" in str(core.check_gradient(lambda t, x, y: np.zeros(3)))
    assert not core.check_gradient(lambda t, x, y: [None] * len(t))
    assert not core.check_gradient(lambda t, x, y: [each * np.nan for each in t])
    with pytest.raises(core.InputError, match="without calling it"):
        core.check_gradient([np.zeros((2, 2))])

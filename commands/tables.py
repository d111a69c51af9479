"""`thetalab train-table`, `predict-table` and `export-table`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thetalab.commands.destination import PREDICTIONS, check_destination, export_kind
from thetalab.commands.output import print_json, printable, tell, with_progress
from thetalab.core.errors import InputError
from thetalab.core.files import write_whole

if TYPE_CHECKING:
    from thetalab.core.model import Model
    from thetalab.core.tables import Dataset, Recipe

_RECIPE_OPTIONS = {
    "--learning-rate": (float, "R", "the size of each step"),
    "--epochs": (int, "N", "passes over the training rows"),
    "--seed": (int, "N", "decides the split and the starting thetas"),
    "--activation": (str, "NAME", "relu, leaky_relu, tanh, sigmoid or linear"),
    "--optimiser": (str, "NAME", "adam, momentum, gd, lbfgs or tnc"),
    "--batch-size": (int, "N", "rows in each step; 0 for all"),
    "--l1": (float, "LAMBDA", "L1 penalty"),
    "--l2": (float, "LAMBDA", "L2 penalty"),
    "--dropout": (float, "SHARE", "share of hidden units silenced in each step"),
    "--patience": (int, "N", "stop after N epochs without a better validation cost"),
}


def add_parsers(subparsers: Any) -> None:
    train = subparsers.add_parser("train-table", help="train a network on a table")
    train.add_argument("file", metavar="FILE|wdbc", help="CSV, xlsx, ods or ARFF; wdbc is bundled")
    train.add_argument(
        "--target", metavar="COL", help="the name or number of the column to predict"
    )
    train.add_argument("--task", choices=("classes", "number"), help="what the target holds")
    train.add_argument(
        "--group", metavar="COL|none", help="rows that share its value stay together"
    )
    train.add_argument("--positive", metavar="CLASS", help="the class that sensitivity is for")
    for flag, what in (("--keep", "use a column that is left out"), ("--drop", "leave one out")):
        train.add_argument(flag, metavar="COL", action="append", default=[], help=what)
    train.add_argument("--preset", metavar="NAME", help="classic, overfitting, divergence, ...")
    train.add_argument(
        "--layers", type=layer_sizes, metavar="32,16", help="hidden layers; 0 for none"
    )
    for flag, (kind, metavar, text) in _RECIPE_OPTIONS.items():
        train.add_argument(flag, type=kind, metavar=metavar, help=text)
    train.add_argument("--folds", type=int, metavar="K", help="also cross-validate on all rows")
    train.add_argument("--out", metavar="FILE", help="save the model (.npz) or export (.py, .onnx)")
    train.add_argument("--json", action="store_true", help="print one JSON value")
    train.set_defaults(run=train_table)

    predict = subparsers.add_parser("predict-table", help="predict a table's rows with a model")
    predict.add_argument("model", metavar="MODEL", help="a model saved by train-table or the page")
    predict.add_argument("file", metavar="FILE", help="its columns are matched by name")
    predict.add_argument("--out", metavar="FILE", help="write the CSV here instead of printing it")
    predict.add_argument("--json", action="store_true", help="print one JSON value")
    predict.set_defaults(run=predict_table)

    export = subparsers.add_parser("export-table", help="export a table model to NumPy or ONNX")
    export.add_argument("model", metavar="MODEL", help="a model saved by train-table or the page")
    export.add_argument("out", metavar="FILE", help="ends in .py or .onnx")
    export.add_argument("--json", action="store_true", help="print one JSON value")
    export.set_defaults(run=export_table)


def layer_sizes(text: str) -> tuple[int, ...]:
    try:
        return () if text.strip() in ("", "0", "none") else tuple(map(int, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError("give each layer's size, as in 32,16") from None


def train_table(arguments: argparse.Namespace) -> None:
    from thetalab.commands import table_report
    from thetalab.core.tables import Run, read_table
    from thetalab.core.tables.preparing.dataset import CHOICES, preparing

    check_destination(arguments.out, export_kind(arguments.out), arguments.file)
    table = read_table(arguments.file)
    choices = {name: getattr(arguments, name) for name in CHOICES}
    dataset = with_progress(preparing(table, **choices))
    guessed = arguments.target is None and arguments.file != "wdbc"
    recipe = _recipe(arguments, dataset)
    folds = table_report.cross_validated(dataset, recipe, arguments.folds)
    run = with_progress(Run(dataset, recipe).steps())
    report = table_report.report(run, guessed) | folds
    if arguments.out:
        _save(run.model(), arguments.out)
    if arguments.json:
        print_json(report)
    else:
        print(*map(printable, table_report.summary(report)), sep="\n")
    tell([*report["notes"], *report["warnings"], report["hint"]])
    tell([*report["findings"], report.get("cv_warning", "")])


def _recipe(arguments: argparse.Namespace, dataset: "Dataset") -> "Recipe":
    from thetalab.core.tables.training.presets import PRESETS
    from thetalab.core.tables.training.recipe import suited_recipe

    if arguments.preset not in (None, *PRESETS):
        raise InputError(f"The presets are {', '.join(PRESETS)}.")
    names = ["layers", *(flag[2:].replace("-", "_") for flag in _RECIPE_OPTIONS)]
    changes = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.preset in (None, "default"):
        return replace(suited_recipe(len(dataset), dataset.task), **changes)
    return replace(PRESETS[arguments.preset], **changes)


def predict_table(arguments: argparse.Namespace) -> None:
    from thetalab.core.model import load_model
    from thetalab.core.tables import predict, read_table

    check_destination(arguments.out, PREDICTIONS, arguments.file, arguments.model)
    result = predict(load_model(arguments.model, "table"), read_table(arguments.file))
    if arguments.out:
        write_whole(arguments.out, result.csv().encode("utf-8-sig"))
    if arguments.json:
        print_json(result.records())
    elif not arguments.out:
        lines = result.csv().splitlines()
        print("\n".join(map(printable, lines) if sys.stdout.isatty() else lines))
    tell(result.notes)


def export_table(arguments: argparse.Namespace) -> None:
    from thetalab.core.model import load_model

    if Path(arguments.out).suffix.lower() not in (".py", ".onnx"):
        raise InputError("The exported file's name must end in .py or .onnx.")
    check_destination(arguments.out, export_kind(arguments.out), arguments.model)
    _save(load_model(arguments.model, "table"), arguments.out)
    if arguments.json:
        print_json({"file": arguments.out})


def _save(model: "Model", out: str) -> None:
    from thetalab.core.tables.export import export
    from thetalab.core.tables.prediction import DIVERGED, has_diverged

    write_whole(out, export(model, Path(out).suffix))
    if has_diverged(model):
        tell([DIVERGED])

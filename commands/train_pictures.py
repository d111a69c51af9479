"""`thetalab train-pictures` and `export-pictures`."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thetalab.commands.destination import MODEL, ONNX, check_destination
from thetalab.commands.output import confusion_lines, print_json, printable, tell, with_progress
from thetalab.commands.tables import layer_sizes
from thetalab.core.errors import InputError
from thetalab.core.files import write_whole

if TYPE_CHECKING:
    from thetalab.core.model import Model
    from thetalab.core.pictures.picture_set import PictureSet
    from thetalab.core.pictures.training.run import PictureRun, PictureScores

Report = dict[str, Any]

_RECIPE_OPTIONS = ("filters", "layers", "epochs", "learning_rate", "batch_size", "augment", "seed")
_MOST_LISTED = 5
_MOST_IN_MATRIX = 12  # Classes. More would not fit a terminal.


def add_parsers(subparsers: Any) -> None:
    train = subparsers.add_parser("train-pictures", help="train a network on labelled pictures")
    add = train.add_argument
    add("paths", metavar="PATH|digits", nargs="+", help="class folders or a zip; digits is bundled")
    add("--conv", dest="filters", type=layer_sizes, metavar="16,32", help="filters; 0 for dense")
    add("--layers", type=layer_sizes, metavar="64", help="dense hidden layers; 0 for none")
    add("--epochs", type=int, metavar="N", help="passes over the training pictures")
    add("--learning-rate", type=float, metavar="R", help="the size of each step")
    add("--batch-size", type=int, metavar="N", help="pictures in each step")
    add("--augment", action=argparse.BooleanOptionalAction, help="turn and shift the pictures")
    add("--size", type=int, metavar="N", help="the side in pixels that the network sees")
    add("--folds", type=int, metavar="K", help="also cross-validate on all pictures")
    add("--seed", type=int, metavar="N", help="decides the split and the starting thetas")
    add("--out", metavar="FILE", help="save the model (.npz) or export it (.onnx)")
    add("--json", action="store_true", help="print one JSON value")
    train.set_defaults(run=train_pictures)

    export = subparsers.add_parser("export-pictures", help="export a picture model to ONNX")
    export.add_argument("model", metavar="MODEL", help="saved by train-pictures or the page")
    export.add_argument("out", metavar="FILE", help="ends in .onnx")
    export.add_argument("--json", action="store_true", help="print one JSON value")
    export.set_defaults(run=export_pictures)


def train_pictures(arguments: argparse.Namespace) -> None:
    from thetalab.core.pictures.gathering import read_named
    from thetalab.core.pictures.training.recipe import PictureRecipe
    from thetalab.core.pictures.training.run import PictureRun, cross_validation
    from thetalab.core.pictures.training.suiting import suited_recipe

    changes = {name: v for name in _RECIPE_OPTIONS if (v := getattr(arguments, name)) is not None}
    PictureRecipe(**changes)  # A slip is refused before the pictures are read.
    check_destination(arguments.out, ONNX if _is_onnx(arguments.out) else MODEL, *arguments.paths)
    pictures = with_progress(read_named(arguments.paths, arguments.size))
    tell(_left_out(pictures))
    recipe, folds = replace(suited_recipe(pictures), **changes), {}
    if arguments.folds is not None:
        folds = _figures("cv", with_progress(cross_validation(pictures, recipe, arguments.folds)))
    run = with_progress(PictureRun(pictures, recipe).steps())
    scores = with_progress(run.score_all())
    report = _report(run, scores) | folds
    try:
        if arguments.out:
            _save(run.model(scores), arguments.out)
    finally:  # A full disk should not cost the scores as well.
        if arguments.json:
            print_json(report)
        else:
            print(*map(printable, _summary(report)), sep="\n")
        tell(report["findings"])


def export_pictures(arguments: argparse.Namespace) -> None:
    from thetalab.core.pictures.predicting import load_picture_model

    if not _is_onnx(arguments.out):
        raise InputError("The exported file's name must end in .onnx.")
    check_destination(arguments.out, ONNX, arguments.model)
    _save(load_picture_model(arguments.model), arguments.out)
    if arguments.json:
        print_json({"file": arguments.out})


def _is_onnx(out: str | None) -> bool:
    return Path(out or "").suffix.lower() == ".onnx"


def _save(model: "Model", out: str) -> None:
    from thetalab.core.model import model_bytes

    if not _is_onnx(out):
        write_whole(out, model_bytes(model))
        return
    from thetalab.core.pictures.onnx_graph import onnx_bytes

    write_whole(out, onnx_bytes(model))


def _left_out(pictures: "PictureSet") -> list[str]:
    """The largest losses come first, so that stray files cannot hide a whole class."""
    alike: dict[tuple[str, str], list[str]] = {}
    for name, reason in pictures.skipped:
        alike.setdefault((name.rpartition("/")[0], reason), []).append(name)
    losses = sorted(alike.items(), key=lambda loss: -len(loss[1]))
    lines = [
        f"Left out {names[0]}{f' and {len(names) - 1:,} beside it' if names[1:] else ''}: {reason}"
        for (_, reason), names in losses[:_MOST_LISTED]
    ]
    if more := sum(len(names) for _, names in losses[_MOST_LISTED:]):
        lines.append(f"Left out {more:,} more, which --json lists.")
    return lines


def _figures(prefix: str, scores: "PictureScores") -> Report:
    names = ("accuracy", "interval", "guessing")
    return {f"{prefix}_{name}": getattr(scores, name) for name in names}


def _report(run: "PictureRun", scores: dict[Any, "PictureScores"]) -> Report:
    from thetalab.core.pictures.training.diagnosis import diagnose

    pictures, test, history = run.pictures, scores["test"], run.training.history
    return {
        "pictures": len(pictures),
        "groups": len(set(pictures.groups.tolist())),
        "classes": pictures.classes,
        "class_counts": pictures.counts,
        "skipped": [{"file": name, "reason": reason} for name, reason in pictures.skipped],
        "shape": pictures.shape,
        "recipe": asdict(run.recipe),
        "thetas": len(run.network.thetas),
        "outcome": run.outcome,
        "costs": [progress.cost for progress in history],
        "cost_epochs": [progress.epoch for progress in history],
        "validation_accuracy": None,
        **{f"{part}_accuracy": each.accuracy for part, each in scores.items()},
        **_figures("test", test),
        "test_pictures": len(test.rows),
        "confusion": test.confusion,
        "worst_mistakes": [
            {
                "file": pictures.names[test.rows[at]],
                "true_label": pictures.classes[test.labels[at]],
                "label": pictures.classes[test.predicted[at]],
                "probability": test.probabilities[at].max(),
            }
            for at in test.mistakes[:_MOST_LISTED]
        ],
        "seconds": run.training.seconds,
        "findings": [f"{f.name}: {f.evidence} {f.advice}" for f in diagnose(run, scores)],
    }


def _summary(report: Report) -> list[str]:
    def score(prefix: str) -> str:
        low, high = report[f"{prefix}_interval"]
        return (
            f"{report[f'{prefix}_accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}; "
            f"guessing gets {report[f'{prefix}_guessing']:.1%})"
        )

    (channels, rows, columns), recipe = report["shape"], report["recipe"]
    counts = zip(report["classes"], report["class_counts"], strict=True)
    filters, units = (",".join(map(str, recipe[key])) or "0" for key in ("filters", "layers"))
    lines = [
        f"{report['pictures']:,} pictures, seen in {'grey' if channels == 1 else 'colour'} at "
        f"{columns} x {rows}: {', '.join(f'{name} ({count:,})' for name, count in counts)}",
        f"They form {report['groups']:,} groups, and each stays on one side of the split."
        if report["groups"] < report["pictures"]
        else "Each picture counts as a group of its own.",
        f"Filters {filters}, dense units {units}, {report['thetas']:,} thetas: "
        f"{report['outcome']} at epoch {report['cost_epochs'][-1]:,} in {report['seconds']:.2f} s",
        f"Training accuracy {report['train_accuracy']:.1%}",
        f"Test accuracy on {report['test_pictures']:,} pictures {score('test')}",
    ]
    if "cv_accuracy" in report:
        lines.append(f"Cross-validated accuracy {score('cv')}")
    if len(report["classes"]) <= _MOST_IN_MATRIX:
        lines += ["", *confusion_lines(report["classes"], report["confusion"])]
    if report["worst_mistakes"]:
        worst = "  {file} is {true_label}, but was called {label} ({probability:.0%})"
        lines += ["", "Worst mistakes:", *map(worst.format_map, report["worst_mistakes"])]
    return lines

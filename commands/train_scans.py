"""`thetalab train-scans`."""

import argparse
import math
from typing import TYPE_CHECKING, Any

from thetalab.commands.destination import MODEL, check_destination
from thetalab.commands.output import confusion_lines, print_json, tell, with_progress

if TYPE_CHECKING:
    from thetalab.core.model import Model
    from thetalab.core.scans.people.grouping import People
    from thetalab.core.scans.scan_set import ScanSet

_OTHER_CLASSES = (
    "These are not the four classes of dementia, for which the recipes were made. "
    "thetalab train-pictures suits other classes better."
)


def add_parsers(subparsers: Any) -> None:
    parser = subparsers.add_parser("train-scans", help="train a network on labelled MRI slices")
    parser.add_argument("path", metavar="PATH", help="class folders, a zip or a classic pickle")
    parser.add_argument(
        "--recipe",
        choices=("calibrated", "classic", "tutorial"),
        default="calibrated",
        help="tutorial is the classic network trained by TNC on raw pixels, which takes hours",
    )
    parser.add_argument("--split", choices=("person", "slice"), default="person")
    parser.add_argument("--groups", metavar="FILE", help="a table of files and their people")
    parser.add_argument("--folds", type=int, metavar="K", help="cross-validate, then train on all")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="of the folds")
    parser.add_argument("--epochs", type=int, metavar="N", help="instead of the recipe's own")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--out", metavar="FILE", help="save the model (.npz)")
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    parser.set_defaults(run=train)


def train(arguments: argparse.Namespace) -> None:
    from thetalab.core.model import save_model
    from thetalab.core.scans.training.scores import LEARNT_NOTHING, learnt_nothing
    from thetalab.core.scans.training.train import ScanRecipe, train_scans

    options = ("split", "folds", "repeats", "seed", "epochs")
    recipe = ScanRecipe(arguments.recipe, **{name: getattr(arguments, name) for name in options})
    check_destination(arguments.out, MODEL, *filter(None, (arguments.path, arguments.groups)))
    scans, warnings = _read(arguments.path, recipe.method)
    people = _people(scans, arguments.groups)
    if people.doubt and people.can_split:
        warnings.append(f"The people behind these scans are not known. {people.doubt}")
        warnings.append("Scores may be too high. If you know the people, give them with --groups.")
    if recipe.split == "slice":
        warnings.append("A split by slice tests on people the network has met, which flatters it.")
    tell(warnings)
    model = with_progress(train_scans(scans, people, recipe))
    if learnt_nothing(model):
        warnings.append(LEARNT_NOTHING)
        tell([LEARNT_NOTHING])
    try:
        if arguments.out:
            save_model(model, arguments.out)
    finally:  # A full disk should not cost the scores as well.
        show = print_json if arguments.json else _print
        show(_report(model, people) | {"warnings": warnings})


def _read(path: str, method: str) -> tuple["ScanSet", list[str]]:
    from threadpoolctl import threadpool_limits

    from thetalab.core.scans.labels import CLASSES
    from thetalab.core.scans.loading import read_scans
    from thetalab.core.scans.training.train import with_one_brain

    with threadpool_limits(1):  # The batches use the cores.
        found = with_progress(read_scans([path]))
    found.require_some()
    warnings = [f"Left out {problem.name}: {problem.reason}" for problem in found.problems[:5]]
    if len(found.problems) > 5:
        warnings.append(f"Left out {len(found.problems) - 5:,} more unreadable files.")
    scans = found.labelled()
    if scans.classes != CLASSES:
        warnings.append(_OTHER_CLASSES)
    if len(scans) < len(found):
        loose = len(found) - len(scans)
        warnings.append(f"Left out {loose:,} of {len(found):,} scans for being in no class folder.")
    if method != "tutorial":  # which reads the whole picture, not a brain cut from it
        scans, note = with_one_brain(scans)
        warnings += [note] if note else []
    odd = [row for row, reason in enumerate(scans.refusals) if reason]
    if len(odd) > 0.01 * len(scans):
        warnings.append(
            f"Training on {len(odd):,} pictures that the shipped model would refuse, "
            f"such as {scans.names[odd[0]]}. {scans.refusals[odd[0]]}"
        )
    return scans, warnings


def _people(scans: "ScanSet", table: str | None) -> "People":
    from thetalab.core.scans.people.grouping import find_people

    if table is None:
        return with_progress(find_people(scans))
    from thetalab.core.scans.people.people_table import read_people

    return with_progress(read_people(table, scans))


def _report(model: "Model", people: "People") -> dict[str, Any]:
    from thetalab.core.scans.training.scores import baseline, held_out_of, intervals, score

    ((split, held_out),) = held_out_of(model).items()
    scores = score(held_out, model.classes)
    ends = with_progress(intervals(held_out, model.classes))
    return {
        "recipe": model.record["plan"]["recipe"],
        "split": split,
        "classes": model.classes,
        "scans": len(people.ids),
        "people": None if people.doubt else people.groups,
        "held_out_scans": len(held_out.labels),
        **scores._asdict(),
        "intervals": ends and dict(zip(scores._fields, zip(*ends, strict=True), strict=True)),
        "baseline": baseline(held_out)._asdict(),
        "confusion": held_out.confusion,
        "seconds": model.record["seconds"],
    }


def _print(report: dict[str, Any]) -> None:
    people = f" of {report['people']:,} people" if report["people"] else ""
    print(f"{report['scans']:,} scans{people}; {report['recipe']} took {report['seconds']:.2f} s.")
    print(f"On {report['held_out_scans']:,} scans held out by {report['split']}:")
    titles = {"slice_accuracy": "accuracy", "log_loss": "log loss", "person_auc": "person AUC"}
    for name, title in titles.items():
        if not math.isnan(report[name]):
            ends = report["intervals"] and "95%: {:.3f} to {:.3f}; ".format(
                *report["intervals"][name]
            )
            guess = f"guessing: {report['baseline'][name]:.3f}"
            print(f"  {title:11} {report[name]:.3f}  ({ends or ''}{guess})")
    print("", *confusion_lines(report["classes"], report["confusion"]), sep="\n")

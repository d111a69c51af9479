"""`thetalab classify` and `thetalab download`."""

import argparse
import glob
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thetalab.commands.output import print_json, printable, with_progress

if TYPE_CHECKING:
    from thetalab.core.model import Model


def add_parsers(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "classify", help="classify MRI slices (for teaching), or pictures with your own model"
    )
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="+",
        help="an image, volume, disc, folder, zip or classic pickle",
    )
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--model", default="calibrated", metavar="calibrated|classic|FILE")
    model.add_argument("--thetas", nargs=2, metavar=("T1", "T2"), help="classic theta pickles")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one JSON value")
    output.add_argument("--csv", action="store_true", help="print a CSV table")
    parser.set_defaults(run=classify)

    parser = subparsers.add_parser("download", help="fetch the public MRI set into your cache")
    parser.add_argument("--from", dest="zip", metavar="FILE", help="use Kaggle's zip instead")
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    parser.set_defaults(run=download_scans)


def classify(arguments: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    model = _model(arguments)
    threadpool_limits(1)  # The batches use the cores, and BLAS's own threads would get in the way.
    (_classify_pictures if model.kind == "pictures" else _classify_scans)(model, arguments)


def _classify_pictures(model: "Model", arguments: argparse.Namespace) -> None:
    from thetalab.core.pictures.predicting.report import report, report_csv
    from thetalab.core.pictures.reading import read_in_order

    rows = with_progress(report(model, with_progress(read_in_order(_expanded(arguments.paths)))))
    if arguments.json:
        print_json(rows)
    elif arguments.csv:
        print(report_csv(model.classes, rows).replace("\r\n", "\n"), end="")
    else:
        print("\n".join(printable(_picture_line(row)) for row in rows))


def _picture_line(row: dict[str, Any]) -> str:
    if row["status"] != "classified":
        return _line(row)
    likeliest = sorted(row["probabilities"].items(), key=lambda item: -item[1])[:3]
    shares = ", ".join(f"{name} {value:.0%}" for name, value in likeliest)
    return f"{row['file']}: {row['label']} ({shares}) {row['caution'] or ''}".rstrip()


def _classify_scans(model: "Model", arguments: argparse.Namespace) -> None:
    from thetalab.core.scans.predicting.classify import classify_files
    from thetalab.core.scans.predicting.report import report, report_csv

    classified = with_progress(classify_files(model, _expanded(arguments.paths)))
    if arguments.json:
        print_json(report(classified))
    elif arguments.csv:
        print(report_csv(classified).replace("\r\n", "\n"), end="")
    else:
        print("\n".join(printable(line) for row in report(classified) for line in _lines(row)))
        print("For teaching, not for clinical use.", file=sys.stderr)


def _expanded(paths: list[str]) -> list[str]:
    """Windows shells leave wildcards to the program. Only `*` and `?` count there."""

    def matches(path: str) -> list[str]:
        return [] if os.path.exists(path) else sorted(glob.glob(path.replace("[", "[[]")))

    return [match for path in paths for match in matches(path) or [path]]


def _model(arguments: argparse.Namespace) -> "Model":
    from thetalab.core.classifying import model_named
    from thetalab.core.errors import InputError
    from thetalab.core.files import read_path
    from thetalab.core.scans.predicting.models import model_from_thetas

    if not arguments.thetas:
        return model_named(arguments.model)
    from thetalab.core.scans.reading.classic import read_theta

    thetas = []
    for path in arguments.thetas:
        try:
            thetas.append(read_theta(read_path(path)))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return model_from_thetas(*thetas)


def _lines(row: dict[str, Any]) -> list[str]:
    notes = filter(None, [row["caution"], *row["notes"]])
    return [_line(row), *(f"  {note}" for note in notes)]


def _line(row: dict[str, Any]) -> str:
    if row["status"] != "classified":
        return f"{row['file']}: {row['status']}. {row['reason']}"
    outputs = ", ".join(f"{name} {value:.0%}" for name, value in row["probabilities"].items())
    if row["any_dementia"] is not None:
        outputs += f"; any dementia {row['any_dementia']:.0%}"
    notes = [*row["steps"]]
    if row["slices"] > 1:
        notes.append(f"{row['slices']} slices pooled")
    if row["training_overlap"] not in (None, "new"):
        notes.append(row["training_overlap"])
    answer = f"{row['headline']} ({outputs})"
    if row["standing"]:
        answer = f"{row['standing']['headline'].removesuffix('.')}. {answer}"
    return f"{row['file']}: {answer}" + "".join(f" [{n}]" for n in notes)


def download_scans(arguments: argparse.Namespace) -> None:
    from thetalab.core.scans.reading.download import download, install

    path = with_progress(install(Path(arguments.zip)) if arguments.zip else download())
    if arguments.json:
        print_json({"path": str(path)})
    else:
        print(f"The public MRI set is in {path}")

"""What `train-table` says about a run: as JSON values, and as lines for a person."""

from typing import Any

from thetalab.commands.output import with_progress
from thetalab.core.scoring.scores import HEADLINES, NumberScores, headline_text
from thetalab.core.tables import Dataset, Recipe, Run
from thetalab.core.tables.comparison import cross_validation, simple_rivals
from thetalab.core.tables.diagnosis import diagnose
from thetalab.core.wording import amount, percent

Report = dict[str, Any]

_KEYS = {"classes": "accuracy", "number": "r2"}
_RIVALS = {"linear": "Linear regression", "mean": "Always the mean"}


def report(run: Run, guessed: bool) -> Report:
    dataset, history, key = run.dataset, run.training.history, _KEYS[run.dataset.task]
    scores = with_progress(run.score_all())
    test, validated = scores["test"], "validation" in scores
    found: Report = {
        "rows": len(dataset),
        "target": dataset.target,
        "target_guessed": guessed,
        "task": dataset.task,
        "features": dataset.feature_names,
        "left_out": dataset.left_out,
        "classes": dataset.classes,
        "class_counts": dataset.counts,
        "set_aside": dataset.rare,
        "positive": dataset.classes[dataset.positive] if dataset.classes else None,
        "split_by": dataset.split_by,
        "group": dataset.grouping.column,
        "split": dataset.grouping.finding,
        "sizes": run.network.sizes,
        "outcome": run.outcome,
        "costs": [progress.cost for progress in history],
        "cost_epochs": [progress.epoch for progress in history],
        "validation_costs": [p.validation_cost for p in history] if validated else None,
        f"validation_{key}": None,
        **{f"{part}_{key}": each.headline for part, each in scores.items()},
        "test_rows": len(test.labels),
        "seconds": run.training.seconds,
        "notes": dataset.notes,
        "warnings": dataset.warnings,
        "hint": dataset.hint(test.headline, len(test.labels)),
        "findings": [f"{f.name}: {f.evidence} {f.advice}" for f in diagnose(run).findings],
    }
    if isinstance(test, NumberScores):
        rivals = with_progress(simple_rivals(run))
        found |= {f"test_{name}": value for name, value in _errors(test).items()}
        found["baselines"] = {name: _errors(rivals[title]) for name, title in _RIVALS.items()}
    else:
        names = ("sensitivity", "specificity", "auc", "confusion")
        found |= {name: getattr(test, name) for name in names}
    if dataset.split_by != "rows":
        found[f"by_row_test_{key}"] = with_progress(run.scoring_by_rows()).headline
    return found


def cross_validated(dataset: Dataset, recipe: Recipe, count: int | None) -> Report:
    if count is None:
        return {}
    key, folds = _KEYS[dataset.task], with_progress(cross_validation(dataset, recipe, count))
    found: Report = {f"cv_{key}": folds.headline, "cv_interval": folds.interval}
    if folds.warning:
        found["cv_warning"] = folds.warning
    if hint := dataset.hint(folds.headline, folds.rows):
        found["hint"] = hint
    if dataset.task == "number":
        found["cv_rmse"] = folds.rmse
    if dataset.split_by != "rows":
        by_rows = with_progress(cross_validation(dataset.by_rows(), recipe, count))
        found[f"by_row_cv_{key}"] = by_rows.headline
    return found


def _errors(scores: NumberScores) -> dict[str, float]:
    return {"r2": scores.r2, "rmse": scores.rmse, "mae": scores.mae}


def summary(report: Report) -> list[str]:
    task = report["task"]
    key, name = _KEYS[task], HEADLINES[task]

    def score(part: str) -> str:
        return headline_text(report[f"{part}_{key}"], task)

    counts = zip(report["classes"], report["class_counts"], strict=True)
    kind = ", ".join(f"{label} ({count:,})" for label, count in counts) or "a number"
    guess = " (a guess; choose with --target)" if report["target_guessed"] else ""
    lines = [
        f"{report['rows']:,} rows, {len(report['features']):,} features. "
        f"Target {report['target']}{guess}: {kind}",
        *(f"Left out {column}: {reason}" for column, reason in report["left_out"].items()),
        report["split"],
        f"Network {'-'.join(map(str, report['sizes']))}: {report['outcome']} at epoch "
        f"{report['cost_epochs'][-1]:,} in {report['seconds']:.2f} s. "
        f"Cost {report['costs'][0]:.4g} to {report['costs'][-1]:.4g}",
        f"Training {name} {score('train')}",
        f"Test {name} {score('test')} on {report['test_rows']:,} rows. {_details(report)}",
        *(
            f"  {_RIVALS[rival]}: R² {headline_text(errors['r2'], task)}, "
            f"RMSE {amount(errors['rmse'])}, MAE {amount(errors['mae'])}"
            for rival, errors in report.get("baselines", {}).items()
        ),
    ]
    if "cv_interval" in report:
        low, high = (headline_text(end, task) for end in report["cv_interval"])
        lines.append(f"Cross-validated {name} {score('cv')} (95% interval {low} to {high})")
    if report["split_by"] != "rows":
        folds = f", cross-validated {score('by_row_cv')}" if "cv_interval" in report else ""
        lines.append(
            f"A split by row, which can reward memory, would claim: "
            f"test {name} {score('by_row_test')}{folds}"
        )
    return lines


def _details(report: Report) -> str:
    if report["task"] == "number":
        return f"RMSE {amount(report['test_rmse'])}, MAE {amount(report['test_mae'])}"
    return (
        f"For {report['positive']}: sensitivity {percent(report['sensitivity'])}, "
        f"specificity {percent(report['specificity'])}"
    )

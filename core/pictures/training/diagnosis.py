"""Names what went wrong in a run on pictures, and says when the set itself is the limit."""

import numpy as np

from thetalab.core.jobs import finish
from thetalab.core.metrics import precision_recall
from thetalab.core.nn import Batch, forward
from thetalab.core.scoring.findings import Finding, cost_of_guessing, how_it_diverged, suggest
from thetalab.core.wording import percent, quoted

from .recipe import PictureRecipe
from .run import PictureRun, PictureScores
from .splitting import Part

_PLENTY = 500  # Different training pictures in a class.
_WIDE = 0.3  # An interval.
_GAP = 0.1  # Between the training and the test accuracy.
_INSPECTED = 200  # Pictures.


def diagnose(run: PictureRun, scores: dict[Part, PictureScores] | None = None) -> list[Finding]:
    """Nothing, for a healthy run. Pass the result of `score_all` if it is at hand."""
    scores = scores or finish(run.score_all())
    train, test = scores["train"], scores["test"]
    # The first cause explains whatever symptoms follow it, so only that one is named.
    trouble = (
        _divergence(run)
        or _underfitting(run, train)
        or _overfitting(run, train, test)
        or _rare_class(run, test)
    )
    return [finding for finding in (trouble, _weak_test(test)) if finding]


def _divergence(run: PictureRun) -> Finding | None:
    if run.outcome != "diverged":
        return None
    guessing = cost_of_guessing(run.network, run.examples("train", _INSPECTED))
    evidence = how_it_diverged(run.training, run.progress, guessing)
    return Finding("Divergence", evidence, "Each step overshoots. Try a lower learning rate.")


def _underfitting(run: PictureRun, train: PictureScores) -> Finding | None:
    """It has not even come half of the way from guessing to getting all of them right."""
    if train.accuracy >= (1 + train.guessing) / 2:
        return None
    evidence = (
        f"Even on its training pictures it gets only {percent(train.accuracy)} right, and "
        f"guessing would get {percent(train.guessing)}."
    )
    recipe, is_fast = run.recipe, run.recipe.learning_rate > PictureRecipe.learning_rate
    if dead := _dead_relus(run):
        remedies = {"a lower learning rate": is_fast, "more filters or units": True}
        return Finding("Dead ReLUs", f"{evidence} {dead}", suggest(remedies))
    if run.outcome == "running":
        return Finding("Underfitting", evidence, "Training has not ended yet. Let it go on.")
    remedies = {
        "a lower learning rate": is_fast,
        "a higher learning rate": recipe.learning_rate < 0.001,
        "more epochs": True,
        "more filters" if recipe.filters else "convolutional layers": True,
    }
    advice = f"{suggest(remedies)} If nothing helps, the classes may look alike at this size."
    return Finding("Underfitting", evidence, advice)


@np.errstate(all="ignore")
def _dead_relus(run: PictureRun) -> str:
    """A filter counts once, however many places it looks at."""
    layers = run.network.layers[:-1]
    inputs = Batch.of(run.network, run.examples("train", _INSPECTED)).inputs
    for number, (layer, values) in enumerate(zip(layers, forward(layers, inputs), strict=True), 1):
        count, kind = len(layer.theta), "filters" if layer.convolution else "units"
        if (dead := np.sum(values.a.reshape(count, -1).max(axis=1) <= 0)) > 0.75 * count:
            return (
                f"In layer {number}, {dead} of {count} {kind} give 0 for every picture, so they "
                "have stopped learning."
            )
    return ""


def _overfitting(run: PictureRun, train: PictureScores, test: PictureScores) -> Finding | None:
    if train.accuracy < max(test.accuracy + _GAP, test.interval[1]):
        return None
    evidence = (
        f"It gets {percent(train.accuracy)} of its training pictures right, but only "
        f"{percent(test.accuracy)} of the test pictures."
    )
    remedies = {"augmentation": not run.recipe.augment, "fewer epochs": True}
    each = len(np.unique(train.groups)) / len(run.pictures.classes)
    if each >= _PLENTY:
        return Finding("Overfitting", evidence, f"It is memorising them. {suggest(remedies)}")
    return Finding(
        "Too few pictures to learn from scratch",
        f"{evidence} It had about {each:,.0f} in each class, counting a take or a set of copies "
        "once.",
        "This network starts from random thetas. With so few pictures it can learn a colour, a "
        "plain shape or a background, but to know objects in photographs it needs thousands. "
        "Tools that manage with a few dozen start from a network that has already met millions. "
        + suggest(
            {
                "more varied pictures": True,
                "augmentation": not run.recipe.augment,
                "filling the frame with the object, on a plain background": True,
            }
        ),
    )


def _rare_class(run: PictureRun, test: PictureScores) -> Finding | None:
    counts, recall = run.pictures.counts, precision_recall(test.confusion)[1]
    missed = np.flatnonzero((recall < 0.5) & (counts < counts.max() / 3))
    if not len(missed):
        return None
    label = missed[recall[missed].argmin()]
    return Finding(
        "Uneven classes",
        f"It finds only {recall[label]:.0%} of the test pictures of "
        f"{quoted(run.pictures.classes[label])}. That class has {counts[label]:,} pictures, and "
        f"the largest has {counts.max():,}.",
        "The overall score hides this. Add pictures to the small class.",
    )


def _weak_test(test: PictureScores) -> Finding | None:
    (low, high), groups = test.interval, len(np.unique(test.groups))
    span = f"The accuracy could be anywhere from {percent(low)} to {percent(high)}"
    if low <= test.guessing:
        span += f", and guessing gets {percent(test.guessing)}"
    if high - low > _WIDE:
        kind, advice = "pictures", "More pictures will narrow this."
        if groups < len(test.rows):
            kind = "takes or sets of copies"
            advice = "More takes or different pictures will narrow this. Longer takes will not."
        return Finding("A small test", f"It rests on only {groups:,} {kind}. {span}.", advice)
    if low <= test.guessing:
        advice = "This test does not show that the network has learnt anything."
        return Finding("No better than guessing", f"{span}.", advice)
    return None

"""The Pictures page's measures, for a run on the bundled digits."""

from collections.abc import Mapping

from thetalab.core.measures import shape_of
from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.core.pictures.training.run import PictureRun, PictureScores
from thetalab.core.pictures.training.splitting import Part
from thetalab.core.pictures.training.suiting import suited_recipe
from thetalab.labs.pictures.options import recipe_in
from thetalab.labs.settings import Settings
from thetalab.labs.snapshot import Snapshot, as_in_link, differing


def snapshot_of(run: PictureRun, scores: Mapping[Part, PictureScores]) -> Snapshot:
    """For a run that holds still. `scores` are those of its held-out parts."""
    recipe, (epoch, cost, validation_cost) = run.recipe, run.progress
    measures = {
        **shape_of(run.network),
        "layers": len(recipe.layers),
        "units": sum(recipe.layers),
        "convolutions": len(recipe.filters),
        "filters": sum(recipe.filters),
        "epochs": epoch,
        "training cost": cost,
        "validation cost": validation_cost,
        **{f"{part} accuracy": scores[part].accuracy for part in scores},
    }

    def changed_since(step: Settings) -> set[str]:
        return differing(_values(recipe_in(step, suited_recipe(run.pictures))), _values(recipe))

    link = as_in_link(_values(recipe) | {"epoch": epoch})
    return Snapshot(link, link | measures, run.network.thetas.copy(), changed_since)


def _values(recipe: PictureRecipe) -> dict[str, object]:
    return {
        "conv": recipe.filters,
        "layers": recipe.layers,
        "rate": recipe.learning_rate,
        "epochs": recipe.epochs,
        "augment": recipe.augment,
        "seed": recipe.seed,
    }

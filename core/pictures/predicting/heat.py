"""Where in a picture a model finds its answer."""

from itertools import product

import numpy as np

from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.nn.passes import with_bias
from thetalab.core.pictures.preparation import preparation_of

_COVER_PLACES = 12  # Along each side.


@np.errstate(all="ignore")
def heat_map(model: Model, picture: Array, label: int) -> Array:
    """How far each pixel speaks for a class (+) or against it (-).

    A square covers one place after another. A pixel's heat is the mean fall in the class's log
    odds while it is covered. The square has the rim's colour, or it would look like an object.
    """
    preparation, network = preparation_of(model), model.network
    covers = _covers(*picture.shape[1:])
    x = preparation.inputs(picture[None]).reshape(picture.shape)
    rim = np.median(np.hstack([x[:, 0], x[:, -1], x[:, :, 0], x[:, :, -1]]), axis=1)
    covered = np.where(covers[:, None], rim[:, None, None], x)
    shown = np.concatenate([x[None], covered]).reshape(1 + len(covers), -1)
    blocks = np.array_split(shown, min(len(shown), len(shown) // network.block_size + 1))
    z = np.hstack([network.last_values(with_bias(block.T)).z for block in blocks])
    log_odds = z[label] - np.logaddexp.reduce(np.delete(z, label, axis=0))
    falls = np.tensordot(log_odds[0] - log_odds[1:], covers, 1)
    return np.nan_to_num(falls / covers.sum(axis=0), posinf=0, neginf=0)


def _covers(rows: int, columns: int) -> Array:
    """Overlapping squares, each a quarter of the picture wide, as masks."""

    def stripes(length: int) -> Array:
        centres = np.linspace(0, length - 1, _COVER_PLACES)
        return np.abs(np.arange(length) - centres[:, None]) <= max(0.5, length / 8)

    return np.array([np.outer(*pair) for pair in product(stripes(rows), stripes(columns))])

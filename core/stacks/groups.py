"""Groups of pictures that belong together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from thetalab.core.nn.arrays import Array


def joined(ids: Array, links: Array) -> Array:
    """The groups, once those at the two ends of each link have become one."""
    graph = coo_array((np.ones(len(links)), tuple(ids[links].T)), shape=(len(ids), len(ids)))
    components: Array = connected_components(graph, directed=False)[1]
    return components[ids]

"""The coordinates that each method gives to the nodes of a simple graph."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._typing import Array
from ..graph import without_isolates
from .hops import scale_hops
from .likelihood import Model, fit_model
from .polish import polish
from .quality import measure
from .radii import MAX_RADIUS
from .tree import tree_layout

# Enough targets to notice a stage that made routing worse.
_GUARD_TARGETS = 128
# Small graphs depend most on their start, and can afford several: this many nodes in all.
_STARTED_NODES, _MOST_STARTS = 600, 6


class Layout(NamedTuple):
    """Polar coordinates, and the model if they were fitted with it."""

    r: Array
    theta: Array
    model: Model | None = None


def lay_out(adjacency: sparse.csr_array, method: str, rng: np.random.Generator) -> Layout:
    """Place the nodes that have links, and put the others on a circle outside them."""
    if method == "mds":
        return Layout(*scale_hops(adjacency))
    part, linked = without_isolates(adjacency)
    (r, theta), model = np.zeros((2, linked.size)), None
    if linked.any():
        place = _for_routing if method == "routing" else _faithful
        r[linked], theta[linked], model = place(part, rng)
    r[~linked] = max(min(r.max() + 2, MAX_RADIUS + 1), r.max())
    theta[~linked] = np.linspace(0, 2 * np.pi, np.count_nonzero(~linked), endpoint=False)
    return Layout(r, theta, model)


def is_forest(adjacency: sparse.csr_array) -> bool:
    """Tell whether a graph has no cycle."""
    components = connected_components(adjacency, directed=False)[0]
    return adjacency.nnz // 2 == adjacency.shape[0] - components


def _faithful(adjacency: sparse.csr_array, rng: np.random.Generator) -> Layout:
    """Fit the model. It lives on cycles, and without any the plane holds the graph as it is."""
    return Layout(*(tree_layout(adjacency) if is_forest(adjacency) else fit_model(adjacency, rng)))


def _for_routing(adjacency: sparse.csr_array, rng: np.random.Generator) -> Layout:
    """Return the layout that scores best on the observed links."""

    def score(layout: tuple[Array, Array]) -> float:
        quality = measure(adjacency, *layout, _GUARD_TARGETS, np.random.default_rng(0))
        return quality.mean_average_precision + quality.greedy_routing

    layouts = [tree_layout(adjacency)]
    for _ in range(np.clip(_STARTED_NODES // adjacency.shape[0], 1, _MOST_STARTS)):
        fitted = fit_model(adjacency, rng)[:2]
        layouts += [fitted, polish(adjacency, *fitted, rng)]
    return Layout(*max(layouts, key=score))

"""Distances between networks, with no test run."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from .._errors import InputError
from .._progress import reporting
from .._typing import Array
from .definitions import SCALE, SIZE
from .descriptors import describe
from .graph import Graph
from .inputs import as_graph, by_name, on_common_terms
from .matching import LinkTable

# The result is 3.2 GB at this size.
_MAX_GRAPHS = 20_000
# What a unit of any feature counts beside a unit of log degree. Nearest neighbours are found about
# equally well from a tenth to a half.
_FEATURE_WEIGHT = 1 / 3
# The distributions of degrees and weights hold all that these say.
_REDUNDANT = (*SIZE, *SCALE, "degree spread", "degree inequality")
# Weights that are held in double precision at once.
_CHUNK = 2**22


def network_distances(
    graphs: Iterable[Any] | Mapping[Hashable, Any],
    *,
    matched: bool = False,
    simple: bool = False,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Array:
    """Return the distances between all pairs of networks, for clustering or nearest neighbours.

    Parameters
    ----------
    graphs : list or dict of graphs, or array of shape (k, n, n)
        The networks, each as in `compare`.
    matched : bool
        If False, nodes need not correspond. The distance is the Wasserstein distance between the
        log degrees, and between the weights, plus a third of the absolute differences in
        clustering, assortativity, modularity and the patterns of weights and directions.
        If True, all graphs have the same nodes, by label or else by position. The distance is the
        root mean square difference of the links' weights, on a logarithmic scale.
    simple : bool
        Whether to ignore weights and directions. Otherwise each counts if most graphs have it.
    n_jobs, progress
        As in `compare`.

    Returns
    -------
    ndarray, shape (k, k)
        It is symmetric and obeys the triangle inequality.

    Examples
    --------
    >>> from igraph import Graph
    >>> network_distances([Graph.Ring(30), Graph.Ring(40), Graph.Star(30)]).round(1).tolist()
    [[0.0, 0.0, 1.2], [0.0, 0.0, 1.2], [1.2, 1.2, 0.0]]
    """
    named = {f"Graph {key!r}": graph for key, graph in by_name(graphs, "graphs").items()}
    if not 1 <= len(named) <= _MAX_GRAPHS:
        raise InputError(f"There are {len(named):,} graphs; give from 1 to {_MAX_GRAPHS:,}.")
    with reporting("Preparing", progress):
        valid = on_common_terms([as_graph(graph, name) for name, graph in named.items()], simple)
    if matched:
        with reporting("Measuring", progress):
            return _link_distances(LinkTable.from_graphs(valid, list(named)))
    return shape_distances(valid, n_jobs, progress)


def shape_distances(graphs: Sequence[Graph], n_jobs: int | None, progress: bool = False) -> Array:
    """Return the unmatched distances between graphs that are `on_common_terms`."""
    found = describe(graphs, n_jobs, progress)
    features = found.values[:, [name not in _REDUNDANT for name in found.names]]
    # The mean absolute difference of two quantile functions is their Wasserstein distance.
    parts = [_FEATURE_WEIGHT * features, found.degrees / found.degrees.shape[1]]
    if set(SCALE) <= set(found.names):
        parts += [found.weights / found.weights.shape[1], np.log(found.magnitude)[:, None]]
    return squareform(pdist(np.hstack(parts), "cityblock"))


def _link_distances(table: LinkTable) -> Array:
    (k, m), n = table.weights.shape, len(table.nodes)
    gram, step = np.zeros((k, k)), _CHUNK // k
    for start in range(0, m, step):
        part = table.compressed(slice(start, start + step)).astype(float)
        part -= part.mean(axis=0)
        gram += part @ part.T
    squares = np.add.outer(gram.diagonal(), gram.diagonal()) - 2 * gram
    pairs = n * (n - 1) / (1 if table.directed else 2)
    return np.sqrt(np.maximum(squares, 0) / max(pairs, 1))

"""The features of whole graphs, for comparing many of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._parallel import seeded_map
from .._typing import Array
from .definitions import SCALE, SIZE
from .features import N_FEATURES, Links, measure, names_for, select
from .graph import Graph
from .spectrum import VECTORS

# Enough for the leading eigenvalues to about three digits.
_ROUNDS = 24
# The bins of a quantile function.
_BINS = 128
# Small graphs are sent to workers together, this many edges at a time.
_EDGES_PER_TASK = 50_000


class Description(NamedTuple):
    """Features of k graphs.

    Attributes
    ----------
    names : tuple of str
    values : ndarray, shape (k, len(names))
    degrees : ndarray, shape (k, 128)
        The quantile function of ``log(1 + degree)``.
    weights : ndarray, shape (k, 128)
        That of ``arcsinh(weight / magnitude)``, which is logarithmic in both tails.
    magnitude : ndarray, shape (k,)
        The mean absolute weight.
    """

    names: tuple[str, ...]
    values: Array
    degrees: Array
    weights: Array
    magnitude: Array


def describe(graphs: Sequence[Graph], n_jobs: int | None, progress: bool) -> Description:
    """Measure graphs that are `on_common_terms`."""
    names = names_for(weights=graphs[0].weighted, directions=graphs[0].directed)
    names = tuple(name for name in names if name not in ("weight level", "weight spread"))
    task = np.cumsum([len(graph.edges) + graph.n for graph in graphs]) // _EDGES_PER_TASK
    batches = [[graphs[i] for i in np.flatnonzero(task == t).tolist()] for t in np.unique(task)]
    measured = seeded_map(
        _measure_all, batches, rng=0, n_jobs=n_jobs, progress=progress, description="Measuring"
    )
    features, size, scale, *profiles = map(np.concatenate, zip(*measured, strict=True))
    scales = SCALE if graphs[0].weighted else {}
    values = np.hstack([size, select(features, names), scale[:, : len(scales)]])
    return Description((*SIZE, *names, *scales), values, *profiles)


def _measure_all(graphs: list[Graph], _: np.random.Generator) -> list[Array]:
    return [np.array(column) for column in zip(*map(_measure, graphs), strict=True)]


def _measure(graph: Graph) -> tuple[Array | float, ...]:
    # Only the eigenvalues' start depends on the numbering, and they ignore what links carry.
    if not graph.is_canonical:
        graph = graph.renumbered(graph.keeping(weights=False, directions=False).canonical_order())
    features = np.zeros(N_FEATURES)
    vectors = np.random.default_rng(0).random((graph.n, VECTORS)) - 0.5
    measure(Links.from_graph(graph), vectors, _ROUNDS, features)
    size = np.array([graph.n, graph.density, 2 * len(graph.edges) / graph.n])
    weights = np.sort(graph.weights) if len(graph.edges) else np.zeros(1)
    magnitude = float(np.abs(weights).mean()) or 1.0
    scale = np.array([weights.mean(), (weights / magnitude).std()])
    profiles = np.log1p(np.sort(graph.degree)), np.arcsinh(weights / magnitude)
    return features, size, scale, *map(_quantile_means, profiles), magnitude


def _quantile_means(ordered: Array) -> Array:
    """Average the quantile function over equal bins. Unlike quantiles, these see every value."""
    n = ordered.size
    area = np.interp(
        np.arange(_BINS + 1) * (n / _BINS), np.arange(n + 1), np.append(0, ordered).cumsum()
    )
    return (area[1:] - area[:-1]) * (_BINS / n)

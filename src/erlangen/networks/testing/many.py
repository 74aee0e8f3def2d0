"""Compare every pair in a list of networks."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy.spatial.distance import squareform

from ..._errors import InputError
from ..._parallel import seeded_map
from ..._progress import reporting
from ..._pvalues import MAX_RESAMPLES, adjust_pvalues, check_level, pvalue
from ..._typing import Array, Seed
from ..distances import shape_distances
from ..graph import Graph
from ..inputs import by_name
from .pair import Method, gather, null_draws, prepare

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Half a million pairs: hours on one core, for the smallest graphs.
_MAX_GRAPHS = 1000
# With this many null draws for each unit of the correction, an adjusted p-value can reach 0.025.
_DRAWS_PER_FACTOR = 40
# A summary lists this many pairs.
_MOST_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonMatrix:
    """The outcome of `compare_many`. Every matrix is symmetric, with shape (k, k).

    Attributes
    ----------
    names : tuple
        The keys of the graphs, or their positions.
    distances : ndarray
        The effect sizes, with 0 on the diagonal.
    pvalues, raw_pvalues : ndarray
        After and before adjusting for the number of pairs, with 1 on the diagonal.
    aspects : dict of ndarray
        The p-values of `Comparison.aspects`, each adjusted for the number of pairs.
    method, adjust : str

    Examples
    --------
    >>> import igraph
    >>> graphs = {"ring": igraph.Graph.Ring(60), "clique": igraph.Graph.Full(60)}
    >>> result = compare_many(graphs, rng=0)
    >>> result.names, bool(result.pvalues[0, 1] < 0.01)
    (('ring', 'clique'), True)
    """

    names: tuple[Hashable, ...]
    distances: Array
    pvalues: Array
    raw_pvalues: Array
    aspects: dict[str, Array]
    method: str
    adjust: str

    def __repr__(self) -> str:
        settings = f"method={self.method!r}, adjust={self.adjust!r}"
        return f"ComparisonMatrix(n_graphs={len(self.names)}, {settings})"

    def summary(self, *, level: float = 0.05) -> str:
        """List the pairs that differ at `level`, the most distant first.

        Parameters
        ----------
        level : float
            The largest adjusted p-value that counts as a difference.

        Examples
        --------
        >>> import igraph
        >>> graphs = {"ring": igraph.Graph.Ring(60), "clique": igraph.Graph.Full(60)}
        >>> result = compare_many(graphs, rng=0)
        >>> print(result.summary())
        1 of 1 pairs differ at level 0.05...
        """
        check_level(level)
        aspects = [name for name in self.aspects if name not in ("structure", "geometry")]
        pairs = list(combinations(range(len(self.names)), 2))
        found = [pair for pair in pairs if self.pvalues[pair] <= level]
        found.sort(key=lambda pair: -self.distances[pair])
        lines = [
            f"{len(found):,} of {len(pairs):,} pairs differ at level {level:g} "
            f"({self.method} test, {self.adjust} adjustment)."
        ]
        lines += [
            f"  {self.names[i]} and {self.names[j]}: distance {self.distances[i, j]:.3g}, "
            f"p = {self.pvalues[i, j]:.2g} "
            f"({', '.join(f'{name} {self.aspects[name][i, j]:.2g}' for name in aspects)})"
            for i, j in found[:_MOST_LISTED]
        ]
        if len(found) > _MOST_LISTED:
            lines.append(f"  and {len(found) - _MOST_LISTED:,} more")
        return "\n".join(lines)

    def plot(self, *, level: float = 0.05) -> "Figure":
        """Draw the matrix of distances, with a dot on each pair that differs at `level`.

        Parameters
        ----------
        level : float
            The largest adjusted p-value that counts as a difference.

        Examples
        --------
        >>> import igraph
        >>> graphs = {"ring": igraph.Graph.Ring(60), "clique": igraph.Graph.Full(60)}
        >>> result = compare_many(graphs, rng=0)
        >>> result.plot()
        <Figure ...>
        """
        from ...plotting.network_tests import plot_matrix

        return plot_matrix(self, level)


def compare_many(
    graphs: Iterable[Any] | Mapping[Hashable, Any],
    method: Method = "split",
    *,
    adjust: Literal["bh", "holm"] = "bh",
    simple: bool = False,
    n_resamples: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> ComparisonMatrix:
    """Run `compare` on every pair of graphs, and adjust the p-values for their number.

    Parameters
    ----------
    graphs : list or dict of graphs
        At least two. The keys of a dict name them.
    method : {"split", "exact", "helgason"}
        As in `compare`.
    adjust : {"bh", "holm"}
        Benjamini and Hochberg's adjustment bounds the share of false discoveries. Holm's bounds the
        chance of any, and finds fewer.
    simple : bool
        Whether to ignore weights and directions. Otherwise each counts if most graphs have it.
    n_resamples : int, optional
        The null draws for each pair. The default is that of `compare`, raised where the adjustment
        would otherwise leave nothing significant.
    rng, n_jobs, progress
        As in `compare`. Each pair is one task.

    Returns
    -------
    ComparisonMatrix

    Examples
    --------
    >>> from erlangen.datasets import krioukov_graph
    >>> compare_many([krioukov_graph(100, rng=seed) for seed in range(3)], rng=0).pvalues.shape
    (3, 3)
    """
    if adjust not in ("bh", "holm"):
        raise InputError(f'adjust must be "bh" or "holm", not {adjust!r}.')
    draws = null_draws(method, n_resamples)
    named = by_name(graphs, "graphs")
    k = len(named)
    if not 2 <= k <= _MAX_GRAPHS:
        raise InputError(f"There are {k:,} graphs; give from 2 to {_MAX_GRAPHS:,}.")
    if n_resamples is None:
        # The factor by which the adjustment raises the p-values of one graph unlike all others.
        factor = k * (k - 1) // 2 if adjust == "holm" else k // 2
        draws = min(max(draws, _DRAWS_PER_FACTOR * factor), MAX_RESAMPLES)
    with reporting("Preparing", progress):
        prepared = prepare(
            {f"Graph {name!r}": graph for name, graph in named.items()}, method, simple
        )
    results = seeded_map(
        partial(_compare, method=method, n_resamples=draws),
        combinations(prepared, 2),
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
        description="Comparing",
    )
    pvalues, aspects = zip(*results, strict=True)

    def adjusted(values: Iterable[float]) -> Array:
        return squareform(adjust_pvalues(np.fromiter(values, float), adjust)) + np.eye(k)

    return ComparisonMatrix(
        names=tuple(named),
        distances=shape_distances(prepared, n_jobs, progress),
        pvalues=adjusted(pvalues),
        raw_pvalues=squareform(pvalues) + np.eye(k),
        aspects={name: adjusted(pair[name] for pair in aspects) for name in aspects[0]},
        method=method,
        adjust=adjust,
    )


def _compare(
    pair: tuple[Graph, Graph], rng: np.random.Generator, *, method: str, n_resamples: int
) -> tuple[float, dict[str, float]]:
    evidence, _ = gather(pair, method, n_resamples, rng)
    return pvalue(evidence.statistics), evidence.aspects

"""The outcome of comparing two groups of networks, in numbers and in words."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import comb
from typing import TYPE_CHECKING

import numpy as np

from ..._checks import two_names
from ..._pvalues import check_level
from ..._typing import Array
from ..graph import Simplification
from .ranking import Feature, feature_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A summary names this many nodes, and this many links.
_MOST_NAMED = 4


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """The outcome of `compare_groups`.

    Attributes
    ----------
    statistic : float
        Minus the log of the harmonic mean of the p-values of features, matched links and nodes.
    pvalue : float
        Never 0: the true labels count among the relabellings.
    null_distribution : ndarray, shape (n_resamples,)
    features : tuple of Feature
        The most different first. ``z`` is Student's t.
    values : dict
        For each feature's name, its values in the networks of the two groups.
    n_graphs : tuple of int
    paired : bool
    simplification : Simplification
        What happened to directions, weights, loops and repeats, in all the networks together.
    nodes : tuple or None
        The labels of matched nodes. This and the attributes below are None unless `matched`.
    node_pvalues, edge_pvalues : ndarray, shapes (n,) and (n, n)
        Each adjusted so that the chance of any false finding in it is at most the level. A pair
        that no network links has 1.
    edge_differences : ndarray, shape (n, n)
        The mean weight of each link in the first group, less that in the second.

    Examples
    --------
    >>> from erlangen import compare_groups
    >>> weights = np.random.default_rng(0).uniform(1, 2, (24, 6, 6))
    >>> weights[:12, 3] *= 2
    >>> result = compare_groups(weights[:12], weights[12:], matched=True, rng=0)
    >>> result.pvalue < 0.01, result.edge_pvalues.shape
    (True, (6, 6))
    """

    statistic: float
    pvalue: float
    null_distribution: Array
    features: tuple[Feature, ...]
    values: dict[str, tuple[Array, Array]]
    n_graphs: tuple[int, int]
    paired: bool
    simplification: Simplification
    nodes: tuple[Hashable, ...] | None = None
    node_pvalues: Array | None = None
    edge_pvalues: Array | None = None
    edge_differences: Array | None = None

    def __repr__(self) -> str:
        return (
            f"GroupComparison(statistic={self.statistic:.3g}, pvalue={self.pvalue:.3g}, "
            f"n_graphs={self.n_graphs}, matched={self.nodes is not None}, paired={self.paired})"
        )

    def different_nodes(self, level: float = 0.05) -> list[tuple[Hashable, float]]:
        """Return the label and the p-value of each node that differs, the surest first.

        Parameters
        ----------
        level : float
            The largest adjusted p-value that counts as a difference.

        Examples
        --------
        >>> from erlangen import compare_groups
        >>> weights = np.random.default_rng(0).uniform(1, 2, (24, 6, 6))
        >>> weights[:12, 3] *= 2
        >>> result = compare_groups(weights[:12], weights[12:], matched=True, rng=0)
        >>> [node for node, p in result.different_nodes()]
        [3]
        """
        check_level(level)
        if self.nodes is None or self.node_pvalues is None or self.edge_differences is None:
            return []
        change = np.abs(self.edge_differences)
        order = np.lexsort((-change.sum(axis=0) - change.sum(axis=1), self.node_pvalues))
        return [(self.nodes[i], p) for i in order if (p := float(self.node_pvalues[i])) <= level]

    def different_edges(self, level: float = 0.05) -> list[tuple[Hashable, Hashable, float, float]]:
        """Return the ends, the difference and the p-value of each link that differs, surest first.

        Parameters
        ----------
        level : float
            The largest adjusted p-value that counts as a difference.

        Examples
        --------
        >>> from erlangen import compare_groups
        >>> weights = np.random.default_rng(0).uniform(1, 2, (24, 6, 6))
        >>> weights[:12, 3, 4] *= 2
        >>> result = compare_groups(weights[:12], weights[12:], matched=True, rng=0)
        >>> [(source, target) for source, target, change, p in result.different_edges()]
        [(3, 4)]
        """
        check_level(level)
        if self.nodes is None or self.edge_pvalues is None or self.edge_differences is None:
            return []
        found = self.edge_pvalues <= level
        ends = np.nonzero(found if self.simplification.directions_used else np.triu(found))
        change, p = self.edge_differences[ends], self.edge_pvalues[ends]
        return [
            (self.nodes[ends[0][k]], self.nodes[ends[1][k]], float(change[k]), float(p[k]))
            for k in np.lexsort((-np.abs(change), p))
        ]

    def summary(self, names: tuple[str, str] = ("A", "B"), *, level: float = 0.05) -> str:
        """Return the answer in plain words, with the features, nodes and links that differ.

        Parameters
        ----------
        names : pair of str
            What the text calls the groups.
        level : float
            The largest p-value that counts as a difference.

        Examples
        --------
        >>> from erlangen import compare_groups
        >>> weights = np.random.default_rng(0).uniform(1, 2, (24, 6, 6))
        >>> weights[:12, 3] *= 2
        >>> result = compare_groups(weights[:12], weights[12:], matched=True, rng=0)
        >>> print(result.summary(("patients", "controls")))
        The groups differ...
        """
        return _describe(self, two_names(names), level)

    def plot(self, names: tuple[str, str] = ("A", "B")) -> "Figure":
        """Draw the features of every network, the null draws, and any matched links and nodes.

        Parameters
        ----------
        names : pair of str
            What the figure calls the groups.

        Examples
        --------
        >>> from erlangen import compare_groups
        >>> weights = np.random.default_rng(0).uniform(1, 2, (24, 6, 6))
        >>> weights[:12, 3] *= 2
        >>> result = compare_groups(weights[:12], weights[12:], matched=True, rng=0)
        >>> result.plot(("patients", "controls"))
        <Figure ...>
        """
        from ...plotting.network_tests import plot_groups

        return plot_groups(self, two_names(names))


def _describe(result: GroupComparison, names: tuple[str, str], level: float) -> str:
    """Return the text of `GroupComparison.summary`."""
    check_level(level)
    (first, second), differ = result.n_graphs, result.pvalue <= level
    features = [feature for feature in result.features if feature.pvalue <= level]
    nodes, links = result.different_nodes(level), result.different_edges(level)
    headline = "The groups differ" if differ else "No difference beyond chance was found"
    if not differ and (features or nodes or links):
        headline = "No clear difference overall, with a hint of one below"
    how = "within pairs" if result.paired else "between the groups"
    lines = [
        f"{headline} (p = {result.pvalue:.2g}).",
        f"{first:,} networks in {names[0]} and {second:,} in {names[1]}, relabelled "
        f"{result.null_distribution.size:,} times {how}. Links: {result.simplification}.",
        f"Features that differ: {len(features)} of {len(result.features)}.",
        *feature_lines(features, names),
    ]
    if result.nodes is not None:
        joint = "to" if result.simplification.directions_used else "and"
        ends = [f"{u} {joint} {v}" for u, v, *_ in links]
        lines += [
            f"Nodes that differ: {len(nodes):,} of {len(result.nodes):,}"
            f"{_some([str(node) for node, _ in nodes])}.",
            f"Links that differ: {len(links):,}{_some(ends)}.",
        ]
    # The true labels and their mirror image always tie.
    ways = (
        2 ** (first - 1)
        if result.paired
        else comb(first + second, first) // (1 + (first == second))
    )
    if ways < 1 / level:
        lines.append(f"Groups this small cannot give p below {1 / ways:.2g}; add networks.")
    elif not differ:
        lines.append("A large p-value does not show that the groups are alike.")
    return "\n".join(lines)


def _some(items: list[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else ""
    return f" ({'; '.join(items[:_MOST_NAMED])}{more})" if items else ""

"""The outcome of comparing two networks, in numbers and in words."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..._checks import two_names
from ..._pvalues import check_level
from ..._typing import Array
from ...hyperbolic.density import KernelDensity
from ..definitions import DIRECTION, FITTED, GEOMETRY, STRUCTURE, WEIGHTS
from ..embedding.backbone import backbone
from ..graph import Graph, Simplification
from .helgason import Overlay
from .ranking import Feature, feature_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ASPECTS = {
    "shape": ("Shape at equal density", STRUCTURE | GEOMETRY | FITTED),
    "weights": ("Weights", WEIGHTS),
    "direction": ("Direction", DIRECTION),
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The outcome of `compare`.

    Attributes
    ----------
    statistic : float
        Large values speak against one common model. For "helgason" it is the L2 distance between
        `densities`; otherwise it is the largest of the aspects' normal scores.
    pvalue : float
        Never 0: the observed statistic counts among the null draws.
    null_distribution : ndarray, shape (n_resamples,)
    aspects : dict
        The p-values for "density" and for "shape", a difference that remains at equal density.
        "structure" and "geometry" are the two parts of "shape". Also "weights" and "direction",
        where both graphs have them.
    features : tuple of Feature
        The features behind the aspects, the most different first.
    distance : float
        The effect size, as `network_distances` gives it.
    method : str
    n_nodes, n_edges : tuple of int
    simplifications : tuple of Simplification
        What happened to directions, weights, loops and repeats.

    Examples
    --------
    >>> import igraph
    >>> from erlangen import compare
    >>> result = compare(igraph.Graph.Ring(60), igraph.Graph.Full(60), rng=0)
    >>> result.n_edges, result.aspects["density"] < 0.01
    ((60, 1770), True)
    """

    statistic: float
    pvalue: float
    null_distribution: Array
    aspects: dict[str, float]
    features: tuple[Feature, ...]
    distance: float
    method: str
    n_nodes: tuple[int, int]
    n_edges: tuple[int, int]
    simplifications: tuple[Simplification, Simplification]
    _graphs: tuple[Graph, Graph] = field(repr=False)
    _overlay: Overlay | None = field(repr=False)

    def __repr__(self) -> str:
        aspects = ", ".join(f"{name!r}: {p:.3g}" for name, p in self.aspects.items())
        return (
            f"Comparison(statistic={self.statistic:.3g}, pvalue={self.pvalue:.3g}, "
            f"aspects={{{aspects}}}, distance={self.distance:.3g}, method={self.method!r})"
        )

    @cached_property
    def densities(self) -> tuple[KernelDensity, KernelDensity]:
        """Where the nodes of the two embeddings lie, aligned and with the radii divided by six."""
        if self._overlay is not None:
            return self._overlay.densities
        a, b = (backbone(graph).adjacency for graph in self._graphs)
        return Overlay.fit(a, b, np.random.default_rng(0)).densities

    def summary(self, names: tuple[str, str] = ("A", "B"), *, level: float = 0.05) -> str:
        """Return the answer in plain words, its first line saying what differs.

        Parameters
        ----------
        names : pair of str
            What the text calls the networks.
        level : float
            The largest p-value that counts as a difference.

        Examples
        --------
        >>> import igraph
        >>> from erlangen import compare
        >>> result = compare(igraph.Graph.Ring(60), igraph.Graph.Full(60), rng=0)
        >>> print(result.summary(("ring", "clique")))
        The networks differ in density...
        """
        return _describe(self, two_names(names), level)

    def plot(self, names: tuple[str, str] = ("A", "B")) -> "Figure":
        """Draw the two aligned `densities`, their difference, the features and the null draws.

        Parameters
        ----------
        names : pair of str
            What the figure calls the networks.

        Examples
        --------
        >>> import igraph
        >>> from erlangen import compare
        >>> result = compare(igraph.Graph.Ring(60), igraph.Graph.Full(60), rng=0)
        >>> result.plot(("ring", "clique"))
        <Figure ...>
        """
        from ...plotting.network_tests import plot_comparison

        return plot_comparison(self, two_names(names))


def _describe(result: Comparison, names: tuple[str, str], level: float) -> str:
    """Return the text of `Comparison.summary`."""
    check_level(level)
    nodes = np.array(result.n_nodes)
    degree = 2 * np.array(result.n_edges) / nodes
    density = degree / (nodes - 1)
    # Density is mean degree over size; this asks which of the two accounts for most of its ratio.
    by_size = abs(np.log(degree[0] / degree[1])) < abs(np.log(density[0] / density[1])) / 3
    lines = [
        _headline(result, level, by_size),
        f"Density: {density[0]:.3g} in {names[0]}, {density[1]:.3g} in {names[1]} "
        f"(p = {result.aspects['density']:.2g}). Mean degree: {degree[0]:.3g} and {degree[1]:.3g}.",
    ]
    for aspect, (title, members) in _ASPECTS.items():
        if (p := result.aspects.get(aspect)) is None:
            continue
        features = [feature for feature in result.features if feature.name in members]
        drivers = [feature for feature in features if feature.pvalue <= level]
        verdict = "differs" if p <= level else "no difference found"
        if p > level and any(feature.name in FITTED for feature in drivers):
            verdict = (
                "the fitted models differ, but by no more than a change of density could cause"
            )
        lines.append(f"{title}: {verdict} (p = {p:.2g}).")
        lines += feature_lines(drivers or (features[:2] if p <= level else []), names)
    lines += [
        f"One model for both ({result.method} test): p = {result.pvalue:.2g}.",
        f"Size of the difference: distance {result.distance:.3g}.",
    ]
    graphs = zip(names, result.n_nodes, result.n_edges, result.simplifications, strict=True)
    lines += [f"{name}: {n:,} nodes, {m:,} edges; {rule}." for name, n, m, rule in graphs]
    if density.min() == 1:
        lines.append(
            "Every pair is linked. If these are correlations, two recordings of one system can "
            "differ too; to compare conditions, compare groups of recordings."
            if "weights" in result.aspects
            else "Every pair is linked and weights are not used, so links alone cannot differ."
        )
    if result.pvalue > level or (result.aspects["shape"] > level and density.min() < 1):
        lines.append("A large p-value does not show that two networks are alike.")
    return "\n".join(lines)


def _listed(words: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _headline(result: Comparison, level: float, by_size: bool) -> str:
    tested = [aspect for aspect in ("density", *_ASPECTS) if aspect in result.aspects]
    found = [aspect for aspect in tested if result.aspects[aspect] <= level]
    if result.pvalue > level:
        if found:
            return f"No clear difference overall, with a hint of one in {_listed(found, 'and')}."
        return f"No difference beyond chance was found in {_listed(tested, 'or')}."
    if not found:
        return "The networks differ, though no one aspect accounts for it."
    sized = by_size and "density" in found
    cause = ", as networks of similar mean degree and different size do" if sized else ""
    if found == ["density", "shape"]:
        return f"The networks differ in density{cause}; at equal density their shapes still differ."
    rest = [aspect for aspect in tested if aspect not in found]
    others = f"; no difference in {_listed(rest, 'or')} was found" if rest else ""
    return (
        f"The networks differ in {_listed(found, 'and')}{cause if len(found) == 1 else ''}{others}."
    )

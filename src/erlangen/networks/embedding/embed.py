"""Place the nodes of a network in the hyperbolic plane."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import sparse

from ..._errors import InputError
from ..._random import as_generator
from ..._typing import Array, Seed
from ...hyperbolic.geometry import as_disc, wrap
from ..graph import Graph, Simplification, as_graph, edge_list
from .arrangement import arrange
from .descent import MAX_RADIUS
from .hops import scale_hops
from .likelihood import degree_radii, fit_likelihood
from .polish import polish
from .quality import Quality, measure
from .tree import tree_layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ...hyperbolic.density import KernelDensity

# Scores are exact up to this many nodes; a sample of this size has a standard error below 0.01.
QUALITY_TARGETS = 2000
# Enough targets to notice a stage that made things worse.
_GUARD_TARGETS = 128


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Coordinates for every node of a network, at curvature -1.

    Attributes
    ----------
    nodes : tuple
        The labels, in input order.
    r, theta : ndarray, shape (n,)
        Polar coordinates, with ``theta`` in [0, 2 pi).
    method : str
        The method that was used.
    """

    nodes: tuple[Hashable, ...]
    r: Array
    theta: Array
    method: str
    _graph: Graph = field(repr=False)

    def __repr__(self) -> str:
        return f"Embedding(n_nodes={self.n_nodes}, n_edges={self.n_edges}, method={self.method!r})"

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        """The number of edges, without directions, loops or repeats."""
        return self._graph.adjacency.nnz // 2

    @cached_property
    def edges(self) -> Array:
        """The edges, shape (n_edges, 2), as positions in `nodes`."""
        return np.argsort(self._graph.position)[edge_list(self._graph.adjacency)]

    @property
    def degree(self) -> Array:
        """The number of neighbours of each node, shape (n,)."""
        return np.diff(self._graph.adjacency.indptr)[self._graph.position]

    @property
    def simplification(self) -> Simplification:
        """What happened to directions, weights, loops and repeats."""
        return self._graph.simplification

    @property
    def poincare(self) -> Array:
        """Coordinates in the Poincare disc, shape (n, 2)."""
        return as_disc(self.r, self.theta)

    def quality(self, n_targets: int | None = QUALITY_TARGETS) -> Quality:
        """Return the mean average precision and the success rate of greedy routing.

        Parameters
        ----------
        n_targets : int or None
            Larger graphs are scored on a fixed sample of this many nodes; None uses all.
        """
        if self.n_edges == 0:
            raise InputError("A graph without edges has no neighbours to rank and no routes.")
        if n_targets is not None and n_targets < 1:
            raise InputError("n_targets must be at least 1, or None for all nodes.")
        adjacency, order = self._graph.adjacency, np.argsort(self._graph.position)
        targets = _targets(adjacency, n_targets, np.random.default_rng(0))
        return measure(adjacency, self.r[order], self.theta[order], targets)

    def density(self, bandwidth: Any = None, *, cutoff: Any = None) -> "KernelDensity":
        """Return the kernel density estimate of the nodes; see `KernelDensity` for the options."""
        from ...hyperbolic.density import KernelDensity

        return KernelDensity(self.r, self.theta, bandwidth, cutoff=cutoff)

    def summary(self) -> str:
        """Return a few lines of plain text on the graph and the quality of its embedding."""
        lines = [
            f"Embedded {self.n_nodes:,} nodes and {self.n_edges:,} edges in the hyperbolic plane "
            f"(method: {self.method}).",
            f"Links: {self.simplification}.",
        ]
        if isolated := np.count_nonzero(self.degree == 0):
            lines.append(f"Nodes without links: {isolated:,}. Their angles mean nothing.")
        if self.n_edges:
            score = self.quality()
            lines += [
                f"Mean average precision: {score.mean_average_precision:.3f} "
                "(1 if each node's nearest nodes are its neighbours).",
                f"Greedy routing: {score.greedy_routing:.1%} of messages arrive.",
            ]
            if score.n_targets < self.n_nodes - isolated:
                lines.append(f"Both are estimated from {score.n_targets:,} sampled nodes.")
        return "\n".join(lines)

    def plot(self, *, model: Literal["native", "poincare"] = "native", labels: int = 8) -> "Figure":
        """Draw the network in a disc, with geodesics for edges.

        Parameters
        ----------
        model : {"native", "poincare"}
            "native" draws ``r`` to scale. The Poincare disc keeps angles true, but crowds all
            nodes beyond ``r = 5`` against its rim.
        labels : int
            The number of hubs to name.
        """
        from ...plotting.networks import plot_embedding

        return plot_embedding(self, model, labels)


def embed(
    graph: Any, method: Literal["multilevel", "mds"] = "multilevel", *, rng: Seed = 0
) -> Embedding:
    """Place every node of a network in the hyperbolic plane, with neighbours near each other.

    Parameters
    ----------
    graph : graph or matrix
        A NetworkX or igraph graph, or a square NumPy or SciPy sparse adjacency matrix. Two
        different nodes are joined if any link between them has a weight other than zero.
    method : {"multilevel", "mds"}
        "multilevel" orders nested communities around the circle, fits the likelihood of the
        hyperbolic random graph, and then raises the scores of `Embedding.quality` directly.
        A layout of a spanning tree is used instead where it scores higher.
        "mds" is the multidimensional scaling of hop counts that Asta and Shalizi use.
    rng : int, SeedSequence or Generator, optional
        Seeds "multilevel". The default is fixed, so that a graph always has one embedding.

    Returns
    -------
    Embedding
        It does not depend on the order or the labels of the nodes.

    Examples
    --------
    >>> import igraph
    >>> embed(igraph.Graph.Famous("Zachary"))
    Embedding(n_nodes=34, n_edges=78, method='multilevel')
    """
    if method not in ("multilevel", "mds"):
        raise InputError(f'method must be "multilevel" or "mds", not {method!r}.')
    graph = as_graph(graph)
    if method == "mds":
        r, theta = scale_hops(graph.adjacency)
    else:
        r, theta = _embed_all(graph.adjacency, as_generator(rng))
    return Embedding(graph.nodes, r[graph.position], wrap(theta[graph.position]), method, graph)


def _embed_all(adjacency: sparse.csr_array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Embed the nodes that have links, and put the others on a circle outside them."""
    linked = np.diff(adjacency.indptr) > 0
    r, theta = np.zeros((2, linked.size))
    if linked.any():
        r[linked], theta[linked] = _embed_linked(adjacency[linked][:, linked], rng)
    r[~linked] = min(r.max() + 2, MAX_RADIUS + 1)
    theta[~linked] = np.linspace(0, 2 * np.pi, np.count_nonzero(~linked), endpoint=False)
    return r, theta


def _embed_linked(adjacency: sparse.csr_array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the best layout of any stage, so that no refinement can do harm."""
    targets = _targets(adjacency, _GUARD_TARGETS, rng)

    def score(layout: tuple[Array, Array]) -> float:
        quality = measure(adjacency, *layout, targets)
        return quality.mean_average_precision + quality.greedy_routing

    theta = arrange(adjacency, rng)
    layouts = [(degree_radii(adjacency), theta), fit_likelihood(adjacency, theta, rng)]
    scores = [score(layout) for layout in layouts]
    best = layouts[np.argmax(scores)]
    layouts += [polish(adjacency, *best, rng), tree_layout(adjacency)]
    return layouts[np.argmax(scores + [score(layout) for layout in layouts[2:]])]


def _targets(adjacency: sparse.csr_array, count: int | None, rng: np.random.Generator) -> Array:
    """Return up to `count` nodes that have neighbours."""
    return rng.permutation(np.flatnonzero(np.diff(adjacency.indptr)))[:count]

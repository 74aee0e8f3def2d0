"""Place the nodes of a network in the hyperbolic plane."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
from scipy import sparse
from scipy.special import expit

from ..._checks import broadcast, integer
from ..._errors import InputError
from ..._progress import reporting
from ..._random import as_generator
from ..._typing import Array, Seed
from ...hyperbolic.geometry import as_disc, distance, wrap
from ..graph import Graph, Simplification, adjacency_matrix, without_isolates
from ..inputs import as_graph
from .backbone import backbone
from .layout import is_forest, lay_out
from .likelihood import HOTTEST, Model, fit_links
from .quality import Quality, hidden_link_auc, measure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ...hyperbolic.density import KernelDensity

Method: TypeAlias = Literal["multilevel", "routing", "mds"]

# Scores are exact up to this many nodes; a sample of this size has a standard error below 0.01.
_QUALITY_TARGETS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Coordinates for every node of a network, at curvature -1, and the model that links them.

    Two nodes at distance ``d`` are linked with probability
    ``1 / (1 + exp((d - radius) / (2 temperature)))``.

    Attributes
    ----------
    nodes : tuple
        The labels, in input order.
    r, theta : ndarray, shape (n,)
        Polar coordinates, with ``theta`` in [0, 2 pi).
    method : str
        The method that was used.

    Examples
    --------
    >>> import igraph
    >>> club = embed(igraph.Graph.Famous("Zachary"))
    >>> club.poincare.shape, bool(club.r[club.degree.argmax()] < np.median(club.r))
    ((34, 2), True)
    """

    nodes: tuple[Hashable, ...]
    r: Array
    theta: Array
    method: str
    _graph: Graph = field(repr=False)
    # The nodes in canonical order, and the matrix of the graph so numbered.
    _order: Array = field(repr=False)
    _adjacency: sparse.csr_array = field(repr=False)
    _fitted: Model | None = field(repr=False)

    def __repr__(self) -> str:
        return f"Embedding(n_nodes={self.n_nodes}, n_edges={self.n_edges}, method={self.method!r})"

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        """The number of edges, without directions, loops or repeats."""
        return len(self.edges)

    @property
    def edges(self) -> Array:
        """The edges, shape (n_edges, 2), as positions in `nodes`."""
        return self._graph.edges

    @property
    def degree(self) -> Array:
        """The number of neighbours of each node, shape (n,)."""
        return self._graph.degree

    @property
    def simplification(self) -> Simplification:
        """What happened to directions, weights, loops and repeats."""
        return self._graph.simplification

    @property
    def poincare(self) -> Array:
        """Coordinates in the Poincare disc, shape (n, 2)."""
        return as_disc(self.r, self.theta)

    @property
    def temperature(self) -> float:
        """How loosely links follow distance: 0 is a sharp threshold, and at 1 clustering ends."""
        return self._model.temperature

    @property
    def radius(self) -> float:
        """The distance at which half of all pairs are linked, and the model's disc's radius."""
        return self._model.radius

    @property
    def exponent(self) -> float:
        """The exponent of the power law that best fits the degrees, at most 20."""
        return self._model.exponent

    def link_probability(self, a: Any, b: Any) -> Any:
        """Return the model's probability of a link between nodes.

        Parameters
        ----------
        a, b : label, or list or array of labels
            Lists are paired, and one label is paired with each of a list.

        Returns
        -------
        float or ndarray
            It is 0 from a node to itself.

        Examples
        --------
        >>> import igraph
        >>> club = embed(igraph.Graph.Famous("Zachary"))
        >>> bool(club.link_probability(0, 1) > 0.5 > club.link_probability(16, 25))
        True
        """
        i, j = broadcast(a=self._positions(a), b=self._positions(b))
        d = distance(self.r[i], self.theta[i], self.r[j], self.theta[j])
        return expit((self.radius - d) / (2 * self.temperature)) * (i != j)

    def quality(self, n_targets: int | None = _QUALITY_TARGETS) -> Quality:
        """Score the embedding on the observed links, and its method on hidden ones.

        The first call embeds the graph once more, without the hidden links.

        Parameters
        ----------
        n_targets : int or None
            Larger graphs are scored on a fixed sample of this many nodes; None uses all.

        Examples
        --------
        >>> from erlangen.datasets import krioukov_graph
        >>> embed(krioukov_graph(300, rng=0)).quality().hidden_link_auc > 0.95
        True
        """
        if self.n_edges == 0:
            raise InputError("A graph without edges has no neighbours to rank and no routes.")
        if n_targets is not None:
            integer(n_targets, "n_targets", 1)
        r, theta = self.r[self._order], self.theta[self._order]
        observed = measure(self._adjacency, r, theta, n_targets, np.random.default_rng(0))
        return replace(observed, hidden_link_auc=self._hidden_link_auc)

    def density(self, bandwidth: Any = None, *, cutoff: Any = None) -> "KernelDensity":
        """Return the kernel density estimate of the nodes that have links, or of all if none has.

        Parameters
        ----------
        bandwidth, cutoff : float or "paper", optional
            As in `KernelDensity`.

        Examples
        --------
        >>> import igraph
        >>> club = embed(igraph.Graph.Famous("Zachary"))
        >>> club.density(bandwidth=0.5)
        KernelDensity(n_points=34, bandwidth=0.5)
        """
        from ...hyperbolic.density import KernelDensity

        placed = self.degree >= min(self.n_edges, 1)
        return KernelDensity(self.r[placed], self.theta[placed], bandwidth, cutoff=cutoff)

    def summary(self) -> str:
        """Return a few lines of plain text on the graph, the model and the scores.

        Examples
        --------
        >>> import igraph
        >>> club = embed(igraph.Graph.Famous("Zachary"))
        >>> print(club.summary())
        Embedded 34 nodes and 78 edges in the hyperbolic plane...
        """
        lines = [
            f"Embedded {self.n_nodes:,} nodes and {self.n_edges:,} edges in the hyperbolic plane "
            f"(method: {self.method}).",
            f"Links: {self.simplification}.",
        ]
        linked = int(np.count_nonzero(self.degree))
        if linked < self.n_nodes:
            lines.append(
                f"Nodes without links: {self.n_nodes - linked:,}. Their places mean nothing."
            )
        if linked > 2 and self.n_edges == linked * (linked - 1) // 2:
            lines.append("Every pair is linked alike, a clique, so the coordinates mean nothing.")
        elif self.n_edges:
            lines += [self._model_line(), *_score_lines(self.quality(), linked)]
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

        Examples
        --------
        >>> import igraph
        >>> club = embed(igraph.Graph.Famous("Zachary"))
        >>> club.plot(labels=2)
        <Figure ...>
        """
        from ...plotting.networks import plot_embedding

        return plot_embedding(self, model, integer(labels, "labels", 0))

    @cached_property
    def _model(self) -> Model:
        if self._fitted is not None:
            return self._fitted
        if self.n_edges == 0:
            raise InputError("A graph without edges has no model; check how it was read.")
        part, linked = without_isolates(self._adjacency)
        nodes = self._order[linked]
        return fit_links(part, self.r[nodes], self.theta[nodes])

    @cached_property
    def _hidden_link_auc(self) -> float | None:
        rng = np.random.default_rng(0)
        return hidden_link_auc(self._adjacency, lambda a: lay_out(a, self.method, rng)[:2], rng)

    @cached_property
    def _index(self) -> dict[Hashable, int | None]:
        """The position of each label, or None if several nodes have it, as igraph allows."""
        counts = Counter(self.nodes)
        return {node: i if counts[node] == 1 else None for i, node in enumerate(self.nodes)}

    def _positions(self, labels: Any) -> Array:
        if isinstance(labels, Hashable) and labels in self._index:
            if self._index[labels] is None:
                raise InputError(f"Several nodes are labelled {labels!r}; give each its own label.")
            return np.array(self._index[labels])
        if isinstance(labels, str) or not np.iterable(labels):
            raise InputError(f"There is no node {labels!r}; labels are like {self.nodes[0]!r}.")
        return np.array([self._positions(label) for label in labels], dtype=int)

    def _model_line(self) -> str:
        if self.method == "multilevel" and is_forest(self._adjacency):
            return "The network has no cycles, so it is laid out as a tree, not fitted to a model."
        loose = self.temperature > HOTTEST - 0.005
        note = (
            "links follow distance only loosely" if loose else "0 if distance alone decides links"
        )
        return (
            f"Fitted model: temperature {self.temperature:.2f} ({note}), "
            f"radius {self.radius:.1f}, degree exponent {self.exponent:.1f}."
        )


def embed(
    graph: Any, method: Method = "multilevel", *, rng: Seed = 0, progress: bool = False
) -> Embedding:
    """Place every node of a network in the hyperbolic plane, with neighbours near each other.

    Parameters
    ----------
    graph : graph or matrix
        A NetworkX or igraph graph, or a square adjacency matrix. Two different nodes are joined if
        any link between them has a weight other than zero. If a weighted graph joins over half of
        its pairs, as a correlation matrix does, each node keeps its ``log2(n)`` strongest links.
    method : {"multilevel", "routing", "mds"}
        "multilevel" estimates the hyperbolic random graph: it orders nested communities around
        the circle, and then fits the likelihood. "routing" is a layout tuned for greedy routing
        on the observed links. "mds" is the scaling of hop counts that Asta and Shalizi use.
    rng : int, SeedSequence or Generator, optional
        The default is fixed, so that a graph always has one embedding. "mds" needs none.
    progress : bool
        Whether to show on standard error that the work goes on.

    Returns
    -------
    Embedding
        It does not depend on the order or the labels of the nodes.

    References
    ----------
    D. Krioukov, F. Papadopoulos, M. Kitsak, A. Vahdat and M. Boguna, Hyperbolic geometry of
    complex networks, Physical Review E 82, 2010.

    Examples
    --------
    >>> import igraph
    >>> embed(igraph.Graph.Famous("Zachary"))
    Embedding(n_nodes=34, n_edges=78, method='multilevel')
    """
    if method not in get_args(Method):
        raise InputError(f'method must be "multilevel", "routing" or "mds", not {method!r}.')
    with reporting("Embedding", progress):
        graph = backbone(as_graph(graph))
        order = graph.canonical_order()
        position = np.argsort(order)
        adjacency = adjacency_matrix(graph.n, position[graph.edges])
        r, theta, model = lay_out(adjacency, method, as_generator(rng))
    coordinates = r[position], wrap(theta[position])
    return Embedding(graph.nodes, *coordinates, method, graph, order, adjacency, model)


def _score_lines(score: Quality, linked: int) -> list[str]:
    sampled = f", from {score.n_targets:,} sampled nodes" if score.n_targets < linked else ""
    lines = [
        f"On the observed links{sampled}: mean average precision "
        f"{score.mean_average_precision:.3f} (1 if each node's nearest nodes are its neighbours), "
        f"and greedy routing delivers {score.greedy_routing:.1%} of messages."
    ]
    if score.hidden_link_auc is not None:
        lines.append(
            f"On hidden links, in a second fit without them: AUC {score.hidden_link_auc:.3f} "
            "(1 if all are shorter than the unlinked pairs, 0.5 by chance)."
        )
    return lines

"""The graph type: labelled nodes, and links that keep their weights, signs and directions."""

from collections.abc import Hashable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from .._errors import InputError
from .._typing import Array
from .canonical import canonical_order

# An embedding at these sizes needs roughly ten gigabytes.
_MAX_NODES = 2_000_000
_MAX_EDGES = 20_000_000


@dataclass(frozen=True)
class Simplification:
    """What the input held, and what an analysis set aside.

    Attributes
    ----------
    directed, weighted : bool
        Whether the input had directions, and weights other than 1.
    loops : int
        Links from a node to itself, which were dropped.
    repeats : int
        Links that were merged with another between the same two nodes.
    zeros : int
        Listed links of weight zero, which were dropped.
    directions_used, weights_used : bool
        Whether the analysis used them.
    strongest : int
        If not 0, each node kept only this many of its strongest links.
    """

    directed: bool
    weighted: bool
    loops: int
    repeats: int
    zeros: int
    directions_used: bool = False
    weights_used: bool = False
    strongest: int = 0

    @classmethod
    def of_all(cls, records: Sequence["Simplification"]) -> "Simplification":
        """Return one record for many graphs: counts are added, and a flag is set if any has it."""
        columns = zip(*map(astuple, records), strict=True)
        merged: list[Any] = [any(x) if isinstance(x[0], bool) else sum(x) for x in columns]
        return cls(*merged)

    def __str__(self) -> str:
        weights = f"weights {'used' if self.weights_used else 'ignored'}"
        if self.strongest:
            weights = f"too dense to map, so each node kept its {self.strongest} strongest links"
        merged = "repeated" if self.directions_used else "repeated or reciprocal"
        changes = {
            f"directions {'used' if self.directions_used else 'ignored'}": self.directed,
            weights: self.weighted,
            f"loops dropped: {self.loops:,}": self.loops,
            f"{merged} links merged: {self.repeats:,}": self.repeats,
            f"links of weight zero dropped: {self.zeros:,}": self.zeros,
        }
        return "; ".join(text for text, made in changes.items() if made) or "used as given"


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph without loops or repeated links.

    Attributes
    ----------
    nodes : tuple
        The labels.
    edges : ndarray, shape (m, 2)
        Each linked pair once, as positions in `nodes`, the lower first. The rows are sorted.
    arcs : ndarray, shape (m, 2)
        The weight from each edge's first node to its second, and back; 0 where no link goes that
        way. Without directions the two are equal.
    simplification : Simplification
    is_canonical : bool
        Whether the nodes are known to be in the `canonical_order` of the bare links.
    """

    nodes: tuple[Hashable, ...]
    edges: Array
    arcs: Array
    simplification: Simplification
    is_canonical: bool = False

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @property
    def weighted(self) -> bool:
        """Whether the links have weights."""
        return self.simplification.weights_used

    @property
    def directed(self) -> bool:
        """Whether the links have directions."""
        return self.simplification.directions_used

    @property
    def density(self) -> float:
        """The share of pairs that are linked."""
        return len(self.edges) / max(self.n * (self.n - 1) / 2, 1)

    @property
    def degree(self) -> Array:
        """The number of neighbours of each node, in either direction."""
        return np.bincount(self.edges.ravel(), minlength=self.n)

    @property
    def weights(self) -> Array:
        """The weight of each edge: the mean of its links."""
        there, back = self.arcs.T
        return np.where((there == 0) | (back == 0), there + back, there / 2 + back / 2)

    @property
    def flows(self) -> Array:
        """The direction of each edge, from 1 if it only goes forwards to -1 if only backwards."""
        there, back = np.abs(self.arcs).T
        return (there - back) / np.maximum(there + back, np.finfo(float).tiny)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """The symmetric 0-1 matrix."""
        return adjacency_matrix(self.n, self.edges)

    def keeping(self, *, weights: bool, directions: bool) -> "Graph":
        """Return the graph with or without weights and directions.

        If it has none to keep, its links count as having weight 1, or as going both ways.
        """
        graph, repeats = self, self.simplification.repeats
        if self.directed and not directions:
            repeats += int(self.arcs.all(axis=1).sum())
            graph = replace(self, arcs=both_ways(self.weights))
        if self.weighted and not weights:
            arcs = self.arcs != 0 if directions else np.ones(self.arcs.shape)
            graph = replace(self, arcs=arcs.astype(float))
        record = replace(
            self.simplification, repeats=repeats, directions_used=directions, weights_used=weights
        )
        return replace(graph, simplification=record)

    def renumbered(self, order: Array) -> "Graph":
        """Return the same graph with the nodes ``nodes[order]``."""
        first, second = np.argsort(order)[self.edges.T]
        keys, arcs = np.minimum(first, second) * self.n + np.maximum(first, second), self.arcs
        if self.directed:
            arcs = np.where((first > second)[:, None], arcs[:, ::-1], arcs)
        if self.directed or self.weighted:
            arcs = arcs.take(np.argsort(keys), axis=0)
        nodes = tuple(self.nodes[i] for i in order.tolist())
        return Graph(nodes, edges_of(np.sort(keys), self.n), arcs, self.simplification)

    def sample(self, size: int, rng: np.random.Generator) -> "Graph":
        """Return the subgraph on `size` random nodes, in their present order."""
        chosen = rng.permutation(self.n) < size
        inside = chosen[self.edges].all(axis=1)
        edges = (np.cumsum(chosen, dtype=np.int32) - 1)[self.edges[inside]]
        return Graph(
            tuple(compress(self.nodes, chosen)), edges, self.arcs[inside], self.simplification
        )

    def canonical(self) -> "Graph":
        """Return the same graph with the nodes in `canonical_order`."""
        plain = not (self.weighted or self.directed)
        return replace(self.renumbered(self.canonical_order()), is_canonical=plain)

    def canonical_order(self) -> Array:
        """Return the nodes in an order that depends on the links alone, up to a symmetry."""
        plain = not (self.weighted or self.directed)
        return canonical_order(self.adjacency, None if plain else (self.edges, self.arcs))


def both_ways(weights: Array) -> Array:
    """Return the `Graph.arcs` of undirected edges."""
    return np.broadcast_to(weights[:, None], (weights.size, 2))


def edges_of(keys: Array, n: int) -> Array:
    """Return the `Graph.edges` whose keys are ``first * n + second``."""
    first = keys // n
    return np.stack([first, keys - first * n], axis=1, dtype=np.int32)


def adjacency_matrix(n: int, edges: Array) -> sparse.csr_array:
    """Return the symmetric 0-1 matrix of `edges`, shape (m, 2), with 32-bit sorted indices."""
    first, second = edges.T.astype(np.int64)
    # One sort of integers orders the entries and brings repeats together.
    keys = np.sort(np.concatenate([first * n + second, second * n + first]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    indptr = np.searchsorted(keys, np.arange(n + 1) * n).astype(np.int32)
    return sparse.csr_array((np.ones(keys.size), (keys % n).astype(np.int32), indptr), shape=(n, n))


def edge_list(adjacency: sparse.csr_array) -> Array:
    """Return each edge once, shape (m, 2), the lower number first."""
    rows = np.repeat(np.arange(adjacency.shape[0], dtype=np.int32), np.diff(adjacency.indptr))
    upper = rows < adjacency.indices
    return np.column_stack([rows[upper], adjacency.indices[upper]])


def without_isolates(adjacency: sparse.csr_array) -> tuple[sparse.csr_array, Array]:
    """Return the subgraph on the nodes that have links, and the mask of those nodes."""
    linked = np.diff(adjacency.indptr) > 0
    indices = (np.cumsum(linked, dtype=np.int32) - 1)[adjacency.indices]
    indptr = adjacency.indptr[np.append(True, linked)]
    return sparse.csr_array((adjacency.data, indices, indptr), (indptr.size - 1,) * 2), linked


def require_size(n_nodes: int, n_edges: float) -> None:
    """Refuse a graph that is past the stated limits."""
    if n_nodes > _MAX_NODES or n_edges > _MAX_EDGES:
        raise InputError(
            f"A graph of {n_nodes:,} nodes and {n_edges:,.0f} links is past the limit of "
            f"{_MAX_NODES:,} nodes and {_MAX_EDGES:,} links; use a subgraph on sampled nodes."
        )

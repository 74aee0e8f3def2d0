"""Reduce any supported graph to a simple undirected one, and record what that changed."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._errors import InputError
from .._typing import Array
from .canonical import canonical_order

# An embedding at these sizes needs roughly ten gigabytes.
MAX_NODES = 2_000_000
MAX_EDGES = 20_000_000


@dataclass(frozen=True)
class Simplification:
    """What was set aside to make a graph simple and undirected.

    The rule: two different nodes are joined if any link between them, in either direction, has a
    weight other than zero.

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
    """

    directed: bool
    weighted: bool
    loops: int
    repeats: int
    zeros: int

    def __str__(self) -> str:
        changes = {
            "directions ignored": self.directed,
            "weights ignored": self.weighted,
            f"loops dropped: {self.loops:,}": self.loops,
            f"repeated or reciprocal links merged: {self.repeats:,}": self.repeats,
            f"links of weight zero dropped: {self.zeros:,}": self.zeros,
        }
        return "; ".join(text for text, made in changes.items() if made) or "used as given"


@dataclass(frozen=True, eq=False)
class Graph:
    """A simple undirected graph, numbered by its structure and not by the input's order.

    Attributes
    ----------
    nodes : tuple
        The labels, in input order.
    position : ndarray, shape (n,)
        The row of `adjacency` for each label.
    adjacency : csr_array, shape (n, n)
        Symmetric, with sorted indices.
    simplification : Simplification
    """

    nodes: tuple[Hashable, ...]
    position: Array
    adjacency: sparse.csr_array
    simplification: Simplification


def as_graph(graph: Any) -> Graph:
    """Validate and simplify a NetworkX or igraph graph, or an adjacency matrix."""
    if isinstance(graph, Graph):
        return graph
    if hasattr(graph, "get_edgelist"):
        nodes, ends, weights, directed = _from_igraph(graph)
    elif hasattr(graph, "number_of_nodes"):
        nodes, ends, weights, directed = _from_networkx(graph)
    else:
        nodes, ends, weights, directed = _from_matrix(getattr(graph, "adjacency", graph))
    if not nodes:
        raise InputError("The graph has no nodes; check that it was read correctly.")
    zero = weights == 0
    loop = (ends[:, 0] == ends[:, 1]) & ~zero
    links = ends[~zero & ~loop]
    adjacency = adjacency_matrix(len(nodes), links)
    simplification = Simplification(
        directed=directed,
        weighted=bool((weights[~zero] != 1).any()),
        loops=int(loop.sum()),
        repeats=len(links) - adjacency.nnz // 2,
        zeros=int(zero.sum()),
    )
    position = np.argsort(canonical_order(adjacency))
    return Graph(nodes, position, adjacency_matrix(len(nodes), position[links]), simplification)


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


def require_size(n_nodes: int, n_edges: float) -> None:
    """Refuse a graph that is past the stated limits."""
    if n_nodes > MAX_NODES or n_edges > MAX_EDGES:
        raise InputError(
            f"A graph of {n_nodes:,} nodes and {n_edges:,.0f} links is past the limit of "
            f"{MAX_NODES:,} nodes and {MAX_EDGES:,} links; use a subgraph on sampled nodes."
        )


_Links = tuple[tuple[Hashable, ...], Array, Array, bool]


def _from_igraph(graph: Any) -> _Links:
    require_size(graph.vcount(), graph.ecount())
    nodes = graph.vs["name"] if graph.is_named() else range(graph.vcount())
    ends = np.array(graph.get_edgelist(), dtype=int).reshape(-1, 2)
    weights = _weights(graph.es["weight"]) if graph.is_weighted() else np.ones(len(ends))
    return tuple(nodes), ends, weights, graph.is_directed()


def _from_networkx(graph: Any) -> _Links:
    require_size(graph.number_of_nodes(), graph.number_of_edges())
    index = {node: i for i, node in enumerate(graph)}
    links = list(graph.edges(data="weight"))
    ends = np.array([(index[u], index[v]) for u, v, _ in links], dtype=int).reshape(-1, 2)
    return tuple(index), ends, _weights([link[2] for link in links]), graph.is_directed()


def _weights(values: list[Any]) -> Array:
    """Return link attributes, of any type, as objects that compare with 0 and 1."""
    return np.array([1 if value is None else value for value in values], dtype=object)


def _from_matrix(matrix: Any) -> _Links:
    labels = getattr(matrix, "columns", None)
    if labels is not None and set(labels) == set(matrix.index) and labels.is_unique:
        matrix = matrix.loc[labels]
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
        except ValueError:
            raise InputError("The rows of the adjacency matrix differ in length.") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            "A graph is a NetworkX or igraph graph, or an adjacency matrix of real numbers. "
            "For a file, call erlangen.read_graph(path) first."
        )
    n = matrix.shape[0]
    if matrix.shape != (n, n):
        raise InputError(
            f"An adjacency matrix is square, but this one has shape {matrix.shape}. "
            "For a list of edges, pass networkx.Graph(edges) or igraph.Graph(edges)."
        )
    # A symmetric matrix stores each link twice.
    require_size(n, (matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix)) / 2)
    if matrix.dtype == np.float16:  # scipy.sparse has no half precision
        matrix = matrix.astype(np.float32)
    matrix = sparse.csr_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        raise InputError("The adjacency matrix holds NaN or infinity; use 0 for a missing link.")
    directed = bool((matrix != matrix.T).nnz)
    links = matrix.tocoo() if directed else sparse.triu(matrix, format="coo")
    nodes = tuple(range(n) if labels is None else labels)
    return nodes, np.column_stack(links.coords), links.data, directed

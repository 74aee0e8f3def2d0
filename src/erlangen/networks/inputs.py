"""Validate a NetworkX graph, an igraph graph or an adjacency matrix, and make it a `Graph`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from .._errors import InputError
from .._typing import Array
from .adjacency import matrix_links
from .graph import Graph, Simplification, both_ways, edges_of, require_size

# The labels; the sources, targets and weights of the links; and whether those are directed.
_Links = tuple[tuple[Hashable, ...], Array, Array, Array, bool]
_EDGES_CURE = (
    "For a list of edges, pass networkx.Graph(edges), and for a data frame of them, "
    "igraph.Graph.DataFrame(edges, use_vids=False)."
)


def as_graph(graph: Any, name: str | None = None) -> Graph:
    """Return any supported graph as a `Graph`. Errors call it `name`."""
    if isinstance(graph, Graph):
        return graph
    try:
        if hasattr(graph, "get_edgelist"):
            return _merge(*_from_igraph(graph))
        if hasattr(graph, "number_of_nodes"):
            return _merge(*_from_networkx(graph))
        matrix = graph if hasattr(graph, "columns") else getattr(graph, "adjacency", graph)
        return _merge(*_from_matrix(matrix))
    except InputError as error:
        if name is None:
            raise
        raise InputError(f"{name} cannot be used. {error}") from None


def by_name(graphs: Any, argument: str) -> dict[Hashable, Any]:
    """Return a dict of graphs as it is, and a sequence or a stack of matrices by position."""
    shape: tuple[int, ...] = getattr(graphs, "shape", (0,))
    single = isinstance(graphs, str) or _is_graph_object(graphs) or len(shape) not in (1, 3)
    if single or not isinstance(graphs, Iterable):
        raise InputError(
            f"{argument} must be a list or a dict of graphs, or an array of shape (k, n, n)."
        )
    if len(shape) == 3 and shape[0] == shape[1] != shape[2]:
        raise InputError(
            f"{argument} has shape {shape}, with the networks last. Put them first, with "
            f"numpy.moveaxis({argument}, -1, 0)."
        )
    return dict(graphs if isinstance(graphs, Mapping) else enumerate(graphs))


def on_common_terms(graphs: Sequence[Graph], simple: bool = False) -> list[Graph]:
    """Return the graphs with weights if more than half have them, and directions likewise.

    Of many counted or directed networks, a few small ones can be all ones, or symmetric, by chance.
    """
    linked = [graph for graph in graphs if len(graph.edges)]
    weights = not simple and 2 * sum(graph.weighted for graph in linked) > len(linked)
    directions = not simple and 2 * sum(graph.directed for graph in linked) > len(linked)
    return [graph.keeping(weights=weights, directions=directions) for graph in graphs]


def _merge(
    nodes: tuple[Hashable, ...], sources: Array, targets: Array, weights: Array, directed: bool
) -> Graph:
    """Drop loops and zeros, and merge repeated links by adding their weights, if they have any."""
    if not nodes:
        raise InputError("The graph has no nodes; check that it was read correctly.")
    zero = weights == 0
    loop = (sources == targets) & ~zero
    kept = ~zero & ~loop
    sources, targets, weights = sources[kept], targets[kept], weights[kept]
    keys = np.minimum(sources, targets).astype(np.int64) * len(nodes) + np.maximum(sources, targets)
    keys, edge = np.unique(keys, return_inverse=True)
    arc = 2 * edge + (directed & (sources > targets))
    arcs = np.bincount(arc, weights, 2 * keys.size).reshape(-1, 2).astype(float)
    weighted = bool((weights != 1).any())
    repeats = weights.size - int(np.count_nonzero(np.bincount(arc)))
    linked = (arcs[:, 0] != 0) | (arcs[:, 1] != 0)  # Repeats of opposite sign can cancel.
    arcs = (arcs if weighted else np.sign(arcs)).compress(linked, axis=0)
    return Graph(
        nodes,
        edges_of(keys[linked], len(nodes)),
        arcs if directed else both_ways(arcs[:, 0].copy()),
        Simplification(
            directed=directed,
            weighted=weighted,
            loops=int(loop.sum()),
            repeats=repeats,
            zeros=int(zero.sum()),
            directions_used=directed,
            weights_used=weighted,
        ),
    )


def _from_igraph(graph: Any) -> _Links:
    require_size(graph.vcount(), graph.ecount())
    nodes = tuple(graph.vs["name"] if graph.is_named() else range(graph.vcount()))
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), int).reshape(-1, 2)
    given = graph.is_weighted()
    weights = _weights(graph.es["weight"], nodes, ends) if given else np.ones(len(ends))
    return nodes, ends[:, 0], ends[:, 1], weights, graph.is_directed()


def _from_networkx(graph: Any) -> _Links:
    require_size(graph.number_of_nodes(), graph.number_of_edges())
    index = {node: i for i, node in enumerate(graph)}
    links = list(graph.edges(data="weight"))
    ends = np.array([(index[u], index[v]) for u, v, _ in links], dtype=int).reshape(-1, 2)
    weights = _weights([link[2] for link in links], tuple(index), ends)
    return tuple(index), ends[:, 0], ends[:, 1], weights, graph.is_directed()


def _weights(values: list[Any], nodes: tuple[Hashable, ...], ends: Array) -> Array:
    """Return the links' attributes as numbers. A link without one has weight 1."""
    try:
        weights = np.fromiter((1 if value is None else value for value in values), float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f'A link\'s "weight" is not a number ({error}). Convert or delete that attribute.'
        ) from None
    if not (valid := np.isfinite(weights)).all():
        source, target = ends[valid.argmin()]
        raise InputError(
            f"The weight of the link from {nodes[source]!r} to {nodes[target]!r} is NaN or "
            "infinite. Give it a number, or remove the link."
        )
    return weights


def _dense(matrix: Any) -> Array:
    """Return an array. Numbers held as objects, as pandas' nullable ones are, become floats."""
    if np.ma.is_masked(matrix):
        raise InputError("The adjacency matrix has masked entries; fill them, with 0 for no link.")
    if isinstance(matrix, list | tuple) and any(map(_is_graph_object, matrix)):
        return np.empty(0)
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise InputError("The rows of the adjacency matrix differ in length.") from None
    if array.dtype == object and all(isinstance(entry, Real) for entry in array.flat):
        return array.astype(float)
    return array


def _is_graph_object(given: Any) -> bool:
    return hasattr(given, "get_edgelist") or hasattr(given, "number_of_nodes")


def _from_matrix(matrix: Any) -> _Links:
    labels = getattr(matrix, "columns", None)
    rows = getattr(matrix, "index", ())  # A polars frame has none.
    if labels is not None:
        # A CSV file gives numbers to the rows of a frame, and their spellings to its columns.
        position, names = {str(row): at for at, row in enumerate(rows)}, list(map(str, labels))
        if set(names) == set(position) and len(position) == len(names) == len(rows):
            matrix = matrix.iloc[[position[name] for name in names]]
        elif any(position[name] != at for at, name in enumerate(names) if name in position):
            raise InputError(
                "The frame's rows and columns are not labelled alike. Give both the nodes' labels, "
                "or pass its .to_numpy() if they are in one order."
            )
    if not sparse.issparse(matrix):
        matrix = _dense(matrix)
    if matrix.ndim == 3:
        raise InputError(
            f"An array of shape {matrix.shape} is not one adjacency matrix. For several networks, "
            "call compare_groups or network_distances."
        )
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            "A graph is a NetworkX or igraph graph, or an adjacency matrix of real numbers. "
            "For a file, call erlangen.read_graph(path) first, and for several networks, "
            f"compare_groups or network_distances. {_EDGES_CURE}"
        )
    n = matrix.shape[0]
    if matrix.shape != (n, n):
        raise InputError(
            f"An adjacency matrix is square, but this one has shape {matrix.shape}. {_EDGES_CURE}"
        )
    # A symmetric matrix stores each link twice.
    require_size(n, (matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix)) / 2)
    return tuple(range(n) if labels is None else labels), *matrix_links(matrix)

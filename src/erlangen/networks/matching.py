"""Lay networks on the same nodes side by side, as a table of the weights of their links."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .._errors import InputError
from .._typing import Array
from .graph import Graph

# Results by link are square arrays, of 0.8 GB at this size. The table holds 1.2 GB at most.
_MAX_MATCHED_NODES, _MAX_TABLE = 10_000, 300_000_000


class LinkTable(NamedTuple):
    """The links that any of k networks has.

    Attributes
    ----------
    nodes : tuple
        The labels, in the first network's order.
    ends : ndarray, shape (m, 2)
        Positions in `nodes`: source and target, or the lower first if not `directed`.
    weights : ndarray, shape (k, m)
        0 where a network lacks the link, in units of `unit`.
    unit : float
        The size of a typical weight.
    directed : bool
    """

    nodes: tuple[Hashable, ...]
    ends: Array
    weights: Array
    unit: float
    directed: bool

    @classmethod
    def from_graphs(cls, graphs: Sequence[Graph], names: Sequence[str]) -> "LinkTable":
        """Match graphs that are `on_common_terms`, and that errors call by `names`."""
        first, n = graphs[0], graphs[0].n
        if n > _MAX_MATCHED_NODES:
            raise InputError(
                f"{n:,} nodes are past the limit of {_MAX_MATCHED_NODES:,} for matched networks; "
                "merge nodes into regions, or do not match them."
            )
        directed = first.directed
        places = _positions(graphs, names)
        used, sizes = np.zeros(n * n, bool), []
        for graph, place in zip(graphs, places, strict=True):
            keys, weights = _links(graph, place, directed)
            used[keys] = True
            sizes += [np.median(np.abs(weights))] if weights.size else []
        columns, unit = np.flatnonzero(used), float(np.median(sizes or [1]))
        if len(graphs) * columns.size > _MAX_TABLE:
            raise InputError(
                f"{len(graphs):,} networks by {columns.size:,} links are past the limit of "
                f"{_MAX_TABLE:,} values; keep fewer nodes, or do not match them."
            )
        table = np.zeros((len(graphs), columns.size), np.float32)
        for row, graph, place in zip(table, graphs, places, strict=True):
            keys, weights = _links(graph, place, directed)
            row[np.searchsorted(columns, keys)] = weights / unit
        return cls(first.nodes, np.column_stack(np.divmod(columns, n)), table, unit, directed)

    def compressed(self, columns: Array | slice) -> Array:
        """Return weights on a scale that keeps signs and zeros, and is logarithmic in the tails."""
        return np.arcsinh(self.weights[:, columns])

    def square(self, values: Array, fill: float) -> Array:
        """Return one value for each link as an array of shape (n, n)."""
        matrix = np.full((len(self.nodes),) * 2, float(fill))
        matrix[self.ends[:, 0], self.ends[:, 1]] = values
        if not self.directed:
            matrix[self.ends[:, 1], self.ends[:, 0]] = values
        return matrix


def _links(graph: Graph, place: Array, directed: bool) -> tuple[Array, Array]:
    """Return each link's place in a flattened square array, and its weight."""
    u, v = place[graph.edges.T]
    if not directed:
        return np.minimum(u, v) * graph.n + np.maximum(u, v), graph.weights
    present = graph.arcs != 0
    return np.column_stack([u * graph.n + v, v * graph.n + u])[present], graph.arcs[present]


def _positions(graphs: Sequence[Graph], names: Sequence[str]) -> list[Array]:
    """Return where each graph's nodes are in the first's order.

    Graphs with the same labels are matched by them, as text: a file gives "1" where an array has 1.
    A set of labels that shares none with the earlier ones is matched by position.
    """
    known: dict[str, int] = {}
    places, n = [], graphs[0].n
    for graph, name in zip(graphs, names, strict=True):
        labels = list(map(str, graph.nodes))
        if known.keys().isdisjoint(labels):
            known |= {label: i for i, label in enumerate(labels)}
        place = np.array([known.get(label, -1) for label in labels])
        if not np.array_equal(np.sort(place), np.arange(n)):
            strays = set(labels).symmetric_difference(map(str, graphs[0].nodes))
            cause = f"only one has the node {min(strays)!r}" if strays else "a label is repeated"
            raise InputError(
                f"Matched networks need the same nodes. {names[0]} has {n:,} and {name} has "
                f"{graph.n:,}, and {cause}. In an edge list, give a node without links one of "
                "weight 0."
            )
        places.append(place)
    return places

"""Building the igraph graph that every network reader returns."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import igraph
import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ...networks.adjacency import matrix_links
from .. import limits


def node_label(text: str) -> str:
    """Return one spelling for labels that look the same: composed accents and plain spaces."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def build_graph(
    names: Sequence[str], sources: Array, targets: Array, weights: Array | None, *, directed: bool
) -> igraph.Graph:
    """Return the graph with an edge from each source to its target, both given by position."""
    graph = igraph.Graph(n=len(names), directed=directed, vertex_attrs={"name": names})
    # Memory views give Python integers one by one, where lists would hold them all at once.
    graph.add_edges(zip(sources.data, targets.data, strict=True))
    if weights is not None:
        graph.es["weight"] = weights.tolist()
    return graph


def from_adjacency(
    matrix: Any, names: Sequence[str] | None = None, *, first: int = 0
) -> igraph.Graph:
    """Return the graph with an edge from row to column for each nonzero entry.

    Nodes without `names` are numbered from `first`. A matrix that is symmetric, to within the
    rounding of its fractions, is undirected.
    """
    _check_square(matrix.shape)
    if isinstance(matrix, np.ndarray):
        limits.VALUES.check(matrix.size)
    sources, targets, weights, directed = matrix_links(matrix)
    names = names or [str(first + node) for node in range(matrix.shape[0])]
    return build_graph(
        names, sources, targets, None if (weights == 1).all() else weights, directed=directed
    )


def _check_square(shape: tuple[int, ...]) -> None:
    """Raise unless `shape` is that of an adjacency matrix within the limit on nodes."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"An adjacency matrix is square, but this one has shape {shape}. Give each node a row "
            "and a column, or save an edge list as text."
        )
    limits.NODES.check(shape[0])

"""Building the igraph graph that every network reader returns."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import igraph
import numpy as np

from ..._errors import InputError
from ..._typing import Array
from .. import limits

_SIX_DIGITS = 1.5e-6  # A unit in the last place, as text is commonly saved and float32 computes.


def node_label(text: str) -> str:
    """Return one spelling for labels that look the same: composed accents and plain spaces."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def build_graph(
    names: Sequence[str], sources: Array, targets: Array, weights: Array | None, *, directed: bool
) -> igraph.Graph:
    """Return the graph with an edge from each source to its target, both given by position."""
    graph = igraph.Graph(n=len(names), directed=directed, vertex_attrs={"name": names})
    graph.add_edges(zip(sources.tolist(), targets.tolist(), strict=True))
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
    import scipy.sparse

    _check_square(matrix.shape)
    precision = float(np.finfo(matrix.dtype).eps) if matrix.dtype.kind == "f" else 0.0
    if not scipy.sparse.issparse(matrix):
        limits.VALUES.check(matrix.size)
        where = np.nonzero(matrix)
        matrix = scipy.sparse.coo_array((matrix[where].astype(float), where), shape=matrix.shape)
    entries = scipy.sparse.coo_array(matrix, dtype=float)
    entries.eliminate_zeros()
    for at in np.flatnonzero(~np.isfinite(entries.data))[:1]:
        raise InputError(
            f"The entry at row {entries.row[at] + 1}, column {entries.col[at] + 1} (counting from "
            "1) is not finite. Write 0 where there is no edge."
        )
    asymmetry = np.abs((entries - entries.T).data).max(initial=0)
    directed = bool(asymmetry > _rounding(entries.data, precision))
    if asymmetry and not directed:
        entries = scipy.sparse.coo_array((entries + entries.T) / 2)
    kept = directed | (entries.row <= entries.col)
    return build_graph(
        names or [str(first + node) for node in range(matrix.shape[0])],
        entries.row[kept],
        entries.col[kept],
        None if (entries.data == 1).all() else entries.data[kept],
        directed=directed,
    )


def _rounding(weights: Array, precision: float) -> float:
    """Return by how much two computations of one weight may differ. Counts are exact."""
    if (weights == np.round(weights)).all():
        return 0.0
    return max(_SIX_DIGITS, 2 * precision) * float(np.abs(weights).max())


def _check_square(shape: tuple[int, ...]) -> None:
    """Raise unless `shape` is that of an adjacency matrix within the limit on nodes."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"An adjacency matrix is square, but this one has shape {shape}. Give each node a row "
            "and a column, or save an edge list as text."
        )
    limits.NODES.check(shape[0])

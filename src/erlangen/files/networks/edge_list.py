"""Reading a list of edges from a grid."""

import re

import igraph
import numpy as np
import pyarrow.compute as pc

from ..columns import Columns
from ..tables.grid import WORD, Grid, matches
from .attributes import is_directed
from .build import build_graph
from .edge_columns import chosen_columns, node_columns, plain_names, weight_column
from .edge_header import find_edges
from .first_edge import check_first_edge
from .nodes import check_nodes, check_width, number_nodes, warn_of_respellings

_NETWORKX_DATA = re.compile(rb"(?m)(?<=[ \t,;])\{('[^{\n]*)?\}(?=[ \t]*\r?$)")
_NETWORKX_WEIGHT = re.compile(rb"'weight': (?:np\.\w+\()?([^,)}]+)")


def flatten_networkx_data(data: bytes) -> bytes:
    """Turn the dictionaries that NetworkX writes after each edge into a column of weights."""
    if b"{" not in data:
        return data
    absent = b"1" if _NETWORKX_WEIGHT.search(data) else b""

    def weight(attributes: re.Match[bytes]) -> bytes:
        found = _NETWORKX_WEIGHT.search(attributes[0])
        return found[1] if found else absent

    return _NETWORKX_DATA.sub(weight, data)


def read_edge_list(
    grid: Grid, header: bool | None, columns: Columns, *, certain: bool, directed: bool
) -> igraph.Graph:
    """Return the graph whose edges are the rows of a grid.

    The caller may be `certain` that they are, and know them to be `directed` if the file is silent.
    """
    check_width(grid)
    start, titles = find_edges(grid, header)
    body, names = grid.body(start), plain_names(titles)
    if columns is None:
        ends = node_columns(body, names, certain=certain)
        weight = weight_column(body, names, ends)
    else:
        ends, weight = chosen_columns(titles or [str(at + 1) for at in range(body.width)], columns)
    check_nodes(body, ends)
    if start and names:
        _check_repeated_header(body, ends, titles)
    weights = None if weight is None else body.numbers([weight])[:, 0]

    directed |= bool(re.match(r"(?i)directed\b", " ".join(grid.comments[:1])))  # As SNAP has it.
    if "type" in names:  # As Gephi has it for each edge.
        arcs = int(matches(body.columns([names.index("type")]), "(?i)directed").sum())
        directed |= is_directed(arcs, len(body) - arcs)
    labels, edges = number_nodes(body.columns(ends))
    if WORD in body.kinds[:, ends]:
        warn_of_respellings(labels)
    if header is None and not names:
        check_first_edge(body, edges)
    return build_graph(labels, edges[:, 0], edges[:, 1], weights, directed=directed)


def _check_repeated_header(body: Grid, ends: list[int], header: list[str]) -> None:
    source, target = (np.asarray(pc.equal(body.columns([end]), header[end])) for end in ends)
    if len(rows := np.flatnonzero(source & target & (body.kinds[:, ends[0]] == WORD))):
        body.refuse(rows[0], ends[0], "repeats the header, as in joined files. Remove the line.")

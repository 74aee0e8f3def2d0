"""Reading a list of edges from a grid."""

import re

import igraph
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..tables.delimited import COMMENT_MARKS
from ..tables.grid import EMPTY, NUMBER, WORD, Grid, matches, to_floats
from .adjacency import WIDEST_PLAIN_EDGE_LIST
from .build import build_graph, node_label
from .edge_header import find_edges, first_ends, named_ends, weight_column

_NETWORKX_DATA = re.compile(rb"(?m)(?<=[ \t,;])\{('[^{\n]*)?\}(?=[ \t]*\r?$)")
_NETWORKX_WEIGHT = re.compile(rb"'weight': (?:np\.\w+\()?([^,)}]+)")
_WHOLE_FLOAT = r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d?"
# Among this many edges between numbered nodes, a single word is a mistake and no node.
_FEWEST_NUMBERED_EDGES = 10
# Where fewer edges than this stand alone, one that comes first is more likely a header.
_RARE = 0.2


def flatten_networkx_data(data: bytes) -> bytes:
    """Turn the dictionaries that NetworkX writes after each edge into a column of weights."""
    if b"{" not in data:
        return data
    absent = b"1" if _NETWORKX_WEIGHT.search(data) else b""

    def weight(attributes: re.Match[bytes]) -> bytes:
        found = _NETWORKX_WEIGHT.search(attributes[0])
        return found[1] if found else absent

    return _NETWORKX_DATA.sub(weight, data)


def read_edge_list(grid: Grid, header: bool | None, *, certain: bool) -> igraph.Graph:
    """Return the graph whose edges are the rows of a grid; `certain` if the caller says so."""
    if grid.width < 2:
        raise InputError(
            "Most lines have a single cell. Write one edge on each line: two nodes separated by a "
            "comma, a tab or a space."
        )
    start, names = find_edges(grid, header)
    body = grid.body(start)
    ends = named_ends(names) or _unnamed_ends(body, names, certain)
    _check_nodes(body, ends)
    if start and names:
        _check_repeated_header(body, ends, grid.row(start - 1))
    weight = weight_column(body, names, ends)
    weights = None if weight is None else body.numbers([weight])[:, 0]

    declared = " ".join(grid.comments[:1]).lower()  # As SNAP and KONECT do in their first line.
    directed = bool(re.match(r"asym\b|directed\b", declared))
    if "type" in names:  # As Gephi does for each edge.
        directed |= bool(matches(body.columns([names.index("type")]), "(?i)directed").any())
    labels, edges = _number_nodes(body.columns(ends), bipartite=bool(re.match(r"bip\b", declared)))
    if header is None and not names:
        _check_first_edge(body, ends, edges)
    return build_graph(labels, edges[:, 0], edges[:, 1], weights, directed=directed)


def _unnamed_ends(body: Grid, names: list[str], certain: bool) -> list[int]:
    """Return the columns of nodes, unless the table is rather a broken matrix or other data."""
    wide = body.width > WIDEST_PLAIN_EDGE_LIST and (body.kinds == WORD).any(0).sum() < 2
    ends = [] if wide and not certain else first_ends(body, names, certain=certain)
    if not ends:
        raise InputError(
            f"With {len(body)} rows and {body.width} columns this is not a square matrix, and no "
            "two columns plainly hold nodes. Complete the matrix, or add a header that names the "
            "'source' and 'target' columns."
        )
    return ends


def _number_nodes(ends: pa.Array, *, bipartite: bool) -> tuple[list[str], Array]:
    """Return the labels in order of first appearance, and the edges as positions among them."""
    if bipartite:  # KONECT numbers each side from 1.
        sides = pa.array(["left", "right"], ends.type).take(np.arange(len(ends)) % 2)
        ends = pc.binary_join_element_wise(sides, ends, pa.scalar(" ", ends.type))
    encoded = ends.dictionary_encode()
    spellings = encoded.dictionary
    limits.NODES.check(len(spellings))
    labels = list(map(node_label, spellings.to_pylist()))
    if matches(spellings, rf"\d+|{_WHOLE_FLOAT}").all():
        # Numbers that passed through floats: 1.0 and 1.000e+00 are node 1.
        floats = np.flatnonzero(matches(spellings, _WHOLE_FLOAT))
        for at, value in zip(floats, to_floats(spellings.take(floats)), strict=True):
            labels[at] = str(value).removesuffix(".0")
    nodes = pa.array(labels, ends.type).dictionary_encode()
    return nodes.dictionary.to_pylist(), np.asarray(nodes.indices)[encoded.indices].reshape(-1, 2)


def _check_nodes(body: Grid, ends: list[int]) -> None:
    """Refuse cells that would become nodes though they are gaps, mistakes or comments."""
    kinds = body.kinds[:, ends]
    bad = kinds == EMPTY
    worded = (kinds == WORD).any(1).sum()
    if worded <= (len(body) >= _FEWEST_NUMBERED_EDGES):
        bad = kinds != NUMBER
    for row, end in np.argwhere(bad)[:1]:
        body.refuse(row, ends[end], "is where a node should be. Correct or remove the line.")

    if body.separator and worded:
        pattern = f"[{''.join(COMMENT_MARKS)}].*"
        marked = matches(body.columns([0]), pattern)
        if marked.any() and not marked.all() and not matches(body.columns([1]), pattern).any():
            body.refuse(
                int(marked.argmax()),
                0,
                "may start a comment or be a node. Put a space after the mark of a comment, or "
                "swap the columns.",
            )


def _check_repeated_header(body: Grid, ends: list[int], header: list[str]) -> None:
    source, target = (np.asarray(pc.equal(body.columns([end]), header[end])) for end in ends)
    for row in np.flatnonzero(source & target & (body.kinds[:, ends[0]] == WORD))[:1]:
        body.refuse(row, ends[0], "repeats the header, as in joined files. Remove the line.")


def _check_first_edge(body: Grid, ends: list[int], edges: Array) -> None:
    """Refuse a first row of words that touches no other edge, when nearly all other rows do."""
    alone = (np.bincount(edges.ravel())[edges] == 1).all(1)
    is_rare = len(alone) > 2 and alone[1:].mean() < _RARE
    if alone[0] and is_rare and (body.kinds[0] == WORD).all():
        body.refuse(
            0,
            ends[0],
            "may begin a header or an edge, as neither node occurs again. Name the columns "
            "'source' and 'target', or set header (--header or --no-header).",
        )

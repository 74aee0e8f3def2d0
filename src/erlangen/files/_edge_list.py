"""Reading a list of edges from a grid, with or without a header."""

import re
import unicodedata

import igraph
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._errors import InputError
from .._typing import Array
from . import _limits
from ._adjacency import WIDEST_PLAIN_EDGE_LIST
from ._columns import INDEX_NAME
from ._delimited import COMMENT_MARKS, commented_names
from ._grid import EMPTY, NUMBER, WORD, Grid, matches, to_floats
from ._network import build_graph

_HEAD_ROWS = 50  # Titles and the header are looked for this far down.

# Column names, in lower case and without punctuation.
_SUFFIX = "(node|vertex)?(id|name|label)?"
_SOURCE = re.compile(f"(node|id)?(source|src|from|origin|sender|start|pre|ego){_SUFFIX}")
_TARGET = re.compile(
    f"(node|id)?(target|tgt|dst|dest|destination|to|receiver|end|post|alter){_SUFFIX}"
)
_WEIGHTS = [r"(edge)?weights?", r"w|value|count|strength|\w*score|freq(uency)?"]
_NO_WEIGHT = re.compile(r".*(time|date|year|type|label|class|layer).*|t|ts|key|(edge)?id")

_NETWORKX_DATA = re.compile(rb"(?m) \{('.*)?\}[ \t]*(?=\r?$)")
_NETWORKX_WEIGHT = re.compile(rb"'weight': (?:np\.\w+\()?([^,)}]+)")


def flatten_networkx_data(data: bytes) -> bytes:
    """Turn the dictionaries that NetworkX writes after each edge into a column of weights."""
    if b" {" not in data:
        return data
    absent = b" 1" if _NETWORKX_WEIGHT.search(data) else b""

    def weight(attributes: re.Match[bytes]) -> bytes:
        found = _NETWORKX_WEIGHT.search(attributes[0])
        return b" " + found[1] if found else absent

    return _NETWORKX_DATA.sub(weight, data)


def names_ends(grid: Grid) -> bool:
    """Tell whether a header at the top names a source and a target column."""
    return any(_named_ends(_plain(grid.row(row))) for row in range(min(len(grid), _HEAD_ROWS)))


def read_edge_list(grid: Grid, header: bool | None, *, certain: bool) -> igraph.Graph:
    """Return the graph whose edges are the rows of a grid."""
    if grid.width < 2:
        raise InputError(
            "Most lines have a single cell. Write one edge on each line: two nodes separated by a "
            "comma, a tab or a space."
        )
    start, names = _find_edges(grid, header)
    body = grid.body(start)
    ends = _named_ends(names)
    if not ends and not certain and grid.width > WIDEST_PLAIN_EDGE_LIST:
        if (body.kinds[:, 1:] == NUMBER).mean() > 0.5 and (body.kinds[:, 1] != WORD).all():
            raise InputError(
                f"With {len(body)} rows and {grid.width} columns this is neither a square matrix "
                "nor plainly an edge list. Complete the matrix, or add a header that names the "
                "'source' and 'target' columns."
            )
    ends = ends or _first_ends(names, grid.width)
    for row, end in np.argwhere(body.kinds[:, ends] == EMPTY)[:1]:
        body.refuse(row, ends[end], "is where a node should be. Complete or remove the line.")
    _check_marked_rows(body)
    weight = _weight_column(body, names, ends)
    weights = None if weight is None else body.numbers([weight])[:, 0]

    declared = " ".join(grid.comments[:1]).lower()  # As SNAP and KONECT do in their first line.
    directed = bool(re.match(r"asym\b|directed\b", declared))
    if "type" in names:  # As Gephi does for each edge.
        directed |= matches(body.columns([names.index("type")]), "(?i)directed").any()
    labels, edges = _number_nodes(body.columns(ends), bipartite=bool(re.match(r"bip\b", declared)))
    if header is None and not names:
        _check_first_edge(body, labels, edges)
    return build_graph(labels, edges[:, 0], edges[:, 1], weights, directed=bool(directed))


def _plain(names: list[str]) -> list[str]:
    return [
        name if INDEX_NAME.fullmatch(name) else re.sub(r"[\W_]", "", name.lower()) for name in names
    ]


def _named_ends(names: list[str]) -> list[int]:
    """Return the columns that are named as source and target, or [] unless both are."""
    found = [
        [at for at, name in enumerate(names) if end.fullmatch(name)] for end in (_SOURCE, _TARGET)
    ]
    return [columns[0] for columns in found] if all(found) else []


def _first_ends(names: list[str], width: int) -> list[int]:
    """Return the first two columns after any that numbers the edges."""
    numbered = (
        width > 2 and names and (INDEX_NAME.fullmatch(names[0]) or names[0] in ("id", "edgeid"))
    )
    return [1, 2] if numbered else [0, 1]


def _find_edges(grid: Grid, header: bool | None) -> tuple[int, list[str]]:
    """Return the first row of edges, and the column names or [].

    A row can be a title or a header only if its words are no nodes: they do not come up again.
    """
    head = [grid.row(row) for row in range(min(len(grid), _HEAD_ROWS))]
    kinds = grid.kinds
    pairs = grid.columns([0, 1])
    seen = pairs.filter(
        pc.is_in(pairs, pairs[: 2 * len(head)].filter(kinds[: len(head), :2].ravel() != NUMBER))
    )
    repeated = {
        each["values"] for each in seen.value_counts().to_pylist() if each["counts"] > 1
    } - {""}
    later = kinds[len(grid) // 2 :] if len(grid) > 2 else kinds[1:]
    numeric = (later == NUMBER).any(0) & (later != WORD).all(0)

    start, names = 0, []
    for row, cells in enumerate(head):
        fits = 2 <= grid.extents[row] <= grid.width
        if header is not False and fits and _named_ends(_plain(cells)):
            start, names = row + 1, cells
            break
        if repeated & set(cells[:2]) or not (kinds[row] == WORD).any():
            break
        if row == start and (not fits or (kinds[row, numeric] == WORD).any()):
            is_header = header is not False and fits and (kinds[row] != NUMBER).all()
            if (
                fits
                and not is_header
                and NUMBER in kinds[row, :2]
                and grid.extents[row] == grid.width
            ):
                continue  # An edge with a bad cell, or with a word among numbered nodes.
            start = row + 1
            if is_header and (grid.extents[row] == grid.width or grid.separator != " "):
                names = cells
    if not names and start < len(head) and (header or (header is None and _is_header(grid, start))):
        start, names = start + 1, head[start]
    if not start and (commented := commented_names(grid)) and _named_ends(_plain(commented)):
        names = commented
    return start, _plain(names)


def _is_header(grid: Grid, row: int) -> bool:
    """Tell whether a row numbers its columns: 0 and 1 above words, or 'gene1' and 'gene2'."""
    cells = grid.row(row)
    if not cells[0] and grid.width > 2 and grid.extents[row] == grid.width:
        return bool(matches(grid.columns([0])[row + 1 :], r"\d+").all())  # An index.
    below = grid.columns([0, 1])[2 * (row + 1) :]
    if cells == [str(column) for column in range(grid.width)]:
        return len(below) > 0 and bool((grid.kinds[row + 1 :, :2] == WORD).all())
    found = re.fullmatch(r"(?i)(\D{2,})(?:1\n\1[2]|a\n\1b)", "\n".join(cells[:2]))
    return bool(found and len(below) and not pc.any(pc.starts_with(below, found[1])).as_py())


def _weight_column(body: Grid, names: list[str], ends: list[int]) -> int | None:
    """Return the column named as the weight, or else a third one that holds numbers."""
    others = [at for at in range(body.width) if at not in ends and body.kinds[:, at].any()]
    for pattern in _WEIGHTS if names else []:
        for at in others:
            if re.fullmatch(pattern, names[at]) and _holds_numbers(
                body, at, pattern is _WEIGHTS[0]
            ):
                return at
    third = max(ends) + 1
    if third not in others or not _holds_numbers(body, third, False):
        return None
    if names and (third != body.width - 1 or _NO_WEIGHT.fullmatch(names[third])):
        return None
    return third


def _holds_numbers(body: Grid, column: int, named: bool) -> bool:
    kinds = body.kinds[:, column]
    return named or np.count_nonzero(kinds == WORD) <= np.count_nonzero(kinds == NUMBER)


def _number_nodes(ends: pa.Array, *, bipartite: bool) -> tuple[list[str], Array]:
    """Return the labels in order of first appearance, and the edges as positions among them."""
    if bipartite:  # KONECT numbers each side from 1.
        sides = pa.array(["left", "right"], ends.type).take(np.arange(len(ends)) % 2)
        ends = pc.binary_join_element_wise(sides, ends, pa.scalar(" ", ends.type))
    encoded = ends.dictionary_encode()
    spellings = encoded.dictionary
    _limits.NODES.check(len(spellings))
    labels = spellings.to_pylist()
    if matches(spellings, r"\d+(\.0+)?|\d\.\d+[eE]\+?\d\d?").all():
        # Whole numbers that passed through floats: 1.0 and 1.000e+00 are node 1.
        floats = np.flatnonzero(~matches(spellings, r"\d+"))
        for at, value in zip(floats, to_floats(spellings.take(floats)), strict=True):
            labels[at] = str(value).removesuffix(".0")
    # An accent may be stored with its letter or apart from it, as macOS does.
    nodes = pa.array(
        [unicodedata.normalize("NFC", label) for label in labels], ends.type
    ).dictionary_encode()
    return nodes.dictionary.to_pylist(), np.asarray(nodes.indices)[encoded.indices].reshape(-1, 2)


def _check_marked_rows(body: Grid) -> None:
    """Refuse rows that start with '#' or '%' unless such labels are plainly in use."""
    pattern = f"[{''.join(COMMENT_MARKS)}].*"
    if not body.separator or not (body.kinds[:, 0] != NUMBER).any():
        return
    marked = matches(body.columns([0]), pattern)
    if marked.any() and not marked.all() and not matches(body.columns([1]), pattern).any():
        body.refuse(
            int(marked.argmax()),
            0,
            "may start a comment or be a node. Put a space after the mark of a comment, or move "
            "the node to the second column.",
        )


def _check_first_edge(body: Grid, labels: list[str], edges: Array) -> None:
    """Refuse a first row of words that, unlike nearly all other rows, touches no other edge."""
    alone = (np.bincount(edges.ravel())[edges] == 1).all(1)
    if (
        alone[0]
        and (body.kinds[0, :2] == WORD).all()
        and np.count_nonzero(alone) == 1 < len(alone) - 1
    ):
        raise InputError(
            f"Line {body.lines[0]} may be a header or an edge: {labels[0]!r} and {labels[1]!r} "
            "occur nowhere else. Start the file with the header 'source' and 'target', or set "
            "header (--header or --no-header)."
        )

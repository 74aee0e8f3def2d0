"""Finding where the edges of a list start, and which columns hold nodes and weights."""

import re
from itertools import combinations, islice

import numpy as np
import pyarrow.compute as pc

from ..columns import INDEX_NAME
from ..tables.delimited import commented_names
from ..tables.grid import NUMBER, WORD, Grid, matches, to_floats

_HEAD_ROWS = 50  # Titles and the header are looked for this far down.
_SHARED_NODES = 0.1  # Two columns with a larger share of labels in common do not have it by chance.

# Column names, in lower case and without punctuation.
_END = "(node|id)?({})(node|vertex)?(id|name|label)?"
_SOURCE = re.compile(_END.format("source|src|from|origin|sender|pre|ego"))
_TARGET = re.compile(_END.format("target|tgt|dst|dest|destination|to|receiver|post|alter"))
_WEIGHT = re.compile(r"(edge)?weights?")
_LIKELY_WEIGHT = re.compile(r"w|value|count|strength|\w*score|freq(uency)?")
_NO_WEIGHT = re.compile(r".*(time|date|year|type|label|class|layer).*|t|ts|key|start|end")
_EDGE_NUMBER = re.compile(f"{INDEX_NAME.pattern}|(edge)?id", re.IGNORECASE)
_TWINS = re.compile(r"(\D{2,})(?:1\n\1[2]|a\n\1b)", re.IGNORECASE)  # 'gene1' and 'gene2'


def has_named_ends(grid: Grid) -> bool:
    """Tell whether a header near the top names a source and a target column."""
    rows = np.flatnonzero((grid.kinds[:_HEAD_ROWS] == WORD).sum(1) > 1)
    return any(named_ends(_plain(grid.row(row))) for row in rows.tolist())


def named_ends(names: list[str]) -> list[int]:
    """Return the columns that are named as source and target, or [] unless both are."""
    found = [
        [column for column, name in enumerate(names) if end.fullmatch(name)]
        for end in (_SOURCE, _TARGET)
    ]
    return [columns[0] for columns in found] if all(found) else []


def first_ends(body: Grid, names: list[str], *, certain: bool) -> list[int]:
    """Return the first two columns that can hold nodes: no edge numbers, nor fractions."""
    numbered = body.width > 2 and bool(names and _EDGE_NUMBER.fullmatch(names[0]))
    columns = (
        column
        for column in range(numbered, body.width)
        if certain or not _holds_fractions(body, column)
    )
    candidates = list(islice(columns, 3))
    if len(candidates) < 3 or all(NUMBER in body.kinds[:, column] for column in candidates):
        return candidates[:2] if len(candidates) > 1 else []
    # In 'a likes b' and '7 a b' the nodes are in the two columns that have labels in common.
    labels = {column: body.columns([column]).unique() for column in candidates}

    def shared(pair: tuple[int, int]) -> float:
        return float(np.mean(pc.is_in(labels[pair[0]], labels[pair[1]])))

    first, *others = combinations(candidates, 2)
    if not shared(first):
        for pair in others:
            (between,) = set(candidates) - set(pair)
            is_plain = NUMBER not in body.kinds[:, pair] or len(labels[between]) == 1
            if is_plain and shared(pair) > _SHARED_NODES:
                return list(pair)
    return list(first)


def _holds_fractions(body: Grid, column: int) -> bool:
    if (body.kinds[:, column] != NUMBER).any():
        return False
    values = to_floats(body.columns([column]))
    return bool((values != np.round(values)).any())


def weight_column(body: Grid, names: list[str], ends: list[int]) -> int | None:
    """Return the column named as the weight, or else the one that can only be the weight."""
    kinds = body.kinds
    others = [column for column in np.flatnonzero(kinds.any(0)).tolist() if column not in ends]
    numeric = [
        column
        for column in others
        if np.count_nonzero(kinds[:, column] == WORD)
        <= np.count_nonzero(kinds[:, column] == NUMBER)
    ]
    if not names:
        return others[0] if others and others[0] in numeric else None
    named = [column for column in others if _WEIGHT.fullmatch(names[column])]
    named += [column for column in numeric if _LIKELY_WEIGHT.fullmatch(names[column])]
    possible = [
        column
        for column in numeric
        if not _NO_WEIGHT.fullmatch(names[column]) and not _EDGE_NUMBER.fullmatch(names[column])
    ]
    return next(iter(named or (possible if len(possible) == 1 else [])), None)


def find_edges(grid: Grid, header: bool | None) -> tuple[int, list[str]]:
    """Return the first row of edges, and the plain column names or [].

    A row is a title or a header only if its words are no nodes, so do not come up again, and if it
    is unlike an edge: too short, too long, or with words where the others have numbers.
    """
    nodes = _recurring_words(grid)
    later = grid.kinds[max(1, len(grid) // 2) :]
    numeric = (later == NUMBER).any(0) & (later != WORD).all(0)

    start, names = 0, []
    for row, kinds in enumerate(grid.kinds[:_HEAD_ROWS]):
        cells, extent = grid.row(row), grid.extents[row]
        fits = 2 <= extent <= grid.width
        if header is not False and fits and named_ends(_plain(cells)):
            return row + 1, _plain(cells)
        if nodes & set(cells[:2]) or WORD not in kinds:
            break
        # A full row with a numbered node is an edge, even if another of its cells is bad.
        is_edge = extent == grid.width and NUMBER in kinds[:2]
        if row == start and not is_edge and (not fits or WORD in kinds[numeric]):
            if header is False and extent == grid.width:
                break
            start = row + 1
            if fits and NUMBER not in kinds and (extent == grid.width or grid.separator != " "):
                names = cells
    if not names and start < len(grid):
        if header or (header is None and _numbers_columns(grid, start)):
            return start + 1, _plain(grid.row(start))
        commented = _plain(commented_names(grid) or [])
        return start, commented if named_ends(commented) else []
    return start, _plain(names)


def _plain(names: list[str]) -> list[str]:
    return [
        name if INDEX_NAME.fullmatch(name) else re.sub(r"[\W_]", "", name.lower()) for name in names
    ]


def _recurring_words(grid: Grid) -> set[str]:
    """Return the words at the top of the first two columns that occur there more than once."""
    pairs = grid.columns([0, 1])
    words = pairs[: 2 * _HEAD_ROWS].filter(grid.kinds[:_HEAD_ROWS, :2].ravel() == WORD)
    counts = pairs.filter(pc.is_in(pairs, words)).value_counts().to_pylist()
    return {each["values"] for each in counts if each["counts"] > 1}


def _numbers_columns(grid: Grid, row: int) -> bool:
    """Tell whether a row is pandas' header of numbers, or a pair such as 'gene1' and 'gene2'."""
    cells, below = grid.row(row), grid.columns([0, 1])[2 * (row + 1) :]
    if not len(below):
        return False
    if not cells[0] and 2 < grid.width == grid.extents[row]:
        return bool(matches(below[::2], r"\d+").all())  # The corner above an index.
    if cells == [str(column) for column in range(grid.width)]:
        return NUMBER not in grid.kinds[row + 1 :, :2]
    twins = _TWINS.fullmatch("\n".join(cells[:2]))
    return bool(twins and not pc.any(pc.starts_with(below, twins[1])).as_py())

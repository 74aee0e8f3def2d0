"""Deciding which columns of an edge list hold the nodes and the weights."""

import re
import warnings
from collections.abc import Sequence
from itertools import combinations, islice
from typing import NoReturn

import numpy as np
import pyarrow.compute as pc

from ..._errors import InputError
from ..columns import FEWEST_COUNTED_ROWS, INDEX_NAME, Column, bookkeeping, find_columns
from ..source import listing
from ..tables.grid import EMPTY, NUMBER, WORD, Grid, to_floats
from .adjacency import WIDEST_PLAIN_EDGE_LIST

# Two columns of nodes have labels in common. Words do not share a tenth by chance. Numbers do, so
# a quarter raises a doubt, and it takes a half to settle it.
_SHARED_WORDS, _DOUBTFUL_SHARE, _SURE_SHARE = 0.1, 0.25, 0.5
_CLEARLY_MORE = 1.5  # The ratio by which one pair of columns must outdo another in that.

# Column names, in lower case and without punctuation.
_END = "(node|id)?({})(node|vertex)?(id|name|label)?"
_SOURCE = re.compile(_END.format("source|src|from|origin|sender|pre|ego"))
_TARGET = re.compile(_END.format("target|tgt|dst|dest|destination|to|receiver|post|alter"))
_WEIGHT = re.compile(r"(edge)?weights?")
_LIKELY_WEIGHT = re.compile(r"w|value|count|strength|\w*score|freq(uency)?")
_NO_WEIGHT = re.compile(
    r".*(time|date|year|type|label|class|layer|[pq]val|padj|fdr).*|key|start|end|[pq]"
)
_EDGE_NUMBER = re.compile(f"{INDEX_NAME.pattern}|(edge)?id", re.IGNORECASE)
_TIME = re.compile(r"ts?|\w*time(stamp|step)?s?|date|day|year|frame|step|seconds?")


def plain_names(names: list[str]) -> list[str]:
    """Return column names in lower case and without punctuation."""
    return [
        name if INDEX_NAME.fullmatch(name) else re.sub(r"[\W_]", "", name.lower()) for name in names
    ]


def named_ends(names: list[str]) -> list[int]:
    """Return the columns that are named as source and target, or [] unless both are."""
    found = [
        [column for column, name in enumerate(names) if end.fullmatch(name)]
        for end in (_SOURCE, _TARGET)
    ]
    return [columns[0] for columns in found] if all(found) else []


def chosen_columns(
    names: list[str], columns: str | Sequence[Column]
) -> tuple[list[int], int | None]:
    """Return the source and target columns that a caller asked for, and any third as the weight."""
    found = find_columns(names, columns)
    if len(found) not in (2, 3):
        raise InputError("Set columns to the source, the target and perhaps the weight.")
    return found[:2], found[2] if len(found) == 3 else None


def node_columns(body: Grid, names: list[str], *, certain: bool) -> list[int]:
    """Return the columns named as source and target, or else the first two that hold nodes."""
    ends = named_ends(names) or _unnamed_ends(body, names, certain)
    if body.separator == " " and not (names and names[-1]):
        _check_split_names(body, ends)
    return ends


def _unnamed_ends(body: Grid, names: list[str], certain: bool) -> list[int]:
    if "suid" in names:
        _refuse("A table from Cytoscape has both nodes in one column; export GraphML instead.")
    weights = {at for at, name in enumerate(names) if _WEIGHT.fullmatch(name)}
    others = {at for at, name in enumerate(names) if _TIME.fullmatch(name)}
    # Two columns without names are the two levels of an index, as pandas stacks a matrix.
    if names and _EDGE_NUMBER.fullmatch(names[0]) and any(names[:2]):
        others.add(0)
    # In 's,t', the 't' is no time, and in 'index,variable,value' the index is no count.
    values = {at for at, name in enumerate(names) if _LIKELY_WEIGHT.fullmatch(name)}
    others = weights | others if body.width - len(weights | values | others) >= 2 else weights
    columns = (
        column
        for column in range(body.width)
        if column not in others and (certain or not _holds_fractions(body, column))
    )
    has_labels = len(body) > 1 and (body.kinds == WORD).any(0).sum() >= 2
    wide = body.width - len(others) > WIDEST_PLAIN_EDGE_LIST and not has_labels
    candidates = [] if wide and not certain else list(islice(columns, 3))
    if len(candidates) < 2:
        _refuse(
            f"With {len(body)} rows and {body.width} columns this is not a square matrix, and no "
            "two columns plainly hold nodes. Complete it if it is a matrix."
        )
    if len(candidates) == 2:
        return candidates
    if all(NUMBER in body.kinds[:, column] for column in candidates):
        is_weight = bool(names and _LIKELY_WEIGHT.fullmatch(names[candidates[2]]))
        return candidates[:2] if is_weight else _numbered_ends(body, *candidates)
    # In 'a likes b' and '7 a b' the nodes are in the two columns that have labels in common.
    first, *pairs = combinations(candidates, 2)
    if not _shared(body, *first):
        for pair in pairs:
            (between,) = set(candidates) - set(pair)
            is_plain = (
                NUMBER not in body.kinds[:, pair] or len(body.columns([between]).unique()) == 1
            )
            if is_plain and _shared(body, *pair) > _SHARED_WORDS:
                return list(pair)
    return list(first)


def _numbered_ends(body: Grid, first: int, second: int, third: int) -> list[int]:
    """Tell 'source target weight' from 'time source target' and 'index source target'."""
    if len(body) < FEWEST_COUNTED_ROWS or (body.kinds[:, [first, second, third]] != NUMBER).any():
        return [first, second]
    leads, seconds, thirds = (to_floats(body.columns([at])) for at in (first, second, third))
    usual, shifted = _shared(body, first, second), _shared(body, second, third)
    if shifted < _DOUBTFUL_SHARE or (
        shifted < _CLEARLY_MORE * usual and not bookkeeping("", leads)
    ):
        return [first, second]
    # A weight drawn from the nodes' own numbers would now and then equal the node beside it.
    never_equal = len(body) >= 2 * len(np.unique(seconds)) and (seconds != thirds).all()
    is_clock = leads[0] < leads[-1] and (np.diff(leads) >= 0).all()
    if not (is_clock and never_equal and shifted >= max(_SURE_SHARE, _CLEARLY_MORE * usual)):
        _refuse(
            f"The nodes may be in columns {first + 1} and {second + 1}, before a weight, or in "
            f"columns {second + 1} and {third + 1}, after a time or an index."
        )
    return [second, third]


def _shared(body: Grid, first: int, second: int) -> float:
    """Return the labels that two columns have in common, as a share of the more varied one's."""
    labels = [body.columns([column]).unique() for column in (first, second)]
    return np.count_nonzero(pc.is_in(*labels)) / max(map(len, labels))


def _check_split_names(body: Grid, ends: list[int]) -> None:
    """Refuse words between spaces that may be further parts of the nodes' names."""
    if WORD not in body.kinds[:, ends]:
        return
    others = [column for column in range(body.width) if column not in ends]
    worded = [column for column in others if WORD in body.kinds[:, column]]
    between = [column for column in others if min(ends) < column < max(ends)]
    if (
        len(worded) > 1
        or any(EMPTY in body.kinds[:, at] or _shared(body, at, ends[0]) for at in worded)
        or any(_shared(body, at, others[-1]) for at in between if at != others[-1])
    ):
        _refuse(
            "Spaces may both separate the cells and stand inside the nodes' names. Put such names "
            "in double quotes, or separate the cells by tabs or commas."
        )


def _refuse(problem: str) -> NoReturn:
    raise InputError(
        f"{problem} To name the nodes' columns, add a header with 'source' and 'target', or set "
        "columns."
    )


def _holds_fractions(body: Grid, column: int) -> bool:
    if (body.kinds[:, column] != NUMBER).any():
        return False
    values = to_floats(body.columns([column]))
    return bool((values != np.round(values)).any())


def _is_leading_weight(body: Grid, column: int) -> bool:
    if not _holds_fractions(body, column):
        return False
    return bool((np.diff(to_floats(body.columns([column]))) < 0).any())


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
        # Whole numbers before the nodes are times or an index, and so are numbers that only rise.
        others = [
            column for column in others if column > ends[0] or _is_leading_weight(body, column)
        ]
        return others[0] if others and others[0] in numeric else None
    named = [column for column in others if _WEIGHT.fullmatch(names[column])]
    named += [column for column in numeric if _LIKELY_WEIGHT.fullmatch(names[column])]
    possible = [
        column
        for column in numeric
        if not any(kind.fullmatch(names[column]) for kind in (_NO_WEIGHT, _TIME, _EDGE_NUMBER))
    ]
    if len(possible) > 1 and not named:
        warnings.warn(
            f"The edges have no weights, as any of {listing(names[at] for at in possible)} could "
            "be meant. To use one, set columns (--columns) to the source, the target and that.",
            stacklevel=2,
        )
        return None
    return next(iter(named or possible), None)

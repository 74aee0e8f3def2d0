"""Checking the cells that name the ends of edges, and numbering the nodes."""

import unicodedata
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..tables.delimited import COMMENT_MARKS
from ..tables.grid import EMPTY, NUMBER, WORD, Grid, matches, to_floats
from .build import node_label
from .first_edge import FEWEST_TELLING_EDGES

_MOST_DIGITS = 9  # of a 32-bit integer
_WHOLE_FLOAT = r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d?"


def check_width(grid: Grid) -> None:
    """Raise unless a row has room for two nodes."""
    if grid.width < 2:
        raise InputError(
            "Most lines have a single cell. Write one edge on each line: two nodes separated by a "
            "comma, a tab or a space."
        )


def number_nodes(ends: pa.Array, *, bipartite: bool = False) -> tuple[list[str], Array]:
    """Return the labels in order of first appearance, and the edges as positions among them."""
    if bipartite:  # KONECT numbers each side from 1.
        sides = pa.array(["left", "right"], ends.type).take(np.arange(len(ends)) % 2)
        ends = pc.binary_join_element_wise(sides, ends, pa.scalar(" ", ends.type))
    encoded = _encode(ends)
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


def _encode(cells: pa.Array) -> pa.DictionaryArray:
    """Do as `dictionary_encode`, for small numbers by a table that fits the cache better."""
    lengths = np.asarray(pc.binary_length(cells))
    if lengths.max() > _MOST_DIGITS or not pc.all(pc.ascii_is_decimal(cells)).as_py():
        return cells.dictionary_encode()
    values = np.asarray(cells.cast(pa.int32()))
    if values.max() > len(values) or (np.asarray(pc.starts_with(cells, "0")) & (lengths > 1)).any():
        return cells.dictionary_encode()
    table = np.full(values.max() + 1, len(values), np.int32)
    np.minimum.at(table, values, np.arange(len(values), dtype=np.int32))
    firsts = np.sort(table[table < len(values)])
    table[values[firsts]] = np.arange(len(firsts))
    return pa.DictionaryArray.from_arrays(table[values], cells.take(firsts), safe=False)


def check_nodes(body: Grid, ends: list[int]) -> None:
    """Refuse cells that would become nodes though they are gaps, mistakes or comments."""
    kinds = body.kinds[:, ends]
    bad = kinds == EMPTY
    worded = (kinds == WORD).any(1).sum()
    # In a long list of numbered nodes, a single word is a mistake and no node.
    if not worded or (worded == 1 and len(body) >= FEWEST_TELLING_EDGES):
        bad = kinds != NUMBER
    if bad.any():
        row, end = np.argwhere(bad)[0]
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


def warn_of_respellings(labels: list[str]) -> None:
    """'Bo' and 'bo' stay two nodes, as the genes of two species must, but may be a slip."""
    spellings: dict[str, str] = {}
    for label in labels:
        first = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold(), label)
        if first != label:
            warnings.warn(
                f"{first!r} and {label!r} are two nodes. If they are one, spell them alike.",
                stacklevel=2,
            )
            return

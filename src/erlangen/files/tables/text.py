"""Reading points from delimited text, at Arrow's speed where the body of the table is regular.

The first lines show the layout. Columns that are plainly coordinates there go straight to floats,
and only the others become cells of a grid. Whatever is irregular, and every fault, is left to the
grid of the whole file, which knows lines and columns.
"""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..cloud import PointCloud
from ..columns import FEWEST_COUNTED_ROWS, LABEL_NAME, Request, select
from .delimited import find_comments, find_marked, read_delimited
from .grid import MALFORMED, MISSING_WORDS, NUMBER, WORD, Grid, classify
from .header import find_data
from .lines import Lines
from .table import annotated, column_reasons, read_table

# The layout is judged on this many lines, or on fewer if they are long.
_HEAD_LINES, _FEWEST_HEAD_LINES, _HEAD_BYTES = 24, 12, 2**15
_NULLS = [spelling for word in MISSING_WORDS for spelling in (word, word.lower(), word.upper())]
_BLOCK_BYTES, _BLOCK_LINES = 2**22, 1000  # Arrow parses at least so much at a time.


def read_text(data: bytes, request: Request, header: bool | None) -> PointCloud:
    """Return the points in UTF-8 text."""
    lines = Lines.of(data)
    with suppress(InputError, pa.ArrowInvalid):
        if (cloud := _read_regular(lines, request, header)) is not None:
            return cloud
    return read_table(read_delimited(lines), request, header)


def _read_regular(lines: Lines, request: Request, header: bool | None) -> PointCloud | None:
    """Return what `read_table` would, or None unless each row of the body is a full line."""
    if (head := _head(lines)) is None:
        return None
    start, names = find_data(head, header)
    if 2 * start > len(head):
        return None
    sample, skipped = head.body(start), tuple(head.lines[:start].tolist())
    reasons = column_reasons(sample, names)
    is_plain = np.array(
        [not (why or LABEL_NAME.fullmatch(name)) for name, why in zip(names, reasons, strict=True)]
    )
    is_plain &= ~np.isin(sample.kinds, (MALFORMED, WORD)).any(0)
    # Among few numbers, a column could yet turn out to count the rows.
    is_plain &= (sample.kinds == NUMBER).sum(0) >= FEWEST_COUNTED_ROWS
    if request.time is not None:
        is_plain[select(names, [None] * len(names), Request(time=request.time)).time] = False
    if not is_plain.any() or (head.separator == " " and not is_plain.all()):
        return None

    is_row, empty = _find_rows(lines, sample)
    numbers = np.flatnonzero(is_row) + 1
    limits.CELLS.check(len(numbers) * sample.width)
    table = _parse(lines.joined(is_row), len(numbers), sample, is_plain)
    if table.num_rows != len(numbers):  # A cell holds a line break.
        return None
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    floats = _floats(table.select(plain.tolist()))
    if np.isinf(floats).any():
        return None
    rest = _grid(table.select(others.tolist()), numbers, sample.separator)
    if len(others):
        for at, reason in zip(others, column_reasons(rest, names, others), strict=True):
            reasons[at] = reason

    selection = select(names, reasons, request)
    within = np.where(is_plain, np.cumsum(is_plain), np.cumsum(~is_plain)) - 1
    used = np.array(selection.used)
    if not np.array_equal(used, plain):
        floats = floats[:, np.where(is_plain[used], within[used], 0)]
        if len(worded := used[~is_plain[used]]):
            floats[:, ~is_plain[used]] = rest.numbers(within[worded], missing=True)
    label, time = (None if at is None else within[at] for at in (selection.label, selection.time))
    cloud = annotated(floats, selection, rest, label, time)
    above = (line for line in head.empty_lines if max(skipped, default=0) < line < numbers[0])
    return replace(cloud, skipped_lines=skipped, empty_rows=(*above, *empty.tolist()))


def _head(lines: Lines) -> Grid | None:
    """Return the grid of the first lines, or None if those are nearly all there are."""
    is_filled = ~find_marked(lines) & (np.diff(lines.offsets) > 1)
    counts = np.flatnonzero(is_filled)[:_HEAD_LINES] + 1
    if len(counts) < _HEAD_LINES:
        return None
    ends = lines.offsets[counts]
    taken = max(_FEWEST_HEAD_LINES, int(np.sum(ends < ends[0] + _HEAD_BYTES)))
    return read_delimited(lines.first(counts[taken - 1]))


def _find_rows(lines: Lines, sample: Grid) -> tuple[Array, Array]:
    """Tell which lines are the rows from `sample` on, and return the numbers of the empty ones."""
    separator = sample.separator
    in_body = np.arange(1, len(lines) + 1) >= sample.lines[0]
    cell = r'[ \t]*(""[ \t]*)?'
    is_blank = in_body & lines.matching(
        f"{cell}({re.escape(separator)}{cell})*", f' \t\n"{separator}'
    )
    is_row = in_body & ~is_blank & ~find_comments(lines, separator, sample.width)
    # Below the last row, only separators show that a row was meant.
    for at in range(np.flatnonzero(is_row)[-1] + 1, len(lines)):
        is_blank[at] &= separator != " " and separator in lines[at]
    return is_row, np.flatnonzero(is_blank) + 1


def _parse(text: pa.Buffer, count: int, sample: Grid, is_plain: Array) -> pa.Table:
    """Parse `count` lines, to floats in the plain columns and text in the others."""
    names = list(map(str, range(sample.width)))
    types = [pa.float64() if plain else pa.large_string() for plain in is_plain]
    has_commas = sample.separator == ";" and pc.any(pc.match_substring(sample.cells, ",")).as_py()
    block = min(max(_BLOCK_BYTES, _BLOCK_LINES * len(text) // count), 2**30)
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, block_size=block, use_threads=len(text) > block),
        csv.ParseOptions(delimiter=sample.separator, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=_NULLS if sample.separator == " " else ["", *_NULLS],
            decimal_point="," if has_commas else ".",
        ),
    )


def _floats(table: pa.Table) -> Array:
    floats, start = np.empty(table.shape), 0
    for batch in table.to_batches():
        floats[start : start + len(batch)] = batch.to_tensor(null_to_nan=True, row_major=False)
        start += len(batch)
    return floats


def _grid(table: pa.Table, lines: Array, separator: str) -> Grid:
    """Return columns of text as a grid."""
    count, width = len(lines), table.num_columns
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    cells = pa.chunked_array(chunks, pa.large_string()).combine_chunks()
    if width > 1:
        cells = cells.take(np.arange(len(cells)).reshape(width, count).T.ravel())
    cells = pc.utf8_trim_whitespace(cells)
    widths = np.broadcast_to(width, count)
    kinds = classify(cells).reshape(count, width)
    return Grid(cells, kinds, lines, widths, widths, 0, separator)

"""Reading points from delimited text, at Arrow's speed where the body of the table is regular.

The first lines show the layout. Columns that are plainly coordinates there go straight to floats,
and only the others become cells of a grid. Whatever is irregular, and every fault, is left to the
grid of the whole file, which knows lines and columns.
"""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..cloud import PointCloud
from ..columns import FEWEST_COUNTED_ROWS, LABEL_NAME, Request, select
from .delimited import COMMENT_MARKS, read_delimited
from .grid import MISSING_WORDS, NUMBER, SPOILT, WORD, Grid, classify
from .header import find_data
from .table import annotated, column_reasons, read_table

# The layout is judged on this many lines, or on fewer if they are long.
_HEAD_LINES, _FEWEST_HEAD_LINES, _HEAD_BYTES = 24, 12, 2**15
_LINE = re.compile(rb"[^\n]*\n")
_NULLS = [spelling for word in MISSING_WORDS for spelling in (word, word.lower(), word.upper())]
_BLOCK_BYTES = 2**22  # What Arrow parses at a time, unless lines are long.


def read_text(data: bytes, request: Request, header: bool | None) -> PointCloud:
    """Return the points in UTF-8 text."""
    with suppress(InputError, pa.ArrowInvalid):
        if (cloud := _read_regular(data, request, header)) is not None:
            return cloud
    return read_table(read_delimited(data), request, header)


def _read_regular(data: bytes, request: Request, header: bool | None) -> PointCloud | None:
    """Return what `read_table` would, or None unless each line of the body is a full row."""
    ends = [
        line.end() for line in islice(_LINE.finditer(data, 0, data.rfind(b"\n") + 1), _HEAD_LINES)
    ]
    count = max(_FEWEST_HEAD_LINES, sum(end < _HEAD_BYTES for end in ends))
    if len(ends) < _HEAD_LINES:
        return None
    lines = data[: ends[count - 1]].splitlines(keepends=True)
    head = read_delimited(b"".join(lines))
    start, names = find_data(head, header)
    sample = head.body(start)
    skipped = tuple(head.lines[:start].tolist())
    if 2 * start > len(head) or max(head.empty_lines, default=0) > max(skipped, default=0):
        return None
    reasons = column_reasons(sample, names)
    is_plain = np.array(
        [not (why or LABEL_NAME.fullmatch(name)) for name, why in zip(names, reasons, strict=True)]
    )
    is_plain &= ~np.isin(sample.kinds, (SPOILT, WORD)).any(0)
    # Among few numbers, a column could yet turn out to count the rows.
    is_plain &= (sample.kinds == NUMBER).sum(0) >= FEWEST_COUNTED_ROWS
    if request.time is not None:
        is_plain[select(names, [None] * len(names), Request(time=request.time)).time] = False
    if not is_plain.any() or (head.separator == " " and not is_plain.all()):
        return None

    offset = sum(map(len, lines[: sample.lines[0] - 1]))
    table = _parse(data, offset, sample, is_plain, line_bytes=len(lines[-1]))
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    floats = _floats(table.select(plain.tolist()))
    if not np.isfinite(floats).all() and (np.isinf(floats).any() or np.isnan(floats).all(1).any()):
        return None
    rest = _grid(table.select(others.tolist()), table.num_rows, sample)
    if len(others):
        # Here a comment or a quoted line break would pass for part of a label.
        if pc.any(
            pc.match_substring_regex(rest.cells, f"^[{''.join(COMMENT_MARKS)}]|[\r\n]")
        ).as_py():
            return None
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
    return replace(annotated(floats, selection, rest, label, time), skipped_lines=skipped)


def _parse(data: bytes, offset: int, sample: Grid, is_plain: Array, line_bytes: int) -> pa.Table:
    """Parse the lines from `offset` on, to floats in the plain columns and text in the others."""
    end = len(data)
    while data[end - 1] in b"\r\n":
        end -= 1
    if len(data) > limits.CELLS.most:  # A cell takes a byte at least.
        limits.CELLS.check(data.count(b"\n", offset) * sample.width)
    names = list(map(str, range(sample.width)))
    types = [pa.float64() if plain else pa.large_string() for plain in is_plain]
    has_commas = sample.separator == ";" and pc.any(pc.match_substring(sample.cells, ",")).as_py()
    block = min(max(_BLOCK_BYTES, 1000 * line_bytes), 2**30)
    # Arrow's threads may let go of the text after the call has returned. Were it Python's memory,
    # that would take the GIL, and abort an interpreter that is exiting.
    text = pa.allocate_buffer(end - offset)
    memoryview(text).cast("B")[:] = memoryview(data)[offset:end]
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


def _grid(table: pa.Table, count: int, sample: Grid) -> Grid:
    """Return columns of text as the grid that continues `sample`."""
    width = table.num_columns
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    cells = pa.chunked_array(chunks, pa.large_string()).combine_chunks()
    if width > 1:
        cells = cells.take(np.arange(len(cells)).reshape(width, count).T.ravel())
    cells = pc.utf8_trim_whitespace(cells)
    widths = np.broadcast_to(width, count)
    lines = sample.lines[0] + np.arange(count)
    kinds = classify(cells).reshape(count, width)
    return Grid(cells, kinds, lines, widths, widths, 0, sample.separator)

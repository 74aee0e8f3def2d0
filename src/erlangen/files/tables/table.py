"""Reading the points, labels and times in a grid."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ..._typing import Array
from ..cloud import PointCloud
from ..columns import (
    BLANK,
    INDEX,
    INDEX_NAME,
    LABEL_NAME,
    TEXT,
    Request,
    Selection,
    bookkeeping,
    select,
)
from ..times import parse_times
from .grid import EMPTY, MALFORMED, MISSING, NUMBER, WORD, Grid, to_floats
from .header import find_data, is_numeric

_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?:?|sum|mean|average")
# These can be names too, so only below a sum or a mean are they known to be statistics.
_STATISTIC = re.compile(r"(?i)s\.?d\.?|st(d|d?ev)|sem?|var(iance)?|median|min|max|count|n|\d+%")


def read_table(grid: Grid, request: Request, header: bool | None) -> PointCloud:
    """Return the points in a grid."""
    start, names = find_data(grid, header)
    body = grid.body(start)
    selection = select(names, column_reasons(body, names), request)
    cloud = annotated(
        body.numbers(selection.used, missing=True), selection, body, selection.label, selection.time
    )
    skipped = tuple(grid.lines[:start].tolist())
    empty = tuple(line for line in grid.empty_lines if line > max(skipped, default=0))
    return replace(cloud, skipped_lines=skipped, empty_rows=empty)


def annotated(
    points: Array, selection: Selection, body: Grid, label: int | None, time: int | None
) -> PointCloud:
    """Return points with the labels and times in the given columns of `body`."""
    labels = times = None
    if label is not None:
        cells = body.columns([label])
        labels = tuple(cells.to_numpy(zero_copy_only=False))
        last = len(labels) - 1
        while last and _STATISTIC.fullmatch(labels[last]):
            last -= 1
        if _SUMMARY.fullmatch(labels[last]) and labels.count(labels[last]) == 1:
            body.refuse(
                last,
                label,
                "marks a summary of the rows above. Remove the line, or rename the point.",
            )
    if time is not None and np.isin(body.kinds[:, time], (EMPTY, MISSING, NUMBER)).all():
        times = body.numbers([time], missing=True)[:, 0]
    elif time is not None:
        known = ~np.isin(body.kinds[:, time], (EMPTY, MISSING))
        times = parse_times(pc.if_else(known, body.columns([time]), None), body.lines)
    return PointCloud(
        points, selection.names, selection.left_out, labels, times=times, rows=body.lines
    )


def column_reasons(
    body: Grid, names: list[str], positions: Array | None = None
) -> list[str | None]:
    """Return for each column why it is no coordinate, or None if it is one.

    If `body` holds only some of the named columns, `positions` says which.
    """
    formatted = (body.kinds == MALFORMED).any(0) & ~(body.kinds == WORD).any(0)
    filled = ((body.kinds != EMPTY) & (body.kinds != MISSING)).any(0)
    numeric = filled & (is_numeric(body.kinds) | formatted)
    # Only a column that has a telling name, or ends as a count of the rows does, is looked into.
    ends_count = body.kinds[-1] == NUMBER
    last = to_floats(body.cells[len(body.cells) - body.width :].filter(ends_count))
    ends_count[ends_count] = np.isin(last, (len(body) - 1, len(body)))
    reasons: list[str | None] = []
    for column, position in enumerate(range(len(names)) if positions is None else positions):
        name, reason = names[position], None
        if not numeric[column]:
            reason = TEXT if filled[column] else BLANK
        elif INDEX_NAME.fullmatch(name) and (name or (position == 0 and any(names))):
            reason = INDEX
        elif ends_count[column] or LABEL_NAME.fullmatch(name):
            kinds = body.kinds[:, column]
            if WORD in kinds:
                reason = TEXT if LABEL_NAME.fullmatch(name) else None
            elif MALFORMED not in kinds:
                cells = pc.if_else(kinds == NUMBER, body.columns([column]), "nan")
                reason = bookkeeping(name, to_floats(cells))
        reasons.append(reason)
    return reasons

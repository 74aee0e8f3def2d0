"""Finding the points in a grid: where the data start, and what the header says."""

from itertools import compress

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ..cloud import PointCloud
from ..columns import (
    BLANK,
    FEWEST_COUNTED_ROWS,
    INDEX,
    INDEX_NAME,
    LABEL_NAME,
    TEXT,
    Columns,
    bookkeeping,
    select,
)
from .delimited import commented_names
from .grid import EMPTY, NUMBER, SPOILT, WORD, Grid, matches, to_floats

_INTEGER = r"[-+]?\d+"
_SUMMARY = r"(?i)(grand |sub)?totals?:?|sum|mean|average"
# A row of whole numbers does not count 0, 1, 2, ... this far by chance.
_SURELY_NUMBERED = 8


def read_table(grid: Grid, columns: Columns, header: bool | None) -> PointCloud:
    """Return the points in a grid."""
    start, names = _find_data(grid, header)
    body = grid.body(start)
    _check_split_numbers(grid, start)
    selection = select(names, _reasons(body, names), columns)
    points = body.numbers(selection.used)
    labels = None
    if selection.label is not None:
        cells = body.columns([selection.label])
        if np.array_equal(np.flatnonzero(matches(cells, _SUMMARY)), [len(body) - 1]):
            body.refuse(
                len(body) - 1,
                selection.label,
                "marks a summary of the rows above. Remove the line, or rename the point.",
            )
        labels = tuple(cells.to_pylist())
    skipped = tuple(grid.lines[:start].tolist())
    return PointCloud(points, selection.names, selection.left_out, labels, skipped)


def _is_numeric(kinds: Array) -> Array:
    """Tell which columns are meant to hold numbers, though some of their cells may be bad."""
    return (kinds != EMPTY).any(0) & ((kinds == WORD).sum(0) <= (kinds == NUMBER).sum(0))


def _reasons(body: Grid, names: list[str]) -> list[str | None]:
    """Return for each column why it is no coordinate, or None if it is one."""
    dressed = (body.kinds == SPOILT).any(0) & ~(body.kinds == WORD).any(0)
    numeric = _is_numeric(body.kinds) | dressed
    filled = (body.kinds != EMPTY).any(0)
    # Only a column that has a telling name, or ends as a count of the rows does, is looked into.
    ends_count = body.kinds[-1] == NUMBER
    last = to_floats(body.cells[-body.width :].filter(ends_count))
    ends_count[ends_count] = np.isin(last, (len(body) - 1, len(body)))
    reasons: list[str | None] = []
    for column, name in enumerate(names):
        reason = None
        if not numeric[column]:
            reason = TEXT if filled[column] else BLANK
        elif INDEX_NAME.fullmatch(name) and (name or (column == 0 and any(names))):
            reason = INDEX
        elif ends_count[column] or LABEL_NAME.fullmatch(name):
            if (body.kinds[:, column] == NUMBER).all():
                reason = bookkeeping(name, to_floats(body.columns([column])))
            elif LABEL_NAME.fullmatch(name) and (body.kinds[:, column] == WORD).any():
                reason = TEXT
        reasons.append(reason)
    return reasons


def _find_data(grid: Grid, header: bool | None) -> tuple[int, list[str]]:
    """Return the first row of data, and the column names with "" where there is none.

    The data start at the first row that has all its numbers, or at damaged rows just above it:
    those must be reported, not passed over as a title.
    """
    later = slice(len(grid) // 2, None)
    numeric = _is_numeric(grid.kinds[later])
    if not numeric.any():
        return (0, [""] * grid.width) if header is False else (1, grid.row(0))
    kinds = grid.kinds[:, numeric]
    numbers, words = (kinds == NUMBER).sum(1), (kinds == WORD).sum(1)
    usual = max(1, np.median(numbers[later]))
    first = int(((numbers >= usual) & (words == 0)).argmax())

    if header is not False:
        above = {row: names for row in range(first) if (names := _names(grid, row, numeric))}
        if above:
            # Of names, groups of names and units, names are the most varied and not in brackets.
            return max(above) + 1, max(
                reversed(above.values()),
                key=lambda names: len({name for name in names if name[:1] not in "(["}),
            )
        if header or _is_numeric_header(grid, first, numeric):
            return first + 1, grid.row(first)

    spans = grid.extents == np.median(grid.extents[later])
    is_prose = (grid.kinds[:, 0] == WORD) | (words >= numbers)
    is_title = np.where(words > 0, (is_prose & ~spans) | (numbers == 0), (kinds == EMPTY).all(1))
    start = int(np.append(is_title[:first], False).argmin())
    return start, commented_names(grid) or [""] * grid.width


def _names(grid: Grid, row: int, numeric: Array) -> list[str]:
    """Return the column names in a row above the first complete one, or [] if it has none."""
    cells, kinds, extent = grid.row(row), grid.kinds[row], grid.extents[row]
    words, numbers = (np.count_nonzero(kinds[numeric] == kind) for kind in (WORD, NUMBER))
    # R and printed data frames have no name, not even an empty one, above the row labels.
    one_short = 1 < extent == grid.width - 1 and numeric[-1] and (kinds[:-1] != EMPTY).all()
    all_names = (kinds[:-1] == WORD).all() or len(_numbering(grid, row)) == extent
    if one_short and all_names and (not numeric[0] or _is_index(grid, row + 1)):
        return ["", *cells[:-1]]
    if grid.separator == " " and extent != grid.width:
        return []
    if words > numbers and 2 * words >= numeric.sum() and extent >= min(2, grid.width):
        return cells
    # Columns may be named by numbers, with a word or a gap above the labels or the index.
    if numbers and extent == grid.width:
        if any(_is_label_name(cell) for cell in np.array(cells)[numeric] if cell):
            return cells
        if len(_numbering(grid, row)) > 1 and (words or not cells[0]):
            return cells
        if not cells[0] and numbers == numeric.sum() - 1 and _is_index(grid, row + 1):
            return cells
    return []


def _is_label_name(cell: str) -> bool:
    return bool(INDEX_NAME.fullmatch(cell) or LABEL_NAME.fullmatch(cell))


def _is_index(grid: Grid, start: int) -> bool:
    """Tell whether the first column holds distinct whole numbers from row `start` on."""
    cells = grid.columns([0])[start:]
    return bool(matches(cells, r"\d+").all()) and len(cells.unique()) == len(cells)


def _numbering(grid: Grid, row: int) -> range:
    """Return the numbers in a row if they count up from 0 or 1, or else an empty range."""
    cells = list(compress(grid.row(row), grid.kinds[row] == NUMBER))
    count = range(1, len(cells) + 1) if cells[:1] == ["1"] else range(len(cells))
    return count if cells == list(map(str, count)) else range(0)


def _is_numeric_header(grid: Grid, row: int, numeric: Array) -> bool:
    """Tell whether a row that would pass for a point holds column names such as 0, 1, 2."""
    cells, below = grid.row(row), grid.kinds[row + 1 :]
    if not len(below):
        return False
    # A corner cell such as 'sample', or none, above a column of other labels.
    for column in np.flatnonzero(~numeric & (below != EMPTY).all(0)).tolist():
        is_corner = _is_label_name(cells[column]) and (cells[column] or column == 0)
        if is_corner and cells[column] not in grid.columns([column])[row + 1 :].to_pylist():
            return True

    count = _numbering(grid, row)
    if not 2 <= len(count) < _SURELY_NUMBERED:
        return len(count) >= _SURELY_NUMBERED
    whole = matches(grid.columns(np.flatnonzero(numeric)), _INTEGER).reshape(len(grid), -1)
    whole = whole[row + 1 :]
    if count.start == 1:
        return len(count) > 2 and len(below) >= FEWEST_COUNTED_ROWS and not whole.any()
    # (0, 1) is a point of the unit circle, but a file that spells it so has other integers too.
    if (len(count) > 2 and not whole.all()) or not whole.any(0).all():
        return True
    raise InputError(
        f"Line {grid.lines[row]} may be a point or the column numbers that pandas writes. Name the "
        "columns in words, or set header (--header or --no-header)."
    )


def _check_split_numbers(grid: Grid, start: int) -> None:
    """Refuse a table like ``x,y`` above ``1,5,2,25``, in which commas play two parts."""
    halved = start and grid.separator == "," and 2 * grid.extents[start - 1] == grid.width > 2
    if halved and matches(grid.body(start).cells, _INTEGER).all():
        raise InputError(
            f"Line {grid.lines[start - 1]} names half as many columns as there are, so commas may "
            "be both separators and decimal marks. Save the table with semicolons."
        )

"""Finding where the points of a table start, and what its header says."""

from itertools import compress

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ..columns import FEWEST_COUNTED_ROWS, INDEX_NAME, LABEL_NAME
from .delimited import commented_names
from .grid import EMPTY, NUMBER, WORD, Grid, matches, to_floats

_INTEGER = r"[-+]?\d+"
# A row of whole numbers does not count 0, 1, 2, ... this far by chance.
_SURELY_NUMBERED = 8
# This many whole numbers rise from left to right by chance once in 720 rows.
_SURELY_SORTED = 6
# A first row is compared with this many others, if it has at least so many numbers.
_COMPARED_ROWS, _FEWEST_IDENTIFIERS = 50, 4
_CURVE_ROWS = 8  # So many rows show whether points follow a curve.


def is_numeric(kinds: Array) -> Array:
    """Tell which columns are meant to hold numbers, though some of their cells may be bad."""
    return (kinds != EMPTY).any(0) & ((kinds == WORD).sum(0) <= (kinds == NUMBER).sum(0))


def find_data(grid: Grid, header: bool | None) -> tuple[int, list[str]]:
    """Return the first row of data, and the column names with "" where there is none.

    The data start at the first row that has all its numbers, or at damaged rows just above it:
    those must be reported, not passed over as a title.
    """
    later = slice(len(grid) // 2, None)
    numeric = is_numeric(grid.kinds[later])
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
            names = max(
                reversed(above.values()),
                key=lambda names: len({name for name in names if name[:1] not in "(["}),
            )
            start = max(above) + 1
            _check_split_numbers(grid, start)
            is_heading = _is_units(grid, start, numeric) or _is_second_level(grid, start, names)
            return start + is_heading, names
        if header or _is_numeric_header(grid, first, numeric):
            return first + 1, grid.row(first)

    spans = grid.extents == np.median(grid.extents[later])
    is_prose = (grid.kinds[:, 0] == WORD) | (words >= numbers)
    is_title = np.where(words > 0, (is_prose & ~spans) | (numbers == 0), (kinds == EMPTY).all(1))
    start = int(np.append(is_title[:first], False).argmin())
    commented = commented_names(grid)
    if header is None and not commented:
        _check_first_point(grid, start, numeric)
    return start, commented or [""] * grid.width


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


def _is_units(grid: Grid, row: int, numeric: Array) -> bool:
    """Tell whether a row below the header holds dashes, as a rule or a row of units does."""
    is_dash = np.array([set(cell) == {"-"} for cell in grid.row(row)])
    kinds = grid.kinds[row]
    is_unit = is_dash | (kinds == EMPTY) | ((kinds == WORD) & numeric)
    return bool(is_dash.any() and is_unit.all())


def _is_second_level(grid: Grid, row: int, names: list[str]) -> bool:
    """Tell whether a row numbers the columns within groups, as 0, 4, 0, 4 below WT, WT, KO, KO.

    The names above it then repeat or have gaps, and it alone has no label.
    """
    has_label = grid.kinds[row:, 0] != EMPTY
    if len(has_label) < 2 or has_label[0] or not has_label[1:].all():
        return False
    is_labelled = not names[0] or (grid.kinds[row + 1 :, 0] == WORD).all()
    return bool(is_labelled and len(set(names[1:]) - {""}) < len(names) - 1)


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
    if not min(2, grid.width) <= len(count) < _SURELY_NUMBERED:
        return len(count) >= _SURELY_NUMBERED
    cells = grid.columns(np.flatnonzero(numeric))[row * numeric.sum() :]
    whole = matches(cells, _INTEGER).reshape(len(below) + 1, -1)[1:]
    if count.start == 1:
        return len(count) > 2 and len(below) >= FEWEST_COUNTED_ROWS and not whole.any()
    is_near = False
    if len(below) >= _CURVE_ROWS and (grid.kinds[row : row + _CURVE_ROWS, numeric] == NUMBER).all():
        steps = np.diff(to_floats(cells[: _CURVE_ROWS * numeric.sum()]).reshape(_CURVE_ROWS, -1).T)
        lengths, bends = (np.linalg.norm(each, axis=0) for each in (steps, np.diff(steps)))
        if lengths[0] and bends[0] / 2 <= bends[1:].max() < lengths.mean():
            return False  # The row begins a smooth curve, as (sin 0, cos 0) does.
        is_near = grid.width == 1 and 0 < lengths[0] <= lengths[1:].max()
    # (0, 1) is a point of the unit circle, but a file that spells it so has other integers too.
    if not is_near and ((len(count) > 2 and not whole.all()) or not whole.any(0).all()):
        return True
    raise InputError(
        f"Line {grid.lines[row]} may be a point or the column numbers that pandas writes. Name the "
        "columns in words, or set header (--header or --no-header)."
    )


def _check_first_point(grid: Grid, row: int, numeric: Array) -> None:
    """Refuse a first row that stands apart from the others as unit numbers or wavelengths do."""
    columns = np.flatnonzero(numeric & (grid.kinds[row] == NUMBER))
    full = row + np.flatnonzero((grid.kinds[row : row + _COMPARED_ROWS, columns] == NUMBER).all(1))
    has_corner = grid.kinds[row, 0] == EMPTY and (grid.kinds[row + 1 :, 0] != EMPTY).all()
    fewest_columns = 2 if has_corner else _FEWEST_IDENTIFIERS
    if len(full) <= FEWEST_COUNTED_ROWS or len(columns) < fewest_columns:
        return
    cells = grid.cells.take((full[:, None] * grid.width + columns).ravel())
    values = to_floats(cells).reshape(len(full), -1)
    first, others = values[0], values[1:]
    if len(np.unique(first)) < len(first):
        return
    is_whole = (first == np.round(first)).all()
    is_sorted = (first[1:] > first[:-1]).all() and not (others[:, 1:] > others[:, :-1]).all(1).any()
    is_long = len(first) >= _SURELY_SORTED * (1 if is_whole else 2)
    is_apart = (others != np.round(others)).mean() > 0.5 or np.mean(first / 2 > others.max(0)) > 0.5
    if (is_sorted and is_long) or (is_whole and is_apart):
        raise InputError(
            f"Line {grid.lines[row]} is unlike the rows below it, and may be a point or a header "
            "of numbers. Name the columns in words, or set header (--header or --no-header)."
        )


def _check_split_numbers(grid: Grid, start: int) -> None:
    """Refuse a table like ``x,y`` above ``1,5,2,25``, in which commas play two parts."""
    halved = grid.separator == "," and 2 * grid.extents[start - 1] == grid.width > 2
    if halved and matches(grid.body(start).cells, _INTEGER).all():
        raise InputError(
            f"Line {grid.lines[start - 1]} names half as many columns as there are, so commas may "
            "be both separators and decimal marks. Save the table with semicolons."
        )

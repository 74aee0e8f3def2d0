"""A rectangle of text cells: what tables, edge lists and adjacency matrices are read from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from .. import limits

# What a cell holds. SPOILT stands where a number should: NaN, n/a, #DIV/0!, 12%, 1,234.5.
EMPTY, NUMBER, SPOILT, WORD = range(4)

NUMBER_PATTERN = (
    "[-+\N{MINUS SIGN}]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+|D[-+][0-9]+)?"
)
_PLACEHOLDER = r"[-+]?(nan|inf|infinity)|n/?a|<na>|null|none|[-?.]+|#(n/a|name\?|[a-z/0]+!)"
_DRESSED_NUMBER = (
    r"[-+(\[{<>~$€£ ]*(\d{1,3}([,.'\pZ]\d{3}){1,2}|\d+)([.,]\d*)?(e[-+]\d+)?\pZ?[-%€)\]};]*"
)
_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"

_BATCH_CELLS = 2**16  # Python strings are large, so few are alive at a time.


def matches(cells: pa.Array, pattern: str) -> Array:
    """Tell which cells match `pattern` from end to end."""
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def to_floats(cells: pa.Array) -> Array:
    """Return the values of cells of kind NUMBER, taking any comma for a decimal mark."""
    try:
        return np.array(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        for spelling, plain in {",": ".", "\N{MINUS SIGN}": "-", "D": "e"}.items():  # D: Fortran
            cells = pc.replace_substring(cells, spelling, plain)
        return np.array(cells.cast(pa.float64()))


@dataclass(frozen=True)
class Grid:
    """The rows of a file that are not empty, cut or padded to the width of its table."""

    cells: pa.Array  # (rows * width,) stripped text, row after row
    kinds: Array  # (rows, width) EMPTY, NUMBER, SPOILT or WORD
    lines: Array  # (rows,) line numbers in the file
    extents: Array  # (rows,) cells up to the last that is filled, before cutting
    margin: int  # empty columns to the left of the table
    separator: str  # "" for a spreadsheet
    comments: tuple[str, ...] = ()  # those above the table

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return self.kinds.shape[1]

    def row(self, index: int) -> list[str]:
        return self.cells.slice(index * self.width, self.width).to_pylist()

    def columns(self, indices: Sequence[int] | Array) -> pa.Array:
        """Return the cells of some columns, row after row."""
        if len(indices) == self.width and np.array_equal(indices, np.arange(self.width)):
            return self.cells
        return self.cells.take((np.arange(len(self))[:, None] * self.width + indices).ravel())

    def body(self, start: int) -> "Grid":
        """Return the rows from `start` on, having checked that none of them was cut."""
        if start >= len(self):
            raise InputError("There is a header but no data below it. Export the table again.")
        for row in start + np.flatnonzero(self.extents[start:] > self.width)[:1]:
            raise InputError(
                f"Line {self.lines[row]} has {self.extents[row]} cells, but the table has "
                f"{self.width} columns. Correct the line, put quotes around text that contains "
                "the separator, or start the line with '# ' to skip it."
            )
        return replace(
            self,
            cells=self.cells.slice(start * self.width),
            kinds=self.kinds[start:],
            lines=self.lines[start:],
            extents=self.extents[start:],
        )

    def refuse(self, row: int, column: int, problem: str) -> NoReturn:
        """Raise an `InputError` that points at a cell."""
        text = self.row(row)[column]
        raise InputError(
            f"At line {self.lines[row]}, column {self.margin + column + 1}, "
            f"{repr(text[:60]) if text else 'an empty cell'} {problem}"
        )

    def numbers(self, columns: Sequence[int] | Array, *, blank: str | None = None) -> Array:
        """Return some columns as finite floats; `blank` stands in for empty cells if given."""

        def refuse_any(bad: Array, problem: str) -> None:
            if bad.any():
                row, column = divmod(int(bad.argmax()), len(columns))
                self.refuse(row, columns[column], problem)

        cells, kinds = self.columns(columns), self.kinds[:, columns].ravel()
        if blank is not None:
            cells = pc.if_else(kinds == EMPTY, blank, cells)
            kinds = np.where(kinds == EMPTY, NUMBER, kinds)
        refuse_any(
            kinds != NUMBER,
            "is not a plain, finite number. Write one such as -1234.5, or remove the line.",
        )
        commas = np.asarray(pc.match_substring(cells, ","))
        if commas.any():
            points = np.asarray(pc.match_substring(cells, "."))
            if points.any():
                refuse_any(
                    min(commas, points, key=np.count_nonzero),
                    "mixes points and commas in the table's numbers. Use one decimal mark "
                    "throughout, and no thousands separator.",
                )
            # Semicolons are used as separators because the comma is the decimal mark.
            if self.separator != ";" and matches(cells.filter(commas), _THOUSANDS).all():
                refuse_any(
                    commas,
                    "may have a decimal comma or a thousands separator. Save the table with "
                    "decimal points and no thousands separator.",
                )
        values = to_floats(cells)
        refuse_any(~np.isfinite(values), "is too large for a float. Rescale the column.")
        return values.reshape(len(self), len(columns))


def typical_width(widths: Array) -> int:
    """Return the commonest width of a row. Later rows count double, since titles come first."""
    later = np.arange(len(widths)) >= len(widths) // 2
    return int(np.bincount(widths, weights=1 + later).argmax())


def build_grid(rows: Iterable[tuple[int, list[str]]], separator: str) -> Grid:
    """Gather rows, each with its line number, into a grid."""
    cells, lines, widths = _gather(rows)
    starts = np.cumsum(widths) - widths
    filled = np.asarray(pc.not_equal(cells, ""))
    if not filled.any():
        raise InputError("There is no data in it. Export the table again.")
    positions = np.arange(1, len(cells) + 1) - np.repeat(starts, widths)
    extents = np.maximum.reduceat(positions * filled, starts)
    margin = int(positions.min(where=filled, initial=len(cells))) - 1
    del positions
    lines, widths, starts, extents = (
        each[extents > 0] for each in (lines, widths, starts, extents)
    )

    # A sheet's rows end at their last value, so only in text does a long row show a mistake.
    width = min(typical_width(widths), extents.max()) if separator else extents.max()
    columns = np.arange(margin, max(width, margin + 1))
    limits.CELLS.check(len(lines) * len(columns))
    if (widths != len(columns)).any() or len(cells) != widths.sum():
        beyond = (columns >= widths[:, None]).ravel()
        cells = cells.take(pa.array((starts[:, None] + columns).ravel(), mask=beyond)).fill_null("")
    kinds = _classify(cells).reshape(len(lines), len(columns))
    return Grid(cells, kinds, lines, extents - margin, margin, separator)


def _gather(rows: Iterable[tuple[int, list[str]]]) -> tuple[pa.Array, Array, Array]:
    """Return all cells in one array, and the line number and width of each row that has any."""
    batches, lines, widths, count = [], [], [], 0
    batch: list[str] = []
    for line, row in rows:
        if row:
            lines.append(line)
            widths.append(len(row))
            batch += row
            if len(batch) >= _BATCH_CELLS:
                count += len(batch)
                limits.CELLS.check(count)
                batches.append(pc.utf8_trim_whitespace(pa.array(batch, pa.large_string())))
                batch = []
    batches.append(pc.utf8_trim_whitespace(pa.array(batch, pa.large_string())))
    return pa.concat_arrays(batches), np.array(lines, int), np.array(widths, int)


def _classify(cells: pa.Array) -> Array:
    kinds = np.full(len(cells), NUMBER, np.int8)
    others = ~matches(cells, NUMBER_PATTERN)
    text = cells.filter(others)
    spoilt = matches(text, f"(?i){_PLACEHOLDER}|{_DRESSED_NUMBER}")
    kinds[others] = np.select([np.asarray(pc.equal(text, "")), spoilt], [EMPTY, SPOILT], WORD)
    return kinds

"""A rectangle of text cells: what tables, edge lists and adjacency matrices are read from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from .. import limits

# What a cell holds. MISSING is NaN or n/a. MALFORMED is a faulty number: #DIV/0!, 12%.
EMPTY, NUMBER, MISSING, MALFORMED, WORD = range(5)

NUMBER_PATTERN = (
    "[-+\N{MINUS SIGN}]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+|D[-+][0-9]+)?"
)
# What NumPy, R, pandas, databases and Excel write for a missing value, in any letter case.
MISSING_WORDS = ("NaN", "-NaN", "NA", "N/A", "#N/A", "<NA>", "NULL", "None")
_PLACEHOLDER = r"[-+]?(inf|infinity)|[-?.]+|#(name\?|[a-z/0]+!)"
_FORMATTED_NUMBER = (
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
    kinds: Array  # (rows, width) EMPTY, NUMBER, MISSING, MALFORMED or WORD
    lines: Array  # (rows,) line numbers in the file
    extents: Array  # (rows,) cells up to the last that is filled, before cutting
    lengths: Array  # (rows,) cells that the line has, empty ones included
    margin: int  # empty columns to the left of the table
    separator: str  # "" for a spreadsheet
    comments: tuple[str, ...] = ()  # those above the table
    empty_lines: tuple[int, ...] = ()  # rows of bare separators, and blank lines between rows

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
        if (is_cut := self.extents[start:] > self.width).any():
            row = start + is_cut.argmax()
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
            lengths=self.lengths[start:],
        )

    def refuse(self, row: int, column: int, problem: str) -> NoReturn:
        """Raise an `InputError` that points at a cell."""
        text = self.row(row)[column]
        raise InputError(
            f"At line {self.lines[row]}, column {self.margin + column + 1}, "
            f"{repr(text[:60]) if text else 'an empty cell'} {problem}"
        )

    def numbers(
        self, columns: Sequence[int] | Array, *, missing: bool = False, blank: str | None = None
    ) -> Array:
        """Return some columns as finite floats.

        With `missing`, an empty cell or a word such as NA gives NaN. Otherwise `blank` stands in
        for empty cells if it is given.
        """

        def refuse_any(bad: Array, problem: str) -> None:
            if bad.any():
                row, column = divmod(int(bad.argmax()), len(columns))
                self.refuse(row, columns[column], problem)

        cells, kinds = self.columns(columns), self.kinds[:, columns].ravel()
        gaps = ((kinds == EMPTY) & (missing or blank is not None)) | ((kinds == MISSING) & missing)
        if gaps.any():
            cells = pc.if_else(gaps, blank or "0", cells)
        cure = "leave the cell empty" if missing else "remove the line"
        refuse_any(
            (kinds != NUMBER) & ~gaps,
            f"is not a plain, finite number. Write one such as -1234.5, or {cure}.",
        )
        if missing and self.separator:
            refuse_any(
                (np.asarray(columns) >= self.lengths[:, None]).ravel(),
                "is on a line with too few cells, so which value is missing is unknown. Give "
                "the line all its cells, with NaN for a missing value.",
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
        if missing:
            values[gaps] = np.nan
        return values.reshape(len(self), len(columns))


def typical_width(widths: Array) -> int:
    """Return the commonest width of a row. Later rows count double, since titles come first."""
    later = np.arange(len(widths)) >= len(widths) // 2
    return int(np.bincount(widths, weights=1 + later).argmax())


class Rows(NamedTuple):
    """Some rows of a file, as they were split."""

    cells: pa.Array  # row after row
    lines: Array  # (rows,) line numbers in the file
    widths: Array  # (rows,) cells in each, and 0 for a blank line


def gather_rows(rows: Iterable[tuple[int, list[str]]]) -> Iterator[Rows]:
    """Turn lists of cells, each with its line number, into batches."""
    cells: list[str] = []
    lines, widths = [], []
    for line, row in rows:
        cells += row
        lines.append(line)
        widths.append(len(row))
        if len(cells) >= _BATCH_CELLS:
            yield Rows(pa.array(cells, pa.large_string()), np.array(lines), np.array(widths))
            cells, lines, widths = [], [], []
    yield Rows(pa.array(cells, pa.large_string()), np.array(lines, int), np.array(widths, int))


def build_grid(batches: Iterable[Rows], separator: str, *, ragged: bool = False) -> Grid:
    """Join rows into a grid.

    It is as wide as the longest row if rows may be `ragged`, and otherwise as a typical one.
    """
    cells, lines, widths = _join(batches)
    blanks, lines, widths = lines[widths == 0], lines[widths > 0], widths[widths > 0]
    starts = np.cumsum(widths) - widths
    filled = np.asarray(pc.not_equal(cells, ""))
    if not filled.any():
        raise InputError("There is no data in it. Export the table again.")
    extents, margin = _extents(filled, starts, widths)
    first, last = lines[extents > 0][[0, -1]]
    empty = set(blanks[(first < blanks) & (blanks < last)].tolist())
    has_separators = (widths > 1) & bool(separator)
    empty.update(lines[(extents == 0) & ((lines < last) | has_separators)].tolist())
    lines, widths, starts, extents = (
        each[extents > 0] for each in (lines, widths, starts, extents)
    )

    width = extents.max() if ragged else min(typical_width(widths), extents.max())
    columns = np.arange(margin, max(width, margin + 1))
    limits.CELLS.check(len(lines) * len(columns))
    if (widths != len(columns)).any() or len(cells) != widths.sum():
        beyond = (columns >= widths[:, None]).ravel()
        cells = cells.take(pa.array((starts[:, None] + columns).ravel(), mask=beyond)).fill_null("")
    kinds = classify(cells).reshape(len(lines), len(columns))
    spans = extents - margin, widths - margin
    return Grid(cells, kinds, lines, *spans, margin, separator, empty_lines=tuple(sorted(empty)))


def _extents(filled: Array, starts: Array, widths: Array) -> tuple[Array, int]:
    """Return each row's cells up to the last that is filled, and the empty columns on the left."""
    if filled.all():
        return widths, 0
    positions = np.arange(1, len(filled) + 1) - np.repeat(starts, widths)
    margin = int(positions.min(where=filled, initial=len(filled))) - 1
    return np.maximum.reduceat(positions * filled, starts), margin


def _join(batches: Iterable[Rows]) -> Rows:
    parts, count = [], 0
    for batch in batches:
        limits.CELLS.check(count := count + len(batch.cells))
        parts.append((pc.utf8_trim_whitespace(batch.cells), batch.lines, batch.widths))
    cells, lines, widths = zip(*parts, strict=True)
    return Rows(pa.concat_arrays(cells), np.concatenate(lines), np.concatenate(widths))


def classify(cells: pa.Array) -> Array:
    """Return the kind of each cell."""
    kinds = np.full(len(cells), NUMBER, np.int8)
    others = ~np.asarray(pc.ascii_is_decimal(cells))
    if others.any():
        others[others] = ~matches(cells.filter(others), NUMBER_PATTERN)
    if others.any():
        text = cells.filter(others)
        tests = {
            EMPTY: np.asarray(pc.equal(text, "")),
            MISSING: matches(text, f"(?i){'|'.join(MISSING_WORDS)}"),
            MALFORMED: matches(text, f"(?i){_PLACEHOLDER}|{_FORMATTED_NUMBER}"),
        }
        kinds[others] = np.select(list(tests.values()), list(tests), WORD)
    return kinds

"""Splitting delimited text into cells: finding the separator and passing over comments."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from .grid import NUMBER_PATTERN, Grid, Rows, build_grid, gather_rows, typical_width
from .lines import Lines

COMMENT_MARKS = ("#", "%")
_MARKS = (*COMMENT_MARKS, "```")  # A code fence comes along when a table is copied from a page.

# In order of preference: a comma is common inside a cell, a tab is not.
_SEPARATORS = ("\t", ";", ",", "|")
# The separator is judged on this many lines, or on fewer if they are long.
_SAMPLE_LINES, _FEWEST_SAMPLE_LINES, _SAMPLE_CHARACTERS = 500, 8, 2**17
_BATCH_BYTES = 2**20  # Split at a time, so that the limit on cells is met before memory is spent.

_PLAIN_COMMENT = re.compile(r"[#%]+(\s|$)|```")
_QUOTED = re.compile(r'(?:"[^"]*")+')
_NUMBER = re.compile(NUMBER_PATTERN)
# Several numbers in one cell, which another separator would take apart.
_RUN = re.compile(rf"(?>{NUMBER_PATTERN})(?:[ \t;|]+(?>{NUMBER_PATTERN}))+")


def read_delimited(lines: Lines, *, ragged: bool = False) -> Grid:
    """Split text into a grid; `ragged` if rows may differ in length."""
    sample = _sample(lines)
    separator = _find_separator(sample)
    width = typical_width(np.array([len(_split(line, separator)) for line in sample] or [0]))
    is_comment = find_comments(lines, separator, width)
    text = pc.if_else(is_comment, "\n", lines.array) if is_comment.any() else lines.array
    if b'"' in lines.data:
        batches = (batch.to_pylist() for _, batch in _batches(text))
        rows = gather_rows(_rows(chain.from_iterable(batches), separator))
    else:
        rows = (_split_unquoted(batch, first, separator) for first, batch in _batches(text))
    grid = build_grid(rows, separator, ragged=ragged)
    empty = tuple(line for line in grid.empty_lines if not is_comment[line - 1])
    above = takewhile(lambda line: line.startswith(_MARKS) or line.isspace(), lines)
    comments = (line.strip("#% \t\n") for line in above if line.startswith(COMMENT_MARKS))
    return replace(grid, comments=tuple(filter(None, comments)), empty_lines=empty)


def find_marked(lines: Lines) -> Array:
    """Tell which lines start as a comment does."""
    return lines.matching(f" *({'|'.join(_MARKS)}).*", " " + "".join(_MARKS))


def find_comments(lines: Lines, separator: str, width: int) -> Array:
    """Tell which lines are comments in a table of a given width.

    '#1,0.5,2' and '#N/A,0.5,2' are rows, so a mark with no space after it starts a comment only on
    a line that does not fit the table.
    """
    found = find_marked(lines)
    for at in np.flatnonzero(found).tolist():
        line = lines[at]
        found[at] = bool(_PLAIN_COMMENT.match(line)) or len(_split(line, separator)) != width
    return found


def commented_names(grid: Grid) -> list[str] | None:
    """Return column names from the last comment above the table, as `numpy.savetxt` writes."""
    names = _split(grid.comments[-1], grid.separator) if grid.comments else []
    fits = len(names) == grid.width and not any(map(_NUMBER.fullmatch, names))
    return names if fits else None


def _batches(text: pa.Array) -> Iterator[tuple[int, pa.Array]]:
    """Yield runs of lines without their indents, each with the number of its first."""
    step = max(1, _BATCH_BYTES * len(text) // text.nbytes)
    for start in range(0, len(text), step):
        yield start + 1, pc.ascii_ltrim(text.slice(start, step), " ")


def _split_unquoted(text: pa.Array, first: int, separator: str) -> Rows:
    """Return what `_rows` gives for lines without quotes, several times as fast."""
    if separator == " ":
        if pc.any(pc.match_substring(text, "#")).as_py():
            text = pc.replace_substring_regex(text, r"[ \t]#[ \t].*", "")
        text = pc.utf8_trim_whitespace(text)
    else:
        text = pc.ascii_rtrim(text, "\n")
    has_cells = np.asarray(pc.binary_length(text)) > 0
    text = text.filter(has_cells)
    cells = (
        pc.ascii_split_whitespace(text) if separator == " " else pc.split_pattern(text, separator)
    )
    widths = np.zeros(len(has_cells), int)
    widths[has_cells] = pc.list_value_length(cells)
    return Rows(cells.flatten(), first + np.arange(len(widths)), widths)


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the cells of each row with the line on which it starts."""
    if separator == " ":
        lines = (line.replace("\t", " ").partition(" # ")[0].strip() for line in lines)
    exhausted = False

    def watched() -> Iterator[str]:
        nonlocal exhausted
        yield from lines
        exhausted = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # Only an open quote reads past the last line; strict=True would also refuse '"a" ,1'.
            if exhausted:
                raise csv.Error("the file ends inside quotes")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} cannot be split into cells ({error}). Look for an unclosed quote."
        ) from error


def _split(line: str, separator: str) -> list[str]:
    """Return the cells of one line, or none if it cannot be split."""
    try:
        return [cell.strip() for _, row in _rows([line], separator) for cell in row]
    except InputError:
        return []


def _sample(lines: Lines) -> list[str]:
    """Return the first lines that are neither blank nor plainly comments."""
    sample, size = [], 0
    for line in lines:
        if line.strip(" \t\n;,|") and not _PLAIN_COMMENT.match(line):
            sample.append(line)
            size += len(line)
            enough = _SAMPLE_LINES if size < _SAMPLE_CHARACTERS else _FEWEST_SAMPLE_LINES
            if len(sample) >= enough:
                break
    return [line for line in sample if not line.startswith(COMMENT_MARKS)] or sample


def _find_separator(sample: list[str]) -> str:
    """Return the separator that gives most rows one width, or else a space.

    `csv.Sniffer` is misled by titles and by decimal commas. Here a separator must split most of
    the later rows, and not leave several numbers in one cell as a comma does in ``1,5 2,5``.
    """
    half = len(sample) // 2
    fitting = [each for each in (*_SEPARATORS, " ") if _fits_quotes(sample[half:], each)]
    agreement = {}
    for separator in (each for each in _SEPARATORS if each in fitting or not fitting):
        rows = [_split(line, separator) if separator in line else [] for line in sample]
        clean = sum(len(row) > 1 and not any(map(_RUN.fullmatch, row)) for row in rows[half:])
        if 2 * clean > len(rows[half:]):
            alike = np.bincount([len(row) for row in rows if len(row) > 1]).max()
            gives_numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in rows[-1]) > 1
            agreement[separator] = alike, gives_numbers
    return max(agreement, key=agreement.__getitem__, default=" ")


def _fits_quotes(lines: list[str], separator: str) -> bool:
    """Tell whether in most lines each quoted text stands alone between separators."""
    quoted = (_QUOTED.sub('"', line) for line in lines if '"' in line)
    cells = (line.split(separator.strip(" ") or None) for line in quoted)
    misfits = sum(any('"' in cell and cell.strip() != '"' for cell in row) for row in cells)
    return 2 * misfits <= len(lines)

"""Reading a sheet of an Excel workbook into a grid."""

import re
import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from .. import limits
from ..source import choose_key, parsing
from .grid import NUMBER_PATTERN, Grid, build_grid, gather_rows

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm"})


def read_sheet(path: Path, key: str | None) -> tuple[str, Grid]:
    """Return the title and cells of the sheet `key`, or of the only one that holds a table."""
    import openpyxl

    with parsing("an Excel workbook"), warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles and extensions.
        with zipfile.ZipFile(file) as archive:
            limits.TEXT_BYTES.check(sum(member.file_size for member in archive.infolist()))
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs record a wrong size, which loses rows.
            used = [
                sheet.title
                for sheet in book.worksheets
                if any(value is not None for row in sheet.values for value in row)
            ]
            tables = [title for title in used if _holds_table(book[title])]
            sheet = book[choose_key(dict.fromkeys(used, ""), tables or used, key)]
            rows = (["" if value is None else str(value) for value in row] for row in sheet.values)
            # A sheet's rows end at their last value, so a long one shows no mistake.
            return sheet.title, build_grid(
                gather_rows(enumerate(rows, 1)), separator="", ragged=True
            )


def _holds_table(sheet: Any) -> bool:
    """Tell a table from a sheet of notes, which has no number and no two cells in one row."""
    rows = ([str(value) for value in row if value is not None] for row in sheet.values)
    return any(len(row) > 1 or re.fullmatch(NUMBER_PATTERN, "".join(row)) for row in rows)

"""Reading a Parquet table, whose columns have names and types."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..cloud import PointCloud
from ..columns import BLANK, CATEGORIES, INDEX, INDEX_NAME, TEXT, Request, bookkeeping, select
from ..source import parsing
from ..times import parse_times
from .grid import Grid, Rows, build_grid

PARQUET_SUFFIXES = frozenset({".parquet", ".pq"})


def read_parquet(path: Path, request: Request) -> PointCloud:
    """Return the points in a Parquet file. A column of lists gives several coordinates."""
    table = _read_table(path)
    with parsing("Parquet"):
        pandas = table.schema.pandas_metadata or {}
        table, index = _with_index(table, pandas.get("index_columns", []))
        # Parquet has no type for categories that are numbers, so pandas notes them.
        categorical = {
            column.get("field_name")
            for column in pandas.get("columns", [])
            if column["pandas_type"] == "categorical"
        }

    def reason(name: str, column: pa.ChunkedArray) -> str | None:
        if column.null_count == len(column):
            return BLANK
        element = getattr(column.type, "value_type", column.type)
        if pa.types.is_dictionary(column.type) or not _is_real(element):
            return TEXT
        if name in index or INDEX_NAME.fullmatch(name):
            return INDEX
        if name in categorical:
            return CATEGORIES
        return bookkeeping(name, _floats(name, column)[:, 0]) if _is_real(column.type) else None

    names = table.column_names
    selection = select(names, list(map(reason, names, table.columns)), request)
    blocks = [_floats(names[at], table.column(at)) for at in selection.used]
    used = tuple(
        name if block.shape[1] == 1 else f"{name}[{at}]"
        for name, block in zip(selection.names, blocks, strict=True)
        for at in range(block.shape[1])
    )
    labels = times = None
    if selection.label is not None:
        cells = table.column(selection.label).to_pylist()
        labels = tuple("" if cell is None else str(cell) for cell in cells)
    if selection.time is not None:
        times = parse_times(table.column(selection.time))
    return PointCloud(np.hstack(blocks), used, selection.left_out, labels, times=times)


def read_cells(path: Path) -> Grid:
    """Return a table as the text that a CSV file of it would hold, with any index first."""
    table = _read_table(path)
    with parsing("a Parquet table of names and numbers"):
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        names = sorted(table.column_names, key=lambda name: name not in index)
        columns = [table[name].cast(pa.large_string()).combine_chunks() for name in names]
    count, width = table.shape
    by_row = np.arange(count * width).reshape(width, count).T.ravel()
    header = ["" if INDEX_NAME.fullmatch(name) else name for name in names]
    cells = [pa.array(header, pa.large_string()), pa.concat_arrays(columns).take(by_row)]
    # The header is line 0, so that errors count the table's own rows.
    rows = Rows(
        pa.concat_arrays(cells).fill_null(""), np.arange(count + 1), np.full(count + 1, width)
    )
    return build_grid([rows], separator="")


def _read_table(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    with parsing("Parquet"), pq.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        chunks = (group.column(at) for group in groups for at in range(group.num_columns))
        limits.VALUES.check(sum(chunk.num_values for chunk in chunks))
        table = file.read()
    if not table.num_rows:
        raise InputError("The table has no rows. Export it again.")
    return table


def _with_index(table: pa.Table, levels: list[Any]) -> tuple[pa.Table, list[str]]:
    """Return the table and its index columns. pandas stores a range as its ends alone."""
    for level in levels:
        if isinstance(level, dict):
            values = range(level["start"], level["stop"], level["step"])
            is_telling = level["name"] is not None or (level["start"], level["step"]) != (0, 1)
            if is_telling and len(values) == table.num_rows:
                name = "index" if level["name"] is None else str(level["name"])
                return table.append_column(name, pa.array(values)), [name]
    return table, levels


def _is_real(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _floats(name: str, column: pa.ChunkedArray) -> Array:
    """Return a column of numbers, or of lists of them, with NaN where one is missing."""
    rows = len(column)
    try:
        if pa.types.is_nested(column.type):
            lengths = np.asarray(pc.list_value_length(column).fill_null(0))
            if row := int((lengths != lengths[0]).argmax()):
                raise InputError(
                    f"In column {name!r}, row {row + 1} has {lengths[row]} values but row 1 has "
                    f"{lengths[0]}. Give every point the same length."
                )
            column = pc.list_flatten(column)
        return np.asarray(column.cast(pa.float64(), safe=False)).reshape(rows, -1)
    except pa.ArrowException as error:
        raise InputError(f"Column {name!r} does not hold numbers. Choose others.") from error

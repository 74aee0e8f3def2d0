"""Reading points from a Parquet table, whose columns have names and types."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..cloud import PointCloud
from ..columns import BLANK, INDEX, INDEX_NAME, TEXT, Columns, bookkeeping, select
from ..source import parsing


def read_parquet(path: Path, columns: Columns) -> PointCloud:
    """Return the points in a Parquet file. A column of lists gives several coordinates."""
    with parsing("Parquet"), pq.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        chunks = (group.column(at) for group in groups for at in range(group.num_columns))
        limits.VALUES.check(sum(chunk.num_values for chunk in chunks))
        table = file.read()
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    if not table.num_rows:
        raise InputError("The table has no rows. Export it again.")

    def reason(name: str, column: pa.ChunkedArray) -> str | None:
        if column.null_count == len(column):
            return BLANK
        if not _is_real(getattr(column.type, "value_type", column.type)) or (
            pa.types.is_dictionary(column.type)
        ):
            return TEXT
        if name in index or INDEX_NAME.fullmatch(name):
            return INDEX
        return bookkeeping(name, _floats(name, column)[:, 0]) if _is_real(column.type) else None

    names = table.column_names
    selection = select(names, list(map(reason, names, table.columns)), columns)
    blocks = [_floats(names[at], table.column(at)) for at in selection.used]
    used = tuple(
        name if block.shape[1] == 1 else f"{name}[{at}]"
        for name, block in zip(selection.names, blocks, strict=True)
        for at in range(block.shape[1])
    )
    cloud = PointCloud(np.hstack(blocks), used, selection.left_out)
    if selection.label is None:
        return cloud
    labels = table.column(selection.label).to_pylist()
    return replace(cloud, labels=tuple("" if label is None else str(label) for label in labels))


def _is_real(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _floats(name: str, column: pa.ChunkedArray) -> Array:
    """Return a column of numbers, or of lists of them, with NaN where one is missing."""
    rows = len(column)
    try:
        if pa.types.is_nested(column.type):
            lengths = np.asarray(pc.list_value_length(column).fill_null(0))
            for row in np.flatnonzero(lengths != lengths[0])[:1]:
                raise InputError(
                    f"In column {name!r}, row {row + 1} has {lengths[row]} values but row 1 has "
                    f"{lengths[0]}. Give every point the same length."
                )
            column = pc.list_flatten(column)
        return np.asarray(column.cast(pa.float64(), safe=False)).reshape(rows, -1)
    except pa.ArrowException as error:
        raise InputError(f"Column {name!r} does not hold numbers. Choose others.") from error

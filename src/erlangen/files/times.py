"""Turning a column of numbers, dates or clock times into the times of points."""

import warnings
from typing import Any

import numpy as np
import pyarrow as pa

from .._errors import InputError
from .._typing import Array

_CLOCK = r"\d+:\d\d:\d\d(\.\d+)?"
_CURE = "Write times as numbers, as 2024-12-31 23:59:59 or as 23:59:59."


def parse_times(column: Any, rows: Array | None = None) -> Array:
    """Return an Arrow or pandas column as floats or ``datetime64``, with NaN or NaT for gaps.

    Dates with a time zone are given in UTC, and durations and clock times in seconds. `rows` are
    the places to name in a message.
    """
    import pandas as pd

    values = column.to_pandas() if isinstance(column, pa.Array | pa.ChunkedArray) else column
    values = pd.Series(np.asarray(values)) if values.dtype == "category" else values
    if values.dtype.kind in "iuf":
        return values.to_numpy(float, na_value=np.nan)
    if values.dtype.kind not in "mM":
        text = values.astype("string").reset_index(drop=True)
        values = _parse_text(text, np.arange(1, len(text) + 1) if rows is None else rows)
    if values.dtype.kind == "m":
        return values.dt.total_seconds().to_numpy()
    if values.dtype.kind == "M":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy()
    return values.to_numpy(float, na_value=np.nan)


def _parse_text(text: Any, rows: Array) -> Any:
    """Read all cells in the notation of the first, which must leave no doubt."""
    import pandas as pd

    known = text.dropna()
    if known.empty or pd.to_numeric(known[:1], errors="coerce").notna().all():
        readings = [pd.to_numeric(text, errors="coerce")]
    elif known[:1].str.fullmatch(_CLOCK).all():
        readings = [pd.to_timedelta(text.where(text.str.fullmatch(_CLOCK)), errors="coerce")]
    else:
        readings = [
            pd.to_datetime(text, format=notation, utc=True, errors="coerce")
            for notation in _date_notations(known.iloc[0])
        ]
    unread = [np.flatnonzero(reading.isna() & text.notna()) for reading in readings]
    whole = [reading for reading, bad in zip(readings, unread, strict=True) if not len(bad)]
    if not whole:
        at = max(bad[0] for bad in unread)
        raise InputError(f"At row {rows[at]}, {text[at][:60]!r} is not read as a time. {_CURE}")
    if len(ambiguous := np.flatnonzero((whole[0] != whole[-1]) & text.notna())):
        at = ambiguous[0]
        raise InputError(
            f"At row {rows[at]}, {text[at]!r} may have the day or the month first, and no other "
            f"date tells which. {_CURE}"
        )
    return whole[0]


def _date_notations(date: str) -> list[str]:
    """Return the formats that a date could have: two, unless the year leads or a word tells."""
    from pandas.tseries.api import guess_datetime_format

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Parsing dates in")  # Both orders are tried below.
        notation = guess_datetime_format(date)
    if notation is None or notation.startswith("%Y-%m-%d"):
        return ["ISO8601"]
    if notation.startswith("%Y") or "%d" not in notation or "%m" not in notation:
        return [notation]
    return [notation, "%d".join(part.replace("%d", "%m") for part in notation.split("%m"))]

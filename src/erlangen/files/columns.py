"""Deciding which columns of a table are coordinates and which one labels the rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .._errors import InputError
from .._typing import Array
from .source import listing

Column: TypeAlias = str | int
Columns: TypeAlias = str | Sequence[Column] | None

TEXT, BLANK, INDEX, _IDENTIFIER, _COUNTER = "text", "empty", "index", "identifiers", "row numbers"
CATEGORIES, _TIME, _UNCHOSEN = "categories", "time", "not chosen"

# What pandas calls an index on writing it, and on reading it back.
INDEX_NAME = re.compile(r"|#|index|unnamed: \d+(\.\d+)?|__index_level_\d+__", re.IGNORECASE)
LABEL_NAME = re.compile(
    r"(.*[ _.])?(id|label|name)s?|class|category|cluster|group|row|sample|subject|target",
    re.IGNORECASE,
)
# Fewer rows than this can count 1, 2, 3 by chance.
FEWEST_COUNTED_ROWS = 10


@dataclass(frozen=True, eq=False)
class Request:
    """The columns that a caller asked for as coordinates and as the time."""

    columns: Columns = None
    time: Column | None = None

    def __bool__(self) -> bool:
        return self.columns is not None or self.time is not None


def bookkeeping(name: str, values: Array) -> str | None:
    """Return why a column of numbers is no coordinate, or None if it is one."""
    rows = np.flatnonzero(~np.isnan(values))
    known = values[rows]
    if LABEL_NAME.fullmatch(name) and (known == np.round(known)).all():
        return _IDENTIFIER
    counts = len(rows) >= FEWEST_COUNTED_ROWS and known[0] - rows[0] in (0, 1)
    return _COUNTER if counts and np.array_equal(np.diff(known), np.diff(rows)) else None


def find_columns(
    names: Sequence[str], columns: str | Sequence[Column], option: str = "columns"
) -> list[int]:
    """Return the positions of the columns that a caller asked for."""

    def find(column: Column) -> list[int]:
        if not isinstance(column, str):
            found = [column % len(names)] if -len(names) <= column < len(names) else []
        elif not (found := exact.get(column) or folded.get(column.strip().casefold(), [])):
            if column.strip().isdecimal() and int(column) > 0:
                return find(int(column) - 1)
            if ends := re.fullmatch(r"(.+):(.+)|(\d+)-(\d+)", column.strip()):
                first, last = (find(end)[0] for end in ends.groups() if end)
                return list(range(first, last + 1))
        if len(found) != 1:
            raise InputError(
                f"There is {'more than one' if found else 'no'} column {column!r}. Set {option} "
                f"(--{option}) by position, or by name from: {listing(names)}."
            )
        return found

    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        folded.setdefault(name.casefold(), []).append(position)
    if isinstance(columns, str):
        columns = [columns] if columns in exact else columns.split(",")
    positions = [position for column in columns for position in find(column)]
    if not positions:
        raise InputError(f"No column was chosen. Choose some of: {listing(names)}.")
    return positions


@dataclass(frozen=True)
class Selection:
    """The part that each column of a table plays."""

    used: list[int]
    names: tuple[str, ...]  # of the used columns
    left_out: dict[str, str]
    label: int | None
    time: int | None


def find_time(names: Sequence[str], time: Column) -> int:
    """Return the position of the column that a caller named as the time."""
    found = find_columns(names, [time], "time")
    if len(found) > 1:
        raise InputError(f"The time {time!r} is a range of columns. Name a single one.")
    return found[0]


def select(header: Sequence[str], reasons: Sequence[str | None], request: Request) -> Selection:
    """Use the columns asked for, or else those against which there is no reason."""
    names = [name or str(position) for position, name in enumerate(header, start=1)]
    known = [name or " " for name in header] if any(header) else names
    if request.columns is None:
        used = [position for position, reason in enumerate(reasons) if reason is None]
    else:
        used = find_columns(known, request.columns)
    time = None if request.time is None else find_time(known, request.time)
    if time is not None:
        used = [position for position in used if position != time]
        reasons = [*reasons[:time], _TIME, *reasons[time + 1 :]]
    repeats = Counter(names)
    others = {
        position: reasons[position] or _UNCHOSEN
        for position in sorted(set(range(len(names))) - set(used))
    }
    left_out = {
        names[at] if repeats[names[at]] == 1 else f"column {at + 1}": reason
        for at, reason in others.items()
    }
    if not used:
        found = listing(f"{name} ({reason})" for name, reason in left_out.items())
        raise InputError(
            f"No column holds coordinates: {found}. Give each coordinate a column of plain "
            "numbers, or set columns (--columns)."
        )
    # Words make the best labels, and those that the header calls labels the best of all.
    preference = [TEXT, _IDENTIFIER, CATEGORIES, INDEX, _COUNTER, _TIME]
    label = min(
        (at for at, reason in others.items() if reason in preference),
        key=lambda at: (preference.index(others[at]), not LABEL_NAME.fullmatch(names[at])),
        default=None,
    )
    return Selection(used, tuple(names[at] for at in used), left_out, label, time)

"""What the commands for point clouds share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import erlangen as er

from . import answers
from .terminal import working

if TYPE_CHECKING:
    from ..files import PointCloud


def read(
    file: Path,
    time: str | None,
    key: str | None,
    columns: str | None,
    header: bool | None,
    transpose: bool,
    bin_width: float | None,
) -> PointCloud:
    """Read points as the options of the same names ask."""
    with working("Reading"):
        return er.read_point_cloud(
            file,
            key=key,
            columns=columns,
            header=header,
            time=time or None,
            transpose=transpose,
            bin_width=bin_width,
        )


def check_extras(coordinates: Path | None, **wanted: bool) -> None:
    """Refuse options that add columns to a table that is not written."""
    for option, given in wanted.items():
        if given and not coordinates:
            raise er.InputError(f"--{option} adds a column to --coordinates, so give that too.")


@contextmanager
def about(file: Path, cloud: PointCloud) -> Iterator[None]:
    """Name the file in a complaint about its points."""
    try:
        yield
    except er.InputError as error:
        hint = f" Note that {cloud.hint}." if cloud.hint else ""
        raise er.InputError(f"{file}: {answers.with_flags(str(error))}{hint}") from error


def account(file: Path, cloud: PointCloud) -> str:
    """Return the line that says what was read."""
    return f"Read {file}: {cloud}."

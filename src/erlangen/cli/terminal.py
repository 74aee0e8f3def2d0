"""What the commands print: answers on standard output, all else on standard error."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from .._text import printable


def say(text: str) -> None:
    """Print part of the answer."""
    typer.echo(printable(text))


def say_json(record: dict[str, Any]) -> None:
    """Print the answer as strict JSON, in which a number that is not finite is null."""
    typer.echo(json.dumps(_strict(record), allow_nan=False))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def warn(text: str) -> None:
    """Print a note or an error."""
    typer.echo(printable(text), err=True)


def is_watched() -> bool:
    """Whether someone sees standard error as it is written."""
    return sys.stderr.isatty()


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show a moving bar and the time taken on a terminal, and erase them afterwards."""
    if not is_watched():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = description, BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        progress.add_task(description, total=None)
        yield

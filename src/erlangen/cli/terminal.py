"""What the commands print: answers on standard output, all else on standard error."""

import errno
import json
import math
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import typer

from .._errors import InputError
from .._progress import reporting
from .._text import printable


def say(text: str) -> None:
    """Print part of the answer."""
    with checked_output():
        typer.echo(printable(text))


def say_json(record: dict[str, Any]) -> None:
    """Print the answer as strict JSON, in which a number that is not finite is null."""
    say(json.dumps(_strict(record), allow_nan=False))


@contextmanager
def checked_output() -> Iterator[None]:
    """Turn a full standard output into an `InputError`. Typer ends quietly on a closed pipe."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise
        # Python would try the unwritten text again as it exits, and complain.
        with suppress(OSError):
            sys.stdout.close()
        raise InputError(
            f"Cannot write to standard output: {error.strerror}. Make room, or send it elsewhere."
        ) from error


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
def working(description: str, *, shown: bool = True) -> Iterator[None]:
    """Show on a terminal that a step goes on, and then its warnings as plain notes."""
    spinner = reporting(description, shown and is_watched())
    with warnings.catch_warnings(record=True) as caught, spinner:
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        warn(f"Warning: {message}")

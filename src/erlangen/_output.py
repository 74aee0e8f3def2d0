"""Writing files so that a reader never sees half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ._errors import InputError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` only when the block succeeds.

    After an exception, Ctrl-C included, `path` is as it was and nothing is left beside it.
    As with `open`, a symbolic link is followed, an existing file keeps its permissions, a new
    one follows the umask, and a pipe or device such as ``/dev/stdout`` is written directly.

    Parameters
    ----------
    path : path-like
        The file to create or replace.

    Yields
    ------
    file : binary file object

    Raises
    ------
    InputError
        If the file cannot be written.
    """
    target = Path(path)
    try:
        with suppress(FileNotFoundError):
            target.stat()  # Reports a loop of links, which `exists` hides.
        if target.exists() and not target.is_file():
            with target.open("wb") as file:
                yield file
        else:
            yield from _replace(target.resolve())
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Name a file in a folder that exists, has room and may be written to."
        ) from error


def _replace(target: Path) -> Iterator[BinaryIO]:
    """Yield a draft beside `target`, then rename it over `target`."""
    if target.exists():
        target.open("ab").close()  # A rename alone would replace a write-protected file.
    draft = target.with_name(f".erlangen-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # There may be no old file, or no permissions on this disk.
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

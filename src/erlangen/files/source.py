"""Getting at a file's bytes, and turning what goes wrong into `InputError`."""

import bz2
import gzip
import importlib
import lzma
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from .._errors import InputError
from . import limits

PathLike: TypeAlias = str | os.PathLike[str]

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_CHUNK_BYTES = 2**24
_MOST_LISTED = 30  # Names in one message: a few lines of a terminal.


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Yield `path`, and put it at the head of any complaint about the file."""
    try:
        Path(path).stat()
        yield Path(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the name and permissions.") from error
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: This is not UTF-8 text. Save it as UTF-8 ('CSV UTF-8' in Excel) or, if it "
            "is a binary file, give it the suffix of a supported format."
        ) from error


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Blame the file for a failure of a library's parser, which can raise almost anything."""
    try:
        yield
    except (InputError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:
        raise InputError(
            f"Cannot be read as {format_name} ({error}). It may be cut short or of another "
            "format: export it again."
        ) from error


def import_extra(package: str) -> ModuleType:
    """Import the library of a format that is an optional part of the installation."""
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise InputError(
            f"Reading it needs {package} ({error}). Run: pip install {package}"
        ) from error


def read_bytes(path: Path) -> bytes:
    """Return the content of a text file, decompressed if its suffix says so."""
    limits.TEXT_BYTES.check(stored := path.stat().st_size)
    suffix = path.suffix.lower()
    chunks, size = [], 0
    with parsing(f"a {suffix} file"), _DECOMPRESSORS.get(suffix, open)(path, "rb") as file:
        while chunk := file.read(max(stored, _CHUNK_BYTES)):
            size += len(chunk)
            limits.TEXT_BYTES.check(size)
            chunks.append(chunk)
    return b"".join(chunks).removeprefix(b"\xef\xbb\xbf")


def listing(names: Iterable[str]) -> str:
    """Join names for a message, leaving off the end of a long list."""
    shown = list(islice(names, _MOST_LISTED + 1))
    if len(shown) > _MOST_LISTED:
        shown[-1] = "..."
    return ", ".join(shown) or "nothing"


def choose_key(contents: dict[str, str], likely: Collection[str], key: str | None) -> str:
    """Return `key`, or else the only `likely` name; `contents` describes all that is there."""
    if key is None and len(likely) == 1:
        return next(iter(likely))
    if key in contents:
        return key
    found = listing(f"{name!r} {description}".strip() for name, description in contents.items())
    if not contents:
        raise InputError("There are no numbers in it. Save a numeric array or table.")
    problem = "There is a choice to make" if key is None else f"There is no {key!r}"
    raise InputError(f"{problem}. Set key (--key) to one of: {found}.")


def refuse_key(key: str | None) -> None:
    """Raise if a key was given for a file that has no named parts."""
    if key is not None:
        raise InputError(f"It has no named arrays or sheets, so leave out the key {key!r}.")

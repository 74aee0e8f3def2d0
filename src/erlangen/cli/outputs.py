"""The files that a command writes: checked before the work starts, and written whole."""

import os
import stat
import sys
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import InputError
from .._output import atomic_write
from .._text import printable
from .terminal import say, say_json, warn, working

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_FIGURE_DPI = 150


class Outputs:
    """The files asked for, by the name of their option.

    Raises
    ------
    InputError
        If one would replace an input or another output, or cannot be written.
    """

    def __init__(self, inputs: Sequence[Path], **paths: Path | None) -> None:
        self.paths = {option: path for option, path in paths.items() if path is not None}
        self.written: dict[str, str] = {}
        taken = dict(_claims(inputs)) if self.paths else {}
        for option, path in self.paths.items():
            _check_name(option, path, inputs)
            identity = _identity(path)
            if identity is not None and identity in taken:
                raise InputError(
                    f"--{option} {path} is the same file as {taken[identity]}. Name another file."
                )
            taken[identity] = f"--{option} {path}"
            _rehearse(path)

    def write(self, option: str, writer: Callable[[Path], None]) -> None:
        """Call `writer` with the option's path, if one was given."""
        if option in self.paths:
            with working(f"Writing --{option}"):
                writer(self.paths[option])
            self.written[option] = str(self.paths[option])

    def write_plot(self, figure: "Callable[[], Figure]") -> None:
        """Draw and write the figure, if it was asked for."""
        self.write("plot", lambda path: _save_figure(figure(), path))

    def write_report(self, page: Callable[[], str]) -> None:
        """Make and write the report, if it was asked for."""
        self.write("report", lambda path: _save_page(page(), path))

    def conclude(self, answer: str | dict[str, Any]) -> None:
        """Print the answer, as a summary or a JSON record, with the files that were written."""
        if isinstance(answer, dict):
            say_json(answer | {"written": self.written})
        else:
            say("\n".join([answer, *(f"Wrote {path}" for path in self.written.values())]))


def public_name(path: Path) -> str:
    """Return a name for a report or a figure, which does not give away the folders above it."""
    return printable(path.resolve().name if path.name in ("", "..") else path.name)


def _save_figure(figure: "Figure", path: Path) -> None:
    with atomic_write(path) as file, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=_FIGURE_DPI)
    if caught:  # Matplotlib repeats itself, for instance for each letter that its font lacks.
        warn(f"{path} may not look right: {caught[0].message}")


def _save_page(page: str, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(page.encode())


def _check_name(option: str, path: Path, inputs: Sequence[Path]) -> None:
    suffix = path.suffix.lower()
    if str(path) == "-":
        raise InputError(f"Standard output carries the answer. Give --{option} a file name.")
    if option == "plot" and suffix not in _FIGURE_SUFFIXES:
        raise InputError(f"--plot {path} must end in one of {', '.join(_FIGURE_SUFFIXES)}.")
    if suffix == ".png" and _identity(path.parent) in {_identity(source) for source in inputs}:
        raise InputError(
            f"--{option} {path} would become one of the input's images. Name another folder."
        )


def _claims(inputs: Sequence[Path]) -> Iterator[tuple[Hashable, str]]:
    """Yield the identity and a description of each file that no output may be."""
    with suppress(OSError):  # Standard output need not be a file.
        yield _identity_of(os.fstat(sys.stdout.fileno())), "standard output"
    for source in inputs:
        yield _identity(source), f"the input {source}"
        with suppress(OSError):  # It is no folder, or one that the reader will complain of.
            entries = list(source.iterdir())
            from ..files.arrays.images import IMAGE_SUFFIXES

            images = (entry for entry in entries if entry.suffix.lower() in IMAGE_SUFFIXES)
            yield from ((_identity(image), f"the input {image}") for image in images)


def _identity(path: Path) -> Hashable:
    """Return a key that all links to a file and all spellings of its path share."""
    real = os.path.realpath(path)
    for spelling in (path, Path(real)):  # They differ for "missing/../a.csv", and for pipes.
        with suppress(OSError):
            return _identity_of(spelling.stat())
    return real.casefold()  # Many file systems ignore case.


def _identity_of(status: os.stat_result) -> Hashable:
    """Return None for a device such as ``/dev/null``, which can be shared."""
    return None if stat.S_ISCHR(status.st_mode) else (status.st_dev, status.st_ino)


class _CalledOff(Exception):
    """Abandons a write."""


def _rehearse(path: Path) -> None:
    """Begin to write a file and call it off, to meet any error now."""
    with suppress(OSError):
        if path.is_fifo():  # Closing a pipe would tell its reader that all has been sent.
            return
    with suppress(_CalledOff), atomic_write(path):
        raise _CalledOff

"""Folders of networks: their files, and the subjects that the files' names tell."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import erlangen as er

# A folder of networks may also hold what earlier runs wrote.
_PICTURES = (".html", ".pdf", ".png", ".svg")


def members(folder: Path) -> list[Path]:
    """Return the network files in a folder, in order."""
    try:
        files = [file for file in sorted(folder.iterdir()) if not file.is_dir()]
    except OSError as error:
        raise er.InputError(f"Cannot read {folder}: {error.strerror}.") from error
    files = [f for f in files if not f.name.startswith(".") and f.suffix.lower() not in _PICTURES]
    if len(files) < 2:
        raise er.InputError(f"{folder} needs at least two network files directly in it.")
    return files


def subjects(*groups: list[Path]) -> list[list[str]]:
    """Return the part of each file's name that sets it apart in its folder."""
    parts = []
    for files in groups:
        names = [file.name for file in files]
        start = _shared_start(names)
        end = _shared_start([name[start:][::-1] for name in names])
        parts.append([name[start : len(name) - end] for name in names])
    for files, own, others in zip(groups, parts, parts[::-1], strict=True):
        for file, subject in zip(files, own, strict=True):
            if subject not in others:
                raise er.InputError(
                    f"{file} has no partner in the other folder. For --paired, name the files "
                    "alike, such as 01_before.csv and 01_after.csv."
                )
    return parts


def _shared_start(names: list[str]) -> int:
    """Return the length of the start that all names share, short of any number that it ends in."""
    return len(os.path.commonprefix(names).rstrip("0123456789"))  # noqa: RUF071 (not paths)


def read_group(read: Callable[[Path], Any], files: list[Path], names: list[str]) -> dict[str, Any]:
    """Return the network in each file, by name."""
    from ..networks.inputs import as_graph

    # Converted one by one, since a hundred dense igraph graphs would take gigabytes.
    return {name: as_graph(read(file), str(file)) for name, file in zip(names, files, strict=True)}

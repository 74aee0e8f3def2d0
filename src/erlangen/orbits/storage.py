"""Saved fits: a NumPy ``.npz`` archive of plain arrays and one JSON record."""

import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from .._errors import InputError
from .._output import atomic_write
from ..groups import CompactGroup, Group, Representation, Symmetry, as_group
from .data.span import Span
from .fit import Fit

FORMAT_VERSION = 1

_FORMAT = "erlangen-fit"
_VALUES = ("verdict", "residual", "explained", "coverage", "score", "rule", "reason")
_ARRAYS = ("inliers", "spectrum", "frame", "base", "preview", "preview_distances")
_DAMAGE = (ValueError, KeyError, TypeError, IndexError, EOFError, zipfile.BadZipFile, zlib.error)


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write a fit to exactly the given path, whole or not at all."""
    record = {name: getattr(fit, name) for name in _VALUES}
    record |= {"format": _FORMAT, "version": FORMAT_VERSION, "scale": fit.span.scale}
    record |= {"requested": fit.requested, "columns": fit.columns}
    record["symmetry"] = fit.symmetry.dim, fit.symmetry.factors
    arrays = {name: getattr(fit, name) for name in _ARRAYS}
    arrays |= {"center": fit.span.center, "axes": fit.span.axes}
    if representation := fit.representation:
        group = representation.group
        record |= {
            "group": str(group),
            "irreps": representation.irreps,
            "fixed": representation.fixed,
        }
        if isinstance(group, CompactGroup):
            record["factors"] = group.factors
            arrays |= {f"part_{i}": part for i, part in enumerate(group.parts)}
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, record=json.dumps(record), **arrays)


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a fit that `Fit.save` wrote. Nothing is unpickled.

    Raises
    ------
    InputError
        If the file is missing, damaged, not a fit, or from a newer release.
    """
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:  # noqa: PTH123
            record = json.loads(str(archive["record"])) if "record" in archive else {}
            if record.get("format") != _FORMAT:
                raise InputError(f"{path} is not a fit saved by Erlangen.")
            if record["version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {record['version']}, and this release reads up "
                    f"to {FORMAT_VERSION}. Upgrade Erlangen."
                )
            return _restore(record, archive)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (*_DAMAGE, AttributeError, MemoryError) as error:
        raise InputError(f"{path} is truncated, damaged or not a saved fit ({error}).") from error


def _restore(record: dict[str, Any], archive: Any) -> Fit:
    representation = None
    if "group" in record:
        irreps = tuple(tuple(i) if isinstance(i, list) else i for i in record["irreps"])
        group: Group
        if "factors" in record:
            parts = tuple(archive[f"part_{i}"] for i in irreps)
            group = CompactGroup(record["group"], tuple(record["factors"]), parts)
        else:
            group = as_group(record["group"])
        representation = Representation(group, irreps, record["fixed"])
    dim, factors = record["symmetry"]
    fit = Fit(
        representation=representation,
        symmetry=Symmetry(dim, tuple(factors)),
        requested=tuple(record["requested"]),
        columns=tuple(record["columns"]),
        span=Span(archive["center"], archive["axes"], record["scale"]),
        **{name: record[name] for name in _VALUES},
        **{name: archive[name] for name in _ARRAYS},
    )
    n, k = fit.span.axes.shape
    shapes = fit.center.shape, fit.frame.shape, fit.base.shape, fit.preview.shape[1:]
    if shapes != ((n,), (k, k), (k,), (k,)) or (representation and representation.dim != k):
        raise ValueError("the shapes of its arrays disagree")
    return fit

"""Saved fits: a NumPy ``.npz`` archive of plain arrays and one JSON record."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from .._errors import InputError
from .._output import atomic_write
from .._typing import Array
from ..groups import CompactGroup, Group, Representation, Symmetry, as_group
from .data.span import Span
from .models.noise import NOISES, Counts, Gaussian
from .models.priors import Motion
from .result import Result

FORMAT_VERSION = 2

Fields = dict[str, Any]

_FORMAT = "erlangen-fit"
_VALUES = (
    *("verdict", "residual", "explained", "coverage", "score", "score_error", "rule", "reason"),
    *("warp", "bent", "order", "n_missing", "temperature", "proposal", "converged"),
)
_TUPLES = ("requested", "columns", "hints", "row_shape")
_ARRAYS = (
    *("inliers", "spectrum", "frame", "base", "preview", "preview_distances"),
    "explained_by_column",
)
_DAMAGE = (ValueError, KeyError, TypeError, IndexError, EOFError, zipfile.BadZipFile, zlib.error)


def write(path: str | os.PathLike[str], fits: Sequence[Result], *, several: bool = False) -> None:
    """Write fits to exactly the given path, whole or not at all."""
    records: list[Fields] = []
    arrays: Fields = {}
    for number, fit in enumerate(fits):
        record, own = _flatten(fit)
        records.append(record)
        arrays |= {f"{number}/{name}": array for name, array in own.items()}
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "several": several, "fits": records}
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, record=json.dumps(header), **arrays)


def _flatten(fit: Result) -> tuple[Fields, dict[str, Array]]:
    span, noise, motion = fit.span, fit.noise_model, fit.motion
    record = {name: getattr(fit, name) for name in _VALUES + _TUPLES}
    record["symmetry"] = fit.symmetry.dim, fit.symmetry.factors
    arrays = {name: getattr(fit, name) for name in _ARRAYS} | asdict(span)
    record["noise"] = noise.name
    arrays |= {name: value for name, value in vars(noise).items() if name != "name"}
    if motion:
        record["motion"] = {"step": motion.step, "unit": motion.unit, "cyclic": motion.cyclic}
        arrays |= {"drift": motion.drift, "variance": motion.variance}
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
    return record, arrays


def read(path: str | os.PathLike[str]) -> tuple[list[Fields], bool]:
    """Return the fields of each fit in a file, and whether they were saved as several."""
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:  # noqa: PTH123
            header = json.loads(str(archive["record"])) if "record" in archive else {}
            if header.get("format") != _FORMAT:
                raise InputError(f"{path} is not a fit saved by Erlangen.")
            if header["version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {header['version']}, and this release reads up "
                    f"to {FORMAT_VERSION}. Upgrade Erlangen."
                )
            if header["version"] == 1:
                return [_restore(*_from_version_1(header, archive))], False
            fits = [
                _restore(record, _entries(archive, f"{number}/"))
                for number, record in enumerate(header["fits"])
            ]
            return fits, header["several"]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (*_DAMAGE, AttributeError, MemoryError) as error:
        raise InputError(f"{path} is truncated, damaged or not a saved fit ({error}).") from error


def _entries(archive: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    return {
        name.removeprefix(prefix): archive[name][()] for name in archive if name.startswith(prefix)
    }


def _from_version_1(record: Fields, archive: Mapping[str, Array]) -> tuple[Fields, Fields]:
    """Add what version 1 left implicit: its noise was isotropic, and as large as the residual."""
    arrays = _entries(archive, "")
    n, scale = len(arrays["center"]), record["scale"]
    deviation = max(record["residual"] / np.sqrt(max(n - 1, 1)), 1e-12 * scale)
    spreads = np.var(arrays["preview"] @ arrays["axes"].T, axis=0)
    explained = spreads / (spreads + (deviation / scale) ** 2) * (record["verdict"] != "none")
    arrays |= {"scale": scale, "deviations": deviation, "explained_by_column": explained}
    added: Fields = {
        "score_error": 0.0,
        "warp": 0.0,
        "order": None,
        "n_missing": 0,
        "temperature": 1.0,
    }
    added |= {"proposal": "", "converged": True, "bent": False, "hints": (), "row_shape": None}
    return record | added | {"noise": "isotropic"}, arrays


def _restore(record: Fields, arrays: Fields) -> Fields:
    fit = {name: record[name] for name in _VALUES} | {name: arrays[name] for name in _ARRAYS}
    fit |= {name: None if record[name] is None else tuple(record[name]) for name in _TUPLES}
    dim, factors = record["symmetry"]
    fit["symmetry"] = Symmetry(dim, tuple(factors))
    fit["span"] = Span(arrays["center"], arrays["axes"], arrays["scale"])
    if record["noise"] not in NOISES:
        raise ValueError("its noise model is unknown")
    fit["noise_model"] = (
        Counts(arrays["dispersions"], float(arrays["shape"]))
        if record["noise"] == "counts"
        else Gaussian(record["noise"], arrays["deviations"])
    )
    if "motion" in record:
        fit["motion"] = Motion(arrays["drift"], arrays["variance"], **record["motion"])
    fit["representation"] = representation = _representation(record, arrays)
    n, k = arrays["axes"].shape
    m = representation.dim if representation else k
    shapes = [arrays[name].shape for name in ("center", "frame", "base")], fit["preview"].shape[1:]
    if shapes != ([(n,), (k, m), (m,)], (k,)):
        raise ValueError("the shapes of its arrays disagree")
    return fit


def _representation(record: Fields, arrays: Fields) -> Representation | None:
    if "group" not in record:
        return None
    irreps = tuple(tuple(i) if isinstance(i, list) else i for i in record["irreps"])
    group: Group
    if "factors" in record:
        parts = tuple(arrays[f"part_{i}"] for i in irreps)
        group = CompactGroup(record["group"], tuple(record["factors"]), parts)
    else:
        group = as_group(record["group"])
    return Representation(group, irreps, record["fixed"])

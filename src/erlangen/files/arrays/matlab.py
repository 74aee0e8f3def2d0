"""Reading a numeric array from a MATLAB file, also from inside structs and cell arrays.

Arrays are named as MATLAB names them: ``data.X``, ``trials(2).X``, ``runs{3}``.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..._errors import InputError
from .. import limits
from ..cloud import PointCloud
from .mat5 import checked_variables
from .stored import Stored, read_chosen

_Found: TypeAlias = Iterator[tuple[str, Stored]]

_HDF5_VERSION = 2  # What `matfile_version` calls files saved with -v7.3.
_NUMERIC_CLASSES = {"double", "single", "logical"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def read_mat(path: Path, key: str | None) -> PointCloud:
    """Return the array called `key`, or the only matrix."""
    import h5py
    import scipy.io

    with path.open("rb") as file:
        version = scipy.io.matlab.matfile_version(file)[0]
    if version == _HDF5_VERSION:
        with h5py.File(path, "r") as file:
            variables = (name for name in file if not name.startswith("#"))
            return _choose(
                (each for name in variables for each in _walk_hdf5(name, file[name])), key
            )

    data = path.read_bytes()
    if version:  # Version 4 holds plain matrices only.
        data = checked_variables(data, key and re.split(r"[./({]", key.lstrip("/"))[0])

    def walk(**options: Any) -> _Found:
        with warnings.catch_warnings():
            # SciPy calls every object, such as a string or a date, 'None'.
            warnings.filterwarnings("ignore", 'Duplicate variable name "None"')
            variables = scipy.io.loadmat(io.BytesIO(data), spmatrix=False, **options)
        for name, value in variables.items():
            if not name.startswith("__"):  # The header, and the workspace that objects live in.
                yield from _walk(name, value)

    cloud = _choose(walk(), key)
    if cloud.points.dtype.kind in "iu":
        # MATLAB stores whole doubles as small integers. Asking SciPy at once for the declared
        # types would make it discard imaginary parts.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
            return _choose(walk(mat_dtype=True), cloud.key)
    return cloud


def _choose(found: _Found, key: str | None) -> PointCloud:
    contents = dict(found)
    if not contents:
        raise InputError(
            "It holds no array of numbers; text, tables and other objects are not read. Save a "
            "numeric matrix, as table2array gives one."
        )
    # HDF5 paths, as in 'data/X', name the same fields.
    return read_chosen(contents, key and key.lstrip("/").replace("/", "."))


def _walk(name: str, value: Any) -> _Found:
    """Yield the numeric arrays in a variable that SciPy has loaded."""
    import scipy.sparse

    if scipy.sparse.issparse(value):
        yield name, Stored(value.shape, lambda: value, sparse=True)
    elif type(value) is not np.ndarray or not value.size:  # Objects and functions are subclasses.
        return
    elif value.dtype.names:
        for number, record in enumerate(value.ravel("F"), start=1):
            owner = name if value.size == 1 else f"{name}({number})"
            for field in value.dtype.names:
                yield from _walk(f"{owner}.{field}", record[field])
    elif value.dtype.hasobject:
        for number, cell in enumerate(value.ravel("F"), start=1):
            yield from _walk(f"{name}{{{number}}}", cell)
    elif value.dtype.kind in "biufc":
        yield name, Stored(value.shape, lambda: value)


def _walk_hdf5(name: str, item: Any) -> _Found:
    """Yield the numeric arrays in a variable of a v7.3 file, whose axes HDF5 sees in reverse."""
    import h5py

    kind = _class_of(item)
    if item.attrs.get("MATLAB_empty"):
        return
    if "MATLAB_sparse" in item.attrs:
        shape = int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1
        yield name, Stored(shape, partial(_load_sparse, item, shape), sparse=True)
    elif isinstance(item, h5py.Group):
        for field, member in item.items() if kind in ("struct", None) else ():
            if _class_of(member) is None and getattr(member, "dtype", None) == h5py.ref_dtype:
                yield from _follow(member, lambda at, field=field: f"{name}({at}).{field}")
            else:
                yield from _walk_hdf5(f"{name}.{field}", member)
    elif kind == "cell":
        yield from _follow(item, lambda at: f"{name}{{{at}}}")
    elif kind is None or kind in _NUMERIC_CLASSES:
        yield name, Stored(item.shape[::-1], lambda: _values(item).T)


def _class_of(item: Any) -> str | None:
    kind = item.attrs.get("MATLAB_class")
    return kind.decode() if isinstance(kind, bytes) else kind


def _follow(references: Any, name: Callable[..., str]) -> _Found:
    limits.CELLS.check(references.size)
    for number, reference in enumerate(references[()].ravel(), start=1):
        yield from _walk_hdf5(name(number), references.file[reference])


def _values(dataset: Any) -> np.ndarray:
    values = dataset[()]
    if values.dtype.names == ("real", "imag"):
        return values["real"] + 1j * values["imag"]
    return values.astype(bool) if _class_of(dataset) == "logical" else values


def _load_sparse(group: Any, shape: tuple[int, int]) -> Any:
    import scipy.sparse

    if "data" not in group:  # A matrix of zeros.
        return scipy.sparse.csc_array(shape)
    limits.VALUES.check(max(part.size for part in group.values()))
    rows, starts = (group[part][()].astype(np.int64) for part in ("ir", "jc"))
    return scipy.sparse.csc_array((_values(group["data"]), rows, starts), shape=shape)

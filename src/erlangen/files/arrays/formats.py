"""Reading one array from a NumPy, MATLAB or HDF5 file, without unpickling anything."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..._errors import InputError
from .. import limits
from ..source import choose_key, parsing, refuse_key

_REAL_KINDS = "biuf"
_MATLAB_NON_NUMBERS = {"cell", "char", "function", "object", "opaque", "struct", "unknown"}
_MATLAB_HDF5_VERSION = 2  # What `matfile_version` calls files saved with -v7.3.


def read_array(path: Path, key: str | None) -> Any:
    """Return the real array called `key`, or the only matrix. It is sparse if stored so."""
    format_name, reader = _READERS[path.suffix.lower()]
    with parsing(format_name):
        array = reader(path, key)
    _check_type(array.dtype)
    return array


def _check_type(dtype: np.dtype) -> None:
    if dtype.kind not in _REAL_KINDS:
        content = "Python objects, which are never unpickled" if dtype.hasobject else dtype
        raise InputError(
            f"The array holds {content}. Save a plain array of real numbers; complex numbers "
            "take two columns each."
        )


def _choose(shapes: dict[str, tuple[int, ...]], key: str | None) -> str:
    """Choose an array by name. Scalars and vectors beside a single matrix leave no doubt."""
    matrices = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) > 1]
    return choose_key({name: str(shape) for name, shape in shapes.items()}, matrices or shapes, key)


def _npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    npy = np.lib.format
    read = (
        npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    )
    shape, _, dtype = read(file)
    return shape, dtype


def _read_npy(path: Path, key: str | None) -> Any:
    refuse_key(key)
    with path.open("rb") as file:
        _check_type(_npy_header(file)[1])
    return np.load(path, mmap_mode="r", allow_pickle=False)


def _read_npz(path: Path, key: str | None) -> Any:
    headers = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as file:
                    headers[member.removesuffix(".npy")] = _npy_header(file)
    if {"format", "shape", "data"} <= headers.keys():
        import scipy.sparse

        refuse_key(key)
        limits.VALUES.check(max(math.prod(shape) for shape, _ in headers.values()))
        return _checked_sparse(scipy.sparse.load_npz(path))
    shapes = {name: shape for name, (shape, _) in headers.items()}
    name = _choose(shapes, key)
    _check_type(headers[name][1])
    limits.VALUES.check(math.prod(shapes[name]))
    with np.load(path, allow_pickle=False) as arrays:
        return arrays[name]


def _checked_sparse(matrix: Any) -> Any:
    """Check the indices of a compressed matrix, which SciPy otherwise takes on trust."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _read_mat(path: Path, key: str | None) -> Any:
    import scipy.io

    with path.open("rb") as file:
        if scipy.io.matlab.matfile_version(file)[0] == _MATLAB_HDF5_VERSION:
            return _read_hdf5(path, key, matlab=True)
        variables = [each for each in scipy.io.whosmat(file) if each[2] not in _MATLAB_NON_NUMBERS]
        shapes = {name: shape for name, shape, _ in variables}
        name = _choose(shapes, key)
        if (name, shapes[name], "sparse") not in variables:
            limits.VALUES.check(math.prod(shapes[name]))
        return _checked_sparse(scipy.io.loadmat(file, variable_names=[name], spmatrix=False)[name])


def _read_hdf5(path: Path, key: str | None, *, matlab: bool = False) -> Any:
    import h5py

    shapes = {}
    # MATLAB stores columns first, so HDF5 sees its axes in reverse.
    axes = slice(None, None, -1 if matlab else 1)

    def visit(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape and not name.startswith("#refs#"):
            shapes[name] = item.shape[axes]

    with h5py.File(path, "r") as file:
        file.visititems(visit)
        dataset = file[_choose(shapes, key and key.lstrip("/"))]
        _check_type(dataset.dtype)
        limits.VALUES.check(math.prod(dataset.shape))
        return dataset[()].T if matlab else dataset[()]


_READERS = {
    ".npy": ("a NumPy array", _read_npy),
    ".npz": ("a NumPy archive", _read_npz),
    ".mat": ("a MATLAB file", _read_mat),
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".nwb"), ("an HDF5 file", _read_hdf5)),
}
ARRAY_SUFFIXES = frozenset(_READERS)

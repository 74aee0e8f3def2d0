"""Reading one array from a NumPy, MATLAB or HDF5 file, without unpickling anything."""

import math
import zipfile
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from .. import limits
from ..cloud import PointCloud
from ..source import parsing, refuse_key
from .hdf5 import read_hdf5
from .matlab import read_mat
from .stored import Stored, check_type, checked, read_chosen


def read_array(path: Path, key: str | None) -> PointCloud:
    """Return the real array called `key`, or the only matrix, in the shape that it is stored in."""
    format_name, reader = _READERS[path.suffix.lower()]
    with parsing(format_name):
        return reader(path, key)


def _npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    npy = np.lib.format
    read = (
        npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    )
    shape, _, dtype = read(file)
    return shape, dtype


def _read_npy(path: Path, key: str | None) -> PointCloud:
    refuse_key(key)
    with path.open("rb") as file:
        check_type(_npy_header(file)[1])
    return PointCloud(np.load(path, mmap_mode="r", allow_pickle=False))


def _read_npz(path: Path, key: str | None) -> PointCloud:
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
        return PointCloud(checked(scipy.sparse.load_npz(path)))

    def load(name: str) -> np.ndarray:
        check_type(headers[name][1])
        with np.load(path, allow_pickle=False) as arrays:
            return arrays[name]

    contents = {name: Stored(shape, partial(load, name)) for name, (shape, _) in headers.items()}
    return read_chosen(contents, key)


_READERS = {
    ".npy": ("a NumPy array", _read_npy),
    ".npz": ("a NumPy archive", _read_npz),
    ".mat": ("a MATLAB file", read_mat),
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".h5ad", ".nwb"), ("an HDF5 file", read_hdf5)),
}
ARRAY_SUFFIXES = frozenset(_READERS)

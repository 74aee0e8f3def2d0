"""Reading cells from AnnData, with the names of the cells and the genes."""

import warnings
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from ..cloud import PointCloud
from ..columns import Column, find_time
from ..source import import_extra, parsing
from .hdf5 import read_hdf5
from .stored import Stored, read_chosen


def read_h5ad(path: Path, key: str | None, time: Column | None) -> PointCloud:
    """Return the matrix called `key` in an ``.h5ad`` file, by default ``X``."""
    import h5py

    with parsing("AnnData"):
        with h5py.File(path, "r") as file:
            is_annotated = "obs" in file or "var" in file
        if not is_annotated and time is None:
            return read_hdf5(path, key or "X")
        anndata = import_extra("anndata")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* names are not unique")  # They need not be.
            data = anndata.read_h5ad(path, backed="r")
        with closing(data.file):
            return from_anndata(data, key, time)


def from_anndata(data: Any, key: str | None, time: Column | None) -> PointCloud:
    """Return ``X``, or a matrix such as ``layers/counts``, ``raw/X`` or ``obsm/X_pca``."""
    matrices = {f"layers/{name}": (layer, data.var_names) for name, layer in data.layers.items()}
    if not data.isbacked or "X" in data.file:
        matrices = {"X": (data.X, data.var_names)} | matrices
    if data.raw is not None:
        matrices["raw/X"] = data.raw.X, data.raw.var_names
    for name, matrix in data.obsm.items():
        matrices[f"obsm/{name}"] = matrix, getattr(matrix, "columns", None)
    contents = {
        name: Stored(matrix.shape, partial(_load, matrix, genes), hasattr(matrix, "format"))
        for name, (matrix, genes) in matrices.items()
        if hasattr(matrix, "shape")
    }
    cloud = read_chosen(contents, key.lstrip("/") if key else "X" if "X" in contents else None)
    cloud = replace(cloud, labels=tuple(map(str, data.obs_names)))
    if time is None:
        return cloud
    from ..times import parse_times

    if data.obs.columns.empty:
        raise InputError("There is no column in obs, so leave out time (--time).")
    column = data.obs.iloc[:, find_time(list(map(str, data.obs.columns)), time)]
    return replace(cloud, times=parse_times(column))


def _load(matrix: Any, names: Any) -> PointCloud:
    if hasattr(matrix, "to_memory"):
        matrix = matrix.to_memory()
    points = matrix if hasattr(matrix, "tocsr") else np.asarray(matrix)
    return PointCloud(points, None if names is None else tuple(map(str, names)))

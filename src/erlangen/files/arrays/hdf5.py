"""Reading a dataset or a sparse matrix from an HDF5 file."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..cloud import PointCloud
from .stored import Stored, check_type, read_chosen

_SPARSE_PARTS = ("data", "indices", "indptr")


def read_hdf5(path: Path, key: str | None) -> PointCloud:
    """Return the array at the path `key`, which may lead through links, or the only matrix."""
    import h5py

    with h5py.File(path, "r") as file:
        key = key and key.lstrip("/")
        if key and (stored := _stored(file.get(key))):
            return read_chosen({key: stored}, key)
        contents: dict[str, Stored] = {}

        def visit(name: str, item: Any) -> None:
            is_text = isinstance(item, h5py.Dataset) and item.dtype.kind in "OS"
            if not is_text and name.rpartition("/")[0] not in contents and (found := _stored(item)):
                contents[name] = found

        if root := _stored(file):
            contents["/"] = root
        else:
            file.visititems(visit)
        return read_chosen(contents, key or None)


def _stored(item: Any) -> Stored | None:
    import h5py

    if isinstance(item, h5py.Dataset) and item.shape:
        return Stored(item.shape, partial(_load_dataset, item))
    if isinstance(item, h5py.Group) and all(part in item for part in _SPARSE_PARTS):
        limits.VALUES.check(max(item[part].size for part in _SPARSE_PARTS))
        if "barcodes" in item:
            return Stored(_shape(item)[::-1], partial(_load_cell_ranger, item), sparse=True)
        return Stored(_shape(item), partial(_load_sparse, item), sparse=True)
    return None


def _load_dataset(dataset: Any) -> np.ndarray:
    check_type(dataset.dtype)
    return dataset[()]


def _shape(group: Any) -> tuple[int, ...]:
    """Return the shape that a sparse matrix records, or else that of its compressed rows."""
    for shape in (group.attrs.get("shape"), group.attrs.get("h5sparse_shape"), group.get("shape")):
        if shape is not None:
            return tuple(np.asarray(shape).tolist())
    return len(group["indptr"]) - 1, int(group["indices"][()].max(initial=0)) + 1


def _load_sparse(group: Any, *, by_column: bool = False) -> Any:
    import scipy.sparse

    shape, parts = _shape(group), tuple(group[part][()] for part in _SPARSE_PARTS)
    notes = (group.attrs.get(name) for name in ("encoding-type", "h5sparse_format", "format"))
    by_column |= any("csc" in str(note) for note in notes) or len(parts[2]) != shape[0] + 1
    return (scipy.sparse.csc_array if by_column else scipy.sparse.csr_array)(parts, shape=shape)


def _load_cell_ranger(group: Any) -> PointCloud:
    """Return 10x Genomics' counts, which are stored with a cell in each column."""
    genes = group.get("features/name", group.get("gene_names"))
    return PointCloud(
        _load_sparse(group, by_column=True).T,
        None if genes is None else tuple(genes.asstr("utf-8")[()]),
        labels=tuple(group["barcodes"].asstr("utf-8")[()]),
    )

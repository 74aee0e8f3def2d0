"""Array files."""

import gzip
import struct

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

import erlangen as er

POINTS = np.random.default_rng(0).normal(size=(6, 4))
IMAGES = np.random.default_rng(1).integers(256, size=(11, 4, 5), dtype=np.uint8)


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def save_matlab_hdf5(path, variables):
    """Write what MATLAB's -v7.3 does for matrices, text, structs, cells and sparse matrices."""

    def write(group, name, value):
        kind = "double"
        if isinstance(value, dict):
            item, kind = group.create_group(name), "struct"
            for field, member in value.items():
                write(item, field, member)
        elif scipy.sparse.issparse(value):
            item, value = group.create_group(name), value.tocsc()
            item.update(data=value.data, ir=np.uint64(value.indices), jc=np.uint64(value.indptr))
            item.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
        elif not value.size:
            item = group.create_dataset(name, data=np.uint64(value.shape))
            item.attrs["MATLAB_empty"] = np.uint8(1)
        elif value.dtype == object:
            store = group.file.require_group("#refs#")
            cells = [[write(store, str(len(store)), cell).ref] for cell in value]
            item, kind = group.create_dataset(name, data=cells, dtype=h5py.ref_dtype), "cell"
        elif value.dtype.kind == "U":
            codes = np.uint16([list(text.encode()) for text in value])
            item, kind = group.create_dataset(name, data=codes.T), "char"
        else:
            item = group.create_dataset(name, data=np.atleast_2d(value).T)
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


CONTAINERS = [
    ("data.npz", lambda path, arrays: np.savez_compressed(path, **arrays)),
    ("data.mat", scipy.io.savemat),
    ("data.mat", lambda path, arrays: scipy.io.savemat(path, arrays, do_compression=True)),
    ("data.mat", save_matlab_hdf5),
    ("data.H5", save_hdf5),
]


@pytest.mark.parametrize(("name", "save"), CONTAINERS)
def test_the_only_matrix_is_read_and_a_choice_is_listed(tmp_path, name, save):
    path = tmp_path / name
    save(path, {"rates": POINTS, "angle": POINTS[:, 0]})
    assert_array_equal(er.read_points(path), POINTS)
    assert str(er.read_point_cloud(path)) == "6 rows, 4 columns from 'rates'"
    save(path, {"rates": POINTS, "stack": IMAGES})
    assert_array_equal(er.read_points(path, key="stack"), IMAGES.reshape(11, 20))
    for key in (None, "other"):
        with pytest.raises(er.InputError, match=r"'rates' \(6, 4\), 'stack' \(11, 4, 5\)"):
            er.read_points(path, key=key)


def test_npy_is_mapped_and_not_copied(tmp_path):
    np.save(tmp_path / "stack.npy", IMAGES)
    for columns, expected in [(None, slice(None)), ("2-4", slice(1, 4))]:
        points = er.read_points(tmp_path / "stack.npy", columns=columns)
        assert points.filename.samefile(tmp_path / "stack.npy")
        assert not points.flags.writeable
        assert_array_equal(points, IMAGES.reshape(11, 20)[:, expected])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[{}, {}], [{}, {}]]), "never unpickled"),
        (POINTS * 1j, "complex"),
        (np.where(POINTS[4, 2] == POINTS, np.inf, POINTS), "row 5, column 3"),
        (np.empty((0, 3)), r"shape \(0, 3\)"),
    ],
)
@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_unusable_arrays_are_refused(tmp_path, array, message, name, save):
    save(tmp_path / name, array)
    with pytest.raises(er.InputError, match=message):
        er.read_points(tmp_path / name)


@pytest.mark.parametrize(
    "suffix", ["npy", "npz", "mat", "h5", "h5ad", "nwb", "parquet", "xlsx", "tif", "gz"]
)
@pytest.mark.parametrize("read", [er.read_points, er.read_graph])
def test_foreign_and_absent_files_are_bad_input(saved, tmp_path, suffix, read):
    with pytest.raises(er.InputError, match="No such file"):
        read(tmp_path / f"data.{suffix}")
    with pytest.raises(er.InputError, match=f"data.{suffix}"):
        read(saved(b"\x80\x04 something else", f"data.{suffix}"))


@pytest.mark.parametrize("save", [scipy.io.savemat, save_matlab_hdf5])
def test_matlab_is_read_by_its_classes(tmp_path, save):
    path, words = tmp_path / "a.mat", np.array(["cat", "dog"])
    save(path, {"names": words, "none": np.empty((0, 0))})
    with pytest.raises(er.InputError, match="no array of numbers"):
        er.read_points(path)
    save(path, {"data": {"X": POINTS, "names": words}})
    assert er.read_point_cloud(path).key == "data.X"

    cells = np.array([None, None])
    cells[:] = words, POINTS[:3]
    ring = scipy.sparse.csc_array(np.roll(np.eye(5), 1, axis=1))
    save(path, {"data": {"X": POINTS}, "runs": cells, "A": ring})
    with pytest.raises(er.InputError, match="choice"):
        er.read_points(path)
    assert_array_equal(er.read_points(path, key="data.X"), POINTS)
    assert_array_equal(er.read_points(path, key="runs{2}"), POINTS[:3])
    graph = er.read_graph(path, key="A")
    assert sorted(graph.get_edgelist()) == [(node, (node + 1) % 5) for node in range(5)]
    assert graph["key"] == "A"


def test_matlab_objects_and_their_workspace_are_no_numbers(saved):
    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    def matrix(class_, shape, name, kind, data):
        head = element(6, struct.pack("<II", class_, 0)) + element(5, struct.pack("<2i", *shape))
        return element(14, head + element(1, name) + element(kind, data))

    names = b"".join(element(1, text) for text in (b"s", b"MCOS", b"string"))
    handle = matrix(13, (6, 1), b"", 6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    string = element(14, element(6, struct.pack("<II", 17, 0)) + names + handle)
    workspace = matrix(9, (1, 8), b"", 2, b"\0\1IM\0\0\0\0")
    head = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    with pytest.raises(er.InputError, match="no array of numbers"):
        er.read_points(saved(head + string + workspace, "a.mat"))
    doubles = matrix(6, (2, 2), b"X", 2, bytes([1, 2, 3, 4]))  # Whole ones are stored as bytes.
    points = er.read_points(saved(head + doubles + string + workspace, "a.mat"))
    assert (points.tolist(), points.dtype) == ([[1, 3], [2, 4]], np.float64)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_hdf5_sparse_groups_and_links(tmp_path, layout):
    path, counts = tmp_path / "a.h5", scipy.sparse.coo_array(np.triu(POINTS[:4])).asformat(layout)
    with h5py.File(path, "w") as file:
        group = file.create_group("X")
        group.update(data=counts.data, indices=counts.indices, indptr=counts.indptr)
        group.attrs.update({"encoding-type": f"{layout}_matrix", "shape": counts.shape})
        file.update({"obsm/umap": POINTS, "link": h5py.SoftLink("/obsm/umap")})
    with pytest.raises(er.InputError, match=r"one of: 'X' \(4, 4\), 'obsm/umap' \(6, 4\)\."):
        er.read_points(path)
    assert_array_equal(er.read_points(path, key="X"), counts.toarray())
    assert_array_equal(er.read_points(path, key="/link"), POINTS)


COUNTS = np.random.default_rng(2).poisson(1, size=(6, 3))
CELLS, GENES = tuple("abcdef"), ("Per1", "Cry2", "Arntl")


def test_cell_ranger_counts_have_a_cell_in_each_row(saved, tmp_path):
    stored = scipy.sparse.csc_array(COUNTS.T)
    scipy.io.mmwrite(tmp_path / "matrix.mtx", stored)
    assert_array_equal(er.read_points(tmp_path / "matrix.mtx"), COUNTS.T)
    saved("\n".join(CELLS), "barcodes.tsv")
    saved(gzip.compress("".join(f"E\t{gene}\tRNA\n" for gene in GENES).encode()), "features.tsv.gz")
    parts = {"data": stored.data, "indices": stored.indices, "indptr": stored.indptr}
    parts |= {"shape": stored.shape, "barcodes": np.array(CELLS, "S")}
    parts["features/name"] = np.array(GENES, "S")
    save_hdf5(tmp_path / "a.h5", {f"matrix/{name}": part for name, part in parts.items()})
    for name in ("matrix.mtx", "a.h5"):
        cloud = er.read_point_cloud(tmp_path / name)
        assert_array_equal(cloud.points, COUNTS)
        assert (cloud.labels, cloud.columns) == (CELLS, GENES)


@pytest.mark.parametrize(
    ("field", "entry", "outcome"),
    [
        ("real", "1.5D+02", 150),
        ("integer", "2.5", 2.5),
        ("real", "1,5", "Line 3 holds ','"),
        ("pattern", "7", "3 numbers"),
    ],
)
def test_matrix_market_numbers_are_read_whole_or_refused(saved, field, entry, outcome):
    path = saved(f"%%MatrixMarket matrix coordinate {field} general\n2 2 1\n2 1 {entry}")
    if isinstance(outcome, str):
        with pytest.raises(er.InputError, match=outcome):
            er.read_points(path)
    else:
        assert er.read_points(path).tolist() == [[0, 0], [outcome, 0]]


def test_a_large_sparse_matrix_stays_sparse(saved):
    path = saved("%%MatrixMarket matrix coordinate integer general\n90000 20000 1\n7 3 5\n")
    points = er.read_point_cloud(path).points
    assert (points.format, points.shape, points[6, 2]) == ("csr", (90000, 20000), 5)
    assert er.read_points(path, columns="3,1")[6].tolist() == [5, 0]


def test_an_array_has_missing_values_times_and_empty_rows(tmp_path):
    array = POINTS.copy()
    array[1, 2], array[3, 1:] = np.nan, np.nan
    np.save(tmp_path / "a.npy", array)
    cloud = er.read_point_cloud(tmp_path / "a.npy", time=0)
    assert (cloud.rows.tolist(), cloud.empty_rows) == ([1, 2, 3, 5, 6], (4,))
    assert_array_equal(cloud.points, array[cloud.rows - 1, 1:])
    assert_array_equal(cloud.times, array[cloud.rows - 1, 0])


@pytest.mark.parametrize(("offset", "byte"), [(176, 0xEE), (145, 0x08)], ids=["type", "complex"])
def test_a_damaged_matlab_file_does_not_end_the_process(saved, tmp_path, offset, byte):
    scipy.io.savemat(tmp_path / "a.mat", {"X": POINTS, "Y": POINTS})
    data = bytearray((tmp_path / "a.mat").read_bytes())
    data[offset] = byte
    path = saved(bytes(data), "a.mat")
    with pytest.raises(er.InputError, match="damaged"):
        er.read_points(path, key="X")
    assert_array_equal(er.read_points(path, key="Y"), POINTS)

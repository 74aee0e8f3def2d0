"""Array files and images."""

import h5py
import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_array_equal
from PIL import Image

import erlangen as er

POINTS = np.random.default_rng(0).normal(size=(6, 4))
IMAGES = np.random.default_rng(1).integers(256, size=(11, 4, 5), dtype=np.uint8)


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def save_matlab_hdf5(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.update({name: np.atleast_2d(array).T for name, array in arrays.items()})
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


CONTAINERS = [
    ("data.npz", lambda path, arrays: np.savez_compressed(path, **arrays)),
    ("data.mat", scipy.io.savemat),
    ("data.mat", save_matlab_hdf5),
    ("data.H5", save_hdf5),
]


@pytest.mark.parametrize(("name", "save"), CONTAINERS)
def test_the_only_matrix_is_read_and_a_choice_is_listed(tmp_path, name, save):
    path = tmp_path / name
    save(path, {"rates": POINTS, "angle": POINTS[:, 0]})
    assert_array_equal(er.read_points(path), POINTS)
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
        (np.where(POINTS[4, 2] == POINTS, np.nan, POINTS), "row 5, column 3"),
        (np.empty((0, 3)), r"shape \(0, 3\)"),
    ],
)
@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_unusable_arrays_are_refused(tmp_path, array, message, name, save):
    save(tmp_path / name, array)
    with pytest.raises(er.InputError, match=message):
        er.read_points(tmp_path / name)


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "h5", "parquet", "xlsx", "tif", "gz"])
@pytest.mark.parametrize("read", [er.read_points, er.read_graph])
def test_foreign_and_absent_files_are_bad_input(saved, tmp_path, suffix, read):
    with pytest.raises(er.InputError, match="No such file"):
        read(tmp_path / f"data.{suffix}")
    with pytest.raises(er.InputError, match=f"data.{suffix}"):
        read(saved(b"\x80\x04 something else", f"data.{suffix}"))


def test_a_folder_of_images_is_read_in_natural_order(tmp_path):
    for number, image in enumerate(IMAGES):
        Image.fromarray(image).save(tmp_path / f"view{number}.PNG")
    for other in ("notes.txt", "._view1.png"):
        (tmp_path / other).touch()
    cloud = er.read_point_cloud(tmp_path)
    assert_array_equal(cloud.points, IMAGES.reshape(11, 20))
    assert cloud.labels == tuple(f"view{number}.PNG" for number in range(11))
    Image.fromarray(IMAGES[0].T).save(tmp_path / "view20.png")
    with pytest.raises(er.InputError, match=r"view20.png has shape \(5, 4\)"):
        er.read_points(tmp_path)


def test_a_stack_keeps_sixteen_bits(tmp_path):
    deep = IMAGES.astype(np.uint16) * 257
    first, *others = map(Image.fromarray, deep)
    first.save(tmp_path / "stack.tif", save_all=True, append_images=others)
    assert_array_equal(er.read_points(tmp_path / "stack.tif"), deep.reshape(11, 20))


def test_a_palette_gives_colours_and_not_indices(tmp_path):
    colours = [(255, 0, 0), (0, 9, 200)]
    first, second = (Image.new("RGB", (1, 1), colour) for colour in colours)
    first.save(tmp_path / "turn.gif", save_all=True, append_images=[second])
    assert_array_equal(er.read_points(tmp_path / "turn.gif"), colours)

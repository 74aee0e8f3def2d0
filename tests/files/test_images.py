"""Images keep their values, and a stack gives a point for each time."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

import erlangen as er

IMAGES = np.random.default_rng(1).integers(256, size=(11, 4, 5), dtype=np.uint8)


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


@pytest.mark.parametrize("kind", ["i1", "u2", "i4", "u4", "f4", "f8"])
@pytest.mark.parametrize("options", [{}, {"byteorder": ">", "compression": "lzw"}])
def test_tiff_values_of_every_type_are_exact(tmp_path, kind, options):
    stack = (IMAGES.astype(int) * -16_777_259).astype(kind)
    tifffile.imwrite(tmp_path / "a.tif", stack, **options)
    assert_array_equal(er.read_points(tmp_path / "a.tif"), stack.reshape(11, 20))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_upright_as_a_photograph_is(tmp_path, orientation):
    tifffile.imwrite(tmp_path / "a.tif", IMAGES, extratags=[(274, "H", 1, orientation, False)])
    photograph = Image.fromarray(IMAGES[3])
    photograph.getexif()[274] = orientation
    upright = np.ravel(ImageOps.exif_transpose(photograph))
    assert_array_equal(er.read_points(tmp_path / "a.tif")[3], upright)


def test_a_hyperstack_has_a_point_for_each_time(tmp_path):
    stack = np.stack([IMAGES, IMAGES // 2], axis=1)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    tifffile.imwrite(tmp_path / "b.tif", stack.swapaxes(0, 1), ome=True, metadata={"axes": "CTYX"})
    for name in ("a.tif", "b.tif"):
        assert_array_equal(er.read_points(tmp_path / name), stack.reshape(11, 40))


def test_appended_images_are_one_stack_and_other_series_are_a_choice(tmp_path):
    path = tmp_path / "a.tif"
    for image in IMAGES:
        tifffile.imwrite(path, image, append=True)
    assert_array_equal(er.read_points(path), IMAGES.reshape(11, 20))
    tifffile.imwrite(path, IMAGES)
    tifffile.imwrite(path, IMAGES[:6], append=True)
    with pytest.raises(er.InputError, match=r"'1' \(11, 4, 5\), '2' \(6, 4, 5\)"):
        er.read_points(path)
    assert str(er.read_point_cloud(path, key="2")) == "6 rows, 20 columns from '2'"


def test_a_tiff_that_is_cut_short_gives_no_part_of_its_stack(tmp_path, saved):
    first, *others = map(Image.fromarray, IMAGES)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    data = (tmp_path / "a.tif").read_bytes()
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        cut = file.pages[6].offset
    with pytest.raises(er.InputError, match="damaged"):
        er.read_points(saved(data[:cut], "cut.tif"))


def test_a_tiff_palette_gives_colours(tmp_path):
    colours = [(255, 0, 0), (0, 9, 200)]
    for number, colour in enumerate(colours):
        Image.new("RGB", (1, 1), colour).quantize().save(tmp_path / f"{number}.tif")
    assert_array_equal(er.read_points(tmp_path), colours)


@pytest.mark.parametrize("bits", [1, 8])
def test_each_page_of_a_tiff_has_its_own_palette(tmp_path, bits):
    colours = [(255, 0, 0), (0, 9, 200), (7, 7, 1)]
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for colour in colours:
            table = np.zeros((3, 256), np.uint16)
            table[:, 1] = np.multiply(colour, 257)
            pixels = np.ones((2, 2), bool if bits == 1 else np.uint8)
            tag = (320, "H", 3 * 2**bits, table[:, : 2**bits].ravel(), False)
            file.write(pixels, photometric="minisblack", extratags=[tag], metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for page in file.pages:
            page.tags["PhotometricInterpretation"].overwrite(tifffile.PHOTOMETRIC.PALETTE)
    assert_array_equal(er.read_points(tmp_path / "a.tif"), np.tile(colours, 4))


@pytest.mark.parametrize(
    ("kind", "photometric", "message"),
    [("u1", "miniswhite", "white as 0"), ("u2", "minisblack", "16-bit")],
)
def test_images_whose_values_mean_different_things_are_refused(
    tmp_path, kind, photometric, message
):
    Image.fromarray(IMAGES[0]).save(tmp_path / "0.png")
    tifffile.imwrite(tmp_path / "1.tif", IMAGES[1])
    assert_array_equal(er.read_points(tmp_path), IMAGES[:2].reshape(2, 20))
    tifffile.imwrite(tmp_path / "2.tif", IMAGES[2].astype(kind), photometric=photometric)
    with pytest.raises(er.InputError, match=message):
        er.read_points(tmp_path)


@pytest.mark.parametrize(("maxval", "kind"), [(100, "u1"), (255, "u1"), (4095, ">u2")])
def test_pgm_values_are_not_stretched(saved, tmp_path, maxval, kind):
    stack = IMAGES[:2].astype(int) * 37 % maxval
    for number, image in enumerate(stack):
        saved(b"P5 5 4 %d\n" % maxval + image.astype(kind).tobytes(), f"{number}.pgm")
    assert_array_equal(er.read_points(tmp_path), stack.reshape(2, 20))

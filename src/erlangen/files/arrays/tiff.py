"""Reading the images of a TIFF file, with the values and the axes that it declares."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import get_ident
from typing import Any

import numpy as np
import tifffile

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..source import choose_key
from .stored import check_type

_ONE_IMAGE = ("YX", "YXS", "SYX")  # S counts the samples of a pixel, such as its colours.
_COLOUR_SPACES = {
    tifffile.PHOTOMETRIC.MINISWHITE: " with white as 0",
    tifffile.PHOTOMETRIC.SEPARATED: " CMYK",
    tifffile.PHOTOMETRIC.CIELAB: " LAB",
}
# For each value of the Orientation tag: whether to swap the axes, then the steps along Y and X.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def read_tiff(path: Path, key: str | None) -> tuple[list[tuple[Array, str]], str | None]:
    """Return the upright images with their encodings, and the series' number if it has rivals.

    In a hyperstack an image is all that was recorded at one time.
    """
    with _complaints_as_errors(), tifffile.TiffFile(path) as file:
        series = [each for each in file.series if not each.keyframe.is_reduced] or file.series
        name = None
        # Images that were appended one by one form a series each.
        if key is not None or (
            len(series) > 1
            and any(each.axes not in _ONE_IMAGE or each.shape != series[0].shape for each in series)
        ):
            contents = {str(at): f"{each.shape}" for at, each in enumerate(series, start=1)}
            name = choose_key(contents, contents, key)
            series = [series[int(name) - 1]]
        limits.VALUES.check(sum(each.size for each in series))
        images = [
            image
            for each in series
            for part in _parts(each)
            for image in _images(part, colours=not file.is_imagej)
        ]
    return images, name


def _parts(series: Any) -> list[Any]:
    """Return the pages of a plain stack, since each has its own palette and orientation."""
    is_plain = series.kind in ("generic", "uniform")
    return [page.aspage() for page in series.pages] if is_plain else [series]


def _images(part: Any, *, colours: bool) -> list[tuple[Array, str]]:
    """Return the images of a series or a page."""
    check_type(part.dtype)
    pixels, axes, page = part.asarray(), part.axes, part.keyframe
    encoding = "float" if pixels.dtype.kind == "f" else f"{page.bitspersample}-bit"
    # ImageJ's tables of colours only tint measured values, and so does its white for 0.
    if colours and page.photometric == tifffile.PHOTOMETRIC.PALETTE and "S" not in axes:
        table = page.colormap.T
        pixels = (table >> 8 if table.max() > 255 else table).take(pixels, axis=0)
        axes, encoding = f"{axes}S", "8-bit"
    elif colours:
        encoding += _COLOUR_SPACES.get(page.photometric, "")
    if "X" in axes and "Y" in axes:
        swapped, down, across = _ORIENTATIONS.get(page.tags.valueof("Orientation"), (False, 1, 1))
        pixels = pixels.swapaxes(axes.index("Y"), axes.index("X")) if swapped else pixels
        steps = {"Y": down, "X": across}
        pixels = pixels[tuple(slice(None, None, steps.get(axis)) for axis in axes)]
    if axes in _ONE_IMAGE:
        return [(np.moveaxis(pixels, 0, -1) if axes == "SYX" else pixels, encoding)]
    return [(image, encoding) for image in np.moveaxis(pixels, max(axes.find("T"), 0), 0)]


@contextmanager
def _complaints_as_errors() -> Iterator[None]:
    """Raise if tifffile logs an error, as it does before it returns part of a damaged file."""
    errors = []

    def keep(record: logging.LogRecord) -> bool:
        if is_ours := record.levelno >= logging.ERROR and record.thread == get_ident():
            errors.append(record)
        return not is_ours

    logger = logging.getLogger("tifffile")
    logger.addFilter(keep)
    try:
        yield
    finally:
        logger.removeFilter(keep)
    if errors:
        raise InputError(f"The TIFF file is damaged ({errors[0].getMessage()}). Export it again.")

"""Reading a folder of images, or the frames of one file, as one point for each image."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..cloud import PointCloud
from ..source import parsing, refuse_key

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
_TIFF_SIGNATURES = (b"II", b"MM")
# Pillow goes by content, and some of its other decoders start outside programs.
_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "WEBP")
_ENCODINGS = {"1": "1-bit", "I": "16-bit", "I;16": "16-bit", "F": "float", "CMYK": "8-bit CMYK"}


def read_images(path: Path, key: str | None) -> PointCloud:
    """Return the pixels of each image as a row of floats, labelled by file and frame."""
    labels: list[str] = []
    images: list[Array] = []
    encodings: list[str] = []
    series = None
    for file in _list_images(path) if path.is_dir() else [path]:
        with parsing(f"an image: {file.name}"):
            frames, series = _read_frames(file, key)
            start = len(images)
            for pixels, encoding in frames:
                encodings.append(encoding)
                images.append(pixels)
                limits.VALUES.check(len(images) * pixels.size)
        count = len(images) - start
        labels += [f"{file.name}:{at + 1}" for at in range(count)] if count > 1 else [file.name]
    if len(labels) < 2:
        raise InputError(
            f"Each image is one point, and there are {len(labels)}. Name a folder with the images "
            f"directly in it ({', '.join(sorted(IMAGE_SUFFIXES))}), or a file of several frames."
        )
    # Values are not rescaled, so those of different encodings cannot be compared.
    for label, pixels, encoding in zip(labels, images, encodings, strict=True):
        if (pixels.shape, encoding) != (images[0].shape, encodings[0]):
            raise InputError(
                f"{label} has shape {pixels.shape} and is {encoding}, but {labels[0]} has "
                f"{images[0].shape} and is {encodings[0]}. Give all the images one size and "
                "colour mode."
            )
    exact = np.result_type(np.float32, *{pixels.dtype for pixels in images})
    points = np.stack(images, dtype=exact).reshape(len(images), -1)
    return PointCloud(points, labels=tuple(labels), key=series)


def _list_images(folder: Path) -> list[Path]:
    """Return the visible image files, with 2.png before 10.png."""

    def natural(file: Path) -> tuple[list[Any], str]:
        parts = re.split(r"(\d+)", file.name.casefold())
        return [int(part) if part.isdecimal() else part for part in parts], file.name

    files = (file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((file for file in files if not file.name.startswith(".")), key=natural)


def _read_frames(file: Path, key: str | None) -> tuple[Iterable[tuple[Array, str]], str | None]:
    """Return the upright images with their encodings, and their series if there are others."""
    with file.open("rb") as stream:
        is_tiff = stream.read(2) in _TIFF_SIGNATURES
    if is_tiff:
        from .tiff import read_tiff

        return read_tiff(file, key)
    refuse_key(key)
    return _decode(file), None


def _decode(file: Path) -> Iterator[tuple[Array, str]]:
    from PIL import Image, ImageOps, ImageSequence

    with Image.open(file, formats=_FORMATS) as image:
        # The further frames of a camera's JPEG are previews of the first.
        for frame in [image] if image.format == "MPO" else ImageSequence.Iterator(image):
            stretch = _stretch(frame)
            upright = ImageOps.exif_transpose(frame)
            pixels = np.asarray(upright.convert() if upright.mode == "P" else upright)
            if image.format == "PPM" and image.mode != "F":
                pixels = np.rint(pixels / stretch).astype(np.uint16)
            yield pixels, _ENCODINGS.get(upright.mode, "8-bit")


def _stretch(image: Any) -> float:
    """Return the factor by which Pillow will stretch a PGM or PPM image to fill 8 or 16 bits."""
    if image.format != "PPM" or image.mode == "1" or not image.tile[0][0].startswith("ppm"):
        return 1
    maxval = image.tile[0][3][-1]
    return max(1, (65535 if image.mode == "I" else 255) / maxval)

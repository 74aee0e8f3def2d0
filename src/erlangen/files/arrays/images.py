"""Reading a folder of images, or the frames of one file, as one point for each image."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from .. import limits
from ..cloud import PointCloud
from ..source import parsing

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
# Pillow goes by content, and some of its other decoders start outside programs.
_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")


def read_images(path: Path) -> PointCloud:
    """Return the pixels of each image as a row of floats, labelled by file and frame."""
    from PIL import ImageOps

    files = _list_images(path) if path.is_dir() else [path]
    labels, size = [], 0
    for label, frame in _frames(files):
        labels.append(label)
        size += frame.width * frame.height * (3 if frame.mode == "P" else len(frame.getbands()))
        limits.VALUES.check(size)
    if len(labels) < 2:
        raise InputError(
            f"Each image is one point, and there are {len(labels)}. Name a folder with the images "
            f"directly in it ({', '.join(sorted(IMAGE_SUFFIXES))}), or a file of several frames."
        )

    for index, (label, frame) in enumerate(_frames(files)):
        with parsing(f"an image: {label}"):
            upright = ImageOps.exif_transpose(frame)
            pixels = np.asarray(upright.convert() if upright.mode == "P" else upright)
        if index == 0:
            limits.VALUES.check(len(labels) * pixels.size)
            stack = np.empty((len(labels), *pixels.shape), np.float32)
        if pixels.shape != stack.shape[1:]:
            raise InputError(
                f"{label} has shape {pixels.shape}, but {labels[0]} has {stack.shape[1:]}. "
                "Give all the images one size and colour mode."
            )
        stack[index] = pixels
    return PointCloud(stack.reshape(len(labels), -1), labels=tuple(labels))


def _list_images(folder: Path) -> list[Path]:
    """Return the visible image files, with 2.png before 10.png."""

    def natural(file: Path) -> tuple[list[Any], str]:
        parts = re.split(r"(\d+)", file.name.casefold())
        return [int(part) if part.isdecimal() else part for part in parts], file.name

    files = (file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((file for file in files if not file.name.startswith(".")), key=natural)


def _frames(files: list[Path]) -> Iterator[tuple[str, Any]]:
    from PIL import Image, ImageSequence

    for file in files:
        with parsing(f"an image: {file.name}"), Image.open(file, formats=_FORMATS) as image:
            # The further frames of a camera's JPEG are previews of the first.
            if getattr(image, "is_animated", False) and image.format != "MPO":
                for number, frame in enumerate(ImageSequence.Iterator(image), start=1):
                    yield f"{file.name}:{number}", frame
            else:
                yield file.name, image

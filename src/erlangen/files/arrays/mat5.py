"""Checking the structure of a MATLAB file of versions 5 to 7 before SciPy parses it.

SciPy takes an element's type and count on trust, and a damaged one ends the process. The layout is
that of MathWorks' "MAT-File Format": elements of a tag and a body, nested inside matrices.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from itertools import islice

import numpy as np

from .. import limits

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}  # Numbers and text.
_CELL, _CHAR, _SPARSE, _LAST_NUMERIC = 1, 4, 5, 15  # Classes; 2 and 3 are structs and objects.
_COMPLEX_FLAG = 0x800
_LARGEST_HOLLOW = 2**20
_NAME_BYTES = 1024  # A variable's flags, shape and name lie within this much.


def checked_variables(data: bytes, name: str | None) -> bytes:
    """Return the file unpacked, with only the variable `name` if there is one of that name."""
    order = "<" if data[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
    variables = list(_elements(memoryview(data)[_HEADER_BYTES:], order))
    wanted = [each for each in variables if name and _is_named(*each, name, order)]
    parts: list[bytes | memoryview] = [data[:_HEADER_BYTES]]
    size = 0
    for kind, body in wanted or variables:
        if kind == _COMPRESSED:
            kind, length = struct.unpack_from(f"{order}II", _start(body))
            limits.MATLAB_BYTES.check(size := size + length)
            body = memoryview(zlib.decompressobj().decompress(body, length + 16))[8:]
        if kind != _MATRIX:
            raise ValueError(f"a variable has the type {kind}")
        _check_matrix(body, order)
        parts += [struct.pack(f"{order}II", kind, len(body)), body]
    return b"".join(parts)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Yield the type and the body of each element."""
    at = 0
    while at + 8 <= len(data):
        kind, length = struct.unpack_from(f"{order}II", data, at)
        if kind >> 16:  # A body of up to four bytes lies inside the tag.
            yield kind & 0xFFFF, data[at + 4 : at + 4 + min(kind >> 16, 4)]
            at += 8
        else:
            yield kind, data[at + 8 : at + 8 + length]
            at += 8 + length + (0 if kind == _COMPRESSED else -length % 8)


def _start(body: memoryview) -> bytes:
    """Unpack the beginning of a compressed variable."""
    return zlib.decompressobj().decompress(body[: 64 * _NAME_BYTES], _NAME_BYTES)


def _is_named(kind: int, body: memoryview, name: str, order: str) -> bool:
    start = memoryview(_start(body))[8:] if kind == _COMPRESSED else body
    return any(part == name.encode() for _, part in islice(_elements(start, order), 2, 3))


def _check_matrix(body: memoryview, order: str) -> None:
    """Raise unless a matrix has just the parts that its class calls for."""
    parts = list(_elements(body, order))
    if not parts:  # An empty cell.
        return
    kinds = [kind for kind, _ in parts]
    (flags,) = struct.unpack_from(f"{order}I", parts[0][1])
    class_, members = flags & 0xFF, kinds.count(_MATRIX)
    is_sound = len(parts[0][1]) == 8 and set(kinds[: len(kinds) - members]) <= _PLAIN_TYPES
    if _CHAR <= class_ <= _LAST_NUMERIC:
        values = 1 + (class_ != _CHAR and bool(flags & _COMPLEX_FLAG))
        is_sound &= not members and len(parts) == 3 + 2 * (class_ == _SPARSE) + values
    if _CELL <= class_ <= _CHAR:
        count = math.prod(np.frombuffer(parts[1][1], f"{order}i4").tolist())
        # Only a struct without fields, or blank text, holds less than its shape says.
        is_sound &= 0 <= count <= max(len(body), _LARGEST_HOLLOW)
        is_sound &= class_ != _CELL or count == members
    if not is_sound:
        raise ValueError("a variable is damaged")
    for _, member in parts[len(parts) - members :]:
        _check_matrix(member, order)

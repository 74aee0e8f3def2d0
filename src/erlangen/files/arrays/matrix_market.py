"""Reading Matrix Market text, as an adjacency matrix or as counts."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from .. import limits
from ..cloud import PointCloud
from ..source import parsing, read_bytes

_BANNER = re.compile(rb"(?i)\s*%%?MatrixMarket")  # Network Repository writes a single '%'.
_FIRST_DATA = re.compile(rb"(?m)^[ \t]*[^%\s].*")
_NUMERALS = b"0123456789+-.eE \t\r\n" + b"nNaAiIfF"
_FORTRAN_EXPONENT = bytes.maketrans(b"dD", b"ee")


def is_matrix_market(data: bytes) -> bool:
    """Tell whether text starts with the format's banner."""
    return bool(_BANNER.match(data))


def read_matrix(data: bytes) -> Any:
    """Return the matrix, which is sparse if it is stored by coordinates.

    SciPy reads as much of a number as it understands and passes over the rest of the line, so
    the entries are first checked to be plain numbers of the kind that the banner names.
    """
    import scipy.io

    data = b"%%" + data.lstrip(b"% \t\r\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n"
    if data[:100].lower().split()[1:2] == [b"vector"]:
        raise InputError("It holds a vector. Save a matrix.")
    with parsing("Matrix Market"):
        rows, columns, entries, layout, field, _ = scipy.io.mminfo(io.BytesIO(data))
        limits.SPARSE_SIDE.check(max(rows, columns))
        if field == "complex":
            raise InputError("The entries are complex. Save real numbers.")
        if entries > len(data):
            raise InputError(
                f"The header claims {entries:,} entries, more than the file can hold. It may be "
                "cut short: export it again."
            )
        sizes = _FIRST_DATA.search(data)
        assert sizes is not None
        head, body = data[: sizes.end()], data[sizes.end() :].translate(_FORTRAN_EXPONENT)
        if stray := body.translate(None, _NUMERALS)[:1]:
            line = head.count(b"\n") + body.count(b"\n", 0, body.index(stray)) + 1
            raise InputError(
                f"Line {line} holds {stray.decode('latin-1')!r}. Write only plain numbers below "
                "the header, with decimal points."
            )
        first, cells = _FIRST_DATA.search(body), 2 * (layout == "coordinate") + (field != "pattern")
        if first and len(first[0].split()) != cells:
            raise InputError(
                f"An entry has {len(first[0].split())} numbers, but the banner's '{layout} "
                f"{field}' calls for {cells}. Correct the banner."
            )
        if field == "integer" and any(mark in body for mark in b".eE"):
            head = re.sub(rb"(?i)integer", b"real", head, count=1)
        return scipy.io.mmread(io.BytesIO(head + body), spmatrix=False)


def read_counts(path: Path, data: bytes) -> PointCloud:
    """Return a point for each row, or for each cell where 10x Genomics' lists lie beside it."""
    matrix = read_matrix(data)
    prefix, found, _ = path.name.rpartition("matrix.mtx")
    cells = _read_list(path, f"{prefix}barcodes.tsv") if found else []
    genes = cells and (
        _read_list(path, f"{prefix}features.tsv") or _read_list(path, f"{prefix}genes.tsv")
    )
    if (len(genes), len(cells)) != np.shape(matrix):
        return PointCloud(matrix)
    symbols = tuple(gene.split("\t")[:2][-1] for gene in genes)  # The column after the gene's id.
    return PointCloud(matrix.T, symbols, labels=tuple(cells))


def _read_list(matrix: Path, name: str) -> list[str]:
    for path in (matrix.with_name(name), matrix.with_name(f"{name}.gz")):
        if path.is_file():
            return read_bytes(path).decode().splitlines()
    return []

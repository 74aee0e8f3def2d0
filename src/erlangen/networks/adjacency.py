"""The links that an adjacency matrix stands for."""

from typing import Any

import numpy as np
from scipy import sparse

from .._errors import InputError
from .._typing import Array

# Mirrored entries this close, relative to their size or a typical one, differ by rounding: it
# covers sums in single precision, and numbers printed with six digits.
_ROUNDING = 2e-5


def matrix_links(matrix: Any) -> tuple[Array, Array, Array, bool]:
    """Return the sources, targets and weights of a square matrix, and whether it is directed.

    A matrix that is symmetric to rounding is undirected, and gives each link once.
    """
    rounding = (
        max(_ROUNDING, 2 * float(np.finfo(matrix.dtype).eps)) if matrix.dtype.kind == "f" else 0.0
    )
    if not sparse.issparse(matrix):  # scipy.sparse has no half precision
        where = np.nonzero(matrix)
        matrix = sparse.coo_array((matrix[where].astype(float), where), shape=matrix.shape)
    matrix = sparse.csr_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    rows, columns, weights = _entries(matrix)
    if not (valid := np.isfinite(weights)).all():
        at = valid.argmin()
        raise InputError(
            f"The entry at row {rows[at] + 1}, column {columns[at] + 1} (counting from 1) "
            "is not finite: it is NaN or infinite. Write 0 where there is no edge, as on the "
            "diagonal."
        )
    directed = False
    if not all(map(np.array_equal, (rows, columns, weights), _entries(matrix.tocsc()))):
        mirror = matrix.T.tocsr()
        directed = not _is_rounded(matrix, mirror, weights[rows != columns], rounding)
        if not directed:  # The mean does not depend on which of two nodes comes first.
            rows, columns, weights = _entries(matrix / 2 + mirror / 2)
    kept = np.flatnonzero(directed | (rows <= columns))
    return rows[kept], columns[kept], weights[kept], directed


def _entries(matrix: Any) -> tuple[Array, Array, Array]:
    """Return the rows, columns and values of a CSR matrix, or of a CSC matrix's transpose."""
    rows = np.arange(matrix.shape[0], dtype=matrix.indices.dtype)
    return rows.repeat(np.diff(matrix.indptr)), matrix.indices, matrix.data


def _is_rounded(
    matrix: sparse.csr_array, mirror: sparse.csr_array, weights: Array, rounding: float
) -> bool:
    """Tell whether a matrix differs from its transpose by rounding alone. Counts are exact."""
    if (weights == np.round(weights)).all():
        return False
    excess = abs(matrix - mirror) - rounding * abs(matrix)
    return bool(excess.max() <= rounding * np.median(np.abs(weights)))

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
    links = matrix.tocoo()
    if not (valid := np.isfinite(links.data)).all():
        at = valid.argmin()
        raise InputError(
            f"The entry at row {links.row[at] + 1}, column {links.col[at] + 1} (counting from 1) "
            "is not finite: it is NaN or infinite. Write 0 where there is no edge, as on the "
            "diagonal."
        )
    mirror, directed = matrix.T.tocsr(), False
    if (matrix != mirror).nnz:
        directed = not _is_rounded(matrix, mirror, links.data[links.row != links.col], rounding)
        if not directed:  # The mean does not depend on which of two nodes comes first.
            links = (matrix / 2 + mirror / 2).tocoo()
    kept = directed | (links.row <= links.col)
    return links.row[kept], links.col[kept], links.data[kept], directed


def _is_rounded(
    matrix: sparse.csr_array, mirror: sparse.csr_array, weights: Array, rounding: float
) -> bool:
    """Tell whether a matrix differs from its transpose by rounding alone. Counts are exact."""
    if (weights == np.round(weights)).all():
        return False
    excess = abs(matrix - mirror) - rounding * abs(matrix)
    return bool(excess.max() <= rounding * np.median(np.abs(weights)))

"""Multidimensional scaling into the hyperbolic plane."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from .._checks import finite
from .._errors import InputError
from .._typing import Array
from . import checks
from .geometry import wrap

# Distances converted at once, so that no second copy of a tall matrix is made.
_CHUNK = 2**20


def mds(distances: ArrayLike, landmarks: ArrayLike | None = None) -> tuple[Array, Array]:
    """Return polar coordinates whose hyperbolic distances approximate the given ones.

    For points of the hyperboloid, ``cosh D`` is a Gram matrix with one positive and two negative
    eigenvalues, and the eigenvectors of the negative ones are the spatial coordinates. Distances
    that come from the plane are recovered to rounding. Where a negative eigenvalue is missing, as
    for points on a line, its coordinate is zero.

    Parameters
    ----------
    distances : array_like, shape (n, n) or (n, k)
        The distances from every point to every point, or to the landmarks only.
    landmarks : array_like of int, shape (k,), optional
        The rows that the columns stand for. The other points are placed by Nystrom's extension.

    Returns
    -------
    r, theta : ndarray, shape (n,)
        The points, up to an isometry.

    Examples
    --------
    >>> r, theta = mds([[0, 1, 2], [1, 0, 1], [2, 1, 0]])
    >>> r.round(6).tolist()
    [1.0, 0.0, 1.0]
    """
    distances = finite(distances, "distances")
    if distances.ndim != 2 or distances.size == 0:
        raise InputError(f"distances must be a matrix, not an array of shape {distances.shape}.")
    if distances.min() < 0 or distances.max() > checks.MAX_RADIUS:
        raise InputError(f"distances must lie from 0 to {checks.MAX_RADIUS:g}; rescale them.")
    try:
        square = np.cosh(distances if landmarks is None else distances[np.ravel(landmarks)])
    except IndexError:
        raise InputError(f"landmarks must be row numbers below {len(distances):,}.") from None
    if square.shape[0] != square.shape[1] or not np.allclose(square, square.T):
        raise InputError("distances must be square and symmetric, or come with their landmarks.")
    values, vectors = eigh(square, subset_by_index=(0, min(1, len(square) - 1)), check_finite=False)
    rounding = np.finfo(float).eps * square.sum(axis=1).max() * np.sqrt(len(square))
    # One landmark has only its positive eigenvalue, and both coordinates are then zero.
    axes = vectors * np.where(values < -rounding, -values, np.inf) ** -0.5 * np.ones(2)
    # A fixed sign for each axis, so that the result does not depend on the LAPACK build.
    axes *= np.sign(axes[np.argmax(np.abs(axes), axis=0), [0, 1]])
    chunks = np.array_split(distances, 1 + distances.size // _CHUNK)
    x, y = np.concatenate([np.cosh(chunk) @ axes for chunk in chunks]).T
    return np.arcsinh(np.hypot(x, y)), wrap(np.arctan2(y, x))

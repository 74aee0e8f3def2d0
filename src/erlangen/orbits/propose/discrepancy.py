"""How fast each linear flow moves a cloud's distribution, in maximum mean discrepancy.

For a kernel ``f(x . y)`` on a sphere, the squared speed of the flow of A is the mean over pairs of

    f'(x . y) Ax . Ay  +  f''(x . y) (y . Ax) (x . Ay),

a quadratic form in A that vanishes on the symmetries (Gretton et al., 2012, for the distance).
Unlike tangent spaces, it needs no neighbourhood that stays on one sheet of an orbit.
"""

from functools import lru_cache

import numpy as np

from ..._typing import Array
from .liepca import LiePCA

_SHARPNESS = 2.4  # makes the kernel a quarter of the radius wide, on a thousand points
_FLOOR = 0.25  # of a point's pair with itself: well above what chance gives a symmetry
_BLOCK = 256  # rows of a kernel matrix that stay in cache


def moment_operator(points: Array) -> LiePCA:
    """Return the form for the third and fourth moments, at a cost linear in the points.

    The kernel is ``t^3 / 3! + t^4 / 4!``, on the sphere where each coordinate has unit variance.
    """
    count, k = points.shape
    linear, quadratic = _features(points)
    third, fourth = linear @ quadratic.T / count, quadratic @ quadratic.T / count
    cubic, quartic = _unpacked(third.T @ third, k), _unpacked(fourth @ fourth, k) * (k / 2)
    slopes = np.einsum("iaja->ij", cubic / 2 + quartic / 3)
    return LiePCA(_form(slopes, cubic + quartic))


def kernel_operator(points: Array) -> LiePCA:
    """Return the form for the kernel of von Mises and Fisher, which sees every moment."""
    count, k = points.shape
    features = np.vstack(_features(points), dtype=np.float32)
    concentration = _SHARPNESS * count ** (2 / 7)  # Scott's rule, in three dimensions
    sums = np.zeros((len(features), len(features)))
    for start in range(0, count, _BLOCK):
        block, later = features[:, start : start + _BLOCK], features[:, start:]
        kernel = np.exp((concentration * block[:k].T) @ later[:k])
        size = len(kernel)
        kernel[:, :size] *= np.tri(size, k=-1, dtype=np.float32)  # each pair once
        sums += block @ (kernel @ later.T)
    sums = (sums + sums.T) / np.exp(concentration)
    slopes = sums[:k, :k] + _FLOOR * count / k * np.eye(k)
    return LiePCA(_form(slopes, concentration * _unpacked(sums[k:, k:], k)))


def _features(points: Array) -> tuple[Array, Array]:
    """Return, in columns, the unit vectors x and features whose products are ``(x . y)^2``."""
    units = points.T / (np.sqrt(np.vecdot(points, points)) + 1e-300)
    first, second, weights, _ = _pairs(len(units))
    return units, units[first] * units[second] * weights[:, None]


@lru_cache(maxsize=32)
def _pairs(k: int) -> tuple[Array, Array, Array, Array]:
    """Return the unordered pairs of coordinates, their weights, and the pair of each cell."""
    first, second = np.triu_indices(k)
    cells = np.empty((k, k), dtype=int)
    cells[first, second] = cells[second, first] = np.arange(len(first))
    return first, second, np.where(first == second, 1, np.sqrt(2)), cells.ravel()


def _unpacked(products: Array, k: int) -> Array:
    """Turn a table over two unordered pairs into a tensor of shape (k, k, k, k)."""
    *_, weights, cells = _pairs(k)
    return (products / np.outer(weights, weights))[cells][:, cells].reshape(k, k, k, k)


def _form(slopes: Array, bends: Array) -> Array:
    """Assemble the form from the sums of ``f' x y^T`` and of ``f'' (x x^T) (y y^T)``."""
    k = len(slopes)
    form = bends.transpose(2, 0, 1, 3).copy()
    np.einsum("iaib->iab", form)[:] += slopes
    return form.reshape(k * k, k * k)

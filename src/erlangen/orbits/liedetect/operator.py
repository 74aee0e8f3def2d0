"""Steps 1 and 2: orthonormalise a cloud, and estimate its Lie PCA operator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._checks import integer
from ..._errors import InputError
from ..._typing import Array
from ..data.observations import as_points
from ..data.reduction import Components
from ..propose.liepca import MAX_DIM, LiePCA


@dataclass(frozen=True, eq=False)
class Orthonormalization:
    """The result of `orthonormalize`.

    Attributes
    ----------
    points : ndarray, shape (N, k)
        ``(input - center) @ matrix.T``, with covariance ``I / k``: the mean squared norm is 1.
    center : ndarray, shape (n,)
    matrix : ndarray, shape (k, n)
    variances : ndarray
        Of the input's principal components, decreasing; dropped ones included.
    """

    points: Array
    center: Array
    matrix: Array
    variances: Array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.points, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Orthonormalization of {len(self.points)} points: {self.matrix.shape[::-1]}>"


def orthonormalize(points: Any, n_components: int | None = None) -> Orthonormalization:
    """Centre a cloud, keep the components above the noise, and give them equal variance.

    This is step 1 of LieDetect. A uniform sample of any linear orbit becomes a sample of an
    orbit of an orthogonal representation.

    Parameters
    ----------
    points : array_like, shape (N, n) or (N, ...)
    n_components : int, optional
        By default, a trailing run of components that looks like white noise is dropped.

    Examples
    --------
    >>> t = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    >>> ellipse = np.column_stack([5 + np.cos(t), 2 * np.sin(t), 0 * t])
    >>> np.allclose(np.linalg.norm(orthonormalize(ellipse).points, axis=1), 1)
    True
    """
    components = Components.of(as_points(points), robust=False)
    rank = len(components.variances)
    k = components.ranks[0] if n_components is None else integer(n_components, "n_components", 1)
    if k > rank:
        raise InputError(f"n_components must be between 1 and the rank, {rank}; got {k}.")
    factors = 1 / np.sqrt(k * components.variances[:k])
    matrix = (components.axes[:, :k] * factors).T / components.scale
    variances = components.variances * components.scale**2
    return Orthonormalization(
        components.points[:, :k] * factors, components.center, matrix, variances
    )


def lie_pca(points: Any, orbit_dim: int | None = None, n_neighbors: int | None = None) -> LiePCA:
    """Estimate the operator whose kernel is the symmetry algebra of a cloud.

    This is step 2 of LieDetect. Normal spaces come from local PCA. As there, the points
    should be centred and orthonormalised, and each enters through its direction alone.

    Parameters
    ----------
    points : array_like, shape (N, n)
        Or the result of `orthonormalize`. n is at most 48. The operator is averaged over at
        most 5,000 of the points, so its cost is linear in N.
    orbit_dim : int, optional
        The dimension of the cloud. By default it is read from the local variances.
    n_neighbors : int, optional
        By default it grows with the dimension of the cloud and the number of points.

    Examples
    --------
    >>> sphere = np.random.default_rng(0).standard_normal((2000, 3))
    >>> lie_pca(sphere / np.linalg.norm(sphere, axis=1, keepdims=True)).eigenvalues.round(1)
    array([0. , 0. , 0. , 0.1, 0.1, 0.1, 0.1, 0.1, 0.3])
    """
    points = as_points(points)
    count, n = points.shape
    if not 2 <= n <= MAX_DIM:
        raise InputError(f"lie_pca takes 2 to {MAX_DIM} columns, not {n}; orthonormalize first.")
    if (points == points[0]).all():
        raise InputError("The data are constant: every row is the same point.")
    if orbit_dim is not None:
        integer(orbit_dim, "orbit_dim", 1, n - 1)
    size = count - 1 if n_neighbors is None else integer(n_neighbors, "n_neighbors", 1)
    if not (orbit_dim or 1) <= size < count:
        raise InputError(f"Too few points ({count}) or neighbours ({size}) for local PCA.")
    return LiePCA.of(points, orbit_dim, n_neighbors)

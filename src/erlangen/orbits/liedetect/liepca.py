"""Step 2: the Lie PCA operator of Cahill, Mixon and Parshall."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ..data.observations import as_points
from ..propose.normals import LocalShape

MAX_DIM = 48  # the operator has n^4 entries, and its spectrum costs n^6
_MAX_ANCHORS = 5000


@dataclass(frozen=True, eq=False)
class LiePCA:
    """The operator ``A -> mean_i N_i A x_i x_i^T``, with ``N_i`` the normal projector at ``x_i``.

    Its kernel holds the linear vector fields that are tangent to the cloud.

    Attributes
    ----------
    operator : ndarray, shape (n * n, n * n)
        Acts on flattened matrices.
    """

    operator: Array

    @classmethod
    def from_normals(cls, normals: Array, points: Array) -> "LiePCA":
        """Sum the Kronecker products of the normals and ``x x^T`` in one matrix product."""
        return cls(normal_velocity_form(normals, points))

    @classmethod
    def from_matrix(cls, matrix: Any) -> "LiePCA":
        """Check a matrix that a caller gives as the operator."""
        operator = as_points(matrix, "entries of the operator")
        if operator.shape != (round(np.sqrt(len(operator))) ** 2,) * 2:
            raise InputError(f"Pass the result of lie_pca, not an array of shape {operator.shape}.")
        return cls(operator)

    @property
    def n(self) -> int:
        """The dimension of the space that the cloud lies in."""
        return round(np.sqrt(len(self.operator)))

    @cached_property
    def eigenvalues(self) -> Array:
        """The spectrum on all matrices, increasing."""
        return np.linalg.eigvalsh(self.operator)

    @cached_property
    def _skew(self) -> tuple[Array, Array]:
        n = self.n
        rows, columns = np.triu_indices(n, 1)
        upper, lower = rows * n + columns, columns * n + rows
        half = self.operator[upper] - self.operator[lower]
        values, vectors = np.linalg.eigh((half[:, upper] - half[:, lower]) / 2)
        matrices = np.zeros((len(values), n, n))
        matrices[:, rows, columns] = vectors.T / np.sqrt(2)
        return values, matrices - matrices.mT

    @property
    def skew_eigenvalues(self) -> Array:
        """The spectrum on skew matrices, increasing."""
        return self._skew[0]

    @property
    def skew_eigenvectors(self) -> Array:
        """Orthonormal skew matrices, shape (n (n - 1) / 2, n, n), in the same order."""
        return self._skew[1]

    @cached_property
    def gaps(self) -> Array:
        """The ratio of each skew eigenvalue's successor to it."""
        # The mean cost of all matrices stands after the end, for when every rotation is a symmetry.
        values = np.append(self.skew_eigenvalues, np.trace(self.operator) / self.n**2)
        values = np.maximum(values, 0) + 1e-2 * values[-1] + 1e-300
        return values[1:] / values[:-1]

    @property
    def kernel_dim(self) -> int:
        """The dimension of the symmetry algebra, by the widest gap in the skew spectrum."""
        return int(self.gaps.argmax()) + 1

    def __repr__(self) -> str:
        return f"<LiePCA in R^{self.n}, kernel of dimension {self.kernel_dim}>"


def normal_velocity_form(normals: Array, points: Array) -> Array:
    """Return the quadratic form ``A -> mean_i (A x_i)^T N_i (A x_i)`` on flattened matrices."""
    count, k, n = len(points), normals.shape[1], points.shape[1]
    outer = (points[:, :, None] * points[:, None, :]).reshape(count, -1)
    form = normals.reshape(count, -1).T @ outer / count
    return form.reshape(k, k, n, n).swapaxes(1, 2).reshape(k * n, k * n)


def lie_pca(points: Any, orbit_dim: int | None = None, n_neighbors: int | None = None) -> LiePCA:
    """Estimate the operator whose kernel is the symmetry algebra of a cloud.

    This is step 2 of LieDetect. Normal spaces come from local PCA. As in the talk, the points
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
    if orbit_dim is not None and not 1 <= orbit_dim < n:
        raise InputError(f"orbit_dim must be between 1 and {n - 1}; got {orbit_dim}.")
    if n_neighbors is None:
        n_neighbors = min(max(4 * (orbit_dim or 3) + 4, round(np.sqrt(count) / 2)), count - 1)
    if not (orbit_dim or 1) <= n_neighbors < count:
        raise InputError(f"Too few points ({count}) or neighbours ({n_neighbors}) for local PCA.")
    points = np.random.default_rng(0).permutation(points / (np.abs(points).max() or 1.0))
    shape = LocalShape(points, _MAX_ANCHORS, n_neighbors)
    norms = np.linalg.norm(shape.anchors, axis=1, keepdims=True)
    normals = shape.normals(orbit_dim or shape.dimensions()[0])
    return LiePCA.from_normals(normals, shape.anchors / np.where(norms > 0, norms, 1))

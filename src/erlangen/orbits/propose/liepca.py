"""The Lie PCA operator of Cahill, Mixon and Parshall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._typing import Array
from .normals import LocalShape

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
    def of(cls, points: Array, dim: int | None, n_neighbors: int | None = None) -> "LiePCA":
        """Take the normal spaces of a cloud of dimension `dim` from local PCA."""
        if n_neighbors is None:
            count = len(points)
            n_neighbors = min(max(4 * (dim or 3) + 4, round(np.sqrt(count) / 2)), count - 1)
        points = np.random.default_rng(0).permutation(points / (np.abs(points).max() or 1.0))
        shape = LocalShape(points, _MAX_ANCHORS, n_neighbors)
        norms = np.linalg.norm(shape.anchors, axis=1, keepdims=True)
        normals = shape.normals(dim or shape.dimensions()[0])
        return cls.from_normals(normals, shape.anchors / np.where(norms > 0, norms, 1))

    @classmethod
    def from_normals(cls, normals: Array, points: Array) -> "LiePCA":
        """Sum the Kronecker products of the normals and ``x x^T`` in one matrix product."""
        return cls(normal_velocity_form(normals, points))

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

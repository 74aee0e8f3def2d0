"""The model: an affine image of the orbit of an orthogonal representation."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..._typing import Array
from ...groups import Group, Representation
from ...groups.stabilizer import orbit_dimension

# Grid points per radius of length, along each direction of the orbit. The coarse density puts
# nearly every point in the basin of its nearest grid point; the fine one is used while it is cheap.
_COARSE, _FINE = 5.5, 32.0
_GRID_SIZES = (256, 1024, 16_384)


@dataclass(frozen=True, eq=False)
class Orbit:
    """The set of points ``center + matrix @ rho(g) @ base``.

    Attributes
    ----------
    representation : Representation
        rho, in R^m.
    base : ndarray, shape (m,)
    matrix : ndarray, shape (k, m)
    center : ndarray, shape (k,)
    """

    representation: Representation
    base: Array
    matrix: Array
    center: Array

    @classmethod
    def regress(
        cls, representation: Representation, base: Array, elements: Array, points: Array
    ) -> "Orbit":
        """Return the least-squares orbit through points whose group coordinates are known."""
        design = with_constant(representation.act(elements, base))
        affine = (design.T @ points).T @ inverse_gram(design)
        return cls(representation, base, affine[:, :-1], affine[:, -1])

    def mapped(self, matrix: Array, center: Array) -> "Orbit":
        """Return another affine image of the same standard orbit, with what is known of that."""
        image = Orbit(self.representation, self.base, matrix, center)
        vars(image).update(dim=self.dim, spreads=self.spreads)
        return image

    @property
    def group(self) -> Group:
        return self.representation.group

    @cached_property
    def dim(self) -> int:
        """The dimension of the orbit, which is below the group's if there is a stabiliser."""
        return orbit_dimension(self.representation, self.base)

    @cached_property
    def radius(self) -> float:
        """The root-mean-square distance from the centre, under the Haar measure."""
        scaled = self.matrix * self.spreads
        return math.sqrt(np.vdot(scaled, scaled))

    @cached_property
    def spreads(self) -> Array:
        """The standard deviation of each standard coordinate, under the Haar measure."""
        return np.sqrt(self.representation.part_means(self.base**2))

    @cached_property
    def semiaxes(self) -> Array:
        """The standard deviations along the principal axes, decreasing."""
        return np.linalg.svd(self.matrix * self.spreads, compute_uv=False)

    @property
    def is_linear(self) -> bool:
        """Whether the harmonics span independent directions, so that a linear map turns them."""
        k, m = self.matrix.shape
        columns = self.matrix / (np.diag(self.isometric.matrix) + 1e-300)
        return m <= k and np.linalg.svd(columns, compute_uv=False)[-1] > 0.03

    @cached_property
    def isometric(self) -> "Orbit":
        """The orbit in R^m of an orthogonal action whose parts have the same sizes as these."""
        sizes = np.sqrt(self.representation.part_means((self.matrix**2).sum(axis=0)))
        return self.mapped(np.diag(sizes), np.zeros(len(sizes)))

    @cached_property
    def velocities(self) -> Array:
        """The maps from standard coordinates to the velocity along each generator, (d, k, m)."""
        return self.matrix @ self.representation.generators

    @cached_property
    def velocity_gram(self) -> Array:
        """The mean products of the velocities along the generators, shape (d, d)."""
        spread = (self.velocities * self.spreads).reshape(self.group.dim, -1)
        return spread @ spread.T

    @cached_property
    def speeds(self) -> Array:
        """The root-mean-square speed along each principal direction of the orbit, slowest first."""
        gram = self.velocity_gram
        return np.sqrt(np.abs(np.linalg.eigvalsh(gram)[-self.dim :]) if len(gram) > 1 else gram[0])

    def standard(self, elements: Array) -> Array:
        """Return ``rho(g) @ base`` for each element."""
        return self.representation.act(elements, self.base)

    def points(self, elements: Array) -> Array:
        """Return the point of the orbit for each element."""
        return self.standard(elements) @ self.matrix.T + self.center

    @cached_property
    def grid(self) -> tuple[Array, Array]:
        """Elements spread finely enough to start a search, and their standard coordinates."""
        paces = (self.speeds / self.radius).tolist()
        least, cheap, most = _GRID_SIZES
        fine = min(max(math.prod(_FINE * pace for pace in paces), least), cheap)
        size = min(max(math.prod(max(_COARSE * pace, 1) for pace in paces), fine), most)
        elements = _group_grid(self.group, 1 << int(size).bit_length())[: int(size)]
        return elements, self.standard(elements)

    @cached_property
    def in_span(self) -> tuple["Orbit", Array]:
        """The orbit in orthonormal coordinates on its span, and their axes (k, m)."""
        k, m = self.matrix.shape
        axes, matrix = np.linalg.qr(self.matrix) if k > m else (np.eye(k), self.matrix)
        return self.mapped(matrix, np.zeros(len(matrix))), axes

    @cached_property
    def inverse(self) -> Array:
        """The least-squares map from offsets to standard coordinates, shape (m, k)."""
        k, m = self.matrix.shape
        return np.linalg.pinv(self.matrix) if k < m else inverse_gram(self.matrix) @ self.matrix.T


@lru_cache(maxsize=16)
def _group_grid(group: Group, size: int) -> Array:
    elements = group.grid(size)
    elements.flags.writeable = False
    return elements


def with_constant(rows: Array) -> Array:
    """Append a column of ones."""
    padded = np.empty((len(rows), rows.shape[1] + 1))
    padded[:, :-1], padded[:, -1] = rows, 1.0
    return padded


def inverse_gram(design: Array) -> Array:
    """Return the inverse of ``design.T @ design``, kept finite where it is singular."""
    gram = design.T @ design
    diagonal = np.einsum("ii->i", gram)
    diagonal += 1e-15 * diagonal.sum() + 1e-300
    return np.linalg.inv(gram)

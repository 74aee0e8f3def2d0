"""Estimates of a cloud's symmetry algebra, from its distribution or from its normal spaces."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from ..._typing import Array
from .discrepancy import kernel_operator, moment_operator
from .liepca import LiePCA
from .normals import LocalShape, VanishingPolynomials

_MAX_MONOMIALS = 350  # quartics in R^7, cubics in R^10
_COSTLY = 24  # beyond this dimension one scale of neighbourhoods is all that is affordable
_LEAST_GAP = 1.2  # a ratio of eigenvalues that sampling alone often makes
_CLEAR_GAP = 1.5  # below such a gap, eigenvectors err by less than a fit can mend
_SMALL = slice(3, 7)  # the dimensions that the symmetry of a 2- or 3-manifold can have, with su(2)


@dataclass(frozen=True, eq=False)
class Algebra:
    """An estimated symmetry: skew matrices in coordinates where the action is nearly orthogonal.

    Attributes
    ----------
    basis : ndarray, shape (D, k, k)
    points : ndarray, shape (N, k)
        The core of the view in those coordinates: ``view = center + matrix @ point``.
    """

    basis: Array
    points: Array
    center: Array
    matrix: Array


def polynomials(points: Array, noise: Array, degree: int) -> VanishingPolynomials:
    """Return the vanishing polynomials of points, given the noise's variance along each axis."""
    enough = 20 * math.comb(points.shape[1] + degree, degree) + 500
    return VanishingPolynomials(points[:enough], degree, noise * len(noise) / noise.sum())


def likely_algebras(white: Array, spreads: Array) -> Iterator[Algebra]:
    """Yield the cheapest estimates, for a whitened cloud of three dimensions or fewer."""
    if (k := len(spreads)) < 3:
        return
    # A few moments mostly settle it. Where they nearly vanish, pairs of points must.
    for form, least_gap in ((moment_operator, _CLEAR_GAP), (kernel_operator, 1.0)):
        for basis in _kernels(form(white), 2, least_gap, _SMALL):
            yield Algebra(basis, white, np.zeros(k), np.diag(spreads))


class Algebras:
    """The distinct estimates from every source, computed as they are first needed.

    They are in coordinates where the cloud lies on a sphere, however unevenly it is sampled.
    """

    def __init__(self, white: Array, spreads: Array, quadrics: VanishingPolynomials) -> None:
        center, form = quadrics.ellipsoid() or (np.zeros(len(spreads)), np.eye(len(spreads)))
        sizes, axes = np.linalg.eigh(form)
        root = (axes * np.sqrt(sizes)) @ axes.T
        points, matrix = (white - center) @ root, spreads[:, None] * np.linalg.inv(root)
        self._points = points
        self._source = (
            Algebra(b, points, spreads * center, matrix) for b in _bases(points, matrix)
        )
        self._seen: list[Algebra] = []

    @cached_property
    def _thickness(self) -> float:
        """The interquartile range of the squared norms, over their median."""
        low, middle, high = np.quantile(np.vecdot(self._points, self._points), [0.25, 0.5, 0.75])
        return float((high - low) / middle)

    @property
    def near_sphere(self) -> bool:
        """Whether the norms vary clearly less than a Gaussian's, as a linear orbit's must."""
        return self._thickness < 0.8 * np.sqrt(2 / self._points.shape[1])

    @property
    def on_sphere(self) -> bool:
        """Whether they vary clearly less than a filled ball's too, whose figure is 2.2 / k."""
        return self._thickness < 1.5 / self._points.shape[1]

    def __iter__(self) -> Iterator[Algebra]:
        yield from self._seen
        for algebra in self._source:
            if not any(_alike(algebra.basis, other.basis) for other in self._seen):
                self._seen.append(algebra)
                yield algebra


def _bases(points: Array, matrix: Array) -> Iterator[Array]:
    count, k = points.shape
    anchors, noise = max(1000, 3 * k * k), (np.linalg.inv(matrix) ** 2).sum(axis=1)
    # Cubics come first: they see an orbit within a sphere, where quadrics see the sphere.
    degrees = [d for d in (3, 2, 4) if math.comb(k + d, d) <= min(_MAX_MONOMIALS, count / 2)]
    for degree, n_neighbors in zip_longest(degrees, (12, 40, 100) if k <= _COSTLY else (12,)):
        if degree:
            normals = polynomials(points, noise, degree).normals(anchors, 1)
            yield from _kernels(LiePCA.from_normals(normals, points[: len(normals)]), 1)
        if n_neighbors and n_neighbors <= count / 4:
            shape = LocalShape(points, anchors, n_neighbors)
            for dim in shape.dimensions()[:2]:
                yield from _kernels(LiePCA.from_normals(shape.normals(dim), shape.anchors), 2)


def _kernels(
    operator: LiePCA, count: int, least_gap: float = _LEAST_GAP, dims: slice = slice(None)
) -> Iterator[Array]:
    """Yield the eigenvectors below each of the widest gaps, among some dimensions."""
    gaps = np.append(0, operator.gaps)
    for dim in sorted(range(len(gaps))[dims], key=lambda dim: -gaps[dim])[:count]:
        if gaps[dim] > least_gap:
            yield operator.skew_eigenvectors[:dim]


def _alike(first: Array, second: Array) -> bool:
    """Whether two spans lie within about five degrees of each other."""
    overlap = first.reshape(len(first), -1) @ second.reshape(len(second), -1).T
    return len(first) == len(second) and (overlap**2).sum() > 0.992 * len(first)

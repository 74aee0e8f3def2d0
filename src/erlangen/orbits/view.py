"""A view of a cloud: a few of its coordinates, whitened, and the algebras that they suggest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from .._typing import Array
from .liepca import MAX_DIM, LiePCA
from .neighbors import median, outlier_cut, spacing
from .normals import LocalShape, VanishingPolynomials, closest_chords
from .reduce import GAP, Components

_MAX_MONOMIALS = 350  # quartics in R^7, cubics in R^10
_FEW_COLUMNS = 16
_SPARSE = 7  # from this dimension on, an orbit of SO(3) can be far larger than its radius
_SCREENED = 2000
_LEAST_GAP = 1.2  # a ratio of eigenvalues that sampling alone often makes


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


@dataclass(frozen=True, eq=False)
class View:
    """Uncorrelated, centred coordinates of the rows of a cloud.

    Attributes
    ----------
    points : ndarray, shape (N, k)
    core : ndarray
        The rows that proposals are made from; over these the coordinates are uncorrelated.
    """

    points: Array
    core: Array

    @cached_property
    def spreads(self) -> Array:
        return np.sqrt((self.points[self.core] ** 2).mean(axis=0))

    @cached_property
    def white(self) -> Array:
        """The core with unit variance along every coordinate."""
        return self.points[self.core] / self.spreads

    @cached_property
    def structured(self) -> bool:
        """Whether the points lie on a shell, or closer together than in any elliptical cloud."""
        points = self.white[:_SCREENED]
        count, k = points.shape
        squares = np.vecdot(points, points)
        if squares.var() < 0.25 * 2 / k * squares.mean() ** 2:  # a Gaussian has 2 / k
            return True
        # Give the points the radii of a Gaussian sample, and compare with that sample.
        gaussian = np.random.default_rng(0).standard_normal((count, k))
        radii = np.sort(np.vecdot(gaussian, gaussian))[squares.argsort().argsort()]
        points = points * np.sqrt(radii / (squares + 1e-300))[:, None]
        return median(spacing(points, 1, 200)) < 0.85 * median(spacing(gaussian, 1, 200))

    @cached_property
    def quadrics(self) -> VanishingPolynomials:
        return self._polynomials(self.white, np.diag(self.spreads), 2)

    def trimmed_core(self) -> Array:
        """Return the core less the rows on which the quadrics are far from vanishing."""
        misfits = self.quadrics.misfits()
        return self.core[: len(misfits)][misfits <= outlier_cut(misfits)]

    @staticmethod
    def _polynomials(points: Array, matrix: Array, degree: int) -> VanishingPolynomials:
        noise = (np.linalg.inv(matrix) ** 2).sum(axis=1)
        enough = 20 * math.comb(points.shape[1] + degree, degree) + 500
        return VanishingPolynomials(points[:enough], degree, noise / noise.mean())

    @cached_property
    def _rounded(self) -> tuple[Array, Array, Array]:
        """Coordinates in which the cloud lies on a sphere, however unevenly it is sampled."""
        k = len(self.spreads)
        center, form = self.quadrics.ellipsoid() or (np.zeros(k), np.eye(k))
        sizes, axes = np.linalg.eigh(form)
        root = (axes * np.sqrt(sizes)) @ axes.T
        matrix = self.spreads[:, None] * np.linalg.inv(root)
        return (self.white - center) @ root, self.spreads * center, matrix

    def likely_algebras(self) -> Iterator[Algebra]:
        """Yield the cheapest estimates, from few small neighbourhoods of a cloud of dimension 3."""
        k = len(self.spreads)
        # Strands that pass close to each other blur small neighbourhoods, but not large ones.
        for n_neighbors in (10, 32) if k >= 3 else ():
            shape = LocalShape(self.white, 3 * k * k + 5 * n_neighbors, n_neighbors)
            operator = LiePCA.from_normals(shape.normals(min(3, k - 1)), shape.anchors)
            yield from _kernels(operator, self.white, np.zeros(k), np.diag(self.spreads), 2)

    @cached_property
    def algebras(self) -> "Remembered":
        """Estimates from every source of normals, computed as they are first needed."""
        return Remembered(self._algebras())

    def _algebras(self) -> Iterator[Algebra]:
        points, center, matrix = self._rounded
        count, k = points.shape
        anchors = max(1000, 3 * k * k)
        if k >= _SPARSE:
            operator = LiePCA.from_normals(*closest_chords(points))
            yield Algebra(operator.skew_eigenvectors[:3], points, center, matrix)
        affordable = [d for d in (3, 2, 4) if math.comb(k + d, d) <= min(_MAX_MONOMIALS, count / 2)]
        # Cubics come first: they see an orbit within a sphere, where quadrics see the sphere.
        for degree, n_neighbors in zip_longest(affordable, (12, 40, 100) if k <= 24 else (12,)):
            if degree:
                normals = self._polynomials(points, matrix, degree).normals(anchors, 1)
                operator = LiePCA.from_normals(normals, points[: len(normals)])
                yield from _kernels(operator, points, center, matrix, 1)
            if n_neighbors and n_neighbors <= count / 4:
                shape = LocalShape(points, anchors, n_neighbors)
                for dim in shape.dimensions()[:2]:
                    operator = LiePCA.from_normals(shape.normals(dim), shape.anchors)
                    yield from _kernels(operator, points, center, matrix, 2)


class Views:
    """The views of one cloud: of all its rows, its dense part or an even cover of it."""

    def __init__(self, cloud: Components) -> None:
        self._cloud = cloud
        self._plain = self._of(cloud)

    def __iter__(self) -> Iterator[View]:
        yield from self.likeliest()
        yield from self._spread
        for views in zip_longest(self._plain[1:], self._dense[1:]):
            yield from (view for view in views if view and view.structured)

    def likeliest(self) -> Iterator[View]:
        """Yield the whole cloud and its dense part, each in its likeliest number of columns."""
        # Outliers spread over every column, and many columns cost more than removing them.
        dense_first = self._cloud.ranks[0] > _FEW_COLUMNS
        for dense in (dense_first, not dense_first):
            views = self._dense if dense else self._plain
            yield from (view for view in views[:1] if view.structured)

    def narrow(self) -> Iterator[View]:
        """Yield views of few columns that leave out only noise, or little of the variance."""
        yield from (view for view in self.likeliest() if len(view.spreads) <= _FEW_COLUMNS)
        cloud = self._cloud
        if cloud.ranks[0] > _FEW_COLUMNS:
            variances = cloud.variances[: _FEW_COLUMNS + 1]
            enough = np.cumsum(variances)[:-1] > 0.98 * cloud.variances.sum()
            for k in np.flatnonzero(enough & (variances[:-1] > GAP * variances[1:]))[:1] + 1:
                if k > 1 and (view := View(cloud.points[:, :k], cloud.core)).structured:
                    yield view

    @staticmethod
    def _of(cloud: Components) -> list[View]:
        ranks = [k for k in cloud.ranks if 2 <= k <= min(MAX_DIM, len(cloud.core) // 3)]
        return [View(cloud.points[:, :k], cloud.core) for k in ranks]

    @cached_property
    def _gaps(self) -> Array:
        rows = self._cloud.core
        return spacing(self._cloud.points[rows], min(3, len(rows) - 1))

    @cached_property
    def _spread(self) -> list[View]:
        """The view in which seldom visited places count as much as others, by repeating rows."""
        repeats = np.clip(np.rint(self._gaps / (median(self._gaps) + 1e-300)), 1, 30).astype(int)
        if np.mean(repeats > 3) < 0.02 or not any(view.structured for view in self._plain[:1]):
            return []
        cover = np.random.default_rng(0).permutation(np.repeat(self._cloud.core, repeats))
        return self._of(self._cloud.among(cover))[:1]

    @cached_property
    def _dense(self) -> list[View]:
        """Views of the rows that have close neighbours, as scattered outliers do not."""
        rows, gaps = self._cloud.core, self._gaps
        # Noise in many dimensions adds a constant to the gaps, so judge by their spread.
        low, middle = np.quantile(gaps, [0.1, 0.4])
        core = rows[gaps <= middle + 4 * (middle - low)]
        views = self._of(self._cloud.among(core)) if len(core) < 0.98 * len(rows) else []
        if not views or not views[0].structured:
            return views
        return self._of(self._cloud.among(views[0].trimmed_core()))


def _kernels(
    operator: LiePCA, points: Array, center: Array, matrix: Array, count: int
) -> Iterator[Algebra]:
    gaps = operator.gaps
    for dim in np.argsort(-gaps, kind="stable")[:count] + 1:
        if gaps[dim - 1] > _LEAST_GAP:
            yield Algebra(operator.skew_eigenvectors[:dim], points, center, matrix)


class Remembered:
    """A lazy sequence of algebras that leaves out those that it has already met."""

    def __init__(self, source: Iterator[Algebra]) -> None:
        self._source = source
        self._seen: list[Algebra] = []

    def __iter__(self) -> Iterator[Algebra]:
        yield from self._seen
        for algebra in self._source:
            if not any(_alike(algebra.basis, other.basis) for other in self._seen):
                self._seen.append(algebra)
                yield algebra


def _alike(first: Array, second: Array) -> bool:
    """Whether two spans lie within about five degrees of each other."""
    overlap = first.reshape(len(first), -1) @ second.reshape(len(second), -1).T
    return len(first) == len(second) and (overlap**2).sum() > 0.992 * len(first)

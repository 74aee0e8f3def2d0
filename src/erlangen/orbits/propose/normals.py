"""Estimates of a cloud's normal spaces, as one symmetric matrix at each point."""

from functools import cached_property, lru_cache

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array
from ..inference.monomials import monomial_factors, monomial_values

_FLATTEST = 0.04  # an ellipsoid with axes beyond 5 to 1 in whitened coordinates is a cylinder


class LocalShape:
    """Principal components of the neighbourhoods of the first `anchors` points.

    Each belongs to the neighbourhood's mean, where its error from curvature is least.
    """

    def __init__(self, points: Array, anchors: int, n_neighbors: int) -> None:
        around = points.take(nearest(points[:anchors], points, n_neighbors + 1)[0], axis=0)
        self.anchors = np.einsum("nik->nk", around) / around.shape[1]
        around -= self.anchors[:, None]
        self._scatters = around.mT.copy() @ around

    @cached_property
    def variances(self) -> Array:
        """The sums of squares along the principal axes, increasing."""
        return np.linalg.eigvalsh(self._scatters)

    @cached_property
    def _axes(self) -> Array:
        return np.linalg.eigh(self._scatters)[1]

    def dimensions(self) -> list[int]:
        """Return the possible dimensions of the cloud, by the gap in the local variances."""
        shares = self.variances / (self.variances[:, -1:] + 1e-300)
        spreads = np.sqrt(np.maximum(np.median(shares, axis=0)[::-1], 0))
        return (np.argsort(-spreads[:-1] / (spreads[1:] + 0.1)) + 1).tolist()

    def normals(self, dim: int) -> Array:
        """Return the projectors on the normal spaces, shape (anchors, k, k)."""
        tangents = self._axes[:, :, -dim:]
        return np.eye(tangents.shape[1]) - tangents @ tangents.mT.copy()


@lru_cache(maxsize=32)
def _monomials(k: int, degree: int) -> tuple[Array, Array, Array]:
    """Index the monomials in k variables up to a degree, lowest first.

    Returns the factors of each, with k standing for 1; and, for each variable and monomial,
    the exponent and the index of the monomial that is left after differentiating.
    """
    factors = monomial_factors(k, degree)
    terms = [tuple(variable for variable in row if variable < k) for row in factors.tolist()]
    index = {term: i for i, term in enumerate(terms)}
    exponents, lowered = np.zeros((2, k, len(terms)), dtype=int)
    for i, term in enumerate(terms):
        for position, variable in enumerate(term):
            exponents[variable, i] += 1
            lowered[variable, i] = index[term[:position] + term[position + 1 :]]
    return factors, exponents, lowered


@lru_cache(maxsize=32)
def _slope_terms(k: int, degree: int) -> list[tuple[Array, Array, Array]]:
    """Index the products of two monomials' derivatives, in flattened tables of all pairs.

    For each variable: the pairs that contain it, those left by differentiating, and the factors.
    """
    factors, *tables = _monomials(k, degree)
    terms = []
    for exponents, lowered in zip(*tables, strict=True):
        has = np.flatnonzero(exponents)
        cells, sources = (np.add.outer(len(factors) * i, i).ravel() for i in (has, lowered[has]))
        terms.append((cells, sources, np.outer(exponents[has], exponents[has]).ravel()))
    return terms


class VanishingPolynomials:
    """The polynomials that come nearest to vanishing on a cloud.

    They minimise ``sum q(x)^2 / sum |grad q(x)|^2`` (Taubin), a first-order distance to the
    zero set. This needs no neighbourhoods and no uniform sampling.

    Parameters
    ----------
    points : ndarray, shape (N, k)
    degree : int
    noise : ndarray, shape (k,)
        The relative variance of the noise along each coordinate.
    """

    def __init__(self, points: Array, degree: int, noise: Array) -> None:
        factors, self._exponents, self._lowered = _monomials(points.shape[1], degree)
        self._values = monomial_values(points, factors)
        moments = self._values @ self._values.T / len(points)
        slopes = np.zeros(moments.size)
        terms = _slope_terms(len(noise), degree)
        for weight, (cells, sources, products) in zip(noise, terms, strict=True):
            slopes[cells] += weight * products * moments.take(sources)
        spread = (moments - np.outer(moments[0], moments[0]))[1:, 1:]
        slopes[:: len(moments) + 1] *= 1 + 1e-10
        slopes = slopes.reshape(moments.shape)[1:, 1:]
        whiten = np.linalg.inv(np.linalg.cholesky(slopes))
        defects, vectors = np.linalg.eigh(whiten @ spread @ whiten.T)
        self.defects = np.maximum(defects, 0) + 1e-12 * defects[-1]
        self._coefficients = whiten.T @ vectors
        self._factors, self._slopes = factors[1:], slopes

    def _weights(self, count: int) -> Array:
        """At least `count` polynomials vanish; the weight of the rest falls with their defect."""
        return np.minimum(1.5 * self.defects[count - 1] / self.defects, 1.0) ** 2

    def distances(self) -> Array:
        """Return the first-order distance from each point to the zero set that fits best."""
        values = self._coefficients[:, 0] @ self._values[1:]
        return np.abs(values - values.mean())

    def misfits(self) -> Array:
        """Return the sum of squares of the vanishing polynomials at each point."""
        weights = self._weights(len(self._lowered) // 2) / np.sqrt(self.defects)
        values = (self._coefficients * weights).T @ self._values[1:]
        return ((values - np.median(values, axis=1, keepdims=True)) ** 2).sum(axis=0)

    def ellipsoid(self) -> tuple[Array, Array] | None:
        """Return the centre and the form of the vanishing quadric nearest to the unit sphere."""
        k = len(self._lowered)
        first, second = self._factors.T
        nearest = (first == second) @ self._slopes @ self._coefficients
        form = np.zeros((k + 1, k + 1))
        form[first, second] = self._coefficients @ (nearest * (self._weights(1) > 0.1))
        form = (form + form.T) / 2
        sizes = np.linalg.eigvalsh(form[:k, :k])
        if sizes[0] <= _FLATTEST * sizes[-1]:
            return None
        return -np.linalg.solve(form[:k, :k], form[:k, k]), form[:k, :k] / sizes.mean()

    def normals(self, anchors: int, count: int) -> Array:
        """Return ``sum grad q grad q^T`` at the first points, over `count` or more polynomials."""
        weights = self._weights(count)
        used = weights > 0.1
        coefficients = self._coefficients[:, used] * weights[used]
        k, n_lower = len(self._lowered), self._lowered.max() + 1
        derivatives = np.zeros((n_lower, k, coefficients.shape[1]))
        variable, term = np.nonzero(self._exponents)
        scaled = self._exponents[variable, term, None] * coefficients[term - 1]
        derivatives[self._lowered[variable, term], variable] = scaled
        gradients = self._values[:n_lower, :anchors].T @ derivatives.reshape(n_lower, -1)
        gradients *= np.sqrt(len(gradients) / np.vdot(gradients, gradients))
        gradients = gradients.reshape(len(gradients), k, -1)
        return gradients @ gradients.mT.copy()  # BLAS is slow on many small symmetric products

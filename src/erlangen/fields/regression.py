"""Bayesian linear regression, and the kernel basis that it is mostly used with."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

from .._neighbors import squared_distances
from .._typing import Array

# Penalties, relative to the largest eigenvalue of the normal equations. Below these lies rounding.
_PENALTIES = np.logspace(-15, 1, 49)
_JITTER = 1e-11  # Keeps the centres' kernel matrix positive definite in double precision.


@dataclass(frozen=True, eq=False)
class Ridge:
    """Ridge regression of several columns, each with the penalty of greatest marginal likelihood.

    Attributes
    ----------
    coefficients : ndarray, shape (p, m)
    penalties, variances : ndarray, shape (m,)
        The noise variance over the coefficients' prior variance; and the noise variance.
    residuals, weights : ndarray, shapes (N, m) and (N, 1)
        The weighted residuals, and the rows' weights.
    cost : float
        Twice the negative log marginal likelihood, up to a constant.
    """

    coefficients: Array
    penalties: Array
    variances: Array
    residuals: Array
    cost: float
    _design: Array
    _eigenvalues: Array
    _eigenvectors: Array
    weights: Array

    @classmethod
    def fit(cls, design: Array, targets: Array, weights: Array | None = None) -> Self:
        """Regress targets (N, m) on a design (N, p), each row multiplied by its weight (N, 1)."""
        n = len(design)
        if weights is None:
            weights = np.ones((n, 1))
        else:
            design, targets = weights * design, weights * targets
        values, vectors = np.linalg.eigh(design.T @ design)
        values = np.maximum(values, 0)
        moments = vectors.T @ (design.T @ targets)
        grid = values[-1] * _PENALTIES
        shrunk = values + grid[:, None]
        total = (targets**2).sum(axis=0)
        squares = np.maximum(total - (1 / shrunk) @ moments**2, 1e-15 * total + 1e-300)
        costs = n * np.log(squares / n) + np.log(shrunk / grid[:, None]).sum(axis=1)[:, None]
        best = costs.argmin(axis=0)
        coefficients = vectors @ (moments / shrunk[best].T)
        variances = squares[best, np.arange(len(best))] / n
        residuals = targets - design @ coefficients
        cost = float(costs.min(axis=0).sum())
        return cls(
            coefficients, grid[best], variances, residuals, cost, design, values, vectors, weights
        )

    @cached_property
    def held_out_residuals(self) -> Array:
        """Return each row's residual under the fit to all other rows."""
        inverse = 1 / (self._eigenvalues[:, None] + self.penalties)
        leverages = (self._design @ self._eigenvectors) ** 2 @ inverse
        return self.residuals / np.maximum(1 - leverages, 1e-10)

    def errors(self, n_draws: int, rng: np.random.Generator) -> Array:
        """Return draws of the coefficients' error, shape (p, n_draws, m).

        The noise's part is a wild bootstrap (Wu, 1986), so noise and misfit may vary from place
        to place. The prior's part covers what the data leave open. With even noise, their sum is
        a draw from the posterior.
        """
        noise = np.sqrt(self.residuals * self.held_out_residuals) * np.sign(self.residuals)
        signs = rng.choice([-1.0, 1.0], (len(noise), n_draws, 1))
        moments = np.tensordot(self._design.T, signs * noise[:, None], 1)
        # An exact fit has no noise to measure the prior by, but its coefficients show the width.
        prior = np.maximum(self.variances / self.penalties, np.mean(self.coefficients**2, axis=0))
        moments += self.penalties * np.sqrt(prior) * rng.standard_normal(moments.shape)
        moments = np.tensordot(self._eigenvectors.T, moments, 1)
        moments /= self._eigenvalues[:, None, None] + self.penalties
        return np.tensordot(self._eigenvectors, moments, 1)


def inverse_multiquadric(first: Array, second: Array) -> Array:
    """Return ``(1 + |a - b|^2)^(-1/2)`` for each of some points a and each of others b."""
    values = squared_distances(first, second)
    values += 1
    return np.reciprocal(np.sqrt(values, out=values), out=values)


class KernelBasis:
    """Nyström's basis for a Gaussian process with the kernel ``(1 + |(x - x') A|^2)^(-1/2)``.

    This inverse multiquadric is a mixture of Gaussian kernels of all widths, so one `metric` A
    serves functions that are smooth in one place and sharp in another.
    """

    def __init__(self, centers: Array, metric: Array) -> None:
        self.metric, self._centers = metric, centers @ metric
        gram = inverse_multiquadric(self._centers, self._centers) + _JITTER * np.eye(len(centers))
        self._whiten = dtrtri(cholesky(gram, check_finite=False))[0]

    def design(self, points: Array) -> Array:
        """Return the basis functions' values, shape (N, p)."""
        return inverse_multiquadric(points @ self.metric, self._centers) @ self._whiten

    def gradients(self, points: Array, coefficients: Array) -> Array:
        """Return the gradients (N, q, n) of the functions with coefficients (p, q)."""
        points, weights = points @ self.metric, self._whiten @ coefficients
        slopes = inverse_multiquadric(points, self._centers)
        slopes *= slopes * slopes
        moments = np.tensordot(slopes, weights[:, :, None] * self._centers[:, None], 1)
        return (moments - (slopes @ weights)[:, :, None] * points[:, None]) @ self.metric.T


def covering_points(points: Array, count: int) -> Array:
    """Return the positions of up to `count` distinct points that cover the others.

    Half are the first rows, which follow the density. Each of the rest is the point farthest from
    those before it, so that the tails are covered too.
    """
    chosen = np.sort(np.unique(points[: count // 2], axis=0, return_index=True)[1]).tolist()
    gaps = squared_distances(points, points[chosen]).min(axis=1)
    norms = (points**2).sum(axis=1)
    while len(chosen) < count and gaps.max() > 1e-10:
        chosen.append(far := int(gaps.argmax()))
        gaps = np.minimum(gaps, norms + norms[far] - 2 * points @ points[far])
    return np.array(chosen)


def gradient_axes(gradients: Array) -> tuple[Array, Array]:
    """Return the RMS slopes along the principal axes of gradients, steepest first, and the axes."""
    rows = gradients.reshape(-1, gradients.shape[-1])
    squares, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return np.sqrt(np.maximum(squares[::-1], 1e-12 * squares[-1] + 1e-300)), axes[:, ::-1]

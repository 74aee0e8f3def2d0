"""Fit a smooth map of a grid, a noise model and a prior together, by EM.

Each row is spread over the nodes by its posterior, so thick noise biases nothing. The E-step is
one matrix product, and the M-step a regression on the nodes alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..._typing import Array
from ..models.noise import Moments, Noise
from ..models.priors import Prior

_TOLERANCE = 5e-4  # nats a row: a round that gains less has converged


@dataclass(frozen=True, eq=False)
class Mixture:
    """The model ``p(x) = sum_g prior(g) noise(x | f(g))`` of some rows, and their posterior.

    Attributes
    ----------
    rows : ndarray, shape (N, n)
        After the noise model's link.
    design : ndarray, shape (G, p)
        Some functions at the nodes, of which the first is the constant 1.
    frequencies : ndarray, shape (p,)
        How rough each is.
    coefficients : ndarray, shape (p, n)
    weights : ndarray, shape (N, G)
    """

    rows: Array
    design: Array
    frequencies: Array
    coefficients: Array
    noise: Noise
    prior: Prior
    weights: Array
    log_likelihood: float = -np.inf
    converged: bool = False

    @classmethod
    def at_nodes(
        cls,
        rows: Array,
        nodes: Array,
        design: Array,
        frequencies: Array,
        noise: Noise,
        prior: Prior,
        **more: Any,
    ) -> Self:
        """Begin with each row wholly at one node, given by its index."""
        noise, center = noise.null(rows)
        weights = np.zeros((len(rows), len(design)))
        weights[np.arange(len(rows)), nodes] = 1.0
        coefficients = np.outer(np.eye(design.shape[1])[0], center)
        start = cls(rows, design, frequencies, coefficients, noise, prior, weights, **more)
        fitted = start.regressed(6)
        return replace(fitted, noise=noise.refit(rows, weights, fitted.nodes))

    @cached_property
    def nodes(self) -> Array:
        """The natural parameter at each node, shape (G, n)."""
        return self.design @ self.coefficients

    @property
    def modes(self) -> Array:
        """The likeliest node of each row."""
        return self.weights.argmax(axis=1)

    @cached_property
    def _moments(self) -> Moments:
        return self.noise.moments(self.rows, self.weights, self.nodes)

    def expected(self) -> Self:
        """Take an E-step."""
        weights, value = self.prior.posterior(self.noise.log_prob(self.rows, self.nodes))
        value += self.noise.log_normalizer(self.rows)
        return replace(self, weights=weights, log_likelihood=value)

    def regressed(self, newton_steps: int = 1) -> Self:
        """Take an M-step for the coefficients; one Newton step is exact for normal noise."""
        coefficients = self.coefficients
        for _ in range(newton_steps):
            gradient, hessian = self._normal_equations(self.design, self.frequencies, coefficients)
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0].T
            reach = np.abs(self.design @ step).max(axis=0)
            coefficients = coefficients + step / np.maximum(reach / self.noise.max_step, 1)
            if np.isinf(self.noise.max_step):
                break
        return replace(self, coefficients=coefficients)

    def _normal_equations(
        self, design: Array, frequencies: Array, coefficients: Array
    ) -> tuple[Array, Array]:
        """Return the gradient (n, p) and the Hessian (n, p, p) of each column's regression."""
        slopes, curvatures = self.noise.working(self._moments, design @ coefficients)
        size, penalty = design.shape[1], self.noise.penalty * frequencies**2
        products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)
        hessian = (curvatures.T @ products).reshape(-1, size, size)
        hessian += (penalty + 1e-7 * hessian[:, :1, :1] + 1e-300) * np.eye(size)
        return slopes.T @ design - penalty * coefficients.T, hessian

    def fitted(self, max_rounds: int) -> Self:
        """Alternate the two steps until the likelihood stops rising.

        EM crawls along changes of coordinates, which barely alter the likelihood. So each round
        extrapolates two steps (SQUAREM, of Varadhan and Roland), and keeps that if it gains.
        """
        current, previous = self, -np.inf
        for _ in range(max_rounds):
            noise = current.noise.refit(self.rows, current.weights, current.nodes)
            prior = current.prior.refit(current.weights)
            start = replace(current, noise=noise, prior=prior).expected()
            once = start.regressed().expected()
            twice = once.regressed()
            step = once.coefficients - start.coefficients
            bend = twice.coefficients - once.coefficients - step
            scales = np.sqrt(noise.working(once._moments, once.nodes)[1].sum(axis=0))
            sizes = np.linalg.norm(step * scales), np.linalg.norm(bend * scales)
            length = np.clip(sizes[0] / (sizes[1] + 1e-300), 1, 30)
            leap = 2 * length * step + length**2 * bend
            leap /= np.maximum(np.abs(self.design @ leap).max(axis=0) / noise.max_step, 1)
            best = replace(once, coefficients=start.coefficients + leap).expected()
            if best.log_likelihood < once.log_likelihood:
                best = twice.expected()
            current = best.regressed()
            if abs(best.log_likelihood - previous) < _TOLERANCE * len(self.rows):
                return replace(current, converged=True)
            previous = best.log_likelihood
        return replace(current, converged=False)

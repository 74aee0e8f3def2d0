"""Fit a Fourier series, a noise model and a prior together, by EM on a grid of the group.

Each row is spread over the nodes by its posterior, so thick noise biases nothing. The E-step is
one matrix product, and the M-step a regression on the nodes alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._neighbors import closest
from ..._typing import Array
from ..models.noise import Moments, Noise
from ..models.orbit import Orbit
from ..models.priors import Grid, Prior
from .fourier import FourierBasis

_TOLERANCE = 5e-4  # nats a row: a round that gains less has converged
_NEGLIGIBLE = 0.03  # of the residual deviance: a harmonic that explains less only frees the angle
_PROBE_ROWS = 1000  # enough to find the widest direction of the residuals


@dataclass(frozen=True, eq=False)
class Mixture:
    """The model ``p(x) = sum_g prior(g) noise(x | f(g))`` of some rows, and their posterior.

    Attributes
    ----------
    rows : ndarray, shape (N, n)
        After the noise model's link.
    design : ndarray, shape (G, p)
        The functions of `basis` at the nodes of `grid`.
    coefficients : ndarray, shape (p, n)
    weights : ndarray, shape (N, G)
    """

    rows: Array
    grid: Grid
    basis: FourierBasis
    design: Array
    coefficients: Array
    noise: Noise
    prior: Prior
    weights: Array
    log_likelihood: float = -np.inf
    converged: bool = False

    @classmethod
    def start(
        cls,
        rows: Array,
        elements: Array,
        grid: Grid,
        basis: FourierBasis,
        noise: Noise,
        prior: Prior,
    ) -> "Mixture":
        """Begin with each row at the node nearest to a rough coordinate."""
        noise, center = noise.null(rows)
        weights = np.zeros((len(rows), len(grid)))
        nearest = closest(basis.space.points(elements), basis.space.points(grid.elements))
        weights[np.arange(len(rows)), nearest] = 1.0
        design = basis(grid.elements)
        coefficients = np.outer(np.eye(design.shape[1])[0], center)
        fitted = cls(rows, grid, basis, design, coefficients, noise, prior, weights).regressed(6)
        return replace(fitted, noise=noise.refit(rows, weights, fitted.nodes))

    @cached_property
    def nodes(self) -> Array:
        """The natural parameter at each node, shape (G, n)."""
        return self.design @ self.coefficients

    @property
    def orbit(self) -> Orbit:
        return self.basis.series(self.coefficients)

    @property
    def modes(self) -> Array:
        """The likeliest node of each row."""
        return self.weights.argmax(axis=1)

    @cached_property
    def _moments(self) -> Moments:
        return self.noise.moments(self.rows, self.weights, self.nodes)

    def expected(self) -> "Mixture":
        """Take an E-step."""
        weights, value = self.prior.posterior(self.noise.log_prob(self.rows, self.nodes))
        value += self.noise.log_normalizer(self.rows)
        return replace(self, weights=weights, log_likelihood=value)

    def regressed(self, newton_steps: int = 1) -> "Mixture":
        """Take an M-step for the coefficients; one Newton step is exact for normal noise."""
        coefficients = self.coefficients
        for _ in range(newton_steps):
            gradient, hessian = self._normal_equations(self.basis, self.design, coefficients)
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0].T
            reach = np.abs(self.design @ step).max(axis=0)
            coefficients = coefficients + step / np.maximum(reach / self.noise.max_step, 1)
            if np.isinf(self.noise.max_step):
                break
        return replace(self, coefficients=coefficients)

    def _normal_equations(
        self, basis: FourierBasis, design: Array, coefficients: Array
    ) -> tuple[Array, Array]:
        """Return the gradient (n, p) and the Hessian (n, p, p) of each column's regression."""
        slopes, curvatures = self.noise.working(self._moments, design @ coefficients)
        size, penalty = design.shape[1], self.noise.penalty * basis.frequencies**2
        products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)
        hessian = (curvatures.T @ products).reshape(-1, size, size)
        hessian += (penalty + 1e-7 * hessian[:, :1, :1] + 1e-300) * np.eye(size)
        return slopes.T @ design - penalty * coefficients.T, hessian

    def fitted(self, max_rounds: int) -> "Mixture":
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

    def with_harmonics(self, rich: FourierBasis) -> "Mixture":
        """Add terms of a richer basis while they explain more than a detour into noise would.

        A term must gain more than Schwarz's price for its coefficients. Residuals that are
        correlated across columns raise that price, since a longer curve could always follow
        their widest direction, at the cost of its coordinate.
        """
        design = rich(self.grid.elements)
        chosen = list(map(rich.labels.index, self.basis.labels))
        current, (count, n) = self, self.rows.shape
        price = max(np.log(count) / 2, 1)
        while rest := [term for term in range(len(rich.terms)) if term not in chosen]:
            used = np.r_[0, *(rich.blocks[term] for term in sorted(chosen))]
            coefficients = np.zeros((design.shape[1], n))
            coefficients[used] = current.coefficients
            gradient, hessian = current._normal_equations(rich, design, coefficients)
            # Rao's score test for each term, after those in use have taken their share.
            taken = np.linalg.solve(hessian[:, used[:, None], used], hessian[:, used])
            gradient = gradient - (gradient[:, None, used] @ taken)[:, 0]
            hessian = hessian - hessian[:, :, used] @ taken
            gains = {}
            for term in rest:
                own = rich.blocks[term]
                solved = np.linalg.solve(hessian[:, own, own], gradient[:, own, None])[..., 0]
                gains[term] = np.sum(solved * gradient[:, own]) / 2 - solved.size * price
            best = max(gains, key=lambda term: gains[term])
            if gains[best] < count * (current._detour + _NEGLIGIBLE * n / 2):
                break
            chosen.append(best)
            basis = rich.select(chosen)
            used = np.r_[0, *(rich.blocks[term] for term in sorted(chosen))]
            grown = replace(
                current, basis=basis, design=design[:, used], coefficients=coefficients[used]
            )
            grown = grown.regressed(3)
            current = replace(grown, noise=grown.noise.refit(self.rows, grown.weights, grown.nodes))
        return current

    @property
    def _detour(self) -> float:
        """The nats a row that the widest direction of the residuals holds beyond chance."""
        some = slice(None, None, len(self.rows) // _PROBE_ROWS + 1)
        residuals = self.noise.residuals(self.rows[some], self.nodes[self.modes[some]])[0]
        count, n = residuals.shape
        direction = np.linalg.norm(residuals, axis=0) * np.random.default_rng(0).normal(size=n)
        for _ in range(12):  # the power method
            direction /= np.linalg.norm(direction) + 1e-300
            direction = residuals.T @ (residuals @ direction)
        edge = (1 + np.sqrt(n / count)) ** 2  # Marchenko and Pastur
        return max(float(np.linalg.norm(direction)) / count - edge, 0.0) / 2

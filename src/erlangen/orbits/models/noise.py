"""Noise models: the law of a row, given the point of the orbit that it comes from.

The orbit is linear in ``eta``, the natural parameter: the value itself, its logarithm, or the
logarithm of a rate. A missing value is NaN, and drops out of every sum over columns.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ..data.columns import known_means

NOISES = ("isotropic", "columns", "multiplicative", "counts")

_FAR = 1e12  # deviations: an outlier counts as this far, so that no square overflows
_SHAPES = np.geomspace(0.5, 1e4, 22)  # of the gamma law of gains; the last means no variation


@dataclass(frozen=True, eq=False)
class Moments:
    """What the rows say about each column at each node: the statistics of an M-step.

    The expected log-likelihood is ``sum(totals * eta - exposures * cumulant(eta))``.
    """

    totals: Array
    exposures: Array


class Noise(ABC):
    """The interface of a noise model. Its methods take rows that have passed through `link`."""

    name: str
    penalty: ClassVar[float] = 0.0  # the precision of a normal prior on the first harmonic
    max_step: ClassVar[float] = np.inf  # how far Newton's method can be trusted to move eta

    @abstractmethod
    def link(self, values: Array) -> Array:
        """Check rows of the input, and return their sufficient statistics."""

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """Return the point of the input's space that a natural parameter stands for."""

    def moved(self, rows: Array, start: Array, end: Array) -> Array:
        """Carry rows from one natural parameter to another with their noise, to input units."""
        return self.mean(end + np.nan_to_num(rows - start))

    @abstractmethod
    def null(self, rows: Array) -> tuple[Self, Array]:
        """Return the noise and the natural parameter (n,) of the model with no orbit."""

    @abstractmethod
    def log_prob(self, rows: Array, nodes: Array) -> Array:
        """Return the log-likelihood (N, G) of each row at each node, less a term of the row."""

    def log_normalizer(self, rows: Array) -> float:
        """Return the sum of the terms that `log_prob` leaves out and the noise's size changes."""
        return 0.0

    @abstractmethod
    def row_terms(self, rows: Array) -> Array:
        """Return what `log_prob` lacks of a log-density in the input's units, shape (N,)."""

    @abstractmethod
    def draw(self, eta: Array, rng: np.random.Generator) -> Array:
        """Return noisy rows of the input for natural parameters (N, n)."""

    def least_cut(self, n: int) -> float:
        """Return the sum of n squared residuals that no row is an outlier within."""
        return 0.0

    def log_prob_at(self, rows: Array, eta: Array) -> Array:
        """Return `log_prob` for each row at a natural parameter of its own."""
        return self.derivatives(rows, eta, np.zeros((len(rows), 0, rows.shape[1])))[0]

    @abstractmethod
    def residuals(self, rows: Array, eta: Array) -> tuple[Array, Array]:
        """Return standardised residuals, and the roots of the information about each eta."""

    def derivatives(self, rows: Array, eta: Array, tangents: Array) -> tuple[Array, Array, Array]:
        """Return each row's log-likelihood, score and information along tangents (N, d, n)."""
        residuals, roots = self.residuals(rows, eta)
        whitened = tangents * roots[:, None]
        score = np.einsum("ndj,nj->nd", whitened, residuals)
        return -np.vecdot(residuals, residuals) / 2, score, whitened @ whitened.mT

    @abstractmethod
    def moments(self, rows: Array, weights: Array, nodes: Array) -> Moments:
        """Gather rows at nodes, given their posterior weights (N, G)."""

    @abstractmethod
    def working(self, moments: Moments, nodes: Array) -> tuple[Array, Array]:
        """Return the gradient and curvature of the expected log-likelihood at each node."""

    @abstractmethod
    def refit(self, rows: Array, weights: Array, nodes: Array) -> Self:
        """Estimate the size of the noise, given posterior weights (N, G) on nodes."""


def _split(rows: Array) -> tuple[Array, Array | None]:
    """Return the rows with 0 for NaN, and a mask of the known values if any are missing."""
    missing = np.isnan(rows)
    return (np.where(missing, 0.0, rows), 1.0 - missing) if missing.any() else (rows, None)


def _gather(weights: Array, known: Array | None) -> Array:
    """Add up weights (N, G) over the rows in which each column is known."""
    return weights.sum(axis=0)[:, None] if known is None else weights.T @ known


def _spread(known: Array | None, table: Array) -> Array:
    """Add up a table (G, n) over the columns that are known in each row."""
    return table.sum(axis=1) if known is None else known @ table.T


@dataclass(frozen=True, eq=False)
class Gaussian(Noise):
    """Normal noise: of one size, of a size for each column, or the latter in the logarithm."""

    name: str
    deviations: Any = 1.0

    def link(self, values: Array) -> Array:
        if self.name != "multiplicative":
            return values
        if (values <= 0).any():
            raise InputError(
                f"Multiplicative noise needs positive values, but the points hold "
                f"{np.nanmin(values):g}. Write NaN for a missing one, or use noise='columns'."
            )
        return np.log(values, dtype=float)

    def mean(self, eta: Array) -> Array:
        return np.exp(eta) if self.name == "multiplicative" else eta

    def null(self, rows: Array) -> tuple[Self, Array]:
        center = known_means(rows)
        unit = np.nanmax(np.abs(rows - center))  # keeps the squares in range
        variances = known_means(((rows - center) / unit) ** 2)
        if self.name == "isotropic":
            return replace(self, deviations=unit * np.sqrt(variances.mean())), center
        variances[variances <= 1e-28] = 1  # any size suits a constant column
        return replace(self, deviations=unit * np.sqrt(variances)), center

    def _standardized(self, rows: Array, nodes: Array) -> tuple[Array, Array | None, Array]:
        middle = nodes.mean(axis=0)
        rows, known = _split(np.clip((rows - middle) / self.deviations, -_FAR, _FAR))
        return rows, known, (nodes - middle) / self.deviations

    def log_prob(self, rows: Array, nodes: Array) -> Array:
        rows, known, nodes = self._standardized(rows, nodes)
        table = rows @ nodes.T
        table -= _spread(known, nodes**2 / 2)
        table -= np.vecdot(rows, rows)[:, None] / 2
        return table

    def row_terms(self, rows: Array) -> Array:
        jacobians = rows * (self.name == "multiplicative")
        sizes = np.log(np.sqrt(2 * np.pi) * self.deviations) + jacobians
        return -np.nansum(sizes, axis=1)

    def draw(self, eta: Array, rng: np.random.Generator) -> Array:
        return self.mean(rng.normal(eta, self.deviations))

    def log_normalizer(self, rows: Array) -> float:
        return -float(np.sum(~np.isnan(rows) * np.log(self.deviations)))

    def residuals(self, rows: Array, eta: Array) -> tuple[Array, Array]:
        residuals, known = _split(np.clip((rows - eta) / self.deviations, -_FAR, _FAR))
        roots = (1.0 if known is None else known) / self.deviations
        return residuals, np.broadcast_to(roots, rows.shape)

    def moments(self, rows: Array, weights: Array, nodes: Array) -> Moments:
        rows, known = _split(rows)
        return Moments(weights.T @ rows, _gather(weights, known))

    def working(self, moments: Moments, nodes: Array) -> tuple[Array, Array]:
        precisions = np.ones(nodes.shape[1]) / self.deviations**2
        residuals = moments.totals - moments.exposures * nodes
        return residuals * precisions, moments.exposures * precisions

    def refit(self, rows: Array, weights: Array, nodes: Array) -> Self:
        rows, known, nodes = self._standardized(rows, nodes)
        exposures = _gather(weights, known)
        totals = (rows**2).sum(axis=0)
        squares = totals + ((exposures * nodes - 2 * weights.T @ rows) * nodes).sum(axis=0)
        return self.resized(squares, exposures.sum(axis=0), totals)

    def resized(self, squares: Array, freedom: Array, totals: Array) -> Self:
        """Return the noise that leaves some sums of squared standardised residuals.

        Each column borrows two degrees of freedom from the others, at their usual share of the
        `totals`: otherwise an orbit can thread one column exactly, for an infinite likelihood.
        """
        squares, freedom = np.broadcast_arrays(np.maximum(squares, 1e-12 * totals), freedom)
        if self.name == "isotropic":
            return replace(
                self, deviations=self.deviations * np.sqrt(squares.sum() / freedom.sum())
            )
        varies = totals > 0
        usual = np.median(squares[varies] / totals[varies]) * totals / np.maximum(freedom, 1)
        variances = np.where(varies, (squares + 2 * usual) / (freedom + 2), 1.0)
        return replace(self, deviations=self.deviations * np.sqrt(variances))


@dataclass(frozen=True, eq=False)
class Counts(Noise):
    """Poisson counts whose rates share a gamma-distributed gain in each row.

    The gain, of mean 1, is integrated out. A large `shape` holds it fixed, and a small one
    frees the row's total, as in the multinomial law. A column whose variance is `dispersions`
    times its mean counts that much less (Wedderburn's quasi-likelihood).
    """

    dispersions: Any = 1.0
    shape: float = 5.0
    name: str = "counts"
    penalty = 0.2  # a cell that is silent along an arc has no finite best log-rate there
    max_step = 2.0

    def link(self, values: Array) -> Array:
        if (values < 0).any():
            raise InputError(
                f"Counts cannot be negative, but the points hold {np.nanmin(values):g}. Write NaN "
                "for a missing one, or use noise='columns'."
            )
        return np.asarray(values, dtype=float)

    def mean(self, eta: Array) -> Array:
        return np.exp(eta)

    def moved(self, rows: Array, start: Array, end: Array) -> Array:
        """Shift the square roots, whose noise has one size at any rate."""
        roots = np.sqrt(np.where(np.isnan(rows), np.exp(start), rows))
        return np.maximum(roots + np.exp(end / 2) - np.exp(start / 2), 0) ** 2

    def null(self, rows: Array) -> tuple[Self, Array]:
        return self, np.log(known_means(rows) + 0.01 / len(rows))

    def row_terms(self, rows: Array) -> Array:
        """With every dispersion 1, these complete the negative multinomial law."""
        from scipy.special import gammaln

        counts = np.nan_to_num(rows) / self.dispersions
        totals = counts.sum(axis=1)
        gains = gammaln(self.shape + totals) - gammaln(self.shape) - totals * np.log(self.shape)
        return gains - gammaln(counts + 1).sum(axis=1)

    def draw(self, eta: Array, rng: np.random.Generator) -> Array:
        rates = np.exp(eta) * rng.gamma(self.shape, 1 / self.shape, (len(eta), 1))
        excess = np.maximum(self.dispersions - 1, 1e-9)
        return rng.poisson(rng.gamma(rates / excess, excess)).astype(float)

    def least_cut(self, n: int) -> float:
        """Few counts have a deviance that is mostly zero, so bound its tail as a chi-squared's."""
        return n + 5 * np.sqrt(2 * n) + 10

    def _totals(self, counts: Array, known: Array | None, nodes: Array) -> tuple[Array, Array]:
        """Return the weighted total of each row (N, 1), and that expected at each node."""
        weights = np.ones(nodes.shape[1]) / self.dispersions
        return (counts @ weights)[:, None], _spread(known, np.exp(nodes) * weights)

    def _gains(self, counts: Array, known: Array | None, nodes: Array) -> Array:
        totals, expected = self._totals(counts, known, nodes)
        return (self.shape + totals) / (self.shape + expected)

    def log_prob(self, rows: Array, nodes: Array) -> Array:
        counts, known = _split(rows)
        totals, expected = self._totals(counts, known, nodes)
        table = counts @ (nodes / self.dispersions).T
        table -= (self.shape + totals) * np.log1p(expected / self.shape)
        return table

    def _fitted(self, rows: Array, eta: Array) -> tuple[Array, Array, Array]:
        """Return the counts, their means with each row's gain, and the logarithm of that gain."""
        counts, known = _split(rows)
        rates = np.exp(eta) if known is None else np.exp(eta) * known
        weights = np.ones(rows.shape[1]) / self.dispersions
        gains = (self.shape + counts @ weights) / (self.shape + rates @ weights)
        return counts, rates * gains[:, None], np.log(gains)

    def residuals(self, rows: Array, eta: Array) -> tuple[Array, Array]:
        """Return deviance residuals, which stay moderate where a rate is near zero."""
        counts, means, _ = self._fitted(rows, eta)
        ratios = np.where(counts > 0, counts / (means + 1e-300), 1.0)
        deviances = np.maximum(counts * np.log(ratios) - counts + means, 0) * (2 / self.dispersions)
        return np.copysign(np.sqrt(deviances), counts - means), np.sqrt(means / self.dispersions)

    def derivatives(self, rows: Array, eta: Array, tangents: Array) -> tuple[Array, Array, Array]:
        counts, means, log_gains = self._fitted(rows, eta)
        counts, means = counts / self.dispersions, means / self.dispersions
        shapes = self.shape + counts.sum(axis=1)
        value = np.vecdot(counts, eta) + shapes * (log_gains - np.log(shapes / self.shape))
        weighted = tangents * means[:, None]
        common = weighted.sum(axis=2)  # the change of the total, which the gain can take up
        shared = common[:, :, None] * common[:, None] / (self.shape + means.sum(1))[:, None, None]
        score = np.einsum("ndj,nj->nd", tangents, counts - means)
        return value, score, weighted @ tangents.mT - shared

    def moments(self, rows: Array, weights: Array, nodes: Array) -> Moments:
        counts, known = _split(rows)
        gains = self._gains(counts, known, nodes)
        return Moments(weights.T @ counts, _gather(weights * gains, known))

    def working(self, moments: Moments, nodes: Array) -> tuple[Array, Array]:
        means = moments.exposures * np.exp(nodes)
        return (moments.totals - means) / self.dispersions, means / self.dispersions

    def refit(self, rows: Array, weights: Array, nodes: Array) -> Self:
        from scipy.special import gammaln

        counts, known = _split(rows)
        gains, rates = self._gains(counts, known, nodes), np.exp(nodes)
        once = weights * gains
        cross = _gather(once * gains, known) * rates - 2 * once.T @ counts
        squares = (counts**2).sum(axis=0) + (cross * rates).sum(axis=0)
        dispersions = np.maximum(squares / ((_gather(once, known) * rates).sum(0) + 1e-300), 1.0)

        totals, expected = self._totals(counts, known, nodes)
        totals, expected = totals[:1000], (weights * expected)[:1000].sum(axis=1, keepdims=True)
        fits = gammaln(_SHAPES + totals) - gammaln(_SHAPES) - totals * np.log(_SHAPES)
        fits -= (_SHAPES + totals) * np.log1p(expected / _SHAPES)
        return replace(self, dispersions=dispersions, shape=float(_SHAPES[fits.sum(0).argmax()]))


def noise_named(name: str) -> Noise:
    """Return the noise model of a name, with its size still to be fitted."""
    return Counts() if name == "counts" else Gaussian(name)

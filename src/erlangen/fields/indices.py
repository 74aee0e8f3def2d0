"""Regression on a few quadratic indices: ``y = g(W'q(x))``, with q the monomials of degree 1 and 2.

A kernel cannot resolve the gradient of a function of eight variables from a thousand noisy values.
But the invariants of the orthogonal, Lorentz and Euclidean groups are quadratic, so the functions
that they keep depend on few such indices, and these can be estimated well.
"""

from dataclasses import dataclass
from operator import attrgetter
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from .._typing import Array
from ..groups.linalg import complement, polar
from .chart import Chart
from .monomials import Monomials
from .regression import KernelBasis, Ridge, covering_points, gradient_axes, inverse_multiquadric

_MAX_INDICES = 6  # A kernel resolves no function of more variables.
_START_ROWS, _START_ROUNDS, _START_PENALTY = 1000, 6, 3e-3
# The start discounts this share of the mean gradient, and tempers its metric by this power.
_DISCOUNT, _TEMPER = 0.8, 0.7
_CENTERS_PER_INDEX, _MAX_CENTERS = 50, 200
# The descent's steps in all, between two choices of the kernel, and its dampings tried in each.
_MAX_STEPS, _RESCALE_EVERY, _MAX_TRIALS = 15, 5, 3
# A model comes close to the best if its noise is within this factor.
_CLOSE = 2.5
_WIDTHS = (1.5, 3.0, 6.0)
# Each free parameter must lower the cost by this much. Akaike's 2 is too little for an index,
# which is free to seek out the direction in which noise looks most like signal.
_PARAMETER_COST = 3.0

_cost = attrgetter("cost")


@dataclass(frozen=True, eq=False)
class _Link:
    """The function g for given directions W."""

    directions: Array
    centers: Array
    scales: Array
    basis: KernelBasis
    design: Array
    ridge: Ridge

    @classmethod
    def fit(
        cls, features: Array, y: Array, directions: Array, centers: Array, scales: Array
    ) -> Self:
        indices = features @ directions
        basis = KernelBasis(indices[centers], np.diag(scales))
        design = basis.design(indices)
        return cls(directions, centers, scales, basis, design, Ridge.fit(design, y))

    def slopes(self, features: Array) -> Array:
        return self.basis.gradients(features @ self.directions, self.ridge.coefficients)[:, 0]

    def tangent(self, features: Array) -> tuple[Array, Array]:
        """Return the derivative of the fit as W turns out of its span, and the axes of the turn."""
        others = complement(self.directions)
        columns = (features @ others)[:, :, None] * self.slopes(features)[:, None]
        return columns.reshape(len(features), -1), others

    @property
    def count(self) -> int:
        return self.directions.shape[1]

    @property
    def n_parameters(self) -> int:
        return self.count * (len(self.directions) - self.count)

    @property
    def cost(self) -> float:
        return self.ridge.cost + _PARAMETER_COST * self.n_parameters


def _important_axes(features: Array, y: Array) -> Array:
    """Return directions in the order of their importance, by a recursive feature machine.

    A kernel regression is refitted in a metric made from the mean outer product of its own
    gradients (Radhakrishnan, Beaglehole, Pandit and Belkin, 2024).
    """
    features, y = features[:_START_ROWS], y[:_START_ROWS]
    metric = np.eye(features.shape[1])
    for _ in range(_START_ROUNDS):
        points = features @ metric / np.linalg.norm(metric)
        kernel = inverse_multiquadric(points, points).astype(np.float32)
        slopes = kernel**3
        np.fill_diagonal(kernel, 1 + _START_PENALTY)
        weights = cho_solve(cho_factor(kernel.T, check_finite=False), y.astype(np.float32))
        moments = slopes @ np.hstack([weights, weights * points], dtype=np.float32)
        gradients = (moments[:, 1:] - moments[:, :1] * points) @ metric.T
        # The mean gradient is the index that is easy to find, and it would crowd out the others.
        sizes, axes = gradient_axes(gradients - _DISCOUNT * gradients.mean(axis=0))
        metric = axes * (sizes / sizes[0]) ** _TEMPER
    return gradient_axes(gradients)[1]


def _rescale(features: Array, y: Array, link: _Link) -> _Link:
    """Choose the kernel's centres and its width along each index afresh."""
    slopes, axes = gradient_axes(link.slopes(features))
    directions, scales = link.directions @ axes, np.sqrt(slopes / slopes[0])
    centers = covering_points(features @ directions * scales, len(link.centers))
    fits = (_Link.fit(features, y, directions, centers, scales / width) for width in _WIDTHS)
    return min(link, *fits, key=_cost)


def _descend(features: Array, y: Array, link: _Link) -> _Link:
    """Improve the directions by Levenberg-Marquardt steps, with g projected out."""
    damping = 1e-2
    for step in range(_MAX_STEPS):
        if step % _RESCALE_EVERY == 0:
            link = rescaled = _rescale(features, y, link)
        tangent, others = link.tangent(features)
        overlap = link.design.T @ tangent
        own = link.design.T @ link.design + link.ridge.penalties * np.eye(len(overlap))
        normal = tangent.T @ tangent - overlap.T @ np.linalg.solve(own, overlap)
        gradient = tangent.T @ link.ridge.residuals
        for _ in range(_MAX_TRIALS):
            damped = normal + damping * np.diag(normal.diagonal() + 1e-12)
            turn = others @ np.linalg.solve(damped, gradient).reshape(others.shape[1], -1)
            trial = _Link.fit(features, y, polar(link.directions + turn), link.centers, link.scales)
            if trial.cost < link.cost:
                break
            damping = 10 * max(damping, 1e-2)
        decrease = link.cost - trial.cost
        if decrease > 0:
            link, damping = trial, damping / 5
        # A tenth for each parameter is far less than fitting noise would bring.
        if decrease < 0.1 * len(gradient):
            break
    return _rescale(features, y, link) if link.cost < rescaled.cost - len(gradient) else link


def _fit_near(features: Array, y: Array, directions: Array) -> _Link:
    """Return the best fit near some directions."""
    count = directions.shape[1]
    centers = covering_points(
        features @ directions, min(_CENTERS_PER_INDEX * count, _MAX_CENTERS, len(y) // 4)
    )
    return _descend(features, y, _Link.fit(features, y, directions, centers, np.ones(count) / 3))


def _grow(features: Array, y: Array, link: _Link, axes: Array, patience: int) -> list[_Link]:
    """Add indices along the leading `axes` until `patience` in a row have not helped; prune."""
    links = [link]
    for count in range(link.count + 1, min(_MAX_INDICES, features.shape[1] - 1) + 1):
        known = links[-1].directions
        rest = axes[:, :count] - known @ (known.T @ axes[:, :count])
        new = np.linalg.svd(rest, full_matrices=False)[0][:, :1]
        links.append(_fit_near(features, y, np.hstack([known, new])))
        if min(links, key=_cost) not in links[-patience:]:
            break
    return _prune(features, y, min(links, key=_cost))


def _prune(features: Array, y: Array, link: _Link) -> list[_Link]:
    """Drop the flattest index while that lowers the cost. Return the best fit, and the next one."""
    while link.count > 1:
        axes = gradient_axes(link.slopes(features))[1]
        smaller = _fit_near(features, y, link.directions @ axes[:, :-1])
        if smaller.cost > link.cost:
            return [link, smaller]
        link = smaller
    return [link]


def _block_invariants(points: Array, index: Array, blocks: int) -> Array:
    """Return the columns, and the products of pairs of blocks in the form that `index` uses.

    A sum over like bodies has one index that stands out, and others that are hard to find among
    all quadratics. They are built from the same bilinear form, so these few functions span them.
    """
    n = points.shape[1]
    count, monomials = n // blocks, Monomials(n, 2)
    points = (points - points.mean(axis=0)) / points.std()
    coefficients = np.linalg.lstsq(monomials.design(points), index[:, None])[0]
    gradients = monomials.gradients(np.eye(n + 1, n), coefficients)[:, 0]
    hessian = (gradients[:-1] - gradients[-1]).reshape(count, blocks, count, blocks)
    form = np.linalg.svd(hessian.swapaxes(1, 2).reshape(count**2, -1), full_matrices=False)[2][0]
    vectors = points.reshape(len(points), count, blocks)
    products = vectors @ form.reshape(blocks, blocks) @ vectors.mT
    return np.hstack([points, products[:, *np.triu_indices(count)]])


def index_bases(
    z: Array, y: Array, points: Array, blocks: int, to_beat: float
) -> list["_IndexBasis"]:
    """Return the best model, and the one with an index fewer if that comes close.

    A weak last index may be no index, but the part of some other term that it can imitate.

    Parameters
    ----------
    z, y : ndarray, shapes (N, r) and (N, 1)
        Whitened inputs, and values of mean 0 and variance 1.
    points, blocks : ndarray and int
        The inputs as given, and the size of their blocks, which guide the search.
    to_beat : float
        The cost of another model. The search ends early, with nothing, if it will not be reached.
    """
    quadratics = Monomials(z.shape[1], 2).design(z)
    chart = Chart.of(quadratics)
    features = chart.coordinates(quadratics)
    axes = _important_axes(features, y)
    link, patience = _fit_near(features, y, axes[:, :1]), 2
    if 1 < blocks < points.shape[1]:
        invariants = _block_invariants(points, features @ link.directions[:, 0], blocks)
        span = np.linalg.qr(features.T @ Chart.of(invariants).coordinates(invariants))[0]
        few = features @ span
        own_axes = _important_axes(few, y)
        inner = _grow(few, y, _fit_near(few, y, own_axes[:, :1]), own_axes, patience)[0]
        if inner.cost > to_beat:
            return []
        link, patience = min(link, _fit_near(features, y, span @ inner.directions), key=_cost), 1
    links = _grow(features, y, link, axes, patience)
    close = _CLOSE**2 * links[0].ridge.variances[0]
    return [
        _IndexBasis(z.shape[1], chart, each) for each in links if each.ridge.variances[0] < close
    ]


class _IndexBasis:
    """A fitted model, linearised in g and W, so that a regression gives the errors of both."""

    def __init__(self, rank: int, chart: Chart, link: _Link) -> None:
        self._monomials, self._chart, self._link = Monomials(rank, 2), chart, link
        # Scales the turns of W so that their prior is as wide as a random unit vector.
        self._turn = float(np.sqrt(link.ridge.penalties[0] / link.ridge.variances[0] / chart.rank))

    @property
    def n_searched(self) -> int:
        """The number of parameters that were fitted before the linearisation."""
        return self._link.n_parameters

    def _features(self, z: Array) -> Array:
        return self._chart.coordinates(self._monomials.design(z))

    def design(self, points: Array) -> Array:
        """Return the basis functions' values, shape (N, p)."""
        features, link = self._features(points), self._link
        own = link.basis.design(features @ link.directions)
        return np.hstack([own, self._turn * link.tangent(features)[0]])

    def gradients(self, points: Array, coefficients: Array) -> Array:
        """Return the gradients (N, q, r) of the functions with coefficients (p, q).

        A turn of W also shifts the argument of g's slopes. That term is left out: it lies along
        the indices' own gradients, where no symmetry of the indices feels it.
        """
        features, link = self._features(points), self._link
        own, turns = np.split(coefficients, [len(link.centers)])
        axes = self._chart.whiten @ np.hstack([link.directions, complement(link.directions)])
        along, across = np.split(self._monomials.gradients(points, axes), [link.count], axis=1)
        turns = np.tensordot(
            link.slopes(features), turns.reshape(-1, link.count, own.shape[1]), (1, 1)
        )
        gradients = link.basis.gradients(features @ link.directions, own) @ along
        return gradients + self._turn * turns.mT @ across

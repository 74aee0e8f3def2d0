"""Held-out log-densities of clouds with no orbit: a Gaussian, an ellipsoid, a few clusters."""

import math
from itertools import pairwise

import numpy as np

from ..._neighbors import closest, squared_distances
from ..._typing import Array
from ..models.orbit import inverse_gram
from ..models.priors import normalize
from ..models.volume import ball_log_volume

FEW_CLUSTERS = 6  # so few lie on some ring in any arrangement that is at all regular
_ROUNDS = 12  # of EM; clusters that are still unresolved by then gain little
_EXPONENTS = np.array([1.0, 2, 4, 8, 16, 32])  # from heavy tails to a filled ellipsoid


def _mahalanobis(points: Array) -> tuple[Array, float]:
    """Return each row's squared distance from the mean, and the log-volume of the unit."""
    offsets = points - np.ones(len(points)) @ points / len(points)
    inverse = inverse_gram(offsets) * len(points)
    return np.vecdot(offsets @ inverse, offsets), -np.linalg.slogdet(inverse)[1] / 2


def gaussian_log_density(points: Array) -> Array:
    """Return each row's log-density under the Gaussian fitted to the others."""
    (count, k), (squares, log_volume) = points.shape, _mahalanobis(points)
    kept = np.maximum(1 - squares / (count - 1), 1e-3)  # the determinant lemma
    log_volume += (np.log(kept) + k * np.log(count / (count - 1))) / 2
    # A new row of a Gaussian has Student's law, which forgives an error in the covariance.
    freedom = count - 1 - k
    normalizer = (
        math.lgamma((count - 1) / 2) - math.lgamma(freedom / 2) - k / 2 * math.log(math.pi * count)
    )
    return normalizer - log_volume + (count - 1) / 2 * np.log(kept)


def filled_log_density(points: Array) -> Array:
    """Return the same under the likeliest law ``exp(-r^b)``, with r an ellipsoid's radius."""
    k, (squares, log_volume) = points.shape[1], _mahalanobis(points)
    powers = np.empty((len(_EXPONENTS), len(points)))
    powers[0] = np.sqrt(squares / squares.max())
    for lower, higher in pairwise(powers):  # each exponent is twice the last
        np.square(lower, out=higher)
    scales = powers.sum(axis=1) * _EXPONENTS / (k * len(points))
    masses = [math.lgamma(1 + k / b) for b in _EXPONENTS.tolist()] + k / _EXPONENTS * np.log(scales)
    law = np.argmin(k / _EXPONENTS + masses)  # minus the mean log-density
    best = -powers[law] / scales[law] - masses[law]
    return best - ball_log_volume(k) - log_volume - k / 2 * np.log(squares.max())


def clustered_log_density(points: Array) -> Array:
    """Return the same under a few Gaussians of one covariance, less Akaike's price for them."""
    (count, k), points = points.shape, points - points.mean(axis=0)
    centers = points[:1]
    while len(centers) < FEW_CLUSTERS:  # each far from the others, but not so far as an outlier
        order = squared_distances(points, centers).min(axis=1).argsort()
        centers = np.vstack([centers, points[order[count * 19 // 20]]])
    weights, scatter = np.eye(FEW_CLUSTERS)[closest(points, centers)], points.T @ points
    scatter += 1e-12 * scatter.trace() * np.eye(k)
    for _ in range(_ROUNDS):
        sizes = weights.sum(axis=0) + 1e-9
        centers = weights.T @ points / sizes[:, None]
        root = np.linalg.cholesky((scatter - sizes * centers.T @ centers) / count)
        whiten = np.linalg.inv(root).T
        squares = squared_distances(points @ whiten, centers @ whiten)
        weights, log_sums = normalize(np.log(sizes / count) - squares / 2)
    price = (FEW_CLUSTERS + k / 2) * (k + 1) / count
    return log_sums - np.log(math.sqrt(math.tau) * root.diagonal()).sum() - price

"""Read how far inside the rim each node lies from its degree.

In the model of Krioukov et al. (2010), a node at depth ``R - r`` has a Poisson degree whose mean is
proportional to ``exp(depth / 2)``, and these means follow a Pareto law. Fitting the law tells
chance apart from real differences: where degrees vary no more than Poisson counts, all depths are
nearly equal.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..._typing import Array

# The grid of log mean degrees. Its step is finer than a degree of 1,000 can resolve.
_STEP = 0.03
# Below this mean, the model would explain a graph by nodes that nearly all go unseen.
_LEAST_MEAN = 0.5
# The bounds on the Pareto law's shape, which is the exponent less 1.
_SHAPES = (0.1, 19.0)


class DegreeLaw(NamedTuple):
    """The exponent of the degrees' tail, and each node's posterior depth and mean degree."""

    exponent: float
    depth: Array
    mean: Array


def fit_degrees(degree: Array) -> DegreeLaw:
    """Fit the law to positive degrees by maximum likelihood."""
    values, inverse, counts = np.unique(degree, return_inverse=True, return_counts=True)
    edges = np.arange(np.log(_LEAST_MEAN), np.log(values[-1]) + 2, _STEP)
    log_mean = edges + _STEP / 2
    mean = np.exp(log_mean)
    likelihood = values[:, None] * log_mean - mean
    likelihood = np.exp(likelihood - likelihood.max(axis=1, keepdims=True))
    # Files seldom list nodes without links, so the likelihood is that of the nodes with some.
    seen = -np.expm1(-mean)

    def prior(log_least: float, log_shape: float) -> Array:
        tail = np.exp(-np.exp(log_shape) * np.maximum(edges - log_least, 0))
        return tail - np.append(tail[1:], 0) + np.finfo(float).eps ** 4

    def loss(parameters: Array) -> float:
        mass = prior(*parameters)
        return float(-counts @ np.log(likelihood @ mass / (seen @ mass)))

    start = np.array([np.log(np.median(degree) * 0.7), 0.5])
    log_least, log_shape = minimize(
        loss,
        start,
        method="Nelder-Mead",
        bounds=[(edges[0], np.log(values[-1]) + 1), np.log(_SHAPES)],
        options={"initial_simplex": start + np.tri(3, 2, -1) / 2, "xatol": 0.005, "fatol": 0.1},
    ).x
    posterior = likelihood * prior(log_least, log_shape)
    posterior /= posterior.sum(axis=1, keepdims=True)
    depth = 2 * posterior @ np.maximum(log_mean - log_least, 0)
    return DegreeLaw(float(1 + np.exp(log_shape)), depth[inverse], (posterior @ mean)[inverse])

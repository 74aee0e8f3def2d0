"""Stochastic gradient descent on polar coordinates, for losses that depend on distances."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..._typing import Array
from .radii import MAX_RADIUS, MIN_RADIUS

# Adam's two averaging rates (Kingma and Ba, 2015), fast because there are few steps.
_MOMENTUM_RATE, _VARIANCE_RATE = 0.5, 0.03
# A hub that turned by its whole neighbourhood's width would leave its leaves behind.
_WIDEST_TURN = 0.3


def descend(
    adjacency: sparse.csr_array,
    r: Array,
    theta: Array,
    gradient: Callable[[int, Array, Array], Array],
    n_steps: int,
    rates: tuple[float, float],
) -> tuple[Array, Array]:
    """Run Adam with step sizes that fall linearly to zero.

    `gradient` maps the step's number and the coordinates to an array of shape (n, 2). `rates` are
    the first step in radius, and in angle as a share of the arc that a node's neighbours fill.
    """
    arc = np.minimum(2 * np.pi * np.diff(adjacency.indptr) / r.size, _WIDEST_TURN)
    scale = np.column_stack([np.full(r.size, rates[0]), rates[1] * arc])
    momentum, variance = np.zeros_like(scale), np.zeros_like(scale)
    for step in range(n_steps):
        slope = gradient(step, r, theta)
        momentum += _MOMENTUM_RATE * (slope - momentum)
        variance += max(_VARIANCE_RATE, 1 / (step + 1)) * (slope**2 - variance)
        move = (1 - step / n_steps) * scale * momentum / np.sqrt(variance + np.finfo(float).eps)
        r, theta = np.clip(r - move[:, 0], MIN_RADIUS, MAX_RADIUS), theta - move[:, 1]
    return r, theta

"""Validation of points of the plane, and of weighted clouds of them."""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import broadcast, finite
from .._errors import InputError
from .._typing import Array

# Distances multiply the sinh of two radii, which overflows a double past a sum of 710.
MAX_RADIUS = 300.0


def radii(r: ArrayLike) -> Array:
    """Return `r` as an array of distances from the origin."""
    r = finite(r, "r")
    if (r < 0).any() or (r > MAX_RADIUS).any():
        raise InputError(f"r is a distance from the origin; give values from 0 to {MAX_RADIUS:g}.")
    return r


def polar(r: ArrayLike, theta: ArrayLike) -> tuple[Array, ...]:
    """Return polar coordinates as two arrays of one shape."""
    return broadcast(r=radii(r), theta=finite(theta, "theta"))


def cloud(r: ArrayLike, theta: ArrayLike, weights: ArrayLike | None) -> tuple[Array, Array, Array]:
    """Return flat copies of the coordinates and weights of point masses; each 1/n by default."""
    r, theta = polar(r, theta)
    if r.size == 0:
        raise InputError("There are no points; give at least one.")
    weights = np.full(r.shape, 1 / r.size) if weights is None else finite(weights, "weights")
    if weights.size != r.size:
        raise InputError(f"There are {weights.size} weights for {r.size} points; give one each.")
    return r.flatten(), theta.flatten(), weights.flatten()


def distribution(
    r: ArrayLike, theta: ArrayLike, weights: ArrayLike | None
) -> tuple[Array, Array, Array]:
    """Return a `cloud` whose weights are probabilities."""
    r, theta, weights = cloud(r, theta, weights)
    if (weights < 0).any() or not weights.any():
        raise InputError("weights must be non-negative, and at least one must be positive.")
    return r, theta, weights / weights.sum()

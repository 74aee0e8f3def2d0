"""The volume of an orbit of an orthogonal action."""

import math

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array
from .orbit import Orbit


def ball_log_volume(dim: int) -> float:
    """Return the logarithm of the volume of the unit ball."""
    return dim / 2 * math.log(math.pi) - math.lgamma(dim / 2 + 1)


def standard_log_volume(orbit: Orbit, grid: Array, probes: Array, count: int) -> float:
    """Return the logarithm of the volume of ``rho(G) @ base``.

    Unless the group is a torus, it comes from the size of the balls about some `probes` that hold
    `count` points of an even `grid`. A finite stabiliser would fool a formula, but not this.
    """
    if orbit.group.abelian:
        tangents = 2 * np.pi * orbit.representation.generators @ orbit.base
        return float(np.linalg.slogdet(tangents @ tangents.T)[1] / 2)
    radii = nearest(probes, grid, count + 1)[1][:, -2:].mean(axis=1)
    ball = ball_log_volume(orbit.dim) + orbit.dim * np.log(radii + 1e-300).mean()
    return float(ball + np.log(len(grid) / count))

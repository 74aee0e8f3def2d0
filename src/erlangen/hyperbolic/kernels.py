"""Sums of a tabulated radial kernel over pairs of points."""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.interpolate import CubicSpline

from .._jit import compiled, inlined
from .._typing import Array
from .haversine import haversine
from .special import NEGLIGIBLE_EXPONENT, cutoff_kernel, heat_kernel

# A cubic spline with this many knots for each unit of log-distance is accurate to about 1e-12.
_KNOTS_PER_UNIT = 256


class Kernel(NamedTuple):
    """A radial function, as a spline in ``log1p(haversine / width)``.

    It is zero past its last knot.
    """

    coefficients: Array
    width: float
    step: float


def tabulate(tau: float, cutoff: float | None = None, reach: float = 0.0) -> Kernel:
    """Return the heat kernel, or the kernel with a `cutoff` for distances up to `reach`."""
    if cutoff is None or tau * cutoff**2 > NEGLIGIBLE_EXPONENT:
        return _tabulate(tau, None, heat_reach(tau))
    # Rounded up, so that calls with similar points share a table.
    return _tabulate(tau, cutoff, 8.0 * (reach // 8 + 1))


def heat_reach(tau: float) -> float:
    """Return a distance past which the heat kernel and its mass are negligible.

    Heat drifts outwards at unit speed, and spreads with variance ``2 tau``.
    """
    return tau + math.sqrt(8 * tau * NEGLIGIBLE_EXPONENT)


@lru_cache(maxsize=32)
def _tabulate(tau: float, cutoff: float | None, reach: float) -> Kernel:
    frequency = max(cutoff or 0.0, 1.0)
    width = min(tau, 1.0) if cutoff is None else frequency**-2
    step = 1 / (_KNOTS_PER_UNIT * frequency)
    knots = step * np.arange(math.log1p(math.sinh(reach / 2) ** 2 / width) // step + 2)
    d = 2 * np.arcsinh(np.sqrt(width * np.expm1(knots)))
    if cutoff is None:
        values = heat_kernel(tau, d)
    else:
        # Each value is a double integral, but a band-limited function needs few of them.
        degree = int((frequency / 2 + 2) * reach + 48)
        values = Chebyshev.interpolate(partial(cutoff_kernel, tau, cutoff), degree, (0, d[-1]))(d)
    return Kernel(CubicSpline(np.arange(knots.size), values).c.T.copy(), width, step)


@inlined
def _jet(kernel: Kernel, x: Array, i: int, y: Array, j: int) -> tuple[float, float, float]:
    """Return the kernel between two points, and its two derivatives by their haversine."""
    h = haversine(x, i, y, j)
    place = math.log(1 + h * (1 / kernel.width)) * (1 / kernel.step)
    table = kernel.coefficients
    if not place < len(table):
        return 0.0, 0.0, 0.0
    knot = int(place)
    u, a, b, c = place - knot, table[knot, 0], table[knot, 1], table[knot, 2]
    rate = 1 / ((h + kernel.width) * kernel.step)
    slope = (3 * a * u + 2 * b) * u + c
    bend = (6 * a * u + 2 * b - slope * kernel.step) * rate**2
    return ((a * u + b) * u + c) * u + table[knot, 3], slope * rate, bend


@compiled
def kernel_sums(kernel: Kernel, x: Array, y: Array, weights: Array) -> Array:
    """Return ``sum_j weights[j] k(x_i, y_j)`` for points given by their `haversine_factors`."""
    sums = np.empty(len(x))
    for i in range(len(x)):
        total = 0.0
        for j in range(len(y)):
            total += weights[j] * _jet(kernel, x, i, y, j)[0]
        sums[i] = total
    return sums


@compiled
def kernel_moments(kernel: Kernel, x: Array, y: Array, weights: Array, vectors: Array) -> Array:
    """Return, for each row of `x`, the weighted sums of ``k``, ``k' v`` and ``k'' v v^T``.

    `vectors` holds one 3-vector ``v`` for each row of `y`. The ten columns of the result are ``k``,
    the three of ``k' v``, and the upper triangle of ``k'' v v^T`` by rows.
    """
    sums = np.empty((len(x), 10))
    for i in range(len(x)):
        k = k0 = k1 = k2 = k00 = k01 = k02 = k11 = k12 = k22 = 0.0
        for j in range(len(y)):
            value, slope, bend = _jet(kernel, x, i, y, j)
            w, a, b, c = weights[j], vectors[j, 0], vectors[j, 1], vectors[j, 2]
            slope, bend = w * slope, w * bend
            k, k0, k1, k2 = k + w * value, k0 + slope * a, k1 + slope * b, k2 + slope * c
            k00, k01, k02 = k00 + bend * a * a, k01 + bend * a * b, k02 + bend * a * c
            k11, k12, k22 = k11 + bend * b * b, k12 + bend * b * c, k22 + bend * c * c
        for column, total in enumerate((k, k0, k1, k2, k00, k01, k02, k11, k12, k22)):
            sums[i, column] = total
    return sums

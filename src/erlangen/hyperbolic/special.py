"""The spherical function and the heat kernel of the hyperbolic plane.

Both are integrals with an inverse square root at one end. A substitution makes the integrand even
and analytic, and the midpoint rule then converges geometrically.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import roots_legendre

from .._checks import broadcast, finite, positive
from .._errors import InputError
from .._typing import Array
from . import checks

# exp(-40) is below the rounding error of a double.
NEGLIGIBLE_EXPONENT = 40.0
# The work for one value of the spherical function is proportional to t r.
_MAX_PHASE = 1e6
# The heat kernel's factors tau^(-3/2) and exp(-tau / 4) stay within a double between these.
_MIN_TIME, _MAX_TIME = 1e-100, 2000.0
# Integrand values held at once: few enough to stay in the processor's cache.
_CHUNK = 2**16


def spherical_function(t: ArrayLike, r: ArrayLike) -> Array:
    """Return ``phi_t(r) = 2F1(1/2 + it, 1/2 - it; 1; -sinh^2(r / 2))``.

    This is the radial eigenfunction of the Laplacian with eigenvalue ``-(t^2 + 1/4)`` and value 1
    at the origin: the hyperbolic counterpart of the Bessel function ``J_0(t r)``.

    Parameters
    ----------
    t : array_like
        Real frequencies.
    r : array_like
        Distances from the origin, broadcast against `t`.

    Examples
    --------
    >>> float(spherical_function(1, 1).round(12))
    0.722075228279
    """
    t, r = broadcast(t=np.abs(finite(t, "t")), r=checks.radii(r))
    phase = t * r
    if (phase > _MAX_PHASE).any():
        raise InputError(f"t * r may be at most {_MAX_PHASE:g}; lower the frequency or the radius.")

    def mehler(count: int, t: Array, r: Array) -> Array:
        # Mehler's integral of cos(t s) / sqrt(cosh r - cosh s) over [0, r], with s = r cos(angle).
        s = r * np.cos((np.arange(count) + 0.5) * np.pi / (2 * count))
        return np.mean(np.cos(t * s) * _regular_part(r + s, r - s), axis=1)

    # The cosine's harmonics end just past t r; the other factor has poles 1 / sqrt(r) away.
    return _in_chunks(mehler, phase / 4 + 3 * np.cbrt(phase) + 4 * np.sqrt(r) + 6, t, r)


def heat_kernel(tau: ArrayLike, r: ArrayLike) -> Array:
    """Return the density ``p_tau(r)`` of heat released at the origin, after the time `tau`.

    Its Helgason transform is ``exp(-tau (t^2 + 1/4))``. For small `tau` it is close to a Gaussian
    with variance ``2 tau`` in each direction.

    Parameters
    ----------
    tau : array_like
        Positive times.
    r : array_like
        Distances from the origin, broadcast against `tau`.

    Examples
    --------
    >>> float(heat_kernel(1, 0).round(12))
    0.057535755206
    """
    tau, r = broadcast(tau=finite(tau, "tau"), r=checks.radii(r))
    if (tau < _MIN_TIME).any() or (tau > _MAX_TIME).any():
        raise InputError(
            f"tau is a diffusion time; give values from {_MIN_TIME:g} to {_MAX_TIME:g}."
        )

    def mckean(count: int, tau: Array, r: Array) -> Array:
        # McKean's integral of s exp(-s^2 / 4 tau) / sqrt(cosh s - cosh r), with s^2 = r^2 + w^2.
        step = np.sqrt(4 * tau * NEGLIGIBLE_EXPONENT) / count
        w = (np.arange(count) + 0.5) * step
        total = np.hypot(r, w) + r
        terms = np.exp(-(w**2 + r**2) / (4 * tau) - tau / 4) * _regular_part(total, w**2 / total)
        return np.sum(terms * 2 * step / (4 * np.pi * tau) ** 1.5, axis=1)

    # Steps must be short beside the Gaussian's width, and beside the poles 2 pi away.
    return _in_chunks(mckean, 14 * np.sqrt(1 + tau), tau, r)


def cutoff_kernel(tau: float, cutoff: float, r: ArrayLike) -> Array:
    """Return the heat kernel without its frequencies above `cutoff`.

    It is ``1/(2 pi) int_0^T exp(-tau (t^2 + 1/4)) phi_t(r) t tanh(pi t) dt``, which takes both
    signs.

    Parameters
    ----------
    tau : float
        The diffusion time.
    cutoff : float
        The highest frequency ``T``.
    r : array_like
        Distances from the origin.

    Examples
    --------
    >>> np.sign(cutoff_kernel(0.01, 4.0, [0.0, 1.3])).tolist()
    [1.0, -1.0]
    """
    tau, r = positive(tau, "tau"), checks.radii(r)
    top = min(positive(cutoff, "cutoff"), np.sqrt(NEGLIGIBLE_EXPONENT / tau))
    # Nodes for the oscillation of phi, for the poles of tanh at i/2, and for the Gaussian.
    t, weights = plancherel_rule(top, int(top * r.max(initial=0) / 2 + 16 * np.sqrt(top) + 24))
    weights = weights * np.exp(-tau * (t**2 + 0.25))
    return np.tensordot(spherical_function(t, r[..., None]), weights, axes=1)[()]


def plancherel_rule(t_max: float, count: int) -> tuple[Array, Array]:
    """Return Gauss nodes on [0, t_max] and weights for the measure ``t tanh(pi t) dt / 2 pi``."""
    t, weights = gauss_rule(t_max, count)
    return t, weights * t * np.tanh(np.pi * t) / (2 * np.pi)


def gauss_rule(length: float, count: int) -> tuple[Array, Array]:
    """Return Gauss-Legendre nodes and weights on [0, length]."""
    nodes, weights = roots_legendre(count)
    return (nodes + 1) * length / 2, weights * length / 2


def _regular_part(a: Array, b: Array) -> Array:
    """Return ``sqrt((a/2) (b/2) / (sinh(a/2) sinh(b/2)))`` without overflow or 0 / 0."""
    a, b = np.maximum(a, np.finfo(float).tiny), np.maximum(b, np.finfo(float).tiny)
    return np.exp(-(a + b) / 4) * np.sqrt(a / np.expm1(-a) * (b / np.expm1(-b)))


def _in_chunks(rule: Callable[..., Array], counts: Array, *arguments: Array) -> Array:
    """Apply a quadrature rule to columns of arguments, each with at least its count of nodes."""
    # Four sizes of rule an octave: few groups, and no value depends on the others in the call.
    sizes = np.ceil(2 ** (np.ceil(4 * np.log2(counts)) / 4)).astype(int).ravel()
    columns = [argument.reshape(-1, 1) for argument in arguments]
    values = np.empty(sizes.size)
    for size in np.unique(sizes):
        group = np.flatnonzero(sizes == size)
        for rows in np.array_split(group, 1 + group.size * size // _CHUNK):
            values[rows] = rule(size, *(column[rows] for column in columns))
    return values.reshape(np.shape(counts))[()]

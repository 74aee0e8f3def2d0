"""The Helgason-Fourier transform on a polar grid."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from .._checks import broadcast, finite, integer, positive
from .._errors import InputError
from .._typing import Array
from . import checks
from .geometry import poisson_kernel
from .special import NEGLIGIBLE_EXPONENT, gauss_rule, plancherel_rule

Function: TypeAlias = ArrayLike | Callable[[Array, Array], ArrayLike]
Radial: TypeAlias = ArrayLike | Callable[[Array], ArrayLike]

# A plan holds n_r * n_t * n_theta / 2 real numbers: half a gigabyte at this many grid triples.
_MAX_PLAN_SIZE = 2**27
# Plane waves held at once when point masses are summed.
_CHUNK = 2**18
# Entries of the plan that the cache holds.
_CACHED = 2**16


class HelgasonTransform:
    """A planned Helgason-Fourier transform of functions on the hyperbolic plane.

    With ``P(z, b) = 1 / (cosh r - sinh r cos(theta - b))`` and ``dmu = sinh r dr dtheta``::

        F(t, b) = int f(z) P(z, b)^(1/2 - it) dmu(z)
        f(z)    = 1/(4 pi^2) int_0^inf int_0^2pi F(t, b) P(z, b)^(1/2 + it) t tanh(pi t) db dt

    Both are computed by an FFT in angle and one matrix for each angular mode. The matrices are
    built on first use. Every result is transformed back, and one that does not return its input
    raises `InputError`.

    Parameters
    ----------
    radius : float
        Functions must be negligible beyond this distance from the origin.
    t_max : float
        Spectra must be negligible above this frequency.
    n_r, n_theta, n_t : int
        The numbers of radii, angles and frequencies.
    tolerance : float
        The largest relative L2 error of the round trip that is accepted.

    Attributes
    ----------
    r, theta : ndarray, shapes (n_r,) and (n_theta,)
        The grid of functions: Gauss-Legendre radii and equally spaced angles.
    t, b : ndarray, shapes (n_t,) and (n_theta,)
        The grid of spectra: Gauss-Legendre frequencies and boundary angles.

    References
    ----------
    D. Asta and C. R. Shalizi, Geometric network comparisons, arXiv:1411.1350, appendix A.

    Examples
    --------
    >>> from erlangen.hyperbolic import distance, heat_kernel
    >>> plan = HelgasonTransform()
    >>> bump = heat_kernel(0.25, distance(*plan.grid, 1.0, 0.0))
    >>> bool(np.allclose(plan.inverse(plan.forward(bump)), bump, atol=1e-10))
    True
    """

    def __init__(
        self,
        radius: float = 10.0,
        t_max: float = 16.0,
        *,
        n_r: int = 128,
        n_theta: int = 128,
        n_t: int = 128,
        tolerance: float = 1e-9,
    ) -> None:
        sizes = {"n_r": n_r, "n_theta": n_theta, "n_t": n_t}
        if math.prod(integer(size, name, 4) for name, size in sizes.items()) > _MAX_PLAN_SIZE:
            raise InputError(f"n_r * n_theta * n_t may be at most {_MAX_PLAN_SIZE:,}; lower one.")
        self.radius = positive(radius, "radius")
        self.t_max = positive(t_max, "t_max")
        self.tolerance = positive(tolerance, "tolerance")
        if self.t_max * self.radius > np.pi * min(n_r, n_t):
            raise InputError(
                "The grid has under two nodes for each wavelength; raise n_r and n_t above "
                f"t_max * radius / pi = {self.t_max * self.radius / np.pi:.0f}."
            )
        self.r, weights = gauss_rule(self.radius, n_r)
        self.t, self._plancherel = plancherel_rule(self.t_max, n_t)
        self.theta = self.b = 2 * np.pi * np.arange(n_theta) / n_theta
        self._phases = _phases(self.t, n_theta)
        self._area = 2 * np.pi * weights * np.sinh(checks.radii(self.r))

    def __repr__(self) -> str:
        return (
            f"HelgasonTransform(radius={self.radius:g}, t_max={self.t_max:g}, "
            f"n_r={self.r.size}, n_theta={self.theta.size}, n_t={self.t.size})"
        )

    @property
    def grid(self) -> tuple[Array, Array]:
        """The polar coordinates of the samples, two arrays of shape (n_r, n_theta)."""
        r, theta = np.meshgrid(self.r, self.theta, indexing="ij")
        return r, theta

    def forward(self, f: Function) -> Array:
        """Return the spectrum, shape (n_t, n_theta), of a function.

        Parameters
        ----------
        f : array_like of shape (n_r, n_theta), or callable
            Real or complex samples on `grid`, or a function of ``(r, theta)``.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(7, 11, n_r=64, n_theta=8, n_t=64)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> np.allclose(plan.forward(bump)[:, 0], np.exp(-0.25 * (plan.t**2 + 0.25)))
        True
        """
        return fft.ifft(self._analyse(self._modes(f)))

    def inverse(self, spectrum: ArrayLike) -> Array:
        """Return the complex samples, shape (n_r, n_theta), of the function with this spectrum.

        Parameters
        ----------
        spectrum : array_like, shape (n_t, n_theta)
            Samples at the frequencies `t` and the boundary angles `b`.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(7, 11, n_r=64, n_theta=8, n_t=64)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> np.allclose(plan.inverse(plan.forward(bump)), bump)
        True
        """
        modes = fft.fft(_samples(spectrum, (self.t.size, self.b.size), "spectrum"))
        modes *= self._phases.conj()
        return fft.ifft(self._checked(self._matrices.mT, modes, self._plancherel, self._area))

    def evaluate(self, f: Function, t: ArrayLike, b: ArrayLike = 0.0) -> Array:
        """Return the transform of `f` at any frequencies up to `t_max` and any boundary angles.

        Parameters
        ----------
        f : array_like of shape (n_r, n_theta), or callable
            As in `forward`.
        t, b : array_like
            Frequencies and boundary angles, broadcast against each other.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(7, 11, n_r=64, n_theta=8, n_t=64)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> float(plan.evaluate(bump, 0.0).real.round(6))
        0.939413
        """
        t, b = broadcast(t=finite(t, "t"), b=finite(b, "b"))
        if (np.abs(t) > self.t_max).any():
            raise InputError(f"This plan ends at the frequency {self.t_max:g}; raise t_max.")
        modes = self._modes(f)
        self._analyse(modes)
        frequencies, rows = np.unique(t, return_inverse=True)
        paired = self._radial_matrices(frequencies) @ _paired(self._area[:, None] * modes)
        spectrum = _unpaired(paired, self.b.size) * _phases(frequencies, self.b.size)
        waves = np.exp(1j * b[..., None] * fft.fftfreq(self.b.size, 1 / self.b.size))
        return np.mean(spectrum[rows.reshape(t.shape)] * waves, axis=-1)

    def forward_points(
        self, r: ArrayLike, theta: ArrayLike, weights: ArrayLike | None = None
    ) -> Array:
        """Return the exact spectrum, shape (n_t, n_theta), of point masses, each 1/n by default.

        Parameters
        ----------
        r, theta : array_like, shape (n,)
            The points.
        weights : array_like, shape (n,), optional
            Their masses, each 1/n by default.

        Examples
        --------
        >>> np.allclose(HelgasonTransform().forward_points([0.0], [0.0]), 1)
        True
        """
        return point_transform(self.t[:, None], self.b, r, theta, weights)

    def convolve(self, f: Function, kernel: Radial) -> Array:
        """Return the samples, shape (n_r, n_theta), of `f` convolved with a radial function.

        Parameters
        ----------
        f : array_like of shape (n_r, n_theta), or callable
            As in `forward`.
        kernel : array_like of shape (n_r,), or callable
            Real samples at the radii `r`, or a function of the radius.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(10, 11, n_theta=8)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> np.allclose(plan.convolve(bump, bump[:, 0]), heat_kernel(0.5, plan.grid[0]))
        True
        """
        values = self.inverse(self._multiplier(kernel) * self.forward(f))
        return values if np.iscomplexobj(f(*self.grid) if callable(f) else f) else values.real

    def convolve_points(
        self, r: ArrayLike, theta: ArrayLike, kernel: Radial, weights: ArrayLike | None = None
    ) -> Array:
        """Return the samples, shape (n_r, n_theta), of point masses convolved with `kernel`.

        Parameters
        ----------
        r, theta : array_like, shape (n,)
            The points.
        kernel : array_like of shape (n_r,), or callable
            As in `convolve`.
        weights : array_like, shape (n,), optional
            Their masses, each 1/n by default.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(7, 11, n_r=64, n_theta=8, n_t=64)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> np.allclose(plan.convolve_points([0.0], [0.0], bump[:, 0]), bump)
        True
        """
        return self.inverse(self._multiplier(kernel) * self.forward_points(r, theta, weights)).real

    def norm(self, f: Function) -> float:
        """Return the L2 norm of a function, by quadrature on the grid.

        Parameters
        ----------
        f : array_like of shape (n_r, n_theta), or callable
            As in `forward`.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(7, 11, n_r=64, n_theta=8, n_t=64)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> bool(np.isclose(plan.norm(bump) ** 2, heat_kernel(0.5, 0.0)))
        True
        """
        return _norm(self._modes(f), self._area) / self.theta.size**0.5

    def plancherel_norm(self, spectrum: ArrayLike) -> float:
        """Return the L2 norm of a spectrum in the Plancherel measure; it is its function's norm.

        Parameters
        ----------
        spectrum : array_like, shape (n_t, n_theta)
            Samples at the frequencies `t` and the boundary angles `b`.

        Examples
        --------
        >>> from erlangen.hyperbolic import heat_kernel
        >>> plan = HelgasonTransform(7, 11, n_r=64, n_theta=8, n_t=64)
        >>> bump = heat_kernel(0.25, plan.grid[0])
        >>> bool(np.isclose(plan.plancherel_norm(plan.forward(bump)), plan.norm(bump)))
        True
        """
        return _norm(_samples(spectrum, (self.t.size, self.b.size), "spectrum"), self._plancherel)

    def _modes(self, f: Function) -> Array:
        """Return the FFT in angle of the samples of `f`."""
        shape = (self.r.size, self.theta.size)
        if not callable(f):
            return fft.fft(_samples(f, shape, "f"))
        # Harmonics that alias onto the grid show as a mismatch with a slightly turned grid.
        r, theta = self.grid
        turn = self.theta[1] * (np.sqrt(5) - 1) / 2
        modes, turned = (fft.fft(_samples(f(r, theta + a), shape, "f")) for a in (0.0, turn))
        phases = np.exp(1j * turn * fft.fftfreq(shape[1], 1 / shape[1]))
        self._require_close(turned, modes * phases, self._area)
        return modes

    def _multiplier(self, kernel: Radial) -> Array:
        profile = finite(kernel(self.r) if callable(kernel) else kernel, "kernel")
        if profile.shape != self.r.shape:
            raise InputError(f"kernel must give one value for each of the {self.r.size} radii.")
        return self.forward(np.repeat(profile[:, None], self.theta.size, axis=1))[:, :1].real

    def _analyse(self, modes: Array) -> Array:
        return self._phases * self._checked(self._matrices, modes, self._area, self._plancherel)

    def _checked(self, matrices: Array, modes: Array, measure: Array, dual: Array) -> Array:
        """Integrate the modes against their matrices, and check that the way back returns them."""
        given = _paired(measure[:, None] * modes)
        there, back = np.empty((len(given), dual.size, 4)), np.empty(given.shape)
        # A few matrices at a time go both ways, while they are in the cache.
        step = max(_CACHED // matrices[0].size, 1)
        for start in range(0, len(given), step):
            some = slice(start, start + step)
            np.matmul(matrices[some], given[some], out=there[some])
            np.matmul(matrices[some].mT, dual[:, None] * there[some], out=back[some])
        self._require_close(_unpaired(back, self.b.size), modes, measure)
        return _unpaired(there, self.b.size)

    def _require_close(self, values: Array, target: Array, weights: Array) -> None:
        error, size = _norm(values - target, weights), _norm(target, weights)
        if error > self.tolerance * size:
            raise InputError(
                f"{self!r} cannot resolve this function: the relative error is "
                f"{error / max(size, error):.1e}. Raise radius if it reaches the rim, t_max if it "
                "is sharp, or n_theta if it is far from the origin, and n_r and n_t with them."
            )

    @cached_property
    def _matrices(self) -> Array:
        return self._radial_matrices(self.t)

    def _radial_matrices(self, t: Array) -> Array:
        """Return ``mean_psi P^(1/2 - it) cos(m psi)`` over its phase, shape (modes, len(t), n_r).

        The integrand has a spike of width ``exp(-r)``. With ``tan(psi / 2) = exp(v)`` it is smooth:
        ``P = cosh v / cosh(v + r)`` and ``dpsi = dv / cosh v``.
        """
        orders = np.arange((self.theta.size + 1) // 2)
        # The trapezoid rule needs one node for each period of the fastest oscillation.
        step = 2 * np.pi / (1.2 * orders[-1] + 2 * self.t_max + NEGLIGIBLE_EXPONENT)
        v = np.arange(-self.radius - NEGLIGIBLE_EXPONENT, NEGLIGIBLE_EXPONENT, step)
        harmonics = np.cos(np.outer(orders, 2 * np.arctan(np.exp(v)))) * step / np.pi / np.cosh(v)
        matrices = np.empty((orders.size, t.size, self.r.size))
        phases = _phases(t, self.theta.size).T[orders]
        for column, r in enumerate(self.r):
            waves = np.exp(np.outer(np.log(np.cosh(v) / np.cosh(v + r)), 0.5 - 1j * t))
            matrices[..., column] = (
                (harmonics @ waves.view(float)).view(complex) * phases.conj()
            ).real
        return matrices


def point_transform(
    t: ArrayLike, b: ArrayLike, r: ArrayLike, theta: ArrayLike, weights: ArrayLike | None = None
) -> Array:
    """Return ``sum_i w_i P(z_i, b)^(1/2 - it)``, the Helgason transform of point masses.

    Parameters
    ----------
    t, b : array_like
        Frequencies and boundary angles, broadcast against each other.
    r, theta : array_like, shape (n,)
        The points.
    weights : array_like, shape (n,), optional
        Their masses, each 1/n by default.

    Examples
    --------
    >>> float(point_transform(0.0, 0.0, [np.log(4)], [0.0]).real.round(6))
    2.0
    """
    r, theta, weights = checks.cloud(r, theta, weights)
    t, b = finite(t, "t"), finite(b, "b")
    total = np.zeros(broadcast(t=t, b=b)[0].shape, dtype=complex)
    for rows in np.array_split(np.arange(r.size), min(r.size, 1 + r.size * total.size // _CHUNK)):
        log_p = np.log(poisson_kernel(r[rows], theta[rows], b[..., None]))
        total += np.exp((0.5 - 1j * t[..., None]) * log_p) @ weights[rows]
    return total[()]


def _phases(t: Array, n_theta: int) -> Array:
    """Return the phase of ``prod_(k < |m|) (k + 1/2 - it)`` for each frequency and FFT mode m.

    The angular harmonics of a plane wave are that product times a real Legendre function.
    """
    factors = np.arange(n_theta // 2) + 0.5 - 1j * t[:, None]
    products = np.column_stack([np.ones(t.size), np.cumprod(factors / np.abs(factors), axis=1)])
    modes = np.arange(n_theta)
    return products[:, np.minimum(modes, n_theta - modes)]


def _paired(modes: Array) -> Array:
    """Return the columns m and -m, which share a matrix, as reals of shape (orders, rows, 4).

    The Nyquist mode is ambiguous, and is dropped.
    """
    orders = np.arange((modes.shape[1] + 1) // 2)
    return modes.take(np.stack([orders, -orders], axis=1), axis=1).view(float).swapaxes(0, 1)


def _unpaired(paired: Array, n_theta: int) -> Array:
    """Undo `_paired`."""
    forth, back = paired.view(complex).T
    modes = np.zeros((paired.shape[1], n_theta), dtype=complex)
    modes[:, : len(paired)], modes[:, : -len(paired) : -1] = forth, back[:, 1:]
    return modes


def _norm(values: Array, weights: Array) -> float:
    return float(np.sqrt(weights @ np.vecdot(values, values).real / values.shape[1]))


def _samples(values: ArrayLike, shape: tuple[int, int], name: str) -> Array:
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "biufc":
        raise InputError(f"{name} must be numbers on the grid, shape {shape}, not {array.shape}.")
    return finite(array, name, dtype=np.result_type(array, float))

"""Coordinates, distances and isometries of the hyperbolic plane of curvature -1.

Points are held in polar coordinates ``(r, theta)``. The other models crowd distant points against
a boundary or make them huge, and lose the distances between them to rounding.
"""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import broadcast, finite
from .._errors import InputError
from .._typing import Array
from . import checks

# Newton's method for the mean converges quadratically, so a step this short leaves only rounding.
_MEAN_TOLERANCE = 1e-10
_MEAN_STEPS = 200
# Coordinates stored in single precision satisfy the hyperboloid's equation this well.
_HYPERBOLOID_TOLERANCE = 1e-6
# The relative error of a product of two entries, each from a few operations.
_DETERMINANT_ROUNDING = 16 * np.finfo(float).eps


def as_disc(r: ArrayLike, theta: ArrayLike) -> Array:
    """Return the Poincare disc coordinates, shape (..., 2), of polar points.

    Parameters
    ----------
    r, theta : array_like
        Polar coordinates, broadcast against each other.

    Examples
    --------
    >>> as_disc(np.log(3), 0.0).round(6).tolist()
    [0.5, 0.0]
    """
    r, theta = checks.polar(r, theta)
    return np.tanh(r / 2)[..., None] * np.stack([np.cos(theta), np.sin(theta)], axis=-1)


def from_disc(points: ArrayLike) -> tuple[Array, Array]:
    """Return ``(r, theta)`` for points of the open unit disc, shape (..., 2).

    Parameters
    ----------
    points : array_like, shape (..., 2)
        Cartesian coordinates, of norm below 1.

    Examples
    --------
    >>> np.round(from_disc([0.0, 0.5]), 4).tolist()
    [1.0986, 1.5708]
    """
    x, y = _columns(points, 2)
    norm = np.hypot(x, y)
    if (norm >= 1).any():
        raise InputError("Disc coordinates must have a norm below 1; check the model they use.")
    return 2 * np.arctanh(norm), _angle(x + 1j * y)


def as_half_plane(r: ArrayLike, theta: ArrayLike) -> Array:
    """Return polar points as complex numbers in the upper half-plane.

    The origin is ``1j``, and the direction ``theta = 0`` points to infinity.

    Parameters
    ----------
    r, theta : array_like
        Polar coordinates, broadcast against each other.

    Examples
    --------
    >>> complex(np.round(as_half_plane(np.log(2), 0.0), 6))
    2j
    """
    r, theta = checks.polar(r, theta)
    return (1j - np.sinh(r) * np.sin(theta)) * poisson_kernel(r, theta, 0.0)


def from_half_plane(z: ArrayLike) -> tuple[Array, Array]:
    """Return ``(r, theta)`` for complex numbers in the upper half-plane.

    Parameters
    ----------
    z : array_like of complex
        Points with a positive imaginary part.

    Examples
    --------
    >>> np.round(from_half_plane(2j), 4).tolist()
    [0.6931, 0.0]
    """
    z = np.asarray(z)
    x, y = finite(z.real, "z"), finite(z.imag, "z")
    if (y <= 0).any():
        raise InputError("Half-plane points must be complex with a positive imaginary part.")
    r = 2 * np.arcsinh(np.hypot(x, y - 1) / (2 * np.sqrt(y)))
    return r, _angle((z - 1j) / (z + 1j))


def as_hyperboloid(r: ArrayLike, theta: ArrayLike) -> Array:
    """Return the hyperboloid coordinates, shape (..., 3) with time first, of polar points.

    Parameters
    ----------
    r, theta : array_like
        Polar coordinates, broadcast against each other.

    Examples
    --------
    >>> as_hyperboloid(np.log(2), 0.0).round(6).tolist()
    [1.25, 0.75, 0.0]
    """
    r, theta = checks.polar(r, theta)
    return np.stack([np.cosh(r), np.sinh(r) * np.cos(theta), np.sinh(r) * np.sin(theta)], axis=-1)


def from_hyperboloid(points: ArrayLike) -> tuple[Array, Array]:
    """Return ``(r, theta)`` for points of the hyperboloid, shape (..., 3) with time first.

    Parameters
    ----------
    points : array_like, shape (..., 3)
        Rows ``(t, x, y)`` with ``t = sqrt(1 + x^2 + y^2)``.

    Examples
    --------
    >>> np.round(from_hyperboloid([1.25, 0.75, 0.0]), 4).tolist()
    [0.6931, 0.0]
    """
    time, x, y = _columns(points, 3)
    norm = np.hypot(x, y)
    if not np.allclose(time, np.hypot(1, norm), rtol=_HYPERBOLOID_TOLERANCE):
        raise InputError("Hyperboloid points (t, x, y) must satisfy t = sqrt(1 + x^2 + y^2).")
    return np.arcsinh(norm), _angle(x + 1j * y)


def distance(r1: ArrayLike, theta1: ArrayLike, r2: ArrayLike, theta2: ArrayLike) -> Array:
    """Return the distances between polar points, with broadcasting.

    The law of cosines is written as a sum of positive terms, so that nothing cancels for points
    that are near each other and far from the origin.

    Parameters
    ----------
    r1, theta1, r2, theta2 : array_like
        The polar coordinates of the first points and of the second.

    Examples
    --------
    >>> float(distance(30.0, 0.0, 30.0, 1e-14).round(6))
    0.053426
    """
    r1, theta1 = checks.radii(r1), finite(theta1, "theta")
    r2, theta2 = checks.radii(r2), finite(theta2, "theta")
    broadcast(r1=r1, theta1=theta1, r2=r2, theta2=theta2)
    # Expanding the sine recovers what the subtraction rounds off across the cut at 2 pi.
    gap = theta1 - theta2
    shift = gap - theta1
    rounding = (theta1 - (gap - shift)) - (theta2 + shift)
    sine = np.sin(gap / 2) + np.cos(gap / 2) * rounding / 2
    across = np.sqrt(np.sinh(r1) * np.sinh(r2)) * sine
    return 2 * np.arcsinh(np.hypot(np.sinh((r1 - r2) / 2), across))


def poisson_kernel(r: ArrayLike, theta: ArrayLike, b: ArrayLike) -> Array:
    """Return ``1 / (cosh r - sinh r cos(theta - b))`` for the boundary angle `b`.

    Parameters
    ----------
    r, theta : array_like
        Polar coordinates, broadcast against each other.
    b : array_like
        Angles on the boundary, broadcast against the points.

    Examples
    --------
    >>> float(poisson_kernel(np.log(2), 0.0, 0.0).round(6))
    2.0
    """
    r, theta = checks.polar(r, theta)
    return 1 / (np.exp(-r) + 2 * np.sinh(r) * np.sin((theta - finite(b, "b")) / 2) ** 2)


def rotation(angle: ArrayLike) -> Array:
    """Return the SL(2, R) matrices, shape (..., 2, 2), that add `angle` to ``theta``.

    Parameters
    ----------
    angle : array_like
        In radians.

    Examples
    --------
    >>> np.round(act(rotation(0.5), 2.0, 1.0), 6).tolist()
    [2.0, 1.5]
    """
    half = finite(angle, "angle") / 2
    cos, sin = np.cos(half), np.sin(half)
    return np.stack([np.stack([cos, sin], axis=-1), np.stack([-sin, cos], axis=-1)], axis=-2)


def translation(r: ArrayLike, theta: ArrayLike) -> Array:
    """Return the SL(2, R) matrices, shape (..., 2, 2), that slide the origin to polar points.

    The inverse is ``translation(r, theta + pi)``.

    Parameters
    ----------
    r, theta : array_like
        Polar coordinates, broadcast against each other.

    Examples
    --------
    >>> np.round(act(translation(2.0, 1.0), 0.0, 0.0), 6).tolist()
    [2.0, 1.0]
    """
    r, theta = checks.polar(r, theta)
    turn = rotation(theta)
    stretch = np.exp(np.stack([r, -r], axis=-1) / 2)
    return (turn * stretch[..., None, :]) @ turn.mT


def act(matrix: ArrayLike, r: ArrayLike, theta: ArrayLike) -> tuple[Array, Array]:
    """Move polar points by an isometry.

    Parameters
    ----------
    matrix : array_like, shape (..., 2, 2)
        Real matrices ``[[a, b], [c, d]]`` that act on the half-plane as ``(a z + b) / (c z + d)``.
        With a negative determinant they act on the conjugate of ``z`` and reverse orientation.
        One that moves the origin by over 34 has lost its determinant to rounding, and is taken to
        have 1.
    r, theta : array_like
        The points, broadcast against the matrices.

    Returns
    -------
    r, theta : ndarray
        The moved points.

    Examples
    --------
    >>> np.round(act(rotation(1.0) @ translation(2.0, 0.0), 0.5, 0.0), 6).tolist()
    [2.5, 1.0]
    """
    r, theta = checks.polar(r, theta)
    matrix = finite(matrix, "matrix")
    if matrix.shape[-2:] != (2, 2):
        raise InputError(f"An isometry is a 2 x 2 matrix, not one of shape {matrix.shape}.")
    a, b, c, d = (matrix[..., row, column] for row in range(2) for column in range(2))
    determinant = a * d - b * c
    # The entries of a long translation are so large that their rounding buries its determinant.
    rounding = _DETERMINANT_ROUNDING * (np.abs(a * d) + np.abs(b * c))
    near_one = [np.abs(determinant - unit) <= rounding for unit in (1, -1)]
    determinant = np.select(near_one, [1.0, -1.0], determinant)
    if (determinant == 0).any():
        raise InputError("The matrix is singular; an isometry has determinant 1 or -1.")
    sign, scale = np.sign(determinant), 2 * np.sqrt(np.abs(determinant))
    a, c = sign * a, sign * c
    alpha, beta = (a + d + 1j * (b - c)) / scale, (a - d - 1j * (b + c)) / scale
    return _mobius(alpha, beta, r, sign * theta)


def slide(r: Array, theta: Array, length: ArrayLike, direction: ArrayLike) -> tuple[Array, Array]:
    """Apply ``translation(length, direction)`` without its matrix, whose determinant cancels."""
    half = np.divide(length, 2)
    return _mobius(np.cosh(half), np.sinh(half) * np.exp(1j * np.asarray(direction)), r, theta)


def origin_image(matrix: Array) -> tuple[Array, Array]:
    """Return where matrices known to have determinant 1 send the origin, however far that is."""
    (a, b), (c, d) = np.moveaxis(matrix, (-2, -1), (0, 1))
    return from_half_plane((a * c + b * d + 1j) / (c * c + d * d))


def karcher_mean(
    r: ArrayLike, theta: ArrayLike, weights: ArrayLike | None = None
) -> tuple[float, float]:
    """Return the point ``(r, theta)`` with the least mean squared distance to polar points.

    Parameters
    ----------
    r, theta : array_like, shape (n,)
        The points.
    weights : array_like, shape (n,), optional
        Non-negative weights, equal by default.

    Examples
    --------
    >>> np.round(karcher_mean([1.0, 3.0], [0.5, 0.5]), 6).tolist()
    [2.0, 0.5]
    """
    r, theta, weights = checks.distribution(r, theta, weights)
    frame = np.eye(2)
    for _ in range(_MEAN_STEPS):
        # Seen from the origin, d^2 / 2 has curvature 1 along the geodesic and d coth d across it.
        unit = np.stack([np.cos(theta), np.sin(theta)])
        across = np.divide(r, np.tanh(r), out=np.ones_like(r), where=r > 0)
        hessian = (weights @ across) * np.eye(2) + (unit * weights * (1 - across)) @ unit.T
        x, y = np.linalg.solve(hessian, unit @ (weights * r))
        # The Hessian holds over about one unit of length, so longer steps are damped.
        length, direction = np.arcsinh(np.hypot(x, y)), np.arctan2(y, x)
        frame = frame @ translation(length, direction)
        if length < _MEAN_TOLERANCE:
            break
        r, theta = slide(r, theta, -length, direction)
    mean = origin_image(frame)
    return float(mean[0]), float(mean[1])


def geodesic(
    r1: ArrayLike, theta1: ArrayLike, r2: ArrayLike, theta2: ArrayLike, share: ArrayLike
) -> tuple[Array, Array]:
    """Return the points a `share` of the way from the first points to the second, broadcast.

    Parameters
    ----------
    r1, theta1, r2, theta2 : array_like
        The polar coordinates of the first points and of the second.
    share : array_like
        0 gives the first points and 1 the second.

    Examples
    --------
    >>> np.round(geodesic(1.0, 0.5, 3.0, 0.5, 0.25), 6).tolist()
    [1.5, 0.5]
    """
    share = finite(share, "share")
    (r1, theta1), (r2, theta2) = checks.polar(r1, theta1), checks.polar(r2, theta2)
    length = np.maximum(distance(r1, theta1, r2, theta2), np.finfo(float).eps)
    first = np.sinh((1 - share) * length) / np.sinh(length) * np.sinh(r1) * np.exp(1j * theta1)
    second = np.sinh(share * length) / np.sinh(length) * np.sinh(r2) * np.exp(1j * theta2)
    point = first + second
    return np.arcsinh(np.abs(point)), _angle(point)


def wrap(theta: Array) -> Array:
    """Return angles in [0, 2 pi)."""
    # The first remainder rounds a tiny negative angle up to 2 pi itself.
    return theta % (2 * np.pi) % (2 * np.pi)


def _mobius(alpha: Array, beta: Array, r: Array, theta: Array) -> tuple[Array, Array]:
    """Apply an element of SU(1, 1): it is linear on the pair whose ratio is the disc coordinate."""
    top, bottom = np.sinh(r / 2) * np.exp(1j * theta), np.cosh(r / 2)
    top, bottom = alpha * top + beta * bottom, np.conj(beta) * top + np.conj(alpha) * bottom
    return 2 * np.arcsinh(np.abs(top)), _angle(top * np.conj(bottom))


def _angle(z: Array) -> Array:
    return wrap(np.angle(z))


def _columns(points: ArrayLike, count: int) -> Array:
    points = finite(points, "points")
    if points.shape[-1:] != (count,):
        raise InputError(f"points must have shape (..., {count}), not {points.shape}.")
    return np.moveaxis(points, -1, 0)

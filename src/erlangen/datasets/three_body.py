"""Periodic orbits of three equal masses in the plane.

References
----------
R. Broucke, "On relative periodic solutions of the planar general three-body problem",
Celestial Mechanics 12 (1975), 439-462.
"""

import numpy as np

from .._errors import InputError
from .._typing import Array

# Bodies 1 and 2 start on the x axis and move along y: x1, x2, vy1, vy2, and the period.
_BROUCKE = {
    "A3": (0.3149337497, 0.8123820710, 1.4601869417, -0.5628292375, 7.9103569),
    "A11": (0.0132604844, 1.4157286016, 1.0541519210, -0.2101466639, 32.5851541),
    "R1": (0.8083106230, -0.4954148566, 0.9901979166, -2.7171431768, 5.2265583),
    "R2": (0.9060893715, -0.6909723536, 0.9658548899, -1.6223214842, 5.7047644),
    "R8": (0.8871256555, -0.6530449215, 0.9374933545, -1.7866975426, 11.2250341),
}


def broucke(name: str = "A3", n_points: int = 1000) -> Array:
    """Integrate one period of a three-body orbit, with unit masses and G = 1.

    Parameters
    ----------
    name : {"A3", "A11", "R1", "R2", "R8"}
        Their weights under SO(2) are (1, 5), (3, 4), (1, 2), (1, 3) and (2, 5). R1 and R8 are
        only roughly linear orbits.
    n_points : int

    Returns
    -------
    ndarray, shape (n_points, 6)
        The positions x1, y1, x2, y2, x3, y3 at equal steps of time.

    Examples
    --------
    >>> broucke("R2", 200).shape
    (200, 6)
    """
    from scipy.integrate import solve_ivp

    if name not in _BROUCKE:
        raise InputError(f"Unknown orbit {name!r}; choose from {', '.join(_BROUCKE)}.")
    x1, x2, v1, v2, period = _BROUCKE[name]
    start = [x1, 0, x2, 0, -x1 - x2, 0, 0, v1, 0, v2, 0, -v1 - v2]
    times = np.linspace(0, period, n_points, endpoint=False)
    path = solve_ivp(_rates, (0, period), start, "DOP853", times, rtol=1e-11, atol=1e-12)
    return np.ascontiguousarray(path.y[:6].T)


def _rates(_time: float, state: Array) -> Array:
    positions = state[:6].reshape(3, 2)
    offsets = positions - positions[:, None]
    cubes = (np.vecdot(offsets, offsets) + np.eye(3)) ** 1.5
    return np.concatenate([state[6:], (offsets / cubes[..., None]).sum(axis=1).ravel()])

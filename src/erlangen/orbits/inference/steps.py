"""The coordinates of a torus in which a recording takes steps of one size everywhere."""

import numpy as np

from ..._typing import Array
from ...groups import SO2, Torus, phasors
from ..data.timeline import Timeline
from .fourier import FourierBasis, HomogeneousSpace

_HARMONICS = 4  # of the change of coordinates, along each angle
_MIN_STEPS = 50  # for each coefficient


def even_steps(angles: Array, timeline: Timeline) -> Array:
    """Return the smooth change of `angles` (L, d) under which the steps are likeliest.

    Slow functions err by the square root of the number of times that a path crosses the torus,
    which is small. The sizes of the steps give the metric from every one of them. The model is
    a random walk with normal steps, and the change of variables brings in its Jacobian.
    """
    from scipy.optimize import minimize

    dim = angles.shape[1]
    space = FourierBasis.of(HomogeneousSpace.defining(Torus(dim)), 10**6, _HARMONICS).functions
    weights = np.repeat(space.representation.irreps, 2, axis=0)
    steps = SO2.log(np.diff(angles, axis=0))
    # A row that was misplaced makes two long steps.
    lengths = np.vecdot(steps, steps)
    usual = np.flatnonzero(timeline.joined(1) & (lengths < 25 * np.median(lengths)))
    if len(usual) < _MIN_STEPS * len(weights):
        return angles
    waves = space.points(angles) / (np.sqrt(2) * np.linalg.norm(weights, axis=1))
    slopes = phasors.turn(waves[usual + 1], np.array(1j))
    steps, changes = steps[usual], waves[usual + 1] - waves[usual]

    def loss(flat: Array) -> tuple[float, Array]:
        coefficients = flat.reshape(-1, dim)
        moves = steps + changes @ coefficients
        moves -= moves.mean(axis=0)
        covariance = moves.T @ moves / len(moves)
        products = (coefficients[:, :, None] * weights[:, None]).reshape(len(weights), -1)
        jacobians = np.eye(dim) + (slopes @ products).reshape(-1, dim, dim)
        grams = jacobians.mT @ jacobians + 1e-4 * np.eye(dim)
        value = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(grams)[1].mean()
        pulls = slopes.T @ (jacobians @ np.linalg.inv(grams)).reshape(len(moves), -1)
        gradient = changes.T @ moves @ np.linalg.inv(covariance)
        gradient -= np.vecdot(pulls.reshape(-1, dim, dim), weights[:, None])
        return value / 2, gradient.ravel() / len(moves)

    start = np.zeros(len(weights) * dim)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 20})
    return (angles + waves @ best.x.reshape(-1, dim)) % (2 * np.pi)

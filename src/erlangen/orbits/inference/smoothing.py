"""Laplace's approximation along a path of angles whose prior is Brownian motion with drift."""

import numpy as np

from ..._typing import Array
from ...groups import SO2
from ..data.timeline import Timeline

_MAX_STEP = 0.5  # radians; a linearisation says little further on


def smooth_step(
    path: Array, scores: Array, information: Array, drift: Array, stiffness: Array, starts: Array
) -> Array:
    """Return Newton's step for a path (L, d), given the data's score and information (L, d, d).

    The equations are banded, so this costs what a Kalman smoother does.
    """
    from scipy.linalg import solveh_banded

    count, dim = path.shape
    springs = ~starts[1:, None] * stiffness
    pulls = springs * SO2.log(np.diff(path, axis=0) - drift)
    gradient = scores + np.pad(pulls, [(0, 1), (0, 0)]) - np.pad(pulls, [(1, 0), (0, 0)])
    bands = np.zeros((dim + 1, count, dim))
    for offset in range(dim):
        bands[offset, :, : dim - offset] = np.diagonal(information, offset, 1, 2)
    bands[0] += np.pad(springs, [(0, 1), (0, 0)]) + np.pad(springs, [(1, 0), (0, 0)])
    bands[0] += 1e-13 * bands[0].max() + 1e-9
    bands[dim, :-1] = -springs
    step = solveh_banded(
        bands.reshape(dim + 1, -1)[: max(count * dim, 1)], gradient.ravel(), lower=True
    )
    return np.clip(step.reshape(count, dim), -_MAX_STEP, _MAX_STEP)


def path_variances(information: Array, stiffness: Array, timeline: Timeline) -> Array:
    """Return the variances (L, d) of a steady-state smoother, at the local information."""
    reach = float(np.sqrt(np.mean(stiffness / (information.mean(axis=0) + 1e-300))))
    local = np.maximum(timeline.smooth(information, max(reach, 0.3)), 1e-12)
    return np.minimum(1 / np.sqrt(local * (local + 4 * stiffness)), np.pi**2 / 3)

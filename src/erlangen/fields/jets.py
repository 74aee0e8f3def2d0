"""What the search needs to know of a function: values and Jacobians, with their errors."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from .._errors import InputError
from .._typing import Array

# Steps of central differences, in standard deviations. The first suits double precision; single
# precision and iterative solvers need later ones, and sharp functions the last.
_STEPS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1e-7)
_PILOT_ROWS = 40
# Two steps that differ by less than the first cannot be bettered. If none agree to within the
# second, the function has no usable derivative: it is a tree ensemble, say, or it is random.
_PRECISE, _ROUGH = 1e-8, 0.03


@dataclass(frozen=True, eq=False)
class Jet:
    """A function to first order at M points, in whitened coordinates.

    Attributes
    ----------
    values, jacobians : ndarray, shapes (M, m) and (M, m, r)
    value_errors, jacobian_errors : ndarray, shapes (B, M, m) and (B, M, m, r)
        Draws of their errors.
    noise : float
        The share of the values' spread that the estimate leaves unexplained.
    source : str
        How the estimate was made, in words.
    bias : float
        A relative error of the Jacobians that the draws may miss.
    """

    values: Array
    jacobians: Array
    value_errors: Array
    jacobian_errors: Array
    noise: float
    source: str
    bias: float = 0.0


def differentiate(function: Callable[[Array], Array], points: Array, axes: Array) -> Jet | None:
    """Return a function's jet along `axes` by central differences, or None if it is not smooth.

    The error is the change when the step is doubled.
    """
    disagreements = {}
    for step in _STEPS:
        # The function has worked on the data, so a failure means that the step left its domain.
        with suppress(InputError):
            slopes, errors = _differences(function, points[:_PILOT_ROWS], axes, step)
            if np.linalg.norm(errors) < _ROUGH * np.linalg.norm(slopes):
                disagreements[step] = float(np.linalg.norm(errors) / np.linalg.norm(slopes))
                if disagreements[step] < _PRECISE:
                    break
    for step in sorted(disagreements, key=disagreements.__getitem__):
        with suppress(InputError):
            slopes, errors = _differences(function, points, axes, step)
            values = function(points)
            exact = np.zeros_like(values)[None]
            return Jet(values, slopes, exact, errors[None], 0.0, "central differences")
    return None


def _differences(
    function: Callable[[Array], Array], points: Array, axes: Array, step: float
) -> tuple[Array, Array]:
    moves = step * np.array([1, -1, 2, -2])[:, None, None] * axes
    slopes, errors = [], []
    for rows in np.array_split(points, 1 + len(points) * moves.size // 2**22):
        moved = rows[:, None, None] + moves
        values = function(moved.reshape(-1, points.shape[1])).reshape(*moved.shape[:3], -1)
        slopes.append((values[:, 0] - values[:, 1]) / (2 * step))
        errors.append((values[:, 2] - values[:, 3]) / (4 * step) - slopes[-1])
    return np.concatenate(slopes).mT, np.concatenate(errors).mT

"""Descent of many points at once to local minima of their distance to an orbit."""

import numpy as np

from ..._typing import Array
from ..models.orbit import Orbit
from .metric import Metric, dot

_MAX_TURN = 0.7  # radians; the tangent says little about the orbit further on
_FLAT = 0.1  # in radii: this near to the orbit, its curvature hardly changes a step
ROUGH = 0.1  # a last step this share of the distance leaves the distance right to 1%
_FINE = 1e-4  # of the distance: the error that a last step may leave in a nearest point
_ROUNDING = 1e-10  # the same in radii, for a point that lies on the orbit


def descend(
    orbit: Orbit,
    points: Array,
    elements: Array,
    *,
    rough: bool,
    max_steps: int = 60,
    standard: Array | None = None,
) -> tuple[Array, Array, Array]:
    """Move each element downhill to a nearest point.

    Returns the elements, the squared distances, and how many of each point's steps overshot.
    `standard` saves work where ``orbit.standard(elements)`` is already known.
    """
    targets = np.ascontiguousarray((points - orbit.center).T)
    found, squares = np.empty(elements.shape), np.empty(len(points))
    setbacks = np.zeros(len(points), dtype=int)
    active, current = np.arange(len(points)), elements
    standard = orbit.standard(elements) if standard is None else standard
    distance, step, decrease = newton_step(orbit, targets, standard, rough=rough)
    for remaining in range(max_steps, -1, -1):
        trial = orbit.group.step(current, step.T)
        small = is_last(distance, decrease, orbit.radius, rough=rough)
        if not remaining:  # leave out the steps that would need a check
            trial[~small], decrease[~small], small[:] = current[~small], 0.0, True
        found[active], squares[active] = trial, np.maximum(distance - decrease, 0)
        if small.all():
            break
        if small.any():
            going = np.flatnonzero(~small)
            active, distance, decrease = active[going], distance[going], decrease[going]
            targets, step = targets.take(going, axis=1), step.take(going, axis=1)
            current, trial = current.take(going, axis=0), trial.take(going, axis=0)
        new_distance, new_step, new_decrease = newton_step(
            orbit, targets, orbit.standard(trial), rough=rough
        )
        if len(worse := np.flatnonzero(new_distance > distance * (1 + 1e-12))):
            setbacks[active[worse]] += 1
            trial[worse], new_distance[worse] = current[worse], distance[worse]
            new_step[:, worse], new_decrease[worse] = step[:, worse] / 3, decrease[worse] / 3
        current, distance, step, decrease = trial, new_distance, new_step, new_decrease
    return found, squares, setbacks


def is_last(squares: Array, decrease: Array, radius: float, *, rough: bool) -> Array:
    """Return a mask of the steps that are too short to need a check.

    Near the orbit, a step errs by its square over the radius, however short the distance is.
    """
    left = np.sqrt(np.maximum(squares - decrease, 0))
    near = (left < _FLAT * radius) * radius * left
    if rough:
        return decrease <= ROUGH**2 * np.maximum(squares, near) + (10 * _ROUNDING * radius) ** 2
    return decrease <= _FINE * near + _ROUNDING * radius**2


def newton_step(
    orbit: Orbit, targets: Array, standard: Array, *, rough: bool
) -> tuple[Array, Array, Array]:
    """Return the squared distances, a step in the algebra, and the decrease that it should bring.

    The direction is Gauss-Newton's. The length allows for the orbit's curvature along it, without
    which far points converge slowly, and near ones allow for the rest of the curvature to first
    order. A `rough` step omits the latter, and both if no point is far.
    Targets and steps have the points in columns.
    """
    residuals = targets - orbit.matrix @ standard.T
    squares = dot(residuals, residuals)
    tangents = orbit.velocities @ standard.T
    slope = np.einsum("akn,kn->an", tangents, residuals)
    metric = Metric(tangents, 0.01 * squares)
    step = metric.solve(slope)
    decrease = dot(step, slope)
    if rough and squares.max(initial=0) < (_FLAT * orbit.radius) ** 2:
        return squares, step, decrease
    motion = np.einsum("an,amn->mn", step, orbit.representation.generators @ standard.T)
    pull = np.einsum("amn,mn->an", orbit.velocities.mT @ residuals, motion)
    bend = dot(step, pull)
    length = decrease / np.maximum(decrease - bend, 0.05 * decrease + 1e-300)
    turn = np.sqrt(dot(motion, motion) / (orbit.base @ orbit.base))
    length = np.minimum(length, _MAX_TURN / (turn + 1e-300))
    if not rough and 1 < orbit.dim == len(step):  # a stabiliser would take the correction up
        sideways = pull - bend / (decrease + 1e-300) * slope
        correction = metric.solve(sideways)
        step += correction * (dot(correction, sideways) < 0.25 * decrease)
    return squares, length * step, length * decrease

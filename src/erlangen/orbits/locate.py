"""The nearest point of an orbit: start on a grid, then descend."""

from functools import cached_property

import numpy as np

from .._typing import Array
from .metric import Metric, dot
from .model import Orbit
from .neighbors import closest, nearest, squared_distances

EXACT = 1e-6  # a distance below this share of the radius is rounding, even in single precision
_MAX_TURN = 0.7  # radians; the tangent says little about the orbit further on
_RESTARTS = 4
_NEAR, _FAR = 0.9, 0.3  # in radii: a sheet that a grid may confuse, and a point that may tie
_MAX_SHEETS = 24


class Locator:
    """Finds the nearest points of one orbit.

    Sheets of an orbit can pass closer to each other than any grid resolves. But an orbit looks
    the same from each of its points: if ``h`` leads from the base to a nearby sheet, then
    ``g h`` does so from ``g``. A point that is far enough to belong to such a sheet tries it.
    """

    def __init__(self, orbit: Orbit) -> None:
        self._center = orbit.center
        self._orbit, self._axes = orbit.in_span
        self._elements, standard = self._orbit.grid
        self._grid = standard @ self._orbit.matrix.T

    @cached_property
    def _sheets(self) -> tuple[Array, Array]:
        return _nearby_sheets(self._orbit)

    def _strayed(self, points: Array, squares: Array) -> bool:
        """Whether the distances exceed the noise, as the ellipsoid around the orbit shows it."""
        orbit, inverse = self._orbit, np.linalg.pinv(self._orbit.matrix)
        standard = points @ inverse.T
        norms, slopes = np.vecdot(standard, standard), standard @ inverse
        across = (np.sqrt(norms) - np.linalg.norm(orbit.base)) ** 2 * norms
        noise = np.mean(across / (np.vecdot(slopes, slopes) + 1e-300))
        slack = 1.05 + 4 / np.sqrt(len(points))
        return bool(squares.mean() > slack * noise * (points.shape[1] - orbit.dim))

    def __call__(self, points: Array, precision: float = 1e-5) -> tuple[Array, Array]:
        """Return the group coordinates of the nearest orbit points, and the squared distances.

        A point stops once its step is below a share `precision` of its distance.
        """
        orbit, offsets = self._orbit, points - self._center
        inside = offsets @ self._axes
        starts = self._elements[closest(inside, self._grid)]
        found, squares = descend(orbit, inside, starts, precision)

        def try_again(rows: Array, starts: Array) -> Array:
            """Descend from each row's most promising start; return the rows that gained."""
            distance, _, fall = _newton_step(orbit, inside[rows].T, starts)
            order = np.lexsort([distance - fall, rows])
            best = order[np.flatnonzero(np.diff(rows[order], prepend=-1))]
            others, rivals = descend(orbit, inside[rows[best]], starts[best], precision)
            better = rivals < squares[rows[best]] * (1 - 1e-6 - 4 * precision**2)
            rows = rows[best[better]]
            found[rows], squares[rows] = others[better], rivals[better]
            return rows

        thorough = precision < 0.01
        moved = np.flatnonzero(thorough | (squares < (2 * _FAR * orbit.radius) ** 2))
        strayed = len(moved) and (thorough or self._strayed(inside[moved], squares[moved]))
        while strayed and len(moved):
            elements, gaps = self._sheets
            # Half the gap would do, were the action orthogonal.
            rows, sheets = np.nonzero(squares[moved, None] > (0.4 * gaps) ** 2)
            if not len(rows):
                break
            rows = moved[rows]
            moved = try_again(rows, orbit.group.compose(found[rows], elements[sheets]))
        if thorough and len(far := np.flatnonzero(squares > (_FAR * orbit.radius) ** 2)):
            # Far from the orbit, unrelated parts of it can tie.
            for runner_up in nearest(inside[far], self._grid, _RESTARTS + 1)[0].T[1:]:
                try_again(far, self._elements[runner_up])
        if inside.shape != offsets.shape:
            offsets -= inside @ self._axes.T
            squares += np.vecdot(offsets, offsets)
        return found, squares


def _nearby_sheets(orbit: Orbit) -> tuple[Array, Array]:
    """Return the elements where the orbit comes back near its base, and how near it comes."""
    scaled = orbit.isometric
    elements, standard = orbit.grid
    target = scaled.matrix @ orbit.base
    starts = elements[np.argsort(-standard @ (scaled.matrix @ target))[: len(elements) // 24 + 16]]
    found, squares = descend(scaled, np.tile(target, (len(starts), 1)), starts, 0.01, max_steps=4)
    gaps = np.sqrt(squares)
    near = np.flatnonzero((gaps > 1e-3 * orbit.radius) & (gaps < _NEAR * orbit.radius))
    near = near[np.argsort(gaps[near])]
    feet = scaled.points(found[near])
    repeats = np.tril(squared_distances(feet, feet) < (gaps[near] / 4) ** 2, -1).any(axis=1)
    distinct = near[~repeats][:_MAX_SHEETS]
    return found[distinct], gaps[distinct]


def descend(
    orbit: Orbit, points: Array, elements: Array, precision: float, max_steps: int = 60
) -> tuple[Array, Array]:
    """Move each element downhill to a nearest point; return them and the squared distances."""
    targets = np.ascontiguousarray((points - orbit.center).T)
    floor = (1e-9 * orbit.radius) ** 2
    found, squares = np.array(elements), np.empty(len(points))
    active = np.arange(len(points))
    current, (distance, step, gain) = found, _newton_step(orbit, targets, elements)
    for remaining in range(max_steps, -1, -1):
        trial = orbit.group.step(current, step.T)
        going = (gain > precision**2 * distance + floor) & (remaining > 0)
        if not going.all():  # a last step this small needs no check
            done = ~going
            small = (gain[done] <= precision**2 * distance[done] + floor)[:, None]
            found[active[done]] = np.where(small, trial[done], current[done])
            squares[active[done]] = np.maximum(distance[done] - small[:, 0] * gain[done], 0)
            if not going.any():
                break
            active, targets, step = active[going], targets[:, going], step[:, going]
            current, trial = current[going], trial[going]
            distance, gain = distance[going], gain[going]
        new_distance, new_step, new_gain = _newton_step(orbit, targets, trial)
        if len(worse := np.flatnonzero(new_distance > distance * (1 + 1e-12))):
            trial[worse], new_distance[worse] = current[worse], distance[worse]
            new_step[:, worse], new_gain[worse] = step[:, worse] / 3, gain[worse] / 3
        current, distance, step, gain = trial, new_distance, new_step, new_gain
    return found, squares


def _newton_step(orbit: Orbit, targets: Array, elements: Array) -> tuple[Array, Array, Array]:
    """Return the squared distances, a step in the algebra, and the fall that it should bring.

    The direction is Gauss-Newton's. The length allows for the orbit's curvature along it,
    without which far points converge slowly.
    """
    standard = orbit.standard(elements).T
    residuals = targets - orbit.matrix @ standard
    squares = dot(residuals, residuals)
    tangents = orbit.velocities @ standard
    slope = np.einsum("akn,kn->an", tangents, residuals)
    step = Metric(tangents, 0.01 * squares).solve(slope)
    motion = np.einsum("an,amn->mn", step, orbit.representation.generators @ standard)
    bend = dot(step, np.einsum("amn,mn->an", orbit.velocities.mT @ residuals, motion))
    gain = dot(step, slope)
    length = gain / np.maximum(gain - bend, 0.05 * gain + 1e-300)
    turn = np.sqrt(dot(motion, motion) / (orbit.base @ orbit.base))
    length = np.minimum(length, _MAX_TURN / (turn + 1e-300))
    return squares, length * step, length * gain

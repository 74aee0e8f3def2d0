"""The nearest point of an orbit: descend from a start, then try the sheets nearby."""

from functools import cached_property

import numpy as np

from ..._neighbors import squared_distances
from ..._typing import Array
from ..data.bulk import median
from ..models.orbit import Orbit
from .descent import ROUGH, descend, newton_step
from .starts import Starts

EXACT = 1e-6  # a distance below this share of the radius is rounding, even in single precision
DIGITS = 1e-4  # and below this one, it may be the digits that a file leaves out
_NEAR, _FAR = 0.9, 0.3  # in radii: a sheet that a grid may confuse, and a point that may tie
_MAX_SHEETS = 24
_MAX_ENTRIES = 2**21  # of all the points' Gram matrices at once


class Locator:
    """Finds the nearest points of one orbit.

    Sheets of an orbit can pass closer to each other than any grid resolves. But an orbit looks
    the same from each of its points: if ``h`` leads from the base to a nearby sheet, then
    ``g h`` does so from ``g``. A point that is far enough to belong to such a sheet tries it.
    """

    def __init__(self, orbit: Orbit) -> None:
        self._center = orbit.center
        self._orbit, self._axes = orbit.in_span
        self._starts = Starts(self._orbit)

    def starts(self, points: Array) -> Array:
        """Return an element near each point, with no descent and no heed of nearby sheets."""
        return self._starts.guessed((points - self._center) @ self._axes)[0]

    @cached_property
    def _sheets(self) -> tuple[Array, Array]:
        return _nearby_sheets(self._orbit)

    def _strays(self, points: Array, squares: Array) -> tuple[Array, Array]:
        """Return masks of the points that may be on a wrong sheet, and that surely are misplaced.

        The ellipsoid around the orbit shows the noise, wherever a point has been placed.
        """
        orbit, inverse = self._orbit, self._orbit.inverse
        if len(inverse) > len(inverse.T):  # a bent orbit lies on no ellipsoid
            return squares < 0, squares < 0
        standard = points @ inverse.T
        norms, slopes = np.vecdot(standard, standard), standard @ inverse
        across = (np.sqrt(norms) - np.linalg.norm(orbit.base)) ** 2 * norms
        across *= (len(inverse) - orbit.dim) / (np.vecdot(slopes, slopes) + 1e-300)
        limit = max(50 * median(across), (EXACT * orbit.radius) ** 2)  # five deviations
        near = across <= limit  # outliers are far from the ellipsoid too
        misplaced = near & (squares > limit)
        if median(squares) > (_FAR * orbit.radius) ** 2:  # a poor orbit has no fine sheets to tell
            return near & False, near & False
        if squares[near].sum() < (1.05 + 4 / np.sqrt(len(points))) * across[near].sum():
            return misplaced, misplaced
        return misplaced | (near & (squares < (2 * _FAR * orbit.radius) ** 2)), misplaced

    def __call__(self, points: Array, *, rough: bool = False) -> tuple[Array, Array]:
        """Return the group coordinates of the nearest orbit points, and the squared distances.

        A `rough` search is for fitting: it stops sooner and takes no pains over outliers.
        Otherwise each row's result depends on that row alone.
        """
        orbit = self._orbit
        if len(points) * orbit.group.dim**2 > _MAX_ENTRIES:
            halves = [self(half, rough=rough) for half in np.array_split(points, 2)]
            found, squares = map(np.concatenate, zip(*halves, strict=True))
            return found, squares
        offsets = points - self._center
        inside = offsets @ self._axes
        # Where a point has several elements, the grid fixes the choice that users see.
        source = self._starts.guessed if rough or self._starts.is_free else self._starts.on_grid
        starts, standard = source(inside)
        found, squares, setbacks = descend(orbit, inside, starts, rough=rough, standard=standard)

        def promising(rows: Array, standard: Array) -> Array:
            """Return the index of each row's best start, if that may lead nearer than it is."""
            distance, _, decrease = newton_step(
                orbit, inside.T.take(rows, axis=1), standard, rough=rough
            )
            best = _least_of_runs(distance - decrease, rows)
            # A step errs by a few times its square over the radius, so most cannot win.
            hope = np.sqrt(np.abs(distance - decrease)) - 4 * decrease / orbit.radius
            return best[hope[best] < np.sqrt(squares[rows[best]])]

        def try_again(rows: Array, starts: Array) -> Array:
            """Descend from a new start for each row; return the rows that gained."""
            others, rivals, _ = descend(orbit, inside[rows], starts, rough=rough)
            better = rivals < squares[rows] * (1 - (4 * ROUGH**2 if rough else 1e-6))
            rows = rows[better]
            found[rows], squares[rows] = others[better], rivals[better]
            return rows

        doubtful, misplaced = self._strays(inside, squares) if rough else (squares >= 0,) * 2
        moved = np.flatnonzero(doubtful)
        while len(moved):
            elements, gaps = self._sheets
            # Half the gap would do, were the action orthogonal.
            within = squares[moved, None] > (0.4 * gaps) ** 2
            if rough:  # sheets far closer than the noise are one to a fit
                within &= gaps**2 > 0.1 * median(squares)
            rows, sheets = np.nonzero(within)
            if not len(rows):
                break
            # Products can cost far more than actions, so form only those that are worth a descent.
            rows = moved[rows]
            standard = orbit.representation.act(found[rows], orbit.standard(elements)[sheets])
            if not len(best := promising(rows, standard)):
                break
            rows, sheets = rows[best], sheets[best]
            moved = try_again(rows, orbit.group.compose(found[rows], elements[sheets]))
        # Far from the orbit, unrelated parts of it can tie; and a descent in exponential
        # coordinates can stall where they are singular.
        unsure = (squares > ((_FAR if rough else _FAR / 2) * orbit.radius) ** 2) | (setbacks > 1)
        if len(far := np.flatnonzero(misplaced & unsure)):
            for runner_up in self._starts.runners_up(inside[far]):
                if len(best := promising(far, orbit.grid[1][runner_up])):
                    try_again(far[best], orbit.grid[0][runner_up[best]])
        if inside.shape != offsets.shape:
            offsets -= inside @ self._axes.T
            squares += np.vecdot(offsets, offsets)
        return found, squares


def _least_of_runs(values: Array, labels: Array) -> Array:
    """Return the index of the least value in each run of equal labels."""
    first = np.ones(len(labels), dtype=bool)
    first[1:] = labels[1:] != labels[:-1]
    starts = np.flatnonzero(first)
    least = np.fmin.reduceat(values, starts)[first.cumsum() - 1]
    return np.maximum.reduceat(np.where(values > least, 0, np.arange(len(values))), starts)


def _nearby_sheets(orbit: Orbit) -> tuple[Array, Array]:
    """Return the elements where the orbit comes back near its base, and how near it comes."""
    scaled = orbit.isometric
    elements, standard = orbit.grid
    target = scaled.matrix @ orbit.base
    starts = elements[np.argsort(-standard @ (scaled.matrix @ target))[: len(elements) // 24 + 16]]
    found, squares, _ = descend(
        scaled, np.tile(target, (len(starts), 1)), starts, rough=True, max_steps=4
    )
    gaps = np.sqrt(squares)
    near = np.flatnonzero((gaps > 1e-3 * orbit.radius) & (gaps < _NEAR * orbit.radius))
    near = near[np.argsort(gaps[near])]
    projections = scaled.points(found[near])
    same = squared_distances(projections, projections) < (gaps[near] / 4) ** 2
    repeats = np.tril(same, -1).any(axis=1)
    distinct = near[~repeats][:_MAX_SHEETS]
    return found[distinct], gaps[distinct]

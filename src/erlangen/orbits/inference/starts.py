"""Where the descent to a nearest point starts: from a formula, or on a grid."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..._neighbors import closest, nearest
from ..._typing import Array
from ..models.orbit import Orbit

_CLOSE = 0.15  # in radii: as near as a grid comes
_RESTARTS, _CANDIDATES = 4, 12
_APART = 0.4  # in radii: closer starts mostly lead to one minimum


class Starts:
    """Elements near points, for an orbit that is centred and spans their space."""

    def __init__(self, orbit: Orbit) -> None:
        self._orbit = orbit

    @cached_property
    def _grid(self) -> Array:
        return self._orbit.grid[1] @ self._orbit.matrix.T

    def _guess(self, points: Array) -> Array | None:
        """Return the group's own guess at the elements, if it has one for this orbit."""
        orbit, representation = self._orbit, self._orbit.representation
        if representation.fixed or len(orbit.matrix) < len(orbit.base):  # a bent one has no inverse
            return None
        return orbit.group.guess(representation.irreps, orbit.base, points @ orbit.inverse.T)

    @cached_property
    def is_free(self) -> bool:
        """Whether a guess gives back any element, so that no point has several."""
        group = self._orbit.group
        elements = group.grid(16)
        if (found := self._guess(self._orbit.points(elements))) is None:
            return False
        return bool(np.abs(group.log(group.compose(found, group.inverse(elements)))).max() < 0.1)

    def guessed(self, points: Array) -> tuple[Array, Array]:
        """Return elements by a formula where that comes close, and their standard coordinates."""
        if (guess := self._guess(points)) is None:
            return self.on_grid(points)
        orbit = self._orbit
        standard = orbit.standard(guess)
        errors = points - standard @ orbit.matrix.T
        if len(poor := np.flatnonzero(np.vecdot(errors, errors) > (_CLOSE * orbit.radius) ** 2)):
            guess[poor], standard[poor] = self.on_grid(points[poor])
        return guess, standard

    def on_grid(self, points: Array) -> tuple[Array, Array]:
        """Return the same for the nearest nodes of the grid."""
        near, (elements, standard) = closest(points, self._grid), self._orbit.grid
        return elements.take(near, axis=0), standard.take(near, axis=0)

    def runners_up(self, points: Array) -> Iterator[Array]:
        """Yield further grid points near each point, first those apart from the ones tried."""
        near = nearest(points, self._grid, _CANDIDATES)[0]
        rows, chosen = np.arange(len(near)), np.zeros(len(near), dtype=int)
        places, gaps = self._grid[near], np.full(near.shape, (_APART * self._orbit.radius) ** 2)
        for _ in range(_RESTARTS):
            offsets = places - places[rows, chosen, None]
            gaps = np.minimum(gaps, np.vecdot(offsets, offsets))
            gaps[rows, chosen] = -1
            chosen = gaps.argmax(axis=1)
            yield near[rows, chosen]

"""Two stretches of an orbit and the space between them, which a cloud with no structure fills.

For a convex measure P and any sets A and B, ``P((A + B) / 2) >= min(P(A), P(B))``: this is the
inequality of Borell, Brascamp and Lieb. An orbit lies on an ellipsoid, so the midpoints of two
separate stretches lie off it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..._neighbors import closest, squared_distances
from ..._typing import Array

_ANCHORS = 40  # on each stretch; the midpoints number their square
_SHARES = (0.44, 0.35, 0.22, 0.08)  # of the points: long stretches suit little noise
_CHORDS = 2
_RADII = np.geomspace(0.01, 1.5, 64)  # relative to the size of the orbit
_STEADY = 5  # neighbouring radii that are scored together, so that a lucky one does not win


@dataclass(frozen=True, eq=False)
class Hollow:
    """In a linear view, the sets A and B within `radius` of some anchors, and ``(A + B) / 2``."""

    view: Array
    first: Array
    second: Array
    radius: float

    @classmethod
    def choose(cls, orbit: Array, points: Array, views: Iterable[Array]) -> "Hollow":
        """Return the stretches of an orbit that hold the most points, compared with between them.

        Parameters
        ----------
        orbit : ndarray, shape (K, k)
            Points of the orbit, of which every leading part is evenly spread.
        points : ndarray, shape (N, k)
        views : iterable of ndarray, shape (k, any)
            Linear maps to try. The image of a convex measure is convex too.
        """
        options = []
        for view in views:
            seen, outline = points @ view, orbit @ view
            radii = _RADII * np.sqrt(outline.var(axis=0).sum())
            for first, second in _stretches(outline, seen):
                contrasts = _contrasts(_distances(first, second, seen)[..., None] <= radii)
                scores = excess(contrasts.swapaxes(0, 1)).min(axis=0)
                scores = np.convolve(scores, np.ones(_STEADY), "same")
                options.append((scores.max(), cls(view, first, second, radii[scores.argmax()])))
        return max(options, key=lambda option: option[0])[1]

    def contrasts(self, points: Array) -> Array:
        """Return, for A and for B, whether each point is in it less whether it is between them.

        The shape is (N, 2). Under a convex measure, one column at least has mean 0 or less.
        """
        distances = _distances(self.first, self.second, points @ self.view)
        return _contrasts(distances <= self.radius).T


def excess(contrasts: Array) -> Array:
    """Return sums along the first axis, in standard deviations of a sum with random signs."""
    return contrasts.sum(axis=0) / np.sqrt(np.maximum((contrasts**2).sum(axis=0), 1))


def _contrasts(inside: Array) -> Array:
    return inside[:2].astype(float) - inside[2]


def _distances(first: Array, second: Array, points: Array) -> Array:
    """Return the distances to each set of anchors and to their midpoints, shape (3, N)."""
    midpoints = ((first[:, None] + second) / 2).reshape(-1, first.shape[1])
    projections = [anchors[closest(points, anchors)] for anchors in (first, second, midpoints)]
    return np.linalg.norm(points - np.array(projections), axis=2)


def _stretches(orbit: Array, points: Array) -> Iterator[tuple[Array, Array]]:
    """Yield anchors at the two ends of the visited orbit, along its widest axis and some chords."""
    nearest = closest(points, orbit)
    projections = orbit[nearest]
    widest = np.linalg.svd(projections - projections.mean(axis=0), full_matrices=False)[2][0]
    starts = projections[:_CHORDS]
    chords = starts - projections[squared_distances(starts, projections).argmax(axis=1)]
    for direction in (widest, *chords):
        heights = orbit @ direction
        for share in _SHARES:
            low, high = np.quantile(heights[nearest], [share, 1 - share])
            below, above = orbit[heights <= low], orbit[heights >= high]
            yield below[:_ANCHORS], above[:_ANCHORS]
            # One ball covers a stretch of many dimensions better than a few anchors do.
            yield below.mean(axis=0)[None], above.mean(axis=0)[None]

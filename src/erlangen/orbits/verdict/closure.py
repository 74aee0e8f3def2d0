"""Is a curve closed, and in one piece? If it is not, do the points still determine it?"""

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array
from ..data.pieces import chains
from ..inference.fourier import CIRCLE, smoothest
from ..models.orbit import inverse_gram, with_constant
from .residuals import ROWS, HeldOut, rms

# Among independent draws, the wait for the next point outlasts k others with chance 2^-k.
_NEIGHBORS = 20
_STEADY_NEIGHBORS = 5  # evenly spaced rows leave no such waits
_LONG = 1.05  # whole turns of photographed objects stay below 0.95, and parts exceed 1.3
_PREDICTED = 0.3  # of a step; clusters in no pattern give 0.45 or more


def loop(held: HeldOut, *, strands: bool) -> tuple[bool, int]:
    """Follow the links between neighbours, in the data's own space.

    Returns whether they lead from most rows round the circle and back, and the number of pieces
    that they leave. An open curve has no such loop, even if it winds several times. Where
    `strands` lie side by side, no gap in the sampling needs bridging, so fewer links are made.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    points, count, n_neighbors = held.leading, len(held.leading), _NEIGHBORS // (1 + strands)
    angles = held.elements[:count, 0]
    if held.steady:
        points, n_neighbors = held.points[:count], _STEADY_NEIGHBORS
    # Two rows are linked by the geometric mean of their ranks among each other's neighbours,
    # which lets a sparse stretch hold on to a dense one.
    reach = min(n_neighbors, count // 4 + 1)
    near = nearest(points, points, 3 * reach + 1)[0]
    ranks = np.full((count, count), count, dtype=np.int32)
    ranks[np.arange(count)[:, None], near] = np.arange(near.shape[1])
    first, second = np.nonzero(ranks * ranks.T <= reach**2)

    # In the double cover of the circle, a link that passes the angle 0 changes sheets. A loop
    # leads from a row to its own copy on the other sheet.
    turns = np.abs(angles[first] - angles[second])
    local = np.minimum(turns, 2 * np.pi - turns) < np.pi / 2
    first, second, passes = first[local], second[local], turns[local] > np.pi
    ends = np.r_[first, first + count], np.r_[second + count * passes, second + count * ~passes]
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(2 * count, 2 * count))
    labels = connected_components(graph, directed=False)[1].reshape(2, count)
    sizes = np.bincount(labels.min(axis=0))
    return bool(np.mean(labels[0] == labels[1]) > 0.8), int(np.count_nonzero(sizes > count / 20))


def in_chains(held: HeldOut) -> bool:
    """Whether the rows are evenly spaced along two or more paths that do not meet."""
    points = held.placement.points[:ROWS]
    sizes = [len(chain) for chain in chains(points, len(points) // 5)]
    return len(sizes) > 1 and sum(sizes) > 0.9 * len(points)


def has_long_step(held: HeldOut) -> bool:
    """Whether some step round the curve is longer than three steps beside it.

    Steps join the means of runs of rows, in the data's own space. Comparing with a threefold
    step, and not with three times a step, allows for distances that level off, as those between
    images do, and for the constant that noise adds to them.
    """
    ordered, count = held.ordered, len(held.points)
    sums = np.cumsum(np.r_[ordered, ordered], axis=0)

    def ratios(run: int) -> Array:
        means = sums[run : run + count] - sums[:count]
        once, thrice = (np.linalg.norm(means - np.roll(means, k * run, 0), axis=1) for k in (1, 3))
        sides = [sum(np.roll(thrice, k * run) for k in ks) / 3 for ks in [(1, 2, 3), (-3, -4, -5)]]
        return np.sort(once / np.max(sides, axis=0))

    if held.steady:
        second, first = ratios(1)[-2:]
        # Where steps hardly vary, one that stands alone is a break although it is shorter.
        return bool(first > min(_LONG, max(1.2 * second, 0.85 * _LONG)))
    if count > 12 * _NEIGHBORS:  # `loop` is then the finer test, and noise would mislead this one
        return False
    return bool(ratios(max(count // 48, 2))[-1] + ratios(max(count // 36, 3))[-1] > 2.1 * _LONG)


def clusters(held: HeldOut) -> Array | None:
    """If the rows repeat a number of separate points of the curve, return which each repeats."""
    positions, count = held.arc_angles, len(held.points)
    deviation = held.noise * held.orbit.radius / np.linalg.norm(held.places[0])
    order = np.argsort(positions)
    ordered = positions[order]
    twice = np.concatenate([ordered, ordered + 2 * np.pi])
    ahead = twice.searchsorted(ordered + 2 * deviation, "right")
    ahead -= np.arange(count) + 1
    sparse = ahead < 0.25 * count * deviation / np.pi  # a quarter of the mean density
    last = (ahead == 0) | (sparse & ~sparse[np.arange(count) - 1])
    if not 0 < np.count_nonzero(last) < 0.6 * count:  # or else too few rows are in threes
        return None
    labels = np.empty(count, dtype=int)
    labels[order] = (np.cumsum(last) - last) % last.sum()
    sizes = np.bincount(labels)
    centers = np.arctan2(
        np.bincount(labels, np.sin(positions)), np.bincount(labels, np.cos(positions))
    )
    spreads = np.bincount(labels, 2 - 2 * np.cos(positions - centers[labels])) / sizes
    repeats = (sizes >= 3) & (spreads < (1.6 * deviation) ** 2)
    # One place where the rows dwell leaves a ring a ring.
    mostly = sizes[repeats].sum() > 0.65 * count
    return labels if mostly and sizes.max() < 0.9 * sizes[repeats].sum() else None


def predicts_clusters(held: HeldOut, labels: Array) -> bool:
    """Whether the other clusters predict each one, to a small part of the step between them.

    The predictions are those of the fitted harmonics, or of the best few at even angles.
    """
    kept = np.flatnonzero(np.bincount(labels) >= max(len(labels) / labels.max() / 8, 2))
    members = labels == kept[:, None]
    members = members / members.sum(axis=1, keepdims=True)
    means, count = members @ held.points, len(kept)
    waves = smoothest(CIRCLE, 40).functions.points(np.arange(count)[:, None] * 2 * np.pi / count)
    designs = [waves[:, :size] for size in range(2, min(count - 1, 40), 2)]
    if held.standard.shape[1] <= count / 2:
        designs.append(members @ held.standard)

    def error(design: Array) -> float:
        hat = design @ inverse_gram(design) @ design.T
        return rms((means - hat @ means) / np.maximum(1 - np.diag(hat), 1e-3)[:, None])

    step = rms(means - np.roll(means, 1, axis=0))
    return any(error(with_constant(design)) < _PREDICTED * step for design in designs)


def extrapolates(held: HeldOut) -> bool:
    """Whether the part of a linear orbit that the points visit determines the rest.

    Any smooth arc is a few harmonics to within the noise, but its last principal components
    fade into that noise, and they alone say how the orbit goes on. They must stand clear of
    it, unless the action is nearly one by isometries, which needs no such evidence.
    """
    orbit = held.orbit
    visited = np.linalg.svd(held.projections - held.projections.mean(axis=0), compute_uv=False)
    whole = orbit.semiaxes
    clear = visited[-1] / np.sqrt(len(held.points)) > 7 * held.noise * orbit.radius
    return bool(held.noise < 0.05 and held.isotropic and (clear or whole[0] < 1.5 * whole[-1]))

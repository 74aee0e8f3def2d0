"""Steps 4 and 4': Hausdorff and Wasserstein distances, and the orbit-averaged measure."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._checks import integer
from ..._errors import InputError
from ..._random import as_generator
from ..._typing import Array, Seed
from ...groups import Group
from ..data.observations import as_points, column_names, column_order
from ..fit import Fit
from .closest import ClosestAlgebra
from .cloud_index import index_cloud
from .transport import transport_cost

_STARTS = (4096, 2**17)  # the least and most grid points that a search of an orbit starts from
_STARTS_PER_POINT = 4  # so that the wide gaps of a cloud each hold several
_CLIMBERS, _TRIALS, _ROUNDS = 64, 12, 24
_SHRINK = 0.7  # of the step in each round, which ends near 1e-4 of the grid's spacing
_ATOMS = 2000  # the fewest points that stand for the Haar measure
_AT_ONCE = 512  # points of an orbit that are embedded together


def hausdorff(a: Any, b: Any, *, symmetric: bool = False) -> float:
    """Return the one-sided Hausdorff distance: how far a point of `a` can lie from `b`.

    This is step 4 of LieDetect. A long orbit passes near every point, so look at both
    directions before you trust a fit.

    Parameters
    ----------
    a, b : array_like of shape (N, n) or (N, ...), or Fit
        A fit stands for its whole orbit. Distances from a cloud are exact. The farthest point
        of an orbit is found by a grid and a local search, which can only fall short.
    symmetric : bool
        Whether to return the larger of the two directions.

    Examples
    --------
    >>> hausdorff([[0, 0]], [[0, 1], [3, 4]]), hausdorff([[0, 0]], [[0, 1], [3, 4]], symmetric=True)
    (1.0, 5.0)
    """
    first, second = _sets(a, b)
    pairs = [(first, second), (second, first)] if symmetric else [(first, second)]
    return max(_one_sided(*pair) for pair in pairs)


def wasserstein(a: Any, b: Any) -> float:
    """Return the Wasserstein distance W2 between the uniform measures on two sets.

    This is step 4' of LieDetect. Up to 25 million pairs of points (5,000 against 5,000) the
    answer is exact. Beyond that, time and memory are linear in the number of points, and the
    answer is the cost of a plan that moves every point and is optimal block by block: an upper
    bound, and still exact between a cloud and a shifted or scaled copy of it.

    Parameters
    ----------
    a, b : array_like of shape (N, n) or (N, ...), or Fit
        A fit stands for the Haar measure on its orbit, as evenly spread points: as many as the
        other cloud has, and at least 2,000.

    Examples
    --------
    >>> wasserstein([[0, 0], [1, 0]], [[1, 2], [0, 2]])
    2.0
    """
    sets = _sets(a, b)
    size = max([_ATOMS, *(len(cloud) for cloud in sets if not isinstance(cloud, Fit))])
    first, second = (
        given.inverse_transform(_group(given).grid(size)) if isinstance(given, Fit) else given
        for given in sets
    )
    unit = float(max(np.abs(first).max(), np.abs(second).max()))
    unit = 2.0 ** np.frexp(unit)[1]  # keeps the squares in range, and rounds nothing
    return float(unit * np.sqrt(transport_cost(first / unit, second / unit)))


def orbit_average(
    points: Any, action: Fit | ClosestAlgebra, n_samples: int | None = None, *, rng: Seed = None
) -> Array:
    """Sample the orbit-averaged measure: the mean of the Haar measures on the points' own orbits.

    The points take turns, and each is moved by a random element. The sample is close to the
    cloud in `wasserstein` distance if the action keeps the cloud, transitively or not.

    Parameters
    ----------
    points : array_like, shape (N, n) or (N, ...)
        A single row gives the orbit of that point.
    action : Fit or ClosestAlgebra
    n_samples : int, optional
        By default, one for each point.
    rng : int or Generator, optional

    Returns
    -------
    ndarray, shape (n_samples, n)

    Examples
    --------
    >>> import erlangen as er
    >>> points = er.datasets.random_orbit("SO(2)", (1, 2), n_points=300, rng=0).points
    >>> fit = er.detect(points)
    >>> hausdorff(orbit_average(points, fit, 1000, rng=0), fit) < 1e-6
    True
    """
    cloud = _in_order(points, column_names(action))
    if not isinstance(action, Fit | ClosestAlgebra):
        raise InputError("The action must be the result of detect or of closest_algebra.")
    count = len(cloud) if n_samples is None else integer(n_samples, "n_samples", 0)
    rng = as_generator(rng)
    elements = _group(action).sample(count, rng=rng)
    starts = cloud[np.resize(rng.permutation(len(cloud)), count)]
    if isinstance(action, Fit):
        return action.act(elements, starts)
    _check_widths(cloud.shape[1], len(action.frame))
    return action.representation.act(elements, starts @ action.frame) @ action.frame.T


def _group(action: Fit | ClosestAlgebra) -> Group:
    if action.representation is None:
        raise InputError("The fit has no group, as its verdict is 'none'; pass points instead.")
    return action.representation.group


def _sets(*given: Any) -> list[Array | Fit]:
    """Check that each is a cloud or a single orbit, and that they lie in one space."""
    orders = [each.columns for each in given if isinstance(each, Fit)]
    order = next(filter(None, [*orders, *map(column_names, given)]), ())
    sets = [each if isinstance(each, Fit) else _in_order(each, order) for each in given]
    for each in sets:
        if isinstance(each, Fit) and not each.has_orbit:
            cure = "orbit_average(points, fit)" if each.verdict == "invariant" else "the points"
            raise InputError(f"A fit with verdict {each.verdict!r} has no orbit; pass {cure}.")
    _check_widths(*(each.n_features if isinstance(each, Fit) else each.shape[1] for each in sets))
    return sets


def _in_order(points: Any, order: tuple[str, ...]) -> Array:
    """Return a cloud as an array; a data frame with the named columns is put in their order."""
    cloud, positions = as_points(points), column_order(points, order)
    return cloud[:, positions] if positions else cloud


def _check_widths(*widths: int) -> None:
    if len(set(widths)) > 1:
        counts = " and ".join(map(str, widths))
        raise InputError(f"Both must lie in one space, but they have {counts} coordinates.")


def _one_sided(source: Array | Fit, target: Array | Fit) -> float:
    if isinstance(source, Fit):
        if isinstance(target, Fit):
            return _farthest(source, target.distance, _STARTS[0])
        starts = int(np.clip(_STARTS_PER_POINT * len(target), *_STARTS))
        return _farthest(source, index_cloud(target).distance, starts)
    if isinstance(target, Fit):
        return float(target.distance(source).max())
    return index_cloud(target).farthest(source)


def _farthest(fit: Fit, distance: Callable[[Array], Array], starts: int) -> float:
    """Maximise a distance over an orbit, by random search from the best points of a grid."""
    group, rng = _group(fit), np.random.default_rng(0)

    def heights(elements: Array) -> Array:
        parts = np.split(elements, range(_AT_ONCE, len(elements), _AT_ONCE))
        return np.concatenate([distance(fit.inverse_transform(part)) for part in parts])

    elements = group.grid(starts)
    reached = heights(elements)
    best = np.argsort(-reached)[:_CLIMBERS]
    elements, reached = elements[best], reached[best]
    for step in np.pi / starts ** (1 / group.dim) * _SHRINK ** np.arange(_ROUNDS):
        moves = step * rng.standard_normal((_TRIALS * len(elements), group.dim))
        trials = group.step(np.tile(elements, (_TRIALS, 1)), moves)
        options = np.concatenate([reached, heights(trials)]).reshape(-1, len(elements))
        winners = options.argmax(axis=0) * len(elements) + np.arange(len(elements))
        elements, reached = np.concatenate([elements, trials])[winners], options.max(axis=0)
    return float(reached.max())

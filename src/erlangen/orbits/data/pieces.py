"""The separate pieces of a cloud, from its graph of nearest neighbours."""

from collections.abc import Iterator

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array

_LEVELS = (4, 6, 9, 14, 20)  # mutual neighbours; random points of a curve need about twenty
_SAME = 0.93  # a piece is the same at the next level if it makes up this much of its successor
_CHAIN = 0.8  # the share of mutual links among the two nearest; random points of a curve have 0.72


def separate_pieces(points: Array, least: int) -> list[Array]:
    """Return sets of at least `least` rows that lie apart, the surest first.

    One may lie within another, as it is not known at which scale the orbits part.
    """
    near, mutual = _mutual_ranks(points, _LEVELS[-1])
    labels = [_components(near, mutual <= level) for level in _LEVELS]
    sizes = np.array([np.bincount(own)[own] for own in labels])
    lasting = []
    for level, own in enumerate(labels):
        for members in _members(own, least):
            lasts = np.count_nonzero(sizes[level:, members[0]] * _SAME <= len(members))
            is_new = not level or sizes[level - 1, members].max() < _SAME * len(members)
            if is_new and (lasts > 1 or level + lasts == len(_LEVELS)):
                last = labels[level + lasts - 1]
                lasting.append((-level - lasts, level, np.flatnonzero(last == last[members[0]])))
    lasting.sort(key=lambda entry: entry[:2])
    surest = _chains(near, mutual, least)
    return surest + [p for *_, p in lasting if not any(np.array_equal(p, own) for own in surest)]


def chains(points: Array, least: int) -> list[Array]:
    """Return sets of evenly spaced rows, linked by their two nearest however close others run."""
    return _chains(*_mutual_ranks(points, 3), least)


def _chains(near: Array, mutual: Array, least: int) -> list[Array]:
    near, mutual = near[:, :2], mutual[:, :2]
    sets = _members(_components(near, np.ones(near.shape, dtype=bool)), least)
    return [s for s in sets if np.mean(mutual[s] <= 2) > _CHAIN or np.mean(mutual[s] <= 3) > 0.93]


def _mutual_ranks(points: Array, count: int) -> tuple[Array, Array]:
    """Return each row's nearest others, and the larger of the ranks that a pair give each other."""
    near = nearest(points, points, count + 1)[0][:, 1:]
    back = near[near] == np.arange(len(near))[:, None, None]
    ranks = np.where(back.any(axis=2), back.argmax(axis=2), len(near))
    return near, np.maximum(ranks, np.arange(near.shape[1])) + 1


def _components(near: Array, linked: Array) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = np.nonzero(linked)[0], near[linked]
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(len(near), len(near)))
    return connected_components(graph, directed=False)[1]


def _members(labels: Array, least: int) -> Iterator[Array]:
    return (
        np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) >= least)
    )

"""The separate pieces of a cloud, from its graph of mutual neighbours."""

import numpy as np

from ..._typing import Array
from .neighbors import nearest

# Evenly spaced rows hang together by their nearest few, and random ones need about twenty.
_LEVELS = (2, 3, 4, 6, 9, 14, 20, 28)
_SAME = 0.93  # a piece is the same at the next level if it makes up this much of its successor


def separate_pieces(points: Array, least: int) -> list[Array]:
    """Return the sets of at least `least` rows that stay apart as neighbourhoods grow.

    Those that last longest come first. One may lie within another.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count = len(points)
    near = nearest(points, points, _LEVELS[-1] + 1)[0]
    rows, ranks = np.indices(near.shape).reshape(2, -1)
    graph = csr_array((ranks + 1, (rows, near.ravel())), shape=(count, count))
    mutual = graph.maximum(graph.T).multiply(graph.minimum(graph.T) > 0)
    labels = [
        connected_components(mutual.multiply(mutual.sign() - (mutual > k + 1)) > 0, directed=False)[
            1
        ]
        for k in _LEVELS
    ]
    sizes = np.array([np.bincount(level)[level] for level in labels])

    found = []
    for level, own in enumerate(labels):
        for label in np.flatnonzero(np.bincount(own) >= least):
            members = np.flatnonzero(own == label)
            alike = np.flatnonzero(sizes[level:, members[0]] * _SAME <= len(members))
            seen = level and sizes[level - 1, members].max() >= _SAME * len(members)
            # A piece that is still apart at the last level may stay so for ever.
            lasts = len(alike) + 2 * (level + len(alike) == len(_LEVELS))
            if not seen and lasts > 1:
                last = labels[level + len(alike) - 1]
                found.append((-lasts, level, np.flatnonzero(last == last[members[0]])))
    return [members for *_, members in sorted(found, key=lambda entry: entry[:2])]

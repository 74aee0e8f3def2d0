"""Number the nodes of a graph by its structure, so that no result depends on the input's order.

This is the first branch of the search in canonical labelling programs: refine an ordered partition
until it is equitable, single out one node of a cell, and repeat. Without the rest of the search the
time is nearly linear on every graph. The numbering is canonical whenever the nodes that refinement
cannot tell apart are images of each other under a symmetry; the exceptions are specially built,
such as strongly regular graphs.
"""

import numpy as np
from scipy import sparse

from .._jit import compiled
from .._typing import Array

# Refinement alone learns nothing from a regular graph, so nodes start out coloured by the growth
# of the balls around them. The searches share this many edge visits, but each gets at least
# enough to meet the short cycles of a sparse graph.
_SEARCH_BUDGET = 2**22
_LEAST_SEARCH = 256
# Weights and directions this many links away tell nodes apart; the structure does the rest.
_LINK_ROUNDS = 3


def canonical_order(adjacency: sparse.csr_array, links: tuple[Array, Array] | None = None) -> Array:
    """Return the nodes in an order that is the same, up to a symmetry, for isomorphic graphs.

    `links` holds `Graph.edges` and `Graph.arcs`, if weights and directions are to count.
    """
    n = adjacency.shape[0]
    indptr, indices = adjacency.indptr, adjacency.indices
    colours = _ball_growth(indptr, indices, max(_SEARCH_BUDGET // n, _LEAST_SEARCH))
    if links is not None:
        colours = _mix_in_links(colours, *links)
    order = np.argsort(colours)
    sorted_colours = colours[order]
    cell = np.searchsorted(sorted_colours, colours)
    end = np.searchsorted(sorted_colours, sorted_colours, side="right")
    _refine(indptr, indices, order, np.argsort(order), cell, end)
    return order


def _mix_in_links(colours: Array, edges: Array, arcs: Array) -> Array:
    """Hash each node's colour with those of its neighbours and the weights to and from them."""
    kinds = np.unique(arcs, return_inverse=True)[1].reshape(-1, 2).astype(np.uint64)
    seen = _hash(_hash(kinds) + kinds[:, ::-1]).ravel()
    colours = colours.astype(np.uint64)
    for _ in range(_LINK_ROUNDS):
        np.add.at(colours, edges.ravel(), _hash(seen + colours[edges[:, ::-1].ravel()]))
    return colours


def _hash(keys: Array) -> Array:
    """Scramble 64-bit integers, by multiplications that wrap around and a shift between them."""
    keys = (keys + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (keys ^ (keys >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)


@compiled
def _ball_growth(indptr: Array, indices: Array, budget: int) -> Array:
    """Hash the sizes of the spheres around each node, as far as `budget` edge visits reach."""
    n = indptr.size - 1
    colours, seen, queue = np.zeros(n, np.int64), np.full(n, -1), np.empty(n, np.int64)
    for source in range(n):
        queue[0], seen[source] = source, source
        start, stop, volume = 0, 1, indptr[source + 1] - indptr[source]
        while start < stop and volume <= budget:
            tail = stop
            for node in queue[start:stop]:
                if tail == n:
                    break
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if seen[other] != source:
                        seen[other], queue[tail] = source, other
                        tail += 1
                        volume += indptr[other + 1] - indptr[other]
            colours[source] = (colours[source] * 1_000_003 + tail) % (2**40 - 87)
            start, stop = stop, tail
    return colours


@compiled
def _refine(
    indptr: Array, indices: Array, order: Array, place: Array, cell: Array, end: Array
) -> None:
    """Refine an ordered partition in place until every cell is one node.

    `place` inverts `order`. A cell is named by its first place `c`, and is ``order[c:end[c]]``.
    """
    n = order.size
    count, touched = np.zeros(n, np.int64), np.empty(n, np.int64)
    waiting = np.zeros(n, np.bool_)
    stack = [c for c in range(n) if cell[order[c]] == c]
    for c in stack:
        waiting[c] = True
    first = 0
    while first < n:
        size = 0
        if stack:
            splitter = stack.pop()
            waiting[splitter] = False
            for node in order[splitter : end[splitter]]:
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if end[cell[other]] - cell[other] > 1:
                        if count[other] == 0:
                            touched[size] = other
                            size += 1
                        count[other] += 1
        elif end[first] - first > 1:
            touched[0], count[order[first]], size = order[first], 1, 1
        else:
            first += 1
        if size == 0:
            continue
        # One integer sorts by cell and count; the touched nodes then fill their cell from its end.
        keys = np.empty(size, np.int64)
        for k in range(size):
            keys[k] = -(cell[touched[k]] * (n + 1) + count[touched[k]])
        ranking = np.argsort(keys, kind="mergesort")
        k = 0
        while k < size:
            c = cell[touched[ranking[k]]]
            stop = last = end[c]
            while k < size and cell[touched[ranking[k]]] == c:
                key, start = keys[ranking[k]], stop
                while k < size and keys[ranking[k]] == key:
                    node = touched[ranking[k]]
                    start -= 1
                    order[place[node]], place[order[start]] = order[start], place[node]
                    order[start], place[node], count[node] = node, start, 0
                    k += 1
                for node in order[start:stop]:
                    cell[node] = start
                end[c], end[start], stop = start, stop, start
            # Hopcroft's rule: counts into the largest piece follow from those into the others.
            largest = piece = c
            while piece < last and not waiting[c]:
                if end[piece] - piece > end[largest] - largest:
                    largest = piece
                piece = end[piece]
            piece = c
            while piece < last:
                if piece != largest:
                    waiting[piece] = True
                    stack.append(piece)
                piece = end[piece]

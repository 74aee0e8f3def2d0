"""Weighted sums over the triangles and the 4-cycles of a graph.

A cycle weighs the product of its edges' ties. In a sparse graph the nodes are numbered by rising
degree, and walking only downwards from the highest node of a cycle finds each cycle once and keeps
hubs cheap (Chiba and Nishizeki, 1985). In a dense one, matrix products count the paths faster.
"""

from typing import NamedTuple

import numpy as np

from .._jit import compiled
from .._typing import Array

# A step of a walk costs as much as some sixteen terms of a matrix product: this density, squared.
_DENSE = 1 / 4
_ROUNDING = 1e-12  # A graph without 4-cycles is to have none, exactly.


class Cycles(NamedTuple):
    """Sums of the cycles' weights. Those with scores or flows are 0 if the links have none."""

    closed: Array  # over the triangles at each node
    squares: float  # over the 4-cycles
    shared: Array  # the plain number of triangles on each edge, if it has a score
    scored_triangles: float  # times the product of the edges' scores
    scored_squares: float
    turns: float  # over the triangles, times the mean product of two successive flows


@compiled
def count_cycles(
    edges: Array, graph: tuple[Array, Array, Array], ties: Array, scores: Array, flows: Array
) -> Cycles:
    """Sum over the cycles of a graph, given as `edges` and as their `neighbour_lists`."""
    n = graph[0].size - 1
    if edges.size > _DENSE * n * n:
        return _by_products(edges, n, ties, scores, flows)
    closed, squares = _walk(graph, ties)
    shared, scored, scored_squares, turns = scores, 0.0, 0.0, 0.0
    if scores.size:
        at_nodes, scored_squares = _walk(graph, ties * scores)
        scored = at_nodes.sum() / 3
    if scores.size or flows.size:
        shared, turns = _triangles(graph, ties, flows)
    return Cycles(closed, squares, shared, scored, scored_squares, turns)


@compiled
def _by_products(edges: Array, n: int, ties: Array, scores: Array, flows: Array) -> Cycles:
    """Return `count_cycles` from the squares of dense matrices."""
    paths, squares = _square(edges, n, ties, 1.0)
    closed = np.zeros(n)
    for k in range(len(edges)):
        for end in range(2):
            closed[edges[k, end]] += ties[k] * paths[k] / 2
    shared, scored, scored_squares, turns = scores, 0.0, 0.0, 0.0
    if scores.size:
        shared = _square(edges, n, np.ones(len(edges)), 1.0)[0]
        paths, scored_squares = _square(edges, n, ties * scores, 1.0)
        scored = (paths * ties * scores).sum() / 3
    if flows.size:
        turns = (_square(edges, n, ties * flows, -1.0)[0] * ties).sum() / 3
    return Cycles(closed, squares, shared, scored, scored_squares, turns)


@compiled
def _square(edges: Array, n: int, values: Array, sign: float) -> tuple[Array, float]:
    """Return a matrix's square at the edges, and the sum over 4-cycles of its entries' product.

    It holds `values` above the diagonal, and `sign` times them below.
    """
    matrix, paths = np.zeros((n, n)), np.empty(len(edges))
    for k in range(len(edges)):
        matrix[edges[k, 0], edges[k, 1]] = values[k]
        matrix[edges[k, 1], edges[k, 0]] = sign * values[k]
    square = matrix @ matrix
    # Closed walks of four steps go round each cycle in eight ways, or else retrace their steps.
    walks = total = float(np.dot(square.ravel(), square.ravel()))
    for i in range(n):
        walks -= 2 * square[i, i] ** 2
    for k in range(len(edges)):
        paths[k] = square[edges[k, 0], edges[k, 1]]
        walks += 2 * values[k] ** 4
    return paths, walks / 8 if abs(walks) > _ROUNDING * total else 0.0


@compiled
def neighbour_lists(edges: Array, n: int) -> tuple[Array, Array, Array]:
    """Return the starts of the nodes' sorted lists, and each entry's neighbour and edge."""
    start = np.zeros(n + 1, np.uint32)
    for k in range(len(edges)):
        start[edges[k, 0]] += 1
        start[edges[k, 1]] += 1
    for i in range(n):
        start[i + 1] += start[i]
    neighbours, edge = np.empty(edges.size, np.uint32), np.empty(edges.size, np.uint32)
    for k in range(len(edges) - 1, -1, -1):
        for end in range(2):
            start[edges[k, end]] -= 1
            neighbours[start[edges[k, end]]], edge[start[edges[k, end]]] = edges[k, 1 - end], k
    return start, neighbours, edge


@compiled
def _walk(graph: tuple[Array, Array, Array], values: Array) -> tuple[Array, float]:
    """Sum the products of the edges' `values` over the triangles at each node, and all 4-cycles.

    From each node u, the paths of two steps through lower nodes are summed at their far end. Two of
    them make a 4-cycle, and one makes a triangle if that end is a neighbour of u.
    """
    start, neighbours, edge = graph
    n, squares, steps = start.size - 1, 0.0, np.empty(edge.size)
    for a in range(edge.size):
        steps[a] = values[edge[a]]
    closed, paths, top = np.zeros(n), np.zeros(n), np.full(n, -1, np.int32)
    for u in range(n):
        for a in range(start[u], start[u + 1]):
            v = neighbours[a]
            if v > u:
                break
            for b in range(start[v], start[v + 1]):
                w = neighbours[b]
                if w == u:
                    break
                earlier, path = paths[w] * (top[w] == u), steps[a] * steps[b]
                squares += earlier * path
                paths[w], top[w] = earlier + path, u
        for a in range(start[u], start[u + 1]):
            w = neighbours[a]
            if w > u:
                break
            triangles = steps[a] * paths[w] * (top[w] == u)
            closed[w] += triangles
            closed[u] += triangles / 2
    return closed, squares


@compiled
def _triangles(graph: tuple[Array, Array, Array], ties: Array, flows: Array) -> tuple[Array, float]:
    """Return `Cycles.shared` and `Cycles.turns`, which need the three edges of each triangle."""
    start, neighbours, edge = graph
    n, shared, turns = start.size - 1, np.zeros(ties.size), 0.0
    from_top, found = np.full(n, -1), np.empty(n, np.uint32)
    for u in range(n):
        for a in range(start[u], start[u + 1]):
            v, uv = neighbours[a], edge[a]
            if v > u:
                break
            from_top[v], count = uv, 0
            for b in range(start[v], start[v + 1]):
                w = neighbours[b]
                if w > v:
                    break
                # Collecting the closed paths first spares this loop a branch that is hard to guess.
                found[count] = b
                count += from_top[w] >= 0
            for b in found[:count]:
                vw, uw = edge[b], np.uint32(from_top[neighbours[b]])
                for side in (uv, vw, uw):
                    shared[side] += 1
                if flows.size:
                    # Flows point up the numbers, and the round w, v, u comes down once.
                    products = flows[vw] * flows[uv] - flows[uw] * (flows[vw] + flows[uv])
                    turns += ties[uv] * ties[vw] * ties[uw] * products / 3
        for a in range(start[u], start[u + 1]):
            from_top[neighbours[a]] = -1
    return shared, turns

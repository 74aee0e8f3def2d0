"""Weighted sums over the triangles and the 4-cycles of a graph.

Nodes are numbered by rising degree. Walking only downwards from the highest node of a cycle finds
each cycle once, and keeps hubs cheap (Chiba and Nishizeki, 1985).
"""

import numpy as np

from .._jit import compiled
from .._typing import Array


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
def four_cycles(graph: tuple[Array, Array, Array], values: Array) -> float:
    """Sum the products of the edges' `values` over all 4-cycles."""
    start, neighbours, edge = graph
    n, total = start.size - 1, 0.0
    paths, top = np.zeros(n), np.full(n, -1)
    for u in range(n):
        for a in range(start[u], start[u + 1]):
            v, first = neighbours[a], values[edge[a]]
            if v > u:
                break
            for b in range(start[v], start[v + 1]):
                w = neighbours[b]
                if w == u:
                    break
                earlier, path = paths[w] * (top[w] == u), first * values[edge[b]]
                total += earlier * path
                paths[w], top[w] = earlier + path, u
    return total


@compiled
def triangles(
    graph: tuple[Array, Array, Array], discount: Array, scores: Array, flows: Array
) -> tuple[Array, Array, float, float]:
    """Return each edge's triangles, each node's discounted ones, the balance and the feedback."""
    start, neighbours, edge = graph
    shared, closed = np.zeros(edge.size // 2), np.zeros(discount.size)
    from_top, total, balance, feedback = np.full(discount.size, -1), 0.0, 0.0, 0.0
    found = np.empty(discount.size, np.uint32)
    for u in range(discount.size):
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
            along = 0.0
            for k in range(count):
                b = found[k]
                w, vw = neighbours[b], edge[b]
                uw = np.uint32(from_top[w])
                weight = discount[u] * discount[v] * discount[w]
                along += weight
                closed[w] += weight
                shared[vw] += 1
                shared[uw] += 1
                if scores.size:
                    balance += weight * scores[uv] * scores[vw] * scores[uw]
                if flows.size:
                    # Flows point up the numbers, and the round w, v, u comes down once.
                    turns = flows[vw] * flows[uv] - flows[uw] * (flows[vw] + flows[uv])
                    feedback += weight * turns / 3
            total += along
            closed[u] += along
            closed[v] += along
            shared[uv] += count
        for a in range(start[u], start[u + 1]):
            from_top[neighbours[a]] = -1
    if total > 0:
        balance, feedback = balance / total, feedback / total
    return shared, closed, balance, feedback

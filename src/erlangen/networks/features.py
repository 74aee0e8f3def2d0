"""Describe a graph by numbers that do not depend on which node is which.

Cycles are counted with each node discounted by the square root of its degree. Raw counts are ruled
by the largest hub, and say little about the rest of the graph.
"""

import math
from typing import NamedTuple

import numpy as np

from .._jit import compiled, inlined
from .._typing import Array
from .graph import Graph
from .spectrum import VECTORS, ritz_matrix

# Each feature and what it means, in the order of the columns that `measure` fills.
STRUCTURE = {
    "degree spread": "The standard deviation of the nodes' numbers of links, over their mean.",
    "degree inequality": "log(1 + mean degree) less the mean of log(1 + degree): 0 if all alike.",
    "triangle closure": "The share of two-step paths whose ends are linked.",
    "mean clustering": "The share of a node's pairs of neighbours that are linked, on average.",
    "4-cycle closure": "The share of three-step paths whose ends are linked.",
    "assortativity": "The correlation of the log degrees at a link's ends: do hubs join hubs?",
}
GEOMETRY = {
    "modularity": "How cleanly the nodes fall into two groups: near 1 if few links cross.",
    "finer modularity": "How cleanly the nodes fall into three or four groups, from 0 to 1.",
}
WEIGHTS = {
    "weight level": "The mean rank of the weights, from 0 to 1, among those of both networks.",
    "weight spread": "The standard deviation of the weights' ranks among those of both networks.",
    "strength spread": "The correlation between the weights of links that share a node.",
    "weight at hubs": "The correlation of a link's weight with the degrees at its ends.",
    "weight in clusters": "The correlation of a link's weight with its ends' common neighbours.",
    "triangle balance": "Positive if a triangle with two heavy links tends to have a heavy third.",
    "weight blocks": "Positive if nodes fall into groups with like patterns of weights.",
}
DIRECTION = {
    "reciprocity": "How far links are returned with equal weight: 0 if all go one way.",
    "hierarchy": "How far each node's links agree in pointing in or out: 0 by chance.",
    "flow to hubs": "Positive if links point from small nodes to hubs, negative if away.",
    "feedback": "1 if all triangles are cycles, -1/3 if none is, and 0 by chance.",
}
NAMES = (*STRUCTURE, *GEOMETRY, *WEIGHTS, *DIRECTION)
_GEOMETRY, _WEIGHTS, _DIRECTION = (
    NAMES.index(next(iter(g))) for g in (GEOMETRY, WEIGHTS, DIRECTION)
)
_COLUMNS = len(NAMES)
# The features, and then a matrix whose eigenvalues `finish` turns into those of geometry.
RAW_SIZE = _COLUMNS + VECTORS**2
# A variance below this is rounding.
_NO_VARIANCE = 1e-12


class Links(NamedTuple):
    """Sorted edges between nodes numbered by rising degree, with what each carries.

    `ranks` are those of the weights, from 0 to 1, and `flows` are `Graph.flows`. Either is empty
    if the graph has none.
    """

    edges: Array
    ranks: Array
    flows: Array

    @classmethod
    def from_graph(cls, graph: Graph, pool: Array | None = None) -> "Links":
        """Number a graph by degree, keeping its order among equals.

        Weights are ranked among the sorted `pool`, by default their own.
        """
        graph = graph.renumbered(np.argsort(graph.degree, kind="stable"))
        ranks = flows = np.empty(0)
        if graph.weighted:
            values, inverse = np.unique(graph.weights, return_inverse=True)
            pool = np.sort(graph.weights) if pool is None else pool
            below = np.searchsorted(pool, values) + np.searchsorted(pool, values, side="right")
            ranks = below[inverse] / max(2 * pool.size, 1)
        return cls(graph.edges.astype(np.uint32), ranks, graph.flows if graph.directed else flows)

    def take(self, kept: Array) -> "Links":
        """Return the links that a mask keeps."""
        return Links(*(column[kept] if column.size else column for column in self))


def names_for(*, weights: bool, directions: bool) -> tuple[str, ...]:
    """Return the features that a graph with these attributes has."""
    return (
        *STRUCTURE,
        *GEOMETRY,
        *(WEIGHTS if weights else ()),
        *(DIRECTION if directions else ()),
    )


def finish(raw: Array, names: tuple[str, ...]) -> Array:
    """Return the named features from rows that `measure` has filled."""
    small = raw[..., _COLUMNS:].reshape(*raw.shape[:-1], VECTORS, VECTORS)
    values = np.maximum(np.linalg.eigvalsh(small)[..., ::-1], 0)
    raw[..., _GEOMETRY], raw[..., _GEOMETRY + 1] = values[..., 0], values[..., 1:3].mean(axis=-1)
    return raw[..., [NAMES.index(name) for name in names]]


@compiled
def measure(links: Links, vectors: Array, rounds: int, out: Array) -> None:
    """Fill `out`, of length `RAW_SIZE`, for one graph.

    The random `vectors`, one row for each node, and `rounds` go to `ritz_matrix`.
    """
    edges, n = links.edges, len(vectors)
    graph = start, neighbours, _ = _neighbour_lists(edges, n)
    degree, logs, discount = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        degree[i] = start[i + 1] - start[i]
        logs[i], discount[i] = math.log(1 + degree[i]), 1 / math.sqrt(max(degree[i], 1))
    # A cycle's product of these is the product of its nodes' discounts.
    ties = np.empty(len(edges))
    for k in range(len(edges)):
        ties[k] = math.sqrt(discount[edges[k, 0]] * discount[edges[k, 1]])
    squares = _squares(graph, ties)
    scores = _standardise(links.ranks, out[_WEIGHTS:])
    shared, closed, balance, feedback = _triangles(graph, discount, scores, links.flows)
    _structure(edges, degree, logs, discount, closed, squares, out)
    small = ritz_matrix(start, neighbours, vectors, rounds)
    for k in range(small.size):
        out[_COLUMNS + k] = small[k // VECTORS, k % VECTORS]
    if scores.size:
        _weights(edges, degree, logs, scores, shared, out[_WEIGHTS + 2 :])
        for k in range(len(edges)):
            ties[k] *= scores[k]
        out[_WEIGHTS + 5], out[_WEIGHTS + 6] = balance, _ratio(_squares(graph, ties), squares)
    if links.flows.size:
        _directions(edges, degree, logs, links.flows, out[_DIRECTION:])
        out[_DIRECTION + 3] = feedback


@inlined
def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > _NO_VARIANCE else 0.0


@compiled
def _neighbour_lists(edges: Array, n: int) -> tuple[Array, Array, Array]:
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
def _squares(graph: tuple[Array, Array, Array], values: Array) -> float:
    """Sum the products of the edges' `values` over all 4-cycles.

    Walking only downwards from the highest node keeps hubs cheap (Chiba and Nishizeki, 1985).
    """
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
def _triangles(
    graph: tuple[Array, Array, Array], discount: Array, scores: Array, flows: Array
) -> tuple[Array, Array, float, float]:
    """Return each edge's triangles, each node's discounted ones, the balance and the feedback."""
    start, neighbours, edge = graph
    shared, closed = np.zeros(edge.size // 2), np.zeros(discount.size)
    from_top, total, balance, feedback = np.full(discount.size, -1), 0.0, 0.0, 0.0
    for u in range(discount.size):
        for a in range(start[u], start[u + 1]):
            v, uv = neighbours[a], edge[a]
            if v > u:
                break
            from_top[v] = uv
            for b in range(start[v], start[v + 1]):
                w, vw = neighbours[b], edge[b]
                if w > v:
                    break
                uw = from_top[w]
                if uw >= 0:
                    weight = discount[u] * discount[v] * discount[w]
                    total += weight
                    for node, side in (
                        (np.int64(u), vw),
                        (np.int64(v), np.uint32(uw)),
                        (np.int64(w), uv),
                    ):
                        closed[node] += weight
                        shared[side] += 1
                    if scores.size:
                        balance += weight * scores[uv] * scores[vw] * scores[uw]
                    if flows.size:
                        # Flows point up the numbers, and the round w, v, u comes down once.
                        turns = flows[vw] * flows[uv] - flows[uw] * (flows[vw] + flows[uv])
                        feedback += weight * turns / 3
        for a in range(start[u], start[u + 1]):
            from_top[neighbours[a]] = -1
    return shared, closed, _ratio(balance, total), _ratio(feedback, total)


@compiled
def _structure(
    edges: Array,
    degree: Array,
    logs: Array,
    discount: Array,
    closed: Array,
    squares: float,
    out: Array,
) -> None:
    n = degree.size
    around, squared, walks, ends = np.zeros(n), np.zeros(n), 0.0, 0.0
    for k in range(len(edges)):
        for end in range(2):
            around[edges[k, end]] += discount[edges[k, 1 - end]]
            squared[edges[k, end]] += discount[edges[k, 1 - end]] ** 2
    for k in range(len(edges)):
        u, v = edges[k, 0], edges[k, 1]
        beyond = (around[u] - discount[v]) * (around[v] - discount[u])
        walks += discount[u] * discount[v] * beyond * (min(degree[u], degree[v]) > 1)
        ends += 2 * logs[u] * logs[v]
    mean = edges.size / n
    variance = mean_log = first = second = triangles = wedges = clustering = centres = 0.0
    for i in range(n):
        variance += (degree[i] - mean) ** 2 / n
        mean_log += logs[i] / n
        first += degree[i] * logs[i]
        second += degree[i] * logs[i] ** 2
        if degree[i] > 1:
            pairs = discount[i] * (around[i] ** 2 - squared[i]) / 2
            triangles, wedges = triangles + closed[i], wedges + pairs
            clustering, centres = clustering + closed[i] / pairs, centres + 1
    count = max(edges.size, 1)
    out[0], out[1] = _ratio(math.sqrt(variance), mean), math.log(1 + mean) - mean_log
    out[2], out[3] = _ratio(triangles, wedges), _ratio(clustering, centres)
    out[4] = _ratio(4 * squares, walks)
    out[5] = _ratio(ends / count - (first / count) ** 2, second / count - (first / count) ** 2)


@compiled
def _standardise(values: Array, out: Array) -> Array:
    """Put the mean and the standard deviation in `out`, and return the standard scores."""
    mean = variance = 0.0
    for value in values:
        mean += value / values.size
    for value in values:
        variance += (value - mean) ** 2 / values.size
    out[0], out[1] = mean, math.sqrt(variance)
    scores, scale = np.empty(values.size), _ratio(out[1], variance)
    for k in range(values.size):
        scores[k] = (values[k] - mean) * scale
    return scores


@compiled
def _agreement(edges: Array, degree: Array, values: Array, sign: float) -> float:
    """Return the mean product of two links' values at a node; second ends multiply by `sign`."""
    sums, squared = np.zeros(degree.size), np.zeros(degree.size)
    for k in range(len(edges)):
        for end in range(2):
            sums[edges[k, end]] += values[k] * (sign if end else 1.0)
            squared[edges[k, end]] += values[k] ** 2
    products = count = 0.0
    for i in range(degree.size):
        if degree[i] > 1:
            # Each node has a say in proportion to its links, not to its pairs of them.
            products, count = (
                products + (sums[i] ** 2 - squared[i]) / (degree[i] - 1),
                count + degree[i],
            )
    return _ratio(products, count)


@compiled
def _weights(
    edges: Array, degree: Array, logs: Array, scores: Array, shared: Array, out: Array
) -> None:
    hubs, spare = np.empty(len(edges)), np.empty(2)
    for k in range(len(edges)):
        u, v = edges[k, 0], edges[k, 1]
        hubs[k] = logs[u] + logs[v]
        shared[k] /= max(min(degree[u], degree[v]) - 1, 1)
    hubs, overlap = _standardise(hubs, spare), _standardise(shared, spare)
    out[0] = _agreement(edges, degree, scores, 1.0)
    for k in range(len(edges)):
        out[1] += scores[k] * hubs[k] / len(edges)
        out[2] += scores[k] * overlap[k] / len(edges)


@compiled
def _directions(edges: Array, degree: Array, logs: Array, flows: Array, out: Array) -> None:
    out[1] = _agreement(edges, degree, flows, -1.0)
    for k in range(len(edges)):
        out[0] += (1 - abs(flows[k])) / len(edges)
        out[2] += flows[k] * (logs[edges[k, 1]] - logs[edges[k, 0]]) / len(edges)

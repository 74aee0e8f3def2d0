"""Describe a graph by numbers that do not depend on which node is which.

Cycles are counted with each node discounted by the square root of its degree. Raw counts are ruled
by the largest hub, and say little about the rest of the graph.
"""

import math
from typing import NamedTuple

import numpy as np

from .._jit import compiled, inlined
from .._typing import Array
from .cycles import count_cycles, neighbour_lists
from .definitions import DIRECTION, GEOMETRY, STRUCTURE, WEIGHTS
from .graph import Graph
from .spectrum import ritz_values

# The columns that `measure` fills, and where each aspect starts among them.
_NAMES = (*STRUCTURE, *GEOMETRY, *WEIGHTS, *DIRECTION)
_GEOMETRY = len(STRUCTURE)
_WEIGHTS = _GEOMETRY + len(GEOMETRY)
_DIRECTION = _WEIGHTS + len(WEIGHTS)
N_FEATURES = len(_NAMES)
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


def select(measured: Array, names: tuple[str, ...]) -> Array:
    """Return the named features from rows that `measure` has filled."""
    return measured[..., [_NAMES.index(name) for name in names]]


@compiled
def measure(links: Links, vectors: Array, rounds: int, out: Array) -> None:
    """Fill `out`, of length `N_FEATURES`, for one graph.

    The random `vectors`, one row for each node, and `rounds` go to `ritz_values`.
    """
    edges, n = links.edges, len(vectors)
    graph = start, neighbours, _ = neighbour_lists(edges, n)
    work = np.empty((4, n))  # On small blocks, allocations count.
    degree, logs, discount, roots = work[0], work[1], work[2], work[3]
    for i in range(n):
        degree[i] = start[i + 1] - start[i]
        discount[i] = 1 / math.sqrt(max(degree[i], 1))
        logs[i], roots[i] = math.log(1 + degree[i]), math.sqrt(discount[i])
    # A cycle's product of these is the product of its nodes' discounts.
    ties = np.empty(len(edges))
    for k in range(len(edges)):
        ties[k] = roots[edges[k, 0]] * roots[edges[k, 1]]
    scores = _standardise(links.ranks, out[_WEIGHTS:])
    cycles = count_cycles(edges, graph, ties, scores, links.flows)
    _structure(edges, degree, logs, discount, cycles.closed, cycles.squares, out)
    values = ritz_values(start, neighbours, vectors, rounds)
    out[_GEOMETRY] = max(values[0], 0.0)
    out[_GEOMETRY + 1] = (max(values[1], 0.0) + max(values[2], 0.0)) / 2
    if scores.size:
        _weights(edges, degree, logs, scores, cycles.shared, out[_WEIGHTS + 2 :])
        out[_WEIGHTS + 5] = _ratio(cycles.scored_triangles, cycles.closed.sum() / 3)
        out[_WEIGHTS + 6] = _ratio(cycles.scored_squares, cycles.squares)
    if links.flows.size:
        _directions(edges, degree, logs, links.flows, out[_DIRECTION:])
        out[_DIRECTION + 3] = _ratio(cycles.turns, cycles.closed.sum() / 3)


@inlined
def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > _NO_VARIANCE else 0.0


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
    """Put the features of `STRUCTURE` in `out`."""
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
    variance = total_log = first = second = corners = wedges = clustering = centres = 0.0
    for i in range(n):
        variance += (degree[i] - mean) ** 2
        total_log += logs[i]
        first += degree[i] * logs[i]
        second += degree[i] * logs[i] ** 2
        if degree[i] > 1:
            pairs = discount[i] * (around[i] ** 2 - squared[i]) / 2
            corners, wedges = corners + closed[i], wedges + pairs
            clustering, centres = clustering + closed[i] / pairs, centres + 1
    count = max(edges.size, 1)
    out[0], out[1] = _ratio(math.sqrt(variance / n), mean), math.log(1 + mean) - total_log / n
    out[2], out[3] = _ratio(corners, wedges), _ratio(clustering, centres)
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
            products += (sums[i] ** 2 - squared[i]) / (degree[i] - 1)
            count += degree[i]
    return _ratio(products, count)


@compiled
def _weights(
    edges: Array, degree: Array, logs: Array, scores: Array, shared: Array, out: Array
) -> None:
    """Put "strength spread", "weight at hubs" and "weight in clusters" in `out`."""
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
    """Put "reciprocity", "hierarchy" and "flow to hubs" in `out`."""
    out[1] = _agreement(edges, degree, flows, -1.0)
    for k in range(len(edges)):
        out[0] += (1 - abs(flows[k])) / len(edges)
        out[2] += flows[k] * (logs[edges[k, 1]] - logs[edges[k, 0]]) / len(edges)

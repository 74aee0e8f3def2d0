"""Choose the links that stand for a graph when only their presence can be used."""

import math
from dataclasses import replace

import numpy as np

from ..graph import Graph

# Past this share of linked pairs, the weights say more about who is near than the links do.
_DENSE = 0.5


def backbone(graph: Graph) -> Graph:
    """Return a graph without weights or directions.

    Of a dense weighted graph, each node keeps its ``log2(n)`` largest weights, and any
    that tie with them. About that many random links keep a graph connected.
    """
    graph = graph.keeping(weights=graph.weighted, directions=False)
    count, degree = math.ceil(math.log2(graph.n)), graph.degree
    if graph.weighted and graph.density > _DENSE and degree.mean() > count:
        weights = graph.weights
        at_ends = np.repeat(weights, 2)
        falling = at_ends[np.lexsort((-at_ends, graph.edges.ravel()))]
        least = falling[np.cumsum(degree) - np.maximum(degree - count, 0) - 1]
        kept = weights >= least[graph.edges].min(axis=1)
        record = replace(graph.simplification, strongest=0 if kept.all() else count)
        graph = Graph(graph.nodes, graph.edges[kept], graph.arcs[kept], record)
    return graph.keeping(weights=False, directions=False)

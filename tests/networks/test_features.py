from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from erlangen.hyperbolic import spherical_function
from erlangen.networks.graph import as_graph
from erlangen.networks.testing.blocks import Source
from erlangen.networks.testing.features import NAMES, block_features


def source(graph):
    return Source.from_adjacency(as_graph(graph).adjacency)


@pytest.mark.parametrize("edges", [14, 40])
def test_features_against_enumeration(edges):
    graph = nx.gnm_random_graph(14, edges, seed=edges)
    degree, linked = np.array([d for _, d in graph.degree]), graph.has_edge

    def weight(*nodes):
        return np.prod(degree[list(nodes)] ** -0.5)

    centres = [u for u in graph if degree[u] > 1]
    wedges = [
        [(weight(u, *ends), linked(*ends)) for ends in combinations(graph[u], 2)] for u in centres
    ]
    open_, closed = np.array([(sum(w for w, _ in x), sum(w * c for w, c in x)) for x in wedges]).T
    walks = [
        (a, b, c, d)
        for b in graph
        for a, c in permutations(graph[b], 2)
        for d in graph[c]
        if d != b
    ]
    hops = np.minimum(nx.floyd_warshall_numpy(graph), 5)[np.triu_indices(14, 1)]
    expected = [
        nx.density(graph),
        degree.std() / degree.mean(),
        np.log1p(degree.mean()) - np.log1p(degree).mean(),
        closed.sum() / open_.sum(),
        np.mean(closed / open_),
        sum(weight(*w) for w in walks if linked(w[0], w[3])) / sum(weight(*w) for w in walks),
        *(spherical_function(t, hops).mean() for t in (0, 1, 2)),
    ]
    whole = block_features(source(graph).edges, 14, (1, 1, 14), 1, np.random.default_rng(0))
    assert dict(zip(NAMES, whole[0, 0], strict=True)) == pytest.approx(
        dict(zip(NAMES, expected, strict=True))
    )


def test_thinning_scales_closure_but_not_the_reported_density():
    clique = source(nx.complete_graph(200))
    features, slope = clique.cut_with_slope(20, 20, 100, 0.5, np.random.default_rng(0))
    closure = NAMES.index("triangle closure")
    assert (features[..., 0] == 1).all()
    assert features[..., closure].mean() == pytest.approx(0.5, abs=0.02)
    assert slope[closure] == pytest.approx(0.5, abs=0.05)

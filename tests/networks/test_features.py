from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import rankdata, zscore

from erlangen.networks.definitions import DIRECTION, GEOMETRY, STRUCTURE, WEIGHTS
from erlangen.networks.descriptors import describe
from erlangen.networks.inputs import as_graph
from erlangen.networks.testing.blocks import as_sources


def source(graph):
    return as_sources(*[as_graph(graph)] * 2)[0]


def whole(graph, group):
    """Return a group of features of the one block that holds every node."""
    cut = source(graph)
    values = cut.whole(np.random.default_rng(0))[1:]
    return [values[cut.names.index(name)] for name in group]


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
    at_ends = np.log1p(degree)[np.array(list(graph.to_directed().edges))]
    expected = [
        degree.std() / degree.mean(),
        np.log1p(degree.mean()) - np.log1p(degree).mean(),
        closed.sum() / open_.sum(),
        np.mean(closed / open_),
        sum(weight(*w) for w in walks if linked(w[0], w[3])) / sum(weight(*w) for w in walks),
        np.corrcoef(at_ends.T)[0, 1],
    ]
    assert whole(graph, STRUCTURE) == pytest.approx(expected)


@pytest.mark.parametrize("copies", [1, 4], ids=["dense", "sparse"])
def test_weights_and_directions_against_enumeration(copies):
    rng, n = np.random.default_rng(0), 12 * copies
    graph = nx.disjoint_union_all([nx.gnm_random_graph(12, 36, seed=0)] * copies)
    linked = nx.to_numpy_array(graph)
    arcs = linked * rng.uniform(1, 5, (n, n)) * (np.triu(rng.random((n, n))) < 0.6)
    degree, (u, v) = linked.sum(axis=0), np.array(graph.edges).T
    ranks = (
        rankdata((arcs + arcs.T)[u, v] / np.add(arcs[u, v] > 0, arcs[v, u] > 0, dtype=int)) - 0.5
    ) / len(u)
    score, flow = np.zeros((n, n)), (arcs - arcs.T) / np.maximum(arcs + arcs.T, 1)
    score[u, v] = score[v, u] = zscore(ranks)
    logs = np.log1p(degree)

    def agreement(values):
        products = [
            np.mean([values[i, a] * values[i, b] for a, b in combinations(graph[i], 2)])
            for i in graph
        ]
        return np.average(products, weights=degree)

    def over_cycles(length, value):
        cycles = [c for c in nx.simple_cycles(graph, length) if len(c) == length]
        weights = [np.prod(degree[c] ** -0.5) for c in cycles]
        return np.average([value(c, np.roll(c, 1)) for c in cycles], weights=weights)

    overlap = (linked @ linked)[u, v] / (np.minimum(degree[u], degree[v]) - 1)
    assert whole(arcs, WEIGHTS) == pytest.approx(
        [
            0.5,
            ranks.std(),
            agreement(score),
            np.corrcoef(ranks, logs[u] + logs[v])[0, 1],
            np.corrcoef(ranks, overlap)[0, 1],
            *(over_cycles(length, lambda a, b: score[a, b].prod()) for length in (3, 4)),
        ]
    )
    assert whole(arcs, DIRECTION) == pytest.approx(
        [
            1 - abs(flow[u, v]).mean(),
            agreement(flow),
            np.mean(flow[u, v] * (logs[v] - logs[u])),
            over_cycles(3, lambda a, b: np.mean(flow[a, b] * np.roll(flow[a, b], 1))),
        ]
    )


@pytest.mark.parametrize(
    "graph",
    [
        nx.karate_club_graph(),
        nx.planted_partition_graph(4, 40, 0.3, 0.02, seed=0),
        nx.watts_strogatz_graph(200, 6, 0.1, seed=0),
        nx.complete_graph(9),
        nx.path_graph(4),
    ],
)
def test_modularity_against_dense_eigenvalues(graph):
    linked = nx.to_numpy_array(graph, weight=None)
    degree = linked.sum(axis=0)
    matrix = (linked - np.outer(degree, degree) / degree.sum()) / np.sqrt(
        np.outer(degree + 1, degree + 1)
    )
    first, *next_two = np.maximum(np.linalg.eigvalsh(matrix)[::-1][:3], 0)
    found = describe([as_graph(linked)], 1, False)
    values = [found.values[0, found.names.index(name)] for name in GEOMETRY]
    assert values == pytest.approx([first, np.mean(next_two)], abs=2e-3)


def test_a_small_tree_has_no_cycles_at_all():
    for seed in range(5):
        assert whole(nx.random_labeled_tree(9, seed=seed), STRUCTURE)[2:5] == [0, 0, 0]


def test_thinning_scales_closure_but_not_the_reported_density():
    clique = source(nx.complete_graph(200))
    features, slope = clique.cut_with_slope(20, 20, 100, 0.5, np.random.default_rng(0))
    closure = 1 + clique.names.index("triangle closure")
    assert (features[..., 0] == 1).all()
    assert features[..., closure].mean() == pytest.approx(0.5, abs=0.02)
    assert slope[closure] == pytest.approx(0.5, abs=0.05)

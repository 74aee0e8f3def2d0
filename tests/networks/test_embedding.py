import io
import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import average_precision_score

import erlangen as er
from erlangen.networks.graph import Simplification, as_graph

METHODS = ["multilevel", "mds"]
AWKWARD = {
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(5),
    "one edge": nx.path_graph(2),
    "long path": nx.path_graph(900),
    "clique": nx.complete_graph(12),
    "star": nx.star_graph(30),
    "tree": nx.balanced_tree(3, 3),
    "pieces": nx.disjoint_union_all([nx.cycle_graph(9), nx.empty_graph(3), nx.complete_graph(4)]),
}


def distances(embedding):
    r, theta = embedding.r, embedding.theta
    return er.hyperbolic.distance(r[:, None], theta[:, None], r, theta)


def shuffled(graph, seed):
    copy = nx.empty_graph(np.random.default_rng(seed).permutation(list(graph)).tolist())
    copy.add_edges_from(graph.edges)
    return copy


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", AWKWARD)
def test_every_node_gets_coordinates(name, method):
    embedding = er.embed(AWKWARD[name], method)
    assert embedding.nodes == tuple(AWKWARD[name])
    assert (embedding.r >= 0).all()
    assert ((embedding.theta >= 0) & (embedding.theta < 2 * np.pi)).all()
    assert (np.linalg.norm(embedding.poincare, axis=1) < 1).all()
    assert f"{embedding.n_edges:,} edges" in embedding.summary()
    assert embedding.density().pdf(embedding.r[0], embedding.theta[0]) > 0


def test_scaling_keeps_the_hops_of_a_path():
    hops = abs(np.subtract.outer(*[np.arange(10)] * 2))
    assert_allclose(distances(er.embed(nx.path_graph(10), "mds")), hops, atol=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_quality_against_its_definition(method):
    graph = nx.disjoint_union(nx.gnm_random_graph(60, 150, seed=1), nx.path_graph(2))
    embedding = er.embed(graph, method)
    d = distances(embedding)

    def arrives(node, target):
        seen = set()
        while node != target and node not in seen:
            seen.add(node)
            node = target if target in graph[node] else min(graph[node], key=d[target].__getitem__)
        return node == target

    adjacency, linked = nx.to_numpy_array(graph), [u for u in graph if graph[u]]
    precision = [
        average_precision_score(np.delete(adjacency[u], u), -np.delete(d[u], u)) for u in linked
    ]
    routed = [arrives(u, v) for u in linked for v in nx.node_connected_component(graph, u) - {u}]
    quality = embedding.quality()
    assert quality.mean_average_precision == pytest.approx(np.mean(precision))
    assert quality.greedy_routing == pytest.approx(np.mean(routed))


@pytest.mark.parametrize(
    ("graph", "precision", "routing"),
    [
        (lambda: nx.karate_club_graph(), 0.9, 0.98),
        (lambda: er.datasets.krioukov_graph(800, exponent=2.4, temperature=0.2, rng=7), 0.9, 0.99),
        (lambda: nx.cycle_graph(200), 0.99, 0.99),
        (lambda: nx.path_graph(60), 0.99, 0.99),
        (lambda: nx.balanced_tree(3, 5), 0.95, 0.99),
        (lambda: nx.barabasi_albert_graph(500, 1, seed=0), 0.95, 0.99),
    ],
)
def test_default_embedding_is_good(graph, precision, routing):
    quality = er.embed(graph()).quality()
    assert quality.mean_average_precision > precision
    assert quality.greedy_routing > routing


def test_large_graphs_use_landmarks_and_sampled_scores():
    embedding = er.embed(nx.grid_2d_graph(50, 50), "mds")
    exact, sampled = embedding.quality(None), embedding.quality(500)
    assert (exact.n_targets, sampled.n_targets) == (2500, 500)
    assert exact.greedy_routing > 0.9
    assert sampled.mean_average_precision == pytest.approx(exact.mean_average_precision, abs=0.04)


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(300, 200, seed=0),
        nx.random_regular_graph(3, 100, seed=0),
        nx.random_labeled_tree(200, seed=0),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 7, periodic=True)),
        nx.disjoint_union_all(map(nx.cycle_graph, (3, 4, 4, 7))),
        nx.windmill_graph(20, 3),
    ],
)
def test_numbering_is_canonical(graph):
    first = as_graph(graph).adjacency
    for seed in range(3):
        assert (as_graph(shuffled(graph, seed)).adjacency != first).nnz == 0


@pytest.mark.parametrize("method", METHODS)
def test_coordinates_follow_the_labels(method):
    graph = nx.gnm_random_graph(40, 150, seed=2)  # it has no symmetry
    first, second = er.embed(graph, method), er.embed(shuffled(graph, 0), method)
    assert_array_equal(first.poincare[list(second.nodes)], second.poincare)
    assert {frozenset(second.nodes[i] for i in edge) for edge in second.edges} == set(
        map(frozenset, graph.edges)
    )


def test_all_input_types_agree():
    graph = nx.gnm_random_graph(30, 80, seed=3)
    matrix = nx.to_numpy_array(graph)
    forms = [matrix, matrix > 0, sparse.coo_matrix(matrix), np.triu(matrix) * 3]
    for form in [*forms, igraph.Graph.from_networkx(graph), pd.DataFrame(matrix).iloc[::-1]]:
        assert_array_equal(er.embed(form, "mds").r, er.embed(graph, "mds").r)


def test_simplification_is_reported():
    graph = nx.MultiDiGraph([("a", "b"), ("b", "a"), ("a", "b"), ("c", "c")])
    graph.add_weighted_edges_from([("b", "c", -2.5), ("a", "c", 0)])
    embedding = er.embed(graph)
    assert embedding.simplification == Simplification(True, True, loops=1, repeats=2, zeros=1)
    assert embedding.degree.tolist() == [1, 2, 1]
    assert "loops dropped: 1" in pickle.loads(pickle.dumps(embedding)).summary()


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.Graph(), "no nodes"),
        ("edges.txt", "read_graph"),
        (np.ones((5, 2)), "square"),
        ([[0, 1], [1]], "differ in length"),
        ([[0, np.nan], [1, 0]], "NaN"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
    ],
)
def test_bad_graphs(graph, message):
    with pytest.raises(er.InputError, match=message):
        er.embed(graph)


@pytest.mark.parametrize("model", ["native", "poincare"])
def test_plot_keeps_labels_as_text(model):
    figure = er.embed(nx.star_graph([r"$\frac{$", "b", "c"])).plot(model=model)
    figure.savefig(io.BytesIO(), dpi=30)
    assert figure.axes[0].texts[0].get_text() == r"$\frac{$"
    assert len(figure.axes[0].collections[0].get_segments()) == 2

import io
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from networks_models import correlations, spatial
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import average_precision_score, roc_auc_score

import erlangen as er
from erlangen.datasets import krioukov_graph
from erlangen.networks.embedding.quality import hide_links
from erlangen.networks.graph import adjacency_matrix

METHODS = ["multilevel", "routing", "mds"]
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
    if embedding.n_edges:
        assert np.isfinite([embedding.temperature, embedding.radius, embedding.exponent]).all()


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
        (lambda: krioukov_graph(800, exponent=2.4, temperature=0.2, rng=7), 0.9, 0.99),
        (lambda: nx.cycle_graph(200), 0.99, 0.99),
        (lambda: nx.path_graph(60), 0.99, 0.99),
        (lambda: nx.balanced_tree(3, 5), 0.95, 0.99),
        (lambda: nx.barabasi_albert_graph(500, 1, seed=0), 0.95, 0.99),
    ],
)
def test_the_routing_layout_routes(graph, precision, routing):
    quality = er.embed(graph(), "routing").quality()
    assert quality.mean_average_precision > precision
    assert quality.greedy_routing > routing


@pytest.mark.parametrize("seed", [1, 3])
def test_a_small_graph_outgrows_a_bad_start_for_routing(seed):
    graph = nx.connected_watts_strogatz_graph(100, 4, 0.1, seed=0)
    quality = er.embed(graph, "routing", rng=seed).quality()
    assert quality.mean_average_precision + quality.greedy_routing > 1.85  # One start gives 1.80.


@pytest.mark.parametrize("graph", [nx.cycle_graph(200), nx.circulant_graph(300, [1, 2])])
def test_a_ring_whose_links_all_tie_is_laid_around_the_circle(graph):
    assert er.embed(graph).quality().greedy_routing > 0.95


@pytest.mark.parametrize("seed", [3, 14])
def test_a_circle_that_moves_of_single_communities_leave_folded_is_unfolded(seed):
    truth = krioukov_graph(200, 20, temperature=0.6, rng=seed)
    theta = er.embed(truth).theta
    assert max(abs(np.exp(1j * (theta - sign * truth.theta)).mean()) for sign in (1, -1)) > 0.9


def test_overfitted_coordinates_do_not_cool_a_sparse_graph():
    graphs = [krioukov_graph(500, 5, temperature=0.5, rng=seed) for seed in range(4)]
    assert np.mean([er.embed(graph).temperature for graph in graphs]) > 0.44


def test_progress_goes_to_standard_error_on_request(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")  # Rich then draws as on a terminal.
    monkeypatch.setenv("TERM", "xterm")
    er.embed(nx.cycle_graph(9))
    assert capsys.readouterr() == ("", "")
    er.embed(nx.cycle_graph(9), progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "Embedding" in err


def test_bad_arguments_of_an_embedding():
    embedding = er.embed(nx.cycle_graph(9))
    with pytest.raises(er.InputError, match=r"a \(2,\) and b \(3,\)"):
        embedding.link_probability([0, 1], [2, 3, 4])
    with pytest.raises(er.InputError, match="n_targets"):
        embedding.quality(2.5)


def test_a_forest_is_laid_out_as_one_and_the_summary_says_so():
    embedding = er.embed(nx.disjoint_union(nx.balanced_tree(3, 4), nx.path_graph(9)))
    assert embedding.quality().greedy_routing == 1
    assert embedding.quality().hidden_link_auc is None
    assert "laid out as a tree" in embedding.summary()


@pytest.mark.parametrize(("temperature", "exponent"), [(0.2, 2.5), (0.4, 3.0), (0.6, 2.5)])
@pytest.mark.parametrize("seed", [20, 21])
def test_the_model_is_recovered(temperature, exponent, seed):
    truth = krioukov_graph(1000, exponent=exponent, temperature=temperature, rng=seed)
    embedding = er.embed(truth)
    assert embedding.temperature == pytest.approx(temperature, abs=0.08)
    assert embedding.exponent == pytest.approx(exponent, abs=0.35)
    assert embedding.radius == pytest.approx(truth.radius, abs=1)
    linked = embedding.degree > 0
    pairs = np.triu(np.outer(linked, linked), 1)
    assert np.corrcoef(distances(embedding)[pairs], distances(truth)[pairs])[0, 1] > 0.88
    assert embedding.r[linked].max() <= embedding.radius


@pytest.mark.parametrize("method", METHODS)
def test_link_probabilities_are_calibrated(method):
    graph = nx.relabel_nodes(nx.Graph(krioukov_graph(300, rng=1).adjacency), lambda i: ("n", i))
    graph.remove_nodes_from(list(nx.isolates(graph)))
    embedding, (u, v) = er.embed(graph, method), np.triu_indices(len(graph), 1)
    labels = list(graph)
    p = embedding.link_probability([labels[i] for i in u], [labels[j] for j in v])
    linked = nx.to_numpy_array(graph)[u, v]
    assert p.sum() == pytest.approx(linked.sum(), rel=0.06)
    likeliest = np.argsort(-p)[:2000]
    assert p[likeliest].mean() == pytest.approx(linked[likeliest].mean(), abs=0.04)
    assert embedding.link_probability(labels[0], labels[1]) == p[0]
    assert embedding.link_probability(labels[0], labels[:2]).tolist() == [0, p[0]]
    with pytest.raises(er.InputError, match="no node 'm'"):
        embedding.link_probability(labels[0], "m")


def test_hidden_links_are_found_nearly_as_well_as_by_the_truth():
    truth = krioukov_graph(600, temperature=0.6, rng=3)
    kept, hidden = hide_links(truth.adjacency, np.random.default_rng(0))
    rest = adjacency_matrix(600, kept)
    assert len(hidden) == truth.adjacency.nnz // 20
    assert nx.number_connected_components(nx.Graph(rest)) == nx.number_connected_components(
        nx.Graph(truth.adjacency)
    )
    linked = rest.sum(axis=0) > 0
    candidates = np.triu((rest.toarray() == 0) & np.outer(linked, linked), 1)
    wanted = truth.adjacency.toarray()[candidates]
    found, best = (
        roc_auc_score(wanted, -distances(e)[candidates]) for e in (er.embed(rest), truth)
    )
    assert found > best - 0.03
    whole = er.embed(truth)
    assert whole.quality().hidden_link_auc == pytest.approx(found, abs=0.03)
    assert "observed links" in whole.summary()
    assert "hidden links" in whole.summary()


def test_a_random_graph_scores_on_observed_links_but_not_on_hidden_ones():
    quality = er.embed(nx.gnm_random_graph(400, 1600, seed=0)).quality()
    assert quality.mean_average_precision > 5 * 8 / 400
    assert quality.hidden_link_auc == pytest.approx(0.5, abs=0.08)


def test_degrees_that_vary_by_chance_give_one_radius():
    embedding = er.embed(nx.watts_strogatz_graph(200, 10, 0.3, seed=0))
    assert embedding.r.std() < 2 * np.log(embedding.degree).std() / 3


def test_angular_communities_keep_their_gaps_and_isolated_nodes_make_none():
    def concentration(graph):
        density = er.embed(sparse.block_diag([graph, np.zeros((50, 50))])).density()
        assert density.r.size == np.count_nonzero(graph.sum(axis=0))
        return abs(np.exp(1j * np.outer(np.arange(1, 9), density.theta)).mean(axis=1)).max()

    rng = np.random.default_rng(0)
    assert concentration(spatial(2.5, groups=4)(rng)) > 0.5
    assert concentration(spatial(2.5)(rng)) < 0.15


def test_a_correlation_matrix_is_mapped_by_its_strongest_links():
    matrix = correlations(100, 1.0)(np.random.default_rng(0))
    embedding = er.embed(matrix)
    assert embedding.simplification.strongest == 7
    assert "7 strongest links" in embedding.summary()
    strongest = np.argsort(-matrix)[:, 1:8]
    expected = {frozenset((u, v)) for u in range(100) for v in strongest[u]}
    assert set(map(frozenset, embedding.edges.tolist())) == expected
    nearest = np.argsort(distances(embedding))[:, 1]
    assert (matrix[np.arange(100), nearest] > 0.25).all()


@pytest.mark.parametrize("weight", [1, 0.5])
def test_a_clique_is_not_embedded_in_silence(weight):
    assert "mean nothing" in er.embed(np.full((30, 30), weight)).summary()


def test_no_cache_folder_is_needed():
    """Numba's locator for notebooks, alone, finds no folder for any file."""
    code = "import erlangen as er; print(er.embed([[0, 1], [1, 0]], 'mds').n_edges)"
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"1"


def test_large_graphs_use_landmarks_and_sampled_scores():
    embedding = er.embed(nx.grid_2d_graph(50, 50), "mds")
    exact, sampled = embedding.quality(None), embedding.quality(500)
    assert (exact.n_targets, sampled.n_targets) == (2500, 500)
    assert exact.greedy_routing > 0.9
    assert sampled.mean_average_precision == pytest.approx(exact.mean_average_precision, abs=0.04)


@pytest.mark.parametrize("method", METHODS)
def test_coordinates_follow_the_labels(method):
    graph = nx.gnm_random_graph(40, 150, seed=2)  # it has no symmetry
    first, second = er.embed(graph, method), er.embed(shuffled(graph, 0), method)
    assert_array_equal(first.poincare[list(second.nodes)], second.poincare)
    assert {frozenset(second.nodes[i] for i in edge) for edge in second.edges} == set(
        map(frozenset, graph.edges)
    )


@pytest.mark.parametrize("model", ["native", "poincare"])
def test_plot_keeps_labels_as_text(model):
    figure = er.embed(nx.star_graph([r"$\frac{$", "b", "c"])).plot(model=model)
    figure.savefig(io.BytesIO(), dpi=30)
    assert figure.axes[0].texts[0].get_text() == r"$\frac{$"
    assert len(figure.axes[0].collections[0].get_segments()) == 2

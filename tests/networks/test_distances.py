import networkx as nx
import numpy as np
import pytest
from networks_groups import connectomes, families, nearest_neighbour, one_edge_and_rewiring
from networks_models import correlations, directed, erdos_renyi
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

import erlangen as er


def test_nearest_neighbours_share_their_family():
    graphs, labels = families(5, np.random.default_rng(7))
    distances = er.network_distances(graphs)
    assert nearest_neighbour(distances, labels) >= 0.9
    assert_allclose(distances, distances.T)
    assert (distances[:, None] <= distances[:, :, None] + distances + 1e-12).all()
    assert distances[0, 1] == er.compare(*graphs[:2], n_resamples=1).distance


@pytest.mark.parametrize("n", [200, 2000])
def test_one_edge_moves_the_distance_far_less_than_rewiring(n):
    graph = er.datasets.krioukov_graph(n, 6, rng=0).adjacency
    edge, rewiring = one_edge_and_rewiring(graph, np.random.default_rng(0))
    assert 0 < edge < rewiring / 10


def test_the_order_of_nodes_does_not_count():
    rng = np.random.default_rng(0)
    matrix, order = rng.random((60, 60)) * (rng.random((60, 60)) < 0.1), rng.permutation(60)
    assert er.network_distances([matrix, matrix[order][:, order]])[0, 1] < 1e-12


def test_twice_the_weights_are_log_two_away():
    matrix = connectomes(1, np.random.default_rng(0))[0]
    assert er.network_distances([matrix, 2 * matrix])[0, 1] == pytest.approx(np.log(2))
    assert er.network_distances([matrix, 2 * matrix], simple=True)[0, 1] == 0


@pytest.mark.parametrize(
    "models",
    [
        (correlations(40), correlations(40, 0.5)),
        (directed(erdos_renyi(60, 0.3)), directed(erdos_renyi(60, 0.3), 1)),
    ],
)
def test_weights_and_directions_separate_graphs(models):
    rng = np.random.default_rng(0)
    distances = er.network_distances([model(rng) for model in models for _ in range(5)])
    assert nearest_neighbour(distances, np.repeat([0, 1], 5)) == 1


def test_matched_distance_against_its_definition():
    matrices = connectomes(5, np.random.default_rng(0), n=12, density=0.5)
    weights = np.array([squareform(matrix) for matrix in matrices])
    unit = np.median([np.median(row[row > 0]) for row in weights])
    expected = squareform(pdist(np.arcsinh(weights / unit))) / np.sqrt(66)
    assert_allclose(er.network_distances(matrices, matched=True), expected, rtol=1e-5)


@pytest.mark.parametrize("matched", [False, True])
def test_one_graph_or_graphs_without_edges(matched):
    assert er.network_distances([nx.empty_graph(1)], matched=matched).tolist() == [[0]]
    distances = er.network_distances([nx.empty_graph(3), nx.path_graph(3)], matched=matched)
    assert 0 < distances[0, 1] < 2
    with pytest.raises(er.InputError, match="0 graphs"):
        er.network_distances([], matched=matched)

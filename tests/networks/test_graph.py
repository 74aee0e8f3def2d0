import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import erlangen as er
from erlangen.networks.graph import Simplification
from erlangen.networks.inputs import as_graph


class Frame:
    """What a polars frame offers: names for its columns, none for its rows, and an array."""

    def __init__(self, matrix):
        self.columns, self.matrix = [f"n{i}" for i in range(len(matrix))], matrix

    def __array__(self, dtype=None, copy=None):
        return self.matrix


def canonical(graph):
    graph = as_graph(graph)
    graph = graph.canonical()
    return graph.edges.tolist(), graph.arcs.tolist()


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
    matrix = nx.to_numpy_array(graph)
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(matrix))
        assert canonical(matrix[order][:, order]) == canonical(matrix)


@pytest.mark.parametrize("kind", ["weights", "counts", "directions"])
def test_numbering_of_a_complete_graph_follows_what_its_links_carry(kind):
    rng = np.random.default_rng(0)
    noise, order = rng.normal(size=(30, 30)), rng.permutation(30)
    matrix = {
        "weights": noise + noise.T,
        "counts": 1 + (noise + noise.T > 0),
        "directions": noise > noise.T,
    }[kind]
    assert canonical(matrix[order][:, order]) == canonical(matrix)


def test_weights_signs_and_directions_are_kept():
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from([(0, 1, 2), (0, 1, 1), (1, 0, 1), (2, 1, -4)])
    for form in (graph, igraph.Graph.from_networkx(graph), nx.to_numpy_array(graph)):
        kept = as_graph(form)
        assert kept.arcs.tolist() == [[3, 1], [0, -4]]
        assert (kept.weights.tolist(), kept.flows.tolist()) == ([2, -4], [0.5, -1])
    assert kept.renumbered(np.array([2, 1, 0])).arcs.tolist() == [[-4, 0], [1, 3]]


def test_repeats_without_weights_make_no_weights():
    assert as_graph(nx.MultiGraph([(0, 1), (1, 0), (1, 2)])).weights.tolist() == [1, 1]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_symmetry_is_judged_to_rounding(dtype):
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(40, 50)), dtype=dtype)
    assert (matrix != matrix.T).any()
    assert not as_graph(matrix).directed
    assert_allclose(as_graph(matrix).weights, matrix[np.triu_indices(40, 1)], rtol=1e-6)
    matrix[0, 1] += 0.001
    assert as_graph(matrix).directed
    assert as_graph([[0, 10**7], [10**7 + 1, 0]]).directed


def test_all_input_types_agree():
    graph = nx.gnm_random_graph(30, 80, seed=3)
    matrix = nx.to_numpy_array(graph)
    forms = [matrix, matrix > 0, Frame(matrix), sparse.coo_matrix(matrix), np.triu(matrix) * 3]
    forms.append(pd.DataFrame(matrix).convert_dtypes())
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
        ([("a", "b"), ("b", "c")], "list of edges"),
        ([nx.path_graph(2), nx.path_graph(2)], "compare_groups"),
        (np.ones((4, 5, 5)), "compare_groups"),
        ([[0, 1], [1]], "differ in length"),
        ([[0, np.nan], [1, 0]], "NaN"),
        (sparse.csr_array([[0, np.nan], [1, 0]]), "NaN"),
        (np.ma.masked_equal([[0, 2], [1, 0]], 2), "masked"),
        (nx.Graph([("a", "b", {"weight": np.nan})]), "'a' to 'b' is NaN"),
        (igraph.Graph([(0, 1)], edge_attrs={"weight": [np.nan]}), "NaN"),
        (nx.Graph([(0, 1, {"weight": "strong"})]), "not a number"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
    ],
)
def test_bad_graphs(graph, message):
    with pytest.raises(er.InputError, match=message):
        er.embed(graph)


def test_a_frame_is_read_by_its_labels_or_refused():
    turned = pd.DataFrame([[0, 1, 0], [1, 0, 1], [0, 1, 0]], columns=["2", "0", "1"]).iloc[
        [1, 0, 2]
    ]
    turned.index = [0, 2, 1]
    assert as_graph(turned).edges.tolist() == [[0, 1], [1, 2]]
    with pytest.raises(er.InputError, match="labelled alike"):
        as_graph(turned.set_axis(["0", "2", "x"]))


def test_a_label_of_two_nodes_names_neither():
    ring = igraph.Graph.Ring(5)
    ring.vs["name"] = list("abcda")
    with pytest.raises(er.InputError, match="Several nodes are labelled 'a'"):
        er.embed(ring).link_probability("a", "c")


def test_networks_may_come_in_a_column_but_not_along_the_last_axis():
    matrices = [nx.to_numpy_array(nx.gnm_random_graph(9, m, seed=0)) for m in (8, 12, 20)]
    assert_array_equal(er.network_distances(pd.Series(matrices)), er.network_distances(matrices))
    with pytest.raises(er.InputError, match="moveaxis"):
        er.network_distances(np.dstack(matrices))

import io
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from networks_groups import connectomes
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ttest_ind, ttest_rel

import erlangen as er


def doubled(rng, **options):
    matrices = connectomes(24, rng, **options)
    matrices[:12, 3] *= 2
    matrices[:12, :, 3] *= 2
    return matrices[:12], matrices[12:]


@pytest.mark.parametrize("paired", [False, True])
def test_level_of_the_whole_the_nodes_and_the_links(paired):
    rng, found = np.random.default_rng(0), []
    for _ in range(60):
        a, b = np.split(connectomes(16, rng, n=8), 2)
        result = er.compare_groups(a, b, matched=True, paired=paired, n_resamples=199, rng=rng)
        found.append([result.pvalue, result.node_pvalues.min(), result.edge_pvalues.min()])
    assert (
        np.sum(np.array(found) <= 0.05, axis=0) <= 7
    ).all()  # as a true .05 does 99 times in 100
    assert np.mean(found, axis=0) == pytest.approx([0.5] * 3, abs=0.12)


@pytest.mark.parametrize("density", [1, 0.3])
def test_a_changed_node_is_named_and_its_neighbours_are_not(density):
    rng, others = np.random.default_rng(0), 0
    for _ in range(15):
        groups = doubled(rng, n=15, density=density, noise=0.1)
        result = er.compare_groups(*groups, matched=True, n_resamples=499, rng=rng)
        assert result.node_pvalues[3] <= 0.05
        assert_array_equal(result.edge_pvalues[3] <= 0.05, groups[0][0, 3] > 0)
        others += len(result.different_nodes()) > 1
    assert others <= 3


def test_a_node_whose_links_change_in_both_directions_is_named():
    matrices = connectomes(24, np.random.default_rng(0), n=21, noise=0.2)
    change = np.exp(0.3 * (-1.0) ** np.arange(21))
    matrices[:12, 20] *= change
    matrices[:12, :, 20] *= change
    result = er.compare_groups(matrices[:12], matrices[12:], matched=True, n_resamples=999, rng=0)
    assert [node for node, _ in result.different_nodes()] == [20]


@pytest.mark.parametrize(("paired", "test"), [(False, ttest_ind), (True, ttest_rel)])
def test_features_carry_student_s_t(paired, test):
    a, b = doubled(np.random.default_rng(0), n=10)
    result = er.compare_groups(a, b, paired=paired, n_resamples=99, rng=0)
    feature = next(f for f in result.features if f.name == "mean weight")
    means = [group.sum(axis=(1, 2)) / 90 for group in (a, b)]
    assert_allclose(result.values["mean weight"], means)
    assert feature.z == pytest.approx(test(*means).statistic, rel=1e-4)
    assert result.nodes is None


def test_link_pvalues_against_every_relabelling():
    matrices = connectomes(9, np.random.default_rng(1), n=4)
    matrices[:4, 0, 1] = matrices[:4, 1, 0] = 1.7 * matrices[:4, 0, 1]
    u, v = np.triu_indices(4, 1)
    values = np.arcsinh(matrices[:, u, v] / np.median(np.median(matrices[:, u, v], axis=1)))
    splits = map(list, combinations(range(9), 4))
    t = np.abs([ttest_ind(values[rows], np.delete(values, rows, 0)).statistic for rows in splits])
    result = er.compare_groups(matrices[:4], matrices[4:], matched=True, n_resamples=50_000, rng=0)
    assert_allclose(
        result.edge_pvalues[u, v], (t.max(axis=1)[:, None] >= t[0]).mean(axis=0), atol=0.01
    )
    assert_allclose(result.edge_differences, matrices[:4].mean(0) - matrices[4:].mean(0), atol=1e-5)


def test_pairs_remove_the_subjects_own_differences():
    rng = np.random.default_rng(0)
    before = connectomes(10, rng, n=10) * rng.lognormal(size=(10, 1, 1))
    after = 1.05 * before
    assert er.compare_groups(before, after, rng=0).pvalue > 0.5
    assert er.compare_groups(before, after, paired=True, rng=0).pvalue < 0.01
    by_key = dict(enumerate(before)), dict(reversed(list(enumerate(after))))
    assert er.compare_groups(*by_key, paired=True, rng=0).pvalue < 0.01


def test_nodes_are_matched_by_label_for_any_number_of_workers():
    rng, names = np.random.default_rng(0), list("abcdefgh")
    a, b = doubled(rng, n=8)
    framed = [
        [
            pd.DataFrame(m, names, names).iloc[order, order]
            for m in group
            for order in [rng.permutation(8)]
        ]
        for group in (a, b)
    ]
    plain = er.compare_groups(a, b, matched=True, n_resamples=999, rng=0)
    labelled = er.compare_groups(*framed, matched=True, n_resamples=999, rng=0, n_jobs=2)
    assert [node for node, _ in labelled.different_nodes()] == ["d"]
    assert labelled.pvalue == plain.pvalue
    assert_allclose(labelled.node_pvalues[np.argsort(labelled.nodes)], plain.node_pvalues)
    assert "Nodes that differ: 1 of 8 (d)" in labelled.summary()


def test_labels_match_as_text_and_within_each_way_of_naming():
    matrix, order = connectomes(1, np.random.default_rng(0), n=5)[0], [3, 1, 4, 0, 2]
    numbered, named = (pd.DataFrame(matrix, list(text), list(text)) for text in ("01234", "abcde"))
    graphs = [matrix, numbered.iloc[order, order], named, named.iloc[order, order]]
    assert er.network_distances(graphs, matched=True).max() == 0


def test_a_directed_link_is_told_from_its_reverse():
    matrices = np.random.default_rng(0).uniform(1, 2, (24, 6, 6))
    matrices[:12, 4, 1] *= 3
    result = er.compare_groups(matrices[:12], matrices[12:], matched=True, rng=0)
    assert [link[:2] for link in result.different_edges()] == [(4, 1)]
    result.plot((r"$\frac{$", "b")).savefig(io.BytesIO(), dpi=30)


def test_unmatched_groups_of_any_sizes():
    sizes = range(20, 30)
    rings = [nx.watts_strogatz_graph(n, 4, 0.1, seed=n) for n in sizes]
    result = er.compare_groups(rings, [nx.gnm_random_graph(n, 2 * n, seed=n) for n in sizes], rng=0)
    assert result.pvalue < 0.001
    features = {feature.name: feature for feature in result.features}
    assert features["mean clustering"].pvalue < 0.01 < features["mean clustering"].z
    assert features["density"].pvalue == features["nodes"].pvalue == 1


@pytest.mark.parametrize("matched", [False, True])
@pytest.mark.parametrize("other", [nx.empty_graph(2), nx.path_graph(2)])
def test_the_smallest_groups_of_the_smallest_graphs(other, matched):
    result = er.compare_groups([nx.empty_graph(2)] * 2, [other] * 2, matched=matched, rng=0)
    assert result.pvalue == pytest.approx(1 / 3 if other.edges else 1, abs=0.02)
    assert np.isfinite([feature.z for feature in result.features]).all()
    assert "cannot give p below 0.33" in result.summary()
    result.plot().savefig(io.BytesIO(), dpi=30)


def test_one_network_of_all_ones_does_not_discard_the_weights():
    a, b = doubled(np.random.default_rng(0), n=5)
    a[0] = 1
    assert er.compare_groups(a, b, n_resamples=9).simplification.weights_used


def test_progress_goes_to_standard_error_on_request(capsys):
    groups = doubled(np.random.default_rng(0), n=5)
    er.compare_groups(*groups, matched=True, n_resamples=9)
    assert capsys.readouterr() == ("", "")
    er.compare_groups(*groups, matched=True, n_resamples=9, progress=True)
    assert "Permuting" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("group", "options", "message"),
    [
        ([nx.path_graph(4)], {}, "at least two"),
        (nx.path_graph(4), {}, "list or a dict"),
        (np.ones((4, 4)), {}, "list or a dict"),
        ([nx.path_graph(4), nx.path_graph(1)], {}, "Network 1 of the second group has one node"),
        ([nx.path_graph(4)] * 3, {"paired": True}, "one network each"),
        ([nx.path_graph(5)] * 2, {"matched": True}, "only one has the node '4'"),
        ([nx.path_graph([1, 2, 3, 4])] * 2, {"matched": True}, "only one has the node '0'"),
        ([nx.path_graph(4)] * 2, {"n_resamples": 0}, "n_resamples"),
        ([nx.path_graph(4)] * 100, {"n_resamples": 2_000_000}, "memory"),
    ],
)
def test_bad_input(group, options, message):
    with pytest.raises(er.InputError, match=message):
        er.compare_groups([nx.path_graph(4)] * 2, group, **options)

import io

import networkx as nx
import numpy as np
import pytest
from networks_models import blocks as block_model
from networks_models import correlations, directed, erdos_renyi, krioukov, pair, spatial, weighted
from numpy.testing import assert_allclose, assert_array_equal

import erlangen as er
from erlangen._pvalues import adjust_pvalues
from erlangen.datasets import krioukov_graph, quasi_uniform_graph
from erlangen.networks.testing.fitted import Fits, concentration
from erlangen.networks.testing.helgason import Overlay

METHODS = ["split", "exact", "helgason"]


def blocks(n, inside, between, rng):
    side = rng.random(n) < 0.5
    upper = np.triu(rng.random((n, n)) < np.where(side[:, None] == side, inside, between), 1)
    return upper | upper.T


def rejections(draw, pairs, method="split", aspect=None, n_resamples=199):
    rng = np.random.default_rng(0)
    results = [
        er.compare(*draw(rng), method, n_resamples=n_resamples, rng=rng) for _ in range(pairs)
    ]
    return sum((r.aspects[aspect] if aspect else r.pvalue) <= 0.05 for r in results)


@pytest.mark.parametrize("method", ["split", "exact"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: (krioukov_graph(n, radius=7, rng=rng) for n in (60, 90)),
        lambda rng: (blocks(50, 0.3, 0.05, rng) for _ in range(2)),
        pair(weighted(erdos_renyi(40, 1), "nodes")),
        pair(directed(erdos_renyi(50, 0.2), 0.8, 0.3)),
    ],
)
def test_level(draw, method):
    assert rejections(draw, 60, method) <= 7  # a true level of 0.05 passes 99 times in 100


def test_bootstrap_level():
    def draw(rng):
        return (krioukov_graph(60, 8, rng=rng) for _ in range(2))

    assert rejections(draw, 6, "helgason", n_resamples=19) <= 1


@pytest.mark.parametrize("groups", [0, 4])
def test_bootstrap_graphs_keep_the_density_the_hubs_and_the_communities(groups):
    rng = np.random.default_rng(0)
    graph = spatial(2.5, groups=groups)(rng)
    overlay = Overlay.fit(graph, graph, rng)
    drawn = [adjacency for _ in range(3) for adjacency in overlay.draw(rng)]
    degrees = np.concatenate([adjacency.sum(axis=0) for adjacency in drawn])
    assert degrees.mean() == pytest.approx(graph.sum(axis=0).mean(), rel=0.25)
    assert np.log1p(degrees).std() == pytest.approx(np.log1p(graph.sum(axis=0)).std(), rel=0.25)
    assert (concentration(er.embed(drawn[0]).density().theta) > 0.2) == bool(groups)


@pytest.mark.parametrize(("count", "inside"), [(4, 0.2), (20, 0.8)])
def test_bootstrap_pairs_with_communities_lie_as_far_apart_as_true_pairs(count, inside):
    rng, model = np.random.default_rng(0), block_model(200, inside, 0.003, count)
    true = [Overlay.fit(model(rng), model(rng), rng) for _ in range(6)]
    drawn = [overlay.bootstrap(1, rng)[0] for overlay in true]
    assert np.mean(drawn) > 0.87 * np.mean([overlay.distance for overlay in true])


def test_the_exact_test_compares_shapes_at_one_number_of_edges():
    # Blocks of a clique and of a random graph differ only in how many edges they have.
    def draw(rng):
        return erdos_renyi(60, 1)(rng), erdos_renyi(60, 0.3)(rng)

    assert rejections(draw, 20, "exact", "shape") <= 3


def test_the_bootstrap_sees_the_exponent():
    graphs = (krioukov_graph(300, exponent=exponent, rng=0) for exponent in (2.5, 3.5))
    result = er.compare(*graphs, "helgason", n_resamples=19, rng=0)
    assert result.pvalue == 0.05
    assert result.statistic == result.densities[0].l2_distance(result.densities[1])


@pytest.mark.parametrize(
    ("other", "feature"),
    [
        (spatial(1.83, dimension=3), "temperature"),
        (spatial(1.9, affinity=0.75), "assortativity"),
        (spatial(1.27, groups=4), "angular concentration"),
    ],
)
def test_geometry_is_seen_at_equal_degrees_and_clustering(other, feature):
    rng = np.random.default_rng(0)
    result = er.compare(spatial(1.72)(rng), other(rng), rng=0)
    assert result.pvalue < 0.05
    assert feature in [f.name for f in result.features if f.pvalue < 0.05]


def test_a_temperature_that_thinning_explains_is_no_difference_in_shape():
    fits = Fits(np.array([[0.3, 0.1], [0.5, 0.1]]), np.full(2, 0.02))
    assert fits.scores()[0] < -4
    assert fits.scores(log_ratio=np.log(2))[0] == 0
    assert fits.scores(log_ratio=-np.log(2))[0] == fits.scores()[0]


@pytest.mark.parametrize(
    ("draw", "aspect", "feature"),
    [
        (pair(correlations(60), correlations(60, 1.0)), "weights", "triangle balance"),
        (
            pair(weighted(krioukov(200)), weighted(krioukov(200), "nodes")),
            "weights",
            "strength spread",
        ),
        (pair(directed(krioukov(200)), directed(krioukov(200), 1)), "direction", "hierarchy"),
    ],
)
def test_weights_and_directions_count_unless_simple(draw, aspect, feature):
    a, b = draw(np.random.default_rng(0))
    result = er.compare(a, b, rng=0)
    assert max(result.pvalue, result.aspects[aspect]) < 0.01
    assert next(f for f in result.features if f.name == feature).z < -3
    assert result.summary().startswith(f"The networks differ in {aspect};")
    simple = er.compare(a, b, simple=True, rng=0)
    plain = er.compare(*(abs(graph) + abs(graph.T) > 0 for graph in (a, b)), rng=0)
    assert (simple.aspects, simple.distance) == (plain.aspects, plain.distance)
    assert aspect not in simple.aspects
    assert "ignored" in simple.summary()


def test_what_only_one_graph_has_is_ignored_and_reported():
    rng = np.random.default_rng(0)
    result = er.compare(weighted(krioukov(60))(rng), directed(krioukov(60))(rng), rng=0)
    assert set(result.aspects) == {"density", "shape", "structure", "geometry"}
    assert list(map(str, result.simplifications)) == ["weights ignored", "directions ignored"]


@pytest.mark.parametrize("method", ["split", "exact"])
def test_shape_ignores_thinning(method):
    def draw(rng):
        return blocks(50, 0.4, 0.1, rng), blocks(150, 0.4 / 3, 0.1 / 3, rng)

    assert rejections(draw, 30, method, "shape") <= 4
    headline = er.compare(*draw(np.random.default_rng(1)), rng=0).summary().splitlines()[0]
    assert "similar mean degree and different size" in headline
    assert headline.endswith("no difference in shape was found.")


@pytest.mark.parametrize("method", ["split", "exact"])
def test_power_against_delta(method):
    def draw(rng):
        return quasi_uniform_graph(100, 1, rng=rng), quasi_uniform_graph(100, 10, rng=rng)

    assert rejections(draw, 5, method, n_resamples=999) >= 4


def test_averaging_over_splits_gives_power_that_one_split_lacks():
    assert rejections(pair(erdos_renyi(100, 0.1), block_model(100, 0.17, 0.03)), 12) >= 6


def test_the_bootstrap_embeds_equally_many_nodes():
    result = er.compare(nx.complete_graph(20), nx.complete_graph(50), "helgason", n_resamples=1)
    assert [density.r.size for density in result.densities] == [20, 20]


def test_says_what_differs_and_in_which_direction():
    ring, random = (
        nx.watts_strogatz_graph(150, 8, 0.1, seed=0),
        nx.gnm_random_graph(150, 600, seed=0),
    )
    result = er.compare(random, ring, rng=0)
    assert result.aspects["density"] > 0.9
    assert result.aspects["shape"] == result.pvalue == 1 / 10_000
    clustering = next(f for f in result.features if f.name == "mean clustering")
    assert clustering.z < 0
    assert clustering.b == pytest.approx(nx.average_clustering(ring), abs=0.05)
    summary = result.summary(("random", "ring"))
    assert summary.startswith("The networks differ in shape")
    assert "triangle closure is higher in ring" in summary


def test_equal_cliques_do_not_differ_from_themselves():
    graph = nx.caveman_graph(3, 12)
    assert min(er.compare(graph, graph, rng=seed).pvalue for seed in range(5)) > 0.2


@pytest.mark.parametrize("method", METHODS)
def test_result_depends_on_the_seed_alone(method):
    a, b = (weighted(krioukov(n, n, 6))(np.random.default_rng(n)) for n in (40, 55))
    order = np.random.default_rng(0).permutation(40)
    first = er.compare(a, b, method, n_resamples=19, rng=5)
    second = er.compare(a[order][:, order], b, method, n_resamples=19, rng=5, n_jobs=2)
    assert (first.pvalue, first.distance) == (second.pvalue, second.distance)
    assert first.aspects == second.aspects
    assert_array_equal(first.null_distribution, second.null_distribution)
    assert first.pvalue == (1 + np.sum(first.null_distribution > first.statistic - 1e-9)) / 20


def test_blocks_that_mirror_each_other_do_not_hide_a_difference():
    # The two halves of a complete bipartite graph always have the same density.
    result = er.compare(nx.complete_graph(40), nx.complete_bipartite_graph(20, 20), rng=0)
    assert result.aspects["shape"] < 0.001


def test_a_copy_is_no_different():
    graph = krioukov_graph(80, rng=0)
    same = er.compare(graph, graph, rng=0)
    assert same.distance == 0
    assert same.pvalue > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(25),
        nx.path_graph(25),
        nx.star_graph(25),
        nx.path_graph(2),
        nx.ladder_graph(12),
    ],
)
def test_awkward_graphs(graph, method):
    graph = nx.compose(graph, nx.empty_graph(24))
    for other in (graph, nx.complete_graph(30)):
        result = er.compare(graph, other, method, n_resamples=3, rng=0)
        assert np.isfinite([result.statistic, result.distance, *result.null_distribution]).all()
        assert all(0 < p <= 1 for p in (result.pvalue, *result.aspects.values()))


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.path_graph(5), {}, "second graph is too small"),
        (nx.empty_graph(50), {}, "no edges"),
        ("b.gml", {}, "second graph.*read_graph"),
        (nx.path_graph(30), {"method": "fast"}, "method"),
        (nx.path_graph(30), {"n_resamples": 0}, "n_resamples"),
        (nx.path_graph(6000), {"method": "helgason"}, "past the limit"),
        (nx.path_graph(30), {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input(graph, options, message):
    with pytest.raises(er.InputError, match=message):
        er.compare(nx.path_graph(30), graph, **options)


@pytest.mark.parametrize("method", ["split", "helgason"])
def test_progress_goes_to_standard_error_on_request(method, capsys):
    graph = nx.path_graph(30)
    er.compare(graph, graph, method, n_resamples=3)
    assert capsys.readouterr() == ("", "")
    er.compare(graph, graph, method, n_resamples=3, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "100%" in err


def test_compare_many():
    rng = np.random.default_rng(0)
    graphs = {"$a": blocks(90, 0.15, 0.15, rng), "b": blocks(70, 0.15, 0.15, rng)}
    graphs[r"$\c$"] = blocks(90, 0.3, 0, rng)
    result = er.compare_many(graphs, rng=0)
    assert (result.pvalues <= 0.05).tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert (result.pvalues >= result.raw_pvalues).all()
    assert result.distances[1, 0] == pytest.approx(er.compare(graphs["$a"], graphs["b"]).distance)
    assert result.summary().startswith("2 of 3 pairs differ")
    result.plot().savefig(io.BytesIO(), dpi=30)
    with pytest.raises(er.InputError, match="Graph 1 has no edges"):
        er.compare_many([graphs["b"], np.zeros((30, 30))])


def test_adjustments():
    pvalues = np.array([0.04, 0.01, 0.03, 0.5])
    assert_allclose(adjust_pvalues(pvalues, "holm"), [0.09, 0.04, 0.09, 0.5])
    assert_allclose(adjust_pvalues(pvalues, "bh"), [0.16 / 3, 0.04, 0.16 / 3, 0.5])


def test_plot_keeps_names_as_text():
    result = er.compare(nx.path_graph(30), nx.star_graph(30), rng=0)
    figure = result.plot((r"$\frac{$", "b"))
    figure.savefig(io.BytesIO(), dpi=30)
    assert r"Nodes of $\frac{$" in [axes.get_title() for axes in figure.axes]


def test_a_figure_of_no_difference_is_grey_on_a_wide_axis():
    result = er.compare(*(krioukov_graph(100, rng=seed) for seed in (1, 2)), rng=0)
    assert min(feature.pvalue for feature in result.features) > 0.05
    bars = next(axes for axes in result.plot().axes if "Features" in axes.get_title())
    assert bars.get_xlim() == (-5, 5)
    assert {np.ptp(bar.get_facecolor()[:3]) for bar in bars.patches} == {0}


@pytest.mark.parametrize("names", ["AB", ("one",), 0.01])
def test_names_that_are_no_pair_are_refused(names):
    result = er.compare(nx.cycle_graph(30), nx.path_graph(30), n_resamples=9, rng=0)
    for show in (result.summary, result.plot, lambda x: er.report.comparison_page(result, x)):
        with pytest.raises(er.InputError, match="must be a pair"):
            show(names)

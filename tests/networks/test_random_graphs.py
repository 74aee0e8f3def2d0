import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import kstest

import erlangen as er
from erlangen.datasets import krioukov_graph, quasi_uniform_graph


def distances(graph):
    return er.hyperbolic.distance(graph.r[:, None], graph.theta[:, None], graph.r, graph.theta)


@pytest.mark.parametrize(("radius", "threshold"), [(1, 1.5), (1, 5), (3, 0.4), (12, 12)])
def test_step_link_joins_exactly_the_near_pairs(radius, threshold):
    graph = quasi_uniform_graph(300, 0.7, radius=radius, threshold=threshold, rng=0)
    near = (distances(graph) <= threshold) & ~np.eye(300, dtype=bool)
    np.testing.assert_array_equal(graph.adjacency.toarray(), near)


@pytest.mark.parametrize("delta", [0.01, 1, 30])
def test_radial_distribution(delta):
    r = quasi_uniform_graph(2000, delta, threshold=0.01, rng=1).r
    assert kstest(r, lambda x: (np.cosh(delta * x) - 1) / (np.cosh(delta) - 1)).pvalue > 0.01


@pytest.mark.parametrize("temperature", [0.1, 0.8])
def test_links_have_their_probability_at_every_distance(temperature):
    graph = krioukov_graph(1200, temperature=temperature, rng=2)
    upper = np.triu_indices(1200, 1)
    d, linked = distances(graph)[upper], graph.adjacency.toarray()[upper]
    p, bins = expit((graph.radius - d) / (2 * temperature)), d.astype(int)
    surplus, variance = np.bincount(bins, linked - p), np.bincount(bins, p * (1 - p))
    assert (abs(surplus) < 4 * np.sqrt(variance) + 1).all()


@pytest.mark.parametrize("temperature", [0, 0.6])
def test_mean_degree(temperature):
    graph = krioukov_graph(20_000, 7, exponent=3.5, temperature=temperature, rng=3)
    assert graph.adjacency.nnz / 20_000 == pytest.approx(7, rel=0.04)


def test_one_seed_gives_one_graph():
    first, second = (krioukov_graph(100, rng=4).adjacency for _ in range(2))
    assert (first != second).nnz == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: krioukov_graph(0),
        lambda: krioukov_graph(10, 50),
        lambda: krioukov_graph(100, exponent=2),
        lambda: krioukov_graph(100, temperature=1),
        lambda: krioukov_graph(10**12),
        lambda: quasi_uniform_graph(10**6),
        lambda: quasi_uniform_graph(10, np.nan),
    ],
)
def test_bad_input(call):
    with pytest.raises(er.InputError):
        call()

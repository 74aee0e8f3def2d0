import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize
from scipy.stats import kstest

from erlangen import InputError
from erlangen import hyperbolic as h2
from erlangen.hyperbolic import KernelDensity


def cloud(seed, n=30, radius=1.2):
    rng = np.random.default_rng(seed)
    return rng.uniform(0, radius, n), rng.uniform(0, 2 * np.pi, n)


@pytest.fixture(scope="module")
def plan():
    return h2.HelgasonTransform(8, 14, n_r=80, n_theta=96, n_t=80)


@pytest.mark.parametrize("tau", [1e-3, 0.3, 5])
def test_pdf_is_a_mean_of_heat_kernels(tau):
    (r, theta), (x, angle) = cloud(0), cloud(1, 50, 3)
    expected = h2.heat_kernel(tau, h2.distance(x[:, None], angle[:, None], r, theta)).mean(axis=1)
    peak = h2.heat_kernel(tau, 0)
    assert_allclose(KernelDensity(r, theta, tau).pdf(x, angle), expected, rtol=0, atol=1e-11 * peak)


@pytest.mark.parametrize("cutoff", [0.3, 12])
def test_pdf_with_a_cutoff(cutoff):
    r = np.linspace(0, 7, 30)
    expected = h2.cutoff_kernel(0.01, cutoff, r)
    values = KernelDensity([0], [0], 0.01, cutoff=cutoff).pdf(r, 0)
    assert_allclose(values, expected, rtol=0, atol=1e-10 * expected[0])


def test_default_is_a_density():
    r = np.linspace(0, 8, 2001)
    values = KernelDensity(*cloud(2)).pdf(
        r[:, None], np.linspace(0, 2 * np.pi, 128, endpoint=False)
    )
    assert values.min() >= 0
    assert np.trapezoid(2 * np.pi * values.mean(axis=1) * np.sinh(r), r) == pytest.approx(
        1, abs=1e-4
    )


def test_reference_distances():
    a, b = (KernelDensity([r], [0], 0.25) for r in (0, 1))
    assert a.l2_distance(b) ** 2 == pytest.approx(0.11865849519370131222, abs=1e-11)
    cut = KernelDensity([0], [0], 0.5, cutoff=1)
    assert cut.pdf(1, 2) == pytest.approx(0.041461639232117027344, abs=1e-11)


def test_distance_and_transform_agree_with_quadrature(plan):
    a, b = KernelDensity(*cloud(3), 0.2), KernelDensity(*cloud(4, 7), 0.3, weights=np.arange(7))
    f, g = a.pdf(*plan.grid), b.pdf(*plan.grid)
    assert a.l2_distance(b) == pytest.approx(plan.norm(f - g), abs=1e-9)
    assert_allclose(a.transform(plan.t[:, None], plan.b), plan.forward(f), atol=1e-9)


def test_the_papers_settings():
    a, b = (KernelDensity(*cloud(seed, 64), "paper", cutoff="paper") for seed in (5, 6))
    assert (a.bandwidth, a.cutoff) == pytest.approx((1 / 164, 0.5))
    band = h2.HelgasonTransform(t_max=0.5)
    t, angle = band.t[:, None], band.b
    expected = band.plancherel_norm(a.transform(t, angle) - b.transform(t, angle))
    assert a.l2_distance(b) == pytest.approx(expected, rel=1e-7)
    assert a.pdf(np.linspace(0, 15, 50), 0).min() < 0
    with pytest.raises(InputError, match="negative"):
        a.sample(1)


def test_samples_follow_the_kernel():
    d = h2.distance(*KernelDensity([6], [1], 0.7).sample(4000, rng=0), 6, 1)
    r = np.linspace(0, 12, 3000)
    cdf = cumulative_trapezoid(2 * np.pi * np.sinh(r) * h2.heat_kernel(0.7, r), r, initial=0)
    assert kstest(d, lambda x: np.interp(x, r, cdf)).pvalue > 0.01


@pytest.mark.parametrize("tau", [1e-4, 0.5])
def test_chosen_bandwidth_is_near_the_best(tau):
    truth = KernelDensity([1, 2], [0, 3], tau)
    points = truth.sample(400, rng=1)
    best = min(
        KernelDensity(*points, tau * k).l2_distance(truth) for k in np.geomspace(0.01, 3, 12)
    )
    assert KernelDensity(*points).l2_distance(truth) < 1.3 * best


def test_repeated_points_do_not_shrink_the_bandwidth():
    r, theta = cloud(7)
    doubled = KernelDensity(np.tile(r, 2), np.tile(theta, 2))
    assert doubled.bandwidth == pytest.approx(KernelDensity(r, theta).bandwidth, rel=0.01)


@pytest.mark.parametrize(("n", "radius"), [(1, 1), (2, 1), (40, 1), (40, 12), (700, 3)])
@pytest.mark.parametrize("sign", [1, -1])
def test_isometric_copies_are_at_distance_zero(n, radius, sign):
    r, theta = cloud(8, n, radius)
    matrix = h2.translation(2, 1) @ h2.rotation(0.77) @ np.diag([sign, 1])
    order = np.random.default_rng(0).permutation(n)
    a, b = KernelDensity(r, theta, 0.1), KernelDensity(*h2.act(matrix, r[order], theta[order]), 0.1)
    assert a.l2_distance(b) > 1e-3
    assert a.l2_distance(b, align=True) < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_alignment_matches_a_search_from_many_starts(seed):
    a, (r, theta) = KernelDensity(*cloud(seed, 12, 2), 0.25), cloud(seed + 10, 9, 2)

    def objective(x, sign):
        matrix = h2.translation(np.hypot(x[0], x[1]), np.arctan2(x[1], x[0])) @ h2.rotation(x[2])
        return a.l2_distance(KernelDensity(*h2.act(matrix, r, sign * theta), 0.25))

    bounds = [(-3, 3), (-3, 3), (None, None)]
    best = min(
        minimize(objective, [0, 0, k], (s,), bounds=bounds).fun for k in range(6) for s in (1, -1)
    )
    assert a.l2_distance(KernelDensity(r, theta, 0.25), align=True) <= best + 1e-6


@pytest.mark.parametrize(
    "options",
    [
        {"bandwidth": 0},
        {"bandwidth": "scott"},
        {"cutoff": -1},
        {"weights": [1, -1]},
        {"weights": [1]},
    ],
)
def test_bad_input(options):
    with pytest.raises(InputError):
        KernelDensity([0, 1], [0, 0], **options)


def test_alignment_is_not_misled_by_distant_points_that_move_the_mean():
    r, theta = cloud(1, radius=1)
    plain = KernelDensity(r, theta, 0.02)
    r, theta = np.append(r, np.full(25, 12.0)), np.append(theta, np.linspace(0, 1, 25))
    moved = KernelDensity(*h2.act(h2.translation(3, 1), r, theta), 0.02)
    in_place = plain.l2_distance(KernelDensity(r, theta, 0.02))
    assert plain.l2_distance(moved, align=True) < 1.01 * in_place

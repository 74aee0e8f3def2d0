"""The orbit test: its level, its power, and the coverage of its interval."""

import joblib
import numpy as np
import pytest
from scipy import signal, stats

import erlangen as er
from erlangen.orbits.significance.hollow import Hollow
from erlangen.orbits.significance.resampling import Resampler


def noisy(seed, n_points=300, noise=0.03):
    return er.datasets.random_orbit(
        "SO(2)", (1, 3), n_points=n_points, noise=noise, rng=seed
    ).points


def resampler(block_size=1, n_resamples=199):
    return Resampler(block_size, n_resamples, {"rng": np.random.default_rng(0), "n_jobs": 1})


@pytest.mark.parametrize(
    ("group", "representation", "n_points", "noise"),
    [
        ("SO(2)", (1, 3, 5), 300, 0.05),
        ("SO(2)", (2, 4, 5, 7, 8), 600, 0.1),
        ("T^2", [[1, 1, 2], [1, 2, 1]], 600, 0.03),
        ("SU(2)", (3, 4), 1000, 0.02),
    ],
)
def test_orbits_are_significant(group, representation, n_points, noise):
    data = er.datasets.random_orbit(group, representation, n_points=n_points, noise=noise, rng=0)
    result = er.orbit_test(data.points, group, rng=0)
    assert 0 < result.pvalue <= 0.001
    assert result.pvalue == (1 + np.sum(result.null_distribution >= result.statistic)) / 10_000
    assert result.fit_pvalue is None
    assert result.residual == pytest.approx(
        np.sqrt(np.mean(result.fit.distance(data.points[result.held_out]) ** 2))
    )


@pytest.mark.parametrize("freedom", [1, 3, 1000])
def test_elliptical_clouds_are_not(freedom):
    rng = np.random.default_rng(freedom)
    points = stats.multivariate_t(shape=np.eye(4), df=freedom).rvs(300, rng) @ rng.random((4, 4))
    result = er.orbit_test(points, "SO(2)", rng=0)
    assert result.pvalue > 0.05
    assert np.isfinite(result.residual_interval).all()


def test_level_holds_for_an_orbit_forced_on_a_filled_disc():
    rng, rejected = np.random.default_rng(0), 0
    circle = np.exp(1j * er.groups.SO2.grid(64)).view(float)
    for _ in range(60):
        disc = (np.sqrt(rng.random((200, 1))) * np.exp(2j * np.pi * rng.random((200, 1)))).view(
            float
        )
        contrasts = Hollow.choose(0.7 * circle, disc[:100], [np.eye(2)]).contrasts(disc[100:])
        rejected += max(resampler().sign_test(column)[0] for column in contrasts.T) <= 0.1
    assert rejected <= 6


def test_the_space_between_holds_every_midpoint():
    rng = np.random.default_rng(0)
    hollow = Hollow(np.eye(3), rng.normal(size=(5, 3)) + 9, rng.normal(size=(7, 3)) - 9, 0.5)
    steps = 0.499 * stats.uniform_direction(3).rvs((2, 500), rng)
    a, b = rng.choice(hollow.first, 500) + steps[0], rng.choice(hollow.second, 500) + steps[1]
    assert (hollow.contrasts(a) == [1, 0]).all()
    assert (hollow.contrasts(b) == [0, 1]).all()
    assert (hollow.contrasts((a + b) / 2) == -1).all()


def test_sign_flips_give_the_binomial_test():
    contrasts = np.repeat([1.0, -1.0, 0.0], [14, 7, 30])
    expected = stats.binomtest(14, 21, alternative="greater").pvalue
    assert resampler(1, 40_000).sign_test(contrasts)[0] == pytest.approx(expected, rel=0.06)


def test_blocks_restore_the_coverage_on_a_time_series():
    series = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=(100, 2000)))

    def coverage(block_size):
        ends = np.array([resampler(block_size, 99).mean(row).interval(0.9) for row in series])
        return np.mean((ends[:, 0] < 0) & (ends[:, 1] > 0))

    assert coverage(1) < 0.5 < 0.8 < coverage(100)


def test_interval_covers_and_tolerance_holds_its_level():
    covered, rejected = 0, 0
    for seed in range(30):
        points = noisy(seed, 2200)
        # Three of the four directions of the noise are normal to the curve.
        result = er.orbit_test(points[:200], "SO(2)", 0.03 * 3**0.5, n_resamples=199, rng=seed)
        low, high = result.residual_interval
        covered += low <= np.sqrt(np.mean(result.fit.distance(points[200:]) ** 2)) <= high
        rejected += result.fit_pvalue <= 0.05
    assert covered >= 26
    assert rejected <= 3


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_tolerance_is_in_the_units_of_the_input(scale):
    points = scale * noisy(0)
    assert er.orbit_test(points, tolerance=0.04 * scale, rng=0).fit_pvalue < 0.001
    assert er.orbit_test(points, tolerance=0.06 * scale, rng=0).fit_pvalue > 0.9


def test_tolerance_without_a_fitted_orbit():
    blob = np.random.default_rng(0).normal(size=(400, 3))
    assert er.orbit_test(blob, "SO(2)", 0.1, rng=0).fit_pvalue < 0.001
    # It is no more than 0.7 from a sphere, though 1.7 from its centre.
    assert er.orbit_test(blob, "SO(3)", 0.75, rng=0).fit_pvalue > 0.05


def test_time_series_are_cut_in_time():
    angles = np.cumsum(np.random.default_rng(0).normal(0.05, 0.1, 3000))
    points = er.datasets.random_orbit("SO(2)", (1, 2), elements=angles, noise=0.03, rng=0).points
    result = er.orbit_test(points, block_size=100, rng=0)
    assert np.array_equal(np.flatnonzero(result.held_out), np.arange(1500, 3000))
    assert result.pvalue < 0.01


def test_same_result_on_a_cluster(capsys):
    distributed = pytest.importorskip("distributed")
    points = noisy(0)

    def run(**options):
        result = er.orbit_test(points, "SO(2)", 0.05, n_resamples=1200, rng=3, **options)
        return np.hstack([result.null_distribution, result.residual_interval, result.fit_pvalue])

    alone = run(n_jobs=1)
    assert capsys.readouterr() == ("", "")
    assert np.array_equal(alone, run(progress=True))
    with (
        distributed.LocalCluster(
            n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        assert np.array_equal(alone, run(n_jobs=2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": -1}, "tolerance"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"block_size": 0}, "block_size"),
        ({"block_size": 100}, "blocks of 100"),
        ({"confidence_level": 95}, "confidence_level"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"group": "E8"}, "Unknown group"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(er.InputError, match=message):
        er.orbit_test(noisy(0), **options)


@pytest.mark.parametrize("row", [3, 4, 5, 6])
def test_infinity_is_reported_by_its_row_in_either_half(row):
    points = noisy(0)
    points[row, 1] = np.inf
    with pytest.raises(er.InputError, match=f"row {row}, column 1"):
        er.orbit_test(points, rng=0)

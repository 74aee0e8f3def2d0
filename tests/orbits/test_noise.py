"""Noise models, missing values and error bars."""

import dask.array as da
import measured_cases as measured
import numpy as np
import orbit_cases as cases
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.integrate import quad

import erlangen as er
from erlangen.groups import SO2
from erlangen.orbits.inference.fourier import CIRCLE, FourierBasis
from erlangen.orbits.inference.series_mixture import SeriesMixture
from erlangen.orbits.models.noise import Counts, Gaussian
from erlangen.orbits.models.priors import Grid, Independent

ANGLES = np.random.default_rng(0).uniform(0, 2 * np.pi, 1500)


def ring(rng, noise=0.05):
    return cases.bury(measured.harmonics(ANGLES), rng, 8, noise=noise)


KINDS = {
    "isotropic": lambda rng: ring(rng, 0.15),
    "columns": lambda rng: (
        (ring(rng, 0) + rng.normal(size=(1500, 8)) * np.geomspace(0.02, 0.2, 8))
        * np.geomspace(1, 300, 8)
    ),
    "multiplicative": lambda rng: np.exp(2 * ring(rng, 0.08)),
    "counts": lambda rng: rng.poisson(measured.tuning(ANGLES, rng)),
}


@pytest.fixture(scope="module", params=KINDS)
def fitted(request):
    points = KINDS[request.param](np.random.default_rng(1))
    return request.param, er.detect(points), points


def test_the_default_names_the_true_noise_and_that_name_forces_it(fitted):
    name, fit, points = fitted
    assert fit.noise == name
    assert f"Noise: {name}" in fit.summary()
    assert er.detect(points, noise=name).noise == name


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_at_their_level(fitted, level):
    _, fit, points = fitted
    errors = cases.angle_errors(fit.transform(points), ANGLES)
    assert np.mean(errors <= fit.uncertainty(points, confidence_level=level)) == pytest.approx(
        level, abs=0.06
    )


def test_every_method_takes_missing_values(fitted):
    _, fit, points = fitted
    holes = measured.with_gaps(points, np.random.default_rng(2))
    holes[0] = np.nan
    assert (
        np.mean(cases.angle_errors(fit.transform(holes), ANGLES) <= fit.uncertainty(holes)) > 0.85
    )
    assert fit.uncertainty(holes[0]) == pytest.approx(0.9 * np.pi, abs=0.2)
    projections = fit.project(holes)
    assert_allclose(fit.distance(holes) ** 2, np.nansum((holes - projections) ** 2, axis=1))
    assert np.isfinite([projections, fit.act(1.0, holes)]).all()


def test_points_of_the_orbit_are_in_the_units_of_the_input(fitted):
    _, fit, points = fitted
    assert_allclose(
        fit.project(points).mean(axis=0),
        points.mean(axis=0),
        rtol=0.1,
        atol=0.1 * points.std(0).min(),
    )
    on_orbit = fit.inverse_transform(ANGLES[:50])
    assert_allclose(
        fit.act(0.7, on_orbit), fit.inverse_transform(ANGLES[:50] + 0.7), atol=0.01 * on_orbit.std()
    )


def test_generators_exist_only_for_a_linear_action(fitted):
    name, fit, _ = fitted
    if name in ("multiplicative", "counts"):
        with pytest.raises(er.InputError, match="not linear"):
            _ = fit.generators
    else:
        point, step = fit.inverse_transform(1.0), 1e-6
        velocity = (fit.inverse_transform(1.0 + step) - point) / step
        assert_allclose(
            fit.generators[0] @ (point - fit.center), velocity, atol=1e-4 * np.abs(velocity).max()
        )


def test_a_saved_fit_is_whole(fitted, tmp_path):
    _, fit, points = fitted
    fit.save(tmp_path / "fit.npz")
    copy = er.load(tmp_path / "fit.npz")
    assert copy.summary() == fit.summary()
    assert_array_equal(copy.uncertainty(points[:50]), fit.uncertainty(points[:50]))
    assert_array_equal(copy.explained_by_column, fit.explained_by_column)


def test_the_estimators_and_the_orbit_test_take_it(fitted):
    name, _, points = fitted
    holes = np.where(np.random.default_rng(3).random(points.shape) < 0.05, np.nan, points)
    model = er.OrbitCoordinates(noise=name).fit(holes)
    assert cases.angle_error(model.transform(holes), ANGLES) < 6
    density = er.OrbitDensity(noise=name).fit(holes)
    assert density.score(points) > density.score(np.random.default_rng(4).permuted(points, axis=0))
    assert density.sample(5, random_state=0).shape == (5, points.shape[1])
    assert er.orbit_test(holes, noise=name, n_resamples=999, rng=0).pvalue < 0.01


def test_the_count_likelihood_is_a_gamma_mixture_of_poissons():
    noise, rates, row = (
        Counts(shape=3.0),
        np.array([[0.5, 4.0, 2.0]]),
        np.array([[1.0, np.nan, 3.0]]),
    )
    truth = quad(
        lambda gain: (
            stats.gamma.pdf(gain, 3, scale=1 / 3)
            * stats.poisson.pmf([1, 3], gain * rates[0, ::2]).prod()
        ),
        0,
        50,
    )[0]
    assert_allclose(noise.log_prob(row, np.log(rates))[0] + noise.row_terms(row), np.log(truth))
    assert_allclose(noise.log_prob_at(row, np.log(rates)), noise.log_prob(row, np.log(rates))[0])


def test_the_multiplicative_likelihood_is_lognormal():
    noise, eta, row = (
        Gaussian("multiplicative", np.array([0.3, 2.0])),
        np.array([[1.0, -1.0]]),
        np.array([[2.0, 5.0]]),
    )
    truth = stats.lognorm.logpdf(row, noise.deviations, scale=np.exp(eta)).sum()
    assert_allclose(
        noise.log_prob(noise.link(row), eta)[0] + noise.row_terms(noise.link(row)), truth
    )


@pytest.mark.parametrize("name", ["isotropic", "counts"])
def test_every_step_of_em_raises_the_likelihood(name):
    rng, grid = np.random.default_rng(5), Grid(SO2, 48)
    noise = Counts() if name == "counts" else Gaussian(name)
    rough = (ANGLES + rng.normal(0, 0.7, 1500))[:, None]
    mixture = SeriesMixture.start(
        1.0 * KINDS[name](rng), rough, FourierBasis.of(CIRCLE, 4), noise, Independent(grid)
    )
    values = []
    for _ in range(6):
        mixture = mixture.expected()
        values.append(mixture.log_likelihood)
        mixture = mixture.regressed()
    assert (np.diff(values) > 0).all()


def test_idle_columns_are_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        measured.harmonics(np.arange(300) * 0.043) + rng.normal(0, 0.02, (300, 4)),
        columns=list("abcd"),
    )
    fit = er.detect(table.assign(frame=np.arange(100, 400), spare=rng.normal(0, 50, 300)))
    assert fit.representation.weights.tolist() == [[1, 2]]
    assert fit.explained_by_column[:4].min() > 0.99
    assert fit.explained_by_column[5] < 0.05


def test_missing_values_are_counted_and_may_be_masked():
    holes = measured.with_gaps(ring(np.random.default_rng(0)), np.random.default_rng(1))
    fit = er.detect(np.ma.masked_invalid(holes))
    assert fit.n_missing == np.isnan(holes).sum()
    assert f"{fit.n_missing:,}" in fit.summary()


def test_a_sparse_matrix_gives_the_answer_of_the_dense_one():
    counts = measured.single_cells(np.random.default_rng(0), 600, 200).points
    fit, other = er.detect(counts), er.detect(sparse.coo_matrix(counts))
    assert_allclose(other.transform(sparse.csc_array(counts)), fit.transform(counts), atol=1e-6)


def test_counts_with_gaps_agree_on_a_cluster_and_in_memory():
    rng = np.random.default_rng(0)
    counts = measured.with_gaps(measured.spike_counts(rng, 6000).points, rng)
    lazy, fit = da.from_array(counts, chunks=(2500, -1)), er.detect(counts)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        other = er.detect(lazy)
        radii = other.uncertainty(lazy).compute()
    assert (other.noise, other.n_missing) == ("counts", np.isnan(counts).sum())
    assert_array_equal(other.inliers, fit.inliers)
    assert_allclose(radii, fit.uncertainty(counts), atol=1e-6)


def test_a_convention_is_announced_and_counts_in_the_uncertainty():
    rng = np.random.default_rng(0)
    angles = np.r_[np.arange(0, 180, 2), np.arange(180, 360, 6)] * np.pi / 180
    images = measured.turntable(rng, angles)
    fit = er.detect(images)
    errors = cases.angle_errors(fit.transform(images), angles)
    assert "convention" in fit.summary().splitlines()[1]
    assert np.mean(errors <= fit.uncertainty(images)) > 0.8


@pytest.mark.parametrize("count", [5, 8, 12, 400])
def test_an_assumed_cycle_gives_every_row_a_phase(count):
    rng = np.random.default_rng(count)
    angles = (np.arange(count) + rng.normal(0, 0.1, count)) * 2 * np.pi / count
    noise = 0.5 if count > 100 else 0.05
    points = cases.bury(measured.harmonics(angles, (1,)), rng, 30, noise=noise)
    fit = er.detect(points, "SO(2)", assume=True)
    assert fit.verdict == "assumed" or count == 12
    assert cases.angle_error(fit.transform(points), angles) < (25 if count > 100 else 6)
    assert np.isfinite(fit.uncertainty(points)).all()
    assert fit.sample(3).shape == (3, 30)


@pytest.mark.parametrize("group", ["SO(2)", "T^2", "SO(3)", "SU(2)", "SO(5)"])
def test_any_group_can_be_assumed_and_the_reason_stays(group):
    points = np.random.default_rng(0).normal(size=(200, 6))
    fit = er.detect(points, group, assume=True)
    assert (fit.verdict, str(fit.group)) == ("assumed", group)
    assert "no structure" in fit.reason
    assert fit.distance(fit.project(points)).max() < 1e-3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": "poisson"}, "one of isotropic"),
        ({"noise": "counts"}, "negative"),
        ({"noise": "multiplicative"}, "positive"),
        ({"assume": True}, "needs the group"),
        ({"assume": True, "group": "T^5"}, "needs 10 dimensions"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(er.InputError, match=message):
        er.detect(ring(np.random.default_rng(0)), **options)

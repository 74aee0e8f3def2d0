"""The verdict on measured rings and on look-alikes, and what it says."""

import logging

import measured_cases as measured
import numpy as np
import orbit_cases as cases
import pytest
from numpy.testing import assert_allclose
from other_cases import OTHERS
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import erlangen as er
from erlangen.datasets import random_orbit
from erlangen.orbits.data.sample import Sample
from erlangen.orbits.inference.fourier import CIRCLE
from erlangen.orbits.inference.gauss_newton import Placement, refine
from erlangen.orbits.models.orbit import Orbit
from erlangen.orbits.readings import Readings
from erlangen.orbits.verdict.choice import is_overruled
from erlangen.orbits.verdict.finding import Finding
from erlangen.orbits.verdict.order import cyclic_order

CONDITIONS = measured.COLUMNS | measured.RINGS | measured.BENT | measured.LOOK_ALIKES


@pytest.mark.parametrize("name", CONDITIONS)
def test_one_sample_of_each_condition(name):
    case = CONDITIONS[name](np.random.default_rng(4))
    fit = er.detect(case.points, case.group)
    assert case.is_right(fit), fit


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        pytest.param("bumps along an interval", 100, id="an open arc must extrapolate"),
        pytest.param("autoregression", 105, id="a lone long step"),
        pytest.param("autoregression", 102, id="no bending through thick noise"),
        pytest.param("figure-eight", 101, id="a crossing smoothed into two bends"),
        pytest.param("counts of cell types", 615, id="three clusters that touch"),
        pytest.param("smooth random path", 618, id="an arc with its ends left out"),
        pytest.param("single cells", 607, id="large counts are overdispersed"),
        pytest.param("20 to 25 points", 624, id="few rows fit some relation by luck"),
        pytest.param("admixed genotypes", 2, id="many harmonics follow heavy noise"),
        pytest.param("admixed genotypes", 11, id="a ring needs a second axis"),
        pytest.param("7 to 24 clusters", 919, id="a torus through tight clusters"),
        pytest.param("7 to 24 clusters", 908, id="clusters must predict each other"),
        pytest.param("autoregression", 900, id="a filled middle"),
        pytest.param("admixed genotypes", 906, id="a series must be nearly closed"),
        pytest.param("admixed genotypes", 919, id="a long step among few rows"),
        pytest.param("clusters", 900, id="six clusters are too few"),
        pytest.param("random walk", 901, id="links must lead round"),
        pytest.param("curved sheet", 914, id="a likelier noise model has a veto"),
        pytest.param("cells tuned to gaze", 3, id="counts on a sheet"),
        pytest.param("saturating units", 3, id="a sheet that crowds to its edge"),
        pytest.param("responses to colours", 1, id="a solid that crowds to its edge"),
        pytest.param("cells tuned to pitch and loudness", 1025, id="noise widens a patch"),
        pytest.param("set angles", 1060, id="set angles take the shortest way"),
        pytest.param("set angles, tuned cells", 1006, id="set angles must go round"),
        pytest.param("place cells along a path", 54, id="a path that crosses the ring"),
        pytest.param("counts of microbes", 2002, id="a distorted sphere of four dimensions"),
        pytest.param("SO(2), 30% missing", [93, 1], id="a slight misfit is no break"),
        pytest.param("counts of microbes", 2011, id="a thick one of three"),
        pytest.param("7 to 24 clusters", [96, 5], id="a ring must visit its sites"),
        pytest.param("clusters", 1011, id="three sites"),
        pytest.param("a rectifier network of a blob", [93, 15], id="the dense rows are one point"),
        pytest.param("cells tuned to pitch and loudness", [93, 10], id="exact weights, but filled"),
        pytest.param("helix", 610, id="a patch leaves no structure unexplained"),
        pytest.param("bean", 3, id="a sharp tip is no fold"),
        pytest.param("turntable", 106, id="a misfit is no outlier"),
        pytest.param("delay-embedded pulse", 107, id="a varying cycle is spread evenly"),
    ],
)
def test_hard_cases(name, seed):
    case = (CONDITIONS | cases.NONE | OTHERS)[name](np.random.default_rng(seed))
    assert case.is_right(er.detect(case.points, case.group))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (measured.LOOK_ALIKES["bumps along an interval"], "open curve"),
        (measured.LOOK_ALIKES["two objects"], "separate pieces"),
        (measured.LOOK_ALIKES["figure-eight"], "figure-eight"),
        (measured.LOOK_ALIKES["three quarters of a turntable"], "open curve"),
    ],
)
def test_the_reason_says_what_the_cloud_looks_like(make, words):
    assert words in er.detect(make(np.random.default_rng(0)).points).reason


@pytest.mark.parametrize(("count", "noise"), [(40, 0.03), (500, 0.05)])
def test_the_score_is_what_fresh_rows_gain(count, noise):
    sample = random_orbit("SO(2)", (1, 2), n_points=count + 2000, noise=noise, rng=0)
    seen, fresh = sample.points[:count], sample.points[count:]
    fit = er.detect(seen)
    orbit = fit.inverse_transform(np.linspace(0, 2 * np.pi, 1000, endpoint=False))
    around = multivariate_normal(np.zeros(4), fit.noise_model.deviations**2)
    gains = logsumexp(around.logpdf(fresh[:, None] - orbit), axis=1) - np.log(1000)
    gains -= multivariate_normal(seen.mean(axis=0), np.cov(seen.T)).logpdf(fresh)
    assert fit.score == pytest.approx(gains.mean(), abs=3 * fit.score_error)
    assert fit.score_error == pytest.approx(gains.std() / np.sqrt(count), rel=0.5)


def test_the_score_of_an_invariant_cloud_is_on_the_same_scale():
    rng = np.random.default_rng(0)
    radii, angles = rng.choice([0.6, 1.0], 2000), rng.uniform(0, 2 * np.pi, 2000)
    points = radii[:, None] * measured.harmonics(angles, (1,)) + rng.normal(0, 0.02, (2000, 2))
    entropy = np.log(4 * np.pi * np.sqrt(0.6) * 0.02 * np.sqrt(2 * np.pi * np.e))
    fit = er.detect(points)
    assert fit.verdict == "invariant"
    assert fit.score == pytest.approx(np.log(2 * np.pi * np.e * 0.34) - entropy, abs=0.2)


def test_a_named_group_leaves_the_whole_symmetry_of_an_invariant_cloud():
    rng = np.random.default_rng(0)
    shells = rng.choice([0.5, 1.0], (3000, 1)) * cases.sphere(2)(rng, 3000)
    fit = er.detect(cases.bury(shells, rng), "SO(2)")
    assert (fit.verdict, str(fit.group), fit.symmetry.factors) == ("invariant", "SO(2)", ("A1",))


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_band_gets_weights_that_keep_it(noise):
    rng = np.random.default_rng(0)
    t, s = rng.uniform([0, -0.5], [2 * np.pi, 0.5], (2000, 2)).T
    band = np.c_[np.cos(2 * t), np.sin(2 * t), s * np.cos(3 * t), s * np.sin(3 * t)]
    fit = er.detect(band + rng.normal(0, noise, band.shape))
    assert (fit.verdict, fit.representation.weights.tolist()) == ("invariant", [[2, 3]])


def test_residues_are_an_orbit_of_a_cyclic_group():
    rng = np.random.default_rng(0)
    residues = np.arange(59) * 2 * np.pi / 59
    fit = er.detect(cases.bury(measured.harmonics(residues, (3, 15, 17)), rng, 40, noise=0.003))
    assert fit.order == 59
    assert "Z/59" in fit.summary()


@pytest.mark.parametrize("seed", range(5))
def test_only_evenly_spaced_angles_have_an_order(seed):
    rng = np.random.default_rng(seed)
    order, origin = rng.integers(8, 40), rng.uniform(0, 1)
    sites = np.repeat(np.arange(order), 30) * 2 * np.pi / order + origin
    for jitter in (0, 0.05, 0.2):
        angles = sites + rng.normal(0, jitter * 2 * np.pi / order, len(sites))
        assert cyclic_order(angles % (2 * np.pi)) == order
    assert cyclic_order(np.repeat(rng.uniform(0, 2 * np.pi, order), 30)) is None
    assert cyclic_order(rng.vonmises(0, 1, 500) % (2 * np.pi)) is None


def test_a_bent_orbit_is_moved_along_itself():
    case = measured.BENT["torus knot"](np.random.default_rng(0))
    fit = er.detect(case.points)
    assert fit.distance(fit.act(1.0, fit.sample(100, rng=0))).max() < 1e-6
    assert_allclose(fit.act(0.0, case.points), case.points, atol=1e-9)
    with pytest.raises(er.InputError, match="not linear"):
        _ = fit.generators


@pytest.mark.parametrize("n_places", [1, 2])
def test_rows_may_dwell_in_a_direction_or_on_an_axis(n_places):
    rng = np.random.default_rng(0)
    dwelling = rng.normal(0, 0.2, 500) + np.pi * rng.integers(n_places, size=500)
    angles = np.r_[dwelling, rng.uniform(0, 2 * np.pi, 500)]
    ring = cases.bury(measured.harmonics(angles, (1,)), rng, noise=0.2)
    assert er.detect(ring).verdict == "orbit"


@pytest.mark.parametrize(("kappa", "count", "seed"), [(4, 600, 9), (2, 150, 18)])
def test_a_crowded_arc_gets_no_weights_of_its_own(kappa, count, seed):
    rng = np.random.default_rng([seed, 5])
    case = cases.ring(rng, shape=([5, 6], 10), kappa=kappa, noise=0.01, n_points=count)
    fit = er.detect(case.points, "SO(2)")
    assert case.is_right(fit) or fit.verdict == "none"


@pytest.mark.parametrize("seed", range(8))
def test_few_points_of_a_curve_are_not_the_torus_around_it(seed):
    rng = np.random.default_rng(seed)
    sample = random_orbit("SO(2)", (5, 7), n_points=100, rng=rng)
    fit = er.detect(cases.bury(sample.clean, rng, 6, stretch=3, outliers=0.05))
    assert fit.group in (None, er.groups.SO2)


@pytest.mark.parametrize(
    ("group", "shape", "count", "seed", "burial"),
    [
        pytest.param("SO(2)", (7, 9), 1000, 1, {"noise": 0.04}, id="many points of a curve"),
        pytest.param("SO(2)", (5, 7, 9), 100, 0, {"noise": 0.06}, id="the curve scores more"),
        pytest.param("T^2", np.eye(2), 1000, 5, {"noise": 0.03}, id="a plane of noise"),
        pytest.param("SO(3)", (7,), 1000, 40, {"noise": 0, "stretch": 3}, id="within a sphere"),
    ],
)
def test_the_orbit_is_the_least_that_holds_the_points(group, shape, count, seed, burial):
    rng = np.random.default_rng(seed)
    sample = random_orbit(group, shape, n_points=count, rng=rng)
    points = cases.bury(sample.clean, rng, len(sample.base) + 2, outliers=0.05, **burial)
    assert er.detect(points).representation.is_orbit_equivalent(sample.representation)


def test_an_orbit_must_hold_most_rows_if_the_rest_have_structure():
    rng = np.random.default_rng(12)
    ring = measured.harmonics(rng.uniform(0, 7, 650))
    cluster = rng.normal(0, 0.02, (350, 4)) + rng.normal(0, 1, 4)
    fit = er.detect(np.r_[ring, cluster] + rng.normal(0, 0.01, (1000, 4)))
    assert fit.verdict == "none"
    assert "detect_all" in fit.reason


def test_turns_of_one_motion_may_spread_into_a_band():
    rng, phases = np.random.default_rng(4), np.linspace(0, 20 * np.pi, 900)
    sway = rng.uniform(0.3, 0.6) * np.sin(phases * rng.uniform(0.1, 0.4))
    motion = np.c_[measured.harmonics(phases), sway[:, None] * measured.harmonics(phases, (1,))]
    assert er.detect(motion + 0.05 * measured.drifting(rng, 900, 20, 6)).verdict == "orbit"


def test_a_curve_may_wind_through_its_own_middle():
    rng, weights = np.random.default_rng(1), np.arange(1, 31)
    angles = rng.uniform(0, 2 * np.pi, 400)
    sizes = np.r_[rng.uniform(0.2, 0.5), 1 / (1 + (weights[1:] / 8) ** 2)]
    curve = measured.harmonics(angles, weights) * np.tile(sizes, 2)
    points = cases.bury(curve, rng, 100, noise=rng.choice([0.003, 0.01]))
    assert er.detect(points).verdict == "orbit"


def test_so_may_evenly_spaced_views_of_fine_detail():
    rng, weights = np.random.default_rng(74), np.arange(1, 36)
    first, floor, reach = rng.uniform([0.2, 0.1, 2], [0.6, 0.2, 6])
    sizes = np.r_[first, floor + 1 / (1 + (weights[1:] / reach) ** 2)]
    views = measured.harmonics(np.arange(72) * np.pi / 36, weights) * np.tile(sizes, 2)
    assert er.detect(views @ rng.normal(size=(70, 200))).verdict == "orbit"


def test_ratings_are_not_counts():
    rng = np.random.default_rng(0)
    leanings = rng.standard_normal((400, 2)) @ rng.normal(0, 2, (2, 25))
    ratings = np.clip(np.round(rng.normal(2.8 + leanings, 0.3)), 1, 5)
    assert ratings.mean() < 3
    assert not Readings(Sample.of(ratings, 0)).are_counts


def test_weights_with_a_common_factor_give_no_coordinate():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 500)
    doubled = Orbit(er.groups.SO2.representation([2]), np.eye(2)[0], np.eye(2), np.zeros(2))
    placement = Placement.nearest(doubled, measured.harmonics(angles, (1,)))
    assert Finding(placement, rule="smooth")._coordinate() == "folded"


def test_rows_with_few_counts_do_not_fill_a_ring():
    rng = np.random.default_rng(0)
    rates = measured.tuning(rng.uniform(0, 2 * np.pi, 1500), rng, 12, 8)
    assert er.detect(rng.poisson(rates * rng.gamma(2, 0.5, (1500, 1)))).verdict == "orbit"


@pytest.mark.parametrize("orthogonal", [False, True])
def test_refining_keeps_the_slack(orthogonal):
    points = measured.harmonics(np.arange(100) * np.pi / 50, (1,))
    points[:5] *= 1.1
    start = Placement.nearest(CIRCLE.orbit, points, slack=0.3)
    assert refine(start, orthogonal=orthogonal).inliers.all()


def test_a_torus_is_overruled_by_a_curve_within_it():
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    curve = random_orbit("SO(2)", (5, 7), elements=angles, noise=1e-4, rng=0)
    torus = er.groups.Torus(2).representation(np.eye(2))
    loose, close = (
        Finding(Placement.nearest(Orbit(each, curve.base, curve.frame, np.zeros(4)), curve.points))
        for each in (torus, curve.representation)
    )
    assert is_overruled(loose, [close])
    assert not is_overruled(close, [loose])


@pytest.mark.parametrize(("lead", "overruled"), [(0.05, True), (-0.05, False)])
def test_a_sphere_must_predict_better_than_a_ring_on_it(lead, overruled):
    ring, sphere = (
        Finding(
            Placement.nearest(Orbit(x.representation, x.base, x.frame, np.zeros(3)), x.points),
            proposal="quadrics",
        )
        for x in (random_orbit(g, n_features=3, noise=0.1, rng=0) for g in ("SO(2)", "SO(3)"))
    )
    vars(ring)["score"] = sphere.score._replace(value=sphere.score.value + lead)
    assert is_overruled(sphere, [ring]) == overruled


def test_a_torus_that_winds_past_a_patch_is_overruled_by_it():
    angles = np.random.default_rng(0).uniform(0, 3, (1000, 2))
    patch = random_orbit("T^2", [[1, 0, 1], [0, 1, 1]], elements=angles, noise=1e-3, rng=0)
    winding = er.groups.Torus(2).representation([[1, 1, 1], [0, 17, -18]])
    loose, close = (
        Finding(Placement.nearest(orbit, patch.points), proposal="quadrics")
        for each in (winding, patch.representation)
        for orbit in [Orbit(each, patch.base, patch.frame, np.zeros(6))]
    )
    assert close.objection == "patch"
    assert is_overruled(loose, [close])


def test_the_period_of_a_texture_is_not_given_for_the_shift():
    case = cases.IMAGES["photograph shifted both ways"](np.random.default_rng(608))
    fit = er.detect(case.points, "T^2")
    assert case.is_right(fit) or "layers" in fit.reason


@pytest.mark.parametrize("seed", [0, 1])
def test_two_similar_objects_are_not_one_ring(seed):
    angles = np.arange(120) * np.pi / 60
    body = measured.turntable(np.random.default_rng(seed), 2 * angles)
    marks = [measured.turntable(np.random.default_rng(own), angles) for own in (9, 10)]
    assert er.detect(np.concatenate([body + 0.7 * mark for mark in marks])).verdict == "none"


def test_the_search_tells_its_story(caplog):
    with caplog.at_level(logging.DEBUG, logger="erlangen"):
        fit = er.detect(random_orbit("SO(2)", (1, 3), noise=0.02, rng=0).points)
    assert (fit.proposal, fit.converged) == ("quadrics", True)
    assert "From quadrics: SO(2) (1, 3)" in caplog.text


@pytest.mark.parametrize(("weights", "n", "noise"), [((1,), 300, 0.21), ((1, 2), 100, 0.11)])
def test_a_ring_stands_out_from_the_noise_of_many_columns(weights, n, noise):
    sample = random_orbit("SO(2)", weights, n_features=n, noise=noise, rng=0)
    fit = er.detect(sample.points)
    assert (fit.verdict, fit.representation) == ("orbit", sample.representation)


def test_a_noisy_half_circle_is_an_open_curve():
    case = measured.LOOK_ALIKES["bumps along an interval"](np.random.default_rng([77, 2]))
    assert er.detect(case.points).verdict == "none"


def test_an_exact_orbit_is_preferred_to_a_larger_action():
    rng = np.random.default_rng(2)
    points = cases.bury(random_orbit("SU(2)", (3, 4), rng=rng).clean, rng, stretch=2)
    assert er.detect(points).verdict == "orbit"


def test_sheets_closer_than_the_noise_are_not_searched(monkeypatch):
    monkeypatch.delattr(er.groups.CompactGroup, "compose")
    case = cases.SPACES["G(2,4)"](np.random.default_rng([80, 0]))
    assert case.is_right(er.detect(case.points))

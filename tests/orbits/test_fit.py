"""The methods of a fit, for every kind of group and verdict."""

import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import orbit_cases as cases
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm
from scipy.spatial.distance import cdist

import erlangen as er
from erlangen.datasets import random_orbit

SAVED = Path(__file__).parent / "saved"
SHAPES = [
    ("SO(2)", (2, 3, 7)),
    ("T^2", [[1, 0, 2], [0, 1, 1]]),
    ("SO(3)", (3,)),
    ("SO(3)", (5,)),
    ("SU(2)", (3, 4)),
    ("SO(2) x SO(3)", None),
]


@pytest.fixture(scope="module", params=SHAPES, ids=str)
def fitted(request):
    rng = np.random.default_rng(0)
    points = cases.bury(random_orbit(*request.param, rng=rng).clean, rng, stretch=2)
    return er.detect(points), points


@pytest.fixture(scope="module")
def band():
    points = cases.INVARIANT["Moebius band"](np.random.default_rng(0)).points
    return er.detect(points, "SO(2)"), points


def test_a_symmetric_orbit_keeps_its_choice_among_the_names_of_a_point():
    sample = er.datasets.random_orbit("SO(3)", (5,), noise=0.01, rng=0)
    fit = er.detect(sample.points)
    nodes = fit.model.orbit.grid[0][:50]
    assert_allclose(fit.transform(fit.inverse_transform(nodes)), nodes, atol=1e-6)


def test_format_2_opens_whole():
    fit = er.load(SAVED / "format2_counts_in_time.npz")
    assert (fit.verdict, fit.noise, fit.rule, fit.n_points) == ("orbit", "counts", "time", 1500)
    assert fit.motion.variance == pytest.approx(0.2**2, rel=0.35)
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
    rates = 0.1 + 3 * np.exp(2 * (np.cos(angles - angles.T) - 1))
    turns = np.angle(np.exp(1j * np.diff(fit.transform(np.round(20 * rates)), axis=0)))
    assert np.abs(turns) == pytest.approx(np.pi / 6, abs=0.2)


def test_coordinates_projection_and_distance_agree(fitted):
    fit, points = fitted
    feet = fit.project(points)
    assert_allclose(fit.inverse_transform(fit.transform(points)), feet, atol=1e-10)
    assert_allclose(fit.distance(points), np.linalg.norm(points - feet, axis=1), atol=1e-10)
    assert fit.distance(feet).max() < 1e-8
    assert_allclose(np.sqrt(np.mean(fit.distance(points[fit.inliers]) ** 2)), fit.residual, 0.01)


def test_far_points_find_the_nearest_point_of_the_whole_orbit(fitted):
    fit, points = fitted
    far = points[:200] + 0.5 * np.random.default_rng(1).standard_normal(points[:200].shape)
    assert (fit.distance(far) <= cdist(far, fit.sample(20_000, rng=0)).min(axis=1) + 2e-3).all()


def test_rows_are_transformed_one_by_one(fitted):
    fit, points = fitted
    coordinates = fit.transform(points)
    assert_allclose(fit.transform(points[7]), coordinates[7], atol=1e-9)
    assert_allclose(fit.transform(points[100:110].tolist()), coordinates[100:110], atol=1e-9)
    assert fit.transform(points[:0]).shape == (0, coordinates.shape[1])
    if fit.group.abelian:
        assert ((coordinates >= 0) & (coordinates < 2 * np.pi)).all()


def test_act_is_the_exponential_of_the_generators(fitted):
    fit, points = fitted
    vector = np.random.default_rng(0).standard_normal(fit.group.dim)
    matrix = expm(np.tensordot(vector, fit.generators, 1))
    moved = fit.act(fit.group.exp(vector), points)
    assert_allclose(moved, fit.center + (points - fit.center) @ matrix.T, atol=1e-9)
    on_orbit = fit.act(fit.group.sample(50, rng=0), fit.sample(50, rng=1))
    assert fit.distance(on_orbit).max() < 1e-8


def test_samples_have_the_centre_as_their_mean(fitted):
    fit, _ = fitted
    assert_allclose(fit.sample(20_000, rng=0).mean(axis=0), fit.center, atol=0.03)
    assert_array_equal(fit.sample(5, rng=3), fit.sample(5, rng=3))


def test_runners_up_are_ranked_and_lose(fitted):
    fit, _ = fitted
    scores = [candidate.score for candidate in fit.candidates]
    assert scores
    assert scores == sorted(scores, reverse=True)
    assert scores[0] < fit.score


def test_a_fit_survives_saving_and_pickling(fitted, tmp_path):
    fit, points = fitted
    fit.save(tmp_path / "fit")
    for copy in (er.load(tmp_path / "fit"), pickle.loads(pickle.dumps(fit))):
        assert (copy.representation, copy.summary()) == (fit.representation, fit.summary())
        assert_array_equal(copy.transform(points[:50]), fit.transform(points[:50]))
        assert_array_equal(copy.inliers, fit.inliers)
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.residual = 0


def test_an_invariant_cloud_is_kept_by_its_action(band, tmp_path):
    fit, points = band
    fit.save(tmp_path / "band.npz")
    fit = er.load(tmp_path / "band.npz")
    moved = fit.act(1.0, points[:300])
    assert np.median(cdist(moved, points).min(axis=1)) < 0.06
    turns = np.exp(1j * (fit.transform(moved) - fit.transform(points[:300])))
    assert np.median(np.abs(turns - np.exp(1j))) < 1e-6
    for method in (fit.project, fit.distance, fit.sample, fit.inverse_transform):
        with pytest.raises(er.InputError, match="single orbit"):
            method(1)


def test_no_orbit_says_why(tmp_path):
    points = np.random.default_rng(0).standard_normal((300, 4))
    er.detect(points).save(tmp_path / "none.npz")
    fit = er.load(tmp_path / "none.npz")
    assert (fit.verdict, fit.group, fit.symmetry.dim) == ("none", None, 0)
    assert "no structure" in fit.summary()
    with pytest.raises(er.InputError, match="'none'"):
        fit.transform(points)


def test_named_columns_may_come_in_any_order():
    frame = pd.DataFrame(random_orbit("SO(2)", (1, 2), rng=0).points, columns=list("abcd"))
    fit = er.detect(frame)
    assert_array_equal(fit.transform(frame[list("dbac")]), fit.transform(frame))


def test_bad_arguments_name_their_cause(fitted):
    fit, points = fitted
    with pytest.raises(er.InputError, match="coordinates"):
        fit.transform(points[:, 1:])
    with pytest.raises(er.InputError, match="infinite"):
        fit.distance(points * np.inf)
    with pytest.raises(er.InputError, match="NaN"):
        fit.inverse_transform(fit.group.identity * np.nan)
    with pytest.raises(er.InputError, match="as many"):
        fit.act(fit.group.sample(3), points)


def test_dense_generators_for_a_million_pixels_are_refused(fitted):
    fit, _ = fitted
    span = dataclasses.replace(fit.span, center=np.zeros(10**6))
    with pytest.raises(er.InputError, match="act"):
        _ = dataclasses.replace(fit, span=span).generators


@pytest.mark.parametrize(("name", "dim"), [("SO(2)", 1), ("SO(3)", 2), ("SO(5)", 4)])
def test_files_of_format_1_open(name, dim):
    """Each holds the unit sphere of its dimension about the point (1, 2, ...)."""
    fit = er.load(SAVED / f"format1_sphere{dim}.npz")
    offsets = np.random.default_rng(0).standard_normal((20, dim + 1))
    expected = np.abs(np.linalg.norm(offsets, axis=1) - 1)
    assert str(fit.group) == name
    assert_allclose(fit.distance(offsets + np.arange(1, dim + 2)), expected, atol=1e-6)


def test_files_that_cannot_be_opened_say_why(tmp_path):
    whole = (SAVED / "format1_sphere1.npz").read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text").write_text("x,y\n1,2\n")
    np.savez(tmp_path / "foreign.npz", points=np.eye(3))
    np.savez(tmp_path / "pickled.npz", record=np.array([{}]))
    np.savez(tmp_path / "newer.npz", record=json.dumps({"format": "erlangen-fit", "version": 3}))
    for name, message in [
        ("cut", "truncated"),
        ("text", "not a saved fit"),
        ("foreign.npz", "not a fit"),
        ("pickled.npz", "not a saved fit"),
        ("newer.npz", "Upgrade"),
        ("missing", "Cannot read"),
    ]:
        with pytest.raises(er.InputError, match=message):
            er.load(tmp_path / name)


def test_a_renamed_column_is_refused_by_every_fit():
    frame = pd.DataFrame(random_orbit("SO(2)", (1, 2), rng=0).points, columns=list("abcd"))
    tested, estimated = er.orbit_test(frame, n_resamples=9), er.OrbitCoordinates().fit(frame)
    for fit in (er.detect(frame), tested.fit, estimated.fit_):
        assert_array_equal(fit.transform(frame[list("dbac")]), fit.transform(frame.to_numpy()))
        with pytest.raises(er.InputError, match=r"lack \['a'\] and add \['x'\]"):
            fit.transform(frame.rename(columns={"a": "x"}))


def test_one_image_is_a_point_but_two_short_rows_are_not():
    points = random_orbit("SO(2)", (1, 2), rng=0).points
    assert er.detect(points.reshape(-1, 2, 2)).transform(np.ones((2, 2))).shape == (1,)
    with pytest.raises(er.InputError, match="4 coordinates; got 2"):
        er.detect(points).transform(np.ones((2, 2)))


@pytest.mark.parametrize("name", ["sphere1", "sphere2", "sphere4"])
def test_files_of_format_1_have_every_later_method(name, tmp_path):
    er.load(SAVED / f"format1_{name}.npz").save(tmp_path / "again.npz")
    fit = er.load(tmp_path / "again.npz")
    assert (fit.noise, fit.order) == ("isotropic", None)
    assert fit.explained_by_column.min() > 0.99
    assert fit.uncertainty(fit.sample(5, rng=0)).max() < 0.01

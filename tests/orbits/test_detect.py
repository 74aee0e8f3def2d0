"""What `detect` finds, on seeded samples of the robustness benchmark and on exact cases."""

import numpy as np
import orbit_cases as cases
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles

import erlangen as er
from erlangen.datasets import broucke, random_orbit, random_weights

CONDITIONS = (
    cases.CLEAN
    | cases.RAW
    | cases.UNNAMED
    | cases.SPACES
    | cases.INVARIANT
    | cases.NONE
    | cases.IMAGES
)


@pytest.mark.parametrize("name", CONDITIONS)
def test_one_sample_of_each_condition(name):
    case = CONDITIONS[name](np.random.default_rng(0))
    fit = er.detect(case.points, case.group)
    assert case.is_right(fit), fit


@pytest.mark.parametrize(
    ("group", "shape"),
    [
        ("SO(2)", (1, 97)),
        ("SO(2)", random_weights(1, 12, 32, rng=0)),
        ("T^2", random_weights(2, 6, 3, rng=0)),
        ("T^3", random_weights(3, 5, 2, rng=0)),
        *(("SU(2)", dims) for dims in [(8,), (3, 4), (3, 8), (5, 5), (7,), (3, 5, 7)]),
    ],
    ids=str,
)
def test_clean_generators_are_exact(group, shape):
    sample = random_orbit(group, shape, n_points=2000, n_features=25, rng=2)
    fit = er.detect(sample.points, group)
    assert fit.representation.is_orbit_equivalent(sample.representation)
    spans = [g.reshape(len(g), -1).T for g in (fit.generators, sample.generators)]
    assert subspace_angles(*spans).max() < 1e-8
    assert fit.inliers.all()


@pytest.mark.parametrize(
    ("name", "weights"),
    [("A3", [1, 5]), ("A11", [3, 4]), ("R1", [1, 2]), ("R2", [1, 3]), ("R8", [2, 5])],
)
@pytest.mark.parametrize("group", ["SO(2)", None])
def test_three_body_orbits(name, weights, group):
    points = np.random.default_rng(0).permutation(broucke(name))
    assert er.detect(points, group).representation.weights.tolist() == [weights]


@pytest.mark.parametrize(
    ("group", "shape", "noise"),
    [
        ("SO(2)", (2, 4, 5, 7, 8), 0.1),
        ("T^2", [[1, 0, 1], [0, 1, 1]], 0.08),
        ("SO(3)", (3, 5), 0.06),
    ],
)
def test_the_error_is_near_the_statistical_limit(group, shape, noise):
    sample = random_orbit(group, shape, n_points=10_000, noise=noise, rng=0)
    fit = er.detect(sample.points, group)
    count, n = sample.points.shape
    error = np.sqrt(np.mean(fit.distance(sample.clean[:1000]) ** 2))
    assert error < 1.5 * noise * np.sqrt(n * (n + 1) / count)
    assert_allclose(fit.residual, noise * np.sqrt(n - fit.group.dim), rtol=0.05)


@pytest.mark.parametrize(("ratio", "group"), [(3 / 2, "SO(2)"), (np.sqrt(2), "T^2")])
def test_oscillators(ratio, group):
    # At even steps, the points of a torus can fall on one long closed curve by coincidence.
    phases = np.random.default_rng(0).uniform(0, 600, (3000, 1)) * [1, ratio]
    points = np.c_[np.cos(phases), -np.sin(phases) * [1, ratio]]
    fit = er.detect(cases.bury(points, np.random.default_rng(0)))
    assert (fit.verdict, str(fit.group)) == ("orbit", group)


@pytest.mark.parametrize(
    ("shape", "factors"), [((3, 4), ("A1", "U1")), ((3, 3), ("A1", "U1")), ((3, 5), ("A1",))]
)
def test_the_whole_symmetry_of_an_su2_orbit(shape, factors):
    points = random_orbit("SU(2)", shape, n_points=1500, n_features=11, noise=0.01, rng=0).points
    assert er.detect(points).symmetry.factors == factors


def test_outliers_are_reported_row_by_row():
    rng = np.random.default_rng(0)
    points = random_orbit("SO(2)", (1, 2, 5), n_points=500, noise=0.01, rng=rng).points
    lost = rng.random(500) < 0.2
    points[lost] = rng.uniform(-1, 1, (lost.sum(), 6))
    points[np.flatnonzero(lost)[0]] = 1e12
    repeats = rng.integers(500, size=1500)
    assert_array_equal(er.detect(points[repeats]).inliers, ~lost[repeats])


@pytest.mark.parametrize(("share", "verdict"), [(0.3, "none"), (0.6, "orbit"), (0.85, "orbit")])
def test_an_arc_is_an_orbit_if_it_covers_half(share, verdict):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi * share, 800)
    fit = er.detect(random_orbit("SO(2)", (1, 3), elements=angles, noise=0.005, rng=0).points)
    assert fit.verdict == verdict
    assert fit.coverage == pytest.approx(share if verdict == "orbit" else 0, abs=0.03)


def test_a_noisy_ring_of_tuning_curves_is_decoded():
    rng = np.random.default_rng(0)
    angles = rng.vonmises(0, 0.5, 3000)
    preferred, gains = rng.uniform(0, 2 * np.pi, 30), rng.uniform(5, 20, 30)
    counts = rng.poisson(gains * np.exp(3 * np.cos(angles[:, None] - preferred) - 3) + 0.2)
    fit = er.detect(np.sqrt(counts))
    assert (fit.verdict, str(fit.group)) == ("orbit", "SO(2)")
    assert cases.angle_error(fit.transform(np.sqrt(counts)), angles) < 10


def test_the_wrong_group_is_not_forced_on_a_cloud():
    curve = random_orbit("SO(2)", (2, 3), noise=0.01, rng=0).points
    assert er.detect(curve, "SU(2)").verdict == "none"
    assert er.detect(curve, "T^2").verdict == "none"
    assert str(er.detect(curve, ["T^2", "SO(3)", "SO(2)"]).group) == "SO(2)"


@pytest.mark.parametrize("name", ["SO(5)", "SO(2) x SO(3)", "SU(3)"])
def test_groups_past_the_talks_can_be_named(name):
    sample = random_orbit(name, n_points=1500, noise=0.01, rng=0)
    fit = er.detect(sample.points, name)
    assert (fit.verdict, str(fit.group)) == ("orbit", name)
    assert fit.distance(sample.clean[:200]).max() < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_order_scale_and_shift_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    points = random_orbit("T^2", random_weights(2, 3, 2, rng=rng), noise=0.02, rng=rng).points
    fit = er.detect(points)
    rows, columns = rng.permutation(len(points)), rng.permutation(6)
    assert_allclose(er.detect(points[rows]).transform(points), fit.transform(points), atol=1e-8)
    scale = 10.0 ** rng.choice([-200, -9, 9, 200])
    moved = (points[:, columns] + 1e6) * scale
    other = er.detect(moved)
    assert other.representation.is_orbit_equivalent(fit.representation)
    assert_allclose(other.distance(moved) / scale, fit.distance(points), atol=1e-3)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        pd.DataFrame,
        np.asfortranarray,
        lambda points: points.astype(np.float32),
        lambda points: points.astype(np.longdouble),
        lambda points: (120 * points + 128).astype(np.uint8),
        lambda points: points[:, :, None],
    ],
)
def test_kinds_of_input(convert):
    points = random_orbit("SO(2)", (1, 4), n_points=300, n_features=5, rng=0).points
    given = convert(points)
    before = np.array(given)
    fit = er.detect(given, "so2")
    assert fit.representation.weights.tolist() == [[1, 4]]
    assert fit.transform(given).shape == (300, 1)
    assert_array_equal(given, before)


def _with(value, count=50):
    points = np.random.default_rng(0).random((count, 3))
    points[count - 7, 1] = value
    return points


@pytest.mark.parametrize(
    ("points", "group", "message"),
    [
        (_with(np.inf), None, "infinite value at row 43, column 1"),
        (_with(np.inf, 50_000), "SO(2)", "infinite value at row 49993"),
        (np.eye(3), None, "Too few points"),
        (np.ones((50, 3)), None, "constant"),
        (np.arange(50.0), None, "shape"),
        (np.arange(50.0)[:, None], None, "coordinates"),
        (_with(0) * 1j, None, "real"),
        ([["a", 1]] * 50, None, "numbers"),
        ([[1, 2], [3]], None, "equal length"),
        (_with(0) * [1, np.nan, 1], None, "Column 1 .* all NaN"),
        (_with(0), "SO(two)", "Unknown group"),
        (_with(0), [], "empty"),
    ],
)
def test_bad_input_names_its_cause(points, group, message):
    with pytest.raises(er.InputError, match=message):
        er.detect(points, group)


@pytest.mark.parametrize("seed", range(24))
def test_tiny_and_degenerate_clouds_get_an_answer(seed):
    rng = np.random.default_rng(seed)
    count, n = rng.choice([10, 12, 20, 40]), rng.choice([2, 3, 6, 30])
    points = rng.standard_normal((count, rng.choice([1, 2, n])))
    points = points @ rng.standard_normal((points.shape[1], n))
    points = [points, np.sign(points), points[rng.integers(3, size=count)]][seed % 3]
    fit = er.detect(points)
    assert fit.verdict == "none"
    assert np.isfinite([fit.residual, *(candidate.score for candidate in fit.candidates)]).all()


@pytest.mark.parametrize("n", [4, 5, 6])
def test_the_corners_of_a_cube_are_not_a_sphere(n):
    assert er.detect(np.random.default_rng(0).integers(2, size=(2000, n))).verdict == "none"


@pytest.mark.parametrize("row", [0, 77])
def test_a_fill_value_is_one_outlier(row):
    points = random_orbit("SO(2)", (1, 2), n_points=300, noise=0.01, rng=0).points
    points[row] = 9.97e36
    assert_array_equal(np.flatnonzero(~er.detect(points).inliers), [row])

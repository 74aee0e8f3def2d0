"""Hausdorff and Wasserstein distances against closed forms and independent solvers."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import erlangen as er
from erlangen.orbits.liedetect import transport


def ring(angles, radius=1.0):
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.fixture(scope="module")
def circle():
    return er.detect(ring(np.linspace(0, 2 * np.pi, 100, endpoint=False)), "SO(2)")


@pytest.fixture
def blockwise(monkeypatch):
    """Send small clouds down the path of large ones."""
    monkeypatch.setattr(transport, "MAX_EXACT_PAIRS", 0)


@pytest.mark.parametrize("n", [1, 3, 70])
@pytest.mark.parametrize("scale", [1e-170, 1.0, 1e170])
def test_hausdorff_between_clouds(n, scale):
    rng = np.random.default_rng(n)
    a, b = rng.normal(size=(90, n)), rng.normal(size=(140, n)) + 0.3
    table = cdist(a, b)
    there, back = table.min(axis=1).max(), table.min(axis=0).max()
    assert er.hausdorff(scale * a, scale * b) / scale == pytest.approx(there)
    assert er.hausdorff(scale * a, scale * b, symmetric=True) / scale == pytest.approx(
        max(there, back)
    )
    assert er.hausdorff(scale * a[:40], scale * a) == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.standard_t(3, size=(2, 12_000, 3)) * [1, 5, 0],
        lambda rng: rng.random((2, 70_000, 2)),
        lambda rng: rng.integers(16, size=(2, 70_000, 4)),
        lambda rng: rng.normal(size=(2, 1500, 25)).astype(np.float32),
        lambda rng: (ring(rng.uniform(0, 7, 5000)), ring(rng.uniform(0, 7, 5000), 1.1)),
        lambda rng: (rng.random((5000, 3)), np.ones((700, 3))),
    ],
)
def test_hausdorff_between_large_clouds(draw):
    a, b = draw(np.random.default_rng(0))
    assert er.hausdorff(a, b) == pytest.approx(KDTree(b).query(a)[0].max())


def test_a_fit_stands_for_its_whole_orbit(circle):
    angles = np.sort(np.random.default_rng(0).uniform(0, 2 * np.pi, 300))
    widest = np.diff(angles, append=angles[0] + 2 * np.pi).max()
    assert er.hausdorff(ring(angles), circle) < 1e-9
    assert er.hausdorff(ring(angles, 1.25), circle) == pytest.approx(0.25)
    assert er.hausdorff(circle, ring(angles)) == pytest.approx(2 * np.sin(widest / 4), rel=1e-4)


def test_hausdorff_between_two_orbits(circle):
    ellipse = er.detect(ring(np.linspace(0, 6.2, 100)) * [3, 1], "SO(2)")
    assert er.hausdorff(ellipse, circle) == pytest.approx(2)


def test_farthest_point_of_a_sphere_from_an_octahedron():
    points = np.random.default_rng(0).normal(size=(400, 3))
    sphere = er.detect(points / np.linalg.norm(points, axis=1, keepdims=True), "SO(3)")
    expected = np.sqrt(2 - 2 / np.sqrt(3))
    assert er.hausdorff(sphere, np.vstack([np.eye(3), -np.eye(3)])) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_wasserstein_solves_the_assignment_problem(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(60, 4)), rng.random((40, 4)) + 5
    costs = cdist(np.repeat(a, 2, axis=0), np.repeat(b, 3, axis=0), "sqeuclidean")
    expected = np.sqrt(costs[linear_sum_assignment(costs)].mean())
    assert er.wasserstein(a, b) == pytest.approx(expected)
    assert er.wasserstein(1e200 * b, 1e200 * a) == pytest.approx(1e200 * expected)
    assert er.wasserstein(a, rng.permutation(a)) == 0


@pytest.mark.usefixtures("blockwise")
def test_large_clouds_are_exact_for_copies():
    rng = np.random.default_rng(0)
    a = rng.normal(size=(700, 5)).round()  # with repeated rows
    b = rng.permutation(a)
    assert er.wasserstein(a, b) == 0
    assert er.wasserstein(a, b + 2) == pytest.approx(2 * np.sqrt(5))
    assert er.wasserstein(a, 3 * b) == pytest.approx(2 * np.sqrt((a**2).sum(axis=1).mean()))


def test_blockwise_plan_is_a_coupling_near_the_best():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(900, 3)), rng.normal(size=(701, 3))
    plan = transport.blockwise_plan(a, b)
    assert np.array_equal(np.bincount(plan.sources, plan.masses), np.full(900, 701))
    assert np.array_equal(np.bincount(plan.targets, plan.masses), np.full(701, 900))
    cost = np.average(((a[plan.sources] - b[plan.targets]) ** 2).sum(axis=1), weights=plan.masses)
    assert 1 - 1e-9 <= np.sqrt(cost) / er.wasserstein(a, b) < 1.02


def test_wasserstein_to_the_haar_measure(circle):
    # Each corner of a square feeds a quarter of the circle: the mean of 2 - 2 cos over it.
    expected = np.sqrt(2 - 2 * np.sinc(1 / 4))
    assert er.wasserstein(ring(np.arange(4) * np.pi / 2), circle) == pytest.approx(expected, 1e-3)


def test_orbit_average_spreads_each_point_over_its_own_orbit(circle):
    moved = er.orbit_average([[1, 0], [0, 3]], circle, 2000, rng=0)
    assert np.allclose(np.sort(np.linalg.norm(moved, axis=1)), np.repeat([1, 3], 1000))
    assert np.abs(moved.mean(axis=0)).max() < 0.15
    assert np.array_equal(moved, er.orbit_average([[1, 0], [0, 3]], circle, 2000, rng=0))


def test_data_frames_are_matched_by_column_name():
    frame = pd.DataFrame(ring(np.linspace(0, 6.2, 100)) * [3, 1], columns=["x", "y"])
    swapped, fit = frame[["y", "x"]], er.detect(frame, "SO(2)")
    assert er.wasserstein(frame, swapped) == 0
    assert er.hausdorff(swapped, fit) < 1e-9
    assert er.hausdorff(er.orbit_average(swapped, fit, rng=0), fit) < 1e-9


def test_the_steps_work_alone():
    data = er.datasets.random_orbit("SO(2)", (1, 4), elements=np.linspace(0, 6.28, 400), rng=0)
    white = er.orthonormalize(data.points)
    operator = er.lie_pca(white)
    right, wrong = (er.closest_algebra(operator, "SO(2)", [w]) for w in [(1, 4), (1, 2)])
    orbits = [er.orbit_average(white.points[:1], each, 2000, rng=0) for each in (right, wrong)]
    assert er.hausdorff(white, orbits[0]) < 0.1 < 0.5 < er.hausdorff(white, orbits[1])


@pytest.mark.parametrize("distance", [er.hausdorff, er.wasserstein])
@pytest.mark.parametrize(
    ("other", "message"),
    [(np.ones((4, 3)), "one space"), ([[0, np.nan]], "NaN"), (np.ones((0, 2)), "no points")],
)
def test_bad_input(distance, other, message, circle):
    with pytest.raises(er.InputError, match=message):
        distance(circle, other)


def test_a_fit_without_an_orbit_is_refused():
    blob = np.random.default_rng(0).normal(size=(100, 2))
    nothing = er.detect(blob, "SO(2)")
    with pytest.raises(er.InputError, match="has no orbit"):
        er.hausdorff(blob, nothing)
    with pytest.raises(er.InputError, match="no group"):
        er.orbit_average(blob, nothing)


@pytest.mark.parametrize("far", [1e4, 1e8])
def test_a_far_point_that_both_share_changes_nothing(far):
    a, b = (np.r_[rows, [[far, 0]]] for rows in np.random.default_rng(0).normal(size=(2, 200, 2)))
    costs = cdist(a, b, "sqeuclidean")
    assert er.wasserstein(a, b) == pytest.approx(costs[linear_sum_assignment(costs)].mean() ** 0.5)

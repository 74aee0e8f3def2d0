"""Several orbits in one array."""

import measured_cases as measured
import numpy as np
import orbit_cases as cases
import orbit_unions as unions
import pytest
from numpy.testing import assert_array_equal

import erlangen as er
from erlangen.datasets import random_orbit


def two_rings(rng):
    angles = rng.uniform(0, 2 * np.pi, (2, 1200))
    return angles, np.hstack([measured.harmonics(own) for own in angles])


def test_three_groups_about_one_centre(tmp_path):
    points, truth = unions.three_orbits(np.random.default_rng(0))
    er.save_all(er.detect_all(points), tmp_path / "fits.npz")
    fits = er.load(tmp_path / "fits.npz")
    assert sorted(str(fit.group) for fit in fits) == ["SO(2)", "SO(3)", "T^2"]
    assert unions.accuracy(unions.owners(fits, len(points)), truth) > 0.99
    assert "detect_all" in er.detect(points).summary()


def test_turntable_objects_come_whole():
    rng = np.random.default_rng(0)
    angles = np.arange(72) * np.pi / 36
    images = np.concatenate([measured.turntable(rng, angles) for _ in range(4)])
    fits = er.detect_all(images)
    assert unions.accuracy(unions.owners(fits, 288), np.arange(288) // 72) == 1
    assert max(cases.angle_error(fit.transform(images[fit.inliers]), angles) for fit in fits) < 10


def test_rings_that_cross_are_peeled_apart():
    rng = np.random.default_rng(0)
    first, second = (measured.harmonics(rng.uniform(0, 2 * np.pi, n), (1,)) for n in (900, 300))
    points = np.r_[np.c_[first, np.zeros(900)], np.c_[np.zeros(300), second]]
    fits = er.detect_all(cases.bury(points, rng))
    assert [fit.inliers.sum() for fit in fits] == pytest.approx([900, 300], abs=30)


@pytest.mark.parametrize("mixed", [False, True], ids=["columns", "directions"])
def test_independent_rings_in_the_same_rows(mixed):
    rng = np.random.default_rng(0)
    angles, points = two_rings(rng)
    points = cases.bury(points, rng) if mixed else points + rng.normal(0, 0.02, points.shape)
    fits = er.detect_all(points)
    errors = [[cases.angle_error(fit.transform(points), own) for own in angles] for fit in fits]
    assert sorted(np.argmin(errors, axis=1)) == [0, 1]
    assert np.min(errors, axis=1).max() < 2
    if not mixed:
        assert unions.accuracy(unions.cell_owners(fits), np.arange(8) // 4) == 1


def test_independent_directions_with_a_gap_in_every_row():
    rng = np.random.default_rng(0)
    points = cases.bury(two_rings(rng)[1], rng, 16)
    points[np.arange(len(points)), rng.integers(16, size=len(points))] = np.nan
    assert [str(fit.group) for fit in er.detect_all(points)] == ["SO(2)", "SO(2)"]


def test_two_modules_of_grid_cells():
    counts, angles, truth = unions.two_modules(np.random.default_rng(0), 10_000)
    fits = er.detect_all(counts, time=True)
    assert [str(fit.group) for fit in fits] == ["T^2", "T^2"]
    paths = [fit.transform(counts, time=True) for fit in fits]
    assert max(min(cases.angle_error(path, own) for path in paths) for own in angles) < 12
    assert unions.accuracy(unions.cell_owners(fits), truth) > 0.95


@pytest.mark.parametrize(
    "points",
    [
        random_orbit("T^2", n_features=6, noise=0.02, rng=0).points,
        measured.harmonics(np.random.default_rng(0).uniform(0, 7, 800), (1, 3)),
    ],
    ids=["a plain torus", "planes in columns of their own"],
)
def test_one_orbit_gives_one_fit(points):
    (fit,) = er.detect_all(points)
    assert_array_equal(fit.transform(points), er.detect(points).transform(points))


@pytest.mark.parametrize("name", ["Gaussian", "clusters", "spiral", "helix", "random walk"])
def test_no_orbit_gives_no_fit(name):
    assert er.detect_all(cases.NONE[name](np.random.default_rng(1)).points) == ()

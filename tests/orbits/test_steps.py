"""The talk's steps 1 to 3, used alone, on the talk's own examples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from scipy.spatial.transform import Rotation

import erlangen as er
from erlangen.datasets import random_orbit
from erlangen.groups import SO2, SU2, Torus


def test_orthonormalisation_example():
    t = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    points = np.c_[np.cos(t), 2 * np.sin(t), np.cos(4 * t), np.sin(4 * t)]
    result = er.orthonormalize(points + 7)
    assert_allclose(np.linalg.norm(result.points, axis=1), 1)
    assert_allclose(result.matrix.T @ result.matrix, np.diag([1, 1 / 4, 1, 1]) / 2, atol=1e-12)
    assert_allclose((points + 7 - result.center) @ result.matrix.T, result.points, atol=1e-12)


@pytest.mark.parametrize("n_features", [20, 3000])
def test_components_below_the_noise_are_dropped(n_features):
    sample = random_orbit("SO(3)", (3, 5), n_points=500, n_features=n_features, noise=0.005, rng=0)
    assert er.orthonormalize(sample.points).points.shape == (500, 8)


@pytest.mark.parametrize("n", [3, 4])
def test_lie_pca_eigenvalues_of_the_sphere(n):
    points = np.random.default_rng(0).standard_normal((5000, n))
    operator = er.lie_pca(points / np.linalg.norm(points, axis=1, keepdims=True))
    small = 2 * (n - 1) / (n * (n * (n + 1) - 2))
    expected = np.repeat([0, small, 1 / n], [n * (n - 1) // 2, n * (n + 1) // 2 - 1, 1])
    assert_allclose(operator.eigenvalues, expected, atol=0.008)


def test_the_operator_is_the_sum_that_defines_it():
    t = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    points, matrix = np.c_[np.cos(t), np.sin(t)], np.array([[1.0, 2], [3, 5]])
    radial = points[:, :, None] * points[:, None]  # on a circle, both projectors are radial
    image = er.lie_pca(points, 1, 4).operator @ matrix.ravel()
    assert_allclose(image.reshape(2, 2), (radial @ matrix @ radial).mean(axis=0), atol=1e-10)


def test_so3_in_r9_has_a_kernel_of_dimension_six_and_is_three_copies():
    points = Rotation.random(3000, rng=0).as_matrix()
    operator = er.lie_pca(er.orthonormalize(points))
    assert operator.kernel_dim == 6
    assert er.closest_algebra(operator, "SO(3)").representation.dims == (3, 3, 3)
    fit = er.detect(points, "SO(3)")
    assert (fit.representation.dims, fit.symmetry.factors) == ((3, 3, 3), ("A1", "A1"))


@pytest.mark.parametrize(
    ("group", "shape", "n_points", "noise"),
    [
        ("SO(2)", (2, 4, 5, 7, 8), 600, 0.03),
        ("T^2", [[1, 1, 2], [1, 2, 1]], 750, 0),
        ("SU(2)", (1, 5), 1500, 0),
    ],
)
def test_the_talks_examples(group, shape, n_points, noise):
    sample = random_orbit(group, shape, n_points=n_points, noise=noise, rng=1)
    found = er.closest_algebra(er.lie_pca(sample.points, sample.representation.group.dim), group)
    assert found.representation.is_orbit_equivalent(sample.representation)
    spans = [g.reshape(len(g), -1).T for g in (found.generators, sample.generators)]
    assert subspace_angles(*spans).max() < 0.1
    fit = er.detect(sample.points, group)
    assert fit.representation.is_orbit_equivalent(sample.representation)


def test_the_table_of_costs_ranks_the_truth_first():
    sample = random_orbit("SU(2)", (1, 5), n_points=1500, rng=0)
    operator = er.lie_pca(sample.points, orbit_dim=3)
    table = er.closest_algebra(operator, SU2, SU2.representations(6)).table
    assert [str(representation) for representation, _ in table][:1] == ["(5) + 1 fixed"]
    assert len(table) == 4
    rival = er.closest_algebra(operator, "T^3", Torus(3).representations(6, 1))
    assert 10 * table[0][1] < min(table[1][1], rival.cost)

    circle = er.lie_pca(random_orbit(SO2, (2, 3), rng=0).points)
    assert er.closest_algebra(circle, SO2, SO2.representations(4, 4)).table[0][0].irreps == (
        (2,),
        (3,),
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: er.orthonormalize(np.eye(5), 9),
        lambda: er.lie_pca(np.eye(60)),
        lambda: er.lie_pca(np.eye(5), orbit_dim=5),
        lambda: er.lie_pca(np.eye(5), orbit_dim=1.5),
        lambda: er.lie_pca(np.ones((20, 3))),
        lambda: er.orthonormalize(np.eye(5), 2.5),
        lambda: er.closest_algebra(np.eye(5), "SO(2)"),
        lambda: er.closest_algebra(np.eye(4), "SO(3)"),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(er.InputError):
        call()

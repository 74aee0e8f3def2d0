"""The forms that measure how fast a flow moves a cloud's distribution."""

import numpy as np
import orbit_cases as cases
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm

import erlangen as er
from erlangen.orbits.propose.discrepancy import kernel_operator, moment_operator


def squared_speed(kernel, units, flow, step=1e-3):
    """The squared discrepancy between the cloud moved forth and back, over the squared time."""
    forth, back = units @ expm(step * flow).T, units @ expm(-step * flow).T
    terms = kernel(forth @ forth.T) + kernel(back @ back.T) - 2 * kernel(forth @ back.T)
    return terms / (2 * step) ** 2


def speeds(form, kernel, *, pairs_only):
    rng = np.random.default_rng(0)
    units = cases.unit_rows(rng.standard_normal((300, 4)) + np.eye(4)[0])
    flows = [matrix - matrix.T for matrix in rng.standard_normal((6, 4, 4))]
    flows = [flow / np.linalg.norm(flow) for flow in flows]
    weights = 1 - pairs_only * np.eye(len(units))
    expected = [np.sum(weights * squared_speed(kernel, units, flow)) for flow in flows]
    return np.array([f.ravel() @ form(units).operator @ f.ravel() for f in flows]), expected


def test_the_moment_form_is_the_speed_of_a_polynomial_kernel_mean():
    found, expected = speeds(moment_operator, lambda t: t**3 / 6 + 4 * t**4 / 24, pairs_only=False)
    assert_allclose(found * 300**2, expected, rtol=1e-4)


def test_the_kernel_form_is_that_of_distinct_pairs_above_a_floor():
    sharpness = 2.4 * 300 ** (2 / 7)
    found, expected = speeds(
        kernel_operator, lambda t: np.exp(sharpness * (t - 1)) / sharpness, pairs_only=True
    )
    assert_allclose(found - found.mean(), expected - np.mean(expected), rtol=1e-3)


@pytest.mark.parametrize(
    ("shape", "n_points", "noise"), [((3, 7), 300, 0.01), ((7,), 1000, 0.06), ((11,), 3000, 0.01)]
)
@pytest.mark.parametrize("seed", range(3))
def test_orbits_whose_sheets_lie_closer_than_their_points(shape, n_points, noise, seed):
    rng = np.random.default_rng(seed)
    case = cases.orbit(rng, "SO(3)", shape, n_points, noise=noise, named=False)
    fit = er.detect(case.points)
    assert case.is_right(fit)
    assert fit.proposal == "discrepancy"

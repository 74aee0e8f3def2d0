import numpy as np
import pytest
from numpy.testing import assert_allclose

from erlangen import InputError
from erlangen.hyperbolic import HelgasonTransform, distance, heat_kernel, point_transform


@pytest.fixture(scope="module")
def plan():
    return HelgasonTransform()


def bump(tau, r0, theta0):
    return lambda r, theta: heat_kernel(tau, distance(r, theta, r0, theta0))


def test_reference_values(plan):
    radial = plan.evaluate(lambda r, _: np.exp(-np.cosh(r)), 1)
    assert radial == pytest.approx(1.4509770021605999536, abs=1e-12)
    shifted = plan.evaluate(bump(0.25, 1, 0), 1, np.pi / 3)
    assert shifted == pytest.approx(0.74769011998208618042 - 0.034074420483647464372j, abs=1e-12)


def test_inversion_and_plancherel_off_centre(plan):
    f = bump(0.25, 1.2, 1)(*plan.grid) - 2j * bump(0.4, 0.5, 4)(*plan.grid)
    spectrum = plan.forward(f)
    assert_allclose(plan.inverse(spectrum), f, rtol=0, atol=1e-11)
    norm = np.sqrt(heat_kernel(0.5, 0) + 4 * heat_kernel(0.8, 0))
    assert plan.plancherel_norm(spectrum) == pytest.approx(norm, abs=1e-11)
    assert plan.norm(f) == pytest.approx(norm, abs=1e-11)


def test_convolution_adds_heat_times(plan):
    result = plan.convolve(bump(0.2, 1, 2), lambda r: heat_kernel(0.3, r))
    assert result.dtype == float
    assert_allclose(result, bump(0.5, 1, 2)(*plan.grid), rtol=0, atol=1e-11)


def test_point_masses(plan):
    r, theta, weights = [0.3, 1.1], [5, 2], [1, -0.5]
    f = bump(0.3, 0.3, 5)(*plan.grid) - 0.5 * bump(0.3, 1.1, 2)(*plan.grid)
    window = np.exp(-0.3 * (plan.t[:, None] ** 2 + 0.25))
    assert_allclose(window * plan.forward_points(r, theta, weights), plan.forward(f), atol=1e-11)
    assert_allclose(
        plan.convolve_points(r, theta, heat_kernel(0.3, plan.r), weights), f, atol=1e-11
    )


def test_odd_number_of_angles():
    plan = HelgasonTransform(7, 11, n_r=64, n_theta=45, n_t=60)
    expected = np.exp(-0.25 * (2**2 + 0.25)) * point_transform(2, 0.4, 0.5, 1)
    assert plan.evaluate(bump(0.25, 0.5, 1), 2, 0.4) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    "f",
    [
        bump(0.005, 0, 0),  # too sharp
        bump(5, 0, 0),  # reaches the rim
        bump(0.25, 5, 0),  # too narrow in angle
        lambda r, theta: np.exp(-(r**2)) * np.cos(128 * theta),  # looks radial on the grid
        lambda r, theta: r < 1,
    ],
)
def test_unresolved_functions_are_refused(plan, f):
    with pytest.raises(InputError, match="cannot resolve"):
        plan.forward(f)


def test_unresolved_spectra_are_refused(plan):
    with pytest.raises(InputError, match="cannot resolve"):
        plan.inverse(plan.forward_points(1, 0))


def test_bad_input(plan):
    with pytest.raises(InputError, match="shape"):
        plan.forward(np.zeros((3, 3)))
    with pytest.raises(InputError, match="t_max"):
        plan.evaluate(bump(1, 0, 0), 100)
    with pytest.raises(InputError, match="at most"):
        HelgasonTransform(n_r=10**5, n_t=10**5)

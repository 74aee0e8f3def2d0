import mpmath
import numpy as np
import pytest
from scipy.integrate import quad

from erlangen import InputError
from erlangen.hyperbolic import cutoff_kernel, heat_kernel, spherical_function

RADII = [0, 1e-7, 0.03, 0.9, 4.2, 13, 30]


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (spherical_function, (1, 1), 0.72207522827937457342),
        (spherical_function, (5, 10), 0.0016147988402974283278),
        (heat_kernel, (1, 0), 0.057535755205721974619),
        (heat_kernel, (0.5, 1), 0.075726752643569165169),
        (heat_kernel, (1, 5), 2.9875762657814340547e-5),
        (cutoff_kernel, (0.5, 1, 1), 0.041461639232117027344),
    ],
)
def test_reference_values(function, arguments, expected):
    assert function(*arguments) == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize("t", [0, 0.3, 2, 11, 25])
def test_spherical_function_against_mpmath(t):
    with mpmath.workdps(30):
        s = mpmath.mpc(0.5, t)
        expected = [mpmath.hyp2f1(s, 1 - s, 1, -(mpmath.sinh(r / 2) ** 2)).real for r in RADII]
    np.testing.assert_allclose(spherical_function(t, RADII), np.array(expected, float), rtol=1e-10)


@pytest.mark.parametrize("tau", [0.02, 0.4, 6])
@pytest.mark.parametrize("r", RADII)
def test_heat_kernel_against_mpmath(tau, r):
    def integrand(u):  # McKean's formula with s = r + u^2, less its Gaussian factor at r
        s = r + u**2
        root = mpmath.sqrt(2 * mpmath.sinh(r + u**2 / 2) * mpmath.sinh(u**2 / 2))
        return 2 * u * s * mpmath.exp(-(u**2) * (s + r) / (4 * tau)) / root

    integral = mpmath.quad(integrand, [0, 1e-4, 1e-3, 0.01, 0.1, 0.3, 1, 2, 4, 8])
    factor = mpmath.sqrt(2) * mpmath.exp(-tau / 4 - r**2 / (4 * tau)) / (4 * mpmath.pi * tau) ** 1.5
    assert heat_kernel(tau, r) == pytest.approx(float(factor * integral), rel=1e-10, abs=1e-300)


@pytest.mark.parametrize("tau", [0.02, 1, 6])
def test_heat_has_unit_mass(tau):
    mass = quad(lambda r: 2 * np.pi * np.sinh(r) * heat_kernel(tau, r), 0, 50, points=[0.5, 2])[0]
    assert mass == pytest.approx(1, abs=1e-10)


def test_a_high_cutoff_changes_nothing():
    r = np.linspace(0, 8, 9)
    np.testing.assert_allclose(cutoff_kernel(0.1, 50, r), heat_kernel(0.1, r), atol=1e-13)


@pytest.mark.parametrize("function", [spherical_function, heat_kernel])
def test_broadcasting(function):
    first, r = np.array([[0.5], [3.0]]), np.array([0, 1, 20])
    table = function(first, r)
    assert table.shape == (2, 3)
    assert table[1, 2] == function(3.0, 20)
    assert function(1, np.empty(0)).shape == (0,)


@pytest.mark.parametrize("arguments", [(0, 1), (1, -1), (np.nan, 1), (1j, 1), (1e9, 1)])
def test_bad_input(arguments):
    with pytest.raises(InputError):
        heat_kernel(*arguments)

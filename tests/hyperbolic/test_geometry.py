import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from erlangen import InputError
from erlangen import hyperbolic as h2


def points(seed, n=40, radius=5):
    rng = np.random.default_rng(seed)
    return rng.uniform(0, radius, n), rng.uniform(0, 2 * np.pi, n)


def pairwise(r, theta):
    return h2.distance(r[:, None], theta[:, None], r, theta)


@pytest.mark.parametrize(
    ("forward", "back"),
    [
        (h2.as_disc, h2.from_disc),
        (h2.as_half_plane, h2.from_half_plane),
        (h2.as_hyperboloid, h2.from_hyperboloid),
    ],
)
def test_coordinates_round_trip(forward, back):
    assert_allclose(back(forward(*points(0))), points(0), atol=1e-11)


def test_every_model_gives_the_same_distances():
    r, theta = points(1)
    z, w, x = (
        h2.as_half_plane(r, theta),
        h2.as_disc(r, theta) @ [1, 1j],
        h2.as_hyperboloid(r, theta),
    )
    cosh, room = np.cosh(pairwise(r, theta)), 1 - abs(w) ** 2
    assert_allclose(1 + abs(z[:, None] - z) ** 2 / (2 * np.outer(z.imag, z.imag)), cosh)
    assert_allclose(1 + 2 * abs(w[:, None] - w) ** 2 / np.outer(room, room), cosh)
    assert_allclose(x * [1, -1, -1] @ x.T, cosh)


@pytest.mark.parametrize(
    "pair",
    [
        (30, 0, 30, 1e-15),
        (30, 1, 30 + 1e-9, 1),
        (30, 2, 30.5, 2 + 1e-13),
        (30, 1e-14, 30, 2 * np.pi - 1e-14),
    ],
)
def test_near_points_far_from_the_origin(pair):
    with mpmath.workdps(80):
        r1, a1, r2, a2 = map(mpmath.mpf, pair)
        cosh = mpmath.cosh(r1) * mpmath.cosh(r2)
        expected = mpmath.acosh(cosh - mpmath.sinh(r1) * mpmath.sinh(r2) * mpmath.cos(a1 - a2))
    assert h2.distance(*pair) == pytest.approx(float(expected), rel=1e-12, abs=0)


@pytest.mark.parametrize("seed", range(6))
def test_matrices_act_by_mobius_maps(seed):
    r, theta = points(seed)
    (a, b), (c, d) = matrix = np.random.default_rng(seed).standard_normal((2, 2))
    z = h2.as_half_plane(r, theta)
    z = z if a * d > b * c else z.conj()
    moved = h2.act(matrix, r, theta)
    assert_allclose(h2.as_half_plane(*moved), (a * z + b) / (c * z + d), rtol=1e-9)
    assert_allclose(pairwise(*moved), pairwise(r, theta), atol=1e-9)


def test_named_isometries():
    assert_allclose(h2.act(h2.rotation(0.5), 2, 1), (2, 1.5))
    assert_allclose(h2.act(h2.translation(3, 4), 0, 0), (3, 4))


@pytest.mark.parametrize("radius", [20, 36, 40, 200])
def test_long_translations_and_geodesics(radius):
    assert_allclose(h2.act(h2.translation(radius, 1), 0, 0), (radius, 1))
    # Far out, a geodesic runs along the two radii and cuts the corner by log(sin(gap / 2)).
    along = h2.geodesic(100 + radius, 0, 100 + radius, 2, 0.25)
    assert_allclose(along, ((100 + radius - np.log(np.sin(1))) / 2, 0), atol=1e-9)


def test_geodesic_divides_the_distance():
    start, end = points(2), points(3)
    between, whole = h2.geodesic(*start, *end, 0.3), h2.distance(*start, *end)
    assert_allclose(h2.distance(*start, *between), 0.3 * whole)
    assert_allclose(h2.distance(*between, *end), 0.7 * whole)


@pytest.mark.parametrize("radius", [0.1, 3, 15])
def test_mean_of_two_points_lies_on_their_geodesic(radius):
    r, theta = points(4, 2, radius)
    expected = h2.geodesic(r[0], theta[0], r[1], theta[1], 0.75)
    assert h2.distance(*h2.karcher_mean(r, theta, [1, 3]), *expected) < 1e-8


def test_mean_moves_with_the_points():
    r, theta = points(5)
    matrix = h2.translation(8, 1) @ h2.rotation(2)
    expected = h2.act(matrix, *h2.karcher_mean(r, theta))
    assert h2.distance(*h2.karcher_mean(*h2.act(matrix, r, theta)), *expected) < 1e-8


@pytest.mark.parametrize("radius", [0.1, 1, 5])
def test_scaling_recovers_true_distances(radius):
    distances = pairwise(*points(6, 200, radius))
    assert_allclose(pairwise(*h2.mds(distances)), distances, rtol=0, atol=1e-8)
    landmarks = np.arange(0, 200, 10)
    recovered = pairwise(*h2.mds(distances[:, landmarks], landmarks))
    assert_allclose(recovered, distances, rtol=0, atol=1e-8)


def test_scaling_of_points_on_a_line():
    distances = abs(np.subtract.outer(*[np.arange(8.0)] * 2))
    assert_allclose(pairwise(*h2.mds(distances)), distances, atol=1e-8)


@pytest.mark.parametrize(
    "call",
    [
        lambda: h2.distance(-1, 0, 1, 0),
        lambda: h2.distance(np.nan, 0, 1, 0),
        lambda: h2.distance([1, 2], 0, [1, 2, 3], 0),
        lambda: h2.from_disc([1, 0]),
        lambda: h2.from_half_plane(-1j),
        lambda: h2.from_hyperboloid([1, 1, 1]),
        lambda: h2.act(np.ones((2, 2)), 1, 0),
        lambda: h2.karcher_mean([], []),
        lambda: h2.mds([[0, 1], [2, 0]]),
        lambda: h2.mds([[0], [1]], landmarks=[2]),
        lambda: h2.mds([[0, np.inf], [np.inf, 0]]),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()

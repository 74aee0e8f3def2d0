"""The estimators against answers known by construction."""

import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial.transform import Rotation
from sklearn.neighbors import KernelDensity

import erlangen as er
from erlangen.datasets import random_orbit

TORUS = [[1, 1, 2], [1, 2, 1]]
SPACES = [
    ("SO(2)", (2, 3), 2),
    ("T^2", TORUS, 4),
    ("SO(3)", (3, 5), 9),
    ("SU(2)", (3, 4), 4),
    ("SO(3)", (3,), 3),
    ("SO(3)", (5,), 5),
    ("SO(5)", None, 5),
]


def cylinder(count, rng):
    angles = rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angles), np.sin(angles), rng.uniform(-1, 1, count)])


@pytest.mark.parametrize(("group", "representation", "width"), SPACES)
def test_coordinates_come_back_and_can_be_continuous(group, representation, width):
    data = random_orbit(group, representation, n_points=700, rng=0)
    plain = er.OrbitCoordinates(group).fit(data.points)
    assert np.allclose(
        plain.inverse_transform(plain.transform(data.points)), data.points, atol=1e-6
    )

    acting = data.representation.group
    loop = acting.compose(
        acting.exp(np.outer(np.linspace(0, 13, 900), np.eye(acting.dim)[0])), data.elements[0]
    )
    path = data.representation.act(loop, data.base) @ data.frame.T
    model = er.OrbitCoordinates(group, output="continuous").fit(data.points)
    features = model.transform(path)
    assert features.shape[1] == width
    assert np.abs(np.diff(features, axis=0)).max() < 0.15
    assert np.allclose(model.inverse_transform(1.2 * features), path, atol=1e-4)


def test_each_target_gets_its_own_bandwidth():
    data = random_orbit("SO(2)", (2, 3), n_points=400, rng=0)
    t = data.elements[:, 0]
    targets = np.column_stack([1e6 + np.cos(t), 1e-6 * np.sin(7 * t), 0 * t + 3])
    model = er.HarmonicRegressor().fit(data.points[:200], targets[:200])
    assert model.bandwidth_.tolist() == [1, 7, 0]
    assert np.allclose(model.predict(data.points[200:]), targets[200:], rtol=1e-9, atol=1e-11)


def test_noise_in_the_target_is_averaged_out():
    data = random_orbit("T^2", TORUS, n_points=2000, rng=0)
    truth = np.cos(data.elements @ [2, -1]) + np.sin(data.elements[:, 0])
    noise = np.random.default_rng(0).normal(0, 0.5, 1000)
    model = er.HarmonicRegressor().fit(data.points[:1000], truth[:1000] + noise)
    assert np.mean((model.predict(data.points[1000:]) - truth[1000:]) ** 2) < 0.1 * 0.5**2


def test_a_rotated_axis_has_spin_one():
    data = random_orbit("SO(3)", (3, 5), n_points=900, rng=0)
    axes = Rotation.from_quat(data.elements).apply([0.6, 0, 0.8])
    model = er.HarmonicRegressor("SO(3)").fit(data.points[:700], axes[:700])
    assert model.bandwidth_.tolist() == [1, 1, 1]
    assert np.allclose(model.predict(data.points[700:]), axes[700:], atol=1e-6)


@pytest.mark.parametrize(
    ("group", "representation", "functions"),
    [("SO(3)", (3,), 16), ("SO(3)", (5,), None), ("SU(2)", (4,), 30), ("SO(5)", None, 56)],
)
def test_cubics_are_exact_whatever_the_stabiliser(group, representation, functions):
    points = random_orbit(group, representation, n_points=1000, rng=0).points
    cubic = points[:, 0] * points[:, 1] * points[:, 2] + points[:, 0] ** 2
    model = er.HarmonicRegressor(group).fit(points[:800], cubic[:800])
    assert np.allclose(model.predict(points[800:]), cubic[800:], atol=1e-5)
    # The harmonics up to degree 3 on S^2 and on S^3, and the monomials on S^4.
    assert functions in (None, len(model.coef_))


def test_a_partly_visited_orbit_is_interpolated():
    angles = np.random.default_rng(0).uniform(0, 4.5, 400)
    points = random_orbit("SO(2)", (1, 2), elements=angles, rng=0).points
    model = er.HarmonicRegressor().fit(points[:300], angles[:300])
    assert model.score(points[300:], angles[300:]) > 0.9999


@pytest.mark.parametrize("width", [1e-5, 0.01, 0.3])
@pytest.mark.parametrize("dim", [2, 3])
def test_density_around_a_sphere_has_its_closed_form(dim, width):
    rng = np.random.default_rng(0)
    sphere = 2 * stats.uniform_direction(dim).rvs(300, rng)
    model = er.OrbitDensity(bandwidth=width).fit(np.pad(sphere, [(0, 0), (0, 2)]) + 7)
    queries = rng.normal(np.pad(sphere, [(0, 0), (0, 2)]), width)
    radii = np.linalg.norm(queries[:, :dim], axis=1)
    pull = 2 * radii / width**2
    mean = special.i0e(pull) if dim == 2 else -np.expm1(-2 * pull) / (2 * pull)
    squares = (radii - 2) ** 2 + (queries[:, dim:] ** 2).sum(axis=1)
    expected = (
        np.log(mean) - squares / (2 * width**2) - (dim + 2) / 2 * np.log(2 * np.pi * width**2)
    )
    assert np.std(errors := model.score_samples(queries + 7) - expected) < 0.03
    assert abs(errors.mean()) < 0.03


@pytest.mark.parametrize(
    ("group", "representation", "source"),
    [("SO(2)", (1, 2), "orbit"), ("SO(2)", (1, 2), "cloud"), ("SO(3)", (5,), "orbit")],
)
def test_density_integrates_to_one_on_a_stretched_orbit(group, representation, source):
    rng = np.random.default_rng(0)
    clean = random_orbit(group, representation, n_points=800, rng=0).points
    points = rng.normal(clean * np.linspace(1, 2, clean.shape[1]), 0.02)
    model = er.OrbitDensity(group, source=source, bandwidth=0.05).fit(points)
    # Importance sampling from a wider mixture around draws of the model.
    atoms, wider = model.sample(6000, random_state=0), 0.1
    draws = rng.normal(rng.choice(atoms, 3000), wider)
    proposal = KernelDensity(bandwidth=wider, algorithm="ball_tree", leaf_size=3000).fit(atoms)
    weights = np.exp(model.score_samples(draws) - proposal.score_samples(draws))
    assert weights.mean() == pytest.approx(1, abs=0.1)


def test_samples_carry_the_noise_and_fill_the_orbit():
    data = random_orbit("T^2", TORUS, n_points=3000, noise=0.02, rng=0)
    model = er.OrbitDensity().fit(data.points[:400])
    drawn = model.sample(2000, random_state=0)
    assert model.bandwidth_ == pytest.approx(0.02, rel=0.1)
    assert np.sqrt(np.mean(model.fit_.distance(drawn) ** 2)) == pytest.approx(0.04, rel=0.1)
    assert er.hausdorff(data.clean, drawn) < 0.4
    assert np.array_equal(drawn, model.sample(2000, random_state=0))


def test_a_union_of_orbits_is_averaged():
    rng = np.random.default_rng(0)
    points = cylinder(1200, rng)
    model = er.OrbitDensity("SO(2)").fit(points)
    drawn = model.sample(2000, random_state=0)
    assert model.source_ == "cloud"
    assert np.abs(np.linalg.norm(drawn[:, :2], axis=1) - 1).mean() < 0.06
    assert drawn[:, 2].std() == pytest.approx(3**-0.5, rel=0.1)
    with pytest.raises(er.InputError, match="source='cloud'"):
        er.OrbitDensity("SO(2)", source="orbit").fit(points)


def test_layer_table():
    points = random_orbit("SO(2)", (1, 3), n_points=300, noise=0.01, rng=0).points
    layers = {
        "first": points,
        "scaled": 1000 * points.reshape(-1, 2, 2),
        "pooled": np.ones((300, 5)),
        "noise": np.random.default_rng(0).normal(size=(300, 3)),
    }
    table = er.layer_table(layers, "SO(2)")
    assert list(table.index) == list(layers)
    assert list(table.verdict) == ["orbit", "orbit", "constant", "none"]
    assert list(table.representation) == ["(1, 3)", "(1, 3)", "", ""]
    assert list(table.residual[:2]) == pytest.approx(np.sqrt(3) * np.array([0.01, 10]), rel=0.1)
    assert list(table.relative_residual[:2]) == pytest.approx([np.sqrt(3) * 0.01] * 2, rel=0.1)
    with pytest.raises(er.InputError, match="Layer 'short': Too few"):
        er.layer_table({"short": points[:4]})


def test_a_cloud_from_a_file_is_taken_as_its_points():
    points = er.datasets.random_orbit("SO(2)", (1, 2), n_points=60, rng=0).points
    found = er.OrbitCoordinates().fit_transform(er.files.PointCloud(points, tuple("abcd")))
    np.testing.assert_array_equal(found, er.OrbitCoordinates().fit_transform(points))


def test_advice_names_only_what_the_user_can_set():
    blob = np.random.default_rng(0).normal(size=(200, 3))
    with pytest.warns(er.NoOrbitWarning, match="call detect with group="):
        er.OrbitCoordinates().fit(blob)
    with pytest.raises(er.InputError, match="random_state=-1"):
        er.OrbitCoordinates(random_state=-1).fit(blob)

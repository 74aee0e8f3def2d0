"""Orbits beside what a table also holds: rounding, idle columns and gaps."""

import numpy as np
import orbit_cases as cases
import pytest
from scipy import ndimage

import erlangen as er
from erlangen.datasets import random_orbit
from erlangen.groups import SO3
from erlangen.orbits.data.sample import Sample
from erlangen.orbits.inference.gauss_newton import Placement
from erlangen.orbits.models.orbit import Orbit
from erlangen.orbits.readings import Readings
from erlangen.orbits.verdict.finding import Finding
from erlangen.orbits.verdict.shape import leaves_a_direction


def found(fit, sample):
    return fit.verdict == "orbit" and fit.representation.is_orbit_equivalent(sample.representation)


IDLE = {
    "binary": lambda rng, shape: 0.16 * rng.integers(2, size=shape),
    "uniform": lambda rng, shape: rng.uniform(-0.14, 0.14, shape),
    "normal": lambda rng, shape: 0.08 * rng.standard_normal(shape),
}


@pytest.mark.parametrize("law", IDLE)
@pytest.mark.parametrize("seed", range(1, 5))
def test_a_plane_of_small_idle_columns_is_no_factor_of_a_torus(law, seed):
    rng = np.random.default_rng(seed)
    ring = random_orbit("SO(2)", (2, 5), n_points=1500, rng=rng).points
    points = np.hstack([ring, IDLE[law](rng, (1500, 2))]) + 0.01 * rng.standard_normal((1500, 6))
    assert er.detect(points, "T^2").verdict != "orbit"


@pytest.mark.parametrize("seed", range(12))
def test_rounding_in_spare_columns_is_noise(seed):
    sample = random_orbit("SO(2)", (1, 3, 4), n_points=3000, n_features=9, rng=seed)
    assert found(er.detect(sample.points.round(2)), sample)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_winding_curve_under_uneven_noise_is_not_filled(seed):
    rng = np.random.default_rng(seed)
    sample = random_orbit("SO(2)", (2, 3, 4, 5), n_points=2000, n_features=38, rng=rng)
    deviations = 0.045 * np.exp(0.5 * rng.standard_normal(38))
    fit = er.detect(rng.normal(sample.points, deviations), noise="isotropic")
    assert found(fit, sample)


def at_random(rng, points, heights):
    return rng.random(points.shape) < 0.1


def hidden_on_one_side(rng, points, heights):
    return (heights[:, None] > 0.3) & (np.arange(points.shape[1]) < 2)


def below_detection(rng, points, heights):
    return points < np.quantile(points, 0.07, axis=0)


@pytest.mark.parametrize("missing", [at_random, hidden_on_one_side, below_detection])
@pytest.mark.parametrize("noise", [0, 0.003])
def test_errors_of_guessed_values_are_no_harmonics(missing, noise):
    rng = np.random.default_rng(0)
    sample = random_orbit("SO(3)", (3,), n_points=1000, rng=rng)
    whole = cases.bury(sample.clean, rng, n_features=7, noise=noise)
    points = np.where(missing(rng, whole, sample.clean[:, 0]), np.nan, whole)
    fit = er.detect(points)
    assert found(fit, sample)
    assert np.quantile(np.abs(fit.project(points) - whole), 0.99) < 1e-4 + 6 * noise


@pytest.mark.parametrize("noise", [0, 0.02])
def test_the_rows_that_know_a_rare_column_are_kept(noise):
    rng = np.random.default_rng(0)
    whole = random_orbit("SO(2)", n_points=1500, n_features=6, noise=noise, rng=rng).points + 100
    points = whole.copy()
    points[150:, 1] = np.nan
    fit = er.detect(points)
    assert fit.inliers[:150].mean() > 0.98
    assert np.abs(fit.project(points) - whole)[:, 1].max() < 1e-4 + 6 * noise


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_a_column_of_counts_may_have_a_single_value(seed):
    rng = np.random.default_rng(seed)
    rates = 5 * np.exp(np.cos(rng.uniform(0, 2 * np.pi, (200, 1)) - np.arange(24)))
    counts = rng.poisson(rates).astype(float)
    counts[1:, 1] = np.nan
    counts[0, 2:12] = np.nan
    fit = er.detect(counts)
    assert np.isfinite(fit.project(counts)).all()


def test_a_column_that_the_drawn_rows_lack_is_named_as_such():
    points = random_orbit("SO(2)", n_points=400_000, n_features=3, rng=0).points
    points[1:, 2] = np.nan
    with pytest.raises(er.InputError, match=r"Column 2 .* all NaN in 4,000 rows drawn"):
        er.detect(points)


def cells(rng, latent, rate, n_genes=500):
    """Counts with a depth for each cell and a level for each gene."""
    programs = latent @ rng.normal(0, 0.8, (latent.shape[1], n_genes))
    levels, depths = rng.normal(0, 0.7, n_genes), rng.normal(0, 0.4, (len(latent), 1))
    return rng.poisson(rate * np.exp(programs + levels + depths))


@pytest.mark.parametrize("silent", [0, 100])
def test_deep_counts_are_known_as_counts_whatever_their_depth_and_silent_genes(silent):
    rng = np.random.default_rng(0)
    counts = cells(rng, random_orbit("SO(2)", n_points=300, rng=rng).points, 50)
    counts[:, :silent] = 0
    fit = er.detect(counts)
    assert (fit.verdict, fit.noise) == ("orbit", "counts")


def test_a_noisy_disc_is_no_flat_sphere():
    rng = np.random.default_rng(0)
    angles, heights = rng.uniform(0, 2 * np.pi, 500), rng.uniform(-1, 1, 500)
    disc = np.sqrt(1 - heights**2)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    points = np.column_stack([disc, rng.normal(0, 0.1, (500, 3))])
    flat = Orbit(SO3.representation([3]), np.eye(3)[0], np.eye(5, 3) * [1, 1, 0.15], np.zeros(5))
    assert leaves_a_direction(Finding(Placement.nearest(flat, points)))


def test_a_row_with_no_value_is_announced():
    fit = er.detect(random_orbit("SO(2)", rng=0).points)
    with pytest.warns(UserWarning, match="no known value"):
        fit.transform([[1, 0], [np.nan, np.nan]])


def test_pictures_of_many_objects_are_not_counts():
    rng = np.random.default_rng(0)
    # Each object is a patch of smooth texture in a place of its own.
    pictures = np.zeros((16, 40, 32, 32))
    for own, (row, column) in zip(pictures, np.ndindex(4, 4), strict=True):
        texture = ndimage.gaussian_filter(rng.standard_normal((40, 8, 8)), (0, 1, 1))
        own[:, 8 * row : 8 * row + 8, 8 * column : 8 * column + 8] = 128 + 100 * texture
    assert not Readings(Sample.of(pictures.reshape(640, -1).clip(0, 255).round(), 0)).are_counts

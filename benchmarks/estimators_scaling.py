"""How the estimators, the distances and the orbit test grow with the number of points."""

from collections.abc import Callable

import numpy as np

import erlangen as er

TORUS = [[1, 1, 2], [1, 2, 1]]


def _points(count: int, seed: int = 0) -> np.ndarray:
    """Return noisy points of one torus in R^6; the seed changes the points alone."""
    rng = np.random.default_rng(seed)
    elements = rng.uniform(0, 2 * np.pi, (count, 2))
    return rng.normal(er.datasets.random_orbit("T^2", TORUS, elements=elements, rng=0).points, 0.02)


def coordinates(count: int) -> Callable[[], object]:
    points = _points(count)
    return lambda: er.OrbitCoordinates("T^2", output="continuous").fit_transform(points)


def regressor(count: int) -> Callable[[], object]:
    points = _points(count)
    targets = np.sin(3 * points[:, 0])
    return lambda: er.HarmonicRegressor("T^2").fit(points, targets).predict(points)


def density(source: str) -> Callable[[int], Callable[[], object]]:
    def case(count: int) -> Callable[[], object]:
        points = _points(count)
        return lambda: er.OrbitDensity("T^2", source=source).fit(points).score_samples(points)

    return case


def between_clouds(distance: Callable) -> Callable[[int], Callable[[], object]]:
    def case(count: int) -> Callable[[], object]:
        a, b = _points(count), _points(count, 1)
        return lambda: distance(a, b)

    return case


def hausdorff_to_orbit(count: int) -> Callable[[], object]:
    points = _points(count)
    fit = er.detect(points, "T^2")
    return lambda: er.hausdorff(points, fit, symmetric=True)


def orbit_test(count: int) -> Callable[[], object]:
    points = _points(count)
    return lambda: er.orbit_test(points, "T^2", 0.05, rng=0)


CASES = {
    "OrbitCoordinates, points of T^2 in R^6": (100_000, coordinates),
    "HarmonicRegressor, points": (20_000, regressor),
    "OrbitDensity from one orbit, points": (20_000, density("orbit")),
    "OrbitDensity from the cloud, points": (10_000, density("cloud")),
    "hausdorff between clouds, points": (100_000, between_clouds(er.hausdorff)),
    "hausdorff to an orbit and back, points": (50_000, hausdorff_to_orbit),
    "wasserstein between clouds, points": (6_000, between_clouds(er.wasserstein)),
    "orbit_test, points": (100_000, orbit_test),
}

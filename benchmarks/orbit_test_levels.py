"""The levels, coverage and power of `orbit_test`, by simulation.

python benchmarks/orbit_test_levels.py level|series|fit|power [--runs R]
"""

import argparse
from collections.abc import Callable

import numpy as np
from scipy import signal

import erlangen as er
from erlangen.orbits.significance.hollow import Hollow
from erlangen.orbits.significance.resampling import Resampler

LEVEL = 0.05
RESAMPLES = 499
NOISE = 0.05
FRESH = 8000  # new points that give the true residual of a fit
Generator = np.random.Generator
Cloud = Callable[[Generator], np.ndarray]


def elliptical(n: int, scales: Callable[[Generator], np.ndarray]) -> Cloud:
    return lambda rng: (
        (scales(rng) * rng.normal(size=(400, n))) @ rng.normal(size=(n, n)) + rng.normal(size=n)
    )


def student(n: int, freedom: int) -> Cloud:
    return elliptical(n, lambda rng: np.sqrt(freedom / rng.chisquare(freedom, (400, 1))))


def disc(rng: Generator) -> np.ndarray:
    return (np.sqrt(rng.random((400, 1))) * np.exp(2j * np.pi * rng.random((400, 1)))).view(float)


def autoregression(rng: Generator, shape: tuple[int, int], memory: float) -> np.ndarray:
    """Return a stationary Gaussian series of unit variance."""
    steps = np.sqrt(1 - memory**2) * rng.normal(size=shape)
    steps[0] = rng.normal(size=shape[1])
    return signal.lfilter([1], [1, -memory], steps, axis=0)


NULLS: dict[str, Cloud] = {
    "Gaussian, R^2": elliptical(2, lambda rng: np.ones(1)),
    "Gaussian, R^10": elliptical(10, lambda rng: np.ones(1)),
    "Student t, 3 degrees, R^4": student(4, 3),
    "Cauchy, R^4": student(4, 1),
    "Filled disc": disc,
    "Filled box, R^3": lambda rng: rng.random((400, 3)),
    "Gaussian, a fifth of it 10 times wider, R^3": elliptical(
        3, lambda rng: rng.choice([1, 10], (400, 1), p=[0.8, 0.2])
    ),
    "Gaussian with log-normal scales, R^3": elliptical(3, lambda rng: rng.lognormal(size=(400, 1))),
}
ORBITS = [
    ("SO(2)", (1, 3), 60, 0.03),
    ("SO(2)", (1, 3, 5), 200, 0.05),
    ("SO(2)", (2, 4, 5, 7, 8), 600, 0.12),
    ("T^2", [[1, 1, 2], [1, 2, 1]], 400, 0.05),
    ("SO(3)", (3, 5), 1000, 0.05),
]


def forced(points: np.ndarray, rng: Generator, block_size: int = 1) -> float:
    """Return the p-value had the fit claimed an ellipse through the cloud, as it seldom does."""
    training, testing = np.array_split(points, 2)
    center = np.median(training, axis=0)
    view = np.linalg.svd(training - center, full_matrices=False)[2][:2].T
    radii = 1.5 * np.median(np.abs((training - center) @ view), axis=0)
    ellipse = (radii * np.exp(1j * er.groups.SO2.grid(128)).view(float)) @ view.T
    hollow = Hollow.choose(ellipse, (training - center)[:: len(training) // 200], [view])
    resampler = Resampler(block_size, RESAMPLES, {"rng": rng, "n_jobs": 1})
    return max(resampler.sign_test(side)[0] for side in hollow.contrasts(testing - center).T)


def test(points: np.ndarray, group: str, rng: Generator, **options: object) -> er.OrbitTest:
    return er.orbit_test(points, group, n_resamples=RESAMPLES, rng=rng, **options)


def row(name: str, runs: int, trial: Callable[[Generator], tuple]) -> None:
    rates = np.mean([trial(np.random.default_rng(seed)) for seed in range(runs)], axis=0)
    print(f"| {name} | " + " | ".join(f"{rate:.3f}" for rate in rates) + " |", flush=True)


def level(runs: int) -> None:
    print("| Cloud | orbit_test | With an ellipse forced on it |")
    for name, cloud in NULLS.items():

        def trial(rng: Generator, cloud: Cloud = cloud) -> tuple:
            points = cloud(rng)
            return test(points, "SO(2)", rng).pvalue <= LEVEL, forced(points, rng) <= LEVEL

        row(name, runs, trial)


def series(runs: int) -> None:
    print("| Gaussian series, ellipse forced | Rows | Blocks of 1,000 |")
    for memory in (0.99, 0.997):

        def trial(rng: Generator, memory: float = memory) -> tuple:
            points = autoregression(rng, (20_000, 2), memory)
            return forced(points, rng) <= LEVEL, forced(points, rng, 1000) <= LEVEL

        row(f"correlation {memory}", runs, trial)


def fit(runs: int) -> None:
    print("| Noise on the orbit (1, 3) | Interval covers | fit_pvalue at the true distance |")
    cases = {
        "Gaussian, 100 points": (100, 0.0, np.inf, None),
        "Gaussian, 600 points": (600, 0.0, np.inf, None),
        "Student t, 8 degrees, 600 points": (600, 0.0, 8, None),
        "Correlation 0.9, 3,000 points": (3000, 0.9, np.inf, None),
        "The same in blocks of 75": (3000, 0.9, np.inf, 75),
    }
    for name, case in cases.items():

        def trial(rng: Generator, case: tuple = case) -> tuple:
            count, memory, freedom, block_size = case
            clean = er.datasets.random_orbit(
                "SO(2)", (1, 3), n_points=count + FRESH, rng=rng
            ).points
            noise = NOISE * np.vstack(
                [autoregression(rng, (count, 4), memory), rng.normal(size=(FRESH, 4))]
            )
            if freedom < np.inf:
                noise *= np.sqrt((freedom - 2) / rng.chisquare(freedom, (len(noise), 1)))
            points, fresh = np.split(clean + noise, [count])
            # Three of the four directions of the noise are normal to the curve.
            result = test(points, "SO(2)", rng, tolerance=NOISE * 3**0.5, block_size=block_size)
            fitted, (low, high) = result.fit, result.residual_interval
            if fitted.verdict == "orbit":
                distances = fitted.distance(fresh)
            else:
                distances = np.linalg.norm(fresh - fitted.center, axis=1)
            return low <= np.sqrt(np.mean(distances**2)) <= high, result.fit_pvalue <= LEVEL

        row(name, runs, trial)


def power(runs: int) -> None:
    print("| Orbit, points, noise | p <= 0.05 | p <= 0.01 |")
    for case in ORBITS:

        def trial(rng: Generator, case: tuple = case) -> tuple:
            group, kind, count, noise = case
            data = er.datasets.random_orbit(group, kind, n_points=count, noise=noise, rng=rng)
            pvalue = test(data.points, group, rng).pvalue
            return pvalue <= LEVEL, pvalue <= 0.01

        row(", ".join(map(str, case)), runs, trial)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (level, series, fit, power)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=tables)
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    tables[arguments.table](arguments.runs)

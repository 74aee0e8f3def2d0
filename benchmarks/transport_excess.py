"""How far the blockwise plan of `wasserstein` lies above the exact distance."""

import numpy as np

import erlangen as er
from erlangen.orbits.liedetect.transport import blockwise_plan

COUNT = 5000  # the most that is solved exactly


def orbit(group: str, weights: object) -> np.ndarray:
    return er.datasets.random_orbit(group, weights, n_points=2 * COUNT, noise=0.02, rng=0).points


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    pairs = {
        "two Gaussian samples in R^2": rng.normal(size=(2, COUNT, 2)),
        "two Gaussian samples in R^10": rng.normal(size=(2, COUNT, 10)),
        "a Gaussian and a box in R^3": (rng.normal(size=(COUNT, 3)), rng.random((3500, 3))),
        "two samples of a noisy curve": np.split(orbit("SO(2)", (1, 3)), 2),
        "two samples of a noisy torus": np.split(orbit("T^2", [[1, 1, 2], [1, 2, 1]]), 2),
    }
    for name, (a, b) in pairs.items():
        sources, targets, masses = blockwise_plan(a, b)
        bound = np.sqrt(np.average(((a[sources] - b[targets]) ** 2).sum(axis=1), weights=masses))
        print(f"{name}: {bound / er.wasserstein(a, b) - 1:.1%} above", flush=True)

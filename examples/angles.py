"""Compare found angles with true ones. A torus has no preferred origin, direction or basis."""

from itertools import product

import numpy as np


def aligned(found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Return the found angles, shape (N, d), in the origin and basis of the true ones."""
    combinations = found @ np.array(list(product(range(-2, 3), repeat=found.shape[1]))).T
    agreement = np.exp(1j * true).T @ np.exp(-1j * combinations)
    best = np.abs(agreement).argmax(axis=1)
    offsets = np.angle(agreement[np.arange(len(best)), best])
    return (combinations[:, best] + offsets) % (2 * np.pi)


def median_error(found: np.ndarray, true: np.ndarray) -> float:
    """Return the median difference in degrees, after alignment."""
    return float(np.median(np.abs(np.angle(np.exp(1j * (aligned(found, true) - true)), deg=True))))

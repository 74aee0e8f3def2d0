"""Turn a difference of mean features, and draws of it under the null, into p-values."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array
from .features import GEOMETRY, NAMES, STRUCTURE

_DENSITY = [0]
_STRUCTURE = [NAMES.index(name) for name in STRUCTURE]
_GEOMETRY = [NAMES.index(name) for name in GEOMETRY]
# The spectrum seldom sees what structure misses. This handicap, in standard deviations, gives it
# about a third of structure's share of the level.
_GEOMETRY_HANDICAP = 0.5
# Density is the one feature that every edge informs. This gives it a larger share of the level.
_DENSITY_BONUS = 0.15
# A group of constant features then scores low, instead of having its rounding errors magnified.
_LEAST_EIGENVALUE = 1e-3
# Statistics this close are tied, as mirrored permutations are up to rounding.
_TIE = 1e-9
# Features are of order 1 at most. One that varies less than this is constant but for rounding.
LEAST_SPREAD = 1e-12


@dataclass(frozen=True)
class Feature:
    """One feature of shape, measured on blocks of equal size at equal density.

    Attributes
    ----------
    name : str
    a, b : float
        Its mean in each graph.
    z : float
        ``a - b`` in standard errors.
    pvalue : float
        Adjusted for having looked at all the features.
    """

    name: str
    a: float
    b: float
    z: float
    pvalue: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """The outcome of a test. `statistics` holds the observed value and then its null draws."""

    statistics: Array
    aspects: dict[str, float]
    features: tuple[Feature, ...]


def pvalue(statistics: Array) -> float:
    """Return the share of `statistics`, the first included, that reach the first."""
    return float(np.mean(statistics >= statistics[0] - _TIE))


def overall_statistics(differences: Array, covariance: Array, ridge: float) -> Array:
    """Return the statistic against any difference, for each row of `differences`.

    Row 0 is the observed difference of the mean features, and the others are null draws with the
    given `covariance`. Density joins structure because hubs move both, and a contrast cancels them.
    """
    z, correlation = _standardise(differences, covariance)
    return np.max(
        [
            _hotelling(z, correlation, _DENSITY, ridge) + _DENSITY_BONUS,
            _hotelling(z, correlation, _DENSITY + _STRUCTURE, ridge),
            _hotelling(z, correlation, _GEOMETRY, ridge) - _GEOMETRY_HANDICAP,
        ],
        axis=0,
    )


def weigh(
    statistics: Array, differences: Array, covariance: Array, means: Array, ridge: float
) -> Evidence:
    """Say what differs, from `differences` at equal density and the two graphs' `means`."""
    z, correlation = _standardise(differences, covariance)
    structure = _hotelling(z, correlation, _STRUCTURE, ridge)
    geometry = _hotelling(z, correlation, _GEOMETRY, ridge)
    aspects = {
        "density": pvalue(np.abs(z[:, 0])),
        "shape": pvalue(np.maximum(structure, geometry - _GEOMETRY_HANDICAP)),
        "structure": pvalue(structure),
        "geometry": pvalue(geometry),
    }
    largest = np.abs(np.asfortranarray(z[1:, 1:])).max(axis=1)
    features = [
        Feature(name, float(a), float(b), float(score), pvalue(np.append(abs(score), largest)))
        for name, a, b, score in zip(NAMES[1:], means[0, 1:], means[1, 1:], z[0, 1:], strict=True)
    ]
    features.sort(key=lambda feature: -abs(feature.z))
    return Evidence(statistics, aspects, tuple(features))


def _standardise(differences: Array, covariance: Array) -> tuple[Array, Array]:
    spread = np.maximum(np.sqrt(np.diag(covariance)), LEAST_SPREAD)
    return differences / spread, covariance / np.outer(spread, spread)


def _hotelling(z: Array, correlation: Array, group: list[int], ridge: float) -> Array:
    """Return ridge Hotelling statistics as normal scores, so that groups of any size compare."""
    values, axes = np.linalg.eigh(correlation[np.ix_(group, group)])
    form = (z[:, group] @ axes) ** 2 @ (1 / (values + ridge))
    # A weighted chi-squared variable has a nearly normal cube root (Wilson and Hilferty, 1931).
    weights = np.maximum(values, _LEAST_EIGENVALUE) / (values + ridge)
    variance = 2 * np.sum(weights**2) / (9 * weights.sum() ** 2)
    return (np.cbrt(form / weights.sum()) - 1 + variance) / np.sqrt(variance)

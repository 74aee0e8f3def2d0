"""Turn a difference of mean features, and draws of it under the null, into p-values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._pvalues import pvalue
from ..._typing import Array
from ..definitions import DIRECTION, FITTED, GEOMETRY, STRUCTURE, WEIGHTS
from .ranking import Feature, rank_features

# Degrees and short cycles show most differences, and are judged together. Each other feature of
# shape is judged apart, so as not to dilute them, with this handicap in standard deviations.
_CORE = tuple(name for name in STRUCTURE if name != "assortativity")
_HANDICAP = 0.7
# Density is the one feature that every edge informs. This gives it a larger share of the level.
_DENSITY_BONUS = 0.15
# In a dense graph the patterns of weights lie along a curve, and a straight contrast across it
# would see a difference in the bend. So their correlations are shrunk hard.
_ATTRIBUTE_RIDGE = 1.0
# Weights can differ in size, in which links are heavy, or around cycles, and seldom in all three.
_WEIGHT_PARTS = (
    ("weight level", "weight spread"),
    ("strength spread", "weight at hubs", "weight in clusters"),
    ("triangle balance", "weight blocks"),
)
# The largest of those three scores is lowered by this, or weights would take most of the level.
_WEIGHT_HANDICAP = 0.3
# A group of constant features then scores low, instead of having its rounding errors magnified.
_LEAST_EIGENVALUE = 1e-3
# Features are of order 1 at most. One that varies less than this is constant but for rounding.
LEAST_SPREAD = 1e-9


@dataclass(frozen=True, eq=False)
class Evidence:
    """The outcome of a test. `statistics` holds the observed value and then its null draws."""

    statistics: Array
    aspects: dict[str, float]
    features: tuple[Feature, ...]


class Contrast(NamedTuple):
    """Differences in standard errors. A feature's row holds the observed one, then null draws."""

    names: tuple[str, ...]
    z: Array
    correlation: Array
    ridge: float

    @classmethod
    def from_differences(
        cls, names: tuple[str, ...], differences: Array, covariance: Array, ridge: float
    ) -> "Contrast":
        """Standardise the differences of density and of the named features."""
        spread = np.maximum(np.sqrt(np.diag(covariance)), LEAST_SPREAD)
        correlation = covariance / np.outer(spread, spread)
        return cls(
            ("density", *names),
            differences / spread[:, None].astype(differences.dtype),
            correlation,
            ridge,
        )

    def with_fits(self, observed: Array, null: Array) -> "Contrast":
        """Append the normal scores of the fitted features, as if independent of the others."""
        correlation = np.eye(len(self.names) + len(FITTED))
        correlation[: len(self.names), : len(self.names)] = self.correlation
        z = np.vstack([self.z, np.column_stack([observed, null])], dtype=self.z.dtype)
        return Contrast((*self.names, *FITTED), z, correlation, self.ridge)

    def score(self, *names: str) -> Array:
        """Return ridge Hotelling statistics as normal scores, so that any groups compare."""
        group = [self.names.index(name) for name in names]
        values, axes = np.linalg.eigh(self.correlation[group][:, group])
        # A weighted chi-squared variable has a nearly normal cube root (Wilson and Hilferty, 1931).
        weights = np.maximum(values, _LEAST_EIGENVALUE) / (values + self.ridge)
        variance = float(2 * np.sum(weights**2) / (9 * weights.sum() ** 2))
        whitening = (axes / np.sqrt((values + self.ridge) * weights.sum())).astype(self.z.dtype)
        parts = np.dot(whitening.T, self.z[group])
        return (np.cbrt(np.einsum("ij,ij->j", parts, parts)) - (1 - variance)) / variance**0.5

    def other_scores(self) -> dict[str, Array]:
        """Return the scores that are judged apart from density, degrees and short cycles."""
        fitted = (self.score(name) for name in FITTED if name in self.names)
        scores = {
            "assortativity": self.score("assortativity") - _HANDICAP,
            "geometry": np.max([self.score(*GEOMETRY), *fitted], axis=0) - _HANDICAP,
        }
        shrunk = self._replace(ridge=max(self.ridge, _ATTRIBUTE_RIDGE))
        if set(WEIGHTS) <= set(self.names):
            parts = [shrunk.score(*part) for part in _WEIGHT_PARTS]
            scores["weights"] = np.max(parts, axis=0) - _WEIGHT_HANDICAP
        if set(DIRECTION) <= set(self.names):
            scores["direction"] = shrunk.score(*DIRECTION)
        return scores

    def features(self, means: Array) -> tuple[Feature, ...]:
        """Return the features other than density, given the two graphs' `means`."""
        return rank_features(self.names[1:], means[:, 1:], self.z[1:].T)

    def overall(self, scores: dict[str, Array]) -> Array:
        """Return the statistic against any difference, given the `other_scores`.

        Density joins structure because hubs move both, and a contrast cancels them.
        """
        with_density = self.score("density") + _DENSITY_BONUS, self.score("density", *_CORE)
        return np.max([*with_density, *scores.values()], axis=0)


def weigh(
    contrast: Contrast, at_equal_density: Contrast, features: tuple[Feature, ...]
) -> Evidence:
    """Return the overall statistics from `contrast`, and each aspect's p-value."""
    others = at_equal_density.other_scores()
    statistics = contrast.overall(
        others if contrast is at_equal_density else contrast.other_scores()
    )
    structure = np.maximum(at_equal_density.score(*_CORE), others.pop("assortativity"))
    scores = {
        "density": np.abs(at_equal_density.z[0]),
        "shape": np.maximum(structure, others["geometry"]),
        "structure": structure,
    } | others
    return Evidence(statistics, {name: pvalue(score) for name, score in scores.items()}, features)

"""Rank the features in which networks differ, with p-values adjusted for their number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._pvalues import exceedance
from ..._typing import Array

# A summary names this many features of each kind.
_MOST_LISTED = 4


@dataclass(frozen=True)
class Feature:
    """One way in which networks can differ.

    Attributes
    ----------
    name : str
    a, b : float
        Its mean on each side.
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


def rank_features(names: tuple[str, ...], means: Array, z: Array) -> tuple[Feature, ...]:
    """Return the features, the most different first, judged against the largest of each draw."""
    largest = np.abs(np.asfortranarray(z)).max(axis=1)[1:]
    columns = zip(
        names, *means.tolist(), z[0].tolist(), exceedance(np.abs(z[0]), largest), strict=True
    )
    features = (Feature(name, a, b, score, float(p)) for name, a, b, score, p in columns)
    return tuple(sorted(features, key=lambda feature: -abs(feature.z)))


def feature_lines(features: Sequence[Feature], names: tuple[str, str]) -> list[str]:
    """Return a line of a summary for each of the first few features."""
    return [
        f"  {f.name} is higher in {names[f.a < f.b]}: {max(f.a, f.b):.3g} against "
        f"{min(f.a, f.b):.3g} ({abs(f.z):.1f} standard errors)"
        for f in features[:_MOST_LISTED]
    ]

"""Features: the sample, transformed so that one kind of noise has one size in every direction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import tee
from typing import Any

import numpy as np

from .._errors import InputError
from .._neighbors import nearest
from .._typing import Array
from .data.bulk import median
from .data.columns import (
    FEW_COLUMNS,
    MAX_TESTED,
    counters,
    dependent_blocks,
    have_twins,
    independent_columns,
    quantiles,
    stabilized_counts,
    standardize,
)
from .data.imputation import impute
from .data.reduction import Components
from .data.sample import Sample
from .models.noise import noise_named

_MAX_COLUMNS = 50_000  # all the genes of a cell; wider rows are images or volumes
_ANCHORS, _POOL, _NEIGHBORS = 200, 1500, 6
_ALIKE = 3.0  # columns whose spreads differ by less need no standardising


@dataclass(frozen=True, eq=False)
class Features:
    """What the search sees under one noise model.

    Attributes
    ----------
    noise : str
    cloud : Components
    rows : ndarray
        For each point of the cloud, its place in the sample.
    """

    noise: str
    cloud: Components
    rows: Array

    @classmethod
    def of(cls, noise: str, values: Any, *, complete: bool) -> "Features":
        """Reduce transformed rows. Where values are missing, use the rows best filled in."""
        rows = np.arange(len(values))
        if not complete:
            filled, doubt = impute(values)
            rows = np.sort(np.argsort(doubt, kind="stable")[: max(len(rows) * 2 // 3, 100)])
            values = filled[rows]
        return cls(noise, Components.of(values), rows)


class Readings:
    """The features of one sample under each noise model that suits it, likeliest first.

    There is no orbit yet, so each row is predicted by its nearest neighbours instead.
    """

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._made: dict[str, Iterator[Features]] = {}
        if not sample.complete and (empty := np.isnan(sample.values).all(axis=0)).any():
            where = "" if sample.is_whole else f" in {len(sample.positions):,} rows drawn at random"
            column = f"Column {empty.argmax()} (counted from 0)"
            raise InputError(f"{column} is all NaN{where}; leave it out.")

    @cached_property
    def plain(self) -> Features:
        """The rows as they are."""
        sample = self._sample
        values = sample if sample.complete else sample.values
        return Features.of("isotropic", values, complete=sample.complete)

    def named(self, noise: str) -> Iterator[Features]:
        """Yield the features for one noise model; the same ones on every call."""
        self._made[noise], again = tee(self._made.get(noise) or self._make(noise))
        return again

    def _make(self, noise: str) -> Iterator[Features]:
        if noise == "isotropic":
            yield self.plain
            return
        values = noise_named(noise).link(self._sample.values)
        tables: Iterable[Array]
        if noise == "counts":
            tables = [_without_overdispersion(stabilized_counts(values, self._counters))]
        elif noise == "multiplicative":
            tables = [values[:, ~self._counters]]
        else:
            # Blocks may still depend on each other through high harmonics, so try them together.
            blocks = self.blocks[:4] if len(self.blocks) > 1 else []
            tables = (
                _in_noise_units(self._standardized[:, own])
                for own in (self._relevant, *blocks)
                if len(own)
            )
        for table in tables:
            if table.size and (np.nanmax(table, axis=0) > np.nanmin(table, axis=0)).any():
                yield Features.of(noise, table, complete=self._sample.complete)

    def counts(self, features: Features) -> Array | None:
        """Return the counts that some features were made from, if they were."""
        if features.noise != "counts":
            return None
        return self._sample.values[np.ix_(features.rows, ~self._counters)]

    def likeliest(self, noise: str) -> Features:
        """Return the features for a noise model, which may be "auto"."""
        return next(iter(self) if noise == "auto" else self.named(noise), self.plain)

    def __iter__(self) -> Iterator[Features]:
        for noise in self.ranking:
            yield from self.named(noise)

    @cached_property
    def ranking(self) -> list[str]:
        """The names of the noise models worth a search, likeliest first."""
        count, n = self._sample.shape
        if not 1 < n <= _MAX_COLUMNS or count < 2 * _NEIGHBORS:
            return ["isotropic"]
        if self.are_counts:
            # Large whole numbers may be a converter's readings.
            return ["counts"] + ["isotropic"] * bool(np.median(self._pilot) > 100)
        if self.alike and n > MAX_TESTED:
            return ["isotropic"]
        values = self._pilot
        residuals = _residuals(values, values)
        if not independent_columns(residuals):
            return ["isotropic"]
        alike, columns = self.alike, self._relevant
        fits = {"isotropic": _log_likelihood(residuals.reshape(-1, 1)) * n}
        # Three columns of like size are a shape in space: a cylinder, not a ring and a spare.
        together = alike and (n <= 3 or (len(columns) == n and len(self.blocks) == 1))
        if len(columns) and not together:
            features = standardize(values[:, columns])
            fits["columns"] = _log_likelihood(_residuals(values, features))
        if np.nanmin(self._sample.values) > 0 and (values > 0).all():
            logs = np.log(values)
            fit = _log_likelihood(_residuals(logs, logs[:, ~self._counters]))
            fit -= logs[:_ANCHORS].mean(axis=0).sum()  # the Jacobian
            if fit > max(*fits.values(), _log_likelihood(residuals)) + 0.01 * n:
                fits["multiplicative"] = fit
        return sorted(fits, key=lambda name: -fits[name])

    @cached_property
    def alike(self) -> bool:
        """Whether the columns have about one spread, so that none hides behind another."""
        rows = self._sample[:200] if self._sample.complete else self._pilot
        ordered, tenth = np.sort(rows, axis=0), len(rows) // 10
        spreads = ordered[-1 - tenth].astype(float) - ordered[tenth]
        usual = spreads.min() if len(spreads) <= FEW_COLUMNS else median(spreads)
        return bool(spreads.max() < _ALIKE * usual)

    @cached_property
    def are_counts(self) -> bool:
        """Whether the values are whole numbers that scatter independently, and as Poisson's do."""
        count, n = self._sample.shape
        first = self._sample[:8].astype(float)
        if not 4 <= n <= _MAX_COLUMNS or count < 2 * _NEIGHBORS or (first % 1 > 0).sum() > 16:
            return False
        values = self._sample.values[:, ~self._counters]
        if not values.size or ((values < 0) | (values > 2**32)).any() or (values % 1 > 0).any():
            return False
        if np.nanmean(values) < 3 and (values == 0).any():  # so few that neighbours are often equal
            return True
        values = np.maximum(self._pilot[:, ~self._counters], 0)
        roots = stabilized_counts(values)  # a row's gain would move all its columns together
        residuals = _residuals(roots, roots)
        # A root of a count has variance 1, or less where the mean is small.
        expected = np.minimum(values[:_ANCHORS], 1).mean()
        scatter = np.mean(residuals**2) > 0.2 * expected
        return bool(scatter) and independent_columns(residuals) and not have_twins(residuals)

    @cached_property
    def _pilot(self) -> Array:
        """A complete copy of the first rows, without the gross outliers."""
        values = self._sample[:_POOL].astype(float)
        if not self._sample.complete:
            values = np.where(np.isnan(values), quantiles(self._sample.values, 0.5), values)
        reach = np.abs(values - np.median(values[:101], axis=0)).max(axis=1)
        return values[reach <= 10 * np.quantile(reach, 0.95)]

    @cached_property
    def _counters(self) -> Array:
        return counters(self._sample.values, self._sample.source.shape[0])

    @cached_property
    def _standardized(self) -> Array:
        return standardize(self._sample.values)

    @cached_property
    def blocks(self) -> list[Array]:
        """The sets of columns that depend on each other, and not on the rest."""
        if self._sample.shape[1] > MAX_TESTED:
            return [np.arange(self._sample.shape[1])]
        columns = np.flatnonzero(~self._counters)
        values = self._standardized
        if self.are_counts:  # a gain would tie every column to every other
            values = standardize(stabilized_counts(self._sample.values, self._counters))
        table = np.nan_to_num(values[:, columns])
        return [columns[block] for block in dependent_blocks(table)]

    @cached_property
    def _relevant(self) -> Array:
        return np.sort(np.concatenate([np.zeros(0, dtype=int), *self.blocks]))


def _residuals(values: Array, features: Array) -> Array:
    """Return the first rows, less the means of their nearest neighbours in `features`."""
    features = features - features.mean(axis=0)
    features /= np.abs(features).max() or 1.0
    near = nearest(features[:_ANCHORS], features, _NEIGHBORS + 1)[0]
    return values[: len(near)] - sum(values[column] for column in near.T[1:]) / (near.shape[1] - 1)


def _without_overdispersion(roots: Array) -> Array:
    """Turn roots of counts into Anscombe's transform for the negative binomial law.

    Under that law a root has the variance ``1 + dispersion * mean``, so the noise of the largest
    counts would otherwise outweigh the rest. One dispersion serves all the columns.
    """
    pilot = np.where(np.isnan(roots[:_POOL]), quantiles(roots, 0.5), roots[:_POOL])
    means = np.mean(pilot**2, axis=0) / 4
    excess = np.mean(_residuals(pilot, pilot) ** 2, axis=0) / (1 + 1 / _NEIGHBORS) - 1
    large = means >= median(means)
    scale = np.sqrt(max(median(excess[large] / means[large]), 1e-12)) / 2
    return np.arcsinh(scale * roots) / scale


def _in_noise_units(standardized: Array) -> Array:
    """Divide each column by how far it strays from the means of the nearest rows."""
    pilot = np.clip(np.nan_to_num(standardized[:_POOL]), -10, 10)
    deviations = np.ones(pilot.shape[1])
    for _ in range(2 if len(pilot) >= _ANCHORS else 0):
        deviations = np.sqrt(np.mean(_residuals(pilot, pilot / deviations) ** 2, axis=0)) + 0.02
    return standardized / deviations


def _log_likelihood(residuals: Array) -> float:
    """Return that of a row under normal noise with a size for each column, less a constant."""
    unit = np.abs(residuals).max() or 1.0
    variances = np.mean((residuals / unit) ** 2, axis=0)
    return float(-np.sum(np.log(variances + 1e-20) / 2 + np.log(unit)))

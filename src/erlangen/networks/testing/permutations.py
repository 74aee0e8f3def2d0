"""Relabel whole networks, or blocks of them: between two groups, or within pairs."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array

# A column that varies less than this, relative to its size, is constant but for rounding.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Relabellings:
    """The true labels in row 0 of `contrasts` and random ones below it, each of unit length.

    The product of a row with a column from `standardise` is a correlation. Student's t rises with
    it, so the two give the same test.
    """

    contrasts: Array
    paired: bool

    @classmethod
    def draw(
        cls, sizes: tuple[int, int], paired: bool, count: int, rng: np.random.Generator
    ) -> "Relabellings":
        """Draw `count` relabellings of groups of these sizes."""
        if paired:
            true = np.ones(sizes[0], np.float32)
            drawn = rng.choice(np.array([-1, 1], np.float32), (count, sizes[0]))
        else:
            true = np.repeat([1 / sizes[0], -1 / sizes[1]], sizes).astype(np.float32)
            drawn = rng.permuted(np.tile(true, (count, 1)), axis=1)
        return cls(np.vstack([true, drawn]) / np.linalg.norm(true), paired)

    @property
    def rank(self) -> int:
        """The dimension that contrasts span. One over it is the variance of a correlation."""
        return self.contrasts.shape[1] - (not self.paired)

    def standardise(self, values: Array) -> Array:
        """Centre columns with a row for each network, or take their differences within pairs.

        They are then scaled to unit length, or are 0 if constant.
        """
        half = len(values) // 2
        varying = values[:half] - values[half:] if self.paired else values - values.mean(axis=0)
        return unit_columns(varying, _ROUNDING * np.linalg.norm(values, axis=0))

    def student(self, correlation: Array) -> Array:
        """Return t, which rounding bounds where a group does not vary."""
        return correlation * np.sqrt((self.rank - 1) / np.maximum(1 - correlation**2, _ROUNDING))


def unit_columns(columns: Array, least: Array | float) -> Array:
    """Scale columns to length 1, and those no longer than `least` to 0."""
    lengths = np.linalg.norm(columns, axis=0)
    return columns / np.where(lengths > least, lengths, np.inf)

"""The rows that the search works on."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._random import as_generator
from ..._typing import Array, Seed
from .chunks import check_finite, pieces, take

MIN_POINTS = 10
SEARCH_ROWS = 4000
_MAX_ENTRIES = 2**27  # of a sample: wide rows are drawn in smaller numbers
_MAX_FEATURES = 2**22  # a 2048 x 2048 image


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows of the input, in a random order that does not depend on the input's own.

    It is indexed like an array, and copies only the part that is asked for.

    Attributes
    ----------
    source : array, shape (N, n)
        The whole input.
    stored : ndarray
        The input if it can be indexed in place, and otherwise the rows drawn from it.
    order : ndarray
        The indices of the sample's rows in `stored`.
    numbers : ndarray
        The indices in the input of the rows drawn, repeats included.
    positions : ndarray
        For each row drawn, where it stands in the sample.
    complete : bool
        Whether no value in the sample is missing.
    """

    source: Any
    stored: Array
    order: Array
    numbers: Array
    positions: Array
    complete: bool

    @classmethod
    def of(cls, rows: Any, rng: Seed, size: int = SEARCH_ROWS) -> "Sample":
        count, n = rows.shape
        if n > _MAX_FEATURES:
            raise InputError(f"A point may have up to {_MAX_FEATURES:,} coordinates, not {n:,}.")
        rng = as_generator(rng)
        size = min(count, size, max(_MAX_ENTRIES // n, 100))
        numbers = np.arange(count) if size == count else np.sort(rng.choice(count, size, False))
        in_place = isinstance(rows, np.ndarray)
        stored, drawn = (rows, numbers) if in_place else (take(rows, numbers), np.arange(size))

        keys, complete = np.empty(size, dtype=np.uint64), True
        for some in pieces(size, n):
            block = stored[drawn[some]] + np.float64(0)  # adding 0 merges the two signs of zero
            if not np.isfinite(block).all():
                check_finite(block, numbers[some])
                block[np.isnan(block)], complete = np.nan, False  # NaN has many bit patterns
            keys[some] = _fingerprints(block)
        distinct, inverse = np.unique(keys, return_inverse=True)
        positions = np.argsort(rng.permutation(len(distinct)))[inverse]
        order = np.empty(len(distinct), dtype=int)
        order[positions] = drawn  # any one of a row's repeats
        return cls(rows, stored, order, numbers, positions, complete)

    @property
    def is_whole(self) -> bool:
        """Whether every row of the input was drawn."""
        return len(self.positions) == self.source.shape[0]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.order), self.stored.shape[1]

    @cached_property
    def values(self) -> Array:
        """A floating-point copy of the whole sample."""
        return self[:].astype(float, copy=False)

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, index: Any) -> Array:
        if isinstance(index, slice) and self.stored.flags.c_contiguous:
            return self.stored.take(self.order[index], axis=0)  # several times faster
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        return self.stored[self.order[rows], columns]


def _fingerprints(block: Array) -> Array:
    """Hash the bits of each row, so that rows are told apart exactly at any magnitude."""
    bits = np.ascontiguousarray(block, dtype=float).view(np.uint64)
    return (bits ^ (bits >> 32)) @ _odd_numbers(block.shape[1])


@lru_cache(maxsize=1)
def _odd_numbers(count: int) -> Array:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | 1

"""The rows that the search works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._random import as_generator
from ..._typing import Array, Seed
from .chunks import check_finite, is_lazy, pieces, take

MIN_POINTS = 10
_SEARCH_ROWS = 4000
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
    positions : ndarray
        For each row drawn, repeats included, where it stands in the sample.
    """

    source: Any
    stored: Array
    order: Array
    positions: Array

    @classmethod
    def of(cls, rows: Any, rng: Seed) -> "Sample":
        count, n = rows.shape
        if count < MIN_POINTS:
            raise InputError(f"Too few points: {count}. At least {MIN_POINTS} rows are needed.")
        if not 2 <= n <= _MAX_FEATURES:
            raise InputError(f"A point must have 2 to {_MAX_FEATURES:,} coordinates, not {n:,}.")
        rng = as_generator(rng)
        size = min(count, _SEARCH_ROWS, max(_MAX_ENTRIES // n, 100))
        numbers = np.arange(count) if size == count else np.sort(rng.choice(count, size, False))
        stored, drawn = (take(rows, numbers), np.arange(size)) if is_lazy(rows) else (rows, numbers)

        # A fixed projection tells rows apart, and sorts them whatever their order was.
        direction = np.random.default_rng(0).uniform(-1, 1, n) / n
        keys, origin = np.empty(size), np.nan_to_num(stored[drawn[0]].astype(float))
        for some in pieces(size, n):
            block = stored[drawn[some]]
            check_finite(block, numbers[some])
            keys[some] = ((block - origin) * direction).sum(axis=1)
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        shuffle = rng.permutation(len(first))
        return cls(rows, stored, drawn[first[shuffle]], np.argsort(shuffle)[inverse])

    @property
    def is_whole(self) -> bool:
        """Whether every row of the input was drawn."""
        return len(self.positions) == len(self.source)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.order), self.stored.shape[1]

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, index: Any) -> Array:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        return self.stored[self.order[rows], columns]

"""The rows that the search works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Array, Seed
from .reduce import pieces
from .rows import take

MIN_POINTS = 10
_SEARCH_ROWS = 4000
_MAX_ENTRIES = 2**27  # of a sample held in memory: 1 GB of doubles
_MAX_FEATURES = 2**22  # a 2048 x 2048 image


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows of the input, in a random order that does not depend on the input's own.

    Attributes
    ----------
    source : array, shape (N, n)
        The whole input.
    distinct : ndarray
        The rows drawn, in their own numeric type and without repeats.
    positions : ndarray
        For each row drawn, where it stands in `distinct`.
    """

    source: Any
    distinct: Array
    positions: Array

    @property
    def is_whole(self) -> bool:
        """Whether every row of the input was drawn."""
        return len(self.positions) == len(self.source)

    @classmethod
    def of(cls, rows: Any, rng: Seed) -> "Sample":
        count, n = rows.shape
        if count < MIN_POINTS:
            raise InputError(f"Too few points: {count}. At least {MIN_POINTS} rows are needed.")
        if not 2 <= n <= _MAX_FEATURES:
            raise InputError(f"A point must have 2 to {_MAX_FEATURES:,} coordinates, not {n:,}.")
        rng = np.random.default_rng(rng)
        size = min(count, _SEARCH_ROWS, max(_MAX_ENTRIES // n, 100))
        numbers = np.arange(count) if size == count else np.sort(rng.choice(count, size, False))
        drawn = take(rows, numbers)
        # A fixed projection tells rows apart, and sorts them whatever their order was.
        direction = np.random.default_rng(0).uniform(-1, 1, n) / n
        lowest = drawn.min(axis=0).astype(float)
        keys = np.concatenate(
            [((drawn[some] - lowest) * direction).sum(axis=1) for some in pieces(drawn)]
        )
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) == 1:
            raise InputError("The data are constant: every row is the same point.")
        shuffle = rng.permutation(len(first))
        return cls(rows, drawn[first[shuffle]], np.argsort(shuffle)[inverse])

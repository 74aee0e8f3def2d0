"""Monomials, which stand in for a Fourier basis where a group cannot list its representations."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from ..._typing import Array
from .fourier import HomogeneousSpace


@lru_cache(maxsize=32)
def monomial_factors(k: int, degree: int) -> Array:
    """List the monomials in k variables up to a degree, lowest first; the factor k stands for 1."""
    return np.array(
        [
            term + (k,) * (degree - own)
            for own in range(degree + 1)
            for term in combinations_with_replacement(range(k), own)
        ],
        dtype=int,
    )


def monomial_values(points: Array, factors: Array) -> Array:
    """Return the value of each monomial at each point, shape (monomials, N)."""
    padded = np.vstack([points.T, np.ones(len(points))])
    values = padded[factors[:, 0]]
    for factor in factors.T[1:]:
        values *= padded[factor]
    return values


@dataclass(frozen=True, eq=False)
class MonomialBasis:
    """Monomials in a space's coordinates. They span the matrix coefficients of tensor powers."""

    space: HomogeneousSpace
    factors: Array

    @classmethod
    def of(cls, space: HomogeneousSpace, size: int, bandwidth: float = np.inf) -> "MonomialBasis":
        """Return the monomials up to a degree, or to the first degree that passes `size`."""
        k, degree = len(space.base), 0
        most = 4 * max(size, 256)  # the monomials of one degree can be very many
        while (
            degree + 1 <= bandwidth
            and math.comb(k + degree, k) <= size
            and math.comb(k + degree, k - 1) <= most
        ):
            degree += 1
        return cls(space, monomial_factors(k, max(degree, 1))).leading(math.comb(k + degree, k))

    @property
    def frequencies(self) -> Array:
        """The degree of each."""
        return (self.factors < len(self.space.base)).sum(axis=1, dtype=float)

    def leading(self, size: int) -> "MonomialBasis":
        """Return the first functions."""
        return MonomialBasis(self.space, self.factors[:size])

    def __call__(self, elements: Array) -> Array:
        """Return the value of each function at each element, shape (N, size)."""
        points = self.space.points(elements) / np.sqrt(np.mean(self.space.base**2))
        return monomial_values(points, self.factors).T

"""The monomials up to a degree, and the derivatives of their combinations."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from .._typing import Array


@dataclass(frozen=True)
class Monomials:
    """All monomials in some variables, in order of degree from the constant up."""

    n_variables: int
    degree: int

    @property
    def size(self) -> int:
        """The number of monomials."""
        return comb(self.n_variables + self.degree, self.degree)

    @cached_property
    def terms(self) -> dict[tuple[int, ...], int]:
        """The position of each monomial, which is written as the sorted tuple of its factors."""
        terms = (
            term
            for degree in range(self.degree + 1)
            for term in combinations_with_replacement(range(self.n_variables), degree)
        )
        return {term: position for position, term in enumerate(terms)}

    def design(self, points: Array) -> Array:
        """Return the monomials' values, shape (..., size), at points (..., n_variables)."""
        variables = np.ascontiguousarray(points.T)
        values = np.ones((self.size, *variables.shape[1:]))
        for term, position in self.terms.items():
            if term:
                values[position] = values[self.terms[term[:-1]]] * variables[term[-1]]
        return values.T

    def gradients(self, points: Array, coefficients: Array) -> Array:
        """Return the gradients (..., q, n_variables) of polynomials with coefficients (size, q)."""
        lower = Monomials(self.n_variables, self.degree - 1)
        derived = np.zeros((lower.size, coefficients.shape[1], self.n_variables))
        for term, position in self.terms.items():
            for at, variable in enumerate(term):
                rest = self.terms[term[:at] + term[at + 1 :]]
                derived[rest, :, variable] += coefficients[position]
        return np.tensordot(lower.design(points), derived, 1)

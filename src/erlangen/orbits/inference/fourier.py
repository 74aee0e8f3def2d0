"""Functions on an orbit: the matrix coefficients that agree on all the names of a point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, count, pairwise
from typing import Any

import numpy as np

from ..._typing import Array
from ...groups import SO2, SO3, SU2, CompactGroup, Group, Representation, Torus
from ...groups.linalg import complement
from ...groups.stabilizer import part_maps
from ..models.orbit import Orbit
from .nearest import Locator

_PAIRS = 96  # random elements of the stabiliser; so many generate it
_SAME = 1e-5  # between unit vectors; far above the error of locating a point of the orbit


@dataclass(frozen=True, eq=False)
class HomogeneousSpace:
    """The orbit ``rho(g) @ base`` of an orthogonal representation without fixed coordinates."""

    representation: Representation
    base: Array

    @classmethod
    @lru_cache(maxsize=16)
    def defining(cls, group: Group) -> "HomogeneousSpace":
        """Return a group as the orbit of its own matrices, or of as many columns as fix them."""
        if isinstance(group, Torus):
            return cls(group.representation(np.eye(group.dim)), np.tile([1.0, 0.0], group.dim))
        if group == SU2:
            return cls(SU2.representation([4]), np.eye(4)[0])
        matrices = group.defining if isinstance(group, CompactGroup) else SO3.representation([3])
        return cls(
            Representation(group, matrices.irreps * matrices.dim), np.eye(matrices.dim).ravel()
        )

    @property
    def group(self) -> Group:
        return self.representation.group

    def points(self, elements: Array) -> Array:
        """Return the point of each element."""
        return self.representation.act(elements, self.base)

    def locate(self, points: Array) -> Array:
        """Return an element for the nearest point of the space to each row."""
        return self._locator(points)[0]

    @cached_property
    def orbit(self) -> Orbit:
        dim = self.representation.dim
        return Orbit(self.representation, self.base, np.eye(dim), np.zeros(dim))

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.orbit)

    @cached_property
    def _synonyms(self) -> Array:
        """Pairs of elements with one point, shape (2, pairs, width)."""
        elements = self.representation.group.sample(_PAIRS, rng=1)
        found, squares = self._locator(self.points(elements))
        return np.array([elements, found])[:, squares < 1e-14 * (self.base @ self.base)]

    def fixed_vectors(self, irrep: Any) -> Array:
        """Return rows v whose ``pi(g) @ v`` list each function of an irreducible type once."""
        group = self.representation.group
        first, second = Representation(group, (irrep,)).as_matrix(self._synonyms)
        dim = first.shape[-1]
        _, changes, axes = np.linalg.svd((first - second).reshape(-1, dim), full_matrices=False)
        spent = list(axes[changes > _SAME * np.sqrt(len(first))])
        # In odd dimensions only scalars commute; otherwise v and i v give the same functions.
        maps = np.eye(dim)[None] if dim % 2 else part_maps(group, irrep, irrep)
        vectors = []
        while (rest := complement(np.reshape(spent, (-1, dim)).T) if spent else np.eye(dim)).size:
            vectors.append(rest[:, 0])
            spent += list(maps @ rest[:, 0])
        return np.reshape(vectors, (-1, dim))

    def smallest(self) -> "HomogeneousSpace":
        """Return the same space in few coordinates: the group's own matrices, if it acts freely."""
        group = self.representation.group
        if isinstance(group, CompactGroup):
            return self
        space = HomogeneousSpace.defining(group)
        first, second = space.points(self._synonyms)
        return space if np.allclose(first, second, atol=_SAME) else self


CIRCLE = HomogeneousSpace.defining(SO2)
SPHERE = HomogeneousSpace(SO3.representation([3]), np.eye(3)[2])


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """The smoothest functions on a space, from the constant on, in order of frequency.

    They are characters on tori and entries of Wigner matrices on SO(3) and SU(2), orthonormal
    under the Haar measure. For other groups they are monomials in the space's coordinates, which
    span the matrix coefficients of the tensor powers, and the frequency is the degree.

    Attributes
    ----------
    terms : tuple
        For each irreducible type its label and fixed vectors, or for each degree its monomials.
    frequencies : ndarray, shape (size,)
    """

    space: HomogeneousSpace
    terms: tuple[tuple[Any, Array], ...]
    frequencies: Array

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, space: HomogeneousSpace, size: int, bandwidth: float = np.inf) -> "FourierBasis":
        """Return the functions up to a frequency, or to the first frequency that passes `size`."""
        terms, frequencies = [], [0.0]
        for frequency, number, term in _terms(space):
            if frequency > bandwidth or (len(frequencies) > size and frequency > frequencies[-1]):
                break
            if number > 4 * max(size, 256):  # the monomials of one degree can be very many
                break
            terms.append(term)
            frequencies += [frequency] * number
        return cls(space, tuple(terms), np.array(frequencies))

    @classmethod
    def along(cls, orbit: Orbit) -> "FourierBasis":
        """Return the functions that an orbit's own standard coordinates are, part by part."""
        representation, terms, frequencies = orbit.representation, [], [0.0]
        for irrep, block in zip(representation.irreps, representation.blocks, strict=True):
            vector = orbit.base[block] / np.linalg.norm(orbit.base[block])
            terms.append((irrep, vector[None]))
            speed = np.linalg.norm(representation.generators[:, block, block] @ vector)
            frequencies += [float(speed)] * len(vector)
        return cls(
            HomogeneousSpace(representation, orbit.base), tuple(terms), np.array(frequencies)
        )

    @property
    def labels(self) -> list[Any]:
        """The irreducible type of each term."""
        return [irrep for irrep, _ in self.terms]

    def leading(self, size: int) -> "FourierBasis":
        """Return the first functions; `size` must end a frequency."""
        numbers = np.cumsum(
            [len(table) if irrep is None else table.size for irrep, table in self.terms]
        )
        terms = self.terms[: np.searchsorted(numbers, size)]
        return FourierBasis(self.space, terms, self.frequencies[:size])

    @cached_property
    def blocks(self) -> list[slice]:
        """The functions of each term; the constant is function 0."""
        ends = np.cumsum([1, *(vectors.size for _, vectors in self.terms)]).tolist()
        return [slice(*pair) for pair in pairwise(ends)]

    def select(self, chosen: Iterable[int]) -> "FourierBasis":
        """Return the constant and the functions of some terms."""
        order = sorted(chosen)
        frequencies = np.concatenate([[0.0], *(self.frequencies[self.blocks[i]] for i in order)])
        return FourierBasis(self.space, tuple(self.terms[i] for i in order), frequencies)

    def series(self, coefficients: Array) -> Orbit:
        """Return the orbit that a series with coefficients (size, k) traces."""
        irreps = tuple(irrep for irrep, vectors in self.terms for _ in vectors)
        base = np.concatenate([np.sqrt(v.shape[1]) * v.ravel() for _, v in self.terms])
        return Orbit(
            Representation(self.space.group, irreps), base, coefficients[1:].T, coefficients[0]
        )

    def __call__(self, elements: Array) -> Array:
        """Return the value of each function at each element, shape (N, size)."""
        group, columns = self.space.representation.group, [np.ones((len(elements), 1))]
        for irrep, table in self.terms:
            if irrep is None:
                points = self.space.points(elements) / np.linalg.norm(self.space.base)
                values = (np.sqrt(points.shape[1]) * points)[:, table].prod(axis=2)
            else:
                values = Representation(group, (irrep,)).act(elements[:, None], table)
                values = np.sqrt(table.shape[1]) * values.reshape(len(elements), table.size)
            columns.append(values)
        return np.hstack(columns)


def _terms(space: HomogeneousSpace) -> Iterator[tuple[float, int, tuple[Any, Array]]]:
    """Yield a frequency, a number of functions and the term that gives them, without end."""
    group = space.representation.group
    if not isinstance(group, CompactGroup):
        for irrep in group.irreps():
            if (vectors := space.fixed_vectors(irrep)).size:
                # The fastest turn about each generator: the weights, or the spin thrice over.
                speeds = np.linalg.norm(group.irrep_generators(irrep), 2, axis=(1, 2))
                frequency = np.linalg.norm(speeds) if group.abelian else speeds[0]
                yield round(float(frequency), 9), vectors.size, (irrep, vectors)
    for degree in count(1):
        factors = np.array(list(combinations_with_replacement(range(len(space.base)), degree)))
        yield degree, len(factors), (None, factors)

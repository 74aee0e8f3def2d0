"""Functions on an orbit: the matrix coefficients that agree on all the names of a point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ..._typing import Array
from ...groups import SO2, SO3, SU2, CompactGroup, Group, Representation, Torus
from ...groups.base import Irrep
from ...groups.linalg import complement
from ...groups.stabilizer import part_maps
from ..models.orbit import Orbit
from .nearest import Locator

Term: TypeAlias = tuple[Irrep, Array]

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

    def fixed_vectors(self, irrep: Irrep) -> Array:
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
        if not has_fourier_basis(group):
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
    under the Haar measure.

    Attributes
    ----------
    terms : tuple
        For each irreducible type, its label and fixed vectors.
    frequencies : ndarray, shape (size,)
    """

    space: HomogeneousSpace
    terms: tuple[Term, ...]
    frequencies: Array

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, space: HomogeneousSpace, size: int, bandwidth: float = np.inf) -> "FourierBasis":
        """Return the functions up to a frequency, or to the first frequency that passes `size`."""
        terms, frequencies = [], [0.0]
        for frequency, term in _terms(space):
            if frequency > bandwidth or (len(frequencies) > size and frequency > frequencies[-1]):
                break
            terms.append(term)
            frequencies += [frequency] * term[1].size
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
    def labels(self) -> list[Irrep]:
        """The irreducible type of each term."""
        return [irrep for irrep, _ in self.terms]

    def leading(self, size: int) -> "FourierBasis":
        """Return the terms that lie among the first `size` functions."""
        return self.select(i for i, block in enumerate(self.blocks) if block.stop <= size)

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

    @cached_property
    def functions(self) -> HomogeneousSpace:
        """The space whose coordinates are the functions, all but the constant."""
        irreps = tuple(irrep for irrep, vectors in self.terms for _ in vectors)
        base = np.concatenate([np.sqrt(v.shape[1]) * v.ravel() for _, v in self.terms])
        return HomogeneousSpace(Representation(self.space.group, irreps), base)

    def series(self, coefficients: Array) -> Orbit:
        """Return the orbit that a series with coefficients (size, k) traces."""
        space = self.functions
        return Orbit(space.representation, space.base, coefficients[1:].T, coefficients[0])

    def __call__(self, elements: Array) -> Array:
        """Return the value of each function at each element, shape (N, size)."""
        values = np.ones((len(elements), len(self.frequencies)))
        if self.terms:
            values[:, 1:] = self.functions.points(elements)
        return values


def has_fourier_basis(group: Group) -> bool:
    """Whether the group can list all its irreducible representations."""
    return not isinstance(group, CompactGroup)


def smoothest(space: HomogeneousSpace, size: int) -> FourierBasis:
    """Return the smoothest functions on a space: the constant, and at most `size` others."""
    return FourierBasis.of(space, size).leading(size + 1)


def _terms(space: HomogeneousSpace) -> Iterator[tuple[float, Term]]:
    """Yield every frequency with its term, lowest first."""
    group = space.group
    for irrep in group.irreps():
        if (vectors := space.fixed_vectors(irrep)).size:
            # The fastest turn about each generator: the weights, or the spin thrice over.
            speeds = np.linalg.norm(group.irrep_generators(irrep), 2, axis=(1, 2))
            frequency = np.linalg.norm(speeds) if group.abelian else speeds[0]
            yield round(float(frequency), 9), (irrep, vectors)

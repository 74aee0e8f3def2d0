"""Real orthogonal representations as immutable values."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import InputError
from .._typing import Array

if TYPE_CHECKING:
    from .base import Group


@dataclass(frozen=True, repr=False)
class Representation:
    """A sum of irreducible representations, followed by coordinates that stay fixed.

    Build one with the group's ``representation`` method.

    Attributes
    ----------
    group : Group
    irreps : tuple
        A label for each non-trivial part: its weight vector for a torus, and its dimension
        for SO(3) and SU(2).
    fixed : int
        The number of trailing coordinates on which the group acts trivially.
    """

    group: Group
    irreps: tuple[Any, ...]
    fixed: int = 0

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The real dimension of each irreducible part, in order."""
        return tuple(self.group.irrep_generators(irrep).shape[1] for irrep in self.irreps)

    @cached_property
    def blocks(self) -> tuple[slice, ...]:
        """The coordinates of each irreducible part."""
        return tuple(slice(a, b) for a, b in pairwise(accumulate(self.sizes, initial=0)))

    @property
    def turned(self) -> Representation:
        """The same without its fixed coordinates."""
        return Representation(self.group, self.irreps) if self.fixed else self

    @cached_property
    def dims(self) -> tuple[int, ...]:
        """The sorted real dimensions of the non-trivial irreducible parts."""
        return tuple(sorted(self.sizes))

    @cached_property
    def dim(self) -> int:
        """The dimension of the space acted on."""
        return sum(self.dims) + self.fixed

    @property
    def weights(self) -> Array | None:
        """For a torus, a (d, m) integer array with a column for each plane; otherwise None."""
        if not self.group.abelian:
            return None
        return np.array(self.irreps, dtype=int).reshape(-1, self.group.dim).T

    @cached_property
    def generators(self) -> Array:
        """Block-diagonal skew matrices, shape (group.dim, dim, dim); read-only."""
        generators = np.zeros((self.group.dim, self.dim, self.dim))
        for irrep, block in zip(self.irreps, self.blocks, strict=True):
            generators[:, block, block] = self.group.irrep_generators(irrep)
        generators.flags.writeable = False
        return generators

    def part_means(self, values: Array) -> Array:
        """Replace each of the turned coordinates' values by the mean over its irreducible part."""
        return self._averaging @ values

    @cached_property
    def _averaging(self) -> Array:
        parts = np.repeat(np.arange(len(self.sizes)), self.sizes)
        same = parts[:, None] == parts
        return same / same.sum(axis=0)

    def act(self, elements: Array, vectors: Array) -> Array:
        """Apply elements to vectors of shape (..., dim), with broadcasting."""
        turned = sum(self.sizes)
        vectors = np.asarray(vectors, dtype=float)
        moved = self.group.rotate(self.irreps, np.asarray(elements), vectors[..., :turned])
        if not self.fixed:
            return moved
        still = np.broadcast_to(vectors[..., turned:], (*moved.shape[:-1], self.fixed))
        return np.concatenate([moved, still], axis=-1)

    def as_matrix(self, elements: Array) -> Array:
        """Return the orthogonal matrices of elements, shape (..., dim, dim)."""
        return self.act(np.asarray(elements)[..., None, :], np.eye(self.dim)).mT

    def is_orbit_equivalent(self, other: Representation) -> bool:
        """Whether the two have the same orbits after a change of basis.

        Fixed coordinates are ignored, and so is the choice between SO(3) and SU(2).
        """
        return self.group.factors == other.group.factors and self.group.equivalent(self, other)

    def __add__(self, other: Representation) -> Representation:
        if other.group != self.group:
            raise InputError(f"Cannot add representations of {self.group} and {other.group}.")
        return Representation(self.group, self.irreps + other.irreps, self.fixed + other.fixed)

    def __str__(self) -> str:
        rows = [self.dims] if self.weights is None else self.weights
        text = "; ".join(", ".join(map(str, row)) for row in rows)
        return f"({text}) + {self.fixed} fixed" if self.fixed else f"({text})"

    def __repr__(self) -> str:
        return f"<Representation {self} of {self.group}>"

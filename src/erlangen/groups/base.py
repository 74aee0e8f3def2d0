"""A group and its real orthogonal representations: two types that define each other."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from .._checks import finite
from .._errors import InputError
from .._typing import Array, Seed

# The label of an irreducible representation: a weight for a torus, a dimension for SO(3) and
# SU(2), and a position among its own parts for any other group.
Weight: TypeAlias = tuple[int, ...]
Irrep: TypeAlias = Weight | int
Label = TypeVar("Label", bound=Irrep)


class Group(ABC, Generic[Label]):
    """A compact connected Lie group.

    Elements are the rows of an array, so that a batch behaves like one element. Vectors of
    the Lie algebra are rows of `dim` coefficients on the generators.
    """

    @property
    @abstractmethod
    def factors(self) -> tuple[str, ...]:
        """The sorted Cartan types of the algebra's ideals, with ``"U1"`` for each circle."""

    @property
    @abstractmethod
    def dim(self) -> int:
        """The dimension of the group."""

    @cached_property
    def abelian(self) -> bool:
        """Whether the group is a torus."""
        return set(self.factors) == {"U1"}

    @property
    def identity(self) -> Array:
        """The neutral element."""
        return self.exp(np.zeros(self.dim))

    @abstractmethod
    def exp(self, vectors: Array) -> Array:
        """Map vectors of the algebra to elements.

        Parameters
        ----------
        vectors : ndarray, shape (..., dim)

        Examples
        --------
        >>> from erlangen.groups import SO3
        >>> SO3.exp(np.array([0, 0, np.pi / 2])).round(3)
        array([0.   , 0.   , 0.707, 0.707])
        """

    @abstractmethod
    def log(self, elements: Array) -> Array:
        """Map elements to vectors of the algebra; a right inverse of `exp`.

        Parameters
        ----------
        elements : ndarray, shape (..., width)

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> np.degrees(SO2.log(np.radians([350.0]))).round()
        array([-10.])
        """

    @abstractmethod
    def step(self, elements: Array, vectors: Array) -> Array:
        """Return ``exp(vector) * element``, at least to first order in the vector.

        Parameters
        ----------
        elements : ndarray, shape (..., width)
        vectors : ndarray, shape (..., dim)

        Examples
        --------
        >>> from erlangen.groups import SO3
        >>> SO3.log(SO3.step(SO3.identity, np.array([0.01, 0, 0]))).round(4)
        array([0.01, 0.  , 0.  ])
        """

    @abstractmethod
    def compose(self, first: Array, second: Array) -> Array:
        """Return the product ``first * second``.

        Parameters
        ----------
        first, second : ndarray, shape (..., width)

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> np.degrees(SO2.compose(np.radians([300.0]), np.radians([90.0]))).round()
        array([30.])
        """

    def inverse(self, elements: Array) -> Array:
        """Return the inverse of each element.

        Parameters
        ----------
        elements : ndarray, shape (..., width)

        Examples
        --------
        >>> from erlangen.groups import SU2
        >>> g = SU2.sample(5, rng=0)
        >>> np.allclose(SU2.compose(g, SU2.inverse(g)), SU2.identity)
        True
        """
        return self.exp(-self.log(np.asarray(elements, dtype=float)))

    @abstractmethod
    def sample(self, n: int, *, rng: Seed = None) -> Array:
        """Draw `n` elements from the Haar measure.

        Parameters
        ----------
        n : int
        rng : int or Generator, optional

        Examples
        --------
        >>> from erlangen.groups import SO3
        >>> SO3.sample(10, rng=0).shape
        (10, 4)
        """

    def grid(self, n: int) -> Array:
        """Return `n` fixed elements, of which every leading part is evenly spread.

        Parameters
        ----------
        n : int

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> np.degrees(SO2.grid(3)).round().ravel()
        array([180.,  42., 265.])
        """
        return self.sample(n, rng=0)

    @abstractmethod
    def irrep_generators(self, irrep: Label) -> Array:
        """Return the skew generators, shape (dim, k, k), of a real irreducible representation.

        Parameters
        ----------
        irrep : tuple of int or int
            A label, as `irreps` yields them.

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> SO2.irrep_generators((3,))[0]
        array([[ 0., -3.],
               [ 3.,  0.]])
        """

    @abstractmethod
    def rotate(self, irreps: tuple[Label, ...], elements: Array, vectors: Array) -> Array:
        """Apply a sum of irreducible representations to vectors, with broadcasting.

        Parameters
        ----------
        irreps : tuple
            The label of each part.
        elements : ndarray, shape (..., width)
        vectors : ndarray, shape (..., m)

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> SO2.rotate(((2,),), np.radians([45.0]), np.array([1.0, 0.0])).round(3) + 0
        array([0., 1.])
        """

    @abstractmethod
    def irreps(self) -> Iterator[Label]:
        """Yield the labels of the non-trivial irreducible representations, smoothest first.

        Examples
        --------
        >>> from itertools import islice
        >>> from erlangen.groups import SU2
        >>> list(islice(SU2.irreps(), 4))
        [4, 3, 8, 5]
        """

    @abstractmethod
    def read_off(self, algebra: Array) -> Iterator[tuple[Representation, Array]]:
        """Yield the representations that an estimated algebra suggests, likeliest first.

        Parameters
        ----------
        algebra : ndarray, shape (D, n, n)
            Orthonormal skew matrices that nearly span a Lie algebra. D may exceed `dim`.

        Yields
        ------
        representation : Representation
        frame : ndarray, shape (n, n)
            Orthogonal, with ``frame @ representation.generators @ frame.T`` near the algebra.

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> generators = SO2.representation([2, 6]).generators
        >>> next(SO2.read_off(generators / np.linalg.norm(generators)))[0]
        <Representation (1, 3) of SO(2)>
        """

    def guess(self, irreps: tuple[Label, ...], base: Array, vectors: Array) -> Array | None:
        """Return the elements that take a base to vectors on or near its orbit, by a formula.

        A group that has no such formula returns None.

        Parameters
        ----------
        irreps : tuple
            The label of each part.
        base : ndarray, shape (m,)
        vectors : ndarray, shape (N, m)

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> weights, base = SO2.representation([2, 3]), np.ones(4)
        >>> SO2.guess(weights.irreps, base, weights.act([[1.0], [5.0]], base)).ravel()
        array([1., 5.])
        """
        return None

    def equivalent(self, first: Representation, second: Representation) -> bool:
        """Whether two representations of groups with this algebra have the same orbits.

        Parameters
        ----------
        first, second : Representation

        Examples
        --------
        >>> from erlangen.groups import SO3, SU2
        >>> SO3.equivalent(SO3.representation([5]), SU2.representation([5]))
        True
        """
        return first.dims == second.dims

    def as_elements(self, values: Any) -> Array:
        """Check coordinates that a caller gives, and return them as elements.

        Parameters
        ----------
        values : array_like, shape (..., width)
            For SO(2) the last axis may be left out.

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> SO2.as_elements([0, 1, 2]).shape
        (3, 1)
        """
        width = len(self.identity)
        elements = finite(values, "The array of group coordinates")
        if width == 1 and elements.shape[-1:] != (1,):
            elements = elements[..., None]
        if elements.shape[-1:] != (width,):
            raise InputError(
                f"An element of {self} has {width} coordinates; got shape {elements.shape}."
            )
        return elements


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
    irreps: tuple[Irrep, ...]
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
        """Replace each of the turned coordinates' values by the mean over its irreducible part.

        Parameters
        ----------
        values : ndarray, shape (dim - fixed,)

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> SO2.representation([1, 2]).part_means(np.array([0, 2, 4, 6]))
        array([1., 1., 5., 5.])
        """
        return self._averaging @ values

    @cached_property
    def _averaging(self) -> Array:
        parts = np.repeat(np.arange(len(self.sizes)), self.sizes)
        same = parts[:, None] == parts
        return same / same.sum(axis=0)

    def act(self, elements: Array, vectors: Array) -> Array:
        """Apply elements to vectors, with broadcasting.

        Parameters
        ----------
        elements : array_like, shape (..., width)
        vectors : array_like, shape (..., dim)

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> SO2.representation([1, 2]).act([np.pi], [1, 0, 1, 0]).round(3) + 0
        array([-1.,  0.,  1.,  0.])
        """
        turned = sum(self.sizes)
        vectors = np.asarray(vectors, dtype=float)
        moved = self.group.rotate(self.irreps, np.asarray(elements), vectors[..., :turned])
        if not self.fixed:
            return moved
        still = np.broadcast_to(vectors[..., turned:], (*moved.shape[:-1], self.fixed))
        return np.concatenate([moved, still], axis=-1)

    def as_matrix(self, elements: Array) -> Array:
        """Return the orthogonal matrices of elements, shape (..., dim, dim).

        Parameters
        ----------
        elements : array_like, shape (..., width)

        Examples
        --------
        >>> from erlangen.groups import SO3
        >>> SO3.representation([3, 5]).as_matrix(SO3.sample(10, rng=0)).shape
        (10, 8, 8)
        """
        return self.act(np.asarray(elements)[..., None, :], np.eye(self.dim)).mT

    def is_orbit_equivalent(self, other: Representation) -> bool:
        """Whether the two have the same orbits after a change of basis.

        Fixed coordinates are ignored, and so is the choice between SO(3) and SU(2).

        Parameters
        ----------
        other : Representation

        Examples
        --------
        >>> from erlangen.groups import SO2
        >>> SO2.representation([1, 2]).is_orbit_equivalent(SO2.representation([4, -2]))
        True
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

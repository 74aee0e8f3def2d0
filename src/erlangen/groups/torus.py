"""Tori, with SO(2) as the torus of dimension one."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, combinations, count, product
from typing import Any

import numpy as np

from .._errors import InputError
from .._random import as_generator
from .._typing import Array, Seed
from . import lattice, phasors
from .base import Group, Representation, Weight
from .linalg import complement, invariant_planes

_QUARTER_TURN = np.array([[0.0, -1.0], [1.0, 0.0]])
_MAX_ENUMERATED = 500_000  # about a minute of work


@dataclass(frozen=True, repr=False)
class Torus(Group[Weight]):
    """The torus T^d. An element is a row of d angles in [0, 2 pi).

    Parameters
    ----------
    rank : int
        d.

    Examples
    --------
    >>> Torus(2), Torus(1)
    (T^2, SO(2))
    """

    rank: int

    def __post_init__(self) -> None:
        if self.rank < 1:
            raise InputError(f"A torus has dimension 1 or more; got {self.rank}.")

    def __repr__(self) -> str:
        return "SO(2)" if self.rank == 1 else f"T^{self.rank}"

    @property
    def factors(self) -> tuple[str, ...]:
        return ("U1",) * self.rank

    @property
    def dim(self) -> int:
        return self.rank

    def exp(self, vectors: Array) -> Array:
        angles = vectors - 2 * np.pi * np.floor(np.divide(vectors, 2 * np.pi))
        return np.where((angles >= 0) & (angles < 2 * np.pi), angles, 0.0)  # against rounding

    def log(self, elements: Array) -> Array:
        return elements - 2 * np.pi * np.rint(np.divide(elements, 2 * np.pi))

    def compose(self, first: Array, second: Array) -> Array:
        return self.exp(first + second)

    def step(self, elements: Array, vectors: Array) -> Array:
        return self.compose(vectors, elements)

    def sample(self, n: int, *, rng: Seed = None) -> Array:
        return 2 * np.pi * as_generator(rng).random((n, self.rank))

    def grid(self, n: int) -> Array:
        return 2 * np.pi * lattice.even_cube(n, self.rank)

    def irrep_generators(self, irrep: Weight) -> Array:
        return np.multiply.outer(irrep, _QUARTER_TURN)

    def rotate(self, irreps: tuple[Weight, ...], elements: Array, vectors: Array) -> Array:
        halves = np.dot(elements.reshape(-1, self.rank), _half_weights(irreps, self.rank))
        turns = phasors.from_half_angles(halves).reshape(*elements.shape[:-1], len(irreps))
        return phasors.turn(vectors, turns)

    def guess(self, irreps: tuple[Weight, ...], base: Array, vectors: Array) -> Array | None:
        if (inverses := _inverses(irreps)) is None:
            return None
        # Whole multiples of the phases give the angles, and the rest is least squares.
        whole, least = inverses
        phases = np.angle(phasors.turn(vectors, base[::2] - 1j * base[1::2]).view(complex))
        angles = phases @ whole
        return self.exp(angles + self.log(phases - angles @ np.transpose(irreps)) @ least)

    def irreps(self) -> Iterator[Weight]:
        for size in count(1):
            squared_norm = size**2 if self.rank == 1 else size
            yield from (w for w in _sphere(self.rank, squared_norm) if w > (0,) * self.rank)

    def equivalent(self, first: Representation, second: Representation) -> bool:
        return lattice.equivalent(np.array(first.irreps).T, np.array(second.irreps).T)

    def representation(self, weights: Any) -> Representation:
        """Return the representation that turns one plane for each column of integer weights.

        Parameters
        ----------
        weights : array_like of int, shape (d, m), or (m,) for SO(2)
            A zero column is a fixed plane.

        Examples
        --------
        >>> Torus(2).representation([[1, 0, 1], [0, 1, 1]])
        <Representation (1, 0, 1; 0, 1, 1) of T^2>
        """
        matrix = np.atleast_2d(weights)
        if matrix.shape[:-1] != (self.rank,) or (matrix != np.rint(matrix)).any():
            raise InputError(f"The weights of {self} are {self.rank} row(s) of integers.")
        irreps = tuple(tuple(w) for w in matrix.astype(int).T.tolist() if any(w))
        return Representation(self, irreps, 2 * (matrix.shape[1] - len(irreps)))

    def representations(self, n: int, max_weight: int) -> list[Representation]:
        """List, up to orbit equivalence, the representations whose orbits fill R^n.

        These have ``n // 2`` distinct weights of rank d, with entries up to `max_weight`.

        Parameters
        ----------
        n, max_weight : int

        Examples
        --------
        >>> [str(each) for each in SO2.representations(4, 3)]
        ['(1, 2)', '(1, 3)', '(2, 3)']
        """
        span = range(-max_weight, max_weight + 1)
        if math.comb(len(span) ** self.rank // 2, n // 2) > _MAX_ENUMERATED:
            raise InputError(
                f"{self} has too many representations in R^{n} with weights to {max_weight} to "
                "list. Lower max_weight; detect needs no list."
            )
        irreps = [w for w in product(span, repeat=self.rank) if w > (0,) * self.rank]
        irreps.sort(key=lambda w: np.dot(w, w))
        classes: dict[bytes, list[Representation]] = defaultdict(list)
        for chosen in combinations(irreps, n // 2):
            weights = np.array(chosen).T
            if chosen and np.linalg.matrix_rank(weights) == self.rank:
                alike = classes[lattice.fingerprint(weights)]
                if not any(self.equivalent(Representation(self, chosen), other) for other in alike):
                    weights = lattice.normal_form(lattice.primitive(weights))[0]
                    alike.append(Representation(self, self.representation(weights).irreps, n % 2))
        return [found for alike in classes.values() for found in alike]

    def read_off(self, algebra: Array) -> Iterator[tuple[Representation, Array]]:
        planes, rates = invariant_planes(algebra[: self.rank])
        if np.linalg.matrix_rank(rates, rtol=1e-6) < self.rank:
            return
        best = lattice.approximations(rates)[:2]
        # An estimate can be biased as well as noisy, so the best lattices' neighbours follow.
        for weights in chain(best, map(lattice.primitive, lattice.neighbors(best, rates))):
            turned, axes = arrange(weights, planes)
            rest = complement(axes)
            yield Representation(self, turned.irreps, rest.shape[1]), np.hstack([axes, rest])


def arrange(weights: Array, planes: Array) -> tuple[Representation, Array]:
    """Put weights in normal form, and order and orient planes (n, m, 2) to match.

    Returns the representation on the turned planes and their axes, shape (n, dim).
    """
    turned = weights.any(axis=0)
    weights, signs, order = lattice.normal_form(weights[:, turned])
    planes = planes[:, turned] * np.column_stack([np.ones(len(signs)), signs])
    return Torus(len(weights)).representation(weights), planes[:, order].reshape(len(planes), -1)


@lru_cache(maxsize=64)
def _half_weights(irreps: tuple[Weight, ...], rank: int) -> Array:
    return np.reshape(irreps, (-1, rank)).T / 2


@lru_cache(maxsize=64)
def _inverses(irreps: tuple[Weight, ...]) -> tuple[Array, Array] | None:
    """Return an integer right inverse of the weights, if there is one, and the pseudo-inverse."""
    weights = np.transpose(irreps)
    whole = lattice.right_inverse(weights)
    return None if whole is None else (whole, weights.T @ np.linalg.inv(weights @ weights.T))


def _sphere(dim: int, squared_norm: int) -> Iterator[Weight]:
    """Yield the integer vectors of a given squared norm."""
    bound = math.isqrt(squared_norm)
    if dim == 1:
        yield from ((w,) for w in sorted({bound, -bound}) if w * w == squared_norm)
        return
    for w in range(bound, -bound - 1, -1):
        yield from ((w, *rest) for rest in _sphere(dim - 1, squared_norm - w * w))


SO2 = Torus(1)

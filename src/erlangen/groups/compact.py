"""Any compact connected group, given by the matrices of its Lie algebra."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product

import numpy as np

from .._random import as_generator
from .._typing import Array, Seed
from . import lattice, structure
from .base import Group, Representation
from .linalg import (
    ROUNDING,
    exact_intertwiners,
    generic_element,
    invariant_planes,
    structure_constants,
)

_IN_CACHE = 2**14  # entries of matrices, or short vectors
_TAYLOR = 1 / np.cumprod(np.arange(1.0, 13)).reshape(4, 3)  # of (e^x - 1) / x


@dataclass(frozen=True, repr=False)
class CompactGroup(Group[int]):
    """A matrix group. An element is a row of exponential coordinates.

    Attributes
    ----------
    name : str
    kinds : tuple of str
        The sorted Cartan types of its ideals.
    parts : tuple of ndarray
        The generators of each irreducible part of the representation that defines it. The
        label of a part is its position here.
    """

    name: str
    kinds: tuple[str, ...]
    parts: tuple[Array, ...] = field(compare=False)

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, CompactGroup)
            and len(self.parts) == len(other.parts)
            and all(map(np.array_equal, self.parts, other.parts))
        )

    @property
    def factors(self) -> tuple[str, ...]:
        return self.kinds

    @property
    def dim(self) -> int:
        return len(self.parts[0])

    @cached_property
    def defining(self) -> Representation:
        """The representation that defines the group."""
        return Representation(self, tuple(self.irreps()))

    @cached_property
    def _adjoint(self) -> Array:
        return structure_constants(self.defining.generators).mT

    @cached_property
    def _torus(self) -> tuple[Array, Array]:
        return structure.unit_lattice(self.defining.generators)

    def exp(self, vectors: Array) -> Array:
        return np.array(vectors, dtype=float)

    def log(self, elements: Array) -> Array:
        return np.array(elements, dtype=float)

    def step(self, elements: Array, vectors: Array) -> Array:
        derivative = _exponential(np.tensordot(elements, self._adjoint, 1), quotient=True)
        # exp is singular where a root reaches 2 pi; the damping keeps the step bounded there.
        damping = (0.01 * np.vecdot(vectors, vectors) + 1e-14)[..., None, None] * np.eye(self.dim)
        pulled = derivative.mT @ vectors[..., None]
        return elements + np.linalg.solve(derivative.mT @ derivative + damping, pulled)[..., 0]

    def compose(self, first: Array, second: Array) -> Array:
        # Follow the path from `second` in short steps, then correct by Newton's method.
        representation = self.defining
        product_ = np.broadcast_to(second, np.broadcast_shapes(first.shape, second.shape))
        for _ in range(16):
            product_ = self.step(product_, first / 16)
        target = representation.as_matrix(first) @ representation.as_matrix(second)
        coordinates = np.linalg.pinv(representation.generators.reshape(self.dim, -1))
        for _ in range(40):
            errors = target @ representation.as_matrix(product_).mT
            vectors = errors.reshape(*errors.shape[:-2], len(coordinates)) @ coordinates
            if np.abs(vectors).max(initial=0) < 1e-13:
                break
            product_ = self.step(product_, vectors)
        return product_

    def sample(self, n: int, *, rng: Seed = None) -> Array:
        # Weyl's integration formula: a random conjugate of an element of the maximal torus,
        # drawn with density prod sin^2(root / 2).
        rng = as_generator(rng)
        periods, roots = self._torus
        batches, ceiling = [np.zeros((0, self.dim))], 0.0
        while sum(map(len, batches)) < n:
            vectors = rng.uniform(-0.5, 0.5, (20_000, len(periods))) @ periods
            density = np.prod(np.sin(vectors @ roots / 2) ** 2, axis=1)
            ceiling = ceiling or 1.25 * density.max()
            batches.append(vectors[ceiling * rng.random(len(vectors)) < density])
        vectors = np.concatenate(batches)[:n]
        shifts = np.array(list(product((0, 1, -1), repeat=len(periods)))) @ periods
        vectors += shifts[np.argmin(vectors @ shifts.T + np.vecdot(shifts, shifts) / 2, axis=1)]
        # A short random word in random elements is Haar-distributed to rounding error.
        letters = _exponential(np.tensordot(rng.normal(0, 2, (32, self.dim)), self._adjoint, 1))
        words, parts = rng.integers(len(letters), size=(24, n)), 1 + n // _IN_CACHE
        for part, own in zip(
            np.array_split(vectors, parts), np.array_split(words, parts, 1), strict=True
        ):
            for word in own:
                for index, letter in enumerate(letters):
                    rows = np.flatnonzero(word == index)
                    part[rows] = part.take(rows, axis=0) @ letter
        return vectors

    def irrep_generators(self, irrep: int) -> Array:
        return self.parts[irrep]

    def rotate(self, irreps: tuple[int, ...], elements: Array, vectors: Array) -> Array:
        generators = Representation(self, irreps).generators
        return (_exponential(np.tensordot(elements, generators, 1)) @ vectors[..., None])[..., 0]

    def irreps(self) -> Iterator[int]:
        yield from range(len(self.parts))

    def equivalent(self, first: Representation, second: Representation) -> bool:
        # The weights of a maximal torus determine a representation.
        return first.dims == second.dims and lattice.equivalent(_weights(first), _weights(second))

    def read_off(self, algebra: Array) -> Iterator[tuple[Representation, Array]]:
        exact = structure.close(algebra)
        for ideals in sums_of(structure.split(exact) if exact is not None else []):
            if structure.symmetry_of(ideals).factors == self.factors:
                yield generated_by(ideals)


def generated_by(ideals: Sequence[structure.Ideal]) -> tuple[Representation, Array]:
    """Return the representation that ideals generate, and the frame that splits it."""
    generators = np.concatenate([ideal.generators for ideal in ideals])
    # The eigenspaces of a generic symmetric element of the commutant are irreducible.
    commuting = generic_element(exact_intertwiners(generators, generators))
    values, vectors = np.linalg.eigh(commuting + commuting.T)
    spaces = np.split(vectors, np.flatnonzero(np.diff(values) > ROUNDING) + 1, axis=1)
    spaces.sort(key=lambda axes: (axes.shape[1] == 1, axes.shape[1]))
    parts = tuple(axes.T @ generators @ axes for axes in spaces if axes.shape[1] > 1)
    group = CompactGroup(structure.group_name(ideals), structure.symmetry_of(ideals).factors, parts)
    fixed = len(spaces) - len(parts)
    return Representation(group, tuple(range(len(parts))), fixed), np.hstack(spaces)


def _weights(representation: Representation) -> Array:
    """Return the integer weights of a maximal torus, with a column for each turned plane."""
    generators = representation.turned.generators
    periods = structure.unit_lattice(generators)[0]
    rates = invariant_planes(np.tensordot(periods, generators, 1))[1]
    return np.rint(rates / (2 * np.pi)).astype(int)


def sums_of(ideals: Sequence[structure.Ideal]) -> list[tuple[structure.Ideal, ...]]:
    """List the non-empty sums of ideals, smallest first."""
    sums = [s for size in range(len(ideals)) for s in combinations(ideals, size + 1)]
    return sorted(sums, key=lambda chosen: structure.symmetry_of(chosen).dim)


def _exponential(matrices: Array, *, quotient: bool = False) -> Array:
    """Return e^X, or else (e^X - 1) / X, for a batch of small matrices, by scaling and squaring."""
    if matrices.ndim > 2 and len(matrices) > 1 and matrices.size > _IN_CACHE:
        halves = np.array_split(matrices, 2)
        return np.concatenate([_exponential(half, quotient=quotient) for half in halves])
    largest = np.sqrt(np.einsum("...ij,...ij->...", matrices, matrices).max(initial=0) / 2)
    halvings = int(np.ceil(np.log2(1 + 3 * largest)))  # at norm 1/3, twelve terms are exact
    identity, small = np.eye(matrices.shape[-1]), matrices / 2**halvings
    # Paterson and Stockmeyer: Horner's rule in the cube, with quadratics for coefficients.
    square = small @ small
    cube, powers = square @ small, np.array([np.broadcast_to(identity, small.shape), small, square])
    series, *lower = np.tensordot(_TAYLOR, powers, 1)[::-1]
    for quadratic in lower:
        series = quadratic + cube @ series
    exponential = identity + small @ series
    for _ in range(halvings):
        if quotient:
            series = (series + exponential @ series) / 2
        exponential = exponential @ exponential
    return series if quotient else exponential

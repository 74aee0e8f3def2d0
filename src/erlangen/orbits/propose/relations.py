"""Integer relations among phases: vectors k for which ``k . phase`` is nearly constant.

The points of a torus orbit have one phase in each turned plane, and the weights are the
integer vectors orthogonal to all the relations.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array
from ...groups import SO2, lattice, phasors

MEDIAN_CHI2 = 0.455  # the median of the square of a standard normal variable
CONVINCING = 3.0  # a relation's variance over what the noise explains
_SPREAD_OUT = 2.4  # variance of a phase, in radians squared; a uniform one has 5.4
_LUCK = 48  # among n rows, the best of thousands of vectors divides that by exp(48 / n)
_ROWS = 256  # enough to tell a relation from none
_SHORT_VECTORS = 1200


@dataclass(frozen=True, eq=False)
class Relations:
    """Independent relations, the safest first.

    Attributes
    ----------
    vectors : ndarray of int, shape (r, m)
    constants : ndarray, shape (r,)
    excesses : ndarray, shape (r,)
        The variance of each ``k . phase``, over what the noise of the phases explains.
    """

    vectors: Array
    constants: Array
    excesses: Array

    @classmethod
    def among(cls, vectors: Array, phases: Array, noise: Array) -> "Relations":
        """Test vectors, and keep an independent set of those that hold."""
        vectors = vectors[vectors.any(axis=1)]
        sums = vectors @ phases[:_ROWS].T
        constants = np.angle(phasors.from_half_angles(sums / 2).sum(axis=1))
        squares = np.sort(SO2.log(sums - constants[:, None]) ** 2, axis=1)
        variances = squares[:, squares.shape[1] // 2] / MEDIAN_CHI2
        excesses = variances / (vectors**2 @ noise)
        # Among relations that the noise explains, the short ones are the safest.
        order = np.lexsort([(vectors**2).sum(axis=1), np.maximum(excesses, CONVINCING)])
        chosen: list[int] = []
        rest = vectors.astype(float)
        for index in order[variances[order] < _SPREAD_OUT * math.exp(-_LUCK / sums.shape[1])]:
            if len(chosen) == len(noise) - 1:
                break
            if (size := rest[index] @ rest[index]) > 1e-9:
                chosen.append(index)
                rest = rest - (rest @ rest[index])[:, None] * (rest[index] / size)
        return cls(vectors[chosen], constants[chosen], excesses[chosen])

    @property
    def convincing(self) -> Array:
        return self.vectors[self.excesses < CONVINCING]


def find_relations(phases: Array, noise: Array, enough: int) -> Relations:
    """Search for relations among phases with given variances, until `enough` are convincing."""
    m = len(noise)
    found = Relations(np.zeros((0, m), dtype=int), np.zeros(0), np.zeros(0))
    if m == 1 or not enough:
        return found

    def candidates() -> Iterator[Array]:
        yield from _normal_to_steps(phases)
        for _ in range(m):  # each new relation brings others within reach
            known = found.convincing
            yield _most_coherent(phases, known)
            if len(found.convincing) <= len(known):
                break
        yield _congruent(phases, noise)

    for vectors in candidates():
        found = Relations.among(np.vstack([found.vectors, vectors]), phases, noise)
        if len(found.convincing) >= enough:
            break
    return found


def _normal_to_steps(phases: Array) -> Iterator[Array]:
    """Yield bases of Z^m whose short vectors are nearly normal to the steps between neighbours.

    This is the cheapest way, and works while neighbours lie on one strand.
    """
    m = phases.shape[1]
    circles = phasors.from_half_angles(phases / 2).view(float)
    near, distances = nearest(circles[: 64 if m < 6 else 256], circles, 8)
    steps = SO2.log(phases[near[:, 1:]] - phases[: len(near), None]).reshape(-1, m)
    steps = steps[distances[:, 1:].ravel().argsort()[: len(steps) // 2]]
    spreads, axes = np.linalg.eigh(steps.T @ steps)
    spreads = np.maximum(spreads / (spreads[-1] + 1e-300), 0)
    basis = np.eye(m, dtype=int)
    for power in (1.0, 0.5):  # the higher power trusts the tangent more
        basis = lattice.reduce_basis(basis @ (axes * np.maximum(spreads**power, 1e-6))) @ basis
        yield basis


def _congruent(phases: Array, noise: Array) -> Array:
    """Solve ``k . (phase_i - phase_0) = 0`` modulo 2 pi at a few points, by lattice reduction.

    This finds relations of any length with no neighbours at all, if the noise is low.
    """
    m, deviation = len(noise), max(float(np.sqrt(noise.mean())), 1e-5)
    count = min(math.ceil(3 * m / -math.log(min(deviation, 0.3))) + 4, 16, len(phases) - 1)
    differences = (phases[1 : count + 1] - phases[0]).T
    basis = np.block(
        [[deviation * np.eye(m), differences], [np.zeros((count, m)), 2 * np.pi * np.eye(count)]]
    )
    return lattice.reduce_basis(basis)[:m, :m]


@lru_cache(maxsize=32)
def _short_vectors(dim: int) -> Array:
    """Return the shortest integer vectors with a positive leading entry, shortest first."""
    if dim == 1:
        return np.arange(1, _SHORT_VECTORS + 1)[:, None]
    # A cube of this half side holds enough, so none is longer than its half diagonal.
    half = math.ceil(((2 * _SHORT_VECTORS + 1) ** (1 / dim) - 1) / 2)
    heads = np.vstack([np.zeros(dim - 1, dtype=int), _short_vectors(dim - 1)])
    bound = math.isqrt(dim * half**2)
    tails = np.arange(-bound, bound + 1)
    squares = np.add.outer((heads**2).sum(axis=1), tails**2)
    squares[0, : bound + 1] = squares.max() + 1  # zero, and vectors that lead with a negative
    limit = np.partition(squares, _SHORT_VECTORS - 1, axis=None)[_SHORT_VECTORS - 1]
    head, tail = np.nonzero(squares <= limit)
    vectors = np.column_stack([heads[head], tails[tail]])
    return vectors[np.lexsort([*-vectors.T[::-1], squares[head, tail]])[:_SHORT_VECTORS]]


def _most_coherent(phases: Array, known: Array) -> Array:
    """Try every vector that is short modulo the known relations; this withstands any noise."""
    m = phases.shape[1]
    inverse = np.linalg.pinv(known)
    basis = lattice.reduce_basis(1.0001 * np.eye(m) - inverse @ known)[len(known) :]
    vectors = _short_vectors(len(basis)) @ basis
    vectors -= np.rint(vectors @ inverse).astype(int) @ known
    sums = vectors.astype(np.float32) @ phases[:_ROWS].T.astype(np.float32)
    coherence = np.hypot(np.einsum("vn->v", np.cos(sums)), np.einsum("vn->v", np.sin(sums, sums)))
    return vectors[np.argsort(-coherence)[: 8 * m]]

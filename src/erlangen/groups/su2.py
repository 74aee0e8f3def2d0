"""SU(2) and its quotient SO(3)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, takewhile
from typing import Any

import numpy as np

from .._errors import InputError
from .._random import as_generator
from .._typing import Array, Seed
from . import lattice, phasors, spin
from .base import Group, Representation
from .linalg import complement

_DENSE = 48  # coordinates; in more, the zeros of block-diagonal matrices cost too much
_CONJUGATE = np.array([-1, -1, -1, 1])
# Left multiplication by i, j, k and 1, as signed permutations of (x, y, z, w).
_PRODUCTS = np.eye(4)[[3, 2, 1, 0, 2, 3, 0, 1, 1, 0, 3, 2, 0, 1, 2, 3]]
_PRODUCTS[[1, 3, 6, 7, 8, 11]] *= -1
# The sides (z, -x, .) and (w, y, .) of the triangles that hold the Euler angles.
_SIDES = np.eye(4)[[2, 0, 0, 3, 1, 0]] * np.c_[[1, -1, 0, 1, 1, 0]]


@dataclass(frozen=True, repr=False)
class Rotations(Group[int]):
    """SU(2) if `spinors`, otherwise SO(3). An element is a unit quaternion, scalar last.

    The generators satisfy ``[A1, A2] = A3``, so vectors of the algebra are rotation vectors.

    Parameters
    ----------
    spinors : bool

    Examples
    --------
    >>> Rotations(spinors=True), Rotations(spinors=False)
    (SU(2), SO(3))
    """

    spinors: bool

    def __repr__(self) -> str:
        return "SU(2)" if self.spinors else "SO(3)"

    @property
    def factors(self) -> tuple[str, ...]:
        return ("A1",)

    @property
    def dim(self) -> int:
        return 3

    def _canonical(self, quaternions: Array) -> Array:
        """Scale to unit norm and, in SO(3), choose the sign that makes the scalar positive."""
        norms = np.sqrt(np.einsum("...i,...i->...", quaternions, quaternions))[..., None]
        return quaternions / (norms if self.spinors else np.copysign(norms, quaternions[..., 3:]))

    def as_elements(self, values: Any) -> Array:
        quaternions = super().as_elements(values)
        if not quaternions.any(axis=-1).all():
            raise InputError("A zero quaternion is not a rotation.")
        return self._canonical(quaternions)

    def exp(self, vectors: Array) -> Array:
        half = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
        axial = np.sinc(half / np.pi) / 2 * vectors
        return self._canonical(np.concatenate([axial, np.cos(half)], axis=-1))

    def log(self, elements: Array) -> Array:
        elements = self._canonical(np.asarray(elements))
        sine = np.linalg.norm(elements[..., :3], axis=-1, keepdims=True)
        axis = np.where(sine > 0, elements[..., :3] / np.where(sine > 0, sine, 1), [1, 0, 0])
        return 2 * np.arctan2(sine, elements[..., 3:]) * axis

    def compose(self, first: Array, second: Array) -> Array:
        return self._canonical(np.einsum("...a,...ab->...b", first, _multiples(second)))

    def step(self, elements: Array, vectors: Array) -> Array:
        # Once normalised, (vector, 2) is exp(vector) to second order.
        moves = np.einsum("...a,...ab->...b", vectors, _multiples(elements)[..., :3, :])
        return self._canonical(moves + 2 * elements)

    def _from_cube(self, cube: Array) -> Array:
        """Map the uniform measure of the unit cube to the Haar measure (Hopf coordinates)."""
        radii = np.sqrt(np.column_stack([cube[:, 0], 1 - cube[:, 0]]))
        turns = np.array([2 * np.pi, 2 * np.pi if self.spinors else np.pi])
        return self._canonical(
            (radii * phasors.from_half_angles(turns / 2 * cube[:, 1:])).view(float)
        )

    def sample(self, n: int, *, rng: Seed = None) -> Array:
        return self._from_cube(as_generator(rng).random((n, 3)))

    def grid(self, n: int) -> Array:
        return self._from_cube(lattice.even_cube(n, 3))

    def irrep_generators(self, irrep: int) -> Array:
        return spin.generators(irrep)

    def rotate(self, irreps: tuple[int, ...], elements: Array, vectors: Array) -> Array:
        if len(irreps) > 1 and vectors.shape[-1] > _DENSE:
            half = len(irreps) // 2
            parts = np.split(vectors, [sum(irreps[:half])], axis=-1)
            pairs = zip((irreps[:half], irreps[half:]), parts, strict=True)
            return np.concatenate([self.rotate(own, elements, part) for own, part in pairs], -1)
        # With Euler angles, the element is three turns about z with a fixed tilt between them.
        pad, tilt, rates = _euler_factors(irreps)
        sides = _SIDES @ elements.reshape(-1, 4).T
        squares = sides * sides
        np.sqrt(squares[1] + squares[4], out=sides[2])
        np.sqrt(squares[0] + squares[3], out=sides[5])
        turns = phasors.from_half_angles(np.arctan2(sides[:3], sides[3:]).T @ rates)
        turns = turns.reshape(3, *elements.shape[:-1], rates.shape[-1])
        for turn, change in zip(turns, (pad, tilt, tilt.T), strict=True):
            vectors = phasors.turn(vectors @ change, turn)
        return vectors @ pad.T

    def guess(self, irreps: tuple[int, ...], base: Array, vectors: Array) -> Array | None:
        generators = _generators(irreps)
        if (axes := spin.distinct_axes(generators, np.vstack([base, vectors]))) is None:
            return None
        # The axis fixes the element, but for a turn about it and a flip: try some, and slide.
        tilts = self._tilts(axes)
        upright = self.rotate(irreps, tilts[1:] * _CONJUGATE, vectors)
        turns = self.compose(_turns(irreps), tilts[0] * _CONJUGATE)
        points = self.rotate(irreps, turns, base)
        tangents = points @ generators[2].T
        speed = np.linalg.norm(tangents[0])
        slides = upright @ (tangents.T / speed)
        near = (upright @ (2 * points.T) + slides * slides).argmax(axis=1)
        rest = np.zeros((len(vectors), 3))
        rest[:, 2] = slides[np.arange(len(near)), near] / speed
        return self.compose(tilts[1:], self.step(turns.take(near, axis=0), rest))

    def _tilts(self, axes: Array) -> Array:
        """Return the shortest rotations that take the z axis to some others, of any length."""
        x, y, z = axes.T
        scalar = z + np.copysign(np.sqrt(x * x + y * y + z * z) + 1e-100, z)
        return self._canonical(np.array([-y, x, 0 * z, scalar]).T)

    def irreps(self) -> Iterator[int]:
        for doubled in count(1):
            if doubled % 2 == 0:
                yield doubled + 1
            elif self.spinors:
                yield 2 * doubled + 2

    def _irreps_within(self, n: int) -> list[int]:
        return sorted(d for d in takewhile(lambda d: d <= 2 * n + 2, self.irreps()) if d <= n)

    def representation(self, dims: Sequence[int]) -> Representation:
        """Return the sum of the real irreducible representations of the given dimensions.

        Parameters
        ----------
        dims : sequence of int
            Odd or, for SU(2), multiples of 4 as well. Each 1 is a fixed coordinate.

        Examples
        --------
        >>> SU2.representation([4, 3, 1])
        <Representation (3, 4) + 1 fixed of SU(2)>
        """
        irreps = tuple(sorted(int(dim) for dim in dims if dim != 1))
        if wrong := set(dims) - {1, *self._irreps_within(max(irreps, default=0))}:
            kinds = "odd or multiples of 4" if self.spinors else "odd"
            raise InputError(f"The dimensions of {self} are {kinds}; got {sorted(wrong)}.")
        return Representation(self, irreps, len(dims) - len(irreps))

    def representations(self, n: int) -> list[Representation]:
        """List every non-trivial representation in R^n.

        Parameters
        ----------
        n : int

        Examples
        --------
        >>> [str(each) for each in SO3.representations(6)]
        ['(3) + 3 fixed', '(3, 3)', '(5) + 1 fixed']
        """
        sums: list[tuple[int, ...]] = [()]
        for dim in self._irreps_within(n):
            sums = [s + (dim,) * k for s in sums for k in range((n - sum(s)) // dim + 1)]
        return [Representation(self, s, n - sum(s)) for s in sorted(sums) if s]

    def read_off(self, algebra: Array) -> Iterator[tuple[Representation, Array]]:
        allowed = [1, *self._irreps_within(algebra.shape[1])]
        for triple in spin.triples(algebra) if len(algebra) >= 3 else ():
            for candidate in spin.corrections(triple):
                representation = self.representation(spin.partition(candidate, allowed))
                if representation.irreps:
                    axes = spin.align(candidate, representation.sizes)
                    yield representation, np.hstack([axes, complement(axes)])


def _multiples(quaternions: Array) -> Array:
    """Return i q, j q, k q and q, shape (..., 4, 4), with the quaternions contiguous in memory."""
    rows = np.reshape(quaternions, (-1, 4))
    return (_PRODUCTS @ rows.T).T.reshape(*np.shape(quaternions), 4)


@lru_cache(maxsize=64)
def _generators(irreps: tuple[int, ...]) -> Array:
    return Representation(SU2, irreps).generators


@lru_cache(maxsize=64)
def _turns(irreps: tuple[int, ...]) -> Array:
    """Return turns about the z axis, half of them after a flip of that axis."""
    period = np.pi if all(dim % 2 for dim in irreps) else 2 * np.pi
    halves = period * lattice.even_cube(8 * max(irreps), 1)
    turns = phasors.from_half_angles(halves / 2).view(float)[:, ::-1]
    return np.kron(np.eye(2), np.ones((len(turns) // 2, 2))) * np.hstack([turns, turns])


@lru_cache(maxsize=64)
def _euler_factors(irreps: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """Return what `Rotations.rotate` needs, acting on rows.

    These are the map that pads each part to whole planes, the quarter turn that takes the
    y axis to the z axis, and the half angle of each plane in each of the three turns, as a map of
    (p, m, t), where ``w + iz = cos(t) exp(ip)`` and ``y - ix = sin(t) exp(im)``.
    """
    generators = _generators(irreps)
    used = np.concatenate([np.arange(dim + dim % 2) < dim for dim in irreps])
    pad = np.eye(len(used))[used]
    values, vectors = np.linalg.eigh(-1j * generators[0])
    tilt = ((vectors * np.exp(-0.5j * np.pi * values)) @ vectors.conj().T).real
    weights = np.rint(2 * np.diag(pad.T @ generators[2] @ pad, -1)[::2]) / 2
    turns = np.array([[1, -1, 0], [0, 0, 2], [1, 1, 0]])
    return pad, pad.T @ tilt @ pad, np.multiply.outer(turns, weights / 2)


SO3 = Rotations(spinors=False)
SU2 = Rotations(spinors=True)

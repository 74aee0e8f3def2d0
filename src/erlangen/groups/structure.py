"""Structure theory of compact Lie algebras given by skew matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._typing import Array
from . import lattice
from .linalg import (
    ROUNDING,
    brackets,
    complement,
    generic_element,
    invariant_planes,
    orthonormal,
    structure_constants,
)


@dataclass(frozen=True)
class Symmetry:
    """A compact Lie algebra, up to isomorphism.

    Attributes
    ----------
    dim : int
    factors : tuple of str
        The sorted Cartan types of the simple ideals, with ``"U1"`` for each dimension of the
        centre. C2 is written B2, and D3 is written A3.
    """

    dim: int
    factors: tuple[str, ...]

    def __str__(self) -> str:
        return " + ".join(self.factors) or "0"


@dataclass(frozen=True, eq=False)
class Ideal:
    """A simple ideal, or one circle of the centre."""

    kind: str
    generators: Array


def close(algebra: Array) -> Array | None:
    """Return the Lie algebra nearest to a span of skew matrices, or None if none is near.

    Newton's method drives to zero the part of the brackets that leaves the span.
    """
    previous = np.inf
    for _ in range(30):
        algebra = orthonormal(algebra)
        constants = structure_constants(algebra)
        defect = brackets(algebra, algebra) - np.tensordot(constants, algebra, 1)
        size = float(np.linalg.norm(defect))
        if size < 1e-13 * len(algebra):
            return algebra
        if size > 0.8 * previous:
            return None
        previous = size
        algebra = algebra - _closing_step(algebra, constants, defect)
    return None


def _closing_step(algebra: Array, constants: Array, defect: Array) -> Array:
    from scipy.sparse.linalg import LinearOperator, lsqr

    flat, pairs = algebra.reshape(len(algebra), -1), constants.reshape(-1, len(algebra))

    def outside(matrices: Array) -> Array:
        rows = matrices.reshape(-1, flat.shape[1])
        return (rows - rows @ flat.T @ flat).ravel()

    def forward(change: Array) -> Array:
        change = outside(change).reshape(algebra.shape)
        half = brackets(change, algebra)
        return outside(
            half - half.swapaxes(0, 1) - (pairs @ change.reshape(flat.shape)).reshape(half.shape)
        )

    def backward(errors: Array) -> Array:
        errors = outside(errors).reshape(defect.shape)
        both = errors - errors.swapaxes(0, 1)
        pulled = (algebra @ both - both @ algebra).sum(axis=1)
        return outside(pulled - (pairs.T @ errors.reshape(len(pairs), -1)).reshape(pulled.shape))

    operator = LinearOperator((defect.size, algebra.size), forward, backward, dtype=float)
    damping = 0.1 * np.linalg.norm(defect) / len(algebra)
    step = lsqr(operator, defect.ravel(), damp=damping, atol=3e-3, btol=3e-3, iter_lim=60)[0]
    step = step.reshape(algebra.shape)
    return (step - step.mT) / 2


def cartan_subalgebra(adjoint: Array) -> Array:
    """Return orthonormal rows of coefficients that span a maximal abelian subalgebra."""
    _, values, rows = np.linalg.svd(generic_element(adjoint))
    return rows[values <= ROUNDING * max(values[0], 1.0)]


def split(algebra: Array) -> list[Ideal]:
    """Split an exact orthonormal algebra into circles and simple ideals.

    Simple ideals are the connected components of the root system, scaled so that their long
    roots have length 1. The centre is rounded to the nearest closed torus.
    """
    from scipy.sparse.csgraph import connected_components

    adjoint = structure_constants(algebra).mT
    cartan = cartan_subalgebra(adjoint)
    ideals, central = [], cartan
    if len(cartan) < len(algebra):
        planes, roots = invariant_planes(np.tensordot(cartan, adjoint, 1))
        n_ideals, labels = connected_components(np.abs(roots.T @ roots) > ROUNDING)
        for own in labels == np.arange(n_ideals)[:, None]:
            torus = complement(complement(roots[:, own])).T @ cartan
            rows = np.vstack([planes[:, own].reshape(len(algebra), -1).T, torus])
            lengths = np.linalg.norm(roots[:, own], axis=0)
            kind = cartan_type(len(torus), lengths)
            ideals.append(Ideal(kind, np.tensordot(rows, algebra, 1) / lengths.max()))
        central = complement(roots).T @ cartan
    if len(central):
        planes, rates = invariant_planes(np.tensordot(central, algebra, 1))
        turns = np.einsum("ip,jp->pij", planes[..., 1], planes[..., 0])
        circles = np.tensordot(lattice.approximations(rates)[0], turns - turns.mT, 1)
        ideals = [Ideal("U1", circle[None]) for circle in circles] + ideals
    return ideals


def cartan_type(rank: int, lengths: Array) -> str:
    """Name a simple algebra from its rank and the lengths of its positive roots."""
    n_roots, n_short = len(lengths), np.count_nonzero(lengths < 0.9 * lengths.max())
    if not n_short:
        letter = {rank * (rank - 1): "D", rank * (rank + 1) // 2: "A"}.get(n_roots, "E")
    elif n_roots == rank**2:
        letter = "B" if n_short == rank else "C"
    else:
        letter = "G" if rank == 2 else "F"
    return f"{letter}{rank}"


def symmetry_of(ideals: Sequence[Ideal]) -> Symmetry:
    """Return the isomorphism type of a sum of ideals."""
    dim = sum(len(ideal.generators) for ideal in ideals)
    return Symmetry(dim, tuple(sorted(ideal.kind for ideal in ideals)))


def unit_lattice(generators: Array) -> tuple[Array, Array]:
    """Describe a maximal torus of the group that exact generators make.

    Returns
    -------
    periods : ndarray, shape (rank, dim)
        A short basis of the vectors of the Cartan subalgebra whose exponential is 1.
    roots : ndarray, shape (dim, n_roots)
        The positive roots, as linear forms on the algebra.
    """
    adjoint = structure_constants(generators).mT
    cartan = cartan_subalgebra(adjoint)
    _, weights = invariant_planes(np.tensordot(cartan, generators, 1))
    periods = 2 * np.pi * lattice.primitive(weights) @ np.linalg.pinv(weights) @ cartan
    _, roots = invariant_planes(np.tensordot(cartan, adjoint, 1))
    return lattice.reduce_basis(periods) @ periods, cartan.T @ roots


def group_name(ideals: Sequence[Ideal]) -> str:
    """Name the group that ideals generate, as a product up to a finite central subgroup."""
    circles = sum(ideal.kind == "U1" for ideal in ideals)
    simple = [ideal for ideal in ideals if ideal.kind != "U1"]
    names = sorted(_simple_name(ideal.kind, _centre_order([ideal])) for ideal in simple)
    if names == ["SU(2)", "SU(2)"] and _centre_order(simple) == 2:
        names = ["SO(4)"]
    return " x ".join(["SO(2)" if circles == 1 else f"T^{circles}"] * bool(circles) + names)


def _centre_order(ideals: Sequence[Ideal]) -> int:
    """Return the order of the centre of a semisimple matrix group."""
    periods, roots = unit_lattice(np.concatenate([ideal.generators for ideal in ideals]))
    on_periods = np.rint(periods @ roots / (2 * np.pi))
    return round(abs(np.linalg.det(on_periods @ np.linalg.pinv(lattice.primitive(on_periods)))))


def _simple_name(kind: str, centre: int) -> str:
    letter, rank = kind[0], int(kind[1:])
    if (kind, centre) in {("A1", 1), ("A3", 1), ("A3", 2)}:
        return "SO(3)" if rank == 1 else "SO(6)"
    if (kind, centre) == ("B2", 2):
        return "Sp(2)"
    return {
        "A": f"SU({rank + 1})",
        "B": f"{'SO' if centre == 1 else 'Spin'}({2 * rank + 1})",
        "C": f"Sp({rank})",
        "D": f"{'SO' if centre <= 2 else 'Spin'}({2 * rank})",
    }.get(letter, kind)

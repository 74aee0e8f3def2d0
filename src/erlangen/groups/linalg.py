"""Linear algebra on families of matrices and on their structure constants."""

import numpy as np

from .._typing import Array

# Relative size below which a quantity computed from an exact algebra is rounding error.
ROUNDING = 1e-7


def polar(matrix: Array) -> Array:
    """Return the nearest matrix with orthonormal rows or columns; batches allowed."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def orthonormal(matrices: Array) -> Array:
    """Return the nearest family that is orthonormal in the Frobenius product."""
    return polar(matrices.reshape(len(matrices), -1)).reshape(matrices.shape)


def complement(columns: Array) -> Array:
    """Return orthonormal columns that span everything orthogonal to the given ones."""
    left, values, _ = np.linalg.svd(columns)
    return left[:, np.count_nonzero(values > ROUNDING * values.max(initial=0)) :]


def brackets(first: Array, second: Array) -> Array:
    """Return every commutator ``[first[a], second[b]]``, shape (A, B, n, n)."""
    return first[:, None] @ second - second @ first[:, None]


def structure_constants(algebra: Array) -> Array:
    """Return c with ``[A_a, A_b] = sum_c c[a, b, c] A_c`` in the least-squares sense."""
    dim = len(algebra)
    coordinates = np.linalg.pinv(algebra.reshape(dim, -1))
    return brackets(algebra, algebra).reshape(dim, dim, -1) @ coordinates


def killing_form(constants: Array) -> Array:
    """Return the matrix of ``trace(ad(x) ad(y))`` from structure constants."""
    return np.tensordot(constants, constants, ([1, 2], [2, 1]))


def restrict(constants: Array, rows: Array) -> Array:
    """Return the structure constants on orthonormal rows, dropping what brackets leave their span.

    That is the subalgebra if the rows span one, and the quotient if they complement an ideal.
    """
    return rows @ np.tensordot(rows, constants, 1) @ rows.T


def generic_element(algebra: Array, seed: int = 0) -> Array:
    """Return a fixed combination of the matrices that satisfies no special relation."""
    return np.tensordot(np.random.default_rng(seed).standard_normal(len(algebra)), algebra, 1)


def invariant_planes(algebra: Array) -> tuple[Array, Array]:
    """Reduce nearly commuting skew matrices to rotations of common planes.

    Returns
    -------
    planes : ndarray, shape (n, m, 2)
        Orthonormal axes of each turned plane.
    rates : ndarray, shape (len(algebra), m)
        The angular velocity of each matrix in each plane.
    """
    best = -1.0, np.empty(0), np.empty(0)
    for seed in range(8):  # close eigenvalues mix their planes: keep the cleanest of a few tries
        values, vectors = np.linalg.eigh(-1j * generic_element(algebra, seed))
        vectors = vectors[:, values > ROUNDING * values[-1]]
        rates = np.einsum("ij,aij->aj", vectors.conj(), algebra @ vectors).imag
        best = max(best, ((rates**2).sum(), vectors, rates), key=lambda found: found[0])
    _, vectors, rates = best
    return np.sqrt(2) * np.stack([vectors.real, -vectors.imag], axis=-1), rates


def intertwiners(target: Array, source: Array) -> tuple[Array, Array]:
    """Return orthonormal maps X and their defects ``sum_a |T_a X - X S_a|^2``, least first."""
    n, m = target.shape[1], source.shape[1]
    form = 2 * np.einsum("aij,alk->ikjl", target, source, optimize=False)
    form -= np.einsum("ij,kl->ikjl", (target @ target).sum(axis=0), np.eye(m))
    form -= np.einsum("ij,kl->ikjl", np.eye(n), (source @ source).sum(axis=0))
    defects, maps = np.linalg.eigh(form.reshape(n * m, n * m))
    return maps.T.reshape(-1, n, m), defects


def exact_intertwiners(target: Array, source: Array) -> Array:
    """Return a basis of the maps that commute with two exact representations."""
    maps, defects = intertwiners(target, source)
    return maps[defects <= ROUNDING * defects[-1]]

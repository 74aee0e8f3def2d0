"""The real irreducible representations of su(2), and how to recognise sums of them."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from .._typing import Array
from .linalg import ROUNDING, intertwiners, polar, structure_constants
from .structure import close

_DISTINCT = 0.1  # of the middle moment: noise would swing an axis that is less so


def spin(dim: int) -> float:
    """Return the spin j of the real irreducible representation of a given dimension."""
    return (dim - 1) / 2 if dim % 2 else (dim - 2) / 4


@cache
def generators(dim: int) -> Array:
    """Return generators with ``[A1, A2] = A3``, where A3 turns consecutive coordinate pairs."""
    j = spin(dim)
    m = np.arange(-j, j + 1)
    raising = np.diag(np.sqrt(j * (j + 1) - m[:-1] * (m[:-1] + 1)), -1)
    hermitian = np.array([(raising + raising.T) / 2, (raising - raising.T) / 2j, np.diag(m)])
    states = np.eye(len(m))
    if dim % 2:  # real spherical harmonics: cosine and sine of each order, then order 0
        top, axes = int(j), []
        for order in range(1, top + 1):
            down, up = states[top - order], (-1) ** order * states[top + order]
            axes += [(down + up) / np.sqrt(2), 1j * (down - up) / np.sqrt(2)]
        axes.append(states[top])
    else:  # the complex representation taken as a real one
        axes = [z * e for e, k in zip(states, m, strict=True) for z in (1, -1j * np.sign(k))]
    basis = np.array(axes)
    result = (basis.conj() @ (-1j * hermitian) @ basis.T).real
    result.flags.writeable = False
    return result


def distinct_axes(triple: Array, vectors: Array) -> Array | None:
    """Return an axis (N, 3) that turns with each vector of one orbit, unless it has none.

    The Gram matrix of a vector's velocities turns with it, as a body's inertia does. This is its
    most distinct principal axis, with any length and sign. The first vector must be exact.
    """
    velocities = triple @ vectors.T
    inertia = np.einsum("amn,bmn->abn", velocities, velocities)
    low, middle, high = np.linalg.eigvalsh(inertia[..., 0])
    lone, other = (low, high) if middle - low > high - middle else (high, low)
    if abs(lone - middle) < _DISTINCT * middle or low < ROUNDING * high:
        return None
    inertia *= (low + middle + high) / (np.einsum("aan->n", inertia) + 1e-300)
    # By Cayley and Hamilton, this is a multiple of the projector on the axis.
    projector = np.einsum("abn,bcn->acn", inertia, inertia) - (middle + other) * inertia
    diagonal = np.einsum("aan->an", projector)
    diagonal += middle * other
    return projector[diagonal.argmax(axis=0), :, np.arange(len(vectors))]


def triples(algebra: Array) -> Iterator[Array]:
    """Yield the copies of su(2) in a span of orthonormal matrices, scaled to ``[A1, A2] = A3``.

    They are the maxima of the form ``<[A1, A2], A3>`` over orthonormal triples. In an exact
    algebra the maxima are its su(2) ideals, so a larger symmetry is split on the way.
    """
    constants = structure_constants(algebra)
    dim = len(algebra)
    frames = np.eye(3)[None]
    if dim > 3:
        frames = polar(np.random.default_rng(0).standard_normal((2 * dim, 3, dim)))
        for _ in range(12):
            left = (frames[:, [1, 2, 0]] @ constants.reshape(dim, -1)).reshape(-1, 3, dim, dim)
            frames = polar((frames[:, [2, 0, 1], None] @ left)[:, :, 0])
    strengths = np.einsum("abc,sa,sb,sc->s", constants, *frames.transpose(1, 0, 2))
    taken = np.zeros((0, dim))
    for index in np.argsort(-np.abs(strengths)):
        frame, strength = frames[index], strengths[index]
        # Spin 12 has strength 0.028, and nothing that is read off an algebra is weaker.
        if abs(strength) > 0.01 and np.sum((taken @ frame.T) ** 2) < 1.5:
            taken = np.vstack([taken, frame])
            yield np.tensordot(frame, algebra, 1) / strength


def corrections(triple: Array) -> Iterator[Array]:
    """Yield a triple and then the nearest exact one, unless it is far from closing.

    Curvature shrinks the estimated generators of high spins more than those of low ones, which
    the exact triple undoes.
    """
    first, second = triple[[1, 2, 0]], triple[[2, 0, 1]]
    if np.linalg.norm(first @ second - second @ first - triple) < 3 * np.linalg.norm(triple):
        yield triple
        if (exact := close(triple)) is not None:
            yield from triples(exact)


def partition(triple: Array, allowed: Sequence[int]) -> tuple[int, ...]:
    """Return the dimensions of the parts that best fit the Casimir's eigenvalues j (j + 1)."""
    sizes = np.sqrt(np.maximum(np.linalg.eigvalsh(-(triple @ triple).sum(axis=0)), 0))
    ideal = {dim: math.sqrt(spin(dim) * (spin(dim) + 1)) for dim in allowed}
    sums = [0.0, *np.cumsum(sizes).tolist()]

    def cut(scale: float) -> tuple[int, ...]:
        # best[i] is the least-squares way to cut the i smallest eigenvalues into parts.
        best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for i in range(1, len(sums)):
            options = []
            for dim in (dim for dim in ideal if dim <= i):
                cost = ideal[dim] * (dim * ideal[dim] - 2 * scale * (sums[i] - sums[i - dim]))
                options.append((best[i - dim][0] + cost, (*best[i - dim][1], dim)))
            best.append(min(options))
        return best[-1][1]

    def agreement(parts: tuple[int, ...]) -> float:
        expected = np.repeat([ideal[dim] for dim in parts], parts)
        return float(expected @ sizes / (np.linalg.norm(expected) + 1e-300))

    # Noise inflates the triple by an unknown factor, so several are tried.
    return max(dict.fromkeys(map(cut, (1.0, 0.9, 0.8))), key=agreement)


def align(triple: Array, dims: Sequence[int]) -> Array:
    """Return orthonormal axes in which the triple is nearest to a sum of standard parts."""
    maps = {dim: intertwiners(triple, generators(dim))[0] for dim in set(dims)}
    axes = np.zeros((triple.shape[1], 0))
    for dim in dims:
        # A quaternionic part has four intertwiners with one image: take the newest image.
        options = maps[dim][: dims.count(dim) * (1 if dim % 2 else 4)]
        options = options - axes @ (axes.T @ options)
        newest = options[np.argmax((options**2).sum(axis=(1, 2)))]
        axes = np.hstack([axes, polar(newest)])
    return axes

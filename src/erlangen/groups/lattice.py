"""Integer lattices: reduction, kernels, rational approximation, equivalence and sampling."""

import math
from collections.abc import Iterator

import numpy as np

from .._typing import Array

_LOVASZ = 0.99
# A penalty that no short lattice vector can pay, and that leaves eight digits for the rest.
_EXACT = 1e7


def reduce_basis(basis: Array) -> Array:
    """Return a unimodular U such that the rows of ``U @ basis`` are short (LLL)."""
    size = len(basis)
    # Plain lists: the work is thousands of updates of a few numbers each.
    packed = np.linalg.qr(basis.T, mode="raw")[0].tolist()  # R transposed, then the reflectors
    rows = [row[: i + 1] + [0.0] * (size - i - 1) for i, row in enumerate(packed)]
    change = np.eye(size, dtype=int).tolist()
    k = 1
    while k < size:
        for j in range(k - 1, -1, -1):
            if q := round(rows[k][j] / rows[j][j]):
                rows[k] = [a - q * b for a, b in zip(rows[k], rows[j], strict=True)]
                change[k] = [a - q * b for a, b in zip(change[k], change[j], strict=True)]
        a, b = rows[k][k - 1], rows[k][k]
        if a * a + b * b >= _LOVASZ * rows[k - 1][k - 1] ** 2:
            k += 1
            continue
        rows[k - 1], rows[k] = rows[k], rows[k - 1]
        change[k - 1], change[k] = change[k], change[k - 1]
        norm = math.hypot(a, b)
        cos, sin = a / norm, b / norm
        for row in rows[k - 1 :]:  # a Givens rotation restores the triangular form
            row[k - 1], row[k] = cos * row[k - 1] + sin * row[k], cos * row[k] - sin * row[k - 1]
        k = max(k - 1, 1)
    return np.array(change)


def _row_space(rows: Array) -> Array:
    """Return the orthogonal projector on the span of the rows."""
    _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
    return (axes.mT * (sizes > 1e-10 * sizes[..., :1])[..., None, :]) @ axes


def _lattice_near(projector: Array, penalty: float) -> Array:
    """Return short integer vectors near a subspace, as many as its dimension."""
    identity = np.eye(len(projector))
    change = reduce_basis(identity + penalty * (identity - projector))
    return change[: round(projector.trace())]


def primitive(rows: Array) -> Array:
    """Return a reduced basis of all the integer vectors in the span of the rows."""
    return _lattice_near(_row_space(rows), _EXACT)


def integer_kernel(rows: Array) -> Array:
    """Return a reduced basis of the integer vectors orthogonal to the rows."""
    return _lattice_near(np.eye(rows.shape[1]) - _row_space(rows), _EXACT)


def right_inverse(rows: Array) -> Array | None:
    """Return a small integer matrix U with ``rows @ U = I``, or None if the rows have none."""
    rank, size = rows.shape
    # The kernel comes first in a reduced basis, and the rest maps onto a basis of the image.
    rest = reduce_basis(np.hstack([np.eye(size), _EXACT * rows.T]))[max(size - rank, 0) :].T
    image = rows @ rest
    if size < rank or abs(round(np.linalg.det(image))) != 1:
        return None
    return np.rint(rest @ np.linalg.inv(image))


def approximations(rows: Array) -> list[Array]:
    """Return primitive lattices near the span of real rows, the most remarkable first.

    Any subspace has a lattice of covolume V within V^(-n / (d (n - d))), by Dirichlet's
    theorem. A lattice is remarkable when it is much closer than that.
    """
    target = _row_space(rows)
    size, rank = len(target), round(np.trace(target))
    found: dict[bytes, tuple[float, Array]] = {}
    for penalty in 2.0 ** np.arange(1, 13):
        lattice = _lattice_near(target, penalty)
        projector = _row_space(lattice)
        error = np.linalg.norm(projector - target) + 1e-12
        covolume = np.linalg.slogdet(lattice @ lattice.T)[1] / 2
        # One more power of the covolume makes the sum over all lattices converge.
        surprise = rank * (size - rank) * np.log(error) + (size + 1) * covolume
        found.setdefault((projector.round(8) + 0.0).tobytes(), (surprise, lattice))
    return [lattice for _, lattice in sorted(found.values(), key=lambda pair: pair[0])]


def neighbors(lattices: list[Array], rows: Array) -> list[Array]:
    """Return other lattices that differ from these by 1 in one entry, nearest to the rows first."""
    units = np.eye(rows.size, dtype=int).reshape(-1, *rows.shape)
    others = np.concatenate([known + sign * units for known in lattices for sign in (1, -1)])
    others = np.concatenate([lattices, others[np.linalg.matrix_rank(others) == len(rows)]])
    projectors = _row_space(others)
    distinct = np.unique(projectors.round(8) + 0.0, axis=0, return_index=True)[1]
    distinct = distinct[distinct >= len(lattices)]
    errors = np.linalg.norm(projectors[distinct] - _row_space(rows), axis=(1, 2))
    return list(others[distinct[np.argsort(errors)]])


def normal_form(weights: Array) -> tuple[Array, Array, Array]:
    """Make each column's leading entry positive and sort the columns by size.

    Returns ``(weights * signs)[:, order]``, `signs` and `order`.
    """
    signs = np.sign(weights[(weights != 0).argmax(axis=0), np.arange(weights.shape[1])])
    weights = weights * signs
    order = np.lexsort([*-weights[::-1], (weights**2).sum(axis=0)])
    return weights[:, order], signs, order


def fingerprint(weights: Array) -> bytes:
    """Return a key that equivalent lattices share, and that most others do not."""
    return np.sort(np.abs(_row_space(weights)).ravel()).round(7).tobytes()


def equivalent(first: Array, second: Array) -> bool:
    """Whether the row spaces agree after a signed permutation of the columns.

    Columns are matched one at a time, keeping the entries of the two projectors equal.
    Once a basis of d columns is matched the rest is forced, so the search is polynomial.
    """
    if first.shape[1] != second.shape[1]:
        return False
    p, q = _row_space(first), _row_space(second)
    profile_p, profile_q = np.sort(np.abs(p)), np.sort(np.abs(q))
    alike = np.abs(profile_p[:, None] - profile_q).max(axis=2, initial=0) < 1e-9

    def extensions(columns: list[int], signs: list[int]) -> Iterator[tuple[int, int]]:
        i, seen = len(columns), set()
        for j in np.flatnonzero(alike[i]):
            for sign in (1, -1):
                key = (sign * q[j].round(9) + 0.0).tobytes()  # equal columns are one choice
                fits = np.allclose(p[i, :i], sign * q[j, columns] * signs, rtol=0, atol=1e-9)
                if fits and j not in columns and key not in seen:
                    seen.add(key)
                    yield int(j), sign

    def completes(columns: list[int], signs: list[int]) -> bool:
        return len(columns) == len(p) or any(
            completes([*columns, j], [*signs, sign]) for j, sign in extensions(columns, signs)
        )

    return bool(alike.any(axis=1).all()) and completes([], [])


def even_cube(n: int, dim: int) -> Array:
    """Return a Kronecker sequence: `n` points of the unit cube with low discrepancy."""
    ratio = 2.0
    for _ in range(32):  # the root of x^(dim + 1) = x + 1, the golden ratio when dim is 1
        ratio = (1 + ratio) ** (1 / (dim + 1))
    points = 0.5 + np.arange(n)[:, None] * ratio ** -np.arange(1.0, dim + 1)
    return points - np.floor(points)

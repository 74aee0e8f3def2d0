"""Algebras are named from their structure constants, in any basis and despite noise."""

import numpy as np
import pytest
from scipy.linalg import block_diag, null_space
from scipy.stats import ortho_group

from erlangen.groups.levi import algebra_name
from erlangen.groups.linalg import orthonormal, structure_constants

J = np.array([[0.0, -1], [1, 0]])


def gl(n):
    return np.eye(n * n).reshape(-1, n, n)


def where(n, *conditions):
    """The n by n matrices on which some linear conditions vanish."""
    rows = np.hstack([condition(gl(n)).reshape(n * n, -1) for condition in conditions])
    return null_space(rows.T).T.reshape(-1, n, n)


def keeps(form):
    return lambda A: A.mT @ form + form @ A


def traceless(times):
    return lambda A: np.trace(A @ times, axis1=1, axis2=2)


def so(p, q=0):
    return where(p + q, keeps(np.diag([1.0] * p + [-1.0] * q)))


def sl(n):
    return where(n, traceless(np.eye(n)))


def su(p, q=0):
    i, form = np.kron(np.eye(p + q), J), np.diag([1.0] * 2 * p + [-1.0] * 2 * q)
    return where(2 * (p + q), keeps(form), lambda A: A @ i - i @ A, traceless(i))


def compact_sp(n):
    i, j = np.kron(np.eye(n), block_diag(J, -J)), np.kron(np.eye(n), np.kron(J, np.eye(2)))
    return where(4 * n, keeps(np.eye(4 * n)), lambda A: A @ i - i @ A, lambda A: A @ j - j @ A)


def with_shifts(algebra):
    n = algebra.shape[1]
    shifts = gl(n + 1).reshape(n + 1, n + 1, n + 1, n + 1)[:n, n]
    return np.concatenate([np.pad(algebra, [(0, 0), (0, 1), (0, 1)]), shifts])


def plus(a, b):
    p, q = a.shape[1], b.shape[1]
    return np.concatenate(
        [np.pad(a, [(0, 0), (0, q), (0, q)]), np.pad(b, [(0, 0), (p, 0), (p, 0)])]
    )


def complexified(algebra):
    return np.concatenate([np.kron(algebra, np.eye(2)), np.kron(algebra, J)])


ALGEBRAS = [
    ("R^3", gl(3)[[0, 4, 8]], 3),
    ("so(3)", so(3), 3),
    ("sl(2)", sl(2), 2),
    ("so(1,2)", so(1, 2), 3),
    ("so(4)", so(4), 4),
    ("so(2,2)", so(2, 2), 4),
    ("so(1,3)", so(1, 3), 4),
    ("so(5)", so(5), 5),
    ("so(2,3)", so(2, 3), 5),
    ("sp(4,R)", where(4, keeps(np.kron(np.eye(2), J))), 4),
    ("sl(4)", sl(4), 0),
    ("so(3,3)", so(3, 3), 6),
    ("so(2,4)", so(2, 4), 6),
    ("su(2,2)", su(2, 2), 8),
    ("su(3)", su(3), 6),
    ("su(1,2)", su(1, 2), 6),
    ("so(7)", so(7), 0),
    ("sp(3)", compact_sp(3), 0),
    ("so(3,5)", so(3, 5), 8),
    ("sl(3,C)", complexified(sl(3)), 6),
    ("sl(3) + R", gl(3), 3),
    ("so(1,3) + so(3)", plus(so(1, 3), so(3)), 7),
    ("sl(2) + so(3) + so(3)", plus(sl(2), so(4)), 6),
    ("se(2)", with_shifts(so(2)), 2),
    ("se(3)", with_shifts(so(3)), 3),
    ("se(3) + R", plus(with_shifts(so(3)), gl(1)), 3),
    ("so(3) + se(2)", plus(so(3), with_shifts(so(2))), 5),
    ("iso(1,1)", with_shifts(so(1, 1)), 2),
    ("iso(1,3)", with_shifts(so(1, 3)), 4),
    ("sim(2)", with_shifts(complexified(gl(1))), 2),
    ("sim(3)", with_shifts(np.concatenate([so(3), [np.eye(3)]])), 3),
    ("aff(1)", with_shifts(gl(1)), 1),
    ("aff(3)", with_shifts(gl(3)), 3),
    ("sl(2) \N{LEFT NORMAL FACTOR SEMIDIRECT PRODUCT} R^2", with_shifts(sl(2)), 2),
    ("heis(3)", gl(3)[[1, 2, 5]], 3),
    ("solvable(5)", np.concatenate([gl(3)[[1, 2, 5]], gl(3)[[0, 4]]]), 3),
]


@pytest.mark.parametrize(("name", "algebra", "size"), ALGEBRAS, ids=[each[0] for each in ALGEBRAS])
@pytest.mark.parametrize("error", [0, 0.01])
def test_names(name, algebra, size, error):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        mix = ortho_group.rvs(len(algebra), random_state=rng) * rng.uniform(0.8, 1.25, len(algebra))
        mixed = np.tensordot(mix, orthonormal(algebra), 1)
        mixed += error * rng.normal(size=mixed.shape) / mixed.shape[1]
        assert algebra_name(structure_constants(mixed), 5 * error + 1e-9, size) == name

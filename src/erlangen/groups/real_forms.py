"""Real semisimple Lie algebras, compact or not, named from noisy structure constants.

An algebra is given by its constants c, with ``[e_a, e_b] = sum_d c[a, b, d] e_d``. The names are
those of Knapp, *Lie Groups Beyond an Introduction*, chapter VI.
"""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from .._typing import Array
from .linalg import generic_element, killing_form, restrict
from .structure import cartan_type

_EXCEPTIONAL = {14: ("G", 2), 52: ("F", 4), 78: ("E", 6), 133: ("E", 7), 248: ("E", 8)}
# The isomorphisms of low rank.
_ISOMORPHIC = {
    ("A", 1): [("A", 1), ("B", 1)],
    ("B", 2): [("B", 2), ("C", 2)],
    ("A", 3): [("D", 3), ("A", 3)],
}


def semisimple_name(constants: Array, acts_on: int = 0) -> str | None:
    """Name a semisimple algebra, or return None if the constants are too far from one.

    Of the names of isomorphic algebras, such as sl(2) and so(1,2), the one is taken whose defining
    matrices have the size `acts_on`, or else a size that divides it, or else the smallest size.
    """
    names = []
    for ideal, is_complex in _simple_ideals(constants):
        forms = list(_complex_forms(ideal) if is_complex else _real_forms(ideal))
        if not forms:
            return None
        name, _ = min(forms, key=lambda form: (form[1] != acts_on, acts_on % form[1] > 0, form[1]))
        names.append(name)
    if acts_on % 4 == 0 and names in (["so(3)"] * 2, ["sl(2)"] * 2):
        return "so(2,2)" if names[0] == "sl(2)" else "so(4)"
    return " + ".join(sorted(names))


def _simple_ideals(constants: Array) -> list[tuple[Array, bool]]:
    """Split an algebra into simple ideals, and say of each whether it is complex.

    The centroid, the maps that commute with every ad(x), has a projection for each ideal and a
    square root of -1 for each complex one. It is the fixed space of ``T -> sum ad(e_a) T ad(e^a)``,
    whose other eigenvalues are near 1/2 at most, so iteration finds it despite noise.
    """
    dim, adjoint = len(constants), constants.mT
    dual = np.tensordot(np.linalg.pinv(killing_form(constants)), adjoint, 1)
    member, growth = np.random.default_rng(0).standard_normal((dim, dim)), 0.0
    for _ in range(20):
        member -= np.trace(member) / dim * np.eye(dim)
        member /= np.linalg.norm(member) or 1
        member = np.tensordot(adjoint @ member, dual, ([0, 2], [0, 1]))
        growth = float(np.linalg.norm(member))
    if growth < 0.8 or dim < 6:
        return [(constants, False)]
    values = np.linalg.eigvals(member)
    if max(np.ptp(values.real), np.ptp(np.abs(values.imag))) < 0.3 * np.abs(values).max():
        return [(constants, True)]
    return [
        ideal
        for rows in _halves(member, values)
        for ideal in _simple_ideals(restrict(constants, rows))
    ]


def _halves(member: Array, values: Array) -> Iterator[Array]:
    """Yield the invariant subspaces on either side of the widest gap between eigenvalues."""
    from scipy.linalg import schur

    by_real = np.ptp(values.real) > np.ptp(np.abs(values.imag))
    ordered = np.sort(values.real if by_real else np.abs(values.imag))
    cut = ordered[np.diff(ordered).argmax() :][:2].mean()
    for side in (1, -1):
        _, vectors, count = schur(
            member, sort=lambda re, im, side=side: side * ((re if by_real else abs(im)) - cut) > 0
        )
        yield vectors[:, :count].T


def _types(dim: int) -> list[tuple[str, int]]:
    """Return the Cartan types of a dimension, with C2 as B2 and D3 as A3."""
    types = [_EXCEPTIONAL[dim]] if dim in _EXCEPTIONAL else []
    for n in range(1, isqrt(dim) + 1):
        dims = [n * (n + 2), n * (2 * n + 1), n * (2 * n + 1), n * (2 * n - 1)]
        types += [(letter, n) for letter, d in zip("ABCD"[:n], dims, strict=False) if d == dim]
    return types


def _type(constants: Array) -> list[tuple[str, int]]:
    """Return a simple algebra's type. Its dimension nearly always tells, and else its roots do."""
    types = _types(len(constants))
    if len(types) < 2:
        return types
    adjoint = constants.mT
    # Close eigenvalues mix their root spaces, so take the best spread of a few generic elements.
    spectra = [np.linalg.eig(generic_element(adjoint, seed)) for seed in range(16)]
    tries = [(rank, *spectrum) for _, rank in types for spectrum in spectra]

    def separation(rank: int, values: Array, _: Array) -> float:
        sizes = np.sort(np.abs(values))
        return float((sizes[rank] - 2 * sizes[rank - 1]) / sizes[-1])

    rank, values, vectors = max(tries, key=lambda each: separation(*each))
    order = np.argsort(np.abs(values))
    cartan, spaces = vectors[:, order[:rank]], order[rank:]
    moved = np.tensordot(cartan.T, adjoint, 1) @ vectors
    roots = np.einsum("ji,hij->hj", np.linalg.inv(vectors), moved)[:, spaces]
    squares = (roots * np.linalg.solve(roots @ roots.T, roots)).sum(axis=0)
    kind = cartan_type(rank, np.sort(np.sqrt(np.abs(squares)))[::2])
    return [each for each in types if each == (kind[0], rank)]


def _pair(family: str, p: int, q: int) -> str:
    return f"{family}({p},{q})" if p else f"{family}({q})"


def _real_forms(constants: Array) -> Iterator[tuple[str, int]]:
    """Yield the names of a real form, each with the size of its defining real matrices.

    The Killing form is negative on a maximal compact subalgebra, whose dimension tells the form.
    """
    dim, compact = len(constants), int((np.linalg.eigvalsh(killing_form(constants)) < 0).sum())
    for kind in _type(constants):
        for name in _ISOMORPHIC.get(kind, [kind]):
            forms = _classical_forms(*name)
            yield from ((form, size) for form, size, own in forms if own == compact)
        if kind[0] in "EFG":
            yield f"{kind[0].lower()}{kind[1]}({dim - 2 * compact})", dim


def _classical_forms(letter: str, rank: int) -> Iterator[tuple[str, int, int]]:
    """Yield each real form's name, size and maximal compact dimension."""
    n = {"A": rank + 1, "B": 2 * rank + 1, "C": rank, "D": 2 * rank}.get(letter, 0)
    signatures = [(p, n - p) for p in range(n // 2 + 1)]
    if letter == "A":
        yield f"sl({n})", n, n * (n - 1) // 2
        yield from ((_pair("su", p, q), 2 * n, p * p + q * q - 1) for p, q in signatures if n > 2)
        if n % 2 == 0 and n > 2:
            yield f"su*({n})", 2 * n, n * (n + 1) // 2
    elif letter == "C":
        yield f"sp({2 * n},R)", 2 * n, n * n
        yield from ((_pair("sp", p, q), 4 * n, 2 * (p * p + q * q) + n) for p, q in signatures)
    elif letter in "BD":
        yield from ((_pair("so", p, q), n, (p * p + q * q - n) // 2) for p, q in signatures)
        if letter == "D":
            yield f"so*({n})", 2 * n, rank * rank


def _complex_forms(constants: Array) -> Iterator[tuple[str, int]]:
    """Yield the name of a complex simple algebra seen as a real one, if its dimension tells it."""
    types = _types(len(constants) // 2)
    if types == [("A", 1)]:
        yield "so(1,3)", 4
    elif len(types) == 1:
        letter, n = types[0]
        names = {"A": f"sl({n + 1},C)", "B": f"so({2 * n + 1},C)", "D": f"so({2 * n},C)"}
        yield names.get(letter, f"{letter.lower()}{n}(C)"), len(constants)

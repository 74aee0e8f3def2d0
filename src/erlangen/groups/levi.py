"""Any real Lie algebra, named from noisy structure constants through its Levi decomposition."""

import numpy as np

from .._typing import Array
from .linalg import complement, killing_form, restrict
from .real_forms import semisimple_name

_SEMIDIRECT = " \N{LEFT NORMAL FACTOR SEMIDIRECT PRODUCT} "
# The sine of an angle between subspaces that error alone does not open.
_INDEPENDENT = 0.3


def algebra_name(constants: Array, tolerance: float = 1e-7, acts_on: int = 0) -> str:
    """Name a real Lie algebra up to isomorphism.

    Parameters
    ----------
    constants : ndarray, shape (k, k, k)
        ``[e_a, e_b] = sum_d constants[a, b, d] e_d``.
    tolerance : float
        The size of error in the constants: smaller singular values count as zero.
    acts_on : int, optional
        The dimension of the space that it turns, which chooses among isomorphic names.

    Examples
    --------
    >>> cross = np.cross(np.eye(3)[:, None], np.eye(3))
    >>> algebra_name(cross), algebra_name(cross * [1, 1, -1]), algebra_name(cross * [1, 1, 0])
    ('so(3)', 'sl(2)', 'se(2)')
    """
    dim = len(constants)
    derived = _span(constants, tolerance)
    if not len(derived):
        return _abelian(dim)
    # The part of the centre that no bracket reaches is a direct summand.
    centre = complement(_span(constants.T, tolerance).T).T
    loose = _span(centre - centre @ derived.T @ derived, _INDEPENDENT)
    if len(loose) and len(loose) + len(derived) <= dim:
        rest = restrict(constants, complement(loose.T).T)
        if not len(_span(rest, tolerance)):
            return _abelian(dim)
        return _sum(algebra_name(rest, tolerance, acts_on), _abelian(len(loose)))

    # Cartan's criterion: the radical is what the Killing form makes orthogonal to all brackets.
    scale = np.linalg.norm(constants.reshape(-1, dim), 2)
    levi = _span(derived @ killing_form(constants), tolerance * scale)
    if len(levi) < 3:  # Every semisimple algebra is larger.
        return _solvable_name(constants, tolerance)
    radical, name, direct = complement(levi.T).T, "", True
    if len(radical):
        name = _solvable_name(restrict(constants, radical), tolerance)
        # The sum is direct if the whole algebra moves the radical only as the radical itself does.
        actions = (radical @ constants).reshape(dim, -1)
        direct = len(_span(actions, tolerance)) <= len(_span(radical @ actions, tolerance))
        acts_on = acts_on if direct else len(_span(radical @ constants, tolerance))
    simple = semisimple_name(restrict(constants, levi), acts_on) or f"semisimple({len(levi)})"
    return _sum(simple, name) if direct else _motions(simple, name, acts_on)


def _sum(*names: str) -> str:
    names = tuple(filter(None, names))
    return " + ".join(
        f"({name})" if _SEMIDIRECT in name and len(names) > 1 else name for name in names
    )


def _span(vectors: Array, tolerance: float) -> Array:
    """Return orthonormal rows that span the vectors along the last axis, to within a tolerance."""
    _, values, rows = np.linalg.svd(vectors.reshape(-1, vectors.shape[-1]), full_matrices=False)
    return rows[values > tolerance]


def _abelian(dim: int) -> str:
    return "R" if dim == 1 else f"R^{dim}"


def _motions(simple: str, radical: str, n: int) -> str:
    """Name a semisimple algebra that acts on n dimensions of its radical."""
    translations = _abelian(n)
    with_scaling = f"R{_SEMIDIRECT}{translations}"
    signature = simple.removeprefix("so(").removesuffix(")").split(",")
    orthogonal = all(map(str.isdigit, signature)) and sum(map(int, signature)) == n
    if orthogonal and radical == translations:
        return f"se({n})" if len(signature) == 1 else f"i{simple}"
    if radical == with_scaling and simple in (f"so({n})", f"sl({n})"):
        return f"sim({n})" if orthogonal else f"aff({n})"
    return _SEMIDIRECT.join(f"({name})" if " " in name else name for name in (simple, radical))


def _solvable_name(constants: Array, tolerance: float) -> str:
    dim, derived = len(constants), _span(constants, tolerance)
    if not len(derived):
        return _abelian(dim)
    moved = _span(derived @ constants, tolerance)
    if not len(moved):
        nondegenerate = len(_span(constants.T, tolerance)) == dim - 1
        return f"heis({dim})" if len(derived) == 1 and nondegenerate else f"nilpotent({dim})"
    commute = not len(_span(restrict(constants, derived), tolerance))
    if not commute or not len(moved) == len(derived) < dim:
        return f"solvable({dim})"
    if dim == 2:
        return "aff(1)"
    if len(derived) == 2:
        # The Killing form is negative on a rotation of the plane, and positive on a stretch.
        others = complement(derived.T)
        least = np.linalg.eigvalsh(others.T @ killing_form(constants) @ others)[0]
        traces = np.linalg.norm(np.trace(constants, axis1=1, axis2=2))
        if dim == 3 and traces < 2 * tolerance:
            return "se(2)" if least < 0 else "iso(1,1)"
        if dim == 4 and least < -tolerance:
            return "sim(2)"
    return f"{_abelian(dim - len(derived))}{_SEMIDIRECT}{_abelian(len(derived))}"

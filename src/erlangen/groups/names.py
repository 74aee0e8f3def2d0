"""Groups by name."""

import re
from functools import lru_cache

import numpy as np

from .._errors import InputError
from .._typing import Array
from . import structure
from .base import Group
from .compact import generated_by
from .linalg import orthonormal
from .su2 import SO3, SU2
from .torus import Torus

# The time to find coordinates in a general group grows as the cube of its dimension.
MAX_GROUP_DIM = 55

_FACTOR = re.compile(r"(so|su|u|sp|t)\^?\(?([1-9]\d{0,3})\)?")


def as_group(group: str | Group) -> Group:
    """Return the group with a given name; a group is returned as it is.

    Parameters
    ----------
    group : str or Group
        Names are ``"T^d"``, ``"SO(n)"``, ``"SU(n)"``, ``"U(n)"``, ``"Sp(n)"`` and products such as
        ``"SO(2) x SO(3)"``. Case, spaces, brackets and the caret are optional.

    Examples
    --------
    >>> as_group("t2"), as_group("SO(5)").dim
    (T^2, 10)
    """
    return group if isinstance(group, Group) else _parse(str(group))


@lru_cache(maxsize=32)
def _parse(name: str) -> Group:
    words = re.split("[x*\N{MULTIPLICATION SIGN}]", "".join(name.lower().split()))
    factors = [(match[1], int(match[2])) for word in words if (match := _FACTOR.fullmatch(word))]
    dims = [_dimension(*factor) for factor in factors]
    if len(factors) < len(words) or 0 in dims:
        raise InputError(
            f"Unknown group {name!r}. Use SO(2), T^d, SO(3), SU(2), SO(n), SU(n), U(n), Sp(n), "
            "or a product such as 'SO(2) x SO(3)'."
        )
    if sum(dims) > MAX_GROUP_DIM:
        raise InputError(f"{name} has dimension {sum(dims)}; the limit is {MAX_GROUP_DIM}.")
    if all(family == "t" or dim == 1 for (family, _), dim in zip(factors, dims, strict=True)):
        return Torus(sum(dims))
    if dims == [3]:
        return SO3 if factors[0][0] == "so" else SU2
    blocks = [_defining_algebra(*factor) for factor in factors]
    size = sum(block.shape[1] for block in blocks)
    algebra, start = [], 0
    for block in blocks:
        margins = (start, size - start - block.shape[1])
        algebra.append(np.pad(block, [(0, 0), margins, margins]))
        start += block.shape[1]
    ideals = structure.split(orthonormal(np.concatenate(algebra)))
    return generated_by(ideals)[0].group


def _dimension(family: str, n: int) -> int:
    dims = {"t": n, "so": n * (n - 1) // 2, "su": n * n - 1, "u": n * n, "sp": n * (2 * n + 1)}
    return dims[family]


def _defining_algebra(family: str, n: int) -> Array:
    """Return a basis of a classical algebra as real skew matrices."""
    if family == "t":
        return Torus(n).representation(np.eye(n)).generators
    units = np.eye(n * n).reshape(n, n, n, n)
    skew = (units - units.mT)[np.triu_indices(n, 1)]
    symmetric = (units + units.mT)[np.triu_indices(n)]
    if family == "so":
        return skew
    if family == "su":  # removing the trace makes the last diagonal matrix redundant
        symmetric = (symmetric - np.einsum("aii,jk->ajk", symmetric, np.eye(n) / n))[:-1]
    # Anti-Hermitian matrices: skew times 1, plus symmetric times each imaginary unit.
    imaginary = SU2.irrep_generators(4) if family == "sp" else Torus(1).irrep_generators((1,))
    one = np.eye(imaginary.shape[1])[None]
    return np.concatenate([np.kron(skew, one), np.kron(symmetric, imaginary)])

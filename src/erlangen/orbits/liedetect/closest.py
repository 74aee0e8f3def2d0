"""Step 3: the Lie algebra of a group that is closest to the kernel of the Lie PCA operator."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ...groups import Group, Representation, Rotations, Torus, as_group
from ...groups.linalg import orthonormal, polar
from ..data.observations import as_points
from ..propose.liepca import LiePCA

_RESTARTS = 6


@dataclass(frozen=True, eq=False)
class ClosestAlgebra:
    """A representation, placed as near as possible to the kernel of a Lie PCA operator.

    Attributes
    ----------
    representation : Representation
    frame : ndarray, shape (n, n)
        The orthogonal change of basis.
    cost : float
        The sum ``sum_i |Lambda(A_i)|^2`` over an orthonormal basis of the algebra.
    table : tuple of (Representation, float)
        Every representation that was tried, with its cost, cheapest first.
    """

    representation: Representation
    frame: Array
    cost: float
    table: tuple[tuple[Representation, float], ...] = ()

    @property
    def generators(self) -> Array:
        """Skew matrices in the coordinates of the points, shape (d, n, n)."""
        return self.frame @ self.representation.generators @ self.frame.T

    def __repr__(self) -> str:
        return f"<ClosestAlgebra {self.representation!r}, cost {self.cost:.2g}>"


def closest_algebra(
    operator: LiePCA | Any, group: str | Group, candidates: Iterable[Any] | None = None
) -> ClosestAlgebra:
    """Find the representation of a group whose algebra the operator comes nearest to killing.

    This is step 3 of LieDetect. The representation is read off the bottom eigenvectors, with
    no enumeration and no cap on the frequencies. Where the symmetry is larger than the group,
    its ideals are split first, so the answer is an ideal and not a diagonal subalgebra.

    Parameters
    ----------
    operator : LiePCA or array_like of shape (n * n, n * n)
    group : str or Group
    candidates : iterable, optional
        Representations, or their weights or dimensions, such as ``group.representations(n)``.
        Each is optimised over O(n), as Ennes and Tinarrage do, and `table` lists the costs.

    Examples
    --------
    >>> import erlangen as er
    >>> points = er.datasets.random_orbit("SO(2)", (1, 3, 5), rng=0).points
    >>> closest_algebra(er.lie_pca(er.orthonormalize(points)), "SO(2)").representation
    <Representation (1, 3, 5) of SO(2)>
    """
    group = as_group(group)
    operator = operator if isinstance(operator, LiePCA) else _as_operator(operator)
    if candidates is None:
        tried = [_placed(operator, *found) for found in _read_off(operator, group)]
    else:
        tried = [_optimized(operator, _padded(group, given, operator.n)) for given in candidates]
    if not tried:
        raise InputError(f"No representation of {group} in R^{operator.n} is near this operator.")
    tried.sort(key=lambda found: found.cost)
    costs: dict[Representation, float] = {}
    for found in tried:
        costs.setdefault(found.representation, found.cost)
    return replace(tried[0], table=tuple(costs.items()))


def _as_operator(matrix: Any) -> LiePCA:
    operator = as_points(matrix, "entries of the operator")
    if operator.shape != (round(np.sqrt(len(operator))) ** 2,) * 2:
        raise InputError(f"Pass the result of lie_pca, not an array of shape {operator.shape}.")
    return LiePCA(operator)


def _read_off(operator: LiePCA, group: Group) -> Iterator[tuple[Representation, Array]]:
    """Yield the likeliest reading of the kernel, and of as many eigenvectors as the group needs."""
    for dim in dict.fromkeys([max(operator.kernel_dim, group.dim), group.dim]):
        yield from islice(group.read_off(operator.skew_eigenvectors[:dim]), 1)


def _padded(group: Group, given: Any, n: int) -> Representation:
    if not isinstance(given, Representation):
        if not isinstance(group, Torus | Rotations):
            raise InputError(f"Candidates for {group} must be Representation objects.")
        given = group.representation(given)
    turned = given.dim - given.fixed
    if not 0 < turned <= n or given.group.factors != group.factors:
        raise InputError(f"{given!r} is not a non-trivial representation of {group} in R^{n}.")
    return Representation(given.group, given.irreps, n - turned)


def _cost(operator: LiePCA, algebra: Array) -> tuple[float, Array]:
    """Return the cost of orthonormal matrices, and its gradient in each."""
    images = algebra.reshape(len(algebra), -1) @ operator.operator
    return float(np.vdot(images, images)), 2 * (images @ operator.operator).reshape(algebra.shape)


def _placed(operator: LiePCA, representation: Representation, frame: Array) -> ClosestAlgebra:
    algebra = frame @ orthonormal(representation.generators) @ frame.T
    return ClosestAlgebra(representation, frame, _cost(operator, algebra)[0])


def _optimized(operator: LiePCA, representation: Representation) -> ClosestAlgebra:
    """Minimise the cost over O(n) from several starts, in both of its components."""
    from scipy.optimize import minimize

    n, standard = operator.n, orthonormal(representation.generators)
    unit = np.trace(operator.operator) ** 2 / n**4

    def objective(flat: Array) -> tuple[float, Array]:
        # The frame is the polar factor of a free matrix; this is its derivative's adjoint.
        left, values, right = np.linalg.svd(flat.reshape(n, n))
        frame = left @ right
        cost, pulls = _cost(operator, frame @ standard @ frame.T)
        inner = left.T @ ((pulls.mT - pulls) @ frame @ standard).sum(axis=0) @ right.T
        gradient = left @ ((inner - inner.T) / (values[:, None] + values)) @ right
        return cost / unit, gradient.ravel() / unit

    starts = list(polar(np.random.default_rng(0).standard_normal((_RESTARTS, n, n))))
    for start, sign in zip(starts, [1, -1] * _RESTARTS, strict=False):
        start[:, 0] *= sign * np.sign(np.linalg.det(start))
    readings = _read_off(operator, representation.group)
    starts += [frame for found, frame in readings if found.dims == representation.dims]
    results = [minimize(objective, s.ravel(), jac=True, method="L-BFGS-B") for s in starts]
    best = min(results, key=lambda result: result.fun)
    return _placed(operator, representation, polar(best.x.reshape(n, n)))

"""Regression on pair potentials: ``y = sum g_ab(|(x_a - x_b) A|)`` over the blocks of x.

Potentials are steep where two bodies meet. In quadratic indices that is a cusp along a plane of
unknown direction, which a kernel follows badly; in the distance it is a plain curve.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from .._typing import Array
from .regression import KernelBasis, Ridge

_N_KNOTS = 16
_MAX_TERMS = 800
_STEPS = 5


@dataclass(frozen=True, eq=False)
class _PairBasis:
    """Functions of each distance, and their derivative in the metric A, which gives A's error.

    Attributes
    ----------
    lift, center : ndarray, shapes (n_pairs, r, blocks) and (n_pairs, 1, blocks)
        The differences of the pairs, times A, are ``center + z @ lift``.
    curve : KernelBasis
        The basis of one potential.
    potentials : ndarray, shape (n_pairs, n_knots, 1)
        The potentials about which the model is linearised in A.
    """

    lift: Array
    center: Array
    curve: KernelBasis
    potentials: Array

    @cached_property
    def _stretches(self) -> Array:
        """A basis of the symmetric matrices without trace, which change a metric's shape."""
        size = self.lift.shape[2]
        units = np.eye(size * size).reshape(size, size, size, size)
        symmetric = (units + units.mT)[np.triu_indices(size)][:-1]
        return symmetric - np.einsum("aii,jk->ajk", symmetric, np.eye(size) / size)

    def _geometry(self, points: Array) -> tuple[Array, Array, Array]:
        """Return the differences, their lengths, and each potential's slope over the length."""
        differences = self.center + points @ self.lift
        lengths = np.linalg.norm(differences, axis=2, keepdims=True) + 1e-12
        slopes = [
            self.curve.gradients(*pair)[:, 0] for pair in zip(lengths, self.potentials, strict=True)
        ]
        return differences, lengths, slopes / lengths

    def design(self, points: Array) -> Array:
        """Return the basis functions' values, shape (N, p)."""
        differences, lengths, tensions = self._geometry(points)
        stresses = np.einsum("pni,pnj->nij", tensions * differences, differences)
        tangent = np.tensordot(stresses, self._stretches, ([1, 2], [1, 2]))
        return np.hstack([*map(self.curve.design, lengths), tangent])

    def gradients(self, points: Array, coefficients: Array) -> Array:
        """Return the gradients (N, q, r) of the functions with coefficients (p, q).

        As for indices, a change of A leaves out its term along the distances' own gradients.
        """
        potentials, stretches = self._split(coefficients)
        gradients = np.zeros((len(points), coefficients.shape[1], points.shape[1]))
        for difference, length, tension, potential, lift in zip(
            *self._geometry(points), potentials, self.lift, strict=True
        ):
            along = self.curve.gradients(length, potential) * (difference / length)[:, None]
            gradients += (along + 2 * ((tension * difference) @ stretches).swapaxes(0, 1)) @ lift.T
        return gradients

    def _split(self, coefficients: Array) -> tuple[Array, Array]:
        potentials, stretches = np.split(coefficients, [self.potentials.size])
        return (
            potentials.reshape(*self.potentials.shape[:2], -1),
            np.tensordot(stretches.T, self._stretches, 1),
        )

    def step(self, coefficients: Array) -> Self:
        """Return the basis linearised about a fit in this one: a Gauss-Newton step."""
        from scipy.linalg import expm

        potentials, stretches = self._split(coefficients)
        change = expm(stretches[0] / max(1.0, float(np.linalg.norm(stretches))))
        return replace(
            self, lift=self.lift @ change, center=self.center @ change, potentials=potentials
        )


def pair_basis(z: Array, y: Array, points: Array, blocks: int) -> _PairBasis | None:
    """Fit pair potentials to whitened samples, unless there are too few pairs or too many.

    The metric starts as that of the inputs as given, `points`.
    """
    pairs = list(combinations(range(points.shape[1] // blocks), 2))
    if blocks < 2 or not 0 < len(pairs) * _N_KNOTS <= min(_MAX_TERMS, len(z) / 2):
        return None
    vectors = points.reshape(len(points), -1, blocks)
    differences = np.array([vectors[:, a] - vectors[:, b] for a, b in pairs])
    differences /= np.sqrt((differences**2).sum(axis=2).mean()) or 1
    affine = np.linalg.pinv(np.column_stack([np.ones(len(z)), z])) @ differences
    # Knots crowd at both ends: near collisions, and in the tail.
    levels = (1 - np.cos(np.linspace(0, np.pi, _N_KNOTS))) / 2
    knots = np.quantile(np.linalg.norm(differences, axis=2), levels)[:, None]
    curve = KernelBasis(knots, np.array([[2.0]]))
    basis = _PairBasis(affine[:, 1:], affine[:, :1], curve, np.zeros((len(pairs), _N_KNOTS, 1)))
    for _ in range(_STEPS):
        basis = basis.step(Ridge.fit(basis.design(z), y).coefficients)
    return basis

"""How far each field is from a symmetry, and the fields that are nearest to one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from .._typing import Array
from .chart import DEPENDENT, Chart
from .jets import Jet
from .library import Fields, Library

Output = Literal["fixed", "same", "affine"]

# The noise's quadratic form is a sum over all rows, so a few draws settle it.
_FORM_DRAWS = 8
# A field keeps to a set if it leaves it no faster than this many times its thickness.
_SLACK = 10


@dataclass(frozen=True, eq=False)
class Condition:
    """The linear condition for a field v to be a symmetry of a function F, at some points.

    The defect is ``J v(x)`` if F is to stay fixed, ``J v(x) - v(F(x))`` if it moves as x does, and
    ``J v(x)`` less its best affine function of F if it may move by any affine action.

    Samples on a surface say nothing of F across it. Then `normals`, shape (M, q, r), span the
    directions across, in units of the surface's thickness.
    """

    points: Array
    chart: Chart
    jet: Jet
    output: Output
    normals: Array | None = None

    @cached_property
    def _sizes(self) -> Array:
        """The squared defect, at each point, of a unit field that points anywhere."""
        jacobians, shift = self.jet.jacobians, 0.0
        if self.output == "same":  # Every field nearly commutes with a short step.
            jacobians = jacobians - np.eye(self.chart.rank)
            shift = np.mean((self.jet.values - self.chart.coordinates(self.points)) ** 2)
        return (jacobians**2).sum(axis=(1, 2)) / self.chart.rank + shift

    @cached_property
    def weights(self) -> Array:
        """A weight for each point, lower where the Jacobian is uncertain or unusually steep."""
        variances = (self.jet.jacobian_errors**2).sum(axis=(2, 3)).mean(axis=0)
        uncertainty = variances / (np.quantile(variances, 0.5) or variances.mean() or 1)
        steepness = self._sizes / (np.quantile(self._sizes, 0.75) or self._sizes.mean() or 1)
        return 1 / (1 + steepness + uncertainty)

    def defects(self, library: Library, draw: int | None = None) -> Array:
        """Return the weighted defects (M * m, size) of a library, with one draw of error added."""
        values, jacobians = self.jet.values, self.jet.jacobians
        if draw is not None:
            values = values + self.jet.value_errors[draw]
            jacobians = jacobians + self.jet.jacobian_errors[draw]
        roots = np.sqrt(self.weights)[:, None]
        defects = library.derivatives(self.points, jacobians @ self.chart.whiten.T)
        if self.output == "same":
            images = self.chart.center + values @ self.chart.lift
            defects -= library.derivatives(images, self.chart.whiten.T[None])
        defects = roots * defects.reshape(len(values), -1)
        if self.output == "affine":
            affine = np.linalg.qr(np.hstack([roots, roots * values]))[0]
            defects -= affine @ (affine.T @ defects)
        return defects.reshape(-1, library.size)

    def reference_form(self, library: Library) -> Array:
        """Return the quadratic form of the defect that a field unrelated to F would have."""
        return library.gram(self.points, self.weights * self._sizes, self.chart.whiten)

    def admissible(self, library: Library) -> Array:
        """Return the fields that keep to the data, orthonormal in the reference form."""
        chart, basis = self.chart, np.eye(library.size)
        if chart.rank < len(chart.center):
            spreads = np.tile(library.chart.spreads, len(chart.center) // len(library.chart.center))
            normal = (np.eye(len(chart.center)) - chart.whiten @ chart.lift) / spreads
            values, vectors = np.linalg.eigh(library.gram(self.points, self.weights, normal))
            basis = vectors[:, values < (_SLACK * DEPENDENT) ** 2 * self.weights.sum()]
        if self.normals is not None:
            across = library.derivatives(self.points, self.normals @ chart.whiten.T)
            across = across.reshape(-1, library.size) @ basis
            values, vectors = np.linalg.eigh(across.T @ across / len(self.points))
            basis = basis @ vectors[:, values < _SLACK**2]
        values, vectors = np.linalg.eigh(basis.T @ self.reference_form(library) @ basis)
        nonzero = values > DEPENDENT**2 * values.max(initial=0)  # The others vanish on the data.
        return basis @ (vectors[:, nonzero] / np.sqrt(values[nonzero]))


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Fields in order of their expected defect: the solutions of ``(S + N) c = delta^2 G c``.

    S is the squared defect, N is what the jet's error alone would give, and G is the
    reference form: the squared defect of a field unrelated to the function.

    Attributes
    ----------
    fields : Fields
    measured : ndarray, shape (M * m, K)
        Their defects at the points.
    noise : ndarray, shape (K, K)
        The form N on them.
    """

    condition: Condition
    fields: Fields
    measured: Array
    noise: Array

    @classmethod
    def solve(cls, condition: Condition, library: Library, basis: Array) -> "Spectrum":
        """Return the spectrum of a basis that is orthonormal in the reference form."""
        defects = condition.defects(library)
        draws = range(min(_FORM_DRAWS, len(condition.jet.value_errors)))
        errors = (condition.defects(library, draw) - defects for draw in draws)
        noise = sum(error.T @ error for error in errors) / len(draws)
        basis = basis @ np.linalg.eigh(basis.T @ (defects.T @ defects + noise) @ basis)[1]
        return cls(condition, Fields(library, basis.T), defects @ basis, basis.T @ noise @ basis)

    @cached_property
    def defects(self) -> Array:
        """Each field's measured defect, relative to an unrelated field's."""
        return np.linalg.norm(self.measured, axis=0)

    @cached_property
    def floors(self) -> Array:
        """The defect that each field would show from the jet's error alone."""
        return np.sqrt(np.abs(self.noise.diagonal()))

    def errors(self, count: int) -> Array:
        """Return draws of the error in the first fields' defects, shape (B, M * m, count)."""
        library, leading = self.fields.library, self.fields.coefficients[:count].T
        draws = range(len(self.condition.jet.value_errors))
        defects = [self.condition.defects(library, draw) @ leading for draw in draws]
        return np.array(defects) - self.measured[:, :count]

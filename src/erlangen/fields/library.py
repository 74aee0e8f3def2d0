"""Polynomial vector fields: the library that is searched, and the fields that are found."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._errors import InputError
from .._typing import Array
from .chart import Chart
from .monomials import Monomials

# A flow that takes a point this many standard deviations away has reached infinity.
_ESCAPED = 1e8


@dataclass(frozen=True, eq=False)
class Library:
    """Each monomial times each direction of a block's chart, acting alike on every block."""

    chart: Chart
    monomials: Monomials

    @classmethod
    def on(cls, points: Array, blocks: int, degree: int) -> Self:
        """Return the library that is well conditioned on some points."""
        chart = Chart.of(points.reshape(-1, blocks))
        return cls(chart, Monomials(chart.rank, degree))

    @property
    def size(self) -> int:
        """The number of fields."""
        return self.monomials.size * self.chart.rank

    def coordinates(self, points: Array) -> Array:
        """Return each block's coordinates, shape (N, n_blocks, rank)."""
        blocks = len(self.chart.center)
        return self.chart.coordinates(
            points.reshape(len(points), points.shape[1] // blocks, blocks)
        )

    def derivatives(self, points: Array, gradients: Array) -> Array:
        """Return the derivatives (N, m, size) along each field, from gradients (N or 1, m, n)."""
        terms = self.monomials.design(self.coordinates(points))
        slopes = gradients.reshape(*gradients.shape[:2], terms.shape[1], -1) @ self.chart.lift.T
        return (terms.mT[:, None] @ slopes).reshape(len(points), -1, self.size)

    def gram(self, points: Array, weights: Array, projection: Array) -> Array:
        """Return the quadratic form ``sum_i weights[i] |v(points[i]) @ projection|^2``."""
        terms = self.monomials.design(self.coordinates(points)) * np.sqrt(weights)[:, None, None]
        directions = self.chart.lift @ projection.reshape(terms.shape[1], -1, projection.shape[1])
        of_terms = np.tensordot(terms, terms, (0, 0))
        of_directions = np.tensordot(directions, directions, (2, 2))
        form = np.tensordot(of_terms, of_directions, ([0, 2], [0, 2]))
        return form.swapaxes(1, 2).reshape(self.size, self.size)


@dataclass(frozen=True, eq=False)
class Fields:
    """Vector fields, as rows of coefficients in a library."""

    library: Library
    coefficients: Array

    def __len__(self) -> int:
        return len(self.coefficients)

    def combine(self, weights: Array) -> Self:
        """Return the combinations of the fields that the rows of `weights` give."""
        return replace(self, coefficients=weights @ self.coefficients)

    @property
    def tensor(self) -> Array:
        """The coefficients by field, monomial and direction."""
        library = self.library
        return self.coefficients.reshape(len(self), library.monomials.size, library.chart.rank)

    def velocities(self, points: Array) -> Array:
        """Return the fields at points (N, n), shape (k, N, n)."""
        terms = self.library.monomials.design(self.library.coordinates(points))
        velocities = terms.reshape(-1, terms.shape[2]) @ self.tensor @ self.library.chart.lift
        return velocities.reshape(len(self), *points.shape)

    def jets(self, z: Array) -> tuple[Array, Array]:
        """Return the values (N, k, r) and Jacobians (N, k, r, r) at one block's coordinates."""
        monomials, shape = self.library.monomials, (len(z), len(self), z.shape[1])
        columns = self.tensor.swapaxes(0, 1).reshape(monomials.size, -1)
        values = (monomials.design(z) @ columns).reshape(shape)
        return values, monomials.gradients(z, columns).reshape(*shape, -1)

    def flow(self, times: Array, points: Array) -> Array:
        """Move each point for unit time along ``times[i] @ fields``; `times` has 1 or N rows."""
        from scipy.linalg import expm

        start = self.library.coordinates(points)
        field = np.tensordot(times, self.tensor, 1)
        if self.library.monomials.degree == 1:
            with np.errstate(over="ignore", invalid="ignore"):
                affine = expm(np.pad(field, [(0, 0), (0, 0), (1, 0)]))
                end = self.library.monomials.design(start) @ affine[..., 1:]
        else:
            end = self._integrate(field, start)
        if not np.isfinite(end).all():
            raise InputError("The flow takes some points to infinity within t. Use a smaller t.")
        return points + ((end - start) @ self.library.chart.lift).reshape(points.shape)

    def _integrate(self, field: Array, start: Array) -> Array:
        from scipy.integrate import DOP853

        def velocity(_: float, state: Array) -> Array:
            return (self.library.monomials.design(state.reshape(start.shape)) @ field).ravel()

        solver = DOP853(velocity, 0, start.ravel(), 1, rtol=1e-10, atol=1e-10)
        with np.errstate(over="ignore", invalid="ignore"):
            while solver.status == "running" and np.abs(solver.y).max(initial=0) < _ESCAPED:
                solver.step()
        return solver.y.reshape(start.shape) * (1 if solver.status == "finished" else np.nan)

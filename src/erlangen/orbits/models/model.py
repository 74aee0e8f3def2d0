"""An orbit in the input's space, with the noise around it."""

from dataclasses import dataclass, replace

import numpy as np

from ..._typing import Array
from ..data.span import Span
from .noise import Gaussian, Noise
from .orbit import Orbit


@dataclass(frozen=True, eq=False)
class Model:
    """A row is drawn from ``noise`` at the natural parameter ``span.embed(orbit.points(g))``.

    Under normal noise the span's scale is in proportion to the deviations, so the likeliest
    element of a complete row is that of the nearest point in the span.
    """

    span: Span
    orbit: Orbit
    noise: Noise

    @classmethod
    def of(cls, orbit: Orbit, noise: Noise) -> "Model":
        """Put an orbit that has all the input's columns on its own span."""
        scale = noise.deviations if isinstance(noise, Gaussian) else 1.0
        inner, axes = replace(orbit, matrix=(orbit.matrix.T / scale).T).in_span
        return cls(Span(orbit.center, axes, scale), inner, noise)

    @property
    def whole_orbit(self) -> Orbit:
        """The orbit of natural parameters, with all the input's columns."""
        return replace(
            self.orbit,
            matrix=self.span.maps.T @ self.orbit.matrix,
            center=self.span.embed(self.orbit.center),
        )

    @property
    def deviation_in_span(self) -> float:
        """The deviation of the noise in the span's units; infinite for counts, which have none."""
        if not isinstance(self.noise, Gaussian):
            return np.inf
        return float(np.mean(self.noise.deviations / self.span.scale))

    def eta(self, elements: Array) -> Array:
        """Return the natural parameter of each element, shape (N, n)."""
        return self.span.embed(self.orbit.points(elements))

    def points(self, elements: Array) -> Array:
        """Return the point of the orbit for each element, in the input's units."""
        return self.noise.mean(self.eta(elements))

    def derivatives(self, rows: Array, elements: Array) -> tuple[Array, Array, Array]:
        """Return each row's log-likelihood at an element, with its score and information."""
        standard = self.orbit.standard(elements)
        eta = self.span.embed(standard @ self.orbit.matrix.T)
        tangents = standard @ (self.orbit.velocities.mT @ self.span.maps)
        return self.noise.derivatives(rows, eta, np.moveaxis(tangents, 0, 1))


def row_distances(rows: Array, points: Array) -> Array:
    """Return the distance from each row to a point, over its known values, at any magnitude."""
    offsets = rows - points
    squares = np.einsum("ij,ij->i", offsets, offsets)
    distances = np.sqrt(squares)
    if len(odd := np.flatnonzero(~((squares > 1e-250) & (squares < np.inf)))):
        distances[odd] = np.hypot.reduce(np.nan_to_num(offsets[odd]), axis=1, initial=0)
    return distances

"""A mixture whose nodes are a grid of a group, and whose functions are a Fourier series."""

from dataclasses import dataclass, replace

import numpy as np

from ..._neighbors import closest
from ..._typing import Array
from ..models.noise import Noise
from ..models.orbit import Orbit
from ..models.priors import Grid, GridPrior
from .em import Mixture
from .fourier import FourierBasis

_NEGLIGIBLE = 0.03  # of the residual deviance: a harmonic that explains less only frees the angle
_PROBE_ROWS = 1000  # enough to find the widest direction of the residuals


@dataclass(frozen=True, eq=False, kw_only=True)
class SeriesMixture(Mixture):
    """A mixture on an orbit: `design` holds the functions of `basis` at the nodes of `grid`."""

    grid: Grid
    basis: FourierBasis

    @classmethod
    def start(
        cls, rows: Array, elements: Array, basis: FourierBasis, noise: Noise, prior: GridPrior
    ) -> "SeriesMixture":
        """Begin with each row at the node nearest to a rough coordinate."""
        grid = prior.grid
        nodes = closest(basis.space.points(elements), basis.space.points(grid.elements))
        functions = basis(grid.elements), basis.frequencies
        return cls.at_nodes(rows, nodes, *functions, noise, prior, grid=grid, basis=basis)

    @property
    def orbit(self) -> Orbit:
        return self.basis.series(self.coefficients)

    def with_harmonics(self, rich: FourierBasis) -> "SeriesMixture":
        """Add terms of a richer basis while they explain more than a detour into noise would.

        A term must gain more than Schwarz's price for its coefficients. Residuals that are
        correlated across columns raise that price, since a longer curve could always follow
        their widest direction, at the cost of its coordinate.
        """
        design = rich(self.grid.elements)
        chosen = list(map(rich.labels.index, self.basis.labels))
        current, (count, n) = self, self.rows.shape
        price = max(np.log(count) / 2, 1)
        while rest := [term for term in range(len(rich.terms)) if term not in chosen]:
            used = np.r_[0, *(rich.blocks[term] for term in sorted(chosen))]
            coefficients = np.zeros((design.shape[1], n))
            coefficients[used] = current.coefficients
            gradient, hessian = current._normal_equations(design, rich.frequencies, coefficients)
            # Rao's score test for each term, after those in use have taken their share.
            taken = np.linalg.solve(hessian[:, used[:, None], used], hessian[:, used])
            gradient = gradient - (gradient[:, None, used] @ taken)[:, 0]
            hessian = hessian - hessian[:, :, used] @ taken
            gains = {}
            for term in rest:
                own = rich.blocks[term]
                solved = np.linalg.solve(hessian[:, own, own], gradient[:, own, None])[..., 0]
                gains[term] = np.sum(solved * gradient[:, own]) / 2 - solved.size * price
            best = max(gains, key=lambda term: gains[term])
            if gains[best] < count * (current._detour + _NEGLIGIBLE * n / 2):
                break
            chosen.append(best)
            basis = rich.select(chosen)
            used = np.r_[0, *(rich.blocks[term] for term in sorted(chosen))]
            grown = replace(
                current,
                basis=basis,
                design=design[:, used],
                frequencies=basis.frequencies,
                coefficients=coefficients[used],
            )
            grown = grown.regressed(3)
            current = replace(grown, noise=grown.noise.refit(self.rows, grown.weights, grown.nodes))
        return current

    @property
    def _detour(self) -> float:
        """The nats a row that the widest direction of the residuals holds beyond chance."""
        some = slice(None, None, len(self.rows) // _PROBE_ROWS + 1)
        residuals = self.noise.residuals(self.rows[some], self.nodes[self.modes[some]])[0]
        count, n = residuals.shape
        direction = np.linalg.norm(residuals, axis=0) * np.random.default_rng(0).normal(size=n)
        for _ in range(12):  # the power method
            direction /= np.linalg.norm(direction) + 1e-300
            direction = residuals.T @ (residuals @ direction)
        edge = (1 + np.sqrt(n / count)) ** 2  # Marchenko and Pastur
        return max(float(np.linalg.norm(direction)) / count - edge, 0.0) / 2

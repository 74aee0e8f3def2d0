"""The posterior of each row's coordinate: its mode, and the radius that holds a given mass."""

from functools import cached_property

import numpy as np

from ..._typing import Array
from ..data.chunks import pieces
from ..models.model import Model
from ..models.noise import Gaussian
from ..models.priors import Grid, normalize
from .nearest import Locator

_SIDES = {1: 256, 2: 40}  # of the lattices on which a wide posterior is summed
_STARTS = 4  # nodes to climb from, where a grid is too coarse for the best to be trusted


class Decoder:
    """Reads coordinates off rows that have passed through the noise model's link.

    Each row's result depends on that row alone.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.model.orbit)

    @cached_property
    def _nodes(self) -> tuple[Array, Array]:
        elements = self.model.orbit.grid[0]
        return elements, self.model.eta(elements)

    def modes(self, rows: Array) -> Array:
        """Return the likeliest element for each row."""
        if not isinstance(self.model.noise, Gaussian):
            return self._from_grid(rows)
        points = self.model.span.reduce(rows)
        partial = np.isnan(points[:, 0])
        if not partial.any():
            return self.locator(points)[0]
        found = np.empty((len(rows), len(self.model.orbit.group.identity)))
        found[partial] = self._from_grid(rows[partial])
        if not partial.all():
            found[~partial] = self.locator(points[~partial])[0]
        return found

    def completed(self, rows: Array) -> Array:
        """Return the rows, with the orbit's own values in place of missing ones."""
        partial = np.isnan(rows).any(axis=1) if rows.dtype.kind == "f" else np.zeros(0, bool)
        if partial.any():
            rows, some = rows.astype(float), rows[partial]
            rows[partial] = np.where(np.isnan(some), self.model.eta(self._from_grid(some)), some)
        return rows

    def reduce(self, rows: Array, elements: Array | None = None) -> Array:
        """Return rows in the span's coordinates. Counts have no logarithm, so linearise there."""
        model = self.model
        if isinstance(model.noise, Gaussian):
            return model.span.reduce(self.completed(rows))
        eta = model.eta(self.modes(rows) if elements is None else elements)
        typical = model.noise.residuals(model.noise.mean(self._nodes[1]), self._nodes[1])[1].mean(0)
        return model.span.reduce(eta + model.noise.residuals(rows, eta)[0] / np.maximum(typical, 1))

    def _from_grid(self, rows: Array) -> Array:
        (elements, nodes), found = self._nodes, []
        count = 1 if self.model.orbit.dim == 1 else _STARTS
        for some in pieces(len(rows), len(nodes) + rows.shape[1]):
            table, options = self.model.noise.log_prob(rows[some], nodes), []
            for _ in range(count):
                best = table.argmax(axis=1)
                table[np.arange(len(table)), best] = -np.inf
                options.append(self.climb(rows[some], elements[best]))
            places, values = map(np.array, zip(*options, strict=True))
            found.append(places[values.argmax(axis=0), np.arange(len(table))])
        return np.concatenate(found)

    def climb(self, rows: Array, elements: Array) -> tuple[Array, Array]:
        """Raise each row's likelihood by Fisher's scoring; return the elements and its log."""
        group, elements = self.model.orbit.group, elements.copy()
        values, scores, information = self.model.derivatives(rows, elements)
        active, damping = np.arange(len(rows)), np.full(len(rows), 1e-3)
        for _ in range(20):
            scale = np.einsum("naa->n", information) + 1e-300
            ridge = (damping * scale + 2 * np.linalg.norm(scores, axis=1))[:, None, None]
            damped = information + ridge * np.eye(group.dim)
            steps = np.linalg.solve(damped, scores[..., None])[..., 0]
            going = np.vecdot(steps, scores) > 1e-4  # a hundredth of a standard error
            if not going.any():
                break
            active, scores, information, damping = (
                array[going] for array in (active, scores, information, damping)
            )
            trial = group.step(elements[active], steps[going])
            value, score, curvature = self.model.derivatives(rows[active], trial)
            better = value >= values[active]
            elements[active[better]], values[active[better]] = trial[better], value[better]
            scores[better], information[better] = score[better], curvature[better]
            damping = np.where(better, damping / 10, 1 + 4 * damping)
        return elements, values

    def radii(self, rows: Array, level: float, temperature: float) -> Array:
        """Return the distance from each row's mode that holds a posterior mass of `level`.

        The log-likelihood is divided by `temperature`. On a circle or a 2-torus the posterior
        is summed over a lattice; a peak too sharp for that, or on any other group, is taken
        to be normal (Laplace).
        """
        orbit, elements = self.model.orbit, self.modes(rows)
        information = self.model.derivatives(rows, elements)[2] / temperature
        variances = 1 / np.maximum(np.linalg.eigvalsh(information)[:, -orbit.dim :], 0.1)
        if not orbit.group.abelian or orbit.dim not in _SIDES:
            return normal_radii(variances, level)
        grid, noise = Grid(orbit.group, _SIDES[orbit.dim]), self.model.noise
        nodes, radii = self.model.eta(grid.elements), np.empty(len(rows))
        for some in pieces(len(rows), 4 * len(grid)):
            table = noise.log_prob(rows[some], nodes) / temperature
            gaps = distances(grid, elements[some])
            # The peak enters as one more node, in place of those that fail to resolve it.
            sharp = variances[some].min(axis=1) < (0.7 * grid.spacing) ** 2
            table[sharp[:, None] & (gaps < _peak_reach(variances[some], grid)[:, None])] = -np.inf
            peak = noise.log_prob_at(rows[some], self.model.eta(elements[some])) / temperature
            peak += np.log(2 * np.pi * variances[some] / grid.spacing**2).sum(axis=1) / 2
            weights = normalize(np.column_stack([table, np.where(sharp, peak, -np.inf)]))[0]
            own = weights[:, -1]
            laplace = normal_radii(variances[some], np.minimum(level / (own + 1e-300), 0.9999))
            summed = lattice_radii(weights[:, :-1], gaps, level - own, grid.spacing)
            radii[some] = np.where(own > level, laplace, summed)
        return radii


def _peak_reach(variances: Array, grid: Grid) -> Array:
    return 4 * np.sqrt(variances.max(axis=1)) + grid.spacing


def distances(grid: Grid, elements: Array) -> Array:
    """Return the distance from each element of a torus to each node, shape (N, G)."""
    ticks = grid.spacing * np.arange(grid.side)
    squares = (grid.group.log(ticks - elements[:, :, None]) ** 2).astype(np.float32)
    total = squares[:, 0]
    for axis in range(1, grid.group.dim):
        total = (total[:, :, None] + squares[:, axis, None]).reshape(len(elements), -1)
    return np.sqrt(total)


def lattice_radii(weights: Array, gaps: Array, level: Array | float, spacing: float) -> Array:
    """Return the least distance within which weights (N, G) on nodes add up to `level`."""
    # Each node stands for its cell, so count it in a bin that is one cell wide.
    bins, count = (gaps / spacing).astype(int), len(weights)
    size = bins.max(initial=0) + 1
    bins += size * np.arange(count)[:, None]
    masses = np.bincount(bins.ravel(), weights.ravel(), count * size).reshape(count, size)
    before = np.cumsum(masses, axis=1) - masses
    shares = (np.reshape(level, (-1, 1)) - before) / (masses + 1e-300)
    return spacing * np.clip(shares, 0, 1).sum(axis=1)


def normal_radii(variances: Array, level: Array | float) -> Array:
    """Return a quantile of the length of a normal vector with given variances (N, d).

    Satterthwaite's gamma law stands for the sum of squares; it is exact for equal variances.
    """
    from scipy.special import gammaincinv

    mean, square = variances.sum(axis=1), (variances**2).sum(axis=1)
    return np.sqrt(2 * square / mean * gammaincinv(mean**2 / square / 2, level))

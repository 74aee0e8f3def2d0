"""Densities in the input space: noise around an orbit, or around the points' orbits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._neighbors import nearest, squared_distances
from .._typing import Array
from ..orbits.data.chunks import pieces
from ..orbits.fit import Fit
from ..orbits.inference.fourier import HomogeneousSpace
from ..orbits.inference.kernels import likeliest_width
from ..orbits.inference.nearest import EXACT
from ..orbits.inference.posterior import Decoder
from ..orbits.models.model import Model
from ..orbits.models.noise import Gaussian, Noise
from ..orbits.models.priors import Grid, normalize
from ..orbits.models.volume import standard_log_volume

_GRID_SIZES = (256, 1024, 4096, 16_384)
# A grid resolves the noise if the width is so many times the distance to the nearest node. That
# keeps the error of the sum near 1%, and on a lattice, where it falls exponentially, far below.
_RESOLVED, _RESOLVED_ON_LATTICE = 24, 2
_LATTICE_DIM = 2  # beyond this, a lattice has too few nodes along each angle
_PROBES = 256
_IN_BALL = 32  # grid points in each ball of a volume count; with the probes, an error near 1%


@dataclass(frozen=True, eq=False)
class Atoms:
    """An even mixture of one noise around some natural parameters."""

    nodes: Array
    noise: Noise

    def log_density(self, values: Array) -> Array:
        rows = self.noise.link(values)
        tables = (
            self.noise.log_prob(rows[some], self.nodes)
            for some in pieces(len(rows), len(self.nodes))
        )
        sums = np.concatenate([normalize(table)[1] for table in tables])
        return sums - np.log(len(self.nodes)) + self.noise.row_terms(rows)


def likeliest_bandwidth(points: Array, atoms: Array) -> float:
    """Return the width under which each point is likeliest, given the atoms of the others.

    Atom j must come from point ``j % len(points)``.
    """
    probes, dim = points[:_PROBES], points.shape[1]
    squares = squared_distances(probes - points[0], atoms - points[0])
    # A repeated row would vouch for its twin, and drive the width to zero.
    _, labels = np.unique(points, axis=0, return_inverse=True)
    squares[labels[: len(probes), None] == np.resize(labels, len(atoms))] = np.inf
    return likeliest_width(squares, dim, EXACT**2 * points.var(axis=0).sum())


def predictive_noise(fit: Fit) -> Noise:
    """Return the noise that a new point will show around a fitted orbit."""
    noise, orbit = fit.noise_model, fit.model.orbit
    if not isinstance(noise, Gaussian):
        return replace(noise, dispersions=1.0)  # type: ignore[type-var]
    if fit.noise != "isotropic" or fit.n_missing:
        return noise
    n, count = fit.n_features, int(fit.inliers.sum())
    normals = n - orbit.dim
    # Each fitted number lowers the residual of the old points and raises that of new ones.
    spent = min((orbit.representation.dim + 1) * n / (normals * count), 0.5)
    deviation = fit.residual * np.sqrt((1 + spent) / (1 - spent) / normals)
    return replace(noise, deviations=float(max(deviation, EXACT * fit.span.scale * orbit.radius)))


@dataclass(frozen=True, eq=False)
class NoisyOrbit:
    """The Haar measure on an orbit, convolved with its noise.

    The integral over the group is a sum over a grid if a grid resolves the noise. Otherwise the
    posterior is narrow, and Laplace's method at its mode is accurate.
    """

    model: Model
    space: HomogeneousSpace

    def log_density(self, values: Array) -> Array:
        if self._atoms:
            return self._atoms.log_density(values)
        noise, dim = self.model.noise, self.space.orbit.dim
        rows = noise.link(values)
        elements = self._decoder.modes(rows)
        peak, _, information = self.model.derivatives(rows, elements)
        # Both are measured along the algebra, so their ratio is one along the standard orbit.
        tangents = np.einsum(
            "aij,nj->nai", self.space.representation.generators, self.space.points(elements)
        )
        spectra = np.linalg.eigvalsh([information, tangents @ tangents.mT])[..., -dim:]
        log_information, log_metric = np.log(spectra + 1e-300).sum(axis=-1)
        share = (dim * np.log(2 * np.pi) + log_metric - log_information) / 2 - self._log_volume
        return peak + np.minimum(share, 0) + noise.row_terms(rows)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.model)

    @cached_property
    def _atoms(self) -> Atoms | None:
        """The grid that resolves the noise, or None if Laplace's method is the better."""
        model, group = self.model, self.space.group
        on_lattice = group.abelian and group.dim <= _LATTICE_DIM

        def grid(size: int) -> Array:
            if on_lattice:
                return model.orbit.points(Grid(group, round(size ** (1 / group.dim))).elements)
            return model.orbit.points(group.grid(size))

        if not isinstance(model.noise, Gaussian):
            size = _GRID_SIZES[min(self.space.orbit.dim, 3)]
            return Atoms(model.span.embed(grid(size)), model.noise)
        probes = model.orbit.points(group.sample(_PROBES, rng=1))
        width = model.deviation_in_span
        needed = _RESOLVED_ON_LATTICE if on_lattice else _RESOLVED
        for size in _GRID_SIZES:
            ratio = width / nearest(probes, nodes := grid(size), 1)[1].max()
            # The last irregular grid need only beat Laplace's method, which fails at large widths.
            if ratio >= (1 if size == _GRID_SIZES[-1] and not on_lattice else needed):
                return Atoms(model.span.embed(nodes), model.noise)
        return None

    @cached_property
    def _log_volume(self) -> float:
        space = self.space
        grid, probes = space.group.grid(_GRID_SIZES[-1]), space.group.sample(_PROBES, rng=1)
        return standard_log_volume(space.orbit, space.points(grid), space.points(probes), _IN_BALL)

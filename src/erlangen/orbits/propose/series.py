"""Orbits with no algebra: rough coordinates from the cloud's shape, and then a Fourier series."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..._neighbors import nearest, spacing
from ..._typing import Array
from ...groups import SO2, Group
from ..data.bulk import median
from ..data.reduction import Components
from ..inference.bending import bend, held_series
from ..inference.fourier import CIRCLE, SPHERE, HomogeneousSpace, has_fourier_basis
from ..inference.gauss_newton import Placement
from ..inference.harmonics import even_angles, expand, settle
from ..models.orbit import Orbit
from ..verdict.finding import Finding
from . import rings
from .linear import likely_orbits
from .neighborhoods import diffusion_coordinates
from .subgroups import smallest_form
from .trial import first_fit
from .views import View, Views

_WHITENED = 32  # leading components; later ones are mostly noise
_RING_ROWS, _SURFACE_ROWS = 1500, 3000
_MOSTLY = 0.7  # of a rough orbit must be visited, for its coordinates to be worth improving
_THICK = 0.08  # in radii: a bent curve could follow chance in thicker noise
_ROOMY = 16  # harmonics that span more directions than this need not bend to fit


class SeriesOrbits:
    """The orbits of one group, or of any, whose harmonics are read from rough coordinates."""

    def __init__(self, cloud: Components, views: Views, group: Group | None) -> None:
        self.cloud, self.views, self.group = cloud, views, group

    def _leading(self, rows: Array) -> Array:
        return self.cloud.points[rows, : self.cloud.ranks[0]]

    def _metrics(self, rows: Array) -> tuple[Array, Array]:
        """Return the leading components of some rows, as they are and whitened.

        Strong harmonics can hide the weak ones that tell sheets apart. Whitening lifts those.
        """
        raw = self._leading(rows)
        return raw, raw[:, :_WHITENED] / (raw[:, :_WHITENED].std(axis=0) + 1e-300)

    @cached_property
    def is_thin(self) -> bool:
        """Whether points lie closer together than if their components were independent."""
        points = self._leading(self.cloud.core[:1000])[:, :_WHITENED]
        shuffled = np.random.default_rng(0).permuted(points, axis=0)
        return median(spacing(points, 1, 500)) < 0.88 * median(spacing(shuffled, 1, 500))

    def thick_rings(self) -> Iterator[Finding]:
        """Yield rings through clusters, and by EM."""
        rows = self.cloud.core[:_RING_ROWS]
        if self.is_thin or len(rows) < 100:
            yield from self._through_clusters(rows)
        yield self._by_em(rows)

    def thin_rings(self) -> Iterator[Finding]:
        """Yield rings along short tours, and from the Laplacian."""
        rows = self.cloud.core[:_RING_ROWS]
        if len(rows) > 200 and self._has_outliers:
            rows = self.views.dense_rows[:_RING_ROWS]
        raw, white = self._metrics(rows)
        orders: list[Array] = []

        def along(angles: Array, proposal: str) -> Iterator[Finding]:
            if not any(rings.same_order(angles, other) for other in orders):
                orders.append(angles)
                yield from self.improved(CIRCLE.orbit, angles, rows, proposal)

        yield from along(rings.fine_tour_angles(raw), "tour")
        if self._dimension > 1.75:
            return
        yield from along(rings.fine_tour_angles(raw, white), "tour")
        for metric in (raw, white) if len(rows) > 40 else ():
            eigenvectors = diffusion_coordinates(metric, 12, 2)
            yield from along(rings.spectral_angles(raw, eigenvectors), "spectral")

    @cached_property
    def _dimension(self) -> float:
        """The power of the radius that neighbourhoods grow by, or 0 if the rows are too few."""
        points = self._leading(self.cloud.core[:_RING_ROWS])
        if len(points) < 800:
            return 0.0
        radii = np.median(nearest(points[:200], points, 49)[1], axis=0)
        return float(np.log(4) / np.log(radii[48] / radii[12] + 1e-9))

    @cached_property
    def _slack(self) -> float:
        """How far, in radii, a series cut short may err at an inlier: a long step at least."""
        points = self._leading(self.cloud.core[:_RING_ROWS])
        radius = np.sqrt(median(np.vecdot(points, points)))
        step = float(np.quantile(spacing(points, 1, 300), 0.85) / radius)
        return max(step, 0.1 if self._has_outliers else 0.4)

    @cached_property
    def _has_outliers(self) -> bool:
        """Whether some rows are far more lonely than sampling along a curve would leave any."""
        gaps = spacing(self._leading(self.cloud.core[:_RING_ROWS]), 3)
        return bool(np.mean(gaps > 6 * median(gaps)) > 0.005)

    def _through_clusters(self, rows: Array) -> Iterator[Finding]:
        if clustered := rings.cluster_angles(self._leading(rows)):
            angles, count = clustered
            size = min(count - 2 if count < len(rows) else count // 2, 64)
            if orbit := expand(SO2, angles, self.cloud.points[rows], size, size):
                rule = "free" if orbit.representation.dim <= min(count / 2, size - 4) else "even"
                yield Finding(
                    Placement.nearest(orbit, self.cloud.points, self._slack), rule, "clusters"
                )

    def _by_em(self, rows: Array) -> Finding:
        mixture = rings.thick_ring(self._leading(rows)[:, :20])
        # The same posterior carries the series over to all the components.
        roots = np.sqrt(mixture.weights.sum(axis=0) + 1e-6)[:, None]
        sums = mixture.weights.T @ self.cloud.points[rows]
        orbit = mixture.basis.series(np.linalg.lstsq(roots * mixture.design, sums / roots)[0])
        placement = replace(
            Placement.nearest(orbit, self.cloud.points), converged=mixture.converged
        )
        return _series_finding(placement, "free", "mixture")

    def evened(self, ring: Finding) -> Finding:
        """Spread the rows of a ring evenly, as time spreads those of a cycle."""
        kept, points = ring.placement.inliers, self.cloud.points
        orbit = held_series(CIRCLE, even_angles(ring.placement.elements[kept]), points[kept])
        placement = Placement.nearest(orbit, points, ring.placement.slack)
        return Finding(placement, "even", ring.proposal, bent=not orbit.is_linear)

    def from_trials(self, trials: list[tuple[Finding, View]]) -> Iterator[Finding]:
        """Add harmonics to the best linear trial of each group, which may have had too few."""
        best = {}
        for trial, view in sorted(trials, key=lambda pair: pair[0].margin.value):
            if _is_rough_orbit(trial):
                best[trial.orbit.group.factors] = trial, view
        for trial, view in best.values():
            elements = Placement.nearest(trial.orbit, view.points[view.core]).elements
            yield from self.improved(trial.orbit, elements, view.core, "harmonics")

    def surfaces(self) -> Iterator[Finding]:
        """Yield orbits of two dimensions or more, from the eigenvectors of the Laplacian."""
        rows = self.cloud.core[:_SURFACE_ROWS]
        for points, n_neighbors in zip(self._metrics(rows), (12, 8), strict=True):
            functions = diffusion_coordinates(points, n_neighbors, 12)
            for rough, elements in self._orbits_of(functions, spins=True):
                yield from self.improved(rough, elements, rows, "spectral")

    def from_slow_functions(self, functions: Array) -> Iterator[Finding]:
        """Yield tori in the very coordinates that the slow functions of a recording give."""
        guesses: list[tuple[Group, Array]] = []
        if self.group in (None, SO2):
            guesses.append((SO2, np.arctan2(functions[:, 1:2], functions[:, :1])))
        if self.group != SO2:
            guesses += [(orbit.group, g) for orbit, g in self._orbits_of(functions, spins=False)]
        return (self.in_time(group, elements) for group, elements in guesses)

    def in_time(self, group: Group, elements: Array) -> Finding:
        """Fit a series in coordinates that the order of the rows has fixed."""
        orbit = held_series(HomogeneousSpace.defining(group), elements, self.cloud.points)
        placement = Placement.near(orbit, self.cloud.points, elements)
        return Finding(placement, "time", "slow functions", bent=not orbit.is_linear)

    def _orbits_of(self, functions: Array, *, spins: bool) -> Iterator[tuple[Orbit, Array]]:
        """Treat the smoothest functions on the cloud as a cloud; yield its best linear orbits."""
        trials, functions = [], functions / functions.std(axis=0)
        for size in (3, 4, 6, 9):
            reduced = Components.of(functions[:, :size], robust=False)
            view = View(reduced.points, reduced.core)
            orbits = (
                orbit for orbit, _ in likely_orbits(view, self.group, spins=spins) if orbit.dim > 1
            )
            trials += [(Finding(first_fit(orbit, view)), view) for orbit in islice(orbits, 3)]
        trials = [pair for pair in trials if _is_rough_orbit(pair[0])]
        for trial, view in sorted(trials, key=lambda pair: -pair[0].margin.value)[:2]:
            yield trial.orbit, Placement.nearest(trial.orbit, view.points).elements

    def improved(
        self, rough: Orbit, elements: Array, rows: Array, proposal: str
    ) -> Iterator[Finding]:
        """Choose harmonics from rough coordinates: for a linear action, then for a bent shape."""
        group, points = rough.group, self.cloud.points
        on_sphere = rough.dim < group.dim and rough.representation.dims == (3,)
        if not has_fourier_basis(group) or (rough.dim < group.dim and not on_sphere):
            return
        space = HomogeneousSpace.defining(group)
        if on_sphere:
            directions = rough.standard(elements) / np.linalg.norm(rough.base)
            space, elements = SPHERE, SPHERE.locate(directions)
        elif fitted := settle(group, elements, rows, points, self._slack):
            orbit, rule = fitted
            if self.group is None:
                orbit = replace(orbit, representation=smallest_form(orbit.representation))
            linear = _series_finding(Placement.nearest(orbit, points, self._slack), rule, proposal)
            if not linear.bent or linear.noise < _THICK:
                yield linear
            if orbit.representation.dim > _ROOMY or (linear.undistorted and not linear.objection):
                return
        supple = space.orbit.dim <= 2 and self._dimension < space.orbit.dim + 0.6
        if supple and (result := bend(space, elements, self._leading(rows)[:, :_ROOMY])):
            bent, rule = result
            orbit, kept = bent.orbit, bent.inliers
            if points.shape[1] > bent.points.shape[1]:
                known = points[rows[: len(kept)][kept]]
                orbit = Orbit.regress(orbit.representation, orbit.base, bent.elements[kept], known)
            finding = Finding(Placement.nearest(orbit, points), rule, proposal, bent=True)
            if finding.noise < _THICK:
                yield finding


def _series_finding(placement: Placement, rule: str, proposal: str) -> Finding:
    bent = rule == "free" and not placement.orbit.is_linear
    return Finding(placement, "smooth" if bent else rule, proposal, bent=bent)


def _is_rough_orbit(trial: Finding) -> bool:
    return trial.margin.value > 0 and trial.coverage > _MOSTLY

"""Proposals, cheapest first, each refined against the data before it is judged."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..._typing import Array
from ...groups import SO2, Group, Symmetry
from ..data.reduction import Components
from ..inference.gauss_newton import Placement, converge
from ..inference.harmonics import has_fourier_basis, settle
from ..inference.restarts import first_fit, variants
from ..models.orbit import Orbit
from ..verdict.judge import Finding
from .algebras import likely_algebras
from .neighborhoods import arc_angles, diffusion_coordinates, shortest_tour
from .subgroups import propose_spins, propose_transitive, smallest_form
from .tori import propose_tori
from .views import View, Views

_TOUR_ROWS = 200  # a tour costs the cube of their number
_WHITENED = 32  # leading components; later ones are mostly noise
_GRAPH_ROWS = 3000


class Proposer:
    """The findings on one cloud, for one group or, if that is None, for every kind.

    Iterating is lazy, so a costly source runs only if the caller asks for more.
    """

    def __init__(self, cloud: Components, group: Group | None) -> None:
        self.cloud, self.group, self.views = cloud, group, Views(cloud)
        self._tori = group is None or group.abelian
        self._spins = group is None or group.factors == ("A1",)
        self._others = group is None or not (self._tori or self._spins)
        self._trials: list[tuple[Finding, View]] = []

    def __iter__(self) -> Iterator[Finding]:
        for view in self.views:
            for orbit in self._likely(view):
                yield from self._fitted(orbit, view)
        for view in self.views.likeliest():
            yield from self._from_algebras(view)
        if self._tori or self._spins:
            yield from self._from_trials()
            yield from self._from_neighborhoods()

    def _likely(self, view: View) -> Iterator[Orbit]:
        if self._tori:
            yield from propose_tori(view, None if self.group is None else self.group.dim)
        if self._spins:
            for algebra in likely_algebras(view.white, view.spreads):
                yield from propose_spins(algebra, self.group)

    def _from_algebras(self, view: View) -> Iterator[Finding]:
        for algebra in view.algebras if self._spins or self._others else ():
            for orbit in propose_spins(algebra, self.group) if self._spins else ():
                yield from self._fitted(orbit, view)
            for orbit, symmetry in propose_transitive(algebra, self.group) if self._others else ():
                yield from self._fitted(orbit, view, symmetry)

    def _fitted(
        self, orbit: Orbit, view: View, symmetry: Symmetry | None = None
    ) -> Iterator[Finding]:
        """Fit a guess to a few rows of a view and, if it has promise, to the whole cloud."""
        earlier = [
            trial.gain
            for trial, seen_in in self._trials
            if seen_in is view and trial.representation.is_orbit_equivalent(orbit.representation)
        ]
        if len(earlier) > 1 + (not orbit.group.abelian):
            return
        trial = Finding(first_fit(orbit, view))
        self._trials.append((trial, view))
        if not trial.promising or (earlier and trial.gain < max(earlier) + 0.3):
            return
        placement = trial.placement
        if placement.points is not view.points:
            placement = Placement.nearest(placement.orbit, view.points)
        if view.points.shape != self.cloud.points.shape or view.core is not self.cloud.core:
            placement = placement.lift(self.cloud.points)
        if placement is not trial.placement or not placement.inliers.all():
            placement = converge(placement)
        finding = Finding(placement, symmetry=symmetry)
        yield from variants(finding)
        if finding.truncated and not finding.objection and has_fourier_basis(orbit.group):
            rows = np.flatnonzero(finding.placement.inliers)
            yield from self._settled(orbit.group, finding.placement.elements[rows], rows)

    def _from_trials(self) -> Iterator[Finding]:
        """Add harmonics to the best trials of each group: they may have had too few."""
        best = {}
        for trial, view in sorted(self._trials, key=lambda pair: pair[0].gain):
            group = trial.representation.group
            if trial.gain > 0 and has_fourier_basis(group):
                best[group.factors] = trial, view
        for trial, view in best.values():
            placement = Placement.nearest(trial.placement.orbit, view.points[view.core])
            yield from self._settled(placement.orbit.group, placement.elements, view.core)

    def _graphs(self, rows: Array) -> Iterator[tuple[Array, int]]:
        """Yield features to find neighbours in, and how many neighbours to join."""
        raw = self.cloud.points[rows, : self.cloud.ranks[0]]
        yield raw, 12
        # Strong harmonics can hide the weak ones that tell sheets apart. Whitening lifts those.
        leading = raw[:, :_WHITENED]
        yield leading / leading.std(axis=0), 8
        if len(rows) > 600:  # wide neighbourhoods average heavy noise
            yield raw, len(rows) // 30

    def _from_neighborhoods(self) -> Iterator[Finding]:
        rows = self.cloud.core[:_GRAPH_ROWS]
        raw, ring = self.cloud.points[rows, : self.cloud.ranks[0]], self.group in (None, SO2)
        for points, n_neighbors in self._graphs(rows):
            if ring and n_neighbors <= 12:
                tour = shortest_tour(points[:_TOUR_ROWS])
                yield from self._settled(SO2, arc_angles(raw, tour), rows[:_TOUR_ROWS])
            if 3 * n_neighbors >= len(rows):
                continue
            smooth = diffusion_coordinates(points, n_neighbors)
            if ring:
                order = np.argsort(np.arctan2(smooth[:, 1], smooth[:, 0]))
                yield from self._settled(SO2, arc_angles(raw, order), rows)
            if self.group != SO2 and any(self.views):
                for placement in self._on_eigenvectors(smooth):
                    yield from self._settled(placement.orbit.group, placement.elements, rows)

    def _on_eigenvectors(self, smooth: Array) -> Iterator[Placement]:
        """Treat the first eigenvectors as a cloud of their own; yield its best orbits."""
        trials = []
        for size in (4, 6, 9) if len(smooth) > 100 else ():
            reduced = Components.of(smooth[:, :size] / smooth[:, :size].std(axis=0), robust=False)
            view = View(reduced.points, reduced.core)
            orbits = islice((orbit for orbit in self._likely(view) if orbit.dim > 1), 3)
            trials += [(Finding(first_fit(orbit, view)), view) for orbit in orbits]
        for trial, view in sorted(trials, key=lambda pair: -pair[0].gain)[:2]:
            if trial.gain > 0:
                yield Placement.nearest(trial.placement.orbit, view.points)

    def _settled(self, group: Group, elements: Array, rows: Array) -> Iterator[Finding]:
        """Choose harmonics from the rough coordinates of some rows."""
        if fitted := settle(group, elements, rows, self.cloud.points):
            orbit, rule = fitted
            if self.group is None:
                orbit = replace(orbit, representation=smallest_form(orbit.representation))
            yield from variants(Finding(Placement.nearest(orbit, self.cloud.points), rule))

"""Proposals, cheapest first, each refined against the data before it is judged."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from .._typing import Array
from ..groups import SO2, Group, Symmetry
from ..groups.stabilizer import degenerations, moduli
from .harmonics import settle
from .intrinsic import diffusion_coordinates, even_angles, shortest_tour
from .judge import Finding
from .liepca import MAX_DIM
from .model import Orbit
from .neighbors import spacing
from .phases import propose_tori
from .reduce import Components
from .refine import Placement, converge, refine
from .subgroups import propose_spins, propose_transitive
from .view import View

_HOPELESS = -0.5  # a gain on the first rows that no further fitting turns positive
_REBASINGS = 3
_TOUR_ROWS = 300
_GRAPH_ROWS = 3000


class Proposer:
    """The sources of proposals for one cloud; `group` is None to try every kind."""

    def __init__(self, cloud: Components, group: Group | None) -> None:
        self.cloud, self.group = cloud, group
        self.tori = group is None or group.abelian
        self.spins = group is None or group.factors == ("A1",)
        self.others = group is None or not (self.tori or self.spins)

    def __iter__(self) -> Iterator[Finding]:
        for view in self.views(0):
            yield from self._cheap(view)
        for view in self.views(0):
            yield from self._thorough(view)
        for choice in (1, 2):
            for view in self.views(choice):
                yield from self._cheap(view)
        if self.tori or self.spins:
            yield from self._intrinsic()

    def views(self, choice: int) -> Iterator[View]:
        """Yield the cloud, then its dense part, in the `choice`-th likeliest number of components."""
        yield from self._plain[choice : choice + 1]
        yield from self._dense[choice : choice + 1]

    @cached_property
    def _plain(self) -> list[View]:
        return _views(self.cloud)

    @cached_property
    def _core(self) -> Array:
        """The rows that have close neighbours, as scattered outliers do not."""
        rows = self.cloud.core
        gaps = spacing(self.cloud.points[rows], min(5, len(rows) - 1))
        # Noise in many dimensions adds a constant to the gaps, so judge by their spread.
        low, middle = np.quantile(gaps, [0.1, 0.4])
        return rows[gaps <= middle + 4 * (middle - low)]

    @cached_property
    def _dense(self) -> list[View]:
        if len(self._core) > 0.98 * len(self.cloud.core):
            return []
        return _views(self.cloud.among(self._core))

    def _guesses(self, view: View) -> Iterator[Orbit]:
        if self.tori:
            for orbit in propose_tori(view.white, view.quadrics, self.group and self.group.dim):
                spreads = view.spreads
                yield replace(
                    orbit, matrix=spreads[:, None] * orbit.matrix, center=spreads * orbit.center
                )
        if self.spins:
            for algebra in view.likely_algebras():
                yield from propose_spins(algebra, self.group)

    def _cheap(self, view: View) -> Iterator[Finding]:
        for orbit in self._guesses(view):
            yield from self._fitted(orbit, view)

    def _thorough(self, view: View) -> Iterator[Finding]:
        for algebra in view.algebras if self.spins or self.others else ():
            for orbit, symmetry in propose_transitive(algebra, self.group) if self.others else ():
                yield from self._fitted(orbit, view, symmetry)
            for orbit in propose_spins(algebra, self.group) if self.spins else ():
                yield from self._fitted(orbit, view)

    def _fitted(
        self, orbit: Orbit, view: View, symmetry: Symmetry | None = None
    ) -> Iterator[Finding]:
        """Fit a guess to a few rows of a view, and if it has promise, to the whole cloud."""
        trial = Finding(first_fit(orbit, view))
        if trial.gain < _HOPELESS:
            return
        placement = trial.placement
        if len(placement.points) < len(view.points):
            placement = Placement.nearest(placement.orbit, view.points)
        points = self.cloud.points
        if view.points.shape != points.shape or not np.shares_memory(view.points, points):
            placement = placement.lift(points)
        finding = Finding(converge(placement), symmetry=symmetry)
        yield finding
        if finding.gain > 0 and (orbit.group.factors == ("A1",) or orbit.group.abelian):
            yield from self._settled(
                orbit.group, finding.placement.elements, finding.placement.inliers
            )

    def _settled(self, group: Group, elements: Array, rows: Array) -> Iterator[Finding]:
        """Choose harmonics from the rough coordinates of some rows."""
        points = self.cloud.points
        if fitted := settle(group, elements[rows], points[rows]):
            placement, rule = fitted
            if placement.orbit.dim == group.dim:
                yield Finding(Placement.nearest(placement.orbit, points), rule)

    def _intrinsic(self) -> Iterator[Finding]:
        rows = self.cloud.core[:_GRAPH_ROWS]
        points = self.cloud.points[rows, : self.cloud.ranks[0]]
        elements = np.zeros((len(self.cloud.points), 1))
        ring = self.group in (None, SO2)
        if ring and len(rows) <= _TOUR_ROWS:
            elements[rows] = even_angles(shortest_tour(points))
            yield from self._settled(SO2, elements, rows)
        for n_neighbors in sorted({12, max(12, len(rows) // 30)}):
            smooth = diffusion_coordinates(points, min(n_neighbors, len(rows) // 3))
            if ring:
                elements[rows] = even_angles(np.argsort(np.arctan2(*smooth[:, :2].T)))
                yield from self._settled(SO2, elements, rows)
            for size in (4, 6, 9) if self.group != SO2 and len(rows) > 100 else ():
                reduced = Components.of(smooth[:, :size] / smooth[:, :size].std(axis=0))
                view = View(reduced.points, reduced.core)
                for orbit in self._guesses(view):
                    trial = Finding(first_fit(orbit, view))
                    if trial.gain > 0 and orbit.dim > 1:
                        found = np.zeros((len(self.cloud.points), len(orbit.group.identity)))
                        found[rows] = Placement.nearest(trial.placement.orbit, view.points).elements
                        yield from self._settled(orbit.group, found, rows)
                        break


def _views(cloud: Components) -> list[View]:
    ranks = [k for k in cloud.ranks if 2 <= k <= min(MAX_DIM, len(cloud.core) // 3)]
    return [View(cloud.points[:, :k], cloud.core) for k in ranks]


def first_fit(orbit: Orbit, view: View) -> Placement:
    """Fit an orbit to the first rows of a view, with the least dimension that fits as well."""
    enough = max(300, 20 * orbit.representation.dim)
    few = len(view.points) < 1.5 * enough and len(view.core) == len(view.points)
    points = view.points if few else view.points[view.core[:enough]]
    placement = refine(Placement.nearest(orbit, points), max_steps=12)
    for _ in range(_REBASINGS if len(moduli(orbit.representation, orbit.base)) else 0):
        if Finding(placement).radial_share > 0.5:
            break
        # The action is about right but the orbit is not: try those of some data points.
        fitted = placement.orbit
        bases = np.linalg.lstsq(fitted.matrix, (points[:6] - fitted.center).T)[0].T
        options = [Placement.nearest(replace(fitted, base=base), points) for base in bases]
        trial = refine(min(options, key=lambda option: option.variance), max_steps=12)
        placement, improved = trial, trial.variance < 0.8 * placement.variance
        if not improved:
            break
    fitted = placement.orbit
    for base in degenerations(fitted.representation, fitted.base):
        thinner = refine(Placement.near(replace(fitted, base=base), points, placement.elements))
        # A thin tube around the thinner orbit soaks up about a third of the noise.
        if thinner.variance <= 2 * placement.variance + 1e-20:
            return thinner
    return placement

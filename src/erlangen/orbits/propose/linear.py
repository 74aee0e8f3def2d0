"""Linear orbits by algebra: each guess is tried on a few rows, then fitted to the whole cloud."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...groups import Group, Symmetry
from ..data.reduction import Components
from ..inference.gauss_newton import Placement, converge, refine
from ..models.orbit import Orbit
from ..verdict.finding import Finding
from .algebras import likely_algebras
from .subgroups import propose_spins, propose_transitive
from .tori import propose_tori, tori_within
from .trial import first_fit
from .views import View

_DISTORTION = 0.4  # in radii: as far as a point of a distorted ring may lie from the fit
_BETTER = 0.3  # nats a row, by which a second try at one representation must beat the first


def wants_tori(group: Group | None) -> bool:
    return group is None or group.abelian


def wants_spins(group: Group | None) -> bool:
    return group is None or group.factors == ("A1",)


def likely_orbits(
    view: View, group: Group | None, *, spins: bool = True
) -> Iterator[tuple[Orbit, str]]:
    """Yield the cheapest guesses, each with the name of its source."""
    if wants_tori(group):
        for orbit in propose_tori(view, None if group is None else group.dim):
            yield orbit, "quadrics"
    if spins and wants_spins(group) and (group or not view.is_curve):
        for algebra in likely_algebras(view.white, view.spreads):
            for orbit in propose_spins(algebra, group):
                yield orbit, "discrepancy"


class LinearOrbits:
    """The linear orbits of one group in a cloud or, if the group is None, of every kind.

    Attributes
    ----------
    trials : list of (Finding, View)
        Every guess so far, fitted to a few rows of its view.
    """

    def __init__(self, cloud: Components, group: Group | None) -> None:
        self.cloud, self.group = cloud, group
        self.trials: list[tuple[Finding, View]] = []

    def likely(self, view: View, *, spins: bool = True) -> Iterator[Finding]:
        """Yield tori from vanishing quadrics, and SU(2) from flows that keep the distribution."""
        for orbit, proposal in likely_orbits(view, self.group, spins=spins):
            yield from self._fitted(orbit, view, proposal)

    def from_algebras(self, view: View) -> Iterator[Finding]:
        """Yield orbits within every estimate of the cloud's whole symmetry algebra."""
        group = self.group
        if (group and group.abelian) or view.is_curve or not view.algebras.near_sphere:
            return
        for algebra in view.algebras:
            if wants_spins(group):
                for orbit in propose_spins(algebra, group):
                    yield from self._fitted(orbit, view, "Lie PCA")
            if (group is None or not wants_spins(group)) and view.algebras.on_sphere:
                for orbit, symmetry in propose_transitive(algebra, group):
                    yield from self._fitted(orbit, view, "Lie PCA", symmetry)

    def _smaller(self, torus: Placement, view: View) -> Iterator[Finding]:
        """Yield a subtorus. Its points may seem to fill the torus, but for their phases."""
        for orbit in islice(tori_within(torus.orbit, torus.points[torus.inliers]), 1):
            if orbit.dim < torus.orbit.dim:
                yield from self._fitted(orbit, view, "quadrics")

    def _fitted(
        self, orbit: Orbit, view: View, proposal: str, symmetry: Symmetry | None = None
    ) -> Iterator[Finding]:
        earlier = [
            trial.margin.value
            for trial, seen_in in self.trials
            if seen_in is view and trial.representation.is_orbit_equivalent(orbit.representation)
        ]
        # The orbits of one representation of a torus are all alike; those of SU(2) are not.
        if len(earlier) > 1 + (not orbit.group.abelian):
            return
        trial = Finding(first_fit(orbit, view), proposal=proposal, symmetry=symmetry)
        self.trials.append((trial, view))
        if not trial.promising or (earlier and trial.margin.value < max(earlier) + _BETTER):
            return
        placement = trial.placement
        if placement.points is not view.points:
            placement = Placement.nearest(placement.orbit, view.points)
        if view.points.shape != self.cloud.points.shape or view.core is not self.cloud.core:
            placement = placement.lift(self.cloud.points)
        if placement is not trial.placement or not placement.inliers.all():
            placement = converge(placement)
        if placement.has_idle_plane:  # algebra took a plane of noise or outliers for a turned one
            return
        finding = trial if placement is trial.placement else replace(trial, placement=placement)
        if self.group is None and orbit.group.abelian and orbit.dim > 1:
            yield from self._smaller(trial.placement, view)
        yield finding
        if not finding.undistorted and placement.inliers.mean() < 0.99:
            # The robust fit took the worst of a distortion for outliers.
            lenient = Placement.nearest(placement.orbit, placement.points, slack=_DISTORTION)
            yield replace(finding, placement=refine(lenient))

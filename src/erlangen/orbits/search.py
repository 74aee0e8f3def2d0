"""The search of one cloud: proposals, cheapest first, until one leaves nothing to explain."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from .._typing import Array
from ..groups import SO2, Group
from .data.reduction import Components
from .propose.linear import LinearOrbits, wants_spins, wants_tori
from .propose.series import SeriesOrbits
from .propose.views import Views
from .verdict.choice import is_overruled
from .verdict.finding import Finding

QUICK, COARSE = 1, 3  # depths: the cheapest guesses alone; all but the series of thin clouds

logger = logging.getLogger("erlangen")


class Search:
    """The findings on one cloud, for one group or, if that is None, for every kind.

    `counts` are the rows as they were counted, if the cloud is a transform of counts.
    """

    def __init__(self, cloud: Components, group: Group | None, counts: Array | None = None) -> None:
        self.group, self.views, self._counts = group, Views(cloud), counts
        self.linear = LinearOrbits(cloud, group)
        self.series = SeriesOrbits(cloud, self.views, group)
        self.findings: list[Finding] = []
        self.conclusion: Finding | None = None
        self._stages = [self._with_harmonics(stage) for stage in (self._cheapest(), self._linear())]
        self._stages += [self._thick_rings(), self._thin_series()]
        self._added_harmonics = False

    @classmethod
    def each(
        cls, cloud: Components, groups: list[Group], counts: Array | None = None
    ) -> list["Search"]:
        """Return a search for each named group or, if there are none, one for every kind."""
        return [cls(cloud, group, counts) for group in groups] or [cls(cloud, None, counts)]

    def run(self, depth: int | None = None) -> Finding | None:
        """Go on until a finding is conclusive, and return it; or stop at a `depth`."""
        for stage in self._stages[:depth]:
            while self.conclusion is None and (finding := next(stage, None)):
                finding = self._counted(finding)
                logger.debug("%s", finding)
                self.findings.append(finding)
                if finding.conclusive and not is_overruled(finding, self.findings):
                    self.conclusion = finding
        return self.conclusion

    def is_curve_that(self, *objections: str) -> bool:
        """Whether two kinds of proposal trace the cloud as a curve with one of these faults."""
        curves = [found for found in self.findings if found.traces_cloud]
        faulted = {found.proposal for found in curves if found.objection in objections}
        return len(faulted) > 1 and all(found.objection for found in curves)

    def _counted(self, finding: Finding) -> Finding:
        return finding if finding.counts is self._counts else replace(finding, counts=self._counts)

    def _cheapest(self) -> Iterator[Finding]:
        for view in islice(self.views, 1):
            yield from self.linear.likely(view)

    def _linear(self) -> Iterator[Finding]:
        for view in islice(self.views, 1, None):
            yield from self.linear.likely(view, spins=view.algebras.near_sphere)
        for view in self.views.likeliest():
            yield from self.linear.from_algebras(view)

    def _with_harmonics(self, findings: Iterator[Finding]) -> Iterator[Finding]:
        """Follow the first linear orbit that is right but for a distortion with a series."""
        for finding in map(self._counted, findings):
            yield finding
            if not (finding.objection or finding.undistorted or self._added_harmonics):
                self._added_harmonics, rows = True, np.flatnonzero(finding.placement.inliers)
                elements = finding.placement.elements[rows]
                yield from self.series.improved(finding.orbit, elements, rows, "harmonics")

    def _thick_rings(self) -> Iterator[Finding]:
        if self.group in (None, SO2) and self.series.cloud.points.shape[1] > 1:
            yield from self.series.thick_rings()

    def _thin_series(self) -> Iterator[Finding]:
        group, series = self.group, self.series
        possible = series.cloud.points.shape[1] > 1 and (wants_tori(group) or wants_spins(group))
        if not possible or not series.is_thin:
            return
        for finding in series.thin_rings() if group in (None, SO2) else ():
            yield finding
            if self.is_curve_that("open", "pieces", "clusters"):
                return
        if not any(found.traces_cloud for found in self.findings):
            yield from series.from_trials(self.linear.trials)
            if group != SO2 and len(series.cloud.core) > 100:
                yield from series.surfaces()

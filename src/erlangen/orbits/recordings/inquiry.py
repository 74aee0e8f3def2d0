"""The verdict on a recording: a cycle that advances, or else a coordinate that wanders."""

from dataclasses import replace
from typing import Any

from ..._typing import Seed
from ...groups import Group
from ..data.timeline import Timeline
from ..fit import Fit
from ..inquiry import MORE_COLUMNS
from .periodic import periodic_fit
from .recording import Recording
from .wandering import Wandering


class TimedInquiry:
    """The ways to find an orbit through the order of the rows."""

    def __init__(
        self, rows: Any, timeline: Timeline, groups: list[Group], noise: str, rng: Seed
    ) -> None:
        self.recording = Recording(rows, timeline, groups, noise, rng)
        self.wandering = Wandering(self.recording)

    def conclude(self, *, assume: bool = False) -> Fit:
        """Return the verdict. Where time adds nothing, that is the one on the rows in any order."""
        recording, inquiry = self.recording, self.recording.inquiry
        # Time places a row with few known values better than those do.
        whole = recording.values.shape[1] > 1 and inquiry.sample.complete
        timeless = whole and inquiry.clean is not None
        fit = None if timeless else periodic_fit(recording) or self.wandering.fit()
        if fit is None and assume and recording.values.shape[1] == 1:
            fit = periodic_fit(recording, assume=True)
        if fit is None:
            fit = inquiry.conclude(assume=assume)
            if fit.has_orbit and fit.model.orbit.group.abelian:
                fit = replace(fit, motion=recording.track(fit).motion)
        if not timeless and len(self.wandering.blocks) > 1 and MORE_COLUMNS not in fit.hints:
            fit = replace(fit, hints=(*fit.hints, MORE_COLUMNS))
        return replace(fit, requested=inquiry.requested)

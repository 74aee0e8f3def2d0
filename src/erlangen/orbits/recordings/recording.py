"""Rows in time order, averaged over the slots of their timeline."""

from functools import cached_property
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array, Seed
from ...groups import Group
from ..assemble import orbit_fit
from ..data.chunks import take
from ..data.columns import stabilized_counts, standardize
from ..data.reduction import Components
from ..data.sample import SEARCH_ROWS, Sample
from ..data.timeline import Timeline
from ..evidence import Evidence
from ..fit import Fit
from ..inference.paths import Tracker
from ..inference.posterior import Decoder
from ..inquiry import Inquiry
from ..models.model import Model
from ..models.noise import Noise, noise_named
from ..models.priors import Motion
from ..refit import Fitted

_MAX_ENTRIES = 2**29  # a recording is held in memory: 4 GB
_COMPONENTS = 30


class Recording:
    """The values of a recording, their noise, and the inquiry into the rows in any order."""

    def __init__(
        self, rows: Any, timeline: Timeline, groups: list[Group], noise: str, rng: Seed
    ) -> None:
        if max(rows.shape[0], len(timeline)) * rows.shape[1] > _MAX_ENTRIES:
            raise InputError(
                f"With time, a recording may hold {_MAX_ENTRIES:,} values. Bin it, keep fewer "
                "columns, or fit a part and then transform the whole."
            )
        self.values, self.timeline, self.groups = take(rows, range(rows.shape[0])), timeline, groups
        self.inquiry = Inquiry(Sample.of(self.values, rng), groups, noise)
        self.forced = noise != "auto"
        self.noise = noise_named(noise if self.forced else self.inquiry.readings.ranking[0])

    def track(self, fit: Fit, columns: Array | slice = slice(None)) -> Tracker:
        """Return the path of a fit to some of the columns."""
        rows = self.values[:, columns]
        return Tracker(Decoder(fit.model), fit.motion, fit.temperature, rows, self.timeline)

    def slots(self, timeline: Timeline, noise: Noise | None = None) -> Array:
        """Return the mean linked values of each slot; NaN in an empty one."""
        return timeline.means((noise or self.noise).link(self.values.astype(float)))

    def stabilized(self, slots: Array, width: float) -> Array:
        """Return centred columns whose noise has about one size; `width` rows went into a slot."""
        if self.noise.name == "counts":
            slots = stabilized_counts(np.maximum(slots * width, 0)) if width > 1 else np.sqrt(slots)
        if self.noise.name == "columns":
            slots = standardize(slots)
        return np.nan_to_num(slots - np.nanmean(slots, axis=0))

    def components(self, slots: Array, width: float = 1.0) -> Array:
        """Return the leading principal components of those columns, with NaN in empty slots."""
        empty, table = np.isnan(slots).all(axis=1, keepdims=True), self.stabilized(slots, width)
        cloud = Components.of(table[~np.ravel(empty)][:: len(table) // SEARCH_ROWS + 1])
        points = (table - cloud.center) @ (cloud.axes[:, :_COMPONENTS] / cloud.scale)
        limit = 10 * np.sqrt(cloud.variances.sum())
        return np.where(empty, np.nan, np.clip(points, -limit, limit))

    @cached_property
    def points(self) -> Array:
        """The first few components of each slot."""
        return self.components(self.slots(self.timeline))[:, :8]

    def fit(
        self,
        model: Model,
        path: Array,
        sample: Sample,
        evidence: Evidence,
        motion: Motion,
        **details: Any,
    ) -> Fit:
        """Return the fit in which the rows have the coordinates of a path."""
        fitted = Fitted(model, path[sample.order], "time", not model.orbit.is_linear, path=path)
        spectrum = self.inquiry.readings.plain.cloud.spectrum
        return orbit_fit(fitted, evidence, sample, spectrum=spectrum, motion=motion, **details)

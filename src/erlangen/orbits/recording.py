"""`detect` for rows in time order: a cycle that advances, or a coordinate that wanders."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Array, Seed
from ..groups import SO2, Group, Symmetry
from .conclude import Evidence, orbit_fit
from .data.chunks import take
from .data.columns import correlated_blocks, stabilized_counts, standardize
from .data.reduction import Components
from .data.sample import SEARCH_ROWS, Sample
from .data.timeline import Timeline
from .finish import Fitted, fit_mixture, regressed_model, start_mixture
from .fit import Fit
from .inference.cycles import Cycle, detrended
from .inference.fourier import CIRCLE, FourierBasis
from .inference.nearest import Locator
from .inference.paths import SIDES, Tracker, estimate_motion
from .inference.posterior import Decoder
from .inference.steps import even_steps
from .inquiry import MORE_COLUMNS, Inquiry
from .models.model import Model
from .models.noise import Gaussian, Noise, noise_named
from .models.priors import Grid, MarkovChain, Motion
from .propose.lines import spectral_lines
from .propose.slow import best_window, slow_functions
from .search import Search, logger
from .verdict.finding import Finding, best_of
from .verdict.structure import SIGNIFICANT, Estimate

_MAX_ENTRIES = 2**29  # a recording is held in memory: 4 GB
_COMPONENTS = 30
_SERIES = 100  # columns searched for lines one by one; more are searched through their components
_CHAIN_SLOTS = {1: 16_000, 2: 6000}  # that EM fits a chain to, by the dimension of the torus
_THIN = 0.03  # in radii: noise so slight that each row fixes its own coordinate


class Recording:
    """The values of a recording, and the ways to find an orbit through their order."""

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
        self._forced = noise != "auto"
        self.noise = noise_named(noise if self._forced else self.inquiry.readings.ranking[0])

    def conclude(self, *, assume: bool = False) -> Fit:
        """Return the verdict. Where time adds nothing, that is the one on the rows in any order."""
        inquiry = self.inquiry
        timeless = self.values.shape[1] > 1 and inquiry.clean is not None
        fit = None if timeless else self._cycle() or self._wandering()
        if fit is None and assume and self.values.shape[1] == 1:
            fit = self._cycle(assume=True)
        if fit is None:
            fit = inquiry.conclude(assume=assume)
            if fit.has_orbit and fit.model.orbit.group.abelian:
                fit = replace(fit, motion=self.track(fit).motion)
        if not timeless and len(self.blocks) > 1 and MORE_COLUMNS not in fit.hints:
            fit = replace(fit, hints=(*fit.hints, MORE_COLUMNS))
        return replace(fit, requested=inquiry.requested)

    def track(self, fit: Fit, columns: Array | slice = slice(None)) -> Tracker:
        """Return the path of a fit to some of the columns."""
        rows = self.values[:, columns]
        return Tracker(Decoder(fit.model), fit.motion, fit.temperature, rows, self.timeline)

    def _slots(self, timeline: Timeline, noise: Noise | None = None) -> Array:
        """Return the mean linked values of each slot; NaN in an empty one."""
        return timeline.means((noise or self.noise).link(self.values.astype(float)))

    def _stabilized(self, slots: Array, width: float) -> Array:
        """Return centred columns whose noise has about one size; `width` rows went into a slot."""
        if self.noise.name == "counts":
            slots = stabilized_counts(np.maximum(slots * width, 0)) if width > 1 else np.sqrt(slots)
        if self.noise.name == "columns":
            slots = standardize(slots)
        return np.nan_to_num(slots - np.nanmean(slots, axis=0))

    def _components(self, slots: Array, width: float = 1.0) -> Array:
        """Return the leading principal components of those columns, with NaN in empty slots."""
        empty, table = np.isnan(slots).all(axis=1, keepdims=True), self._stabilized(slots, width)
        cloud = Components.of(table[~np.ravel(empty)][:: len(table) // SEARCH_ROWS + 1])
        points = (table - cloud.center) @ (cloud.axes[:, :_COMPONENTS] / cloud.scale)
        limit = 10 * np.sqrt(cloud.variances.sum())
        return np.where(empty, np.nan, np.clip(points, -limit, limit))

    @cached_property
    def _points(self) -> Array:
        return self._components(self._slots(self.timeline))[:, :8]

    def _fit(
        self,
        model: Model,
        path: Array,
        sample: Sample,
        evidence: Evidence,
        motion: Motion,
        **details: Any,
    ) -> Fit:
        fitted = Fitted(model, path[sample.order], "time", not model.orbit.is_linear, path=path)
        spectrum = self.inquiry.readings.plain.cloud.spectrum
        return orbit_fit(fitted, evidence, sample, spectrum=spectrum, motion=motion, **details)

    # A cycle that advances.

    def _cycle(self, *, assume: bool = False) -> Fit | None:
        """Return the cycle that explains the most, among the lines of the spectrum."""
        if self.groups and SO2 not in self.groups:
            return None
        noise = self.noise if self._forced or self.noise.name == "counts" else Gaussian("columns")
        slots, timeline = self._slots(self.timeline, noise), self.timeline
        n = slots.shape[1]
        series = [standardize(slots)] * (n <= _SERIES) + ([self._points] if n > 2 else [])
        best, most = None, 0.0
        for line in spectral_lines(np.hstack(series), timeline, assume=assume):
            if best and _is_overtone(line.drift / best.drift):
                continue
            cycle = Cycle.fit(series[0], timeline, *line)
            explained = cycle.explains(series[0])
            logger.debug("A period of %.4g slots explains %.3g columns", cycle.period, explained)
            if best is None or explained > 1.05 * most:
                best, most = cycle, explained
        if best is None:
            return None
        score = Estimate.of(best.held_out_gains)
        if score.value < SIGNIFICANT * score.error and not assume:
            return None  # a ripple that predicts no row

        rows = noise.link(self.values.astype(float))
        if isinstance(noise, Gaussian):
            trend = slots - detrended(slots, timeline, best.period) - np.nanmean(slots, axis=0)
            rows = rows - np.nan_to_num(trend[timeline.slots])
        path = SO2.exp(best.phases[timeline.slots, None])
        basis = FourierBasis.of(CIRCLE, 2 * len(best.harmonics))
        model = regressed_model(basis.series(np.eye(len(basis.frequencies))), path, rows, noise)
        motion = Motion(
            np.array([best.drift]),
            np.array([best.variance]),
            timeline.step,
            timeline.unit,
            cyclic=True,
        )
        evidence = Evidence(
            "assumed" if assume else "orbit", score, 1.0, Symmetry(1, SO2.factors), "spectral line"
        )
        sample = Sample.of(noise.mean(rows) if isinstance(noise, Gaussian) else rows, 0)
        return self._fit(
            model, path, sample, evidence, motion, reason=self.inquiry.reason if assume else ""
        )

    # A coordinate that wanders.

    @cached_property
    def _window(self) -> float | None:
        """The width of the window that best averages the noise, or None if time does not help."""
        if self.values.shape[1] < 2 or len(self.timeline) < 200:
            return None
        return best_window(self._points, self.timeline)

    @cached_property
    def _averaged(self) -> tuple[Timeline, Array, Array, float]:
        """A coarser timeline; its slots, plain and smoothed; and the rows in a smoothed one."""
        window = self._window or 0.5
        width = max(round(window), 1)
        coarse = self.timeline.coarser(width)
        slots, reach = self._slots(coarse), 1.5 * window / width if window > 0.5 else 0.2
        return (
            coarse,
            slots,
            coarse.smooth(slots, reach),
            width * max(2 * np.sqrt(np.pi) * reach, 1.01),
        )

    @cached_property
    def blocks(self) -> list[Array]:
        """The sets of columns that move together, and not with the others."""
        if self._window is None:
            return []
        _, _, smooth, joined = self._averaged
        return correlated_blocks(self._stabilized(smooth, joined), len(self.timeline) / joined)

    def _wandering(self) -> Fit | None:
        """Return an orbit among the states, once the noise has been averaged over time."""
        if self._window is None or not all(group.abelian for group in self.groups):
            return None
        logger.debug("Averaging over a window of %.3g rows", self._window)
        coarse, _, smooth, joined = self._averaged
        points = self._components(smooth, joined)
        rows = np.random.default_rng(0).permutation(np.unique(coarse.slots))[:SEARCH_ROWS]
        cloud = Components.of(points[rows])
        searches = Search.each(cloud, self.groups)
        lag = round(0.6 * joined * self.timeline.step / coarse.step)
        functions = slow_functions(points, coarse, lag + (lag != 1), rows, 12)
        findings = [f for search in searches for f in search.series.from_slow_functions(functions)]
        points = (points - cloud.center) @ cloud.axes / cloud.scale
        # A path crosses a torus too seldom for its slow functions to be exact.
        tori = [f for f in findings if f.orbit.dim == 2 and f.noise < 2 * _THIN]
        if tori and self._window <= 0.5:
            path = even_steps(Locator(tori[0].orbit)(np.nan_to_num(points), rough=True)[0], coarse)
            findings = [searches[0].series.in_time(tori[0].orbit.group, path[rows])]
        for finding in findings:
            logger.debug("%s", finding)
        if not any(f.objection is None for f in findings) and self._window > 0.5:
            for search in searches:
                search.run()
                findings += search.findings
        best = best_of(findings)
        if best is None or best.objection or not best.orbit.group.abelian:
            return None
        model, motion = self._follow(best, points)
        path = Tracker(Decoder(model), motion, 1.0, self.values, self.timeline).elements
        return self._fit(model, path, self.inquiry.sample, Evidence.of(best), motion)

    def _follow(self, finding: Finding, points: Array) -> tuple[Model, Motion]:
        """Fit the model of single rows, and their motion, from an orbit of the averaged ones."""
        (coarse, slots, _, _), group, noise = self._averaged, finding.orbit.group, self.noise
        width = round(coarse.step / self.timeline.step)
        thin = finding.noise < _THIN and width == 1 and isinstance(noise, Gaussian)
        count = _CHAIN_SLOTS[1] * 2 if thin else _CHAIN_SLOTS.get(group.dim, _CHAIN_SLOTS[2])
        path = Locator(finding.orbit)(np.nan_to_num(points[:count]), rough=True)[0]
        part, rows = coarse.between(0, len(path))[0], slots[:count]
        motion = estimate_motion(path, part)
        rows = rows if isinstance(noise, Gaussian) else rows * width
        if thin or group.dim not in SIDES:
            model = regressed_model(finding.orbit, path, rows, noise)
            orbit, noise = model.whole_orbit, model.noise
        else:
            chain = MarkovChain(Grid(group, SIDES[group.dim]), motion, part.starts)
            start, rich = start_mixture(finding.orbit, path, rows, noise, chain)
            mixture = fit_mixture(start, rich, 6 if group.dim == 1 else 1)
            orbit, noise = mixture.orbit, mixture.noise
        # Each slot joined `width` rows.
        if isinstance(noise, Gaussian):
            noise = replace(noise, deviations=noise.deviations * np.sqrt(width))
        else:
            orbit = replace(orbit, center=orbit.center - np.log(width))
        return Model.of(orbit, noise), motion.every(self.timeline.step)


def _is_overtone(ratio: float) -> bool:
    """Whether a line is a harmonic of a cycle, which then explains it, by their frequencies."""
    return ratio > 1.5 and abs(ratio / round(ratio) - 1) < 0.03

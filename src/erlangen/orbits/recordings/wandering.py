"""A coordinate that wanders: an orbit among the states, once time has averaged their noise."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from ..data.columns import correlated_blocks
from ..data.reduction import Components
from ..data.sample import SEARCH_ROWS
from ..data.timeline import Timeline
from ..evidence import Evidence
from ..fit import Fit
from ..inference.nearest import Locator
from ..inference.paths import SIDES, Tracker, estimate_motion
from ..inference.posterior import Decoder
from ..inference.steps import even_steps
from ..models.model import Model
from ..models.noise import Gaussian
from ..models.priors import Grid, MarkovChain, Motion
from ..propose.slow import best_window, slow_functions
from ..refit import fit_mixture, regressed_model, start_mixture
from ..search import Search, logger
from ..verdict.choice import best_of
from ..verdict.finding import Finding
from .recording import Recording

_CHAIN_SLOTS = {1: 16_000, 2: 6000}  # that EM fits a chain to, by the dimension of the torus
_THIN = 0.03  # in radii: noise so slight that each row fixes its own coordinate


class _Averaged(NamedTuple):
    """A coarser timeline; its slots, plain and smoothed; and the rows in a smoothed one."""

    timeline: Timeline
    slots: Array
    smooth: Array
    joined: float


class Wandering:
    """A recording, averaged over the window that best predicts each row from those around it."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.timeline = recording, recording.timeline

    @cached_property
    def _window(self) -> float | None:
        """The width of the window that best averages the noise, or None if time does not help."""
        if self.recording.values.shape[1] < 2 or len(self.timeline) < 200:
            return None
        return best_window(self.recording.points, self.timeline)

    @cached_property
    def _averaged(self) -> _Averaged:
        window = self._window or 0.5
        width = max(round(window), 1)
        coarse = self.timeline.coarser(width)
        slots, reach = self.recording.slots(coarse), 1.5 * window / width if window > 0.5 else 0.2
        joined = width * max(2 * np.sqrt(np.pi) * reach, 1.01)
        return _Averaged(coarse, slots, coarse.smooth(slots, reach), joined)

    @cached_property
    def blocks(self) -> list[Array]:
        """The sets of columns that move together, and not with the others."""
        if self._window is None:
            return []
        _, _, smooth, joined = self._averaged
        table = self.recording.stabilized(smooth, joined)
        return correlated_blocks(table, len(self.timeline) / joined)

    def fit(self) -> Fit | None:
        """Return an orbit among the states, once the noise has been averaged over time."""
        if self._window is None or not all(group.abelian for group in self.recording.groups):
            return None
        logger.debug("Averaging over a window of %.3g rows", self._window)
        coarse, _, smooth, joined = self._averaged
        points = self.recording.components(smooth, joined)
        rows = np.random.default_rng(0).permutation(np.unique(coarse.slots))[:SEARCH_ROWS]
        cloud = Components.of(points[rows])
        searches = Search.each(cloud, self.recording.groups)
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
            # The holes of a torus may be no more than a random path leaves.
            patches = [f for f in findings if f.objection == "patch" and f.orbit.group.abelian]
            findings += [replace(f, rule="time") for f in patches if f.rule != "time"]
        best = best_of(findings)
        if best is None or best.objection or not best.orbit.group.abelian:
            return None
        model, motion = self._follow(best, points)
        path = Tracker(Decoder(model), motion, 1.0, self.recording.values, self.timeline).elements
        sample = self.recording.inquiry.sample
        return self.recording.fit(model, path, sample, Evidence.of(best), motion)

    def _follow(self, finding: Finding, points: Array) -> tuple[Model, Motion]:
        """Fit the model of single rows, and their motion, from an orbit of the averaged ones."""
        coarse, slots = self._averaged.timeline, self._averaged.slots
        group, noise = finding.orbit.group, self.recording.noise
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

"""A cycle that advances: a periodic signal on a trend."""

import numpy as np

from ..._typing import Array
from ...groups import SO2, Symmetry
from ..data.columns import standardize
from ..data.sample import Sample
from ..data.timeline import Timeline
from ..evidence import Evidence
from ..fit import Fit
from ..inference.cycles import Cycle, detrended
from ..inference.fourier import CIRCLE, FourierBasis
from ..models.noise import Gaussian
from ..models.priors import Motion
from ..propose.lines import spectral_lines
from ..refit import regressed_model
from ..search import logger
from ..verdict.structure import SIGNIFICANT, Estimate
from .overtones import fundamental, is_overtone
from .recording import Recording

_SPIKE = 6.0  # mean deviations; a few artefacts beyond that would flood the spectrum
_SERIES = 100  # columns searched for lines one by one; more are searched through their components


def periodic_fit(recording: Recording, *, assume: bool = False) -> Fit | None:
    """Return the fit of the best cycle, if its turns predict each other."""
    if recording.groups and SO2 not in recording.groups:
        return None
    noise = recording.noise
    if not recording.forced and noise.name != "counts":
        noise = Gaussian("columns")
    slots, timeline = recording.slots(recording.timeline, noise), recording.timeline
    n = slots.shape[1]
    series = [standardize(slots)] * (n <= _SERIES) + ([recording.points] if n > 2 else [])
    if (best := _best_cycle(series, timeline, assume=assume)) is None:
        return None
    score = Estimate.of(best.held_out_gains)
    if score.value < SIGNIFICANT * score.error and not assume:
        return None  # a ripple that predicts no row

    rows = noise.link(recording.values.astype(float))
    if isinstance(noise, Gaussian):
        trend = slots - detrended(slots, timeline, best.period) - np.nanmean(slots, axis=0)
        rows = rows - np.nan_to_num(trend[timeline.slots])
    path = SO2.exp(best.phases[timeline.slots, None])
    basis = FourierBasis.of(CIRCLE, 2 * len(best.harmonics))
    model = regressed_model(basis.series(np.eye(len(basis.frequencies))), path, rows, noise)
    drift, variance = np.array([best.drift]), np.array([best.variance])
    motion = Motion(drift, variance, timeline.step, timeline.unit, cyclic=True)
    evidence = Evidence(
        "assumed" if assume else "orbit", score, 1.0, Symmetry(1, SO2.factors), "spectral line"
    )
    sample = Sample.of(noise.mean(rows) if isinstance(noise, Gaussian) else rows, 0)
    return recording.fit(
        model, path, sample, evidence, motion, reason=recording.inquiry.reason if assume else ""
    )


def _best_cycle(series: list[Array], timeline: Timeline, *, assume: bool) -> Cycle | None:
    """Return the cycle that explains most of the first table, among the spectral lines of all."""
    best, most = None, 0.0
    for line in spectral_lines(np.hstack(series).clip(-_SPIKE, _SPIKE), timeline, assume=assume):
        if best and is_overtone(line.drift / best.drift):
            continue
        cycle = Cycle.fit(series[0], timeline, *line)
        explained = cycle.explains(series[0])
        logger.debug("A period of %.4g slots explains %.3g columns", cycle.period, explained)
        if best is None or explained > 1.05 * most:
            best, most = cycle, explained
    return best and fundamental(best, series[0])

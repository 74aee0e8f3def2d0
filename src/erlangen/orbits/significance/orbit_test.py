"""Tests of the linear-orbit hypothesis, valid although the orbit is fitted to the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._checks import integer, positive
from ..._errors import InputError
from ..._parallel import seeded_map
from ..._pvalues import check_level, resample_count
from ..._random import as_generator
from ..._typing import Array, Seed
from ...groups import Group
from ..data.chunks import is_lazy, sum_rows, take
from ..data.observations import Observations
from ..data.reduction import Components
from ..data.sample import MIN_POINTS
from ..data.span import Span
from ..detect import detect
from ..fit import Fit
from ..liedetect.distances import orbit_average
from ..models.model import row_distances
from ..propose.normals import VanishingPolynomials
from .hollow import Hollow
from .resampling import Resampler

_GUIDE_ROWS = 600  # of the first half, enough to choose where to look in the second
_ORBIT_POINTS = 2048
_PARTS = 2
_TASK_ENTRIES = 2**18  # of the held-out rows in one task
_QUADRIC_ROWS, _QUADRIC_DIM = 8000, 40  # a table of 861 monomials takes 55 MB


class Interval(NamedTuple):
    """The ends of a confidence interval."""

    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class OrbitTest:
    """The outcome of `orbit_test`.

    Attributes
    ----------
    statistic : float
        How many more held-out points lie on a stretch of the orbit than midway between it and
        another, in standard deviations, for the weaker of the two. 0 if no group was found.
    pvalue : float
        For the null of no structure. Never 0.
    null_distribution : ndarray, shape (n_resamples,)
        Draws of the statistic in the null's least favourable case.
    residual : float
        The root-mean-square distance of all held-out points, outliers included, to the fitted
        orbit or, if there is no single orbit, to the centre.
    residual_interval : Interval
        A confidence interval for the same figure over new points.
    fit_pvalue : float or None
        For the null that the points lie within `tolerance` of one orbit; None without one.
    fit : Fit
        What `detect` found in the rows that were not held out.
    held_out : ndarray of bool, shape (N,)
    """

    statistic: float
    pvalue: float
    null_distribution: Array
    residual: float
    residual_interval: Interval
    fit_pvalue: float | None
    fit: Fit
    held_out: Array

    def __repr__(self) -> str:
        low, high = self.residual_interval
        within = "" if self.fit_pvalue is None else f", fit_pvalue={self.fit_pvalue:.3g}"
        return (
            f"OrbitTest(statistic={self.statistic:.3g}, pvalue={self.pvalue:.3g}, "
            f"residual_interval=({low:.3g}, {high:.3g}){within}, fit={self.fit!r})\n"
            "A small p-value shows that the cloud is hollow, not that it is closed: a horseshoe is "
            "hollow too."
        )


def orbit_test(
    points: Any,
    group: str | Group | Sequence[str | Group] | None = None,
    tolerance: float | None = None,
    *,
    noise: str = "auto",
    block_size: int | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 9999,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> OrbitTest:
    """Fit an orbit to half of the points, and test it on the other half.

    The null of no structure is that the rows are independent draws from a convex measure: any
    Gaussian, Student t or Cauchy law, any log-concave law, or a filled convex body, with any
    centre and covariance. Such a law puts at least as much mass midway between two sets as on
    the lighter of them. The first half chooses two stretches of the orbit, and a sign test on
    the second is exact at every sample size, whatever the fit did.

    A small `pvalue` shows that the cloud is hollow where the orbit says it is. It does not show
    that the group is the right one, nor that the cloud is one orbit. If the first half yields
    no group, the p-value is 1.

    Parameters
    ----------
    points : array_like, shape (N, n) or (N, ...)
        At least 20 rows, or 20 blocks. NaN is a missing value.
    group : str, Group or a list of them, optional
        As for `detect`.
    tolerance : float, optional
        A root-mean-square distance in the input's units. A small `fit_pvalue` shows that the
        points lie farther than this from every orbit of the kind that was fitted.
    noise : str
        As for `detect`.
    block_size : int, optional
        For a stationary time series, a number of rows several times as long as its memory. The
        earlier half is then fitted, and whole blocks of the later half are resampled.
    confidence_level : float
        Of `residual_interval`.
    n_resamples : int
    rng : int or Generator, optional
    n_jobs : int, optional
        Workers, through joblib. The result does not depend on it.
    progress : bool
        Whether to draw progress bars on standard error.

    Returns
    -------
    OrbitTest

    Examples
    --------
    >>> import erlangen as er
    >>> points = er.datasets.random_orbit("SO(2)", (1, 3), n_points=400, noise=0.05, rng=0).points
    >>> result = orbit_test(points, tolerance=0.01, rng=0)
    >>> result.pvalue, result.fit_pvalue
    (0.0001, 0.0001)
    """
    data = Observations.of(points)
    rows = take(data.rows, range(data.rows.shape[0])) if is_lazy(data.rows) else data.rows
    count = rows.shape[0]
    sum_rows(lambda block: (np.zeros(0), np.zeros(0)), rows)  # names the row of any infinity
    _check(count, tolerance, block_size, confidence_level, n_resamples)
    rng = as_generator(rng)
    options: dict[str, Any] = {"rng": rng, "n_jobs": n_jobs, "progress": progress}
    resampler = Resampler(block_size or 1, n_resamples, options)

    held_out = np.arange(count) >= count // 2
    held_out = held_out if block_size else rng.permutation(held_out)
    training, testing = rows[~held_out], rows[held_out]
    fit = detect(training, group, noise=noise, rng=rng, progress=progress)

    measure = partial(_measure, fit, _hollow(fit, training, rng))
    size = max(_TASK_ENTRIES // rows.shape[1], 1)
    tasks = [testing[start : start + size] for start in range(0, testing.shape[0], size)]
    table = np.concatenate(seeded_map(measure, tasks, description="Measuring", **options))
    # The null holds for one stretch or for the other, so both must reject.
    sides = [resampler.sign_test(contrasts) for contrasts in table[:, 1:].T]
    pvalue, statistic, null = max(sides, key=lambda side: (side[0], -side[1]))

    unit = table[:, 0].max() or 1.0
    mean_square = resampler.mean((table[:, 0] / unit) ** 2)
    ends = unit * np.sqrt(np.maximum(mean_square.interval(confidence_level), 0))
    fit_pvalue = None
    if tolerance is not None:
        least = resampler.mean((_least_distances(fit, training) / unit) ** 2)
        fit_pvalue = least.pvalue((tolerance / unit) ** 2)
    fit = replace(fit, columns=data.columns, row_shape=data.row_shape)
    residual = float(unit * np.sqrt(mean_square.value))
    return OrbitTest(
        statistic, pvalue, null, residual, Interval(*ends.tolist()), fit_pvalue, fit, held_out
    )


def _check(count: int, tolerance: Any, block_size: Any, level: Any, n_resamples: Any) -> None:
    if tolerance is not None:
        positive(tolerance, "tolerance")
    if block_size is not None:
        integer(block_size, "block_size", 1)
    check_level(level, "confidence_level")
    resample_count(n_resamples)
    if count < 2 * MIN_POINTS * int(block_size or 1):
        units = f"blocks of {block_size} rows" if block_size else "rows"
        raise InputError(f"Too few points: {count}. Each half needs at least {MIN_POINTS} {units}.")


def _hollow(fit: Fit, training: Array, rng: np.random.Generator) -> tuple[Span, Hollow] | None:
    """Choose where to look, from the first half alone."""
    if fit.representation is None:
        return None
    group = fit.representation.group
    count = training.shape[0]
    guide = take(training, np.sort(rng.choice(count, min(count, _GUIDE_ROWS), replace=False)))
    guide = guide[np.resize(rng.permutation(len(guide)), _GUIDE_ROWS)]
    # Smoothing the rows along their orbits keeps the choice from following chance clumps.
    width = 2 * count ** (-1 / (group.dim + 1))
    guide = fit.act(group.exp(rng.normal(0, width, (len(guide), group.dim))), guide)
    if fit.has_orbit:
        orbit = fit.inverse_transform(group.grid(_ORBIT_POINTS))
    else:
        orbit = orbit_average(guide, fit, _ORBIT_POINTS, rng=rng)
    if not fit.is_linear:  # the null is about the input's own space, so the view must be linear
        span = _leading_span(orbit)
        whole = np.eye(span.axes.shape[1])
        return span, Hollow.choose(span.reduce(orbit), span.reduce(guide), [whole])
    reduced = fit.span.reduce(orbit)
    # In one irreducible part the orbit is rounder and shorter, and there is less of the noise.
    standard = np.linalg.inv(fit.frame).T
    parts = [standard[:, block] for block in fit.representation.blocks]
    clearest = sorted(parts, key=lambda part: np.linalg.norm(part) / np.linalg.norm(reduced @ part))
    views = [*clearest[:_PARTS], np.eye(len(standard))]
    return fit.span, Hollow.choose(reduced, fit.span.reduce(guide), views)


def _leading_span(orbit: Array) -> Span:
    """Return the leading principal axes of an orbit's points, with each column standardised."""
    center, spreads = orbit.mean(axis=0), orbit.std(axis=0)
    scale = np.maximum(spreads, 0.3 * spreads.mean())
    axes = np.linalg.svd((orbit[:256] - center) / scale, full_matrices=False)[2][:4].T
    return Span(center, axes, scale)


def _measure(
    fit: Fit, hollow: tuple[Span, Hollow] | None, rows: Any, _rng: np.random.Generator
) -> Array:
    """Return each row's distance to the fit and its two contrasts, shape (N, 3)."""
    rows = take(rows, range(rows.shape[0]))
    distances = fit.distance(rows) if fit.has_orbit else row_distances(rows, fit.center)
    contrasts = np.zeros((len(rows), 2))
    if hollow:
        span, sets = hollow
        # Filling in from the orbit would make any cloud hollow. The centre is a linear guess,
        # and a linear image of a convex measure is convex.
        contrasts = sets.contrasts(span.reduce(np.where(np.isnan(rows), span.center, rows)))
    return np.column_stack([distances, contrasts])


def _least_distances(fit: Fit, training: Array) -> Array:
    """Return distances whose mean square is no larger than that to the true orbit, if any.

    Held-out distances would not do: they include the error of the fit. But the fit is at least
    as close to its own rows as the truth is. Without a fit, use that an orbit lies on a quadric.
    """
    if fit.has_orbit:
        return fit.distance(training)
    rows = take(training, range(min(training.shape[0], _QUADRIC_ROWS)))
    rows = rows[~np.isnan(rows).any(axis=1)]
    if len(np.unique(rows, axis=0)) < MIN_POINTS:
        return np.zeros(training.shape[0])
    cloud = Components.of(rows, robust=False)
    if len(cloud.variances) > _QUADRIC_DIM:
        return np.zeros(training.shape[0])
    quadrics = VanishingPolynomials(cloud.points / np.sqrt(cloud.variances), 2, 1 / cloud.variances)
    return cloud.scale * quadrics.distances()

"""The coordinates of a recording against time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from .._errors import InputError
from .._typing import Array
from ..orbits.data.chunks import take
from ..orbits.data.observations import Observations, column_order
from ..orbits.fit import Fit
from .columns import column_name, leading_columns
from .style import ANGLE_COLORS, PLAIN_COLOR, VERBATIM, mark_turn, short

_TURN = 2 * np.pi
# By default the figure ends when an angle has advanced so many turns, or wandered about one.
_TURNS = 10
_FEWEST_ROWS, _MOST_ROWS = 60, 3000


def plot_time(
    fit: Fit,
    points: Any,
    time: Any = True,
    *,
    rows: slice | None = None,
    confidence_level: float = 0.9,
) -> Figure:
    """Draw each angle of a recording against time, in a band of its uncertainty.

    Below the angles is the column that the orbit explains best. No pyplot state is used.

    Parameters
    ----------
    fit : Fit
        Of a ring or a torus.
    points : array_like, shape (N, n)
        The recording, which need not be the one that was fitted.
    time : True or array_like of shape (N,)
        As for `detect`.
    rows : slice, optional
        The rows to draw. By default the first few turns, in at most 3,000 rows. All the rows
        inform the angles.
    confidence_level : float
        As for `Fit.uncertainty`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import erlangen as er
    >>> pulse = np.exp(np.cos(np.arange(600) / 5)) + np.random.default_rng(0).normal(0, 0.1, 600)
    >>> er.plot_time(er.detect(pulse, time=True), pulse).savefig("pulse.png")
    """
    return TimeCourse.of(fit, points, time, confidence_level).plot(rows)


@dataclass(frozen=True, eq=False)
class TimeCourse:
    """The angles (N, d) of a recording and their uncertainties (N,), at a confidence `level`."""

    fit: Fit
    data: Observations
    times: Array | None
    angles: Array
    radii: Array
    level: float
    column: int  # Where the best-explained column stands in the data.

    @classmethod
    def of(cls, fit: Fit, points: Any, time: Any, level: float = 0.9) -> TimeCourse:
        """Decode a recording; see `plot_time`."""
        if not (fit.has_orbit and fit.model.orbit.group.abelian):
            raise InputError(
                f"Only a ring or a torus has angles to draw against time; got {fit!r}. "
                "Use fit.plot()."
            )
        data = Observations.of(points, time)
        if data.timeline is None:
            raise InputError("time must be True, or one time for each row.")
        radii = np.asarray(fit.uncertainty(points, time=time, confidence_level=level))
        angles = np.asarray(fit.transform(points, time=time))
        best, order = leading_columns(fit, 1)[0], column_order(points, fit.columns)
        times = None if np.ndim(time) == 0 else np.asarray(getattr(time, "values", time))
        return cls(fit, data, times, angles, radii, level, order[best] if order else best)

    def plot(self, rows: slice | None = None, *, width: float = 9.0) -> Figure:
        """Draw some rows; see `plot_time`."""
        count, dim = self.angles.shape
        chosen = slice(self._default_rows) if rows is None else rows
        shown = np.arange(count)[chosen] if isinstance(chosen, slice) else np.zeros(0, int)
        if not len(shown) or shown[0] > shown[-1]:
            raise InputError(f"rows must be a forward slice of the {count:,} rows; got {rows!r}.")
        x, name = self._abscissa(shown)
        timeline = self.data.timeline
        assert timeline is not None
        stretches = np.cumsum(timeline.starts)[timeline.slots[shown]]

        figure = Figure(figsize=(width, 1.9 * dim + 1.9), layout="constrained")
        *panels, below = figure.subplots(dim + 1, sharex=True, height_ratios=[3] * dim + [2])
        for number, (axes, angles) in enumerate(zip(panels, self.angles[shown].T, strict=True), 1):
            _draw_angle(axes, x, angles, self.radii[shown], stretches)
            axes.set_ylabel("angle" if dim == 1 else f"angle {number}")
        values = take(self.data.rows, shown)[:, self.column]
        below.scatter(x, values, s=5, c=ANGLE_COLORS.to_rgba(self.angles[shown, 0]), linewidths=0)
        below.set_ylabel(short(column_name(self.fit, leading_columns(self.fit, 1)[0])), **VERBATIM)
        if len(shown) < count:
            name += f" (rows {shown[0] + 1:,} to {shown[-1] + 1:,} of {count:,})"
        below.set_xlabel(name)
        below.margins(x=0)
        if x.dtype.kind == "M":
            below.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=8))
            below.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        assumed = "Assumed cycle. " if self.fit.verdict == "assumed" else ""
        panels[0].set_title(f"{assumed}Shaded: {100 * self.level:g}% uncertainty", fontsize=10)
        return figure

    @property
    def _default_rows(self) -> int:
        """The number of rows in which the path and its band can still be told apart."""
        path, motion = np.unwrap(self.angles[:_MOST_ROWS], axis=0), self.fit.motion
        span = (np.maximum.accumulate(path) - np.minimum.accumulate(path)).max(axis=1)
        wandered = _TURN**2 / motion.variance.max() if motion else np.inf
        return int(max(min(np.searchsorted(span, _TURNS * _TURN), wandered), _FEWEST_ROWS))

    def _abscissa(self, shown: Array) -> tuple[Array, str]:
        """Return the times of some rows, or their numbers where the times would step back."""
        if self.times is not None:
            times = self.times[shown]
            if times.dtype.kind in "OSU":
                times = times.astype("datetime64[us]" if hasattr(times[0], "year") else float)
            if (times[1:] >= times[:-1]).all():
                if times.dtype.kind == "m":
                    return times / np.timedelta64(1, "s"), "seconds"
                return times, "time"
        return shown + 1, "row"


def _draw_angle(axes: Axes, x: Array, angles: Array, radii: Array, stretches: Array) -> None:
    """Draw a path on the circle, which leaves at one edge and comes back at the other."""
    breaks = np.flatnonzero(np.diff(stretches) | (np.abs(np.diff(angles)) > np.pi)) + 1
    x = np.insert(x, breaks, x[breaks])
    angles, radii = (np.insert(values, breaks, np.nan) for values in (angles, radii))
    for middle in (angles - _TURN, angles, angles + _TURN):
        axes.fill_between(x, middle - radii, middle + radii, color=PLAIN_COLOR, alpha=0.35, lw=0)
    axes.plot(x, angles, color="0.1", linewidth=0.7)
    axes.set_ylim(0, _TURN)
    axes.margins(x=0)
    mark_turn(axes.yaxis)

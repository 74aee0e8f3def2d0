"""When the rows were recorded: stretches of evenly spaced slots."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array

_GAP = 10  # usual steps; random arrival times leave a longer wait once in a thousand


@dataclass(frozen=True, eq=False)
class Timeline:
    """A lattice in time, on which every row has a slot. A slot may hold none, or several.

    Attributes
    ----------
    slots : ndarray of int, shape (N,)
        Never decreasing.
    starts : ndarray of bool, shape (L,)
        The slots that begin a stretch, and so owe nothing to the one before.
    step : float
        The time between slots, in the unit of `unit`.
    unit : {"rows", "time units", "seconds"}
    """

    slots: Array
    starts: Array
    step: float
    unit: str

    @classmethod
    def of(cls, time: Any, count: int) -> "Timeline":
        """Check the `time` argument for `count` rows."""
        if time is True or time is np.True_:
            return cls(np.arange(count), np.arange(count) == 0, 1.0, "rows")
        times, unit = _as_times(time, count)
        steps = np.diff(times, prepend=np.inf)
        if count > 1 and not (steps > 0).any():
            raise InputError("The times never advance. Sort the rows by time, earliest first.")
        step = float(np.median(steps[steps > 0])) if count > 1 else 1.0
        first = (steps < 0) | (steps > _GAP * step)
        stretch = np.cumsum(first) - 1
        within = np.rint((times - times[first][stretch]) / step).astype(int)
        ends = np.cumsum(within[np.roll(first, -1)] + 1)
        offsets = np.append(0, ends[:-1])
        starts = np.isin(np.arange(ends[-1]), offsets)
        return cls(offsets[stretch] + within, starts, step, unit)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def stretches(self) -> list[slice]:
        """The slots of each stretch."""
        return [slice(*ends) for ends in pairwise([*np.flatnonzero(self.starts), len(self)])]

    def coarser(self, width: int) -> "Timeline":
        """Return the lattice whose slots each join `width` of these."""
        index = np.arange(len(self))
        first = (index - np.maximum.accumulate(index * self.starts)) % width == 0
        slots = (np.cumsum(first) - 1)[self.slots]
        return Timeline(slots, self.starts[first], self.step * width, self.unit)

    def between(self, low: int, high: int) -> tuple["Timeline", range]:
        """Return the timeline of some slots, and the rows that it holds."""
        rows = range(*np.searchsorted(self.slots, [low, high]).tolist())
        starts = np.append(True, self.starts[low + 1 : high])
        slots = self.slots[rows.start : rows.stop] - low
        return Timeline(slots, starts, self.step, self.unit), rows

    def totals(self, values: Array) -> Array:
        """Add up the rows of each slot."""
        if len(self) == len(self.slots) and (np.diff(self.slots) == 1).all():
            return values
        first = np.flatnonzero(np.diff(self.slots, prepend=-1))
        totals = np.zeros((len(self), *values.shape[1:]), np.result_type(values, np.float32))
        totals[self.slots[first]] = np.add.reduceat(values, first, dtype=totals.dtype)
        return totals

    def means(self, values: Array) -> Array:
        """Average the known values of each slot; NaN where there are none."""
        known = ~np.isnan(values)
        counts = self.totals(known * 1.0)
        return self.totals(np.where(known, values, 0.0)) / np.where(counts, counts, np.nan)

    def joined(self, lag: int) -> Array:
        """Return a mask of the slots that lie in one stretch with the slot `lag` later."""
        stretch = np.cumsum(self.starts)
        return stretch[lag:] == stretch[: max(len(self) - lag, 0)]

    def smooth(self, values: Array, width: float) -> Array:
        """Average the known values of slots in a Gaussian window, within each stretch."""
        from scipy.signal import fftconvolve

        # Stretches are set so far apart that no window reaches across.
        longest = max(some.stop - some.start for some in self.stretches)
        reach = int(min(4 * width + 1, longest))
        places = np.arange(len(self)) + reach * (np.cumsum(self.starts) - 1)
        window = gaussian_window(width, reach)[:, None]

        def blurred(table: Array) -> Array:
            spaced = np.zeros((places[-1] + 1, table.shape[1]), table.dtype)
            spaced[places] = table
            return fftconvolve(spaced, window, "same", axes=0)[places]

        known = ~np.isnan(values)
        weights = blurred(1.0 * (known[:, :1] if known.all() else known))
        return blurred(np.where(known, values, 0)) / np.maximum(weights, 1e-6)


def gaussian_window(width: float, reach: int) -> Array:
    """Return the weights of the slots within `reach` of one whose own weight is 1."""
    return np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)


def _as_times(time: Any, count: int) -> tuple[Array, str]:
    """Return finite numbers, in seconds if the times are dates or durations."""
    given = np.asarray(getattr(time, "values", time))  # pandas gives dates with a zone in UTC
    if given.shape != (count,):
        raise InputError(
            f"time must be True, or one time for each of the {count:,} rows; got shape "
            f"{given.shape}."
        )
    try:
        if given.dtype.kind in "OSU":
            given = given.astype("datetime64[us]" if hasattr(given[0], "year") else float)
        dated = given.dtype.kind in "mM"
        given = given.astype("datetime64[us]") if given.dtype.kind == "M" else given
        times = (given - given[0]) / np.timedelta64(1, "s") if dated else given.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The times must be numbers or dates ({error}).") from error
    if not np.isfinite(times).all():
        row = np.isfinite(times).argmin()
        raise InputError(f"The time of row {row} is missing or infinite; every row needs one.")
    return times, "seconds" if dated else "time units"

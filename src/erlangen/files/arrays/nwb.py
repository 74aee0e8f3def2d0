"""Reading a time series, or units' spike counts, from a Neurodata Without Borders file."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from .. import limits
from ..cloud import PointCloud
from ..source import choose_key, import_extra, parsing
from .hdf5 import read_hdf5
from .stored import check_type


def read_nwb(path: Path, key: str | None, bin_width: float | None) -> PointCloud:
    """Return the series or the units called `key`, by path or by name, with their times."""
    import h5py

    if bin_width is not None and not 0 < bin_width < math.inf:
        raise InputError(f"The bin width is {bin_width}. Give a positive number of seconds.")
    with parsing("NWB"):
        with h5py.File(path, "r") as file:
            is_dataset = bool(key) and isinstance(file.get(key), h5py.Dataset)
            is_bare = "neurodata_type" not in file.attrs
        if bin_width is None and (is_dataset or is_bare):
            return read_hdf5(path, key)
        pynwb = import_extra("pynwb")
        with pynwb.NWBHDF5IO(path, "r") as io:
            parts = {
                io.manager.get_builder(part).path.removeprefix("root/"): part
                for part in io.read().objects.values()
                if (isinstance(part, pynwb.TimeSeries) and _is_numeric(part))
                or (isinstance(part, pynwb.misc.Units) and "spike_times" in part.colnames)
            }
            units = [name for name, part in parts.items() if isinstance(part, pynwb.misc.Units)]
            name = _choose(parts, units, key, binned=bin_width is not None)
            if name not in units and bin_width is None:
                return replace(_read_series(parts[name]), key=name)
            if name not in units:
                raise InputError(
                    f"{name!r} holds no spike times. Leave out bin_width (--bin-width)."
                )
            if bin_width is None:
                raise InputError(
                    f"{name!r} holds spike times. Set bin_width (--bin-width) to the seconds over "
                    "which to count them, such as 0.1."
                )
            return replace(_count_spikes(parts[name], bin_width), key=name)


def _is_numeric(series: Any) -> bool:
    data = series.data
    return hasattr(data, "dtype") and data.dtype.kind in "biuf" and bool(data.size)


def _choose(parts: dict[str, Any], units: list[str], key: str | None, *, binned: bool) -> str:
    contents = {
        name: f"({len(part)} units, with a bin width)" if name in units else str(part.data.shape)
        for name, part in sorted(parts.items())
    }
    if key is not None:
        key = key.strip("/")
        namesakes = [name for name, part in parts.items() if part.name == key]
        return choose_key(contents, [], namesakes[0] if len(namesakes) == 1 else key)
    # As in other containers, a single channel beside several is no rival.
    wide = [name for name in parts if name in units or math.prod(parts[name].data.shape[1:]) > 1]
    return choose_key(contents, (units if binned else []) or wide or parts, None)


def _read_series(series: Any) -> PointCloud:
    check_type(series.data.dtype)
    limits.VALUES.check(series.data.size)
    points, times = series.get_data_in_units(), np.asarray(series.get_timestamps(), float)
    if len(times) != len(points):
        raise InputError(
            f"{series.name!r} has {len(points):,} rows but {len(times):,} times, so it may be "
            "transposed. Give the path of its 'data' as key (--key) to read the bare array."
        )
    return PointCloud(points, times=times)


def _count_spikes(units: Any, width: float) -> PointCloud:
    """Count in bins that start at multiples of `width`. A bin that was not observed is NaN."""
    limits.VALUES.check(len(units.spike_times))
    spikes = np.asarray(units.spike_times.data, float)
    if not spikes.size or not np.isfinite(spikes).all():
        raise InputError("The spike times are absent or not all finite. Export the units again.")
    bins = np.floor(spikes / width)
    first, count = bins.min(), int(np.ptp(bins)) + 1
    if count * len(units) > limits.VALUES.most:
        raise InputError(
            f"{count:,} bins of {len(units):,} units are over the limit of "
            f"{limits.VALUES.most:,} values. Choose a wider bin_width (--bin-width)."
        )
    starts = (first + np.arange(count)) * width
    counts = np.empty((count, len(units)), np.float32)
    trains = np.split((bins - first).astype(int), units.spike_times_index.data[:-1])
    for unit, train in enumerate(trains):
        counts[:, unit] = np.bincount(train, minlength=count)
        if "obs_intervals" in units.colnames and len(spans := units.get_unit_obs_intervals(unit)):
            counts[~_within(starts, width, np.asarray(spans)), unit] = np.nan
    return PointCloud(counts, tuple(map(str, units.id[:])), times=starts + width / 2)


def _within(starts: Array, width: float, spans: Array) -> Array:
    """Tell which bins lie wholly inside the union of the (k, 2) spans."""
    spans = spans[np.argsort(spans[:, 0])]
    reach = np.maximum.accumulate(spans[:, 1])
    opens = np.append(True, spans[1:, 0] > reach[:-1])
    first, last = spans[opens, 0], reach[np.roll(opens, -1)]
    slack = 1e-6 * width  # for rounding at a bin's ends
    span = np.searchsorted(first, starts + slack) - 1
    return (span >= 0) & (starts + width - slack <= last[span])

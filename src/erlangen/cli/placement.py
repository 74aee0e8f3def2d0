"""Where each row of a cloud lies: its orbit, its coordinates, and the table that holds them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._typing import Array
from ..files import PointCloud
from ..files.coordinates import write_table
from ..groups import Group
from ..orbits.data.bulk import outlier_cut
from ..orbits.fit import Fit
from ..plotting.shapes import share_rows
from .terminal import warn

# Rounded copies of exact points lie within this share of the orbit's radius.
_NEAR_SHARE = 0.01


def times_of(cloud: PointCloud, option: str | None, step: float = 1.0) -> Any:
    """Return the `time` argument for a value of ``--time``, which is "" if it stands alone.

    Rows without times are `step` apart, and one that was skipped took its turn too.
    """
    if option is None:
        return None
    if cloud.times is not None:
        return cloud.times
    return True if cloud.rows is None else step * cloud.rows


def in_rows(fit: Fit) -> Fit:
    """Record that a fit's times were only the numbers of its rows, unlike any later times."""
    return replace(fit, motion=replace(fit.motion, unit="rows")) if fit.motion else fit


def rounding_distance(fit: Fit) -> float:
    """Return the distance from an orbit within which no point is called far."""
    return _NEAR_SHARE * float(np.sqrt(fit.sample(64, rng=0).var(axis=0).sum()))


def members(fits: Sequence[Fit], distances: Sequence[Array] | None = None) -> Array:
    """Return a mask of the rows of each orbit, shape (len(fits), N).

    These are the fits' own rows, or new rows at some `distances`. A new row goes to the orbit that
    it is nearest to, relative to the scatter of that orbit's own, unless it is an outlier of all.
    """
    if distances is None:
        return np.array([fit.inliers for fit in fits]) | share_rows(fits)
    cuts = [
        max(np.sqrt(outlier_cut(fit.preview_distances**2)), rounding_distance(fit)) for fit in fits
    ]
    ratios = np.array(distances) / np.array(cuts)[:, None]
    nearest = np.arange(len(fits))[:, None] == ratios.argmin(axis=0)
    return (nearest & (ratios <= 1)) | share_rows(fits)


def write_rows(
    path: Path,
    fits: Sequence[Fit],
    cloud: PointCloud,
    time: Any,
    *,
    masks: Array | None,
    uncertainty: bool,
    distances: bool,
) -> None:
    """Write a line for each row; with the `masks` of several orbits, for each orbit of each row."""
    if (uncertainty or distances) and not fits[0].has_orbit:
        warn("There are no uncertainties or distances, because the cloud is more than one orbit.")
        uncertainty = distances = False
    count = cloud.points.shape[0]
    on = np.ones((1, count), dtype=bool) if masks is None else masks
    rows, orbits = np.nonzero(np.vstack([~on.any(axis=0), on]).T)  # Orbit 0 holds the rest.

    table: dict[str, Array] = {}
    if cloud.labels is not None:
        table["label"] = np.array(cloud.labels, dtype=object)[rows]
    elif cloud.times is not None and cloud.times.dtype.kind == "f":
        table["time"] = cloud.times[rows]
    if cloud.rows is not None or masks is not None:
        table["row"] = rows + 1 if cloud.rows is None else cloud.rows[rows]
    if masks is not None:
        table["orbit"] = orbits
    names = [name for fit in fits for name in _coordinate_names(fit.model.orbit.group)]
    extras = {"uncertainty": uncertainty, "distance": distances}
    for name in names + [name for name, wanted in extras.items() if wanted]:
        table[name] = np.full(len(rows), np.nan)

    for number, (fit, mask) in enumerate(zip(fits, on, strict=True), 1):
        if not mask.any():
            continue
        points, when = cloud.points, time
        if not mask.all():
            points = points[mask]
            if time is not None:
                when = np.flatnonzero(mask) if time is True else time[mask]
        names = _coordinate_names(fit.model.orbit.group)
        columns = dict(zip(names, fit.transform(points, time=when).T, strict=True))
        if uncertainty:
            columns["uncertainty"] = fit.uncertainty(points, time=when)
        if distances:
            columns["distance"] = fit.distance(points)
        for name, values in columns.items():
            table[name][orbits == number] = values
    write_table(path, list(table.items()))


def _coordinate_names(group: Group) -> list[str]:
    if len(group.identity) > group.dim:
        return ["qx", "qy", "qz", "qw"]
    stem = "angle" if group.abelian else "t"
    return [stem] if group.dim == 1 else [f"{stem}_{i + 1}" for i in range(group.dim)]

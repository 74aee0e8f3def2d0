"""The command ``erlangen apply``."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import erlangen as er

from . import answers, clouds, options
from .outputs import Outputs
from .terminal import warn, working

if TYPE_CHECKING:
    from .._typing import Array

# New points are called far from an orbit beyond this multiple of the fit's own residual.
_FAR_RESIDUALS = 3


def apply(
    saved: Annotated[Path, options.source("FIT.npz", 'A fit from "erlangen detect --save".')],
    file: options.PointsFile,
    time: options.Time = None,
    as_json: options.Json = False,
    coordinates: options.Coordinates = None,
    uncertainty: options.Uncertainty = False,
    distances: options.Distances = False,
    key: options.Key = None,
    columns: options.Columns = None,
    header: options.Header = None,
    transpose: options.Transpose = False,
    bin_width: options.BinWidth = None,
) -> None:
    """Give new points their coordinates under a saved fit.

    The columns must be those of the fit. Named columns may come in any order.

    \b
    Example:
      erlangen detect awake.csv --time --save fit.npz
      erlangen apply fit.npz asleep.csv --time --coordinates angles.csv --uncertainty
    """
    from ..orbits.data.observations import column_order
    from .placement import members, times_of, write_rows

    outputs = Outputs([saved, file], coordinates=coordinates)
    clouds.check_extras(coordinates, uncertainty=uncertainty)
    loaded = er.load(saved)
    several = isinstance(loaded, tuple)
    fits = loaded if several else (loaded,)
    _check_saved(saved, fits, timed=time is not None)
    cloud = clouds.read(file, time, key, columns, header, transpose, bin_width)
    cloud = replace(cloud, hint="")  # The columns are the fit's.
    times = times_of(cloud, time, fits[0].motion.step if fits[0].motion else 1.0)
    if cloud.points.shape[1] != fits[0].n_features:
        raise er.InputError(
            f"{saved} is for points with {fits[0].n_features:,} coordinates, but {file} gave "
            f"{cloud}. Choose the fit's columns with --columns, and any times with --time COLUMN."
        )
    account, record = clouds.account(file, cloud), answers.cloud_record(cloud)
    with working("Measuring"), clouds.about(file, cloud):
        if not columns and (order := column_order(cloud, fits[0].columns)):
            cloud = replace(cloud, points=cloud.points[:, order])
        gaps = [fit.distance(cloud.points) for fit in fits if fit.has_orbit]
    masks = members(fits, gaps) if several else None
    with clouds.about(file, cloud):
        outputs.write(
            "coordinates",
            lambda path: write_rows(
                path, fits, cloud, times, masks=masks, uncertainty=uncertainty, distances=distances
            ),
        )

    if masks is None:
        answer, lines = _applied(fits[0], gaps[0] if gaps else None, cloud.points.shape[0])
    else:
        answer, lines = _applied_all(fits, gaps, masks)
    lines.append(account)
    if not coordinates:
        lines.append("Add --coordinates OUT.csv to write their coordinates.")
    outputs.conclude(answer | record if as_json else "\n".join(lines))


def _check_saved(saved: Path, fits: Sequence[er.Fit], *, timed: bool) -> None:
    """Raise unless the fits can give coordinates, with times or without."""
    if not any(fit.group for fit in fits):
        reason = answers.with_flags(fits[0].reason) if fits else ""
        raise er.InputError(f"{saved} holds no orbit, so it gives no coordinates. {reason}".strip())
    motions = [fit.motion for fit in fits if fit.motion and not timed]
    if any(motion.cyclic for motion in motions):
        raise er.InputError(
            f"{saved} holds a cycle in time, whose phase one row does not tell. Add --time."
        )
    if motions:
        warn("The fit is of a recording. If these rows are one too, --time is more accurate.")


def _applied(fit: er.Fit, gaps: Array | None, count: int) -> tuple[dict[str, Any], list[str]]:
    """Return the record and the lines that say how well a fit suits new points."""
    from .placement import rounding_distance

    lines, residual = [f"Applied a fit of {fit.group} to {count:,} points."], None
    # A cycle rides on a trend, so the distance of its rows from the orbit tells nothing.
    if gaps is not None and count and not (fit.motion and fit.motion.cyclic):
        residual = float((gaps**2).mean() ** 0.5)
        lines.append(
            f"Their RMS distance to the orbit is {residual:.3g}; the fit's was {fit.residual:.3g}."
        )
        if residual > max(_FAR_RESIDUALS * fit.residual, rounding_distance(fit)):
            warn("Some points are far from the orbit. Check the columns' order and their units.")
    return answers.action_record(fit) | {"residual": residual, "fit_residual": fit.residual}, lines


def _applied_all(
    fits: Sequence[er.Fit], gaps: Sequence[Array], masks: Array
) -> tuple[dict[str, Any], list[str]]:
    """Return the same for several orbits, each with the rows that it was given."""
    count, unplaced = masks.shape[1], int((~masks.any(axis=0)).sum())
    lines = [f"Applied {len(fits)} fits to {count:,} points. Rows on no orbit: {unplaced:,}."]
    records = []
    for number, (fit, own, mask) in enumerate(zip(fits, gaps, masks, strict=True), 1):
        size = int(mask.sum())
        record, words = _applied(fit, own[mask], size)
        records.append(record | {"n_inliers": size})
        lines.append(" ".join([f"Orbit {number}, of {fit.group}: {size:,} rows.", *words[1:]]))
    if 2 * unplaced > count:
        warn("Most points are far from every orbit. Check the columns' order and their units.")
    return {"orbits": records, "n_unplaced": unplaced}, lines

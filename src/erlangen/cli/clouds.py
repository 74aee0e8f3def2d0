"""The commands for point clouds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import erlangen as er

from . import options
from .outputs import Outputs, public_name
from .terminal import warn, working

if TYPE_CHECKING:
    from .._typing import Array
    from ..files import PointCloud
    from ..groups import Group

# New points are called far from an orbit beyond this multiple of the fit's own residual, unless
# they are within this share of the cloud's largest spread, as rounded copies of exact points are.
_FAR_RESIDUALS = 3
_NEAR_SHARE = 0.01
# An orbit through this many rows shows that a wide table was not transposed.
_SURELY_POINTS = 30

PointsFile = Annotated[
    Path, options.source("FILE", "A table, an array file or a folder of images; a point in a row.")
]


def detect(
    file: PointsFile,
    group: Annotated[
        list[str] | None,
        typer.Option(
            metavar="G",
            help='Such as "SO(2)", "T^2", "SO(3)" or "SU(2)". Repeat it to try several. By '
            "default the group is found too.",
        ),
    ] = None,
    as_json: options.Json = False,
    coordinates: options.Coordinates = None,
    distances: options.Distances = False,
    save: Annotated[
        Path | None, options.output("FIT.npz", 'Save the fit, for "erlangen apply" or Python.')
    ] = None,
    report: options.Report = None,
    plot: options.Plot = None,
    key: options.Key = None,
    columns: options.Columns = None,
    header: options.Header = None,
    transpose: options.Transpose = False,
    bin_width: options.BinWidth = None,
    seed: options.Seed = 0,
) -> None:
    """Find the group orbit that a cloud of points lies on.

    \b
    Examples:
      erlangen detect points.csv --report points.html
      erlangen detect rates.npz --key rates --group "SO(2)" --coordinates angles.csv
      erlangen detect photos/ --save fit.npz --json
    """
    outputs = Outputs([file], coordinates=coordinates, save=save, report=report, plot=plot)
    if distances and not coordinates:
        raise er.InputError("--distances adds a column to --coordinates, so give that too.")
    groups = [er.groups.as_group(name) for name in group] if group else None
    cloud = _read(
        file, key=key, columns=columns, header=header, transpose=transpose, bin_width=bin_width
    )
    with working("Searching"), _about(file, cloud):
        fit = replace(er.detect(cloud.points, groups, rng=seed), columns=tuple(cloud.columns or ()))
    if fit.group is not None and cloud.points.shape[0] >= _SURELY_POINTS:
        cloud = replace(cloud, hint="")

    outputs.write("save", fit.save)
    if fit.group is not None:
        outputs.write(
            "coordinates",
            lambda path: _write(
                path, fit, cloud, _distances(fit, cloud, distances) if distances else None
            ),
        )
    elif coordinates:
        stale = " The file of that name is from before." if coordinates.is_file() else ""
        warn(f"Nothing was written to {coordinates}: no orbit means no coordinates.{stale}")
    outputs.write_pictures(fit.plot, lambda: er.report.fit_page(fit, public_name(file), cloud))
    outputs.conclude(
        _fit_record(fit) | _cloud_record(cloud)
        if as_json
        else f"{fit.summary()}\n{_account(file, cloud)}"
    )


def apply(
    saved: Annotated[Path, options.source("FIT.npz", 'A fit from "erlangen detect --save".')],
    file: PointsFile,
    as_json: options.Json = False,
    coordinates: options.Coordinates = None,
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
      erlangen detect awake.csv --save fit.npz
      erlangen apply fit.npz asleep.csv --coordinates angles.csv
    """
    from ..orbits.data.observations import column_order  # imported late, to keep --help fast

    outputs = Outputs([saved, file], coordinates=coordinates)
    fit = er.load(saved)
    if fit.group is None:
        raise er.InputError(f"{saved} holds no orbit, so it gives no coordinates. {fit.reason}")
    cloud = _read(
        file, key=key, columns=columns, header=header, transpose=transpose, bin_width=bin_width
    )
    if cloud.points.shape[1] != fit.n_features:
        raise er.InputError(
            f"{saved} is for points with {fit.n_features:,} coordinates, but {file} gave {cloud}. "
            "Choose the fit's columns with --columns."
        )
    if not columns and (order := column_order(cloud, fit.columns)):
        cloud = replace(cloud, points=cloud.points[:, order])
    with working("Measuring"), _about(file, cloud):
        gaps = _distances(fit, cloud, distances)
    outputs.write("coordinates", lambda path: _write(path, fit, cloud, gaps if distances else None))

    lines = [f"Applied a fit of {fit.group} to {cloud.points.shape[0]:,} points."]
    residual = None if gaps is None else float((gaps**2).mean() ** 0.5)
    if residual is not None:
        lines.append(
            f"Their RMS distance to the orbit is {residual:.3g}; the fit's was {fit.residual:.3g}."
        )
        if residual > max(_FAR_RESIDUALS * fit.residual, _NEAR_SHARE * fit.spectrum[0]):
            warn("Some points are far from the orbit. Check the columns' order and their units.")
    cloud = replace(cloud, hint="")  # The columns are the fit's.
    lines.append(_account(file, cloud))
    if not coordinates:
        lines.append("Add --coordinates OUT.csv to write their coordinates.")
    record = _action_record(fit) | {"residual": residual, "fit_residual": fit.residual}
    outputs.conclude(record | _cloud_record(cloud) if as_json else "\n".join(lines))


def _read(file: Path, **choices: Any) -> PointCloud:
    with working("Reading"):
        return er.read_point_cloud(file, **choices)


@contextmanager
def _about(file: Path, cloud: PointCloud) -> Iterator[None]:
    """Name the file in a complaint about its points."""
    try:
        yield
    except er.InputError as error:
        hint = f" Note that {cloud.hint}." if cloud.hint else ""
        raise er.InputError(f"{file}: {error}{hint}") from error


def _distances(fit: er.Fit, cloud: PointCloud, wanted: bool) -> Array | None:
    """Return the distances to the orbit, if there is a single one."""
    if fit.verdict == "orbit":
        return fit.distance(cloud.points)
    if wanted:
        warn("There is no column of distances, because the cloud is more than one orbit.")
    return None


def _write(path: Path, fit: er.Fit, cloud: PointCloud, distances: Array | None) -> None:
    import numpy as np

    from ..files import write_coordinates

    assert fit.group is not None
    values, names = fit.transform(cloud.points), _coordinate_names(fit.group)
    if distances is not None:
        values, names = np.column_stack([values, distances]), [*names, "distance"]
    write_coordinates(path, values, names, labels=cloud.labels, rows=cloud.rows)


def _coordinate_names(group: Group) -> list[str]:
    if len(group.identity) > group.dim:
        return ["qx", "qy", "qz", "qw"]
    stem = "angle" if group.abelian else "t"
    return [stem] if group.dim == 1 else [f"{stem}_{i + 1}" for i in range(group.dim)]


def _account(file: Path, cloud: PointCloud) -> str:
    return f"Read {file}: {cloud}."


def _action_record(fit: er.Fit) -> dict[str, Any]:
    representation = fit.representation
    weights = representation.weights if representation else None
    return {
        "verdict": fit.verdict,
        "group": str(fit.group) if fit.group else None,
        "weights": None if weights is None else weights.tolist(),
        "dims": representation.dims if representation else None,
    }


def _fit_record(fit: er.Fit) -> dict[str, Any]:
    return _action_record(fit) | {
        "residual": fit.residual,
        "explained": fit.explained,
        "coverage": fit.coverage,
        "score": fit.score,
        "symmetry": {"dim": fit.symmetry.dim, "factors": fit.symmetry.factors},
        "rule": fit.rule,
        "reason": fit.reason or None,
        "n_inliers": int(fit.inliers.sum()),
    }


def _cloud_record(cloud: PointCloud) -> dict[str, Any]:
    return {
        "n_points": cloud.points.shape[0],
        "n_features": cloud.points.shape[1],
        "columns": cloud.columns,
        "left_out": cloud.left_out,
        "skipped_lines": cloud.skipped_lines,
        "empty_rows": cloud.empty_rows,
        "key": cloud.key,
        "hint": cloud.hint or None,
    }

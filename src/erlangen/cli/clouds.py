"""The commands for point clouds. What needs NumPy is imported late, to keep --help fast."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import erlangen as er

from . import answers, options
from .outputs import Outputs, public_name
from .terminal import warn, working

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .._typing import Array
    from ..files import PointCloud

# New points are called far from an orbit beyond this multiple of the fit's own residual.
_FAR_RESIDUALS = 3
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
    time: options.Time = None,
    noise: Annotated[
        Literal["auto", "isotropic", "columns", "multiplicative", "counts"],
        typer.Option(
            metavar="MODEL",
            help="isotropic, columns (a size for each), multiplicative or counts. By default the "
            "data choose.",
            show_default=False,
        ),
    ] = "auto",
    assume: Annotated[
        bool, typer.Option("--assume", help="Fit an orbit of --group, whatever the evidence.")
    ] = False,
    several: Annotated[
        bool, typer.Option("--all", help="Find every orbit, in different rows or columns.")
    ] = False,
    as_json: options.Json = False,
    coordinates: options.Coordinates = None,
    uncertainty: options.Uncertainty = False,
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
      erlangen detect spikes.csv --time --coordinates angles.csv --uncertainty
      erlangen detect genes.h5ad --group "SO(2)" --assume --coordinates phases.csv
      erlangen detect photos/ --all --save fits.npz --json
    """
    from .placement import in_rows, members, times_of, write_rows

    outputs = Outputs([file], coordinates=coordinates, save=save, report=report, plot=plot)
    _check_extras(coordinates, uncertainty=uncertainty, distances=distances)
    if assume and several:
        raise er.InputError("--assume fits one orbit, so it does not go with --all. Leave one out.")
    if assume and not group:
        raise er.InputError('--assume needs the group to assume, such as --group "SO(2)".')
    groups = [er.groups.as_group(name) for name in group] if group else None
    cloud = _read(
        file,
        time,
        key=key,
        columns=columns,
        header=header,
        transpose=transpose,
        bin_width=bin_width,
    )
    times = times_of(cloud, time)
    with working("Searching"), _about(file, cloud):
        if several:
            fits = er.detect_all(cloud, groups, noise=noise, time=times, rng=seed)
        else:
            fits = (er.detect(cloud, groups, noise=noise, time=times, assume=assume, rng=seed),)
    if cloud.times is None:
        fits = tuple(map(in_rows, fits))
    found = any(fit.group for fit in fits)
    if found and not assume and cloud.points.shape[0] >= _SURELY_POINTS:
        cloud = replace(cloud, hint="")
    masks = members(fits) if several and found else None

    outputs.write("save", lambda path: er.save_all(fits, path) if several else fits[0].save(path))
    if found:
        outputs.write(
            "coordinates",
            lambda path: write_rows(
                path, fits, cloud, times, masks=masks, uncertainty=uncertainty, distances=distances
            ),
        )
    elif coordinates:
        stale = " The file of that name is from before." if coordinates.is_file() else ""
        warn(f"Nothing was written to {coordinates}: no orbit means no coordinates.{stale}")
    shown = tuple(answers.as_shown(fit, cloud) for fit in fits)
    outputs.write_pictures(
        lambda: er.plot_all(shown) if several else _figure(shown[0], cloud, times),
        lambda: er.report.fit_page(shown if several else shown[0], public_name(file), cloud),
    )
    if several:
        unplaced = cloud.points.shape[0] if masks is None else int((~masks.any(axis=0)).sum())
        record = {"orbits": list(map(answers.fit_record, shown)), "n_unplaced": unplaced}
        summary = answers.describe_all(shown, unplaced)
    else:
        record, summary = answers.fit_record(shown[0]), shown[0].summary()
    outputs.conclude(
        record | answers.cloud_record(cloud) if as_json else f"{summary}\n{_account(file, cloud)}"
    )


def apply(
    saved: Annotated[Path, options.source("FIT.npz", 'A fit from "erlangen detect --save".')],
    file: PointsFile,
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
    _check_extras(coordinates, uncertainty=uncertainty)
    loaded = er.load(saved)
    several = isinstance(loaded, tuple)
    fits = loaded if several else (loaded,)
    _check_saved(saved, fits, timed=time is not None)
    cloud = _read(
        file,
        time,
        key=key,
        columns=columns,
        header=header,
        transpose=transpose,
        bin_width=bin_width,
    )
    cloud = replace(cloud, hint="")  # The columns are the fit's.
    times = times_of(cloud, time, fits[0].motion.step if fits[0].motion else 1.0)
    if cloud.points.shape[1] != fits[0].n_features:
        raise er.InputError(
            f"{saved} is for points with {fits[0].n_features:,} coordinates, but {file} gave "
            f"{cloud}. Choose the fit's columns with --columns, and any times with --time COLUMN."
        )
    account, record = _account(file, cloud), answers.cloud_record(cloud)
    with working("Measuring"), _about(file, cloud):
        if not columns and (order := column_order(cloud, fits[0].columns)):
            cloud = replace(cloud, points=cloud.points[:, order])
        gaps = [fit.distance(cloud.points) for fit in fits if fit.has_orbit]
    masks = members(fits, gaps) if several else None
    with _about(file, cloud):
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


def _check_extras(coordinates: Path | None, **wanted: bool) -> None:
    for option, given in wanted.items():
        if given and not coordinates:
            raise er.InputError(f"--{option} adds a column to --coordinates, so give that too.")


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


def _read(file: Path, time: str | None, **choices: Any) -> PointCloud:
    with working("Reading"):
        return er.read_point_cloud(file, time=time or None, **choices)


@contextmanager
def _about(file: Path, cloud: PointCloud) -> Iterator[None]:
    """Name the file in a complaint about its points."""
    try:
        yield
    except er.InputError as error:
        hint = f" Note that {cloud.hint}." if cloud.hint else ""
        raise er.InputError(f"{file}: {answers.with_flags(str(error))}{hint}") from error


def _figure(fit: er.Fit, cloud: PointCloud, times: Any) -> Figure:
    from ..plotting.fit import plot_fit

    return er.plot_time(fit, cloud.points, times) if fit.motion else plot_fit(fit, cloud.points)


def _account(file: Path, cloud: PointCloud) -> str:
    return f"Read {file}: {cloud}."

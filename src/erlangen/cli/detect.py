"""The command ``erlangen detect``."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import erlangen as er

from . import answers, clouds, options
from .outputs import Outputs, public_name
from .terminal import warn, working

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..files import PointCloud

# An orbit through this many rows shows that a wide table was not transposed.
_SURELY_POINTS = 30


def detect(
    file: options.PointsFile,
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
    clouds.check_extras(coordinates, uncertainty=uncertainty, distances=distances)
    if assume and several:
        raise er.InputError("--assume fits one orbit, so it does not go with --all. Leave one out.")
    if assume and not group:
        raise er.InputError('--assume needs the group to assume, such as --group "SO(2)".')
    groups = [er.groups.as_group(name) for name in group] if group else None
    cloud = clouds.read(file, time, key, columns, header, transpose, bin_width)
    times = times_of(cloud, time)
    with working("Searching"), clouds.about(file, cloud):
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
    outputs.write_plot(lambda: er.plot_all(shown) if several else _figure(shown[0], cloud, times))
    outputs.write_report(
        lambda: er.report.fit_page(shown if several else shown[0], public_name(file), cloud)
    )
    if several:
        unplaced = cloud.points.shape[0] if masks is None else int((~masks.any(axis=0)).sum())
        record = {"orbits": list(map(answers.fit_record, shown)), "n_unplaced": unplaced}
        summary = answers.describe_all(shown, unplaced)
    else:
        record, summary = answers.fit_record(shown[0]), shown[0].summary()
    outputs.conclude(
        record | answers.cloud_record(cloud)
        if as_json
        else f"{summary}\n{clouds.account(file, cloud)}"
    )


def _figure(fit: er.Fit, cloud: PointCloud, times: Any) -> Figure:
    from ..plotting.fit import plot_fit

    return er.plot_time(fit, cloud.points, times) if fit.motion else plot_fit(fit, cloud.points)

"""The command ``erlangen symmetries``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import erlangen as er

from . import options
from .outputs import Outputs
from .terminal import working

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..files import PointCloud


def symmetries(
    file: Annotated[Path, options.source("FILE", "A table or an array file; a sample in a row.")],
    target: Annotated[
        str,
        typer.Option(metavar="LIST", help='The columns of y, such as "energy" or "x_next:z_next".'),
    ],
    output: Annotated[
        Literal["fixed", "same", "affine"],
        typer.Option(
            help="What a symmetry does to y: nothing, the same as to the inputs (for pairs of "
            "states), or any affine action."
        ),
    ] = "fixed",
    degree: Annotated[
        int, typer.Option(metavar="D", help="The degree of the polynomial fields to search.")
    ] = 1,
    blocks: Annotated[
        int | None, typer.Option(metavar="B", help="One field acts alike on each run of B columns.")
    ] = None,
    as_json: options.Json = False,
    plot: options.Plot = None,
    key: options.Key = None,
    columns: options.Columns = None,
    header: options.Header = None,
    seed: options.Seed = 0,
) -> None:
    """Find the continuous symmetries of a function or a motion, from a table of samples.

    The inputs are the columns of numbers other than --target, or those of --columns.

    \b
    Examples:
      erlangen symmetries energies.csv --target energy --blocks 3
      erlangen symmetries steps.csv --target x_next,y_next --output same --degree 3
    """
    from ..files.source import listing  # Imported late, to keep --help fast

    outputs = Outputs([file], plot=plot)
    with working("Reading"):
        values = er.read_point_cloud(file, key=key, columns=target, header=header)
        cloud = er.read_point_cloud(file, key=key, columns=columns, header=header)
    # A reader skips the rows that are empty in its own columns, which would misalign the two.
    if half_empty := set(values.empty_rows) ^ set(cloud.empty_rows):
        raise er.InputError(
            f"{file}: Row {min(half_empty):,} lacks either its inputs or its target. Fill it in, "
            "or remove it."
        )
    y = _frame(values)
    X = _frame(cloud).drop(columns=y.columns, errors="ignore")
    if X.empty:
        raise er.InputError(f"{file}: --target leaves no column for the inputs. Name fewer.")
    with working("Searching"):
        try:
            found = er.symmetries(X, y, output=output, degree=degree, blocks=blocks, rng=seed)
        except er.InputError as error:
            raise er.InputError(f"{file}: {error}") from error

    outputs.write_plot(found.plot)
    left_out = {
        name: why for name, why in cloud.left_out.items() if name not in (values.columns or ())
    }
    account = f"Read {file}: {listing(y.columns)} as a function of {listing(X.columns)}"
    if left_out:
        account += "; left out: " + listing(f"{name} ({why})" for name, why in left_out.items())
    record = _record(found) | {"target": list(y.columns), "left_out": left_out}
    outputs.conclude(record if as_json else f"{found.summary()}\n{account}.")


def _frame(cloud: PointCloud) -> DataFrame:
    """Name the columns, with x1, x2, ... for those that have only a position."""
    from pandas import DataFrame

    if hasattr(cloud.points, "toarray"):
        raise er.InputError("The sparse matrix is too large. Choose a few of its --columns.")
    names = cloud.columns or [str(i + 1) for i in range(cloud.points.shape[1])]
    return DataFrame(cloud.points, columns=[f"x{n}" if n.isdecimal() else n for n in names])


def _record(found: er.Symmetries) -> dict[str, Any]:
    return {
        "verdict": found.verdict,
        "name": found.name,
        "dim": found.dim,
        "formulas": found.formulas,
        "defect": found.defect.tolist(),
        "resolution": found.resolution,
        "noise": found.noise,
        "n_samples": found.n_samples,
        "columns": found.columns,
    }

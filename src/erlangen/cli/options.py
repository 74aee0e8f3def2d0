"""The options that several commands share."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

GRAPH_FORMATS = "An edge list, an adjacency matrix, GML, GraphML, Pajek or Matrix Market."


class Command(TyperCommand):
    """A command whose ``--time`` may stand alone. Typer has no option with an optional value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = []
        for word, following in pairwise([*args, "--"]):
            words += [word, ""] if word == "--time" and following.startswith("-") else [word]
        return super().parse_args(ctx, words)


def source(metavar: str, description: str) -> Any:
    """Declare an input. Its reader checks it, so that every fault gets the same kind of message."""
    return typer.Argument(metavar=metavar, help=description, readable=False)


def output(metavar: str, description: str) -> Any:
    """Declare an output, which `Outputs` checks."""
    return typer.Option(metavar=metavar, help=description, readable=False)


PointsFile = Annotated[
    Path, source("FILE", "A table, an array file or a folder of images; a point in a row.")
]
Key = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The array, sheet or network, where a file has several."),
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="LIST", help='The columns to use, such as "x,y", "x:z" or "2,4-6".'),
]
EdgeColumns = Annotated[
    str | None,
    typer.Option(metavar="LIST", help="The source, target and weight columns of an edge list."),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header", help="Whether a table has column names. Inferred by default."
    ),
]
Transpose = Annotated[
    bool, typer.Option("--transpose", help="The file has a point in each column, not in each row.")
]
BinWidth = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Count the spikes of an NWB file's units in such bins."),
]
Time = Annotated[
    str | None,
    typer.Option(
        metavar="[COLUMN]",
        help="The rows are a recording, with this column of numbers or dates as its times. "
        "Alone, after FILE: evenly spaced, or at an NWB file's own times.",
    ),
]
Layout = Annotated[
    Literal["edges", "matrix"] | None, typer.Option(help="What a table holds. Inferred by default.")
]
Directed = Annotated[
    bool | None,
    typer.Option(
        "--directed/--undirected",
        help="Whether edges point from source to target. By default, if the file says so.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, metavar="S", help="The seed of the random choices.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of a summary.")]
Coordinates = Annotated[
    Path | None, output("OUT.csv", "Write the coordinates, a row for each point or node.")
]
Uncertainty = Annotated[
    bool,
    typer.Option("--uncertainty", help="Add each point's 90% error, in radians, to --coordinates."),
]
Distances = Annotated[
    bool,
    typer.Option("--distances", help="Add each point's distance to the orbit to --coordinates."),
]
Report = Annotated[Path | None, output("OUT.html", "Write a web page that works offline.")]
Plot = Annotated[Path | None, output("OUT.png", "Draw a figure, as .png, .svg or .pdf.")]

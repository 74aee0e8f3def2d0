"""The commands for networks."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import erlangen as er

from . import options
from .outputs import Outputs, public_name
from .terminal import is_watched, warn, working

_FORMATS = "An edge list, an adjacency matrix, GML, GraphML, Pajek or Matrix Market."


def embed(
    file: Annotated[Path, options.source("GRAPH", _FORMATS)],
    method: Annotated[
        Literal["multilevel", "mds"],
        typer.Option(help="mds scales hop counts: faster and less faithful."),
    ] = "multilevel",
    as_json: options.Json = False,
    coordinates: options.Coordinates = None,
    report: options.Report = None,
    plot: options.Plot = None,
    key: options.Key = None,
    layout: options.Layout = None,
    header: options.Header = None,
    seed: options.Seed = 0,
) -> None:
    """Place the nodes of a network in the hyperbolic plane.

    \b
    Examples:
      erlangen embed edges.csv --report network.html
      erlangen embed network.gml --coordinates nodes.csv --json
    """
    outputs = Outputs([file], coordinates=coordinates, report=report, plot=plot)
    graph = _read(file, key, layout, header)
    with working("Embedding"):
        embedding = er.embed(graph, method, rng=seed)
        answer = _embedding_record(embedding) if as_json else embedding.summary()
    outputs.write("coordinates", lambda path: _write(path, embedding))
    outputs.write_pictures(
        embedding.plot, lambda: er.report.embedding_page(embedding, public_name(file))
    )
    outputs.conclude(answer)


def compare(
    a: Annotated[Path, options.source("A", _FORMATS)],
    b: Annotated[Path, options.source("B", "Another network, of any size and format.")],
    method: Annotated[
        Literal["split", "exact", "helgason"],
        typer.Option(
            help="split suits any networks; exact has a proved level and less power; helgason "
            "assumes a hyperbolic model."
        ),
    ] = "split",
    seed: options.Seed = 0,
    as_json: options.Json = False,
    report: options.Report = None,
    plot: options.Plot = None,
    resamples: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Null draws: by default 9999, or 199 for helgason."),
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=-1, metavar="N", help="Worker processes, or -1 for all cores.")
    ] = 1,
    key: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="The array or sheet to read: once for both, or once for each."
        ),
    ] = None,
    layout: options.Layout = None,
    header: options.Header = None,
) -> None:
    """Test whether two networks differ, and say how.

    They may have different sizes, and their nodes need not correspond.

    \b
    Examples:
      erlangen compare before.gml after.gml --report change.html
      erlangen compare brains.mat brains.mat --key left --key right --method exact --json
    """
    outputs = Outputs([a, b], report=report, plot=plot)
    if key and len(key) > 2:
        raise er.InputError("Give --key once for both files, or once for each.")
    keys = (key[0], key[-1]) if key else (None, None)
    graphs = _read(a, keys[0], layout, header), _read(b, keys[1], layout, header)
    names = _names((a, b), keys)

    # The bootstrap is long and draws its own bar, which counts the draws.
    counted = method == "helgason" and is_watched()
    if counted:
        warn("Embedding the networks, then resampling them.")
    with nullcontext() if counted else working("Comparing"):
        result = er.compare(
            *graphs, method, n_resamples=resamples, rng=seed, n_jobs=jobs, progress=counted
        )

    def page() -> str:
        return er.report.comparison_page(result, names, [er.embed(g, rng=seed) for g in graphs])

    outputs.write_pictures(lambda: result.plot(names), page)
    outputs.conclude(
        _comparison_record(result) | {"seed": seed} if as_json else result.summary(names)
    )


def _read(file: Path, key: str | None, layout: options.Layout, header: bool | None) -> Any:
    with working("Reading"):
        return er.read_graph(file, key=key, layout=layout, header=header)


def _names(files: tuple[Path, Path], keys: tuple[str | None, str | None]) -> tuple[str, str]:
    """Return two different names for the networks."""
    first, second = map(public_name, files)
    if first != second:
        return first, second
    marks = keys if keys[0] != keys[1] else ("A", "B")
    return f"{marks[0]} ({first})", f"{marks[1]} ({second})"


def _write(path: Path, embedding: er.Embedding) -> None:
    import numpy as np

    from ..files import write_coordinates

    values = np.column_stack([embedding.r, embedding.theta, embedding.poincare])
    names = ["r", "theta", "x", "y"]
    write_coordinates(path, values, names, labels=embedding.nodes, label_name="node")


def _embedding_record(embedding: er.Embedding) -> dict[str, Any]:
    return {
        "n_nodes": embedding.n_nodes,
        "n_edges": embedding.n_edges,
        "method": embedding.method,
        "quality": asdict(embedding.quality()) if embedding.n_edges else None,
        "simplification": asdict(embedding.simplification),
    }


def _comparison_record(result: er.Comparison) -> dict[str, Any]:
    return {
        "statistic": result.statistic,
        "pvalue": result.pvalue,
        "distance": result.distance,
        "aspects": result.aspects,
        "features": [asdict(feature) for feature in result.features],
        "method": result.method,
        "n_resamples": len(result.null_distribution),
        "n_nodes": result.n_nodes,
        "n_edges": result.n_edges,
        "simplifications": [asdict(changes) for changes in result.simplifications],
    }

"""The command ``erlangen embed``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import erlangen as er

from . import answers, options
from .outputs import Outputs, public_name
from .terminal import working


def embed(
    file: Annotated[Path, options.source("GRAPH", options.GRAPH_FORMATS)],
    method: Annotated[
        Literal["multilevel", "routing", "mds"],
        typer.Option(
            help="multilevel fits the hyperbolic model; routing is tuned for greedy routing; mds "
            "scales hop counts."
        ),
    ] = "multilevel",
    as_json: options.Json = False,
    coordinates: options.Coordinates = None,
    report: options.Report = None,
    plot: options.Plot = None,
    key: options.Key = None,
    layout: options.Layout = None,
    header: options.Header = None,
    columns: options.EdgeColumns = None,
    directed: options.Directed = None,
    seed: options.Seed = 0,
) -> None:
    """Place the nodes of a network in the hyperbolic plane.

    \b
    Examples:
      erlangen embed edges.csv --report network.html
      erlangen embed network.gml --coordinates nodes.csv --json
    """
    outputs = Outputs([file], coordinates=coordinates, report=report, plot=plot)
    with working("Reading"):
        graph = er.read_graph(
            file, key=key, layout=layout, header=header, columns=columns, directed=directed
        )
    with working("Embedding"):
        embedding = er.embed(graph, method, rng=seed)
        answer = _embedding_record(embedding) if as_json else embedding.summary()
    outputs.write("coordinates", lambda path: _write(path, embedding))
    outputs.write_plot(embedding.plot)
    outputs.write_report(lambda: er.report.embedding_page(embedding, public_name(file)))
    outputs.conclude(answers.with_keys(answer, [file], [graph]))


def _write(path: Path, embedding: er.Embedding) -> None:
    import numpy as np

    from ..files import write_coordinates

    values = np.column_stack([embedding.r, embedding.theta, embedding.poincare])
    names = ["r", "theta", "x", "y"]
    write_coordinates(path, values, names, labels=embedding.nodes, label_name="node")


def _embedding_record(embedding: er.Embedding) -> dict[str, Any]:
    model = "temperature", "radius", "exponent"
    return {
        "n_nodes": embedding.n_nodes,
        "n_edges": embedding.n_edges,
        "method": embedding.method,
        "model": {name: getattr(embedding, name) for name in model} if embedding.n_edges else None,
        "quality": asdict(embedding.quality()) if embedding.n_edges else None,
        "simplification": asdict(embedding.simplification),
    }

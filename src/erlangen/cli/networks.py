"""The commands for networks."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import erlangen as er

from . import options
from .outputs import Outputs, public_name
from .terminal import is_watched, working

_FORMATS = "An edge list, an adjacency matrix, GML, GraphML, Pajek or Matrix Market."
# A folder of networks may also hold what earlier runs wrote.
_PICTURES = (".html", ".pdf", ".png", ".svg")

Columns = Annotated[
    str | None,
    typer.Option(metavar="LIST", help="The source, target and weight columns of an edge list."),
]


def embed(
    file: Annotated[Path, options.source("GRAPH", _FORMATS)],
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
    columns: Columns = None,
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
        graph = er.read_graph(file, key=key, layout=layout, header=header, columns=columns)
    with working("Embedding"):
        embedding = er.embed(graph, method, rng=seed)
        answer = _embedding_record(embedding) if as_json else embedding.summary()
    outputs.write("coordinates", lambda path: _write(path, embedding))
    outputs.write_pictures(
        embedding.plot, lambda: er.report.embedding_page(embedding, public_name(file))
    )
    outputs.conclude(_with_keys(answer, [file], [graph]))


def compare(
    a: Annotated[Path, options.source("A", f"{_FORMATS} Or a folder of them.")],
    b: Annotated[
        Path, options.source("B", "Another network, of any size and format, or another folder.")
    ],
    method: Annotated[
        Literal["split", "exact", "helgason"],
        typer.Option(
            help="split suits any networks; exact has a proved level and less power; helgason "
            "assumes a hyperbolic model."
        ),
    ] = "split",
    simple: Annotated[
        bool, typer.Option("--simple", help="Ignore weights and directions.")
    ] = False,
    matched: Annotated[
        bool,
        typer.Option("--matched", help="In folders, all networks share their nodes: test each."),
    ] = False,
    paired: Annotated[
        bool, typer.Option("--paired", help="In folders, files of like name are of one subject.")
    ] = False,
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
    columns: Columns = None,
) -> None:
    """Test whether two networks differ, or two folders of them, and say how.

    They may have different sizes, and their nodes need not correspond.

    \b
    Examples:
      erlangen compare before.gml after.gml --report change.html
      erlangen compare brains.mat brains.mat --key left --key right --method exact --json
      erlangen compare patients/ controls/ --matched --report groups.html
    """
    if key and len(key) > 2:
        raise er.InputError("Give --key once for both files, or once for each.")
    keys = (key[0], key[-1]) if key else (None, None)
    names = _names((a, b), keys)
    readers = [
        partial(er.read_graph, key=k, layout=layout, header=header, columns=columns) for k in keys
    ]
    grouped = _are_groups(a, b, method, matched or paired)
    members = [_members(a), _members(b)] if grouped else [[], []]
    outputs = Outputs([a, b, *members[0], *members[1]], report=report, plot=plot)
    # Long runs draw their own bars, which count the work.
    counted = (grouped or method == "helgason") and is_watched()
    settings: dict[str, Any] = {"simple": simple, "rng": seed, "n_jobs": jobs, "progress": counted}
    if resamples:
        settings["n_resamples"] = resamples
    result: er.Comparison | er.GroupComparison
    if grouped:
        subjects = _subjects(*members) if paired else [[f.name for f in files] for files in members]
        with working("Reading"):
            groups = list(map(_read_group, readers, members, subjects))
        with nullcontext() if counted else working("Comparing"):
            result = er.compare_groups(*groups, matched=matched, paired=paired, **settings)
        page, record, graphs = (
            partial(er.report.group_page, result, names),
            _group_record(result),
            [],
        )
    else:
        with working("Reading"):
            graphs = [readers[0](a), readers[1](b)]
        with nullcontext() if counted else working("Comparing"):
            result = er.compare(graphs[0], graphs[1], method, **settings)
        page, record = (
            partial(_comparison_page, result, names, graphs, seed),
            _comparison_record(result),
        )
    outputs.write_pictures(partial(result.plot, names), page)
    answer = record | {"seed": seed} if as_json else result.summary(names)
    outputs.conclude(_with_keys(answer, [a, b], graphs))


def _are_groups(a: Path, b: Path, method: str, needs_groups: bool) -> bool:
    """Tell whether the inputs are folders, and refuse options that do not suit them."""
    if a.is_dir() != b.is_dir():
        folder, other = (a, b) if a.is_dir() else (b, a)
        cause = "is a file" if other.exists() else "is not found (No such file or directory)"
        raise er.InputError(f"{folder} is a folder but {other} {cause}. Give two of a kind.")
    if a.is_dir() and method != "split":
        raise er.InputError("Folders are compared by relabelling networks; leave out --method.")
    if needs_groups and a.is_file():
        raise er.InputError("--matched and --paired are for groups; give two folders of networks.")
    return a.is_dir()


def _members(folder: Path) -> list[Path]:
    try:
        files = [file for file in sorted(folder.iterdir()) if not file.is_dir()]
    except OSError as error:
        raise er.InputError(f"Cannot read {folder}: {error.strerror}.") from error
    files = [f for f in files if not f.name.startswith(".") and f.suffix.lower() not in _PICTURES]
    if len(files) < 2:
        raise er.InputError(f"{folder} needs at least two network files directly in it.")
    return files


def _subjects(*groups: list[Path]) -> list[list[str]]:
    """Return the part of each file's name that sets it apart in its folder."""
    subjects = []
    for files in groups:
        names = [file.name for file in files]
        start = _shared_start(names)
        end = _shared_start([name[start:][::-1] for name in names])
        subjects.append([name[start : len(name) - end] for name in names])
    for files, own, others in zip(groups, subjects, subjects[::-1], strict=True):
        for file, subject in zip(files, own, strict=True):
            if subject not in others:
                raise er.InputError(
                    f"{file} has no partner in the other folder. For --paired, name the files "
                    "alike, such as 01_before.csv and 01_after.csv."
                )
    return subjects


def _shared_start(names: list[str]) -> int:
    """Return the length of the start that all names share, short of any number that it ends in."""
    return len(os.path.commonprefix(names).rstrip("0123456789"))  # noqa: RUF071 (not paths)


def _read_group(read: Callable[[Path], Any], files: list[Path], names: list[str]) -> dict[str, Any]:
    from ..networks.inputs import as_graph

    # Converted one by one, since a hundred dense igraph graphs would take gigabytes.
    return {name: as_graph(read(file), str(file)) for name, file in zip(names, files, strict=True)}


def _with_keys(answer: str | dict[str, Any], files: list[Path], graphs: list[Any]) -> Any:
    """Name the array or sheet that was read from each file that holds several."""
    keys = [graph["key"] if "key" in graph.attributes() else None for graph in graphs]
    if isinstance(answer, dict):
        return answer | ({"key": keys[0]} if len(files) == 1 else {"keys": keys or None})
    notes = [f"Read {file} from {key!r}." for file, key in zip(files, keys, strict=False) if key]
    return "\n".join([answer, *notes])


def _comparison_page(
    result: er.Comparison, names: tuple[str, str], graphs: list[Any], seed: int
) -> str:
    return er.report.comparison_page(result, names, [er.embed(g, rng=seed) for g in graphs])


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
    model = "temperature", "radius", "exponent"
    return {
        "n_nodes": embedding.n_nodes,
        "n_edges": embedding.n_edges,
        "method": embedding.method,
        "model": {name: getattr(embedding, name) for name in model} if embedding.n_edges else None,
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


def _group_record(result: er.GroupComparison) -> dict[str, Any]:
    record = {
        "statistic": result.statistic,
        "pvalue": result.pvalue,
        "features": [asdict(feature) for feature in result.features],
        "n_resamples": len(result.null_distribution),
        "n_graphs": result.n_graphs,
        "paired": result.paired,
        "simplification": asdict(result.simplification),
    }
    if result.nodes is not None and result.node_pvalues is not None:
        fields = "source", "target", "difference", "pvalue"
        record["nodes"], record["node_pvalues"] = result.nodes, result.node_pvalues.tolist()
        record["edges"] = [dict(zip(fields, row, strict=True)) for row in result.different_edges()]
    return record

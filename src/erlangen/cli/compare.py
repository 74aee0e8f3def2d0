"""The command ``erlangen compare``."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import erlangen as er

from . import answers, folders, options
from .outputs import Outputs, public_name
from .terminal import is_watched, working


def compare(
    a: Annotated[Path, options.source("A", f"{options.GRAPH_FORMATS} Or a folder of them.")],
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
    columns: options.EdgeColumns = None,
    directed: options.Directed = None,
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
    read = partial(er.read_graph, layout=layout, header=header, columns=columns, directed=directed)
    readers = [partial(read, key=k) for k in keys]
    grouped = _are_groups(a, b, method, matched or paired)
    members = [folders.members(a), folders.members(b)] if grouped else [[], []]
    outputs = Outputs([a, b, *members[0], *members[1]], report=report, plot=plot)
    # Long runs draw their own bars, which count the work.
    counted = (grouped or method == "helgason") and is_watched()
    settings: dict[str, Any] = {"simple": simple, "rng": seed, "n_jobs": jobs, "progress": counted}
    if resamples:
        settings["n_resamples"] = resamples
    result: er.Comparison | er.GroupComparison
    graphs = []
    if grouped:
        subjects = (
            folders.subjects(*members) if paired else [[f.name for f in files] for files in members]
        )
        with working("Reading"):
            groups = list(map(folders.read_group, readers, members, subjects))
        with working("Comparing", shown=not counted):
            result = er.compare_groups(*groups, matched=matched, paired=paired, **settings)
        page, record = partial(er.report.group_page, result, names), _group_record(result)
    else:
        with working("Reading"):
            graphs = [readers[0](a), readers[1](b)]
        with working("Comparing", shown=not counted):
            result = er.compare(graphs[0], graphs[1], method, **settings)
        page = partial(_comparison_page, result, names, graphs, seed)
        record = _comparison_record(result)
    outputs.write_plot(partial(result.plot, names))
    outputs.write_report(page)
    answer = record | {"seed": seed} if as_json else result.summary(names)
    outputs.conclude(answers.with_keys(answer, [a, b], graphs))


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

"""Network formats that announce themselves: GML, GraphML, Pajek and Matrix Market."""

import html
import io
import math
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import igraph

from ..._errors import InputError
from .. import limits
from ..source import parsing
from .build import check_square, from_adjacency

_HEAD_BYTES = 2**16  # A format shows itself within this much, even after a long comment.
_PAJEK_SIZE = re.compile(rb"(?im)^[ \t]*\*vertices[ \t]+(\d{1,100})")
_PAJEK_ARCS = re.compile(rb"(?im)^[ \t]*\*arcs.*\n(?:[ \t]*%.*\n)*[ \t]*\d")


def read_declared(data: bytes) -> igraph.Graph | None:
    """Return the graph in a file whose content names its format, or None for any other."""
    for signature, reader in _SIGNATURES.items():
        if re.search(signature, data[:_HEAD_BYTES]):
            return reader(data)
    return None


def _read_gml(data: bytes) -> igraph.Graph:
    # Newman's widely used files call the weight 'value'.
    graph = _normalize(_parse(igraph.Graph.Read_GML, "GML", data), ("weight", "value"))
    graph.vs["name"] = list(map(html.unescape, graph.vs["name"]))  # igraph leaves '&#233;' as is.
    return graph


def _read_graphml(data: bytes) -> igraph.Graph:
    return _normalize(_parse(igraph.Graph.Read_GraphML, "GraphML", data), ("weight",))


def _read_pajek(data: bytes) -> igraph.Graph:
    for claim in _PAJEK_SIZE.findall(data):
        limits.NODES.check(int(claim))
    # igraph stops at the first blank line, and would lose all that follows.
    data = b"\n".join(line for line in data.splitlines() if line.strip())
    # It takes the direction from the last section, even if that is an empty '*Edges'.
    ending = b"\n*Arcs\n" if _PAJEK_ARCS.search(data) else b"\n"
    return _normalize(_parse(igraph.Graph.Read_Pajek, "Pajek", data + ending), ("weight",))


def _read_matrix_market(data: bytes) -> igraph.Graph:
    import scipy.io

    data = b"%%" + data.lstrip(b"% \t\r\n")  # Network Repository's files start with a single '%'.
    with parsing("Matrix Market"):
        rows, columns, entries, _, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
        check_square((rows, columns))
        if field == "complex":
            raise InputError("The entries are complex. Save real weights.")
        if entries > len(data):
            raise InputError(
                f"The header claims {entries:,} entries, more than the file can hold. It may be "
                "cut short: export it again."
            )
        matrix = scipy.io.mmread(io.BytesIO(data), spmatrix=False)
    return from_adjacency(matrix, first=1, directed=False if symmetry == "symmetric" else None)


def _refuse(data: bytes) -> igraph.Graph:
    raise InputError(
        "This looks like JSON, DOT, HTML or XML other than GraphML. Export the network as "
        "GraphML, GML or an edge list."
    )


def _parse(read: Callable[[Any], igraph.Graph], format_name: str, data: bytes) -> igraph.Graph:
    """Run one of igraph's readers, which need a real file."""
    with tempfile.TemporaryFile() as file, warnings.catch_warnings(), parsing(format_name):
        # It warns of attributes that it passes over, such as those for drawing.
        warnings.simplefilter("ignore", RuntimeWarning)
        file.write(data)
        file.seek(0)
        graph = read(file)
        limits.NODES.check(graph.vcount())
        for attribute in graph.vs.attributes():
            graph.vs[attribute]  # Text is decoded only on access, which may fail.
        return graph


def _normalize(graph: igraph.Graph, weight_names: tuple[str, ...]) -> igraph.Graph:
    """Put distinct labels in ``vs["name"]`` and finite numbers in ``es["weight"]``."""
    graph.vs["name"] = _node_names(graph)
    attributes = {name.lower(): name for name in graph.es.attributes()}
    for name in [attributes[name] for name in weight_names if name in attributes][:1]:
        graph.es["weight"] = [_weight(value, at) for at, value in enumerate(graph.es[name], 1)]
    return graph


def _weight(value: Any, edge: int) -> float:
    """Return an edge's weight, which is 1 if the file gives none (NaN or "" in igraph)."""
    try:
        weight = float("nan" if value in ("", None) else value)
    except ValueError:
        weight = math.inf
    if math.isinf(weight):
        raise InputError(f"Edge number {edge} has the weight {value!r}. Give it a finite number.")
    return 1.0 if math.isnan(weight) else weight


def _node_names(graph: igraph.Graph) -> list[str]:
    """Return the nodes' labels, with the id in place of a missing one and beside a repeated one."""
    attributes = {name.lower(): name for name in graph.vs.attributes()}
    numbers = range(1, graph.vcount() + 1)
    ids = list(map(_text, graph.vs["id"] if "id" in graph.vs.attributes() else numbers))
    for attribute in ("name", "label"):
        labels = (
            list(map(_text, graph.vs[attributes[attribute]])) if attribute in attributes else []
        )
        counts = Counter(filter(None, labels))
        # Labels that most nodes share with others are classes, not names.
        if 2 * len(counts) > counts.total():
            labels = [label or id_ for label, id_ in zip(labels, ids, strict=True)]
            counts = Counter(labels)
            return [
                label if counts[label] == 1 else f"{label} ({id_})"
                for label, id_ in zip(labels, ids, strict=True)
            ]
    return ids


def _text(value: Any) -> str:
    """Spell an attribute, which igraph holds as a float if it looked like a number."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


_SIGNATURES: dict[bytes, Callable[[bytes], igraph.Graph]] = {
    rb"(?i)\A\s*%%?MatrixMarket": _read_matrix_market,
    rb"<graphml[\s>]": _read_graphml,
    _PAJEK_SIZE.pattern: _read_pajek,
    rb"(\A|\s)graph\s*\[\s*\w+[\s\[]": _read_gml,
    rb"\A\s*<(\?xml|gexf|!DOCTYPE|html)": _refuse,
    rb'\A\s*(\{\s*"|\[\s*[\[{])': _refuse,
    rb"\A\s*(strict )?(di)?graph\b[^{\n]*\n?\{": _refuse,
}

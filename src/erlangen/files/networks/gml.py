"""Reading GML through igraph."""

import html
import math
import re
import tempfile
import warnings
from contextlib import suppress

import igraph

from ..._errors import InputError
from .. import limits
from ..source import parsing
from .attributes import as_weights, name_nodes

_STRING_OR_COMMENT = re.compile(rb'("[^"]*")|#[^\r\n]*')
_GRAPH = re.compile(rb"(?:\A|\s)graph\s*\[\s*(?:\w+[\s\[]|\])")
_STRING = re.compile(rb'"[^"]*"')
_NAN_WEIGHT = re.compile(rb"(?i)\bweight\s+[-+]?nan\b")


def is_gml(head: bytes) -> bool:
    """Tell whether the start of a file opens a GML graph."""
    return b"graph" in head and bool(_GRAPH.search(_uncommented(head)))


def _uncommented(data: bytes) -> bytes:
    """Remove comments, which igraph knows only at the very start of a line."""
    return _STRING_OR_COMMENT.sub(rb"\1", data) if b"#" in data else data


def read_gml(data: bytes) -> igraph.Graph:
    """Return the graph, and pass on igraph's warnings of what it left out."""
    data = _uncommented(data)
    data.decode()  # igraph aborts the interpreter on a label that is not UTF-8.
    bare = _STRING.sub(b"", data)
    if bare.count(b"graph") > 1 and len(_GRAPH.findall(bare)) > 1:
        raise InputError("It holds several graphs. Save each in a file of its own.")
    if _NAN_WEIGHT.search(bare):  # igraph has NaN for an absent number too.
        raise InputError("An edge has the weight NaN. Give it a finite number.")
    with (
        tempfile.TemporaryFile() as file,
        warnings.catch_warnings(record=True) as caught,
        parsing("GML"),
    ):
        warnings.simplefilter("always")  # An exception inside igraph's handler would be lost.
        file.write(data)
        file.seek(0)
        graph = igraph.Graph.Read_GML(file)
    limits.NODES.check(graph.vcount())
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        if "entities" not in message:  # Those that igraph leaves as they are get decoded below.
            warnings.warn(f"Reading GML: {message}", stacklevel=2)

    name_nodes(graph)
    graph.vs["name"] = list(map(html.unescape, graph.vs["name"]))
    attributes = {name.lower(): name for name in graph.es.attributes()}
    if "weight" in attributes:
        graph.es["weight"] = as_weights(_given(graph.es[attributes["weight"]]))
    elif "value" in attributes:
        # Newman's widely used files call the weight 'value'; others keep text there.
        with suppress(InputError):
            graph.es["weight"] = as_weights(_given(graph.es[attributes["value"]]))
    return graph


def _given(values: list) -> list:
    """Put None where igraph has NaN or "" for an attribute that an edge lacks."""
    return [
        None if value == "" or (isinstance(value, float) and math.isnan(value)) else value
        for value in values
    ]

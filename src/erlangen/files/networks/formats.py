"""Recognising the network formats that announce themselves."""

import re

import igraph

from ..._errors import InputError
from ..arrays.matrix_market import is_matrix_market, read_matrix
from ..source import refuse_key
from .build import from_adjacency
from .gml import is_gml, read_gml
from .graphml import read_graphml
from .konect import is_konect, read_konect
from .pajek import read_pajek

_HEAD_BYTES = 2**16  # A format shows itself within this much, even after a long comment.
_GRAPHML = re.compile(rb"<([\w.-]+:)?graphml[\s>]")
_PAJEK = re.compile(rb"(?im)^[ \t]*\*vertices[ \t]+\d")
_FOREIGN = re.compile(
    rb"\s*((#.*\n)*LEDA\.GRAPH|<(\?xml|gexf|!DOCTYPE|html)"
    rb'|\{\s*"|\[\s*[\[{]'
    rb"|(strict )?(di)?graph\b[^{\n]*\n?\{)"
)


def read_declared(data: bytes, key: str | None) -> igraph.Graph | None:
    """Return the graph in a file whose content names its format, or None for any other."""
    head = data[:_HEAD_BYTES]
    if _GRAPHML.search(head):
        return read_graphml(data, key)
    if _PAJEK.search(head):
        return read_pajek(data, key)
    refuse_key(key)
    if is_matrix_market(head):
        return from_adjacency(read_matrix(data), first=1)
    if is_gml(head):
        return read_gml(data)
    if is_konect(head):
        return read_konect(data)
    if _FOREIGN.match(head):
        raise InputError(
            "This looks like JSON, DOT, LEDA, HTML or XML other than GraphML. Export the network "
            "as GraphML, GML or an edge list."
        )
    return None

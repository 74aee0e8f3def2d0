"""Reading GraphML, with nested graphs flattened.

igraph's reader drops nested graphs and hyperedges, and one of two keys that share a name.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import igraph

from ..._errors import InputError
from .. import limits
from ..source import choose_key, parsing
from .attributes import as_weights, is_directed, name_nodes

_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
    **dict.fromkeys(("int", "long"), int),
    **dict.fromkeys(("float", "double"), float),
}


def read_graphml(data: bytes, key: str | None) -> igraph.Graph:
    """Return the graph whose id is `key`, or the only one."""
    with parsing("GraphML"):
        root = fromstring(data)
        space = root.tag.removesuffix("graphml")
        graphs = root.findall(f"{space}graph")
        ids = [each.get("id") or "" for each in graphs]
        names = ids if all(ids) and len(set(ids)) == len(ids) else map(str, range(1, len(ids) + 1))
        choices = dict(zip(names, graphs, strict=True))
        if not choices:
            raise InputError("There is no graph in this GraphML file. Export it again.")
        name = choose_key(dict.fromkeys(choices, ""), choices, key)
        graph = _build(choices[name], root.findall(f"{space}key"), space)
    if len(choices) > 1:
        graph["key"] = name
    name_nodes(graph)
    for attribute in [each for each in graph.es.attributes() if each.lower() == "weight"][:1]:
        graph.es["weight"] = as_weights(graph.es[attribute])
    return graph


def _build(top: Element, keys: list[Element], space: str) -> igraph.Graph:
    if top.find(f".//{space}hyperedge") is not None:
        raise InputError("It has hyperedges, which join more than two nodes. Export plain edges.")
    nodes = list(top.iter(f"{space}node"))
    limits.NODES.check(len(nodes))
    positions = {node.attrib["id"]: at for at, node in enumerate(nodes)}
    if len(positions) < len(nodes):
        raise InputError("Two nodes have the same id. Give each its own.")
    edges, arcs = [], 0
    for level in top.iter(f"{space}graph"):
        default = "true" if level.get("edgedefault") == "directed" else "false"
        found = level.findall(f"{space}edge")
        arcs += sum(edge.get("directed", default) in ("true", "1") for edge in found)
        edges += found
    ends = [
        [positions.setdefault(edge.attrib[end], len(positions)) for end in ("source", "target")]
        for edge in edges
    ]
    nodes += [Element("undeclared")] * (len(positions) - len(nodes))
    directed = (
        is_directed(arcs, len(edges) - arcs) if edges else top.get("edgedefault") == "directed"
    )
    return igraph.Graph(
        len(nodes),
        ends,
        directed,
        vertex_attrs=_attributes(nodes, keys, "node", space) | {"id": list(positions)},
        edge_attrs=_attributes(edges, keys, "edge", space),
    )


def _attributes(
    items: list[Element], keys: Iterable[Element], domain: str, space: str
) -> dict[str, list[Any]]:
    """Return the named attributes of all nodes or all edges, with None where there is none."""
    columns: dict[str, list[Any]] = {}
    declared = {}
    for key in keys:
        name = key.get("attr.name", None if key.get("yfiles.type") else key.get("id"))
        if name is not None and key.get("for", "all") in (domain, "all"):
            convert = _TYPES.get(key.get("attr.type", ""), str)
            default = _value(key.findtext(f"{space}default"), convert)
            declared[key.get("id")] = columns.setdefault(name, [default] * len(items)), convert
    tag = f"{space}data"
    for at, item in enumerate(items):
        for child in item:
            if child.tag == tag and (found := declared.get(child.get("key"))):
                found[0][at] = _value(child.text, found[1])
    return columns


def _value(text: str | None, convert: Callable[[str], Any]) -> Any:
    with suppress(ValueError):
        return convert(text) if text else None
    return text

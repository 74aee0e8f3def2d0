"""Reading GraphML as a stream, with nested graphs flattened.

igraph's reader drops nested graphs and hyperedges, and one of two keys that share a name.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from xml.parsers import expat

import igraph
import numpy as np

from ..._errors import InputError
from .. import limits
from ..source import choose_key, parsing
from .attributes import as_weights, is_directed, name_nodes
from .build import build_graph

_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
    **dict.fromkeys(("int", "long"), int),
    **dict.fromkeys(("float", "double"), float),
}


@dataclass
class _Graph:
    """A top-level graph. `data` has the text for each domain and key, by node or edge number."""

    title: str
    is_directed: bool
    nodes: dict[str, int] = field(default_factory=dict)
    ends: list[str] = field(default_factory=list)
    arcs: int = 0
    data: dict[tuple[str, str], dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


def read_graphml(data: bytes, key: str | None) -> igraph.Graph:
    """Return the graph whose id is `key`, or the only one."""
    with parsing("GraphML"):
        document = _Document(data)
    if not document.graphs:
        raise InputError("There is no graph in this GraphML file. Export it again.")
    graphs = {each.title: each for each in document.graphs}
    if "" in graphs or len(graphs) < len(document.graphs):
        graphs = {str(at): each for at, each in enumerate(document.graphs, start=1)}
    name = choose_key(dict.fromkeys(graphs, ""), graphs, key)
    graph = _build(graphs[name], document.keys)
    if len(graphs) > 1:
        graph["key"] = name
    return graph


class _Document:
    """The keys and the graphs of a file."""

    def __init__(self, data: bytes) -> None:
        self.keys: list[dict[str, str]] = []
        self.graphs: list[_Graph] = []
        self._open: list[tuple[str, Any]] = [("", None)]  # Each element's tag and what it is.
        self._text: list[str] = []
        self._local = cache(lambda tag: tag.rpartition(":")[2])
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.Parse(data, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, (parent, context) = self._local(tag), self._open[-1]
        meaning: Any = None
        if parent in ("data", "default", "foreign"):  # Such as yEd's drawing of a node.
            tag = "foreign"
        elif tag == "data":
            meaning = attributes.get("key")
        elif tag == "edge" and parent == "graph":
            graph = self.graphs[-1]
            meaning = len(graph.ends) // 2
            graph.ends += attributes["source"], attributes["target"]
            graph.arcs += attributes.get("directed", context) in ("true", "1")
        elif tag == "node" and parent == "graph":
            nodes = self.graphs[-1].nodes
            if attributes["id"] in nodes:
                raise InputError(f"Two nodes have the id {attributes['id']!r}. Give each its own.")
            meaning = nodes[attributes["id"]] = len(nodes)
        elif tag == "graph":
            meaning = "true" if attributes.get("edgedefault") == "directed" else "false"
            if parent == "graphml":
                self.graphs.append(_Graph(attributes.get("id", ""), meaning == "true"))
        elif tag == "key":
            self.keys.append(meaning := attributes)
        elif tag in ("node", "edge"):
            raise InputError(f"A {tag} stands outside any graph. Export the file again.")
        elif tag == "hyperedge":
            raise InputError("It has hyperedges, which join several nodes. Export plain edges.")
        self._open.append((tag, meaning))
        self._text.clear()

    def _end(self, _: str) -> None:
        (tag, key), (parent, owner) = self._open.pop(), self._open[-1]
        if tag == "data" and parent in ("node", "edge"):
            self.graphs[-1].data[parent, key][owner] = "".join(self._text)
        elif tag == "default" and parent == "key":
            owner["default"] = "".join(self._text)


def _build(found: _Graph, keys: list[dict[str, str]]) -> igraph.Graph:
    nodes = found.nodes
    ends = np.array([nodes.setdefault(end, len(nodes)) for end in found.ends], int).reshape(-1, 2)
    limits.NODES.check(len(nodes))
    directed = is_directed(found.arcs, len(ends) - found.arcs) if len(ends) else found.is_directed
    graph = build_graph(list(nodes), ends[:, 0], ends[:, 1], None, directed=directed)
    del graph.vs["name"]  # The ids are names only for want of better.
    for domain, items in {"node": graph.vs, "edge": graph.es}.items():
        for name, values in _attributes(found, keys, domain, len(items)).items():
            items[name] = values
    graph.vs["id"] = list(nodes)
    name_nodes(graph)
    if names := [name for name in graph.es.attributes() if name.lower() == "weight"]:
        graph.es["weight"] = as_weights(graph.es[names[0]])
    return graph


def _attributes(
    found: _Graph, keys: list[dict[str, str]], domain: str, count: int
) -> dict[str, list[Any]]:
    """Return the named attributes of all nodes or all edges, with None where there is none."""
    columns: dict[str, list[Any]] = {}
    for key in keys:
        name = key.get("attr.name", None if "yfiles.type" in key else key.get("id"))
        if name is not None and key.get("for", "all") in (domain, "all"):
            convert = _TYPES.get(key.get("attr.type", ""), str)
            column = columns.setdefault(name, [_value(key.get("default"), convert)] * count)
            for at, text in found.data[domain, key.get("id", "")].items():
                column[at] = _value(text, convert)
    return columns


def _value(text: str | None, convert: Callable[[str], Any]) -> Any:
    try:
        return convert(text) if text else None
    except ValueError:
        return text

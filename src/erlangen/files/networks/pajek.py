"""Reading a network from a Pajek file or project.

igraph's reader takes the first list of vertices for the network's, even that of a partition, and
stops without a word at a blank line or a second network.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import igraph

from ..._errors import InputError
from .. import limits
from ..source import choose_key
from .attributes import as_weights, is_directed, name_nodes

_HEADING = re.compile(r"\*\s*([a-zA-Z]*)(.*)")
_VERTEX = re.compile(r"""(\S+)\s*(?:"([^"]*)"|(\S*))""")
_REFERENCE = re.compile(r"&#?\w+;")
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
# A project's other objects each have a '*Vertices' line of their own.
_OTHER_OBJECTS = ("partition", "vector", "permutation", "cluster", "hierarchy")


@dataclass
class _Section:
    """A heading such as ``*Arcs``, and the numbered lines below it."""

    kind: str
    arguments: str
    line: int
    rows: list[tuple[int, str]] = field(default_factory=list)


def read_pajek(data: bytes, key: str | None) -> igraph.Graph:
    """Return the network whose title is `key`, or the only one. All its relations are edges."""
    networks = _networks(_sections(data.decode()))
    if not networks:
        raise InputError("It holds a partition or vector but no network. Name the .net file.")
    title = choose_key(dict.fromkeys(networks, ""), networks, key)
    graph = _build(*networks[title])
    if len(networks) > 1:
        graph["key"] = title
    return graph


def _sections(text: str) -> list[_Section]:
    sections = [_Section("", "", 0)]
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), start=1):
        if heading := line.startswith("*") and _HEADING.match(line):
            sections.append(_Section(heading[1].lower(), heading[2].strip(), number))
        elif line and not line.startswith("%"):
            sections[-1].rows.append((number, line))
    return sections[1:]


def _networks(sections: list[_Section]) -> dict[str, list[_Section]]:
    """Return each network's sections, vertices first, by its title or else by its number."""
    networks: dict[str, list[_Section]] = {}
    owner, title = "network", ""
    current: list[_Section] | None = None
    for section in sections:
        if section.kind in ("network", *_OTHER_OBJECTS):
            owner, title, current = section.kind, section.arguments, None
        elif owner != "network" and section.kind not in _LINKS:
            continue
        elif section.kind == "vertices":
            name = title if title and title not in networks else str(len(networks) + 1)
            current = networks[name] = [section]
        elif section.kind in _LINKS and current is not None:
            current.append(section)
        elif section.rows:
            raise InputError(
                f"Line {section.line} starts a section '*{section.kind}' that is unknown or "
                "follows no network's '*Vertices'. Save the network alone as a .net file."
            )
    return networks


def _build(vertices: _Section, *sections: _Section) -> igraph.Graph:
    sizes = [int(size) for size in re.findall(r"\b\d{1,99}", vertices.arguments.partition("%")[0])]
    if not sizes:
        raise InputError(f"Line {vertices.line} gives no number of vertices. Add it.")
    limits.NODES.check(count := sizes[0])
    labels: list[str | None] = [None] * count
    for line, text in vertices.rows:
        number, quoted, bare = _VERTEX.findall(text)[0]
        label = _REFERENCE.sub(lambda found: html.unescape(found[0]), quoted or bare)
        labels[_vertex(number, count, line)] = label

    ends: list[tuple[int, int]] = []
    weights, arcs, first_mode = [], 0, sizes[1] if len(sizes) > 1 else 0
    for section in sections:
        links = (
            _matrix(section, count, first_mode)
            if section.kind == "matrix"
            else _links(section, count)
        )
        before = len(ends)
        for source, target, weight in links:
            ends.append((source, target))
            weights.append(weight)
        if section.kind.startswith("arcs") or (section.kind == "matrix" and not first_mode):
            arcs += len(ends) - before
    graph = igraph.Graph(count, ends, is_directed(arcs, len(ends) - arcs))
    graph.vs["name"] = labels
    name_nodes(graph)
    if weights.count(None) < len(weights):
        graph.es["weight"] = as_weights(weights)
    return graph


def _vertex(text: str, count: int, line: int) -> int:
    if not (text.isdecimal() and len(text) < 20 and 0 < (number := int(text)) <= count):
        raise InputError(
            f"Line {line} has {text[:60]!r} where a vertex from 1 to {count:,} should be. Correct "
            "the line, or the number after '*Vertices'."
        )
    return number - 1


def _links(section: _Section, count: int) -> Iterator[tuple[int, int, str | None]]:
    is_list = section.kind.endswith("list")
    for line, text in section.rows:
        cells = text.split()
        if cells[0].endswith(":"):  # The number of a relation.
            del cells[0]
        source = _vertex(cells[0] if cells else "", count, line)
        if is_list:  # A minus sign there changes only how the link is drawn.
            yield from (
                (source, _vertex(cell.lstrip("-"), count, line), None) for cell in cells[1:]
            )
        else:
            _, target, weight, *_ = *cells, "", ""
            # Drawing options such as 'c Blue', or times in brackets, may come in place of a weight.
            is_weight = weight[:1] in set("0123456789+-.") or weight.lower() in ("nan", "na", "inf")
            yield source, _vertex(target, count, line), weight if is_weight else None


def _matrix(section: _Section, count: int, first_mode: int) -> Iterator[tuple[int, int, str]]:
    """Yield the nonzero entries. In a two-mode network, rows are one mode and columns the other."""
    rows, columns = first_mode or count, count - first_mode
    cells = [cell for _, text in section.rows for cell in text.split()]
    if len(cells) != rows * columns:
        raise InputError(
            f"The matrix at line {section.line} has {len(cells):,} entries, not {rows:,} x "
            f"{columns:,}. Correct it, or the number after '*Vertices'."
        )
    for at, (cell, weight) in enumerate(zip(cells, as_weights(cells), strict=True)):
        if weight:
            yield at // columns, first_mode + at % columns, cell

"""Finding labels and weights among the attributes that a graph file gives its nodes and edges."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import igraph

from ..._errors import InputError


def name_nodes(graph: igraph.Graph) -> None:
    """Put distinct labels in ``vs["name"]``: an id replaces a missing one, and follows a repeat."""
    attributes = {name.lower(): name for name in graph.vs.attributes()}
    numbers = range(1, graph.vcount() + 1)
    names = ids = list(map(_text, graph.vs["id"] if "id" in graph.vs.attributes() else numbers))
    for attribute in (attributes[name] for name in ("name", "label") if name in attributes):
        labels = list(map(_text, graph.vs[attribute]))
        counts = Counter(filter(None, labels))
        # Labels that most nodes share with others are classes, not names.
        if 2 * len(counts) > counts.total():
            labels = [label or id_ for label, id_ in zip(labels, ids, strict=True)]
            counts = Counter(labels)
            names = [
                label if counts[label] == 1 else f"{label} ({id_})"
                for label, id_ in zip(labels, ids, strict=True)
            ]
            break
    graph.vs["name"] = names


def _text(value: Any) -> str:
    """Spell an attribute, which igraph holds as a float if it looked like a number."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def as_weights(values: Sequence[Any]) -> list[float]:
    """Return finite weights, with 1 for an edge that has None."""
    weights = []
    for edge, value in enumerate(values, start=1):
        try:
            weights.append(1.0 if value is None else float(value))
        except ValueError:
            weights.append(math.nan)
        if not math.isfinite(weights[-1]):
            raise InputError(
                f"Edge number {edge} has the weight {value!r}. Give it a finite number."
            )
    return weights


def is_directed(arcs: int, edges: int) -> bool:
    """Tell whether a graph with so many directed and undirected links is directed."""
    if arcs and edges:
        warnings.warn(
            f"The file mixes {arcs:,} directed links with {edges:,} undirected ones, which now "
            "point the way they are written. List those in both directions to keep them mutual.",
            stacklevel=2,
        )
    return arcs > 0

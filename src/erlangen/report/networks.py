"""The reports on networks."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from .._checks import two_names
from .._errors import InputError
from .._text import printable
from ..networks import Comparison, Embedding, GroupComparison
from ..networks.definitions import DEFINITIONS
from ..plotting import network_tests as draw
from ..plotting.networks import draw_angles, draw_map, node_maps
from .page import picture, render

# Beyond this many the nodes share pixels, and their labels would make the page too large to send.
_MOST_LABELS = 50_000
_HUBS, _MOST_ROWS = 10, 50
# In inches. Figures this small keep their labels legible on a phone, and sit in rows on a desk.
_PANEL = (3.8, 3.4)
_DIGITS = 4  # Of a position in a picture about a thousand pixels wide.


def embedding_page(embedding: Embedding, name: str = "the network") -> str:
    """Return an HTML report on an embedding: the disc with labels on hover, and where nodes lie.

    Parameters
    ----------
    embedding : Embedding
    name : str
        What the page calls the network.

    Returns
    -------
    str
        A page that needs no other file. Save it as UTF-8.

    Examples
    --------
    >>> import igraph
    >>> import erlangen as er
    >>> club = igraph.Graph.Famous("Zachary")
    >>> "34 nodes" in er.report.embedding_page(er.embed(club), "the club")
    True
    """
    headline, *details = embedding.summary().splitlines()
    density = embedding.density()
    (image,) = node_maps([density])
    return render(
        "embedding.html",
        name=name,
        headline=headline,
        details=details,
        disc=_disc(embedding),
        hubs=[
            (embedding.nodes[i], degree, embedding.r[i], embedding.theta[i])
            for i, degree in _best_connected(embedding, _HUBS)
        ],
        rim=embedding.r.max(),
        cover=_panel(draw_map, image, "", "Blues", (0, image.max())),
        angles=_panel(draw_angles, density.theta),
    )


def comparison_page(
    result: Comparison, names: tuple[str, str] = ("A", "B"), embeddings: Sequence[Embedding] = ()
) -> str:
    """Return an HTML report on a comparison: what differs, by how much, and the null draws.

    Parameters
    ----------
    result : Comparison
    names : pair of str
        What the page calls the networks.
    embeddings : pair of Embedding, optional
        Adds each network's disc, with labels on hover.

    Returns
    -------
    str
        A page that needs no other file. Save it as UTF-8.

    Examples
    --------
    >>> import erlangen as er
    >>> a, b = (er.datasets.krioukov_graph(100, rng=seed).adjacency for seed in (0, 1))
    >>> "before" in er.report.comparison_page(er.compare(a, b, rng=0), ("before", "after"))
    True
    """
    if len(embeddings) not in (0, 2):
        raise InputError(f"Give an embedding for each of the two networks; got {len(embeddings)}.")
    names = two_names(names)
    # Text and figure say A and B, which are short and in every font; a table gives the names.
    headline, *details = result.summary().splitlines()
    return render(
        "comparison.html",
        name=" and ".join(names),
        names=names,
        result=result,
        headline=headline,
        details=[line for line in details if not line.startswith(("A: ", "B: "))],
        definitions=DEFINITIONS,
        null=_panel(draw.draw_null, result),
        maps=[_panel(draw_map, *map_) for map_ in draw.compared_maps(result, ("A", "B"))],
        discs=[_disc(embedding) for embedding in embeddings],
    )


def group_page(result: GroupComparison, names: tuple[str, str] = ("A", "B")) -> str:
    """Return an HTML report on two groups of networks: the features, nodes and links that differ.

    Parameters
    ----------
    result : GroupComparison
    names : pair of str
        What the page calls the groups.

    Returns
    -------
    str
        A page that needs no other file. Save it as UTF-8.

    Examples
    --------
    >>> import erlangen as er
    >>> graphs = [er.datasets.krioukov_graph(50, rng=seed).adjacency for seed in range(8)]
    >>> result = er.compare_groups(graphs[:4], graphs[4:], rng=0)
    >>> "patients" in er.report.group_page(result, ("patients", "controls"))
    True
    """
    names = two_names(names)
    headline, *details = result.summary().splitlines()
    matched = [] if result.nodes is None else [draw.draw_links, draw.draw_nodes]
    features = draw.shown_features(result)
    return render(
        "groups.html",
        features=features,
        name=" and ".join(names),
        names=names,
        result=result,
        headline=headline,
        details=details,
        definitions=DEFINITIONS,
        null=_panel(draw.draw_null, result),
        members=[_panel(draw.draw_members, result, f, ("A", "B")) for f in features[:2]],
        places=[_panel(drawing, result, ("A", "B")) for drawing in matched],
        nodes=result.different_nodes(),
        links=result.different_edges(),
        most=_MOST_ROWS,
    )


def _panel(drawing: Callable[..., None], *arguments: Any) -> str:
    figure = Figure(figsize=_PANEL, layout="constrained")
    drawing(figure.subplots(), *arguments)
    return picture(figure)


def _best_connected(embedding: Embedding, count: int) -> list[tuple[int, int]]:
    """Return the position and the degree of the nodes with most neighbours."""
    degree = embedding.degree
    order = np.argsort(-degree, kind="stable")[:count]
    return list(zip(order.tolist(), degree[order].tolist(), strict=True))


def _disc(embedding: Embedding) -> dict[str, Any]:
    """Return the picture of an embedding, and the place of each node as shares of its sides."""
    figure = embedding.plot(labels=0)
    axes = figure.axes[0]
    axes.set_title("")  # It would be too small to read on a phone; the page says the same.
    with rc_context({"savefig.bbox": "standard"}):  # Cropping would move every node.
        image = picture(figure)  # Drawing settles the layout, so the places are read after it.
    dots = next(item for item in axes.collections if isinstance(item, PathCollection))
    places = (axes.transData - figure.transFigure).transform(np.asarray(dots.get_offsets()))
    places[:, 1] = 1 - places[:, 1]
    nodes = [
        [*places[i].round(_DIGITS).tolist(), printable(embedding.nodes[i]), degree]
        for i, degree in _best_connected(embedding, _MOST_LABELS)
    ]
    return {"image": image, "nodes": nodes, "complete": len(nodes) == embedding.n_nodes}

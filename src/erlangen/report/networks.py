"""The reports on networks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from .._errors import InputError
from .._text import printable
from ..networks.embedding.embed import Embedding
from ..networks.testing.comparison import Comparison
from .page import picture, render

# Beyond this many the nodes share pixels, and their labels would make the page too large to send.
_MOST_LABELS = 50_000
_HUBS = 10
_DIGITS = 4  # Of a position in a picture about a thousand pixels wide.


def embedding_page(embedding: Embedding, name: str = "the network") -> str:
    """Return an HTML report on an embedding: the disc with labels on hover, and the density.

    Parameters
    ----------
    embedding : Embedding
    name : str
        What the page calls the network.

    Returns
    -------
    str
        A page that needs no other file. Save it as UTF-8.
    """
    headline, *details = embedding.summary().splitlines()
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
        density=picture(_plot_density(embedding)),
    )


def comparison_page(
    result: Comparison, names: tuple[str, str] = ("A", "B"), embeddings: Sequence[Embedding] = ()
) -> str:
    """Return an HTML report on a comparison: what differs, the densities and the null draws.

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
    """
    if len(embeddings) not in (0, 2):
        raise InputError(f"Give an embedding for each of the two networks; got {len(embeddings)}.")
    # Text and figure say A and B, which are short and in every font; a table gives the names.
    headline, *details = result.summary().splitlines()
    return render(
        "comparison.html",
        name=" and ".join(names),
        names=names,
        result=result,
        headline=headline,
        details=[line for line in details if not line.startswith(("A: ", "B: "))],
        figure=picture(result.plot()),
        discs=[_disc(embedding) for embedding in embeddings],
    )


def _best_connected(embedding: Embedding, count: int) -> list[tuple[int, int]]:
    """Return the position and the degree of the nodes with most neighbours."""
    degree = embedding.degree
    order = np.argsort(-degree, kind="stable")[:count]
    return list(zip(order.tolist(), degree[order].tolist(), strict=True))


def _disc(embedding: Embedding) -> dict[str, Any]:
    """Return the picture of an embedding, and the place of each node as shares of its sides."""
    figure = embedding.plot(labels=0)
    image = picture(figure)  # Drawing settles the layout, so the places are read after it.
    axes = figure.axes[0]
    dots = next(item for item in axes.collections if isinstance(item, PathCollection))
    places = (axes.transData - figure.transFigure).transform(dots.get_offsets())
    places[:, 1] = 1 - places[:, 1]
    nodes = [
        [*places[i].round(_DIGITS).tolist(), printable(embedding.nodes[i]), degree]
        for i, degree in _best_connected(embedding, _MOST_LABELS)
    ]
    return {"image": image, "nodes": nodes, "complete": len(nodes) == embedding.n_nodes}


def _plot_density(embedding: Embedding) -> Figure:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    grid = figure.add_gridspec(1, 2, wspace=0.15)
    disc, radii = figure.add_subplot(grid[0], projection="polar"), figure.add_subplot(grid[1])
    r, theta = np.meshgrid(
        np.linspace(0, embedding.r.max() + 1, 50), np.linspace(0, 2 * np.pi, 145)
    )
    values = embedding.density().pdf(r, theta)
    # The area of a ring grows as exp(r), so the density spans many powers of ten.
    shown = np.maximum(values, values.max() * np.exp(-r.max()) / 100)
    mesh = disc.pcolormesh(theta, r, shown, cmap="Blues", norm="log", shading="gouraud")
    figure.colorbar(mesh, ax=disc, label="Share of nodes per unit of area")
    disc.set(xticks=[], yticks=[], ylim=(0, r.max()))
    radii.hist(embedding.r, bins=30, range=(0, r.max()), color="#4477aa")
    radii.set(xlabel="Distance from the centre", ylabel="Nodes")
    return figure

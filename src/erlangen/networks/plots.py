"""Figures of embeddings and comparisons."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke

from .._errors import InputError
from .._typing import Array
from ..hyperbolic.geometry import geodesic

if TYPE_CHECKING:
    from .embedding import Embedding

# More edges than this merge into one grey, so a sample is drawn and the title says so.
_MOST_EDGES = 20_000
_POINTS_PER_EDGE = 41
_LONGEST_LABEL = 24


def plot_embedding(embedding: "Embedding", model: str, labels: int) -> Figure:
    """Draw the nodes in a disc, with geodesics for edges; see `Embedding.plot`."""
    if model not in ("native", "poincare"):
        raise InputError(f'model must be "native" or "poincare", not {model!r}.')
    r, theta, degree = embedding.r, embedding.theta, embedding.degree

    def position(r: Array, theta: Array) -> Array:
        rim = 1.03 * embedding.r.max() or 1.0
        radius = r / rim if model == "native" else np.tanh(r / 2)
        return radius[..., None] * np.stack([np.cos(theta), np.sin(theta)], axis=-1)

    figure = Figure(figsize=(7, 7.2), layout="constrained")
    axes = figure.subplots()
    edges = np.random.default_rng(0).permutation(embedding.edges)[:_MOST_EDGES]
    u, v = edges[:, :1], edges[:, 1:]
    curves = geodesic(r[u], theta[u], r[v], theta[v], np.linspace(0, 1, _POINTS_PER_EDGE))
    opacity = float(np.clip(8 / np.sqrt(len(edges) + 1), 0.03, 0.6))
    lines = LineCollection(list(position(*curves)), colors="0.25", linewidths=0.5, alpha=opacity)
    axes.add_collection(lines)
    points = position(r, theta)
    sizes = np.clip(3000 / r.size, 1, 25) * np.sqrt((degree + 1) / (degree.mean() + 1))
    axes.scatter(*points.T, s=1.5 * sizes, c=theta, cmap="hsv", clim=(0, 2 * np.pi), lw=0, zorder=2)
    for node in np.argsort(-degree, kind="stable")[:labels]:
        text = str(embedding.nodes[node])
        axes.annotate(
            text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "...",
            points[node],
            xytext=(3, 3),
            textcoords="offset points",
            fontsize=8,
            parse_math=False,
            usetex=False,
            path_effects=[withStroke(linewidth=2, foreground="white")],
        )
    drawn = f" ({len(edges):,} drawn)" if len(edges) < embedding.n_edges else ""
    scale = f"radius to scale, up to {r.max():.1f}" if model == "native" else "Poincaré disc"
    _frame(axes, f"{embedding.n_nodes:,} nodes, {embedding.n_edges:,} edges{drawn}; {scale}")
    return figure


def _frame(axes: Axes, title: str) -> None:
    """Turn axes into a unit disc with a title."""
    axes.add_patch(Circle((0, 0), 1, fill=False, edgecolor="0.6", linewidth=0.8))
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()

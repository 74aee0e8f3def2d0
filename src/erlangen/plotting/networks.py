"""Figures of embeddings and comparisons."""

from typing import TYPE_CHECKING, Any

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
    from ..networks.embedding.embed import Embedding
    from ..networks.testing.comparison import Comparison
    from ..networks.testing.many import ComparisonMatrix

# More edges than this merge into one grey, so a sample is drawn and the title says so.
_MOST_EDGES = 20_000
_POINTS_PER_EDGE = 41
_LONGEST_LABEL = 24
_MOST_TICKS = 40
# Users' labels are text, never TeX.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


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
    opacity = float(np.clip(5 / np.sqrt(len(edges) + 1), 0.03, 0.6))
    lines = LineCollection(list(position(*curves)), colors="0.45", linewidths=0.5, alpha=opacity)
    axes.add_collection(lines)
    points = position(r, theta)
    sizes = np.clip(6000 / r.size, 1, 25) * np.sqrt((degree + 1) / (degree.mean() + 1))
    axes.scatter(
        points[:, 0],
        points[:, 1],
        s=1.5 * sizes,
        c=theta,
        cmap="hsv",
        clim=(0, 2 * np.pi),
        lw=0,
        zorder=2,
    )
    for node in np.argsort(-degree, kind="stable")[:labels]:
        axes.annotate(
            _label(embedding.nodes[node]),
            points[node],
            xytext=(3, 3),
            textcoords="offset points",
            fontsize=8,
            **_PLAIN,
            path_effects=[withStroke(linewidth=2, foreground="white")],
        )
    drawn = f" ({len(edges):,} drawn)" if len(edges) < embedding.n_edges else ""
    scale = f"radius to scale, up to {r.max():.1f}" if model == "native" else "Poincaré disc"
    _frame(axes, f"{embedding.n_nodes:,} nodes, {embedding.n_edges:,} edges{drawn}; {scale}")
    return figure


def plot_comparison(result: "Comparison", names: tuple[str, str]) -> Figure:
    """Draw the densities, the features and the null draws; see `Comparison.plot`."""
    a, b = map(_label, names)
    figure = Figure(figsize=(11, 7), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(4, 3))[:, 0]

    # A few outlying nodes would otherwise shrink all the rest to a dot.
    rim = max(np.quantile(d.r, 0.8) + 2 * np.sqrt(2 * d.bandwidth) for d in result.densities)
    radius, theta = np.meshgrid(np.linspace(0, 1, 60), np.linspace(0, 2 * np.pi, 181))
    first, second = (density.pdf(rim * radius, theta) for density in result.densities)
    peak = max(first.max(), second.max())
    swing = max(np.abs(first - second).max(), peak / 100)
    panels = (
        (first, f"Density of {a}", "Blues", (0, peak)),
        (second, f"Density of {b}", "Reds", (0, peak)),
        (first - second, f"Difference: L2 distance {result.distance:.3g}", "RdBu", (-swing, swing)),
    )
    x, y = radius * np.cos(theta), radius * np.sin(theta)
    for axes, (values, title, cmap, clim) in zip(top.subplots(1, 3), panels, strict=True):
        mesh = axes.pcolormesh(x, y, values, cmap=cmap, clim=clim, shading="gouraud")
        mesh.set_rasterized(True)
        top.colorbar(mesh, ax=axes, shrink=0.6)
        _frame(axes, title)
    top.supxlabel(f"Radius to scale, up to {rim:.1f}", fontsize=9, color="0.4")

    features, null = bottom.subplots(1, 2)
    z = np.array([feature.z for feature in result.features])
    colours = np.where(z > 0, "tab:blue", "tab:red").tolist()
    features.barh([feature.name for feature in result.features], z, color=colours)
    features.invert_yaxis()
    features.axvline(0, color="0.3", linewidth=0.8)
    features.set_xlabel(f"{a} minus {b}, in standard errors", **_PLAIN)
    features.set_title(f"Shape at equal density: p = {result.aspects['shape']:.2g}", fontsize=10)

    null.hist(result.null_distribution, bins=30, color="0.7", label="one model for both")
    null.axvline(result.statistic, color="black", label="observed")
    null.set(xlabel="Statistic", ylabel="Null draws")
    null.set_title(f"The {result.method} test: p = {result.pvalue:.2g}", fontsize=10)
    null.legend()
    return figure


def plot_matrix(result: "ComparisonMatrix", level: float) -> Figure:
    """Draw the distances between many graphs; see `ComparisonMatrix.plot`."""
    figure = Figure(figsize=(6.5, 5.5), layout="constrained")
    axes, k = figure.subplots(), len(result.names)
    figure.colorbar(axes.imshow(result.distances, cmap="Blues", vmin=0), label="L2 distance")
    rows, columns = np.nonzero(result.pvalues <= level)
    axes.scatter(columns, rows, s=min(30, (100 / k) ** 2), c="tab:orange")
    if k <= _MOST_TICKS:
        labels = [_label(name) for name in result.names]
        axes.set_xticks(range(k), labels, rotation=90, **_PLAIN)
        axes.set_yticks(range(k), labels, **_PLAIN)
    axes.set_title(f"Dots mark pairs that differ (adjusted p at most {level:g})", fontsize=10)
    return figure


def _label(name: object) -> str:
    text = " ".join(str(name).split())
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."


def _frame(axes: Axes, title: str) -> None:
    """Turn axes into a unit disc with a title."""
    axes.add_patch(Circle((0, 0), 1, fill=False, edgecolor="0.6", linewidth=0.8))
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    axes.set_title(title, fontsize=10, **_PLAIN)
    axes.set_axis_off()

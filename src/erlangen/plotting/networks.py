"""Figures of embeddings."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from scipy.ndimage import gaussian_filter

from .._errors import InputError
from .._typing import Array
from ..hyperbolic.density import KernelDensity
from ..hyperbolic.geometry import geodesic
from .protocols import Embedding
from .style import PLAIN_COLOR, VERBATIM, mark_turn, short

# More edges than this merge into one grey, so a sample is drawn and the title says so.
_MOST_EDGES = 20_000
_POINTS_PER_EDGE = 41
# The width of a letter of a name, and the height of its line, in radii of the disc.
_LETTER, _LINE = 0.02, 0.04
_MOST_LINES = 8  # that a name moves to find room
# A map's side in pixels, and the share of it that each node is blurred over.
_PIXELS, _BLUR = 200, 0.03


def plot_embedding(embedding: Embedding, model: str, labels: int) -> Figure:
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
    opacity = float(np.clip(20 / (len(edges) + 1) ** 0.7, 0.015, 0.6))
    lines = LineCollection(list(position(*curves)), colors="0.45", linewidths=0.5, alpha=opacity)
    axes.add_collection(lines)
    points = position(r, theta)
    sizes = np.clip(6000 / r.size, 1, 25) * np.sqrt((degree + 1) / (degree.mean() + 1))
    axes.scatter(
        points[:, 0],
        points[:, 1],
        s=1.5 * sizes,
        # The angle of a node without links means nothing, so it is grey.
        c=np.where(degree[:, None] > 0, colormaps["hsv"](theta / (2 * np.pi)), (0.8, 0.8, 0.8, 1)),
        lw=0,
        zorder=2,
    )
    hubs = np.argsort(-degree, kind="stable")[:labels]
    _name_points(axes, [short(embedding.nodes[hub]) for hub in hubs], points[hubs])
    drawn = f" ({len(edges):,} drawn)" if len(edges) < len(embedding.edges) else ""
    scale = f"radius to scale, up to {r.max():.1f}" if model == "native" else "Poincaré disc"
    _draw_disc(axes, f"{len(r):,} nodes, {len(embedding.edges):,} edges{drawn}; {scale}")
    return figure


def _name_points(axes: Axes, names: Sequence[str], points: Array) -> None:
    """Write each name beside its point, or lower down if an earlier one is there."""
    taken: list[Bbox] = []
    for name, point in zip(names, points, strict=True):
        x, y = point + _LINE / 3
        box = Bbox.from_bounds(x, y, _LETTER * len(name), _LINE)
        places = (box.translated(0, -step * _LINE / 2) for step in range(2 * _MOST_LINES))
        box = next((place for place in places if not place.count_overlaps(taken)), box)
        taken.append(box)
        axes.annotate(
            name,
            point,
            box.p0,
            fontsize=8,
            **VERBATIM,
            path_effects=[withStroke(linewidth=2, foreground="white")],
            arrowprops={"arrowstyle": "-", "linewidth": 0.4, "relpos": (0, 0), "shrinkA": 0},
        )


def node_maps(densities: Sequence[KernelDensity]) -> list[Array]:
    """Return images of where the nodes lie, on one scale of radius, with 1 for an even cover.

    They are smoothed in the picture. A hyperbolic kernel near the rim would be drawn as a spoke.
    """
    rim = 1.15 * max(density.r.max() for density in densities) or 1.0
    side = np.linspace(-1, 1, _PIXELS + 1)
    outside = np.hypot(*np.meshgrid(*[(side[1:] + side[:-1]) / 2] * 2)) > 1
    images: list[Array] = []
    for density in densities:
        z = density.r / rim * np.exp(1j * density.theta)
        counts = np.histogram2d(z.imag, z.real, (side, side), weights=density.weights)[0]
        smooth = gaussian_filter(counts, _BLUR * _PIXELS, mode="constant")
        images.append(np.ma.masked_array(smooth * np.count_nonzero(~outside), outside))
    return images


def draw_map(axes: Axes, image: Array, title: str, cmap: str, limits: tuple[float, float]) -> None:
    """Draw one of `node_maps` in a disc, above its colour key."""
    shown = axes.imshow(image, cmap=cmap, clim=limits, origin="lower", extent=(-1, 1, -1, 1))
    label = "Nodes, relative to an even cover"
    axes.figure.colorbar(
        shown, ax=axes, location="bottom", shrink=0.7, pad=0.02, label=label, ticks=MaxNLocator(4)
    )
    _draw_disc(axes, title)


def draw_angles(axes: Axes, theta: Array) -> None:
    """Draw a histogram of angles beside the uniform level."""
    bins = int(np.clip(np.sqrt(theta.size) * 2, 8, 72))
    axes.hist(theta, bins, range=(0, 2 * np.pi), color=PLAIN_COLOR)
    axes.axhline(theta.size / bins, color="0.2", linestyle=":", label="uniform")
    mark_turn(axes.xaxis)
    axes.set(xlabel="Angle", ylabel="Nodes")
    axes.legend()


def _draw_disc(axes: Axes, title: str) -> None:
    """Turn axes into a unit disc with a title."""
    axes.add_patch(Circle((0, 0), 1, fill=False, edgecolor="0.6", linewidth=0.8))
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    axes.set_title(title, fontsize=10, **VERBATIM)
    axes.set_axis_off()

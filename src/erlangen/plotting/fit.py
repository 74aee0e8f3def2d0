"""The figure of a fit: its points and its orbit, as a whole and in each invariant part."""

from __future__ import annotations

import math
import textwrap
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure

from .._typing import Array
from ..orbits.summary import name_of
from .columns import draw_tuning
from .portrait import Portrait, Scene
from .shapes import shape_of
from .style import ANGLE_COLORS, PLAIN_COLOR, mark_turn

if TYPE_CHECKING:
    from ..orbits.result import Result

_MOST_PARTS = 7
# Seen along the third axis, most loops are plain circles; from the side their other turns show.
_OBLIQUE = np.array([[1.0, 0.0], [0.0, 0.6], [0.0, 0.8]])
# The panels in a row and their inches, on a page and on a telephone.
_WIDE, _NARROW = (4, 2.7), (2, 2.1)
_LETTERS_PER_INCH = 12
# The frame reaches this multiple of the size of most points, so that outliers cannot shrink them.
_FRAME_QUANTILE, _FRAME_REACH = 0.8, 2.5


def plot_fit(fit: Result, data: Any = None) -> Figure:
    """Draw the preview points and the fitted orbit, coloured by a group coordinate.

    The first panel shows the whole, and the others the largest irreducible parts. Without parts,
    there are three views of the whole, and a ring of counts adds each column's tuning. A single
    signal has only its fitted cycle. Counts are drawn from the `data`, if that is given.
    """
    return plot_portrait(fit, Portrait.of(fit, data), _title(fit))


def _title(fit: Result) -> str:
    if fit.representation is None:
        reason = fit.reason.partition(". ")[0].removesuffix(".")
        return reason if reason.startswith("No ") else f"No orbit. {reason}"
    shape = shape_of(fit)
    doubt = ", assumed and not found" if fit.verdict == "assumed" else ""
    return f"{shape[0].upper()}{shape[1:]}{doubt}: {fit.group} with {name_of(fit.representation)}"


def plot_portrait(
    fit: Result, portrait: Portrait, title: str = "", *, narrow: bool = False
) -> Figure:
    """Draw the portrait of a fit; see `plot_fit`. A `narrow` one leaves the key to its page."""
    is_ring = fit.has_orbit and fit.model.orbit.group.dim == 1
    tuned = is_ring and (portrait.is_flat or fit.noise == "counts")
    scenes = [] if portrait.is_flat else [*_views(portrait), *portrait.parts[:_MOST_PARTS]]
    count, (most, inches) = max(len(scenes) + tuned, 1), _NARROW if narrow else _WIDE
    rows = math.ceil(count / most)
    columns = math.ceil(count / rows)
    palette, colors = palette_of(portrait), colors_of(portrait)
    has_key = bool(palette and scenes and not narrow)
    width = inches * max(columns, 2) + 0.8 * has_key
    figure = Figure(
        figsize=(width, inches * rows + 0.8),
        layout="constrained" if tuned or not scenes else "compressed",
    )

    panels = [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
    for axes, scene in zip(panels, scenes, strict=False):
        draw_scene(axes, scene, colors)
    if tuned:
        draw_tuning(panels[-1], fit)
    elif not scenes:
        panels[0].hist(portrait.overview.points[:, 0], bins=40, color=PLAIN_COLOR)
        panels[0].set(xlabel="Along the points' one axis, from their mean", ylabel="Points")
    if palette and has_key:
        bar = figure.colorbar(
            palette, ax=panels[: len(scenes)], label=portrait.shade_name, aspect=25 * rows
        )
        if portrait.cyclic:
            mark_turn(bar.ax.yaxis)
    letters = int(_LETTERS_PER_INCH * width)
    if title:
        figure.suptitle(textwrap.fill(title, letters), fontsize=11)
    if scenes:
        caption = textwrap.fill(_caption(portrait), letters * 4 // 3)
        figure.supxlabel(caption, fontsize=8, color="0.35")
    return figure


def colors_of(portrait: Portrait) -> Array:
    """Return an RGBA colour for each point."""
    palette = palette_of(portrait)
    if palette is None:
        return to_rgba_array([PLAIN_COLOR] * len(portrait.overview.points))
    return palette.to_rgba(np.asarray(portrait.shade))


def palette_of(portrait: Portrait) -> ScalarMappable | None:
    """Return the map from the portrait's shades to colours, if it has any."""
    if portrait.shade is None:
        return None
    if portrait.cyclic:
        return ANGLE_COLORS
    return ScalarMappable(Normalize(0, portrait.shade.max()), "viridis")


def reach_of(scene: Scene) -> float:
    """Return the radius of a view that holds the orbits and all points but far outliers."""
    radii = np.linalg.norm(scene.points, axis=-1)
    most = min(radii.max(), _FRAME_REACH * np.quantile(radii, _FRAME_QUANTILE))
    return float(np.linalg.norm(scene.orbits, axis=-1).max(initial=most)) or 1.0


def _views(portrait: Portrait) -> list[Scene]:
    """Project the overview onto one plane or, if there are no parts to show, onto three."""
    scene = portrait.overview
    planes = {f"{i + 1} and {j + 1}": np.eye(3)[:, [i, j]] for i, j in combinations(range(3), 2)}
    if not scene.points[:, 2].any():
        planes = {"1 and 2": planes["1 and 2"]}
    elif portrait.parts:
        planes = {"1 to 3, obliquely": _OBLIQUE}
    return [
        Scene(f"{scene.title} {name}", scene.points @ plane, scene.orbits @ plane, scene.joined)
        for name, plane in planes.items()
    ]


def draw_scene(axes: Axes, scene: Scene, colors: Array) -> None:
    """Draw the first two coordinates of a scene."""
    notes = ["two of its axes"] if scene.points.shape[1] > 2 else []
    flat = replace(scene, points=scene.points[:, :2], orbits=scene.orbits[..., :2])
    for orbit in flat.orbits:
        if scene.joined:
            axes.plot(*orbit.T, color="0.1", linewidth=0.7, zorder=3)
        else:
            axes.scatter(orbit[:, 0], orbit[:, 1], s=2, color="0.78", linewidths=0, rasterized=True)
    x, y = flat.points.T
    axes.scatter(x, y, s=np.clip(8000 / len(x), 9, 20), c=colors, linewidths=0, zorder=2)
    limit = 1.06 * reach_of(flat)
    if hidden := np.count_nonzero(np.abs(flat.points).max(axis=1) > limit):
        notes.append(f"{hidden} outside the frame")
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    axes.set_title(scene.title, fontsize=10)
    axes.set_xlabel("; ".join(notes), fontsize=8, color="0.35")
    axes.locator_params(nbins=4)
    axes.tick_params(labelsize=8)


def _caption(portrait: Portrait) -> str:
    overview, parts = portrait.overview, portrait.parts
    text = f"{len(overview.points):,} points shown."
    if len(overview.orbits):
        inks = {"black" if scene.joined else "grey" for scene in (overview, *parts[:_MOST_PARTS])}
        what = "the fitted orbit" if len(overview.orbits) == 1 else "the orbits of a few points"
        text += f" In {' and '.join(sorted(inks))}: {what}."
    if len(parts) > _MOST_PARTS:
        text += f" The {_MOST_PARTS} largest of {len(parts)} parts."
    return f"{text} {portrait.units}".strip()

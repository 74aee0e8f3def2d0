"""The figure of several orbits in one array."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._errors import InputError
from ..orbits.fit import Fit
from .columns import draw_tuning
from .fit import colors_of, draw_scene
from .portrait import Portrait
from .shapes import shape_of, share_rows

_PANEL_INCHES = 2.6


def plot_all(fits: Sequence[Fit]) -> Figure:
    """Draw each orbit in a panel of its own and, if they share their rows, their columns.

    Each panel has its own axes, and is coloured by its own first coordinate. No pyplot state is
    used.

    Parameters
    ----------
    fits : sequence of Fit
        As `detect_all` gives them.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import erlangen as er
    >>> ring = er.datasets.random_orbit("SO(2)", (1, 2), noise=0.01, rng=0).points
    >>> er.plot_all(er.detect_all(np.vstack([ring, ring + 3]))).savefig("rings.png")
    """
    if not all(fit.has_orbit for fit in fits) or len({fit.n_features for fit in fits}) > 1:
        raise InputError("Each fit must hold one orbit in the same columns, as detect_all's do.")
    return plot_portraits(fits, [Portrait.of(fit) for fit in fits])


def plot_portraits(
    fits: Sequence[Fit], portraits: Sequence[Portrait], *, narrow: bool = False
) -> Figure:
    """Draw the portraits of some fits; see `plot_all`."""
    if not fits:
        figure = Figure(figsize=(4, 1))
        figure.text(0.5, 0.5, "No orbit.", ha="center", va="center")
        return figure
    rows = math.ceil(len(fits) / (2 if narrow else 4))
    columns, inches = math.ceil(len(fits) / rows), 2.1 if narrow else _PANEL_INCHES
    shared = share_rows(fits)
    heights = [(inches + 0.4) * rows]
    if shared:
        heights.append(1.1 + 0.2 * len(fits))
    figure = Figure(figsize=(inches * max(columns, 2), sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    above = figure.add_subfigure(grid[0])
    for number, (fit, portrait) in enumerate(zip(fits, portraits, strict=True), 1):
        axes = above.add_subplot(rows, columns, number)
        if portrait.is_flat:
            draw_tuning(axes, fit)
        else:
            scene = portrait.overview
            face = replace(scene, points=scene.points[:, :2], orbits=scene.orbits[..., :2])
            draw_scene(axes, face, colors_of(portrait))
        shape = shape_of(fit).removeprefix("a ")
        axes.set_title(f"{number}: {shape}\n{fit.group}, {fit.inliers.sum():,} rows", fontsize=9)
    if shared:
        _draw_shares(figure.add_subfigure(grid[1]).add_subplot(), fits)
    return figure


def _draw_shares(axes: Axes, fits: Sequence[Fit]) -> None:
    shares = np.array([fit.explained_by_column for fit in fits])
    extent = (0.5, shares.shape[1] + 0.5, len(fits) + 0.5, 0.5)
    image = axes.imshow(shares, "Blues", vmin=0, aspect="auto", extent=extent)
    image.set_interpolation("nearest")
    axes.figure.colorbar(image, ax=axes, aspect=8).ax.tick_params(labelsize=8)
    axes.set_title("The share of each column explained", fontsize=9)
    axes.set_xlabel("column, counting from 1", fontsize=9)
    axes.set_ylabel("orbit", fontsize=9)
    axes.set_yticks(range(1, len(fits) + 1))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.tick_params(labelsize=8)

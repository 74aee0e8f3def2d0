"""The figure of a search for symmetries: the defects of all fields, and the fields found."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._text import printable
from .._typing import Array
from .style import PLAIN_COLOR, VERBATIM, short

_MOST_FIELDS, _MOST_ARROWS, _FURTHER_DEFECTS = 3, 150, 20
_PANEL_INCHES = 3.1
_FOUND = "#cc6611"
_LEAST_DEFECT = 1e-12  # A logarithmic axis has no place for an exact zero.


def plot_symmetries(
    title: str,
    defects: Array,
    floors: Array,
    formulas: Sequence[str],
    points: Array,
    velocities: Array,
    columns: Sequence[str],
) -> Figure:
    """Draw a spectrum of defects, and the first few fields as arrows on the data.

    Parameters
    ----------
    title : str
    defects, floors : ndarray, shape (K,)
        The measured defects, and those of error alone. The first `len(formulas)` are symmetries.
    formulas : sequence of str
    points, velocities : ndarray, shapes (N, n) and (len(formulas), N, n)
    columns : sequence of str
    """
    n_panels = 1 + min(len(formulas), _MOST_FIELDS)
    figure = Figure(
        figsize=(_PANEL_INCHES * max(n_panels, 2), _PANEL_INCHES + 0.4), layout="constrained"
    )
    first, *others = figure.subplots(1, n_panels, squeeze=False)[0]
    _draw_defects(first, defects, floors, len(formulas))
    for axes, formula, field in zip(others, formulas, velocities, strict=False):
        _draw_field(axes, points[:_MOST_ARROWS], field[:_MOST_ARROWS], columns)
        label = textwrap.fill(printable(formula), 40, max_lines=2, placeholder=" ...")
        axes.set_title(label, fontsize=9, **VERBATIM)
    figure.suptitle(title, fontsize=11)
    return figure


def _draw_defects(axes: Axes, defects: Array, floors: Array, dim: int) -> None:
    shown = np.maximum([defects, floors], _LEAST_DEFECT)[:, : dim + _FURTHER_DEFECTS]
    ranks = 1 + np.arange(shown.shape[1])
    axes.plot(ranks, shown[1], "_", color="0.45", label="error alone")
    series = (slice(dim), _FOUND, "found"), (slice(dim, None), PLAIN_COLOR, "others")
    for part, color, label in series:
        if len(ranks[part]):
            axes.plot(ranks[part], shown[0, part], "o", color=color, markersize=4, label=label)
    axes.set(yscale="log", xlabel=f"field, best first, of {len(defects):,}", ylabel="defect")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(fontsize=8)


def _draw_field(axes: Axes, points: Array, velocities: Array, columns: Sequence[str]) -> None:
    """Draw a field in the plane of the two columns that it moves most."""
    speeds = np.sqrt(np.mean(velocities**2, axis=0))
    relative = speeds / np.where(points.std(axis=0) > 0, points.std(axis=0), np.inf)
    plane = np.sort(np.argsort(-relative)[:2])
    names = [short(columns[at]) for at in plane]
    if len(plane) == 1:
        axes.plot(points[:, 0], velocities[:, 0], ".", color=_FOUND)
        names.append("velocity")
    else:
        # A typical arrow is a third of a standard deviation long.
        arrows = velocities[:, plane] / (3 * np.linalg.norm(relative[plane]))
        x, y = points[:, plane].T
        axes.quiver(
            x, y, *arrows.T, color=_FOUND, angles="xy", scale_units="xy", scale=1, width=0.005
        )
    axes.set_xlabel(names[0], **VERBATIM)
    axes.set_ylabel(names[1], **VERBATIM)

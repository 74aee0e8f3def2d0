"""How the input's columns follow an orbit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from .._typing import Array

if TYPE_CHECKING:
    from ..orbits.result import Result
from .style import VERBATIM, mark_turn, short

_MOST_CURVES = 60
_MOST_NAMES = 20


def leading_columns(fit: Result, count: int) -> Array:
    """Return the positions of the columns that the orbit explains best, the best first."""
    return np.argsort(-fit.explained_by_column, kind="stable")[:count]


def fitted_columns(fit: Result, elements: Array, columns: Array) -> Array:
    """Return some columns of the orbit's points, without computing the others."""
    span, points = fit.model.span, fit.model.orbit.points(elements)
    return fit.noise_model.mean(span.center[columns] + points @ span.maps[:, columns])


def column_name(fit: Result, position: int) -> str:
    """Return a column's name, or else its position."""
    name = fit.columns[position] if fit.columns else str(position)
    return f"column {name}" if name.isdecimal() else name


def draw_tuning(axes: Axes, fit: Result) -> None:
    """Draw the fitted value of the leading columns along a ring: one curve, or a row for each."""
    angles, shown = np.linspace(0, 2 * np.pi, 241), leading_columns(fit, _MOST_CURVES)
    curves = fitted_columns(fit, angles[:, None], shown).T
    if len(shown) == 1:
        axes.plot(angles, curves[0], color="0.1")
        axes.set_ylabel(short(column_name(fit, shown[0])), fontsize=9, **VERBATIM)
        axes.set_title("The fitted cycle", fontsize=10)
    else:
        # The curve of a column that plays no part is noise, so paleness shows that.
        order = np.argsort(curves.argmax(axis=1), kind="stable")
        heights = curves - curves.min(axis=1, keepdims=True)
        heights /= np.maximum(heights.max(axis=1, keepdims=True), np.finfo(float).tiny)
        shares = fit.explained_by_column[shown]
        heights *= np.sqrt(shares / (shares.max() or 1))[:, None]
        extent = (0, 2 * np.pi, len(shown) - 0.5, -0.5)
        axes.imshow(heights[order], "Blues", aspect="auto", interpolation="nearest", extent=extent)
        named = shown[order] if len(shown) <= _MOST_NAMES else shown[:0]
        names = [short(column_name(fit, at)) for at in named]
        axes.set_yticks(range(len(names)), labels=names, **VERBATIM)
        axes.set_ylabel("" if names else f"{len(shown)} leading columns", fontsize=9)
        axes.set_title("Columns' peaks", fontsize=10)
    axes.set_xlim(0, 2 * np.pi)
    axes.set_xlabel("angle", fontsize=9)
    mark_turn(axes.xaxis)
    axes.tick_params(labelsize=8 if len(shown) < 12 else 7)

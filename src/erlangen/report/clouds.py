"""The report on a point cloud."""

from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._errors import InputError
from .._typing import Array
from ..files import PointCloud
from ..orbits.data.reduction import orthonormalize
from ..orbits.fit import Fit
from ..orbits.liedetect.liepca import lie_pca
from ..plotting.fit import PLAIN_COLOR, colors_of, plot_portrait, reach_of
from ..plotting.portrait import Portrait
from .page import picture, render

_LIE_PCA_DIM = 16  # The operator's spectrum costs the sixth power of this.
_MOST_EIGENVALUES = 60
_DECADES = 7  # A logarithmic axis shows this range; exact zeros would have none.
_DIGITS = 3  # Of a position in the 3-D view, which is about a thousand pixels wide.


def fit_page(fit: Fit, name: str = "the points", cloud: PointCloud | None = None) -> str:
    """Return an HTML report on a fit.

    It has a 3-D view that can be turned, the invariant parts, the spectra of the principal
    components and of Lie PCA, the residuals and the runners-up.

    Parameters
    ----------
    fit : Fit
    name : str
        What the page calls the data.
    cloud : PointCloud, optional
        What was read, for an account of the rows and columns used.

    Returns
    -------
    str
        A page that needs no other file. Save it as UTF-8.
    """
    portrait = Portrait.of(fit)
    headline, *details = fit.summary().splitlines()
    eigenvalues, components = _lie_spectrum(fit)
    return render(
        "fit.html",
        fit=fit,
        name=name,
        cloud=cloud,
        headline=headline,
        remarks=details[1:],
        portrait=portrait,
        view=_view(portrait),
        parts=picture(plot_portrait(portrait)),
        spectra=picture(_plot_spectra(fit, eigenvalues)),
        components=components,
        residuals=picture(_plot_residuals(fit, portrait)) if fit.preview_distances.size else None,
    )


def _view(portrait: Portrait) -> dict[str, Any]:
    """Return the data of the 3-D view, scaled to the unit ball."""
    scene = portrait.overview
    return {
        "points": (scene.points / reach_of(scene)).round(_DIGITS).tolist(),
        "orbits": (scene.orbits / reach_of(scene)).round(_DIGITS).tolist(),
        "joined": scene.joined,
        "colors": [to_hex(color) for color in colors_of(portrait)],
    }


def _lie_spectrum(fit: Fit) -> tuple[Array, int]:
    """Return the spectrum on skew matrices, and the number of components that it is for."""
    for count in range(min(fit.preview.shape[1], _LIE_PCA_DIM), 1, -1):
        try:
            return lie_pca(orthonormalize(fit.preview, count)).skew_eigenvalues, count
        except InputError:  # The preview has a lower rank than its span.
            continue
    return np.zeros(0), 0


def _plot_spectra(fit: Fit, eigenvalues: Array) -> Figure:
    figure = Figure(figsize=(9, 3.1), layout="constrained")
    panels = (
        (fit.spectrum, fit.preview.shape[1], "Principal components", "Standard deviation"),
        (eigenvalues, fit.symmetry.dim, "Lie PCA", "Eigenvalue"),
    )
    for axes, (values, marked, title, unit) in zip(figure.subplots(1, 2), panels, strict=True):
        shown = np.maximum(values, (values.max(initial=0) or 1) / 10**_DECADES)[:_MOST_EIGENVALUES]
        ranks = np.arange(1, len(shown) + 1)
        inside = (ranks <= marked) & (fit.group is not None)
        axes.scatter(ranks, shown, s=22, c=np.where(inside, "tab:orange", PLAIN_COLOR).tolist())
        cut = f" (first {len(shown)} of {len(values)})" if len(shown) < len(values) else ""
        axes.set(title=title, xlabel=f"Rank{cut}", ylabel=unit, yscale="log")
        # Two decades at least, or a flat spectrum would look like a slope.
        top = shown.max() if len(shown) else 1
        axes.set(xlim=(0.3, len(shown) + 0.7), ylim=(shown.min(initial=top / 100) / 2, 2 * top))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def _plot_residuals(fit: Fit, portrait: Portrait) -> Figure:
    figure = Figure(figsize=(9, 3.1), layout="constrained")
    histogram, along = figure.subplots(1, 2)
    distances, label = fit.preview_distances, "Distance to the orbit"
    histogram.hist(distances, bins=40, range=(0, distances.max() or 1), color=PLAIN_COLOR)
    histogram.axvline(fit.residual, color="0.1", label="RMS of the inliers")
    histogram.set(xlabel=label, ylabel="Points")
    histogram.locator_params(nbins=5)
    histogram.legend()
    along.scatter(np.asarray(portrait.shade), distances, s=7, color=PLAIN_COLOR, linewidths=0)
    along.axhline(fit.residual, color="0.1")
    along.set(xlabel=portrait.shade_name.capitalize(), ylabel=label, ylim=(0, None))
    return figure

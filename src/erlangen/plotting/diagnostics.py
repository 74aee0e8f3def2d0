"""Figures by which to judge a fit: its spectra and its residuals."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._errors import InputError
from .._typing import Array
from ..orbits.fit import Fit
from ..orbits.liedetect.operator import lie_pca, orthonormalize
from .portrait import Portrait
from .style import PLAIN_COLOR, mark_turn

_LIE_PCA_DIM = 16  # The operator's spectrum costs the sixth power of this.
_MOST_EIGENVALUES = 60
_DECADES = 7  # A logarithmic axis shows this range; exact zeros would have none.


def lie_spectrum(fit: Fit) -> tuple[Array, int]:
    """Return the spectrum on skew matrices, and the number of components that it is for."""
    for count in range(min(fit.preview.shape[1], _LIE_PCA_DIM), 1, -1):
        try:
            return lie_pca(orthonormalize(fit.preview, count)).skew_eigenvalues, count
        except InputError:  # The preview has a lower rank than its span.
            continue
    return np.zeros(0), 0


def plot_spectra(fit: Fit, eigenvalues: Array, *, narrow: bool = False) -> Figure:
    """Draw the spread of the principal components, and the spectrum of Lie PCA."""
    figure = _pair(narrow)
    panels = (
        (fit.spectrum, fit.preview.shape[1], "Principal components", "Standard deviation"),
        (eigenvalues, fit.symmetry.dim, "Lie PCA", "Eigenvalue"),
    )
    for axes, (values, marked, title, unit) in zip(figure.axes, panels, strict=True):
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
        axes.minorticks_off()  # They would take most of the time to draw.
    return figure


def plot_residuals(fit: Fit, portrait: Portrait, *, narrow: bool = False) -> Figure:
    """Draw the preview's distances to the orbit, as a histogram and along the orbit."""
    figure = _pair(narrow)
    histogram, along = figure.axes
    distances, label = fit.preview_distances, "Distance to the orbit"
    histogram.hist(distances, bins=40, range=(0, distances.max() or 1), color=PLAIN_COLOR)
    histogram.axvline(fit.residual, color="0.1", label="RMS of the inliers")
    histogram.set(xlabel=label, ylabel="Points")
    histogram.locator_params(nbins=5)
    histogram.legend()
    along.scatter(np.asarray(portrait.shade), distances, s=7, color=PLAIN_COLOR, linewidths=0)
    along.axhline(fit.residual, color="0.1")
    along.set(xlabel=portrait.shade_name.capitalize(), ylabel=label, ylim=(0, None))
    if portrait.cyclic:
        mark_turn(along.xaxis)
    return figure


def _pair(narrow: bool) -> Figure:
    """Return a figure of two panels, side by side or one above the other."""
    figure = Figure(figsize=(4.2, 5.2) if narrow else (9, 3.1), layout="constrained")
    figure.subplots(*((2, 1) if narrow else (1, 2)))
    return figure

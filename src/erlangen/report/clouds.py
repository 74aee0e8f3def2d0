"""The report on a point cloud."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from .._errors import InputError
from .._typing import Array
from ..files import PointCloud
from ..orbits.fit import Fit
from ..plotting.columns import column_name, leading_columns
from ..plotting.course import TimeCourse
from ..plotting.diagnostics import lie_spectrum, plot_residuals, plot_spectra
from ..plotting.fit import colors_of, palette_of, plot_portrait, reach_of
from ..plotting.portrait import Portrait, own_rows
from ..plotting.several import plot_portraits
from ..plotting.shapes import shape_of, share_rows
from .page import picture, render

_DIGITS = 3  # Of a position in the 3-D view, which is about a thousand pixels wide.
_MOST_COLUMNS = 12


def fit_page(fit: Fit | Sequence[Fit], name: str = "the points", cloud: Any = None) -> str:
    """Return an HTML report on a fit, or on the fits of `detect_all`.

    It names the shape and the strength of the evidence. Then come a 3-D view that can be turned,
    the columns that matter, the invariant parts, the residuals and the runners-up.

    Parameters
    ----------
    fit : Fit or sequence of Fit
    name : str
        What the page calls the data.
    cloud : PointCloud or array_like, optional
        The points that were fitted. They add the uncertainty of the coordinates, and a
        `PointCloud` an account of the rows and columns used.
        A fit of a recording is also drawn against time. Unless it was made with ``time=True``,
        that takes a `PointCloud` with its `times`.

    Returns
    -------
    str
        A page that needs no other file. Save it as UTF-8.

    Examples
    --------
    >>> import erlangen as er
    >>> points = er.datasets.broucke("A3")
    >>> "A ring" in er.report.fit_page(er.detect(points), "three bodies", points)
    True
    """
    # The points of a file stand in the fit's order, and their names may repeat.
    read, points = (cloud, cloud.points) if isinstance(cloud, PointCloud) else (None, cloud)
    if isinstance(fit, Fit):
        headline = fit.summary().splitlines()[0]
        part = _Part(fit, points, read)
        return render("fit.html", name=name, cloud=read, headline=headline, part=part, fit=fit)

    if not all(each.has_orbit for each in fit):
        raise InputError("Each fit must hold one orbit, as those of detect_all do.")
    parts = [_Part(each, points, read) for each in fit]
    portraits = [part.portrait for part in parts]
    counts = np.sum([each.inliers for each in fit], axis=0)
    return render(
        "orbits.html",
        name=name,
        cloud=read,
        headline=f"{len(fit) or 'No'} orbit{'s were' if len(fit) > 1 else ' was'} found.",
        parts=parts,
        shared=share_rows(fit),
        unplaced=int(np.sum(counts == 0)),
        figure=_pictures(lambda narrow: plot_portraits(fit, portraits, narrow=narrow)),
    )


def _pictures(draw: Callable[[bool], Figure]) -> tuple[str, str]:
    """Return a figure for a wide screen, and one whose labels a narrow screen can show."""
    return picture(draw(False)), picture(draw(True))


@dataclass(frozen=True, eq=False)
class _Part:
    """What a page says and shows of one fit. Each figure is drawn only if the page asks for it."""

    fit: Fit
    points: Any
    read: PointCloud | None

    @cached_property
    def portrait(self) -> Portrait:
        return Portrait.of(self.fit, self.points)

    @property
    def shape(self) -> str:
        shape = shape_of(self.fit)
        return shape[0].upper() + shape[1:]

    @property
    def strength(self) -> str:
        """The summary's word for the evidence, so that the two always agree."""
        word = re.search(r"^Evidence: ([a-z ]+)\.", self.fit.summary(), re.MULTILINE)
        return word[1] if word else ""

    @property
    def remarks(self) -> list[str]:
        """The lines of the summary that neither the headline nor a card states."""
        lines = self.fit.summary().splitlines()[1:]
        return [line for line in lines if not line.startswith(("Residual", "Evidence"))]

    @property
    def scatter(self) -> float:
        """The residual as a share of the shape's radius, with each column in units of its noise."""
        fit = self.fit
        if not fit.has_orbit:
            return fit.residual / float(np.linalg.norm(fit.spectrum))
        return float(np.sqrt((1 - fit.explained) / max(fit.explained, 1e-6)))

    @property
    def columns(self) -> list[tuple[str, float]]:
        fit = self.fit
        leading = leading_columns(fit, _MOST_COLUMNS)
        return [(column_name(fit, at), fit.explained_by_column[at]) for at in leading]

    @cached_property
    def course(self) -> TimeCourse | None:
        motion, read = self.fit.motion, self.read
        if motion is None or self.points is None:
            return None
        time: Any = read and read.times
        if motion.unit == "rows":
            time = True if read is None or read.rows is None else read.rows
        return None if time is None else TimeCourse.of(self.fit, self.points, time)

    @cached_property
    def uncertainty(self) -> Array | None:
        """The median and the ninth decile of the inliers' 90% uncertainty, in degrees."""
        fit = self.fit
        if self.course:
            radii = self.course.radii
        elif self.points is None or not fit.has_orbit or fit.motion:
            return None
        else:
            radii = fit.uncertainty(own_rows(fit, self.points))
        return np.degrees(np.quantile(radii, [0.5, 0.9]))

    @property
    def view(self) -> dict[str, Any]:
        """The data of the 3-D view, scaled to the unit ball."""
        scene = self.portrait.overview
        return {
            "points": (scene.points / reach_of(scene)).round(_DIGITS).tolist(),
            "orbits": (scene.orbits / reach_of(scene)).round(_DIGITS).tolist(),
            "joined": scene.joined,
            "colors": [to_hex(color) for color in colors_of(self.portrait)],
        }

    @property
    def key(self) -> tuple[str, float] | None:
        """The colours of the view from 0 upwards, and the degrees at which they end."""
        if (palette := palette_of(self.portrait)) is None:
            return None
        top = palette.get_clim()[1]
        return ", ".join(map(to_hex, palette.to_rgba(np.linspace(0, top, 13)))), np.degrees(top)

    @cached_property
    def lie(self) -> tuple[Array, int]:
        return lie_spectrum(self.fit)

    def planes(self) -> tuple[str, str]:
        return _pictures(lambda narrow: plot_portrait(self.fit, self.portrait, narrow=narrow))

    def spectra(self) -> tuple[str, str]:
        return _pictures(lambda narrow: plot_spectra(self.fit, self.lie[0], narrow=narrow))

    def residuals(self) -> tuple[str, str]:
        preview = Portrait.of(self.fit)  # The distances are those of the preview's rows.
        return _pictures(lambda narrow: plot_residuals(self.fit, preview, narrow=narrow))

    def against_time(self) -> tuple[str, str]:
        course = self.course
        assert course is not None
        return _pictures(lambda narrow: course.plot(width=4.2 if narrow else 9.0))

"""The first fit of a guess, on few rows."""

from dataclasses import replace

from ...groups.stabilizer import degenerations
from ..data.bulk import median
from ..inference.gauss_newton import Placement, refine
from ..inference.nearest import Locator
from ..models.orbit import Orbit
from ..verdict.finding import Finding
from ..verdict.residuals import THIN
from .views import View

_ROWS = 300
_ROUGH = 0.3  # in radii: a guess this far from the points must show promise early
_STUCK = 20  # times the variance of a fit: a rival that a step hardly helps stays worse
_HOPELESS = -0.2  # a gain after two steps that further steps do not turn positive


def first_fit(orbit: Orbit, view: View) -> Placement:
    """Fit an orbit to the first rows of a view, with the least dimension that fits as well."""
    enough = max(_ROWS, 20 * orbit.representation.dim)
    few = len(view.points) < 2.6 * enough and len(view.core) == len(view.points)
    points = view.points if few else view.points[view.core[:enough]]
    placement = Placement.near(orbit, points, Locator(orbit).starts(points))
    if not few and orbit.group.abelian and placement.variance < (THIN * orbit.radius) ** 2:
        return placement  # it has passed already, and is fitted to all the rows next
    if median(placement.squared_distances) > (_ROUGH * orbit.radius) ** 2:
        placement = refine(placement, max_steps=2)
        if Finding(placement).margin.value < _HOPELESS:
            return placement
    placement = refine(placement, max_steps=10)
    fitted = placement.orbit
    for base in degenerations(fitted.representation, fitted.base):
        start = Placement.near(replace(fitted, base=base), points, placement.elements)
        thinner = refine(start, max_steps=1)
        if thinner.variance > max(_STUCK * placement.variance, start.variance / 4):
            continue
        thinner = thinner if thinner.converged else refine(thinner)
        # A thin tube around the thinner orbit soaks up about a third of the noise.
        if thinner.variance <= 2 * placement.variance + 1e-20:
            return thinner
    return placement

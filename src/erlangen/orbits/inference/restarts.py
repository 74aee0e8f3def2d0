"""The ways out of a poor local optimum that refinement alone cannot leave."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...groups.stabilizer import degenerations, moduli
from ..data.neighbors import median
from ..models.orbit import Orbit
from ..propose.views import View
from ..verdict.judge import Finding
from .gauss_newton import Placement, refine

_ROWS = 300
_ROUGH = 0.3  # in radii: a guess this far from the points must show promise early
_HOPELESS = -0.2  # a gain after two steps that further steps do not turn positive
_REBASINGS = 3
_DISTORTION = 0.4  # in radii: as far as a point of a distorted ring may lie from the fit


def first_fit(orbit: Orbit, view: View) -> Placement:
    """Fit an orbit to the first rows of a view, with the least dimension that fits as well."""
    enough = max(_ROWS, 20 * orbit.representation.dim)
    few = len(view.points) < 2.6 * enough and len(view.core) == len(view.points)
    points = view.points if few else view.points[view.core[:enough]]
    placement = Placement.nearest(orbit, points)
    if median(placement.squares) > (_ROUGH * orbit.radius) ** 2:
        placement = refine(placement, max_steps=2)
        if Finding(placement).gain < _HOPELESS:
            return placement
    placement = _rebased(refine(placement, max_steps=10))
    fitted = placement.orbit
    for base in degenerations(fitted.representation, fitted.base):
        thinner = refine(Placement.near(replace(fitted, base=base), points, placement.elements))
        # A thin tube around the thinner orbit soaks up about a third of the noise.
        if thinner.variance <= 2 * placement.variance + 1e-20:
            return thinner
    return placement


def _rebased(placement: Placement) -> Placement:
    """Where the action is about right but the orbit is not, try the orbits of some points."""
    orbit, points = placement.orbit, placement.points
    for _ in range(_REBASINGS if len(moduli(orbit.representation, orbit.base)) else 0):
        finding = Finding(placement)
        if finding.radial or not finding.promising:
            break
        orbit = placement.orbit
        bases = np.linalg.lstsq(orbit.matrix, (points[:4] - orbit.center).T)[0].T
        options = [Placement.nearest(replace(orbit, base=base), points) for base in bases]
        trial = refine(min(options, key=lambda option: option.variance), max_steps=12)
        if trial.variance > 0.8 * placement.variance:
            break
        placement = trial
    return placement


def variants(finding: Finding) -> Iterator[Finding]:
    """Yield a finding, and the refits that its own defects call for."""
    placement = finding.placement
    if finding.gain <= 0 or finding.rule != "free":
        yield finding
        return
    if not finding.closed and finding.undistorted:
        # Far from the points a free map is barely determined: keep it orthogonal if it may be.
        rigid = refine(placement, orthogonal=True)
        if rigid.variance < 1.1 * placement.variance:
            finding = replace(finding, placement=rigid)
    yield finding
    if not finding.undistorted and placement.inliers.mean() < 0.99:
        # The robust fit took the worst of a distortion for outliers.
        lenient = Placement.nearest(placement.orbit, placement.points, slack=_DISTORTION)
        yield replace(finding, placement=refine(lenient))

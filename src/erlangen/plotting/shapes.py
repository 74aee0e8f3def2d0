"""What fits describe, in everyday terms. Matplotlib is not needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ..orbits.result import Result


def shape_of(fit: Result) -> str:
    """Return a phrase such as "a ring" or "a sphere", for a fit that has a group."""
    orbit = fit.model.orbit
    group, dims = orbit.group, orbit.representation.dims
    if not fit.has_orbit:
        return "a family of circles" if group.dim == 1 else f"a family of orbits of {group}"
    if group.dim == 1:
        if fit.order:
            return f"a ring of {fit.order} evenly spaced points"
        return "a cycle in time" if fit.motion and fit.motion.cyclic else "a ring"
    if group.abelian:
        return "a torus" if orbit.dim == 2 else f"a {orbit.dim}-dimensional torus"
    # An orbit that fills the unit sphere of one part is a sphere, whatever the other parts add.
    if orbit.dim + 1 in dims:
        return "a sphere" if orbit.dim == 2 else f"a {orbit.dim}-dimensional sphere"
    if group.factors == ("A1",) and orbit.dim == 3:
        return "the rotations of one object"
    return f"a closed shape of {orbit.dim} dimensions"


def share_rows(fits: Sequence[Result]) -> bool:
    """Whether some orbits lie in different columns or directions of the same rows."""
    return bool(np.sum([fit.inliers for fit in fits], axis=0).max() > 1)

"""The runners-up to a fit: other representations and groups, each fitted and scored."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from .._typing import Array
from ..groups import SO2, SU2, Group, Representation, Rotations, Torus, as_group, spin
from ..groups.linalg import complement, polar
from .data.reduction import Components
from .inference.gauss_newton import Placement, refine
from .models.orbit import Orbit
from .propose.algebras import Algebra
from .propose.liepca import LiePCA
from .propose.subgroups import orbit_in, smallest_form
from .propose.views import View
from .verdict.finding import Finding

_MAX_DIM = 16  # leading components in which rivals are sought
_PER_GROUP = 4


@dataclass(frozen=True)
class Candidate:
    """A representation that was tried.

    Attributes
    ----------
    representation : Representation
    score, score_error : float
        As in `Fit`: held-out nats a row gained over a cloud with no structure.
    """

    representation: Representation
    score: float
    score_error: float

    @property
    def group(self) -> Group:
        return self.representation.group

    def __repr__(self) -> str:
        return f"<Candidate {self.representation} of {self.group}, score {self.score:.3g}>"


def runners_up(
    preview: Array, winner: Representation | None, requested: tuple[str, ...]
) -> tuple[Candidate, ...]:
    """Fit the next likeliest representations to the preview of a fit, and rank them."""
    if len(np.unique(preview, axis=0)) < 20 or preview.shape[1] < 2:
        return ()
    cloud = Components.of(preview)
    view = View(cloud.points[:, : min(_MAX_DIM, len(cloud.core) // 5)], cloud.core)
    found: list[Candidate] = []
    seen = [winner] if winner else []
    for orbit in _orbits(view, _groups(requested)) if len(view.spreads) > 1 else ():
        representation = orbit.representation
        if not any(map(representation.is_orbit_equivalent, seen)):
            seen.append(representation)
            placement = refine(Placement.nearest(orbit, view.points[view.core[:400]]), max_steps=4)
            found.append(Candidate(representation, *Finding(placement).score))
    return tuple(sorted((c for c in found if np.isfinite(c.score)), key=lambda c: -c.score))


def _groups(requested: tuple[str, ...]) -> list[Group]:
    groups = [as_group(name) for name in requested] or [SO2, Torus(2), Torus(3), SU2]
    return [group for group in groups if group.abelian or group.factors == ("A1",)]


def _orbits(view: View, groups: list[Group]) -> Iterator[Orbit]:
    k = len(view.spreads)
    for group in groups:
        operator = LiePCA.of(view.white, min(group.dim, k - 1))
        algebra = Algebra(
            operator.skew_eigenvectors, view.white, np.zeros(k), np.diag(view.spreads)
        )
        orbits = (
            orbit_in(algebra, smallest_form(representation), frame)
            for representation, frame in _frames(operator, group)
        )
        yield from islice(filter(None, orbits), _PER_GROUP)


def _frames(operator: LiePCA, group: Group) -> Iterator[tuple[Representation, Array]]:
    """Yield many readings of the bottom eigenvectors, likeliest first, whether they fit or not."""
    bottom = operator.skew_eigenvectors[: group.dim]
    if len(bottom) == group.dim:
        yield from group.read_off(bottom)
        if isinstance(group, Rotations):
            for other in sorted(group.representations(operator.n), key=lambda r: r.fixed):
                yield other, _aligned(bottom, other)


def _aligned(bottom: Array, representation: Representation) -> Array:
    """Return a frame that brings a representation of su(2) near three matrices."""
    sign = np.sign(np.vdot(bottom[0] @ bottom[1], bottom[2])) or 1.0
    triple = sign * np.linalg.norm(representation.generators[0]) * bottom
    axes = polar(spin.align(triple, representation.sizes))
    return np.hstack([axes, complement(axes)])

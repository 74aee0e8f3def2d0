"""The runners-up to a fit: other representations and groups, each fitted and scored."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..groups import SO2, SU2, Group, Representation, Torus, as_group
from .algebras import Algebra
from .closest import rival_frames
from .fit import Fit
from .judge import Finding
from .liepca import lie_pca
from .model import Orbit
from .reduce import Components
from .refine import Placement, refine
from .subgroups import orbit_in, smallest_form
from .view import View

_MAX_DIM = 16  # leading components in which rivals are sought
_PER_GROUP = 4


@dataclass(frozen=True)
class Candidate:
    """A representation that was tried.

    Attributes
    ----------
    representation : Representation
    score : float
        As `Fit.score`: nats a point gained over a cloud with no structure. Higher is better.
    """

    representation: Representation
    score: float

    @property
    def group(self) -> Group:
        return self.representation.group

    def __repr__(self) -> str:
        return f"<Candidate {self.representation} of {self.group}, score {self.score:.3g}>"


def rivals(fit: Fit) -> tuple[Candidate, ...]:
    """Fit the next likeliest representations to the preview of a fit, and rank them."""
    if len(np.unique(fit.preview, axis=0)) < 20 or fit.preview.shape[1] < 2:
        return ()
    cloud = Components.of(fit.preview)
    view = View(cloud.points[:, : min(_MAX_DIM, len(cloud.core) // 5)], cloud.core)
    found: list[Candidate] = []
    seen = [fit.representation] if fit.representation else []
    for orbit in _orbits(view, _groups(fit)) if len(view.spreads) > 1 else ():
        representation = orbit.representation
        if not any(map(representation.is_orbit_equivalent, seen)):
            seen.append(representation)
            placement = refine(Placement.nearest(orbit, view.points[view.core[:400]]), max_steps=4)
            found.append(Candidate(representation, Finding(placement).gain))
    return tuple(sorted((c for c in found if np.isfinite(c.score)), key=lambda c: -c.score))


def _groups(fit: Fit) -> list[Group]:
    groups = [as_group(name) for name in fit.requested] or [SO2, Torus(2), Torus(3), SU2]
    return [group for group in groups if group.abelian or group.factors == ("A1",)]


def _orbits(view: View, groups: list[Group]) -> Iterator[Orbit]:
    k = len(view.spreads)
    for group in groups:
        operator = lie_pca(view.white, min(group.dim, k - 1))
        algebra = Algebra(
            operator.skew_eigenvectors, view.white, np.zeros(k), np.diag(view.spreads)
        )
        orbits = (
            orbit_in(algebra, smallest_form(representation), frame)
            for representation, frame in rival_frames(operator, group)
        )
        yield from islice(filter(None, orbits), _PER_GROUP)

"""Actions that keep a cloud without being transitive on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..._neighbors import nearest, spacing, squared_distances
from ..._typing import Array
from ...groups import Group, Representation, Torus
from ..data.bulk import median, outlier_cut
from ..data.reduction import Components
from ..inference.kernels import kernel_log_sums, likeliest_width
from ..models.orbit import with_constant
from ..verdict.rivals import gaussian_log_density
from ..verdict.structure import Estimate
from .algebras import Algebra
from .normals import LocalShape
from .subgroups import as_familiar, ideals_of
from .views import View

_MOVED = 600  # points moved in each test
# Means of log(distance to the cloud / spacing within it). For moved points this is the
# divergence from the moved cloud, per dimension: 0 if the sampling is invariant too.
_MAX_DRIFT = 0.3
_MIN_HOLLOW = 0.5


@dataclass(frozen=True, eq=False)
class Action:
    """An affine action on the points of a view: ``x = center + frame @ y``, ``y -> rho(g) y``.

    `spacings` are the distances from the points that it moves to their nearest neighbours.
    """

    representation: Representation
    frame: Array
    center: Array
    points: Array
    spacings: Array

    @cached_property
    def standard(self) -> Array:
        return np.linalg.solve(self.frame, (self.points - self.center).T).T

    @cached_property
    def _elements(self) -> Array:
        return self.representation.group.sample(min(_MOVED, len(self.points)), rng=0)

    @cached_property
    def _moved(self) -> Array:
        return self.representation.act(self._elements, self.standard[:_MOVED])

    def _gaps(self, standard: Array) -> Array:
        """The distance to the cloud, leaving out the point that each came from."""
        near, gaps = nearest(self.center + standard @ self.frame.T, self.points, 2)
        return np.where(near[:, 0] == np.arange(len(near)), gaps[:, 1], gaps[:, 0])

    @cached_property
    def gaps(self) -> Array:
        """The distance to the cloud from points moved by random elements."""
        return self._gaps(self._moved)

    @cached_property
    def drift(self) -> float:
        """How much farther from the cloud a moved point lies than its own points do."""
        return _log_ratio(self.gaps, self.spacings)

    @cached_property
    def hollowness(self) -> float:
        """How much farther points lie once pulled towards the axis; at most 0 in a filled blob."""
        turned = self.representation.dim - self.representation.fixed
        pulled = self._moved.copy()
        pulled[:, :turned] *= np.linspace(0.2, 0.9, len(pulled))[:, None]
        return _log_ratio(self._gaps(pulled), self.gaps)

    def scaled(self, factors: Array) -> "Action":
        """Return the same action after scaling each coordinate."""
        frame, points = factors[:, None] * self.frame, factors * self.points
        spacings = spacing(points, 1, _MOVED)
        return Action(self.representation, frame, factors * self.center, points, spacings)

    def beside(self, fixed: Array) -> "Action":
        """Return the same action on points with further coordinates, which it does not move."""
        (k, extra), old = (len(self.center), fixed.shape[1]), self.representation
        frame = np.eye(k + extra)
        frame[:k, :k], points = self.frame, np.hstack([self.points, fixed])
        representation = replace(old, fixed=old.fixed + extra)
        center = np.append(self.center, np.zeros(extra))
        return Action(representation, frame, center, points, spacing(points, 1, _MOVED))

    @cached_property
    def score(self) -> Estimate:
        """The nats that each point gains over a Gaussian, from kernels on the others' orbits."""
        count, k = self.points.shape
        size = min(_MOVED, count // 3)
        held, others = self.points[:size], self.standard[size:]
        group = self.representation.group
        atoms = self.representation.act(group.sample(4000, rng=2), np.resize(others, (4000, k)))
        squares = squared_distances(held, self.center + atoms @ self.frame.T)
        squares = np.partition(squares, 32, axis=1)[:, :32]
        best = kernel_log_sums(squares, likeliest_width(squares, k), k, 1 / len(atoms))
        return Estimate.of(best - gaussian_log_density(self.points)[: len(held)])

    def settled(self, normals: Array) -> "Action":
        """Improve the frame and centre for as long as moved points come nearer to the cloud."""
        action = self
        for _ in range(10):
            trial = action._polished(normals)
            if trial.drift > action.drift - 0.005:
                break
            action = trial
        return action

    def _polished(self, normals: Array) -> "Action":
        """Take a Gauss-Newton step on the frame and centre, towards the nearest tangent planes."""
        k = len(self.center)
        moved = self.center + self._moved @ self.frame.T
        near = nearest(moved, self.points, 1)[0][:, 0]
        errors = (normals[near] @ (self.points[near] - moved)[..., None])[..., 0]
        # A change y -> y + E (y, 1) of coordinates moves rho y by E (rho y, 1) - rho E (y, 1).
        across = normals[near] @ self.frame
        turned = across @ self.representation.as_matrix(self._elements)
        after, before = with_constant(self._moved), with_constant(self.standard[:_MOVED])
        design = (
            across[..., None] * after[:, None, None] - turned[..., None] * before[:, None, None]
        )
        squares = np.vecdot(errors, errors)
        kept = squares <= outlier_cut(squares)
        design = design[kept].reshape(-1, k * (k + 1))
        gram = design.T @ design
        gram += 1e-3 * np.trace(gram) / len(gram) * np.eye(len(gram))
        change = self.frame @ np.linalg.solve(gram, design.T @ errors[kept].ravel()).reshape(k, -1)
        return replace(self, frame=self.frame + change[:, :-1], center=self.center + change[:, -1])


def _log_ratio(first: Array, second: Array) -> float:
    floor = 0.01 * median(second) + 1e-300
    return float(np.log((first + floor) / (second + floor)).mean())


def _representations(
    algebra: Algebra, group: Group | None
) -> Iterator[tuple[Representation, Array]]:
    if group is None and len(algebra.basis) == 1:
        group = Torus(1)
    if group is not None:
        yield from islice(group.read_off(algebra.basis), 6)
    elif ideals := ideals_of(algebra):
        yield as_familiar(tuple(ideals))


def find_action(view: View, cloud: Components, group: Group | None) -> Action | None:
    """Return the largest action that keeps a hollow cloud, or None."""
    points = view.points[view.core]
    shape = LocalShape(points, len(points), 16)
    normals = shape.normals(shape.dimensions()[0])
    spacings = spacing(points, 1, _MOVED)
    # What the view leaves out stays fixed, and the action must keep the cloud all the same.
    design, wide = with_constant(points), cloud.points[view.core, : points.shape[1] + 8]
    rest = wide - design @ np.linalg.lstsq(design, wide)[0]
    found: list[Action] = []
    for algebra in view.algebras:
        actions = [
            Action(representation, algebra.matrix @ frame, algebra.center, points, spacings)
            for representation, frame in _representations(algebra, group)
            if not found or representation.group.dim > found[-1].representation.group.dim
        ]
        hollow = (action for action in actions if action.hollowness > 0)
        for action in sorted(hollow, key=lambda action: action.drift)[:2]:
            action = action.settled(normals) if action.drift < 4 * _MAX_DRIFT else action
            # In whitened coordinates too: the input's metric overlooks a turn of thin directions.
            drift = max(action.drift, action.scaled(1 / view.spreads).drift)
            if (
                drift < _MAX_DRIFT
                and action.hollowness > _MIN_HOLLOW
                and action.beside(rest).drift < _MAX_DRIFT
            ):
                found.append(action)
    return min(found, key=lambda a: (-a.representation.group.dim, a.drift), default=None)

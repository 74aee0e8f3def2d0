"""Fit an orbit and every point's coordinates jointly, by robust Gauss-Newton."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._typing import Array
from ...groups.linalg import polar
from ...groups.stabilizer import moduli
from ..data.bulk import outlier_cut
from ..models.orbit import Orbit, inverse_gram, with_constant
from .descent import descend, is_last
from .metric import Metric, dot
from .nearest import DIGITS, EXACT, Locator


@dataclass(frozen=True, eq=False)
class Placement:
    """Points placed on an orbit, with their group coordinates and squared distances.

    A point within `slack` radii of the orbit is an inlier, however close the others lie.
    `converged` says whether the last refinement ended of its own accord.
    """

    orbit: Orbit
    points: Array
    elements: Array
    squared_distances: Array
    slack: float = EXACT
    converged: bool = True

    @classmethod
    def nearest(cls, orbit: Orbit, points: Array, slack: float = EXACT) -> "Placement":
        """Place each point at its nearest point of the orbit."""
        return cls(orbit, points, *Locator(orbit)(points, rough=True), slack)

    @classmethod
    def near(
        cls, orbit: Orbit, points: Array, elements: Array, slack: float = EXACT
    ) -> "Placement":
        """Place each point at the local minimum of distance below a given element."""
        elements, squares, _ = descend(orbit, points, elements, rough=True, max_steps=4)
        return cls(orbit, points, elements, squares, slack)

    @cached_property
    def cut(self) -> float:
        """The squared distance beyond which a point is an outlier."""
        return max(outlier_cut(self.squared_distances), (self.slack * self.orbit.radius) ** 2)

    @cached_property
    def inliers(self) -> Array:
        return self.squared_distances <= self.cut

    @cached_property
    def mean_square(self) -> float:
        """The mean squared distance of the inliers."""
        squares = self.squared_distances[self.inliers]
        return float(squares.sum() / len(squares))

    @cached_property
    def variance(self) -> float:
        """The variance of the inliers along one normal direction."""
        normals = max(self.points.shape[1] - self.orbit.dim, 1)
        return self.mean_square / normals

    @property
    def has_idle_plane(self) -> bool:
        """Whether the orbit, in some plane of its span, extends less than noise or rounding."""
        floor = max(self.variance, (DIGITS * self.orbit.radius) ** 2)
        return bool(self.orbit.semiaxes[-2] ** 2 < floor)

    def loss(self, cut: float) -> float:
        """Return the sum of the squared distances, with none counted beyond `cut`."""
        return float(np.minimum(self.squared_distances, cut).sum())

    def lift(self, points: Array) -> "Placement":
        """Carry the orbit over to other features of the same points."""
        orbit, kept = self.orbit, self.inliers
        lifted = Orbit.regress(orbit.representation, orbit.base, self.elements[kept], points[kept])
        return Placement.near(lifted, points, self.elements)


class Linearization:
    """The least-squares problem for a change of the orbit, with the points' own steps eliminated.

    A change is one vector: that of ``[matrix, center]``, then that of the base along its moduli.
    Each point slides along the orbit for free, so only normal residuals count. The normal
    matrix is never formed: conjugate gradients need two matrix products a step.

    Parameters
    ----------
    orbit : Orbit
    points, elements : ndarray
    variance : float
        Of the noise along one direction. Noise lies more often outside a bend than inside,
        by ``variance / 2`` times the mean curvature vector; that bias is taken off.
    """

    def __init__(self, orbit: Orbit, points: Array, elements: Array, variance: float) -> None:
        self.orbit = orbit
        self.moduli = moduli(orbit.representation, orbit.base, orbit.dim)
        self._elements = elements
        standard = orbit.standard(elements)
        self.design = with_constant(standard)
        tangents = orbit.velocities @ standard.T
        self.metric = Metric(tangents, variance)
        self.frames = self.metric.forward(tangents)
        self.residuals = self._offsets = (points - orbit.center).T - orbit.matrix @ standard.T
        if variance:
            pulled = self.metric.solve(orbit.representation.generators @ standard.T)
            curvature = self.normal((orbit.velocities @ pulled).sum(axis=0))
            self.residuals = self._offsets + variance / 2 * curvature

    @property
    def squared_distances(self) -> Array:
        return dot(self._offsets, self._offsets)

    @cached_property
    def shape_changes(self) -> Array:
        """How the orbit's points move with each modulus, shape (moduli, k * N)."""
        if not len(self.moduli):
            return np.zeros((0, self.residuals.size))
        moved = self.orbit.representation.act(self._elements, self.moduli[:, None])
        return (self.orbit.matrix @ moved.mT).reshape(len(moved), -1)

    def normal(self, vectors: Array) -> Array:
        """Remove from each column its part along the orbit."""
        along = np.einsum("akn,kn->an", self.frames, vectors)
        return vectors - np.einsum("akn,an->kn", self.frames, along)

    def split(self, change: Array) -> tuple[Array, Array]:
        """Return the change of ``[matrix, center]`` and that of the moduli."""
        size = len(change) - len(self.moduli)
        return change[:size].reshape(len(self.residuals), -1), change[size:]

    def _displacements(self, change: Array) -> Array:
        affine, shape = self.split(change)
        moves = affine @ self.design.T
        return moves + (shape @ self.shape_changes).reshape(moves.shape) if len(shape) else moves

    def pull_back(self, vectors: Array) -> Array:
        """Return the product of the transposed Jacobian with one column for each point."""
        vectors = self.normal(vectors)
        affine = (vectors @ self.design).ravel()
        if not len(self.moduli):
            return affine
        return np.concatenate([affine, self.shape_changes @ vectors.ravel()])

    @cached_property
    def gradient(self) -> Array:
        """The direction in which the sum of squares falls fastest."""
        return self.pull_back(self.residuals)

    def solve(self, gradient: Array, tolerance: float, *, orthogonal: bool = False) -> Array:
        """Return the Newton step for a gradient, by preconditioned conjugate gradients."""
        inverse = inverse_gram(self.design)
        weights = 2 / (np.vecdot(self.shape_changes, self.shape_changes) + 1e-300)

        def precondition(vector: Array) -> Array:
            affine, shape = self.split(vector)
            if orthogonal:
                affine = _keep_orthogonal(
                    self.orbit, _keep_orthogonal(self.orbit, affine) @ inverse
                )
            else:
                affine = affine @ inverse
            return np.concatenate([affine.ravel(), shape * weights])

        change, remainder = np.zeros(len(gradient)), gradient
        direction = precondition(remainder)
        size = first = remainder @ direction
        for _ in range(60):
            if size <= tolerance**2 * first:
                break
            image = self.pull_back(self._displacements(direction))
            curvature = direction @ image
            if curvature <= 1e-9 * size:  # the points do not determine this direction
                break
            change = change + size / curvature * direction
            remainder = remainder - size / curvature * image
            eased = precondition(remainder)
            size, previous = remainder @ eased, size
            direction = eased + size / previous * direction
        return change

    def changed(self, change: Array) -> Orbit:
        """Return the orbit after a change."""
        affine, shape = self.split(change)
        orbit = self.orbit
        orbit = orbit.mapped(orbit.matrix + affine[:, :-1], orbit.center + affine[:, -1])
        return replace(orbit, base=orbit.base + shape @ self.moduli) if len(shape) else orbit

    def slid(self, change: Array) -> tuple[Array, Array]:
        """Return the elements and the squared distances that go with a change.

        A distance is NaN where the point slides too far for its old tangents to tell.
        """
        left = self._offsets - self._displacements(change)
        along = np.einsum("akn,kn->an", self.frames, left)
        squares, decrease = dot(left, left), dot(along, along)
        short = is_last(squares, decrease, self.orbit.radius, rough=True)
        elements = self.orbit.group.step(self._elements, self.metric.backward(along).T)
        return elements, np.where(short, np.maximum(squares - decrease, 0), np.nan)


def refine(placement: Placement, *, orthogonal: bool = False, max_steps: int = 20) -> Placement:
    """Fit the orbit to the inliers, until a further step would be lost in the sampling error.

    With `orthogonal`, the group is held to act by isometries of the input space.
    """
    points = placement.points
    if orthogonal:
        orbit = _orthogonal(placement.orbit)
        placement = Placement.near(orbit, points, placement.elements, placement.slack)
    for _ in range(max_steps):
        orbit, kept = placement.orbit, placement.inliers
        noise = np.sqrt(placement.mean_square) / orbit.radius
        variance = 0.0 if orthogonal else placement.variance
        rows = slice(None) if kept.all() else np.flatnonzero(kept)
        system = Linearization(orbit, points[rows], placement.elements[rows], variance)
        change = system.solve(system.gradient, min(max(noise, 1e-4), 0.03), orthogonal=orthogonal)
        # Taking off the curvature bias costs a share of the loss of order noise^2.
        tolerated = placement.loss(placement.cut) * (1 + noise**2) + 1e-20 * len(points)
        for length in (1.0, 0.3, 0.1):
            elements, squares = placement.elements.copy(), np.full(len(points), np.nan)
            elements[rows], squares[rows] = system.slid(length * change)
            orbit = system.changed(length * change)
            orbit = _orthogonal(orbit) if orthogonal else orbit
            if len(unsure := np.flatnonzero(np.isnan(squares))):
                placed = Placement.near(orbit, points[unsure], elements[unsure])
                elements[unsure], squares[unsure] = placed.elements, placed.squared_distances
            trial = Placement(orbit, points, elements, squares, placement.slack)
            if trial.loss(placement.cut) <= tolerated:
                break
        else:
            break
        # Each step shrinks the error by about the noise relative to the orbit's bends, and by
        # less if it is so long as to change the variance much.
        drop = 1 - min(trial.variance / (placement.variance + 1e-300), 1.0)
        rate = min(0.01 + 1.5 * noise + 10 * noise**2 + drop**2, 1.0)
        settled = rate**2 * (change @ system.gradient) < 0.05 * len(change) * placement.variance
        settled &= trial.variance > 0.5 * placement.variance
        settled &= np.count_nonzero(trial.inliers) <= 1.01 * np.count_nonzero(kept)
        placement = trial
        if settled or noise < 1e-9:
            break
    else:
        return replace(placement, converged=False)
    return placement


def converge(placement: Placement) -> Placement:
    """Refine, and go on while a fresh search moves points to better parts of the orbit."""
    for _ in range(4):
        start, placement = placement, refine(placement)
        if placement.inliers.all() and placement.variance > 0.5 * start.variance:
            break
        fresh = Placement.nearest(placement.orbit, placement.points)
        new, old = fresh.squared_distances, placement.squared_distances
        better = new < 0.8 * old - (EXACT * fresh.orbit.radius) ** 2
        elements = np.where(better[:, None], fresh.elements, placement.elements)
        placement = replace(fresh, elements=elements, squared_distances=np.where(better, new, old))
        if np.mean(better & placement.inliers) < 0.01:
            break
    return placement


def _orthogonal(orbit: Orbit) -> Orbit:
    """Return the nearest orbit whose columns are orthogonal, and equal within each part."""
    axes = polar(orbit.matrix @ orbit.isometric.matrix)
    return replace(orbit, matrix=axes * orbit.representation.part_means(dot(axes, orbit.matrix)))


def _keep_orthogonal(orbit: Orbit, affine: Array) -> Array:
    """Project a change of ``[matrix, center]`` on those that keep the action orthogonal."""
    matrix = orbit.matrix
    strain = matrix.T @ affine[:, :-1]
    strain = strain + strain.T - 2 * np.diag(orbit.representation.part_means(np.diag(strain)))
    squares = dot(matrix, matrix)
    return affine - matrix @ np.column_stack([strain / (squares[:, None] + squares), 0 * squares])

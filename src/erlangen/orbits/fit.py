"""The result of `detect`."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .._errors import InputError
from .._typing import Array, Seed
from ..groups import Group, Representation, Symmetry
from .data.chunks import as_rows, column_order, is_lazy, map_rows, pieces
from .data.span import Span
from .inference.nearest import Locator
from .models.orbit import Orbit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .rivals import Candidate

Verdict = Literal["orbit", "invariant", "none"]

_MAX_GENERATOR_ENTRIES = 2**29  # 4 GB
_RULES = {
    "orthogonal": "The harmonics do not end; the coordinates make the action orthogonal.",
    "even": "The harmonics do not end; the coordinates spread the points evenly.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A group, its action on the input space and, if there is one, the orbit of a cloud.

    The model is ``x = center + rho(g) v + noise``. Arrays are in the input's coordinates and
    units, with n the flattened size of a row. Methods take one point or element, or many.

    Attributes
    ----------
    verdict : {"orbit", "invariant", "none"}
        The points lie near one orbit of the cloud's own dimension; or the action keeps the
        cloud but is not transitive on it; or neither.
    representation : Representation or None
        Its `weights` and `dims` name the action.
    symmetry : Symmetry
        The cloud's whole symmetry algebra, which can be larger than the group's.
    residual : float
        The root-mean-square distance of the inliers to the orbit. For ``"invariant"``, the
        distance from the points' own orbits to the cloud; for ``"none"``, to the centre.
    explained : float
        The share of the inliers' variance that the model explains.
    coverage : float
        The share of the orbit's length or volume that the points visit.
    inliers : ndarray of bool, shape (N,)
    score : float
        The held-out log-likelihood gained over a cloud with no structure, in nats a point.
    rule : {"free", "orthogonal", "even"}
        What fixes the coordinates: the finite set of weights alone or, where the harmonics do
        not end, an orthogonal action or even occupancy.
    reason : str
        For ``"none"``, why.
    requested : tuple of str
        The groups that the caller named; empty if none.
    spectrum : ndarray
        The standard deviations of the cloud's leading principal components.
    span : Span
        The subspace that the group moves; for ``"none"``, that of the leading components.
    frame, base : ndarray
        In the span's coordinates, the action is ``frame @ rho(g) @ inv(frame)`` and the orbit
        is that of ``frame @ base``.
    preview, preview_distances : ndarray
        Up to 1,000 of the points in the span's coordinates, and their distances to the orbit
        in the input's units. `plot` and `candidates` use them.
    columns : tuple of str
        The names of the input's columns, if it had any. A data frame with the same names in
        another order is put in this one.
    """

    verdict: Verdict
    representation: Representation | None
    symmetry: Symmetry
    residual: float
    explained: float
    coverage: float
    inliers: Array
    score: float
    rule: str
    reason: str
    requested: tuple[str, ...]
    spectrum: Array
    span: Span
    frame: Array
    base: Array
    preview: Array
    preview_distances: Array = field(default_factory=lambda: np.zeros(0))
    columns: tuple[str, ...] = ()

    @property
    def group(self) -> Group | None:
        """The group that acts, or None."""
        return None if self.representation is None else self.representation.group

    @property
    def center(self) -> Array:
        """The point that the group fixes, shape (n,)."""
        return self.span.center

    @property
    def n_points(self) -> int:
        return len(self.inliers)

    @property
    def n_features(self) -> int:
        return len(self.center)

    @property
    def generators(self) -> Array:
        """Shape (d, n, n): the velocity at ``x`` is ``generators[i] @ (x - center)``."""
        standard = self._action("generators").generators
        if len(standard) * self.n_features**2 > _MAX_GENERATOR_ENTRIES:
            raise InputError(
                f"Dense generators for {self.n_features:,} features would not fit in memory. "
                "Use act(), which works on the factored form."
            )
        axes = self.span.axes
        return axes @ (self.frame @ standard @ np.linalg.inv(self.frame)) @ axes.T

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """The runners-up, best first, each with its group, representation and score."""
        from .rivals import rivals

        return rivals(self)

    def transform(self, X: Any) -> Array:
        """Return the group coordinates of points, row by row.

        These are angles in [0, 2 pi) for tori, unit quaternions with the scalar last for SO(3)
        and SU(2), and exponential coordinates otherwise. Where several elements give the same
        point, one of them is returned, and always the same one. For ``"invariant"`` they give
        the position along each point's own orbit.
        """
        width = len(self._action("transform").group.identity)
        return self._map(Fit._locate, X, (width,))

    def inverse_transform(self, g: Any) -> Array:
        """Return the points of the orbit with given group coordinates."""
        orbit = self._single_orbit("inverse_transform")
        elements = orbit.group.as_elements(g)
        rows = elements.reshape(-1, elements.shape[-1])
        points = map_rows(lambda some: self.span.embed(orbit.points(some)), rows, self.center.shape)
        return points.reshape(*elements.shape[:-1], self.n_features)

    def project(self, X: Any) -> Array:
        """Return the nearest points of the orbit."""
        self._single_orbit("project")
        return self._map(Fit._project, X, (self.n_features,))

    def distance(self, X: Any) -> Array:
        """Return the distances to the orbit itself, not to a sample of it."""
        self._single_orbit("distance")
        return self._map(Fit._distance, X, ())

    def act(self, g: Any, X: Any) -> Array:
        """Move points by one element, or each by its own. Off the span, nothing moves."""
        representation = self._action("act")
        elements = representation.group.as_elements(g)
        points = np.asarray(self._map(lambda _, block: block, X, (self.n_features,)))
        try:
            batch = np.broadcast_shapes(elements.shape[:-1], points.shape[:-1])
        except ValueError as error:
            raise InputError(
                f"Pass one element, one point, or as many of each; got {len(elements)} elements "
                f"and {len(points)} points."
            ) from error
        elements, points = (
            np.broadcast_to(array, (*batch, array.shape[-1])).reshape(-1, array.shape[-1])
            for array in (elements, points)
        )
        moved, inverse = np.empty(points.shape), np.linalg.inv(self.frame)
        for some in pieces(len(points), self.n_features + representation.dim**2):
            standard = self.span.reduce(points[some]) @ inverse.T
            change = (representation.act(elements[some], standard) - standard) @ self.frame.T
            moved[some] = points[some] + change @ (self.span.scale * self.span.axes.T)
        return moved.reshape(*batch, self.n_features)

    def sample(self, n: int, rng: Seed = None) -> Array:
        """Draw `n` points of the orbit from the Haar measure."""
        group = self._single_orbit("sample").group
        if n < 0:
            raise InputError(f"The number of points must be 0 or more; got {n}.")
        return self.inverse_transform(group.sample(n, rng=rng))

    def plot(self) -> Figure:
        """Draw the points and the fit in the planes that the group turns."""
        from ..plotting.fit import plot_fit

        return plot_fit(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit to a versioned ``.npz`` file without pickles; `erlangen.load` reads it."""
        from .storage import save

        save(self, path)

    def summary(self) -> str:
        """Return the answer in a few lines of plain words."""
        if self.representation is None:
            return f"No orbit. {self.reason}"
        lines = [
            f"The points lie on an orbit of {self.group} with {self._name}."
            if self.verdict == "orbit"
            else f"{self.group} with {self._name} keeps the cloud, which is more than one orbit.",
            f"Residual {self.residual:.3g}, variance explained {self.explained:.1%}, "
            f"coverage {self.coverage:.0%}, inliers {self.inliers.sum():,} of {self.n_points:,}.",
        ]
        if self.symmetry.dim > self.representation.group.dim:
            lines.append(
                f"The whole symmetry is {self.symmetry}, of dimension {self.symmetry.dim}."
            )
        if self.rule in _RULES:
            lines.append(_RULES[self.rule])
        return "\n".join(lines)

    def __repr__(self) -> str:
        if self.representation is None:
            return f"<Fit none: {self.reason}>"
        return f"<Fit {self.verdict} of {self.group}, {self._name}, residual {self.residual:.3g}>"

    @property
    def _name(self) -> str:
        whole = self._action("summary")
        kind = "weights" if whole.group.abelian else "dimensions"
        if len(whole.irreps) > 12:
            return f"{len(whole.irreps)} irreducible parts"
        return f"{kind} {whole.turned}"

    def _action(self, method: str) -> Representation:
        if self.representation is None:
            raise InputError(f"{method} needs a group, but the verdict is 'none'. {self.reason}")
        return self.representation

    def _single_orbit(self, method: str) -> Orbit:
        self._action(method)
        if self.verdict != "orbit":
            raise InputError(
                f"{method} needs a single orbit, but the cloud is a union of many (the verdict "
                "is 'invariant'). Use transform and act."
            )
        return self._orbit

    @cached_property
    def _orbit(self) -> Orbit:
        """The orbit in the span or, for a union of orbits, a typical one in standard form."""
        whole = self._action("transform")
        turned = whole.turned
        matrix = self.frame if self.verdict == "orbit" else np.eye(whole.dim, turned.dim)
        return Orbit(turned, self.base[: turned.dim], matrix, np.zeros(whole.dim))

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._orbit)

    def _locate(self, block: Array) -> Array:
        points = self.span.reduce(block)
        return self._locator(
            points if self.verdict == "orbit" else points @ np.linalg.inv(self.frame).T
        )[0]

    def _project(self, block: Array) -> Array:
        return self.span.embed(self._orbit.points(self._locate(block)))

    def _distance(self, block: Array) -> Array:
        return self.span.scale * np.sqrt(
            self.span.squares(block, self._orbit.points(self._locate(block)))
        )

    def _map(
        self, function: Callable[[Fit, Array], Array], X: Any, shape: tuple[int, ...]
    ) -> Array:
        """Apply a function of rows to a batch of points, or to a single one."""
        if order := column_order(X, self.columns):
            X = np.asarray(X)[:, order]
        given = X if hasattr(X, "shape") else as_rows([X])[0].reshape(np.shape(X))
        n = self.n_features
        single = np.prod(given.shape) == n and given.shape[:1] != (1,)
        rows = as_rows(np.reshape(np.asarray(given), (1, n)) if single else given)
        if rows.shape[1] != n:
            raise InputError(f"The fit is for points with {n} coordinates; got {rows.shape[1]}.")
        # A cluster is sent the fit, and has no use for one flag for each training row.
        fit = replace(self, inliers=self.inliers[:0]) if is_lazy(rows) else self
        result = map_rows(partial(function, fit), rows, shape)
        return result[0] if single else result

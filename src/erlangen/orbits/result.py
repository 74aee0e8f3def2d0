"""What `detect` found, and the maps between points and group coordinates."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from .._checks import integer
from .._errors import InputError
from .._pvalues import check_level
from .._typing import Array, Seed
from ..groups import Group, Representation, Symmetry
from .data.chunks import is_lazy, map_rows, pieces
from .data.observations import as_array, as_rows, column_order
from .data.span import Span
from .data.timeline import Timeline
from .inference.paths import Tracker
from .inference.posterior import Decoder, normal_radii
from .models.model import Model, row_distances
from .models.noise import Gaussian, Noise
from .models.orbit import Orbit
from .models.priors import Motion

Verdict = Literal["orbit", "assumed", "invariant", "none"]

_MAX_GENERATOR_ENTRIES = 2**29  # 4 GB


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The attributes and the numerical methods of `Fit`, which documents the former.

    What draws, stores or describes a fit takes this class, and `Fit` calls those in turn.
    """

    verdict: Verdict
    representation: Representation | None
    symmetry: Symmetry
    residual: float
    explained: float
    explained_by_column: Array
    coverage: float
    inliers: Array
    score: float
    score_error: float
    spectrum: Array
    span: Span
    frame: Array
    base: Array
    preview: Array
    preview_distances: Array = field(default_factory=lambda: np.zeros(0))
    reason: str = ""
    rule: str = "free"
    warp: float = 0.0
    bent: bool = False
    order: int | None = None
    motion: Motion | None = None
    n_missing: int = 0
    noise_model: Noise = Gaussian("isotropic")  # noqa: RUF009
    temperature: float = 1.0
    proposal: str = ""
    converged: bool = True
    hints: tuple[str, ...] = ()
    requested: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    row_shape: tuple[int, ...] | None = None

    @property
    def group(self) -> Group | None:
        """The group that acts, or None."""
        return None if self.representation is None else self.representation.group

    @property
    def noise(self) -> str:
        """The name of the noise model, as `detect` takes it."""
        return self.noise_model.name

    @property
    def center(self) -> Array:
        """The point that a linear action fixes, or else the middle of the orbit; shape (n,)."""
        return self.noise_model.mean(self.span.center)

    @property
    def n_points(self) -> int:
        return len(self.inliers)

    @property
    def n_features(self) -> int:
        return len(self.span.center)

    @property
    def has_orbit(self) -> bool:
        """Whether there is one orbit, found or assumed, so that every method works."""
        return self.verdict in ("orbit", "assumed")

    @property
    def is_linear(self) -> bool:
        """Whether the group acts on the input by affine maps, so that it has `generators`."""
        return self.has_parts and self.noise in ("isotropic", "columns")

    @property
    def has_parts(self) -> bool:
        """Whether each irreducible part has directions of its own in the span."""
        return self.group is not None and not self.bent and self.noise != "counts"

    @property
    def generators(self) -> Array:
        """Shape (d, n, n): the velocity at ``x`` is ``generators[i] @ (x - center)``."""
        standard = self._action("generators").generators
        if not self.is_linear:
            raise InputError(
                "The action is not linear on the input, so it has no generators. Use act(), which "
                "moves points along the orbit."
            )
        if len(standard) * self.n_features**2 > _MAX_GENERATOR_ENTRIES:
            raise InputError(
                f"Dense generators for {self.n_features:,} features would not fit in memory. "
                "Use act(), which works on the factored form."
            )
        inner = self.frame @ standard @ np.linalg.inv(self.frame)
        return self.span.maps.T @ inner @ self.span.duals.T

    def transform(self, X: Any, *, time: Any = None) -> Array:
        """Return the group coordinates of points.

        These are angles in [0, 2 pi) for tori, unit quaternions with the scalar last for SO(3)
        and SU(2), and exponential coordinates otherwise. Where several elements give the same
        point, one of them is returned, and always the same one. For ``"invariant"`` they give
        the position along each point's own orbit.

        Parameters
        ----------
        X : array_like, shape (N, n) or (n,)
        time : True or array_like of shape (N,), optional
            As for `detect`. Neighbouring rows then inform each other.

        Examples
        --------
        >>> import erlangen as er
        >>> points = er.datasets.random_orbit("T^2", rng=0).points
        >>> er.detect(points).transform(points[:3]).shape
        (3, 2)
        """
        width = len(self._action("transform").group.identity)
        if tracker := self._tracker(X, time):
            return tracker.elements
        return self._map(Result._locate, X, (width,))

    def uncertainty(self, X: Any, *, time: Any = None, confidence_level: float = 0.9) -> Array:
        """Return how far, in radians, the true coordinates may lie from those of `transform`.

        The distance is that within the group, and allows for any convention that fixes the
        coordinates. Their origin and orientation are arbitrary, and do not count.

        Parameters
        ----------
        X : array_like, shape (N, n) or (n,)
        time : True or array_like of shape (N,), optional
            As for `transform`.
        confidence_level : float
            The probability that the truth lies within the distance.

        Examples
        --------
        >>> import erlangen as er
        >>> points = er.datasets.random_orbit("SO(2)", (1,), noise=0.1, rng=0).points
        >>> round(float(er.detect(points).uncertainty(points).mean()), 1)  # 1.64 deviations
        0.2
        """
        self._single_orbit("uncertainty")
        check_level(confidence_level, "confidence_level")
        if tracker := self._tracker(X, time):
            return self._with_warp(tracker.radii(confidence_level), confidence_level)
        return self._map(partial(Result._radii, level=confidence_level), X, ())

    def inverse_transform(self, g: Any) -> Array:
        """Return the points of the orbit with given group coordinates.

        Parameters
        ----------
        g : array_like, shape (..., width)
            Elements, as `transform` gives them.

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.random_orbit("SO(2)", (1,), rng=0).points)  # a circle
        >>> fit.transform(fit.inverse_transform([1.0, 2.0])).round(3).ravel()
        array([1., 2.])
        """
        model = self._single_orbit("inverse_transform")
        elements = model.orbit.group.as_elements(g)
        rows = elements.reshape(-1, elements.shape[-1])
        points = np.empty((len(rows), self.n_features))
        for some in pieces(*points.shape):
            points[some] = model.points(rows[some])
        return points.reshape(*elements.shape[:-1], self.n_features)

    def project(self, X: Any) -> Array:
        """Return the likeliest points of the orbit, which fill in any missing values.

        Under isotropic noise these are the nearest ones. For counts they are mean counts.

        Parameters
        ----------
        X : array_like, shape (N, n) or (n,)

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.random_orbit("SO(2)", (1,), rng=0).points)  # a circle
        >>> fit.project([3, 4]).round(3)
        array([0.6, 0.8])
        """
        self._single_orbit("project")
        return self._map(Result._project, X, (self.n_features,))

    def distance(self, X: Any) -> Array:
        """Return the distances from points to their projections, over the known values.

        Parameters
        ----------
        X : array_like, shape (N, n) or (n,)

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.random_orbit("SO(2)", (1,), rng=0).points)  # a circle
        >>> fit.distance([[3, 4], [0, 2]]).round(3)
        array([4., 1.])
        """
        self._single_orbit("distance")
        return self._map(Result._distance, X, ())

    def act(self, g: Any, X: Any) -> Array:
        """Move points by one element, or each by its own.

        A linear action leaves the directions off its span fixed. Any other slides each point
        along the orbit, and carries its residual with it. Missing values are filled in.

        Parameters
        ----------
        g : array_like, shape (width,) or (N, width)
        X : array_like, shape (N, n) or (n,)

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.random_orbit("SO(2)", (1,), rng=0).points)
        >>> point = fit.sample(1, rng=0)
        >>> np.allclose(fit.act(np.pi, point), -point)
        True
        """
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
        moved = np.empty(points.shape)
        for some in pieces(len(points), self.n_features + representation.dim**2):
            moved[some] = self._act(elements[some], points[some])
        return moved.reshape(*batch, self.n_features)

    def sample(self, n: int, rng: Seed = None) -> Array:
        """Draw points of the orbit from the Haar measure, without noise.

        Parameters
        ----------
        n : int
        rng : int or Generator, optional

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.random_orbit("SO(2)", (1,), rng=0).points)  # a circle
        >>> np.linalg.norm(fit.sample(3, rng=0), axis=1).round(3)
        array([1., 1., 1.])
        """
        group = self._single_orbit("sample").orbit.group
        return self.inverse_transform(group.sample(integer(n, "n", 0), rng=rng))

    def _action(self, method: str) -> Representation:
        if self.representation is None:
            raise InputError(f"{method} needs a group, but the verdict is 'none'. {self.reason}")
        return self.representation

    def _single_orbit(self, method: str) -> Model:
        self._action(method)
        if not self.has_orbit:
            raise InputError(
                f"{method} needs a single orbit, but the cloud is a union of many (the verdict "
                "is 'invariant'). Use transform and act."
            )
        return self.model

    @cached_property
    def model(self) -> Model:
        """The orbit and its noise; for a union of orbits, a typical one in standard form."""
        whole = self._action("transform")
        turned = whole.turned
        matrix = self.frame if self.has_orbit else np.eye(whole.dim, turned.dim)
        orbit = Orbit(turned, self.base[: turned.dim], matrix, np.zeros(len(matrix)))
        return Model(self.span, orbit, self.noise_model)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.model)

    def _reduce(self, block: Array) -> Array:
        """Return dense rows in the span's coordinates, as `preview` holds them."""
        rows = self.noise_model.link(block)
        if self.has_orbit:
            return self._decoder.reduce(rows)
        return self.span.reduce(self.span.completed(rows, self.preview))

    def _locate(self, block: Array) -> Array:
        if np.isnan(block[np.isnan(block[:, 0])]).all(axis=1).any():
            warnings.warn("A row with no known value gets arbitrary coordinates.", stacklevel=2)
        if self.has_orbit:
            return self._decoder.modes(self.noise_model.link(block))
        return self._decoder.locator(self._reduce(block) @ np.linalg.inv(self.frame).T)[0]

    def _radii(self, block: Array, level: float) -> Array:
        radii = self._decoder.radii(self.noise_model.link(block), level, self.temperature)
        return self._with_warp(radii, level)

    def _with_warp(self, radii: Array, level: float) -> Array:
        dim = self.model.orbit.dim
        extra = self.warp * normal_radii(np.ones((1, dim)), level)
        return np.minimum(np.hypot(radii, extra), np.pi * np.sqrt(dim))

    def _project(self, block: Array) -> Array:
        return self.model.points(self._locate(block))

    def _distance(self, block: Array) -> Array:
        return row_distances(block, self._project(block))

    def _act(self, elements: Array, block: Array) -> Array:
        model, rows = self.model, self.noise_model.link(block)
        if not self.has_parts:
            start = self._decoder.modes(rows)
            end = model.orbit.group.compose(elements, start)
            return model.noise.moved(rows, model.eta(start), model.eta(end))
        if self.has_orbit:
            rows = self._decoder.completed(rows)
        else:
            rows = self.span.completed(rows, self.preview)
        standard = self.span.reduce(rows) @ np.linalg.inv(self.frame).T
        change = (self._action("act").act(elements, standard) - standard) @ self.frame.T
        return model.noise.mean(rows + change @ self.span.maps)

    def _rows(self, X: Any, *, series: bool = False) -> tuple[Any, bool]:
        """Return points as rows with the fit's columns, and whether there was just one."""
        order, given, n = column_order(X, self.columns), as_array(X), self.n_features
        shape = given.shape
        # Several rows of a table are never one point, though an image may be.
        is_image = len(shape) > 1 and shape == self.row_shape
        if self.row_shape is None:  # the first format of saved fits lacks it
            is_image = math.prod(shape) == n > shape[0] > 1
        single = (shape == (n,) and not series) or is_image
        rows = given.reshape(1, n) if single else as_rows(given, series=n == 1)
        if rows.shape[1] != n:
            raise InputError(f"The fit is for points with {n} coordinates; got {rows.shape[1]}.")
        return rows[:, order] if order else rows, single

    def _tracker(self, X: Any, time: Any) -> Tracker | None:
        """Return the path of a recording, or None if its rows are to be read one by one."""
        if time is None or time is False:
            return None
        rows = self._rows(X, series=True)[0]
        timeline = Timeline.of(time, rows.shape[0]) if rows.shape[0] else None
        if timeline is None or not (self.has_orbit and self.model.orbit.group.abelian):
            return None
        return Tracker(self._decoder, self.motion, self.temperature, rows, timeline)

    def _map(
        self, function: Callable[[Result, Array], Array], X: Any, shape: tuple[int, ...]
    ) -> Array:
        """Apply a function of rows to a batch of points, or to a single one."""
        rows, single = self._rows(X)
        # A cluster is sent the fit, and has no use for one flag for each training row.
        fit = replace(self, inliers=self.inliers[:0]) if is_lazy(rows) else self
        result = map_rows(partial(function, fit), rows, shape)
        return result[0] if single else result

"""A fit as the low-dimensional arrays that figures and reports draw."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._typing import Array
from ..groups import Representation
from ..orbits.data.chunks import take
from ..orbits.data.observations import as_rows, column_order
from ..orbits.inference.nearest import Locator
from ..orbits.models.orbit import Orbit
from .columns import fitted_columns, leading_columns

if TYPE_CHECKING:
    from ..orbits.result import Result

_STEPS_PER_TURN = 60  # A polygon with this many sides passes for a circle.
_CURVE_STEPS = (360, 12_000)
_ORBIT_SAMPLE = 3000
_OWN_ROWS, _COUNTED_COLUMNS = 1000, 500
# Of a union of orbits, those at these quantiles of the radius in the first part are shown.
_SHOWN_ORBITS = (0.15, 0.5, 0.85)
# A harmonic below this share of the largest is too small to show a loop.
_VISIBLE = 0.25
_UNITS = {
    "isotropic": "",
    "columns": "Lengths are in units of each column's noise.",
    "multiplicative": "Lengths are logarithms, in units of each column's noise.",
    "counts": "Lengths are log rates. Each row is drawn beside its own fitted point, so the "
    "scatter looks smaller than it is.",
}


@dataclass(frozen=True, eq=False)
class Scene:
    """Points and fitted orbits along the same axes.

    Attributes
    ----------
    title : str
    points : ndarray, shape (N, k)
    orbits : ndarray, shape (count, M, k)
        Points of each orbit.
    joined : bool
        Whether those follow one another along a closed curve, or are scattered over the orbit.
    """

    title: str
    points: Array
    orbits: Array
    joined: bool


@dataclass(frozen=True, eq=False)
class Portrait:
    """The preview points of a fit, with their group coordinates and orbits.

    Attributes
    ----------
    overview : Scene
        Along three orthogonal axes, of which the first two show a ring's loop, or else are the
        principal ones. An axis beyond the rank holds zeros.
    parts : tuple of Scene
        Along the axes of each irreducible part, where the action is orthogonal, the largest part
        first. Empty without a group.
    shade : ndarray, shape (N,), or None
        A group coordinate for each point, to colour it by.
    shade_name : str
    cyclic : bool
        Whether `shade` is an angle in [0, 2 pi).
    units : str
        A sentence on what lengths mean, or "" if they are in the input's units.
    """

    overview: Scene
    parts: tuple[Scene, ...] = ()
    shade: Array | None = None
    shade_name: str = ""
    cyclic: bool = False
    units: str = ""

    @classmethod
    def of(cls, fit: Result, data: Any = None) -> Portrait:
        """Work within the fit's span, so that the cost does not depend on the input's size.

        The preview of counts leans towards the fit, so they are drawn from the `data` if that is
        given. The rows of a recording are not, since one alone may hold next to nothing.
        """
        if data is not None and fit.noise == "counts" and fit.has_orbit and fit.motion is None:
            return cls._of_counts(fit, own_rows(fit, data))
        k, scale = fit.preview.shape[1], fit.span.scale if fit.noise == "isotropic" else 1.0
        points, representation = scale * fit.preview, fit.representation
        if representation is None:
            return cls(_overview(points, np.zeros((0, 0, k)), joined=False))
        group, orbit = representation.group, fit.model.orbit
        standard = fit.preview @ np.linalg.pinv(fit.frame).T
        elements = Locator(orbit)(fit.preview if fit.has_orbit else standard)[0]
        bases = fit.base[None] if fit.has_orbit else _typical(representation, standard)
        orbits = representation.act(_tour(representation), bases[:, None])
        loop = (
            _loop_plane(representation, fit.frame, fit.base) if group.dim == 1 and k > 1 else None
        )
        return cls(
            _overview(points, scale * orbits @ fit.frame.T, loop, joined=group.dim == 1),
            _parts(representation, standard, orbits, scale * fit.frame) if fit.has_parts else (),
            *_shades(orbit, elements),
            cyclic=group.abelian,
            units=_UNITS[fit.noise],
        )

    @classmethod
    def _of_counts(cls, fit: Result, rows: Array) -> Portrait:
        """Draw square roots, whose noise has one size, with each row's gain divided out."""
        orbit, elements = fit.model.orbit, fit.transform(rows)
        means, shown = fit.inverse_transform(elements), leading_columns(fit, _COUNTED_COLUMNS)
        counts = np.where(np.isnan(rows), means, rows)
        gains = (counts.sum(axis=1) + 1) / (means.sum(axis=1) + 1)
        tour = _tour(orbit.representation)
        roots = np.sqrt(fitted_columns(fit, tour, shown))
        loop = None
        if orbit.group.dim == 1 and len(shown) > 1:
            slowest = np.abs(orbit.representation.irreps).min()
            wave = np.exp(1j * slowest * tour[:-1, 0]) @ roots[:-1]
            loop = np.linalg.qr(np.column_stack([wave.real, wave.imag])).Q
        points = np.sqrt(counts[:, shown] / gains[:, None])
        return cls(
            _overview(points, roots[None], loop, joined=orbit.group.dim == 1),
            (),
            *_shades(orbit, elements),
            cyclic=orbit.group.abelian,
            units="Lengths are square roots of counts, with each row's gain divided out.",
        )

    @property
    def is_flat(self) -> bool:
        """Whether all lies along one axis, as a single signal does, so that no shape shows."""
        return not self.overview.points[:, 1].any()


def own_rows(fit: Result, data: Any) -> Array:
    """Return evenly spread inliers of the fitted data, as a dense array in the fit's columns."""
    rows = as_rows(data)
    numbers = np.flatnonzero(
        fit.inliers if rows.shape[0] == fit.n_points else np.ones(rows.shape[0])
    )
    block = take(rows, numbers[:: math.ceil(len(numbers) / _OWN_ROWS)])
    return block[:, column_order(data, fit.columns) or slice(None)]


def _shades(orbit: Orbit, elements: Array) -> tuple[Array, str]:
    """Return a number to colour each element by, and its name."""
    group = orbit.group
    if group.abelian:
        return elements[:, 0], "angle" if group.dim == 1 else "first angle"
    if orbit.dim < group.dim:  # Many elements give one point, so only the point has a colour.
        cosines = orbit.standard(elements) @ orbit.base / (orbit.base @ orbit.base)
        return np.arccos(cosines.clip(-1, 1)), "angle from the base point"
    return np.linalg.norm(group.log(elements), axis=1), "turn from the base point"


def _loop_plane(representation: Representation, frame: Array, base: Array) -> Array:
    """Return the axes (k, 2) of the slowest visible harmonic, where a ring crosses itself least."""
    blocks = representation.blocks
    sizes = np.array([np.linalg.norm(frame[:, b]) * np.linalg.norm(base[b]) for b in blocks])
    weights = np.abs(np.ravel(representation.irreps))
    slowest = np.where(sizes >= _VISIBLE * sizes.max(), weights, np.inf).argmin()
    return np.linalg.svd(frame[:, blocks[slowest]], full_matrices=False).U


def _typical(representation: Representation, standard: Array) -> Array:
    """Return a few points that lie on clearly different orbits."""
    order = np.argsort(np.linalg.norm(standard[:, representation.blocks[0]], axis=1))
    return standard[order[(len(order) * np.array(_SHOWN_ORBITS)).astype(int)]]


def _tour(representation: Representation) -> Array:
    """Return elements that trace a circle in order, or spread over a larger group."""
    if representation.group.dim > 1:
        return representation.group.grid(_ORBIT_SAMPLE)
    steps = np.clip(_STEPS_PER_TURN * np.abs(representation.irreps).max(), *_CURVE_STEPS)
    return np.linspace(0, 2 * np.pi, steps + 1)[:, None]


def _overview(points: Array, orbits: Array, loop: Array | None = None, *, joined: bool) -> Scene:
    # The axes are the orbit's own where there is one: outliers would tilt those of the points.
    model = orbits[0] if len(orbits) == 1 else points
    center = model.mean(axis=0)
    first = np.zeros((len(center), 0)) if loop is None else loop
    rest = (model - center) - (model - center) @ first @ first.T
    axes = np.hstack([first, np.linalg.svd(rest, full_matrices=False).Vh.T])
    axes = np.linalg.qr(axes[:, : min(3, len(center))]).Q
    axes = np.pad(axes, [(0, 0), (0, 3 - axes.shape[1])])
    title = "Principal axes" if loop is None else "Axes"
    return Scene(title, (points - center) @ axes, (orbits - center) @ axes, joined)


def _parts(
    representation: Representation, standard: Array, orbits: Array, frame: Array
) -> tuple[Scene, ...]:
    abelian = representation.group.abelian
    angles = np.linspace(0, 2 * np.pi, 2 * _STEPS_PER_TURN + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    scenes = []
    for irrep, block in zip(representation.irreps, representation.blocks, strict=True):
        dim = block.stop - block.start
        size = np.linalg.norm(frame[:, block]) / np.sqrt(dim)  # restores the input's units
        paths = orbits[..., block]
        if dim == 2:  # Every orbit in a plane is a circle.
            paths = np.linalg.norm(paths[:, :1], axis=-1, keepdims=True) * circle
        title = (
            f"Weight {', '.join(map(str, np.ravel(irrep)))}"
            if abelian
            else f"Part of dimension {dim}"
        )
        scenes.append(Scene(title, size * standard[:, block], size * paths, joined=dim == 2))
    return tuple(sorted(scenes, key=lambda scene: -np.linalg.norm(scene.orbits[:, 0])))

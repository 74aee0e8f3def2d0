"""Several orbits in one array: on different rows, or in different columns of the same rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from .._progress import reporting
from .._typing import Array, Seed
from ..groups import Group, Torus
from .assemble import orbit_fit
from .data.bulk import outlier_cut
from .data.observations import Observations
from .data.pieces import separate_pieces
from .data.sample import Sample
from .detect import Groups, check, named_groups
from .evidence import Evidence
from .fit import Fit
from .inference.all_rows import measure_pass
from .inquiry import Inquiry
from .models.noise import Gaussian, noise_named
from .recordings.inquiry import TimedInquiry
from .refit import Fitted, regressed_model
from .search import QUICK, Search

_UNION_ROWS = 8000  # the search of a union sees more rows, since each orbit has only a part
_MIN_ROWS = 30


def detect_all(
    points: Any,
    group: Groups = None,
    *,
    noise: str = "auto",
    time: Any = None,
    rng: Seed = 0,
    progress: bool = False,
) -> tuple[Fit, ...]:
    """Find every orbit in an array, with no count given.

    Different rows may lie on different orbits, among rows that lie on none. Or the same rows
    may lie on independent orbits, each carried by its own columns or directions. Every one
    passes the verdict of `detect`.

    Parameters
    ----------
    points, group, noise, time, rng, progress
        As for `detect`.

    Returns
    -------
    tuple of Fit
        The strongest first; empty if there is no orbit. Each takes all the input's columns. Its
        `inliers` mark its rows, and its `explained_by_column` its columns.

    Examples
    --------
    >>> import erlangen as er
    >>> ring, sphere = (
    ...     er.datasets.random_orbit(group, shape, n_features=6, noise=0.01, rng=seed).points
    ...     for seed, (group, shape) in enumerate([("SO(2)", (1, 2)), ("SO(3)", (3,))])
    ... )
    >>> [fit.group for fit in er.detect_all(np.vstack([ring, sphere]))]
    [SO(2), SO(3)]
    """
    groups, data = named_groups(group), Observations.of(points, time)
    check(data, groups, noise)
    with reporting("Searching", progress):
        fits = Separation(data, groups, noise, 0 if rng is None else rng).fits()
    fits.sort(key=lambda fit: -fit.score * fit.inliers.sum())
    return tuple(
        replace(fit, columns=data.columns, row_shape=data.row_shape, hints=()) for fit in fits
    )


class Separation:
    """The ways to part one input into orbits."""

    def __init__(self, data: Observations, groups: list[Group], noise: str, rng: Seed) -> None:
        self.data, self.groups, self.noise, self.rng = data, groups, noise, rng
        self.timed, self.recording = None, None
        if data.timeline is not None:
            self.timed = TimedInquiry(data.rows, data.timeline, groups, noise, rng)
            self.recording = self.timed.recording
        self.whole = self.recording.inquiry if self.recording else self._inquiry(data.rows)

    def _inquiry(self, rows: Any) -> Inquiry:
        return Inquiry(Sample.of(rows, self.rng), self.groups, self.noise)

    def fits(self) -> list[Fit]:
        if len(found := self._by_columns()) > 1:
            return found
        if not self.recording and len(found := self._by_rows()) > 1:
            return found
        fit = self.timed.conclude() if self.timed else self.whole.orbit()
        if fit is None or not fit.has_orbit:
            return found or (self._by_rows() if self.recording else [])
        return self._by_directions(fit)

    # Different rows.

    def _by_rows(self) -> list[Fit]:
        """Fit each piece of the neighbourhood graph, then peel orbits off whatever is left."""
        sample = Sample.of(self.data.rows, self.rng, _UNION_ROWS)
        whole = self.whole
        if len(sample) > len(whole.sample):
            whole = Inquiry(sample, [], self.noise)
        features = whole.readings.likeliest(self.noise)
        rows, values = features.rows, whole.sample
        free = np.ones(len(values), dtype=bool)
        unfitted = free.copy()  # a row that is merely near one orbit may belong to the next
        found: list[tuple[Fit, float]] = []

        def claim(inquiry: Inquiry, own: Array) -> bool:
            fit = inquiry.orbit(part=True)
            if fit is not None:
                squares = measure_pass(fit.model, values[own[fit.inliers]])[0]
                cut = max(outlier_cut(squares), squares.max())
                free[own[fit.inliers]] = unfitted[own[fit.inliers]] = False
                rest = np.flatnonzero(free)
                if len(rest):
                    free[rest] = measure_pass(fit.model, values[rest], cut)[0] > cut
                found.append((fit, cut))
            return fit is not None

        # Clean orbits are found at once, which spares a long search of any piece that joins them.
        pieces = separate_pieces(features.cloud.points, _MIN_ROWS)
        for thorough, piece in product((False, True), pieces):
            own = rows[piece][unfitted[rows[piece]]]
            if max(_MIN_ROWS, len(piece) / 2) <= free[own].sum() and len(own) < 0.92 * len(rows):
                inquiry = self._inquiry(values[own])
                if thorough or inquiry.clean:
                    claim(inquiry, own)
        # Orbits that touch share a piece, but the robust fit of one takes the others for outliers.
        while (own := np.flatnonzero(free)).size >= _MIN_ROWS:
            if free.all():
                best = whole.best[0]
                if best is None or not best.shared or not claim(self._inquiry(values[own]), own):
                    break
            elif not (inquiry := self._inquiry(values[own])).is_thin or not claim(inquiry, own):
                break
        return self._assigned(found)

    def _assigned(self, found: list[tuple[Fit, float]]) -> list[Fit]:
        """Give each row of the input to the orbit that it is nearest to, if to any."""
        if not found:
            return []
        passes = [measure_pass(fit.model, self.data.rows, cut) for fit, cut in found]
        table = np.array(
            [squares / cut for (squares, _), (_, cut) in zip(passes, found, strict=True)]
        )
        owners = np.where(table.min(axis=0) <= 1 + 1e-9, table.argmin(axis=0), -1)
        return [
            replace(fit, inliers=owners == number, n_missing=passes[0][1])
            for number, (fit, _) in enumerate(found)
        ]

    # The same rows.

    def _by_columns(self) -> list[Fit]:
        """Fit each set of columns that is independent of the others."""
        blocks = (self.timed.wandering if self.timed else self.whole.readings).blocks
        if len(blocks) < 2:
            return []
        parts = [(block, fit) for block in blocks if (fit := self._fit_columns(block))]
        # Columns that are independent in pairs may still be planes of one smaller torus.
        if len(parts) > 1 and not self.recording:
            joint = Search(next(self.whole.readings.named("columns")).cloud, None).run(QUICK)
            if joint and joint.orbit.dim < sum(fit.model.orbit.dim for _, fit in parts):
                return []
        taken = np.concatenate([np.zeros(0, int), *(block for block, _ in parts)])
        return [self._widened(fit, block, np.setdiff1d(taken, block)) for block, fit in parts]

    def _fit_columns(self, block: Array) -> Fit | None:
        if self.recording:
            values, timeline = self.recording.values[:, block], self.recording.timeline
            fit = TimedInquiry(values, timeline, self.groups, self.noise, self.rng).conclude()
            return fit if fit.has_orbit else None
        return self._inquiry(self.whole.sample.values[:, block]).orbit()

    def _widened(self, fit: Fit, block: Array, foreign: Array) -> Fit:
        """Carry the fit of some columns over to all, but for those of other orbits."""
        sample, recording = self.whole.sample, self.recording
        noise = Gaussian("columns") if fit.noise == "isotropic" else noise_named(fit.noise)
        if recording:
            values, elements = recording.values, recording.track(fit, block).elements
        else:
            values, elements = sample.values, fit.transform(sample.values[:, block])
        rows = noise.link(values.astype(float))[fit.inliers]
        model = regressed_model(fit.model.orbit, elements[fit.inliers], rows, noise, idle=foreign)
        path = elements if recording else None
        fitted = Fitted(
            model, elements[sample.order] if recording else elements, fit.rule, fit.bent, path=path
        )
        wide = orbit_fit(fitted, Evidence.of_fit(fit), sample, spectrum=fit.spectrum)
        return replace(wide, motion=fit.motion, warp=fit.warp, requested=fit.requested)

    def _by_directions(self, fit: Fit) -> list[Fit]:
        """Part a torus whose planes fall into sets that share no angle.

        A set of one plane does not count, or every plain torus would be a pair of circles.
        """
        group = fit.model.orbit.group
        sets = list(_independent_planes(fit)) if fit.is_linear and group.abelian else []
        if len(sets) < 2 or min(map(len, sets)) < 2 or self.groups:
            return [fit]
        filled = fit.act(group.identity, self.whole.sample.values)
        offsets, parts = fit.span.offsets(filled), []
        for planes in sets:
            others = np.setdiff1d(np.arange(fit.frame.shape[1]), np.r_[2 * planes, 2 * planes + 1])
            axes = np.linalg.qr(fit.span.axes @ fit.frame[:, others])[0]
            rest = fit.center + fit.span.scale * (offsets - offsets @ axes @ axes.T)
            weights = np.array(fit.model.orbit.representation.irreps)[planes]
            rank = int(np.linalg.matrix_rank(weights))
            part = Inquiry(Sample.of(rest, self.rng), [Torus(rank)], fit.noise).orbit()
            if part is None:
                return [fit]
            parts.append(replace(part, inliers=fit.inliers, n_missing=fit.n_missing, requested=()))
        return parts


def _independent_planes(fit: Fit) -> Iterator[Array]:
    """Yield the components of the matroid of the weights: the finest factors of the torus."""
    from scipy.sparse.csgraph import connected_components

    weights = np.array(fit.model.orbit.representation.irreps).T
    count, labels = connected_components(np.abs(np.linalg.pinv(weights) @ weights) > 1e-9)
    yield from (np.flatnonzero(labels == label) for label in range(count))

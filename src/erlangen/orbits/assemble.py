"""Turn what the search found on a sample into a fit of the whole input."""

from typing import Any

import numpy as np

from .._neighbors import closest
from .._typing import Array
from ..groups import Symmetry
from .data.bulk import outlier_cut
from .data.chunks import pieces, sum_rows
from .data.sample import Sample
from .data.span import Span
from .evidence import Evidence
from .fit import Fit
from .inference.all_rows import measure_pass, newton_pass
from .inference.posterior import Decoder
from .models.model import Model, row_distances
from .models.noise import Gaussian
from .models.orbit import with_constant
from .propose.invariant import Action
from .propose.subgroups import typical
from .propose.views import View
from .readings import Features
from .refit import Fitted
from .verdict.order import cyclic_order

PREVIEW = 1000
_PREVIEW_COMPONENTS = 10


def orbit_fit(fitted: Fitted, evidence: Evidence, sample: Sample, **details: Any) -> Fit:
    """Return the fit of one orbit, with every row of the input measured against it."""
    model, elements, noise = fitted.model, fitted.elements, fitted.model.noise
    projections = model.orbit.points(elements)
    squares, distances = _measure(model, sample, projections)
    unit = model.deviation_in_span
    floor = max((evidence.slack * model.orbit.radius / unit) ** 2, noise.least_cut(sample.shape[1]))
    cut = max(outlier_cut(squares), floor)
    kept = squares <= cut
    left, total = _column_squares(model, sample, projections, kept)
    decoder, shown = Decoder(model), PREVIEW if sample.is_whole else len(sample)
    parts = pieces(min(shown, len(sample)), sample.shape[1])
    preview = np.concatenate([decoder.reduce(noise.link(sample[p]), elements[p]) for p in parts])

    if fitted.path is not None:
        inliers = _measure(model, sample.source, model.orbit.points(fitted.path))[0] <= cut
        missing = int(np.isnan(sample.source).sum())
    elif sample.is_whole:
        inliers, missing = kept[sample.positions], _count_missing(sample)
    elif isinstance(noise, Gaussian):
        before, cut = model.span, cut * unit**2
        model, squares, missing = newton_pass(model, preview, sample.source, cut, free=fitted.free)
        inliers, shift = squares <= cut, model.span.reduce(before.center[None])
        preview = preview @ (before.axes.T @ model.span.axes) + shift
    else:
        squares, missing = measure_pass(model, sample.source)
        inliers = squares <= cut

    drawn = distances[sample.positions][kept[sample.positions]]
    ring = model.orbit.group.dim == 1 and fitted.path is None
    return Fit(
        verdict=evidence.verdict,
        representation=model.orbit.representation,
        symmetry=evidence.symmetry,
        residual=float(row_distances(drawn[None], np.zeros(1))[0] / np.sqrt(len(drawn))),
        explained=float(max(1 - left.sum() / total.sum(), 0)),
        explained_by_column=np.clip((total - left) / np.maximum(total, 1e-12 * total.max()), 0, 1),
        coverage=evidence.coverage,
        inliers=inliers,
        score=evidence.score.value,
        score_error=evidence.score.error,
        rule=fitted.rule,
        bent=fitted.bent,
        order=cyclic_order(elements[kept, 0]) if ring and evidence.verdict == "orbit" else None,
        proposal=evidence.proposal,
        converged=fitted.converged,
        n_missing=missing,
        noise_model=noise,
        temperature=_temperature(fitted, sample, kept),
        warp=evidence.warp(fitted.rule, int(kept.sum())),
        span=model.span,
        frame=model.orbit.matrix,
        base=model.orbit.base,
        preview=preview[:PREVIEW],
        preview_distances=distances[:PREVIEW],
        **details,
    )


def _measure(model: Model, rows: Any, projections: Array) -> tuple[Array, Array]:
    """Return each row's sum of squared standardised residuals, and its distance to the orbit."""
    squares, distances, noise = np.empty(len(projections)), np.empty(len(projections)), model.noise
    for some in pieces(*rows.shape):
        block, eta = rows[some], model.span.embed(projections[some])
        residuals = noise.residuals(noise.link(block), eta)[0]
        squares[some] = np.vecdot(residuals, residuals)
        distances[some] = row_distances(block, noise.mean(eta))
    return squares, distances


def _column_squares(model: Model, sample: Sample, projections: Array, kept: Array) -> Array:
    """Return each column's deviance over the inliers, with the orbit and without; shape (2, n)."""
    noise = model.noise
    if isinstance(noise, Gaussian):
        center = model.span.embed(kept @ projections / np.count_nonzero(kept))
    else:
        center = noise.null(sample.values[kept])[1]
    sums = np.zeros((2, sample.shape[1]))
    for some in pieces(*sample.shape):
        rows = noise.link(sample[some])
        for total, eta in zip(sums, (model.span.embed(projections[some]), center), strict=True):
            total += kept[some] @ noise.residuals(rows, eta)[0] ** 2
    return sums


def _temperature(fitted: Fitted, sample: Sample, kept: Array) -> float:
    """Return how much wider the posterior is than the model says.

    Residuals that are correlated across columns are wider within the span than the noise
    model allows, and the error of the fitted orbit adds to them.
    """
    model, m = fitted.model, fitted.model.orbit.representation.dim
    learning = 1 + (m + 1) / kept.sum()
    if model.noise.name == "isotropic" and sample.complete:
        return float(learning)  # its deviation was measured in the span, on held-out rows
    some = np.flatnonzero(kept[:PREVIEW])
    rows = model.noise.link(sample.values[some])
    residuals, roots = model.noise.residuals(rows, model.eta(fitted.elements[some]))
    axes = np.linalg.qr((model.span.maps * roots.mean(axis=0)).T)[0]
    k, n, dim = axes.shape[1], rows.shape[1], model.orbit.dim
    inside = np.sum((residuals @ axes) ** 2) / max(k - dim, 1)
    # The residuals of a count that is nearly always 0 are smaller than those that carry the angle.
    least = len(rows) * (model.noise.name == "counts")
    overall = max(np.sum(residuals**2) / max(n - dim, 1), least)
    return float(learning**2 * max(inside / overall / 1.2, 1))  # the axes fit each row only roughly


def _count_missing(sample: Sample) -> int:
    """Read every row, so that none holds an infinity unnoticed."""
    if sample.is_whole and sample.complete:
        return 0
    return int(sum_rows(lambda block: (np.isnan(block).sum(), np.zeros(0)), sample.source)[0])


def invariant_fit(
    action: Action,
    symmetry: Symmetry,
    view: View,
    features: Features,
    sample: Sample,
    **details: Any,
) -> Fit:
    """Return the fit of an action that keeps the cloud."""
    cloud = features.cloud
    # The view is an orthogonal projection of the components: recover it by regression.
    design = with_constant(view.points[view.core])
    affine = cloud.axes @ np.linalg.lstsq(design, cloud.points[view.core])[0].T
    center = cloud.center + cloud.scale * affine @ np.append(action.center, 1)
    axes, frame = np.linalg.qr(affine[:, :-1] @ action.frame)
    span = Span(center, axes, cloud.scale)
    representation, mean_square = action.representation, float(np.mean(action.gaps**2))
    # An outlier is far from the orbits of the other points.
    others = action.standard[:PREVIEW]
    others = representation.act(representation.group.sample(len(others), rng=1), others) @ frame.T

    def gaps(block: Array) -> tuple[Array, Array]:
        filled = span.completed(block, others)
        nearest = others[closest(span.reduce(filled), others)]
        return np.isnan(block).sum(), span.squared_distances(filled, nearest)

    missing, squares = sum_rows(gaps, sample.source)
    within = np.var(view.points[view.core] @ affine[:, :-1].T, axis=0)
    totals = cloud.axes**2 @ cloud.points[view.core].var(axis=0) + mean_square / len(center)
    return Fit(
        verdict="invariant",
        representation=representation,
        symmetry=symmetry,
        residual=cloud.scale * float(np.sqrt(mean_square)),
        explained=float(within.sum() / totals.sum()),
        explained_by_column=np.minimum(within / totals, 1),
        coverage=float(np.mean(action.gaps <= np.sqrt(outlier_cut(action.spacings**2)))),
        inliers=squares <= outlier_cut(squares),
        score=action.score.value,
        score_error=action.score.error,
        proposal="Lie PCA",
        n_missing=int(missing),
        noise_model=Gaussian("isotropic", cloud.scale * np.sqrt(mean_square / len(center))),
        spectrum=cloud.spectrum,
        span=span,
        frame=frame,
        base=typical(representation, action.standard[:64]),
        preview=span.reduce(span.completed(sample[:PREVIEW], others)),
        **details,
    )


def no_fit(features: Features, sample: Sample, **details: Any) -> Fit:
    """Return the verdict that there is no orbit. `features` must have the input's columns."""
    cloud = features.cloud
    k = min(len(cloud.variances), _PREVIEW_COMPONENTS)
    return Fit(
        verdict="none",
        representation=None,
        symmetry=Symmetry(0, ()),
        residual=cloud.scale * float(np.sqrt(cloud.variances.sum())),
        explained=0.0,
        explained_by_column=np.zeros(len(cloud.center)),
        coverage=0.0,
        inliers=np.zeros(sample.source.shape[0], dtype=bool),
        score=0.0,
        score_error=0.0,
        n_missing=_count_missing(sample),
        spectrum=cloud.spectrum,
        span=Span(cloud.center, cloud.axes[:, :k], cloud.scale),
        frame=np.eye(k),
        base=np.zeros(k),
        preview=cloud.points[:PREVIEW, :k],
        **details,
    )

"""Carry an orbit from the sample it was found on to every row and column of the input."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._typing import Array
from ..data.chunks import pieces, sum_rows
from ..data.reduction import Components
from ..data.sample import Sample
from ..data.span import Span
from ..models.orbit import Orbit, inverse_gram, with_constant
from .gauss_newton import Linearization, Placement
from .nearest import Locator


def in_input(placement: Placement, cloud: Components, sample: Sample) -> tuple[Orbit, Span]:
    """Return the orbit on its own span, and that span in the input's coordinates.

    Directions beyond the principal components are fitted by regression on the coordinates.
    """
    orbit, kept = placement.orbit, placement.inliers
    whole = Span(cloud.center, cloud.axes, cloud.scale)
    affine = cloud.axes @ np.column_stack([orbit.matrix, orbit.center])
    if cloud.axes.shape[1] < len(cloud.center):
        design = with_constant(orbit.standard(placement.elements)) * kept[:, None]
        sums = sum(whole.offsets(sample[rows]).T @ design[rows] for rows in pieces(*sample.shape))
        regressed = sums @ inverse_gram(design)
        affine += regressed - cloud.axes @ (cloud.axes.T @ regressed)
    return _on_span(orbit, affine, whole)


def _on_span(orbit: Orbit, affine: Array, span: Span) -> tuple[Orbit, Span]:
    orbit, axes = replace(orbit, matrix=affine[:, :-1]).in_span
    return orbit, Span(span.center + span.scale * affine[:, -1], axes, span.scale)


def use_all_rows(
    orbit: Orbit, span: Span, sample: Sample, cut: float, *, free: bool
) -> tuple[Orbit, Span, Array]:
    """Fit the orbit to all rows within `cut`; also return every row's squared distance."""
    rows = sample.source
    if len(rows) > 64 * len(sample):  # a pass over a part leaves the last step little to do
        orbit, span, _ = _newton_pass(orbit, span, sample, rows[: len(rows) // 16], cut, free=free)
    return _newton_pass(orbit, span, sample, rows, cut, free=free)


def _newton_pass(
    orbit: Orbit, span: Span, sample: Sample, rows: Any, cut: float, *, free: bool
) -> tuple[Orbit, Span, Array]:
    """Take one Newton step on some rows, in one pass; also return their squared distances.

    The gradient comes from those rows and the normal matrix from the sample, so the error falls
    with the number of rows while the memory does not grow. Unless the fit is `free`, the rule
    that fixed its coordinates is kept, and only the span moves.
    """
    placement = Placement.nearest(orbit, span.reduce(sample))
    kept, variance = placement.inliers, placement.variance
    n, width = len(span.center), orbit.representation.dim + 1

    locate = Locator(orbit)

    def summands(block: Array) -> tuple[Array, Array]:
        offsets = span.offsets(block)
        points = offsets @ span.axes
        elements, _ = locate(points, rough=True)
        system = Linearization(orbit, points, elements, variance)
        offsets -= points @ span.axes.T
        squares = np.vecdot(offsets, offsets) + system.squares
        inside = (squares <= cut) * 1.0
        design = system.design * inside[:, None]
        sums = [(design.T @ offsets).ravel(), (design.T @ design).ravel()]
        return np.concatenate([*sums, system.pull_back(system.residuals * inside)]), squares

    total, squares = sum_rows(summands, rows)
    outside, gram, gradient = np.split(total, [n * width, (n + width) * width])
    gram = gram.reshape(width, width)
    if free:
        model = Linearization(orbit, placement.points[kept], placement.elements[kept], variance)
        orbit = model.changed(model.solve(gradient * kept.sum() / gram[-1, -1], 1e-3))
    affine = span.axes @ np.column_stack([orbit.matrix, orbit.center])
    affine += np.linalg.lstsq(gram, outside.reshape(width, n))[0].T
    return (*_on_span(orbit, affine, span), squares)

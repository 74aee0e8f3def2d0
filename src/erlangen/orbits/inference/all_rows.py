"""Carry a model from the sample that it was fitted to, to every row and column of the input."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._typing import Array
from ..data.chunks import pieces, sum_rows
from ..data.reduction import Components
from ..data.sample import Sample
from ..data.span import Span
from ..models.model import Model
from ..models.noise import Gaussian
from ..models.orbit import Orbit, inverse_gram, with_constant
from .gauss_newton import Linearization, Placement
from .nearest import Locator
from .posterior import Decoder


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


def newton_pass(
    model: Model, sample: Array, rows: Any, cut: float, *, free: bool
) -> tuple[Model, Array, int]:
    """Take one Newton step for normal noise, in one pass over the rows.

    The gradient comes from all of them and the normal matrix from a sample in the span, so the
    error falls with their number while the memory does not grow. Unless the fit is `free`, the
    rule that fixed its coordinates is kept, and only the span moves.

    Also returns each row's squared distance in the span's units, and how many values it lacks.
    """
    orbit, span = model.orbit, model.span
    placement = Placement.nearest(orbit, sample)
    kept, variance = placement.inliers, placement.variance
    n, width = len(span.center), orbit.representation.dim + 1
    locate, decoder = Locator(orbit), Decoder(model)

    def summands(block: Array) -> tuple[Array, Array]:
        linked = model.noise.link(block)
        offsets, missing = span.offsets(linked), 0
        lengths = np.einsum("ij,ij->i", offsets, offsets)
        if np.isnan(lengths).any():
            offsets, missing = span.offsets(decoder.completed(linked)), np.isnan(block).sum()
            lengths = np.einsum("ij,ij->i", offsets, offsets)
        points = np.clip(offsets @ span.axes, -1e100, 1e100)
        system = Linearization(orbit, points, locate(points, rough=True)[0], variance)
        squares = np.abs(lengths - np.einsum("ij,ij->i", points, points)) + system.squared_distances
        inside = squares <= cut
        design = system.design * inside[:, None]
        sums = [(design.T @ offsets).ravel(), (design.T @ design).ravel(), [missing]]
        return np.concatenate([*sums, system.pull_back(system.residuals * inside)]), squares

    total, squares = sum_rows(summands, rows)
    moments, gram, missing, gradient = np.split(total, np.cumsum([n * width, width**2, 1]))
    gram = gram.reshape(width, width)
    if free:
        system = Linearization(orbit, placement.points[kept], placement.elements[kept], variance)
        orbit = system.changed(system.solve(gradient * kept.sum() / gram[-1, -1], 1e-3))
    affine = span.axes @ np.column_stack([orbit.matrix, orbit.center])
    regressed = np.linalg.lstsq(gram, moments.reshape(width, n))[0].T
    affine += regressed - span.axes @ (span.axes.T @ regressed)
    orbit, span = _on_span(orbit, affine, span)
    return Model(span, orbit, model.noise), squares, int(missing[0])


def measure_pass(model: Model, rows: Any, cut: float = np.inf) -> tuple[Array, int]:
    """Return each row's sum of squared standardised residuals, and the count of missing values.

    A row that is plainly beyond `cut` gets a lower bound, which saves locating it.
    """
    decoder, noise, span = Decoder(model), model.noise, model.span

    def summands(block: Array) -> tuple[Array, Array]:
        linked, squares = noise.link(block), np.zeros(len(block))
        if isinstance(noise, Gaussian) and cut < np.inf:
            off_span = span.squared_distances(linked, span.reduce(linked))
            squares = np.nan_to_num(off_span) / model.deviation_in_span**2
        if (near := squares <= cut).any():
            residuals = noise.residuals(linked[near], model.eta(decoder.modes(linked[near])))[0]
            squares[near] = np.vecdot(residuals, residuals)
        return np.isnan(linked).sum(), squares

    missing, squares = sum_rows(summands, rows)
    return squares, int(missing)

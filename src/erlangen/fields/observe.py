"""From the caller's samples or callable to the condition that a symmetry must meet."""

import math
from collections.abc import Callable

import numpy as np

from .._errors import InputError
from .._parallel import single_threaded_blas
from .._typing import Array
from .chart import DEPENDENT, Chart
from .defects import Condition, Output
from .jets import differentiate
from .library import Library
from .monomials import Monomials
from .surrogates import regress

# The Jacobian is taken at this many points, or at fewer if they give this many equations.
_PROBES, _EQUATIONS = 600, 4000
# Next states whose distance from the span of the states is above this share of their spread are
# not merely noisy.
_OFF_SPAN = 0.25
# Samples lie on a quadric if they are this many standard deviations from it, as after rounding.
_ON_QUADRIC, _MOST_QUADRATICS = 3e-3, 1000


def observe(
    points: Array,
    values: Array,
    function: Callable[[Array], Array] | None,
    output: Output,
    library: Library,
    rng: np.random.Generator,
) -> Condition:
    """Estimate the function's jet at the first of some shuffled, distinct samples."""
    chart = Chart.of(points)
    target = _target_chart(points, values, chart, output)
    # Each probe gives one equation for each output, and a field is only as free as its monomials.
    needed = 2 * max(library.monomials.size, math.ceil(library.size / target.rank))
    needed += target.rank + 1 if output == "affine" else 0
    if len(points) < needed:
        raise InputError(
            f"X has {len(points):,} distinct rows, too few to tell {library.size:,} fields apart. "
            f"Give at least {needed:,}, or search fewer fields with blocks or a lower degree."
        )
    probes, jet = points[: max(min(_PROBES, _EQUATIONS // target.rank), 2 * needed)], None
    if function is not None:
        jet = differentiate(lambda x: target.coordinates(function(x)), probes, chart.lift)
    if jet is not None:
        return Condition(probes, chart, jet, output)
    invariant = (points, len(library.chart.center)) if output == "fixed" else None
    z, y = chart.coordinates(points), target.coordinates(values)
    with single_threaded_blas():  # The matrices are too small for threads to pay.
        jet = regress(z, y, len(probes), rng, invariant)
        return Condition(probes, chart, jet, output, _normals(z, len(probes), rng))


def _normals(z: Array, n_probes: int, rng: np.random.Generator) -> Array | None:
    """Return `Condition.normals` if the samples lie on quadrics, as unit vectors or labels do."""
    quadratics = Monomials(z.shape[1], 2)
    if quadratics.size > min(len(z) / 2, _MOST_QUADRATICS):
        return None
    design = quadratics.design(z)
    squares, axes = np.linalg.eigh(design.T @ design / len(z))
    if not (count := np.count_nonzero(squares < _ON_QUADRIC**2)):
        return None
    # As many generic relations as dimensions give every normal.
    mixed = np.linalg.qr(rng.standard_normal((count, min(count, z.shape[1]))))[0]
    error = np.sqrt(max(squares[count - 1], DEPENDENT**2))
    return quadratics.gradients(z[:n_probes], axes[:, :count] @ mixed) / error


def _target_chart(points: Array, values: Array, chart: Chart, output: Output) -> Chart:
    """Return the coordinates in which the function's values are measured."""
    own = Chart.of(values)
    if not own.rank:
        raise InputError(
            "y is constant, so every field is a symmetry. Give a y that varies with X."
        )
    if output != "same":  # Whitening would magnify the noise between columns that are alike.
        whiten = (np.eye(values.shape[1]) / own.spreads)[:, own.whiten.any(axis=1)]
        return Chart(own.center, whiten, np.linalg.solve(own.lift @ whiten, own.lift))
    offsets = (values - chart.center - chart.coordinates(values) @ chart.lift) / chart.spreads
    if np.sqrt(np.mean(offsets**2, axis=0)).max() > _OFF_SPAN:
        raise InputError(
            f"The rows of X span {chart.rank} of {points.shape[1]} dimensions, and y leaves them. "
            'Give states that vary in every direction that y takes, or use output="affine".'
        )
    if np.abs(chart.coordinates(values) - chart.coordinates(points)).max() < DEPENDENT**2:
        raise InputError("y equals X, so every field is a symmetry. Give the next state as y.")
    return chart

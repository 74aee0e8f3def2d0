"""The name of an algebra of vector fields."""

from dataclasses import replace

import numpy as np

from .._typing import Array
from ..groups.levi import algebra_name
from .brackets import structure
from .library import Fields
from .verdict import ROUNDING, Candidate

# The structure constants of a larger algebra take too long to analyse.
_MAX_DIM = 150


def name(found: Candidate, points: Array) -> str:
    """Name the algebra that a candidate's fields span, or count them if they span none."""
    fields, k = found.fields, len(found.fields)
    if k > _MAX_DIM:
        return f"{k} generators"
    fields, error = _normalise(found, fields.coefficients, found.perturbations)
    if k == 1:
        return "so(2)" if _is_rotation(fields, error) else "R"
    if fields.library.monomials.degree == 1:
        # Seen from far off its centre, so(3) is nearly se(2). So move the origin to the point where
        # the fields are smallest, as far as their error lets one find it.
        shifts, linear = fields.tensor[:, 0].ravel(), np.hstack(list(fields.tensor[:, 1:]))
        rank = len(linear)
        origin = -np.linalg.solve(
            linear @ linear.T + (3 * error) ** 2 * np.eye(rank), linear @ shifts
        )
        recentre = np.eye(rank + 1)
        recentre[1:, 0] = origin
        move = np.kron(recentre, np.eye(rank))
        fields, error = _normalise(
            found, found.fields.coefficients @ move, found.perturbations @ move
        )
    constants, remainder = structure(fields, points)
    if fields.library.monomials.degree > 1 and remainder > 10 * error:
        return f"{k} generators"
    z = fields.library.coordinates(points[:1])[0, :1]
    turns = np.linalg.svd(fields.jets(z)[1][0].mT.reshape(-1, z.shape[1]), compute_uv=False)
    # Between the error and the size of a true constant, and nearer to the error if that is small.
    tolerance = min(10 * error, np.sqrt(error) / 2) * max(
        1.0, float(np.linalg.norm(constants.reshape(-1, k), 2))
    )
    return algebra_name(constants, tolerance, int((turns > 3 * error * np.sqrt(k)).sum()))


def _normalise(found: Candidate, coefficients: Array, perturbations: Array) -> tuple[Fields, float]:
    """Return an orthonormal basis of some coefficients, and its typical error."""
    basis, triangle = np.linalg.qr(coefficients.T)
    errors = np.linalg.inv(triangle.T) @ perturbations
    errors -= errors @ basis @ basis.T
    # A broken symmetry is only defined to within its defect.
    least = max(ROUNDING / 100, 0 if found.exact else found.defect / 2)
    error = max(least, float(np.sqrt((errors**2).sum(axis=2).mean())))
    return replace(found.fields, coefficients=basis.T), error


def _is_rotation(field: Fields, error: float) -> bool:
    """Return whether a field of unit norm is affine, and its flow turns about a fixed point."""
    tensor, tolerance = field.tensor[0], 4 * error
    shift, linear, higher = np.split(tensor, [1, 1 + tensor.shape[1]])
    rates = np.linalg.eigvals(linear)
    turning = np.abs(rates.imag) > np.sqrt(tolerance) * np.linalg.norm(linear, 2) / 2
    rank = np.linalg.matrix_rank(np.vstack([shift, linear]), tolerance)
    straight = np.linalg.norm(higher) < tolerance and np.abs(rates.real).max() < tolerance
    return bool(straight and 0 < rank <= turning.sum())

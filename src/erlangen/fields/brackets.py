"""Lie brackets of vector fields, measured on the data."""

import numpy as np

from .._typing import Array
from .library import Fields


def structure(fields: Fields, points: Array) -> tuple[Array, float]:
    """Return the least-squares structure constants of fields, and how far their brackets stray.

    The second is the size of the part of the brackets outside the fields' span, relative to the
    two terms of a bracket.
    """
    library, k = fields.library, len(fields)
    z = library.coordinates(points).reshape(-1, library.chart.rank)
    # Affine fields are known from a simplex, here one that has about the data's spread.
    if library.monomials.degree == 1:
        z = np.sqrt(z.shape[1]) * np.vstack([np.eye(z.shape[1]), -np.eye(z.shape[1])])
    values, jacobians = fields.jets(z[: 8 * library.monomials.size])
    span = values.swapaxes(0, 1).reshape(k, -1)
    inverse = np.linalg.pinv(span)
    constants, outside, size = np.empty((k, k, k)), 0.0, 0.0
    for a in range(k):
        along = np.einsum("nbij,nj->bni", jacobians, values[:, a]).reshape(k, -1)
        brackets = along - (values @ jacobians[:, a].mT).swapaxes(0, 1).reshape(k, -1)
        constants[a] = brackets @ inverse
        outside += ((brackets - constants[a] @ span) ** 2).sum()
        size += 2 * (along**2).sum()
    # The fields' own size stands in for the terms of translations, which vanish.
    return constants, float(np.sqrt(outside / (size + (span**2).sum() ** 2 / span.size)))

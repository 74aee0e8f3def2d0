"""Least squares on nested sets of functions, with their number chosen by cross-validation."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dsygst

from .._typing import Array

_FOLDS = 5
_ROWS = 2048  # of the design matrix at once
# Weights of the roughness penalty, in points. The least only keeps the equations solvable; the
# others matter where the sampling leaves holes, or the functions are nearly as many as the points.
_PENALTIES = np.array([1e-8, 1e-5, 1e-3, 1e-1])
_TIED = 1e-10  # of a target's variance: errors this close are equal, and the fewer functions win


def fit_series(
    basis: Callable[[Array], Array],
    frequencies: Array,
    elements: Array,
    targets: Array,
    rng: np.random.Generator,
    *,
    truncate: bool,
) -> tuple[Array, Array]:
    """Regress targets (N, t) on a basis whose first function is the constant.

    One pass gathers the normal equations of each fold. A leading block of a Cholesky factor is
    the factor of the leading block, so every bandwidth is scored with one factorisation.

    Returns
    -------
    coefficients : ndarray, shape (size, t)
    sizes : ndarray, shape (t,)
        How many functions each target uses: all of them, unless `truncate`.
    """
    mean, spread = targets.mean(axis=0), targets.std(axis=0)
    scaled = (targets - mean) / np.where(spread > 0, spread, 1)
    size, width = len(frequencies), targets.shape[1]
    grams, moments = np.zeros((_FOLDS, size, size)), np.zeros((_FOLDS, size, width))
    for fold, rows in enumerate(np.array_split(rng.permutation(len(targets)), _FOLDS)):
        for some in np.split(rows, range(_ROWS, len(rows), _ROWS)):
            design = basis(elements[some])
            grams[fold] += design.T @ design
            moments[fold] += design.T @ scaled[some]
    gram, moment = grams.sum(axis=0), moments.sum(axis=0)
    # Rounding in the normal equations grows with the number of points, and so must the floor.
    penalties = _PENALTIES[:, None] * frequencies**4 + 1e-13 * np.diag(gram) + 1e-300
    sizes = np.flatnonzero(np.diff(frequencies, append=np.inf))[0 if truncate else -1 :] + 1

    errors = np.zeros((len(sizes), len(penalties), width))
    for held_gram, held_moment in zip(grams, moments, strict=True):
        for column, penalty in enumerate(penalties):
            factor = cholesky(gram - held_gram + np.diag(penalty), lower=True)
            # In the basis that the factor makes orthonormal, a shorter fit drops the last terms.
            terms = solve_triangular(factor, moment - held_moment, lower=True)
            held = dsygst(held_gram, factor, lower=True)[0]  # the lower half of L^-1 G L^-T
            slopes = (2 * np.tril(held, -1) + np.diag(np.diag(held))) @ terms
            slopes -= 2 * solve_triangular(factor, held_moment, lower=True)
            errors[:, column] += np.cumsum(terms * slopes, axis=0)[sizes - 1]

    tied = errors <= errors.min(axis=(0, 1)) + _TIED * len(targets)
    lengths, columns = np.divmod(tied.reshape(-1, width).argmax(axis=0), len(penalties))
    coefficients = np.zeros((size, width))
    for column in np.unique(columns):
        own = columns == column
        factor = cholesky(gram + np.diag(penalties[column]), lower=True)
        terms = solve_triangular(factor, moment[:, own], lower=True)
        terms *= np.arange(size)[:, None] < sizes[lengths[own]]
        coefficients[:, own] = solve_triangular(factor.T, terms) * spread[own]
    coefficients[0] += mean
    return coefficients, sizes[lengths]

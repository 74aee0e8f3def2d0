"""A sparse basis of an algebra of fields, written in the columns' names."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from scipy.linalg import qr

from .._typing import Array
from .library import Fields, Library

# A term is shown if it is this many standard errors from zero, and more than rounding.
_SIGNIFICANT, _ROUNDING = 3.5, 1e-6
_MAX_TERMS, _DIGITS = 12, 4
# This many standard deviations from 0, as map coordinates and dates are, the terms of a formula
# about 0 nearly cancel, and rounding them would leave another field.
_FAR = 30


def _variables(library: Library) -> Array:
    return np.flatnonzero(library.chart.whiten.any(axis=1))


def _origin(library: Library) -> Array:
    """Return what each column is measured from: 0, or a round number among values far from 0."""
    center, spreads = library.chart.center, library.chart.spreads
    step = 10 ** np.ceil(np.log10(spreads))
    return np.where(np.abs(center) > _FAR * spreads, np.round(center / step) * step, 0)


def _scales(library: Library) -> Array:
    """Return the RMS of each column of a block, about the `_origin`."""
    return np.hypot(library.chart.center - _origin(library), library.chart.spreads)


def _expand(library: Library, coefficients: Array) -> Array:
    """Rewrite fields (..., size) in monomials of the columns, each over its RMS.

    The result has shape (..., n_monomials * blocks), with velocities in the same units.
    """
    monomials, variables, scales = library.monomials, _variables(library), _scales(library)
    nodes = np.random.default_rng(0).uniform(-1, 1, (3 * monomials.size, len(scales)))
    own = monomials.design(library.chart.coordinates(_origin(library) + nodes * scales))
    change = np.linalg.lstsq(monomials.design(nodes[:, variables]), own)[0]
    tensor = coefficients.reshape(*coefficients.shape[:-1], monomials.size, len(variables))
    return (change @ tensor @ (library.chart.lift / scales)).reshape(*tensor.shape[:-2], -1)


def _units(library: Library) -> Array:
    """Return the factors that turn the result of `_expand` into plain coefficients."""
    scales = _scales(library)
    return (scales / library.monomials.design(scales[_variables(library)])[:, None]).ravel()


def _pivots(library: Library, expanded: Array) -> Array:
    """Choose a term for each of some independent fields, in which they differ most.

    Among terms of about equal weight, those of high degree are better, since they do not change
    with the origin; and then the first ones.
    """
    preference = 1.5 ** _degrees(library) * np.linspace(1, 0.8, expanded.shape[1])
    axes = np.linalg.qr(expanded.T)[0].T
    return np.sort(qr(axes * preference, mode="r", pivoting=True)[1][: len(expanded)])


def _degrees(library: Library) -> Array:
    return np.repeat([len(term) for term in library.monomials.terms], len(library.chart.center))


def reduce(coefficients: Array, modulo: Fields) -> Array:
    """Simplify fields (..., size) by subtracting multiples of some independent others."""
    expanded = _expand(modulo.library, modulo.coefficients)
    pivots = _pivots(modulo.library, expanded)
    shares = _expand(modulo.library, coefficients)[..., pivots] @ np.linalg.inv(expanded[:, pivots])
    return coefficients - shares @ modulo.coefficients


def sparse_basis(fields: Fields, perturbations: Array) -> tuple[Array, Array]:
    """Find the basis in reduced echelon form, where each field has a term that no other has.

    Returns
    -------
    weights : ndarray, shape (k, k)
        The combinations of the fields that make the basis.
    terms : ndarray, shape (k, n_monomials, blocks)
        Its coefficients, each as simple as its error allows.
    """
    library = fields.library
    expanded, units = _expand(library, fields.coefficients), _units(library)
    pivots = _pivots(library, expanded)
    weights = np.linalg.inv(expanded[:, pivots])
    basis, errors = weights @ expanded, weights @ _expand(library, perturbations)
    errors = np.sqrt(np.mean((errors - errors[..., pivots] @ basis) ** 2, axis=0))
    # A few draws misjudge some terms' errors, so none is taken to be below the field's typical one.
    margins = _SIGNIFICANT * np.maximum(errors, np.sqrt(np.mean(errors**2, axis=1))[:, None])
    margins += _ROUNDING * np.abs(basis).max(axis=1)[:, None]
    margins[np.arange(len(fields)), pivots] = margins.min(axis=1).clip(max=0.5)
    shown = np.abs(basis) * (np.abs(basis) > margins)
    # The first large term, if possible not a constant, gets the coefficient 1.
    large = shown > 0.2 * shown.max(axis=1)[:, None]
    leads = (large * np.where(_degrees(library), 2, 1)).argmax(axis=1)
    sizes = (basis * units)[np.arange(len(fields)), leads][:, None]
    terms = _simplest(basis * units / sizes, margins * units / np.abs(sizes)) * (shown > 0)
    return weights / sizes, terms.reshape(len(fields), library.monomials.size, -1)


def _simplest(values: Array, margins: Array) -> Array:
    """Round each value to the fewest significant digits that keep it within its margin."""
    powers = 10 ** np.floor(np.log10(np.abs(values) + 1e-300))
    simplest = values
    for digits in range(_DIGITS, 0, -1):
        rounded = np.round(values / powers, digits - 1) * powers
        simplest = np.where(np.abs(rounded - values) <= margins, rounded, simplest)
    return simplest


def write(terms: Array, library: Library, columns: Sequence[str]) -> str:
    """Write one field's coefficients (n_monomials, blocks), as in ``x d/dy - y d/dx``."""
    names = [name if name.isidentifier() else f"[{name}]" for name in columns]
    factors = [
        f"({name} {'-' if origin > 0 else '+'} {abs(origin):.15g})" if origin else name
        for name, origin in zip(names, _origin(library), strict=True)
    ]
    variables, monomials = _variables(library), list(library.monomials.terms)
    sizes = np.abs(terms.ravel() / _units(library))
    largest = np.sort(np.argsort(-sizes, kind="stable")[: min(_MAX_TERMS, np.count_nonzero(sizes))])
    words = []
    for at in sorted(largest, key=lambda at: at < len(names)):  # Constants come last.
        row, column = divmod(at, len(names))
        powers = [(factors[variables[i]], len(list(run))) for i, run in groupby(monomials[row])]
        number = f"{abs(terms[row, column]):.{_DIGITS}g}"
        words.append("-" if terms[row, column] < 0 else "+")
        if number != "1":
            words.append(number)
        words += [name if power == 1 else f"{name}^{power}" for name, power in powers]
        words.append(f"d/d{names[column]}")
    hidden = np.count_nonzero(sizes) - len(largest)
    text = " ".join(words[1:]) + (f" + {hidden} smaller terms" if hidden else "")
    return f"-{text}" if words[0] == "-" else text

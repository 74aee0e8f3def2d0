"""Checking what the caller gave."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, get_args

import numpy as np

from .._checks import integer
from .._errors import InputError
from .._typing import Array
from .defects import Output
from .monomials import Monomials

# The eigenproblem's time grows as the cube of the number of fields.
_MAX_FIELDS, _MAX_DEGREE = 1500, 8
_MAX_COLUMNS, _MAX_OUTPUTS = 300, 100
_MIN_ROWS = 20


def as_table(data: Any, name: str) -> Array:
    """Return finite real numbers with one sample in each row; a vector is one column."""
    try:
        if np.iscomplexobj(data):
            raise TypeError("they are complex")
        table = (
            np.ma.filled(data.astype(float), np.nan)
            if np.ma.isMA(data)
            else np.asarray(data, float)
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must be real numbers in rows of equal length ({error}). Leave out text, and "
            "give real and imaginary parts a column each."
        ) from error
    if not table.ndim or not table.size:
        raise InputError(f"{name} has shape {table.shape}. Give it one sample in each row.")
    table = table.reshape(len(table), -1)
    if not (finite := np.isfinite(table)).all():
        row, column = np.argwhere(~finite)[0]
        label = repr(data.columns[column]) if hasattr(data, "columns") else column + 1
        raise InputError(
            f"{name} has NaN or infinite values in {(~finite.all(axis=1)).sum():,} of "
            f"{len(table):,} rows, first in row {row + 1} (counting from 1), column {label}. "
            "Remove those rows."
        )
    return table


def column_names(data: Any, n: int) -> tuple[str, ...]:
    """Return a table's own column names if they are text, or else x, y, z or x1, x2, ..."""
    names = getattr(data, "columns", None)
    if names is not None and len(names) == n and all(isinstance(name, str) for name in names):
        return tuple(names)
    return tuple("xyz"[:n]) if n <= 3 else tuple(f"x{i + 1}" for i in range(n))


def check_options(shape: tuple[int, ...], output: Any, degree: Any, blocks: Any) -> None:
    """Refuse options that make no sense for inputs of a shape."""
    n_rows, n = shape
    if not isinstance(output, str) or output not in get_args(Output):
        raise InputError(f'output must be "fixed", "same" or "affine"; got {output!r}.')
    integer(degree, "degree", 1, _MAX_DEGREE)
    if blocks is not None and (not isinstance(blocks, Integral) or int(blocks) < 1 or n % blocks):
        raise InputError(
            f"blocks is the number of columns in a block, so it must divide X's {n} columns; "
            f"got {blocks!r}."
        )
    if n > _MAX_COLUMNS:
        raise InputError(
            f"X has {n:,} columns, which makes too large a library; the limit is {_MAX_COLUMNS}. "
            "Use fewer columns, such as the leading principal components, or fewer blocks."
        )
    if n_rows < _MIN_ROWS:
        raise InputError(f"X has {n_rows} rows. Give at least {_MIN_ROWS}, one sample in each.")


def check_library(rank: int, degree: int) -> None:
    """Refuse a library that is too large to solve."""
    if (size := Monomials(rank, degree).size * rank) > _MAX_FIELDS:
        raise InputError(
            f"The library of degree {degree} in {rank} variables has {size:,} fields; the limit is "
            f"{_MAX_FIELDS:,}. {'Lower degree, set' if degree > 1 else 'Set'} blocks if the "
            "columns are several vectors that move alike, or use fewer columns."
        )


def check_values(values: Array, points: Array, output: Output) -> None:
    """Refuse values that do not fit their points."""
    if len(values) != len(points):
        raise InputError(
            f"X has {len(points):,} rows but y has {len(values):,}. Give one value of y for each "
            "row of X."
        )
    if output == "same" and values.shape != points.shape:
        raise InputError(
            f'With output="same", y needs the {points.shape[1]} columns of X, but it has '
            f'{values.shape[1]}. Give the next state, or use output="affine".'
        )
    if values.shape[1] > _MAX_OUTPUTS:
        raise InputError(
            f"y has {values.shape[1]:,} columns; the limit is {_MAX_OUTPUTS}. Use its leading "
            "principal components."
        )


def as_function(y: Any, X: Any) -> Callable[[Array], Array] | None:
    """Wrap a callable so that it gives a finite table or raises `InputError`; None for samples."""
    if not callable(y):
        if hasattr(y, "predict"):
            raise InputError("y is a model. Give its method, such as y.predict or y.predict_proba.")
        return None
    # A method of a scikit-learn model that was fitted to a data frame may look columns up by name.
    by_name = hasattr(getattr(y, "__self__", None), "feature_names_in_") and hasattr(X, "columns")

    def argument(points: Array) -> Any:
        if not by_name:
            return points.copy()
        from pandas import DataFrame

        return DataFrame(points, columns=list(X.columns), copy=True)

    def call(points: Array) -> Array:
        try:
            with np.errstate(all="ignore"):
                values = y(argument(points))
        except Exception as error:
            raise InputError(
                f"The callable y failed on an array of shape {points.shape}, with "
                f"{type(error).__name__}: {error}. It must take a NumPy array with any number of "
                "rows like those of X."
            ) from error
        table = as_table(values, "The result of the callable y")
        if len(table) != len(points):
            raise InputError(
                f"The callable y gave {len(table):,} rows for {len(points):,}. It must give one "
                "value, or one row of values, for each row."
            )
        return table

    return call

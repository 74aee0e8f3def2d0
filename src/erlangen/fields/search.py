"""The method on one screen."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError
from .._random import as_generator
from .._typing import Array, Seed
from . import formulas, inputs, naming
from .defects import Output, Spectrum
from .generators import by_degree
from .library import Fields, Library
from .observe import observe
from .result import Symmetries
from .verdict import SLIGHT, Candidate, Verdict, candidates, choose, resolution, rules_out_all

# With more rows than this, a regression's error is that of its basis, which more rows do not cure.
_MAX_ROWS = 20_000


def symmetries(
    X: ArrayLike,
    y: ArrayLike | Callable[[Array], Any],
    *,
    output: Output = "fixed",
    degree: int = 1,
    blocks: int | None = None,
    rng: Seed = 0,
) -> Symmetries:
    """Find the continuous symmetries of a function, a map or a dynamical system.

    A vector field is a symmetry if it meets a linear condition on the function's Jacobian, so the
    symmetries are the null space of a matrix. Its dimension comes from the data.

    Parameters
    ----------
    X : array_like, shape (N, n)
        The inputs, or the states. A data frame's column names are used in the formulas.
    y : array_like of shape (N,) or (N, m), or callable
        The values, which may be noisy; or a function from arrays (N, n) to such values, such as a
        trained model's ``predict``. A model that was fitted to named columns is given those of X.
    output : {"fixed", "same", "affine"}
        What a symmetry does to y: nothing; the same as to x, as for one step of a dynamical
        system; or any affine action.
    degree : int
        The degree of the polynomial fields that are searched. Affine fields have degree 1.
    blocks : int, optional
        One field on R^blocks acts alike on each run of that many columns.
    rng : int or Generator, optional
        The seed of the choice of rows and of the error bars.

    Returns
    -------
    Symmetries

    Raises
    ------
    InputError
        If a value is missing, y is constant or does not match X, the callable fails, or the
        library of fields is too large.

    Examples
    --------
    >>> import erlangen as er
    >>> X = np.random.default_rng(0).normal(size=(500, 3))
    >>> found = er.symmetries(X, lambda X: np.hypot(X[:, 0], X[:, 1]) + np.sin(X[:, 2]))
    >>> found.verdict, found.name, found.formulas
    ('exact', 'so(2)', ('x d/dy - y d/dx',))
    """
    table, generator = inputs.as_table(X, "X"), as_generator(rng)
    inputs.check_options(table.shape, output, degree, blocks)
    rows = generator.permutation(len(table))[:_MAX_ROWS]
    library = Library.on(table[rows], blocks or table.shape[1], int(degree))
    inputs.check_library(library.chart.rank, int(degree))
    if (table == table[0]).all() or not library.size:
        raise InputError("All rows of X are the same. Give inputs that vary.")
    function = inputs.as_function(y, X)
    values = function(table) if function else inputs.as_table(y, "y")
    inputs.check_values(values, table, output)
    # A repeated sample would vouch for itself when it is held out.
    distinct = np.unique(np.hstack([table[rows], values[rows]]), axis=0, return_index=True)[1]
    rows = rows[np.sort(distinct)]

    condition = observe(table[rows], values[rows], function, output, library, generator)
    if output == "fixed" and blocks in (None, table.shape[1]):
        spectrum, found = by_degree(condition, library)
    else:
        spectrum = Spectrum.solve(condition, library, condition.admissible(library))
        found = candidates(spectrum)
    return _conclude(
        spectrum, found, inputs.column_names(X, table.shape[1]), int(degree), len(table), len(rows)
    )


def _conclude(
    spectrum: Spectrum,
    found: list[Candidate],
    columns: tuple[str, ...],
    degree: int,
    n_samples: int,
    n_used: int,
) -> Symmetries:
    """Choose among the candidates, and give the choice a readable basis and a name."""
    condition, library, best = spectrum.condition, spectrum.fields.library, choose(found)
    verdict: Verdict = "none" if rules_out_all(spectrum) else "undetermined"
    fields, terms, defect = Fields(library, np.empty((0, library.size))), np.empty(0), np.empty(0)
    floor = float(spectrum.floors[:1].sum())
    if best is not None:
        verdict, floor = "exact" if best.exact else "approximate", best.floor
        weights, terms = formulas.sparse_basis(best.fields, best.perturbations)
        fields = best.fields.combine(weights)
        form = condition.reference_form(fields.library)
        sizes = np.sqrt((fields.coefficients @ form * fields.coefficients).sum(axis=1))
        # A symmetric model measures no defect at all, so the one to expect includes the error.
        defect = np.hypot(np.linalg.norm(best.measured @ weights.T, axis=0) / sizes, floor)
    others = [each for each in found if best and each.exact != best.exact and each.defect < SLIGHT]
    other = max(others, key=lambda each: each.jump, default=None)
    return Symmetries(
        verdict=verdict,
        name=naming.name(best, condition.points) if best else "0",
        defect=defect,
        resolution=resolution(floor, condition.jet),
        noise=condition.jet.noise,
        spectrum=spectrum.defects,
        floors=spectrum.floors,
        columns=columns,
        output=condition.output,
        degree=degree,
        n_samples=n_samples,
        n_used=n_used,
        source=condition.jet.source,
        alternative=(naming.name(other, condition.points), other.defect) if other else None,
        basis=fields,
        terms=terms,
        preview=condition.points,
    )

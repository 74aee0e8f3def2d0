"""Polynomial invariances, degree by degree.

If v leaves a function unchanged, so does h(x) v for every function h. The invariances form a
module, and only its generators are worth reporting.
"""

from dataclasses import replace

import numpy as np

from .._typing import Array
from ..groups.linalg import complement
from .defects import Condition, Spectrum
from .formulas import reduce
from .library import Fields, Library
from .monomials import Monomials
from .verdict import ROUNDING, Candidate, candidates, choose


def by_degree(condition: Condition, library: Library) -> tuple[Spectrum, list[Candidate]]:
    """Return the spectrum that decided the answer, and the candidates for it.

    Exact generators of all degrees make one candidate. Without any, the answer is that of the
    lowest degree that has one.
    """
    exact: list[Candidate] = []
    stages: list[tuple[Spectrum, list[Candidate]]] = []
    for degree in range(1, library.monomials.degree + 1):
        stage = replace(library, monomials=Monomials(library.chart.rank, degree))
        basis = condition.admissible(stage)
        if exact:
            multiples = np.vstack([_multiples(each.fields, stage) for each in exact])
            known = multiples @ condition.reference_form(stage) @ basis
            known /= np.linalg.norm(known, axis=1, keepdims=True)
            _, sizes, rows = np.linalg.svd(known, full_matrices=False)
            # Relations between the multiples hold only to within the generators' error.
            error = max(ROUNDING, *(np.hypot(each.floor, each.defect) for each in exact))
            rows = rows[sizes > 3 * error]
            old, basis = Fields(stage, rows @ basis.T), basis @ complement(rows.T)
        spectrum = Spectrum.solve(condition, stage, basis)
        found = candidates(spectrum)
        if (best := choose(found)) and best.exact:
            if exact:
                fields = replace(best.fields, coefficients=reduce(best.fields.coefficients, old))
                best = replace(best, fields=fields, perturbations=reduce(best.perturbations, old))
            else:
                stages = []
            exact.append(best)
        stages.append((spectrum, found))
    if len(exact) > 1:
        return stages[0][0], [_join(exact)]
    return next((stage for stage in stages if stage[1]), stages[-1])


def _multiples(fields: Fields, library: Library) -> Array:
    """Return each field times each monomial that keeps it within a larger library."""
    own, positions = fields.library.monomials, library.monomials.terms
    tensor, rank = fields.tensor, library.chart.rank
    factors = Monomials(rank, library.monomials.degree - own.degree).terms
    products = np.zeros((len(factors), len(fields), len(positions), rank))
    for product, factor in zip(products, factors, strict=True):
        product[:, [positions[tuple(sorted(term + factor))] for term in own.terms]] = tensor
    return products.reshape(-1, library.size)


def _join(parts: list[Candidate]) -> Candidate:
    library = parts[-1].fields.library

    def widen(rows: Array) -> Array:
        return np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, library.size - rows.shape[-1])])

    return Candidate(
        Fields(library, np.vstack([widen(part.fields.coefficients) for part in parts])),
        perturbations=np.hstack([widen(part.perturbations) for part in parts]),
        measured=np.hstack([part.measured for part in parts]),
        floor=max(part.floor for part in parts),
        jump=min(part.jump for part in parts),
        exact=True,
    )

"""The whole method: reduce, propose, refine, judge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Seed
from ..groups import Group, as_group
from .conclude import invariant_fit, no_fit, orbit_fit
from .data.chunks import as_rows, column_names
from .data.reduction import Components
from .data.sample import Sample
from .fit import Fit
from .propose.invariant import find_action
from .propose.search import Proposer
from .verdict.judge import Finding, best_of


def detect(
    points: Any, group: str | Group | Sequence[str | Group] | None = None, *, rng: Seed = 0
) -> Fit:
    """Find the compact Lie group, representation and orbit that a cloud lies on.

    The centre, the span, the neighbourhood scale, the harmonics and the outliers all come from
    the data. The action may be any affine one, and the sampling need not be uniform.

    Parameters
    ----------
    points : array_like, shape (N, n) or (N, ...)
        One point, image or volume in each row. Memory maps and Dask arrays are read in pieces.
    group : str, Group or a list of them, optional
        Such as ``"SO(2)"``, ``"T^2"``, ``"SO(3)"``, ``"SU(2)"`` or ``"SO(2) x SO(3)"``. By
        default the group is found too.
    rng : int or Generator, optional
        Chooses the rows that the search starts from. The default is repeatable.

    Returns
    -------
    Fit

    References
    ----------
    H. Ennes and R. Tinarrage, "LieDetect: Detection of representation orbits of compact Lie
    groups from point clouds", arXiv:2309.03086.

    Examples
    --------
    >>> import erlangen as er
    >>> fit = er.detect(er.datasets.broucke("A3"))
    >>> fit.verdict, fit.group, fit.representation.weights
    ('orbit', SO(2), array([[1, 5]]))
    """
    groups = _named_groups(group)
    sample = Sample.of(as_rows(points), 0 if rng is None else rng)
    return replace(_fit(sample, groups), columns=column_names(points))


def _fit(sample: Sample, groups: list[Group]) -> Fit:
    cloud = Components.of(sample)
    proposers = [Proposer(cloud, wanted) for wanted in groups] or [Proposer(cloud, None)]

    findings = [finding for proposer in proposers for finding in _search(proposer)]
    best = best_of(findings)
    if best and not best.objection and not best.shared:
        return orbit_fit(best, cloud, sample, groups)
    for proposer in proposers:
        for view in proposer.views.narrow():
            if action := find_action(view, proposer.group):
                return invariant_fit(action, view, cloud, sample, groups)
    if best and not best.objection:
        return orbit_fit(best, cloud, sample, groups)
    return no_fit(best, cloud, sample, groups)


def _search(proposer: Proposer) -> list[Finding]:
    """Take proposals until one leaves nothing to explain."""
    findings = []
    for finding in proposer:
        if finding.conclusive:
            return [finding]
        findings.append(finding)
    return findings


def _named_groups(group: str | Group | Sequence[str | Group] | None) -> list[Group]:
    if group is None:
        return []
    groups = [as_group(name) for name in np.ravel(np.array(group, dtype=object))]
    if not groups:
        raise InputError("The list of groups is empty; leave it out to try every group.")
    return groups

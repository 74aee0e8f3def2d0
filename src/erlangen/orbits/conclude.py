"""Turn what the search found on a sample into a fit of the whole input."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._typing import Array
from ..groups import Group, Symmetry
from ..groups.stabilizer import commuting_symmetries
from .data.chunks import pieces, sum_rows
from .data.neighbors import closest, outlier_cut
from .data.reduction import Components
from .data.sample import Sample
from .data.span import Span
from .fit import Fit
from .inference.all_rows import in_input, use_all_rows
from .models.orbit import with_constant
from .propose.invariant import Action
from .propose.subgroups import typical
from .propose.views import View
from .verdict.judge import Finding

_PREVIEW = 1000
_PREVIEW_COMPONENTS = 10


def _common(cloud: Components, groups: Sequence[Group]) -> dict[str, Any]:
    return {
        "requested": tuple(map(str, groups)),
        "spectrum": cloud.scale * np.sqrt(cloud.variances),
    }


def orbit_fit(finding: Finding, cloud: Components, sample: Sample, groups: Sequence[Group]) -> Fit:
    """Return the fit of one orbit."""
    placement = finding.placement
    orbit, span = in_input(placement, cloud, sample)
    projections = orbit.points(placement.elements)
    squares = np.concatenate(
        [span.squares(sample[some], projections[some]) for some in pieces(*sample.shape)]
    )
    cut = max(outlier_cut(squares), (placement.slack * orbit.radius) ** 2)
    kept, shown = squares <= cut, squares[:_PREVIEW]
    spread = projections[kept].var(axis=0).sum()
    if sample.is_whole:
        squares = squares[sample.positions]
    else:
        orbit, span, squares = use_all_rows(orbit, span, sample, cut, free=finding.rule == "free")
    inliers = squares <= cut
    mean_square = float(squares[inliers].mean())
    return Fit(
        verdict="orbit",
        representation=orbit.representation,
        symmetry=finding.symmetry or _symmetry(finding),
        residual=span.scale * float(np.sqrt(mean_square)),
        explained=float(spread / (spread + mean_square)),
        coverage=finding.coverage,
        inliers=inliers,
        score=finding.gain,
        rule=finding.rule,
        reason="",
        span=span,
        frame=orbit.matrix,
        base=orbit.base,
        preview=span.reduce(sample)[:_PREVIEW],
        preview_distances=span.scale * np.sqrt(shown),
        **_common(cloud, groups),
    )


def _symmetry(finding: Finding) -> Symmetry:
    """Return the whole symmetry of an orbit of a torus or of SU(2).

    A torus has no more. For SU(2) the rest commutes with it, and is a subalgebra of su(2).
    """
    orbit, group = finding.orbit, finding.orbit.group
    tolerance = min(finding.noise, 0.1)
    extra = (
        0 if group.abelian else commuting_symmetries(orbit.representation, orbit.base, tolerance)
    )
    factors = {0: (), 1: ("U1",)}.get(extra, ("A1",))
    return Symmetry(group.dim + (3 if extra > 1 else extra), group.factors + factors)


def _check_the_rest(sample: Sample) -> None:
    """Read the rows that the sample left out, so that none holds a NaN unnoticed."""
    if not sample.is_whole:
        sum_rows(lambda block: (np.zeros(0), np.zeros(0)), sample.source)


def invariant_fit(
    action: Action, view: View, cloud: Components, sample: Sample, groups: Sequence[Group]
) -> Fit:
    """Return the fit of an action that keeps the cloud."""
    # The view is an orthogonal projection of the components: recover it by regression.
    design = with_constant(view.points[view.core])
    affine = cloud.axes @ np.linalg.lstsq(design, cloud.points[view.core])[0].T
    center = cloud.center + cloud.scale * affine @ np.append(action.center, 1)
    axes, frame = np.linalg.qr(affine[:, :-1] @ action.frame)
    span = Span(center, axes, cloud.scale)
    representation, mean_square = action.representation, float(np.mean(action.gaps**2))
    spread = float(view.spreads @ view.spreads)
    # An outlier is far from the orbits of the other points.
    others = action.standard[:_PREVIEW]
    others = representation.act(representation.group.sample(len(others), rng=1), others) @ frame.T

    def gaps(block: Array) -> tuple[Array, Array]:
        return np.zeros(0), span.squares(block, others[closest(span.reduce(block), others)])

    squares = sum_rows(gaps, sample.source)[1]
    return Fit(
        verdict="invariant",
        representation=representation,
        symmetry=Symmetry(representation.group.dim, representation.group.factors),
        residual=cloud.scale * float(np.sqrt(mean_square)),
        explained=spread / (float(cloud.points[view.core].var(axis=0).sum()) + mean_square),
        coverage=float(np.mean(action.gaps <= np.sqrt(outlier_cut(action.spacings**2)))),
        inliers=squares <= outlier_cut(squares),
        score=action.hollowness,
        rule="free",
        reason="",
        span=span,
        frame=frame,
        base=typical(representation, action.standard[:64]),
        preview=span.reduce(sample)[:_PREVIEW],
        **_common(cloud, groups),
    )


def no_fit(best: Finding | None, cloud: Components, sample: Sample, groups: Sequence[Group]) -> Fit:
    """Return the verdict that there is no orbit, with the reason."""
    _check_the_rest(sample)
    if best is None:
        kind = " or ".join(map(str, groups)) or "any group"
        reason = f"No orbit of {kind} fits better than a cloud with no structure."
    else:
        reason = f"The best orbit, of {best.orbit.group}, {best.objection}."
    k = min(len(cloud.variances), _PREVIEW_COMPONENTS)
    return Fit(
        verdict="none",
        representation=None,
        symmetry=Symmetry(0, ()),
        residual=cloud.scale * float(np.sqrt(cloud.variances.sum())),
        explained=0.0,
        coverage=0.0,
        inliers=np.zeros(len(sample.source), dtype=bool),
        score=0.0,
        rule="free",
        reason=reason,
        span=Span(cloud.center, cloud.axes[:, :k], cloud.scale),
        frame=np.eye(k),
        base=np.zeros(k),
        preview=cloud.points[:_PREVIEW, :k],
        **_common(cloud, groups),
    )

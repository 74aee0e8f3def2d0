"""The choice among the findings on one cloud."""

import numpy as np

from .finding import BAND, MOST, Finding
from .residuals import THIN

_CLEARLY_MORE, _FAR_MORE = 0.2, 3.0  # nats a row


def best_of(findings: list[Finding]) -> Finding | None:
    """Return the finding that describes the cloud best, whether it makes an orbit of it or not."""
    if not findings:
        return None
    best = findings[0]
    for found in findings[1:]:  # earlier ones are simpler, so a later one must do clearly better
        larger = found.representation.dim > best.representation.dim
        if _standing(found, _CLEARLY_MORE + 2 * larger * found.score.error) > _standing(best):
            best = found
    if best.objection:
        return best
    closer = (found for found in findings if found is not best and _overrules(found, best))
    return max(closer, key=lambda found: found.score.value, default=best)


def is_overruled(finding: Finding, others: list[Finding]) -> bool:
    """Whether some far closer fit shows that an accepted orbit is not the cloud's."""
    return any(_overrules(other, finding) for other in others if other is not finding)


def vetoes(refused: Finding | None, accepted: Finding) -> bool:
    """Whether a fit under a likelier noise model shows the cloud better, and as no orbit."""
    if refused is None or refused.objection in (None, "blob") or accepted.exact:
        return False
    as_simple = refused.representation.dim <= 2 * accepted.representation.dim
    return refused.score.value > accepted.score.value and (as_simple or refused.spans_cloud)


def _standing(finding: Finding, handicap: float = 0.0) -> tuple[bool, bool, float]:
    passes = not finding.objection
    return passes, passes and not finding.shared, finding.score.value - handicap


def _is_plainer(found: Finding, loose: Finding) -> bool:
    """Whether algebra gave both, and the first is another orbit that is no larger."""
    own, other = found.representation, loose.representation
    small = found.orbit.dim <= loose.orbit.dim and own.dim <= other.dim
    return found.algebraic and loose.algebraic and small and not own.is_orbit_equivalent(other)


def _overrules(found: Finding, loose: Finding) -> bool:
    """Whether a closer fit shows that a loose orbit only passes through something else.

    That may be an open curve, a surface or layers, and with more harmonics it must be far closer.
    A far longer curve may just follow each turn of a cycle, if those keep within a narrow band.
    """
    close = loose.traces_cloud or (loose.orbit.dim == 1 and loose.width < 2 * THIN)
    if close and found.n_inliers < loose.n_inliers:
        return False  # any gap is where it left rows out
    lead = found.score.value - loose.score.value
    if found.objection == "open" and not loose.closed and found.n_inliers > loose.n_inliers:
        return lead > _CLEARLY_MORE  # it follows the curve further than the arc does
    if found.orbit.dim < loose.orbit.dim and found.algebraic and found.undistorted:
        return lead > 0  # a subgroup, which has too few coefficients to follow chance
    if _is_plainer(found, loose):
        return lead > _CLEARLY_MORE  # the loose one winds on until it escapes the objection
    if lead < _FAR_MORE:
        return False
    if loose.orbit.dim > 1:
        covered = found.objection == "sheet" and not loose.single_valued
        return found.orbit.dim < loose.orbit.dim or (covered and found.orbit.dim == loose.orbit.dim)
    short = found.orbit.dim == 1 and found.probes.log_volume < loose.probes.log_volume + np.log(4)
    follows = found.single_valued and found.noise < 0.15 and found.placement.inliers.mean() > MOST
    return follows and (short or loose.cross_section.width > BAND)

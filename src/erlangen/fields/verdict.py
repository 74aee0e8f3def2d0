"""From a spectrum of defects to an algebra and a verdict."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._typing import Array
from .defects import Condition, Spectrum
from .jets import Jet
from .library import Fields
from .monomials import Monomials

Verdict = Literal["exact", "approximate", "none", "undetermined"]

# The first fields are a candidate if their defects are below this, and the next is twice theirs.
_NEAR, _JUMP = 0.25, 2.0
# Defects below this are the rounding of the function, or of the solver that simulated it.
ROUNDING = 1e-6
# A squared defect is real if it is this many times what the error alone would give.
_EXCESS = 3.0
# An algebra with a defect below this is the answer even if only a part of it is exact.
SLIGHT = 0.1
# What a regression leaves unexplained may be noise, or structure that it cannot resolve. Above
# this share of the spread, the symmetry of the explained part says little about the function.
_UNEXPLAINED = 0.5
# The weak test allows for error bars whose variance is too small by the first factor, and then for
# this many standard deviations of its statistic.
_MISJUDGED, _DEVIATIONS = 1.3, 4.0
_TEST_FUNCTIONS = 70
# No equation is trusted beyond this share of the median variance.
_VARIANCE_FLOOR, _REWEIGHTINGS = 0.3, 12


@dataclass(frozen=True, eq=False)
class Candidate:
    """The first fields of a spectrum, where they stand apart from the rest.

    Attributes
    ----------
    fields : Fields
    perturbations : ndarray, shape (B, k, size)
        Draws of the error in their coefficients.
    measured : ndarray, shape (M * m, k)
        Their defects at the points.
    floor : float
        The largest defect that error alone would give one of them.
    jump : float
        The ratio of the next field's expected defect to the largest of theirs.
    exact : bool
    """

    fields: Fields
    perturbations: Array
    measured: Array
    floor: float
    jump: float
    exact: bool

    @property
    def defect(self) -> float:
        """The largest of the fields' defects."""
        return float(np.linalg.norm(self.measured, axis=0).max())


def candidates(spectrum: Spectrum) -> list[Candidate]:
    """Return the algebras that a spectrum suggests, smallest first."""
    expected = np.maximum(np.hypot(spectrum.defects, spectrum.floors), ROUNDING)
    jumps = np.append(expected[1:], 1.0) / expected
    # A jump to a field that is merely unresolved does not tell the dimension.
    broken = np.append(spectrum.defects[1:] ** 2 > _EXCESS * spectrum.floors[1:] ** 2, True)
    counts = np.flatnonzero((expected < _NEAR) & (jumps > _JUMP) & broken) + 1
    if not len(counts) or spectrum.condition.jet.noise > _UNEXPLAINED:
        return []
    errors = spectrum.errors(counts[-1])
    return [_refine(spectrum, errors[..., :count], float(jumps[count - 1])) for count in counts]


def _refine(spectrum: Spectrum, errors: Array, jump: float) -> Candidate:
    """Tilt the first fields towards the later ones by weighted least squares, and test them.

    Data near a surface fix the derivatives along it far better than those across it. So now that
    the fields are roughly known, each equation is weighted by the error along them.
    """
    count, jet = errors.shape[2], spectrum.condition.jet
    first, later = np.split(spectrum.measured, [count], axis=1)
    # A later field whose defect the data leave open must not be leant on.
    penalties = np.diag(np.maximum(spectrum.floors**2 - spectrum.defects**2, ROUNDING**2)[count:])

    def least_squares(variances: Array) -> tuple[Array, Array]:
        weights = (
            1 / np.sqrt(_VARIANCE_FLOOR + variances / (np.median(variances) + 1e-300))[:, None]
        )
        design = weights * later
        return weights, -np.linalg.solve(design.T @ design + penalties, (weights * design).T)

    variances = np.mean(errors**2, axis=(0, 2)) if len(errors) > 1 else np.ones(len(first))
    weights, solver = least_squares(variances)
    tilt, tilts = solver @ first, solver @ errors
    measured = first + later @ tilt
    surest = np.linalg.norm(weights * measured, axis=0).max() / np.sqrt(np.mean(weights**2))
    exact = surest < max(ROUNDING, jet.bias) or _is_error(
        spectrum.condition, weights * measured, weights * (errors + later @ tilts)
    )
    # An interpolant is far worse than its error bars at a few points, which their defects betray.
    if exact and jet.noise < jet.bias:
        for _ in range(_REWEIGHTINGS):
            tilt = least_squares(variances + np.mean(measured**2, axis=1))[1] @ first
            measured = first + later @ tilt
    return Candidate(
        spectrum.fields.combine(np.hstack([np.eye(count), tilt.T])),
        perturbations=tilts.mT @ spectrum.fields.coefficients[count:],
        measured=measured,
        floor=float(spectrum.floors[:count].max()),
        jump=jump,
        exact=bool(exact),
    )


def _is_error(condition: Condition, measured: Array, errors: Array) -> bool:
    """Test whether defects are like draws of their error.

    Errors of a derivative are mostly rough, and breaks are mostly smooth. So the defects are also
    compared in weak form, through their moments against low monomials, where a break stands out.
    """
    if (measured**2).sum() > _EXCESS * (errors**2).sum() / len(errors):
        return False
    if len(errors) == 1:
        return True
    z = condition.chart.coordinates(condition.points)
    choices = [Monomials(z.shape[1], degree) for degree in (4, 3, 2)]
    few = (each for each in choices if each.size <= min(_TEST_FUNCTIONS, len(z)))
    design = next(few, Monomials(z.shape[1], 1)).design(z)
    tests = np.linalg.qr(np.sqrt(condition.weights)[:, None] * design)[0].T
    moments = tests @ np.vstack([measured[None], errors]).reshape(1 + len(errors), len(z), -1)
    variances = np.mean(moments[1:] ** 2, axis=0) + ROUNDING**2 / moments[0].size
    statistic, *null = np.mean(moments**2 / variances, axis=(1, 2))
    return bool(statistic < _MISJUDGED + _DEVIATIONS * np.std(null))


def choose(found: list[Candidate]) -> Candidate | None:
    """Return the clearest candidate, among the exact and the slightly broken if there are any.

    With noise, a part of a slightly broken algebra may pass the test by chance. Without, it is
    what the caller came for.
    """
    exact = [each for each in found if each.exact][-1:]
    if not exact:  # Between broken algebras, it matters little how slight a slight defect is.
        return max(found, key=lambda each: each.jump * min(each.defect, SLIGHT), default=None)
    if exact[0].floor < ROUNDING:
        return exact[0]
    slight = [each for each in found if not each.exact and each.defect < SLIGHT]
    return max(exact + slight, key=lambda each: each.jump)


def rules_out_all(spectrum: Spectrum) -> bool:
    """Return whether every combination of the fields has a defect that error cannot explain."""
    excess = spectrum.measured.T @ spectrum.measured - _EXCESS * spectrum.noise
    return bool((np.linalg.eigvalsh(excess) > ROUNDING**2).all())


def resolution(floor: float, jet: Jet) -> float:
    """Return the least defect that would have been told from error.

    A rough break that is smaller than the noise looks like more noise, whatever the error bars.
    """
    return min(1.0, max(float(np.sqrt(_EXCESS)) * floor, jet.noise, 2 * jet.bias, ROUNDING))

"""What the search learnt of an orbit, beyond its model."""

from dataclasses import dataclass

import numpy as np

from ..groups import Symmetry
from ..groups.stabilizer import commuting_symmetries
from .inference.fourier import has_fourier_basis
from .inference.nearest import EXACT
from .result import Result, Verdict
from .verdict.finding import Finding
from .verdict.structure import Estimate


@dataclass(frozen=True)
class Evidence:
    """A verdict, and the figures that go with it into a fit.

    `slack` is the distance in radii within which no row is an outlier. `unevenness` is how far
    the coordinates lie from those of constant speed, in radians.
    """

    verdict: Verdict
    score: Estimate
    coverage: float
    symmetry: Symmetry
    proposal: str
    slack: float = EXACT
    unevenness: float = 0.0

    @classmethod
    def of(cls, finding: Finding, verdict: Verdict = "orbit") -> "Evidence":
        return cls(
            verdict,
            finding.score if np.isfinite(finding.score.value) else Estimate(0.0, 0.0),
            finding.coverage,
            finding.symmetry or _symmetry(finding),
            finding.proposal,
            finding.placement.slack,
            0.0 if finding.convention == "free" else _unevenness(finding),
        )

    @classmethod
    def of_fit(cls, fit: Result) -> "Evidence":
        score = Estimate(fit.score, fit.score_error)
        return cls(fit.verdict, score, fit.coverage, fit.symmetry, fit.proposal)

    def warp(self, rule: str, count: int) -> float:
        """Return the error that the choice of coordinates may add, in radians.

        Under a convention, it is judged by the distance to the other natural one, constant speed,
        with half as much again since that errs too.
        """
        if rule in ("free", "time"):
            return 0.0
        # Even random draws stray from even spacing, as a Brownian bridge does.
        return float(
            np.hypot(1.5 * self.unevenness, 2 * np.pi / np.sqrt(12 * count) * (rule == "even"))
        )


def _unevenness(finding: Finding) -> float:
    if finding.orbit.dim > 1:
        return float(
            np.std(finding.probes.shares) * len(finding.probes.shares) / finding.orbit.dim**2
        )
    turns = np.exp(1j * (finding.arc_angles - finding.elements[:, 0]))
    return float(np.std(np.angle(turns / turns.mean())))


def _symmetry(finding: Finding) -> Symmetry:
    """Return the whole symmetry of an orbit of a torus or of SU(2).

    A torus has no more. For SU(2) the rest commutes with it, and is a subalgebra of su(2).
    """
    orbit, group, tolerance = finding.orbit, finding.orbit.group, min(finding.noise, 0.1)
    plain = group.abelian or not has_fourier_basis(group)
    extra = 0 if plain else commuting_symmetries(orbit.representation, orbit.base, tolerance)
    factors = {0: (), 1: ("U1",)}.get(extra, ("A1",))
    return Symmetry(group.dim + (3 if extra > 1 else extra), group.factors + factors)

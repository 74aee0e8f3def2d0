"""The verdict on a fitted orbit, and the choice among several."""

from dataclasses import dataclass
from functools import cached_property

from ...groups import Representation, Symmetry
from .evidence import Evidence

_MIN_GAIN = 0.05  # nats a point; a ring reaches it while its noise is under a quarter of its radius
_BEND_GAIN = 0.2  # what each further normal gains on a filled sheet that is merely curved
_SEARCH_GAIN = 8.0  # nats in all that the best of thousands of possible orbits gains by chance
_MIN_COVERAGE = 0.48  # half, less the gaps that sampling leaves at the ends of an arc
_CHANCE_HOLES = 0.02  # share of an orbit, for each dimension, that sampling may leave in holes
_AS_WIDE = 0.63  # residuals this wide beside the orbit are another dimension of the cloud
_MISSING = 0.6  # of a dimension; sampling alone gives up to 0.3
_LAYERED = 1.45  # noise gives 1, and a sheet about 2
_LAYERED_JITTER = 2.5  # noise ten times as wide in one direction stays below this
_CLUSTERED = 4.1  # spreads between centres; the density between them falls to a quarter
_THIN = 0.02  # in radii: scatter that cannot hide another dimension
_JITTER = 0.2  # in radii: scatter that may be noise although it favours one direction
_MAJORITY = 0.7  # of the points, when the rest form a structure of their own
_CLEARLY_MORE, _FAR_MORE = 0.2, 3.0  # nats a point


@dataclass(frozen=True, eq=False)
class Finding(Evidence):
    """A fitted orbit and its verdict.

    Attributes
    ----------
    rule : str
        What fixed the coordinates, as in `Fit.rule`.
    symmetry : Symmetry or None
        The cloud's whole symmetry, if the orbit was found within it.
    """

    rule: str = "free"
    symmetry: Symmetry | None = None

    @property
    def representation(self) -> Representation:
        return self.orbit.representation

    @property
    def closed(self) -> bool:
        """Whether the points visit the whole orbit."""
        return self.coverage >= 1 - _CHANCE_HOLES * max(self.orbit.dim, 2)

    @property
    def promising(self) -> bool:
        """Whether the fit passes the tests that a few rows are enough for."""
        return (self.width < _THIN or self.gain > 0) and not self._incomplete

    @property
    def _incomplete(self) -> bool:
        return self.width > _AS_WIDE * self.orbit_width

    @property
    def _needed_gain(self) -> float:
        bends = min(self.representation.dim - self.orbit.dim - 1, 4)
        return _MIN_GAIN + _BEND_GAIN * bends + _SEARCH_GAIN / len(self.placement.points)

    @cached_property
    def objection(self) -> str | None:
        """Why the cloud is not this orbit, in words, or None if it is."""
        if self.gain < self._needed_gain:
            return "fits no better than a cloud with no structure"
        # The corners of a cube lie on a sphere, so twice 2^dim points prove nothing.
        if len(self.placement.points) < 5 * 2**self.orbit.dim:
            return "has too many dimensions for so few distinct points to fill"
        if self._incomplete:
            return "leaves out a direction along which the cloud is about as wide"
        if self.coverage < _MIN_COVERAGE:
            return f"is visited along only {self.coverage:.0%} of its extent"
        if self.missing_dimensions > _MISSING:
            return "has more dimensions than the cloud, which lies on it in clumps or strands"
        # With few harmonics, a misfit can make any curve seem closed once one axis is flat.
        if self.folded or (self.rule == "free" and self.flat and not self.undistorted):
            return "lies flat on itself, so the cloud is only its shadow"
        if self.width > _THIN and self.separation > _CLUSTERED:
            return "passes through a few separate clusters"
        if not self.closed and not (self.undistorted and self.rule == "free"):
            return "is not closed by the points, and no finite set of weights fits them"
        limit = _LAYERED_JITTER if self.scatter < _JITTER and self.tailed else _LAYERED
        if min(self.width, self.scatter) > _THIN and self.layering > limit:
            return "runs through a cloud that spreads around it in sheets or strands"
        if self.symmetry and self.noise > 2 * _THIN and not self.radial:
            return "fits the ellipsoid that the points lie on, but not the points"
        if self.shared and self.placement.inliers.mean() < _MAJORITY:
            return "holds only one part of the cloud"
        return None

    @property
    def _spans_all(self) -> bool:
        return self.representation.dim >= len(self.orbit.center) - 1

    @property
    def truncated(self) -> bool:
        """Whether this finite fit leaves a distortion that more harmonics have room to take up."""
        return self.rule == "free" and not (self._spans_all or self.undistorted)

    @cached_property
    def conclusive(self) -> bool:
        """Whether this is an orbit and nothing is left for another to explain."""
        if self.objection or self.shared:
            return False
        if self.rule != "free":
            return self.single_valued
        # Outliers just beyond the inliers are a misfit that tails off, and those of an open
        # orbit may be the rest of a better one.
        doubtful = ~self.placement.inliers
        if self.closed:
            doubtful &= self.placement.squares < 2 * self.placement.cut
        noise_alone = self.undistorted and self.isotropic and doubtful.mean() < 0.01
        return noise_alone or (self._spans_all and self.scatter < _THIN)


def _standing(finding: Finding, handicap: float = 0.0) -> tuple[bool, bool, bool, float]:
    passes = not finding.objection
    return (
        passes,
        passes and not finding.shared,
        passes and not finding.truncated,
        finding.gain - handicap,
    )


def best_of(findings: list[Finding]) -> Finding | None:
    """Return the finding that describes the cloud best, whether it makes an orbit of it or not.

    That is the best one with no objection, unless another of its dimension fits to the noise
    and gains far more: a short arc is no ring, though a loose ring passes near it.
    """
    best = None
    for found in findings:  # earlier findings are simpler, so a later one must do clearly better
        if best is None or _standing(found, _CLEARLY_MORE) > _standing(best):
            best = found
    if best is None or best.undistorted:
        return best
    far_better = (
        found
        for found in findings
        if found.gain > best.gain + _FAR_MORE
        and found.orbit.dim == best.orbit.dim
        and found.undistorted
    )
    return max(far_better, key=lambda found: found.gain, default=best)

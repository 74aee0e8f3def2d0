"""A fitted orbit, and the four questions that it must answer.

Each question returns None, or the key in `REASONS` of what the cloud looks like instead.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._typing import Array
from ...groups import Representation, Symmetry, lattice
from ..inference.fourier import HomogeneousSpace
from . import closure, rivals, shape, sheet, structure
from .coverage import Probes
from .residuals import THIN, HeldOut
from .structure import SIGNIFICANT, Estimate

_HALF = 0.48  # of an orbit, less the gaps that sampling leaves at the ends of an arc
_CHANCE_HOLES = 0.02  # share of an orbit, for each dimension, that sampling may leave in holes
_PATH_HOLES = 0.2  # the same in all, for a random path through a torus
_NEARLY_CLOSED = 0.85  # a series may hurry through a stretch where its signal is weak
BAND = 0.2  # in radii: a ring may vary this much from turn to turn, and still be one ring
CLEAN = 0.1  # in radii: more noise is worth the choice of a model for it
MOST = 0.7  # of the rows; an orbit with fewer is not the cloud's


@dataclass(frozen=True, eq=False)
class Finding(HeldOut):
    """A fitted orbit and its verdict.

    Attributes
    ----------
    rule : str
        What fixed the coordinates, as in `Fit.rule`.
    proposal : str
        Where the first guess came from.
    symmetry : Symmetry or None
        The cloud's whole symmetry, if the orbit was found within it.
    bent : bool
        Whether the harmonics share directions, so that the action is not linear.
    counts : ndarray or None
        The rows as they were counted, if the cloud is a transform of counts.
    """

    rule: str = "free"
    proposal: str = ""
    symmetry: Symmetry | None = None
    bent: bool = False
    counts: Array | None = None

    @property
    def representation(self) -> Representation:
        return self.orbit.representation

    @cached_property
    def score(self) -> Estimate:
        """The held-out nats a row gained over the Gaussian of the same covariance."""
        return structure.log_likelihood_ratio(self, rivals.gaussian_log_density)

    @cached_property
    def margin(self) -> Estimate:
        """The same over the best filled ellipsoid, which is a harder rival."""
        return structure.log_likelihood_ratio(self, rivals.filled_log_density)

    @cached_property
    def coverage(self) -> float:
        """The share of the orbit that the points visit."""
        if self.rule == "time":  # the coordinate is firmer than the series, where that has no data
            space = HomogeneousSpace.defining(self.orbit.group)
            probes = Probes(space.orbit)
            return probes.coverage(probes.place(self.elements, space.points(self.elements)))
        if self._clusters is not None:  # repeats would make a hole of every step between them
            return self.probes.coverage(
                self.places[np.unique(self._clusters, return_index=True)[1]]
            )
        return self.probes.coverage(self.places)

    @property
    def closed(self) -> bool:
        holes = _PATH_HOLES if self.rule == "time" else _CHANCE_HOLES * max(self.orbit.dim, 2)
        return self.coverage >= 1 - holes

    @property
    def exact(self) -> bool:
        """Whether finitely many weights fit the points to the noise."""
        if self.rule != "free" or not self.undistorted:
            return False
        # Under thick noise, a series with every low harmonic would fit any loop as well.
        return self.width < 3 * THIN or (self.isotropic and self.proposal != "mixture")

    @cached_property
    def shared(self) -> bool:
        """Whether the outliers hold a structure of their own."""
        return shape.more_structure(self.placement.points, self.placement.inliers)

    @cached_property
    def cross_section(self) -> shape.CrossSection:
        return shape.cross_section(self)

    @cached_property
    def layered(self) -> bool:
        """Whether the cloud has a further dimension, with the edge of a band and not tails."""
        if min(self.width, self.scatter) <= THIN:
            return False
        if self.isotropic and self.noise < 5 * THIN and not self.wide:
            return False
        # Noise has a kurtosis of 3 or more, and a sheet 1.8 or less. Between, look for its order.
        edge = 2.3 if self.wide or self.in_strands else 2.05
        return not self.fills_cloud and self.cross_section.kurtosis < edge

    @property
    def twisted(self) -> bool:
        """Whether that dimension turns with the orbit, as no idle column does."""
        return self.layered and self.cross_section.width > 1.25 * self.width

    @property
    def promising(self) -> bool:
        """Whether the fit passes the tests that a few rows are enough for."""
        if self.placement.variance < (THIN * self.orbit.radius) ** 2:
            return True
        fits = self.margin.value > 0 and not shape.leaves_a_direction(self)
        return fits and self.coverage > _HALF / 2

    @cached_property
    def objection(self) -> str | None:
        """What the cloud looks like by the first question that fails, or None for an orbit."""
        return self._structure() or self._closure() or self._coordinate() or self._whole()

    def _structure(self) -> str | None:
        """Is there structure? The orbit must beat every filled ellipsoid on held-out rows."""
        count, dim = len(self.placement.points), self.orbit.dim
        # The corners of a cube lie on a sphere, so twice 2^dim points prove nothing.
        if dim > 1 and count < (8 if self.exact else 40) * 2**dim:
            return "blob"
        # Where noise outweighs the orbit it also orders the rows, and many harmonics follow it.
        if self.scatter > 1 and count < 16 * self.representation.dim:
            return "blob"
        if self.margin.value < SIGNIFICANT * self.margin.error:
            return "blob"
        evident = self.margin.value > 3 * SIGNIFICANT * self.margin.error
        if shape.leaves_a_direction(self, evident=evident):
            return "blob"
        if dim > 1 and shape.has_idle_factor(self):
            return "blob"
        # A thick loop also gains on a sheet, if that is curved or has corners.
        thick = dim == 1 and self._shows_hole and self.noise > 4 * THIN
        return "filled" if thick and sheet.is_dense_inside(self) else None

    @property
    def _shows_hole(self) -> bool:
        """Whether this is a ring or a sphere that some linear view should show as hollow."""
        winds = self.orbit.dim == 1 and (1,) not in self.representation.irreps
        return sheet.encloses(self.orbit) and not (winds and self.algebraic and self.undistorted)

    def _closure(self) -> str | None:
        """Is it closed, and in one piece? An open orbit must be determined by the part seen."""
        half = self.coverage >= _HALF + 3 * self.noise  # noise spreads the edge of a part
        if self.orbit.dim > 1:
            # In many dimensions a wide hole escapes notice, so a loose fit proves nothing.
            traced = self.orbit.dim == 2 or (self.orbit.dim == 3 and self.single_valued)
            closed = self.closed and (self.exact or self.width < 3 * THIN or traced)
            return None if closed or (self.exact and half) else "patch"
        if (labels := self._clusters) is not None:
            count = 1 / np.sum((np.bincount(labels) / len(labels)) ** 2)
            visits = round(count) > rivals.FEW_CLUSTERS and self.undistorted
            if not (visits and closure.predicts_clusters(self, labels)):
                return "clusters"
            return None if self.closed or (self.exact and half) else "open"
        if self.exact and (self.closed or (half and closure.extrapolates(self))):
            return None
        if self.algebraic and self.closed and self.width < THIN:  # a misfit too slight for a break
            return None
        looped, pieces = closure.loop(self, strands=self.layered)
        if not looped:
            return "pieces" if pieces > 1 else "open"
        # Separate trials of one motion are separate chains too, but they keep within a band.
        if closure.in_chains(self) and (self.single_valued or self.cross_section.width > BAND):
            return "pieces"
        return "open" if self.coverage < _NEARLY_CLOSED or closure.has_long_step(self) else None

    @cached_property
    def _clusters(self) -> Array | None:
        return closure.clusters(self) if self.orbit.dim == 1 else None

    def _coordinate(self) -> str | None:
        """Is the coordinate determined? Few rows may be as near to a distant part of the orbit."""
        if self.exact and self.noise < THIN:
            return None
        weights = self.representation.weights
        if weights is not None and lattice.right_inverse(weights) is None:
            return "folded"  # the weights have a common factor, so it goes round several times
        # Large weights bring a true orbit near itself, and thick noise strays across any ring.
        allowed = 0.5 if self.exact else max(0.005 * self.orbit.dim**2, 4.5 * self.noise**2)
        allowed = max(allowed, _PATH_HOLES) if self.rule == "time" else allowed  # time tells apart
        return "folded" if shape.ambiguous_share(self) > allowed else None

    def _whole(self) -> str | None:
        """Is it the whole cloud, and the least group?"""
        dim = self.orbit.dim
        if dim > 1 and self.probes.lacks_a_dimension(self.places, self.noise * self.orbit.radius):
            return "strands"
        if self.layered and self.cross_section.width > BAND / min(dim, 2) and not self._is_motion:
            return "sheet"
        if self.noise > 2 * THIN and self._clusters is None and structure.is_few_clusters(self):
            return "clusters"  # they touch, so that none stands apart
        if self.shared and not self.closed:  # the outliers are the rest of what it follows in part
            return "open" if dim == 1 else "patch"
        if self._may_be_an_edge and sheet.spans_middle(self, self.counts):
            return "filled"
        return "minority" if self.shared and self.placement.inliers.mean() < MOST else None

    @property
    def _may_be_an_edge(self) -> bool:
        """Whether the rows scatter widely around the orbit, and not as the turns of a motion."""
        thin = self.scatter < 2.5 * THIN or (self._is_proven and self.noise < 4 * THIN)
        if thin or not self._shows_hole:
            return False
        return self.orbit.dim > 1 or not (shape.is_circling(self) or self.steady)

    @property
    def _is_motion(self) -> bool:
        """Whether the strands of a ring are turns of one motion, which run through each other."""
        moving = self.orbit.dim == 1 and shape.is_circling(self)
        return moving and closure.loop(self, strands=True)[1] <= 1

    @cached_property
    def spans_cloud(self) -> bool:
        """Whether the orbit holds nearly every row, and the cloud has no dimension beside it."""
        near = self.placement.inliers.mean() > 0.9 and self.noise < 0.15
        return near and self.margin.value > 0 and self.single_valued

    @property
    def traces_cloud(self) -> bool:
        """Whether, moreover, it is a curve."""
        return self.orbit.dim == 1 and self.spans_cloud

    @property
    def spans_all(self) -> bool:
        """Whether the harmonics leave no room for more, in a linear action."""
        return self.representation.dim >= len(self.orbit.center) - 1

    @property
    def is_varying_cycle(self) -> bool:
        """Whether this is a ring of strands, whose residuals are no noise to fix an angle by."""
        algebraic = self.algebraic and (self.undistorted or self.spans_all)
        return self.orbit.dim == 1 and self.scatter > 2 * THIN and not algebraic and self.in_strands

    @property
    def convention(self) -> str:
        """The rule, allowing that a series cut short fixes its coordinates by convention too."""
        # Few rows cannot tell a misfit from noise, but weights that algebra finds are finite.
        unsure = self.wide and self.width > 3 * THIN and not self.algebraic
        cut_short = unsure or not (self.undistorted or self.spans_all)
        return "smooth" if cut_short and self.rule == "free" else self.rule

    @property
    def algebraic(self) -> bool:
        return self.proposal in ("quadrics", "discrepancy", "Lie PCA")

    @property
    def _is_proven(self) -> bool:
        """Whether algebra found weights that fit to the noise. Large ones may crowd the middle."""
        return self.exact and self.algebraic

    @cached_property
    def conclusive(self) -> bool:
        """Whether this is an orbit and nothing is left for another to explain."""
        if self.objection or self.shared or self.layered:
            return False
        if self._clusters is not None and (1,) not in self.representation.irreps:
            return False  # a shorter curve may visit them in another order
        if self.proposal == "mixture" or self.bent or self.rule == "time":
            return self.undistorted and not self.wide  # it has every harmonic above the noise
        if self.rule != "free":
            # A curve whose strands were joined wrongly can be spread evenly too.
            return self.single_valued and (self.rule == "orthogonal" or self.orbit.dim > 1)
        # Outliers just beyond the inliers are a misfit that tails off, and those of an open
        # orbit may be the rest of a better one.
        doubtful = ~self.placement.inliers
        if self.closed:
            doubtful &= self.placement.squared_distances < 2 * self.placement.cut
        if doubtful.mean() >= 0.01:
            return False
        if self.exact and self.radial:
            return not self.wide or self.single_valued
        # A linear action is preferred, unless it is so plain that any shape would show it.
        telling = len(self.representation.irreps) > self.orbit.group.dim or self.orbit.dim > 2
        return telling and self.spans_all and self.scatter < THIN

    def __str__(self) -> str:
        return (
            f"From {self.proposal}: {self.orbit.group} {self.representation}, rule {self.rule}, "
            f"score {self.score.value:.2f} +/- {self.score.error:.2f}, noise {self.noise:.3f}, "
            f"inliers {self.placement.inliers.mean():.0%}: {self.objection or 'accepted'}"
        )

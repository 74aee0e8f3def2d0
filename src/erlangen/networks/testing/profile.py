"""A graph as a density on the hyperbolic plane, which is how the effect size sees it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..._typing import Array
from ...hyperbolic.alignment import Cloud, representatives
from ...hyperbolic.density import KernelDensity
from ...hyperbolic.geometry import karcher_mean, slide
from ..embedding.hops import MAX_EXACT_NODES, scale_hops

# A kernel half a hop wide: hop counts hold no finer detail. One bandwidth for every graph makes
# distances comparable from pair to pair.
BANDWIDTH = 0.125
# Scalings are smooth at this bandwidth; more starts seldom find a better isometry.
_STARTS = 2


@dataclass(frozen=True, eq=False)
class Profile:
    """The density estimate of a graph's scaling, and each point's degree as a share of nodes."""

    density: KernelDensity
    shares: Array

    @classmethod
    def from_adjacency(cls, adjacency: sparse.csr_array) -> "Profile":
        """Scale a graph, and centre the estimate at its mean."""
        r, theta = scale_hops(adjacency)
        # Distances between estimates cost the square of their sizes, so large graphs are sampled.
        rows = representatives(Cloud(r, theta, np.full(r.size, 1 / r.size)), MAX_EXACT_NODES)
        length, direction = karcher_mean(r[rows], theta[rows])
        density = KernelDensity(*slide(r[rows], theta[rows], -length, direction), BANDWIDTH)
        return cls(density, np.diff(adjacency.indptr)[rows] / (r.size - 1))


def align_pair(a: Profile, b: Profile) -> tuple[Profile, Profile]:
    """Lay two profiles over each other, in a way that does not depend on which comes first."""
    if a.density.r.sum() > b.density.r.sum():
        return align_pair(b, a)[::-1]
    return a, replace(b, density=a.density.align(b.density, n_starts=_STARTS))

"""Features of equal-sized blocks of two graphs, at equal density.

Under the null, blocks of the same size have the same distribution in both graphs, whatever the
sizes of the graphs. The denser graph's edges are thinned at random, which keeps this true when its
model is the other's multiplied by a constant.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..._typing import Array
from .features import block_features, ranked_edges

# Counting cycles costs the square of a block's mean degree, so dense graphs get smaller blocks.
MOST_BLOCK_DEGREE = 24.0
# Beside a small graph, more blocks than this from a large one would barely lower the variance.
_MOST_BLOCKS = 32
# The extra thinning that measures a slope: small for its bias, not so small that it is noise.
_SLOPE_STEP = 0.07


@dataclass(frozen=True, eq=False)
class Source:
    """A graph in the form that blocks are cut from."""

    n: int
    edges: Array

    @classmethod
    def from_adjacency(cls, adjacency: sparse.csr_array) -> "Source":
        """Prepare a simple undirected graph."""
        return cls(adjacency.shape[0], ranked_edges(adjacency))

    @property
    def density(self) -> float:
        """The share of pairs that are linked."""
        return len(self.edges) / (self.n * (self.n - 1) / 2)

    def thin(self, density: float, rng: np.random.Generator) -> "Source":
        """Return the graph with just enough of its edges, chosen at random, to have `density`."""
        count = max(round(len(self.edges) * density / self.density), 1)
        return Source(self.n, self.edges[rng.permutation(len(self.edges)) < count])

    def cut(self, shuffles: int, size: int, density: float, rng: np.random.Generator) -> Array:
        """Return the features, shape (shuffles, blocks, features), after thinning to `density`."""
        shape = shuffles, min(self.n // size, _MOST_BLOCKS), size
        return block_features(self.edges, self.n, shape, density / self.density, rng)

    def cut_with_slope(
        self, shuffles: int, paired: int, size: int, density: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return `cut`, and the mean derivative by log `density` in its first `paired` shuffles."""
        # The copy repeats the same blocks and coin tosses, so little noise is left in the slope.
        fewer = self.cut(paired, size, density * (1 - _SLOPE_STEP), deepcopy(rng))
        features = self.cut(shuffles, size, density, rng)
        return features, (features[:paired] - fewer).mean(axis=(0, 1)) / _SLOPE_STEP

    def linearise(self, features: Array, slope: Array) -> Array:
        """Return block features with the effect of estimating the thinning rate added in.

        The rate comes from the observed densities, so a block that raises its graph's density also
        shifts every feature of the comparison. That changes variances, but no expectation.
        """
        return features - slope * (features[..., :1] / self.density - 1)


def block_size(sources: Sequence[Source], least_blocks: int) -> tuple[int, float]:
    """Return the number of nodes in a block, and the common density."""
    density = min(source.density for source in sources)
    largest = min(source.n for source in sources) // least_blocks
    return min(largest, int(MOST_BLOCK_DEGREE / density)), density

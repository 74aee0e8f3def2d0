"""The permutation test: exchange the disjoint blocks of one split between the graphs."""

import numpy as np

from ..._typing import Array
from .blocks import Source
from .evidence import Contrast, Evidence, weigh
from .permutations import Relabellings

# Five blocks a graph allow p-values down to 1/126. More would see fewer of the edges.
LEAST_BLOCKS = 5
# Ten blocks cannot estimate a correlation matrix, so it is shrunk hard.
_RIDGE = 1.0
# Features are averaged over this many thinnings, which takes out most of their noise.
_THINNINGS = 8


def exact_test(
    sources: tuple[Source, Source], n_resamples: int, rng: np.random.Generator
) -> Evidence:
    """Test whether two graphs are induced on independently drawn nodes of one model.

    Under that null the blocks are independent and identically distributed, so the p-values are
    valid at every size. For the aspects other than density, every block is thinned to the number
    of edges in the sparsest: that treats all blocks alike, and needs no estimate of a rate.
    """
    # The size depends on the numbers of nodes alone: a choice from the edges would break exactness.
    size = min(source.n for source in sources) // LEAST_BLOCKS
    first, second = (source.split(size, rng) for source in sources)
    blocks = first + second
    fewest = min(len(block.links.edges) for block in blocks)
    raw = np.array([block.whole(rng) for block in blocks])
    thinned = np.mean(
        [[block.thin(fewest, rng).whole(rng) for block in blocks] for _ in range(_THINNINGS)],
        axis=0,
    )
    thinned[:, 0] = raw[:, 0]
    contrasts = Relabellings.draw((len(first), len(second)), False, n_resamples, rng).contrasts

    def permute(values: Array) -> Contrast:
        pooled = values - values.mean(axis=0)
        return Contrast.from_differences(
            sources[0].names, pooled.T @ contrasts.T, np.cov(pooled.T), _RIDGE
        )

    at_equal_density = permute(thinned)
    means = np.array([part.mean(axis=0) for part in np.split(thinned, [len(first)])])
    return weigh(permute(raw), at_equal_density, at_equal_density.features(means))

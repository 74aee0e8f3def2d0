"""The permutation test: exchange the disjoint blocks of one split between the graphs."""

import numpy as np

from ..._typing import Array
from .blocks import Source
from .evidence import Contrast, Evidence, aspects

# Five blocks a graph allow p-values down to 1/126. More would see fewer of the edges.
LEAST_BLOCKS = 5
# Ten blocks cannot estimate a correlation matrix, so it is shrunk hard.
_RIDGE = 1.0
# Splits that estimate the slopes for the "shape" aspect.
_SLOPE_SPLITS = 4


def exact_test(
    sources: tuple[Source, Source], n_resamples: int, rng: np.random.Generator
) -> Evidence:
    """Test whether two graphs are induced on independently drawn nodes of one model.

    Under that null the blocks are independent and identically distributed, so the overall p-value
    and that of "density" are valid at every size. The other aspects use an estimated thinning rate.
    """
    # The size depends on the numbers of nodes alone: a choice from the edges would break exactness.
    size = min(source.n for source in sources) // LEAST_BLOCKS
    density = min(source.density for source in sources)
    seeds = rng.integers(2**63, size=2)
    raw, thinned, means = [], [], []
    slopes = [
        s.cut_with_slope(_SLOPE_SPLITS, _SLOPE_SPLITS, size, density, rng)[1] for s in sources
    ]
    for source, seed in zip(sources, seeds, strict=True):
        raw.append(source.cut(1, size, source.density, np.random.default_rng(seed))[0])
        # Blocks must be exchangeable, so each is corrected for its density after the thinning.
        sparser = source.thin(density, np.random.default_rng([seed, 1]))
        features = sparser.cut(1, size, sparser.density, np.random.default_rng(seed))[0]
        means.append(features.mean(axis=0))
        thinned.append(sparser.linearise(features, np.mean(slopes, axis=0)))
        thinned[-1][:, 0] = raw[-1][:, 0]
    contrast = np.concatenate(
        [np.full(len(f), sign / len(f)) for f, sign in zip(raw, (1, -1), strict=True)]
    )
    contrasts = np.vstack([contrast, rng.permuted(np.tile(contrast, (n_resamples, 1)), axis=1)])

    def permute(blocks: list[Array]) -> Contrast:
        pooled = np.concatenate(blocks)
        pooled -= pooled.mean(axis=0)
        covariance = np.cov(pooled.T) * (contrast @ contrast)
        return Contrast.from_differences(sources[0].names, contrasts @ pooled, covariance, _RIDGE)

    at_equal_density = permute(thinned)
    features = at_equal_density.features(np.array(means))
    return Evidence(permute(raw).overall(), aspects(at_equal_density), features)

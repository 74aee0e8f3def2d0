"""The default test: compare mean block features over many random splits of each graph."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..._parallel import seeded_map
from ..._typing import Array
from ..definitions import FITTED
from .blocks import MOST_BLOCK_DEGREE, Source, block_size
from .evidence import LEAST_SPREAD, Contrast, Evidence, weigh
from .fitted import compare_fits

# Enough shuffles to estimate a covariance to 10%. Dense blocks cost more and get down to a quarter.
_SHUFFLES, _LEAST_SHUFFLES = 256, 64
# Blocks of up to this many nodes lose no power with fewer shuffles, unless weights or directions
# add their features.
_SMALL_BLOCK, _SMALL_SHUFFLES = 64, 96
# A slope is only a correction, so a few of the shuffles measure it well enough.
_SHUFFLES_PER_SLOPE = 8
# The work is cut by its size alone, so that the random streams do not depend on the workers.
_EDGES_PER_TASK, _MOST_TASKS = 10_000, 8
# The features are strongly correlated; the ridge keeps noisy small eigenvalues from deciding.
_RIDGE = 0.03
# At most this share of the shuffle noise is taken out of the variance, since both are estimates.
_MOST_CORRECTION = 0.88


class _Scatter(NamedTuple):
    """The mean of one graph's block features, and their covariance within and between shuffles."""

    blocks: int
    mean: Array
    within: Array
    between: Array

    @classmethod
    def of(cls, features: Array, source: Source) -> "_Scatter":
        """Sum up features of shape (shuffles, blocks, features), the first being the density."""
        shuffles, blocks, count = features.shape
        means = features.mean(axis=1)
        mean, inside = means.mean(axis=0), (features - means[:, None]).reshape(-1, count)
        between = (means - mean).T @ (means - mean) / (shuffles - 1)
        # The density is known, so its error is a control variate for the others'.
        mean -= (mean[0] - source.density) * between[0] / max(between[0, 0], LEAST_SPREAD**2)
        mean[0] = source.density
        return cls(blocks, mean, inside.T @ inside / (shuffles * (blocks - 1)), between)


def split_test(
    sources: tuple[Source, Source],
    n_resamples: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    progress: bool = False,
) -> Evidence:
    """Test whether two graphs are induced on independently drawn nodes of one model."""
    size, density = block_size(sources)
    cost = (size * density / MOST_BLOCK_DEGREE) ** 2
    tasks = min(
        1 + max(len(source.links.edges) for source in sources) // _EDGES_PER_TASK, _MOST_TASKS
    )
    links = sources[0].links
    plain = not (links.ranks.size or links.flows.size)
    most = _SMALL_SHUFFLES if plain and size <= _SMALL_BLOCK else _SHUFFLES
    shuffles = int(min(most, _LEAST_SHUFFLES / cost)) // tasks
    cuts = seeded_map(
        partial(_cut, shuffles=shuffles, size=size, density=density),
        [source for source in sources for _ in range(tasks)],
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
        description="Splitting",
    )
    slope = np.mean([slope for _, slope in cuts], axis=0)
    raw = [
        np.concatenate([features for features, _ in part]) for part in (cuts[:tasks], cuts[tasks:])
    ]
    blocks = [source.linearise(f, slope) for source, f in zip(sources, raw, strict=True)]
    first, second = map(_Scatter.of, blocks, sources)
    observed = first.mean - second.mean
    few, many = sorted((first, second), key=lambda each: each.blocks)
    covariance = _covariance(few, many, tasks * shuffles)
    spread = np.sqrt(np.diag(covariance))
    values, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    # The symmetric root, unlike the eigenvectors, does not jump when rounding differs.
    root = (axes * np.sqrt(np.maximum(values, 0))) @ axes.T * spread
    differences = root.T.astype(np.float32) @ _normals(spread.size, 1 + n_resamples, rng)
    differences[:, 0] = observed
    contrast = at_equal_density = Contrast.from_differences(
        sources[0].names, differences, covariance, _RIDGE
    )
    means = np.array([features.mean(axis=(0, 1)) for features in raw])
    if fits := compare_fits(sources, rng, n_jobs, progress):
        # The fits are to the graphs as they are, so shape allows for what thinning could explain.
        log_ratio = np.log(sources[0].density / sources[1].density)
        null = _normals(len(FITTED), n_resamples, rng)
        at_equal_density = contrast.with_fits(fits.scores(log_ratio, spread[0] / density), null)
        contrast, means = contrast.with_fits(fits.scores(), null), np.hstack([means, fits.values])
    return weigh(contrast, at_equal_density, contrast.features(means))


def _normals(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """Draw by Box and Muller's method, which in single precision is a few vector operations."""
    radii, angles = rng.random((2, (rows + 1) // 2, columns), np.float32)
    radii, angles = np.sqrt(-2 * np.log(1 - radii)), 2 * np.pi * angles
    return np.vstack([radii * np.cos(angles), radii * np.sin(angles)])[:rows]


def _cut(
    source: Source, rng: np.random.Generator, *, shuffles: int, size: int, density: float
) -> tuple[Array, Array]:
    return source.cut_with_slope(shuffles, shuffles // _SHUFFLES_PER_SLOPE, size, density, rng)


def _covariance(few: _Scatter, many: _Scatter, shuffles: int) -> Array:
    """Estimate the covariance of the difference of mean features, under node sampling.

    Disjoint blocks are independent, so the scatter within shuffles gives W, the variance of one
    shuffle's mean. The scatter between shuffles gives M, the part of W that averaging removes. So
    W bounds the variance, and W - M is unbiased for it.
    """
    w, m = few.within / few.blocks + many.within / many.blocks, few.between + many.between
    scale = np.outer(*[np.maximum(np.sqrt(np.diag(w + m)), LEAST_SPREAD)] * 2)
    values, axes = np.linalg.eigh(w / scale)
    root = axes * np.sqrt(np.maximum(values, np.sqrt(np.finfo(float).eps)))
    shares, turn = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, m / scale).T))
    # Where hubs, not edges, decide the density, averaging removes little of its variance. There
    # W - M is too erratic to divide by, and the estimate falls back towards the bound W.
    correction = min(_MOST_CORRECTION, 2 * m[0, 0] / max(w[0, 0], LEAST_SPREAD**2))
    kept = 1 - correction * np.minimum(shares, 1)
    covariance = (root @ turn * kept) @ (root @ turn).T
    # A small graph often lacks the rare hubs or cycles that make its variance large. Under the null
    # the large graph shows them, so any excess of its scatter is lent to the small one.
    excess, axes = np.linalg.eigh((many.within - few.within) / scale)
    covariance += (1 / few.blocks - 1 / many.blocks) * (axes * np.maximum(excess, 0)) @ axes.T
    # Finitely many shuffles leave a little of M in the means.
    return covariance * scale + m / shuffles

"""The L2 distance between hyperbolic density estimates, and the paper's bootstrap test of it."""

from functools import partial

import numpy as np
from scipy import sparse

from .._parallel import seeded_map
from .._typing import Array
from ..hyperbolic.alignment import Cloud, representatives
from ..hyperbolic.density import KernelDensity
from ..hyperbolic.geometry import distance, karcher_mean, slide
from .hops import MAX_EXACT_NODES, scale_hops
from .links import draw_links

# A kernel half a hop wide: hop counts hold no finer detail. One bandwidth for every graph makes
# the distance a metric, comparable from pair to pair.
BANDWIDTH = 0.125
# The link threshold is a quantile of the distances in this many sampled pairs, or in enough of
# them to expect this many links.
_PAIRS, _LINKED_PAIRS, _MOST_PAIRS = 50_000, 400, 5_000_000
# Scalings are smooth at this bandwidth; more starts seldom find a better isometry.
_STARTS = 2
# Bootstrap pairs in one task.
_BATCH = 10


def graph_density(adjacency: sparse.csr_array) -> KernelDensity:
    """Return the density estimate of a graph's scaling, centred at its mean."""
    r, theta = scale_hops(adjacency)
    # Distances between estimates cost the square of their sizes, so large graphs are sampled.
    rows = representatives(Cloud(r, theta, np.full(r.size, 1 / r.size)), MAX_EXACT_NODES)
    length, direction = karcher_mean(r[rows], theta[rows])
    return KernelDensity(*slide(r[rows], theta[rows], -length, direction), BANDWIDTH)


def align_pair(a: KernelDensity, b: KernelDensity) -> tuple[KernelDensity, KernelDensity]:
    """Lay two estimates over each other, in a way that does not depend on which comes first."""
    if a.r.sum() <= b.r.sum():
        return a, a.align(b, n_starts=_STARTS)
    return b.align(a, n_starts=_STARTS), b


def bootstrap_distances(
    densities: tuple[KernelDensity, KernelDensity],
    sizes: tuple[int, int],
    edge_density: float,
    n_resamples: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    progress: bool = False,
) -> Array:
    """Return the distances between pairs of graphs drawn from the pool of two aligned estimates.

    The step link's threshold is fitted so that the drawn graphs have the given edge density. No
    drawn graph is rejected: `scale_hops` embeds every one.
    """
    pooled = KernelDensity(
        np.concatenate([density.r for density in densities]),
        np.concatenate([density.theta for density in densities]),
        BANDWIDTH,
    )
    pairs = int(np.clip(_LINKED_PAIRS / edge_density, _PAIRS, _MOST_PAIRS))
    gaps = distance(*pooled.sample(pairs, rng), *pooled.sample(pairs, rng))
    batches = seeded_map(
        partial(_draw, pooled=pooled, sizes=sizes, threshold=np.quantile(gaps, edge_density)),
        np.diff([*range(0, n_resamples, _BATCH), n_resamples]).tolist(),
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
        description="Bootstrapping",
    )
    return np.concatenate(batches)


def _draw(
    count: int,
    rng: np.random.Generator,
    *,
    pooled: KernelDensity,
    sizes: tuple[int, int],
    threshold: float,
) -> list[float]:
    distances = []
    for _ in range(count):
        graphs = [draw_links(*pooled.sample(n, rng), threshold, 0.0, rng) for n in sizes]
        a, b = map(graph_density, graphs)
        # A shorter search than the observed pair had can only raise the p-value.
        distances.append(a.l2_distance(a.align(b, n_starts=1)))
    return distances

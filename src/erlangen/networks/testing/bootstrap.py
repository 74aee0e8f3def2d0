"""The paper's bootstrap: draw pairs of graphs from the pooled density, and measure their distances.

A step link with one threshold draws graphs without hubs. Their distances vary far less than those
of real networks, and the test then rejects nearly half of all true nulls on scale-free graphs. So
each point has its own reach, fitted to its node's degree; two link if their reaches span the gap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from ..._parallel import seeded_map
from ..._typing import Array
from ...hyperbolic.density import KernelDensity
from ...hyperbolic.geometry import as_hyperboloid, distance, slide
from ..graph import adjacency_matrix
from .profile import BANDWIDTH, Profile

# A drawn graph looks at all pairs of nodes. At this size the default bootstrap takes minutes.
MAX_BOOTSTRAP_NODES = 5000
# Reaches are fitted against at least this many sampled partners, in this many damped rounds.
_PARTNERS, _ROUNDS = 400, 10
# The edge density is matched on this many sampled pairs, or on enough to expect this many links.
_PAIRS, _LINKED_PAIRS, _MOST_PAIRS = 20_000, 400, 2_000_000
# Bootstrap pairs in one task.
_BATCH = 10

_KERNEL = KernelDensity([0.0], [0.0], BANDWIDTH)


@dataclass(frozen=True, eq=False)
class PooledModel:
    """The kernel centres of two aligned estimates, and the reach of points drawn around each."""

    r: Array
    theta: Array
    reach: Array

    @classmethod
    def fit(cls, profiles: Sequence[Profile], rng: np.random.Generator) -> "PooledModel":
        """Fit the reaches so that drawn graphs have the observed degrees and edge density."""
        r = np.concatenate([profile.density.r for profile in profiles])
        theta = np.concatenate([profile.density.theta for profile in profiles])
        shares = np.concatenate([profile.shares for profile in profiles])
        model, count = cls(r, theta, np.zeros(r.size)), max(_PARTNERS, r.size)
        partners, x, angle = model.sample(count, rng)
        gaps = distance(r[:, None], theta[:, None], x, angle)
        ranks, reach = np.rint(shares * (count - 1)).astype(int), model.reach
        for _ in range(_ROUNDS):
            reach = (reach + np.sort(gaps - reach[partners])[np.arange(r.size), ranks]) / 2
        pairs = max(int(_LINKED_PAIRS / max(shares.mean(), _LINKED_PAIRS / _MOST_PAIRS)), _PAIRS)
        (i, r1, theta1), (j, r2, theta2) = model.sample(pairs, rng), model.sample(pairs, rng)
        shortfall = distance(r1, theta1, r2, theta2) - reach[i] - reach[j]
        return cls(r, theta, reach + np.quantile(shortfall, shares.mean()) / 2)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Draw points from the pooled density; return their centres' rows, radii and angles."""
        rows = rng.integers(self.r.size, size=n)
        return rows, *slide(*_KERNEL.sample(n, rng), self.r[rows], self.theta[rows])

    def draw(self, n: int, rng: np.random.Generator) -> sparse.csr_array:
        """Draw a graph on `n` nodes."""
        rows, r, theta = self.sample(n, rng)
        reach = self.reach[rows]
        # cosh(reach + reach') - cosh(distance) is a bilinear form in these five coordinates.
        x = np.column_stack([np.cosh(reach), np.sinh(reach), as_hyperboloid(r, theta)])
        linked = (x * [1, 1, -1, 1, 1] @ x.T >= 0) & (reach[:, None] > -reach)
        return adjacency_matrix(n, np.argwhere(np.triu(linked, 1)))


def bootstrap_distances(
    model: PooledModel,
    sizes: tuple[int, int],
    n_resamples: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    progress: bool = False,
) -> Array:
    """Return the distances between pairs of drawn graphs. Every graph embeds; none is redrawn."""
    batches = seeded_map(
        partial(_distances, model=model, sizes=sizes),
        np.diff([*range(0, n_resamples, _BATCH), n_resamples]).tolist(),
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
        description="Bootstrapping",
    )
    return np.concatenate(batches)


def _distances(
    count: int, rng: np.random.Generator, *, model: PooledModel, sizes: tuple[int, int]
) -> list[float]:
    distances = []
    for _ in range(count):
        a, b = (Profile.from_adjacency(model.draw(n, rng)).density for n in sizes)
        # A shorter search than the observed pair had can only raise the p-value.
        distances.append(a.l2_distance(a.align(b, n_starts=1)))
    return distances

"""The test of Asta and Shalizi: the L2 distance between the densities of two embeddings.

At the model's own scale the plane is so roomy that no two kernels overlap, and the distance sees
only the hubs. So all radii are divided by six, which is a change of curvature. The null draws are
pairs of graphs from the pooled estimate, embedded in the same way.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from ..._parallel import seeded_map
from ..._typing import Array
from ...hyperbolic.alignment import Cloud, turn
from ...hyperbolic.density import KernelDensity
from ...hyperbolic.geometry import wrap
from ...hyperbolic.kernels import tabulate
from ..embedding.likelihood import Model
from ..links import draw_links, radial_quantile
from .fitted import concentration, quick_fit

# The default bootstrap takes minutes at this size.
MAX_BOOTSTRAP_NODES = 5000
# The rim of a few hundred nodes is then about a hundred kernels long. Wider kernels lose power.
SHRINKAGE, BANDWIDTH = 6.0, 0.008
# A distance costs the square of the points, so larger graphs are sampled.
_MOST_POINTS = 2000
# Drawn angles scatter by this much around the observed ones, so that no two nodes coincide.
_ANGULAR_NOISE = 0.03
# The power of the largest harmonic that uniform angles seldom pass, once embedded and aligned.
_CHANCE_POWER = 12.0
# Bootstrap pairs in one task.
_BATCH = 4


@dataclass(frozen=True, eq=False)
class Overlay:
    """The aligned density estimates of two graphs' linked nodes, their models and sizes."""

    densities: tuple[KernelDensity, KernelDensity]
    models: tuple[Model, Model]
    sizes: tuple[int, int]

    @classmethod
    def fit(cls, a: sparse.csr_array, b: sparse.csr_array, rng: np.random.Generator) -> "Overlay":
        """Embed two graphs, and turn or mirror the second to lie nearest to the first."""
        (r_a, theta_a, model_a), (r_b, theta_b, model_b) = quick_fit(a, rng), quick_fit(b, rng)
        first, second = _cloud(r_a, theta_a, rng), _cloud(r_b, theta_b, rng)
        # The model fixes the origin, so no other isometry is free.
        second = turn(first, second, tabulate(2 * BANDWIDTH))
        estimates = [KernelDensity(r, wrap(theta), BANDWIDTH) for r, theta, _ in (first, second)]
        return cls((estimates[0], estimates[1]), (model_a, model_b), (r_a.size, r_b.size))

    @property
    def distance(self) -> float:
        """The L2 distance between the densities."""
        return self.densities[0].l2_distance(self.densities[1])

    def draw(self, n: int, rng: np.random.Generator) -> sparse.csr_array:
        """Draw a graph on `n` nodes from the pooled density, by the mean of the two link rules."""
        model = Model(*np.average(self.models, axis=0, weights=self.sizes))
        r, theta = np.hstack([(density.r, density.theta) for density in self.densities])
        if theta.size * concentration(theta) ** 2 > _CHANCE_POWER:
            rows = rng.integers(r.size, size=n)
            r, theta = SHRINKAGE * r[rows], theta[rows] + _ANGULAR_NOISE * rng.standard_normal(n)
        else:
            # The model's own law fits. Resampling would add new lumps to those that chance made.
            r = radial_quantile(1 - rng.random(n), (model.exponent - 1) / 2, model.disc)
            theta = rng.uniform(0, 2 * np.pi, n)
        return draw_links(r, theta, model.radius, model.temperature, rng)

    def bootstrap(
        self,
        n_resamples: int,
        rng: np.random.Generator,
        n_jobs: int | None = 1,
        progress: bool = False,
    ) -> Array:
        """Return the distances between pairs of drawn graphs."""
        batches = seeded_map(
            partial(_distances, overlay=self),
            np.diff([*range(0, n_resamples, _BATCH), n_resamples]).tolist(),
            rng=rng,
            n_jobs=n_jobs,
            progress=progress,
            description="Bootstrapping",
        )
        return np.concatenate(batches)


def _cloud(r: Array, theta: Array, rng: np.random.Generator) -> Cloud:
    rows = rng.permutation(r.size)[:_MOST_POINTS]
    return Cloud(r[rows] / SHRINKAGE, theta[rows], np.ones(rows.size))


def _distances(count: int, rng: np.random.Generator, *, overlay: Overlay) -> list[float]:
    n_a, n_b = overlay.sizes
    pairs = ((overlay.draw(n_a, rng), overlay.draw(n_b, rng)) for _ in range(count))
    return [Overlay.fit(a, b, rng).distance for a, b in pairs]

"""The test of Asta and Shalizi: the L2 distance between the densities of two embeddings.

At the model's own scale the plane is so roomy that no two kernels overlap, and the distance sees
only the hubs. So all radii are divided by six, which is a change of curvature. The null draws are
pairs of graphs from one estimate of the common model, embedded in the same way.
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
from ..embedding.backbone import backbone
from ..embedding.likelihood import Model
from ..graph import Graph
from ..sampling import draw_links, draw_points
from .fitted import concentration, quick_fit

# The default bootstrap takes minutes at this size.
MAX_BOOTSTRAP_NODES = 5000
# The rim of a few hundred nodes is then about a hundred kernels long. Wider kernels lose power.
_SHRINKAGE, _BANDWIDTH = 6.0, 0.008
# A distance costs the square of the points, so larger graphs are sampled.
_MOST_POINTS = 2000
# Communities show in the harmonics of the angles, up to about this many of them.
_HARMONICS = 64
# The power of the largest harmonic that uniform angles seldom pass, once embedded and aligned.
_CHANCE_POWER = 12.0
# Bootstrap pairs in one task.
_BATCH = 4


@dataclass(frozen=True, eq=False)
class Overlay:
    """Two graphs, the aligned density estimates of their linked nodes, their models and sizes."""

    graphs: tuple[sparse.csr_array, sparse.csr_array]
    densities: tuple[KernelDensity, KernelDensity]
    models: tuple[Model, Model]
    sizes: tuple[int, int]

    @classmethod
    def from_graphs(cls, a: Graph, b: Graph, rng: np.random.Generator) -> "Overlay":
        """Fit equally many nodes of two graphs, by the links that `embed` would use.

        A larger sample of one model shows its communities more sharply, which is no difference.
        """
        size = min(a.n, b.n)
        a, b = (backbone(graph.sample(size, rng)) for graph in (a, b))
        return cls.fit(a.adjacency, b.adjacency, rng)

    @classmethod
    def fit(cls, a: sparse.csr_array, b: sparse.csr_array, rng: np.random.Generator) -> "Overlay":
        """Embed two graphs, and turn or mirror the second to lie nearest to the first."""
        (r_a, theta_a, model_a), (r_b, theta_b, model_b) = quick_fit(a, rng), quick_fit(b, rng)
        first, second = _cloud(r_a, theta_a, rng), _cloud(r_b, theta_b, rng)
        # The model fixes the origin, so no other isometry is free.
        second = turn(first, second, tabulate(2 * _BANDWIDTH))
        estimates = [KernelDensity(r, wrap(theta), _BANDWIDTH) for r, theta, _ in (first, second)]
        return cls((a, b), (estimates[0], estimates[1]), (model_a, model_b), (r_a.size, r_b.size))

    @property
    def distance(self) -> float:
        """The L2 distance between the densities."""
        return self.densities[0].l2_distance(self.densities[1])

    def draw(self, rng: np.random.Generator) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Draw two graphs from one estimate of their common model.

        If the angles are uniform but for chance, that is the mean of the two fitted models. If not,
        the fits will not do: two embeddings set communities at different angles, so that pooling
        blurs them, and each new fit blurs them again. The nodes of one graph are then resampled
        with their links, which is the empirical graphon bootstrap. Under the null either graph
        will do, and the one with the more even angles gives more power.
        """
        angles = [density.theta for density in self.densities]
        if _harmonic_power(np.concatenate(angles)) > _CHANCE_POWER:
            graph = self.graphs[np.argmin([concentration(theta, _HARMONICS) for theta in angles])]
            return _resample(graph, rng), _resample(graph, rng)
        model = Model(*np.average(self.models, axis=0, weights=self.sizes))
        return _simulate(model, self.sizes[0], rng), _simulate(model, self.sizes[1], rng)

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
    return Cloud(r[rows] / _SHRINKAGE, theta[rows], np.ones(rows.size))


def _resample(adjacency: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    nodes = rng.integers(adjacency.shape[0], size=adjacency.shape[0])
    return adjacency[nodes][:, nodes]


def _simulate(model: Model, n: int, rng: np.random.Generator) -> sparse.csr_array:
    r, theta = draw_points(n, (model.exponent - 1) / 2, model.disc, rng)
    return draw_links(r, theta, model.radius, model.temperature, rng)


def _harmonic_power(theta: Array) -> float:
    """Return the largest of Rayleigh's statistics, each of which has mean 1 for uniform angles."""
    return theta.size * concentration(theta, _HARMONICS) ** 2


def _distances(count: int, rng: np.random.Generator, *, overlay: Overlay) -> list[float]:
    return [Overlay.fit(*overlay.draw(rng), rng).distance for _ in range(count)]

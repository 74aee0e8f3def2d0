"""Compare the hyperbolic models that are fitted to two graphs.

Counts in half of a sparse graph cannot tell a circle from a sphere once the clustering is equal.
A fit to the whole graph can: links that no circle explains raise its temperature. Disjoint halves
are independent, so the scatter of their fits measures the variance; a half has fewer links at each
node, which errs towards too much.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri, stdtr

from ..._parallel import seeded_map
from ..._typing import Array
from ..definitions import FITTED
from ..embedding.likelihood import Model, fit_model
from ..graph import adjacency_matrix, without_isolates
from .blocks import Source

# With fewer nodes or a lower mean degree, the halves are too poor to fit.
_LEAST_NODES, _LEAST_DEGREE = 400, 5.0
# Larger graphs are sampled down to this. Their blocks are large enough to show most differences.
_MOST_NODES, _MOST_LINKS = 2000, 20_000
# Pairs of halves for each graph, which give the variance ten degrees of freedom.
_SPLITS = 5
# A test fits many graphs, and needs them fitted alike more than it needs them fitted fully.
_STEPS = 30
# Halves of a graph show only its largest communities, which the first harmonics hold.
_HARMONICS = 8
# Whole fits differ by this much, and by this share of their value, even where halves agree: a half
# is often too sparse to show the gaps between communities that the whole graph shows.
_LEAST_ERROR, _LEAST_RELATIVE_ERROR = np.array([0.02, 0.04]), np.array([0.0, 0.3])
# Thinning raises the temperature and blurs the groups, at most this fast in the log of the density.
_THINNING_SLOPES = np.array([-0.5, 0.5])


class Fits(NamedTuple):
    """The features in `FITTED`, shape (2 graphs, 2), and the standard error of each difference."""

    values: Array
    error: Array

    def scores(self, log_ratio: float = 0.0, doubt: float = 0.0) -> Array:
        """Return normal scores of the differences, less what thinning could explain.

        The log of the first graph's density over the second's is `log_ratio`, give or take `doubt`.
        """
        difference = self.values[0] - self.values[1]
        explained = (
            np.sign(difference) * _THINNING_SLOPES * log_ratio + abs(_THINNING_SLOPES) * doubt
        )
        t = np.maximum(np.abs(difference) - np.maximum(explained, 0), 0) / self.error
        return -np.sign(difference) * ndtri(stdtr(2 * _SPLITS, -t))


def compare_fits(
    sources: tuple[Source, Source], rng: np.random.Generator, n_jobs: int | None, progress: bool
) -> Fits | None:
    """Fit equally many nodes of each graph, or return None if they are not worth fitting."""
    sparser, denser = sorted(source.density for source in sources)
    size = min(
        *(source.n for source in sources), _MOST_NODES, int((2 * _MOST_LINKS / denser) ** 0.5)
    )
    if size < _LEAST_NODES or size * sparser < _LEAST_DEGREE:
        return None
    parts = []
    for source in sources:
        adjacency = adjacency_matrix(source.n, source.links.edges)
        samples = [rng.permutation(source.n)[:size]]
        for _ in range(_SPLITS):
            samples += list(rng.permutation(source.n)[: size // 2 * 2].reshape(2, -1))
        parts += [adjacency[nodes][:, nodes] for nodes in samples]
    fits = seeded_map(
        _features, parts, rng=rng, n_jobs=n_jobs, progress=progress, description="Fitting"
    )
    values = np.reshape(fits, (2, -1, len(FITTED)))
    # A half has twice a whole graph's variance, and so has the difference of two whole graphs.
    variance = np.mean((values[:, 1::2] - values[:, 2::2]) ** 2, axis=(0, 1)) / 2
    least = np.maximum(_LEAST_ERROR, _LEAST_RELATIVE_ERROR * values[:, 0].mean(axis=0))
    return Fits(values[:, 0], np.maximum(np.sqrt(variance), least))


def quick_fit(adjacency: sparse.csr_array, rng: np.random.Generator) -> tuple[Array, Array, Model]:
    """Fit the model to the nodes that have links, or to one link if there is none."""
    if adjacency.nnz == 0:
        adjacency = adjacency_matrix(2, np.array([[0, 1]]))
    return fit_model(without_isolates(adjacency)[0], rng, _STEPS)


def concentration(theta: Array, harmonics: int = _HARMONICS) -> float:
    """Return the size of the largest of the first `harmonics` of the angles, from 0 to 1."""
    waves = np.exp(1j * np.outer(np.arange(1, harmonics + 1), theta))
    return float(np.abs(waves.mean(axis=1)).max())


def _features(adjacency: sparse.csr_array, rng: np.random.Generator) -> tuple[float, float]:
    _, theta, model = quick_fit(adjacency, rng)
    return model.temperature, concentration(theta)

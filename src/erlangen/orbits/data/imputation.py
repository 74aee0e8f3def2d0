"""First guesses at missing values, which let the search start before there is a model."""

import numpy as np

from ..._typing import Array
from .bulk import median
from .chunks import pieces
from .columns import quantiles

_RANK = 24  # of the covariance that carries known columns over to missing ones
_DONORS, _NEIGHBORS = 2000, 4
_LINEAR_ROUNDS, _LOCAL_ROUNDS = 10, 4


def impute(values: Array) -> tuple[Array, Array]:
    """Fill in NaN by Gaussian conditional means: about the centre, then about nearest neighbours.

    The first stage is EM for probabilistic PCA (Tipping and Bishop). The second bends it along
    the cloud. A column that few rows know is made constant.

    Returns
    -------
    filled : ndarray, shape (N, n)
    doubt : ndarray, shape (N,)
        The variance of each row's guesses under the first stage, as a share of the cloud's.
    """
    known, middle = ~np.isnan(values), quantiles(values, 0.5)
    # The few rows that know a rare column would stand out from those with guesses in it.
    counts = known.sum(axis=0)
    rare = counts < median(counts) / 3
    values, known = np.where(rare, middle, values), known | rare
    reach = np.nanmax(np.abs(values - middle), axis=1, initial=0)
    scale = np.quantile(reach[reach > 0], 0.9) if reach.any() else 1.0
    # A gross outlier would swamp the covariance; it is still an outlier at this distance.
    filled = np.where(known, np.clip((values - middle) / scale, -1e3, 1e3), 0.0)
    usual = reach <= 10 * scale

    unexplained = np.zeros(values.shape[1])
    for _ in range(_LINEAR_ROUNDS):
        mean = filled[usual].mean(axis=0)
        loadings, noise = _factors(filled[usual] - mean, unexplained)
        guesses, variances = _conditional(filled - mean, known, loadings, noise)
        filled = np.where(known, filled, mean + guesses)
        # A mean varies less than the value that it stands for.
        unexplained = np.vecdot(loadings @ variances.mean(axis=0), loadings)
    doubt = np.einsum("nab,ab->n", variances, loadings.T @ loadings) / (loadings**2).sum()

    donors = np.argsort(np.where(usual, doubt, np.inf), kind="stable")[: min(_DONORS, usual.sum())]
    donors = donors[: max(len(donors) * 3 // 4, min(len(donors), 2 * _NEIGHBORS))]
    for _ in range(_LOCAL_ROUNDS):
        local = _neighbor_means(filled, known, donors)
        guesses, _ = _conditional(filled - local, known, loadings, noise)
        filled = np.where(known, filled, local + guesses)
    return np.where(known, values, middle + scale * filled), doubt


def _factors(offsets: Array, extra: Array) -> tuple[Array, float]:
    """Return loadings W and a variance v, with the covariance near ``W W' + v I``."""
    count, n = offsets.shape
    if n <= _RANK:
        variances, axes = np.linalg.eigh(offsets.T @ offsets / count + np.diag(extra))
        noise = 1e-5 * variances[-1] + 1e-300
        return axes * np.sqrt(np.maximum(variances, noise)), noise
    sketch = offsets @ np.random.default_rng(0).standard_normal((n, min(_RANK, count // 3 + 1)))
    basis = np.linalg.qr(offsets @ (offsets.T @ sketch))[0]
    loadings = offsets.T @ basis / np.sqrt(count)
    total = (offsets**2).sum() / count
    return loadings, max(total - (loadings**2).sum(), 1e-4 * total) / n + 1e-300


def _conditional(
    offsets: Array, known: Array, loadings: Array, noise: float
) -> tuple[Array, Array]:
    """Return the mean of each row given its known entries, and the covariance of its factors."""
    k = loadings.shape[1]
    products = (loadings[:, :, None] * loadings[:, None, :]).reshape(-1, k * k)
    inverses = np.linalg.inv((known @ products).reshape(-1, k, k) + noise * np.eye(k))
    factors = (inverses @ ((offsets * known) @ loadings)[..., None])[..., 0]
    return factors @ loadings.T, noise * inverses


def _neighbor_means(filled: Array, known: Array, donors: Array) -> Array:
    """Return the mean of the other donors that lie nearest to each row's known entries."""
    pool, means = filled[donors], np.empty_like(filled)
    count = min(_NEIGHBORS, len(donors) - 1)
    for some in pieces(len(filled), len(donors) + count * filled.shape[1]):
        table = known[some] @ (pool**2).T - 2 * (filled[some] * known[some]) @ pool.T
        table[np.arange(len(filled))[some, None] == donors] = np.inf
        means[some] = pool[table.argpartition(count, axis=1)[:, :count]].mean(axis=1)
    return means

"""Which columns belong together, and which play no part."""

from itertools import combinations

import numpy as np

from ..._typing import Array

MAX_TESTED = 400  # every pair is tested
FEW_COLUMNS = 64  # too few to tell whether their noise is independent
_ROWS = 200  # whose cosines show that
_LEVEL = 1e-3  # the chance of any false link between independent columns


def counters(values: Array, count: int) -> Array:
    """Return a mask of the columns that number or time the `count` rows of the input."""
    ordered = np.sort(values, axis=0)
    steps = np.diff(ordered, axis=0)
    found = np.asarray((steps > 0).all(axis=0) & (len(values) >= 20))
    for column in np.flatnonzero(found):
        own = ordered[:, column] - ordered[0, column]
        if len(values) == count:
            ramp = np.linspace(0, own[-1], count)
            found[column] = np.abs(own - ramp).max() < ramp[1] / 2
        else:  # a sample of a ramp lies on its lattice
            ticks = own / steps[:, column].min()
            found[column] = ticks[-1] < 2 * count and np.allclose(ticks, ticks.round(), 0, 0.05)
    return found


def quantiles(values: Array, share: float) -> Array:
    """Return a quantile of each column's known values, many times faster than `nanquantile`."""
    known = (~np.isnan(values)).sum(axis=0)
    return np.sort(values, axis=0)[(share * (known - 1)).round().astype(int), np.arange(len(known))]


def known_means(values: Array) -> Array:
    """Return the mean of each column's known values, or 0 where it has none."""
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)


def standardize(values: Array) -> Array:
    """Centre and scale each column, by its mean deviation so that outliers matter less."""
    offsets = values - quantiles(values, 0.5)
    sizes = np.abs(offsets)
    limits = quantiles(sizes, 0.95)
    sizes = np.nanmean(np.minimum(sizes, np.where(limits > 0, limits, np.inf)), axis=0)
    return offsets / np.where(sizes > 0, sizes, 1)


def stabilized_counts(counts: Array, ignored: Array | bool = False) -> Array:
    """Divide counts by a size factor for each row, and take Anscombe's square root."""
    used = np.where(ignored, 0.0, counts)
    totals, expected = np.nansum(used, axis=1), ~np.isnan(used) @ np.nanmean(used, axis=0)
    # Ten counts' worth of prior, since a small total says little about a row's size.
    return 2 * np.sqrt(used * ((expected + 10) / (totals + 10))[:, None] + 3 / 8)


def independent_columns(residuals: Array) -> bool:
    """Whether each column has noise of its own, as pixels that move together do not.

    The cosine between two rows of n independent values has a mean square of 1 / n.
    """
    residuals = residuals[:_ROWS] / (np.abs(residuals[:_ROWS]).max() or 1.0)
    sizes = np.linalg.norm(residuals, axis=0)
    varying = sizes > 1e-12  # constant columns leave rounding errors, which are all alike
    if np.count_nonzero(varying) <= FEW_COLUMNS:
        return True
    rows = residuals[:, varying] / sizes[varying]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300
    cosines = (rows @ rows.T)[np.triu_indices(len(rows), 1)]
    # Rows that share neighbours are alike whatever the noise, so take a quantile.
    return bool(np.quantile(cosines**2, 0.68) * rows.shape[1] < 2.2)


def have_twins(residuals: Array) -> bool:
    """Whether most of many columns move with some other, as a pixel does with the next.

    This shows even where the rows are of several objects, and so unlike each other.
    """
    residuals = residuals[:_ROWS]
    (count, n), sizes = residuals.shape, np.linalg.norm(residuals, axis=0)
    if n <= FEW_COLUMNS:
        return False
    units = residuals / (sizes + 1e-12 * sizes.max() + 1e-300)
    squares = (units[:, np.argsort(sizes)[-FEW_COLUMNS:]].T @ units) ** 2
    closest = np.median(np.partition(squares, -2, axis=1)[:, -2])  # the closest of all is itself
    # Among n independent columns, the best explains a share of about 1 - n^(-2 / count).
    return bool(1 - closest < 0.8 * n ** (-3 / count))


def dependent_blocks(standardized: Array) -> list[Array]:
    """Return the sets of two or more columns that depend on each other, largest first.

    An orbit lies on a quadric, so its columns or their squares are correlated. Pairs are tested
    first; then whole sets, by the sum of their squared canonical correlations.
    """
    from scipy.sparse.csgraph import connected_components
    from scipy.special import chdtri

    count, n = standardized.shape
    if n > min(MAX_TESTED, count / 2) or count < 100:
        return [np.arange(n)]
    clipped = np.clip(standardized, -4, 4)
    powers = np.stack([clipped, clipped**2], axis=2)
    powers -= powers.mean(axis=0)

    def frame(block: Array) -> Array:
        axes, sizes, _ = np.linalg.svd(powers[:, block].reshape(count, -1), full_matrices=False)
        return axes * (sizes > 1e-6 * sizes[0])

    frames = [frame(np.array([column])) for column in range(n)]
    flat = np.hstack(frames)
    pairs = count * ((flat.T @ flat) ** 2).reshape(n, 2, n, 2).sum(axis=(1, 3))
    links = pairs > chdtri(4, _LEVEL / n**2)
    labels = connected_components(links)[1]
    blocks = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    frames = [frame(block) if len(block) > 1 else frames[block[0]] for block in blocks]
    for (a, first), (b, second) in combinations(zip(blocks, frames, strict=True), 2):
        if len(a) + len(b) > 2:
            limit = chdtri(4 * len(a) * len(b), _LEVEL / n)
            links[a[0], b[0]] = count * ((first.T @ second) ** 2).sum() > limit
    labels = connected_components(links)[1]
    blocks = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    return sorted((block for block in blocks if len(block) > 1), key=len, reverse=True)


def correlated_blocks(table: Array, count: float) -> list[Array]:
    """Return the sets of four or more columns that are far more correlated within than without.

    A recording has few independent states, so even unrelated columns correlate. Here a link must
    be half as strong as the best of either column, which must exceed chance among `count` rows.
    """
    from scipy.sparse.csgraph import connected_components

    if table.shape[1] > MAX_TESTED:
        return []
    units = table / (np.linalg.norm(table, axis=0) + 1e-300)
    strengths = np.abs(units.T @ units) * (1 - np.eye(table.shape[1]))
    best = strengths.max(axis=1)
    links = (strengths >= np.maximum(best, best[:, None]) / 2) | (strengths == best[:, None])
    tuned = best > 5 / np.sqrt(count)
    labels = connected_components(links & tuned & tuned[:, None], directed=False)[1]
    blocks = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    return sorted((block for block in blocks if len(block) >= 4), key=len, reverse=True)

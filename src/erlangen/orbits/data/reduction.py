"""The principal components of a cloud, and how many of them stand above the noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from .bulk import median
from .chunks import pieces

MAX_COMPONENTS = 200  # room for every harmonic of SO(3) up to degree 4
_NUMERICAL_RANK = 1e-13  # of the top variance; an eigensolver resolves no less
GAP = 1.5  # variances closer than this ratio may belong to one irreducible part
_GROSS = 10.0  # times the distance of most rows from the middle: too far to join a covariance


@dataclass(frozen=True, eq=False)
class Components:
    """A cloud in its principal components: ``points = (input - center) @ axes / scale``.

    Attributes
    ----------
    points : ndarray, shape (N, K)
    variances : ndarray, shape (K,)
    core : ndarray
        The indices of the rows that the components were computed from.
    """

    points: Array
    variances: Array
    core: Array
    center: Array
    axes: Array
    scale: float

    @classmethod
    def of(cls, rows: Any, *, robust: bool = True) -> "Components":
        """Reduce an array or a `Sample`; if `robust`, gross outliers have no say in the axes."""
        middle = np.sort(rows[:33], axis=0)[min(len(rows), 33) // 2].astype(float)
        reach = np.concatenate(
            [_row_maxima(np.abs(rows[some] - middle)) for some in pieces(*rows.shape)]
        )
        if not reach.any():
            raise InputError("The data are constant: every row is the same point.")
        scale = median(reach[reach > 0])
        # The median alone would fail a cloud that dwells in one place.
        limit = _GROSS * min(np.sort(reach)[len(reach) * 19 // 20], _GROSS**2 * scale)
        core = np.flatnonzero(reach <= (max(limit, scale) if robust else np.inf))
        if len(core) > rows.shape[1]:
            center, axes = _axes_from_covariance(rows, core, middle, scale)
        else:
            center, axes = _axes_from_gram(rows, core, middle, scale)
        points = np.empty((len(rows), axes.shape[1]))
        for some in pieces(*rows.shape):
            np.clip((rows[some] - center) @ axes / scale, -1e100, 1e100, out=points[some])
        return cls(points, mean_squares(points, core), core, center, axes, scale)

    @property
    def spectrum(self) -> Array:
        """The standard deviations of the components, in the input's units."""
        return self.scale * np.sqrt(self.variances)

    def among(self, core: Array) -> "Components":
        """Return the principal components of some rows, with these as the input coordinates."""
        center, axes = _axes_from_covariance(self.points, core, self.points[core[0]], 1.0)
        points = (self.points - center) @ axes
        return Components(points, mean_squares(points, core), core, center, axes, 1.0)

    @cached_property
    def ranks(self) -> list[int]:
        """Numbers of components worth keeping: those above the noise, then the widest gaps."""
        variances, rank = self.variances, len(self.variances)
        ratios = variances[:-1] / variances[1:]
        gaps = [int(k) for k in np.argsort(-ratios) + 1 if k > 1 and ratios[k - 1] > GAP]
        above_noise = next((k for k in sorted(gaps) if self._is_noise(k)), rank)
        # Where the harmonics do not end no gap is wide, so take the widest of each octave.
        octaves = [
            k + int(ratios[k - 1 : 2 * k - 1].argmax()) for k in (5, 10) if 2 * k < above_noise
        ]
        return list(dict.fromkeys([above_noise, *gaps[:1], rank, *gaps[1:2], *octaves]))

    def _is_noise(self, start: int) -> bool:
        """Whether the components from `start` on look like white noise."""
        tail = self.variances[start:]
        aspect = min((len(self.center) - start) / len(self.core), 1.0)
        if tail[0] > 1.25 * (1 + np.sqrt(aspect)) ** 2 * tail.mean():  # Marchenko and Pastur
            return False
        # Noise has a chi-squared norm, or with 0.4 of that variance if it comes of rounding. That
        # of a part of an orbit is nearly constant, or has a long tail if it shows only in places.
        points = self.points[self.core, start:]
        squares = np.vecdot(points, points)
        expected = 2 / len(tail) * squares.mean() ** 2
        return bool(0.35 * (1 - len(tail) / len(points)) < squares.var() / expected < 2)


def _leading(gram: Array) -> Array:
    """Return the eigenvectors above rounding error, largest first, with fixed signs."""
    if len(gram) > 2 * MAX_COMPONENTS:
        from scipy.linalg import eigh

        values, vectors = eigh(gram, subset_by_index=(len(gram) - MAX_COMPONENTS, len(gram) - 1))
    else:
        values, vectors = np.linalg.eigh(gram)
    vectors = vectors[:, values > _NUMERICAL_RANK * values[-1]][:, : -MAX_COMPONENTS - 1 : -1]
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def _row_maxima(block: Array) -> Array:
    """NumPy pays a call for each row, so short rows are compared column by column."""
    return block.T.copy().max(axis=0) if block.shape[1] < 32 else block.max(axis=1)


def mean_squares(points: Array, core: Array) -> Array:
    """Return the mean square of each column, over the rows of the core."""
    rows = points if len(core) == len(points) else points.take(core, axis=0)
    return np.einsum("nk,nk->k", rows, rows) / len(rows)


def _axes_from_covariance(
    rows: Any, core: Array, middle: Array, scale: float
) -> tuple[Array, Array]:
    sums, gram = 0.0, 0.0
    for some in pieces(len(core), len(middle)):
        shifted = (rows[core[some]] - middle) / scale
        sums, gram = sums + np.ones(len(shifted)) @ shifted, gram + shifted.T @ shifted
    mean = np.divide(sums, len(core))
    return middle + scale * mean, _leading(gram - np.outer(sums, mean))


def _axes_from_gram(rows: Any, core: Array, middle: Array, scale: float) -> tuple[Array, Array]:
    """For more columns than rows: work on bands of columns, and form no n x n matrix."""
    bands = pieces(*rows.shape[::-1])

    def shifted(band: slice) -> Array:
        return (rows[core, band] - middle[band]) / scale

    gram = sum(block @ block.T for block in map(shifted, bands))
    gram = gram - np.mean(gram, axis=0)
    weights = _leading(gram - np.mean(gram, axis=1, keepdims=True))
    weights = np.column_stack([weights - weights.mean(axis=0), np.full(len(core), 1 / len(core))])
    sums = np.concatenate([shifted(band).T @ weights for band in bands])
    return middle + scale * sums[:, -1], sums[:, :-1] / np.linalg.norm(sums[:, :-1], axis=0)

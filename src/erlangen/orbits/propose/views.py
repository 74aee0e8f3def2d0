"""Views of a cloud: a few of its components, over the rows that proposals are made from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from ..._neighbors import spacing
from ..._typing import Array
from ..data.bulk import median, outlier_cut
from ..data.reduction import GAP, Components, mean_squares
from .algebras import Algebras, polynomials
from .liepca import MAX_DIM
from .normals import LocalShape, VanishingPolynomials

_FEW_COLUMNS = 16  # beyond this, work that grows as a high power of the columns shows
_STRETCH = 16  # the ratio of the longest axis to the shortest, in a view of more columns
_SCREENED = 2000  # rows; enough for neighbours to lie close on an orbit in R^48


@dataclass(frozen=True, eq=False)
class View:
    """Uncorrelated, centred coordinates of the rows of a cloud.

    Attributes
    ----------
    points : ndarray, shape (N, k)
    core : ndarray
        The rows that proposals are made from; over these the coordinates are uncorrelated.
    """

    points: Array
    core: Array

    @cached_property
    def spreads(self) -> Array:
        return np.sqrt(mean_squares(self.points, self.core))

    @cached_property
    def white(self) -> Array:
        """The core with unit variance along every coordinate."""
        return self.points.take(self.core, axis=0) / self.spreads

    @cached_property
    def structured(self) -> bool:
        """Whether the points lie on a shell, or closer together than in any elliptical cloud."""
        points = self.white[:_SCREENED]
        count, k = points.shape
        squares = np.vecdot(points, points)
        # The relative variance of the squares, which is 1 for a Gaussian.
        spread = (squares @ squares * count / squares.sum() ** 2 - 1) * k / 2
        if spread < (0.25 if k <= _FEW_COLUMNS else 0.02):  # a ball in many columns is thin too
            return True
        gaussian = np.random.default_rng(0).standard_normal((count, k))
        if spread > 1:
            # Heavy tails crowd the middle, so give the points the radii of the Gaussian sample.
            radii = np.sort(np.vecdot(gaussian, gaussian))[squares.argsort().argsort()]
            points = points * np.sqrt(radii / (squares + 1e-300))[:, None]
        return median(spacing(points, 1, 200)) < 0.85 * median(spacing(gaussian, 1, 200))

    @cached_property
    def is_curve(self) -> bool:
        """Whether small neighbourhoods stretch along one direction only."""
        points = self.points[self.core[:_SCREENED]]
        variances = LocalShape(points, 48, max(len(points) // 40, 6)).variances
        return median(variances[:, -2] / (variances[:, -1] + 1e-300)) < 0.15

    @cached_property
    def quadrics(self) -> VanishingPolynomials:
        return polynomials(self.white, self.spreads**-2, 2)

    def trimmed_core(self) -> Array:
        """Return the core less the rows on which the quadrics are far from vanishing."""
        misfits = self.quadrics.misfits()
        return self.core[: len(misfits)][misfits <= outlier_cut(misfits)]

    @cached_property
    def algebras(self) -> Algebras:
        return Algebras(self.white, self.spreads, self.quadrics)


class Views:
    """The views of one cloud: of all its rows or its dense part, in more or fewer columns."""

    def __init__(self, cloud: Components) -> None:
        self._cloud = cloud
        self._plain = self._of(cloud)

    def __iter__(self) -> Iterator[View]:
        yield from self.likeliest()
        for views in zip_longest(self._plain[1:], self._dense[1:]):
            yield from (view for view in views if view and view.structured)

    def likeliest(self) -> Iterator[View]:
        """Yield the whole cloud and its dense part, each in its likeliest number of columns."""
        # Outliers spread over every column, and many columns cost more than removing them.
        dense_first = self._cloud.ranks[0] > _FEW_COLUMNS
        for dense in (dense_first, not dense_first):
            views = self._dense if dense else self._plain
            yield from (view for view in views[:1] if view.structured)

    def narrow(self) -> Iterator[View]:
        """Yield views of few columns that leave out only noise, or little of the variance."""
        cloud = self._cloud
        # A band's thin directions can pass for noise, so try more components too.
        wider = [view for view in self._plain[1:] if len(view.spreads) > cloud.ranks[0]]
        for view in (*self.likeliest(), *wider[:1]):
            if len(view.spreads) <= _FEW_COLUMNS and view.structured:
                yield view
        if cloud.ranks[0] > _FEW_COLUMNS:
            variances = cloud.variances[: _FEW_COLUMNS + 1]
            enough = np.cumsum(variances)[:-1] > 0.98 * cloud.variances.sum()
            for k in np.flatnonzero(enough & (variances[:-1] > GAP * variances[1:]))[:1] + 1:
                if k > 1 and (view := View(cloud.points[:, :k], cloud.core)).structured:
                    yield view

    @staticmethod
    def _of(cloud: Components) -> list[View]:
        if len(cloud.variances) < 2:
            return []
        ranks = [k for k in cloud.ranks if 2 <= k <= min(MAX_DIM, len(cloud.core) // 3)]
        # Many components that fade away are an infinite series, and algebra on them is costly.
        steep = cloud.variances < cloud.variances[0] / _STRETCH**2
        ranks = [k for k in ranks if k <= _FEW_COLUMNS or not steep[k - 1]]
        return [View(cloud.points[:, :k], cloud.core) for k in ranks]

    @cached_property
    def dense_rows(self) -> Array:
        """The rows that have close neighbours, as scattered outliers do not."""
        rows = self._cloud.core
        gaps = spacing(self._cloud.points[rows, : self._cloud.ranks[0]], min(3, len(rows) - 1))
        # Noise in many dimensions adds a constant to the gaps, so judge by their spread.
        low, middle = np.quantile(gaps, [0.1, 0.4])
        return rows[gaps <= middle + 4 * (middle - low)]

    @cached_property
    def _dense(self) -> list[View]:
        core = self.dense_rows
        few = len(core) < 0.98 * len(self._cloud.core)
        views = self._of(self._cloud.among(core)) if few and len(core) > 5 else []
        if not views or not views[0].structured:
            return views
        return self._of(self._cloud.among(views[0].trimmed_core()))

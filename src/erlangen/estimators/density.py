"""Density estimation and augmentation with a detected symmetry."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils.validation import check_is_fitted

from .._checks import integer, positive
from .._errors import InputError
from .._typing import Array
from ..orbits.data.chunks import map_rows, take
from ..orbits.models.noise import Gaussian
from .base import OrbitEstimator, generator
from .mixtures import Atoms, NoisyOrbit, likeliest_bandwidth, predictive_noise

_FEWEST_ATOMS, _MOST_ATOMS = 256, 8192  # moved points that stand for the orbit-averaged measure
_ATOM_ENTRIES = 2**24  # fewer of them for images: 128 MB


class OrbitDensity(DensityMixin, OrbitEstimator):
    """Estimate a density that the detected group keeps, and draw new points from it.

    The density is uniform along the orbits, in the Haar measure, however unevenly the training
    points visit them. Around one orbit the noise is the fit's own; around the cloud, or with a
    given `bandwidth`, it is Gaussian and of one width in every coordinate.

    Parameters
    ----------
    group : str, Group or a list of them, optional
        As for `detect`. By default the group is found too.
    noise : str
        As for `detect`. By default the data choose.
    source : {"auto", "orbit", "cloud"}
        ``"orbit"`` spreads the noise around the one fitted orbit, and ignores outliers.
        ``"cloud"`` spreads it around the orbit of every training point, which also suits a
        union of orbits. ``"auto"`` takes the first if the verdict is ``"orbit"``.
    bandwidth : float, optional
        The standard deviation of the noise. By default it comes from the residual for one
        orbit, and from the leave-one-out likelihood for the cloud.
    random_state : int, RandomState or Generator, optional
        Used by `fit`. The default is repeatable.

    Attributes
    ----------
    fit_ : Fit
        If its verdict is ``"none"``, `fit` warns and the estimate is a plain kernel estimate.
    source_ : {"orbit", "cloud"}
    bandwidth_ : float, ndarray of shape (n,) or None
        The deviation of the noise: for each column if they differ, and None for counts.

    Examples
    --------
    >>> import erlangen as er
    >>> X = er.datasets.random_orbit("SO(2)", (1, 3), n_points=60, noise=0.02, rng=0).points
    >>> model = OrbitDensity().fit(X)
    >>> model.sample(1000, random_state=0).shape, round(model.bandwidth_, 2)
    ((1000, 4), 0.02)
    """

    def __init__(
        self,
        group: Any = None,
        *,
        noise: str = "auto",
        source: Literal["auto", "orbit", "cloud"] = "auto",
        bandwidth: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.group = group
        self.noise = noise
        self.source = source
        self.bandwidth = bandwidth
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Detect the symmetry of some points, and estimate their density.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)
        y : ignored

        Examples
        --------
        >>> import erlangen as er
        >>> X = er.datasets.random_orbit("SO(2)", (1, 2), noise=0.02, rng=0).points
        >>> OrbitDensity().fit(X).source_
        'orbit'
        """
        given = None if self.bandwidth is None else positive(self.bandwidth, "bandwidth")
        if self.source not in ("auto", "orbit", "cloud"):
            raise InputError(f"source must be 'auto', 'orbit' or 'cloud'; got {self.source!r}.")
        X = self._validate(X, reset=True)
        self._detect(X, "The density is a plain kernel estimate.")
        fit = self.fit_
        if self.source == "orbit" and fit.verdict != "orbit":
            raise InputError(f"The verdict is {fit.verdict!r}, not one orbit; use source='cloud'.")

        self.source_ = "orbit" if fit.has_orbit and self.source != "cloud" else "cloud"
        self._model: NoisyOrbit | Atoms
        # A width in the input's units has no meaning for a series in logarithms.
        if self._space and self.source_ == "orbit" and not (given and fit.noise != "isotropic"):
            self._noise = Gaussian("isotropic", given) if given else predictive_noise(fit)
            self._model = NoisyOrbit(replace(fit.model, noise=self._noise), self._space)
        else:
            atoms = self._atoms(X)
            self._noise = Gaussian("isotropic", given or likeliest_bandwidth(self._points, atoms))
            self._model = Atoms(atoms, self._noise)
        self.bandwidth_ = getattr(self._noise, "deviations", None)
        return self

    def _atoms(self, X: Any) -> Array:
        """Keep some points, and return their copies moved evenly along their orbits."""
        fit, rng = self.fit_, self._rng()
        size = int(np.clip(_ATOM_ENTRIES // X.shape[1], _FEWEST_ATOMS, _MOST_ATOMS))
        points = rng.permutation(take(X, np.sort(rng.permutation(X.shape[0])[:size])).astype(float))
        if fit.group is None:
            self._points = np.where(np.isnan(points), fit.center, points)
            return self._points
        self._points = (
            fit.project(points[:1])
            if self.source_ == "orbit"
            else fit.act(fit.group.identity, points)
        )
        # Each point takes a run of the grid, which is itself evenly spread.
        copies = size // len(self._points)
        order = np.arange(copies * len(self._points)).reshape(-1, copies).T.ravel()
        return fit.act(fit.group.grid(len(order))[order], np.tile(self._points, (copies, 1)))

    def score_samples(self, X: Any) -> Array:
        """Return the log-density at each row of `X`, with respect to volume in the input space.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)

        Examples
        --------
        >>> import erlangen as er
        >>> X = er.datasets.random_orbit("SO(2)", (1, 2), noise=0.02, rng=0).points
        >>> near, far = OrbitDensity().fit(X).score_samples([X[0], X[0] + 1])
        >>> bool(near > far)
        True
        """
        X = self._validate(X, reset=False)
        return map_rows(self._model.log_density, X, ())

    def score(self, X: Any, y: Any = None) -> float:
        """Return the total log-likelihood of `X`, as `sklearn.neighbors.KernelDensity` does.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)
        y : ignored

        Examples
        --------
        >>> import erlangen as er
        >>> X = er.datasets.random_orbit("SO(2)", (1, 2), noise=0.02, rng=0).points
        >>> model = OrbitDensity().fit(X)
        >>> model.score(X) > model.score(X + 1)
        True
        """
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draw new points, shape (n_samples, n).

        Parameters
        ----------
        n_samples : int
        random_state : int, RandomState or Generator, optional

        Examples
        --------
        >>> import erlangen as er
        >>> X = er.datasets.random_orbit("SO(2)", (1, 2), noise=0.02, rng=0).points
        >>> OrbitDensity().fit(X).sample(5, random_state=0).shape
        (5, 4)
        """
        check_is_fitted(self, "fit_")
        n_samples = integer(n_samples, "n_samples", 1)
        rng = generator(random_state)
        fit = self.fit_
        if fit.group is None:
            return self._noise.draw(rng.choice(self._points, n_samples), rng)
        elements = fit.group.sample(n_samples, rng=rng)
        if isinstance(self._model, NoisyOrbit):
            return self._noise.draw(fit.model.eta(elements), rng)
        return self._noise.draw(fit.act(elements, rng.choice(self._points, n_samples)), rng)

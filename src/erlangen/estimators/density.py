"""Density estimation and augmentation with a detected symmetry."""

from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError
from .._typing import Array
from ..orbits.data.chunks import map_rows
from ..orbits.models.density import Mixture, NoisyOrbit, likeliest_bandwidth, predictive_noise
from .base import OrbitEstimator, generator

_ATOMS = 8192  # moved points that stand for the orbit-averaged measure
_ATOM_ENTRIES = 2**24  # fewer of them for images: 128 MB


class OrbitDensity(DensityMixin, OrbitEstimator):
    """Estimate a density that the detected group keeps, and draw new points from it.

    The density is uniform along the orbits, in the Haar measure, however unevenly the training
    points visit them. Gaussian noise of one width is added in every coordinate.

    Parameters
    ----------
    group : str, Group or a list of them, optional
        As for `detect`. By default the group is found too.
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
    bandwidth_ : float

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
        source: Literal["auto", "orbit", "cloud"] = "auto",
        bandwidth: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.group = group
        self.source = source
        self.bandwidth = bandwidth
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Detect the symmetry of `X`, shape (N, n) or (N, ...). `y` is ignored."""
        given = self.bandwidth
        if self.source not in ("auto", "orbit", "cloud"):
            raise InputError(f"source must be 'auto', 'orbit' or 'cloud'; got {self.source!r}.")
        if given is not None and not (isinstance(given, Real) and 0 < float(given) < np.inf):
            raise InputError(f"bandwidth must be None or a positive number; got {given!r}.")
        X = self._validate(X, reset=True)
        self._detect(X, "The density is a plain kernel estimate.")
        fit = self.fit_
        if self.source == "orbit" and fit.verdict != "orbit":
            raise InputError(f"The verdict is {fit.verdict!r}, not one orbit; use source='cloud'.")

        self._model: NoisyOrbit | Mixture
        if self._space and fit.verdict == "orbit" and self.source != "cloud":
            self.source_, self._points = "orbit", fit.inverse_transform(fit.transform(X[:1]))
            self._model = NoisyOrbit(fit, self._space, given or predictive_noise(fit, self._space))
        else:
            rng = generator(0 if self.random_state is None else self.random_state)
            size = int(np.clip(_ATOM_ENTRIES // X.shape[1], 256, _ATOMS))
            self.source_, self._points = "cloud", X[rng.permutation(len(X))[:size]].astype(float)
            atoms = self._points
            if fit.group:
                # Each point takes a run of the grid, which is itself evenly spread.
                copies = size // len(atoms)
                order = np.arange(copies * len(atoms)).reshape(-1, copies).T.ravel()
                atoms = fit.act(fit.group.grid(len(order))[order], np.tile(atoms, (copies, 1)))
            self._model = Mixture(atoms, given or likeliest_bandwidth(self._points, atoms))
        self.bandwidth_ = self._model.bandwidth
        return self

    def score_samples(self, X: Any) -> Array:
        """Return the log-density at each row of `X`, with respect to volume in the input space."""
        X = self._validate(X, reset=False)
        return map_rows(self._model.log_density, X, ())

    def score(self, X: Any, y: Any = None) -> float:
        """Return the total log-likelihood of `X`, as `sklearn.neighbors.KernelDensity` does."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draw new points, shape (n_samples, n)."""
        check_is_fitted(self, "fit_")
        if not (isinstance(n_samples, Integral) and int(n_samples) > 0):
            raise InputError(f"n_samples must be a whole number, 1 or more; got {n_samples!r}.")
        rng = generator(random_state)
        points = rng.choice(self._points, n_samples)
        if self.fit_.group:
            points = self.fit_.act(self.fit_.group.sample(n_samples, rng=rng), points)
        return rng.normal(points, self.bandwidth_)

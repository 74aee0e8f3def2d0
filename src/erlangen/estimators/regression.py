"""Regression on a group's Fourier basis."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from .._errors import InputError
from .._typing import Array
from ..orbits.data.chunks import map_rows
from ..orbits.inference.fourier import FourierBasis, has_fourier_basis
from ..orbits.inference.monomials import MonomialBasis
from .base import OrbitEstimator
from .series import fit_series

_SEARCHED = 600  # functions: weights to 300 on a circle and 13 on T^2, spins to 7 on SO(3)
_MOST = 3000  # with a given bandwidth; the normal equations of the folds then take 0.5 GB


class HarmonicRegressor(MultiOutputMixin, RegressorMixin, OrbitEstimator):
    """Predict from a point's place on its orbit, by a Fourier series on the group.

    The basis holds the characters of a torus or the Wigner matrices of SO(3) and SU(2); for
    other groups, polynomials on the orbit. Where several elements give one point, as on a
    sphere, only functions that agree on them all are used. Five-fold cross-validation chooses
    a bandwidth and a roughness penalty for each target.

    Parameters
    ----------
    group : str, Group or a list of them, optional
        As for `detect`. By default the group is found too.
    noise : str
        As for `detect`. By default the data choose.
    bandwidth : float, optional
        The highest frequency: the length of a weight, the spin, or the degree.
    random_state : int, RandomState or Generator, optional
        Chooses the folds, and the rows that the search starts from. The default is repeatable.

    Attributes
    ----------
    fit_ : Fit
        If its verdict is ``"none"``, `fit` warns and the prediction is the mean target.
    bandwidth_ : float or ndarray of shape (n_targets,)
    coef_ : ndarray, shape (n_functions,) or (n_targets, n_functions)
        In order of frequency, from the constant on.
    frequencies_ : ndarray, shape (n_functions,)

    Examples
    --------
    >>> import erlangen as er
    >>> data = er.datasets.random_orbit("SO(2)", (1, 2), n_points=200, rng=0)
    >>> model = HarmonicRegressor().fit(data.points, np.sin(5 * data.elements[:, 0]))
    >>> model.bandwidth_
    5.0
    """

    def __init__(
        self,
        group: Any = None,
        *,
        noise: str = "auto",
        bandwidth: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.group = group
        self.noise = noise
        self.bandwidth = bandwidth
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Detect the orbit of some points, and fit a series on it to each target.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)
        y : array_like of shape (N,) or (N, n_targets)

        Examples
        --------
        >>> t = np.linspace(0, 2 * np.pi, 50, endpoint=False)
        >>> X = np.column_stack([np.cos(t), np.sin(t)])
        >>> HarmonicRegressor().fit(X, np.cos(3 * t)).bandwidth_
        3.0
        """
        given = self.bandwidth
        if given is not None and not (isinstance(given, Real) and 0 <= float(given) < np.inf):
            raise InputError(f"bandwidth must be None or a number, 0 or more; got {given!r}.")
        X, y = self._validate(X, y, reset=True, multi_output=True, y_numeric=True)
        if not isinstance(y, np.ndarray) or y.dtype.kind not in "biuf":
            raise InputError("The targets must be a dense array of numbers.")
        self._detect(X, "The prediction is the mean target.")
        targets = y.reshape(len(y), -1).astype(float)
        if self._space is None:
            self._basis, frequencies = None, np.zeros(1)
            coefficients, sizes = targets.mean(axis=0)[None], np.ones(targets.shape[1], dtype=int)
        else:
            size = min(_SEARCHED, X.shape[0] // 2) if given is None else _MOST
            kind = FourierBasis if has_fourier_basis(self._space.group) else MonomialBasis
            basis = kind.of(self._space, size, np.inf if given is None else given)
            if given is not None and len(basis.frequencies) > _MOST:
                raise InputError(f"bandwidth={given} needs over {_MOST:,} functions; lower it.")
            coefficients, sizes = fit_series(
                basis,
                basis.frequencies,
                self.fit_.transform(X),
                targets,
                self._rng(),
                truncate=given is None,
            )
            self._basis = basis.leading(sizes.max())
            frequencies = self._basis.frequencies
        self.frequencies_ = frequencies
        self.coef_ = coefficients[: len(frequencies)].T.reshape(*y.shape[1:], -1)
        self.bandwidth_ = frequencies[sizes - 1] if y.ndim > 1 else float(frequencies[-1])
        return self

    def predict(self, X: Any) -> Array:
        """Return the series at the nearest point of the orbit to each row of `X`.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)

        Examples
        --------
        >>> t = np.linspace(0, 2 * np.pi, 50, endpoint=False)
        >>> X = np.column_stack([np.cos(t), np.sin(t)])
        >>> HarmonicRegressor().fit(X, np.cos(3 * t)).predict([[-1, 0]]).round(3)
        array([-1.])
        """
        X = self._validate(X, reset=False)
        if (basis := self._basis) is None:
            return np.ones((X.shape[0], 1)) @ self.coef_.T
        elements = self.fit_.transform(X)
        return map_rows(lambda some: basis(some) @ self.coef_.T, elements, self.coef_.shape[:-1])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on data that lie on no orbit
        return tags

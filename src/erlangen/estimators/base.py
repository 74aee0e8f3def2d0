"""What the estimators share: checking the input, and detecting the orbit."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .._errors import InputError
from .._typing import Array
from ..groups import Representation
from ..orbits.data.sample import MIN_POINTS
from ..orbits.detect import detect
from ..orbits.inference.fourier import HomogeneousSpace


class NoOrbitWarning(UserWarning):
    """The training points have no symmetry, so an estimator uses the trivial group.

    Examples
    --------
    >>> import erlangen as er
    >>> blob = np.random.default_rng(0).exponential(size=(100, 3))
    >>> with warnings.catch_warnings(action="ignore", category=er.NoOrbitWarning):
    ...     er.OrbitCoordinates().fit(blob).fit_.verdict
    'none'
    """


class OrbitEstimator(BaseEstimator):
    """An estimator whose `fit` starts with `detect`."""

    group: Any
    noise: str
    random_state: Any

    def _validate(self, X: Any, *y: Any, reset: bool, **options: Any) -> Any:
        """Check as scikit-learn does, after flattening a stack of images or volumes."""
        if reset:
            options |= {"ensure_min_samples": MIN_POINTS, "ensure_min_features": 2}
        else:
            check_is_fitted(self, "fit_")
        try:
            if not hasattr(X, "shape"):
                X = np.asarray(X)
            if reset:
                self._row_shape = X.shape[1:]
            if len(X.shape) > 2:
                X = np.reshape(X, (len(X), -1))
            options |= {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}
            return validate_data(self, X, *y, reset=reset, dtype=[float, np.float32], **options)
        except ValueError as error:
            raise InputError(str(error)) from error

    def _rng(self) -> np.random.Generator:
        """Return the source of a fit's random choices, which by default repeats itself."""
        if self.random_state is None:
            return np.random.default_rng(0)
        return generator(self.random_state)

    def _detect(self, X: Array, consequence: str) -> None:
        """Set `fit_`, and say what follows if there is no group."""
        fit = detect(X, self.group, noise=self.noise, rng=self._rng())
        self.fit_ = fit = replace(
            fit, columns=tuple(getattr(self, "feature_names_in_", ())), row_shape=self._row_shape
        )
        self._space = None
        if fit.representation is None:
            # The reason advises arguments of `detect`, which an estimator does not have.
            reason = fit.reason.replace(", pass ", ", call detect with ")
            warnings.warn(f"{reason} {consequence}", NoOrbitWarning, stacklevel=3)
        else:
            moving = Representation(fit.representation.group, fit.representation.irreps)
            self._space = HomogeneousSpace(moving, fit.base[: moving.dim])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def generator(random_state: Any) -> np.random.Generator:
    """Return a generator for scikit-learn's kinds of `random_state`, or for NumPy's."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    try:
        return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    except ValueError as error:
        raise InputError(f"random_state={random_state!r} is no seed: {error}.") from error

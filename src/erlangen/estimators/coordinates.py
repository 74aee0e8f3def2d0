"""Points to group coordinates, and back."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError
from .._typing import Array
from ..groups import as_group
from ..orbits.data.observations import as_points
from ..orbits.inference.fourier import HomogeneousSpace
from .base import OrbitEstimator


class OrbitCoordinates(ClassNamePrefixFeaturesOutMixin, TransformerMixin, OrbitEstimator):
    """Map points to their coordinates in the group whose orbit they lie on.

    Parameters
    ----------
    group : str, Group or a list of them, optional
        As for `detect`. By default the group is found too.
    noise : str
        As for `detect`. By default the data choose.
    output : {"group", "continuous"}
        ``"group"`` gives what `Fit.transform` does: angles for tori and quaternions for SO(3)
        and SU(2). These jump somewhere, which misleads a later model. ``"continuous"`` does
        not: it gives the cosine and sine of each angle, the 9 entries of the rotation matrix,
        or a unit vector of R^4 for SU(2). Where several elements give one point, and for other
        groups, it gives that point in the representation's standard coordinates.
    random_state : int, RandomState or Generator, optional
        Chooses the rows that the search starts from. The default is repeatable.

    Attributes
    ----------
    fit_ : Fit
        If its verdict is ``"none"``, `fit` warns, every point maps to the neutral element, and
        that maps back to the centre.

    Examples
    --------
    >>> import erlangen as er
    >>> X = er.datasets.random_orbit("T^2", n_points=300, n_features=7, rng=0).points
    >>> model = OrbitCoordinates(output="continuous").fit(X)
    >>> model.transform(X).shape, np.allclose(model.inverse_transform(model.transform(X)), X)
    ((300, 4), True)
    """

    def __init__(
        self,
        group: Any = None,
        *,
        noise: str = "auto",
        output: Literal["group", "continuous"] = "group",
        random_state: Any = None,
    ) -> None:
        self.group = group
        self.noise = noise
        self.output = output
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Detect the orbit of some points.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)
        y : ignored

        Examples
        --------
        >>> t = np.linspace(0, 2 * np.pi, 50, endpoint=False)
        >>> X = np.column_stack([np.cos(t), np.sin(t)])
        >>> OrbitCoordinates().fit(X).fit_.verdict
        'orbit'
        """
        if self.output not in ("group", "continuous"):
            raise InputError(f"output must be 'group' or 'continuous'; got {self.output!r}.")
        X = self._validate(X, reset=True)
        self._detect(X, "Every point gets the same coordinates.")
        self._group = self.fit_.group or as_group((*self.fit_.requested, "SO(2)")[0])
        self._chart = None
        if self.output == "continuous":
            space = self._space or HomogeneousSpace.defining(self._group)
            self._chart = space.smallest()
        self._n_features_out = self._encode(self._group.identity).size
        return self

    def transform(self, X: Any) -> Array:
        """Return the coordinates of each row of `X`.

        Parameters
        ----------
        X : array_like of shape (N, n) or (N, ...)

        Examples
        --------
        >>> t = np.linspace(0, 2 * np.pi, 50, endpoint=False)
        >>> X = np.column_stack([np.cos(t), np.sin(t)])
        >>> OrbitCoordinates().fit(X).transform(X).shape
        (50, 1)
        """
        X = self._validate(X, reset=False)
        if self._space is None:
            return self._encode(np.tile(self._group.identity, (X.shape[0], 1)))
        return self._encode(self.fit_.transform(X))

    def inverse_transform(self, X: Any) -> Array:
        """Return the points of the orbit, shape (N, n), for rows of coordinates.

        Continuous coordinates need not be exact, as when another model has predicted them.

        Parameters
        ----------
        X : array_like of shape (N, d)
            Coordinates, as `transform` gives them.

        Examples
        --------
        >>> t = np.linspace(0, 2 * np.pi, 50, endpoint=False)
        >>> X = np.column_stack([np.cos(t), np.sin(t)])
        >>> model = OrbitCoordinates().fit(X)
        >>> np.allclose(model.inverse_transform(model.transform(X)), X)
        True
        """
        check_is_fitted(self, "fit_")
        rows = as_points(X, "coordinates")
        if rows.shape[1] != self._n_features_out:
            raise InputError(f"Expected {self._n_features_out} coordinates; got {rows.shape[1]}.")
        if self._space is None:
            return np.tile(self.fit_.center, (len(rows), 1))
        return self.fit_.inverse_transform(self._chart.locate(rows) if self._chart else rows)

    def _encode(self, elements: Array) -> Array:
        return self._chart.points(elements) if self._chart else elements

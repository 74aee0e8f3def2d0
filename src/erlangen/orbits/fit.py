"""The result of `detect` as users hold it: one that draws, saves and describes itself."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import storage
from .candidates import Candidate, runners_up
from .result import Result
from .summary import describe, name_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A group, its action on the input space and, if there is one, the orbit of a cloud.

    A row is the point ``f(g)`` of the orbit plus noise, with ``f`` a Fourier series on the group.
    Arrays are in the input's coordinates and units, with n the flattened size of a row. Methods
    take one point or element, or many, and NaN in a point is a missing value.

    Attributes
    ----------
    verdict : {"orbit", "assumed", "invariant", "none"}
        The points lie near one orbit of the cloud's own dimension; or such an orbit was assumed,
        and not found; or the action keeps the cloud but is not transitive on it; or none of these.
    reason : str
        For ``"none"`` and ``"assumed"``, what the cloud looks like instead.
    representation : Representation or None
        Its `weights` and `dims` name the action.
    symmetry : Symmetry
        The cloud's whole symmetry algebra, which can be larger than the group's.
    order : int or None
        K if the points of a ring keep to K evenly spaced angles.
    residual : float
        The root-mean-square distance of the inliers to the orbit. For ``"invariant"``, the
        distance from the points' own orbits to the cloud; for ``"none"``, to the centre.
    explained : float
        The share of the inliers' variance or deviance that the model explains, with each column
        in units of its noise.
    explained_by_column : ndarray, shape (n,)
        The same for each column.
    coverage : float
        The share of the orbit's length or volume that the points visit.
    inliers : ndarray of bool, shape (N,)
    n_missing : int
        The number of NaN in the input.
    score, score_error : float
        The held-out log-likelihood gained over a Gaussian cloud of the same covariance, in nats
        a row, and its standard error.
    rule : {"free", "orthogonal", "even", "smooth", "time"}
        What fixes the coordinates: the data alone, a steady motion in time or, by convention,
        an orthogonal action, even occupancy or the fewest harmonics.
    warp : float
        The error that such a convention may add, in radians.
    bent : bool
        Whether the orbit has more harmonics than directions, as a knot or a star has.
    motion : Motion or None
        With `time`, the drift and variance of the coordinate in one step.
    proposal : str
        The source of the guess that won.
    converged : bool
        Whether the last refinement ended of its own accord.
    hints : tuple of str
        What else to try; `summary` ends with them.
    requested : tuple of str
        The groups that the caller named; empty if none.
    columns : tuple of str
        The names of the input's columns, if it had any. A table with the same names in another
        order is put in this one.
    row_shape : tuple of int or None
        The shape of one point of the input, if it is known.
    spectrum : ndarray
        The standard deviations of the leading principal components, of the rows as the noise
        model reads them.
    noise_model : Noise
    temperature : float
        The factor by which `uncertainty` widens the variance that the noise model implies.
    span : Span
        The subspace of natural parameters that the group moves; for ``"none"``, that of the
        leading components.
    frame, base : ndarray
        In the span's coordinates, the orbit is ``frame @ rho(g) @ base``, and a linear action is
        ``frame @ rho(g) @ inv(frame)``.
    preview, preview_distances : ndarray
        Up to 1,000 of the points in the span's coordinates, and their distances to the orbit
        in the input's units. `plot` and `candidates` use them.
    """

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """The runners-up, best first, each with its group, representation and score."""
        return runners_up(self.preview, self.representation, self.requested)

    def plot(self) -> "Figure":
        """Draw the points and the fit in the planes that the group turns.

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.broucke("A3"))
        >>> fit.plot().savefig("orbit.png")
        """
        from ..plotting.fit import plot_fit

        return plot_fit(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit to a versioned ``.npz`` file without pickles; `erlangen.load` reads it.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.broucke("A3"))
        >>> fit.save("orbit.npz")
        """
        storage.write(path, [self])

    def summary(self) -> str:
        """Return the answer in a few lines of plain words.

        Examples
        --------
        >>> import erlangen as er
        >>> fit = er.detect(er.datasets.broucke("A3"))
        >>> fit.summary().splitlines()[0]
        'The points lie on an orbit of SO(2) with weights (1, 5).'
        """
        return describe(self)

    def __repr__(self) -> str:
        if self.representation is None:
            return f"<Fit none: {self.reason}>"
        name = name_of(self.representation)
        return f"<Fit {self.verdict} of {self.group}, {name}, residual {self.residual:.3g}>"


def load(path: str | os.PathLike[str]) -> Any:
    """Read what `Fit.save` or `save_all` wrote. Nothing is unpickled.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Fit, or a tuple of them if the file holds the result of `detect_all`

    Raises
    ------
    InputError
        If the file is missing, damaged, not a fit, or from a newer release.

    Examples
    --------
    >>> import erlangen as er
    >>> fit = er.detect(er.datasets.broucke("A3"))
    >>> fit.save("orbit.npz")
    >>> er.load("orbit.npz").representation
    <Representation (1, 5) of SO(2)>
    """
    records, several = storage.read(path)
    fits = tuple(Fit(**record) for record in records)
    return fits if several else fits[0]


def save_all(fits: Sequence[Fit], path: str | os.PathLike[str]) -> None:
    """Write the result of `detect_all` to one file, which `load` reads back as a tuple.

    Parameters
    ----------
    fits : sequence of Fit
    path : str or path

    Examples
    --------
    >>> import erlangen as er
    >>> er.save_all(er.detect_all(er.datasets.broucke("A3")), "orbits.npz")
    >>> len(er.load("orbits.npz"))
    1
    """
    storage.write(path, fits, several=True)

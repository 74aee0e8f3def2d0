"""What `symmetries` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError
from .._text import printable
from .._typing import Array
from . import formulas, inputs
from .defects import Output
from .library import Fields
from .verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Symmetries:
    """A Lie algebra of vector fields that a function respects, with the evidence for it.

    Defects are relative: 0 for a symmetry, and about 1 for a field unrelated to the function.

    Attributes
    ----------
    verdict : {"exact", "approximate", "none", "undetermined"}
        Exact to within the noise; measurably broken; no symmetry; or the data cannot tell.
    name : str
        The algebra, such as ``"so(3)"``, ``"se(2)"`` or ``"R^2"``; ``"0"`` without one.
    defect : ndarray, shape (dim,)
        The defect to expect of each field of the basis: the measured one, with its error.
    resolution : float
        The size of defect that the data would have shown.
    noise : float
        The share of y's spread that a regression on X leaves; 0 for a smooth callable.
    spectrum, floors : ndarray
        The defects of all fields searched, best first, and those that error alone would give.
    columns : tuple of str
        The names of the columns of X.
    output, degree, n_samples
        As given.
    n_used : int
        The distinct rows that were searched.
    source : str
        How the derivatives were estimated, in words.
    alternative : (str, float) or None
        The name and defect of a larger, broken algebra, or of an exact part of a broken one.
    basis, terms, preview
        The fields, their rounded coefficients and some rows of X, which the methods work from.

    Examples
    --------
    >>> import erlangen as er
    >>> X = np.random.default_rng(0).normal(size=(100, 2))
    >>> found = er.symmetries(X, lambda X: (X**2).sum(axis=1))
    >>> found.verdict, found.name, found.dim
    ('exact', 'so(2)', 1)
    """

    verdict: Verdict
    name: str
    defect: Array
    resolution: float
    noise: float
    spectrum: Array
    floors: Array
    columns: tuple[str, ...]
    output: Output
    degree: int
    n_samples: int
    n_used: int
    source: str
    alternative: tuple[str, float] | None
    basis: Fields
    terms: Array
    preview: Array

    @property
    def dim(self) -> int:
        """The dimension of the algebra, 0 without one."""
        return len(self.basis)

    @property
    def blocks(self) -> int:
        """The number of columns that one copy of a field acts on."""
        return len(self.basis.library.chart.center)

    @property
    def formulas(self) -> tuple[str, ...]:
        """The basis in the columns' names, without the terms that noise can explain."""
        library, names = self.basis.library, self.columns[: self.blocks]
        return tuple(formulas.write(terms, library, names) for terms in self.terms)

    def fields(self, X: ArrayLike) -> Array:
        """Return the velocities of the basis at some points.

        Parameters
        ----------
        X : array_like, shape (N, n) or (n,)

        Returns
        -------
        ndarray, shape (dim, N, n) or (dim, n)

        Examples
        --------
        >>> import erlangen as er
        >>> X = np.random.default_rng(0).normal(size=(100, 2))
        >>> er.symmetries(X, lambda X: (X**2).sum(axis=1)).fields([3, 4]).round(6)
        array([[-4.,  3.]])
        """
        points, single = self._points(X)
        velocities = self.basis.velocities(points)
        return velocities[:, 0] if single else velocities

    def act(self, t: ArrayLike, X: ArrayLike) -> Array:
        """Move points by the flow of ``t @ fields``, for unit time.

        Parameters
        ----------
        t : array_like, shape (dim,) or (N, dim)
            One element of the algebra, or one for each point. If dim is 1, that axis is optional.
        X : array_like, shape (N, n) or (n,)

        Returns
        -------
        ndarray, shape (N, n), or (n,) for one element and one point

        Examples
        --------
        >>> import erlangen as er
        >>> X = np.random.default_rng(0).normal(size=(100, 2))
        >>> er.symmetries(X, lambda X: (X**2).sum(axis=1)).act(np.pi / 2, [3, 4]).round(6)
        array([-4.,  3.])
        """
        if not self.dim:
            raise InputError(f'The verdict is "{self.verdict}", so there is no field to act with.')
        points, single = self._points(X)
        one = np.ndim(t) == 0 or np.shape(t) == (self.dim,)
        times = inputs.as_table(np.reshape(t, (1, -1)) if one else t, "t")
        count = len(times) if len(points) == 1 else len(points)
        if times.shape not in ((1, self.dim), (count, self.dim)):
            raise InputError(
                f"t must have shape ({self.dim},) or ({count}, {self.dim}); got {np.shape(t)}."
            )
        moved = self.basis.flow(times, np.broadcast_to(points, (count, points.shape[1])))
        return moved[0] if single and one else moved

    def _points(self, X: Any) -> tuple[Array, bool]:
        """Return the points as a table, and whether they were a single one."""
        names, n = list(getattr(X, "columns", ())), len(self.columns)
        if names != list(self.columns) and set(names) == set(self.columns):
            raise InputError(f"X has its columns in another order. Pass X[{list(self.columns)}].")
        points = inputs.as_table(X, "X")
        single = np.shape(X) == (n,)
        if not single and points.shape[1] != n:
            raise InputError(
                f"X must have the {n} columns that were searched; got shape {np.shape(X)}."
            )
        return points.reshape(-1, n), single

    def summary(self) -> str:
        """Return the answer in plain words, with the basis.

        Examples
        --------
        >>> import erlangen as er
        >>> X = np.random.default_rng(0).normal(size=(100, 2))
        >>> found = er.symmetries(X, lambda X: (X**2).sum(axis=1))
        >>> print(found.summary())
        Exact invariance: so(2), of dimension 1.
        ...
        """
        lines = [self._headline()]
        written = self.formulas[:_MAX_LISTED]
        width = min(max(map(len, written), default=0), 60)
        lines += [
            f"  {text:{width}}   defect {size:.2g}"
            for text, size in zip(written, self.defect, strict=False)
        ]
        if self.dim > len(written):
            lines.append(f"  and {self.dim - len(written)} more")
        if self.dim and (count := len(self.columns) // self.blocks) > 1:
            lines.append(f"Each acts alike on all {count} blocks of {self.blocks} columns.")
        lines.append(self._evidence())
        if self.alternative and self.verdict == "exact":
            name, defect = self.alternative
            lines.append(
                f"A larger algebra, {name}, holds approximately, with a defect of {defect:.2g}."
            )
        elif self.alternative:
            lines.append(f"Its subalgebra {self.alternative[0]} holds to within the noise.")
        rows = f"{self.n_used:,} rows"
        if self.n_used < self.n_samples:
            rows = f"{self.n_used:,} distinct rows drawn from {self.n_samples:,}"
        left = f", which leaves {self.noise:.2%} of y's spread" if self.noise else ""
        lines.append(f"From {rows}, by {self.source}{left}.")
        return printable("\n".join(lines))

    def _headline(self) -> str:
        kind = "affine fields" if self.degree == 1 else f"fields of degree up to {self.degree}"
        if self.verdict == "none":
            return f"No symmetry among {kind}."
        if self.verdict == "undetermined":
            return f"The data cannot tell whether there is a symmetry among {kind}."
        size = "" if self.name.endswith("generators") else f", of dimension {self.dim}"
        what = {"fixed": "invariance", "same": "symmetry", "affine": "equivariance"}[self.output]
        return f"{self.verdict.capitalize()} {what}: {self.name}{size}."

    def _evidence(self) -> str:
        if self.verdict == "exact":
            return (
                f"It holds to within the noise: a defect of {self.resolution:.2g} would have shown."
            )
        if self.verdict == "approximate":
            return "It is measurably broken. A field unrelated to y has a defect of about 1."
        if not len(self.spectrum):
            return "No field keeps the rows of X in their span, or on their surface."
        if self.verdict == "none":
            return (
                f"Every field is measurably broken. The least defect is {self.spectrum[0]:.2g}, "
                f"where error alone gives {self.floors[0]:.2g}."
            )
        return (
            f"No algebra stands out, and error alone gives defects of {self.resolution:.2g}. "
            "More rows, less noise, blocks or a callable would help."
        )

    def plot(self) -> "Figure":
        """Draw the defects of all fields, and the first fields of the basis on the data.

        Examples
        --------
        >>> import erlangen as er
        >>> X = np.random.default_rng(0).normal(size=(100, 2))
        >>> found = er.symmetries(X, lambda X: (X**2).sum(axis=1))
        >>> len(found.plot().axes)
        2
        """
        from ..plotting.fields import plot_symmetries

        block = slice(self.blocks)
        return plot_symmetries(
            self._headline(),
            self.spectrum,
            self.floors,
            self.formulas,
            self.preview[:, block],
            self.basis.velocities(self.preview)[..., block],
            self.columns[block],
        )

    def __repr__(self) -> str:
        algebra = (
            f" {self.name}, dim {self.dim}, defect {self.defect.max():.2g}" if self.dim else ""
        )
        return f"<Symmetries: {self.verdict}{algebra}>"

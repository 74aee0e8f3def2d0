"""The interface that every family of groups implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Array, Seed
from .representation import Representation


class Group(ABC):
    """A compact connected Lie group.

    Elements are the rows of an array, so that a batch behaves like one element. Vectors of
    the Lie algebra are rows of `dim` coefficients on the generators.
    """

    @property
    @abstractmethod
    def factors(self) -> tuple[str, ...]:
        """The sorted Cartan types of the algebra's ideals, with ``"U1"`` for each circle."""

    @property
    @abstractmethod
    def dim(self) -> int:
        """The dimension of the group."""

    @property
    def abelian(self) -> bool:
        """Whether the group is a torus."""
        return set(self.factors) == {"U1"}

    @property
    def identity(self) -> Array:
        """The neutral element."""
        return self.exp(np.zeros(self.dim))

    @abstractmethod
    def exp(self, vectors: Array) -> Array:
        """Map vectors of the algebra, shape (..., dim), to elements."""

    @abstractmethod
    def log(self, elements: Array) -> Array:
        """Map elements to vectors of the algebra; a right inverse of `exp`."""

    @abstractmethod
    def step(self, elements: Array, vectors: Array) -> Array:
        """Return ``exp(vector) * element``, at least to first order in the vector."""

    @abstractmethod
    def compose(self, first: Array, second: Array) -> Array:
        """Return the product ``first * second``."""

    def inverse(self, elements: Array) -> Array:
        """Return the inverse of each element."""
        return self.exp(-self.log(np.asarray(elements, dtype=float)))

    @abstractmethod
    def sample(self, n: int, *, rng: Seed = None) -> Array:
        """Draw `n` elements from the Haar measure."""

    def grid(self, n: int) -> Array:
        """Return `n` fixed elements, of which every leading part is evenly spread."""
        return self.sample(n, rng=0)

    @abstractmethod
    def irrep_generators(self, irrep: Any) -> Array:
        """Return the skew generators, shape (dim, k, k), of a real irreducible representation."""

    @abstractmethod
    def rotate(self, irreps: tuple[Any, ...], elements: Array, vectors: Array) -> Array:
        """Apply a sum of irreducible representations to vectors, with broadcasting."""

    @abstractmethod
    def irreps(self) -> Iterator[Any]:
        """Yield the labels of the non-trivial irreducible representations, smoothest first."""

    @abstractmethod
    def read_off(self, algebra: Array) -> Iterator[tuple[Representation, Array]]:
        """Yield the representations that an estimated algebra suggests, likeliest first.

        Parameters
        ----------
        algebra : ndarray, shape (D, n, n)
            Orthonormal skew matrices that nearly span a Lie algebra. D may exceed `dim`.

        Yields
        ------
        representation : Representation
        frame : ndarray, shape (n, n)
            Orthogonal, with ``frame @ representation.generators @ frame.T`` near the algebra.
        """

    def equivalent(self, first: Representation, second: Representation) -> bool:
        """Whether two representations of groups with this algebra have the same orbits."""
        return first.dims == second.dims

    def as_elements(self, values: Any) -> Array:
        """Check coordinates that a caller gives, and return them as elements."""
        width = len(self.identity)
        try:
            elements = np.asarray(values, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Group coordinates must be numbers: {error}") from error
        if width == 1 and elements.shape[-1:] != (1,):
            elements = elements[..., None]
        if elements.shape[-1:] != (width,):
            raise InputError(
                f"An element of {self} has {width} coordinates; got shape {elements.shape}."
            )
        if not np.isfinite(elements).all():
            raise InputError("The group coordinates hold NaN or infinity.")
        return elements


def even_cube(n: int, dim: int) -> Array:
    """Return a Kronecker sequence: `n` points of the unit cube with low discrepancy."""
    ratio = 2.0
    for _ in range(32):  # the root of x^(dim + 1) = x + 1, the golden ratio when dim is 1
        ratio = (1 + ratio) ** (1 / (dim + 1))
    points = 0.5 + np.arange(n)[:, None] * ratio ** -np.arange(1.0, dim + 1)
    return points - np.floor(points)

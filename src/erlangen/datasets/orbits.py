"""Point clouds on orbits, with their truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError
from .._random import as_generator
from .._typing import Array, Seed
from ..groups import CompactGroup, Group, Representation, Rotations, Torus, as_group, lattice
from ..groups.linalg import polar
from ..groups.stabilizer import spans


@dataclass(frozen=True, eq=False)
class OrbitSample:
    """Points near an orbit, with everything that made them.

    Attributes
    ----------
    points, clean : ndarray, shape (N, n)
        With and without the noise; ``clean = representation.act(elements, base) @ frame.T``.
    elements : ndarray
        The group coordinates of each point.
    representation : Representation
    base : ndarray, shape (m,)
    frame : ndarray, shape (n, m)
        Orthonormal columns.
    """

    points: Array
    clean: Array
    elements: Array
    representation: Representation
    base: Array
    frame: Array

    @property
    def generators(self) -> Array:
        """The true generators in the coordinates of the points, shape (d, n, n)."""
        return self.frame @ self.representation.generators @ self.frame.T

    def __repr__(self) -> str:
        return f"<OrbitSample of {self.representation!r}, shape {self.points.shape}>"


def random_orbit(
    group: str | Group,
    representation: Any = None,
    *,
    n_points: int = 1000,
    n_features: int | None = None,
    noise: float = 0.0,
    elements: Any = None,
    rng: Seed = None,
) -> OrbitSample:
    """Sample an orbit of unit norm, in a random frame.

    Parameters
    ----------
    group : str or Group
    representation : array_like or Representation, optional
        The weights for a torus, or the dimensions of the parts for SO(3) and SU(2). By default,
        the group's defining representation.
    n_points : int
    n_features : int, optional
        The dimension of the space; by default that of the representation.
    noise : float
        The standard deviation of Gaussian noise on each coordinate.
    elements : array_like, optional
        The group coordinates of the points, in place of `n_points` Haar-uniform ones.
    rng : int or Generator, optional

    Examples
    --------
    >>> random_orbit("SU(2)", (3, 4), n_points=500, n_features=10, noise=0.01, rng=0)
    <OrbitSample of <Representation (3, 4) of SU(2)>, shape (500, 10)>
    """
    rng = as_generator(rng)
    group = as_group(group)
    representation = _as_representation(group, representation)
    n_features = representation.dim if n_features is None else n_features
    if n_features < representation.dim or n_points < 1 or not noise >= 0:
        raise InputError(
            f"n_features must be at least {representation.dim}, n_points at least 1, and noise "
            "at least 0."
        )
    base = _balanced_base(representation, rng)
    elements = group.sample(n_points, rng=rng) if elements is None else group.as_elements(elements)
    frame = polar(rng.standard_normal((n_features, representation.dim)))
    clean = representation.act(elements, base) @ frame.T
    points = clean + noise * rng.standard_normal(clean.shape)
    return OrbitSample(points, clean, elements, representation, base, frame)


def _as_representation(group: Group, given: Any) -> Representation:
    if isinstance(given, Representation) and given.group == group:
        return given
    if isinstance(group, Torus):
        return group.representation(np.eye(group.dim) if given is None else given)
    if isinstance(group, Rotations):
        return group.representation([3 + group.spinors] if given is None else given)
    if isinstance(group, CompactGroup) and given is None:
        return group.defining
    raise InputError(f"{given!r} is not a representation of {group}.")


def _balanced_base(representation: Representation, rng: np.random.Generator) -> Array:
    """Return a random unit vector whose orbit has the same variance in every direction."""
    base = np.zeros(representation.dim)
    for irrep in dict.fromkeys(representation.irreps):
        pairs = zip(representation.irreps, representation.blocks, strict=True)
        blocks = [block for label, block in pairs if label == irrep]
        dim = blocks[0].stop - blocks[0].start
        vectors = polar(rng.standard_normal((len(blocks), dim)))
        for block, vector in zip(blocks, vectors, strict=True):
            base[block] = np.sqrt(dim) * vector
    if not representation.irreps or not spans(representation, base):
        raise InputError(f"No orbit spans {representation!r}: a part is repeated too often.")
    return base / np.linalg.norm(base)


def random_weights(rank: int, n_planes: int, max_weight: int, *, rng: Seed = None) -> Array:
    """Draw the weights of a faithful action of T^rank, shape (rank, n_planes).

    The columns are distinct up to sign, with entries up to `max_weight` in size.

    Parameters
    ----------
    rank, n_planes, max_weight : int
    rng : int or Generator, optional

    Examples
    --------
    >>> random_weights(2, 3, 1, rng=0).shape
    (2, 3)
    """
    rng = as_generator(rng)
    available = (2 * max_weight + 1) ** rank // 2
    if not 1 <= rank <= n_planes <= available:
        raise InputError(f"n_planes must be between the rank and {available}; got {n_planes}.")
    while True:
        # In base 2 max_weight + 1, the upper half of the numbers lists one of each pair +-w.
        numbers = available + 1 + rng.choice(available, n_planes, replace=False)
        digits = np.unravel_index(numbers, (2 * max_weight + 1,) * rank)
        weights = lattice.normal_form(np.array(digits) - max_weight)[0]
        if np.linalg.matrix_rank(weights) == rank:
            index = np.linalg.det(weights @ np.linalg.pinv(lattice.primitive(weights)))
            if round(abs(index)) == 1:
                return weights

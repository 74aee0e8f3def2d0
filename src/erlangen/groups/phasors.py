"""Turns of planes as unit complex numbers, which multiply far faster than cosines compute."""

from collections.abc import Sequence

import numpy as np

from .._typing import Array


def from_angles(angles: Array) -> Array:
    """Return ``exp(i angles)``, for one transcendental function instead of two."""
    tangent = np.tan(angles / 2)
    weight = 2 / (1 + tangent * tangent)
    return weight - 1 + 1j * (weight * tangent)


def powers(phasors: Array, exponents: Sequence[int]) -> Array:
    """Return integer powers of unit complex numbers, along a new last axis."""
    known: dict[int, Array | float] = {0: 1.0, 1: phasors}
    result = np.empty((*np.shape(phasors), len(exponents)), dtype=complex)
    for column, exponent in enumerate(exponents):
        result[..., column] = _power(exponent, known)
    return result


def _power(k: int, known: dict[int, Array | float]) -> Array | float:
    if k < 0:
        return np.conj(_power(-k, known))
    if k not in known:
        known[k] = _power(k // 2, known) * _power(k - k // 2, known)
    return known[k]


def turn(vectors: Array, phasors: Array) -> Array:
    """Turn each consecutive pair of coordinates by its phasor, with broadcasting."""
    return np.multiply(np.ascontiguousarray(vectors).view(complex), phasors, order="C").view(float)

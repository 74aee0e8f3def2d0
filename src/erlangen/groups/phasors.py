"""Turns of planes as unit complex numbers, so that a turn is one product."""

import numpy as np

from .._typing import Array


def from_half_angles(halves: Array) -> Array:
    """Return ``exp(2i halves)``, for one transcendental function instead of two."""
    tangent = np.tan(halves, order="C")
    weight = tangent * tangent
    weight += 1
    np.divide(2, weight, out=weight)
    phasors = np.empty(tangent.shape, dtype=complex)
    np.subtract(weight, 1, out=phasors.real)
    np.multiply(weight, tangent, out=phasors.imag)
    return phasors


def turn(vectors: Array, phasors: Array) -> Array:
    """Turn each consecutive pair of coordinates by its phasor, with broadcasting."""
    return np.multiply(np.ascontiguousarray(vectors).view(complex), phasors, order="C").view(float)

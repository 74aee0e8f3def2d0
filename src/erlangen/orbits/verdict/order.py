"""Finite cyclic groups: rings whose points keep to evenly spaced angles."""

import numpy as np

from ..._typing import Array

_MIN_ORDER = 7
_REGULAR = 0.3  # of a step: how far each may differ from the mean, as coordinates may be warped


def cyclic_order(angles: Array) -> int | None:
    """Return K if the angles keep to K evenly spaced ones, and visit them all."""
    ordered = np.sort(angles)
    return _by_gaps(ordered) or _by_coherence(ordered)


def _by_gaps(ordered: Array) -> int | None:
    """Find angles that lie apart: the K widest gaps stand out, and the steps are all alike."""
    gaps = _steps(ordered)
    widths = np.concatenate([np.sort(gaps)[::-1], [0.0]])
    # The drop from each gap to the next, in units of the step that this order would have.
    order = int(((widths[:-1] - widths[1:]) * np.arange(1, len(gaps) + 1)).argmax()) + 1
    last = np.flatnonzero(gaps >= widths[order - 1])
    apart = widths[order - 1] * order / (2 * np.pi) > _REGULAR
    if len(last) != order or order < _MIN_ORDER or not apart:
        return None
    unrolled = np.concatenate([ordered[last[-1] + 1 :] - 2 * np.pi, ordered[: last[-1] + 1]])
    bounds = np.concatenate([[0], last + len(gaps) - last[-1]])
    centers = np.add.reduceat(unrolled, bounds[:-1]) / (bounds[1:] - bounds[:-1])
    return order if np.abs(_steps(centers) * order / (2 * np.pi) - 1).max() < _REGULAR else None


def _steps(ordered: Array) -> Array:
    """Return the step from each angle to the next, round the circle."""
    return np.concatenate([ordered[1:], ordered[:1] + 2 * np.pi]) - ordered


def _by_coherence(ordered: Array) -> int | None:
    """Find angles whose noise overlaps, by Rayleigh's test on their multiples."""
    count = len(ordered)
    size = 1 << int(np.log2(8 * count))
    counts = np.bincount(np.rint(ordered * size / (2 * np.pi)).astype(int) % size, minlength=size)
    moments = np.fft.rfft(counts)[: count // 3] / count
    least = max(0.3, np.sqrt(np.log(1000 * count) / count))  # one in a thousand, over all orders
    for order in np.flatnonzero(np.abs(moments[_MIN_ORDER:]) > least) + _MIN_ORDER:
        sites = np.rint((order * ordered + np.angle(moments[order])) / (2 * np.pi)) % order
        strongest = abs(moments[order]) >= np.abs(moments[order // 2 : 2 * order]).max()
        visits = np.bincount(sites.astype(int), minlength=order)
        if strongest and visits.min() > visits.mean() / 2:
            return int(order)
    return None

"""Clouds with no orbit, of kinds that played no part in the design of the verdict.

Once one of them has guided a change, move it to `other_cases`.
"""

from functools import partial

import numpy as np
from measured_cases import refused
from orbit_cases import bury


def _count(rng):
    return int(rng.choice([100, 400, 1500]))


def _gaze(rng):
    """Cells whose rates are planar in the position of the eye, and saturate."""
    drives = rng.uniform(-1, 1, (_count(rng), 2)) @ rng.normal(0, 3, (2, 30)) + rng.normal(0, 1, 30)
    return rng.poisson(0.2 + rng.uniform(5, 25) / (1 + np.exp(-drives)))


def _intervals(rng):
    """Time cells, whose fields widen with the time since a cue."""
    times, peaks = rng.random((_count(rng), 1)), rng.random(rng.choice([15, 50])) ** 2
    return rng.poisson(0.2 + 8 * np.exp(-0.5 * ((times - peaks) / (0.04 + 0.2 * peaks)) ** 2))


def _lineages(rng):
    """Genes that switch on along the trunk of a tree, or along one of its two branches."""
    times, fates = rng.random((_count(rng), 1)), rng.choice([-1, 1], 150)
    branches = rng.choice([-1, 1], times.shape) * np.maximum(2 * times - 1, 0)
    logs = times * rng.normal(0, 1.5, 150) + branches * fates * rng.exponential(0.7, 150)
    return rng.poisson(np.exp(rng.normal(0, 1, 150) + logs + rng.normal(0, 0.3, times.shape)))


def _decays(rng):
    sizes, rates = rng.lognormal(0, [[0.3], [0.8]], (2, _count(rng)))
    return rng.normal(sizes[:, None] * np.exp(-np.outer(rates, np.linspace(0, 4, 20))), 0.02)


def _ripples(rng):
    flat = rng.uniform(-1, 1, (_count(rng), 2))
    heights = 0.3 * np.cos(rng.uniform(2, 7) * np.hypot(*flat.T))
    return bury(np.c_[flat, heights], rng, noise=0.03)


UNSEEN = {
    name: partial(refused, make=make)
    for name, make in {
        "cells tuned to gaze": _gaze,
        "time cells": _intervals,
        "two lineages of cells": _lineages,
        "decay curves": _decays,
        "a rippled sheet": _ripples,
    }.items()
}

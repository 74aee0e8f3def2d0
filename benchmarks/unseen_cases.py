"""Clouds with no orbit, of kinds that played no part in the design of the verdict.

Once one of them has guided a change, move it to `other_cases`.
"""

from functools import partial

import numpy as np
from measured_cases import refused
from orbit_cases import bury


def _count(rng):
    return int(rng.choice([100, 400, 1500]))


def _reaches(rng):
    """Motor cells tuned to the velocity of a hand, which fills a disc."""
    velocities = rng.normal(0, 1, (_count(rng), 2))
    drives = 0.5 + velocities @ rng.standard_normal((2, rng.choice([20, 80])))
    return rng.poisson(rng.uniform(2, 10) * np.logaddexp(0, drives))


def _tones(rng):
    """Auditory cells tuned to the pitch of a tone, and driven by its loudness."""
    pitches, levels = rng.random((2, _count(rng), 1))
    tuning = np.exp(-0.5 * ((pitches - rng.random(40)) / (0.05 + 0.15 * levels)) ** 2)
    return rng.poisson(0.3 + 15 * levels * tuning)


def _maze(rng):
    """Place cells along the stem and the two arms of a T."""
    places, fields = (
        rng.choice([1, -1, 1j], count) * rng.random(count) for count in (_count(rng), 50)
    )
    return rng.poisson(0.1 + 8 * np.exp(-0.5 * (np.abs(places[:, None] - fields) / 0.2) ** 2))


def _microbes(rng):
    gradients = rng.standard_normal((_count(rng), 4)) @ rng.standard_normal((4, 120))
    shares = np.exp(rng.normal(0, 2, 120) + gradients)
    return rng.multinomial(rng.choice([500, 5000]), shares / shares.sum(axis=1, keepdims=True))


def _stars(rng):
    """The magnitudes of black bodies in eight bands."""
    heat, distance = rng.lognormal(0, [[0.5], [0.7]], (2, _count(rng)))
    bands = np.geomspace(1, 6, 8)
    flux = bands**3 / np.expm1(bands / heat[:, None]) / distance[:, None] ** 2
    return rng.normal(-2.5 * np.log10(flux), 0.05)


def _growth(rng):
    sizes, onsets = rng.normal([[1], [0.5]], [[0.15], [0.12]], (2, _count(rng)))
    curves = sizes[:, None] / (1 + np.exp(-12 * (np.linspace(0, 1, 25) - onsets[:, None])))
    return rng.normal(curves, 0.02)


def _spikes(rng):
    """The waveforms of a few units, each with its own size and a jitter in time."""
    units = rng.uniform([0.5, 1], [2, 3], (rng.integers(1, 5), 2))
    sizes, widths = rng.choice(units, _count(rng)).T[..., None]
    times = (np.arange(-12, 20) + rng.uniform(-1.5, 1.5, sizes.shape)) / widths
    return rng.normal(sizes * (0.4 * np.exp(-((times - 2) ** 2) / 6) - np.exp(-(times**2))), 0.06)


def _saddle(rng):
    flat = rng.uniform(-1, 1, (_count(rng), 2))
    return bury(np.c_[flat, rng.uniform(0.5, 2) * flat.prod(axis=1)], rng, noise=0.03)


UNSEEN = {
    name: partial(refused, make=make)
    for name, make in {
        "cells tuned to velocity": _reaches,
        "cells tuned to pitch and loudness": _tones,
        "place cells in a T-maze": _maze,
        "counts of microbes": _microbes,
        "magnitudes of stars": _stars,
        "growth curves": _growth,
        "spike waveforms": _spikes,
        "a saddle": _saddle,
    }.items()
}

"""Seeded recordings with known answers, for `detect` with `time`."""

from functools import partial

import numpy as np
from measured_cases import (
    TURN,
    autoregression,
    beats,
    decoded,
    drifting,
    harmonics,
    joints,
    pulse,
    refused,
    smooth_path,
    tuning,
)
from scipy import signal


def wander(rng, count, deviation, dim=1):
    """Angles that take independent normal steps."""
    return np.cumsum(rng.normal(0, deviation, (count, dim)), axis=0) % TURN


def head_direction(rng, count=40_000):
    angles = wander(rng, count, 0.05)[:, 0]
    return decoded(rng.poisson(tuning(angles, rng, 20, 0.25)), angles, 12, time=True)


def grid_module(rng, count, n_cells, rate=0.2):
    """The phases of a module along a random path, and the spikes of its cells."""
    angles = wander(rng, count, 0.12, 2)
    offsets = angles[:, None] - rng.uniform(0, TURN, (n_cells, 2))
    waves = np.cos(offsets).sum(axis=2) + np.cos(offsets.sum(axis=2))
    rates = np.exp(0.8 * waves) * rng.uniform(0.5, 1.5, n_cells)
    return angles, rng.poisson(rate * rates / rates.mean())


def grid_cells(rng):
    angles, counts = grid_module(rng, 15_000, 60)
    return decoded(counts, angles, 10, "T^2", time=True)


def warped(rng, dim, count=20_000):
    angles = wander(rng, count, 0.1, dim)
    states = np.hstack([np.cos(angles), np.sin(angles)])
    for width in (32, 16):
        weights = rng.normal(0, 1.8 / np.sqrt(states.shape[1]), (states.shape[1], width))
        states = np.tanh(states @ weights + rng.normal(0, 0.5, width))
    states += rng.normal(0, 0.02, states.shape)
    return decoded(states, angles, 8, "SO(2)" if dim == 1 else "T^2", time=True)


def blood_pressure(rng, period=120):
    phases = beats(rng, rng.integers(15, 60), period)
    return decoded(80 + 40 * pulse(phases, rng, period), phases, 4, time=True)


def electrocardiogram(rng, period=250):
    phases = beats(rng, rng.integers(30, 80), period, jitter=0.05)
    waves = [
        (0.15, -1.2, 0.2),
        (-0.15, -0.2, 0.06),
        (1, 0, 0.06),
        (-0.25, 0.2, 0.06),
        (0.3, 1.7, 0.35),
    ]
    trace = sum(size * np.exp((np.cos(phases - at) - 1) / width**2) for size, at, width in waves)
    trace += 0.15 * drifting(rng, len(phases), period) + rng.normal(0, 0.03, len(phases))
    return decoded(trace, phases, 4, time=True)


def gait(rng, period=120):
    phases = beats(rng, rng.integers(8, 14), period, jitter=0.02)
    channels = np.hstack([joints(phases, rng, period), 5 * drifting(rng, len(phases), 200, 4)])
    return decoded(channels * rng.uniform(1, 50, 16), phases, 7, time=True)


def seasons(rng, count=2000):
    phases = np.arange(count) * TURN / 52.18
    slow = 30 * np.linspace(0, 1, count) ** 2 + autoregression(rng, count) / 5
    return decoded(harmonics(phases) @ [3, 1, 1, 0.5] + slow, phases, 4, time=True)


def trials(rng, period=40):
    """Stretches of a cycle, each from a phase of its own, with some rows lost."""
    phases = np.concatenate(
        [beats(rng, 10, period, 0.02)[rng.integers(period) :] for _ in range(5)]
    )
    starts = np.diff(phases, prepend=np.inf) < 0
    times, kept = 0.01 * np.cumsum(1 + 500 * starts), rng.random(len(phases)) > 0.1
    values = harmonics(phases) @ [1, 0.4, 0, 0.3] + rng.normal(0, 0.15, len(phases))
    return decoded(values[kept], phases[kept], 5, time=times[kept])


RECORDINGS = {
    "head-direction cells": head_direction,
    "grid cells": grid_cells,
    "warped circle": partial(warped, dim=1),
    "warped torus": partial(warped, dim=2),
    "blood pressure": blood_pressure,
    "electrocardiogram": electrocardiogram,
    "gait": gait,
    "seasons on a trend": seasons,
    "trials with gaps": trials,
}


def _shape(rng):
    return int(rng.choice([300, 1000, 4000])), int(rng.choice([1, 1, 2, 3, 10, 30]))


def _resonance(rng):
    radius, angle = rng.uniform(0.7, 0.97), rng.uniform(0.1, 1)
    return signal.lfilter(
        [1], [1, -2 * radius * np.cos(angle), radius**2], rng.normal(size=_shape(rng)), axis=0
    )


APERIODIC = {
    name: partial(refused, make=make, time=True)
    for name, make in {
        "white noise, in time": lambda rng: rng.standard_normal(_shape(rng)),
        "random walk, in time": lambda rng: rng.standard_normal(_shape(rng)).cumsum(axis=0),
        "autoregression, in time": lambda rng: autoregression(rng, _shape(rng)),
        "resonant autoregression, in time": _resonance,
        "smooth random path, in time": lambda rng: smooth_path(rng, _shape(rng)),
    }.items()
}

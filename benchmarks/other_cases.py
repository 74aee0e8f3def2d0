"""Further clouds with no orbit, from dynamics, tables and networks."""

from functools import partial

import numpy as np
from measured_cases import harmonics, refused
from orbit_cases import bury, photograph
from scipy import ndimage
from scipy.integrate import solve_ivp
from scipy.special import expit
from sklearn.datasets import load_digits, make_moons, make_s_curve


def _in_space(points, rng):
    frame = np.linalg.qr(rng.standard_normal((rng.choice([3, 10, 40]), points.shape[1])))[0]
    points = points @ frame.T / np.sqrt(points.var(axis=0).sum())
    return points + rng.normal(0, rng.choice([0.01, 0.03]), points.shape)


def _count(rng):
    return int(rng.choice([100, 400, 1500]))


def _lorenz(rng):
    def flow(_, state):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3

    times = np.linspace(5, 45, _count(rng))
    return _in_space(solve_ivp(flow, (0, 45), rng.normal(0, 5, 3), t_eval=times).y.T, rng)


def _moons(rng):
    return _in_space(make_moons(_count(rng))[0], rng)


def _ring_and_line(rng, start, end):
    count = _count(rng) // 2
    line = np.c_[rng.uniform(start, end, count), np.zeros(count)]
    return _in_space(np.r_[harmonics(rng.uniform(0, 2 * np.pi, count), (1,)), line], rng)


def _compositions(rng):
    return rng.dirichlet(rng.uniform(0.5, 5, rng.integers(4, 30)), _count(rng))


def _digits(rng):
    images, labels = load_digits(return_X_y=True)
    return images[np.isin(labels, rng.choice(10, rng.integers(1, 5), replace=False))]


def _factors(rng):
    count, n, k = _count(rng), rng.integers(5, 60), rng.integers(1, 4)
    logs = rng.standard_normal((count, k)) @ rng.normal(0, 0.5, (k, n))
    return np.exp(logs + rng.normal(0, 0.2, logs.shape))


def _answers(rng):
    abilities, difficulties = rng.normal(0, 2, (_count(rng), 1)), rng.normal(0, 2, 40)
    return rng.binomial(1, expit(abilities - difficulties))


def _doses(rng):
    curves = expit(
        rng.uniform(1, 4) * (np.linspace(-4, 4, 16) - rng.normal(0, 2, (_count(rng), 1)))
    )
    return curves + rng.normal(0, 0.03, curves.shape)


def _rectified(rng):
    states = rng.standard_normal((_count(rng), rng.integers(1, 4)))
    for width in (32, 16):
        weights = rng.standard_normal((states.shape[1], width)) / np.sqrt(states.shape[1])
        states = np.maximum(states @ weights + rng.normal(0, 0.3, width), 0)
    return states


def _place_cells(rng):
    offsets = rng.random((_count(rng), 1, 2)) - rng.random((rng.choice([20, 60]), 2))
    fields = np.exp(-0.5 * np.vecdot(offsets, offsets) / rng.uniform(0.1, 0.3) ** 2)
    return rng.poisson(rng.uniform(3, 15) * fields + 0.1)


def _decisions(rng):
    """Cells whose rates ramp with time, and with the evidence for one of two choices."""
    times = rng.random(_count(rng))
    evidence = times**2 * rng.choice([-1, 1], len(times)) + rng.normal(0, 0.1, len(times))
    return rng.poisson(np.exp(1 + np.c_[times, evidence] @ rng.normal(0, 0.8, (2, 40))))


def _yields(rng):
    """Nelson and Siegel's curves, whose three factors drift."""
    years = np.array([0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30]) / 2
    slope = (1 - np.exp(-years)) / years
    factors = rng.normal(0, [0.1, 0.15, 0.3], (_count(rng), 3)).cumsum(axis=0)
    curves = 4 + factors @ [np.ones(10), slope, slope - np.exp(-years)]
    return curves + rng.normal(0, 0.03, curves.shape)


def _cytometry(rng):
    markers = rng.choice([1.0, 4.0, 6.0], (k := rng.integers(3, 15), rng.integers(4, 20)))
    logs = markers[rng.choice(k, _count(rng), p=rng.dirichlet(np.ones(k)))]
    return np.exp(rng.normal(logs, 0.4)) + rng.normal(0, 3, logs.shape)


def _arm(rng):
    """The positions of the joints of a planar arm, each of which turns by less than half."""
    ranges = rng.uniform(1, 2.8, rng.integers(1, 4))
    angles = ranges * rng.random((_count(rng), len(ranges)))
    joints = np.exp(1j * angles.cumsum(axis=1)).cumsum(axis=1).view(float)
    return joints + rng.normal(0, 0.02, joints.shape)


def _documents(rng):
    topics = rng.dirichlet(20 / np.arange(1, 301), rng.integers(3, 12))
    shares = rng.dirichlet(np.full(len(topics), 0.3), _count(rng))
    return rng.poisson(shares @ topics * rng.lognormal(5.5, 0.5, (len(shares), 1)))


def _bent_sheet(rng):
    return bury(make_s_curve(_count(rng), random_state=rng.integers(2**31))[0], rng, noise=0.03)


def _patches(rng):
    windows = np.lib.stride_tricks.sliding_window_view(photograph(rng), (6, 6))
    return rng.choice(windows.reshape(-1, 36), _count(rng), replace=False)


def _discs(rng):
    """Images of a disc that moves along a line and changes its size."""
    x, y = np.mgrid[-1:1:20j, -1:1:20j]
    places, radii = rng.uniform([-0.5, 0.3], [0.5, rng.uniform(0.3, 0.5)], (_count(rng), 2)).T
    edges = radii[:, None, None] - np.hypot(x - places[:, None, None], y)
    return np.tanh(10 * edges) + rng.normal(0, 0.05, edges.shape)


def _epidemics(rng):
    """The course of an outbreak, for many rates of infection."""
    rates = rng.uniform(0.3, 1.0, _count(rng))
    susceptible, infected, course = np.ones(len(rates)), np.full(len(rates), 1e-3), []
    for _ in range(50):
        new = rates * susceptible * infected
        susceptible, infected = susceptible - new, 0.8 * infected + new
        course.append(new)
    return rng.poisson(rng.choice([300, 3000]) * np.transpose(course))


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


def _squashed(rng):
    """A layer of saturating units, whose two inputs fill a rectangle."""
    inputs = rng.uniform(-1, 1, (_count(rng), 2)) * [1, rng.uniform(0.5, 1)]
    width = rng.choice([8, 30])
    states = np.tanh(inputs @ rng.normal(0, 2, (2, width)) + rng.normal(0, 0.5, width))
    return rng.normal(states, rng.choice([0, 0.03, 0.1, 0.3]))


def _waves(rng):
    """Random Fourier features of a square."""
    inputs, width = rng.uniform(-1, 1, (_count(rng), 2)), rng.choice([3, 8, 30])
    phases = inputs @ rng.normal(0, rng.uniform(1, 2.5), (2, width)) + rng.uniform(0, 7, width)
    return rng.normal(np.cos(phases), rng.choice([0.03, 0.1, 0.3]))


def _colours(rng):
    """Saturating responses to colours that fill a cube."""
    states = expit(
        rng.uniform(-1, 1, (_count(rng), 3)) @ rng.normal(0, rng.uniform(1.5, 5), (3, 24))
    )
    return rng.normal(states, rng.choice([0, 0.01, 0.04, 0.1]))


def _foraging(rng):
    """The smoothed rates of place cells, along a random path through an arena."""
    path = np.abs((rng.normal(0, 0.08, (rng.choice([400, 1500]), 1, 2)).cumsum(axis=0) + 1) % 2 - 1)
    offsets = (path - rng.random((40, 2))) / rng.uniform(0.12, 0.3)
    counts = rng.poisson(5 * np.exp(-0.5 * np.vecdot(offsets, offsets)))
    return ndimage.gaussian_filter1d(1.0 * counts, rng.choice([1, 3]), axis=0)


def _votes(rng):
    """Yes or no to many questions, by voters with two opinions each."""
    questions = rng.normal(0, rng.uniform(1, 4), (2, count := rng.choice([30, 200])))
    leanings = rng.standard_normal((_count(rng), 2)) @ questions + rng.standard_normal(count)
    return rng.binomial(1, expit(leanings))


OTHERS = {
    name: partial(refused, make=make)
    for name, make in {
        "Lorenz attractor": _lorenz,
        "two moons": _moons,
        "a ring with its diameter": partial(_ring_and_line, start=-1, end=1),
        "a ring with a long tail": partial(_ring_and_line, start=1, end=4),
        "compositions": _compositions,
        "handwritten digits": _digits,
        "log-normal factors": _factors,
        "answers to a test": _answers,
        "dose-response curves": _doses,
        "a rectifier network of a blob": _rectified,
        "place cells in an arena": _place_cells,
        "ramps to two choices": _decisions,
        "yield curves": _yields,
        "cytometry": _cytometry,
        "an arm with limited joints": _arm,
        "counts of words in documents": _documents,
        "an S-shaped sheet": _bent_sheet,
        "patches of a photograph": _patches,
        "a disc that slides and grows": _discs,
        "epidemic curves": _epidemics,
        "cells tuned to velocity": _reaches,
        "cells tuned to pitch and loudness": _tones,
        "place cells in a T-maze": _maze,
        "counts of microbes": _microbes,
        "magnitudes of stars": _stars,
        "growth curves": _growth,
        "spike waveforms": _spikes,
        "a saddle": _saddle,
        "cells tuned to gaze": _gaze,
        "time cells": _intervals,
        "two lineages of cells": _lineages,
        "decay curves": _decays,
        "a rippled sheet": _ripples,
        "saturating units": _squashed,
        "waves on a square": _waves,
        "responses to colours": _colours,
        "place cells along a path": _foraging,
        "votes": _votes,
    }.items()
}

"""Further clouds with no orbit, from dynamics, tables and networks."""

from functools import partial

import numpy as np
from measured_cases import harmonics, refused
from scipy.integrate import solve_ivp
from scipy.special import expit
from sklearn.datasets import load_digits, make_moons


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
    }.items()
}

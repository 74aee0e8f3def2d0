"""How the time of each step and method on point clouds grows with the number of points."""

from functools import partial

import measured_cases as measured
import numpy as np
import orbit_cases
import recording_cases

import erlangen as er
from erlangen.datasets import random_orbit

SHAPES = {"SO(2)": (1, 3, 5), "T^2": [[1, 0, 1], [0, 1, 1]], "SO(3)": (3, 5), "SO(5)": None}


def cloud(group, count, n_features=20, noise=0.01):
    shape = SHAPES[group]
    return random_orbit(
        group, shape, n_points=count, n_features=n_features, noise=noise, rng=0
    ).points


def on_points(function, make):
    def prepare(count):
        points = make(count)
        return lambda: function(points)

    return prepare


def method(name, group):
    def prepare(count):
        points = cloud(group, count)
        fit = er.detect(points[:2000], group)
        arguments = {"sample": [count], "act": [fit.group.sample(count, rng=0), points]}
        return lambda: getattr(fit, name)(*arguments.get(name, [points]))

    return prepare


def torus(count):
    return cloud("T^2", count)


def steps_1_to_3(points):
    return er.closest_algebra(er.lie_pca(er.orthonormalize(points)), "T^2")


def band(count):
    return orbit_cases.INVARIANT["Moebius band"](np.random.default_rng(0), n_points=count).points


def blob(count):
    return np.random.default_rng(0).standard_normal((count, 20))


def spikes(count):
    return measured.spike_counts(np.random.default_rng(0), count).points


def gappy(count):
    return measured.with_gaps(torus(count), np.random.default_rng(0))


def heading(count):
    rng = np.random.default_rng(0)
    return rng.poisson(measured.tuning(recording_cases.wander(rng, count, 0.08, 1), rng, 20, 0.6))


def pulse(count):
    rng = np.random.default_rng(0)
    return measured.pulse(measured.beats(rng, count // 100, 100), rng, 100)


def union(count):
    return np.vstack([cloud("SO(2)", count // 2), cloud("SO(3)", count // 2) + 1])


def with_error_bars(points, **time):
    fit = er.detect(points, **time)
    return fit.transform(points, **time), fit.uncertainty(points, **time)


CASES = {
    "orthonormalize, points": (100_000, on_points(er.orthonormalize, torus)),
    "lie_pca, points": (10_000, on_points(er.lie_pca, lambda count: cloud("T^2", count, 6))),
    "steps 1 to 3 together, points": (10_000, on_points(steps_1_to_3, torus)),
    "detect T^2, points": (100_000, on_points(lambda points: er.detect(points, "T^2"), torus)),
    "detect unnamed SO(3), points": (100_000, on_points(er.detect, lambda n: cloud("SO(3)", n))),
    "detect unnamed SO(5), points": (10_000, on_points(er.detect, lambda n: cloud("SO(5)", n))),
    "detect, columns of 1,000 points": (
        5_000,
        on_points(er.detect, lambda n: cloud("SO(2)", 1000, n, 0.002)),
    ),
    'detect "invariant", points': (10_000, on_points(er.detect, band)),
    'detect "none", points': (10_000, on_points(er.detect, blob)),
    "angles with error bars, counts": (20_000, on_points(with_error_bars, spikes)),
    "the same, T^2 with 30% missing": (5_000, on_points(with_error_bars, gappy)),
    "the same, counts in time": (20_000, on_points(partial(with_error_bars, time=True), heading)),
    "the same, a pulse in time": (20_000, on_points(partial(with_error_bars, time=True), pulse)),
    "detect_all, points": (20_000, on_points(er.detect_all, union)),
    **{
        f"{name}, points of {group}": (size, method(name, group))
        for name, group, size in [
            ("transform", "SO(2)", 100_000),
            ("transform", "SO(3)", 100_000),
            ("transform", "SO(5)", 5_000),
            ("project", "T^2", 100_000),
            ("distance", "T^2", 100_000),
            ("act", "SO(3)", 100_000),
            ("sample", "SO(3)", 100_000),
            ("sample", "SO(5)", 10_000),
        ]
    },
}

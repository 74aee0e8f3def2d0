"""Seeded twins of measured data: counts, units, gaps, set angles, bent shapes and look-alikes.

As in `orbit_cases`, each table maps a name to a function from a random generator to a `Case`.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from orbit_cases import SO3_SHAPES, Case, angle_error, bury, orbit, sphere
from scipy import ndimage, signal
from scipy.integrate import solve_ivp

TURN = 2 * np.pi


def harmonics(angles, weights=(1, 2)):
    phases = np.multiply.outer(angles, weights)
    return np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(len(weights))


def decoded(points, angles, limit, group="SO(2)", check=lambda fit: True, **options):
    """An orbit whose coordinates must be within `limit` degrees of the truth, by median."""

    def is_right(fit):
        if (fit.verdict, str(fit.group)) != ("orbit", group):
            return False
        return check(fit) and angle_error(fit.transform(points, **options), angles) <= limit

    return Case(points, None, is_right, options=options)


def refused(rng, make, **options):
    return Case(make(rng), None, lambda fit: fit.verdict != "orbit", options=options)


# Columns as instruments give them.


def with_counter(points, rng):
    return np.insert(points, rng.integers(points.shape[1]), rng.permutation(len(points)), axis=1)


def with_useless_columns(points, rng):
    draw = rng.standard_normal if rng.random() < 0.5 else rng.random
    useless = draw((len(points), 12)) * rng.uniform(3, 30, 12)
    return rng.permutation(np.hstack([points, useless]), axis=1)


def in_mixed_units(points, rng):
    return points * rng.permutation(np.geomspace(1, 1e4, points.shape[1]))


def with_gaps(points, rng):
    return np.where(rng.random(points.shape) < 0.3, np.nan, points)


def _spoilt(rng, spoil, **kind):
    case = orbit(rng, named=False, noise=rng.choice([0.01, 0.03]), spare=rng.integers(7), **kind)
    return replace(case, points=spoil(case.points, rng))


COLUMNS = {
    f"{kind['group']}, {name}": partial(_spoilt, spoil=spoil, **kind)
    for name, spoil in {
        "a counter column": with_counter,
        "12 useless columns": with_useless_columns,
        "units over 10,000:1": in_mixed_units,
        "30% missing": with_gaps,
    }.items()
    for kind in [
        {"group": "SO(2)", "shape": ([2, 3, 4], 5), "n_points": 600},
        {"group": "T^2", "shape": ([2, 3, 4], 2)},
        {"group": "SO(3)", "shape": SO3_SHAPES[:5]},
    ]
}


# Rings that experiments give.


def tuning(angles, rng, n_cells=30, peak=8.0, floor=0.02):
    """The rates of cells that each prefer one direction."""
    preferred = (np.arange(n_cells) + rng.normal(0, 1, n_cells)) * TURN / n_cells
    sharpness = rng.uniform(1.5, 4, n_cells)
    bumps = np.exp(sharpness * (np.cos(angles[:, None] - preferred) - 1))
    return peak * rng.uniform(0.3, 1.7, n_cells) * (bumps + floor)


def spike_counts(rng, count=3000):
    angles = rng.vonmises(0, 0.4, count)
    gains = rng.gamma(8, 1 / 8, (count, 1))
    return decoded(rng.poisson(gains * tuning(angles, rng, 20, 5)), angles, 12)


def single_cells(rng, count=1000, n_genes=300):
    angles = rng.uniform(0, TURN, count)
    depths = rng.uniform(0.4, 1.2, n_genes) * (np.arange(n_genes) < 60)
    logs = rng.normal(1, 1, n_genes) + depths * np.cos(angles[:, None] - rng.random(n_genes) * TURN)
    rates = np.exp(logs + rng.normal(0, 0.5, (count, 1))) * rng.gamma(10, 0.1, logs.shape)
    return decoded(rng.poisson(rates), angles, 8)


def clock_genes(rng, count=48, n_genes=10):
    angles = np.arange(count) * TURN / 24
    phases = (np.arange(n_genes) + rng.normal(0, 1, n_genes)) * TURN / n_genes
    logs = rng.uniform(0.4, 1.5, n_genes) * np.cos(angles[:, None] - phases)
    logs += rng.uniform(2, 8, n_genes) + rng.normal(0, 0.15, logs.shape)
    return decoded(np.exp(logs), angles, 9)


def set_angles(rng, tuned=False):
    order = int(rng.choice([12, 24, 36]))
    angles = np.repeat(np.arange(order) * TURN / order, rng.choice([5, 10, 30]))
    if tuned:
        points = tuning(angles, rng) + rng.normal(0, 0.3, (len(angles), 30))
    else:
        weights = [(1,), (1, 2), (1, 3), (1, 2, 3)][rng.integers(4)]
        points = bury(harmonics(angles, weights), rng, noise=rng.choice([0.005, 0.02]))
    return decoded(points, angles, 4, check=lambda fit: fit.order == order)


def thick_ring(rng):
    angles = rng.uniform(0, TURN, 4000)
    points = bury(harmonics(angles, (1,)), rng, int(rng.choice([2, 3, 10])), noise=1 / 3)
    return decoded(points, angles, 16)


def few_points(rng):
    angles = rng.uniform(0, TURN, rng.integers(20, 26))
    return decoded(bury(harmonics(angles), rng, 6, noise=0.02), angles, 5)


def drifting(rng, count, memory, width=()):
    """A stationary Gaussian series of unit variance that is smooth over `memory` steps."""
    noise = rng.standard_normal((count + 8 * round(memory), *np.ravel(width).astype(int)))
    smooth = ndimage.gaussian_filter1d(noise, memory, axis=0)[4 * round(memory) :][:count]
    return smooth * np.sqrt(2 * np.sqrt(np.pi) * memory)


def beats(rng, n_cycles, period, jitter=0.04):
    """The unwrapped phase of a cycle whose every turn has a length of its own."""
    ends = np.cumsum(period * (1 + jitter * rng.standard_normal(n_cycles + 1)))
    return np.interp(np.arange(ends[0], ends[-1]), ends, TURN * np.arange(n_cycles + 1))


def pulse(phases, rng, period):
    wave = np.exp(3 * np.cos(phases) - 3) + 0.3 * np.exp(2 * np.cos(phases - 1.8) - 2)
    size, level = (drifting(rng, len(phases), period) for _ in range(2))
    return wave * (1 + 0.07 * size) + 0.03 * level + rng.normal(0, 0.005, len(phases))


def delayed_pulse(rng, period=100):
    phases = beats(rng, rng.integers(15, 30), period)
    windows = np.lib.stride_tricks.sliding_window_view(pulse(phases, rng, period), period // 2)
    return decoded(windows[:, :: rng.choice([5, 10])], phases[: len(windows)], 20)


def joints(phases, rng, period, n_joints=12):
    shapes = rng.standard_normal((6, n_joints)) * np.tile([1, 0.5, 0.2], 2)[:, None]
    waves = harmonics(phases, (1, 2, 3)) @ shapes
    return waves + 0.06 * drifting(rng, len(phases), period / 8, n_joints)


def strides(rng, period=120):
    phases = beats(rng, rng.integers(8, 14), period)
    return decoded(joints(phases, rng, period), phases, 10)


RINGS = {
    "spike counts": spike_counts,
    "single cells": single_cells,
    "clock genes": clock_genes,
    "set angles": set_angles,
    "set angles, tuned cells": partial(set_angles, tuned=True),
    "noise a third of the radius": thick_ring,
    "20 to 25 points": few_points,
    "delay-embedded pulse": delayed_pulse,
    "strides": strides,
}


# Shapes with more harmonics than columns.


def _fitted_to_noise(clean, rng, group="SO(2)", named=False):
    points = bury(clean, rng, clean.shape[1], noise=0.02)
    normals = clean.shape[1] - (1 if group == "SO(2)" else 2)

    def is_right(fit):
        close = fit.residual < 1.5 * 0.02 * np.sqrt(normals) and fit.inliers.mean() > 0.97
        return (fit.verdict, str(fit.group)) == ("orbit", group) and close

    return Case(points, group if named else None, is_right)


def _on_doughnut(u, v, tube=0.4):
    return np.c_[harmonics(u, (1,)) * (1 + tube * np.cos(v))[:, None], tube * np.sin(v)]


def _curve(rng, shape):
    return _fitted_to_noise(shape(rng.uniform(0, TURN, rng.choice([600, 1500])), rng), rng)


def _knot(t, rng):
    p, q = [(2, 3), (3, 2), (2, 5), (3, 4)][rng.integers(4)]
    return 2 * _on_doughnut(p * t, q * t)


def _star(t, rng):
    radii = 1 + rng.uniform(0.2, 0.4) * np.cos(rng.integers(3, 8) * t)
    return radii[:, None] * harmonics(t, (1,))


def _bean(t, rng):
    return np.c_[np.cos(t), 0.5 * np.sin(t) + rng.uniform(0.25, 0.5) * np.cos(2 * t)]


def _van_der_pol(t, rng):
    mu = rng.uniform(0.5, 2)
    flow = lambda _, s: [s[1], mu * (1 - s[0] ** 2) * s[1] - s[0]]  # noqa: E731
    return solve_ivp(flow, (0, 100), [2, 0], dense_output=True, rtol=1e-7).sol(30 + 11 * t).T


def _doughnut(rng):
    return _fitted_to_noise(_on_doughnut(*rng.uniform(0, TURN, (2, 2000))), rng, "T^2", True)


def _potato(rng):
    directions = sphere(2)(rng, 2000)
    bumps = np.sin(directions @ rng.normal(0, 1.5, (3, 3)) + rng.uniform(0, TURN, 3)).sum(axis=1)
    return _fitted_to_noise(directions * (1 + 0.12 * bumps[:, None]), rng, "SO(3)")


BENT = {
    "torus knot": partial(_curve, shape=_knot),
    "star": partial(_curve, shape=_star),
    "bean": partial(_curve, shape=_bean),
    "Van der Pol cycle": partial(_curve, shape=_van_der_pol),
    "doughnut, T^2 named": _doughnut,
    "bumpy sphere": _potato,
}


# Clouds that a loop can be drawn through, although they are none.


def _size(rng):
    return int(rng.choice([150, 300, 1000])), int(rng.choice([3, 5, 10, 30, 100]))


def turntable(rng, angles):
    """Views of a few coloured blobs on a turntable, as 24 x 24 images."""
    x, y = np.mgrid[-1:1:24j, -1:1:24j]
    radii, starts, heights = rng.uniform([0.2, 0, -0.7], [0.7, TURN, 0.7], (8, 3)).T
    turned = (angles[:, None] + starts)[..., None, None]
    squares = (x - radii[:, None, None] * np.cos(turned)) ** 2 + (y - heights[:, None, None]) ** 2
    return (np.exp(-squares / 0.02) * (1.2 + np.sin(turned))).sum(axis=1)


def _views(rng, share=1.0):
    return turntable(rng, np.arange(round(72 * share)) * TURN / 72)


def _open_tuning(rng):
    count, n = int(rng.choice([150, 400, 1500])), int(rng.choice([10, 20, 60]))
    offsets = rng.random((count, 1)) - np.linspace(0, 1, n)
    bumps = np.exp(-0.5 * (offsets / rng.uniform(0.06, 0.3)) ** 2)
    if rng.random() < 0.3:
        return rng.poisson(rng.uniform(3, 15) * bumps + 0.1)
    return bumps + rng.normal(0, rng.choice([0.02, 0.05, 0.1, 0.2]), bumps.shape)


def smooth_path(rng, shape=None):
    count, n = shape or _size(rng)
    path = drifting(rng, count, count * rng.choice([0.02, 0.05, 0.1, 0.2]), n)
    return path + rng.normal(0, rng.choice([0.01, 0.05, 0.1]), path.shape)


def autoregression(rng, shape=None):
    memory = rng.choice([0.8, 0.95, 0.99])
    return signal.lfilter([1], [1, -memory], rng.standard_normal(shape or _size(rng)), axis=0)


def _figure_eight(rng):
    t = rng.uniform(0, TURN, 1000)
    return bury(np.c_[np.sin(t), np.sin(2 * t) / 2], rng, int(rng.choice([2, 3, 6])), noise=0.02)


def _many_clusters(rng):
    count, n = _size(rng)
    centers = rng.standard_normal((rng.integers(7, 25), n))
    return rng.choice(centers, count) + rng.normal(0, rng.choice([0.03, 0.1, 0.3]), (count, n))


def _words(rng):
    topics = rng.standard_normal((40, 300)) * rng.pareto(3, (40, 1))
    return rng.dirichlet(np.full(40, 0.1), 1000) @ topics + rng.normal(0, 0.5, (1000, 300))


def _cell_types(rng):
    count, n = _size(rng)
    types = np.exp(rng.normal(0.5, 1, (rng.integers(1, 7), n)))
    shares = rng.dirichlet(np.full(len(types), rng.choice([0.05, 1])), count)
    return rng.poisson(shares @ types * rng.lognormal(0, 0.4, (count, 1)))


def _genotypes(rng):
    frequencies = rng.beta(0.5, 0.5, (k := rng.integers(2, 6), 300))
    ancestries = rng.dirichlet(np.full(k, rng.choice([0.1, 0.5])), rng.choice([100, 400, 1500]))
    return rng.binomial(2, ancestries @ frequencies)


def _tree(rng):
    count, n = _size(rng)
    arms = rng.standard_normal((rng.integers(3, 6), n))
    return rng.choice(arms, count) * rng.random((count, 1)) + rng.normal(0, 0.05, (count, n))


LOOK_ALIKES = {
    name: partial(refused, make=make)
    for name, make in {
        "three quarters of a turntable": partial(_views, share=0.75),
        "two objects": lambda rng: np.concatenate([_views(rng), _views(rng)]),
        "bumps along an interval": _open_tuning,
        "smooth random path": smooth_path,
        "autoregression": autoregression,
        "figure-eight": _figure_eight,
        "7 to 24 clusters": _many_clusters,
        "word vectors": _words,
        "counts of cell types": _cell_types,
        "admixed genotypes": _genotypes,
        "branches": _tree,
    }.items()
}
RINGS["turntable"] = lambda rng: decoded(_views(rng), np.arange(72) * TURN / 72, 10)

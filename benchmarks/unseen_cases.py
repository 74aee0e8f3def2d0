"""Clouds with no orbit, of kinds that played no part in the design of the verdict.

Once one of them has guided a change, move it to `other_cases`.
"""

from functools import partial

import numpy as np
from measured_cases import refused
from orbit_cases import bury


def _count(rng):
    return int(rng.choice([100, 400, 1500]))


def _retinotopy(rng):
    """Voxels with wide receptive fields, for a spot of any place and contrast."""
    spots, fields = rng.uniform(-1, 1, (_count(rng), 1, 2)), rng.normal(0, 0.7, (80, 2))
    drives = np.exp(-np.sum((spots - fields) ** 2, axis=2) / rng.uniform(0.3, 1.5))
    return rng.normal(rng.uniform(0.5, 1, (len(drives), 1)) * np.sqrt(drives), 0.1)


def _odours(rng):
    """Receptors that saturate, for mixtures of two or three odours at any concentration."""
    doses = rng.lognormal(0, 1.5, (_count(rng), rng.integers(2, 4)))
    bound = doses @ rng.lognormal(-1, 2, (doses.shape[1], 40))
    return rng.poisson(0.3 + rng.uniform(5, 30) * bound / (1 + bound))


def _switch(rng):
    """Genes read out from a switch of two states, which noise carries from one to the other."""
    states = np.zeros((_count(rng), 2))
    for _ in range(200):
        states += 0.05 * (states * [1, -1] - states**3) + rng.normal(0, 0.12, states.shape)
    return rng.poisson(np.exp(1 + states @ rng.normal(0, 0.6, (2, 100))))


def _ranges(rng):
    """The distances from a tag in a room to several beacons, in decibels."""
    tags, beacons = rng.random((_count(rng), 1, 2)), rng.random((rng.integers(5, 20), 2))
    return rng.normal(-20 * np.log10(np.linalg.norm(tags - beacons, axis=2) + 0.05), 1.5)


def _bars(rng):
    """Images of a bar of any length, tilted by less than a third of a half turn."""
    x, y = np.mgrid[-1:1:16j, -1:1:16j]
    tilts, lengths = rng.uniform([-0.5, 0.4], [0.5, 0.9], (_count(rng), 2)).T[..., None, None]
    turned = (x + 1j * y) * np.exp(1j * tilts)
    return rng.normal(np.exp(-((turned.real / lengths) ** 4) - (turned.imag / 0.2) ** 2), 0.05)


def _clines(rng):
    """Genotypes whose frequencies vary smoothly over a map."""
    places = rng.random((_count(rng), 2))
    waves = places @ rng.normal(0, rng.uniform(1, 4), (2, 300)) + rng.uniform(0, 7, 300)
    return rng.binomial(2, 0.5 + 0.4 * np.cos(waves))


def _recurrent(rng):
    """The states of a random recurrent network, each after its own noisy input."""
    weights = rng.normal(0, rng.uniform(0.8, 1.5) / np.sqrt(30), (30, 30))
    inputs, states = rng.standard_normal((2, 30)), np.zeros((_count(rng), 30))
    for _ in range(20):
        states = np.tanh(states @ weights + rng.normal(0, 0.5, (len(states), 2)) @ inputs)
    return states


def _bowl(rng):
    flat = rng.standard_normal((_count(rng), 2))
    return bury(np.c_[flat, rng.uniform(0.2, 0.8) * np.vecdot(flat, flat)], rng, noise=0.03)


def _touches(rng):
    """Afferents that fire for a touch of any force, anywhere on a patch of skin."""
    places, fields = rng.random((_count(rng), 1, 2)), rng.random((50, 2))
    pressures = np.exp(-np.linalg.norm(places - fields, axis=2) / rng.uniform(0.15, 0.5))
    return rng.poisson(rng.uniform(10, 40) * rng.uniform(0.4, 1, (len(places), 1)) * pressures)


def _muscles(rng):
    """The activity of muscles that pull in their own directions, for forces that fill a disc."""
    forces = np.sqrt(rng.random(count := _count(rng))) * np.exp(2j * np.pi * rng.random(count))
    pulls = np.maximum(np.outer(forces, np.exp(2j * np.pi * rng.random(12))).real, 0) ** 0.7
    return pulls * rng.lognormal(0, 0.15, pulls.shape) + rng.exponential(0.02, pulls.shape)


def _vowels(rng):
    """The log-spectra of voices with two formants."""
    formants = rng.uniform([[0.3], [0.9]], [[0.8], [2.3]], (_count(rng), 2, 1))
    ratios = np.linspace(0.1, 3.5, 48) / formants
    return rng.normal(-np.log((1 - ratios**2) ** 2 + (ratios / 5) ** 2).sum(axis=1), 0.3)


def _titrations(rng):
    """The spectra of an acid with several states, at any pH and concentration."""
    charges = np.arange(count := rng.integers(3, 6))
    levels = np.outer(rng.uniform(0, 2 * count, _count(rng)), charges) - charges * (charges + 1)
    shares = 10**levels / (10**levels).sum(axis=1, keepdims=True)
    bands = np.exp(-((np.linspace(0, 1, 60) - rng.random((count, 1))) ** 2) / 0.03)
    return rng.normal(rng.lognormal(0, 0.1, (len(shares), 1)) * shares @ bands, 0.02)


def _attention(rng):
    """The weights that queries from a square give to fixed keys."""
    logits = rng.uniform(-1, 1, (_count(rng), 2)) @ rng.normal(0, rng.uniform(1, 4), (2, 24))
    weights = np.exp(rng.normal(logits, 0.2))
    return weights / weights.sum(axis=1, keepdims=True)


def _batches(rng):
    """The log-expression of a few cell types, each measured in a few batches."""
    types, shifts = rng.normal(0, 1, (rng.integers(3, 7), 50)), rng.normal(0, 0.4, (4, 50))
    means = rng.choice(types, count := _count(rng)) + rng.choice(shifts, count)
    return rng.normal(means, rng.choice([0.1, 0.5]))


def _intervals(rng):
    """Cells tuned to ten set distances, with a noisy count of each."""
    distances = rng.integers(10, size=(_count(rng), 1)) / 9
    return rng.poisson(0.5 + 12 * np.exp(-(((distances - rng.random(40)) / 0.25) ** 2)))


def _plumes(rng):
    """Sensors downwind of a source of any place and strength."""
    offsets = rng.random(25) - rng.random((count := _count(rng), 1))
    widths = rng.uniform(0.1, 0.4, (count, 1))
    return np.exp(-((offsets / widths) ** 2)) / widths * rng.lognormal(0, 0.1, offsets.shape) + 0.01


def _kinetics(rng):
    """The course of an intermediate product, for many pairs of rates."""
    first, second = rng.lognormal([[0.5], [-0.7]], 0.4, (2, _count(rng)))[..., None]
    times = np.linspace(0.1, 6, 30)
    course = first / (first - second) * (np.exp(-second * times) - np.exp(-first * times))
    return rng.normal(course, 0.01)


def _dilutions(rng):
    """Counts of barcodes in mixtures of two pools, a tenth of them read with a second sample."""
    shares, pools = rng.beta(0.6, 0.6, (_count(rng), 1)), rng.lognormal(0, 1.2, (2, 80))
    counts = rng.poisson(rng.uniform(2, 20) * (shares * pools[0] + (1 - shares) * pools[1]))
    return counts + (rng.random(shares.shape) < 0.1) * rng.permutation(counts)


def _panels(rng):
    """Blood tests that follow two risks, each ordered for some patients only."""
    risks = rng.standard_normal((_count(rng), 2))
    levels = np.exp(0.5 * np.tanh(risks @ rng.standard_normal((2, 14))))
    levels = levels * rng.lognormal(0, 0.03, levels.shape) * rng.lognormal(2, 2, 14)
    return np.where(rng.random(levels.shape) < rng.uniform(0, 0.4, 14), np.nan, levels)


def _transits(rng):
    """Light curves of planets of any size and path across their star, saved to three digits."""
    depths, halves = rng.uniform([[0.01], [0.2]], [[0.1], [0.9]], (2, _count(rng)))[..., None]
    dips = depths * np.sqrt(np.clip(1 - (np.linspace(-1, 1, 40) / halves) ** 2, 0, 1))
    return rng.normal(1 - dips, 0.001).round(3)


def _dipoles(rng):
    """Electrodes over a source that lies anywhere under them, and points upwards."""
    sources = rng.uniform([-1, -1, 0.6], [1, 1, 1.2], (_count(rng), 1, 3))
    offsets = sources - np.pad(rng.uniform(-1.5, 1.5, (32, 2)), [(0, 0), (0, 1)])
    return rng.normal(offsets[..., 2] / np.linalg.norm(offsets, axis=2) ** 3, 0.02)


def _trials(rng):
    """A design of three binary factors and a dose, beside six responses to them."""
    factors, doses = rng.integers(2, size=(count := _count(rng), 3)), rng.random((count, 1))
    design = np.hstack([factors, doses])
    return np.hstack([design, rng.normal(np.sin(design @ rng.standard_normal((4, 6))), 0.05)])


def _pendulums(rng):
    """A view of a swinging mass over one second, released from rest at any angle."""
    angles, damping = rng.uniform([[-1], [0]], [[1], [1.5]], (2, _count(rng)))[..., None]
    times = np.linspace(0, 1, 25)
    swings = angles * np.exp(-damping * times) * np.cos(8 * (1 - angles**2 / 16) * times)
    return rng.normal(np.sin(swings) + 0.5 * np.cos(swings), 0.01)


def _faces(rng):
    """Eight-bit pictures of a face whose mouth widens and whose eyes close."""
    smiles, lids = rng.random((2, _count(rng), 1, 1))
    y, x = np.mgrid[-1:1:16j, -1:1:16j]
    mouths = np.exp(-(((y - 0.5 + smiles * x**2) / 0.15) ** 2) - (x / 0.6) ** 4)
    eyes = np.exp(-(((y + 0.4) / (0.08 + 0.2 * lids)) ** 2) - ((abs(x) - 0.4) / 0.2) ** 2)
    return rng.normal(200 - 150 * (mouths + eyes), 3).round().clip(0, 255)


def _spots(rng):
    """Deep counts across a section of tissue, with genes that follow its two gradients."""
    places, slopes = rng.uniform(-1, 1, (_count(rng), 2)), rng.normal(0, 1.5, (2, 120))
    levels = rng.lognormal(2, 1.5, 120) / (1 + np.exp(rng.normal(0, 1, 120) - places @ slopes))
    return rng.poisson(rng.lognormal(0, 0.5, (len(places), 1)) * levels)


def _fragments(rng):
    """Counts of ions from a peptide, at any energy of collision."""
    energies, thresholds = rng.random((_count(rng), 1)), rng.random(90)
    yields = np.exp(-(np.log((energies + 0.1) / (thresholds + 0.1)) ** 2) / 0.4)
    return rng.poisson(0.2 + rng.lognormal(3, 1, 90) * yields)


UNSEEN = {
    name: partial(refused, make=make)
    for name, make in {
        "voxels of a visual map": _retinotopy,
        "receptors of odours": _odours,
        "a genetic switch": _switch,
        "ranges to beacons": _ranges,
        "images of a tilted bar": _bars,
        "genotypes over a map": _clines,
        "states of a recurrent network": _recurrent,
        "a bowl": _bowl,
        "afferents of touch": _touches,
        "muscles": _muscles,
        "vowels": _vowels,
        "titrations": _titrations,
        "weights of attention": _attention,
        "cell types in batches": _batches,
        "cells tuned to set distances": _intervals,
        "plumes": _plumes,
        "kinetics": _kinetics,
        "mixtures of two pools, with doublets": _dilutions,
        "blood tests with gaps": _panels,
        "light curves of transits": _transits,
        "electrodes over a dipole": _dipoles,
        "a factorial trial": _trials,
        "swings of a pendulum": _pendulums,
        "pictures of a face": _faces,
        "spots of a tissue": _spots,
        "fragments of a peptide": _fragments,
    }.items()
}

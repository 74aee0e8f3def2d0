"""Print how `detect_all` parts arrays that hold several orbits, beside two clustering methods.

Usage: python benchmarks/orbit_unions.py [--data FOLDER] [--runs 20] [--seed 1]

The folder holds coil_objects_1_to_10.npz. Time is a ratio to `detect` on each part alone.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from measured_cases import TURN, turntable
from orbit_cases import angle_error
from recording_cases import grid_module
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

import erlangen as er
from erlangen.datasets import random_orbit

SHAPES = {"SO(2)": (1, 2), "T^2": [[1, 0], [0, 1]], "SO(3)": (3,)}


def three_orbits(rng):
    """A ring, a torus and a sphere about one centre, and outliers; with each row's label."""
    parts = [
        random_orbit(group, shape, n_points=count, n_features=10, noise=0.02, rng=rng).points
        for (group, shape), count in zip(SHAPES.items(), (500, 1000, 1000), strict=True)
    ]
    points = np.concatenate([*parts, rng.uniform(-0.7, 0.7, (280, 10))])
    labels, order = np.repeat([0, 1, 2, -1], [500, 1000, 1000, 280]), rng.permutation(len(points))
    return points[order], labels[order]


def two_modules(rng, count=15_000):
    """Spikes of two grid modules and of untuned cells; the modules' angles; each cell's module."""
    (first, a), (second, b) = (grid_module(rng, count, 70) for _ in range(2))
    counts = np.hstack([a, b, rng.poisson(rng.uniform(0.05, 0.4, 40), (count, 40))])
    order = rng.permutation(180)
    return counts[:, order], (first, second), np.repeat([0, 1, -1], [70, 70, 40])[order]


def owners(fits, count):
    labels = np.full(count, -1)
    for number, fit in enumerate(fits):
        labels[fit.inliers] = number
    return labels


def cell_owners(fits, least=0.03):
    explained = np.array([fit.explained_by_column for fit in fits])
    return np.where(explained.max(axis=0) > least, explained.argmax(axis=0), -1)


def accuracy(found, truth):
    """The share of rows labelled rightly, under the best matching of the labels."""
    table = np.zeros((found.max() + 2, truth.max() + 2))
    np.add.at(table, (found + 1, truth + 1), 1)
    return (table[0, 0] + table[1:, 1:][linear_sum_assignment(-table[1:, 1:])].sum()) / len(truth)


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def objects(name, images, rng):
    from sklearn.cluster import HDBSCAN, SpectralClustering

    count, views = images.shape[:2]
    order = rng.permutation(count * views)
    points, truth = images.reshape(count * views, -1)[order].astype(float), order // views
    fits, seconds = timed(er.detect_all, points)
    errors, alone = [], 0.0
    for number in range(count):
        own = truth == number
        alone += timed(er.detect, points[own])[1]
        errors += [
            angle_error(fit.transform(points[own]), order[own] * TURN / views)
            for fit in fits
            if (fit.inliers & own).sum() >= 0.9 * (fit.inliers | own).sum()
        ]
    spectral = SpectralClustering(
        count, affinity="nearest_neighbors", n_neighbors=5, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):  # its graph is in pieces
        peers = [accuracy(model.fit_predict(points), truth) for model in (HDBSCAN(5), spectral)]
    own = accuracy(owners(fits, len(truth)), truth)
    print(
        f"{name}: {len(errors)} of {count} whole, in {len(fits)} fits; worst error "
        f"{max(errors, default=np.nan):.1f} degrees; accuracy {own:.2f} "
        f"(HDBSCAN {peers[0]:.2f}, spectral {peers[1]:.2f}); time {seconds / alone:.1f}x"
    )


def mixed_groups(seeds):
    right, ratios = 0, []
    for seed in seeds:
        points, truth = three_orbits(np.random.default_rng(seed))
        fits, seconds = timed(er.detect_all, points)
        named = sorted(str(fit.group) for fit in fits) == sorted(SHAPES)
        right += named and accuracy(owners(fits, len(truth)), truth) > 0.95
        ratios.append(seconds / sum(timed(er.detect, points[truth == k])[1] for k in range(3)))
    print(f"Ring, torus and sphere: {right} of {len(seeds)} right; time {np.median(ratios):.1f}x")


def modules(seeds):
    for seed in seeds:
        counts, angles, truth = two_modules(np.random.default_rng(seed))
        fits, seconds = timed(er.detect_all, counts, time=True)
        alone = sum(timed(er.detect, counts[:, truth == k], time=True)[1] for k in range(2))
        paths = [fit.transform(counts, time=True) for fit in fits]
        errors = [min((angle_error(path, own) for path in paths), default=np.nan) for own in angles]
        assigned = accuracy(cell_owners(fits), truth) if fits else 0
        print(
            f"Two grid modules: {[fit.group for fit in fits]}, errors {np.round(errors, 1)} "
            f"degrees; cells assigned {assigned:.0%}; time {seconds / alone:.1f}x"
        )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(argv)
    rng, seeds = (
        np.random.default_rng(options.seed),
        [[options.seed, run] for run in range(options.runs)],
    )
    with threadpool_limits(1):
        if options.data:
            images = np.load(options.data / "coil_objects_1_to_10.npz")["images"]
            objects("Ten turntable objects", images, rng)
            objects(
                "Those and their transposes", np.concatenate([images, images.swapaxes(2, 3)]), rng
            )
        simulated = np.array([turntable(rng, np.arange(72) * TURN / 72) for _ in range(20)])
        objects("Twenty simulated objects", simulated, rng)
        mixed_groups(seeds)
        modules(seeds[: max(options.runs // 5, 1)])


if __name__ == "__main__":
    main()

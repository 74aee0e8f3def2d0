"""How long the slower verdicts take on one thread, and how often error bars hold the truth.

Usage: python benchmarks/orbit_verdicts.py [--runs 10] [--seed 0]
"""

import argparse
import time

import measured_cases as measured
import numpy as np
import orbit_cases as cases
import recording_cases as recordings
from threadpoolctl import threadpool_limits

import erlangen as er
from erlangen.datasets import random_orbit


def invariant(rng):
    kinds = list(cases.INVARIANT.values())
    return kinds[rng.integers(len(kinds))](rng, n_points=3000).points


def buried_ring(rng):
    return random_orbit("SO(2)", (1, 2), n_points=10_000, n_features=100, noise=0.1, rng=rng).points


TIMED = {
    "A band, a vase or nested rings, 3,000 points": invariant,
    "A Gaussian, 2,000 x 30": lambda rng: rng.standard_normal((2000, 30)),
    "A Gaussian, 10,000 x 100": lambda rng: rng.standard_normal((10_000, 100)),
    "A random walk, 10,000 x 100": lambda rng: rng.standard_normal((10_000, 100)).cumsum(axis=0),
    "A ring with noise 0.1, 10,000 x 100": buried_ring,
}


def independent(rng, observe, count=2000):
    angles = rng.uniform(0, measured.TURN, count)
    return observe(angles, rng), angles, {}


def noisy(angles, rng):
    return cases.bury(measured.harmonics(angles), rng, 10, noise=0.1)


def heading(rng):
    angles = recordings.wander(rng, 20_000, 0.05)[:, 0]
    return rng.poisson(measured.tuning(angles, rng, 20, 0.25)), angles, {"time": True}


def pulse(rng):
    phases = measured.beats(rng, 40, 120)
    return measured.pulse(phases, rng, 120), phases, {"time": True}


def spikes(angles, rng):
    return rng.poisson(measured.tuning(angles, rng, 20, 5))


def gappy(angles, rng):
    return measured.with_gaps(noisy(angles, rng), rng)


INTERVALS = {
    "Normal noise": lambda rng: independent(rng, noisy),
    "The same with 30% missing": lambda rng: independent(rng, gappy),
    "Spike counts": lambda rng: independent(rng, spikes),
    "Sparse spike counts, in time": heading,
    "A pulse, in time": pulse,
}


def times(seeds):
    print("| Cloud | Verdicts | Median seconds | Worst |\n" + "|---" * 4 + "|")
    for name, make in TIMED.items():
        er.detect(make(np.random.default_rng(0)))  # imports what this path needs
        verdicts, seconds = set(), []
        for seed in seeds:
            points, start = make(np.random.default_rng(seed)), time.process_time()
            verdicts.add(er.detect(points).verdict)
            seconds.append(time.process_time() - start)
        found = ", ".join(sorted(verdicts))
        print(f"| {name} | {found} | {np.median(seconds):.2f} | {max(seconds):.2f} |", flush=True)


def coverage(seeds):
    print("\n| Ring | Rows within their 90% interval | Least and most |\n" + "|---" * 3 + "|")
    for name, make in INTERVALS.items():
        shares = []
        for seed in seeds:
            points, angles, options = make(np.random.default_rng(seed))
            fit = er.detect(points, "SO(2)", assume=True, **options)
            errors = cases.angle_errors(fit.transform(points, **options)[:, 0], angles)
            shares.append(np.mean(errors <= fit.uncertainty(points, **options)))
        print(f"| {name} | {np.mean(shares):.2f} | {min(shares):.2f} to {max(shares):.2f} |")


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    seeds = [[options.seed, run] for run in range(options.runs)]
    with threadpool_limits(1):
        times(seeds)
        coverage(seeds)


if __name__ == "__main__":
    main()

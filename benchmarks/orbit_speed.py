"""Time the whole `detect` call beside LieDetect's steps 1 to 4, warm and on one thread.

Usage: [LIEDETECT_SRC=checkout] python benchmarks/orbit_speed.py [--repeats 3] [--seed 0]
"""

import argparse
import time

import liedetect
import numpy as np
from threadpoolctl import threadpool_limits

import erlangen as er
from erlangen.datasets import random_orbit, random_weights

# The group; its weights or dimensions, or the number of planes; the frequency cap; the points.
ROWS = [
    ("SO(2)", (1, 4), 10, 250),
    ("SO(2)", (1, 3, 5), 10, 400),
    ("SO(2)", (2, 4, 5, 7, 8), 10, 600),
    ("T^2", 3, 2, 750),
    ("T^2", 4, 2, 750),
    ("T^2", 5, 2, 1500),
    ("T^3", 4, 1, 3000),
    ("T^3", 5, 1, 3000),
    ("SU(2)", (5,), None, 1500),
    ("SU(2)", (7,), None, 1500),
    ("SU(2)", (3, 5), None, 1500),
    ("SU(2)", (9,), None, 3000),
    ("SU(2)", (3, 7), None, 1500),
]


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def measure(row, rng):
    """Return the seconds of each program on a fresh orbit, and whether each was right."""
    name, shape, cap, n_points = row
    group = er.groups.as_group(name)
    if isinstance(shape, int):
        shape = random_weights(group.dim, shape, cap, rng=rng)
    sample = random_orbit(group, shape, n_points=n_points, noise=0.01, rng=rng)
    truth = sample.representation
    ours, fit = timed(er.detect, sample.points, group)
    unnamed, _ = timed(er.detect, sample.points)
    right = fit.verdict == "orbit" and fit.representation.is_orbit_equivalent(truth)
    if not liedetect.available():
        return ours, unnamed, np.nan, right, False
    theirs, found = timed(liedetect.detect, sample.points, truth, cap, 10 * group.dim)
    return ours, unnamed, theirs, right, found.is_orbit_equivalent(truth)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    rng = np.random.default_rng(options.seed)
    print("| Group | Representation | N | Erlangen, ms | Unnamed / named | LieDetect, ms ", end="")
    print("| Speed-up | Right, ours and theirs |\n" + "|---" * 8 + "|")
    ratios = []
    with threadpool_limits(1):
        for warm_up in (ROWS[0], ROWS[8]):
            measure(warm_up, rng)
        for row in ROWS:
            runs = np.array([measure(row, rng) for _ in range(options.repeats)], dtype=float)
            ours, unnamed, theirs = np.median(runs[:, :3], axis=0)
            ratios.append(theirs / ours)
            name, shape, cap, n_points = row
            shape = f"R^{2 * shape}, cap {cap}" if isinstance(shape, int) else shape
            peer = (
                f"{1e3 * theirs:.0f} | {theirs / ours:.1f}x" if liedetect.available() else "- | -"
            )
            print(
                f"| {name} | {str(shape).replace(',)', ')')} | {n_points} | {1e3 * ours:.1f} "
                f"| {unnamed / ours:.1f} | {peer} "
                f"| {runs[:, 3].sum():.0f}, {runs[:, 4].sum():.0f} of {len(runs)} |",
                flush=True,
            )
    if liedetect.available():
        print(f"\nLeast {min(ratios):.1f}x; geometric mean {np.exp(np.log(ratios).mean()):.0f}x.")


if __name__ == "__main__":
    main()

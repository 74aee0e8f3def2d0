"""Print how often `detect` is right in each condition, beside LieDetect where it applies.

Usage: [LIEDETECT_SRC=checkout] python benchmarks/orbit_robustness.py [--data FOLDER]

The folder holds head_direction.npz, coil_objects_1_to_10.npz, steerable_cnn_block{1,6}.npy and
cyclooctane_{aligned,unaligned}_clean4d.npy; docs/benchmarks.md says where they come from.
"""

import argparse
import time
from pathlib import Path

import liedetect
import numpy as np
import orbit_cases as cases
from threadpoolctl import threadpool_limits

import erlangen as er

TABLES = ["CLEAN", "RAW", "UNNAMED", "SPACES", "INVARIANT", "NONE", "IMAGES"]


def peer_is_right(case):
    """Whether LieDetect is right with 10 and with 20 neighbours. Only circles are affordable."""
    answers = (liedetect.detect(case.points, case.truth, 10, count) for count in (10, 20))
    return [answer.is_orbit_equivalent(case.truth) for answer in answers]


def simulated(tables, runs, seed):
    print("| Condition | Right | LieDetect | Median seconds |\n|---|---|---|---|")
    for table in tables:
        for name, make in getattr(cases, table).items():
            compared = liedetect.available() and table == "RAW" and name.startswith("SO(2)")
            right, seconds, peer = 0, [], []
            for run in range(runs):
                case = make(np.random.default_rng([seed, run]))
                start = time.process_time()
                fit = er.detect(case.points, case.group)
                seconds.append(time.process_time() - start)
                right += bool(case.is_right(fit))
                peer += [peer_is_right(case)] if compared else []
            theirs = np.sum(peer, axis=0).max() if compared else ""
            print(
                f"| {name} | {right} of {runs} | {theirs} | {np.median(seconds):.2f} |", flush=True
            )


def real(folder, seed):
    rng = np.random.default_rng(seed)

    def detect(points):
        return er.detect(rng.permutation(points))

    def error(points, angles):
        fit = detect(points)
        found = fit.verdict == "orbit" and str(fit.group) == "SO(2)"
        return cases.angle_error(fit.transform(points), angles) if found else np.inf

    cells = np.load(folder / "head_direction.npz")
    print(f"\nHead direction: {error(cells['rates'], cells['angle']):.1f} degrees")
    coil = np.load(folder / "coil_objects_1_to_10.npz")
    errors = [error(images, coil["angle"].ravel()[: len(images)]) for images in coil["images"]]
    print("COIL objects, degrees:", np.round(errors, 1))
    for block in (1, 6):
        clouds = np.load(folder / f"steerable_cnn_block{block}.npy")
        print(
            f"Steerable CNNs, block {block}:", *(detect(cloud).representation for cloud in clouds)
        )
    for kind in ("aligned", "unaligned"):
        print(f"Cyclooctane, {kind}:", detect(np.load(folder / f"cyclooctane_{kind}_clean4d.npy")))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=TABLES)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args(argv)
    with threadpool_limits(1):
        simulated(options.tables, options.runs, options.seed)
        if options.data:
            real(options.data, options.seed)


if __name__ == "__main__":
    main()

"""Print how often `detect` is right in each simulated condition, and how long it takes.

Usage: [LIEDETECT_SRC=checkout] python benchmarks/orbit_robustness.py [--tables NAME ...]
"""

import argparse
import time

import liedetect
import measured_cases
import numpy as np
import orbit_cases
import other_cases
import recording_cases
import unseen_cases
from threadpoolctl import threadpool_limits

import erlangen as er

TABLES = {
    name: getattr(module, name)
    for module, names in [
        (orbit_cases, "CLEAN RAW UNNAMED SPACES INVARIANT NONE IMAGES"),
        (measured_cases, "COLUMNS RINGS BENT LOOK_ALIKES"),
        (recording_cases, "RECORDINGS APERIODIC"),
        (other_cases, "OTHERS"),
        (unseen_cases, "UNSEEN"),
    ]
    for name in names.split()
}


def peer_is_right(case):
    """Whether LieDetect is right with 10 and with 20 neighbours. Only circles are affordable."""
    answers = (liedetect.detect(case.points, case.truth, 10, count) for count in (10, 20))
    return [answer.is_orbit_equivalent(case.truth) for answer in answers]


def simulated(tables, runs, seed):
    print("| Condition | Right | LieDetect | Median seconds | Worst |\n" + "|---" * 5 + "|")
    for table in tables:
        for name, make in TABLES[table].items():
            compared = liedetect.available() and table == "RAW" and name.startswith("SO(2)")
            right, seconds, peer = 0, [], []
            for run in range(runs):
                case = make(np.random.default_rng([seed, run]))
                start = time.process_time()
                fit = er.detect(case.points, case.group, **case.options)
                seconds.append(time.process_time() - start)
                right += bool(case.is_right(fit))
                peer += [peer_is_right(case)] if compared else []
            theirs = np.sum(peer, axis=0).max() if compared else ""
            times = f"{np.median(seconds):.2f} | {max(seconds):.2f}"
            print(f"| {name} | {right} of {runs} | {theirs} | {times} |", flush=True)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=TABLES)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(argv)
    with threadpool_limits(1):
        simulated(options.tables, options.runs, options.seed)


if __name__ == "__main__":
    main()

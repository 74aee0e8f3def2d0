"""Print the tables of docs/symmetries.md: symmetries found, and false ones.

Usage: python benchmarks/fields_accuracy.py [found] [false] [--runs N] [--seed S] [--only TEXT]
"""

import argparse
import time
from collections import Counter

import fields_cases as cases
import numpy as np

import erlangen as er

GROUPS = [cases.so3, cases.so13, cases.se2, cases.se3, cases.so5]
# Each case with its noise; None passes the function itself.
FOUND = [
    *((case, None) for case in [*GROUPS, cases.inertia]),
    *((case, 0.05) for case in GROUPS),
    (cases.two_body, 0.0),
    (cases.bent_cycle, 0.01),
    (cases.inertia, 0.01),
]
# Each kind of function without an exact symmetry, with its share of the runs.
FALSE = [(cases.generic_function, 3), (cases.generic_map, 3), (cases.broken, 4)]
VERDICTS = ["exact", "approximate", "none", "undetermined"]


def trials(make, noise, seeds):
    """Yield a new case for each seed, with the answer and its CPU seconds."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        case = make(rng, int(rng.integers(1000, 1501)))
        y = case.function if noise is None else case.samples(noise, rng)
        start = time.process_time()
        found = er.symmetries(case.X, y, **case.options)
        yield case, found, time.process_time() - start


def found_table(runs, seed, only):
    print(
        "| Case | y | Right, named and exact | Median error | Largest error | Median s | Most s |"
    )
    print("|---" * 7 + "|")
    for make, noise in FOUND:
        given = "callable" if noise is None else f"{noise:.0%} noise"
        if only in f"{make.__name__} {given}":
            right, errors, times = np.transpose(
                [
                    (
                        (found.verdict, found.name) == ("exact", case.name),
                        case.error(found),
                        seconds,
                    )
                    for case, found, seconds in trials(make, noise, range(seed, seed + runs))
                ]
            )
            print(
                f"| {make.__name__} | {given} | {right.sum():.0f} of {runs} "
                f"| {np.median(errors):.1g} | {errors.max():.1g} "
                f"| {np.median(times):.2f} | {times.max():.2f} |",
                flush=True,
            )


def false_table(runs, seed, only):
    print(f"| Case, at 1% noise | {' | '.join(VERDICTS)} |\n" + "|---" * 5 + "|")
    for make, share in FALSE:
        if only in make.__name__:
            seeds = range(seed, seed + share * runs)
            counts = Counter(found.verdict for _, found, _ in trials(make, 0.01, seeds))
            print(
                f"| {make.__name__} | {' | '.join(str(counts[v]) for v in VERDICTS)} |", flush=True
            )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["found", "false"])
    parser.add_argument(
        "--runs", type=int, default=50, help="per row; ten times as many in 'false'"
    )
    parser.add_argument("--seed", type=int, default=20_000, help="the first of the seeds")
    parser.add_argument("--only", default="", help="a part of the names of the rows")
    options = parser.parse_args(argv)
    for table in options.tables:
        {"found": found_table, "false": false_table}[table](
            options.runs, options.seed, options.only
        )
        print()


if __name__ == "__main__":
    main()

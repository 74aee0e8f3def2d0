"""Print how the time of `er.symmetries` grows with the number of samples.

Usage: python benchmarks/fields_scaling.py
"""

import fields_cases as cases
import numpy as np
from measure import seconds

import erlangen as er


def _prepare(make, noise):
    def prepare(size):
        rng = np.random.default_rng(10_000)
        case = make(rng, size)
        y = case.function if noise is None else case.samples(noise, rng)
        return lambda: er.symmetries(case.X, y, **case.options)

    return prepare


CASES = {
    "symmetries of a callable, rows": (2000, _prepare(cases.so13, None)),
    "symmetries of a function, rows": (2000, _prepare(cases.so13, 0.05)),
    "symmetries of a motion, rows": (2000, _prepare(cases.bent_cycle, 0.01)),
}

if __name__ == "__main__":
    print("| Seconds | 2,000 rows | 20,000 | 200,000 |\n|---|---|---|---|")
    for name, (size, prepare) in CASES.items():
        prepare(size)()
        times = [f"{seconds(prepare(size * factor)):.2g}" for factor in (1, 10, 100)]
        print(f"| {name.removesuffix(', rows')} | {' | '.join(times)} |", flush=True)

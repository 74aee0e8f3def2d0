"""Print every table of speed and scale in docs/benchmarks.md.

Usage: [LIEDETECT_SRC=checkout] python benchmarks/run.py [speed] [large] [scaling] [--only TEXT]
"""

import argparse
import importlib

import orbit_large
import orbit_speed
from measure import peak_memory, seconds

AREAS = ["orbit", "estimators", "fields", "networks", "files", "command"]


def scaling(only):
    """Print the time and memory of every feature at a usual size and at ten times that."""
    print("| Feature, and what is counted | Size | Seconds | At 10x | Growth | MB | MB at 10x |")
    print("|---" * 7 + "|")
    for area in AREAS:
        for name, (size, prepare) in importlib.import_module(f"{area}_scaling").CASES.items():
            if only in name:
                times, peaks = [], []
                for call in map(prepare, (size, 10 * size)):
                    peaks.append(peak_memory(call) / 1e6)  # this run is the warm-up too
                    times.append(seconds(call))
                print(
                    f"| {name} | {size:,} | {times[0]:.2g} | {times[1]:.3g} "
                    f"| {times[1] / times[0]:.1f}x | {peaks[0]:.0f} | {peaks[1]:.0f} |",
                    flush=True,
                )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["speed", "large", "scaling"])
    parser.add_argument("--only", default="", help="a part of the names of the rows of scaling")
    options = parser.parse_args(argv)
    tables = {
        "speed": lambda: orbit_speed.main([]),
        "large": lambda: orbit_large.main([]),
        "scaling": lambda: scaling(options.only),
    }
    for name in options.tables:
        print(f"\n## {name}\n")
        tables[name]()


if __name__ == "__main__":
    main()

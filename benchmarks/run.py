"""Print every table of speed and scale.

Usage: [LIEDETECT_SRC=checkout] python benchmarks/run.py [TABLE ...] [--data FOLDER] [--only TEXT]
"""

import argparse
import importlib

import networks_graspologic
import orbit_large
import orbit_real
import orbit_speed
import orbit_verdicts
from measure import peak_memory, seconds

AREAS = ["orbit", "estimators", "fields", "networks", "files", "command"]
TABLES = ["speed", "verdicts", "real", "large", "graspologic", "scaling"]
BRIEF = 1.0  # seconds: a briefer call is timed three times, and the least counts


def least_seconds(call):
    first = seconds(call)
    return min(first, seconds(call), seconds(call)) if first < BRIEF else first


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
                    times.append(least_seconds(call))
                print(
                    f"| {name} | {size:,} | {times[0]:.2g} | {times[1]:.3g} "
                    f"| {times[1] / times[0]:.1f}x | {peaks[0]:.0f} | {peaks[1]:.0f} |",
                    flush=True,
                )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help=" ".join(TABLES))
    parser.add_argument("--data", help="the folder of real point clouds")
    parser.add_argument("--only", default="", help="a part of the names of the rows of scaling")
    options = parser.parse_args(argv)
    tables = {
        "speed": lambda: orbit_speed.main([]),
        "verdicts": lambda: orbit_verdicts.main([]),
        "real": lambda: orbit_real.main([options.data]) if options.data else print("Needs --data."),
        "large": lambda: orbit_large.main([]),
        "graspologic": lambda: networks_graspologic.main([]),
        "scaling": lambda: scaling(options.only),
    }
    for name in options.tables:
        print(f"\n## {name}\n", flush=True)
        tables[name]()


if __name__ == "__main__":
    main()

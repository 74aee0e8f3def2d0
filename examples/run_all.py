"""Run every example, and collect the figures in one folder.

python examples/run_all.py [FOLDER]
"""

import argparse
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

# Each example, with the packages that it needs beyond Erlangen's own.
EXAMPLES = {
    "pixel_permutations": ("skimage",),
    "orientation": (),
    "mechanics": (),
    "cyclooctane": ("rdkit",),
    "equivariant_networks": ("skimage", "torch", "e2cnn"),
    "density": (),
    "rigidity": (),
    "model_audit": (),
    "head_direction": (),
    "grid_cells": (),
    "several_orbits": (),
    "networks": ("networkx",),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/examples"))
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for name, packages in EXAMPLES.items():
        print(f"\n== {name}", flush=True)
        if missing := [package for package in packages if not find_spec(package)]:
            print(f"Skipped: no {', '.join(missing)}. Run pip install '.[all-examples]'.")
            continue
        start, script = time.perf_counter(), Path(__file__).resolve().with_name(f"{name}.py")
        if subprocess.run([sys.executable, script], cwd=folder, check=False).returncode:
            failed.append(name)
        print(f"({time.perf_counter() - start:.0f} s)")
    print(f"\nFailed: {', '.join(failed)}" if failed else f"\nThe figures are in {folder}.")
    return len(failed)


if __name__ == "__main__":
    sys.exit(main())

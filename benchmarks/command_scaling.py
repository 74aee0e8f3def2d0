"""How the commands' time grows with their input. Run as a script, it prints start-up times."""

import contextlib
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
from scipy import sparse

import erlangen as er
from erlangen.cli import app

REPEATS = 5


def _command(line: str, write: Callable[[], object]) -> Callable[[], object]:
    """Write the inputs, and return a call that runs a command line in their folder."""
    folder = tempfile.TemporaryDirectory()
    with contextlib.chdir(folder.name):
        write()

    def call() -> None:
        with contextlib.chdir(folder.name), contextlib.redirect_stdout(io.StringIO()):
            app(line.split(), standalone_mode=False)

    return call


def _write_points(rows: int) -> None:
    points = er.datasets.random_orbit("SO(2)", (1, 2, 5), n_points=rows, noise=0.01, rng=0).points
    np.savetxt("points.csv", points, "%.6f", ",")
    er.detect(points[:1000], "SO(2)").save("fit.npz")


def _write_spikes(rows: int) -> None:
    rng = np.random.default_rng(0)
    heading = np.cumsum(rng.normal(0, 0.15, (rows, 1)), axis=0)
    rates = np.exp(2 * np.cos(heading - np.arange(20) * np.pi / 10) - 1)
    np.savetxt("spikes.csv", rng.poisson(rates), "%d", ",")


def _write_union(rows: int) -> None:
    orbits = [
        er.datasets.random_orbit(*kind, n_features=8, n_points=rows // 2, noise=0.01, rng=seed)
        for seed, kind in enumerate([("SO(2)", (1, 2)), ("SO(3)", (3,))])
    ]
    np.savetxt("union.csv", np.vstack([orbit.points for orbit in orbits]), "%.6f", ",")


def _write_graphs(nodes: int) -> None:
    for seed, name in enumerate(("a.txt", "b.txt")):
        adjacency = er.datasets.krioukov_graph(nodes, rng=seed).adjacency
        np.savetxt(name, np.column_stack(sparse.triu(adjacency).coords), "%d")


def _on(write: Callable[[int], None], line: str) -> Callable[[int], Callable[[], object]]:
    return lambda size: _command(line, lambda: write(size))


CASES = {
    "erlangen detect --coordinates, CSV rows": (
        100_000,
        _on(_write_points, "detect points.csv --coordinates out.csv"),
    ),
    "erlangen detect --report, CSV rows": (
        100_000,
        _on(_write_points, "detect points.csv --report out.html"),
    ),
    "erlangen detect --time --uncertainty, CSV rows of counts": (
        20_000,
        _on(_write_spikes, "detect spikes.csv --time --coordinates out.csv --uncertainty"),
    ),
    "erlangen detect --all --coordinates, CSV rows": (
        20_000,
        _on(_write_union, "detect union.csv --all --coordinates out.csv"),
    ),
    "erlangen apply --coordinates, CSV rows": (
        100_000,
        _on(_write_points, "apply fit.npz points.csv --coordinates out.csv"),
    ),
    "erlangen embed --coordinates --report, nodes": (
        2000,
        _on(_write_graphs, "embed a.txt --coordinates out.csv --report out.html"),
    ),
    "erlangen compare --report, nodes": (
        1000,
        _on(_write_graphs, "compare a.txt b.txt --report out.html"),
    ),
}

START_UP = (
    ["-c", "import erlangen"],
    ["-m", "erlangen", "--help"],
    ["-m", "erlangen", "detect", "points.csv"],
    ["-m", "erlangen", "detect", "points.csv", "--report", "out.html"],
    ["-m", "erlangen", "detect", "spikes.csv", "--time", "--coordinates=out.csv", "--uncertainty"],
    ["-m", "erlangen", "embed", "a.txt"],
    ["-m", "erlangen", "compare", "a.txt", "b.txt"],
)


def _time_process(arguments: list[str]) -> tuple[float, float]:
    """Return the elapsed and the processor time of a new Python process."""
    before, start = os.times(), time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    elapsed, after = time.perf_counter() - start, os.times()
    user = after.children_user - before.children_user
    return elapsed, user + after.children_system - before.children_system


def main() -> None:
    print(f"Medians of {REPEATS} runs, for 1,000 points, 10,000 rows of counts or 200 nodes.")
    print("elapsed  processor")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _write_points(1000)
        _write_spikes(10_000)
        _write_graphs(200)
        for arguments in START_UP:
            runs = [_time_process(arguments) for _ in range(REPEATS)]
            elapsed, processor = map(statistics.median, zip(*runs, strict=True))
            print(f"{elapsed:5.2f} s  {processor:7.2f} s  python {' '.join(arguments)}")


if __name__ == "__main__":
    main()

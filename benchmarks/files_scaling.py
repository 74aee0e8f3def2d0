"""How the time to read a file grows with its size, which should be linearly.

Run on its own, this compares `read_points` with `pandas.read_csv` in processor time.
"""

import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import erlangen as er

COLUMNS = 10
EDGES_PER_NODE = 10


def _timed(read: Callable, name: str, write: Callable[[Path], object]) -> Callable[[], object]:
    """Write a file, and return a call that reads it. The file lasts as long as the call does."""
    folder = tempfile.TemporaryDirectory()
    write(Path(folder.name, name))
    return lambda: read(Path(folder.name, name))


def _points(rows: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, COLUMNS))


def read_csv(rows: int) -> Callable[[], object]:
    points = _points(rows)
    return _timed(er.read_points, "a.csv", lambda path: np.savetxt(path, points, "%.9g", ","))


def read_npy(rows: int) -> Callable[[], object]:
    return _timed(er.read_points, "a.npy", lambda path: np.save(path, _points(rows)))


def read_edge_list(count: int) -> Callable[[], object]:
    edges = np.random.default_rng(0).integers(count // EDGES_PER_NODE, size=(count, 2))
    return _timed(er.read_graph, "a.txt", lambda path: np.savetxt(path, edges, "%d", "\t"))


CASES = {
    "read_points, CSV rows of 10 columns": (100_000, read_csv),
    "read_points, .npy rows of 10 columns": (1_000_000, read_npy),
    "read_graph, edges in a list": (300_000, read_edge_list),
}


def compare_with_pandas() -> None:
    import pandas as pd

    rng = np.random.default_rng(0)
    gaps = np.where(rng.random((100_000, COLUMNS)) < 0.1, np.nan, _points(100_000))
    tables = {
        "100 x 10": pd.DataFrame(_points(100)),
        "1,000 x 10": pd.DataFrame(_points(1_000)),
        "100,000 x 10": pd.DataFrame(_points(100_000)),
        "100,000 x 10, a tenth empty": pd.DataFrame(gaps),
        "100,000 x 10, with comments and empty rows": pd.DataFrame(_points(100_000)),
        "100,000 x 3, labelled": pd.DataFrame(_points(100_000)[:, :3]).rename("cell {}".format),
        "20,000 x 100 counts": pd.DataFrame(rng.poisson(2, (20_000, 100))),
        "200 x 5,000": pd.DataFrame(rng.normal(size=(200, 5_000))),
    }
    print("| CSV file | read_points (ms) | pandas.read_csv (ms) | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        for name, table in tables.items():
            text = table.add_prefix("x").to_csv(index="labelled" in name, float_format="%.9g")
            read_csv = pd.read_csv
            if "comments" in name:
                lines = text.splitlines(keepends=True)
                lines[100::100] = [f"\n# a comment\n{line}" for line in lines[100::100]]
                text, read_csv = "".join(lines), partial(pd.read_csv, comment="#")
            path.write_text(text)
            ours, theirs = (
                1000 * min(timeit.repeat(partial(read, path), timer=time.process_time, number=1))
                for read in (er.read_point_cloud, read_csv)
            )
            print(f"| {name} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    compare_with_pandas()

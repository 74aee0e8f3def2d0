"""How the time to read a file grows with its size, which should be linearly."""

import tempfile
from collections.abc import Callable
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

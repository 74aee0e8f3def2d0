"""Run every job of an installed Erlangen in an empty folder: ``pytest tests/smoke.py``."""

import json
import subprocess
import sys
from pathlib import Path

import igraph
import numpy as np
import pytest

import erlangen as er

ANGLES = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
RING = np.column_stack([wave(k * ANGLES) for k in (1, 2) for wave in (np.cos, np.sin)])


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def erlangen(line):
    command = [Path(sys.executable).with_name("erlangen"), *line.split(), "--json"]
    record = json.loads(subprocess.check_output(command))
    assert all(Path(path).stat().st_size for path in record["written"].values())
    return record


def test_the_package_is_not_the_checkout():
    assert "site-packages" in Path(er.__file__).parts


def test_detect_and_apply():
    np.savetxt("ring.csv", RING, delimiter=",")
    found = erlangen("detect ring.csv --save fit.npz --report a.html --plot a.png")
    assert found["weights"] == [[1, 2]]
    assert erlangen("apply fit.npz ring.csv --coordinates a.csv")["residual"] < 1e-6


def test_a_recording_and_several_orbits():
    noise = np.random.default_rng(0).normal(0, 0.1, 600)
    np.savetxt("pulse.csv", np.exp(np.cos(np.arange(600) / 5)) + noise)
    found = erlangen("detect pulse.csv --time --coordinates a.csv --uncertainty --report a.html")
    assert found["motion"]["period"] == pytest.approx([10 * np.pi], rel=0.01)
    np.savetxt("rings.csv", np.vstack([RING, RING + 5]), delimiter=",")
    assert len(erlangen("detect rings.csv --all --plot b.png --report b.html")["orbits"]) == 2


def test_symmetries():
    points = np.random.default_rng(0).normal(size=(300, 3))
    table = np.column_stack([points, np.sum(points**2, axis=1)])
    np.savetxt("energy.csv", table, delimiter=",", header="x,y,z,energy", comments="")
    assert erlangen("symmetries energy.csv --target energy --plot a.png")["name"] == "so(3)"


def test_compare_two_folders():
    for folder, neighbors in (("sparse", 1), ("dense", 3)):
        Path(folder).mkdir()
        for size in range(20, 26):
            igraph.Graph.Lattice([size], nei=neighbors).write_gml(f"{folder}/{size}.gml")
    assert erlangen("compare sparse dense --report a.html")["pvalue"] < 0.05


def test_embed_and_compare():
    igraph.Graph.Lattice([12, 12]).write_graphml("grid.graphml")
    igraph.Graph.Lattice([144], nei=2).write_gml("ring.gml")
    assert erlangen("embed ring.gml --report a.html --coordinates a.csv")["n_edges"] == 288
    assert erlangen("compare grid.graphml ring.gml --report b.html --plot b.svg")["pvalue"] < 0.05


def test_estimators_and_transport():
    assert er.OrbitCoordinates().fit_transform(RING).shape[0] == len(RING)
    assert er.wasserstein(RING, RING + 0.5) == pytest.approx(1)


def test_a_zarr_store_through_dask():
    dask = pytest.importorskip("dask.array")
    dask.from_array(RING, chunks=(100, 4)).to_zarr("ring.zarr")
    assert er.detect(dask.from_zarr("ring.zarr")).representation.weights.tolist() == [[1, 2]]

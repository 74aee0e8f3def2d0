"""Files that are too large, or claim to be, are refused before memory is spent."""

import gzip
import zipfile
from dataclasses import replace

import h5py
import numpy as np
import pytest
from PIL import Image

import erlangen as er
from erlangen.files import limits

HUGE = 10**12


@pytest.mark.parametrize(
    "text",
    [
        f"*Vertices {HUGE}\n*Edges\n1 2\n",
        f"%%MatrixMarket matrix coordinate pattern general\n{HUGE} {HUGE} 1\n1 2\n",
        f"%%MatrixMarket matrix coordinate pattern general\n5 5 {HUGE}\n1 2\n",
        "%%MatrixMarket matrix array real general\n1000000 1000000\n1\n",
    ],
)
def test_a_header_that_claims_too_much(saved, text):
    with pytest.raises(er.InputError, match="1,000,000,000,000"):
        er.read_graph(saved(text))


def test_large_node_numbers_are_only_labels(saved):
    assert er.read_graph(saved(f"1 {HUGE}\n1 {HUGE**2}\n1 5\n")).vcount() == 4


def test_arrays_that_claim_too_much(tmp_path):
    shape = (10**6, 10**6)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", shape, "f8", chunks=(10, 10))
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.write(tmp_path / "a.npy", "x.npy")
    for name, message in [("a.h5", "limit"), ("a.npz", "limit"), ("a.npy", "cut short")]:
        with pytest.raises(er.InputError, match=message):
            er.read_points(tmp_path / name)


@pytest.mark.parametrize("limit", ["TEXT_BYTES", "CELLS", "NODES"])
def test_limits_apply_after_decompression(saved, monkeypatch, limit):
    text = "".join(f"{node} {node + 1}\n" for node in range(20)) + "\n" * 1000
    path = saved(gzip.compress(text.encode()), "edges.gz")
    most = {"TEXT_BYTES": len(text), "CELLS": 40, "NODES": 21}[limit]
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=most))
    assert er.read_graph(path).ecount() == 20
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=most - 1))
    with pytest.raises(er.InputError, match="over the limit"):
        er.read_graph(path)


def test_images_count_towards_the_limit_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VALUES", replace(limits.VALUES, most=500))
    for name in "ab":
        Image.new("RGB", (10, 10)).save(tmp_path / f"{name}.png")
    with pytest.raises(er.InputError, match="600 values"):
        er.read_points(tmp_path)

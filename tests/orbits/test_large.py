"""Many rows, many columns, memory maps and Dask arrays."""

import os
import tracemalloc

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import erlangen as er
from erlangen.datasets import random_orbit

NOISE = 0.1


@pytest.fixture(scope="module")
def ring():
    sample = random_orbit("SO(2)", (1, 2), n_points=400_000, n_features=6, noise=NOISE, rng=0)
    return sample, er.detect(sample.points)


def assert_same(fit, other, points):
    assert_array_equal(fit.inliers, other.inliers)
    assert_allclose(fit.distance(points[:100]), other.distance(points[:100]), atol=1e-5)


def test_all_rows_count_and_curvature_leaves_no_bias(ring):
    sample, fit = ring
    error = np.sqrt(np.mean(fit.distance(sample.clean[:2000]) ** 2))
    # The bias would be 0.006, and the error of a fit to 4,000 rows 0.008.
    assert error < 1.5 * NOISE * np.sqrt(6 * 5 / len(sample.points)) < 0.0015


def test_a_memory_map_gives_the_same_answer(ring, tmp_path):
    sample, fit = ring
    np.save(tmp_path / "ring.npy", sample.points)
    assert_same(er.detect(np.load(tmp_path / "ring.npy", mmap_mode="r")), fit, sample.points)


def test_a_zarr_array_gives_the_same_answer_and_stays_lazy(ring, tmp_path):
    sample, fit = ring
    da.from_array(sample.points, chunks=(50_000, 3)).to_zarr(tmp_path / "ring.zarr")
    lazy = da.from_zarr(tmp_path / "ring.zarr")
    assert_same(er.detect(lazy), fit, sample.points)
    for method in (fit.transform, fit.distance, fit.project):
        result = method(lazy[:60_000])
        assert isinstance(result, da.Array)
        assert_allclose(result.compute(), method(sample.points[:60_000]), atol=1e-9)


def test_a_cluster_gives_the_same_answer_though_a_worker_dies(ring, tmp_path):
    sample, fit = ring
    np.save(tmp_path / "ring.npy", sample.points)

    def read(block_id=None):
        # The first worker to read block 5 dies.
        if block_id[0] == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return np.load(tmp_path / "ring.npy")[50_000 * block_id[0] :][:50_000]

    lazy = da.map_blocks(read, chunks=((50_000,) * 8, (6,)), meta=np.empty((0, 6)))
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        other = er.detect(lazy)
        distances = other.distance(lazy).compute()
    assert (tmp_path / "died").exists()
    assert_same(other, fit, sample.points)
    assert_allclose(distances[-100:], fit.distance(sample.points[-100:]), atol=1e-5)


@pytest.mark.parametrize("shape", [(300_000, 100), (600, 50_000)])
def test_the_extra_memory_is_below_the_size_of_the_input(shape):
    points = random_orbit(
        "SO(2)", (1, 3), n_points=shape[0], n_features=shape[1], noise=1e-3, rng=0
    ).points
    tracemalloc.start()
    fit = er.detect(points, "SO(2)")
    fit.transform(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.representation.weights.tolist() == [[1, 3]]
    assert peak < points.nbytes


@pytest.mark.parametrize("wrap", [np.asarray, da.from_array], ids=["array", "Dask"])
def test_one_slow_turn_in_time_order(wrap):
    angles = np.linspace(0, 2 * np.pi, 300_000)
    sample = random_orbit("SO(2)", (1, 2, 3), elements=angles, n_features=12, noise=0.02, rng=0)
    assert er.detect(wrap(sample.points)).distance(sample.clean[::100]).max() < 0.002

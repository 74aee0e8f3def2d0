"""Large inputs: `detect` and `transform` beside one PCA, and an array larger than memory.

Usage: python benchmarks/orbit_large.py [--dask-gigabytes 10]
"""

import argparse
import tempfile
import time
from contextlib import contextmanager

import numpy as np
from measure import peak_memory, seconds
from orbit_cases import angle_error
from orbit_scaling import cloud, gappy, spikes
from scipy import sparse
from sklearn.decomposition import PCA

import erlangen as er

INPUTS = [
    ("SO(2)", 1_000_000, 100, 0.01),
    ("T^2", 1_000_000, 100, 0.01),
    ("SO(3)", 1_000_000, 100, 0.01),
    ("SO(2)", 2_000, 50_000, 0.002),
]


def beside_pca(group, count, n_features, noise):
    points = cloud(group, count, n_features, noise)

    def decode():
        return er.detect(points, group).transform(points)

    pca = min(seconds(lambda: PCA(10).fit_transform(points)) for _ in range(2))
    ours = min(seconds(decode) for _ in range(2))
    print(
        f"| {group} | {count:,} x {n_features:,} | {ours:.1f} | {pca:.2f} | {ours / pca:.1f} "
        f"| {peak_memory(decode) / points.nbytes:.2f} |",
        flush=True,
    )


def single_cells(n_cells=100_000, n_genes=2000):
    """Decode sparse counts in which a tenth of the genes follow a cycle."""
    rng = np.random.default_rng(0)
    angles, phases = rng.uniform(0, 2 * np.pi, n_cells), rng.uniform(0, 2 * np.pi, n_genes)
    levels, depths = rng.normal(-2, 1.2, n_genes), np.arange(n_genes) < n_genes / 10

    def counts(some):
        logs = levels + depths * np.cos(some[:, None] - phases) + rng.normal(0, 0.4, (len(some), 1))
        return sparse.csr_array(rng.poisson(np.exp(logs)).astype(np.float32))

    cells, found = sparse.vstack([counts(some) for some in np.array_split(angles, 50)]), []
    start = time.perf_counter()
    peak = peak_memory(lambda: found.append(er.detect(cells).transform(cells)))
    print(
        f"\n{n_cells:,} cells x {n_genes:,} genes: {time.perf_counter() - start:.0f} s, "
        f"{peak / 1e9:.2f} GB beside the input, error {angle_error(found[0], angles):.1f} degrees."
    )


@contextmanager
def two_workers():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "2GB"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def agreement():
    """Decode counts, and values with gaps, in memory and on a cluster."""
    import dask.array as da

    print()
    for name, points in {"Counts": spikes(100_000), "30% missing": gappy(30_000)}.items():
        here = er.detect(points)
        with two_workers():
            lazy = da.from_array(points, chunks=(len(points) // 7, -1))
            there = er.detect(lazy)
            turns = np.exp(1j * (there.transform(lazy).compute() - here.transform(points)))
        print(
            f"{name}, on Dask and in memory: {np.sum(here.inliers != there.inliers)} rows differ "
            f"as inliers, and the angles by at most {np.abs(np.angle(turns)).max():.0e} radians."
        )


def beyond_memory(gigabytes):
    """Write a Zarr array, and decode it on two workers of 2 GB each."""
    import dask.array as da

    truth = er.datasets.random_orbit("SO(2)", (1, 3, 5), n_features=100, rng=0)
    rows = 100_000  # 80 MB a chunk

    def chunk(block_id=None):
        rng = np.random.default_rng(block_id)
        clean = truth.representation.act(rng.uniform(0, 2 * np.pi, (rows, 1)), truth.base)
        return clean @ truth.frame.T + rng.normal(0, 0.01, (rows, 100))

    chunks = ((rows,) * round(gigabytes / 0.08), (100,))
    with tempfile.TemporaryDirectory() as folder, two_workers() as client:
        da.map_blocks(chunk, chunks=chunks, meta=np.empty((0, 100))).to_zarr(folder)
        points, start = da.from_zarr(folder), time.perf_counter()
        fit = er.detect(points, "SO(2)")
        middle = time.perf_counter()
        angles = fit.transform(points).compute()
        peaks = client.run(lambda dask_worker: max(dask_worker.monitor.quantities["memory"]))
        print(
            f"\n{points.nbytes / 1e9:.0f} GB on two workers of 2 GB: {fit}; detect "
            f"{middle - start:.0f} s, transform of {len(angles):,} rows "
            f"{time.perf_counter() - middle:.0f} s, peak {max(peaks.values()) / 1e9:.2f} GB a "
            f"worker, error of the orbit {np.sqrt(np.mean(fit.distance(truth.clean) ** 2)):.1e}."
        )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dask-gigabytes", type=float, default=10)
    options = parser.parse_args(argv)
    print(
        "| Group | Input | Erlangen, s | PCA, s | Ratio | Extra memory / input |\n"
        + "|---" * 6
        + "|"
    )
    for row in INPUTS:
        beside_pca(*row)
    single_cells()
    agreement()
    if options.dask_gigabytes:
        beyond_memory(options.dask_gigabytes)


if __name__ == "__main__":
    main()

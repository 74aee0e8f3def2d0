"""Time and peak memory of the network features, and their runs on large inputs."""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from networks_models import correlations

import erlangen as er

LARGE = 100_000


def _graph(n: int, seed: int = 0) -> object:
    return er.datasets.krioukov_graph(n, rng=seed).adjacency


def _points(n: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    return np.arccosh(rng.uniform(1, 10, n)), rng.uniform(0, 2 * np.pi, n)


def transform(samples: int) -> Callable[[], object]:
    """A round trip on a square grid, planned beforehand; its work is samples^1.5."""
    side = round(samples**0.5)
    plan = er.hyperbolic.HelgasonTransform(7, 11, n_r=side, n_theta=side, n_t=side)
    bump = er.hyperbolic.heat_kernel(0.25, er.hyperbolic.distance(*plan.grid, 1, 0))
    plan.forward(bump)
    return lambda: plan.inverse(plan.forward(bump))


def density(n: int) -> Callable[[], object]:
    """Choose the bandwidth, and evaluate the estimate at 1,000 places."""
    points, places = _points(n), _points(1000, 1)
    return lambda: er.hyperbolic.KernelDensity(*points).pdf(*places)


def aligned_distance(pairs: int) -> Callable[[], object]:
    """The exact L2 distance, a sum over all pairs."""
    n = round(pairs**0.5)
    first, second = _points(n), _points(n, 1)

    def run() -> float:
        a, b = (er.hyperbolic.KernelDensity(*points, 0.1) for points in (first, second))
        return a.l2_distance(b, align=True)

    return run


def random_graph(n: int) -> Callable[[], object]:
    return lambda: _graph(n)


def embed(n: int) -> Callable[[], object]:
    graph = _graph(n)
    return lambda: er.embed(graph)


def embed_mds(n: int) -> Callable[[], object]:
    graph = _graph(n)
    return lambda: er.embed(graph, "mds")


def compare(n: int, method: str = "split") -> Callable[[], object]:
    a, b = _graph(n), _graph(n, 1)
    return lambda: er.compare(a, b, method, rng=0)


def compare_groups(k: int) -> Callable[[], object]:
    """Matched correlation matrices of 100 nodes."""
    matrices = [correlations(100, 0.5)(np.random.default_rng(seed)) for seed in range(k)]
    return lambda: er.compare_groups(matrices[::2], matrices[1::2], matched=True, rng=0)


def network_distances(k: int) -> Callable[[], object]:
    graphs = [_graph(100, seed) for seed in range(k)]
    return lambda: er.network_distances(graphs)


def connectomes(n: int) -> Callable[[], object]:
    """Fifty correlation matrices against fifty, in which many of the `n` nodes differ."""
    rng, common = np.random.default_rng(0), np.arange(n) % 4
    groups = [
        [
            np.corrcoef(loading * rng.normal(size=(4, 200))[common] + rng.normal(size=(n, 200)))
            for _ in range(50)
        ]
        for loading in (0.5, 0.6)
    ]
    return lambda: er.compare_groups(*groups, matched=True, rng=0)


CASES = {
    "Helgason transform (grid points)": (4096, transform),
    "density and pdf (points)": (2000, density),
    "aligned L2 distance (pairs of points)": (10**6, aligned_distance),
    "krioukov_graph (nodes)": (10_000, random_graph),
    "embed (nodes)": (10_000, embed),
    "embed, mds (nodes)": (5000, embed_mds),
    "compare (nodes)": (5000, compare),
    "compare, exact (nodes)": (5000, partial(compare, method="exact")),
    "compare_groups (networks)": (20, compare_groups),
    "network_distances (graphs)": (100, network_distances),
}


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["embed", "compare", "groups"])
    parser.add_argument("--nodes", type=int)
    args = parser.parse_args(argv)
    jobs = {"embed": (embed, LARGE), "compare": (compare, LARGE), "groups": (connectomes, 400)}
    case, nodes = jobs[args.job]
    args.nodes = args.nodes or nodes
    case(100)()
    call, start = case(args.nodes), time.process_time()
    result = call()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kilobytes
    print(f"{args.job}, {args.nodes:,} nodes: {seconds:.1f} s, {peak:.2f} GB for the whole process")
    print(result.summary())


if __name__ == "__main__":
    main()

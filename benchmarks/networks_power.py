"""Rejection rates of the two-sample tests at level 0.05, with 95% Wilson intervals.

python benchmarks/networks_power.py level|shape|power|helgason|curve [--data FOLDER]
"""

import argparse
import random
import zlib
from collections.abc import Callable
from pathlib import Path

import igraph
import numpy as np
from scipy import sparse
from scipy.stats import binomtest

import erlangen as er
from erlangen.networks.graph import adjacency_matrix, as_graph, edge_list
from erlangen.networks.testing.blocks import Source
from erlangen.networks.testing.bootstrap import PooledModel, bootstrap_distances
from erlangen.networks.testing.comparison import RESAMPLES
from erlangen.networks.testing.evidence import pvalue
from erlangen.networks.testing.exact import exact_test
from erlangen.networks.testing.profile import Profile, align_pair
from erlangen.networks.testing.split import split_test

LEVEL = 0.05
# The bootstrap's draws come in rounds, and stop once it can no longer reject: 39 in all for its
# level, and 19 for the power curve.
ROUNDS = (2, 2, 3, 5, 7, 8, 12)
DELTAS = (1, 2, 3, 5)

Model = Callable[[np.random.Generator], sparse.csr_array]
Cell = Callable[[np.random.Generator], tuple[sparse.csr_array, sparse.csr_array]]


def quasi_uniform(n: int, delta: float = 1) -> Model:
    return lambda rng: er.datasets.quasi_uniform_graph(n, delta, rng=rng).adjacency


def krioukov(n: int, size: int = 200, degree: float = 10, **options: float) -> Model:
    """Return samples of `n` nodes from the model that has mean `degree` at `size` nodes."""
    radius = er.datasets.krioukov_graph(size, degree, **options).radius
    return lambda rng: er.datasets.krioukov_graph(n, radius=radius, rng=rng, **options).adjacency


def graphon(n: int, probability: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Model:
    def draw(rng: np.random.Generator) -> sparse.csr_array:
        x = 1 - rng.random(n)
        upper = np.triu(rng.random((n, n)) < probability(x[:, None], x), 1)
        return adjacency_matrix(n, np.argwhere(upper))

    return draw


def blocks(n: int, inside: float, between: float, count: int = 2) -> Model:
    return graphon(
        n, lambda x, y: np.where(np.ceil(count * x) == np.ceil(count * y), inside, between)
    )


def erdos_renyi(n: int, p: float) -> Model:
    return blocks(n, p, p)


def chung_lu(n: int, scale: float, exponent: float) -> Model:
    return graphon(n, lambda x, y: scale * (x * y) ** (-1 / (exponent - 1)))


def from_igraph(generator: Callable[..., igraph.Graph], *arguments: float) -> Model:
    def draw(rng: np.random.Generator) -> sparse.csr_array:
        random.seed(int(rng.integers(2**32)))  # igraph draws from the random module
        graph = generator(*arguments)
        return adjacency_matrix(graph.vcount(), np.array(graph.get_edgelist()))

    return draw


def barabasi_albert(n: int, m: int) -> Model:
    return from_igraph(igraph.Graph.Barabasi, n, m)


def watts_strogatz(n: int, k: int, p: float) -> Model:
    # igraph rewires each end of an edge, so half the probability moves about a share p of edges.
    return from_igraph(igraph.Graph.Watts_Strogatz, 1, n, k // 2, p / 2)


def thinned(model: Model, keep: float) -> Model:
    def draw(rng: np.random.Generator) -> sparse.csr_array:
        adjacency = model(rng)
        edges = edge_list(adjacency)
        return adjacency_matrix(adjacency.shape[0], edges[rng.random(len(edges)) < keep])

    return draw


def pair(first: Model, second: Model | None = None) -> Cell:
    return lambda rng: (first(rng), (second or first)(rng))


def samples(path: Path, first: int, second: int) -> Cell:
    """Return the subgraphs on two disjoint samples of a real network's nodes."""
    adjacency = as_graph(er.read_graph(path)).adjacency

    def draw(rng: np.random.Generator) -> tuple[sparse.csr_array, sparse.csr_array]:
        nodes = rng.permutation(adjacency.shape[0])
        a, b = nodes[:first], nodes[first : first + second]
        return adjacency[a][:, a], adjacency[b][:, b]

    return draw


def hyperbolic_nulls() -> dict[str, Cell]:
    return {
        "Quasi-uniform, 100": pair(quasi_uniform(100)),
        "Quasi-uniform, 100 v 200": pair(quasi_uniform(100), quasi_uniform(200)),
        "Krioukov, 200": pair(krioukov(200)),
    }


def nulls(data: Path | None) -> dict[str, Cell]:
    """Return the nulls. The rows marked * played no part in the design of the tests."""
    cells = hyperbolic_nulls() | {
        "Erdos-Renyi .1, 100": pair(erdos_renyi(100, 0.1)),
        "Two blocks .16 / .04, 100": pair(blocks(100, 0.16, 0.04)),
        "Barabasi-Albert m = 4, 100": pair(barabasi_albert(100, 4)),
        "Watts-Strogatz k = 8, p = .1, 100": pair(watts_strogatz(100, 8, 0.1)),
        "Krioukov exponent 2.1, 200": pair(krioukov(200, exponent=2.1)),
        "Krioukov, 40 v 400": pair(krioukov(40), krioukov(400)),
        "Erdos-Renyi .005, 200": pair(erdos_renyi(200, 0.005)),
        "* Krioukov degree 6, temperature .5, 1000": pair(krioukov(1000, 1000, 6, temperature=0.5)),
        "* Krioukov degree 5, 30": pair(krioukov(30, 30, 5)),
        "* Krioukov degree 2, 500": pair(krioukov(500, 500, 2)),
        "* Chung-Lu exponent 2.5, 1000": pair(chung_lu(1000, 0.001, 2.5)),
        "* Chung-Lu exponent 2.1, 150 v 250": pair(*(chung_lu(n, 0.002, 2.1) for n in (150, 250))),
        "* Erdos-Renyi .3, 30": pair(erdos_renyi(30, 0.3)),
        "* Erdos-Renyi .0015, 1000": pair(erdos_renyi(1000, 0.0015)),
        "* Erdos-Renyi .05, 30 v 1000": pair(erdos_renyi(30, 0.05), erdos_renyi(1000, 0.05)),
        "* Five blocks .5 / .02, 150": pair(blocks(150, 0.5, 0.02, 5)),
        "* Bipartite .2, 60 v 90": pair(blocks(60, 0, 0.2), blocks(90, 0, 0.2)),
        "* Random geometric, 300": pair(from_igraph(igraph.Graph.GRG, 300, 0.1)),
        "* Barabasi-Albert tree, 500": pair(barabasi_albert(500, 1)),
        "* Watts-Strogatz k = 6, p = .3, 1000": pair(watts_strogatz(1000, 6, 0.3)),
        "* 4-regular, 200": pair(from_igraph(igraph.Graph.K_Regular, 200, 4)),
    }
    if data is not None:
        cells["polblogs samples, 200"] = samples(data / "polblogs.gml", 200, 200)
        cells["* C. elegans samples, 100 v 150"] = samples(data / "celegansneural.gml", 100, 150)
        cells["* Internet samples, 1000"] = samples(data / "as20000102.txt", 1000, 1000)
    return cells


def shape_nulls() -> dict[str, Cell]:
    return {
        "Quasi-uniform, 100 v 300": pair(quasi_uniform(100), thinned(quasi_uniform(300), 1 / 3)),
        "Krioukov, 200 v 400": pair(krioukov(200), thinned(krioukov(400), 1 / 2)),
        "Krioukov, 200 v 1000": pair(krioukov(200), thinned(krioukov(1000), 1 / 5)),
        "Erdos-Renyi, 100 v 500": pair(erdos_renyi(100, 0.1), erdos_renyi(500, 0.02)),
        "Two blocks, 100 v 150": pair(blocks(100, 0.18, 0.03), blocks(150, 0.12, 0.02)),
    }


def alternatives() -> dict[str, Cell]:
    return {
        "delta 1 v 3": pair(quasi_uniform(100), quasi_uniform(100, 3)),
        "delta 1 v 5": pair(quasi_uniform(100), quasi_uniform(100, 5)),
        "Temperature .3 v .6": pair(krioukov(200), krioukov(200, temperature=0.6)),
        "Exponent 2.5 v 3.5": pair(krioukov(200), krioukov(200, exponent=3.5)),
        "Erdos-Renyi .1 v two blocks .18 / .02": pair(
            erdos_renyi(100, 0.1), blocks(100, 0.18, 0.02)
        ),
        "Erdos-Renyi .08 v Barabasi-Albert": pair(erdos_renyi(100, 0.08), barabasi_albert(100, 4)),
    }


def rejections(
    method: str, graphs: tuple, rng: np.random.Generator, rounds: tuple[int, ...]
) -> dict[str, bool]:
    """Decide as `erlangen.compare` does, without the work that no decision needs."""
    if method == "helgason":
        a, b = align_pair(*(Profile.from_adjacency(as_graph(graph).adjacency) for graph in graphs))
        distance, model = a.density.l2_distance(b.density), PooledModel.fit((a, b), rng)
        sizes = tuple(graph.shape[0] for graph in graphs)
        allowed = LEVEL * (sum(rounds) + 1) - 1
        for draws in rounds:
            null = bootstrap_distances(model, sizes, draws, rng)
            allowed -= np.count_nonzero(null >= distance)
            if allowed < 0:
                break
        return {"overall": allowed >= 0}
    test = split_test if method == "split" else exact_test
    evidence = test(tuple(map(Source.from_adjacency, graphs)), RESAMPLES[method] // 5, rng)
    pvalues = {"overall": pvalue(evidence.statistics)} | evidence.aspects
    return {name: p <= LEVEL for name, p in pvalues.items()}


def count(
    name: str, cell: Cell, method: str, pairs: int, rounds: tuple[int, ...] = ROUNDS
) -> dict[str, int]:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    rows = [rejections(method, cell(rng), rng, rounds) for _ in range(pairs)]
    return {aspect: int(sum(row[aspect] for row in rows)) for aspect in rows[0]}


def interval(rejected: int, pairs: int) -> tuple[float, float]:
    return tuple(binomtest(rejected, pairs).proportion_ci(method="wilson"))


def rate(rejected: int, pairs: int) -> str:
    low, high = interval(rejected, pairs)
    return f"{rejected / pairs:.3f} ({low:.2f}-{high:.2f})".replace("0.", ".")


def table(cells: dict[str, Cell], columns: list[tuple[str, str]], pairs: int) -> None:
    print("| |", " | ".join(f"{method}: {aspect}" for method, aspect in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, cell in cells.items():
        counts = {method: count(name, cell, method, pairs) for method in dict(columns)}
        rates = [rate(counts[method][aspect], pairs) for method, aspect in columns]
        print(f"| {name} |", " | ".join(rates), "|", flush=True)


def curve(pairs: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for method in ("split", "exact", "helgason"):
        cells = {f"delta 1 v {d}": pair(quasi_uniform(100), quasi_uniform(100, d)) for d in DELTAS}
        counts = [
            count(name, cell, method, pairs, ROUNDS[:5])["overall"] for name, cell in cells.items()
        ]
        print(f"| {method} |", " | ".join(rate(k, pairs) for k in counts), "|", flush=True)
        axes.plot(DELTAS, np.divide(counts, pairs), marker="o", label=method)
        axes.fill_between(DELTAS, *np.transpose([interval(k, pairs) for k in counts]), alpha=0.2)
    axes.axhline(LEVEL, color="0.5", linestyle=":")
    axes.set(xlabel="delta of the second graph (the first has 1)", ylabel="Rejection rate")
    axes.legend()
    figure.savefig(path, dpi=110)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["level", "shape", "power", "helgason", "curve"])
    parser.add_argument("--pairs", type=int, default=400, help="pairs of graphs in each cell")
    parser.add_argument("--data", type=Path, help="a folder of real networks")
    parser.add_argument("--figure", type=Path, default=Path("network-power.png"))
    args = parser.parse_args(argv)
    overall = [("split", "overall"), ("exact", "overall")]
    if args.table == "level":
        table(nulls(args.data), [*overall, ("split", "density"), ("split", "shape")], args.pairs)
    elif args.table == "shape":
        table(shape_nulls(), [("split", "shape"), ("exact", "shape")], args.pairs)
    elif args.table == "power":
        parts = [("split", aspect) for aspect in ("shape", "structure", "geometry")]
        table(alternatives(), overall + parts, args.pairs)
    elif args.table == "helgason":
        table(hyperbolic_nulls(), [("helgason", "overall")], args.pairs)
    else:
        curve(args.pairs, args.figure)


if __name__ == "__main__":
    main()

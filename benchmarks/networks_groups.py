"""Groups of networks, and distances between networks.

python benchmarks/networks_groups.py groups|distances [--data FOLDER] [--trials N]
"""

import argparse
import random
import time
from pathlib import Path

import igraph
import networks_models as models
import numpy as np
from networks_power import LEVEL, rate
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import erlangen as er
from erlangen.networks.graph import adjacency_matrix, edge_list
from erlangen.networks.inputs import as_graph


def connectomes(
    count: int, rng: np.random.Generator, n: int = 30, density: float = 1, noise: float = 0.3
) -> np.ndarray:
    """Return weighted matrices on the same nodes, which scatter around one."""
    pairs = n * (n - 1) // 2
    shared = rng.lognormal(size=pairs) * (rng.random(pairs) < density)
    return np.array([squareform(shared * rng.lognormal(0, noise, pairs)) for _ in range(count)])


def families(count: int, rng: np.random.Generator) -> tuple[list, np.ndarray]:
    """Return `count` graphs from each of six families, of mixed sizes and mean degrees."""
    graphs = []
    for n, degree in zip(
        rng.integers(100, 300, count).tolist(), rng.choice([6, 8, 10], count).tolist(), strict=True
    ):
        kinds = (
            models.erdos_renyi(n, degree / n),
            models.barabasi_albert(n, degree // 2),
            models.watts_strogatz(n, degree, 0.1),
            models.blocks(n, 3.2 * degree / n, 0.27 * degree / n, 4),
            models.krioukov(n, n, degree),
            models.from_igraph(igraph.Graph.GRG, n, (degree / n / 3) ** 0.5),
        )
        graphs += [kind(rng) for kind in kinds]
    return graphs, np.tile(np.arange(6), count)


def mice(data: Path) -> tuple[np.ndarray, np.ndarray]:
    with np.load(data / "mouse_connectomes.npz") as file:
        return np.array([squareform(row) for row in file["upper"]]), file["strain"]


def films(data: Path) -> tuple[list, np.ndarray]:
    with np.load(data / "imdb_binary.npz") as file:
        edges, sizes, labels = file["edges"], file["sizes"], file["labels"]
    return [
        adjacency_matrix(int(n), edges[edges[:, 0] == k, 1:]) for k, n in enumerate(sizes)
    ], labels


def nearest_neighbour(distances: np.ndarray, labels: np.ndarray) -> float:
    """Return the share of graphs whose nearest other has their label. Ties share the credit."""
    others = distances + np.diag(np.full(len(labels), np.inf))
    nearest = others <= others.min(axis=1, keepdims=True) + 1e-12
    return float(np.mean((nearest * (labels[:, None] == labels)).sum(1) / nearest.sum(1)))


def degree_distances(graphs: list) -> np.ndarray:
    """Return the Wasserstein distances between the degrees, the best of the usual baselines."""
    degrees = [as_graph(graph).degree for graph in graphs]
    size = max(map(max, degrees)) + 1
    cdfs = [np.cumsum(np.bincount(degree, minlength=size)) / degree.size for degree in degrees]
    return squareform(pdist(cdfs, "cityblock"))


def one_edge_and_rewiring(adjacency: sparse.csr_array, rng: np.random.Generator) -> tuple:
    """Return the most that one of five deleted edges moves a graph, and how far rewiring does."""
    n, edges = adjacency.shape[0], edge_list(adjacency)
    random.seed(int(rng.integers(2**32)))  # igraph draws from the random module
    rewired = igraph.Graph(n, edges.tolist())
    rewired.rewire(10 * len(edges))
    less = [adjacency_matrix(n, np.delete(edges, k, 0)) for k in rng.choice(len(edges), 5)]
    distances = er.network_distances([adjacency, rewired, *less])[0]
    return distances[2:].max(), distances[1]


def distances_table(data: Path | None) -> None:
    rng = np.random.default_rng(0)
    sets = {"Six random families, 96 graphs": families(16, rng)}
    graphs = {f"Krioukov, {n}": models.krioukov(n, n)(rng) for n in (200, 5000)}
    if data:
        matrices, strain = mice(data)
        strongest = [matrix >= np.quantile(squareform(matrix), 0.9) for matrix in matrices]
        sets["Mice, strongest tenth of pairs"] = strongest, strain
        sets["Mice, weighted"] = list(matrices), strain
        sets["IMDB-BINARY, 1,000 graphs"] = films(data)
        for name in ("polbooks.gml", "polblogs.gml", "as20000102.txt"):
            graphs[name] = as_graph(er.read_graph(data / name)).adjacency
    er.network_distances(list(graphs.values())[:1])
    print("| Set | Erlangen | Degrees' Wasserstein | Seconds |\n" + "|---" * 4 + "|")
    for name, (members, labels) in sets.items():
        start = time.process_time()
        matrix = er.network_distances(members)
        seconds = time.process_time() - start
        ours, theirs = (nearest_neighbour(d, labels) for d in (matrix, degree_distances(members)))
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {seconds:.1f} |")
    print("\n| Graph | One edge | Rewiring | Ratio |\n" + "|---" * 4 + "|")
    for name, adjacency in graphs.items():
        edge, rewiring = one_edge_and_rewiring(adjacency, rng)
        print(f"| {name} | {edge:.2g} | {rewiring:.2g} | {edge / rewiring:.2g} |")


def groups_table(data: Path | None, trials: int) -> None:
    rng = np.random.default_rng(0)

    def row(name: str, draw: object, **options: bool) -> None:
        found = []
        for _ in range(trials):
            result = er.compare_groups(*draw(), n_resamples=399, rng=rng, **options)
            nodes = [node for node, _ in result.different_nodes()]
            links = [link for link in result.different_edges() if 0 not in link[:2]]
            found.append([result.pvalue <= LEVEL, 0 in nodes, any(nodes), bool(links)])
        cells = [rate(int(count), trials) for count in np.sum(found, axis=0)]
        print(
            f"| {name} |", " | ".join(cells if options else [cells[0], *[""] * 3]), "|", flush=True
        )

    def changed(factor: float, **options: float) -> list:
        matrices = connectomes(24, rng, **options)
        matrices[:12, 0] *= factor
        matrices[:12, :, 0] *= factor
        return np.split(matrices, 2)

    print("| | Rejected | Node 0 named | Another node | A link elsewhere |\n" + "|---" * 5 + "|")
    row("No change", lambda: changed(1), matched=True)
    row("No change, paired", lambda: changed(1), matched=True, paired=True)
    row("Node 0 doubled", lambda: changed(2), matched=True)
    row("Node 0 doubled, a third of pairs linked", lambda: changed(2, density=1 / 3), matched=True)
    if data:
        (matrices, strain), (graphs, genre) = mice(data), films(data)
        one = np.flatnonzero(genre == genre[0])
        row(
            "20 v 20 of one IMDB genre",
            lambda: [[graphs[i] for i in half] for half in rng.choice(one, (2, 20), replace=False)],
        )
        first = strain == strain[0]
        for matched in (False, True):
            result = er.compare_groups(matrices[first], matrices[~first], matched=matched, rng=0)
            print(f"\nMice, matched={matched}: {result.summary(tuple(dict.fromkeys(strain)))}")
        groups = (
            [graph for graph, g in zip(graphs, genre, strict=True) if g == k] for k in set(genre)
        )
        print(f"\nIMDB genres: {er.compare_groups(*groups, rng=0).summary()}")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["groups", "distances"])
    parser.add_argument("--data", type=Path, help="a folder of real networks")
    parser.add_argument("--trials", type=int, default=400)
    args = parser.parse_args(argv)
    if args.table == "groups":
        groups_table(args.data, args.trials)
    else:
        distances_table(args.data)


if __name__ == "__main__":
    main()

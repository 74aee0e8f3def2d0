"""How often pandas' header ``0,1`` is told from a first edge 0,1.

Each graph is written twice, below that header and without one. The command prints how
many of the files give the graph, are refused, or give another graph.
"""

import argparse
import random
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from scipy.spatial import KDTree

import erlangen as er


def _neighbours(n, rng):
    points = rng.normal(size=(n, 3))
    return [(row[0], other) for row in KDTree(points).query(points, 6)[1] for other in row[1:]]


def _hyperbolic(n, rng):
    return np.transpose(
        np.triu(er.datasets.krioukov_graph(n, rng=rng).adjacency.toarray()).nonzero()
    )


KINDS = {
    "Erdos-Renyi, degree 6": lambda n, rng: nx.gnp_random_graph(n, 6 / n, rng).edges,
    "Erdos-Renyi, .1 to .9": lambda n, rng: (
        nx.gnp_random_graph(n, rng.uniform(0.1, 0.9), rng).edges
    ),
    "Barabasi-Albert": lambda n, rng: nx.barabasi_albert_graph(n, rng.integers(1, 5), rng).edges,
    "Watts-Strogatz": lambda n, rng: nx.watts_strogatz_graph(n, 6, 0.1, rng).edges,
    "Two blocks": lambda n, rng: nx.planted_partition_graph(2, n // 2, 0.3, 0.02, rng).edges,
    "Krioukov": _hyperbolic,
    "Grid": lambda n, _: igraph.Graph.Lattice([n // 6, 6], circular=False).get_edgelist(),
    "Random tree": lambda n, _: igraph.Graph.Tree_Game(n).get_edgelist(),
    "Regular": lambda n, _: igraph.Graph.K_Regular(n, 4).get_edgelist(),
    "Nearest neighbours": _neighbours,
    "Geometric": lambda n, _: igraph.Graph.GRG(n, (4 / n) ** 0.5).get_edgelist(),
    "Forest fire": lambda n, _: igraph.Graph.Forest_Fire(n, 0.3).get_edgelist(),
    "Power law": lambda n, _: igraph.Graph.Static_Power_Law(n, 3 * n, 2.4).get_edgelist(),
    "Clustered growth": lambda n, rng: nx.powerlaw_cluster_graph(n, 2, 0.5, rng).edges,
    "Caves": lambda n, rng: nx.relaxed_caveman_graph(n // 6, 6, 0.15, rng).edges,
    "Directed": lambda n, rng: nx.gnp_random_graph(n, 0.06, rng, directed=True).edges,
    "Bipartite": lambda n, rng: nx.bipartite.random_graph(n // 3, n, 0.1, rng).edges,
    "Repeated links": lambda n, rng: rng.integers(n // 4, size=(4 * n, 2)),
}


def _as_seen(edges, rng):
    numbers = {}
    shuffled = rng.permutation(edges).tolist()
    return np.array([[numbers.setdefault(end, len(numbers)) for end in row] for row in shuffled])


ORDERS = {
    "as made": lambda edges, _: edges,
    "sorted": lambda edges, _: np.unique(edges, axis=0),
    "both ways": lambda edges, _: np.unique(np.vstack([edges, edges[:, ::-1]]), axis=0),
    "shuffled": lambda edges, rng: rng.permutation(edges),
    "numbered as seen": _as_seen,
    "numbered from 1": lambda edges, _: edges + 1,
    "counted": lambda edges, rng: np.column_stack([edges, rng.geometric(0.4, len(edges))]),
}


def outcome(path, edges, header, separator):
    names = separator.join(map(str, range(edges.shape[1]))) if header else ""
    np.savetxt(path, edges, "%d", separator, header=names, comments="")
    try:
        return "right" if er.read_graph(path).ecount() == len(edges) else "wrong"
    except er.InputError:
        return "refused"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--graphs", type=int, default=20, help="of each kind")
    parser.add_argument("--separator", default=",")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rng, counts = np.random.default_rng(args.seed), Counter()
    random.seed(args.seed)  # igraph draws from it.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        for kind, make in KINDS.items():
            for n in rng.integers(30, 300, args.graphs).tolist():
                graph = np.array(list(make(n, rng)))
                for order in ORDERS.values():
                    edges = order(graph, rng)
                    found = [
                        outcome(path, edges, header, args.separator) for header in (True, False)
                    ]
                    at_risk = edges[0].tolist() == list(range(edges.shape[1]))
                    for row in (kind, "All"):
                        counts[row, "header", found[0]] += 1
                        counts[row, "edge" if at_risk else "other", found[1]] += 1
    print("| Right / refused / wrong | Header | First edge 0,1 | Another first edge |")
    print("|---" * 4 + "|")
    for row in (*KINDS, "All"):
        cells = (
            " / ".join(str(counts[row, file, found]) for found in ("right", "refused", "wrong"))
            for file in ("header", "edge", "other")
        )
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

"""Quality and warm time of the embeddings, on the largest components of real and random graphs."""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import erlangen as er
from erlangen.networks.graph import as_graph

FILES = (
    "karate.gml",
    "polbooks.gml",
    "celegansneural.gml",
    "polblogs.gml",
    "as20000102.txt",
    "out.dolphins",
    "quakers-network.graphml",
    "chesapeake.mtx",
)


def largest_component(graph: object) -> sparse.csr_array:
    adjacency = as_graph(graph).adjacency
    labels = connected_components(adjacency, directed=False)[1]
    inside = labels == np.bincount(labels).argmax()
    return adjacency[inside][:, inside]


def scores(embedding: "er.Embedding") -> tuple[float, float]:
    quality = embedding.quality()
    return quality.mean_average_precision, quality.greedy_routing


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real networks")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args(argv)
    graphs = {name: er.read_graph(args.data / name) for name in FILES if args.data}
    for seed in (11, 12, 13):
        graph = er.datasets.krioukov_graph(800, exponent=2.4, temperature=0.2, rng=seed)
        graphs[f"Krioukov {seed}"] = graph
    er.embed(np.ones((3, 3)))
    print("| Network | Nodes | mds | Default | Worst seed | Seconds |\n" + "|---" * 6 + "|")
    for name, graph in graphs.items():
        adjacency, rows = largest_component(graph), []
        for seed in range(args.seeds):
            start = time.process_time()
            embedding = er.embed(adjacency, rng=seed)
            rows.append((time.process_time() - start, *scores(embedding)))
        cells = scores(er.embed(adjacency, "mds")), rows[0][1:], np.min(rows, axis=0)[1:]
        text = " | ".join(f"{a:.2f} / {b:.3f}".replace("0.", ".") for a, b in cells)
        print(f"| {name} | {adjacency.shape[0]} | {text} | {np.median(rows, axis=0)[0]:.2f} |")


if __name__ == "__main__":
    main()

"""How faithful the embeddings are: on hidden links, to a known model, and for routing.

python benchmarks/networks_embedding.py hidden|model|routing [--data FOLDER] [--clove PYTHON]
"""

import argparse
import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import erlangen as er
from erlangen.hyperbolic import distance
from erlangen.networks.embedding.quality import hide_links
from erlangen.networks.graph import adjacency_matrix
from erlangen.networks.inputs import as_graph

SPLIT = ("football", "netscience", "email", "cora")
# The constants of the default method were chosen on `SPLIT`, on these, and on Krioukov graphs.
TUNED = ("polbooks.gml", "celegansneural.gml")
UNSEEN = (
    "karate.gml",
    "chesapeake.mtx",
    "out.dolphins",
    "quakers-network.graphml",
    "drosophila_left_adjacency.csv",
    "USAir97.net",
    "polblogs.gml",
    "as20000102.txt",
)
CLOVE = """
import json, sys, networkx, hypCLOVE.hypCLOVE as clove
for edges in json.load(sys.stdin):
    graph = networkx.Graph(edges)
    places = clove.embed(graph, return_cartesian=False, seed=0)["coords"]
    print(json.dumps([list(map(float, places[node])) for node in range(len(graph))]))
"""


def largest_component(graph: object) -> sparse.csr_array:
    adjacency = as_graph(graph).adjacency
    labels = connected_components(adjacency, directed=False)[1]
    inside = labels == np.bincount(labels).argmax()
    return adjacency[inside][:, inside]


def ranking(kept: np.ndarray, hidden: np.ndarray, r: np.ndarray, theta: np.ndarray) -> tuple:
    """Return the AUC and average precision of the hidden links among all pairs not kept."""
    lengths, known = (
        np.sort(distance(r[u], theta[u], r[v], theta[v])) for u, v in (hidden.T, kept.T)
    )
    lengths *= 1 + 1e-12  # Ties count against a link.
    rank = -np.searchsorted(known, lengths, side="right")
    for u in range(r.size):
        rank += np.searchsorted(
            np.sort(distance(r[u], theta[u], r[:u], theta[:u])), lengths, "right"
        )
    hits = np.searchsorted(lengths, lengths, side="right")
    unlinked = r.size * (r.size - 1) // 2 - len(kept) - len(hidden)
    return 1 - np.mean(rank - hits) / unlinked, np.mean(hits / rank)


def splits(data: Path | None) -> Iterator[tuple[str, list]]:
    """Yield each network's name and splits. Small networks hide few links, so they get more."""
    rng, graphs = np.random.default_rng(1), {}
    if data:
        with np.load(data / "hidden_links.npz") as file:
            for name in SPLIT:
                yield (
                    name,
                    [(file[f"{name}_{i}_kept"], file[f"{name}_{i}_hidden"]) for i in range(3)],
                )
        graphs = {
            "* " * (name in UNSEEN) + name: er.read_graph(data / name) for name in TUNED + UNSEEN
        }
    for temperature in (0.3, 0.6):
        graph = er.datasets.krioukov_graph(600, temperature=temperature, rng=rng)
        graphs[f"Krioukov, 600, temperature {temperature}"] = graph
    for name, graph in graphs.items():
        adjacency = largest_component(graph)
        count = int(np.clip(16_000 // adjacency.nnz, 1, 20))
        yield name, [hide_links(adjacency, rng) for _ in range(count)]


def hidden_table(data: Path | None, python: Path | None) -> None:
    print(
        "| Network | Splits | Erlangen | CLOVE | AUC gain | Precision ratio |\n" + "|---" * 6 + "|"
    )
    for name, parts in splits(data):
        fits = [er.embed(adjacency_matrix(kept.max() + 1, kept)) for kept, _ in parts]
        places = [[(fit.r, fit.theta) for fit in fits]]
        if python:
            request = json.dumps([kept.tolist() for kept, _ in parts])
            answer = subprocess.check_output([python, "-c", CLOVE], input=request, text=True)
            places.append([np.transpose(json.loads(line)) for line in answer.splitlines()])
        scores = [
            np.mean(
                [ranking(*part, *place) for part, place in zip(parts, each, strict=True)], axis=0
            )
            for each in places
        ]
        cells = [f"{auc:.3f} / {precision:.3f}".replace("0.", ".") for auc, precision in scores]
        if python:
            cells += [f"{scores[0][0] - scores[1][0]:+.3f}", f"{scores[0][1] / scores[1][1]:.2f}"]
        print(f"| {name} | {len(parts)} |", " | ".join(cells), "|", flush=True)


def model_table() -> None:
    print(
        "| Temperature | Fitted | Exponent | Radius, less the true | Correlation |\n"
        + "|---" * 5
        + "|"
    )
    rng = np.random.default_rng(1000)
    for temperature in (0.2, 0.3, 0.4, 0.5, 0.6):
        rows = []
        for _ in range(20):
            truth = er.datasets.krioukov_graph(1000, temperature=temperature, rng=rng)
            fit = er.embed(truth)
            linked = np.flatnonzero(fit.degree)
            u, v = linked[np.array(np.triu_indices(linked.size, 1))[:, ::7]]
            both = [distance(x.r[u], x.theta[u], x.r[v], x.theta[v]) for x in (fit, truth)]
            rows.append(
                [fit.temperature, fit.exponent, fit.radius - truth.radius, np.corrcoef(both)[0, 1]]
            )
        cells = (f"{np.mean(x):.2f} ({min(x):.2f} to {max(x):.2f})" for x in np.transpose(rows))
        print(f"| {temperature} |", " | ".join(cells), "|", flush=True)


def routing_table(data: Path | None) -> None:
    graphs = {name: er.read_graph(data / name) for name in TUNED + UNSEEN if data}
    graphs["Krioukov"] = er.datasets.krioukov_graph(800, exponent=2.4, temperature=0.2, rng=11)
    er.embed(np.ones((3, 3)), "routing")
    print("| Network | Nodes | mds | Default | Seconds | routing | Seconds |\n" + "|---" * 7 + "|")
    for name, graph in graphs.items():
        adjacency, cells = largest_component(graph), []
        for method in ("mds", "multilevel", "routing"):
            start = time.process_time()
            embedding = er.embed(adjacency, method)
            seconds, score = time.process_time() - start, embedding.quality()
            text = f"{score.mean_average_precision:.2f} / {score.greedy_routing:.3f}"
            cells += [text.replace("0.", "."), *[f"{seconds:.2f}"] * (method != "mds")]
        print(f"| {name} | {adjacency.shape[0]} |", " | ".join(cells), "|", flush=True)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["hidden", "model", "routing"])
    parser.add_argument("--data", type=Path, help="a folder of real networks")
    parser.add_argument("--clove", type=Path, help="an interpreter that can import hypCLOVE")
    args = parser.parse_args(argv)
    if args.table == "hidden":
        hidden_table(args.data, args.clove)
    elif args.table == "model":
        model_table()
    else:
        routing_table(args.data)


if __name__ == "__main__":
    main()

"""Random graphs for the network benchmarks. A model draws one graph, and a cell draws a pair."""

import random
from collections.abc import Callable
from pathlib import Path

import igraph
import numpy as np
from scipy import sparse

import erlangen as er
from erlangen.networks.graph import adjacency_matrix, edge_list
from erlangen.networks.inputs import as_graph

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
    return samples_of(lambda _: adjacency, first, second)


def samples_of(model: Model, first: int, second: int) -> Cell:
    """Return the subgraphs on two disjoint samples of a drawn graph's nodes."""

    def draw(rng: np.random.Generator) -> tuple[sparse.csr_array, sparse.csr_array]:
        adjacency = model(rng)
        nodes = rng.permutation(adjacency.shape[0])
        a, b = nodes[:first], nodes[first : first + second]
        return adjacency[a][:, a], adjacency[b][:, b]

    return draw


def spatial(
    sharpness: float, *, dimension: int = 1, groups: int = 0, affinity: float = 0, n: int = 500
) -> Model:
    """Link nodes on a sphere, whose expected degrees follow Pareto's law with exponent 2.7.

    `groups` gathers a circle's nodes into arcs a sixth of their spacing wide, and `affinity`
    favours links between nodes of like degree.
    """

    def draw(rng: np.random.Generator) -> sparse.csr_array:
        degree = np.minimum((1 - rng.random(n)) ** (-1 / 1.7), 20)
        degree *= 10 / degree.mean()
        x = rng.normal(size=(n, dimension + 1))
        if groups:
            angle = 2 * np.pi * (rng.integers(groups, size=n) + rng.random(n) / 6) / groups
            x = np.column_stack([np.cos(angle), np.sin(angle)])
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        cost = dimension * np.log(np.arccos(np.clip(x @ x.T, -1, 1)) + 1e-9)
        cost += affinity * np.abs(np.log(degree[:, None] / degree))
        odds = np.exp(-sharpness * cost) * (1 - np.eye(n))
        reach = (degree / 80) ** sharpness
        for _ in range(12):
            p = 1 - 1 / (1 + odds * np.outer(reach, reach))
            reach *= (degree / np.maximum(p.sum(axis=1), 0.1)) ** (0.6 * sharpness)
        return adjacency_matrix(n, np.argwhere(np.triu(rng.random((n, n)) < p, 1)))

    return draw


def weighted(model: Model, pattern: str = "none") -> Model:
    """Give the links log-normal weights, the heaviest to those that `pattern` favours."""

    def draw(rng: np.random.Generator) -> sparse.csr_array:
        adjacency = model(rng)
        (u, v), trait = edge_list(adjacency).T, rng.normal(size=adjacency.shape[0])
        favour = {
            "none": 0,
            "nodes": trait[u] + trait[v],
            "groups": 2.0 * (trait[u] * trait[v] > 0),
            "triangles": np.log1p((adjacency @ adjacency)[u, v]) * 2,
        }[pattern]
        ranks = np.argsort(np.argsort(favour + rng.normal(size=u.size)))
        weights = np.sort(rng.lognormal(size=u.size))[ranks]
        upper = sparse.csr_array((weights, (u, v)), adjacency.shape)
        return upper + upper.T

    return draw


def directed(model: Model, upwards: float = 0.5, mutual: float = 0.0) -> Model:
    """Point a share of the links up a random order of the nodes, and return a share `mutual`."""

    def draw(rng: np.random.Generator) -> sparse.csr_array:
        adjacency = model(rng)
        edges, height = edge_list(adjacency), rng.random(adjacency.shape[0])
        turned = (np.diff(height[edges])[:, 0] > 0) != (rng.random(len(edges)) < upwards)
        edges = np.where(turned[:, None], edges[:, ::-1], edges)
        arcs = np.vstack([edges, edges[rng.random(len(edges)) < mutual, ::-1]])
        return sparse.csr_array((np.ones(len(arcs)), arcs.T), adjacency.shape)

    return draw


def correlations(n: int, loading: float = 0.0, samples: int = 200) -> Model:
    """Correlate noisy signals, each of which follows one of four common ones by `loading`."""

    def draw(rng: np.random.Generator) -> np.ndarray:
        common = rng.normal(size=(4, samples))[rng.integers(4, size=n)]
        return np.corrcoef(loading * common + rng.normal(size=(n, samples)))

    return draw

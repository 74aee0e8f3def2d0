"""Features of equal-sized blocks of two graphs, at equal density.

Under the null, blocks of the same size have the same distribution in both graphs, whatever the
sizes of the graphs. The denser graph's edges are thinned at random, which keeps this true when its
model is the other's multiplied by a constant.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..._jit import compiled
from ..._typing import Array
from ..features import RAW_SIZE, Links, finish, measure, names_for
from ..graph import Graph
from ..spectrum import VECTORS

# Counting cycles costs the square of a block's mean degree, so dense graphs get smaller blocks.
MOST_BLOCK_DEGREE = 24.0
# Beside a small graph, more blocks than this from a large one would barely lower the variance.
_MOST_BLOCKS = 32
# The extra thinning that measures a slope: small for its bias, not so small that it is noise.
_SLOPE_STEP = 0.07
# Eigenvalues need not converge: any function of a block is a fair feature.
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Source:
    """A graph in the form that blocks are cut from, and the features that they have."""

    n: int
    links: Links
    names: tuple[str, ...]

    @property
    def density(self) -> float:
        """The share of pairs that are linked."""
        return len(self.links.edges) / (self.n * (self.n - 1) / 2)

    def split(self, size: int, rng: np.random.Generator) -> list["Source"]:
        """Return the subgraphs on random disjoint blocks of `size` nodes."""
        blocks = rng.permutation(self.n) // size
        parts = []
        for block in range(self._count(size)):
            inside = blocks == block
            links = self.links.take(inside[self.links.edges].all(axis=1))
            edges = (np.cumsum(inside) - 1).astype(np.uint32)[links.edges]
            parts.append(Source(size, links._replace(edges=edges), self.names))
        return parts

    def thin(self, count: int, rng: np.random.Generator) -> "Source":
        """Return the graph with `count` of its edges, chosen at random."""
        return replace(self, links=self.links.take(rng.permutation(len(self.links.edges)) < count))

    def cut(self, shuffles: int, size: int, keep: float, rng: np.random.Generator) -> Array:
        """Describe random disjoint blocks of `size` nodes, keeping a share `keep` of their edges.

        The shape is (shuffles, blocks, features). The first feature is the density before the
        thinning, and the others are `names`. `rng` is consumed in the same way for any `keep`.
        """
        raw = np.zeros((shuffles, self._count(size), 1 + RAW_SIZE))
        _measure_blocks(self.links, self.n, size, keep, rng, raw)
        densities = raw[..., :1] / (size * (size - 1) / 2)
        return np.concatenate([densities, finish(raw[..., 1:], self.names)], axis=-1)

    def whole(self, rng: np.random.Generator) -> Array:
        """Describe the graph as one block."""
        return self.cut(1, self.n, 1.0, rng)[0, 0]

    def cut_with_slope(
        self, shuffles: int, paired: int, size: int, density: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return `cut`, and the mean derivative by log `density` in its first `paired` shuffles."""
        keep, state = density / self.density, rng.bit_generator.state
        fewer = self.cut(paired, size, keep * (1 - _SLOPE_STEP), rng)
        # With the same blocks and coin tosses, little noise is left in the slope.
        rng.bit_generator.state = state
        features = self.cut(shuffles, size, keep, rng)
        return features, (features[:paired] - fewer).mean(axis=(0, 1)) / _SLOPE_STEP

    def linearise(self, features: Array, slope: Array) -> Array:
        """Return block features with the effect of estimating the thinning rate added in.

        The rate comes from the observed densities, so a block that raises its graph's density also
        shifts every feature of the comparison. That changes variances, but no expectation.
        """
        return features - slope * (features[..., :1] / self.density - 1)

    def _count(self, size: int) -> int:
        return min(self.n // size, _MOST_BLOCKS)


def as_sources(a: Graph, b: Graph) -> tuple[Source, Source]:
    """Prepare two graphs that agree in having weights and in having directions."""
    pool = np.sort(np.concatenate([a.weights, b.weights])) if a.weighted else None
    names = names_for(weights=a.weighted, directions=a.directed)
    first, second = (Source(graph.n, Links.from_graph(graph, pool), names) for graph in (a, b))
    return first, second


def block_size(sources: Sequence[Source]) -> tuple[int, float]:
    """Return the nodes in a block, at most half of either graph, and the common density."""
    density = min(source.density for source in sources)
    largest = min(source.n for source in sources) // 2
    return min(largest, int(MOST_BLOCK_DEGREE / density)), density


@compiled
def _measure_blocks(
    links: Links, n: int, size: int, keep: float, rng: np.random.Generator, raw: Array
) -> None:
    """Fill each block's row of `raw` with its number of links and the output of `measure`."""
    (edges, ranks, flows), (shuffles, blocks, _) = links, raw.shape
    order, local, vectors = np.arange(n), np.empty(n, np.uint32), np.empty((size, VECTORS))
    inner, grouped = np.empty(len(edges) + 1, np.uint32), np.empty(len(edges), np.uint32)
    for shuffle in range(shuffles):
        block = -1 - np.arange(n)
        for k in range(blocks * size):
            pick = k + int(rng.random() * (n - k))
            order[k], order[pick] = order[pick], order[k]
            block[order[k]] = k // size
        found, stop = 0, np.zeros(blocks + 1, np.int64)
        for k in range(len(edges)):
            inner[found] = k
            found += block[edges[k, 0]] == block[edges[k, 1]]
        kept = 0
        for k in inner[:found]:
            home, is_kept = np.uint32(block[edges[k, 0]]), rng.random() < keep
            raw[shuffle, home, 0] += 1
            inner[kept], kept = k, kept + is_kept
            stop[home + 1] += is_kept
        # A counting sort groups the edges by block. Nodes keep their order, so edges stay sorted.
        for b in range(blocks):
            stop[b + 1] += stop[b]
        for k in inner[:kept]:
            grouped[stop[block[edges[k, 0]]]] = k
            stop[block[edges[k, 0]]] += 1
        filled = np.zeros(blocks, np.uint32)
        for i in range(n):
            if block[i] >= 0:
                local[i] = filled[block[i]]
                filled[block[i]] += 1
        for b in range(blocks):
            rows = grouped[stop[b - 1] if b else 0 : stop[b]]
            part = Links(
                np.empty((rows.size, 2), np.uint32),
                np.empty(min(rows.size, ranks.size)),
                np.empty(min(rows.size, flows.size)),
            )
            for k, row in enumerate(rows):
                part.edges[k, 0], part.edges[k, 1] = local[edges[row, 0]], local[edges[row, 1]]
                if ranks.size:
                    part.ranks[k] = ranks[row]
                if flows.size:
                    part.flows[k] = flows[row]
            for i in range(size):
                for c in range(VECTORS):
                    vectors[i, c] = rng.random() - 0.5
            measure(part, vectors, _ROUNDS, raw[shuffle, b, 1:])

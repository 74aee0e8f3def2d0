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
from ..features import N_FEATURES, Links, measure, names_for, select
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
_DIGITS = 2 ** (52 // VECTORS)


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
        table = np.zeros((shuffles, self._count(size), 1 + N_FEATURES))
        _measure_blocks(self.links, self.n, size, keep, rng, table)
        densities = table[..., :1] / (size * (size - 1) / 2)
        return np.concatenate([densities, select(table[..., 1:], self.names)], axis=-1)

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
    links: Links, n: int, size: int, keep: float, rng: np.random.Generator, table: Array
) -> None:
    """Fill each block's row of `table` with its number of links and the output of `measure`."""
    (edges, ranks, flows), (shuffles, blocks, _) = links, table.shape
    # The nodes that are left over form one more block, which is not measured.
    block = np.minimum(np.arange(n) // size, blocks).astype(np.uint8)
    local, inner = np.empty(n, np.uint32), np.empty(len(edges) + 1, np.uint32)
    grouped = Links(np.empty_like(edges), np.empty_like(ranks), np.empty_like(flows))
    vectors = np.empty((size, VECTORS))
    for shuffle in range(shuffles):
        filled, stop = np.zeros(blocks + 1, np.uint32), np.zeros(blocks + 1, np.uint32)
        for i in range(n):  # Fisher and Yates's shuffle
            pick = np.uint32(i + rng.random() * (n - i))
            block[i], block[pick] = block[pick], block[i]
            local[i] = filled[block[i]]
            filled[block[i]] += 1
        found = 0
        for k in range(len(edges)):
            inner[np.uint32(found)], home = k, block[edges[k, 0]]
            found += (home == block[edges[k, 1]]) & (home < blocks)
        kept = 0
        for k in inner[:found]:
            home, is_kept = block[edges[k, 0]], rng.random() < keep
            table[shuffle, home, 0] += 1
            inner[np.uint32(kept)], kept = k, kept + is_kept
            stop[home + 1] += is_kept
        # A counting sort groups the edges by block. Nodes keep their order, so edges stay sorted.
        for b in range(blocks):
            stop[b + 1] += stop[b]
        for k in inner[:kept]:
            home = block[edges[k, 0]]
            row, stop[home] = stop[home], stop[home] + 1
            grouped.edges[row, 0], grouped.edges[row, 1] = local[edges[k, 0]], local[edges[k, 1]]
            if ranks.size:
                grouped.ranks[row] = ranks[k]
            if flows.size:
                grouped.flows[row] = flows[k]
        for b in range(blocks):
            rows = slice(stop[b - 1] if b else 0, stop[b])
            part = Links(grouped.edges[rows], grouped.ranks[rows], grouped.flows[rows])
            for i in range(size):
                draw = rng.random()
                for c in range(VECTORS):  # One draw has enough digits for a row of random starts.
                    vectors[i, c] = draw - 0.5
                    draw = draw * _DIGITS - np.floor(draw * _DIGITS)
            measure(part, vectors, _ROUNDS, table[shuffle, b, 1:])

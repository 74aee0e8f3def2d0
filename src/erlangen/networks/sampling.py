"""Draw points of the hyperbolic plane, and the links between them."""

import math

import numpy as np
from scipy import sparse

from .._jit import compiled
from .._typing import Array
from ..hyperbolic.geometry import wrap
from .graph import adjacency_matrix

# Within a ring this wide, the bound on a link's probability is within a small factor of it.
_RING_WIDTH = 0.5


def radial_quantile(q: Array, delta: float, radius: float) -> Array:
    """Return quasi-uniform radii, which solve ``sinh(delta r / 2) = sqrt(q) sinh(delta R / 2)``."""
    tail = np.exp(-delta * radius)
    scaled = np.sqrt(q) * -np.expm1(-delta * radius) / 2
    return np.maximum(radius + 2 / delta * np.log(scaled + np.sqrt(scaled**2 + tail)), 0)


def draw_points(
    n: int, delta: float, radius: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return `n` quasi-uniform points of a disc, in polar coordinates."""
    return radial_quantile(1 - rng.random(n), delta, radius), rng.uniform(0, 2 * np.pi, n)


def draw_links(
    r: Array, theta: Array, threshold: float, temperature: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Link each pair with probability ``1 / (1 + exp((d - threshold) / (2 temperature)))``.

    At temperature 0 this is the step link. The time is proportional to the number of links plus
    the number of points for each ring, not to the number of pairs.
    """
    theta, ring = wrap(theta), r // _RING_WIDTH
    order = np.lexsort((theta, ring))
    starts = np.append(np.unique(ring[order], return_index=True)[1], r.size)
    inner = np.minimum.reduceat(r[order], starts[:-1])
    ends = _walk(r[order], theta[order], starts, inner, float(threshold), float(temperature), rng)
    return adjacency_matrix(r.size, order[ends].reshape(-1, 2))


@compiled
def _walk(
    r: Array,
    theta: Array,
    starts: Array,
    inner: Array,
    threshold: float,
    temperature: float,
    rng: np.random.Generator,
) -> Array:
    """Return the ends of the links, flat, from each point to its own ring and the outer ones.

    Away from a point's angle, the probability of a link into a ring has a falling bound. The walk
    skips a geometric number of points under that bound, and accepts the next by the ratio.
    """

    def probability(r1: float, r2: float, gap: float) -> float:
        across = math.sinh(r1) * math.sinh(r2) * math.sin(gap / 2) ** 2
        excess = 2 * math.asinh(math.sqrt(math.sinh((r1 - r2) / 2) ** 2 + across)) - threshold
        if temperature == 0:
            return 1.0 if excess <= 0 else 0.0
        return 1 / (1 + math.exp(excess / (2 * temperature)))

    ends = [0][:0]  # An empty list whose type Numba can infer.
    for ring in range(inner.size):
        start, size = starts[ring], starts[ring + 1] - starts[ring]
        for i in range(start + size):
            first = np.searchsorted(theta[start : start + size], theta[i])
            for side in (1, -1):
                k, bound = 0, 1.0
                while bound > 0:
                    if bound < 1:
                        k += int(min(math.log1p(-rng.random()) / math.log1p(-bound), size))
                    if k >= size:
                        break
                    slot = first + k if side == 1 else first - 1 - k
                    j = start + slot % size
                    gap = side * (theta[j] - theta[i] + 2 * math.pi * (slot // size))
                    if gap > math.pi or (gap == math.pi and side == -1):
                        break
                    if i < j and rng.random() * bound < probability(r[i], r[j], gap):
                        ends.append(i)
                        ends.append(j)
                    # Both terms of the law of cosines are least on the ring's inner edge.
                    bound = probability(min(r[i], inner[ring]), inner[ring], gap)
                    k += 1
    return np.array(ends)

"""Random graphs on the hyperbolic plane, with the coordinates that made them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit

from .._checks import integer
from .._errors import InputError
from .._random import as_generator
from .._typing import Array, Seed
from ..hyperbolic.special import gauss_rule
from ..networks.graph import require_size
from ..networks.sampling import draw_links, draw_points, radial_quantile

# Past this radius, angles in double precision no longer separate the points at the rim.
_MAX_RADIUS = 60.0
# Quadrature nodes in each of three dimensions; they give the mean degree to about 0.1%.
_NODES = 48


@dataclass(frozen=True, eq=False, repr=False)
class HyperbolicGraph:
    """A random graph and its true coordinates. `embed` and `compare` take it as it is.

    Attributes
    ----------
    adjacency : csr_array, shape (n, n)
    r, theta : ndarray, shape (n,)
        The polar coordinates of the nodes.
    radius : float
        The radius of the disc that the nodes were drawn from.

    Examples
    --------
    >>> graph = quasi_uniform_graph(50, radius=2, rng=0)
    >>> graph.radius, bool(graph.r.max() <= 2)
    (2, True)
    """

    adjacency: sparse.csr_array
    r: Array
    theta: Array
    radius: float

    def __repr__(self) -> str:
        edges = self.adjacency.nnz // 2
        return f"HyperbolicGraph(n_nodes={self.r.size}, n_edges={edges}, radius={self.radius:.3g})"


def quasi_uniform_graph(
    n: int, delta: float = 1.0, *, radius: float = 1.0, threshold: float = 1.5, rng: Seed = None
) -> HyperbolicGraph:
    """Draw a graph from the quasi-uniform model with a step link, as in Asta and Shalizi.

    Angles are uniform, and radii have the density ``delta sinh(delta r) / (cosh(delta R) - 1)``.

    Parameters
    ----------
    n : int
        The number of nodes.
    delta : float
        1 is uniform in the disc; larger values push the nodes to its rim.
    radius : float
        The radius ``R`` of the disc.
    threshold : float
        Nodes are linked at this distance or less.
    rng : int, SeedSequence or Generator, optional
        The source of the points and the links.

    Examples
    --------
    >>> quasi_uniform_graph(50, delta=3, rng=0).adjacency.shape
    (50, 50)
    """
    _require(0 < delta < np.inf, "delta must be positive")
    _require(0 < threshold < np.inf, "threshold must be positive")
    return _draw(_node_count(n), delta, radius, threshold, 0.0, rng)


def krioukov_graph(
    n: int,
    mean_degree: float = 10.0,
    *,
    exponent: float = 2.5,
    temperature: float = 0.3,
    radius: float | None = None,
    rng: Seed = None,
) -> HyperbolicGraph:
    """Draw a scale-free, clustered graph from the model of Krioukov et al. (2010).

    Nodes are quasi-uniform in a disc of radius ``R`` with ``delta = (exponent - 1) / 2``, and are
    linked with probability ``1 / (1 + exp((d - R) / (2 temperature)))``.

    Parameters
    ----------
    n : int
        The number of nodes.
    mean_degree : float
        The expected mean degree, from which ``R`` is solved.
    exponent : float
        The exponent of the degree distribution's tail, above 2.
    temperature : float
        From 0, a step link with the most clustering, to below 1.
    radius : float, optional
        ``R`` itself, in place of `mean_degree`: graphs of any size with one `radius` are samples
        of one model.
    rng : int, SeedSequence or Generator, optional
        The source of the points and the links.

    Examples
    --------
    >>> round(float(krioukov_graph(2000, mean_degree=6, exponent=4, rng=0).adjacency.sum() / 2000))
    6
    """
    n = _node_count(n)
    _require(2 < exponent < np.inf, "exponent must be above 2")
    _require(0 <= temperature < 1, "temperature must be at least 0 and below 1")
    delta = (exponent - 1) / 2
    if radius is None:
        radius = _solve_radius(n, mean_degree, delta, temperature)
    return _draw(n, delta, radius, radius, temperature, rng)


def _draw(
    n: int, delta: float, radius: float, threshold: float, temperature: float, rng: Seed
) -> HyperbolicGraph:
    _require(0 < radius <= _MAX_RADIUS, f"radius must be positive and at most {_MAX_RADIUS:g}")
    require_size(n, _link_probability(delta, radius, threshold, temperature) * n * (n - 1) / 2)
    rng = as_generator(rng)
    r, theta = draw_points(n, delta, radius, rng)
    return HyperbolicGraph(draw_links(r, theta, threshold, temperature, rng), r, theta, radius)


@lru_cache(maxsize=256)
def _link_probability(delta: float, radius: float, threshold: float, temperature: float) -> float:
    """Return the probability that two nodes are linked."""
    u, weights = gauss_rule(1.0, _NODES)
    # Quantiles u^6 crowd the nodes towards the centre, where the hubs are.
    r, mass = radial_quantile(u**6, delta, radius), 6 * u**5 * weights
    # The smooth link is a step link whose threshold has logistic noise.
    noise = np.linspace(-30, 30, 2 * _NODES + 1)
    chance = expit(noise) * expit(-noise)
    reach = np.maximum(threshold + 2 * temperature * noise, 0)[:, None, None]
    sinh = np.maximum(np.sinh(r), np.sqrt(np.finfo(float).eps))
    sine = (np.cosh(reach) - np.cosh(r[:, None] - r)) / (2 * np.outer(sinh, sinh))
    share = 2 / np.pi * np.arcsin(np.sqrt(np.clip(sine, 0, 1)))
    return float(chance @ (share @ mass @ mass) / chance.sum())


@lru_cache(maxsize=256)
def _solve_radius(n: int, mean_degree: float, delta: float, temperature: float) -> float:
    def degree(radius: float) -> float:
        return (n - 1) * _link_probability(delta, radius, radius, temperature)

    least, most = degree(_MAX_RADIUS), degree(1.0)
    _require(least < mean_degree < most, f"mean_degree must lie from {least:.2g} to {most:.3g}")
    return brentq(lambda radius: np.log(degree(radius) / mean_degree), 1, _MAX_RADIUS, xtol=1e-6)


def _node_count(n: int) -> int:
    require_size(integer(n, "n", 1), 0)
    return int(n)


def _require(condition: bool, rule: str) -> None:
    if not condition:
        raise InputError(f"{rule}; change that argument.")

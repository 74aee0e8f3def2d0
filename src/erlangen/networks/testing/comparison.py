"""Do two networks differ by more than chance, and in what way?"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from ..._errors import InputError
from ..._random import as_generator
from ..._typing import Array, Seed
from ...hyperbolic.density import KernelDensity
from ..graph import Simplification, as_graph
from .blocks import Source
from .bootstrap import MAX_BOOTSTRAP_NODES, PooledModel, bootstrap_distances
from .evidence import Feature, pvalue
from .exact import LEAST_BLOCKS, exact_test
from .narrative import describe
from .profile import Profile, align_pair
from .split import split_test

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Method: TypeAlias = Literal["split", "exact", "helgason"]

# Null draws by default. A bootstrap draw embeds two graphs; the others cost next to nothing.
RESAMPLES = {"split": 9999, "exact": 9999, "helgason": 199}
MAX_RESAMPLES = 2_000_000
# A block needs four nodes to hold a 4-cycle.
MIN_NODES = 4 * LEAST_BLOCKS


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The outcome of `compare`.

    Attributes
    ----------
    statistic : float
        Large values speak against one common model. For "helgason" it is `distance`; otherwise it
        is the largest of three normal scores, for density, structure and geometry.
    pvalue : float
        Never 0: the observed statistic counts among the null draws.
    null_distribution : ndarray, shape (n_resamples,)
    aspects : dict
        The p-values for "density" and for "shape", a difference that remains at equal density.
        "structure" and "geometry" are the two parts of "shape".
    features : tuple of Feature
        The features of shape, the most different first.
    distance : float
        The effect size: the L2 distance between `densities`.
    densities : tuple of KernelDensity
        The estimates for the two graphs' scalings, after the best isometry.
    method : str
    n_nodes, n_edges : tuple of int
    simplifications : tuple of Simplification
        What happened to directions, weights, loops and repeats.
    """

    statistic: float
    pvalue: float
    null_distribution: Array
    aspects: dict[str, float]
    features: tuple[Feature, ...]
    distance: float
    densities: tuple[KernelDensity, KernelDensity]
    method: str
    n_nodes: tuple[int, int]
    n_edges: tuple[int, int]
    simplifications: tuple[Simplification, Simplification]

    def __repr__(self) -> str:
        aspects = ", ".join(f"{name!r}: {p:.3g}" for name, p in self.aspects.items())
        return (
            f"Comparison(statistic={self.statistic:.3g}, pvalue={self.pvalue:.3g}, "
            f"aspects={{{aspects}}}, distance={self.distance:.3g}, method={self.method!r})"
        )

    def summary(self, names: tuple[str, str] = ("A", "B"), *, level: float = 0.05) -> str:
        """Return the answer in plain words, its first line saying what differs at `level`."""
        return describe(self, names, level)

    def plot(self, names: tuple[str, str] = ("A", "B")) -> "Figure":
        """Draw the two aligned densities, their difference, the features and the null draws."""
        from ...plotting.networks import plot_comparison

        return plot_comparison(self, names)


def compare(
    a: Any,
    b: Any,
    method: Method = "split",
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Test whether two networks come from one model, and say how they differ.

    The networks may have different sizes, and their nodes need not correspond.

    Parameters
    ----------
    a, b : graph or matrix
        As in `embed`. Each needs at least 20 nodes and one edge.
    method : {"split", "exact", "helgason"}
        "split" compares features of equal-sized blocks of nodes over many random splits, and
        assumes nothing hyperbolic. "exact" permutes the blocks of one split: its level is proved,
        and its power is lower. "helgason" is the bootstrap test of Asta and Shalizi, which assumes
        a hyperbolic model; its `aspects` come from "split".
    n_resamples : int, optional
        The number of null draws: by default 199 for "helgason" and 9999 otherwise.
    rng : int, SeedSequence or Generator, optional
        One seed gives one result, for any node order and any `n_jobs`.
    n_jobs : int, optional
        The number of workers, -1 for all. The default follows `joblib.parallel_config`.
    progress : bool
        Whether to draw a progress bar on standard error. "exact" has no long loop, and needs none.

    Returns
    -------
    Comparison
        A large p-value does not show that the networks are alike.

    References
    ----------
    D. Asta and C. R. Shalizi, Geometric network comparisons, arXiv:1411.1350.

    Examples
    --------
    >>> from erlangen.datasets import krioukov_graph
    >>> cold, hot = (krioukov_graph(400, temperature=t, rng=0) for t in (0.1, 0.8))
    >>> compare(cold, hot, rng=0).aspects["shape"] < 0.05
    True
    """
    n_resamples = resample_count(method, n_resamples)
    pair = prepare(a, "The first graph", method), prepare(b, "The second graph", method)
    return compare_prepared(pair, method, n_resamples, as_generator(rng), n_jobs, progress)


@dataclass(frozen=True, eq=False)
class Prepared:
    """All that a comparison needs of one graph, whichever graph it meets."""

    source: Source
    profile: Profile
    simplification: Simplification


def prepare(graph: Any, name: str, method: str) -> Prepared:
    """Validate a graph, which errors call `name`, and do the work that is its own."""
    try:
        graph = as_graph(graph)
    except InputError as error:
        raise InputError(f"{name} cannot be used. {error}") from None
    if len(graph.nodes) < MIN_NODES:
        raise InputError(
            f"{name} is too small: it has {len(graph.nodes)} nodes, and the test needs at least "
            f"{MIN_NODES} to tell a difference from chance. Compare larger graphs."
        )
    if graph.adjacency.nnz == 0:
        raise InputError(f"{name} has no edges, so it has no shape; check how it was read.")
    if method == "helgason" and len(graph.nodes) > MAX_BOOTSTRAP_NODES:
        raise InputError(
            f"{name} has {len(graph.nodes):,} nodes, past the limit of {MAX_BOOTSTRAP_NODES:,} for "
            'the "helgason" method; use the default method.'
        )
    source = Source.from_adjacency(graph.adjacency)
    return Prepared(source, Profile.from_adjacency(graph.adjacency), graph.simplification)


def resample_count(method: str, n_resamples: int | None) -> int:
    """Validate the method and the number of null draws, and return the latter."""
    if method not in RESAMPLES:
        raise InputError(f'method must be "split", "exact" or "helgason", not {method!r}.')
    if n_resamples is None:
        return RESAMPLES[method]
    if not isinstance(n_resamples, int | np.integer) or not 1 <= n_resamples <= MAX_RESAMPLES:
        raise InputError(f"n_resamples must be an integer from 1 to {MAX_RESAMPLES:,}.")
    return int(n_resamples)


def compare_prepared(
    pair: tuple[Prepared, Prepared],
    method: str,
    n_resamples: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    progress: bool = False,
) -> Comparison:
    """Run `compare` on validated input."""
    a, b = pair
    sources = a.source, b.source
    n_nodes, n_edges = (a.source.n, b.source.n), (len(a.source.edges), len(b.source.edges))
    profiles = align_pair(a.profile, b.profile)
    densities = profiles[0].density, profiles[1].density
    distance = densities[0].l2_distance(densities[1])
    if method == "split":
        evidence = split_test(sources, n_resamples, rng, n_jobs, progress)
    elif method == "exact":
        evidence = exact_test(sources, n_resamples, rng)
    else:
        evidence = split_test(sources, RESAMPLES["split"], rng, n_jobs)
        model = PooledModel.fit(profiles, rng)
        null = bootstrap_distances(model, n_nodes, n_resamples, rng, n_jobs, progress)
        evidence = replace(evidence, statistics=np.append(distance, null))
    return Comparison(
        statistic=float(evidence.statistics[0]),
        pvalue=pvalue(evidence.statistics),
        null_distribution=evidence.statistics[1:],
        aspects=evidence.aspects,
        features=evidence.features,
        distance=distance,
        densities=densities,
        method=method,
        n_nodes=n_nodes,
        n_edges=n_edges,
        simplifications=(a.simplification, b.simplification),
    )

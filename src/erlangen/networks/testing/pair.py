"""Do two networks differ by more than chance, and in what way?"""

from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np

from ..._errors import InputError
from ..._progress import reporting
from ..._pvalues import pvalue, resample_count
from ..._random import as_generator
from ..._typing import Seed
from ..distances import shape_distances
from ..graph import Graph
from ..inputs import as_graph, on_common_terms
from .blocks import as_sources
from .comparison import Comparison
from .evidence import Evidence
from .exact import LEAST_BLOCKS, exact_test
from .helgason import MAX_BOOTSTRAP_NODES, Overlay
from .split import split_test

Method: TypeAlias = Literal["split", "exact", "helgason"]

# Null draws by default. A bootstrap draw embeds two graphs; the others cost next to nothing.
_RESAMPLES = {"split": 9999, "exact": 9999, "helgason": 199}
# A block needs four nodes to hold a 4-cycle.
_MIN_NODES = 4 * LEAST_BLOCKS


def compare(
    a: Any,
    b: Any,
    method: Method = "split",
    *,
    simple: bool = False,
    n_resamples: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Test whether two networks come from one model, and say how they differ.

    The networks may have different sizes, and their nodes need not correspond. Weights and
    directions count where both have them. For two groups of networks, see `compare_groups`.

    Parameters
    ----------
    a, b : graph or matrix
        NetworkX or igraph graphs, or adjacency matrices. Each needs at least 20 nodes and one edge.
    method : {"split", "exact", "helgason"}
        "split" compares features of equal-sized blocks of nodes over many random splits, and
        assumes nothing hyperbolic. "exact" permutes the blocks of one split: its level is proved,
        and its power is lower. "helgason" is the bootstrap test of Asta and Shalizi, which assumes
        a hyperbolic model; its `aspects` come from "split".
    simple : bool
        Whether to ignore weights and directions.
    n_resamples : int, optional
        The number of null draws: by default 199 for "helgason" and 9999 otherwise.
    rng : int, SeedSequence or Generator, optional
        One seed gives one result, for any node order and any `n_jobs`.
    n_jobs : int, optional
        The number of workers, -1 for all. The default follows `joblib.parallel_config`.
    progress : bool
        Whether to draw a progress bar on standard error.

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
    n_resamples = null_draws(method, n_resamples)
    named = {"The first graph": a, "The second graph": b}
    with reporting("Preparing", progress):
        a, b = prepare(named, method, simple)
    evidence, fitted = gather((a, b), method, n_resamples, as_generator(rng), n_jobs, progress)
    return Comparison(
        statistic=float(evidence.statistics[0]),
        pvalue=pvalue(evidence.statistics),
        null_distribution=evidence.statistics[1:],
        aspects=evidence.aspects,
        features=evidence.features,
        distance=float(shape_distances([a, b], 1, progress)[0, 1]),
        method=method,
        n_nodes=(a.n, b.n),
        n_edges=(len(a.edges), len(b.edges)),
        simplifications=(a.simplification, b.simplification),
        _graphs=(a, b),
        _overlay=fitted,
    )


def null_draws(method: str, n_resamples: int | None) -> int:
    """Validate the method and the number of null draws, and return the latter."""
    if method not in _RESAMPLES:
        raise InputError(f'method must be "split", "exact" or "helgason", not {method!r}.')
    return _RESAMPLES[method] if n_resamples is None else resample_count(n_resamples)


def prepare(named: dict[str, Any], method: str, simple: bool) -> list[Graph]:
    """Validate graphs, which errors call by their keys, and number each by its links."""
    graphs = [_testable(as_graph(graph, name), name, method) for name, graph in named.items()]
    return [graph.canonical() for graph in on_common_terms(graphs, simple)]


def gather(
    pair: tuple[Graph, Graph],
    method: str,
    n_resamples: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    progress: bool = False,
) -> tuple[Evidence, Overlay | None]:
    """Run a test on graphs from `prepare`; also return the embeddings, if it made them."""
    with reporting("Sorting links", progress):
        sources = as_sources(*pair)
    if method == "split":
        return split_test(sources, n_resamples, rng, n_jobs, progress), None
    if method == "exact":
        with reporting("Permuting", progress):
            return exact_test(sources, n_resamples, rng), None
    evidence = split_test(sources, _RESAMPLES["split"], rng, n_jobs, progress)
    with reporting("Embedding", progress):
        fitted = Overlay.from_graphs(*pair, rng)
    null = fitted.bootstrap(n_resamples, rng, n_jobs, progress)
    return replace(evidence, statistics=np.append(fitted.distance, null)), fitted


def _testable(graph: Graph, name: str, method: str) -> Graph:
    if graph.n < _MIN_NODES:
        raise InputError(
            f"{name} is too small: it has {graph.n} nodes, and the test needs at least "
            f"{_MIN_NODES} to tell a difference from chance. Compare larger graphs, or groups."
        )
    if len(graph.edges) == 0:
        raise InputError(f"{name} has no edges, so it has no shape; check how it was read.")
    if method == "helgason" and graph.n > MAX_BOOTSTRAP_NODES:
        raise InputError(
            f"{name} has {graph.n:,} nodes, past the limit of {MAX_BOOTSTRAP_NODES:,} for "
            'the "helgason" method; use the default method.'
        )
    return graph

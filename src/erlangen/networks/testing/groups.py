"""Do two groups of networks differ, such as those of patients and of controls?"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._progress import reporting
from ..._pvalues import exceedance, pvalue, resample_count
from ..._random import as_generator
from ..._typing import Array, Seed
from ..descriptors import describe
from ..graph import Graph, Simplification
from ..inputs import as_graph, by_name, on_common_terms
from ..matching import LinkTable
from .group_comparison import GroupComparison
from .localise import localise
from .permutations import Relabellings
from .ranking import Feature, rank_features

# Each relabelling holds a number for every network, and a few for every matched node.
_MAX_PERMUTED = 150_000_000
# These are skewed, so their logarithms are tested.
_LOGARITHMIC = ("nodes", "mean degree")
# Groups are small beside the number of features, so their correlations are shrunk hard.
_RIDGE = 0.5


def compare_groups(
    a: Iterable[Any] | Mapping[Hashable, Any],
    b: Iterable[Any] | Mapping[Hashable, Any],
    *,
    matched: bool = False,
    paired: bool = False,
    simple: bool = False,
    n_resamples: int = 9999,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> GroupComparison:
    """Test whether two groups of networks differ, by relabelling whole networks.

    The test is exact if the networks, or the pairs, are independent of each other. It assumes
    nothing about the links within one, so it suits correlation matrices.

    Parameters
    ----------
    a, b : list or dict of graphs, or array of shape (k, n, n)
        At least two networks each, of at least two nodes.
    matched : bool
        Whether all networks have the same nodes, by label or else by position. Each node and each
        link is then tested too.
    paired : bool
        Whether ``a[i]`` and ``b[i]`` belong to one subject.
    simple : bool
        Whether to ignore weights and directions. Otherwise each counts if most graphs have it.
    n_resamples : int
        The number of random relabellings.
    rng, n_jobs, progress
        As in `compare`.

    Returns
    -------
    GroupComparison

    References
    ----------
    P. H. Westfall and S. S. Young, Resampling-based multiple testing, 1993.

    Examples
    --------
    >>> noise = np.random.default_rng(0).uniform(1, 2, (24, 10, 10))
    >>> noise[:12, 3] *= 2
    >>> result = compare_groups(noise[:12], noise[12:], matched=True, rng=0)
    >>> [node for node, p in result.different_nodes()]
    [3]
    """
    n_resamples, rng = resample_count(n_resamples), as_generator(rng)
    named, sizes = _members(a, b, paired)
    with reporting("Preparing", progress):
        members = [_member(graph, name) for name, graph in named.items()]
        graphs = on_common_terms(members, simple)
    if n_resamples * (len(graphs) + matched * graphs[0].n) > _MAX_PERMUTED:
        raise InputError(
            f"{n_resamples:,} relabellings would not fit in memory; lower n_resamples."
        )
    with reporting("Matching", progress and matched):
        table = LinkTable.from_graphs(graphs, list(named)) if matched else None
    labels = Relabellings.draw(sizes, paired, n_resamples, rng)
    found = describe(graphs, n_jobs, progress)
    features, statistics = _test_features(found.names, found.values, sizes[0], labels)
    local: dict[str, Any] = {}
    if table is not None:
        places = localise(table, labels, n_jobs, progress)
        statistics += places.statistics
        first, second = (part.mean(axis=0) for part in np.split(table.weights, sizes[:1]))
        local = {
            "nodes": table.nodes,
            "node_pvalues": places.node_pvalues,
            "edge_pvalues": table.square(places.link_pvalues, fill=1),
            "edge_differences": table.square((first - second).astype(float) * table.unit, fill=0),
        }
    # Every relabelling is ranked among all, so the combination is a statistic like any other.
    # A harmonic mean follows the smallest p-value, and lets the others break ties.
    combined = np.log(np.mean([1 / exceedance(values, values) for values in statistics], axis=0))
    columns = zip(found.names, found.values.T, strict=True)
    return GroupComparison(
        statistic=float(combined[0]),
        pvalue=pvalue(combined),
        null_distribution=combined[1:],
        features=features,
        values={name: (column[: sizes[0]], column[sizes[0] :]) for name, column in columns},
        n_graphs=sizes,
        paired=paired,
        simplification=Simplification.of_all([graph.simplification for graph in graphs]),
        **local,
    )


def _members(a: Any, b: Any, paired: bool) -> tuple[dict[str, Any], tuple[int, int]]:
    """Return all the networks by the names that errors give them, and the groups' sizes."""
    first, second = by_name(a, "a"), by_name(b, "b")
    if min(len(first), len(second)) < 2:
        raise InputError(
            f"The groups have {len(first):,} and {len(second):,} networks, and each needs at least "
            "two. For one network against one, use compare."
        )
    if paired and first.keys() != second.keys():
        raise InputError(
            f"Paired groups need one network each for every subject, but they have {len(first):,} "
            f"and {len(second):,}. Give two lists of one length, or two dicts with the same keys."
        )
    named = {f"Network {key!r} of the first group": graph for key, graph in first.items()}
    keys = first if paired else second
    named |= {f"Network {key!r} of the second group": second[key] for key in keys}
    return named, (len(first), len(second))


def _member(graph: Any, name: str) -> Graph:
    graph = as_graph(graph, name)
    if graph.n < 2:
        raise InputError(f"{name} has one node; a network needs at least two.")
    return graph


def _test_features(
    names: tuple[str, ...], values: Array, n_first: int, labels: Relabellings
) -> tuple[tuple[Feature, ...], tuple[Array, ...]]:
    """Return the features, and two statistics: the largest correlation, and Hotelling's."""
    scaled, skewed = values.copy(), np.isin(names, _LOGARITHMIC)
    scaled[:, skewed] = np.log1p(values[:, skewed])
    columns = labels.standardise(scaled)
    correlations = labels.contrasts @ columns
    precision = np.linalg.inv(columns.T @ columns + _RIDGE * np.eye(len(names)))
    hotelling = np.vecdot(correlations @ precision, correlations)
    means = np.array([part.mean(axis=0) for part in np.split(values, [n_first])])
    ranked = rank_features(names, means, correlations)
    features = tuple(replace(f, z=float(labels.student(np.array(f.z)))) for f in ranked)
    return features, (np.abs(correlations).max(axis=1), hotelling)

"""Say in plain words what a comparison found."""

from collections.abc import Sequence
from math import comb
from typing import TYPE_CHECKING

import numpy as np

from ..._pvalues import check_level
from ..descriptors import SCALE, SIZE
from ..features import DIRECTION, GEOMETRY, STRUCTURE, WEIGHTS
from .evidence import Feature
from .fitted import FITTED

if TYPE_CHECKING:
    from .comparison import Comparison
    from .groups import GroupComparison

DEFINITIONS = SIZE | STRUCTURE | GEOMETRY | FITTED | WEIGHTS | SCALE | DIRECTION
_ASPECTS = {
    "shape": ("Shape at equal density", STRUCTURE | GEOMETRY | FITTED),
    "weights": ("Weights", WEIGHTS),
    "direction": ("Direction", DIRECTION),
}
_MOST_DRIVERS, _MOST_NAMED = 4, 4


def describe_pair(result: "Comparison", names: tuple[str, str], level: float) -> str:
    """Return the text of `Comparison.summary`."""
    check_level(level)
    nodes = np.array(result.n_nodes)
    degree = 2 * np.array(result.n_edges) / nodes
    density = degree / (nodes - 1)
    # Density is mean degree over size; this asks which of the two accounts for most of its ratio.
    by_size = abs(np.log(degree[0] / degree[1])) < abs(np.log(density[0] / density[1])) / 3
    lines = [
        _headline(result, level, by_size),
        f"Density: {density[0]:.3g} in {names[0]}, {density[1]:.3g} in {names[1]} "
        f"(p = {result.aspects['density']:.2g}). Mean degree: {degree[0]:.3g} and {degree[1]:.3g}.",
    ]
    for aspect, (title, members) in _ASPECTS.items():
        if (p := result.aspects.get(aspect)) is None:
            continue
        features = [feature for feature in result.features if feature.name in members]
        drivers = [feature for feature in features if feature.pvalue <= level]
        verdict = "differs" if p <= level else "no difference found"
        if p > level and any(feature.name in FITTED for feature in drivers):
            verdict = (
                "the fitted models differ, but by no more than a change of density could cause"
            )
        lines.append(f"{title}: {verdict} (p = {p:.2g}).")
        lines += _drivers(drivers or features[: 2 * (p <= level)], names)
    lines += [
        f"One model for both ({result.method} test): p = {result.pvalue:.2g}.",
        f"Size of the difference: distance {result.distance:.3g}.",
    ]
    graphs = zip(names, result.n_nodes, result.n_edges, result.simplifications, strict=True)
    lines += [f"{name}: {n:,} nodes, {m:,} edges; {rule}." for name, n, m, rule in graphs]
    if density.min() == 1:
        lines.append(
            "Every pair is linked. If these are correlations, two recordings of one system can "
            "differ too; to compare conditions, compare groups of recordings."
            if "weights" in result.aspects
            else "Every pair is linked and weights are not used, so links alone cannot differ."
        )
    if result.pvalue > level or (result.aspects["shape"] > level and density.min() < 1):
        lines.append("A large p-value does not show that two networks are alike.")
    return "\n".join(lines)


def describe_groups(result: "GroupComparison", names: tuple[str, str], level: float) -> str:
    """Return the text of `GroupComparison.summary`."""
    check_level(level)
    (first, second), differ = result.n_graphs, result.pvalue <= level
    features = [feature for feature in result.features if feature.pvalue <= level]
    nodes, links = result.different_nodes(level), result.different_edges(level)
    headline = "The groups differ" if differ else "No difference beyond chance was found"
    if not differ and (features or nodes or links):
        headline = "No clear difference overall, with a hint of one below"
    how = "within pairs" if result.paired else "between the groups"
    lines = [
        f"{headline} (p = {result.pvalue:.2g}).",
        f"{first:,} networks in {names[0]} and {second:,} in {names[1]}, relabelled "
        f"{result.null_distribution.size:,} times {how}. Links: {result.simplification}.",
        f"Features that differ: {len(features)} of {len(result.features)}.",
        *_drivers(features, names),
    ]
    if result.nodes is not None:
        joint = "to" if result.simplification.directions_used else "and"
        ends = [f"{u} {joint} {v}" for u, v, *_ in links]
        lines += [
            f"Nodes that differ: {len(nodes):,} of {len(result.nodes):,}"
            f"{_some([str(node) for node, _ in nodes])}.",
            f"Links that differ: {len(links):,}{_some(ends)}.",
        ]
    # The true labels and their mirror image always tie.
    ways = (
        2 ** (first - 1)
        if result.paired
        else comb(first + second, first) // (1 + (first == second))
    )
    if ways < 1 / level:
        lines.append(f"Groups this small cannot give p below {1 / ways:.2g}; add networks.")
    elif not differ:
        lines.append("A large p-value does not show that the groups are alike.")
    return "\n".join(lines)


def _drivers(features: Sequence[Feature], names: tuple[str, str]) -> list[str]:
    return [
        f"  {f.name} is higher in {names[f.a < f.b]}: {max(f.a, f.b):.3g} against "
        f"{min(f.a, f.b):.3g} ({abs(f.z):.1f} standard errors)"
        for f in features[:_MOST_DRIVERS]
    ]


def _some(items: list[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else ""
    return f" ({'; '.join(items[:_MOST_NAMED])}{more})" if items else ""


def _listed(words: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _headline(result: "Comparison", level: float, by_size: bool) -> str:
    tested = [aspect for aspect in ("density", *_ASPECTS) if aspect in result.aspects]
    found = [aspect for aspect in tested if result.aspects[aspect] <= level]
    if result.pvalue > level:
        if found:
            return f"No clear difference overall, with a hint of one in {_listed(found, 'and')}."
        return f"No difference beyond chance was found in {_listed(tested, 'or')}."
    if not found:
        return "The networks differ, though no one aspect accounts for it."
    sized = by_size and "density" in found
    cause = ", as networks of similar mean degree and different size do" if sized else ""
    if found == ["density", "shape"]:
        return f"The networks differ in density{cause}; at equal density their shapes still differ."
    rest = [aspect for aspect in tested if aspect not in found]
    others = f"; no difference in {_listed(rest, 'or')} was found" if rest else ""
    return f"The networks differ in {_listed(found, 'and')}{cause * (len(found) == 1)}{others}."

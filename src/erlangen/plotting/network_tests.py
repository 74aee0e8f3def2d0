"""Figures of comparisons between networks, and between groups of them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._typing import Array
from .networks import draw_map, node_maps
from .protocols import Comparison, ComparisonMatrix, Feature, GroupComparison, Test
from .style import VERBATIM, short

_LEVEL = 0.05
_FIRST, _SECOND, _CHANCE = "tab:blue", "tab:red", "0.75"
# The axis of standard errors reaches at least this far, so that chance looks as small as it is.
_LEAST_REACH = 5.0
_ROUNDING = 1e-9
_MOST_TICKS, _MOST_NAMED = 40, 3


def plot_comparison(result: Comparison, names: tuple[str, str]) -> Figure:
    """Draw the nodes' maps, the features and the null draws; see `Comparison.plot`."""
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False)[:, 0]
    features, null = top.subplots(1, 2)
    _draw_features(features, result.features, names)
    draw_null(null, result)
    for axes, map_ in zip(bottom.subplots(1, 3), compared_maps(result, names), strict=True):
        draw_map(axes, *map_)
    return figure


def plot_groups(result: GroupComparison, names: tuple[str, str]) -> Figure:
    """Draw the features, null draws, and matched links and nodes; see `GroupComparison.plot`."""
    rows = 1 if result.nodes is None else 2
    figure = Figure(figsize=(12, 4.2 * rows), layout="constrained")
    parts = figure.subfigures(rows, 1, squeeze=False)[:, 0]
    features, members, null = parts[0].subplots(1, 3)
    shown = shown_features(result)
    _draw_features(features, shown, names)
    draw_members(members, result, shown[0], names)
    draw_null(null, result)
    if result.nodes is not None:
        links, nodes = parts[1].subplots(1, 2)
        draw_links(links, result, names)
        draw_nodes(nodes, result, names, _MOST_NAMED)
    return figure


def plot_matrix(result: ComparisonMatrix, level: float) -> Figure:
    """Draw the distances between many graphs; see `ComparisonMatrix.plot`."""
    figure = Figure(figsize=(6.5, 5.5), layout="constrained")
    axes, k = figure.subplots(), len(result.names)
    figure.colorbar(axes.imshow(result.distances, cmap="Blues", vmin=0), label="Distance")
    rows, columns = np.nonzero(result.pvalues <= level)
    axes.scatter(columns, rows, s=min(30, (100 / k) ** 2), c="tab:orange")
    if k <= _MOST_TICKS:
        labels = [short(name) for name in result.names]
        axes.set_xticks(range(k), labels, rotation=90, **VERBATIM)
        axes.set_yticks(range(k), labels, **VERBATIM)
    axes.set_title(f"Dots mark pairs that differ (adjusted p at most {level:g})", fontsize=10)
    return figure


def compared_maps(
    result: Comparison, names: tuple[str, str]
) -> list[tuple[Array, str, str, tuple[float, float]]]:
    """Return the arguments of `draw_map` for each network and their difference, on one scale."""
    (a, b), (first, second) = map(short, names), node_maps(result.densities)
    peak = max(first.max(), second.max())
    if result.pvalue <= _LEVEL:
        difference = (first - second, f"{a} minus {b}", "RdBu", (-peak, peak))
    else:
        difference = (np.abs(first - second), "Difference, within chance", "Greys", (0, 2 * peak))
    return [
        (first, f"Nodes of {a}", "Blues", (0, peak)),
        (second, f"Nodes of {b}", "Reds", (0, peak)),
        difference,
    ]


def shown_features(result: GroupComparison) -> list[Feature]:
    """Return the features that vary among the networks, as few do in complete ones; or else all."""
    values = {name: np.concatenate(groups) for name, groups in result.values.items()}
    varying = [
        feature
        for feature in result.features
        if np.ptp(values[feature.name]) > _ROUNDING * np.abs(values[feature.name]).max()
    ]
    return varying or list(result.features)


def draw_null(axes: Axes, result: Test) -> None:
    """Draw the observed statistic among its null draws."""
    axes.hist(result.null_distribution, bins=30, color=_CHANCE, label="by chance")
    axes.axvline(result.statistic, color="black", label="observed")
    axes.set(xlabel="Test statistic", ylabel="Draws")
    axes.set_title(f"The whole test: p = {result.pvalue:.2g}", fontsize=10)
    axes.legend()


def draw_members(
    axes: Axes, result: GroupComparison, feature: Feature, names: tuple[str, str]
) -> None:
    """Draw one feature of every network, with a line for each pair."""
    values = result.values[feature.name]
    places = [side + np.linspace(-0.15, 0.15, part.size) for side, part in enumerate(values)]
    if result.paired:
        axes.plot(places, values, color="0.85", linewidth=0.8, zorder=0)
    for x, y, color in zip(places, values, (_FIRST, _SECOND), strict=True):
        axes.scatter(x, y, s=np.clip(1000 / y.size, 4, 25), color=color)
    axes.hlines([feature.a, feature.b], [-0.3, 0.7], [0.3, 1.3], color="black")
    axes.set_xticks([0, 1], [short(name) for name in names], **VERBATIM)
    axes.set_title(f"{feature.name.capitalize()}: p = {feature.pvalue:.2g}", fontsize=10)


def draw_links(axes: Axes, result: GroupComparison, names: tuple[str, str]) -> None:
    """Draw the matrix of links, with a mark on each that differs."""
    assert result.edge_pvalues is not None
    assert result.edge_differences is not None
    found, n = result.edge_pvalues <= _LEVEL, len(result.edge_pvalues)
    for sign, color, name in zip((1, -1), (_FIRST, _SECOND), names, strict=True):
        rows, columns = np.nonzero(found & (sign * result.edge_differences > 0))
        size = np.clip((170 / n) ** 2, 2, 60)
        axes.scatter(columns, rows, size, color, marker="s", lw=0, label=f"higher in {short(name)}")
    axes.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5), aspect="equal")
    axes.set(xlabel="Node, by position", ylabel="Node, by position")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True))
    legend = axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2,
        frameon=False,
        columnspacing=0.5,
        handletextpad=0,
        markerscale=(40 / size) ** 0.5,
    )
    for text in legend.get_texts():
        text.set(**VERBATIM)


def draw_nodes(axes: Axes, result: GroupComparison, names: tuple[str, str], named: int = 0) -> None:
    """Draw each node's change in total weight, in colour if it differs, and label `named`."""
    assert result.nodes is not None
    assert result.node_pvalues is not None
    assert result.edge_differences is not None
    change, found = result.edge_differences.sum(axis=1), result.node_pvalues <= _LEVEL
    if result.simplification.directions_used:
        change += result.edge_differences.sum(axis=0)
    axes.vlines(np.arange(change.size), 0, change, colors=_colors(change, found))
    axes.axhline(0, color="0.3", linewidth=0.8)
    for node in np.argsort(-np.abs(change) * found)[: min(found.sum(), named)]:
        side = "left" if node < change.size / 2 else "right"
        axes.annotate(
            f" {short(result.nodes[node])} ", (node, change[node]), ha=side, va="center", **VERBATIM
        )
    axes.set_xlabel("Node, by position")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_ylabel(f"Total weight: {short(names[0])} minus {short(names[1])}", **VERBATIM)
    axes.set_title("Grey is within chance", fontsize=10)


def _draw_features(axes: Axes, features: Sequence[Feature], names: tuple[str, str]) -> None:
    z, p = np.array([(feature.z, feature.pvalue) for feature in features]).T
    axes.barh([feature.name for feature in features], z, color=_colors(z, p <= _LEVEL))
    reach = max(_LEAST_REACH, 1.05 * np.abs(z).max())
    axes.set(xlim=(-reach, reach), ylim=(len(features) - 0.5, -0.5))
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.set_xlabel(f"{short(names[0])} minus {short(names[1])}, in standard errors", **VERBATIM)
    axes.set_title("Features; grey is within chance", fontsize=10)


def _colors(change: Array, found: Array) -> list[str]:
    return np.where(found, np.where(change > 0, _FIRST, _SECOND), _CHANCE).tolist()

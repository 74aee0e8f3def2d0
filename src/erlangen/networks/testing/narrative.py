"""Say in plain words what a comparison found."""

from typing import TYPE_CHECKING

import numpy as np

from ..._errors import InputError

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_DRIVERS = 4


def describe(result: "Comparison", names: tuple[str, str], level: float) -> str:
    """Return the text of `Comparison.summary`."""
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, not {level!r}.")
    nodes = np.array(result.n_nodes)
    degree = 2 * np.array(result.n_edges) / nodes
    density = degree / (nodes - 1)
    denser, reshaped = (result.aspects[aspect] <= level for aspect in ("density", "shape"))
    # Density is mean degree over size; this asks which of the two accounts for most of its ratio.
    by_size = abs(np.log(degree[0] / degree[1])) < abs(np.log(density[0] / density[1])) / 3
    lines = [
        _headline(result.pvalue <= level, denser, reshaped, by_size),
        f"Density: {density[0]:.3g} in {names[0]}, {density[1]:.3g} in {names[1]} "
        f"(p = {result.aspects['density']:.2g}). Mean degree: {degree[0]:.3g} and {degree[1]:.3g}.",
        f"Shape at equal density: {'differs' if reshaped else 'no difference found'} "
        f"(p = {result.aspects['shape']:.2g}).",
    ]
    if reshaped:
        drivers = [f for f in result.features if f.pvalue <= level] or result.features[:2]
        lines += [
            f"  {f.name} is higher in {names[f.z < 0]}: {max(f.a, f.b):.3g} against "
            f"{min(f.a, f.b):.3g} ({abs(f.z):.1f} standard errors)"
            for f in drivers[:_MOST_DRIVERS]
        ]
    lines += [
        f"One model for both ({result.method} test): p = {result.pvalue:.2g}.",
        f"Distance between the hyperbolic densities: {result.distance:.3g}.",
    ]
    graphs = zip(names, result.n_nodes, result.n_edges, result.simplifications, strict=True)
    lines += [f"{name}: {n:,} nodes, {m:,} edges; {rule}." for name, n, m, rule in graphs]
    if not reshaped:
        lines.append("A large p-value does not show that two networks are alike.")
    return "\n".join(lines)


def _headline(different: bool, denser: bool, reshaped: bool, by_size: bool) -> str:
    if not different:
        if denser or reshaped:
            aspects = ["density"] * denser + ["shape"] * reshaped
            return f"No clear difference overall, with a hint of one in {' and '.join(aspects)}."
        return "No difference beyond chance was found, in density or in shape."
    cause = ", as networks of similar mean degree and different size do" if by_size else ""
    if denser and reshaped:
        return f"The networks differ in density{cause}; at equal density their shapes still differ."
    if denser:
        return f"The networks differ in density{cause}; no difference in shape was found."
    if reshaped:
        return "The networks differ in shape; no difference in density was found."
    return "The networks differ, though neither density nor shape alone accounts for it."

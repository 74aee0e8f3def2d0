"""Optimal transport between two clouds of equal weights, in memory linear in their sizes."""

from typing import NamedTuple

import numpy as np

from ..._typing import Array

MAX_EXACT_PAIRS = 5000**2  # the network simplex takes about 40 bytes a pair: 1 GB
_BLOCK = 256  # moves re-solved together; the simplex's time for each grows with their number
_SWEEPS = 16
_MAX_PIVOTS = 2**31 - 1  # POT's default stops short of the optimum from about 2,000 points


class Plan(NamedTuple):
    """A sparse transport plan. Each source holds one unit of mass for every target, and back."""

    sources: Array
    targets: Array
    masses: Array


def transport_cost(a: Array, b: Array) -> float:
    """Return the mean squared length of a move from `a` to `b`: the least, or near it if large."""
    if len(a) * len(b) <= MAX_EXACT_PAIRS:
        plan = _optimal(a, b, np.full(len(a), float(len(b))), np.full(len(b), float(len(a))))
    else:
        plan = blockwise_plan(a, b)
    moves = a[plan.sources] - b[plan.targets]
    return float(plan.masses @ np.vecdot(moves, moves) / plan.masses.sum())


def _optimal(a: Array, b: Array, supply: Array, demand: Array) -> Plan:
    """Solve exactly. The masses are whole numbers, so that no rounding error is carried about."""
    import ot
    from scipy.spatial.distance import cdist

    # A shift of either cloud changes the cost of every plan alike.
    costs = cdist(a - a.mean(axis=0), b - b.mean(axis=0), "sqeuclidean")
    # The simplex stops at an absolute tolerance, so the unit must be the cost of a usual move,
    # and not that of reaching a far outlier.
    usual = np.median(costs.min(axis=1)) or costs.mean() or 1.0
    costs /= usual
    while True:
        coupling = ot.emd(supply, demand, costs, numItermax=_MAX_PIVOTS, center_dual=False)
        # No best plan has a move that costs more than a whole other plan, and such costs would
        # leave no digits to tell the rest apart.
        limit = 2 * np.vdot(coupling, costs) + 1
        if costs.max() < 1e3 * limit:
            break
        np.minimum(costs, limit, out=costs)
    sources, targets = np.nonzero(coupling > 0.5)
    return Plan(sources, targets, np.rint(coupling[sources, targets]))


def blockwise_plan(a: Array, b: Array) -> Plan:
    """Match the clouds by cutting both in halves, then re-solve small blocks of moves exactly.

    No sweep raises the cost. Blocks of nearby moves mend the plan locally; blocks drawn from
    wider regions mend it at the scales that local changes would take long to reach.
    """
    rng = np.random.default_rng(0)
    first, second = (np.concatenate(cells) for cells in zip(*_cells([a, b], 1, rng), strict=True))
    ends = np.union1d(np.arange(len(a) + 1) * len(b), np.arange(len(b) + 1) * len(a))
    plan = Plan(first[ends[:-1] // len(b)], second[ends[:-1] // len(a)], 1.0 * np.diff(ends))
    widths = [len(plan.masses)]
    while widths[-1] > _BLOCK:
        widths.append(max(widths[-1] // 4, _BLOCK))
    for width in np.resize(widths[::-1], _SWEEPS)[::-1]:
        blocks = [
            block
            for (cell,) in _cells([a[plan.sources] + b[plan.targets]], width, rng)
            for block in np.array_split(rng.permutation(cell), -(-len(cell) // _BLOCK))
        ]
        solved = [_resolved(a, b, Plan(*(part[block] for part in plan))) for block in blocks]
        plan = Plan(*map(np.concatenate, zip(*solved, strict=True)))
    return plan


def _resolved(a: Array, b: Array, moves: Plan) -> Plan:
    """Return the cheapest moves that take and bring the same masses as the given ones."""
    sources, start = np.unique(moves.sources, return_inverse=True)
    targets, end = np.unique(moves.targets, return_inverse=True)
    supply, demand = np.bincount(start, moves.masses), np.bincount(end, moves.masses)
    best = _optimal(a[sources], b[targets], supply, demand)
    return Plan(sources[best.sources], targets[best.targets], best.masses)


def _cells(clouds: list[Array], size: int, rng: np.random.Generator) -> list[list[Array]]:
    """Halve clouds along common directions until a cell of one holds at most `size` rows."""
    cells, pending = [], [[np.arange(len(cloud)) for cloud in clouds]]
    while pending:
        cell = pending.pop()
        if min(map(len, cell)) <= size:
            cells.append(cell)
            continue
        # A random combination of the cell's own chords favours its long directions.
        some = clouds[0][rng.choice(cell[0], 16)]
        direction = rng.standard_normal(len(some)) @ (some - some.mean(axis=0))
        direction = direction if direction.any() else rng.standard_normal(len(direction))
        halves = [
            np.array_split(rows[np.argsort(cloud[rows] @ direction)], 2)
            for cloud, rows in zip(clouds, cell, strict=True)
        ]
        pending += map(list, zip(*halves, strict=True))
    return cells

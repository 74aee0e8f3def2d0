"""Rejection rates of the two-sample tests at level 0.05, with 95% Wilson intervals.

python benchmarks/networks_power.py TABLE [--data FOLDER] [--pairs N] [--only TEXT] [--seed N]
"""

import argparse
import re
import zlib
from pathlib import Path

import igraph
import numpy as np
from networks_models import (
    Cell,
    barabasi_albert,
    blocks,
    chung_lu,
    correlations,
    directed,
    erdos_renyi,
    from_igraph,
    krioukov,
    pair,
    quasi_uniform,
    samples,
    samples_of,
    spatial,
    thinned,
    watts_strogatz,
    weighted,
)
from scipy.stats import binomtest

from erlangen._pvalues import pvalue
from erlangen.networks.testing.helgason import Overlay
from erlangen.networks.testing.pair import gather, prepare

LEVEL = 0.05
DRAWS, BOOTSTRAP_DRAWS = 1999, 19


def nulls(data: Path | None) -> dict[str, Cell]:
    """Return the nulls. The rows marked * played no part in the design."""
    cells = {
        "Quasi-uniform, 100": pair(quasi_uniform(100)),
        "Quasi-uniform, 100 v 200": pair(quasi_uniform(100), quasi_uniform(200)),
        "Krioukov, 200": pair(krioukov(200)),
        "Erdos-Renyi .1, 100": pair(erdos_renyi(100, 0.1)),
        "Two blocks .16 / .04, 100": pair(blocks(100, 0.16, 0.04)),
        "Barabasi-Albert m = 4, 100": pair(barabasi_albert(100, 4)),
        "Watts-Strogatz k = 8, p = .1, 100": pair(watts_strogatz(100, 8, 0.1)),
        "Krioukov exponent 2.1, 200": pair(krioukov(200, exponent=2.1)),
        "Krioukov, 40 v 400": pair(krioukov(40), krioukov(400)),
        "Erdos-Renyi .005, 200": pair(erdos_renyi(200, 0.005)),
        "* Krioukov degree 6, temperature .5, 1000": pair(krioukov(1000, 1000, 6, temperature=0.5)),
        "* Krioukov degree 5, 30": pair(krioukov(30, 30, 5)),
        "* Krioukov degree 2, 500": pair(krioukov(500, 500, 2)),
        "* Chung-Lu exponent 2.5, 1000": pair(chung_lu(1000, 0.001, 2.5)),
        "* Chung-Lu exponent 2.1, 150 v 250": pair(*(chung_lu(n, 0.002, 2.1) for n in (150, 250))),
        "* Erdos-Renyi .3, 30": pair(erdos_renyi(30, 0.3)),
        "* Erdos-Renyi .0015, 1000": pair(erdos_renyi(1000, 0.0015)),
        "* Erdos-Renyi .05, 30 v 1000": pair(erdos_renyi(30, 0.05), erdos_renyi(1000, 0.05)),
        "* Five blocks .5 / .02, 150": pair(blocks(150, 0.5, 0.02, 5)),
        "* Bipartite .2, 60 v 90": pair(blocks(60, 0, 0.2), blocks(90, 0, 0.2)),
        "* Random geometric, 300": pair(from_igraph(igraph.Graph.GRG, 300, 0.1)),
        "* Barabasi-Albert tree, 500": pair(barabasi_albert(500, 1)),
        "* Watts-Strogatz k = 6, p = .3, 1000": pair(watts_strogatz(1000, 6, 0.3)),
        "Four blocks .06 / .006, 400": pair(blocks(400, 0.06, 0.006, 4)),
        "* Random geometric, 400": pair(from_igraph(igraph.Graph.GRG, 400, 0.09)),
        "* 4-regular, 200": pair(from_igraph(igraph.Graph.K_Regular, 200, 4)),
    }
    if data is not None:
        cells["polblogs samples, 200"] = samples(data / "polblogs.gml", 200, 200)
        cells["* C. elegans samples, 100 v 150"] = samples(data / "celegansneural.gml", 100, 150)
        cells["* Internet samples, 1000"] = samples(data / "as20000102.txt", 1000, 1000)
    return cells


def shape_nulls() -> dict[str, Cell]:
    return {
        "Quasi-uniform, 100 v 300": pair(quasi_uniform(100), thinned(quasi_uniform(300), 1 / 3)),
        "Krioukov, 200 v 400": pair(krioukov(200), thinned(krioukov(400), 1 / 2)),
        "Krioukov, 200 v 1000": pair(krioukov(200), thinned(krioukov(1000), 1 / 5)),
        "Krioukov, 500, a fifth thinned": pair(
            krioukov(500, 500), thinned(krioukov(500, 500), 0.8)
        ),
        "Erdos-Renyi, 100 v 500": pair(erdos_renyi(100, 0.1), erdos_renyi(500, 0.02)),
        "Two blocks, 100 v 150": pair(blocks(100, 0.18, 0.03), blocks(150, 0.12, 0.02)),
    }


def alternatives() -> dict[str, Cell]:
    return {
        "delta 1 v 3": pair(quasi_uniform(100), quasi_uniform(100, 3)),
        "delta 1 v 5": pair(quasi_uniform(100), quasi_uniform(100, 5)),
        "Temperature .3 v .6": pair(krioukov(200), krioukov(200, temperature=0.6)),
        "Exponent 2.5 v 3.5": pair(krioukov(200), krioukov(200, exponent=3.5)),
        "Erdos-Renyi .1 v two blocks .18 / .02": pair(
            erdos_renyi(100, 0.1), blocks(100, 0.18, 0.02)
        ),
        "Erdos-Renyi .08 v Barabasi-Albert": pair(erdos_renyi(100, 0.08), barabasi_albert(100, 4)),
    }


def geometries() -> dict[str, Cell]:
    """Each model's sharpness gives it a mean clustering of .38."""
    circle = spatial(1.72)
    return {
        "Circle v circle (a null)": pair(circle),
        "Four groups v four groups (a null)": pair(spatial(1.27, groups=4)),
        "Circle v 2-sphere": pair(circle, spatial(1.77, dimension=2)),
        "Circle v 3-sphere": pair(circle, spatial(1.83, dimension=3)),
        "Circle v assortative circle": pair(circle, spatial(1.9, affinity=0.75)),
        "Circle v four groups": pair(circle, spatial(1.27, groups=4)),
        "Circle v eight groups": pair(circle, spatial(1.15, groups=8)),
    }


def attribute_nulls() -> dict[str, Cell]:
    hubs, flat = krioukov(200), erdos_renyi(100, 0.1)
    return {
        "Krioukov, random weights": pair(weighted(hubs)),
        "Krioukov, heavy nodes": pair(weighted(hubs, "nodes")),
        "Erdos-Renyi, heavy groups": pair(weighted(flat, "groups")),
        "Complete, heavy nodes, 40 v 60": pair(
            *(weighted(erdos_renyi(n, 1), "nodes") for n in (40, 60))
        ),
        "Correlations of noise, 60": pair(correlations(60)),
        "Krioukov, random directions": pair(directed(hubs)),
        "Erdos-Renyi, acyclic": pair(directed(flat, 1)),
        "Krioukov, mostly upwards, a third mutual": pair(directed(hubs, 0.8, 0.33)),
    }


def attribute_alternatives() -> dict[str, Cell]:
    hubs, flat = krioukov(200), erdos_renyi(100, 0.1)
    return {
        "Krioukov, random weights v heavy nodes": pair(weighted(hubs), weighted(hubs, "nodes")),
        "Krioukov, random weights v heavy groups": pair(weighted(hubs), weighted(hubs, "groups")),
        "Krioukov, random weights v heavy triangles": pair(
            weighted(hubs), weighted(hubs, "triangles")
        ),
        "Erdos-Renyi, random weights v heavy groups": pair(
            weighted(flat), weighted(flat, "groups")
        ),
        "Correlations of noise v of four groups, 60": pair(correlations(60), correlations(60, 0.5)),
        "Two recordings of the same four groups, 60": pair(correlations(60, 0.5)),
        "Krioukov, random v acyclic": pair(directed(hubs), directed(hubs, 1)),
        "Erdos-Renyi, random v acyclic": pair(directed(flat), directed(flat, 1)),
    }


def bootstrap_cells() -> dict[str, Cell]:
    usual = krioukov(300, 300)
    return {
        "Krioukov, 300 (a null)": pair(usual),
        "Quasi-uniform, 100 (a null)": pair(quasi_uniform(100)),
        "Quasi-uniform delta 3, 100 (a null)": pair(quasi_uniform(100, 3)),
        "Quasi-uniform, 100 v 200 (a null)": pair(quasi_uniform(100), quasi_uniform(200)),
        "* Krioukov temperature .6, degree 6, 150 (a null)": pair(
            krioukov(150, 150, 6, temperature=0.6)
        ),
        "Four groups, 200 (a null)": pair(spatial(2, groups=4, n=200)),
        "Twelve blocks .5 / .003, 200 (a null)": pair(blocks(200, 0.5, 0.003, 12)),
        "Three groups, 150 (a null)": pair(spatial(3, groups=3, n=150)),
        "Six blocks .3 / .01, 120 v 180 (a null)": pair(
            *(blocks(n, 0.3, 0.01, 6) for n in (120, 180))
        ),
        "* Five groups, 120 v 160 (a null)": samples_of(spatial(2.5, groups=5, n=400), 120, 160),
        "* Three blocks .2 / .01, 150 (a null)": pair(blocks(150, 0.2, 0.01, 3)),
        "* Random geometric, 150 (a null)": pair(from_igraph(igraph.Graph.GRG, 150, 0.14)),
        "Exponent 2.5 v 3.5, 300": pair(usual, krioukov(300, 300, exponent=3.5)),
        "Temperature .3 v .65, 300": pair(usual, krioukov(300, 300, temperature=0.65)),
        "delta 1 v 5, 100": pair(quasi_uniform(100), quasi_uniform(100, 5)),
        "Four groups v none, 200": pair(spatial(2, groups=4, n=200), spatial(2, n=200)),
    }


def rejections(method: str, graphs: tuple, rng: np.random.Generator) -> dict[str, bool]:
    """Decide as `erlangen.compare` does, without the work that no decision needs."""
    a, b = prepare(dict(zip("ab", graphs, strict=True)), method, simple=False)
    if method == "helgason":
        fitted = Overlay.from_graphs(a, b, rng)
        # Of 19 draws, one that reaches the observed distance rules out a p-value of .05.
        draws = (fitted.bootstrap(1, rng)[0] for _ in range(BOOTSTRAP_DRAWS))
        return {"overall": all(map(fitted.distance.__gt__, draws))}
    evidence, _ = gather((a, b), method, DRAWS, rng)
    pvalues = {"overall": pvalue(evidence.statistics)} | evidence.aspects
    return {name: p <= LEVEL for name, p in pvalues.items()}


def count(name: str, cell: Cell, method: str, pairs: int, seed: int) -> dict[str, int]:
    rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
    rows = [rejections(method, cell(rng), rng) for _ in range(pairs)]
    return {aspect: int(sum(row[aspect] for row in rows)) for aspect in rows[0]}


def rate(rejected: int, pairs: int) -> str:
    low, high = binomtest(rejected, pairs).proportion_ci(method="wilson")
    return f"{rejected / pairs:.3f} ({low:.2f}-{high:.2f})".replace("0.", ".")


def table(cells: dict[str, Cell], columns: list[tuple[str, str]], pairs: int, seed: int) -> None:
    print("| |", " | ".join(f"{method}: {aspect}" for method, aspect in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, cell in cells.items():
        counts = {method: count(name, cell, method, pairs, seed) for method in dict(columns)}
        rates = [rate(counts[method][aspect], pairs) for method, aspect in columns]
        print(f"| {name} |", " | ".join(rates), "|", flush=True)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="level, shape, power, geometry, attributes or helgason")
    parser.add_argument("--pairs", type=int, default=400, help="pairs of graphs in each cell")
    parser.add_argument("--data", type=Path, help="a folder of real networks")
    parser.add_argument("--only", default="", help="a regular expression for the rows to run")
    parser.add_argument("--seed", type=int, default=0, help="another gives other graphs")
    args = parser.parse_args(argv)
    overall = [("split", "overall"), ("exact", "overall")]
    parts = [("split", aspect) for aspect in ("shape", "structure", "geometry")]
    cells, columns = {
        "level": (nulls(args.data), [*overall, ("split", "density"), parts[0]]),
        "shape": (shape_nulls(), [parts[0], ("exact", "shape")]),
        "power": (alternatives(), overall + parts),
        "geometry": (geometries(), overall[:1] + parts),
        "attributes": (attribute_nulls() | attribute_alternatives(), overall),
        "helgason": (bootstrap_cells(), [("helgason", "overall")]),
    }[args.table]
    chosen = {name: cell for name, cell in cells.items() if re.search(args.only, name)}
    table(chosen, columns, args.pairs, args.seed)


if __name__ == "__main__":
    main()

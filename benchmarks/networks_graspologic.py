"""`compare` beside graspologic's `latent_distribution_test`, on the same pairs of graphs.

Usage: [GRASPOLOGIC_PYTHON=interpreter] python benchmarks/networks_graspologic.py [--pairs N]

graspologic pins old packages, so it may run in an interpreter of its own.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from networks_models import erdos_renyi, krioukov, pair, quasi_uniform
from networks_power import LEVEL, alternatives, nulls, rate

import erlangen as er

ALIGNMENTS = ("sign_flips", "seedless_procrustes")
LEVEL_CELLS = ("Quasi-uniform, 100", "Krioukov, 200", "Two blocks .16 / .04, 100")
POWER_CELLS = (
    "delta 1 v 5",
    "Erdos-Renyi .1 v two blocks .18 / .02",
    "Erdos-Renyi .08 v Barabasi-Albert",
)

# Reads one request a line, and answers with the p-value and the processor time. A call that
# outlasts a positive patience is stopped, and its time is a lower bound.
SERVER = """
import json, signal, sys, time, warnings
import numpy as np
warnings.simplefilter("ignore")
from graspologic.inference import latent_distribution_test
np.random.seed(0)
def give_up(*_):
    raise TimeoutError
signal.signal(signal.SIGPROF, give_up)
for line in sys.stdin:
    path, alignment, patience = json.loads(line)
    with np.load(path) as graphs:
        a, b = graphs["a"], graphs["b"]
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, patience)
    try:
        pvalue = latent_distribution_test(a, b, align_type=alignment).pvalue
    except TimeoutError:
        pvalue = "nan"
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps([float(pvalue), time.process_time() - start]), flush=True)
"""


def peer(
    server: subprocess.Popen, graphs: tuple, alignment: str, patience: float = 0
) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pair.npz")
        np.savez(path, a=graphs[0].toarray(), b=graphs[1].toarray())
        print(json.dumps([str(path), alignment, patience]), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())


def ours(graphs: tuple) -> tuple[float, float]:
    start = time.process_time()
    return er.compare(*graphs, rng=0).pvalue, time.process_time() - start


def speed(server: subprocess.Popen, patience: float, rng: np.random.Generator) -> None:
    peer(server, pair(krioukov(100))(rng), ALIGNMENTS[0])
    ours(pair(krioukov(400, 400))(rng))
    print("| Graphs | Pairs | Erlangen | graspologic | Ratio |\n" + "|---" * 5 + "|")
    for name, model, repeats in (
        ("Krioukov, 50", krioukov(50, 50), 7),
        ("Krioukov, 100", krioukov(100, 100), 7),
        ("Erdos-Renyi .1, 100", erdos_renyi(100, 0.1), 7),
        ("Quasi-uniform, 100", quasi_uniform(100), 7),
        ("Krioukov, 200", krioukov(200), 3),
        ("Erdos-Renyi .1, 200", erdos_renyi(200, 0.1), 3),
        ("Quasi-uniform, 200", quasi_uniform(200), 3),
        ("Krioukov, 400", krioukov(400, 400), 1),
        ("Krioukov, 1000", krioukov(1000, 1000), 1),
    ):
        pairs = [pair(model)(rng) for _ in range(repeats)]
        fast = np.median([ours(graphs)[1] for graphs in pairs])
        runs = [peer(server, graphs, ALIGNMENTS[0], patience) for graphs in pairs]
        pvalue, slow = np.median(runs, axis=0)
        over = "over " if np.isnan(pvalue) else ""
        times = f"{fast:.2g} s | {over}{slow:.3g} s | {over}{slow / fast:.0f}"
        print(f"| {name} | {repeats} | {times} |", flush=True)


def rates(server: subprocess.Popen, count: int, rng: np.random.Generator) -> None:
    cells = nulls(None) | alternatives()
    print("| | Erlangen |", " | ".join(ALIGNMENTS), "|\n" + "|---" * 4 + "|")
    for name in LEVEL_CELLS + POWER_CELLS:
        pairs = [cells[name](rng) for _ in range(count)]
        pvalues = [[ours(p)[0], *(peer(server, p, a)[0] for a in ALIGNMENTS)] for p in pairs]
        rejected = np.sum(np.array(pvalues) <= LEVEL, axis=0).tolist()
        print(f"| {name} |", " | ".join(rate(k, count) for k in rejected), "|", flush=True)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patience", type=float, default=40, help="seconds for a timed call")
    parser.add_argument("--pairs", type=int, default=0, help="also print rates, on this many pairs")
    args = parser.parse_args(argv)
    python = shutil.which(os.environ.get("GRASPOLOGIC_PYTHON", sys.executable))
    if (
        not python
        or subprocess.run([python, "-c", "import graspologic"], capture_output=True).returncode
    ):
        print("graspologic is missing; set GRASPOLOGIC_PYTHON to an interpreter that has it.")
        return
    rng = np.random.default_rng(0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-c", SERVER], **pipes) as server:
        speed(server, args.patience, rng)
        if args.pairs:
            rates(server, args.pairs, rng)


if __name__ == "__main__":
    main()

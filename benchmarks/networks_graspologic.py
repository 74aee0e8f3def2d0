"""`compare` beside graspologic's `latent_distribution_test`, on the same pairs of graphs.

graspologic pins old packages, so it runs in its own interpreter, which is the first argument.
"""

import argparse
import json
import subprocess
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


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="an interpreter that has graspologic")
    parser.add_argument("--patience", type=float, default=40, help="seconds for a timed call")
    parser.add_argument("--pairs", type=int, default=20, help="pairs in each cell of the rates")
    args = parser.parse_args(argv)
    rng = np.random.default_rng(0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([args.python, "-c", SERVER], **pipes) as server:
        warm_up = pair(krioukov(100))(rng)
        peer(server, warm_up, ALIGNMENTS[0])
        ours(pair(krioukov(400, 400))(rng))
        print("| Graphs | Pairs | Erlangen | graspologic | Ratio |\n" + "|---" * 5 + "|")
        for name, model, repeats in (
            ("Krioukov, 200", krioukov(200), 3),
            ("Erdos-Renyi .1, 200", erdos_renyi(200, 0.1), 3),
            ("Quasi-uniform, 200", quasi_uniform(200), 3),
            ("Krioukov, 400", krioukov(400, 400), 1),
            ("Krioukov, 1000", krioukov(1000, 1000), 1),
        ):
            pairs = [pair(model)(rng) for _ in range(repeats)]
            runs = [(ours(p)[1], *peer(server, p, ALIGNMENTS[0], args.patience)) for p in pairs]
            fast, pvalue, slow = np.median(runs, axis=0)
            over = "over " if np.isnan(pvalue) else ""
            times = f"{fast:.3f} s | {over}{slow:.3g} s | {over}{slow / fast:.0f}"
            print(f"| {name} | {repeats} | {times} |", flush=True)
        if not args.pairs:
            return
        cells = nulls(None) | alternatives()
        print("| | Erlangen |", " | ".join(ALIGNMENTS), "|\n" + "|---" * 4 + "|")
        for name in LEVEL_CELLS + POWER_CELLS:
            pairs = [cells[name](rng) for _ in range(args.pairs)]
            pvalues = [[ours(p)[0], *(peer(server, p, a)[0] for a in ALIGNMENTS)] for p in pairs]
            counts = np.sum(np.array(pvalues) <= LEVEL, axis=0).tolist()
            print(f"| {name} |", " | ".join(rate(k, args.pairs) for k in counts), "|", flush=True)


if __name__ == "__main__":
    main()

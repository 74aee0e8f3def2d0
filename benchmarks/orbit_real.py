"""Print what `detect` finds in real point data, over several seeds and orders of the rows.

Usage: python benchmarks/orbit_real.py FOLDER [--seeds 10] [--only TEXT]

docs/benchmarks.md says what the folder holds and where that comes from. Errors are median
degrees from the true angle, beside those of the first two principal components and of
scikit-learn's spectral embedding.
"""

import argparse
import time
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from orbit_cases import angle_error
from threadpoolctl import threadpool_limits

import erlangen as er

ASSUME = {"group": "SO(2)", "assume": True}
TIME = {"time": True}


@dataclass
class DataSet:
    name: str
    points: np.ndarray
    angles: np.ndarray | None = None
    options: dict = field(default_factory=dict)


def _binned(spikes, width):
    count = len(spikes["angle"]) // width * width
    turns = np.exp(1j * spikes["angle"][:count].astype(float)).reshape(-1, width)
    return spikes["counts"][:count].reshape(-1, width, 19).sum(axis=1), np.angle(turns.mean(axis=1))


def data_sets(folder):
    def load(name):
        return dict(np.load(folder / f"{name}.npz"))

    spikes, rates = load("head_direction_counts"), load("head_direction")
    for width in (25, 50, 100):
        yield DataSet(f"Head direction, counts in {10 * width} ms", *_binned(spikes, width))
    yield DataSet("Head direction, smoothed rates", rates["rates"], rates["angle"])
    yield DataSet("Liver clock", *load("liver_clock").values())
    cells, tokens = load("cell_cycle"), load("gpt2_tokens")
    yield DataSet("Cell cycle, assumed", cells["counts"], cells["angle"], ASSUME)
    yield DataSet("GPT-2's months, assumed", tokens["months"], np.arange(12) * np.pi / 6, ASSUME)
    yield DataSet("Addition modulo 59", load("modular_addition")["embedding"])

    records = load("recordings")
    windows = np.lib.stride_tricks.sliding_window_view(records["blood_pressure"], 100)[:, ::10]
    yield DataSet("Blood pressure, ten delays", windows, records["blood_pressure_angle"][:-99])
    legs = ["Leg" in name or "Foot" in name for name in records["gait_columns"]]
    yield DataSet("Leg angles", records["gait"][:, legs], records["gait_angle"])
    gait = records["gait"] - records["gait"].mean(axis=0)
    yield DataSet("Gait, standardised", gait / (gait.std(axis=0) + 1e-9), records["gait_angle"])

    for width in (1, 5, 10, 25, 50):
        yield DataSet(f"Head direction, {10 * width} ms, in time", *_binned(spikes, width), TIME)
    for name in ("gait", "blood_pressure", "co2", "weather"):
        title = name.replace("_", " ").capitalize().replace("Co2", "Carbon dioxide")
        yield DataSet(f"{title}, in time", records[name], records[f"{name}_angle"], TIME)

    coil = load("coil_objects_1_to_10")
    for number, images in enumerate(coil["images"], 1):
        yield DataSet(f"Turntable object {number}", images, coil["angle"])
    for number, images in enumerate(coil["images"], 1):
        yield DataSet(f"Three quarters of object {number}", images[:54])
    for first in range(9):
        pair = np.concatenate(coil["images"][first : first + 2])
        yield DataSet(f"Objects {first + 1} and {first + 2} together", pair)
    for block in (1, 6):
        for number, cloud in enumerate(np.load(folder / f"steerable_cnn_block{block}.npy"), 1):
            yield DataSet(f"Steerable network {number}, block {block}", cloud)
    for kind in ("aligned_clean4d", "unaligned_clean4d", "javaplex"):
        yield DataSet(
            f"Cyclooctane, {kind.split('_')[0]}", np.load(folder / f"cyclooctane_{kind}.npy")
        )
    for name in ("years", "words"):
        yield DataSet(f"GPT-2's {name}", tokens[name])
    for name, points in load("no_ring").items():
        yield DataSet(name.capitalize(), points)


def baselines(data):
    """Return the errors of the principal components' angle and of the spectral embedding's."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import SpectralEmbedding

    some = slice(None, None, len(data.points) // 4000 + 1)
    points = data.points[some].reshape(len(data.angles[some]), -1).astype(float)
    if points.shape[1] < 2:
        return "", ""
    spectral = SpectralEmbedding(n_neighbors=min(12, len(points) // 3), random_state=0)
    with warnings.catch_warnings(action="ignore"):  # its graph may be in pieces
        planes = [model.fit_transform(points) for model in (PCA(2, random_state=0), spectral)]
    return [f"{angle_error(np.arctan2(*plane.T), data.angles[some]):.0f}" for plane in planes]


def answer(fit):
    if fit.group is None:
        return "none"
    linear = fit.rule == "free" and fit.is_linear and fit.group.dim == 1 and fit.noise != "counts"
    weights = f" {fit.representation.turned}" if linear else ""
    return f"{fit.verdict} {fit.group}{weights}" + (f", order {fit.order}" if fit.order else "")


def measure(data, seeds):
    timed = {"time": True} if "time" in data.options else {}
    answers, noises, errors, seconds = Counter(), Counter(), [], []
    for seed in seeds:
        points = data.points if timed else np.random.default_rng(seed).permutation(data.points)
        start = time.process_time()
        fit = er.detect(points, rng=seed, **data.options)
        seconds.append(time.process_time() - start)
        answers[answer(fit)] += 1
        noises[fit.noise if fit.group else ""] += 1
        if data.angles is not None and str(fit.group) == "SO(2)":
            errors.append(angle_error(fit.transform(data.points, **timed), data.angles))
    found = "; ".join(text if len(answers) == 1 else f"{text} ({n})" for text, n in answers.items())
    error = f"{min(errors):.1f} to {max(errors):.1f}" if errors else ""
    return found, "; ".join(filter(None, noises)), error, f"{max(seconds):.1f}"


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a part of the names of the rows")
    options = parser.parse_args(argv)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| Data | Shape | Answer | Noise | Error | Worst seconds | PCA | Spectral |")
    print("|---" * 8 + "|")
    with threadpool_limits(1):
        for data in data_sets(options.folder):
            if options.only in data.name:
                shape = " x ".join(f"{size:,}" for size in data.points.shape)
                peers = ("", "") if data.angles is None else baselines(data)
                print(
                    "|",
                    " | ".join([data.name, shape, *measure(data, seeds), *peers]),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()

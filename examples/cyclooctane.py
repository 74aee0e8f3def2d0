"""The shapes of the ring molecule cyclooctane, as points of R^24: three for each carbon atom.

Needs ``pip install ".[chemistry]"``.
"""

import matplotlib.pyplot as plt
import numpy as np
from rdkit import Chem
from rdkit.Chem import AllChem
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors

import erlangen as er

CARBONS = list(range(8))


def positions(molecule):
    return np.array([each.GetPositions()[CARBONS].ravel() for each in molecule.GetConformers()])


def main_family(conformers):
    """Drop outliers and keep the largest cluster, as seen in the four main components."""
    reduced = er.orthonormalize(conformers, 4).points
    reach = NearestNeighbors(n_neighbors=20).fit(reduced).kneighbors()[0][:, -1]
    labels = DBSCAN(np.quantile(reach, 0.8), min_samples=20).fit_predict(reduced)
    return conformers[labels == np.bincount(labels[labels >= 0]).argmax()]


molecule = Chem.AddHs(Chem.MolFromSmiles("C1CCCCCCC1"))
AllChem.EmbedMultipleConfs(molecule, 10_000, randomSeed=1)
# Unaligned rings run clockwise or anticlockwise: the first pass picks one sense, and the second
# drops the crown shapes. What is left turns with RDKit's frame and with the ring's own pucker.
families = {"unaligned": main_family(main_family(positions(molecule)))}
AllChem.AlignMolConformers(molecule, atomIds=CARBONS)
families["aligned"] = main_family(positions(molecule))

figure, rows = plt.subplots(2, 3, figsize=(7.5, 5), layout="constrained")
fits = {}
for row, (name, conformers) in zip(rows, families.items(), strict=True):
    points = er.orthonormalize(conformers, 4).points
    fit = fits[name] = er.detect(points)
    averaged = er.orbit_average(points, fit, rng=0)
    print(f"{name}, {len(points):,} conformers kept:\n{fit.summary()}")
    print(f"W2 from the cloud to its orbit average: {er.wasserstein(points, averaged):.2f}\n")
    angle = fit.transform(points)[:, -1]
    for axes, (i, j) in zip(row, [(0, 1), (2, 3), (0, 2)], strict=True):
        axes.scatter(points[:, i], points[:, j], c=angle, cmap="twilight", s=1.5, linewidths=0)
        axes.set(xticks=[], yticks=[], xlabel=f"components {i + 1} and {j + 1}")
    row[0].set_ylabel(f"{name}\n{fit.group}, {fit.verdict}")
figure.savefig("cyclooctane.png", dpi=80)

"""Run the authors' LieDetect beside Erlangen, from a checkout named by ``LIEDETECT_SRC``.

The checkout needs its own dependencies, pymanopt and autograd, to be importable.
"""

import contextlib
import importlib
import io
import os
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.distance import directed_hausdorff


def available():
    return bool(os.environ.get("LIEDETECT_SRC"))


def _module(name):
    root = Path(os.environ["LIEDETECT_SRC"])
    source = str(root / "src" if (root / "src").is_dir() else root)
    if source not in sys.path:
        sys.path.append(source)
    return importlib.import_module(name)


def detect(points, truth, max_weight, n_neighbors):
    """Run its steps 1 to 4, given the true group, span and frequency cap; return its answer."""
    liepca, optimization, orbits = map(_module, ["liepca", "optimization", "orbits"])
    group = truth.group
    kind = "torus" if group.abelian else str(group)
    if points.shape[1] > truth.dim:
        points = points - points.mean(axis=0)
        points = points @ np.linalg.svd(points, full_matrices=False)[2][: truth.dim].T
    with contextlib.redirect_stdout(io.StringIO()):
        points, _ = liepca.orthonormalize(points)
        operator = liepca.get_lie_pca_operator(points, n_neighbors, group.dim)
        found, algebra = optimization.find_closest_algebra(
            kind,
            operator,
            group_dim=group.dim,
            frequency_max=max_weight,
            method="abelian" if group.abelian else "bottom_lie_pca",
            verbose=False,
        )
        orbit = orbits.sample_orbit_from_algebra(kind, found, algebra, points[0], 1000)
        directed_hausdorff(points, orbit)
    return group.representation(found)
